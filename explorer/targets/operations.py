"""Everything that a formula can do, in one table: value, interval rule, LaTeX, and where it fails."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from explorer.arrays import Floats
from explorer.targets import intervals
from explorer.targets.intervals import Bounds, Rule, absolute, falling, rising

ROUNDING = 1e-13
"""An argument this close to a function's range is in it: 2 − x² is −4e-16 at x = √2."""
_TINY = np.finfo(float).smallest_subnormal

Binding = IntEnum("Binding", "ANY OR AND NOT COMPARISON SUM PRODUCT CALL POWER ATOM")
"""How tightly a piece of LaTeX holds together, loosest first."""
ANY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, CALL, POWER, ATOM = Binding


@dataclass(frozen=True)
class Risk:
    """How an operation can fail."""

    fault: str
    """What the formula does there, to follow "it"."""
    margin: Callable[..., Floats]
    """The arguments' bounds → their least distance from failing. Above zero is safe."""


@dataclass(frozen=True, eq=False)
class Operation:
    value: Callable[..., Floats]
    bounds: Rule
    latex: str
    """#1, #2 and #3 stand for the arguments."""
    risk: Risk | None = None
    binds: Binding = CALL
    needs: tuple[Binding, ...] = (ANY, ANY, ANY)
    """An argument that binds less tightly than this is shown in brackets."""

    @property
    def arity(self) -> int:
        return self.latex.count("#")


def _call(name: str, arity: int = 1) -> str:
    return name + r"\left(" + r",\ ".join(f"#{k + 1}" for k in range(arity)) + r"\right)"


def _named(name: str, arity: int = 1) -> str:
    return _call(rf"\mathrm{{{name}}}", arity)


def _rising(f: Callable[..., Floats], latex: str, binds: Binding = CALL) -> Operation:
    return Operation(f, rising(f), latex, binds=binds)


def _onto(x: Floats, low: float, high: float) -> Floats:
    nearest = np.clip(x, low, high)
    return np.where(np.abs(x - nearest) <= ROUNDING, nearest, x)


def _on_closed(
    f: np.ufunc, low: float, high: float, latex: str, fault: str, rule: Callable[..., Rule] = rising
) -> Operation:
    risk = Risk(fault, lambda a: np.minimum(a[0] - low, high - a[1]) + ROUNDING)
    return Operation(lambda x: f(_onto(x, low, high)), rule(f, low, high), latex, risk)


def _logarithm(f: np.ufunc, name: str) -> Operation:
    risk = Risk("takes the logarithm of a number that is not positive", lambda a: a[0])
    return Operation(f, rising(f, 0), _call(name), risk)


def _over(f: np.ufunc, rule: Rule, name: str) -> Operation:
    risk = Risk("has a pole", lambda a: absolute(rule(a))[0])
    return Operation(lambda x: 1 / f(x), lambda a: intervals.divide(_ONE, rule(a)), _call(name), risk)


def _power(value: Callable[..., Floats], rule: Rule, risk: Risk) -> Operation:
    return Operation(value, rule, "#1^{#2}", risk, POWER, (ATOM, ANY))


def _comparison(f: np.ufunc, rule: Rule, sign: str) -> Operation:
    def value(a: Floats, b: Floats) -> Floats:
        return np.where(np.isnan(a) | np.isnan(b), np.nan, f(a, b))

    return Operation(value, rule, f"#1 {sign} #2", None, COMPARISON, (SUM, SUM))


def _logic(value: Callable[..., Floats], rule: Rule, word: str, binds: Binding) -> Operation:
    return Operation(value, rule, rf"#1\ \ \mathrm{{{word}}}\ \ #2", None, binds, (AND, AND))


def _settle(a: Floats, size: Floats) -> Floats:
    """Zero for what is below it only by rounding, in a sum of terms of this size."""
    return np.where((a < 0) & (a > -ROUNDING * (1 + np.abs(size))), 0, a)


def _unequal(a: Bounds, b: Bounds) -> Bounds:
    return intervals.subtract(_ONE, intervals.equal(a, b))


def _erf(x: Floats) -> Floats:
    from scipy.special import erf

    return erf(x)


_ONE = (np.ones(()), np.ones(()))
_LT, _LE = intervals.less(np.less), intervals.less(np.less_equal)
_DIVISION = Risk("divides by zero", lambda a, b: absolute(b)[0])
_RECIPROCAL = Risk("divides by zero", lambda a, b: np.where(b[0] < 0, absolute(a)[0], np.inf))
_SQUARE_ROOT = Risk("takes the square root of a negative number", lambda a: a[0] + _TINY)
_ROOT = Risk(
    "raises a negative number to a fractional power, or zero to a negative one",
    lambda a, b: a[0] + _TINY * (b[0] >= 0),
)

OPERATORS = {
    "+": Operation(np.add, intervals.add, "#1 + #2", None, SUM, (SUM, SUM)),
    "-": Operation(np.subtract, intervals.subtract, "#1 - #2", None, SUM, (SUM, PRODUCT)),
    "negate": Operation(np.negative, lambda a: (-a[1], -a[0]), "-#1", None, PRODUCT, (PRODUCT,)),
    "*": Operation(np.multiply, intervals.multiply, r"#1\,#2", None, PRODUCT, (PRODUCT, PRODUCT)),
    "/": Operation(np.divide, intervals.divide, r"\frac{#1}{#2}", _DIVISION),
    "^": _power(np.power, intervals.power, _ROOT),
    # Constant exponents with an odd denominator, such as 2, 3 and 1/3, take negative bases too.
    "even power": _power(lambda a, b: np.abs(a) ** b, intervals.even_power, _RECIPROCAL),
    "odd power": _power(lambda a, b: np.copysign(np.abs(a) ** b, a), intervals.odd_power, _RECIPROCAL),
    "settle": Operation(_settle, lambda a, size: rising(_settle)(a, absolute(size)), "#1#2"),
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
    "not": Operation(lambda a: 1 - a, falling(lambda a: 1 - a), r"\mathrm{not}\ #1", None, NOT, (SUM,)),
}

FUNCTIONS = {
    "sin": Operation(np.sin, intervals.sin, _call(r"\sin")),
    "cos": Operation(np.cos, intervals.cos, _call(r"\cos")),
    "tan": Operation(
        np.tan, intervals.tan, _call(r"\tan"), Risk("has a pole", lambda a: absolute(intervals.cos(a))[0])
    ),
    "sec": _over(np.cos, intervals.cos, r"\sec"),
    "csc": _over(np.sin, intervals.sin, r"\csc"),
    "cot": Operation(
        lambda x: 1 / np.tan(x),
        lambda a: intervals.divide(intervals.cos(a), intervals.sin(a)),
        _call(r"\cot"),
        Risk("has a pole", lambda a: absolute(intervals.sin(a))[0]),
    ),
    "asin": _on_closed(np.arcsin, -1, 1, _call(r"\arcsin"), "takes arcsin of a number beyond ±1"),
    "acos": _on_closed(np.arccos, -1, 1, _call(r"\arccos"), "takes arccos of a number beyond ±1", falling),
    "atan": _rising(np.arctan, _call(r"\arctan")),
    "atan2": Operation(np.arctan2, intervals.atan2, _named("atan2", 2)),
    "sinh": _rising(np.sinh, _call(r"\sinh")),
    "cosh": Operation(np.cosh, lambda a: rising(np.cosh)(absolute(a)), _call(r"\cosh")),
    "tanh": _rising(np.tanh, _call(r"\tanh")),
    "sech": Operation(
        lambda x: 1 / np.cosh(x), lambda a: falling(lambda x: 1 / np.cosh(x))(absolute(a)), _named("sech")
    ),
    "asinh": _rising(np.arcsinh, _named("arsinh")),
    "acosh": _on_closed(np.arccosh, 1, np.inf, _named("arcosh"), "takes arcosh of a number below 1"),
    "atanh": Operation(
        np.arctanh,
        rising(np.arctanh, -1, 1),
        _named("artanh"),
        Risk("takes artanh of a number that is not between −1 and 1", lambda a: 1 - absolute(a)[1]),
    ),
    "sinc": Operation(lambda x: np.sinc(x / np.pi), intervals.sinc, _named("sinc")),
    "exp": _rising(np.exp, _call(r"\exp")),
    "ln": _logarithm(np.log, r"\ln"),
    "log2": _logarithm(np.log2, r"\log_{2}"),
    "log10": _logarithm(np.log10, r"\log_{10}"),
    "sqrt": Operation(np.sqrt, rising(np.sqrt, 0), r"\sqrt{#1}", _SQUARE_ROOT),
    "cbrt": _rising(np.cbrt, r"\sqrt[3]{#1}"),
    "hypot": Operation(np.hypot, lambda a, b: rising(np.hypot)(absolute(a), absolute(b)), _named("hypot", 2)),
    "abs": Operation(np.abs, absolute, r"\left|#1\right|", binds=ATOM),
    "sign": _rising(np.sign, _named("sgn")),
    "floor": _rising(np.floor, r"\left\lfloor #1\right\rfloor ", ATOM),
    "ceil": _rising(np.ceil, r"\left\lceil #1\right\rceil ", ATOM),
    "round": _rising(np.rint, _named("round")),
    "mod": Operation(np.mod, intervals.mod, _named("mod", 2), _DIVISION),
    "min": _rising(np.minimum, _call(r"\min", 2)),
    "max": _rising(np.maximum, _call(r"\max", 2)),
    "step": _rising(lambda x: np.heaviside(x, 1), _named("step")),
    "relu": _rising(lambda x: np.maximum(x, 0), _named("ReLU")),
    "sigmoid": _rising(lambda x: 1 / (1 + np.exp(-x)), _call(r"\sigma")),
    "softplus": _rising(lambda x: np.logaddexp(x, 0), _named("softplus")),
    "erf": _rising(_erf, _named("erf")),
    "if": Operation(
        lambda c, a, b: np.where(c == 1, a, np.where(c == 0, b, np.nan)), intervals.where, _named("if", 3)
    ),
}

OPERATIONS = OPERATORS | FUNCTIONS
