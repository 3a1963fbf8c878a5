"""What lessons 9 to 12 say, and the answers to their tasks."""

from functools import cache

import numpy as np
import pytest

from explorer import course
from explorer.figures.context import PlotContext
from explorer.figures.themes import LIGHT
from explorer.topics import live_numbers
from explorer.topics.cascade.growth import GrowthRun
from explorer.topics.cascade.race_figure import count_moving_units
from explorer.topics.kolmogorov.patterns import Pattern
from explorer.work import finish


@cache
def built(lesson):
    return finish(course.build_lesson(course.find(lesson)))


def scene(lesson, step, **changes):
    return finish(course.scene_from(changes, built(lesson).steps[step - 1].scene))


def number(quote, lesson, step, **changes):
    return finish(live_numbers.value(quote, scene(lesson, step, **changes)))


def joints(scene):
    """For each output, where second differences show a bend, in hundredths of the domain."""
    x = np.linspace(*scene.domain[0], 101)
    return [np.flatnonzero(abs(np.diff(y, 2)) > 1e-9).tolist() for y in scene.network(x[:, None]).T]


def test_weights_in_place_a_joint_and_weights_out_leave_it():
    assert joints(scene(9, 1, biases=[[1, 1]])) == [[24]]  # x = −1
    assert number("pieces", 9, 2) == 4
    assert joints(scene(9, 2, weights=[[2, 4, 3]])) == joints(scene(9, 2))


def test_twice_the_pieces_leave_a_quarter_of_the_error():
    errors = np.array([number("worst", 9, 3, recipe={"pieces": count}) for count in (8, 16, 32)])
    assert errors[:-1] / errors[1:] == pytest.approx(4, rel=0.12)


def test_outputs_share_their_joints():
    sine, cosine = joints(scene(9, 4))
    assert sine == cosine and number("pieces", 9, 4) == 4 and number("rms", 9, 4) < 0.12


def test_three_creases_make_seven_regions_or_six_if_they_meet():
    assert (number("regions", 9, 5), number("regions", 9, 5, biases=[[4, 1]])) == (7, 6)


def test_wider_networks_fit_closer():
    errors = [number(f"shape_rms 2-{width}-1", 9, 6) for width in (4, 16, 32, 64)]
    assert errors == sorted(errors, reverse=True)
    assert 5 * 64 < number("pieces", 9, 7) == number("regions", 9, 7) < number("most_regions", 9, 7) == 2081


def test_folds_mirror_and_double():
    assert number("output", 10, 1) == pytest.approx(number("output 0.8", 10, 1))
    assert [number(name, 10, 2, recipe={"folds": 10}) for name in ("hidden", "pieces")] == [20, 1024]
    for terms in (2, 3, 4):
        assert number("worst", 10, 3, recipe={"terms": terms}) == pytest.approx(4.0 ** -(terms + 1))


def test_a_crease_cuts_the_bent_path_twice():
    sums = scene(10, 5).network.unit_values(np.arange(3, 13), np.linspace(-5, 5, 2001), activated=False)
    assert (np.diff(sums > 0, axis=0).sum(axis=0) == 2).sum() > 1
    assert number("rms", 10, 5) < 0.15


def test_narrow_depth_loses_and_costly_depth_wins():
    assert number("shape_rms 2-6-6-1", 10, 7) > 1.5 * number("shape_rms 2-32-1", 10, 7)
    assert number("shape_rms 2-50-50-1", 10, 8) < number("shape_rms 2-100-1", 10, 8)


def test_a_point_is_in_two_gaps_at_most():
    counts = []
    for probe in np.random.default_rng(0).random((40, 2)).tolist():
        own = scene(11, 5, view={"probe": probe})
        steps = Pattern(PlotContext(own, own.network, LIGHT, (400, 400))).levels
        counts.append((abs(steps - steps.round()) > 1e-9).any(axis=0).sum())
    assert max(counts) == 2


def test_cells_and_patterns_must_both_grow_and_splines_need_knots():
    worst = number("worst", 11, 6)
    assert number("worst", 11, 6, recipe={"cells": 20}) > 0.9 * worst
    assert number("worst", 11, 6, recipe={"cells": 20, "patterns": 10}) == pytest.approx(worst / 2, rel=0.1)
    assert number("worst", 11, 7) > 2 * worst
    assert number("worst", 11, 7, recipe={"knots": 100}) < 1.2 * worst


def test_neurons_for_the_curves_keep_the_error_and_cost_one_for_each_square():
    assert number("worst", 11, 8) == pytest.approx(number("worst", 11, 6), rel=0.1)
    few, many = (scene(11, 8, recipe={"cells": cells}).network for cells in (10, 20))
    assert few.hidden_layers == 2
    assert many.groups[1].size == 2 * few.groups[1].size
    assert 3.5 < many.groups[2].size / few.groups[2].size < 4


def test_a_cascade_keeps_its_units_and_solves_the_spirals():
    wrong = [number("wrong", 12, step) for step in (1, 3, 4, 5, 6)]
    assert wrong == sorted(wrong, reverse=True) and wrong[-2] > wrong[-1] == 0
    early, late = scene(12, 4), scene(12, 6)
    for before, after in zip(early.network.groups[1:4], late.network.groups[1:4], strict=True):
        values = (
            s.network.units_at(g.neurons, s.samples.points) for s, g in ((early, before), (late, after))
        )
        np.testing.assert_array_equal(*values)


def test_two_presses_of_step_add_one_unit():
    run = GrowthRun(scene(12, 3))
    frames = [list(run.step())[-1].moment for _ in range(2)]
    assert [(each.phase, each.network.hidden_units) for each in frames] == [("candidates", 1), ("outputs", 2)]


def test_parity_takes_few_units_and_backpropagation_moves_as_a_herd():
    sigmoids = number("hidden", 12, 7, cascade={"kind": "sigmoid"}, grow="end")
    assert number("wrong", 12, 7) == 0 and number("hidden", 12, 7) < min(sigmoids, 7)
    race = scene(12, 8).training.race
    assert race.backpropagation.result.startswith("solved")
    assert (
        count_moving_units(race.cascade) == pytest.approx(1) and count_moving_units(race.backpropagation) > 4
    )
    assert number("race cascade", 12, 8) < number("race backpropagation", 12, 8)
