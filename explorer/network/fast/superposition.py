"""Superpositions: sums of curves of sums of curves of one input each, as in Kolmogorov's theorem.

The inner units are evaluated once per value of their axis. Where they are staircases, most of those values
repeat, and an outer curve is looked up once per pair of distinct ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import IDENTITY, Activation
from explorer.network.fast.steps import GridPlane, steps_on_plane
from explorer.network.groups import Group, Link, Matrix
from explorer.network.steps import IRREGULAR

MOST_UNITS = 2000
"""Inner or outer. Each outer unit has a pass of its own, and the weights between them are held densely."""
LONGEST = 2048
"""How many values of an axis are taken at once."""
CHUNK = 1 << 14
MANY_CURVES = 4
"""From this many outer units, a cumulative sum is quicker than spreading each over the grid."""


class Inner(NamedTuple):
    """Units activation(w·x + b) along one axis, and their weights, shaped (outer units, these units)."""

    axis: int
    activation: Activation
    w: Floats
    b: Floats
    weights: Floats


@dataclass(frozen=True)
class Superposition:
    """Σₖ heights[:, k] · outer[k](Uₖ(x) + Vₖ(y) + biasₖ), where U and V are sums of inner units."""

    inner: list[Inner]
    outer: list[Activation]
    bias: Floats
    heights: Floats

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        for d, axis in enumerate(axes):
            if len(axis) > LONGEST:
                halves = ([*axes[:d], half, *axes[d + 1 :]] for half in np.array_split(axis, 2))
                return np.concatenate([self.on_grid(half) for half in halves], axis=d + 1)
        sides = [np.zeros((len(self.outer), len(axis))) for axis in axes]
        for d, activation, w, b, weights in self.inner:
            sides[d] += weights @ activation.overwrite(w[:, None] * axes[d] + b[:, None])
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


def _crossed(activation: Activation, u: Floats, v: Floats) -> Floats:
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
    if not any(groups[link.source].activation.curve for link in group.links):
        return None
    # An edited network shares groups with the one before it, so those that lead here are in the key.
    before = [*takewhile(lambda other: other is not group, groups.values())]
    key = before, units.tolist(), plane.varying, plane.origin.tolist()
    known = _known.get(group)
    if known is None or known[0] != key:
        known = _known[group] = key, _read(groups, group, units, plane)
    return known[1]


def _read(groups: dict[int, Group], group: Group, units: Ints, plane: GridPlane) -> Found:
    curved = [link for link in group.links if groups[link.source].activation.curve]
    behind = {link.source for each in curved for link in (each, *groups[each.source].links)}
    candidates = (groups[source] for source in sorted(behind) if groups[source].activation.curve)
    read = {g.id: steps_on_plane(g, plane) for g in candidates if _fed_by(g, {plane.inputs.id})}
    steps = {source: own for source, own in read.items() if (own.axis != IRREGULAR).all()}

    # An inner unit that feeds the group itself passes through an outer one that changes nothing.
    direct = [link for link in curved if link.source in steps]
    through = [k for k in curved if k.source not in steps and _fed_by(groups[k.source], set(steps))]
    outer = [groups[link.source] for link in through]
    counts = [each.size for each in outer] + [len(units)] * bool(direct)
    if not 0 < sum(counts) <= MOST_UNITS or sum(groups[source].size for source in steps) > MOST_UNITS:
        return None
    weights = {source: np.zeros((sum(counts), groups[source].size)) for source in steps}
    starts = np.cumsum([0, *counts]).tolist()
    for each, start in zip(outer, starts, strict=False):
        for link in each.links:
            weights[link.source][start : start + each.size] = _dense(link).T
    for link in direct:
        weights[link.source][-len(units) :] = _dense(link)[:, units].T
    inner = [
        Inner(d, groups[source].activation, w[own], b[own], weights[source][:, own])
        for source, (axis, w, b) in steps.items()
        for d in (0, 1)
        if (own := (axis == d) & weights[source].any(axis=0)).any()
    ]
    passed = len(units) * bool(direct)
    activations = [each.activation for each in outer for _ in range(each.size)] + [IDENTITY] * passed
    bias = np.concatenate([*(each.bias for each in outer), np.zeros(passed)])
    heights = np.vstack([*(_dense(link) for link in through), np.empty((0, group.size))])[:, units]
    heights = np.vstack([heights, np.eye(passed, len(units))]).T
    return Superposition(inner, activations, bias, heights), {link.source for link in (*direct, *through)}


def _fed_by(group: Group, sources: set[int]) -> bool:
    return all(link.source in sources for link in group.links)


def _dense(link: Link) -> Matrix:
    """The weights as an array in column order, which spares SciPy a conversion."""
    return link.weights if isinstance(link.weights, np.ndarray) else link.weights.toarray("F")
