"""Interval arithmetic on arrays: each rule encloses a function's values over many boxes at once.

A rule covers the part of a box where the function is defined, and gives ±inf where it is unbounded. Its last
step rounds to nearest, which leaves a small relative error for `Operation.enclose` to round outwards. A step
whose error could grow, by cancellation or in a floor, is rounded outwards here.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.enclosures import EPSILON, LIBRARY, Bounds, at_corners, meet, minus, outward, times

IntervalRule: TypeAlias = Callable[..., Bounds]

ZERO: Bounds = (np.zeros(()),) * 2
ONE: Bounds = (np.ones(()),) * 2
SPECIAL = 1e-12
"""Covers the relative error of SciPy's gamma, digamma and erfc, which is below 1e-13."""


def special(name: str) -> Callable[[Floats], Floats]:
    """A function of scipy.special, which is slow to import."""

    def function(x: Floats) -> Floats:
        import scipy.special

        return getattr(scipy.special, name)(x)

    return function


def rising(f: Callable[..., Floats], low: float = -np.inf, high: float = np.inf) -> IntervalRule:
    """The rule for a function, defined on [low, high], that never falls as any argument grows."""

    def rule(*arguments: Bounds) -> Bounds:
        if low > -np.inf or high < np.inf:
            arguments = tuple((np.clip(a, low, high), np.clip(b, low, high)) for a, b in arguments)
        lows, highs = zip(*arguments, strict=True)
        return f(*lows), f(*highs)

    return rule


def falling(f: Callable[..., Floats], low: float = -np.inf, high: float = np.inf) -> IntervalRule:
    return lambda a: rising(f, low, high)(a[::-1])


def of_size(rule: IntervalRule) -> IntervalRule:
    """For an even function, given its rule from zero up."""
    return lambda a: rule(absolute(a))


def negate(a: Bounds) -> Bounds:
    return -a[1], -a[0]


def add(a: Bounds, b: Bounds) -> Bounds:
    return a[0] + b[0], a[1] + b[1]


def subtract(a: Bounds, b: Bounds) -> Bounds:
    return a[0] - b[1], a[1] - b[0]


def multiply(a: Bounds, b: Bounds) -> Bounds:
    return at_corners(np.multiply, a, b)


def divide(a: Bounds, b: Bounds) -> Bounds:
    # A divisor that rises from +0 keeps its sign, so exp(−1/x²) stays bounded.
    return unless((np.signbit(b[0]) & (b[1] >= 0)) | (b[1] == 0), at_corners(np.divide, a, b))


def absolute(a: Bounds) -> Bounds:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def power(a: Bounds, b: Bounds) -> Bounds:
    # A negative base has real powers too, at whole exponents, and they may have either sign.
    low, high = at_corners(np.power, absolute(a), b)
    low = np.where((a[0] < 0) & (np.floor(b[1]) >= b[0]), -high, low)
    one_sign = (a[1] < 0) & (b[0] == b[1]) & (b[0] == np.floor(b[0]))
    least, most = at_corners(np.power, a, b)
    if a is b:  # xˣ falls until 1/e and then rises. Taken as two numbers, near 0 it could be 0 or 1.
        trough = np.clip(1 / np.e, *a)
        low = np.where(a[0] >= 0, trough**trough, low)
        high = np.where(a[0] >= 0, np.maximum(a[0] ** a[0], a[1] ** a[1]), high)
    return np.where(one_sign, least, low), np.where(one_sign, most, high)


def even_power(a: Bounds, b: Bounds) -> Bounds:
    return at_corners(np.power, absolute(a), b)


def odd_power(a: Bounds, b: Bounds) -> Bounds:
    ends = at_corners(lambda u, p: np.copysign(np.abs(u) ** p, u), a, b)
    return unless((a[0] <= 0) & (a[1] >= 0) & (b[0] < 0), ends)


def sin(a: Bounds) -> Bounds:
    return _wave(np.sin, a, 0.25)


def cos(a: Bounds) -> Bounds:
    return _wave(np.cos, a, 0)


def tan(a: Bounds) -> Bounds:
    return unless(absolute(cos(a))[0] == 0, (np.tan(a[0]), np.tan(a[1])))


def sinc(a: Bounds) -> Bounds:
    """sin(x)/x is even, and falls as far as its first trough, past 4.49."""
    near, far = size = absolute(a)
    low, high = divide(sin(size), size)
    top = np.where(near < 4, np.sinc(near / np.pi), high)
    bottom = np.where(far < 4.49, np.sinc(far / np.pi), np.maximum(low, -0.21724))
    top = np.where((near < 4) & (far >= 4.49), np.maximum(top, 0.12838), top)
    return outward((bottom, top), least=LIBRARY)  # Dividing by π moves the zeros.


def from_poles(a: Bounds) -> Floats:
    """The distance from 0, −1, −2 and so on, or less than zero if one of them is inside."""
    return np.where(a[0] > 0, a[0], np.minimum(a[0] - np.floor(a[0]), np.floor(a[0]) + 1 - a[1]))


def digamma(x: Floats) -> Bounds:
    """Γ′/Γ at points. It is reflected here, since SciPy's loses digits beside the poles."""
    psi = special("digamma")(np.where(x > 0, x, 1 - x))
    turn = np.where(x > 0, 0, np.pi / np.tan(np.pi * (x - np.rint(x))))
    error = SPECIAL * (1 + np.abs(psi) + np.abs(turn))
    return psi - turn - error, psi - turn + error


def gamma(a: Bounds) -> Bounds:
    """Between poles ln|Γ| is convex, so it is greatest at an end, and lies above its tangent at each."""
    u, v = (special("gamma")(end) for end in a)
    first, last, width = digamma(a[0])[0], digamma(a[1])[1], a[1] - a[0]
    trough = np.fmax(np.abs(u) * np.exp(first * width), np.abs(v) * np.exp(-last * width))
    trough = np.where(a[0] > 0, 0.8856031944, np.nan_to_num(trough, posinf=0))  # The least value above 0.
    least = np.where((first < 0) & (last > 0) & (width > 0), trough, np.minimum(np.abs(u), np.abs(v)))
    most, negative = np.maximum(np.abs(u), np.abs(v)), (a[0] < 0) & (np.floor(a[0]) % 2 == 1)
    return unless(~(from_poles(a) > 0), (np.where(negative, -most, least), np.where(negative, -least, most)))


def quotients(a: Bounds, b: Bounds) -> Bounds:
    """The bounds of floor(a/b)."""
    low, high = outward(divide(a, b))
    return np.floor(np.where((a[0] >= 0) & (b[0] > 0), np.maximum(low, 0), low)), np.floor(high)


def mod(a: Bounds, b: Bounds) -> Bounds:
    first, last = quotients(a, b)
    rest = unless(first < last, minus(a, times((first, first), b)))
    return meet(rest, (np.minimum(b[0], 0), np.maximum(b[1], 0)))


def to_whole(x: Floats) -> Floats:
    return np.abs(x - np.rint(x))


def zigzag(a: Bounds) -> Bounds:
    """It is 0 at whole numbers and ½ between them, and straight from one of those to the next."""
    u, v = to_whole(a[0]), to_whole(a[1])
    first, last = np.ceil(2 * a[0]), np.floor(2 * a[1])
    trough, crest = ((first < last) | ((first == last) & (first % 2 == odd)) for odd in (0, 1))
    return np.where(trough, 0, np.minimum(u, v)), np.where(crest, 0.5, np.maximum(u, v))


def on_cut(y: Bounds, x: Bounds) -> Bools:
    return (x[0] <= 0) & (y[0] <= 0) & (y[1] >= 0)


def atan2(y: Bounds, x: Bounds) -> Bounds:
    return unless(on_cut(y, x), at_corners(np.arctan2, y, x), np.pi)


def less(compare: np.ufunc) -> IntervalRule:
    """A condition is 1 or 0, so its bounds say whether it must hold and whether it may."""
    return lambda a, b: (compare(a[1], b[0]) * 1.0, compare(a[0], b[1]) * 1.0)


def equal(a: Bounds, b: Bounds) -> Bounds:
    return multiply(less(np.less_equal)(a, b), less(np.less_equal)(b, a))


def where(condition: Bounds, a: Bounds, b: Bounds) -> Bounds:
    must, may = condition[0] > 0, condition[1] > 0
    low = np.minimum(np.where(may, a[0], np.inf), np.where(must, np.inf, b[0]))
    return low, np.maximum(np.where(may, a[1], -np.inf), np.where(must, -np.inf, b[1]))


def _wave(f: np.ufunc, a: Bounds, crest: float) -> Bounds:
    """`crest` is in turns. The slack covers the rounding of π and of the turns, however many they are."""
    first, last = a[0] / (2 * np.pi), a[1] / (2 * np.pi)
    slack = 4 * EPSILON * (np.maximum(-first, last) + 1)
    first, last, wide = first - crest - slack, last - crest + slack, a[0] < a[1]
    u, v = f(a[0]), f(a[1])
    low = np.where(wide & (np.floor(last - 0.5) >= first - 0.5), -1, np.minimum(u, v))
    return low, np.where(wide & (np.floor(last) >= first), 1, np.maximum(u, v))


def unless(broken: Bools, a: Bounds, size: float = np.inf) -> Bounds:
    return np.where(broken, -size, a[0]), np.where(broken, size, a[1])
