"""Lower bounds, against closed forms and against networks that exist."""

from itertools import product
from math import ceil, prod

import numpy as np
import pytest

import explorer
from explorer.analysis.lower_bounds import fewest_units
from explorer.errors import InputError

UNIT = [(0, 1)]
TENT = "1 - abs(2(" * 10 + "x" + ") - 1)" * 10


@pytest.mark.parametrize("error", [0.2, 0.03, 0.011, 1.3e-3, 1e-5, 1e-7])
def test_a_parabola_needs_the_known_number_of_pieces(error):
    pieces = ceil(1 / (8 * error) ** 0.5)
    assert pieces - 1 - pieces // 100 <= explorer.at_least("x^2", UNIT, error) <= pieces - 1


@pytest.mark.parametrize(
    ("formula", "error"),
    [
        ("sin(40x)", 0.05),
        ("sqrt(x)", 1e-4),
        ("exp(-(300(x - 0.31))^2)", 1e-3),
        ("sin(9x^2) + abs(x - 0.4)", 0.01),
    ],
)
def test_one_layer_is_pinned_from_both_sides(formula, error):
    built = explorer.approximate(formula, UNIT, error, "relu").network.hidden_units
    assert 0.9 * built <= explorer.at_least(formula, UNIT, error) <= built


def test_the_tent_map_needs_a_thousand_neurons_in_one_layer_and_ten_in_ten():
    assert [explorer.at_least(TENT, UNIT, 0.1, layers) for layers in (1, 2, 10, 10**6)] == [1023, 62, 10, 10]
    assert explorer.approximate(TENT, UNIT, 0.1, "deep").network.hidden_units == 10


@pytest.mark.parametrize("seed", range(15))
def test_no_bound_rules_out_a_network_that_exists(seed):
    random = np.random.default_rng(seed)
    units = int(random.integers(1, 9))
    terms = [f"{random.normal(0, 3):.3f} relu(x - {random.random():.3f})" for _ in range(units)]
    error = 10 ** random.uniform(-5, -1)
    wiggled = " + ".join([*terms, f"{0.999 * error:.12f} sin({random.integers(1, 200)}x)"])
    assert explorer.at_least(wiggled, UNIT, error) <= units


def test_the_fewest_units_are_those_of_the_best_widths():
    for pieces, layers in product(range(1, 40), (1, 2, 3)):
        widths = product(range(40), repeat=layers) if layers < 3 else product(range(6), repeat=3)
        assert fewest_units(pieces, layers) == min(sum(w) for w in widths if prod(n + 1 for n in w) >= pieces)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x y", UNIT * 2, 0.1), "one input"),
        (("x > 0.5", UNIT, 0.1), "jumps by 1"),
        (("ln(x)", UNIT, 0.1), "x = 0"),
        (("x", UNIT, 0), "above zero"),
        (("x", UNIT, 0.1, 0), "layers must be"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        explorer.at_least(*arguments)
