"""Superpositions: sums of curves of sums of curves of one input each, as in Kolmogorov's theorem.

The inner units are evaluated once per value of their axis. Where they are staircases, most of those values
repeat, and an outer curve is looked up once per pair of distinct ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import IDENTITY, Activation
from explorer.network.groups import Group, Link, Matrix
from explorer.network.steps import IRREGULAR, Plane, read_steps

MOST_UNITS = 2000
"""Inner or outer. Each outer unit has a pass of its own, and the weights between them are held densely."""
LONGEST = 2048
"""How many values of an axis are taken at once."""
CHUNK = 1 << 14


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
        total = np.zeros((len(self.heights), *map(len, axes)))
        for activation, heights, (u, rows), (v, columns) in zip(
            self.outer, self.heights.T, *map(_runs, sides), strict=True
        ):
            step = max(1, CHUNK // len(v))
            values = np.empty((len(u), len(v)))
            for first in range(0, len(u), step):
                part = slice(first, first + step)
                values[part] = activation.overwrite(np.add(u[part, None], v, out=values[part]))
            for k in heights.nonzero()[0]:
                scaled = values * heights[k]
                scaled = scaled if len(v) == len(columns) else scaled.take(columns, axis=1, mode="clip")
                total[k] += scaled if len(u) == len(rows) else scaled.take(rows, axis=0, mode="clip")
        return total


def _runs(values: Floats) -> list[tuple[Floats, Ints]]:
    """For each row, the value of each run of equal ones, and the run that each place is in."""
    new = np.ones(values.shape, bool)
    np.not_equal(values[:, 1:], values[:, :-1], out=new[:, 1:])
    return [(row[own], run) for row, own, run in zip(values, new, new.cumsum(axis=1) - 1, strict=True)]


def read_superposition(
    groups: dict[int, Group], group: Group, units: Ints, plane: Plane
) -> tuple[Superposition, set[int]] | None:
    """What these units of a group get from inner or outer curves, and the ids of the sources that covers."""
    curved = [link for link in group.links if groups[link.source].activation.curve]
    behind = {link.source for each in curved for link in (each, *groups[each.source].links)}
    candidates = (groups[source] for source in sorted(behind) if groups[source].activation.curve)
    read = {g.id: read_steps(g, plane) for g in candidates if _fed_by(g, {plane.inputs.id})}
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
    return link.weights if isinstance(link.weights, np.ndarray) else link.weights.toarray()
