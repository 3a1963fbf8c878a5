"""The proven bound, against samples and against errors that are known in closed form."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import explorer
from explorer.analysis.proof import prove
from explorer.analysis.proof.curves import Extremes
from explorer.analysis.proof.hinges import hinges
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import frame
from explorer.analysis.proof.superpositions import sigmoid_curves
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.towers import Towers
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.work import finish
from tests.network.samples import SINGLE, grid
from tests.network.test_evaluation import any_graph
from tests.network.test_lifts import lifted

LINE, SQUARE = ((0.0, 1.0),), ((0.0, 1.0), (0.0, 1.0))
SPIKE = "exp(-(10000(x-0.3137))^2)"
TEMPLATES = [
    *(f"{name}(#)" for name in ("sin", "cos", "tanh", "atan", "abs", "relu", "floor", "erf")),
    *("# + #", "# - #", "# * #", "#^2", "max(#, #)", "1/(1 + #^2)", "sqrt(abs(#))", "exp(-(300 #)^2)"),
]


def any_formula(rng, inputs, depth=3):
    if not depth:
        return f"{rng.normal() * 2:.2f} {'xy'[rng.integers(inputs)]} + {rng.random():.3f}"
    template = str(rng.choice(TEMPLATES))
    parts = (any_formula(rng, inputs, rng.integers(depth)) for _ in range(template.count("#")))
    return template.replace("#", "({})").format(*parts)


def any_activation(rng, name):
    if name in SINGLE:
        return Activation(name, float(rng.choice([0.01, -0.5, 3])))
    count = rng.choice([1, 2, 9, 200])
    knots = np.sort(rng.normal(size=count)) if rng.random() < 0.5 else np.linspace(-2, 2, count)
    values, slopes = rng.normal(size=(2, count))
    return Activation.of(ActivationCurve(knots, values, 5 * slopes if name == "spline" else None))


def any_network(rng):
    """A graph with skips and sparse links, a chain, or a layer on lifts."""
    names, inputs = [*SINGLE, "tabulated", "spline"], int(rng.integers(1, 3))
    if (kind := rng.integers(5)) == 0:
        pairs = [(0, 0), (0, 1), (1, 1)][: 2 * inputs - 1]
        return lifted(inputs, pairs, 5, str(rng.choice(SINGLE)))[0]
    if kind < 3:
        while not ((network := any_graph(rng)).inputs < 3 and 0 < network.outputs < 8):
            pass
        first, *rest = network.groups
        return Network(
            [first, *(replace(g, activation=any_activation(rng, rng.choice(names))) for g in rest)]
        )
    sizes = [inputs, *rng.integers(1, 9, rng.integers(1, 3))]
    layers = [
        (rng.normal(size=shape) * rng.choice([1, 20]), rng.normal(size=shape[1]), any_activation(rng, name))
        for shape, name in zip(pairwise(sizes), rng.choice(names, 2), strict=False)
    ]
    return Network.from_layers([*layers, (rng.normal(size=(sizes[-1], 1)), [0.1], "identity")])


def zero(inputs):
    return Network.from_layers([(np.zeros((inputs, 1)), [0], "identity")])


@pytest.mark.parametrize("seed", range(60))
def test_the_bound_is_never_below_a_sample(seed):
    rng = np.random.default_rng(seed)
    network = any_network(rng)
    target = Formula("; ".join(any_formula(rng, network.inputs) for _ in range(network.outputs)))
    domain = tuple((low, low + rng.uniform(0.1, 3)) for low in rng.normal(size=network.inputs))
    proof = prove(network, target, domain, budget=0.08)
    low, high = np.array(domain).T
    near = proof.at + rng.normal(size=(2000, len(low))) * 10 ** rng.uniform(-9, -1, (2000, 1))
    points = np.concatenate([rng.uniform(low, high, (8000, len(low))), near.clip(low, high)])
    assert abs(network(points) - target(points)).max() <= proof.bound < np.inf
    assert abs(network([proof.at]) - target([proof.at]))[0, proof.output] == approx(proof.seen)
    assert proof.tight != bool(proof.why)
    if proof.tight:
        assert proof.bound <= proof.seen * (1.05, 1.2)[network.inputs - 1] + 1e-9 * abs(target(points)).max()


@pytest.mark.parametrize("seed", range(150))
def test_a_network_stays_in_its_strips_on_boxes_of_any_size(seed):
    rng = np.random.default_rng(seed)
    network = any_network(rng)
    low = 2 * rng.normal(size=(150, network.inputs))
    high = low + 10 ** rng.uniform(-4, 1, low.shape) * rng.choice([1, 1, 1, 1e-9], (len(low), 1))
    with np.errstate(all="ignore"):
        strip = Layers(network, SQUARE[: network.inputs]).enclose(low, high)
    points = (low + (high - low) * rng.uniform(-0.2, 1.2, (20, *low.shape))).clip(low, high)
    values = network(points.reshape(-1, network.inputs)).reshape(20, len(low), -1)
    centre, radius = frame(low, high)
    plane = strip.value + np.einsum("kno,pnk->pno", strip.rise, (points - centre) / radius)
    assert (strip.low <= values).all() and (values <= strip.high).all()
    assert (abs(values - plane) <= strip.slack).all()


def test_extremes_of_every_run():
    values = np.random.default_rng(0).normal(size=37)
    start, stop = np.triu_indices(38, 1)
    wanted = [(values[a:b].min(), values[a:b].max()) for a, b in zip(start, stop, strict=True)]
    assert np.array_equal(np.transpose(Extremes(values, values).over(start, stop)), wanted)


@pytest.mark.parametrize("domain", [LINE, ((-1000.0, 777.0),), SQUARE])
def test_a_spike_is_caught(domain):
    proof = prove(zero(len(domain)), Formula(SPIKE), domain)
    assert proof.tight and 1 <= proof.bound < 1.2 and proof.at[0] == approx(0.3137, abs=1e-4)
    assert explorer.max_error(zero(len(domain)), SPIKE, domain) == approx(1, rel=0.01)


@pytest.mark.parametrize("pieces", [10, 20_000])
def test_chords_of_a_parabola_miss_by_a_quarter_of_their_width_squared(pieces):
    joints = np.random.default_rng(0).permutation(pieces) / pieces
    bends = np.where(joints == 0, 1, 2)[:, None] / pieces
    network = Network.from_layers([(np.ones((1, pieces)), -joints, "relu"), (bends, [0], "identity")])
    proof = prove(network, Formula("x^2"), LINE)
    assert proof.tight and 0 <= proof.bound - 0.25 / pieces**2 <= 0.05 * 0.25 / pieces**2 + 1e-9


@pytest.mark.parametrize(("text", "domain", "worst"), [("x", LINE, 1 / 14), ("x + y", SQUARE, 1 / 7)])
def test_hard_towers_are_tight_at_their_walls(text, domain, worst):
    proof = prove(Towers(7, hard=True).build(Formula(text), domain), Formula(text), domain)
    assert proof.tight and proof.bound == approx(worst)


def test_a_step_fires_at_zero():
    """Two steps that face each other both fire at one point, and a gate with z = 0 there passes it on."""
    network = Network.from_layers([([[1.0, -1.0]], [-0.3, 0.3], "step"), ([[1.0], [1.0]], [-2], "step")])
    proof = prove(network, Formula("0x"), LINE)
    assert (proof.seen, proof.at, proof.tight) == (1, (0.3,), True)


def test_slanting_steps_that_cancel_are_tight():
    network = Network.from_layers([(np.ones((2, 2)), [-0.9] * 2, "step"), ([[5], [-4.9]], [0], "identity")])
    proof = prove(network, Formula("0x"), SQUARE)
    assert proof.tight and proof.bound == approx(0.1)


def test_a_jump_that_the_network_follows_is_named():
    network = Network.from_layers([([[1.0], [1.0]], [-0.9], "step")])
    proof = prove(network, Formula("step(x + y - 0.9)"), SQUARE, budget=0.05)
    assert not proof.tight and proof.bound == approx(1) and "jump near" in proof.why


@pytest.mark.parametrize("recipe", [Kolmogorov(10, 5), Kolmogorov(7, 3), Kolmogorov(4, 3, "splines", 500)])
def test_kolmogorov_networks(recipe):
    target, axis = Formula("sin(2pi x) cos(2pi y); x y"), np.linspace(0, 1, 397)
    network = recipe.build(target, SQUARE)
    proof = prove(network, target, SQUARE)
    assert proof.tight and abs(network(grid(axis, axis)) - target(grid(axis, axis))).max() <= proof.bound


@pytest.mark.parametrize(
    ("text", "inputs", "recipe"),
    [
        ("sin(5x)", 1, Kolmogorov(9, 4)),
        ("x y + z^2; z", 3, Kolmogorov(5, 4)),
        ("x1 x2 - x3 x4", 4, Kolmogorov(2, 3)),
        ("sin(6x) cos(6y)", 2, Kolmogorov(20, 10, "neurons")),
        ("x; 1000 + sin(6x) cos(6y)", 2, Kolmogorov(10, 5, "neurons")),
    ],
)
def test_kolmogorov_networks_of_other_inputs(text, inputs, recipe):
    target, points = Formula(text), np.random.default_rng(0).uniform(-0.1, 1.1, (20_000, inputs)).clip(0, 1)
    network = recipe.build(target, LINE * inputs)
    proof = prove(network, target, LINE * inputs)
    assert proof.tight and abs(network(points) - target(points)).max() <= proof.bound


@pytest.mark.parametrize("seed", range(6))
def test_curves_of_sigmoids_are_enclosed_whatever_their_weights(seed):
    random, inputs = np.random.default_rng(seed), 2 + seed % 2
    slopes = np.tile(np.eye(inputs), 3) * random.normal(0, 30, 3 * inputs)
    first = slopes, -slopes.sum(axis=0) * random.uniform(-0.2, 1.2, 3 * inputs), "sigmoid"
    second = random.normal(0, 20, (3 * inputs, 2)).repeat(12, axis=1), random.normal(0, 50, 24), "sigmoid"
    network = Network.from_layers([first, second, (random.normal(size=(24, 2)), [3, -1], "identity")])
    cover = finish(sigmoid_curves(network, LINE * inputs, Layers(network, LINE * inputs)))
    low, high = cover.boxes()
    assert np.prod(high - low, axis=1).sum() == approx(1)
    strip = cover.enclose(low, high)
    for shares in random.uniform(-0.3, 1.3, (200, *low.shape)).clip(0, 1):
        values = network(low + (high - low) * shares)
        assert ((strip.low <= values) & (values <= strip.high)).all()


@pytest.mark.parametrize(
    ("text", "truth", "error", "family"),
    [
        ("x^x", lambda x: x**x, 0.01, "towers"),
        ("x^x", lambda x: x**x, 0.001, "relu"),
        ("x^0.1", lambda x: x**0.1, 0.01, "relu"),
        ("x^0.25", lambda x: x**0.25, 1e-4, "relu"),
    ],
)
def test_targets_that_are_steep_at_zero_are_built_and_proven(text, truth, error, family):
    built = explorer.approximate(text, LINE, error, family)
    x = np.r_[0, np.geomspace(1e-40, 1, 5000), np.linspace(0, 1, 5000)][:, None]
    assert abs(built.network(x) - truth(x)).max() <= built.bound <= error


@pytest.mark.parametrize("seed", range(10))
def test_hinges_of_any_steepness_against_fractions(seed):
    rng = np.random.default_rng(seed)
    w, joints = rng.choice([-1, 1], 12) * 10 ** rng.uniform(-3, 15, 12), 10 ** rng.uniform(-15, 0, 12)
    b, c = -w * joints, rng.normal(size=12)
    with np.errstate(all="ignore"):
        cover = hinges(Network.from_layers([(w[None], b, "relu"), (c[:, None], [0], "identity")]), LINE)
    low, high = cover.boxes()
    strip, (centre, radius) = cover.enclose(low, high), frame(low, high)
    for ends in (low, high):
        for k in np.r_[:15, -1]:
            x, at, reach = (Fraction(each[k, 0]) for each in (ends, centre, radius))
            exact = sum(
                Fraction(r) * max(Fraction(p) * x + Fraction(q), 0) for p, q, r in zip(w, b, c, strict=True)
            )
            plane = Fraction(strip.value[k, 0]) + Fraction(strip.rise[0, k, 0]) * (x - at) / reach
            assert abs(exact - plane) <= strip.slack[k, 0]


def test_budget_and_enough():
    network = Network.from_layers([([[1e-3], [1e-3]], [0], "tanh"), ([[1e3]], [0], "identity")])
    target = Formula("x + y + sin(9x)^2 + cos(9x)^2 - 1")
    worst = 2 - 1e3 * np.tanh(2e-3)
    brief, easy = prove(network, target, SQUARE, budget=0.01), prove(network, target, SQUARE, enough=0.01)
    assert brief.bound > worst and not brief.tight and "budget" in brief.why
    assert worst < easy.bound <= 0.01


def test_what_cannot_be_proven():
    assert prove(zero(1), Formula("1/(x^2 - 0.5)"), LINE, budget=0.2).bound == np.inf
    assert "up to 4 inputs" in prove(zero(5), Formula("x"), LINE * 5).why
    with pytest.raises(InputError, match="1 input, but the domain has 2"):
        prove(zero(1), Formula("x"), SQUARE)
