"""The three linked plots of a composition."""

import numpy as np
import pytest

import explorer
from explorer.course import scene_from
from explorer.course.examples import COMPOSED, COMPOSED_PLANE
from explorer.document import building, composing, tuning
from explorer.document.document import Document
from explorer.figures.marks import Curve, Points
from explorer.figures.plot2d.losses import run_colour
from explorer.figures.themes import LIGHT
from explorer.topics.depth import TOPIC
from explorer.topics.registry import draw_view
from explorer.work import finish
from tests.network.test_composition import dense


def plots_of(scene):
    return finish(draw_view("composition", scene, LIGHT, (900, 300))).plots


def fold(plot, index):
    (curve,) = [m for m in plot.marks if isinstance(m, Curve) and m.colour == run_colour(index, LIGHT)]
    return curve.points[np.isfinite(curve.points).all(axis=1)]


def dots(plot, symbol="disc"):
    return [mark for mark in plot.marks if isinstance(mark, Points) and mark.symbol == symbol][-1].points


def test_three_pieces_after_three_make_nine_and_each_fold_is_a_copy_of_the_second():
    scene = finish(scene_from(COMPOSED))
    first, second, whole = plots = plots_of(scene)
    assert [plot.title for plot in plots] == [
        "First: 3 regions",
        "Second: 3 regions",
        "Composition: 9 regions",
    ]
    assert [finish(TOPIC.numbers[f"{half}_regions"].compute(scene, "")) for half in ("first", "second")] == [
        3,
        3,
    ]
    for index, ends in enumerate([(-1, -0.5), (-0.5, 0.5), (0.5, 1)]):
        (x, y), (_, out) = fold(first, index).T, fold(whole, index).T
        assert (x[0], x[-1]) == pytest.approx(ends)
        assert out == pytest.approx(np.interp(y, [-1, -0.4, 0.3, 1], [-0.3, 0.6, -0.8, 0.6]))
    assert np.vstack([dots(plot) for plot in plots]) == pytest.approx(
        np.array([[0.25, -0.5], [-0.5, 0.45], [0.25, 0.45]])
    )
    assert np.sort(dots(whole, "ring")[:, 0]) == pytest.approx([-0.875, 0.25, 0.625])
    assert second.x.range == pytest.approx((-1, 1))


def test_over_two_inputs_each_region_of_the_first_is_a_fold():
    first, second, whole = plots_of(scene := finish(scene_from(COMPOSED_PLANE)))
    assert first.title == "First: 7 regions"
    assert all(len(fold(plot, k)) for plot in (first, second, whole) for k in range(7))
    assert dots(second)[0, 1] == pytest.approx(scene.network([scene.view.probe]).item())


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("middle", [1, 2, 3])
@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_the_probe_goes_through_networks_of_any_sizes(inputs, middle, activation):
    table = {
        "domain": ", ".join(["-1:1"] * inputs),
        "shape": {"sizes": f"{inputs}-4-{middle}", "activation": activation},
    }
    start = finish(scene_from(table))
    scene = composing.with_second(start, dense([middle, 3, 2], activation))
    assert len(plots_of(scene)) == 3
    probe = (0.3, -0.2, 0.0)[:inputs]
    place = dots(plots_of(scene.with_view(probe=probe))[1])[0]
    assert place[: min(middle, 2)] == pytest.approx(start.network([probe])[0, :2])


def test_the_halves_stay_through_edits_and_files_until_they_are_merged(tmp_path):
    scene = tuning.with_weights(finish(scene_from(COMPOSED)), [1, 2, 3], 4, 0.0)
    explorer.save(Document(scene), tmp_path / "two.nnx")
    assert plots_of(explorer.load(tmp_path / "two.nnx").scene)[0].title == "First: 3 regions"
    assert "skips the middle" in plots_of(finish(scene_from({"weights": [[0, 8, 1]]}, scene)))[0].title
    assert not composing.is_composed(building.remove_neurons(scene, np.array([4])))
    assert not composing.is_composed(building.with_dense(scene, "1-5-1"))
    merged = finish(scene_from(COMPOSED | {"merge": True}))
    assert (merged.network.hidden_units, composing.is_composed(merged)) == (6, False)


def test_composing_again_keeps_one_middle():
    scene = finish(scene_from({"recipe": {"type": "tent", "folds": 1}, "compose": "itself"}))
    scene = finish(scene_from({"compose": "itself"}, scene))
    assert [plot.title.split()[1] for plot in plots_of(scene)] == ["4", "4", "16"]
    assert scene.network.hidden_units == 9
