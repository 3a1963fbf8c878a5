"""Superpositions: sums of curves of sums of curves of one input each, as in Kolmogorov's theorem.

The inner units are evaluated once per value of their axis. Where they are staircases, most of those values
repeat, and an outer curve is looked up once per pair of distinct ones. A curve may be one unit's
activation, or be made of ordinary units: sigmoids that have the same weights and differ only in their biases.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from explorer.arrays import Floats, Ints
from explorer.network.activations import IDENTITY, SIGMOID, Activation
from explorer.network.curves import SigmoidSum
from explorer.network.fast.steps import GridPlane, steps_on_plane
from explorer.network.groups import Group, Matrix
from explorer.network.steps import IRREGULAR

MOST_UNITS = 4000
"""Inner or outer. Each outer unit has a pass of its own, and the weights between them are held densely."""
LONGEST = 2048
"""How many values of an axis are taken at once."""
CHUNK = 1 << 14
FEWEST_ALIKE = 8
"""How many sigmoids must make a curve, on average."""
MANY_CURVES = 4
"""From this many outer units, a cumulative sum is quicker than spreading each over the grid."""


class Inner(NamedTuple):
    """Units activation(w·x + b) along one axis, and their weights, shaped (outer units, these units)."""

    axis: int
    activation: Activation
    w: Floats
    b: Floats
    weights: Floats

    def at(self, x: Floats) -> Floats:
        """What they add to each outer unit's sum: shape (outer units, len(x))."""
        return self.weights @ self.activation.overwrite(self.w[:, None] * x + self.b[:, None])


@dataclass(frozen=True)
class Superposition:
    """Σₖ heights[:, k] · outer[k](Uₖ(x) + Vₖ(y) + … + biasₖ), where U and V are sums of inner units."""

    inner: list[Inner]
    outer: list[Activation | SigmoidSum]
    bias: Floats
    heights: Floats

    @property
    def cost(self) -> float:
        """About how many units' worth of work a scattered point takes."""
        return sum(len(each.w) for each in self.inner) + 8 * len(self.outer)

    def at(self, points: Floats) -> Floats:
        """Shape (axes, n) → (sums, n)."""
        total, step = np.empty((len(self.heights), points.shape[1])), max(16 * CHUNK // int(self.cost), 64)
        for start in range(0, points.shape[1], step):
            part = points[:, start : start + step]
            z = np.repeat(self.bias[:, None], part.shape[1], axis=1)
            for each in self.inner:
                z += each.at(part[each.axis])
            values = [curve.overwrite(row) for curve, row in zip(self.outer, z, strict=True)]
            total[:, start : start + step] = self.heights @ values
        return total

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        for d, axis in enumerate(axes):
            if len(axis) > LONGEST:
                halves = ([*axes[:d], half, *axes[d + 1 :]] for half in np.array_split(axis, 2))
                return np.concatenate([self.on_grid(half) for half in halves], axis=d + 1)
        sides = [np.zeros((len(self.outer), len(axis))) for axis in axes]
        for each in self.inner:
            sides[each.axis] += each.at(axes[each.axis])
        sides[0] += self.bias[:, None]
        shape = len(self.heights), *map(len, axes)
        total, changes = np.zeros(shape), None
        for activation, heights, across, along in zip(
            self.outer, self.heights.T, *map(_runs, sides), strict=True
        ):
            values = _crossed(activation, across.value, along.value)
            if len(self.outer) >= MANY_CURVES and 3 * values.size < total[0].size:
                # Each run's corner takes a mixed difference, and one cumulative sum spreads them all.
                changes = np.zeros(shape) if changes is None else changes
                corners = np.add.outer(across.start * shape[2], along.start).ravel()
                values = _mixed_differences(values)
                for k in heights.nonzero()[0]:
                    np.add.at(changes[k].ravel(), corners, values * heights[k])
            else:
                values = across.spread(along.spread(values, 1), 0)
                for k in heights.nonzero()[0]:
                    total[k] += values * heights[k]
        if changes is not None:
            for above, row in pairwise(changes.swapaxes(0, 1)):  # quicker than cumsum, across rows
                row += above
            total += changes.cumsum(axis=2, out=changes)
        return total


class _ValueRuns(NamedTuple):
    """Of equal values along an axis."""

    value: Floats
    start: Ints
    samples: int

    def spread(self, values: Floats, axis: int) -> Floats:
        """From one value for each run to one for each sample."""
        if len(self.start) == self.samples:
            return values
        return values.repeat(np.append(self.start[1:], self.samples) - self.start, axis)


def _runs(values: Floats) -> list[_ValueRuns]:
    new = np.ones(values.shape, bool)
    np.not_equal(values[:, 1:], values[:, :-1], out=new[:, 1:])
    return [_ValueRuns(row[own], own.nonzero()[0], len(row)) for row, own in zip(values, new, strict=True)]


def _crossed(activation: Activation | SigmoidSum, u: Floats, v: Floats) -> Floats:
    """activation(u + v) for every pair, in chunks that fit the cache. It must work in place, as curves do."""
    z, step = np.add.outer(u, v), max(1, CHUNK // len(v))
    for first in range(0, len(u), step):
        activation.overwrite(z[first : first + step])
    return z


def _mixed_differences(values: Floats) -> Floats:
    """Flat, and with zeros before the first row and column."""
    down = values.copy()
    down[1:] -= values[:-1]
    np.subtract(down.ravel()[1:], down.ravel()[:-1], out=values.ravel()[1:])
    values[:, 0] = down[:, 0]
    return values.ravel()


Found: TypeAlias = tuple[Superposition, set[int]] | None
_known: WeakKeyDictionary[Group, tuple[object, Found]] = WeakKeyDictionary()


def read_superposition(groups: dict[int, Group], group: Group, units: Ints, plane: GridPlane) -> Found:
    """What these units of a group get from inner or outer curves, and the ids of the sources that covers."""
    sources = (groups[link.source] for link in group.links)
    # A curve that is one unit gains only from a grid of two axes.
    if not any(_may_be_curves(g) for g in sources if len(plane.varying) == 2 or not g.activation.curve):
        return None
    # An edited network shares groups with the one before it, so those that lead here are in the key.
    before = [*takewhile(lambda other: other is not group, groups.values())]
    key = before, units.tolist(), plane.varying, plane.origin.tolist()
    known = _known.get(group)
    if known is None or known[0] != key:
        known = _known[group] = key, _read(groups, group, units, plane)
    return known[1]


def _may_be_curves(group: Group) -> bool:
    """A quick test. Of sigmoids, it compares a few pairs of neighbours."""
    if group.activation != SIGMOID or group.size < 2 * FEWEST_ALIKE or len(group.links) != 1:
        return bool(group.activation.curve)
    weights = group.links[0].weights
    if isinstance(weights, np.ndarray):
        return any(np.array_equal(weights[:, k], weights[:, k + 1]) for k in (0, group.size // 3))
    ends = (weights.indptr[k : k + 3] for k in (0, group.size // 3))
    return any(np.array_equal(weights.indices[a:b], weights.indices[b:c]) for a, b, c in ends)


def find_alike(weights: Matrix) -> Ints:
    """The first unit of each run of units that have the same weights."""
    columns: Matrix = sparse.csc_array(weights)
    return np.append(0, 1 + np.flatnonzero(np.diff((columns[:, 1:] != columns[:, :-1]).indptr)))


class _Outer(NamedTuple):
    """The outer curves that one group makes."""

    group: Group
    units: Ints
    """For each curve, a unit that has its weights."""
    curves: list[Activation | SigmoidSum]
    bias: Floats
    heights: Floats
    """Shape (curves, sums)."""


def _read_outer(group: Group, heights: Floats) -> _Outer | None:
    """Each unit is a curve, or else each run of sigmoids with the same weights is one for every sum."""
    if group.activation.curve:
        return _Outer(group, np.arange(group.size), [group.activation] * group.size, group.bias, heights)
    starts, sums = find_alike(group.links[0].weights), heights.shape[1]
    if FEWEST_ALIKE * len(starts) > group.size or sums * len(starts) > MOST_UNITS:
        return None
    curves: list[Activation | SigmoidSum] = []
    for start, stop in pairwise([*starts, group.size]):
        order = start + np.argsort(-group.bias[start:stop])
        curves += [SigmoidSum(-group.bias[order], own) for own in heights[order].T]
    chosen = np.tile(np.eye(sums), (len(starts), 1))
    return _Outer(group, starts.repeat(sums), curves, np.zeros(len(curves)), chosen)


def _read(groups: dict[int, Group], group: Group, units: Ints, plane: GridPlane) -> Found:
    curved = [link for link in group.links if _may_be_curves(groups[link.source])]
    behind = {link.source for each in curved for link in (each, *groups[each.source].links)}
    candidates = (
        g for source in sorted(behind) if (g := groups[source]).activation.curve or g.activation == SIGMOID
    )
    few = (g for g in candidates if g.size <= MOST_UNITS and _fed_by(g, {plane.inputs.id}))
    read = {g.id: steps_on_plane(g, plane) for g in few}
    steps = {source: own for source, own in read.items() if (own.axis != IRREGULAR).all()}

    # An inner unit that feeds the group itself passes through an outer one that changes nothing.
    direct = [link for link in curved if link.source in steps and groups[link.source].activation.curve]
    through = [k for k in curved if k.source not in steps and _fed_by(groups[k.source], set(steps))]
    outer = [
        one for link in through if (one := _read_outer(groups[link.source], _dense(link.weights)[:, units]))
    ]
    counts = [len(each.units) for each in outer] + [len(units)] * bool(direct)
    if not 0 < sum(counts) <= MOST_UNITS or sum(groups[source].size for source in steps) > MOST_UNITS:
        return None
    weights = {source: np.zeros((sum(counts), groups[source].size)) for source in steps}
    for each, (start, stop) in zip(outer, pairwise(np.cumsum([0, *counts]).tolist()), strict=False):
        for link in each.group.links:
            chosen = link.weights if each.group.activation.curve else link.weights[:, each.units]
            weights[link.source][start:stop] = _dense(chosen).T
    for link in direct:
        weights[link.source][-len(units) :] = _dense(link.weights)[:, units].T
    inner = [
        Inner(d, groups[source].activation, w[own], b[own], weights[source][:, own])
        for source, (axis, w, b) in steps.items()
        for d in range(max(len(plane.varying), 2))
        if (own := (axis == d) & weights[source].any(axis=0)).any()
    ]
    passed = len(units) * bool(direct)
    curves = [curve for each in outer for curve in each.curves] + [IDENTITY] * passed
    bias = np.concatenate([*(each.bias for each in outer), np.zeros(passed)])
    heights = np.vstack([*(each.heights for each in outer), np.eye(passed, len(units))]).T
    covered = {link.source for link in direct} | {each.group.id for each in outer}
    return Superposition(inner, curves, bias, heights), covered


def _fed_by(group: Group, sources: set[int]) -> bool:
    return all(link.source in sources for link in group.links)


def _dense(weights: Matrix) -> Matrix:
    """The weights as an array in column order, which spares SciPy a conversion."""
    return weights if isinstance(weights, np.ndarray) else weights.toarray("F")
