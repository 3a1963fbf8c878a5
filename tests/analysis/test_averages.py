"""The RMS and mean errors, against closed forms and against quadrature that knows where the cells are."""

import numpy as np
import pytest
from pytest import approx

from explorer import Network
from explorer.analysis.error import search
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.relu import Sawtooth
from explorer.targets.formula import Formula
from tests.analysis import brute
from tests.analysis.cases import towers

UNIT = ((0.0, 1.0),)


def check(network, target, inputs, rms, mean):
    """Within 2%, and not far outside the uncertainty that is claimed, given 0.3% for the oracle."""
    error = list(search(network, Formula(target) if isinstance(target, str) else target, UNIT * inputs))[-1]
    assert (error.rms, error.mean) == approx((rms, mean), rel=0.02, abs=0)
    assert abs(error.rms - rms) < 1.5 * error.rms_uncertainty + 0.003 * rms
    assert abs(error.mean - mean) < 1.5 * error.mean_uncertainty + 0.003 * mean


def zero(inputs):
    return Network.from_layers([(np.zeros((inputs, 1)), [0], "identity")])


@pytest.mark.parametrize(
    ("count", "form", "steepness"),
    [
        (56, "textbook", 20),
        (128, "textbook", 20),
        (100, "textbook", 100),
        (33, "textbook", 1000),
        (89, "sealed", 5),
    ],
)
def test_towers_do_not_alias_with_the_samples(count, form, steepness):
    network, target = towers("x y", UNIT * 2, count, form=form, steepness=steepness)
    check(network, target, 2, *brute.averages_by_cells(network, target, count))


@pytest.mark.parametrize("terms", [3, 14])
def test_a_sawtooth_sum_misses_by_parabolic_arches(terms):
    height = 4.0 ** -(terms + 1)
    check(Sawtooth(terms).build(None, UNIT), "x^2", 1, height * (8 / 15) ** 0.5, height * 2 / 3)


def test_a_kolmogorov_network_against_random_points():
    target = Formula("sin(3x) y")
    network, points = Kolmogorov(12, 5).build(target, UNIT * 2), np.random.default_rng(1).random((10**6, 2))
    error = abs(network(points) - target(points))
    check(network, target, 2, (error**2).mean() ** 0.5, error.mean())


@pytest.mark.parametrize(
    ("text", "inputs", "rms", "mean"),
    [
        ("sin(12000 pi x)", 1, 0.5**0.5, 2 / np.pi),
        ("sin(160 pi x) sin(480 pi y)", 2, 0.5, 4 / np.pi**2),
        ("exp(-(10000 sin(100 pi x + 1))^2)", 1, (2 * np.pi) ** -0.25 / 100, np.pi**-0.5 / 10_000),
    ],
)
def test_oscillating_targets(text, inputs, rms, mean):
    check(zero(inputs), text, inputs, rms, mean)


@pytest.mark.parametrize(
    ("inputs", "k"), [(1, 1e8), (2, 1e3), (2, 1e6), (3, 30), (3, 300), (3, 1e4), (5, 100)]
)
def test_a_narrow_bump(inputs, k):
    squares = " + ".join(f"(x{i + 1} - {0.3137 + 0.11 * i:.4f})^2" for i in range(inputs))
    rms, mean = (np.pi / 2 / k**2) ** (inputs / 4), (np.pi / k**2) ** (inputs / 2)
    check(zero(inputs), f"exp(-{k * k:g}({squares}))", inputs, rms, mean)


def test_a_narrow_tower_of_hard_steps_in_three_inputs():
    sides = np.array([1e-3, 2e-4, 0.03])
    starts = np.array([0.3, 0.55, 0.8])
    steps = np.tile(np.eye(3), 2), -np.r_[starts, starts + sides], "step"
    tower = Network.from_layers([steps, (np.repeat([[1], [-1]], 3, axis=0), [-2.5], "step")])
    check(tower, "0x", 3, sides.prod() ** 0.5, sides.prod())


def test_two_bumps_on_a_slope_in_three_inputs():
    """Their volumes are (π/k²)^1.5, and the slope's own error would hide their skirts."""
    bumps = (f"1000 exp(-10000((x - {c})^2 + (y - {c})^2 + (z - 0.4)^2))" for c in (0.25, 0.75))
    volume = (np.pi / 1e4) ** 1.5
    square = 1e-4 / 3 + 2 * 2 * 1000 * volume * 0.005 + 2 * 1e6 * volume / 8**0.5
    check(zero(3), " + ".join(["x/100", *bumps]), 3, square**0.5, 0.005 + 2000 * volume)


@pytest.mark.parametrize("w", [1e2, 1e5, 1e7])
def test_a_slanting_sliver_between_a_sigmoid_and_a_jump(w):
    network = Network.from_layers([([[-0.3 * w], [w]], [-0.2 * w], "sigmoid")])
    check(network, "y > 0.3x + 0.2", 2, ((2 * np.log(2) - 1) / w) ** 0.5, 2 * np.log(2) / w)


def test_a_thin_ring():
    length, k = 0.6 * np.pi, 1e5
    rms, mean = (length * (np.pi / 2) ** 0.5 / k) ** 0.5, length * np.pi**0.5 / k
    check(zero(2), "exp(-(100000(hypot(x - 0.5, y - 0.5) - 0.3))^2)", 2, rms, mean)
