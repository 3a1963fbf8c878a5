"""Contests of shapes, on tiny budgets."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.document import file
from explorer.document.document import Document, blank_document
from explorer.document.scene import Scene
from explorer.document.shape_comparison import (
    ComparedShape,
    ComparisonSettings,
    ShapeComparison,
    Trial,
    parameters,
)
from explorer.document.shape_presets import PRESETS, parse_shapes, preset
from explorer.document.training import Training
from explorer.errors import InputError
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.topics.depth.shape_comparison import run_shape_comparison
from explorer.topics.depth.shape_figures import shape_plots, table_cells
from explorer.topics.registry import draw_view
from explorer.work import finish
from tests.engine.trained import towers

PLANE = Scene(Formula("sin(x) + y"), ((-3.0, 3.0),) * 2, towers().model)


def run(scene, text, report=lambda _: None, **rules):
    return finish(run_shape_comparison(scene, parse_shapes(text, scene), ComparisonSettings(**rules), report))


@cache
def contested():
    return replace(PLANE, training=Training(contest=run(PLANE, "2-3-1, 2-2-2-1", epochs=3, seeds=1)))


def test_the_median_network_has_the_error_and_the_regions_that_are_listed():
    reports = []
    contest = run(towers(), "1-4-1, 1-3-3-1", reports.append, epochs=8, seeds=3)
    counts = [[len(each.trials) for each in report.entrants] for report in reports]
    assert counts == [[1, 0], [1, 1], [2, 1], [2, 2], [3, 2], [3, 3]]
    x = np.linspace(-3, 3, 100_001)[:, None]
    for each in contest.entrants:
        _, middle, _ = sorted(each.trials, key=lambda trial: trial.error)
        assert len({trial.error for trial in each.trials}) == 3
        assert np.sqrt(np.mean((each.network(x) - np.sin(x)) ** 2)) == pytest.approx(middle.error, rel=1e-3)
        assert each.network.parameter_count == parameters(each.sizes)
    shallow = contest.entrants[0]
    hidden = shallow.network.groups[1]
    joints = -hidden.bias / hidden.links[0].weights.ravel()
    assert sorted(shallow.trials, key=lambda trial: trial.error)[1].regions == 1 + (abs(joints) < 3).sum()


def test_a_shape_does_as_well_whoever_its_rivals_are():
    one, other = (run(towers(), text, epochs=4, seeds=1) for text in ("1-4-1 1-2-1", "1-3-1; 1 - 4 - 1"))
    assert one.entrants[0].trials == other.entrants[1].trials


def test_presets_have_the_published_counts_and_bring_their_surface():
    counts = {}
    for name in PRESETS:
        scene, text = preset(name, towers())
        assert len(scene.domain) == (2 if "against" in name else 1)
        assert preset(name, PLANE)[0] == PLANE
        counts[name] = [parameters(sizes) for sizes in parse_shapes(text, scene)]
    assert counts["2-32-1 against 2-6-6-1"] == [129, 67]
    assert counts["2-100-1 against 2-50-50-1"] == [401, 2751]
    for scene in (towers(), PLANE):
        shapes = parse_shapes(preset("Equal parameter counts", scene)[1], scene)
        assert [len(sizes) - 2 for sizes in shapes] == [1, 2, 3, 4]
        assert len(set(map(parameters, shapes))) == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("2-4-1", "two to eight"),
        (" ".join(f"2-{width}-1" for width in range(1, 10)), "two to eight"),
        ("2-4-1, 2-0-1", "size of each layer"),
        ("2-4-1, 1-4-1", "1-4-1 must begin with 2"),
        ("2-4-1, 2-200-200-1", "41,001 parameters"),
        ("2-4-1, 2-4-1", "twice"),
    ],
)
def test_bad_shapes_are_named(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_shapes(text, PLANE)


def test_a_contest_needs_a_target_and_a_method_that_suits_every_shape():
    with pytest.raises(InputError, match="nothing to learn"):
        parse_shapes("1-2-1, 1-3-1", blank_document().scene)
    with pytest.raises(InputError, match="up to 3,000"):
        run(PLANE, "2-3-1, 2-60-60-1", pytest.fail, method="levenberg-marquardt")


def test_the_plots_share_their_scales():
    maps = finish(draw_view("shapes", contested(), LIGHT, (400, 300))).plots
    assert len({plot.marks[0].source[1] for plot in maps}) == 1
    one, other = finish(draw_view("shapes-3d", contested(), LIGHT, (400, 300))).spaces
    assert (one.z, one.camera) == (other.z, other.camera)


def test_what_cannot_be_measured_is_not_made_up():
    entrant = ComparedShape((3, 2, 1), (Trial(0.5, None), Trial(None, None), Trial(0.25, None)))
    assert table_cells(entrant, 5) == ["11", "3 of 5", "–", "", "0.5", "0.25 – ?"]
    assert [plot.x.label for plot in shape_plots(ShapeComparison((entrant,)), LIGHT, True).plots] == [
        "parameters"
    ]


def test_a_contest_is_saved(tmp_path):
    file.write(Document(contested()), tmp_path / "shapes.nnx")
    before, after = contested().training.contest, file.read(tmp_path / "shapes.nnx").scene.training.contest
    assert (after.rules, after.rows) == (before.rules, 1600)
    for one, other in zip(before.entrants, after.entrants, strict=True):
        assert one.trials == other.trials
        assert one.network([[1, 2]]) == other.network([[1, 2]])
