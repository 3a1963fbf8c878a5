"""Everything that a formula can do, in one table: value, bounds, slopes, LaTeX, and where it fails."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.enclosures import EPSILON, LIBRARY, UNDERFLOW, Bounds, minus, outward, plus, times
from explorer.targets import intervals, slopes
from explorer.targets.intervals import ONE, ZERO, IntervalRule, absolute, falling, negate, of_size, rising
from explorer.targets.slopes import SlopeRule, between_poles, chain, linear, one_over, over, square, stairs
from explorer.targets.tree import AND, ANY, ATOM, CALL, COMPARISON, NOT, OR, POWER, PRODUCT, SUM, Binding

ROUNDING = 1e-13
"""An argument this close to a function's range is in it: 2 − x² is −4e-16 at x = √2."""
_TINY = np.finfo(float).smallest_subnormal


class Risk(Struct, frozen=True):
    """How an operation can fail."""

    fault: str
    """What the formula does there, to follow "it"."""
    margin: Callable[..., Floats]
    """The arguments' bounds → their least distance from failing. Above zero is safe."""


class Operation(Struct, frozen=True, eq=False):
    value: Callable[..., Floats]
    bounds: IntervalRule
    slopes: SlopeRule
    latex: str
    """#1, #2 and #3 stand for the arguments."""
    risk: Risk | None = None
    binds: Binding = CALL
    needs: tuple[Binding, ...] = (ANY, ANY, ANY)
    """An argument that binds less tightly than this is shown in brackets."""
    error: tuple[float, float] | None = (LIBRARY, UNDERFLOW)
    """The relative and absolute error of `bounds`, unless it is exact."""
    signed: bool = True
    """Whether it can be negative."""

    def enclose(self, *arguments: Bounds) -> Bounds:
        """Its bounds, rounded outwards."""
        ends = self.bounds(*arguments)
        if not self.error:
            return ends
        low, high = outward(ends, *self.error)
        return low if self.signed else np.maximum(low, 0), high

    @property
    def arity(self) -> int:
        return self.latex.count("#")


def _call(name: str, arity: int = 1) -> str:
    return name + r"\left(" + r",\ ".join(f"#{k + 1}" for k in range(arity)) + r"\right)"


def named(name: str, arity: int = 1) -> str:
    return _call(rf"\mathrm{{{name}}}", arity)


def _rising(f: Callable[..., Floats], slope: SlopeRule, latex: str, binds: Binding = CALL) -> Operation:
    return Operation(f, rising(f), slope, latex, binds=binds)


def _exact(operation: Operation) -> Operation:
    return replace(operation, error=None)


def _unsigned(operation: Operation) -> Operation:
    return replace(operation, signed=False)


def _stairs(f: Callable[..., Floats], latex: str, binds: Binding = CALL) -> Operation:
    return _exact(_rising(f, stairs, latex, binds))


def _sum(f: np.ufunc, rule: IntervalRule, sign: int, latex: str, right: Binding) -> Operation:
    return Operation(f, rule, linear(1, sign), latex, None, SUM, (SUM, right), (EPSILON, 0))


def _onto(x: Floats, low: float, high: float) -> Floats:
    nearest = np.clip(x, low, high)
    return np.where(np.abs(x - nearest) <= ROUNDING, nearest, x)


def _on_closed(
    f: np.ufunc,
    ends: tuple[float, float],
    run: IntervalRule,
    latex: str,
    fault: str,
    rule: Callable[..., IntervalRule] = rising,
) -> Operation:
    """`run` bounds the reciprocal of its slope."""
    low, high = ends
    risk = Risk(fault, lambda a: np.minimum(a[0] - low, high - a[1]) + ROUNDING)
    return Operation(lambda x: f(_onto(x, low, high)), rule(f, low, high), one_over(run), latex, risk)


def _logarithm(f: np.ufunc, base: float, name: str, pole: float = 0) -> Operation:
    risk = Risk("takes the logarithm of a number that is not positive", lambda a: a[0] - pole)
    slope = one_over(rising(lambda x: (x - pole) * np.log(base), pole))
    return Operation(f, rising(f, pole), slope, _call(name), risk)


def _with_poles(
    f: Callable[..., Floats], rule: IntervalRule, slope: slopes.Partial, under: IntervalRule, name: str
) -> Operation:
    risk = Risk("has a pole", lambda a: absolute(under(a))[0])
    return Operation(f, rule, chain(between_poles(slope)), _call(name), risk)


def _over(f: np.ufunc, rule: IntervalRule, slope: slopes.Partial, name: str) -> Operation:
    return _with_poles(lambda x: 1 / f(x), lambda a: intervals.divide(ONE, rule(a)), slope, rule, name)


def _power(
    value: Callable[..., Floats], rule: IntervalRule, risk: Risk, *partials: slopes.Partial
) -> Operation:
    return Operation(value, rule, chain(*partials), "#1^{#2}", risk, POWER, (ATOM, ANY))


def _comparison(f: np.ufunc, rule: IntervalRule, sign: str) -> Operation:
    def value(a: Floats, b: Floats) -> Floats:
        return np.where(np.isnan(a) | np.isnan(b), np.nan, f(a, b))

    return Operation(value, rule, stairs, f"#1 {sign} #2", None, COMPARISON, (SUM, SUM), None)


def _logic(value: Callable[..., Floats], rule: IntervalRule, word: str, binds: Binding) -> Operation:
    return Operation(value, rule, stairs, rf"#1\ \ \mathrm{{{word}}}\ \ #2", None, binds, (AND, AND), None)


def _times(name: str, value: Bounds, a: Bounds) -> Bounds:
    return times(value, FUNCTIONS[name].enclose(a))


def _sech(x: Floats) -> Floats:
    return 1 / np.cosh(x)


def _sigmoid(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-x))


def _settle(a: Floats, size: Floats) -> Floats:
    """Zero for what is below it only by rounding, in a sum of terms of this size."""
    return np.where((a < 0) & (a > -ROUNDING * (1 + np.abs(size))), 0, a)


def _unequal(a: Bounds, b: Bounds) -> Bounds:
    return intervals.subtract(ONE, intervals.equal(a, b))


_CIRCLE = of_size(falling(lambda x: np.sqrt((1 - x) * (1 + x)), 0, 1))
_LT, _LE = intervals.less(np.less), intervals.less(np.less_equal)
_DIVISION = Risk("divides by zero", lambda a, b: absolute(b)[0])
_RECIPROCAL = Risk("divides by zero", lambda a, b: np.where(b[0] < 0, absolute(a)[0], np.inf))
_SQUARE_ROOT = Risk("takes the square root of a negative number", lambda a: a[0] + _TINY)
_ROOT = Risk(
    "raises a negative number to a fractional power, or zero to a negative one",
    lambda a, b: a[0] + _TINY * (b[0] >= 0),
)

OPERATORS = {
    "+": _sum(np.add, intervals.add, 1, "#1 + #2", SUM),
    "-": _sum(np.subtract, intervals.subtract, -1, "#1 - #2", PRODUCT),
    "negate": Operation(np.negative, negate, linear(-1), "-#1", None, PRODUCT, (PRODUCT,), None),
    "*": Operation(
        np.multiply,
        intervals.multiply,
        chain(lambda v, a, b: b, lambda v, a, b: a),
        r"#1\,#2",
        None,
        PRODUCT,
        (PRODUCT, PRODUCT),
        (EPSILON, UNDERFLOW),
    ),
    "/": Operation(
        np.divide,
        intervals.divide,
        chain(lambda v, a, b: over(ONE, b), lambda v, a, b: negate(over(v, b))),
        r"\frac{#1}{#2}",
        _DIVISION,
        error=(EPSILON, UNDERFLOW),
    ),
    "^": _power(np.power, intervals.power, _ROOT, slopes.by_base, slopes.by_exponent),
    # Constant exponents with an odd denominator, such as 2, 3 and 1/3, take negative bases too.
    "even power": _unsigned(
        _power(
            lambda a, b: np.abs(a) ** b, intervals.even_power, _RECIPROCAL, slopes.power(intervals.odd_power)
        )
    ),
    "odd power": _power(
        lambda a, b: np.copysign(np.abs(a) ** b, a),
        intervals.odd_power,
        _RECIPROCAL,
        slopes.power(intervals.even_power),
    ),
    "settle": _exact(
        Operation(_settle, lambda a, size: rising(_settle)(a, absolute(size)), chain(slopes.settle), "#1#2")
    ),
    # The distance to the nearest whole number.
    "zigzag": _exact(Operation(intervals.to_whole, intervals.zigzag, chain(slopes.zigzag), named("zigzag"))),
    # The last of some cases, where nothing is said of the rest.
    "only": Operation(
        lambda c, a: np.where(c == 1, a, np.nan),
        lambda c, a: a,
        chain(lambda v, c, a: ZERO, lambda v, c, a: ONE),
        "#1#2",
        Risk("has no case that applies", lambda c, a: c[0] - 0.5),
        error=None,
    ),
    "<": _comparison(np.less, _LT, "<"),
    "<=": _comparison(np.less_equal, _LE, r"\leq"),
    ">": _comparison(np.greater, lambda a, b: _LT(b, a), ">"),
    ">=": _comparison(np.greater_equal, lambda a, b: _LE(b, a), r"\geq"),
    "==": _comparison(np.equal, intervals.equal, "="),
    "!=": _comparison(np.not_equal, _unequal, r"\neq"),
    # One side can settle these even where the other is undefined, as in: x > 0 and y < ln x.
    "and": _logic(lambda a, b: np.where((a == 0) | (b == 0), 0, a * b), rising(np.minimum), "and", AND),
    "or": _logic(lambda a, b: np.where((a == 1) | (b == 1), 1, a + b), rising(np.maximum), "or", OR),
    "xor": _logic(lambda a, b: np.abs(a - b), _unequal, "xor", OR),
    "not": Operation(
        lambda a: 1 - a, falling(lambda a: 1 - a), stairs, r"\mathrm{not}\ #1", None, NOT, (SUM,), None
    ),
}

FUNCTIONS: dict[str, Operation] = {
    "sin": Operation(np.sin, intervals.sin, slopes.of(intervals.cos), _call(r"\sin")),
    "cos": Operation(np.cos, intervals.cos, slopes.of(lambda a: negate(intervals.sin(a))), _call(r"\cos")),
    "tan": _with_poles(np.tan, intervals.tan, lambda v, a: plus(ONE, square(v)), intervals.cos, r"\tan"),
    "sec": _over(np.cos, intervals.cos, lambda v, a: _times("tan", v, a), r"\sec"),
    "csc": _over(np.sin, intervals.sin, lambda v, a: negate(_times("cot", v, a)), r"\csc"),
    "cot": _with_poles(
        lambda x: 1 / np.tan(x),
        lambda a: intervals.divide(intervals.cos(a), intervals.sin(a)),
        lambda v, a: minus(negate(ONE), square(v)),
        intervals.sin,
        r"\cot",
    ),
    "asin": _on_closed(np.arcsin, (-1, 1), _CIRCLE, _call(r"\arcsin"), "takes arcsin of a number beyond ±1"),
    "acos": _on_closed(
        np.arccos,
        (-1, 1),
        lambda a: negate(_CIRCLE(a)),
        _call(r"\arccos"),
        "takes arccos of a number beyond ±1",
        falling,
    ),
    "atan": _rising(np.arctan, slopes.of(of_size(falling(lambda x: 1 / (1 + x * x)))), _call(r"\arctan")),
    "atan2": Operation(
        np.arctan2,
        intervals.atan2,
        chain(lambda v, y, x: slopes.turning(y, x, x), lambda v, y, x: slopes.turning(y, x, negate(y))),
        named("atan2", 2),
    ),
    "sinh": _rising(np.sinh, slopes.of(of_size(rising(np.cosh))), _call(r"\sinh")),
    "cosh": Operation(np.cosh, of_size(rising(np.cosh)), slopes.of(rising(np.sinh)), _call(r"\cosh")),
    "tanh": _rising(np.tanh, slopes.of(of_size(falling(lambda x: _sech(x) ** 2))), _call(r"\tanh")),
    "sech": Operation(
        _sech, of_size(falling(_sech)), chain(lambda v, a: negate(_times("tanh", v, a))), named("sech")
    ),
    "asinh": _rising(np.arcsinh, one_over(of_size(rising(lambda x: np.hypot(1, x)))), named("arsinh")),
    "acosh": _on_closed(
        np.arccosh,
        (1, np.inf),
        rising(lambda x: np.sqrt(x - 1) * np.sqrt(x + 1), 1),
        named("arcosh"),
        "takes arcosh of a number below 1",
    ),
    "atanh": Operation(
        np.arctanh,
        rising(np.arctanh, -1, 1),
        one_over(of_size(falling(lambda x: (1 - x) * (1 + x), 0, 1))),
        named("artanh"),
        Risk("takes artanh of a number that is not between −1 and 1", lambda a: 1 - absolute(a)[1]),
    ),
    "sinc": Operation(lambda x: np.sinc(x / np.pi), intervals.sinc, chain(slopes.sinc), named("sinc")),
    "exp": _unsigned(_rising(np.exp, chain(lambda v, a: v), _call(r"\exp"))),
    "ln": _logarithm(np.log, np.e, r"\ln"),
    "expm1": _rising(np.expm1, slopes.of(rising(np.exp)), named("expm1")),
    "log1p": _logarithm(np.log1p, np.e, r"\mathrm{log1p}", -1),
    "log2": _logarithm(np.log2, 2, r"\log_{2}"),
    "log10": _logarithm(np.log10, 10, r"\log_{10}"),
    "sqrt": Operation(
        np.sqrt,
        rising(np.sqrt, 0),
        chain(lambda v, a: over(ONE, plus(v, v))),
        r"\sqrt{#1}",
        _SQUARE_ROOT,
        error=(EPSILON, 0),
    ),
    "cbrt": _rising(np.cbrt, one_over(of_size(rising(lambda x: 3 * np.cbrt(x) ** 2))), r"\sqrt[3]{#1}"),
    "hypot": Operation(
        np.hypot,
        lambda a, b: rising(np.hypot)(absolute(a), absolute(b)),
        chain(lambda v, a, b: slopes.cosine(a, v), lambda v, a, b: slopes.cosine(b, v)),
        named("hypot", 2),
    ),
    "abs": Operation(
        np.abs,
        absolute,
        chain(lambda v, a: intervals.where(_LE(ZERO, a), ONE, negate(ONE))),
        r"\left|#1\right|",
        binds=ATOM,
        error=None,
    ),
    "sign": _stairs(np.sign, named("sgn")),
    "floor": _stairs(np.floor, r"\left\lfloor #1\right\rfloor ", ATOM),
    "ceil": _stairs(np.ceil, r"\left\lceil #1\right\rceil ", ATOM),
    "round": _stairs(np.rint, named("round")),
    "mod": _exact(
        Operation(
            np.mod, intervals.mod, chain(slopes.by_dividend, slopes.by_divisor), named("mod", 2), _DIVISION
        )
    ),
    "min": _exact(_rising(np.minimum, slopes.kink(_LE), _call(r"\min", 2))),
    "max": _exact(_rising(np.maximum, slopes.kink(lambda a, b: _LE(b, a)), _call(r"\max", 2))),
    "step": _stairs(lambda x: np.heaviside(x, 1), named("step")),
    "relu": _exact(_rising(lambda x: np.maximum(x, 0), chain(lambda v, a: _LE(ZERO, a)), named("ReLU"))),
    "sigmoid": _rising(
        _sigmoid, slopes.of(of_size(falling(lambda x: _sech(x / 2) ** 2 / 4))), _call(r"\sigma")
    ),
    "softplus": _rising(lambda x: np.logaddexp(x, 0), slopes.of(rising(_sigmoid)), named("softplus")),
    "erf": _rising(intervals.special("erf"), chain(slopes.erf), named("erf")),
    "erfc": Operation(
        intervals.special("erfc"),
        falling(intervals.special("erfc")),
        chain(lambda v, a: negate(slopes.erf(v, a))),
        named("erfc"),
        error=(intervals.SPECIAL, UNDERFLOW),
        signed=False,
    ),
    "gamma": Operation(
        intervals.special("gamma"),
        intervals.gamma,
        chain(between_poles(slopes.gamma)),
        _call(r"\Gamma"),
        Risk("has a pole", intervals.from_poles),
        error=(intervals.SPECIAL, 1e-280),  # Beside a pole below −171 it underflows early.
    ),
    "if": Operation(
        lambda c, a, b: np.where(c == 1, a, np.where(c == 0, b, np.nan)),
        intervals.where,
        slopes.branch,
        named("if", 3),
        error=None,
    ),
}

OPERATIONS = OPERATORS | FUNCTIONS
OPERATION_NAMES = {operation: name for name, operation in OPERATIONS.items()}
