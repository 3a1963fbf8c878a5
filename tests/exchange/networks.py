"""The networks that every export is held to. Each is built on first use, and comes with its domain."""

from functools import cache, partial
from itertools import product

import numpy as np

import explorer
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.building import lifted_rings
from explorer.document.model import RECIPES
from explorer.network import edits
from explorer.network.activations import NAMES, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.targets.formula import Formula

LINE, SQUARE = ((-3.0, 3.0),), ((-1.0, 1.0), (-1.0, 1.0))
JOINT = ("softmax", "log_softmax")
"""These act on a whole layer of outputs."""


def built(recipe, domain=None):
    target, own = recipe.own_problem()
    if target or not recipe.follows_target:
        return recipe.build(target, own), own
    domain = domain or (LINE if recipe.suits(Formula("x"), 1) else SQUARE)
    return recipe.build(Formula("sin(2x)+x" if len(domain) == 1 else "sin(2x)*y+x"), domain), domain


def layered(name):
    rng, sizes = np.random.default_rng(0), (2, 6, 5, 3)
    own = Activation(name, 0.3) if name in ("leaky_relu", "elu") else name
    names = ("tanh", "relu", own) if name in JOINT else (own, own, "identity")
    shapes = zip(sizes, sizes[1:], names, strict=False)
    return Network.from_layers((rng.normal(size=(m, n)), rng.normal(size=n), a) for m, n, a in shapes), SQUARE


def boolean(compact):
    return explorer.boolean("0110100110010111", compact=compact), ((0.0, 1.0),) * 4


def cascade():
    x = np.random.default_rng(0).uniform(-1, 1, (60, 2))
    return explorer.cascade(x, x[:, 0] * x[:, 1] > 0, most_units=3).network, SQUARE


def edited(seed):
    """Lifts, skip connections, mixed activations and curves, missing links, and unfed neurons."""
    rng = np.random.default_rng(seed)
    knots = np.sort(rng.uniform(-2, 2, 7))
    curves = ActivationCurve(knots, rng.normal(size=7)), ActivationCurve(knots, *rng.normal(size=(2, 7)))
    kinds = [Activation(name, rng.uniform(0.1, 1.5)) for name in NAMES if name not in JOINT]
    kinds += map(Activation.of, curves)
    network, earlier = edits.add_neurons(edits.EMPTY, inputs := 1 + seed % 3, "input")
    if seed % 2:
        network, lifts = edits.add_lifts(network, [(0, inputs - 1), (0, 0)][: min(inputs, 2)])
        earlier = np.append(earlier, lifts)
    for role in ["hidden"] * 6 + ["output"] * 3:
        count = rng.integers(1, 5)
        network, new = edits.add_neurons(network, count, role, rng.choice(kinds), rng.normal(size=count))
        rows, columns = np.nonzero(rng.random((len(earlier), count)) < rng.choice([0.15, 0.5, 1]))
        weights = rng.normal(size=len(rows)) / np.sqrt(len(earlier))
        network = edits.connect(network, earlier[rows], new[columns], weights)
        earlier = np.append(earlier, new) if role == "hidden" else earlier
    outputs = graph(network).with_role("output")
    network = edits.connect(network, earlier[0], outputs, rng.normal(size=len(outputs)))
    return edits.set_activation(network, outputs[1], Activation("identity")), ((-2.0, 2.0),) * inputs


DENSE = {f"dense {name}": partial(layered, name) for name in NAMES}
NETWORKS = {
    **{recipe.__name__.lower(): partial(built, recipe()) for recipe in RECIPES},
    "steep towers": partial(built, Towers(300, 1000.0), LINE),
    "steep towers far out": partial(built, Towers(20, 1000.0), ((1000.0, 1003.0),)),
    "hard towers": partial(built, Towers(8, hard=True), LINE),
    "sealed towers": partial(built, Towers(12), SQUARE),
    "steep sealed towers": partial(built, Towers(30, 1000.0), SQUARE),
    "hard sealed towers": partial(built, Towers(8, hard=True), SQUARE),
    "textbook towers": partial(built, Towers(7, form="textbook"), SQUARE),
    "relus within": partial(built, Within(0.05, "relu"), LINE),
    "kolmogorov splines": partial(built, Kolmogorov(6, 5, "splines", 400), SQUARE),
    "boolean by rows": partial(boolean, False),
    "boolean compact": partial(boolean, True),
    "cascade": cascade,
    "lifted rings": lambda: (lifted_rings().network, SQUARE),
    **DENSE,
    **{f"edited {seed}": partial(edited, seed) for seed in range(12)},
}


@cache
def case(name):
    """The network, its domain, and points in that: the corners, then scattered ones."""
    network, domain = NETWORKS[name]()
    low, high = np.transpose(domain)
    scattered = np.random.default_rng(1).uniform(low, high, (500, len(domain)))
    return network, domain, np.vstack([list(product(*domain)), scattered])


def assert_agrees(values, expected, share=1e-5):
    """To a share of each output's range."""
    assert values.shape == expected.shape
    errors, allowed = np.abs(values - expected).max(axis=0), share * np.ptp(expected, axis=0) + 1e-12
    assert (errors <= allowed).all(), f"{errors} is above {allowed}"
