"""Depth against width in the window: its panels, their layouts and its commands."""

from functools import partial

from explorer.constructions.half_planes import EdgeByEdge
from explorer.course import scene_from
from explorer.course.examples import FOLDED, SHARED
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
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.depth.folds import AnatomyPanel, FoldingPanel, SecondLayer3DPanel, SecondLayerPanel
from explorer.ui.topics.depth.shape_figures import FitsPanel, ShapeTablePanel, SurfacesPanel
from explorer.ui.topics.depth.shapes_dock import ShapeComparisonPanel

PANELS = (
    *(AnatomyPanel, FoldingPanel, SecondLayerPanel, SecondLayer3DPanel),
    *(ShapeComparisonPanel, FitsPanel, SurfacesPanel, ShapeTablePanel),
)
_CONTROLS = Column(0, {"parameters training": 1, "error": 0})
LAYOUTS = {
    "depth": (_CONTROLS, Column(0.56, {"2d": 1}), Column(0.44, {"3d": 0.55, "network": 0.45})),
    "anatomy": (_CONTROLS, Column(0.66, {"anatomy": 1}), Column(0.34, {"network": 0.5, "2d loss": 0.5})),
    "folds": (
        _CONTROLS,
        Column(0.47, {"folding 2d anatomy network loss": 1}),
        Column(0.53, {"surfaces": 0.48, "surface": 0.52}),
    ),
    "polygons": (_CONTROLS, Column(0.68, {"2d": 0.6, "3d": 0.4}), Column(0.32, {"network": 1})),
    "shapes": (
        Column(0, {"compare-shapes parameters": 1}),
        Column(0.7, {"shapes shapes-3d 2d": 0.68, "shapes-table": 0.32}),
        Column(0.3, {"shapes-errors network": 1}),
    ),
}


def _suggest_layout(scene: Scene) -> str:
    return "shapes" if scene.training.contest else "polygons" if polygons_of(scene) else ""


def _commands(host: TopicHost) -> list[Entry]:
    def train_example(table: TomlTable, layout: str) -> None:
        def offer(scene: Scene) -> None:
            host.open_example(Document(scene), layout)

        host.workspace.tasks.run("Training the example", scene_from(table), offer)

    def draw_polygons() -> None:
        if not polygons_of(host.workspace.scene):
            scene = Scene(*EdgeByEdge().own_problem(), Model(EdgeByEdge()), View(show_residual=False))
            host.open_example(Document(scene), "polygons")
        if polygons_of(host.workspace.scene):  # Unless unsaved work is being asked about.
            host.arrange("polygons")
            host.reveal(Plot2DPanel).take_pen()

    def compare_shapes() -> None:
        host.arrange("shapes")
        host.panel(ShapeComparisonPanel).shapes.setFocus()

    def show_regions() -> None:
        host.arrange("depth")
        shown, controls = (
            host.workspace.scene.view.regions,
            host.panel(ParametersPanel).findChild(RegionControls),
        )
        assert controls
        controls.choose("slope" if shown == "off" else shown)

    return [
        Command("&Folding: sin 2x + cos x + x by 1-2-10-1", "", partial(train_example, FOLDED, "folds")),
        Command(
            "&Shared joints: sin x and cos x by three units", "", partial(train_example, SHARED, "anatomy")
        ),
        Command("&Polygons, edge by edge", "", draw_polygons, control="target"),
        Command("Compare s&hapes", "Ctrl+6", compare_shapes, control="search"),
        None,
        Command("Depth &layout", "Ctrl+5", show_regions),
    ]


TOPIC = WindowTopic("&Depth against width", _commands, PANELS, LAYOUTS, _suggest_layout)
