"""Depth against width in the window: its panels, their layouts and its commands."""

from functools import partial

from explorer.constructions.half_planes import EdgeByEdge
from explorer.course import scene_from
from explorer.course.examples import COMPOSED, COMPOSED_PLANE, FOLDED, SHARED
from explorer.document.composing import is_composed
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.polygons import polygons_of
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.topics.toml_tables import TomlTable
from explorer.ui.commands import Command, Entry
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel
from explorer.ui.panels.regions import RegionControls
from explorer.ui.shell.layout import Column, Layout
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.depth.folds import (
    AnatomyPanel,
    CompositionPanel,
    FoldingPanel,
    SecondLayer3DPanel,
    SecondLayerPanel,
)
from explorer.ui.topics.depth.region_counts import CountRegionsPanel, RegionCountsPanel
from explorer.ui.topics.depth.shape_figures import FitsPanel, ShapeTablePanel, SurfacesPanel
from explorer.ui.topics.depth.shapes_dock import ShapeComparisonPanel

PANELS = (
    *(AnatomyPanel, FoldingPanel, SecondLayerPanel, SecondLayer3DPanel),
    *(ShapeComparisonPanel, FitsPanel, SurfacesPanel, ShapeTablePanel),
    *(CompositionPanel, CountRegionsPanel, RegionCountsPanel),
)
_CONTROLS = Column(0, {"parameters training": 1, "error": 0})
FEW_SHAPES = 5


def _shapes_layout(table: float) -> Layout:
    """With this share of the height for the table."""
    return (
        Column(0, {"compare-shapes parameters": 1}),
        Column(0.7, {"shapes shapes-3d 2d": 1 - table, "shapes-table": table}),
        Column(0.3, {"shapes-errors network": 1}),
    )


LAYOUTS = {
    "depth": (_CONTROLS, Column(0.56, {"2d": 1}), Column(0.44, {"3d": 0.55, "network": 0.45})),
    "anatomy": (_CONTROLS, Column(0.66, {"anatomy": 1}), Column(0.34, {"network": 0.5, "2d loss": 0.5})),
    "folds": (
        _CONTROLS,
        Column(0.47, {"folding 2d anatomy network loss": 1}),
        Column(0.53, {"surfaces": 0.48, "surface": 0.52}),
    ),
    "composition": (_CONTROLS, Column(1, {"composition": 0.52, "network 2d 3d": 0.48})),
    "region-counts": (
        Column(0, {"count-regions parameters": 1}),
        Column(1, {"region-counts": 0.58, "2d network": 0.42}),
    ),
    "polygons": (_CONTROLS, Column(0.68, {"2d": 0.6, "3d": 0.4}), Column(0.32, {"network": 1})),
    "shapes": _shapes_layout(0.32),
    "many-shapes": _shapes_layout(0.43),
}


def _layout_of_shapes(scene: Scene) -> str:
    contest = scene.training.contest
    return "many-shapes" if contest and len(contest.entrants) > FEW_SHAPES else "shapes"


def _suggest_layout(scene: Scene) -> str:
    if is_composed(scene):
        return "composition"
    if scene.training.contest:
        return _layout_of_shapes(scene)
    return "region-counts" if scene.training.region_counts else "polygons" if polygons_of(scene) else ""


def _commands(host: TopicHost) -> list[Entry]:
    def open_example(table: TomlTable, layout: str) -> None:
        def offer(scene: Scene) -> None:
            host.open_example(Document(scene), layout)

        host.workspace.tasks.run("Building the example", scene_from(table), offer)

    def draw_polygons() -> None:
        if not polygons_of(host.workspace.scene):
            scene = Scene(*EdgeByEdge().own_problem(), Model(EdgeByEdge()), View(show_residual=False))
            host.open_example(Document(scene), "polygons")
        if polygons_of(host.workspace.scene):  # Unless unsaved work is being asked about.
            host.arrange("polygons")
            host.reveal(Plot2DPanel).take_pen()

    def compare_shapes() -> None:
        host.arrange(_layout_of_shapes(host.workspace.scene))
        host.panel(ShapeComparisonPanel).shapes.setFocus()

    def count_regions() -> None:
        host.arrange("region-counts")
        if (inputs := len(host.workspace.scene.domain)) <= 2:
            host.panel(CountRegionsPanel).start(inputs)

    def show_regions() -> None:
        host.arrange("depth")
        shown, controls = (
            host.workspace.scene.view.regions,
            host.panel(ParametersPanel).findChild(RegionControls),
        )
        assert controls
        controls.choose("slope" if shown == "off" else shown)

    return [
        Command("&Folding: sin 2x + cos x + x by 1-2-10-1", "", partial(open_example, FOLDED, "folds")),
        Command(
            "&Shared joints: sin x and cos x by three units", "", partial(open_example, SHARED, "anatomy")
        ),
        Command("&Composing two networks: one input", "", partial(open_example, COMPOSED, "composition")),
        Command(
            "Composing two networks: &two inputs", "", partial(open_example, COMPOSED_PLANE, "composition")
        ),
        Command("&Regions against parameters", "", count_regions, control="search"),
        Command("&Polygons, edge by edge", "", draw_polygons, control="target"),
        Command("Compare s&hapes", "Ctrl+6", compare_shapes, control="search"),
        None,
        Command("Depth &layout", "Ctrl+5", show_regions),
    ]


TOPIC = WindowTopic("&Depth against width", _commands, PANELS, LAYOUTS, _suggest_layout)
