"""Taylor models hold the functions that they stand for, and the bounds from them hold every error found."""

from itertools import pairwise

import mpmath
import numpy as np
import pytest
from scipy.optimize import minimize

from explorer.analysis.proof import prove
from explorer.analysis.proof.series import SERIES
from explorer.analysis.proof.strips import frame
from explorer.analysis.proof.taylor_formulas import formula_models
from explorer.analysis.proof.taylor_networks import NetworkModel
from explorer.network.activations import Activation
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.operations import FUNCTIONS
from explorer.targets.reading import read
from tests.analysis.test_proof import any_network
from tests.network.samples import SINGLE

SIDE = ((-1.0, 1.0),)
EXACT = {
    "exp": mpmath.exp,
    "ln": mpmath.log,
    "reciprocal": lambda z: 1 / z,
    "sin": mpmath.sin,
    "sine": mpmath.sin,
    "cos": mpmath.cos,
    "tanh": mpmath.tanh,
    "sigmoid": mpmath.sigmoid,
    "softplus": lambda z: mpmath.log1p(mpmath.exp(z)),
    "erf": mpmath.erf,
}
TOTAL = ["# + #", "# - #", "# * #", "#^2", "#^3", "max(#, #)", "1/(1 + #^2)", "sqrt(1 + #^2)", "exp(-(#)^2)"]
TOTAL += [f"{name}(#)" for name in ("sin", "cos", "tanh", "atan", "abs", "erf", "sigmoid", "softplus")]
PARTIAL = ["# / #", "#^-2", "#^0.3", "#^(1/3)", "2^#", "#^#", "if(# < #, #, #)", "(# > 0 and # < 1)"]
PARTIAL += [f"{name}({', '.join('#' * f.arity)})" for name, f in FUNCTIONS.items() if name != "if"]


def any_formula(rng, inputs, templates, depth):
    if not depth:
        return f"{rng.normal():.2f} x_{rng.integers(inputs) + 1} + {rng.random():.3f}"
    template = str(rng.choice(templates))
    parts = (any_formula(rng, inputs, templates, rng.integers(depth)) for _ in range(template.count("#")))
    return template.replace("#", "({})").format(*parts)


def any_dense(rng, inputs, name):
    sizes = [inputs, *rng.integers(1, 9, rng.integers(1, 3))]
    unit = Activation(name, float(rng.choice([0.01, -0.5, 3])))
    layers = [
        (rng.normal(size=s) * rng.choice([1, 1, 8]), rng.normal(size=s[1]), unit) for s in pairwise(sizes)
    ]
    last = str(rng.choice(["identity", "identity", "sigmoid"]))
    return Network.from_layers([*layers, (rng.normal(size=(sizes[-1], 1)), [0.1], last)])


def any_boxes(rng, inputs):
    """Boxes of all sizes, points in each, and the same points in the variables of their models."""
    low = 1.5 * rng.normal(size=(100, inputs))
    high = low + 10 ** rng.uniform(-2.5, 0.5, (100, 1)) * rng.choice([1, 1, 1, 0.1, 1e-9], low.shape)
    points = (low + (high - low) * rng.uniform(-0.4, 1.4, (20, *low.shape))).clip(low, high)
    centre, radius = frame(low, high)
    return low, high, points, (points - centre) / radius


def assert_holds(model, variables, values):
    """`values` has the shape (points, boxes, …), and is NaN where the function is undefined."""
    terms = np.prod(variables[:, :, None] ** np.array(model.polynomial.terms), axis=-1)
    apart = abs(values - np.einsum("pbt,tb...->pb...", terms, model.polynomial.coefficients))
    held = (apart <= model.slack.sum(axis=0)) & (model.low <= values) & (values <= model.high)
    assert held[np.isfinite(values)].all()


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize("order", [3, 8])
def test_series_against_fifty_digits(name, order):
    rng = np.random.default_rng(order)
    centre, radius = rng.normal(size=60) * rng.choice([1, 8], 60), 10 ** rng.uniform(-4, 0.5, 60)
    if name in ("ln", "reciprocal"):
        centre = (abs(centre) + 1.01 * radius) * (rng.choice([-1, 1], 60) if name == "reciprocal" else 1)
    coefficients, rest = SERIES[name](centre, centre - radius, centre + radius, order)
    with mpmath.workdps(50):
        for c, r, row, most in zip(centre, radius, coefficients.T, rest, strict=True):
            for z in c - r, c + r / 3, c + r:
                terms = [a * (mpmath.mpf(z) - c) ** k for k, a in enumerate(row.tolist())]
                assert abs(EXACT[name](mpmath.mpf(z)) - sum(terms)) <= most + 1e-14 * sum(map(abs, terms))


@pytest.mark.parametrize("template", TOTAL + PARTIAL)
@np.errstate(all="ignore")
def test_a_formula_stays_in_its_model(template):
    rng = np.random.default_rng(list(template.encode()))
    for inputs in range(1, 5):
        parts = [
            any_formula(rng, inputs, TOTAL + PARTIAL, rng.integers(3)) for _ in range(template.count("#"))
        ]
        text = template.replace("#", "({})").format(*parts)
        low, high, points, variables = any_boxes(rng, inputs)
        (model,) = formula_models(read(text).program, low.T, high.T, 4)
        assert_holds(model, variables, Formula(text)(points.reshape(-1, inputs)).reshape(20, -1))


@pytest.mark.parametrize("seed", range(4 * len(SINGLE) + 30))
@np.errstate(all="ignore")
def test_a_network_stays_in_its_model(seed):
    rng = np.random.default_rng(seed)
    network = any_dense(rng, seed % 4 + 1, SINGLE[seed // 4]) if seed < 4 * len(SINGLE) else any_network(rng)
    while any(group.activation.curve for group in network.groups):
        network = any_network(rng)
    low, high, points, variables = any_boxes(rng, network.inputs)
    values = network(points.reshape(-1, network.inputs)).reshape(20, len(low), -1)
    assert_holds(NetworkModel(network).outputs(low, high), variables, values)


def worst_found(network, target, rng):
    """By dense sampling, and local optimisation from the worst samples."""
    points = rng.uniform(-1.1, 1.1, (20_000, network.inputs)).clip(-1, 1)
    errors = abs(network(points) - target(points))[:, 0]

    def loss(x):
        return -abs(network([x]) - target([x])).item()

    starts = points[errors.argsort()[-2:]]
    return -min(minimize(loss, x, bounds=SIDE * len(x), options={"maxfun": 100}).fun for x in starts)


@pytest.mark.parametrize("name", SINGLE)
@pytest.mark.parametrize("inputs", [3, 4])
def test_the_bound_is_never_below_an_error_found(name, inputs):
    rng = np.random.default_rng([inputs, *name.encode()])
    network, target = any_dense(rng, inputs, name), Formula(any_formula(rng, inputs, TOTAL, 3))
    proof = prove(network, target, SIDE * inputs, budget=0.2)
    assert worst_found(network, target, rng) <= proof.bound < np.inf


@pytest.mark.parametrize(
    ("text", "inputs", "units"),
    [
        ("sin(9x)", 1, 12),
        ("exp(-2(x^2 + y^2))", 2, 80),
        ("x y + sin(2z)", 3, 80),
        ("x1 x2 + sin(x3 + x4)", 4, 90),
    ],
)
def test_units_whose_weights_cancel_are_proven_close_to_their_error(text, inputs, units):
    """Least squares on soft random units gives output weights that are thousands of times the error."""
    rng, target = np.random.default_rng(0), Formula(text)
    w, b = rng.normal(size=(inputs, units)) * 1.5 / inputs**1.2, rng.normal(size=units) * 0.7
    points = np.sin(rng.uniform(-2, 2, (3000, inputs)))
    heights = np.linalg.lstsq(np.tanh(points @ w + b), target(points), rcond=1e-9)[0]
    network = Network.from_layers([(w, b, "tanh"), (heights, [0], "identity")])
    found = worst_found(network, target, rng)
    assert abs(heights).sum() > 1000 * found
    seen = prove(network, target, SIDE * inputs).seen
    proof = prove(network, target, SIDE * inputs, enough=1.12 * seen, budget=1)
    assert found <= proof.bound <= 1.12 * seen
    assert prove(network, target, SIDE * inputs, enough=0.98 * found).seen > 0.98 * found
