"""What lessons 5 to 8 say is true, and what they ask for can be done."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from explorer import course
from explorer.engine.inspection import selection_knobs
from explorer.figures.themes import LIGHT
from explorer.targets.sets import oil_survey
from explorer.topics import live_numbers
from explorer.topics.registry import draw_view
from explorer.work import finish


@cache
def lesson(index):
    return finish(course.build_lesson(course.find(index)))


def scene(index, step, **changes):
    """A step's scene, after the reader's changes."""
    return finish(course.scene_from(changes, lesson(index).steps[step - 1].scene))


def number(quote, scene):
    return finish(live_numbers.value(quote, scene))


def moved(scene, label, value):
    """By the slider of that name."""
    (knob,) = (knob for knob in selection_knobs(scene).knobs if knob.label == label)
    return knob.edit(scene, value)


def at(scene, *points):
    return scene.network(np.reshape(points, (len(points), -1)))[:, 0]


def wrong(scene, data=None):
    data = data or scene.samples
    return np.mean((scene.network(data.points) > 0.5) != data.values)


def handles(scene):
    return finish(draw_view("2d", scene, LIGHT, (600, 500))).plots[0].handles


def test_the_weight_steepens_and_the_bias_moves():
    x = np.linspace(-3, 3, 61)[:, None]
    assert moved(scene(5, 1), "x → out₁", 100).network(x) == pytest.approx(expit(x * [100, 3, 30]))
    assert np.diag(scene(5, 2).network([[-2], [0], [2]])) == pytest.approx([0.5] * 3)
    assert moved(scene(5, 2), "Bias of out₂", -10).network([[1]])[0, 1] == pytest.approx(0.5)


def test_two_steps_make_a_tower():
    assert at(scene(5, 3), -2, 0, 2) == pytest.approx([0, 1, 0], abs=1e-6)
    assert at(moved(scene(5, 3), "h₂ → out", 0), -2, 0, 2) == pytest.approx([0, 1, 1], abs=1e-6)


def test_only_the_second_tower_is_too_short():
    five, middles = scene(5, 4), np.arange(5) + 0.5
    short = five.target(middles[:, None])[:, 0] - at(five, *middles)
    assert short[1] > 1 and abs(np.delete(short, 1)).max() < 0.1


@pytest.mark.parametrize(("index", "step", "count"), [(5, 6, 80), (6, 8, 12)])
def test_doubling_the_towers_halves_the_error(index, step, count):
    finer = scene(index, step, recipe={"count": count})
    assert number("worst", finer) / number("worst", scene(index, step)) == pytest.approx(0.5, abs=0.06)


def test_a_cliff_becomes_a_ridge_a_cross_and_a_tower():
    places = (0, 0), (0, 1.9), (1.9, 0), (1.9, 1.9), (-1.9, -1.9)
    levels = [1, 1, 1, 1, 0], [1, 1, 0, 0, 0], [2, 1, 1, 0, 0], [1, 0, 0, 0, 0]
    for step, wanted in enumerate(levels, 1):
        assert at(scene(6, step), *places) == pytest.approx(wanted, abs=1e-4)
    other = moved(moved(scene(6, 3), "h₁ → out", 0), "h₂ → out", 0)
    assert at(other, *places) == pytest.approx([1, 0, 1, 0, 0], abs=1e-4)
    assert at(moved(scene(6, 4), "Bias of out", -25), *places) == pytest.approx([1, 1, 1, 0, 0], abs=1e-4)
    assert len({step.scene.view.camera for step in lesson(6).steps}) == 1


@pytest.mark.parametrize("recipe", [{}, {"steepness": 1000}, {"count": 24}])
def test_textbook_towers_leak_at_any_size_and_sealed_ones_do_not(recipe):
    assert at(scene(6, 6, recipe=recipe), (0, 0)) < 1e-6
    assert at(scene(6, 8, recipe=recipe), (0, 0)) > 0.9


def test_four_corners_make_a_tower():
    def corner(a, b):
        slid = moved(moved(scene(6, 7), "Bias of h₁", -20 * a), "Bias of h₂", -20 * b)
        return at(slid, *((x, y) for x in (-2, 0, 2) for y in (-2, 0, 2)))

    tower = corner(-1, -1) - corner(1, -1) - corner(-1, 1) + corner(1, 1)
    assert tower == pytest.approx(np.eye(9)[4], abs=1e-4)


def test_the_wells_come_right():
    neuron, tower, coarse, fine, trained = (wrong(scene(7, step)) for step in (2, 4, 5, 6, 7))
    assert neuron > tower > 0 and coarse > 0 and fine == trained == 0
    assert wrong(scene(7, 5, recipe={"count": 5})) == 0
    assert wrong(scene(7, 7, randomise=True, train=100)) == 0
    grid = scene(7, 6)
    assert set(grid.model.towers.heights(grid.target, grid.domain).ravel()) == {0, 1}
    assert "synthetic" in lesson(7).steps[0].caption


def test_the_tower_on_the_survey_can_be_dragged():
    assert len(handles(scene(7, 4))) == 6
    wider = {"kind": "tower2", "position": [131, 32], "width": [82, 16], "steepness": 3}
    assert wrong(scene(7, 4, blocks=[wider])) == 0


def test_the_fine_grid_only_fits_the_noise():
    fine, coarse, fresh = scene(7, 8), scene(7, 8, recipe={"count": 8}), oil_survey(0.2, seed=1, count=4000)
    assert wrong(fine) == 0 < wrong(coarse)
    assert wrong(fine, fresh) >= wrong(coarse, fresh) > 0.1


def test_training_from_random_weights_misses_what_towers_represent():
    built, further, random = (float(each.error.split()[1]) for each in scene(8, 3).training.contenders)
    assert 2 * further < built < random / 3
    assert number("rms", scene(8, 2)) > 3 * number("rms", scene(8, 1))
    assert scene(8, 2).network.hidden_units == scene(8, 1).network.hidden_units


@pytest.mark.parametrize("count", [40, 333, 5000])
def test_a_jump_is_missed_by_half(count):
    many = scene(8, 4, recipe={"count": count})
    assert number("worst", many) > 0.499 and number("mean", many) < 0.03


def test_the_network_is_level_outside_its_domain():
    wave, x = scene(8, 5), np.linspace(-3, 3, 2001)
    assert abs(at(wave, *x) - np.sin(2 * x)).max() <= 0.15
    assert np.ptp(at(wave, *np.linspace(3, 7, 50))) < 1e-9


def test_what_accuracy_costs():
    wave, swings = scene(8, 6), abs(np.diff(np.sin(np.linspace(0, 5, 5001) ** 2))).sum()
    assert number("towers", wave) == pytest.approx(swings / 0.2, rel=0.1)
    assert number("hidden", scene(8, 6, recipe={"error": 0.05})) / number("hidden", wave) == pytest.approx(
        2, rel=0.1
    )
    assert number("slope equal", scene(8, 7)) == pytest.approx(-1, abs=0.1)
    assert number("slope relu", scene(8, 7)) == pytest.approx(-2, abs=0.1)
    enough = scene(8, 8, recipe={"count": number("resolution", scene(8, 8))})
    assert number("worst", enough) == pytest.approx(0.1, rel=0.1)
