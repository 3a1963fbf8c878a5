from itertools import product

import numpy as np
import pytest
from pytest import approx

from explorer import InputError, max_error
from explorer.constructions.towers import Towers
from explorer.targets.data import Data
from tests.analysis import brute
from tests.analysis.cases import CURVE, LINE, SQUARE, SURFACE, towers

GRID = [np.linspace(-3, 3, 257)] * 2
FORMS = [(LINE, "sealed"), *product([SQUARE, LINE * 3, LINE * 4], ["sealed", "textbook"])]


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
    text = "0.5 + x/7, 0.5 + 0.4sin(x)" + ["", "cos(y + 1)", "cos(y + z)", "cos(y - z)"][len(domain) - 1]
    network, target = towers(
        text, domain, 6, steepness=100, form=form, hard=hard, sigmoid_output=sigmoid_output
    )
    assert brute.errors(network, target, [np.arange(-2.5, 3)] * len(domain)).max() < 1e-6


@pytest.mark.parametrize("inputs", range(2, 9))
def test_a_sealed_wall_is_centred_on_the_cell_s_edge(inputs):
    network, _ = towers("x > 0", LINE * inputs, 2)
    assert network([[0] + [1.5] * (inputs - 1)]) == approx(0.5, abs=1e-3)


@pytest.mark.parametrize("steepness", [1, 5, 20])
@pytest.mark.parametrize("inputs", range(2, 8))
def test_a_sealed_tower_never_dips_below_zero(inputs, steepness):
    points, names = np.array(list(product([-2.0, 0, 2], repeat=inputs))), tuple("abcdefg"[:inputs])
    centre = Data(points, 1.0 * ~points.any(axis=1, keepdims=True), names)
    network = Towers(3, steepness).build(centre, LINE * inputs)
    random = np.random.default_rng(0)
    near_walls = random.choice([-1, 1], (300, inputs)) + random.normal(0, 3 / steepness, (300, inputs))
    diagonals = np.linspace(-3, 3, 200)[:, None] * np.ones(inputs)
    z = network(np.vstack([near_walls.clip(-3, 3), diagonals]))
    assert z.min() > -1e-9 and z.max() < 1 + 1e-9
    assert z.max() > 0.99 or steepness < 20


def test_the_error_of_three_inputs_halves_with_the_cells():
    axes = [np.linspace(-3, 3, 33)] * 3
    errors = [brute.errors(*towers("x + y + z", LINE * 3, count), axes).max() for count in (2, 4, 8)]
    assert errors == approx([4.5, 2.25, 1.125], rel=1e-3)  # At the domain's corner, three half cells away.


@pytest.mark.parametrize(("domain", "form"), FORMS)
def test_the_size_is_known_beforehand(domain, form):
    network, _ = towers("x, 2x", domain, 3, form=form)
    links = sum(link.values.size for group in network.groups for link in group.links)
    assert Towers(3, form=form).size(len(domain), 2) == (3 ** len(domain), len(network.neurons), links)


def test_more_inputs_take_fewer_towers_per_axis():
    assert [Towers.most(n) for n in range(1, 13)] == [1_000_000, 1000, 100, 31, 15, 10, 6, 4, 3, 3, 2, 2]
    assert [Towers(1000).for_inputs(n).count for n in (2, 3, 4, 5, 13)] == [1000, 31, 31, 5, 1]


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
        steps, tops = units[..., : 2 * inputs], units[..., 2 * inputs :]
        assert ((steps[..., ::2] - steps[..., 1::2]).prod(axis=-1) == tower).all()
        signs = np.prod(list(product([1, -1], repeat=inputs)), axis=1) if form == "sealed" else [1]
        assert inputs == 1 or (tops @ signs == tower).all()


def test_cells_and_footprints():
    recipe, domain = Towers(4), ((0, 8), (-1, 1))
    assert recipe.cell((5, -0.9), domain) == (2, 0)
    assert recipe.cell((8, -7), domain) == (3, 0)
    assert recipe.footprint((2, 0), domain) == ((4, 6), (-1, -0.5))


@pytest.mark.parametrize(
    ("domain", "count", "options", "message"),
    [
        (LINE, 0, {}, "from 1 to 1,000,000"),
        (LINE, 1_000_001, {}, "from 1 to 1,000,000"),
        (SQUARE, 1001, {}, "1,000 per axis"),
        (LINE * 3, 101, {}, "1,030,301 towers.*100 per axis"),
        (LINE * 12, 3, {}, "16,777,277 neurons"),
        (LINE * 13, 2, {}, "22,320,561 links"),
        (LINE * 5, 15, {"form": "textbook"}, "8,353,131 neurons.*14 per axis"),
        (LINE * 12, 10**40, {}, "1.0e480 towers"),
        (LINE * 40, 2, {}, "1,099,511,627,776 towers"),
        (LINE, 2, {"steepness": float("nan")}, "Steepness must be"),
        (SQUARE, 2, {"form": "round"}, "Choose from sealed, textbook"),
        (LINE, 2, {"sigmoid_output": True}, "between 0 and 1"),
    ],
)
def test_refusals(domain, count, options, message):
    with pytest.raises(InputError, match=message):
        towers("x", domain, count, **options)
