"""The figures of Kolmogorov networks, against the construction worked by hand."""

import numpy as np
import pytest

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.lookup import Lookup
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.figures.marks import Plots, Points, Polygons
from explorer.figures.plot2d.frames import frames
from explorer.figures.themes import LIGHT
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.topics.kolmogorov import TOPIC
from explorer.topics.registry import draw_view
from explorer.work import finish

LOOKUP = Scene(Lookup.own_target, Lookup.own_domain, Model(Lookup()))
PLANE = Formula("x + 10y")


def patterned(recipe=None, target=PLANE, **view):
    return Scene(target, ((0.0, 4.0),) * target.inputs, Model(recipe or Kolmogorov(4, 5)), View(**view))


def figure(name, scene, size=(600, 260)):
    return finish(draw_view(name, scene, LIGHT, size))


def test_the_probe_has_the_same_numbers_in_every_view():
    # Cells are 1 wide and gaps 0.2. The second pattern's square (2, 1) has its centre at (2.2, 1.2).
    scene = patterned(probe=(2.3, 1.5), pattern=1)
    assert [plot.title for plot in figure("staircases", scene).plots] == ["ψ₂(2.3) = 2", "ψ₂(1.5) = 1"]
    grid = figure("squares", scene).plots[0]
    assert grid.title == "r = 2 + 6 × 1 = 8"
    gaps = next(mark for mark in grid.marks if isinstance(mark, Polygons))
    assert gaps.corners[:, :2, 0] == pytest.approx(np.arange(4)[:, None] + [0.6, 0.8])
    assert figure("outer", scene).plots[0].title == "g₂(8) = 14.2"
    assert figure("pattern", scene).marks[-1].points[0] == pytest.approx([2.3, 1.5, 14.2])


@pytest.mark.parametrize("curves", ["staircase", "neurons"])
def test_more_inputs_are_drawn_on_the_plotted_slice(curves):
    # x is held in cell 3, and the second pattern's cube (3, 2, 1) has its centre at (3.2, 2.2, 1.2).
    view = {"probe": (0.0, 2.2, 1.2), "fixed": (3.2, 0.0, 0.0), "axes": (1, 2), "pattern": 1}
    scene = patterned(Kolmogorov(4, 5, curves), Formula("100x + y + 10z"), **view)
    plots = figure("staircases", scene).plots
    assert [(plot.x.label, plot.title) for plot in plots] == [("y", "ψ₂(2.2) = 2"), ("z", "ψ₂(1.2) = 1")]
    assert figure("squares", scene).plots[0].title == "r = 6 × 2 + 36 × 1 + 3 = 51"
    assert figure("outer", scene).plots[0].title == "g₂(51) = 334"
    surface, *_, dot = figure("pattern", scene).marks
    assert dot.points[0] == pytest.approx([2.2, 1.2, 334.2], abs=0.05)
    assert (surface.z.min(), surface.z.max()) == pytest.approx((322.2, 364), abs=0.1)


def test_the_panels_show_a_band_or_a_step_for_each_neuron():
    scene = patterned(Kolmogorov(4, 5, "neurons"), probe=(2.3, 1.5), pattern=1)
    bands = [mark for mark in figure("staircases", scene).plots[0].marks if isinstance(mark, Polygons)]
    assert [band.corners[0, :, 1].max() for band in bands] == pytest.approx([1, 2, 3, 4], abs=0.01)
    (plot,) = figure("outer", scene).plots
    steps = np.concatenate([mark.points for mark in plot.marks if getattr(mark, "width", 0) == 2.6])
    assert np.isnan(steps[:, 0]).sum() == 4 + 6 * 4
    assert steps[steps[:, 0] == 8, 1] == pytest.approx([14.2] * 2, abs=1e-3)


def test_knots_are_marked_on_the_spline():
    plot = figure("staircases", patterned(Kolmogorov(4, 5, "splines", 12), pattern=2)).plots[0]
    (knots,) = [mark.points for mark in plot.marks if isinstance(mark, Points) and mark.label == "knot"]
    line = next(mark.points for mark in plot.marks if mark.colour == LIGHT.accent)
    assert len(knots) > 7
    assert np.interp(knots[:, 0], *line.T) == pytest.approx(knots[:, 1])


POINTS = np.random.default_rng(0).uniform(0, 4, (30, 2))


@pytest.mark.parametrize(
    "scene",
    [
        patterned(Kolmogorov(1, 1), Formula("0x + 0y"), pattern=7, koppen=(3.0, -2.0)),
        patterned(Kolmogorov(2, 2, "splines", 2), Formula("x, x y"), output=1, axes=(1,)),
        patterned(target=Data(POINTS, POINTS[:, :1], ("a", "b")), window=((5.0, 9.0), (0.1, 0.11))),
        patterned(target=Formula("x^2")),
        patterned(Kolmogorov(1, 1, "neurons"), Formula("x^2, x"), output=1),
        patterned(Kolmogorov(3, 2, "neurons"), Formula("x y z"), axes=(2, 0), probe=(1.0,)),
        patterned(Kolmogorov(20, 2), Formula("x1 + x4"), axes=(3,)),
        LOOKUP,
    ],
)
def test_odd_scenes_are_drawn(scene):
    for name in (name for name, kind in TOPIC.views.items() if kind.applies(scene)):
        for size in ((600, 260), (90, 120)):
            if isinstance(shown := figure(name, scene, size), Plots):
                assert all(np.isfinite(frame.gain).all() for frame in frames(shown, LIGHT, *size))
            else:
                assert shown.marks
