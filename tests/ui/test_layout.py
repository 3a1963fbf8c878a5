"""The layout as a table: a scene and a request on the left, the panels on the right."""

import pytest
from msgspec.structs import replace

import explorer
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.within import Within
from explorer.document.building import lifted_rings
from explorer.document.document import Document, Step, default_document
from explorer.document.logic import named_preset, new_table, with_table
from explorer.document.migration import panel_id
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from explorer.targets.sets import moons
from explorer.topics.cascade.growth import example
from explorer.ui.shell.layout import LayoutRequest, layout_for, panels_in
from explorer.ui.shell.shell import catalogue_of
from explorer.ui.window import PANELS, window_topics

CATALOGUE = catalogue_of(PANELS, window_topics())
SURFACE, TABLE = default_document().scene, new_table().scene
CURVE = Scene(Formula("x"), ((0, 1),), SURFACE.model)
POINTS = SURFACE.with_target(moons(), moons().domain)
PATTERNS = SURFACE.with_recipe(Kolmogorov())
EXPLORE = "parameters training | 3d / 2d | network / hidden / error"


def step(views, controls=""):
    return LayoutRequest(step=(views.split(), controls.split()))


@pytest.mark.parametrize(
    ("scene", "request_", "columns"),
    [
        (SURFACE, LayoutRequest(), EXPLORE),
        (POINTS, LayoutRequest(), EXPLORE),
        (TABLE, LayoutRequest(), "logic parameters | table / proof hidden | network / 2d 3d functions"),
        (
            with_table(TABLE, named_preset("parity", 3)),
            LayoutRequest(),
            "logic parameters | table / proof hidden | network / 3d 2d functions",
        ),
        (TABLE, LayoutRequest("explore"), EXPLORE),
        (
            lifted_rings().scene,
            LayoutRequest(),
            "logic parameters | network / proof | hidden / 2d 3d functions",
        ),
        (
            example(named_preset("parity", 2), "parity").scene,
            LayoutRequest(),
            "cascade parameters / residual | 2d / candidates | network / units",
        ),
        (
            replace(CURVE, model=Model(Within())),
            LayoutRequest(),
            "parameters | answer / 2d | 3d network / error",
        ),
        (
            PATTERNS,
            LayoutRequest(),
            "parameters / error | staircases / squares / outer | pattern / 3d 2d network",
        ),
        (replace(PATTERNS, view=replace(PATTERNS.view, koppen=(0, 1))), LayoutRequest(), "koppen"),
        (
            SURFACE,
            LayoutRequest("train"),
            "training parameters / error | 3d 2d hidden comparison | network / loss",
        ),
        (
            POINTS,
            LayoutRequest("train"),
            "training parameters / error | 2d 3d hidden comparison | network / loss",
        ),
        (SURFACE, LayoutRequest("build", gallery=True), "gallery | 3d / 2d"),
        (CURVE, LayoutRequest(gallery=True), "gallery | 2d"),
        (
            CURVE,
            step("2d network", "training parameters error"),
            "training parameters / error | 2d | network",
        ),
        (CURVE, step("2d network loss"), "2d | network / loss"),
        (CURVE, step("3d table nonsense", "logic nonsense"), "2d"),
        (CURVE, step("2d", "error"), "parameters / error | 2d"),
        (replace(CURVE, model=Model(Within())), step("answer 2d network"), "2d / answer | network"),
        (TABLE, step("functions", "proof"), "functions | proof"),
        (PATTERNS, step("2d"), "2d"),
        (TABLE, LayoutRequest("explore", step=(["table"], [])), EXPLORE),
    ],
)
def test_the_layout_follows_the_scene_and_the_request(scene, request_, columns):
    layout = layout_for(scene, request_, CATALOGUE)
    assert " | ".join(" / ".join(column.slots) for column in layout) == columns
    assert sum(column.width for column in layout) == pytest.approx(1)


@pytest.mark.parametrize("name", CATALOGUE.layouts)
def test_a_ready_layout_names_each_panel_once_and_only_those_that_exist(name):
    ids = [id for tabs in panels_in(layout_for(SURFACE, LayoutRequest(name), CATALOGUE)) for id in tabs]
    assert len(set(ids)) == len(ids) and set(ids) <= set(CATALOGUE.panels)


def test_the_titles_in_a_document_of_format_1_become_ids(tmp_path, monkeypatch):
    titles = ("Compare shapes", "Error", "Separability", "Inner functions ψ")
    with monkeypatch.context() as patch:
        patch.setattr("explorer.document.file.VERSION", 1)
        explorer.save(Document(CURVE, (Step("", CURVE, (), controls=titles),)), tmp_path / "old.nnx")
    assert explorer.load(tmp_path / "old.nnx").steps[0].controls == (
        "compare-shapes",
        "error",
        "proof",
        "staircases",
    )
    assert all(panel_id(spec.title) == id for id, spec in CATALOGUE.panels.items() if id != "gallery")
