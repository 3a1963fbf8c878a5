"""One hidden layer, against plain NumPy and against what the mathematics allows."""

import numpy as np
import pytest
from scipy.special import expit

import explorer
from explorer.constructions.parameters import declared
from explorer.constructions.ridges import Ridges, spread_directions
from explorer.constructions.waves import RoundTower, Waves
from explorer.errors import InputError
from explorer.targets.data import Data
from explorer.targets.formula import Formula

SQUARE = ((-1.0, 1.0), (-1.0, 1.0))
BUMP = "exp(-8((x - 0.3)^2 + y^2)) + sin(3xy)"
X = np.random.default_rng(1).uniform(-1, 1, (4000, 4))


def bump(p):
    return np.exp(-8 * ((p[:, 0] - 0.3) ** 2 + p[:, 1] ** 2)) + np.sin(3 * p[:, 0] * p[:, 1])


def miss(network, function, points=X):
    points = points[:, : network.inputs]
    return abs(network(points)[:, 0] - function(points)).max()


def test_it_is_one_plain_layer_of_sigmoids():
    network = explorer.ridges(BUMP, SQUARE, 16, 16)
    assert (network.hidden_units, network.hidden_layers) == (256, 1)
    _, hidden, out = network.groups
    plain = expit(X[:, :2] @ hidden.links[0].weights + hidden.bias) @ out.links[0].weights + out.bias
    assert abs(plain[:, 0] - bump(X)).max() < 0.0007
    angles = np.arctan2(*hidden.links[0].weights[::-1]).reshape(16, 16)
    assert angles == pytest.approx(np.tile(np.arange(16)[:, None] * np.pi / 16, 16))


@pytest.mark.parametrize("name", sorted(set(declared(Ridges)["activation"][0]) - {"square"}))
def test_every_activation_that_is_no_polynomial_converges(name):
    coarse, fine = (miss(explorer.ridges(BUMP, SQUARE, n, n, activation=name), bump) for n in (5, 20))
    # The error of hard steps falls as their spacing does, and that of the others faster.
    assert fine < (0.4 if name == "step" else 0.25) * coarse


@pytest.mark.parametrize("count", [4, 20])
def test_squares_give_only_a_quadratic(count):
    network, (x, y) = explorer.ridges(BUMP, SQUARE, count, count, activation="square"), X[:, :2].T
    basis = np.column_stack([x**0, x, y, x * x, x * y, y * y])
    assert np.linalg.lstsq(basis, network(X[:, :2]))[1] < 1e-16
    assert miss(network, bump) > 0.8


@pytest.mark.parametrize(
    ("formula", "inputs", "directions", "function"),
    [
        ("sin(3x)", 1, 2, lambda p: np.sin(3 * p[:, 0])),
        ("x y + sin(2z)", 3, 9, lambda p: p[:, 0] * p[:, 1] + np.sin(2 * p[:, 2])),
        ("x1 x4 - x2 x3", 4, 16, lambda p: p[:, 0] * p[:, 3] - p[:, 1] * p[:, 2]),
    ],
)
def test_any_number_of_inputs(formula, inputs, directions, function):
    network = explorer.ridges(formula, [(-1, 1)] * inputs, directions, 10)
    assert network.hidden_units == 10 * directions
    assert miss(network, function) < 0.01


def test_many_steps_reach_the_ends_of_a_smooth_curve():
    assert miss(explorer.ridges("sin(5x)", [(-1, 1)], 1, 48), lambda p: np.sin(5 * p[:, 0])) < 5e-5


@pytest.mark.parametrize("inputs", [2, 3, 4, 30])
def test_directions_are_distinct_unit_vectors(inputs):
    directions = spread_directions(60, inputs)
    cosines = abs(directions @ directions.T)
    assert np.diag(cosines) == pytest.approx(1)
    assert (cosines - np.eye(60)).max() < np.cos(np.radians(2.9))


def test_several_outputs_on_a_far_and_narrow_domain():
    domain = ((1e6, 1e6 + 2), (-3e-4, 1e-4))
    network = explorer.ridges("1e9 sin(x - 1e6), cos(1e4 y)", domain, 8, 12)
    x, y = (np.linspace(*side, 30) for side in domain)
    values = network.on_grid(x, y)
    assert values[..., 0] == pytest.approx(np.tile(1e9 * np.sin(x - 1e6)[:, None], 30), abs=1e7)
    assert values[..., 1] == pytest.approx(np.tile(np.cos(1e4 * y), (30, 1)), abs=0.01)


def test_each_ridge_that_is_added_is_level_across_its_direction():
    sums = [Ridges(4, 8, added).build(Formula(BUMP), SQUARE) for added in (1, 2, 3, 4)]
    assert [each.hidden_units for each in sums] == [8, 16, 24, 32]
    for k in 1, 2, 3:
        across = 0.3 * np.array([-np.sin(k * np.pi / 4), np.cos(k * np.pi / 4)])
        here, there = (sums[k](p) - sums[k - 1](p) for p in (X[:50, :2], X[:50, :2] + across))
        assert here == pytest.approx(there, abs=1e-9)
    assert Ridges(4, 8, 2).with_value("added", 4).with_value("directions", 9).value("added") == 9


@pytest.mark.parametrize("steps", [8, 40, 200])
def test_noisy_rows_get_a_smooth_fit(steps):
    for seed in range(5):
        random = np.random.default_rng(seed)
        x = random.uniform(-3, 3, (100, 1))
        data = Data(x, np.sin(x) + 0.2 * random.normal(size=x.shape), ("x",))
        between = np.linspace(x.min(), x.max(), 400)[:, None]
        assert miss(Ridges(1, steps).build(data, ((-3, 3),)), lambda p: np.sin(p[:, 0]), between) < 0.25


@pytest.mark.parametrize(
    ("counts", "options", "cause"),
    [
        ((1000, 1000), {}, "1,000,000 neurons"),
        ((0, 4), {}, "Directions must be"),
        ((4, 2.5), {}, "Steps must be"),
        ((4, 4), {"activation": "identity"}, "Unknown activation"),
    ],
)
def test_refusals_name_the_cause(counts, options, cause):
    with pytest.raises(InputError, match=cause):
        explorer.ridges("x y", SQUARE, *counts, **options)


def test_a_product_of_cosines_is_exactly_its_plane_waves():
    formula, domain = Formula("3 + cos(πx) cos(2πy) cos(πz) + 0.1cos(3πz)"), ((0.0, 1.0),) * 3

    def product(p):
        return 3 + np.cos(np.pi * p * [1, 2, 1]).prod(axis=1)

    assert miss(Waves(4).build(formula, domain), product) < 1e-12
    assert miss(Waves(5).build(formula, domain), lambda p: formula(p)[:, 0]) < 1e-12


def test_waves_converge_on_any_surface():
    misses = [miss(Waves(count).build(Formula(BUMP), SQUARE), bump) for count in (10, 100, 1000)]
    assert misses[2] < misses[1] / 3 < misses[0] / 9


def test_crossed_ridges_leave_a_tail_that_a_second_layer_cuts_off():
    radii = np.array([0, 0.5, 1.5, 2, 3.5])
    points = radii[:, None] * [0.6, 0.8]
    open_, cut = (
        RoundTower(128, threshold).build(None, RoundTower.own_domain) for threshold in (False, True)
    )
    assert open_(points)[:, 0] == pytest.approx([1, 1, *(2 / np.pi * np.arcsin(1 / radii[2:]))], abs=0.006)
    assert cut(points)[:, 0] == pytest.approx([1, 1, 0, 0, 0], abs=1e-3)
    assert (open_.hidden_layers, cut.hidden_layers) == (1, 2)


@pytest.mark.parametrize(
    ("name", "sizes", "rms"), [("towers", (8,), 0.08), ("ridges", (6, 5), 0.01), ("kolmogorov", (6, 6), 0.2)]
)
def test_python_builds_from_a_table_too(name, sizes, rms, tmp_path):
    x = np.random.default_rng(0).random((1500, 2))
    y = np.column_stack([np.sin(3 * x[:, 0]) + x[:, 1], x.prod(axis=1)])
    np.savetxt(tmp_path / "rows.csv", np.hstack([x, y]), delimiter=",", header="a,b,u,v", comments="")
    data = explorer.read_data(tmp_path / "rows.csv", ["a", "b"], ["u", "v"])
    network = getattr(explorer, name)(data, None, *sizes)
    assert np.sqrt(np.mean((network(x) - y) ** 2)) < rms
