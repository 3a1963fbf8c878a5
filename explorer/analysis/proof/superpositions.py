"""Sums of curves g(u(x) + v(y)), as in Kolmogorov's network, on the grid of the inner curves' knots.

Its ramps leave no gap between them, so a bound needs every cell of that grid. But u and v take few distinct
ranges, so each g is enclosed on a small table of them.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import BoxBounds, Strip, frame, grid
from explorer.arrays import Domain, Floats, Ints
from explorer.network.envelopes import EPS
from explorer.network.groups import Group, dense
from explorer.network.network import Network

MOST_CELLS = 2_000_000
MOST_ENTRIES = 100_000
"""In one curve's table."""
_GRAIN = 2.0**-24
"""Ranges of u and v are widened to multiples of this, so that those that differ by rounding become one."""


class _OuterTerm(NamedTuple):
    rows: Ints
    """For each interval of x, its row of the table, times the length of a row."""
    columns: Ints
    table: Floats
    """Shape (entries, 2, outputs): the term's centre and radius."""


@dataclass(frozen=True)
class SuperpositionCover:
    """A cover for curves of curves. It encloses only its own first boxes."""

    edges: list[Floats]
    terms: list[_OuterTerm]
    bias: Floats
    cost: float

    def boxes(self) -> BoxBounds:
        return grid([x[:-1] for x in self.edges], [x[1:] for x in self.edges])

    def enclose(self, low: Floats, high: Floats) -> Strip:
        i, j = (x.searchsorted(starts) for x, starts in zip(self.edges, low.T, strict=True))
        total = np.zeros((len(low), 2, len(self.bias)))
        for rows, columns, table in self.terms:
            total += table.take(rows[i] + columns[j], axis=0)
        centre = total[:, 0] + self.bias
        radius = total[:, 1] + (len(self.terms) + 8) * EPS * np.abs(self.bias)
        return Strip.flat(centre - radius, centre + radius, 2)


def superposition(
    network: Network, domain: Domain, layers: Layers
) -> Generator[None, None, SuperpositionCover | None]:
    inputs, *hidden, last = network.groups
    axes = {group.id: axis for group in hidden if (axis := _axis(group, inputs)) is not None}
    outer = {g.id: g for g in hidden if g.size == 1 and all(link.source in axes for link in g.links)}
    if len(domain) != 2 or not axes or last.activation.name != "identity" or last.size != network.outputs:
        return None
    if last.role != "output" or not all(
        link.source in outer and outer[link.source].activation.curve for link in last.links
    ):
        return None
    inner = [group for group in hidden if group.id in axes]
    if sum(g.size * len(g.activation.curve.knots) for g in inner if g.activation.curve) > MOST_ENTRIES:
        return None
    edges = [_edges([g for g in inner if axes[g.id] == axis], axis, *domain[axis]) for axis in range(2)]
    if len(edges[0]) * len(edges[1]) > MOST_CELLS:
        return None
    strips: dict[int, Strip] = {}
    for axis, x in enumerate(edges):
        groups = [group for group in inner if axes[group.id] == axis]
        with np.errstate(all="ignore"):
            found = layers.through(groups, np.tile(x[:-1, None], 2), np.tile(x[1:, None], 2))
        strips |= {group.id: found[group.id] for group in groups}
        yield None
    terms = []
    for link in last.links:
        group, weights = outer[link.source], dense(link.weights)[0]
        with np.errstate(all="ignore"):
            (u, rows), (v, columns) = (
                _ranges(group, {k: strips[k] for k in axes if axes[k] == axis}, len(edges[axis]) - 1)
                for axis in range(2)
            )
            if len(u) * len(v) > MOST_ENTRIES or not np.isfinite([u.sum(), v.sum()]).all():
                return None
            z = (u[:, None] + v + group.bias).reshape(-1, 2)
            doubt = 4 * EPS * (np.abs(u).max() + np.abs(v).max() + np.abs(group.bias))
            g = layers.activate(group, Strip.flat(z[:, :1] - doubt, z[:, 1:] + doubt, 2))
            middle, half = frame(g.low, g.high)
            centre = middle * weights
            radius = (half + (len(last.links) + 8) * EPS * (np.abs(middle) + half)) * np.abs(weights)
        terms.append(_OuterTerm(rows * len(v), columns, np.stack([centre, radius], axis=1)))
        yield None
    return SuperpositionCover(edges, terms, last.bias, 200 + 20 * len(terms))


def _axis(group: Group, inputs: Group) -> int | None:
    """The one input that a group of curves reads."""
    if not group.activation.curve or [link.source for link in group.links] != [inputs.id]:
        return None
    read = np.flatnonzero(dense(group.links[0].weights).any(axis=1))
    return int(read[0]) if len(read) == 1 else None


@np.errstate(all="ignore")
def _edges(groups: list[Group], axis: int, low: float, high: float) -> Floats:
    """The interval's ends and the knots between them. Knots that only rounding keeps apart count once."""
    places = [
        ((curve.knots[:, None] - group.bias) / dense(group.links[0].weights)[axis]).ravel()
        for group in groups
        if (curve := group.activation.curve)
    ]
    x, near = np.sort(np.concatenate([np.linspace(low, high, 3), *places])), 1e-12 * (high - low)
    x = x[(low + near < x) & (x < high - near)]
    return np.concatenate([[low], x[np.diff(x, prepend=low) > near], [high]])


def _ranges(group: Group, strips: dict[int, Strip], count: int) -> tuple[Floats, Ints]:
    """The distinct ranges of what these sources add to a unit's z, and which of them each interval has."""
    centre, radius = np.zeros((2, count))
    share = (sum(link.weights.shape[0] for link in group.links) + 8) * EPS
    for link in group.links:
        if link.source in strips:
            middle, half = frame(strips[link.source].low, strips[link.source].high)
            weights = dense(link.weights)[:, 0]
            centre += middle @ weights
            radius += (half + share * (np.abs(middle) + half)) @ np.abs(weights)
    ends = np.floor((centre - radius) / _GRAIN) + 1j * np.ceil((centre + radius) / _GRAIN)
    distinct, which = np.unique(ends, return_inverse=True)
    return np.column_stack([distinct.real, distinct.imag]) * _GRAIN, which
