"""Interval arithmetic that allows for rounding, shared by targets and networks.

Overflow and 0·inf are expected here, so run it under `np.errstate(all="ignore")`.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.arrays import Floats

Bounds: TypeAlias = tuple[Floats, Floats]
"""The low ends and the high ends."""

EPSILON = float(np.finfo(float).eps)
"""Covers the relative error of one +, −, ×, ÷ or square root."""
LIBRARY = 16 * EPSILON
"""Covers a few library functions in a row. NumPy's are within 4 units in the last place."""
UNDERFLOW = 1e-300
"""Covers a result that was too small to keep its digits."""
_HUGE = float(np.finfo(float).max)


class Enclosure(NamedTuple):
    """What a function can do on each of n boxes."""

    low: Floats
    """Shape (n, outputs), as is `high`."""
    high: Floats
    least_slope: Floats
    """Shape (n, outputs, inputs), as is `most_slope`. Between any two points p and q of a box,
    f(p) − f(q) = s · (p − q) for some s in this range. It is ±inf where f may jump or is not Lipschitz."""
    most_slope: Floats


def outward(a: Bounds, share: float = EPSILON, least: float = UNDERFLOW) -> Bounds:
    """Widen each end by a share of its size, and by `least`. NaN says nothing, so it becomes ±inf."""
    # An end that overflowed stands for a finite number.
    low, high = np.minimum(a[0], _HUGE), np.maximum(a[1], -_HUGE)
    return (
        np.fmax(low - (np.abs(low) * share + least), -np.inf),
        np.fmin(high + (np.abs(high) * share + least), np.inf),
    )


def at_corners(f: Callable[..., Floats], a: Bounds, b: Bounds) -> Bounds:
    """For a function that is monotonic in each argument, not rounded. Corners such as 0·inf are left out."""
    corners = [f(u, v) for u in _distinct(a) for v in _distinct(b)]
    return reduce(np.fmin, corners), reduce(np.fmax, corners)


def plus(a: Bounds, b: Bounds) -> Bounds:
    return outward((a[0] + b[0], a[1] + b[1]), least=0)  # Sums do not underflow.


def minus(a: Bounds, b: Bounds) -> Bounds:
    return outward((a[0] - b[1], a[1] - b[0]), least=0)


def times(a: Bounds, b: Bounds) -> Bounds:
    return outward(at_corners(np.multiply, a, b))


def meet(a: Bounds, b: Bounds) -> Bounds:
    """What two enclosures of the same thing have in common."""
    return np.fmax(a[0], b[0]), np.fmin(a[1], b[1])


def mean_value(centre: Bounds, slopes: Bounds, offsets: Bounds) -> Bounds:
    """The values on boxes, whose excess shrinks with the square of their width.

    `centre` encloses the value at a point of each box, (n, outputs); `slopes` are as in an Enclosure; and
    `offsets` are the box's ends less that point, (n, inputs).
    """
    low, high = times(slopes, (offsets[0][:, None], offsets[1][:, None]))
    # The terms of each sum have one sign, so its error is a share of its size.
    return plus(centre, outward((low.sum(axis=2), high.sum(axis=2)), low.shape[2] * EPSILON))


def _distinct(a: Bounds) -> tuple[Floats, ...]:
    return a[:1] if a[0] is a[1] else a
