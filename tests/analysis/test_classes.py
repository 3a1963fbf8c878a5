"""Exact class regions, against the network's own answers at points and against known shapes."""

import numpy as np
import pytest
from matplotlib.path import Path

import explorer
from explorer import InputError, Network
from explorer.analysis import classes
from explorer.analysis.classes import iter_classes
from explorer.analysis.scores import labels
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.plots import plot2d_job
from explorer.figures.marks import Image
from explorer.figures.themes import LIGHT
from explorer.targets.sets import rings
from explorer.work import finish
from tests.network.test_composition import dense

SQUARE = ((-1.0, 1.0),) * 2
ABSOLUTE = ([[1, -1, 0, 0], [0, 0, 1, -1]], [0] * 4, "relu")
DIAMOND = Network.from_layers([ABSOLUTE, ([[-1]] * 4, [0.7], "sigmoid")])


def found_in(network, window=SQUARE):
    return finish(iter_classes(network, window))


def length(found):
    return np.linalg.norm(np.diff(found.boundary, axis=1), axis=2).sum()


def areas(found):
    def area(x, y):
        return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2

    return [sum(area(*loop.T) for loop in loops) for loops in found.outlines]


def assert_outlines_hold_the_classes(network, found):
    points = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    for k, loops in enumerate(found.outlines):
        inside = sum((Path(loop).contains_points(points) for loop in loops), np.zeros(len(points), int)) % 2
        assert (inside == (labels(network(points).round(10)) == k)).all()
    assert sum(areas(found)) == pytest.approx(4)


def balanced(outputs, kind, seed):
    """A random network whose classes all have a share of the square."""
    *hidden, last = [
        (g.links[0].weights, g.bias, "relu") for g in dense([2, 8, 8, outputs], seed=seed).groups[1:]
    ]
    sums = Network.from_layers([*hidden, (*last[:2], "identity")]).on_grid(*[np.linspace(-1, 1, 9)] * 2)
    spread = sums.std(axis=(0, 1))
    return Network.from_layers(
        [*hidden, (last[0] / spread, (last[1] - sums.mean(axis=(0, 1))) / spread, kind)]
    )


def test_a_diamond_has_its_perimeter_and_its_area():
    found = found_in(DIAMOND)
    assert len(found.boundary) == 4
    assert length(found) == pytest.approx(4 * 0.7 * 2**0.5, rel=1e-14)
    assert areas(found) == pytest.approx([4 - 0.98, 0.98], rel=1e-14)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("outputs", "kind"),
    [*((1, kind) for kind in classes.LEVELS), (2, "softmax"), (5, "softmax"), (3, "identity"), (3, "relu")],
)
def test_outlines_and_boundary_agree_with_the_network(outputs, kind, seed):
    network = balanced(outputs, kind, seed)
    found = found_in(network)
    assert_outlines_hold_the_classes(network, found)
    # Along any line, the class changes just where the boundary crosses it.
    x, (start, end) = np.linspace(-1, 1, 20_001), found.boundary.transpose(1, 0, 2)
    for y in (-0.77, -0.31, 0.13, 0.59, 0.93):
        changes = x[np.flatnonzero(np.diff(labels(network.on_grid(x, [y])[:, 0])))]
        a, b = (ends[(start[:, 1] - y) * (end[:, 1] - y) < 0] for ends in (start, end))
        crossings = a[:, 0] + (y - a[:, 1]) / (b - a)[:, 1] * (b - a)[:, 0]
        assert np.sort(crossings) == pytest.approx(changes, abs=1.1e-4)


def test_a_boundary_along_a_joint_and_beside_a_tie_is_drawn_once():
    along = Network.from_layers([ABSOLUTE, ([[1], [-2], [0], [0]], [0], "sigmoid")])
    tie = Network.from_layers([ABSOLUTE, ([[0, 1], [0, 0], [0, 0], [0, 0]], [0, 0], "softmax")])
    for network in (along, tie):
        found = found_in(network)
        assert length(found) == pytest.approx(2) and not found.boundary[..., 0].any()
        assert areas(found) == pytest.approx([2, 2])


@pytest.mark.parametrize("seed", range(40))
def test_whole_weights_make_ties_over_whole_areas_and_those_go_to_the_first_class(seed):
    random = np.random.default_rng(seed)
    layers = (((2, 9), "relu"), ((9, 6), "relu"), ((6, 3), "identity"))
    network = Network.from_layers(
        (random.integers(-1, 2, shape), random.integers(-1, 2, shape[1]) / 2, kind) for shape, kind in layers
    )
    assert_outlines_hold_the_classes(network, found_in(network))


def test_a_corner_stays_sharp_at_any_zoom():
    for half in (1e-3, 1e-8):
        found = found_in(DIAMOND, ((0.7 - half, 0.7 + half), (-2 * half, 2 * half)))
        assert length(found) == pytest.approx(2 * 2**0.5 * half, rel=1e-6)


def test_a_plain_softmax_has_three_rays():
    found = found_in(Network.from_layers([([[0, 1, 0], [0, 0, 1]], [0, 0, 0], "softmax")]))
    assert length(found) == pytest.approx(2 + 2**0.5)


def plotted(network, **passes):
    scene = Scene(data := rings(), data.domain, Model(network=network))
    request = Request(scene, ErrorSearch(scene), LIGHT, (400, 400), **passes)
    return [result.value.plots[0].marks for result in plot2d_job(request) if result][-1]


def is_sampled(marks):
    return any(isinstance(mark, Image) for mark in marks)


def test_the_plot_is_exact_unless_it_is_a_preview_or_the_network_is_curved_or_huge(monkeypatch):
    (boundary,) = [mark for mark in plotted(DIAMOND) if mark.label == "boundary"]
    assert np.nanmax(abs(abs(boundary.points).sum(axis=1) - 0.7)) < 1e-15
    assert not is_sampled(plotted(DIAMOND))
    assert is_sampled(plotted(DIAMOND, preview=True, exact=False))
    assert is_sampled(plotted(dense([2, 3, 1], "tanh")))
    monkeypatch.setattr(classes, "MOST_REGIONS", 3)
    with pytest.raises(InputError):
        found_in(DIAMOND)
    assert is_sampled(plotted(DIAMOND))


def test_a_file_has_vectors_and_no_picture(tmp_path):
    document = Document(Scene(data := rings(), data.domain, Model(network=DIAMOND)))
    explorer.export_figure(document, tmp_path / "classes.svg", panels=["2d"])
    assert "<image" not in (tmp_path / "classes.svg").read_text()
