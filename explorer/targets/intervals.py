"""Interval arithmetic on arrays: each rule encloses a function's values over many boxes at once.

A rule covers the part of a box where the function is defined, and gives ±inf where it is unbounded. The ends
are rounded to nearest, not outwards, so an enclosure can be short by a few units in the last place.
"""

from collections.abc import Callable
from functools import reduce
from typing import TypeAlias

import numpy as np

from explorer.arrays import Bools, Floats

Bounds: TypeAlias = tuple[Floats, Floats]
Rule: TypeAlias = Callable[..., Bounds]


def rising(f: Callable[..., Floats], low: float = -np.inf, high: float = np.inf) -> Rule:
    """The rule for a function, defined on [low, high], that never falls as any argument grows."""

    def rule(*arguments: Bounds) -> Bounds:
        lows, highs = zip(*arguments, strict=True)
        return f(*(np.clip(a, low, high) for a in lows)), f(*(np.clip(a, low, high) for a in highs))

    return rule


def falling(f: Callable[..., Floats], low: float = -np.inf, high: float = np.inf) -> Rule:
    return lambda a: rising(f, low, high)(a[::-1])


def at_corners(f: Callable[..., Floats], a: Bounds, b: Bounds) -> Bounds:
    """For a function that is monotonic in each argument. Corners such as 0·inf are left out."""
    corners = [f(u, v) for u in a for v in b]
    return reduce(np.fmin, corners), reduce(np.fmax, corners)


def add(a: Bounds, b: Bounds) -> Bounds:
    return a[0] + b[0], a[1] + b[1]


def subtract(a: Bounds, b: Bounds) -> Bounds:
    return a[0] - b[1], a[1] - b[0]


def multiply(a: Bounds, b: Bounds) -> Bounds:
    return at_corners(np.multiply, a, b)


def divide(a: Bounds, b: Bounds) -> Bounds:
    return _unless((b[0] <= 0) & (b[1] >= 0), at_corners(np.divide, a, b))


def absolute(a: Bounds) -> Bounds:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def power(a: Bounds, b: Bounds) -> Bounds:
    # A negative base has real powers too, at whole exponents, and they may have either sign.
    low, high = at_corners(np.power, absolute(a), b)
    low = np.where((a[0] < 0) & (np.floor(b[1]) >= b[0]), -high, low)
    one_sign = (a[1] < 0) & (b[0] == b[1]) & (b[0] == np.floor(b[0]))
    least, most = at_corners(np.power, a, b)
    return np.where(one_sign, least, low), np.where(one_sign, most, high)


def even_power(a: Bounds, b: Bounds) -> Bounds:
    return at_corners(np.power, absolute(a), b)


def odd_power(a: Bounds, b: Bounds) -> Bounds:
    ends = at_corners(lambda u, p: np.copysign(np.abs(u) ** p, u), a, b)
    return _unless((a[0] <= 0) & (a[1] >= 0) & (b[0] < 0), ends)


def sin(a: Bounds) -> Bounds:
    return _wave(np.sin, a, np.pi / 2)


def cos(a: Bounds) -> Bounds:
    return _wave(np.cos, a, 0)


def tan(a: Bounds) -> Bounds:
    return _unless(absolute(cos(a))[0] == 0, (np.tan(a[0]), np.tan(a[1])))


def sinc(a: Bounds) -> Bounds:
    """sin(x)/x is even, and falls as far as its first trough, past 4.49."""
    near, far = size = absolute(a)
    low, high = divide(sin(size), size)
    top = np.where(near < 4, np.sinc(near / np.pi), high)
    bottom = np.where(far < 4.49, np.sinc(far / np.pi), np.maximum(low, -0.21724))
    return bottom, np.where((near < 4) & (far >= 4.49), np.maximum(top, 0.12838), top)


def mod(a: Bounds, b: Bounds) -> Bounds:
    first, last = np.floor(divide(a, b))
    low, high = subtract(a, multiply((first, first), b))
    least, most = np.minimum(b[0], 0), np.maximum(b[1], 0)
    return np.where(first == last, low, least), np.where(first == last, high, most)


def atan2(y: Bounds, x: Bounds) -> Bounds:
    return _unless((x[0] <= 0) & (y[0] <= 0) & (y[1] >= 0), at_corners(np.arctan2, y, x), np.pi)


def less(compare: np.ufunc) -> Rule:
    """A condition is 1 or 0, so its bounds say whether it must hold and whether it may."""
    return lambda a, b: (compare(a[1], b[0]) * 1.0, compare(a[0], b[1]) * 1.0)


def equal(a: Bounds, b: Bounds) -> Bounds:
    return multiply(less(np.less_equal)(a, b), less(np.less_equal)(b, a))


def where(condition: Bounds, a: Bounds, b: Bounds) -> Bounds:
    must, may = condition[0] > 0, condition[1] > 0
    low = np.minimum(np.where(may, a[0], np.inf), np.where(must, np.inf, b[0]))
    return low, np.maximum(np.where(may, a[1], -np.inf), np.where(must, -np.inf, b[1]))


def _wave(f: np.ufunc, a: Bounds, crest: float) -> Bounds:
    first, last = ((end - crest) / (2 * np.pi) for end in a)
    u, v = f(a[0]), f(a[1])
    low = np.where(np.floor(last - 0.5) >= first - 0.5, -1, np.minimum(u, v))
    return low, np.where(np.floor(last) >= first, 1, np.maximum(u, v))


def _unless(broken: Bools, a: Bounds, size: float = np.inf) -> Bounds:
    return np.where(broken, -size, a[0]), np.where(broken, size, a[1])
