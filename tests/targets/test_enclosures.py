"""Enclosures against mpmath and exact fractions. No comparison has a tolerance for rounding."""

import operator
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.targets.names import DEFINITIONS
from explorer.targets.operations import FUNCTIONS
from explorer.targets.sketch import Sketch

mp = mpmath.mp.clone()
mp.prec = 400


def odd(p):
    return lambda a: mp.sign(a) * abs(a) ** (mp.mpf(p.numerator) / p.denominator)


def gamma(a):
    if a <= 0 and a == int(a):
        raise ArithmeticError
    return mp.gamma(a)


MORE = "erfc expm1 log1p coth csch asec acsc acot asech acsch acoth"
SAME = "sin cos tan sec csc cot asin acos atan sinh cosh tanh sech asinh acosh atanh sinc exp ln log10 sqrt"
RULES = {f"{name}(#)": getattr(mp, name) for name in [*SAME.split(), "sign", "floor", "ceil", "erf"]} | {
    **{f"{name}(#)": getattr(mp, name) for name in MORE.split()},
    "factorial(#)": lambda a: gamma(a + 1),
    "gamma(#)": gamma,
    "loggamma(#)": lambda a: mp.log(abs(gamma(a))),
    "binomial(#, #)": lambda a, b: mp.binomial(a, b) + 0 * gamma(a + 1) * gamma(b + 1) * gamma(a - b + 1),
    "binomial(#, 3)": lambda a: mp.binomial(a, 3),
    "log(#, #)": lambda a, b: mp.log(a) / mp.log(b) if min(a, b) > 0 else 1j,
    "root(#, 5)": odd(Fraction(1, 5)),
    "trunc(#)": int,
    "round_away(#)": lambda a: int(a + mp.sign(a) / 2),
    "fractional_part(#)": lambda a: a - int(a),
    "rem(#, #)": lambda a, b: a - b * int(a / b),
    "heaviside(#, #)": lambda a, b: a > 0 if a else b,
    "normcdf(#)": mp.ncdf,
    "logaddexp(#, #)": lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
    "logit(#)": lambda a: mp.log(a) - mp.log(1 - a),
    "log_sigmoid(#)": lambda a: -mp.log1p(mp.exp(-a)),
    "leaky_relu(#, #)": lambda a, b: a if a > 0 else a * b,
    "relu6(#)": lambda a: min(max(a, 0), 6),
    "elu(#, #)": lambda a, b: a if a > 0 else b * mp.expm1(a),
    "selu(#)": lambda a: (
        mp.mpf("1.0507009873554805") * (a if a > 0 else mp.mpf("1.6732632423543772") * mp.expm1(a))
    ),
    "gelu(#)": lambda a: a * mp.ncdf(a),
    "gelu_tanh(#)": lambda a: a / (1 + mp.exp(-2 * mp.sqrt(2 / mp.pi) * (a + mp.mpf("0.044715") * a**3))),
    "silu(#)": lambda a: a * mp.sigmoid(a),
    "mish(#)": lambda a: a * mp.tanh(mp.log1p(mp.exp(a))),
    "softsign(#)": lambda a: a / (1 + abs(a)),
    "gaussian(#)": lambda a: mp.exp(-a * a),
    "square(#)": lambda a: a * a,
    "sum(cos(3^k pi #)/k!, k = 0..4)": lambda a: sum(mp.cospi(3**k * a) / mp.fac(k) for k in range(5)),
    "prod(1 - #/k, k = 1..3)": lambda a: (1 - a) * (1 - a / 2) * (1 - a / 3),
    "{{# < 0: #, # > 0: #}}": lambda a, b, c, d: b if a < 0 else d if c > 0 else 1j,
    "log2(#)": lambda a: mp.log(a, 2),
    "cbrt(#)": odd(Fraction(1, 3)),
    "abs(#)": abs,
    "round(#)": mp.nint,
    "step(#)": lambda a: a >= 0,
    "relu(#)": lambda a: max(a, 0),
    "sigmoid(#)": lambda a: 1 / (1 + mp.exp(-a)),
    "softplus(#)": lambda a: mp.log1p(mp.exp(a)),
    "atan2(#, #)": mp.atan2,
    "hypot(#, #)": mp.hypot,
    "mod(#, #)": lambda a, b: a - b * mp.floor(a / b),
    "min(#, #)": min,
    "max(#, #)": max,
    "if(# < #, #, #)": lambda a, b, c, d: c if a < b else d,
    "# + #": operator.add,
    "# - #": operator.sub,
    "# * #": operator.mul,
    "# / #": operator.truediv,
    "-#": operator.neg,
    "#^#": operator.pow,
    "#^2": lambda a: a**2,
    "#^3": lambda a: a**3,
    "#^-1": lambda a: 1 / a,
    "#^-2": lambda a: a**-2,
    "#^1.5": lambda a: a**1.5,
    "#^(1/3)": odd(Fraction(1, 3)),
    "#^(2/3)": lambda a: odd(Fraction(2, 3))(abs(a)),
    "# <= # and # > #": lambda a, b, c, d: a <= b and c > d,
    "# >= # or # == #": lambda a, b, c, d: a >= b or c == d,
    "(not # < #) xor # != #": lambda a, b, c, d: (a >= b) != (c != d),
}
NUMBERS = {"pi": +mp.pi, "e": +mp.e} | {text: mp.mpf(text) for text in ("0.1", "2", "0.5", "7.3")}


def draw(rng, depth, template=None):
    """A formula's text, and its function of a point in mpmath."""
    if not depth:
        name = rng.choice([*"xxxxyyyy", *NUMBERS])
        return name, lambda p: NUMBERS[name] if name in NUMBERS else mp.mpf(p["xy".index(name)])
    template = template or rng.choice([*RULES, *["# + #", "# * #", "# - #"] * 5])
    parts = [draw(rng, rng.randrange(depth)) for _ in range(template.count("#"))]

    def exact(point):
        value = mp.mpf(1) * RULES[template](*(f(point) for _, f in parts))
        if not isinstance(value, mp.mpf) or not abs(value) < 1e30 or 0 < abs(value) < 1e-30:
            raise ArithmeticError  # Undefined, or beyond the digits of the oracle.
        return value

    return template.replace("#", "({})").format(*(text for text, _ in parts)), exact


def verify(formula, exact, low, high, rng):
    """Returns how many boxes had values to check."""
    box, loose, checked = formula.enclose(low, high), formula.bounds(low, high), 0
    assert not any(np.isnan(part).any() for part in (*box, *loose))
    for k, ends in enumerate(zip(low, high, strict=True)):
        p, q = (
            np.clip(ends[0] + rng.choice([0, 1, *rng.random(2)], 2) * (ends[1] - ends[0]), *ends)
            for _ in "pq"
        )
        try:
            u, v = exact(p), exact(q)
        except ArithmeticError:
            continue
        where, noise = (formula.text, ends, p, q), (abs(u) + abs(v)) * 1e-80
        for value in (u, v):
            assert loose[0][k, 0] <= box.low[k, 0] <= value + noise, where
            assert value - noise <= box.high[k, 0] <= loose[1][k, 0], where
        runs = [mp.mpf(a) - mp.mpf(b) for a, b in zip(p, q, strict=True)]
        slopes = zip(runs, box.least_slope[k, 0].tolist(), box.most_slope[k, 0].tolist(), strict=True)
        rises = [sorted([run * least, run * most]) for run, least, most in slopes if run]
        assert sum(r[0] for r in rises) - noise <= u - v <= sum(r[1] for r in rises) + noise, where
        checked += 1
    return checked


def test_the_oracle_knows_every_function():
    assert {*FUNCTIONS, *DEFINITIONS} <= {template.split("(")[0] for template in RULES}


@pytest.mark.parametrize("template", RULES)
def test_random_formulas_stay_within_their_enclosures(template, rounds=6):
    chance, rng, checked = random.Random(template), np.random.default_rng(9), 0
    for turn in range(rounds):
        text, exact = draw(chance, 1 + turn % 4, template)
        try:
            formula = Formula(text)
        except InputError:
            continue
        low = np.where(rng.random((16, 2)) < 0.3, rng.integers(-4, 5, (16, 2)) / 2, rng.normal(0, 2, (16, 2)))
        width = rng.choice([0, 1e-15, 1e-8, 1e-3, 0.5, 1, 5], (16, 1)) * rng.choice([1, 1, 0.7, 0], (16, 2))
        checked += verify(formula, exact, low, low + width, rng)
    assert checked


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "sinc"])
def test_large_arguments(name):
    rng = np.random.default_rng(1)
    low = np.repeat(np.rint(10 ** rng.uniform(0, 18, (150, 1))) * np.pi / 2, 2, axis=1)
    high = low + np.spacing(low) * rng.integers(0, 4, low.shape)
    assert verify(Formula(f"{name}(x)"), lambda p: getattr(mp, name)(p[0]), low, high, rng) == 150


@pytest.mark.parametrize("name", ["gamma", "erfc"])
def test_special_functions_beside_poles_and_far_out(name, count=200):
    rng = np.random.default_rng(4)
    whole = np.rint(rng.choice([3, 30, 180], count) * rng.uniform(-1, 1, count))
    low = np.repeat(whole + rng.choice([-1, 1], count) * 10 ** rng.uniform(-13, 0, count), 2).reshape(-1, 2)
    high = low + rng.choice([0, 1e-14, 1e-6, 0.5], (count, 1))
    assert verify(Formula(f"{name}(x)"), lambda p: getattr(mp, name)(p[0]), low, high, rng) == count


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", mp.mpf("0.1")),
        ("sin(pi)", 0),
        ("1e16 + 1 - 1e16", 1),
        ("1e20 (x/10 - 0.1)", 0),
        ("sign(exp(-1000x))", 1),
        ("ln(exp(1000x))", 1000),
        ("exp(1000x) - exp(1000x + 0)", 0),
    ],
)
def test_constants_overflow_and_underflow(text, value):
    box = Formula(text).enclose(np.ones((1, 1)), np.ones((1, 1)))
    assert box.low.item() <= value <= box.high.item()


def one(text, low, high):
    return [
        part.item() for part in Formula(text).enclose(np.array([[low]], float), np.array([[high]], float))
    ]


def test_tightness():
    assert one("x*x", -1, 2) == pytest.approx([0, 4, -2, 4])
    assert one("max(x, 3x)", -1, 1) == pytest.approx([-1, 3, 1, 3])
    assert one("floor(x)", 0, 0.9) == pytest.approx([0, 0, 0, 0])
    assert one("mod(x, 1)", 0, 0.9) == pytest.approx([0, 0.9, 1, 1])
    assert one("floor(x)", 0.5, 1) == [0, 1, -np.inf, np.inf]
    assert one("sqrt(x)", 0, 4) == pytest.approx([0, 2, 0.25, np.inf])
    assert one("exp(-1/x^2)", -0.1, 0.1)[1] < 1e-40
    assert one("1/(1 + exp(-1e6 x))", -2, -1)[1] < 1e-290
    assert np.ptp(one("sin(x) + x^3/7", 0.3, 0.3)[:2]) < 1e-14


@pytest.mark.parametrize("width", [1e-2, 1e-4, 1e-6])
def test_the_excess_shrinks_with_the_square_of_the_width(width):
    assert np.ptp(one("sin(x)^2 + cos(x)^2", 1, 1 + width)[:2]) < 5 * width**2


def test_sketches_are_enclosed_exactly():
    rng = np.random.default_rng(2)
    x, y = np.sort(rng.normal(size=37)), rng.normal(size=37)
    xs, ys = [[Fraction(v) for v in part] for part in (x, y)]

    def exact(t):
        t = min(max(t, xs[0]), xs[-1])
        k = max(np.searchsorted(x, float(t)), 1)
        return ys[k - 1] + (t - xs[k - 1]) * (ys[k] - ys[k - 1]) / (xs[k] - xs[k - 1])

    low = rng.choice([*x, *rng.normal(0, 2, 40)], (150, 1))
    high = low + rng.choice([1e-6, 0.1, 1, 9], low.shape)
    box = Sketch(tuple(x), tuple(y)).enclose(low, high)
    for k, (a, b) in enumerate(np.hstack([low, high])):
        stops = np.array([Fraction(a), *(t for t in xs if a < t < b), Fraction(b)])
        values = np.array([exact(t) for t in stops])
        for true, ends in ((values, box[:2]), (np.diff(values) / np.diff(stops), box[2:])):
            least, most = (end[k].item() for end in ends)
            assert least <= true.min() <= true.max() <= most
            assert (least, most) == pytest.approx((float(true.min()), float(true.max())), 1e-14, 1e-12)
