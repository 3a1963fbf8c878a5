"""Sums of corners g(u, v, …) = σ(αu + βv + … + bias) that stand anywhere, as those of sealed towers do.

Put the steps along x in order, 1 = u₀ ≥ u₁ ≥ … ≥ uₚ₊₁ = 0, and likewise along every axis. Summation by parts
turns the sum into Σ height·mass over the blocks between those steps. The heights are the weights' cumulative
sums, and a block's mass is g's mixed difference over [uₐ₊₁, uₐ] × [vᵦ₊₁, vᵦ] × …. Only the few steps that
change near a point make blocks with any mass there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Floats, Ints, distinct_columns
from explorer.network.activations import SIGMOID, Activation
from explorer.network.envelopes import EPS, LIBM
from explorer.network.fast.corner_tree import Leaves, Windows, leaves, merged
from explorer.network.fast.profiles import Profiles

REACH = 30.0
TAIL = 1e-13
"""Above σ(−REACH): how far a step can be from 0 or 1 outside its window."""
MOST_GAIN = 300
"""Of a crossing's weights and bias, so that its exponentials stay finite."""
OFF = -15
"""A crossing counts as off below this z."""


class StepUnits(NamedTuple):
    """σ(w·x + b), or if they are `hard`, 1 where w·x + b ≥ 0. No w is zero."""

    w: Floats
    b: Floats
    hard: bool

    @property
    def walls(self) -> Floats:
        return -self.b / self.w

    def windows(self, before: float = REACH, after: float = REACH) -> tuple[Floats, Floats]:
        """The steps' starts and stops, so far in |z| from their walls.

        Each has saturated up to its start, and again from its stop on. Both are made to ascend.
        """
        reach = np.array([[before], [after]]) * (0 if self.hard else 1 + 8 * EPS) / np.abs(self.w)
        reach += 8 * EPS * np.abs(self.walls) + 1e-300 / np.minimum(np.abs(self.w), 1)
        start, stop = self.walls - reach[0], self.walls + reach[1]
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
    """The unit σ(α·u + β·v + … + bias), whose gains α, β, … are positive."""

    gains: tuple[float, ...]
    bias: float

    def __call__(self, sides: Sequence[Floats]) -> Floats:
        """Shapes (p, n), (q, n), … → (p, q, …, n)."""
        z: Floats = np.full(sides[0].shape[-1], np.exp(-self.bias))
        for gain, u in zip(self.gains, sides, strict=True):
            z = z[..., None, :] * np.exp(-gain * u)
        z += 1
        return np.reciprocal(z, out=z)

    def masses(self, sides: Sequence[Floats]) -> Floats:
        """The mixed differences between neighbours along every side, each of which descends."""
        values = self(sides)
        for axis in range(len(sides)):
            values = np.diff(values, axis=axis)
        return -values if len(sides) % 2 else values

    @property
    def rounding(self) -> float:
        """Of one value. It also covers the rounding of u, v, …."""
        return len(self.gains) * LIBM * (1 + sum(self.gains) - self.bias)

    @property
    def on(self) -> float:
        """z where all its steps are on."""
        return sum(self.gains) + self.bias

    @property
    def off(self) -> float:
        """The greatest z where one of its steps is off."""
        return self.on - min(self.gains)

    @property
    def onset(self) -> float:
        """The |z| before its wall at which a step moves this unit as little as it does at REACH after."""
        # While gain·u ≤ 1, the unit's slope is below e^(off + 1).
        return min(max(REACH + self.off + 1, log(max(self.gains)), 0), REACH)

    def leftover(self, ij: Ints, weights: Floats) -> Floats:
        """A bound on the terms that summation by parts leaves out, in which a step is off.

        The weights cancel along every line of a sealed tower's corners, and so do those terms.
        """
        lines = (merged(distinct_columns(np.delete(ij, d, axis=0))[1], weights) for d in range(len(ij)))
        along: Floats = np.sum([np.abs(sums).sum(axis=0) + rounding for sums, rounding in lines], axis=0)
        return 2 ** (len(ij) - 1) * np.exp(self.off) * along


@dataclass(frozen=True)
class CornerSum:
    gate: Gate
    steps: list[StepUnits]
    windows: Windows
    leaves: Leaves

    @property
    def cost(self) -> float:
        """About how many blocks a point takes, with the search for its leaf."""
        return 50 + float(np.prod(2 + changing_steps(self.steps, self.windows)))

    def at(self, points: Floats) -> Floats:
        """Shape (axes, n) → (sums, n)."""
        total, x = np.empty((self.leaves.table.shape[1], points.shape[1])), points.T
        for box, changing, heights in self.leaves.blocks(self.leaves.find(x), x, x, self.windows):
            sides = [
                np.vstack([np.ones(len(box)), SIGMOID(own.z(some, along[box])[0]), np.zeros(len(box))])
                for own, some, along in zip(self.steps, changing, points, strict=True)
            ]
            masses = self.gate.masses(sides).reshape(-1, len(box))
            total[:, box] = np.einsum("kb,kbs->sb", masses, heights.reshape(len(masses), len(box), -1))
        return total


def changing_steps(steps: Sequence[StepUnits], windows: Windows) -> Floats:
    """For each axis, how many steps change at a wall, on average."""
    pairs = zip(steps, windows, strict=True)
    return np.array([np.mean(a.searchsorted(own.walls) - b.searchsorted(own.walls)) for own, (a, b) in pairs])


def read_corners(
    activation: Activation, profiles: Sequence[Profiles], bias: Floats, heights: Floats
) -> tuple[CornerSum, Bools] | None:
    """The sum of those of these units that are alike but for their walls, if most are; and which they are."""
    if activation != SIGMOID or any(own.activations[0] != SIGMOID for own in profiles):
        return None
    traits = np.array([bias, *(own.a[0] for own in profiles), *(own.w[0] for own in profiles)])
    usual = np.median(traits[:, :: 1 + len(bias) // 101], axis=1)
    fits = (traits == usual[:, None]).all(axis=0) & ~np.any(
        [own.a[1:].any(axis=0) for own in profiles], axis=0
    )
    gate = Gate(tuple(usual[1 : 1 + len(profiles)].tolist()), float(usual[0]))
    if not (usual[1:].min() > 1e-100 and max(*gate.gains, -gate.bias) < MOST_GAIN and gate.off < OFF):
        return None
    if 2 * np.count_nonzero(fits) <= len(bias):
        return None
    steps, places = zip(*(distinct(own.w[0, fits], own.b[0, fits], False) for own in profiles), strict=True)
    ij, weights, windows = np.array(places), heights.T[fits], [own.windows(gate.onset) for own in steps]
    found = leaves(ij + 1, weights, windows, ((-inf, inf),) * len(ij), True)
    if (
        not found
        or (gate.leftover(ij, weights) > 1e-7 * np.exp(min(gate.on, 0)) * np.ptp(found.table, axis=0)).any()
    ):
        return None
    return CornerSum(gate, list(steps), windows, found), fits
