"""The steps and the corners of sealed towers."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.envelopes import EPS, LIBM

REACH = 30.0
TAIL = 1e-13
"""Above σ(−REACH): how far a step can be from 0 or 1 outside its window."""


class StepUnits(NamedTuple):
    """σ(w·x + b), or if they are `hard`, 1 where w·x + b ≥ 0. No w is zero."""

    w: Floats
    b: Floats
    hard: bool

    @property
    def walls(self) -> Floats:
        return -self.b / self.w

    def windows(self) -> tuple[Floats, Floats]:
        """The steps' starts and stops.

        Each has saturated up to its start, and again from its stop on. Both are made to ascend.
        """
        reach = (0 if self.hard else REACH) / np.abs(self.w) * (1 + 8 * EPS) + 8 * EPS * np.abs(self.walls)
        reach += 1e-300 / np.minimum(np.abs(self.w), 1)
        start, stop = self.walls - reach, self.walls + reach
        return np.minimum.accumulate(start[::-1])[::-1], np.maximum.accumulate(stop)

    def z(self, which: Ints, x: Floats) -> tuple[Floats, Floats]:
        """And its rounding error. A hard step fires where z does as it is rounded, so it has none."""
        product, b = self.w[which] * x, self.b[which]
        return product + b, (0 if self.hard else 2 * EPS) * (np.abs(product) + np.abs(b))


def distinct(w: Floats, b: Floats, hard: bool) -> tuple[StepUnits, Ints]:
    """The different steps among these from left to right, and which of them each is."""
    order = np.lexsort((-b, w, -b / w))
    new = np.append(True, (np.diff(w[order]) != 0) | (np.diff(b[order]) != 0))
    which = np.empty(len(w), int)
    which[order] = new.cumsum() - 1
    return StepUnits(w[order[new]], b[order[new]], hard), which


class Gate(NamedTuple):
    """The unit σ(α·u + β·v + bias)."""

    alpha: float
    beta: float
    bias: float

    def __call__(self, u: Floats, v: Floats) -> Floats:
        """Shapes (p, n) and (q, n) → (p, q, n)."""
        z = np.exp(-self.bias - self.alpha * u)[:, None] * np.exp(-self.beta * v)
        z += 1
        return np.reciprocal(z, out=z)

    @property
    def rounding(self) -> float:
        """Of one value. It also covers the rounding of u and v."""
        return 2 * LIBM * (1 + self.alpha + self.beta - self.bias)

    @property
    def levels(self) -> Floats:
        """At u and v of 0 or 1."""
        return self(*np.array([[[0.0], [1.0]]] * 2))[..., 0]
