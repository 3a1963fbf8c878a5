import numpy as np
import pytest
from pytest import approx

from explorer import InputError, Network
from explorer.analysis.error import search
from explorer.targets.formula import Formula
from tests.analysis import brute
from tests.analysis.cases import CURVE, LINE, SQUARE, SURFACE, fitted, towers

UNIT, DISC = ((0.0, 1.0),), "x^2 + y^2 < 4"


def measure(network, target, domain):
    """The search alone, so that no proof makes up for what it misses."""
    return list(search(network, target, domain))[-1]


def check(network, target, domain, count=1):
    error = measure(network, target, domain)
    assert error.worst == approx(brute.worst(network, target, domain, count), rel=0.02)
    if count ** len(domain) <= 10_000 and (len(domain) == 1 or count <= 50):  # beyond, brute force is slow
        assert (error.rms, error.mean) == approx(brute.averages(network, target, domain, count), rel=0.03)
    assert all(low <= x <= high for x, (low, high) in zip(error.at, domain, strict=True))
    there = (network([error.at]) - target([error.at]))[0, error.output]
    assert abs(there) == approx(error.worst, rel=1e-4)


@pytest.mark.parametrize(
    ("text", "domain", "count", "options"),
    [
        (CURVE, LINE, 1, {}),
        (CURVE, LINE, 16, {"steepness": 1}),
        (CURVE, LINE, 100, {"steepness": 1000}),
        ("cos(x)^3", ((0, np.pi),), 10_000, {}),
        (CURVE, LINE, 100_000, {"hard": True}),
        ("sin(x), cos(3x)", LINE, 7, {"hard": True}),
        ("0.5 + 0.4sin(9x)", UNIT, 50, {"sigmoid_output": True}),
        ("x > 0.3137", UNIT, 3000, {"steepness": 100}),
        ("x > 0.3137", UNIT, 10_000, {"steepness": 100, "sigmoid_output": True}),
        ("floor(7.3x) + x", UNIT, 5000, {"steepness": 1000}),
        ("sqrt(abs(x - 0.123))", LINE, 1000, {"steepness": 3}),
        (SURFACE, SQUARE, 1, {}),
        (SURFACE, SQUARE, 8, {"steepness": 2}),
        (SURFACE, SQUARE, 32, {"form": "textbook"}),
        (SURFACE, SQUARE, 316, {"steepness": 100}),
        ("sin(x y), cos(x + 2y)", SQUARE, 100, {"form": "textbook", "hard": True}),
        (DISC, SQUARE, 16, {"sigmoid_output": True}),
        ("(y > sin(3x)) + x/3", SQUARE, 20, {"steepness": 1000}),
        ("sqrt(abs(x - y + 0.1))", UNIT * 2, 50, {"hard": True}),
    ],
)
def test_towers_against_brute_force(text, domain, count, options):
    check(*towers(text, domain, count, **options), domain, count)


@pytest.mark.parametrize(
    ("text", "domain", "sizes", "activation"),
    [
        (CURVE, LINE, [1, 20], "tanh"),
        (CURVE, LINE, [1, 10, 30], "relu"),
        (SURFACE, SQUARE, [2, 12, 24], "relu"),
        (SURFACE, SQUARE, [2, 30], "gaussian"),
    ],
)
def test_dense_networks_against_brute_force(text, domain, sizes, activation):
    check(*fitted(text, domain, sizes, activation), domain)


@pytest.mark.parametrize("count", [1, 1024, 12_000, 100_000])
def test_a_staircase_misses_a_line_by_half_a_step(count):
    # The error is zero at every tower's centre, and these counts put regular grids there.
    error = measure(*towers("x", UNIT, count, hard=True), UNIT)
    assert (error.worst, error.rms, error.mean) == approx(
        np.array([1 / 2, 12**-0.5, 1 / 4]) / count, rel=0.01
    )


def test_very_many_towers_on_a_plane():
    error = measure(*towers("x + y", UNIT * 2, 316, hard=True), UNIT * 2)
    assert (error.worst, error.rms, error.mean) == approx(np.array([1, 6**-0.5, 1 / 3]) / 316, rel=0.01)


@pytest.mark.parametrize(
    ("text", "domain", "at"),
    [
        ("exp(-(100000(x - 0.37712))^2)", UNIT, (0.37712,)),
        ("x/9 + exp(-500000((x - 0.3111)^2 + (y - 0.6222)^2))", UNIT * 2, (0.3111, 0.6222)),
    ],
)
def test_finds_a_spike_that_no_tower_sees(text, domain, at):
    error = measure(*towers(text, domain, 4), domain)
    assert error.worst == approx(1, rel=0.02)
    assert error.at == approx(at, abs=1e-4)


def test_finds_a_sliver_of_a_unit_among_gentle_ones():
    w = np.array([[1, 1e7, 1e7]])
    network = Network.from_layers(
        [(w, -w[0] * [0, 0.4, 0.400003], "sigmoid"), ([[1], [2], [-2]], [0], "identity")]
    )
    assert measure(network, Formula("1/(1 + e^-x)"), UNIT).worst == approx(2, rel=0.02)


@pytest.mark.parametrize(
    ("text", "inputs", "worst", "rms"),
    [
        ("x1 x2 x3", 3, 1, 27**-0.5),
        ("x1 + x2 + x3 + x4 + x5 + x6", 6, 6, 9.5**0.5),
        ("sin(pi x1)sin(pi x2)sin(pi x3)sin(pi x4)", 4, 1, 0.25),
    ],
)
def test_many_inputs_against_closed_forms(text, inputs, worst, rms):
    zero = Network.from_layers([(np.zeros((inputs, 1)), [0], "identity")])
    error = measure(zero, Formula(text), UNIT * inputs)
    assert (error.worst, error.rms) == approx((worst, rms), rel=0.01)


def test_very_many_inputs_against_a_closed_form():
    first = Network.from_layers([(np.eye(600, 1), [0], "identity")])
    error = measure(first, Formula("x2"), UNIT * 600)
    assert (error.worst, error.rms) == approx((1, 6**-0.5), rel=0.01)


def test_three_inputs_against_a_fine_grid():
    domain = LINE * 3
    network, target = fitted("sin(x1)cos(x2) + sin(2x3)", domain, [3, 24], "relu")
    grid = brute.errors(network, target, [np.linspace(-3, 3, 81)] * 3)
    assert measure(network, target, domain).worst == approx(grid.max(), rel=0.02)


def test_search_gives_an_estimate_first_and_the_result_last():
    network, target = towers(SURFACE, SQUARE, 20)
    first, *between, last = search(network, target, SQUARE)
    assert (first.final, last.final, set(between)) == (False, True, {None})
    assert 0.7 * last.worst < first.worst <= last.worst
    assert first.rms == approx(last.rms, rel=0.15)
    assert last == measure(network, target, SQUARE)


def test_an_exact_fit_has_no_error():
    error = measure(*towers("3", SQUARE, 2, hard=True), SQUARE)
    assert (error.worst, error.rms, error.mean) == (0, 0, 0)


def test_huge_errors_do_not_overflow():
    error = measure(*towers("1e200 x", UNIT, 1, hard=True), UNIT)
    assert (error.worst, error.rms) == approx((0.5e200, 12**-0.5 * 1e200), rel=0.01)


@pytest.mark.parametrize(
    ("text", "domain", "message"),
    [
        ("sqrt(x)", LINE, "target is undefined at x = -3"),
        ("x, x", LINE, "outputs"),
        ("x", SQUARE, "1 input, but the domain has 2"),
    ],
)
def test_refuses_a_target_that_does_not_fit(text, domain, message):
    with pytest.raises(InputError, match=message):
        measure(towers("x", LINE, 4)[0], Formula(text), domain)
