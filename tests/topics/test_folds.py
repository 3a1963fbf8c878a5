"""The anatomy, the folding and the second layer's surfaces, against values worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from explorer.course import scene_from
from explorer.course.examples import FOLDED, SHARED
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.figures.marks import Curve, Image, Points
from explorer.figures.plot2d.frames import frames
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.topics.registry import VIEWS, draw_view
from explorer.work import finish

# relu(x), relu(1 − x), relu(2x − 3); y₁ = h₁ + 2h₂ − h₃ + 1 and y₂ = −h₁ + 3h₃.
SHALLOW = [([[1, -1, 2]], [0, 1, -3], "relu"), ([[1, -1], [2, 0], [-1, 3]], [1, 0], "identity")]
# The tent map 2h₁ − 4h₂, twice.
TENTS = [
    ([[1, 1]], [0, -0.5], "relu"),
    ([[2, 2], [-4, -4]], [0, -0.5], "relu"),
    ([[2], [-4]], [0], "identity"),
]


def scene_of(layers, domain=((0.0, 1.0),), **view):
    return Scene(None, domain, Model(network=Network.from_layers(layers)), View(**view))


def figure(name, scene):
    return finish(draw_view(name, scene, LIGHT, (800, 600)))


def at(plot, x):
    curves = [m for m in plot.marks if isinstance(m, Curve) and len(m.points) > 2]
    return [np.interp(x, *curve.points.T) for curve in curves]


def test_a_shallow_network_comes_apart_and_its_outputs_share_their_joints():
    plots = figure("anatomy", scene_of(SHALLOW, ((-1.0, 2.1),))).plots
    expected = [2, -1, 1], [2, 0, 1], [2, 0, -1], [2], [-2, 0, 3], [1]
    for plot, values in zip(plots, expected, strict=True):
        assert_allclose(at(plot, 2), values, atol=1e-12)
        joints = [m for m in plot.marks if isinstance(m, Curve) and m.dashed]
        assert_allclose([m.points[0, 0] for m in joints], [0, 1, 1.5], atol=1e-12)
    dots = [m.points[0] for m in plots[3].marks if isinstance(m, Points)]
    assert_allclose(dots, [(0, 3), (1, 2), (1.5, 2.5)], atol=1e-12)


def test_of_many_units_the_selected_one_shows_and_the_rest_make_up_the_sum():
    layers = [(np.ones((1, 40)), np.arange(40), "relu"), (np.ones((40, 1)), [7], "identity")]
    lines, _, shares, total = figure("anatomy", scene_of(layers, selected=((2, 3),))).plots
    assert "h₂" in [m.label for m in lines.marks]
    assert len(at(shares, 1)) == 5
    assert_allclose([sum(at(shares, 1)), *at(total, 1)], [820, 827])


def test_two_inputs_come_apart_as_maps():
    layers = [([[1], [-2]], [0.5], "relu"), ([[3]], [1], "identity")]
    plots = figure("anatomy", scene_of(layers, ((0.0, 96.0),) * 2)).plots
    maps = [m.source[0] for plot in plots for m in plot.marks if isinstance(m, Image)]
    assert_allclose([z[1, 10] for z in maps], [8, 8, 24, 25])  # At (10.5, 1.5).
    assert_allclose([z[10, 1] for z in maps], [-19, 0, 0, 1])


def test_maps_have_one_scale_and_creases_and_fill_a_slide():
    weights, biases = np.array([[-1, 0.1, 1], [0.4, -0.9, 1]]), [0.2, -0.1, -0.4]
    layers = [(weights, biases, "relu"), ([[-1.3], [1.5], [0.9]], [0.1], "identity")]
    drawn = figure("anatomy", scene_of(layers, ((-1.0, 1.0),) * 2))
    scales = {m.source[1] for plot in drawn.plots for m in plot.marks if isinstance(m, Image)}
    assert [plot.scale for plot in drawn.plots] == [None] * 9 + list(scales)
    for k, colour in enumerate(LIGHT.series[:3]):
        for plot in (*drawn.plots[k:9:3], drawn.plots[9]):
            crease = next(m.points[:-1] for m in plot.marks if isinstance(m, Curve) and m.colour == colour)
            assert_allclose(crease @ weights[:, k] + biases[k], 0, atol=1e-9)
            assert np.ptp(crease, axis=0).max() > 1.3
    *small, large = (frame.window for frame in frames(drawn, LIGHT, 1200, 560))
    assert large.height > 400 and all(box.height > 125 and box.right < large.left for box in small)


@pytest.mark.parametrize(("x", "first"), [(0.3, (0.3, 0)), (0.7, (0.7, 0.2))])
def test_a_fold_brings_two_probes_together(x, first):
    plots = figure("folding", scene_of(TENTS, probe=(x,))).plots
    assert_allclose([plot.marks[-1].points[0] for plot in plots], [(x, 0), first, (0.6, 0.1), (x, 0.8)])


def test_the_grid_is_folded_along_its_diagonal():
    layers = [([[1, 1], [-1, 1]], [0, 0], "relu"), ([[1], [1]], [0], "identity")]
    before, after, _ = figure("folding", scene_of(layers, ((0.0, 1.0),) * 2)).plots
    for old, new in zip(before.marks, after.marks, strict=True):
        x, y = old.points.T
        assert_allclose(new.points.T, [np.maximum(x - y, 0), x + y], atol=1e-12)


def test_the_input_lies_on_the_selected_surface():
    scene = scene_of(TENTS, selected=((4, 5),), probe=(0.7,))
    surface, *curves, _, probe = figure("surface", scene).marks
    assert_allclose(surface.z, np.maximum(2 * surface.xs[:, None] - 4 * surface.ys - 0.5, 0), atol=1e-12)
    x, _, height = np.concatenate([curve.points for curve in curves]).T
    assert_allclose(height, np.maximum(0.5 - abs(2 * x - 1), 0), atol=1e-12)
    assert_allclose(probe.points, [(0.7, 0.2, 0.1)])
    assert not VIEWS["surface"].applies(scene_of(SHALLOW))


def test_the_examples_learn_their_targets():
    x = np.linspace(-1, 1, 1001)[:, None]
    folded = finish(scene_from(FOLDED))
    assert (folded.network(5 * x) - np.sin(10 * x) - np.cos(5 * x) - 5 * x).std() < 0.1
    assert len(figure("surfaces", folded).plots) == 10
    shared = finish(scene_from(SHARED))
    y = shared.network(np.pi * x)
    assert (y - np.hstack([np.sin(np.pi * x), np.cos(np.pi * x)])).std() < 0.12
    assert [len(np.flatnonzero(np.diff(bent))) for bent in abs(np.diff(y, 2, axis=0)).T > 1e-9] == [6, 6]
