"""What the lessons from 13 on say is true, and what they ask for can be done."""

import numpy as np
import pytest

from explorer import InputError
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


def test_the_hill_sinks_as_the_slice_leaves_the_cloud():
    heights = at(scene(14, 1), *((0, 0, z) for z in (-2, -1, 0, 1, 2)))
    assert heights == pytest.approx(np.exp([-4, -1, 0, -1, -4]), abs=0.02)


def test_three_slabs_add_up_and_a_threshold_leaves_a_box():
    points = (0, 0, 0), (1.5, 0, 0), (1.5, 1.5, 0), (0, 0, 1.5), (1.5, 0, 1.5), (1.5, 1.5, 1.5)
    assert at(scene(14, 2), *points) == pytest.approx([3, 2, 1, 2, 1, 0], abs=1e-3)
    assert at(scene(14, 3), *points) == pytest.approx([1, 0, 0, 0, 0, 0], abs=1e-3)
    lowered = moved(scene(14, 3), "Bias of out", -75)
    assert at(lowered, *points) == pytest.approx([1, 1, 0, 1, 0, 0], abs=1e-3)


def test_the_towers_change_only_from_floor_to_floor():
    low, high, next_floor = at(scene(14, 4), (0, 0, -0.18), (0, 0, 0.18), (0, 0, 0.27))
    assert low == pytest.approx(high, abs=1e-3) and next_floor < high - 0.1


def test_half_the_error_takes_eight_times_the_towers():
    scenes = scene(14, 5), scene(14, 5, recipe={"count": 18}), scene(14, 5, recipe={"count": 36})
    assert [number("towers", each) for each in scenes] == [729, 8 * 729, 64 * 729]
    worst = np.array([number("worst", each) for each in scenes])
    assert worst[:-1] / worst[1:] == pytest.approx(2, rel=0.1)
    with pytest.raises(InputError, match="2,985,984 towers"):
        _ = scene(14, 5, recipe={"count": 144}).network


def test_towers_fall_ever_more_slowly_and_sampled_steps_do_not():
    towers = [number(f"rate towers {n}", scene(14, 6)) for n in (1, 2, 3, 4)]
    assert towers == pytest.approx([-1, -1 / 2, -1 / 3, -1 / 4], abs=0.04)
    sampled = [number(f"rate barron {n}", scene(14, 8)) for n in (2, 12)]
    assert sampled == pytest.approx([-0.5, -0.5], abs=0.05)
    last = scene(14, 9)
    assert (last.network.inputs, last.network.hidden_layers) == (12, 1)
    assert number("needed towers 4", last) > 5 * number("needed barron 12", last)
    assert number("needed towers 4", last) ** 3 == pytest.approx(9e12, rel=0.05)


def test_a_larger_sample_of_steps_is_closer_to_the_bell():
    for seed in range(3):
        few, many = (number("ball_rms", scene(14, 7, recipe={"units": n, "seed": seed})) for n in (32, 500))
        assert many < few / 2


def test_composed_pieces_multiply():
    assert [number(name, scene(15, 1)) for name in ("first_regions", "second_regions", "regions")] == [
        3,
        3,
        9,
    ]


def test_a_millionth_takes_thirty_six_neurons():
    assert number("hidden", scene(15, 2, recipe={"error": 1e-6})) == 36


def test_a_digit_triples_the_pieces_and_adds_to_the_compiled_network():
    finer = scene(15, 4, question={"tolerance": 1e-6, "families": ["relu", "deep"]})
    relu, deep = (
        number(f"neurons {name}", finer) / number(f"neurons {name}", scene(15, 4))
        for name in ("relu", "deep")
    )
    assert relu == pytest.approx(3.16, rel=0.02) and deep < 1.5


def test_the_tent_map_is_certified_beside_the_twenty_that_make_it():
    assert [number(name, scene(15, 6)) for name in ("at_least 1", "neurons deep")] == [1023, 10]
    tent, x = scene(15, 6, recipe={"type": "tent", "folds": 10}).network, np.linspace(0, 1, 999)[:, None]
    assert tent.hidden_units == 20 and tent(x) == pytest.approx(scene(15, 6).target(x), abs=1e-9)


def test_training_uses_few_of_the_pieces():
    assert number("attainable 5 10", scene(15, 7)) == 161_051
    assert max(number(f"{kind}_regions 5 10", scene(15, 7)) for kind in ("random", "trained")) < 200
