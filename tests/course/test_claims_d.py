"""What the lessons from 13 on say is true, and what they ask for can be done."""

import numpy as np
import pytest

from tests.course.test_claims_b import at, moved, number, scene


def test_one_neuron_is_level_across_its_direction():
    assert np.ptp(at(scene(13, 1), (0, 0.2), (1, -0.8), (-1.5, 1.7))) < 1e-12
    assert np.ptp(at(moved(scene(13, 1), "y → h₁", -3), (0, 0.2), (1, 1.2), (-1.5, -1.3))) < 1e-12


def test_steps_follow_a_wave_only_along_its_direction():
    worst = [number("worst", scene(13, 2, recipe=changes)) for changes in ({}, {"steps": 48})]
    assert worst[1] < worst[0] / 2
    assert number("worst", scene(13, 2, recipe={"steps": 48, "angle": 80})) > 0.9


def test_seventeen_or_eighteen_waves_reach_the_goal():
    few, enough = (number("worst", scene(13, 3, recipe={"waves": count})) for count in (16, 18))
    assert few > 0.05 > enough


def test_directions_and_steps_are_both_needed():
    assert number("worst", scene(13, 5)) < 0.01
    for directions, steps in (3, 48), (48, 3):
        assert number("worst", scene(13, 5, recipe={"directions": directions, "steps": steps})) > 0.2


def test_more_squares_change_nothing():
    more = scene(13, 6, recipe={"directions": 24, "steps": 24})
    assert number("worst", more) == pytest.approx(number("worst", scene(13, 6)), rel=0.02)
    for name in "relu", "gaussian", "sine":
        assert number("worst", scene(13, 6, recipe={"activation": name})) < number("worst", more) / 5


def test_the_tail_stays_until_it_is_cut_off():
    assert at(scene(13, 7, recipe={"directions": 128}), (2, 0)) == pytest.approx(1 / 3, abs=0.01)
    assert at(scene(13, 7, recipe={"threshold": True}), (0, 0), (2, 0)) == pytest.approx([1, 0], abs=1e-3)
