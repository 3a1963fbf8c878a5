"""What lessons 5 to 8 say is true, and what they ask for can be done."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from explorer import course
from explorer.document.points import resample_data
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
    assert at(scene(5, 3), -2, 0, 2) == pytest.approx([0, 1, 1], abs=1e-6)
    assert at(moved(scene(5, 3), "h₂ → out", -1), -2, 0, 2) == pytest.approx([0, 1, 0], abs=1e-6)


def test_only_the_second_tower_is_too_short():
    five, middles = scene(5, 4), np.arange(5) + 0.5
    short = five.target(middles[:, None])[:, 0] - at(five, *middles)
    assert short[1] > 1 and abs(np.delete(short, 1)).max() < 0.1


@pytest.mark.parametrize(("index", "step", "count"), [(5, 7, 80), (6, 11, 12)])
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
    assert at(scene(6, 11, recipe=recipe), (0, 0)) > 0.9


def test_fourteen_hard_towers_are_the_first_within_a_tenth():
    assert number("worst", scene(6, 5, recipe={"count": 13})) > 0.1
    assert number("worst", scene(6, 5, recipe={"count": 14})) < 0.1


@pytest.mark.parametrize("bias", [-45, -5])
def test_the_arms_return_for_a_range_of_biases(bias):
    lowered = moved(scene(6, 4), "Bias of out", bias)
    assert at(lowered, (1.5, 0), (1.5, 1.5)) == pytest.approx([1, 0], abs=0.01)


def test_four_corners_make_a_tower():
    slid = moved(moved(scene(6, 7), "Bias of h₁", 20), "Bias of h₂", 20)
    places = [(x, y) for x in (-1.8, -0.25, 1.5) for y in (-1.8, -0.25, 1.5)]
    corner = [0, 0, 0, 0, 1, 1, 0, 1, 1]
    assert at(slid, *places) == pytest.approx(corner, abs=1e-3)
    assert at(scene(6, 8), *places) == pytest.approx(corner, abs=1e-3)
    assert at(scene(6, 9), *places) == pytest.approx([0, 0, 0, 0, 1, 0, 0, 0, -1], abs=1e-3)
    assert at(moved(scene(6, 9), "h₈ → out", 1), *places) == pytest.approx(np.eye(9)[4], abs=1e-3)


def test_the_corners_are_drawn_with_their_signs_and_add_up_to_the_tower():
    plots = finish(draw_view("terms", moved(scene(6, 9), "h₈ → out", 1), LIGHT, (500, 400))).plots
    assert [plot.title for plot in plots] == ["1 × h₅", "−1 × h₆", "−1 × h₇", "1 × h₈"]
    terms = np.array([plot.marks[0].source[0] for plot in plots])
    y, x = np.meshgrid(*[(np.arange(128) + 0.5) / 32 - 2] * 2, indexing="ij")
    assert terms[1] == pytest.approx(-1.0 * ((x > 0.5) & (y > -1)), abs=0.01)
    assert terms.sum(axis=0) == pytest.approx(
        1.0 * (np.maximum(abs(x + 0.25), abs(y + 0.25)) < 0.75), abs=0.01
    )


def test_a_shared_corner_cancels():
    assert at(scene(6, 10), (0, 0)) < 1e-6
    assert number("worst", scene(6, 10, recipe={"form": "sealed"})) < 1e-4
    assert number("hidden", scene(6, 11)) < number("hidden", scene(6, 6))


def test_the_wells_come_right():
    neuron, tower, coarse, fine, trained = (wrong(scene(7, step)) for step in (2, 4, 5, 6, 8))
    assert neuron > tower > 0 and coarse > 0 and fine == trained == 0
    assert wrong(scene(7, 5, recipe={"count": 5})) == 0
    assert wrong(scene(7, 7)) > 0.2 and wrong(scene(7, 7, randomise=True, train=100)) == 0
    grid = scene(7, 6)
    assert set(grid.model.towers.heights(grid.target, grid.domain).ravel()) == {0, 1}
    assert "synthetic" in lesson(7).steps[0].caption


def test_the_tower_on_the_survey_can_be_dragged():
    assert len(handles(scene(7, 4))) == 6
    wider = {"kind": "tower2", "position": [131, 32], "width": [82, 16], "steepness": 3}
    assert wrong(scene(7, 4, blocks=[wider])) == 0


def test_the_fine_grid_only_fits_the_noise():
    fine, coarse, fresh = scene(7, 10), scene(7, 9), oil_survey(0.2, seed=1, count=4000)
    assert wrong(fine) == 0 < wrong(coarse)
    assert wrong(fine, fresh) >= wrong(coarse, fresh) > 0.1
    assert resample_data(fine, 0.2, 1).network is fine.network


def test_training_from_random_weights_misses_what_towers_represent():
    built, further, random = (float(each.error.split()[1]) for each in scene(8, 4).training.contenders)
    assert 2 * further < built < random / 3
    assert number("rms", scene(8, 3)) > 3 * number("rms", scene(8, 1))
    assert scene(8, 3).network.hidden_units == scene(8, 1).network.hidden_units
    assert number("rms", scene(8, 2)) > 0.7


def test_the_random_start_finds_the_wave_in_the_end():
    patient = scene(8, 2, train=1800)
    assert number("rms", patient) < number("rms", scene(8, 1))


@pytest.mark.parametrize("count", [40, 333, 5000])
def test_a_jump_is_missed_by_half(count):
    many = scene(8, 5, recipe={"count": count})
    assert number("worst", many) > 0.499 and number("mean", many) < 0.03


def test_the_network_is_level_outside_its_domain():
    wave, x = scene(8, 6), np.linspace(-3, 3, 2001)
    assert abs(at(wave, *x) - np.sin(2 * x)).max() <= 0.15
    assert np.ptp(at(wave, *np.linspace(3, 7, 50))) < 1e-9
    assert number("hidden", scene(8, 6, domain="-6:6")) / number("hidden", wave) == pytest.approx(2, rel=0.1)


def test_what_accuracy_costs():
    wave, swings = scene(8, 7), abs(np.diff(np.sin(np.linspace(0, 5, 5001) ** 2))).sum()
    assert number("towers", wave) == pytest.approx(swings / 0.2, rel=0.1)
    assert number("hidden", scene(8, 7, recipe={"error": 0.05})) / number("hidden", wave) == pytest.approx(
        2, rel=0.1
    )
    assert number("slope equal", scene(8, 8)) == pytest.approx(-1, abs=0.1)
    assert number("slope relu", scene(8, 8)) == pytest.approx(-2, abs=0.1)
    enough = scene(8, 9, recipe={"count": number("resolution", scene(8, 9))})
    assert number("worst", enough) == pytest.approx(0.1, rel=0.1)
    rough = scene(8, 9, scaling={"families": ["equal"], "tolerance": 0.3})
    assert number("resolution", rough) ** 10 == pytest.approx(1e9, rel=0.2)
