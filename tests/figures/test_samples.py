"""The figures of truth tables and data."""

from itertools import product

import numpy as np
import pytest

from explorer.document.document import blank_document
from explorer.figures.marks import Polygons
from explorer.figures.plot2d.frames import frames
from explorer.figures.plot2d.scatter import firing_side, sample_classes
from explorer.figures.samples import MOST_ROWS, section, subset
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.truth import TruthTable
from explorer.topics.registry import draw_view
from explorer.work import finish
from tests.figures.sampled import blobs, noisy, scene_of, unit


def figure(name, scene):
    result = finish(draw_view(name, scene, LIGHT, (600, 500)))
    return result.plots[0] if name == "2d" else result


def labelled(plot, label):
    (mark,) = [mark for mark in plot.marks if getattr(mark, "label", "") == label]
    return mark


def test_the_middle_section_of_a_cube_is_a_regular_hexagon():
    corners = section(np.ones(3), -1.5, ((0, 1),) * 3)
    np.testing.assert_allclose(np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1), [0.5**0.5] * 6)
    assert not len(section(np.ones(3), 1, ((0, 1),) * 3))
    assert not len(section(np.zeros(3), 0, ((0, 1),) * 3))


def test_the_firing_side_has_the_area_of_the_corner_cut_off():
    x, y = firing_side(np.ones(2), -1.5, ((0, 1), (0, 1))).T
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(1 / 8)


def test_the_boundary_of_a_step_lies_on_its_line_between_the_grid_points():
    boundary = sample_classes(unit([1, 2], -1.03), ((0, 1), (0, 1)), 32).boundary
    assert np.nanmax(abs(boundary @ [1, 2] - 1.03)) < 1e-3


def test_a_subset_is_steady_and_holds_the_only_wrong_row():
    wrong = np.arange(10**6) == 777_777
    assert len(subset(10**6)) == MOST_ROWS
    assert set(subset(10**6, wrong)) == {*subset(10**6), 777_777}


def test_xor_shows_its_wrong_row_and_its_witness():
    plot = figure("2d", scene_of(TruthTable("0110"), unit([1, 1], -0.5), show_witness=True))
    assert labelled(plot, "wrong").points.tolist() == [[1, 1]]
    assert labelled(plot, "common mean").points.tolist() == [[0.5, 0.5]]


def test_a_slice_of_a_table_stands_on_a_face():
    table = TruthTable("0000000000000001", signed=True)
    plot = figure("2d", scene_of(table, unit([1] * 4, -3), fixed=(0, 0, 0.7, 0.2)))
    assert plot.title == "Where c = d = 1"
    assert labelled(plot, "wanted 1").points.tolist() == [[1, 1]]


def test_a_long_legend_stays_above_a_small_square():
    (frame,) = frames(finish(draw_view("2d", scene_of(*blobs(99, 5)), LIGHT, (700, 260))), LIGHT, 700, 260)
    keys = [mark for mark in frame.around if getattr(mark, "text", "") in ("ash", "fir", "wrong")]
    assert len(keys) == 3
    assert all(key.at[1] < frame.window.top for key in keys)


def test_the_shading_is_that_of_the_chosen_row_s_face():
    plot = figure("2d", scene_of(TruthTable("00010111"), unit([1, 1, 1], -1.5), probe=(1, 0, 1)))
    assert plot.marks[1].corners.sum(axis=-1).min() == pytest.approx(0.5)


def test_what_is_left_out_is_said():
    assert figure("2d", scene_of(*noisy(5000, 3))).title == "3,000 of 5,000 rows, projected onto the slice"


def test_every_kind_is_drawn_with_a_network_and_without():
    empty = Data(np.empty((0, 2)), np.empty((0, 1)), ("x", "y"), ("no", "yes"))
    deep = Network.from_layers([(np.ones((3, 6)), np.arange(6.0), "step"), (np.ones((6, 1)), [-3], "step")])
    cases = [(TruthTable("0110" * 2), deep), (TruthTable("01"), unit([0], 0)), (empty, unit([1, 1, 1], 0))]
    cases += [blobs(9, *shape) for shape in product((2, 3), (1, 2, 3))] + [noisy(9, k) for k in (1, 2, 3)]
    for target, own in cases:
        for network in (own, blank_document().network):
            scene = scene_of(target, own if target is empty else network)
            scene = scene.with_target(target, (target.domain * 2)[: scene.inputs_for(target)])
            for name in ("2d", "3d")[: len(scene.axes)]:
                keys = {getattr(mark, "label", "") for mark in figure(name, scene).marks}
                assert keys >= (
                    {"wanted 0", "wanted 1"} if isinstance(target, TruthTable) else set(target.classes)
                ), (target, name)


@pytest.mark.parametrize(("activation", "tints"), [("step", 2), ("sigmoid", 1)])
def test_a_unit_of_zero_weights_is_shaded_by_the_class_that_it_gives(activation, tints):
    network, table = Network.from_layers([([[0], [0]], [0], activation)]), TruthTable("0110")
    scene = blank_document().scene.with_network(network).with_target(table, table.domain)
    plot = figure("2d", scene)
    assert sum(isinstance(mark, Polygons) for mark in plot.marks) == tints and not plot.handles
