"""A target drawn by hand."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from explorer.arrays import Domain, Floats, Function, Interval, Ints
from explorer.enclosures import EPSILON, UNDERFLOW, Bounds, Enclosure, outward
from explorer.errors import InputError
from explorer.targets.domain import FARTHEST
from explorer.targets.drawn import DrawnTarget

MOST_POINTS = 20_000
TRACED = 513
"""The points at which a formula is traced, when a part of it is first drawn over."""


class Sketch(DrawnTarget, frozen=True, tag="sketch"):
    """A function of the first input: straight between its points, and level beyond its ends."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    inputs = 1

    def __post_init__(self) -> None:
        if not 2 <= len(self.x) == len(self.y) <= MOST_POINTS:
            raise InputError(f"A sketch needs from 2 to {MOST_POINTS:,} points, each with an x and a y.")
        knots = _knots(self)
        if not (abs(knots) <= FARTHEST).all():
            raise InputError("A sketch's points must be numbers within ±1e100.")
        if (np.diff(knots[0]) <= 0).any():
            raise InputError("A sketch's points must run from left to right.")

    @classmethod
    def tracing(cls, target: Function | None, interval: Interval) -> "Sketch":
        """Follows a target with one input and one output; without one, zero."""
        if isinstance(target, Sketch):
            return target
        x = np.linspace(*interval, TRACED)
        y = target.on_grid(x)[:, 0] if target else np.zeros(TRACED)
        return cls(tuple(x.tolist()), tuple(y.tolist()))

    def stroked(self, start: Sequence[float], end: Sequence[float]) -> "Sketch":
        """With a straight stroke in place of all that lay above or below it."""
        x = _knots(self)[0]
        # A stroke straight up or down leaves only its end.
        xs, ys = zip(*sorted({start[0]: start[1], end[0]: end[1]}.items()), strict=True)
        left, right = np.searchsorted(x, xs[0]), np.searchsorted(x, xs[-1], side="right")
        return Sketch(self.x[:left] + xs + self.x[right:], self.y[:left] + ys + self.y[right:])

    @property
    def text(self) -> str:
        return f"a sketch of {len(self.x):,} points"

    def evaluate(self, inputs: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
        x, y = _knots(self)
        return np.broadcast_to(np.interp(inputs[0], x, y), shape)[..., None].copy()

    def bounds(self, low: Floats, high: Floats) -> Bounds:
        """Its least and greatest value in each box, rounded outwards."""
        x, y = _knots(self)
        ends = np.stack([low[:, 0], high[:, 0]])
        after = np.searchsorted(x, ends, side="right")
        left, right = np.maximum(after - 1, 0), np.minimum(after, len(x) - 1)
        # By the share of the way along, since a slope can overflow.
        share = (ends - x[left]) / np.where(left < right, x[right] - x[left], np.inf)
        values = y[left] + share * (y[right] - y[left])
        slack = 8 * EPSILON * (np.abs(y[left]) + np.abs(y[right])) + UNDERFLOW
        least, most = _extremes(_tables(self)[0], after[0], after[1])
        least = np.minimum(least, (values - slack).min(axis=0))
        return least[:, None], np.maximum(most, (values + slack).max(axis=0))[:, None]

    def enclose(self, low: Floats, high: Floats) -> Enclosure:
        x = _knots(self)[0]
        first = np.searchsorted(x, low[:, 0], side="right")
        last = np.maximum(np.searchsorted(x, high[:, 0]), first)
        least, most = np.zeros((2, len(low), 1, low.shape[1]))
        with np.errstate(all="ignore"):
            least[:, 0, 0], most[:, 0, 0] = outward(_extremes(_tables(self)[1], first, last + 1), 4 * EPSILON)
        return Enclosure(*self.bounds(low, high), least, most)

    def check(self, domain: Domain) -> None:
        """It is defined and bounded everywhere."""


@lru_cache(maxsize=4)
def _knots(sketch: Sketch) -> Floats:
    return np.array([sketch.x, sketch.y], float)


@lru_cache(maxsize=2)
def _tables(sketch: Sketch) -> tuple[Floats, Floats]:
    """For its heights, and for its slopes with the level ones beyond its ends."""
    x, y = _knots(sketch)
    with np.errstate(over="ignore"):
        return _sparse_table(y), _sparse_table(np.pad(np.diff(y) / np.diff(x), 1))


def _sparse_table(values: Floats) -> Floats:
    """At [level, k], the least of the 2^level values from k on, and the least of their negatives."""
    levels = [np.stack([values, -values], axis=1)]
    for level in range(len(values).bit_length() - 1):
        levels.append(np.minimum(levels[-1], np.roll(levels[-1], -(2**level), axis=0)))
    return np.stack(levels)


def _extremes(table: Floats, start: Ints, stop: Ints) -> Bounds:
    """The least and greatest of each values[start:stop], from two runs that cover it."""
    some = start < stop
    start, stop = start * some, np.where(some, stop, 1)
    level = np.frexp(stop - start)[1] - 1
    least = np.minimum(table[level, start], table[level, stop - 2**level])
    return np.where(some, least[:, 0], np.inf), np.where(some, -least[:, 1], -np.inf)
