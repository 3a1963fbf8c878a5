"""Sums of curves g(u(x) + v(y) + …), as in Kolmogorov's network, on the grid of the inner curves' knots.

Its ramps leave no gap between them, so a bound needs every cell of that grid. But u and v take few distinct
ranges, so each g is enclosed on a small table of them. Curves that are made of sigmoid neurons have no knots,
and their grid is cut between the first layer's walls.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from math import prod
from operator import iadd
from typing import NamedTuple

import numpy as np

from explorer.analysis.grids import middles
from explorer.analysis.proof.curves import Extremes
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import BoxBounds, Strip, frame, grid
from explorer.arrays import Domain, Floats, Ints
from explorer.network.envelopes import EPS
from explorer.network.fast.superposition import FEWEST_ALIKE, find_alike
from explorer.network.groups import Group, dense
from explorer.network.network import Network

MOST_CELLS = 2_000_000
MOST_ENTRIES = 100_000
"""In one curve's table."""
_GRAIN = 2.0**-24
"""Ranges of u and v are widened to multiples of this, so that those that differ by rounding become one."""
_PAST = 7.5
"""So far from its edge, a sigmoid counts as up or down, and its tail is allowed for."""


@dataclass(frozen=True)
class _GridCover:
    """A cover that encloses only its own first boxes, which are the cells between these edges."""

    edges: list[Floats]
    bias: Floats
    cost: float

    def boxes(self) -> BoxBounds:
        return grid([x[:-1] for x in self.edges], [x[1:] for x in self.edges])

    def cells(self, low: Floats) -> list[Ints]:
        """For each axis, the interval that each box has."""
        return [x.searchsorted(starts) for x, starts in zip(self.edges, low.T, strict=True)]


class _OuterTerm(NamedTuple):
    offsets: list[Ints]
    """For each interval of each axis, what it adds to the index into the table."""
    table: Floats
    """Shape (entries, 2, outputs): the term's centre and radius."""


@dataclass(frozen=True)
class SuperpositionCover(_GridCover):
    """A cover for curves of curves."""

    terms: list[_OuterTerm]

    def enclose(self, low: Floats, high: Floats) -> Strip:
        cells = self.cells(low)
        total = np.zeros((len(low), 2, len(self.bias)))
        for offsets, table in self.terms:
            total += table.take(reduce(iadd, map(np.take, offsets, cells)), axis=0)
        centre = total[:, 0] + self.bias
        radius = total[:, 1] + (len(self.terms) + 8) * EPS * np.abs(self.bias)
        return Strip.flat(centre - radius, centre + radius, len(cells))


def superposition(
    network: Network, domain: Domain, layers: Layers
) -> Generator[None, None, SuperpositionCover | None]:
    inputs, *hidden, last = network.groups
    axes = {group.id: axis for group in hidden if (axis := _axis(group, inputs)) is not None}
    outer = {g.id: g for g in hidden if g.size == 1 and all(link.source in axes for link in g.links)}
    if not axes or last.activation.name != "identity" or last.size != network.outputs:
        return None
    if last.role != "output" or not all(
        link.source in outer and outer[link.source].activation.curve for link in last.links
    ):
        return None
    inner = [group for group in hidden if group.id in axes]
    if sum(g.size * len(g.activation.curve.knots) for g in inner if g.activation.curve) > MOST_ENTRIES:
        return None
    count = len(domain)
    edges = [_edges([g for g in inner if axes[g.id] == axis], axis, *domain[axis]) for axis in range(count)]
    if prod(map(len, edges)) > MOST_CELLS:
        return None
    strips: dict[int, Strip] = {}
    for axis, x in enumerate(edges):
        groups = [group for group in inner if axes[group.id] == axis]
        with np.errstate(all="ignore"):
            found = layers.through(groups, np.tile(x[:-1, None], count), np.tile(x[1:, None], count))
        strips |= {group.id: found[group.id] for group in groups}
        yield None
    terms = []
    for link in last.links:
        group, weights = outer[link.source], dense(link.weights)[0]
        with np.errstate(all="ignore"):
            z, size, offsets = np.zeros((1, 2)), np.abs(group.bias), []
            for axis in range(count):
                u, which = _ranges(
                    group, {k: strips[k] for k in axes if axes[k] == axis}, len(edges[axis]) - 1
                )
                if len(z) * len(u) > MOST_ENTRIES or not np.isfinite(u.sum()):
                    return None
                offsets.append(which * len(z))
                z, size = (u[:, None] + z).reshape(-1, 2), size + np.abs(u).max()
            z, doubt = z + group.bias, (2 + count) * EPS * size
            g = layers.activate(group, Strip.flat(z[:, :1] - doubt, z[:, 1:] + doubt, count))
            middle, half = frame(g.low, g.high)
            centre = middle * weights
            radius = (half + (len(last.links) + 8) * EPS * (np.abs(middle) + half)) * np.abs(weights)
        terms.append(_OuterTerm(offsets, np.stack([centre, radius], axis=1)))
        yield None
    return SuperpositionCover(edges, last.bias, (100 + 10 * len(terms)) * count, terms)


class _SigmoidTerm(NamedTuple):
    """Σₖ hₖ·σ(z − edgeₖ) for one output. It is a weighted mean of the levels between the steps."""

    spans: list[Floats]
    """For each interval of each axis, the least and the most that it adds to z: shape (2, intervals)."""
    edges: Floats
    levels: Extremes
    doubt: float
    output: int


@dataclass(frozen=True)
class SigmoidCurvesCover(_GridCover):
    """A cover for curves of curves that two layers of sigmoids make."""

    terms: list[_SigmoidTerm]

    def enclose(self, low: Floats, high: Floats) -> Strip:
        cells = self.cells(low)
        ends = np.zeros((2, len(self.bias), len(low)))
        for spans, edges, levels, doubt, output in self.terms:
            a, b = reduce(iadd, (span.take(own, axis=1) for span, own in zip(spans, cells, strict=True)))
            least, most = levels.over(edges.searchsorted(a - _PAST), edges.searchsorted(b + _PAST) + 1)
            ends[:, output] += least - doubt, most + doubt
        slack = (len(self.terms) + 8) * EPS * np.abs(self.bias)
        return Strip.flat(ends[0].T + self.bias - slack, ends[1].T + self.bias + slack, len(cells))


def sigmoid_curves(
    network: Network, domain: Domain, layers: Layers
) -> Generator[None, None, SigmoidCurvesCover | None]:
    """For a chain whose first layer is steps along the axes, and whose second has long runs of like units."""
    groups, count = network.groups, len(domain)
    chain = all([link.source for link in b.links] == [a.id] for a, b in pairwise(groups))
    kinds = [(group.role, group.activation.name) for group in groups[1:]]
    if not chain or count < 2 or kinds != [*[("hidden", "sigmoid")] * 2, ("output", "identity")]:
        return None
    _, inner, outer, last = groups
    starts, slopes = find_alike(outer.links[0].weights), dense(inner.links[0].weights)
    if FEWEST_ALIKE * len(starts) > outer.size or (np.count_nonzero(slopes, axis=0) != 1).any():
        return None
    edges = [
        _between_walls(-inner.bias[w != 0] / w[w != 0], *side) for w, side in zip(slopes, domain, strict=True)
    ]
    if prod(map(len, edges)) > MOST_CELLS or inner.size * max(map(len, edges)) > MOST_CELLS:
        return None
    weights, spans = dense(outer.links[0].weights[:, starts]), []
    for x, w in zip(edges, slopes, strict=True):
        with np.errstate(all="ignore"):
            steps = layers.through([inner], np.tile(x[:-1, None], count), np.tile(x[1:, None], count))[
                inner.id
            ]
        (middle, half), own = frame(steps.low[:, w != 0], steps.high[:, w != 0]), weights[w != 0]
        centre = middle @ own
        radius = (half + (inner.size + 8) * EPS * (np.abs(middle) + half)) @ np.abs(own)
        spans.append(np.array([centre - radius, centre + radius]))
        yield None
    if not all(np.abs(each).max() < 1e9 for each in (*spans, outer.bias)):  # Or rounding could move z far.
        return None
    terms, heights = [], dense(last.links[0].weights)
    for run, (start, stop) in enumerate(pairwise([*starts, outer.size])):
        order, own_spans = start + np.argsort(-outer.bias[start:stop]), [span[..., run] for span in spans]
        # Steps that are always up to the last digit have no tail.
        always = np.searchsorted(-outer.bias[order], sum(span.min() for span in own_spans) - 36)
        for output, rises in enumerate(heights[order].T):
            levels = np.append(0, rises.cumsum())[always:]
            doubt = 2.01 * np.exp(-_PAST) * np.ptp(levels) + 2 * (outer.size + 8) * EPS * np.abs(rises).sum()
            terms.append(
                _SigmoidTerm(own_spans, -outer.bias[order[always:]], Extremes(levels, levels), doubt, output)
            )
        yield None
    return SigmoidCurvesCover(edges, last.bias, 100 * count + 200 * len(terms), terms)


def _between_walls(walls: Floats, low: float, high: float) -> Floats:
    """The interval's ends, and the places half-way between neighbouring walls."""
    x = middles(np.unique(walls))
    return np.unique(np.concatenate([[low, high], x[(low < x) & (x < high)]]))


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
