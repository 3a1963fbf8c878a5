from itertools import product

import numpy as np
import pytest
from pytest import approx

from explorer import InputError, max_error
from explorer.constructions.towers import Towers
from tests.analysis import brute
from tests.analysis.cases import CURVE, LINE, SQUARE, SURFACE, towers

GRID = [np.linspace(-3, 3, 257)] * 2
FORMS = [(LINE, "sealed"), (SQUARE, "sealed"), (SQUARE, "textbook")]


def test_one_tower_is_a_1_2_1_network():
    network, _ = towers(CURVE, LINE, 1)
    assert (network.hidden_units, network.parameter_count) == (2, 7)


def test_the_outer_towers_reach_past_the_domain():
    assert max_error(towers(CURVE, LINE, 100)[0], CURVE, LINE) == approx(0.092, abs=0.001)


@pytest.mark.parametrize(
    ("form", "count", "worst"),
    [
        *(("textbook", *pair) for pair in [(8, 5.96), (16, 6.76), (32, 6.90)]),
        *(("sealed", *pair) for pair in [(8, 1.49), (16, 0.77), (32, 0.39), (100, 0.124), (316, 0.041)]),
    ],
)
def test_sealed_towers_converge_and_textbook_ones_do_not(form, count, worst):
    assert brute.errors(*towers(SURFACE, SQUARE, count, form=form), GRID).max() == approx(worst, rel=0.015)


@pytest.mark.parametrize("steepness", [1, 3, 20, 1000])
def test_sealed_output_stays_within_the_heights(steepness):
    z = towers("x^2 + y^2 < 4", SQUARE, 16, steepness=steepness)[0].on_grid(*GRID)
    assert -1e-6 < z.min() < 0.1 and 0.9 < z.max() < 1 + 1e-6


@pytest.mark.parametrize("options", [{"steepness": 1}, {"steepness": 1000}, {"hard": True}])
@pytest.mark.parametrize("domain", [LINE, SQUARE])
def test_towers_sum_to_one(domain, options):
    z = towers("1", domain, 8, **options)[0].on_grid(*GRID[: len(domain)])
    assert np.abs(z - 1).max() < 1e-6


def test_textbook_towers_leak_where_four_meet():
    network, _ = towers("1", SQUARE, 2, form="textbook", steepness=1000)
    assert network([[0, 0], [1, 1]])[:, 0] == approx([0, 1], abs=1e-6)


@pytest.mark.parametrize("sigmoid_output", [False, True])
@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize(("domain", "form"), FORMS)
def test_each_tower_has_the_target_s_height(domain, form, hard, sigmoid_output):
    text = "0.5 + x/7, 0.5 + 0.4sin(x)" + "cos(y + 1)" * (len(domain) - 1)
    network, target = towers(
        text, domain, 6, steepness=100, form=form, hard=hard, sigmoid_output=sigmoid_output
    )
    assert brute.errors(network, target, [np.arange(-2.5, 3)] * len(domain)).max() < 1e-6


def test_a_sealed_wall_is_centred_on_the_cell_s_edge():
    assert towers("x > 0", SQUARE, 4)[0]([[0, 0.7]]) == approx(0.5, abs=1e-3)


@pytest.mark.parametrize(("domain", "form"), FORMS)
def test_a_point_on_a_hard_wall_belongs_to_the_next_tower(domain, form):
    network, _ = towers("x", domain, 6, form=form, hard=True)
    assert (
        approx(np.tile([-2.5, 0.5, 1.5, 2.5], (4 ** (len(domain) - 1), 1)))
        == network.on_grid(*[[-3, 0, 1, 3]] * len(domain)).reshape(4, -1).T
    )


@pytest.mark.parametrize(("domain", "form"), FORMS)
def test_the_named_neurons_make_the_tower(domain, form):
    recipe, inputs = Towers(3, form=form, hard=True), len(domain)
    network, _ = towers("x", domain, 3, form=form, hard=True)
    axes = [np.array([-2.0, 0, 2])] * inputs
    for cell in product(range(3), repeat=inputs):
        units = network.unit_values(recipe.neurons(cell), *axes)
        tower = np.zeros((3,) * inputs)
        tower[cell] = 1
        from_steps = (units[..., 0] - units[..., 1]) * (units[..., 2] - units[..., 3] if inputs == 2 else 1)
        assert (from_steps == tower).all()
        if inputs == 2:
            assert (units[..., 4:] @ ([1, -1, -1, 1] if form == "sealed" else [1]) == tower).all()


def test_cells_and_footprints():
    recipe, domain = Towers(4), ((0, 8), (-1, 1))
    assert recipe.cell((5, -0.9), domain) == (2, 0)
    assert recipe.cell((8, -7), domain) == (3, 0)
    assert recipe.footprint((2, 0), domain) == ((4, 6), (-1, -0.5))


@pytest.mark.parametrize(
    ("domain", "count", "options", "message"),
    [
        (LINE, 0, {}, "from 1 to 100,000"),
        (LINE, 100_001, {}, "from 1 to 100,000"),
        (SQUARE, 317, {}, "316 per axis"),
        (LINE * 3, 2, {}, "one or two inputs"),
        (LINE, 2, {"steepness": float("nan")}, "Steepness must be"),
        (SQUARE, 2, {"form": "round"}, "Choose from sealed, textbook"),
        (LINE, 2, {"sigmoid_output": True}, "between 0 and 1"),
    ],
)
def test_refusals(domain, count, options, message):
    with pytest.raises(InputError, match=message):
        towers("x", domain, count, **options)
