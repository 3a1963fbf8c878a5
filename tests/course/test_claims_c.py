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
    assert (number("regions", 9, 6), number("regions", 9, 6, biases=[[4, 1]])) == (7, 6)


def test_wider_networks_fit_closer():
    errors = [number(f"shape_rms 2-{width}-1", 9, 7) for width in (4, 16, 32, 64)]
    eight = {"shapes": "2-8-1, 2-4-1", "epochs": 300, "seeds": 1}
    errors.insert(1, number("shape_rms 2-8-1", 9, 7, contest=eight))
    assert errors == sorted(errors, reverse=True)
    assert 5 * 64 < number("pieces", 9, 8) == number("regions", 9, 8) < number("most_regions", 9, 8) == 2081


def test_folds_mirror_and_double():
    assert number("output", 10, 1) == pytest.approx(number("output 0.8", 10, 1))
    assert [number("pieces", 10, 2, recipe={"folds": k}) for k in (2, 3, 4, 5, 10)] == [4, 8, 16, 32, 1024]
    assert number("hidden", 10, 2, recipe={"folds": 10}) == 20
    for terms in (2, 3, 4):
        assert number("worst", 10, 5, recipe={"terms": terms}) == pytest.approx(4.0 ** -(terms + 1))


def test_one_layer_copies_four_folds_with_sixteen_neurons_and_no_fewer():
    folded, wide = scene(10, 2, recipe={"folds": 4}).network, scene(10, 3, recipe={"pieces": 16}).network
    x = np.linspace(0, 1, 333)[:, None]
    assert wide(x) == pytest.approx(folded(x), abs=1e-9) and (folded.hidden_units, wide.hidden_units) == (
        8,
        16,
    )
    assert min(number("worst", 10, 3, recipe={"pieces": count}) for count in (8, 15, 17)) > 0.1


def test_one_bias_moves_four_joints():
    before, after = (set(joints(scene(10, 4, biases=[[5, b]]))[0]) for b in (-0.4, -0.8))
    assert (before - after, after - before) == ({9, 39, 59, 89}, {19, 29, 69, 79})


def test_only_the_third_crease_cuts_the_bent_path_twice():
    sums = scene(10, 7).network.unit_values(np.arange(3, 6), np.linspace(-3, 3, 2000), activated=False)
    assert np.diff(sums > 0, axis=0).sum(axis=0).tolist() == [1, 0, 2]
    assert number("rms", 10, 8) < 0.15


def test_the_second_layers_crease_goes_all_the_way_round():
    around = np.exp(1j * np.linspace(0, 7, 100))[:, None].view(float)
    assert number("output 0 0", 10, 9) > 0 and not scene(10, 9).network(3 * around).any()


def test_narrow_depth_loses_by_shape_and_costly_depth_wins():
    contest = {"shapes": "2-32-1, 2-6-6-1, 2-9-9-1", "epochs": 300, "seeds": 5}
    entrants = scene(10, 11, contest=contest).training.contest.entrants
    wide, narrow, fair = ([trial.error for trial in each.trials] for each in entrants)
    assert max(wide) < min(narrow) and np.median(wide[:3]) < np.median(fair[:3]) < np.median(narrow[:3])
    assert [each.network.parameter_count for each in entrants] == [129, 67, 127]
    assert number("shape_rms 2-50-50-1", 10, 13) < number("shape_rms 2-100-1", 10, 13)
    assert 6.5 < number("shape_parameters 2-50-50-1", 10, 13) / number("shape_parameters 2-100-1", 10, 13) < 7


def pattern(step, **changes):
    own = scene(11, step, **changes)
    return Pattern(PlotContext(own, own.network, LIGHT, (400, 400)))


def test_a_square_has_one_number_and_a_gap_passes_those_between():
    assert [pattern(4, view={"probe": at}).r for at in ([0.51, 0.76], [0.69, 0.94])] == [20, 20]
    assert [pattern(6, view={"probe": [0.35, y]}).r for y in (0.69, 0.725, 0.76)] == pytest.approx(
        [13, 16, 19]
    )


def test_narrower_gaps_leave_the_walls_as_high():
    y = np.linspace(0, 1, 20_001)
    surfaces = (pattern(7, recipe={"patterns": n}).values(np.array([0.05]), y)[0] for n in (5, 40))
    wide, narrow = (abs(heights - np.sin(0.15) - y).max() for heights in surfaces)
    assert narrow == pytest.approx(wide, rel=0.05) and narrow > 0.5


def test_only_the_first_pattern_has_the_dot_in_a_gap():
    assert pattern(8).gaps().any(axis=0).tolist() == [True, False, False, False, False]


def test_a_point_is_in_two_gaps_at_most():
    counts = []
    for probe in np.random.default_rng(0).random((40, 2)).tolist():
        steps = pattern(9, view={"probe": probe}).levels
        counts.append((abs(steps - steps.round()) > 1e-9).any(axis=0).sum())
    assert max(counts) == 2


def test_another_target_changes_only_the_outer_curves():
    before, after = pattern(10), pattern(10, target="x y")
    assert np.array_equal(before.knots(0), after.knots(0)) and before.g != after.g


def test_patterns_help_more_than_cells_and_splines_need_a_knot_for_each_square():
    worst = number("worst", 11, 11)
    assert number("worst", 11, 11, recipe={"cells": 20}) > 0.9 * worst
    assert number("worst", 11, 11, recipe={"cells": 20, "patterns": 10}) == pytest.approx(worst / 2, rel=0.1)
    assert number("worst", 11, 12) > 2 * worst
    assert (
        number("worst", 11, 12, recipe={"knots": 100}) < 0.5 < number("worst", 11, 12, recipe={"knots": 70})
    )


def test_neurons_for_the_curves_keep_the_error_and_cost_one_for_each_square():
    assert number("worst", 11, 13) == pytest.approx(number("worst", 11, 11), rel=0.1)
    few, many = (scene(11, 13, recipe={"cells": cells}).network for cells in (10, 20))
    assert few.hidden_layers == 2
    assert many.groups[1].size == 2 * few.groups[1].size
    assert 3 < many.hidden_units / few.hidden_units < 4


def test_without_hidden_units_the_output_stays_near_a_half():
    start = scene(12, 2)
    assert start.network(start.samples.points) == pytest.approx(0.5, abs=0.15)
    assert number("wrong", 12, 2) / number("rows", 12, 2) == pytest.approx(0.5, abs=0.02)


def test_a_cascade_keeps_its_units_and_solves_the_spirals():
    wrong = [number("wrong", 12, step) for step in (2, 4, 5, 6, 7)]
    assert wrong == sorted(wrong, reverse=True) and wrong[-2] > wrong[-1] == 0
    early, late = scene(12, 5), scene(12, 7)
    for before, after in zip(early.network.groups[1:4], late.network.groups[1:4], strict=True):
        values = (
            s.network.units_at(g.neurons, s.samples.points) for s, g in ((early, before), (late, after))
        )
        np.testing.assert_array_equal(*values)


def test_two_presses_of_step_add_one_unit():
    run = GrowthRun(scene(12, 4))
    frames = [list(run.step())[-1].moment for _ in range(2)]
    assert [(each.phase, each.network.hidden_units) for each in frames] == [("candidates", 1), ("outputs", 2)]


def test_parity_takes_few_units_and_backpropagation_moves_as_a_herd():
    sigmoids = number("hidden", 12, 8, cascade={"kind": "sigmoid"}, grow="end")
    assert number("wrong", 12, 8) == 0 and number("hidden", 12, 8) < min(sigmoids, 7)
    race = scene(12, 9).training.race
    assert race.backpropagation.result.startswith("solved")
    assert (
        count_moving_units(race.cascade) == pytest.approx(1) and count_moving_units(race.backpropagation) > 4
    )
    assert number("race cascade", 12, 9) < number("race backpropagation", 12, 9)
