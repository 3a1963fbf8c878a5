"""Annotations and ranges in exported figures."""

from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace

import explorer
from explorer.constructions.towers import Towers
from explorer.document.annotations import Annotation
from explorer.document.document import default_document
from explorer.document.model import Model
from explorer.document.points import with_data
from explorer.document.scene import Scene
from explorer.document.view import AxisRange
from explorer.errors import InputError
from explorer.export import page_layout
from explorer.export.request import ExportOptions
from explorer.export.tikz import tikz
from explorer.figures.annotations import PlotPlacement, draw_annotation, label_words
from explorer.figures.marks import Polygons, Rect, Text
from explorer.figures.plot2d.frames import frames
from explorer.figures.themes import LIGHT
from explorer.network import edits
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.work import finish

LINE = Scene(Formula("sin(3x)"), ((0.0, 2.0),), Model(Towers(3)))
PLANE = Scene(Formula("x + y"), ((0.0, 2.0),) * 2, Model(Towers(3)))
TOWER = explorer.Network.from_layers(
    [([[500, 500]], [-100, -200], "sigmoid"), ([[1], [-1]], [0], "identity")]
)


def only(panel):
    return ExportOptions(panels=(panel,), size=(6, 4))


def figure(scene, panel="2d"):
    return finish(page_layout.figures(scene, only(panel)))[0]


def layers(scene, panel="2d"):
    return finish(page_layout.draw_page(scene, only(panel))).layers


def words(scene, panel="2d"):
    return [mark.text for layer in layers(scene, panel) for mark in layer.marks if isinstance(mark, Text)]


def arrow(scene, view, at, text="here", **more):
    return replace(scene, annotations=(Annotation("arrow", view, at, (), (0.1, -0.1), text, **more),))


def table(values, inputs=1):
    points = np.random.default_rng(0).uniform(size=(200, inputs))
    data = Data(points, values(points[:, :1]), ("x", "y")[:inputs])
    return with_data(default_document().scene, data, "towers")


def with_stray(x):
    return np.vstack([[999], np.sin(6 * x[1:])])


@pytest.mark.parametrize(
    ("scene", "panel"),
    [
        (arrow(LINE, "2d", (1, 0), "a <b> & c"), "2d"),
        (arrow(PLANE, "3d", (1, 1, 2), "a <b> & c"), "3d"),
        (arrow(LINE, "network", (0, 0), "a <b> & c", neuron=-1), "network"),
    ],
)
def test_a_label_is_text_in_a_file(scene, panel, tmp_path):
    explorer.export_figure(explorer.Document(scene), tmp_path / "a.svg", panels=[panel], size=(6, 4))
    assert "a <b> & c" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


@pytest.mark.parametrize("window", [None, ((0.8, 1.1),)])
def test_an_arrows_tip_is_where_the_plot_draws_its_point(window):
    drawn = layers(arrow(LINE.with_view(window=window), "2d", (1, 0.2), ""))
    plot = next(layer for layer in drawn if np.any(layer.gain != 1))
    heads = (mark for layer in drawn if layer.window is None for mark in layer.marks)
    (head,) = (mark for mark in heads if isinstance(mark, Polygons) and mark.corners.shape == (1, 5, 2))
    assert head.corners[0, 0] == pytest.approx(np.array([1, 0.2]) * plot.gain + plot.offset)


@pytest.mark.parametrize("x", [0.1, 0.5, 1])
def test_a_long_label_by_the_edge_leaves_its_arrows_point_clear(x):
    (frame, _) = frames(figure(LINE), LIGHT, 600, 400, 14)
    note = Annotation("arrow", "2d", (x, 0), offset=(-0.2, 0), text="many words " * 5)
    drawn = draw_annotation(note, label_words(note.text), PlotPlacement(frame.window, 14, frame), LIGHT)
    assert frame.window.holds(drawn.box)
    assert not drawn.box.holds(Rect(*drawn.at, *drawn.at))


def test_an_annotation_is_left_out_with_what_it_points_at():
    scene = arrow(LINE, "2d", (1, 0), axes=(0,))
    assert "here" in words(scene)
    assert "here" not in words(scene.with_view(window=((0.0, 0.5),)))
    assert "here" not in words(scene.with_target(PLANE.target, PLANE.domain))
    solid = arrow(PLANE, "3d", (1.2, 1.2, 2))
    assert "here" not in words(solid.with_view(window=((0.0, 1.0),) * 2), "3d")


def test_an_annotation_goes_with_its_neuron():
    first, second = TOWER.with_role("hidden").tolist()
    scene = arrow(Scene(None, ((0.0, 1.0),), Model(network=TOWER)), "network", (0, 0), neuron=first)
    assert scene.with_network(edits.remove_neurons(TOWER, [second])).annotations == scene.annotations
    assert not scene.with_network(edits.remove_neurons(TOWER, [first])).annotations


def test_tikz_keeps_mathematics_and_runs_no_command():
    source = tikz(
        arrow(LINE, "network", (0, 0), r"50% of $\frac{w_1}{2}$ \input{a}", neuron=-1), only("network")
    )
    assert r"50\% of $\frac{w_1}{2}$" in source
    assert "-stealth" in source.partition("% Annotations")[2]
    assert r"\input" not in source


@pytest.mark.parametrize("at", [(1,), (1, np.nan), (1, 2, 3, 4)])
def test_a_bad_point_is_refused(at):
    with pytest.raises(InputError, match="annotation"):
        Annotation("label", "2d", at)


def test_a_tower_from_0_to_1_fills_its_plot():
    low, high = figure(Scene(None, ((0.0, 1.0),), Model(network=TOWER))).plots[0].y.range
    assert -0.1 <= low <= 0
    assert 1 <= high <= 1.1


def test_set_ranges_hold_and_what_they_cut_off_is_told():
    line = LINE.with_view(ranges=(AxisRange("2d", "0", "y", -0.5, 3),))
    assert figure(line).plots[0].y.range == (-0.5, 3)
    assert "−1" in words(line)
    plane = PLANE.with_view(ranges=(AxisRange("2d", "0", "colour", -1, 2), AxisRange("3d", "0", "z", high=2)))
    scale = next(plot.scale for plot in figure(plane).plots if plot.title == "Network")
    assert (scale.low, scale.high) == (-1, 2)
    assert figure(plane, "3d").z.range[1] == 2
    assert "Cut off: values reach 4" in words(plane, "3d")


def test_one_stray_row_flattens_no_plot_and_is_told():
    line, plane = table(with_stray), table(with_stray, 2)
    assert figure(line).plots[0].y.range[1] < 2
    assert figure(plane).plots[0].scale.high < 2
    assert figure(plane, "3d").z.range[1] < 2
    for scene, panel in (line, "2d"), (plane, "2d"), (plane, "3d"):
        assert any("999" in word for word in words(scene, panel))


@pytest.mark.parametrize(
    "values", [lambda x: np.exp(12 * x), lambda x: 0.01 * x + np.exp(-(((x - 0.5) / 0.02) ** 2))]
)
def test_a_long_tail_or_a_narrow_peak_is_shown_whole(values):
    scene = table(values)
    assert figure(scene).plots[0].y.range[1] >= scene.samples.values.max()


def test_a_pole_beside_the_domain_flattens_nothing():
    scene = Scene(Formula("1/x"), ((0.5, 2.0),), Model(Towers(3))).with_view(window=((-2.0, 2.0),))
    low, high = figure(scene).plots[0].y.range
    assert -20 < low < -2
    assert 2 < high < 20
