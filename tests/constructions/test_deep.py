"""Compiled formulas, against NumPy's own functions and a plain evaluation of the network."""

import numpy as np
import pytest
from scipy import special

import explorer
from explorer.constructions.deep import Deep
from explorer.constructions.deep.functions import UnaryFunction
from explorer.constructions.deep.remainders import REMAINDERS
from explorer.errors import InputError
from explorer.targets.formula import Formula

UNIT, SIGNED = (0.0, 1.0), (-1.0, 1.0)


def points_in(domain, count=600, seed=0):
    """Some of them on the faces and corners."""
    low, high = np.transpose(domain)
    shares = np.random.default_rng(seed).uniform(-0.1, 1.1, (count, len(domain)))
    return (low + (high - low) * shares).clip(low, high)


def plain(network, x):
    values = {network.groups[0].id: x}
    for group in network.groups[1:]:
        z = group.bias + sum(
            (values[link.source] @ link.weights for link in group.links), np.zeros((len(x), 1))
        )
        assert group.activation.name == ("relu" if group.role == "hidden" else "identity")
        values[group.id] = np.maximum(z, 0) if group.role == "hidden" else z
    outputs = [group for group in network.groups if group.role == "output"]
    order = np.argsort(np.concatenate([group.neurons for group in outputs]))
    return np.hstack([values[group.id] for group in outputs])[:, order]


@pytest.mark.parametrize(
    ("formula", "inputs", "error", "most", "function"),
    [
        ("x y", 2, 1e-6, 40, lambda x: x.prod(axis=1)),
        ("sin(3x)", 1, 1e-8, 1000, lambda x: np.sin(3 * x[:, 0])),
        (" ".join(f"x{k}" for k in range(1, 13)), 12, 1e-4, 500, lambda x: x.prod(axis=1)),
    ],
)
def test_sizes_and_each_further_digit_only_adds_units(formula, inputs, error, most, function):
    found, x = (
        explorer.approximate(formula, [UNIT] * inputs, error, "deep"),
        points_in([UNIT] * inputs) ** 0.2,
    )
    assert found.network.hidden_units <= most
    assert abs(plain(found.network, x)[:, 0] - function(x)).max() <= found.bound <= error
    sizes = [Deep(10.0**-k).build(Formula(formula), (UNIT,) * inputs).hidden_units for k in (4, 7, 10)]
    assert sizes[0] < sizes[1] < sizes[2] < sizes[1] + 1.7 * (sizes[1] - sizes[0])


@pytest.mark.parametrize(
    ("formula", "inputs", "units", "layers", "function"),
    [
        ("abs(x - y) + 2x", 2, 1, 1, lambda x: abs(x[:, 0] - x[:, 1]) + 2 * x[:, 0]),
        ("max(x1, x2, x3, x4, x5, x6, x7, x8)", 8, 7, 3, lambda x: x.max(axis=1)),
        ("min(x, y, z)/3 - relu(x + 2)", 3, 2, 2, lambda x: x.min(axis=1) / 3 - x[:, 0] - 2),
    ],
)
def test_kinks_are_exact(formula, inputs, units, layers, function):
    found, x = explorer.approximate(formula, [SIGNED] * inputs, 0.5, "deep"), points_in([SIGNED] * inputs)
    assert (found.network.hidden_units, found.network.hidden_layers) == (units, layers)
    assert abs(plain(found.network, x)[:, 0] - function(x)).max() <= found.bound < 1e-12


UNARY = {
    "sin({})": np.sin,
    "cos(3{})": lambda u: np.cos(3 * u),
    "tanh(4{})": lambda u: np.tanh(4 * u),
    "atan({})": np.arctan,
    "erf({})": special.erf,
    "abs({})": abs,
    "{}^2": np.square,
    "{}^3": lambda u: u**3,
    "exp(-{}^2)": lambda u: np.exp(-u * u),
    "1/(1.1 + sin({}))": lambda u: 1 / (1.1 + np.sin(u)),
    "ln(0.1 + {}^2)": lambda u: np.log(0.1 + u * u),
    "sqrt(abs({}))": lambda u: np.sqrt(abs(u)),
    "softplus({})": lambda u: np.logaddexp(0, u),
    "(0.3 - {}/7)": lambda u: 0.3 - u / 7,
}
BINARY = {
    "({} + {})": np.add,
    "({} - {})": np.subtract,
    "({} * {})": np.multiply,
    "max({}, {})": np.maximum,
    "min({}, {})": np.minimum,
    "hypot({}, {})": np.hypot,
    "({} / (2 + cos({})))": lambda a, b: a / (2 + np.cos(b)),
}


def random_formula(random, x, depth):
    if not depth:
        return f"(x{(k := random.integers(3)) + 1})", x[:, k]
    table = UNARY if random.random() < 0.5 else BINARY
    form = random.choice(list(table))
    parts = [random_formula(random, x, random.integers(depth)) for _ in range(form.count("{}"))]
    return f"({form.format(*(text for text, _ in parts))})", table[form](*(values for _, values in parts))


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_holds_for_random_formulas(seed):
    random = np.random.default_rng(seed)
    domain = np.sort(random.uniform(-2, 2, (3, 2))).tolist()
    x, error = points_in(domain, 300, seed), 10 ** random.uniform(-5, -0.5)
    (first, a), (second, b) = (random_formula(random, x, depth) for depth in (4, 2))
    found = explorer.approximate(f"{first}, {second}", domain, error, "deep")
    assert abs(plain(found.network, x) - np.column_stack([a, b])).max() <= found.bound <= error


@pytest.mark.parametrize("name", sorted(REMAINDERS))
def test_each_remainder_bounds_the_error_of_interpolation(name):
    shift = {"acosh": 1, "log1p": -1}.get(name, 0)
    for low, high in (0.05, 0.2), (0.3, 0.9), (0.5, 0.55):
        function = UnaryFunction.of(name, (low + shift, high + shift))
        u = np.linspace(function.low, function.high, 300)
        for degree in 1, 2, 5, 8:
            fit = np.polynomial.Chebyshev.interpolate(function, degree, (function.low, function.high))
            bound = 2 * REMAINDERS[name](u[:1], u[-1:], degree + 1, (high - low) / 4)
            assert abs(fit(u) - function(u)).max() <= np.max(bound) + 1e-13


@pytest.mark.parametrize(
    ("formula", "domain", "error", "function"),
    [
        ("sqrt(x)", UNIT, 1e-4, np.sqrt),
        ("cbrt(x)", SIGNED, 1e-3, np.cbrt),
        ("asin(x)", SIGNED, 1e-3, np.arcsin),
        ("gamma(x)", (1, 3), 1e-3, special.gamma),
        ("2^x/x", (1e-3, 2), 1e-4, lambda x: 2**x / x),
        ("1/(x^2 - 2x + 1.01)", (0, 2), 1e-3, lambda x: 1 / ((x - 1) ** 2 + 0.01)),
        ("floor(x) + if(x > 0, x^2, 5)", (1.1, 1.9), 1e-3, lambda x: 1 + x * x),
        ("1e9 sin(x - 1e6)", (1e6, 1e6 + 2), 1e4, lambda x: 1e9 * np.sin(x - 1e6)),
        ("3", UNIT, 0.1, lambda x: 3 + 0 * x),
    ],
)
def test_cusps_near_poles_and_odd_scales(formula, domain, error, function):
    found = explorer.approximate(formula, [domain], error, "deep")
    near_ends = np.geomspace(1e-12, 1, 60)[:, None] * [1, -1] * np.ptp(domain) + domain
    x = np.append(points_in([domain], 300), near_ends.clip(*domain))[:, None]
    assert abs(plain(found.network, x) - function(x)).max() <= found.bound <= error


@pytest.mark.parametrize(
    ("formula", "domain", "error", "cause"),
    [
        ("x + (x > 0.3)", [UNIT], 0.01, "jumps by 1 at x = 0.3"),
        ("1/(x - 0.25)", [UNIT], 0.01, "x = 0.25"),
        ("if(x < 0.25, 0, x^2)", [SIGNED], 0.01, "jumps by 0.0625 at x = 0.25"),
        ("atan2(y, x)", [(-2, -1), SIGNED], 0.01, "jumps by 6.28"),
        ("abs(mod(x, 1) - 0.4)", [(0.5, 1.5)], 0.01, "jumps by 0.2 at x = 1"),
        ("x sign(x)", [SIGNED], 0.01, r"sign\(x\) cannot be compiled"),
        ("x y", [UNIT] * 2, 1e-16, "lost in the rounding"),
        ("sin(100000x)", [UNIT], 1e-6, "limit of 50,000 neurons"),
        ("x1", [UNIT] * 13, 0.1, "at most 12 inputs"),
    ],
)
def test_refusals_name_the_place_or_the_cause(formula, domain, error, cause):
    with pytest.raises(InputError, match=cause):
        explorer.approximate(formula, domain, error, "deep")


@pytest.mark.parametrize("error", [0.05, 1e-5])
@pytest.mark.parametrize(
    ("formula", "domain", "function"),
    [
        ("if(x < 0, 0, x^1.5)", [(-3, 1)], lambda x: x.clip(0) ** 1.5),
        ("elu(x)", [(-3, 2)], lambda x: np.where(x < 0, np.expm1(x), x)),
        ("if(abs(x) < 1, x^2/2, abs(x) - 0.5)", [(-3, 3)], lambda x: special.huber(1, x)),
        ("if(x > 0 and not x > pi, sin(x), 0)", [(-3, 5)], lambda x: np.sin(x.clip(0, np.pi))),
        ("if(x < 0, 0, if(x < 1, x^2, 1))", [(-1, 2)], lambda x: x.clip(0, 1) ** 2),
        ("if(x < y, x^2, x y)", [SIGNED] * 2, lambda x, y: x * np.minimum(x, y)),
        ("if(x^2 + y^2 < 1, 1 - x^2 - y^2, 0)", [(-2, 2)] * 2, lambda x, y: (1 - x * x - y * y).clip(0)),
        ("atan2(y, x)", [SIGNED, (0.5, 2)], lambda x, y: np.arctan2(y, x)),
    ],
)
def test_continuous_formulas_with_cases_or_angles_compile(formula, domain, function, error):
    found, x = explorer.approximate(formula, domain, error, "deep"), points_in(domain, 3000)
    assert abs(plain(found.network, x)[:, 0] - function(*x.T)).max() <= found.bound <= error


@pytest.mark.parametrize("family", ["deep", "relu", "towers"])
@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("abs(mod(x, 1) - 0.5)", lambda x: abs(x % 1 - 0.5)),
        ("abs(1 - 2mod(3x, 1))", lambda x: abs(1 - 2 * (3 * x % 1))),
        ("abs(mod(x, -pi) + pi/2)", lambda x: abs(x % -np.pi + np.pi / 2)),
        ("abs(x^2 - round(x^2))", lambda x: abs(x * x - np.rint(x * x))),
        ("2abs(x/3 - floor(x/3 + 1/2))", lambda x: 2 * abs(x / 3 - np.floor(x / 3 + 0.5))),
        ("abs(ceil(x) - x - 1/2)", lambda x: abs(np.ceil(x) - x - 0.5)),
    ],
)
def test_triangle_waves_that_are_written_with_jumps_are_followed(formula, function, family):
    found, x = explorer.approximate(formula, [(-2.3, 4)], 0.05, family), points_in([(-2.3, 4)])
    assert abs(Formula(formula)(x) - function(x)).max() < 1e-13
    assert abs(found.network(x) - function(x)).max() <= found.bound <= 0.05


def test_a_triangle_wave_takes_a_neuron_for_each_doubling():
    wave = "abs(mod(x, 1) - 0.5)", [(0, 500)], 1e-6
    assert explorer.approximate(*wave, "deep").network.hidden_units == 10
    assert explorer.at_least(*wave) == 999


def test_each_block_computes_its_part_of_the_formula():
    formula, domain = Formula("max(sin(3x y), x^2)"), (SIGNED,) * 2
    network, blocks = Deep(1e-4).build(formula, domain), Deep(1e-4).subcircuits(formula, domain)
    assert sum(map(len, blocks)) == network.hidden_units
    x, y = (points := points_in(domain)).T
    wanted = {"×": x * y, "sin": np.sin(3 * x * y), "x²": x * x, "max": np.maximum(np.sin(3 * x * y), x * x)}
    assert [block.label for block in blocks.values()] == list(wanted)
    for block in blocks.values():
        values = network.units_at(block.exits, points) @ block.weights + block.offset
        assert values == pytest.approx(wanted[block.label], abs=1e-4)
