"""Encloses large networks of towers, at a cost per box that does not grow with them.

The structure is read from the weights, unit by unit. Whatever does not fit it, as after an edit, is a small
network of its own, which is enclosed the general way and added.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from math import log
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.analysis.proof.layers import MOST_WALLS, Layers
from explorer.analysis.proof.relaxations import activated
from explorer.analysis.proof.strips import BoxBounds, Strip, grid
from explorer.analysis.proof.towers_steps import StepSumCover
from explorer.analysis.proof.towers_tables import TableCover, corners, textbook
from explorer.arrays import Bools, Domain, Floats, Ints, combinations
from explorer.network.activations import IDENTITY, SIGMOID, STEP, Activation
from explorer.network.envelopes import EPS
from explorer.network.fast.corners import MOST_GAIN, OFF, Gate, StepUnits, distinct
from explorer.network.groups import Group, Link, Matrix, as_sparse
from explorer.network.network import Network
from explorer.network.steps import CHUNK, MANY_UNITS, distinct_units
from explorer.threads import map_threaded, slices

FEWEST = 16
"""Fewer units of a kind are left to the general method."""
MOST_KINDS = 4


@dataclass(frozen=True)
class TowerCover:
    parts: list[TableCover | StepSumCover]
    rest: Layers
    activation: Activation
    domain: Domain

    @property
    def cost(self) -> float:
        return self.rest.cost + sum(part.cost for part in self.parts)

    def boxes(self) -> BoxBounds:
        if isinstance(self.parts[0], TableCover):
            return self.parts[0].boxes()
        lows, highs = [], []
        for axis, (low, high) in enumerate(self.domain):
            own = [
                part.steps.walls
                for part in self.parts
                if isinstance(part, StepSumCover) and part.axis == axis
            ]
            walls = np.concatenate([np.linspace(low, high, 17), *own])
            starts = np.unique(walls[(low <= walls) & (walls < high)])
            starts = (
                starts[:: 1 + len(starts) // MOST_WALLS[len(self.domain)]] if len(self.domain) > 1 else starts
            )
            # A box ends on the float before the next, where a hard step has not yet fired.
            lows.append(starts)
            highs.append(np.append(np.nextafter(starts[1:], -np.inf), high))
        return grid(lows, highs)

    def enclose(self, low: Floats, high: Floats) -> Strip:
        strips = [self.rest.enclose(low, high), *(part.enclose(low, high) for part in self.parts)]
        z = Strip(*(np.sum(terms, axis=0) for terms in zip(*strips, strict=True)))
        sizes = sum(np.abs(a.value) + a.reach + np.abs(a.low) + np.abs(a.high) for a in strips)
        doubt = EPS * len(strips) * sizes
        z = z._replace(slack=z.slack + doubt, low=z.low - doubt, high=z.high + doubt)
        return activated(self.activation, z, None)


class _FlatUnits(NamedTuple):
    """All units, in the order of their groups."""

    feed: Matrix
    """Column k holds unit k's weights, without zeros."""
    bias: Floats
    hard: Bools
    soft: Bools
    axis: Ints
    """The one input that a step reads, or −1 for any other unit."""
    w: Floats
    heights: Floats
    """Each unit's weights to the outputs."""


def towers(network: Network, domain: Domain) -> Generator[None, None, TowerCover | None]:
    """Yields between its stages, each of which may pass over millions of units."""
    inputs, *hidden, last = network.groups
    # A threshold output relies on exact sums, which the general method keeps.
    if last.role != "output" or last.size != network.outputs or last.activation not in (IDENTITY, SIGMOID):
        return None
    if sum(group.size for group in hidden if group.activation in (SIGMOID, STEP)) < FEWEST:
        return None
    network = _with_distinct_steps(network)
    yield None
    units = _read(network)
    yield None
    left, parts = np.count_nonzero(units.heights, axis=1) > 0, list[TableCover | StepSumCover]()
    for found in chain(_tables(units, domain) if inputs.size > 1 else (), _sums(units, domain)):
        if found:
            left[found[0]] = False
            parts.append(found[1])
        yield None
    if not parts:
        return None
    return TowerCover(parts, Layers(_rest(network, left), domain), last.activation, domain)


def _with_distinct_steps(network: Network) -> Network:
    """The same function with one of each set of equal steps, where no unit is fed by two of a set."""
    groups = list(network.groups)
    for index, group in enumerate(groups):
        if group.role != "hidden" or group.size < MANY_UNITS:
            continue
        fed = [(k, link) for k, other in enumerate(groups) for link in other.links if link.source == group.id]
        if any(isinstance(link.weights, np.ndarray) for _, link in fed) or not (
            found := distinct_units(group)
        ):
            continue
        few, merged = found.group, groups.copy()
        merged[index] = replace(few, neurons=group.neurons[: few.size])
        for k, link in fed:
            w, rows = link.weights, found.which[link.weights.indices].astype(np.int32)
            w = sparse.csc_array((w.data, rows, w.indptr), (few.size, w.shape[1]))
            w = w if w.has_sorted_indices else w.sorted_indices()
            if not w.has_canonical_format:
                break
            links = tuple(Link(group.id, w) if own is link else own for own in groups[k].links)
            merged[k] = replace(groups[k], links=links)
        else:
            groups[:] = merged
    return Network(groups)


def _starts(network: Network) -> dict[int, int]:
    sizes = np.array([group.size for group in network.groups])
    return dict(zip((group.id for group in network.groups), (sizes.cumsum() - sizes).tolist(), strict=True))


def _read(network: Network) -> _FlatUnits:
    groups, starts = network.groups, _starts(network)
    bias, sizes = np.concatenate([group.bias for group in groups]), [group.size for group in groups]

    def into(group: Group) -> Matrix:
        shape, own = (len(bias), group.size), []
        for link in group.links:
            w = as_sparse(link.weights)
            rows, columns = (each.astype(np.int32) for each in (w.indices + starts[link.source], w.indptr))
            own.append(sparse.csc_array((w.data, rows, columns), shape))
        return reduce(add, own) if own else sparse.csc_array(shape)

    feed = sparse.hstack([into(group) for group in groups], format="csc")
    feed.eliminate_zeros()
    hard, soft = (np.repeat([g.activation == kind for g in groups], sizes) for kind in (STEP, SIGMOID))
    source, w = np.zeros(len(bias), np.int32), np.zeros(len(bias))
    fed = np.flatnonzero(np.diff(feed.indptr))
    source[fed], w[fed] = feed.indices[feed.indptr[fed]], feed.data[feed.indptr[fed]]
    step = (hard | soft) & (np.diff(feed.indptr) == 1) & (source < network.inputs)
    step &= (np.abs(w) > 1e-100) & (np.abs(w) < 1e100) & (np.abs(bias) < 1e100)
    return _FlatUnits(feed, bias, hard, soft, np.where(step, source, -1), w, feed[:, -sizes[-1] :].toarray())


def _sums(units: _FlatUnits, domain: Domain) -> Iterator[tuple[Ints, StepSumCover] | None]:
    """The steps that feed the outputs, sorted by steepness so that a wide one does not slow the others."""
    steps = np.flatnonzero((units.axis >= 0) & units.heights.any(axis=1))
    if len(steps) < FEWEST:
        return
    scale = np.log2(np.abs(units.w[steps]))
    kinds = 2 * np.rint((scale - np.median(scale)) / 4) * units.soft[steps] + units.hard[steps]
    kinds = kinds * len(domain) + units.axis[steps]
    for kind in np.unique(kinds):
        yield None
        own = steps[kinds == kind]
        axis, hard = int(units.axis[own[0]]), bool(units.hard[own[0]])
        yield own, StepSumCover(axis, units.w[own], units.bias[own], hard, units.heights[own], domain[axis])


def _tables(units: _FlatUnits, domain: Domain) -> Iterator[tuple[Ints, TableCover] | None]:
    """The commonest kinds of corners, with one step per axis, and of textbook towers, with two."""
    split, n = True, len(domain)
    kinds = [*_kinds(units, n, 1), *_kinds(units, n, 2)]
    for own, sources, gate, hard in sorted(kinds, key=lambda kind: -len(kind[0])):
        yield None
        per_axis = sources.shape[1]
        if per_axis == 2 and not hard:
            # A wall that a single tower has was moved by hand, and would part its neighbours' steps.
            shared = np.all(
                [(np.bincount(r.ravel()) > 2)[r] for r in _distinct(units, sources)[1]], axis=(0, 1)
            )
            if not shared.all():
                own, sources = own[shared], sources[..., shared]
        if len(own) < FEWEST:
            continue
        (steps, ij), heights, table = _distinct(units, sources), units.heights[own], None
        yield None
        if per_axis == 1 and hard and gate.off < 0 <= gate.on:
            table = corners(steps, ij[:, 0], heights, None, domain, split)
        elif per_axis == 1 and not hard and gate.on <= _convex_below(n) and gate.off < OFF:
            table = corners(steps, ij[:, 0], heights, gate, domain, split)
        elif per_axis == 2 and hard and gate.off < -1e-9 and gate.on > 1e-9:
            fits = (ij[:, 0] <= ij[:, 1]).all(axis=0)
            sides = np.indices((2,) * n).reshape(n, -1)
            own, ij = own[fits], ij[..., fits][np.arange(n)[:, None], sides].reshape(n, -1)
            weights = np.concatenate([(-1) ** high * heights[fits] for high in sides.sum(axis=0)])
            table = corners(steps, ij, weights, None, domain, split) if len(own) else None
        elif per_axis == 2 and not hard and gate.off < OFF:
            fits = (ij[:, 0] + 1 == ij[:, 1]).all(axis=0)
            own = own[fits]
            table = textbook(steps, ij[:, 0, fits], heights[fits], gate, domain) if len(own) else None
        if table:
            split = False  # The first boxes lie within the leaves of one table only.
            yield own, table


def _convex_below(order: int) -> float:
    """A z up to which σ's derivative of this order is not negative. From order 3 on, it has room to spare."""
    return -log(2**order - order - 1) + 0.01 * (order > 2)


def _distinct(units: _FlatUnits, sources: Ints) -> tuple[list[StepUnits], Ints]:
    """The different steps along each axis, and each source's place among them."""
    steps, places = [], np.empty(sources.shape, np.int32)
    for own, out in zip(sources.reshape(len(sources), -1), places.reshape(len(sources), -1), strict=True):
        examples, which = combinations([(own, len(units.w))])  # Few steps feed many units.
        some = own[examples]
        found, place = distinct(units.w[some], units.bias[some], units.hard[own[0]])
        steps.append(found)
        out[:] = place[which]
    return steps, places


def _kinds(units: _FlatUnits, axes: int, per_axis: int) -> Iterator[tuple[Ints, Ints, Gate, bool]]:
    """Crossings that differ only in their steps' biases, and those steps: (axes, per_axis, units)."""
    feed = units.feed
    crossing = (units.hard | units.soft) & (np.diff(feed.indptr) == axes * per_axis)
    own = np.flatnonzero(crossing)  # Those of no height too: they show that a grid is regular.
    if len(own) < FEWEST:
        return
    sources, fits = np.empty((axes, per_axis, len(own)), np.int32), np.empty(len(own), bool)
    chunks = slices(len(own), CHUNK // (axes * per_axis))

    def read(part: slice) -> Floats:
        sources[..., part], fits[part], traits = _traits(units, own[part], axes, per_axis)
        return traits[:, :1].copy() if (traits == traits[:, :1]).all() else traits

    found = map_threaded(read, chunks)
    for _ in range(MOST_KINDS):
        if len(left := np.flatnonzero(fits)) < FEWEST:
            return
        some = _traits(units, own[left[:: 1 + len(left) // 101]], axes, per_axis)[2]
        kinds, counts = np.unique(some, axis=1, return_counts=True)
        kind, alike = kinds[:, counts.argmax()], fits.copy()
        for part, traits in zip(chunks, found, strict=True):
            alike[part] &= (traits == kind[:, None]).all(axis=0)
        fits &= ~alike
        yield (
            own[alike],
            sources if alike.all() else sources[..., alike],
            Gate(tuple(kind[:axes].tolist()), float(kind[axes])),
            bool(kind[-1]),
        )


def _traits(units: _FlatUnits, own: Ints, axes: int, per_axis: int) -> tuple[Ints, Bools, Floats]:
    """These units' steps, whether each is a crossing, and the numbers that tell the kinds apart."""
    feed = units.feed
    links = feed.indptr[own, None] + np.arange(axes * per_axis)
    order = np.argsort(2 * units.axis[feed.indices[links]] + (feed.data[links] < 0), axis=1)
    links = np.take_along_axis(links, order, axis=1).T.reshape(axes, per_axis, len(own))
    sources, a = feed.indices[links], feed.data[links]
    w, bias = units.w[sources], units.bias[own]
    hard = units.hard[sources]
    fits = (
        (units.axis[sources] == np.arange(axes)[:, None, None])
        & (hard == hard[:, :1])
        & (hard | units.soft[own])
    )
    fits &= (w > 0) & (w == w[:, :1]) & (a == a[:, :1] * np.array([[1], [-1]])[:per_axis]) & (a[:, :1] > 0)
    fits = (fits & (np.abs(a) < MOST_GAIN)).all(axis=(0, 1)) & (bias > -MOST_GAIN) & (bias < 0)
    return sources, fits, np.array([*a[:, 0], bias, *w[:, 0], *hard[:, 0], units.hard[own]])


def _rest(network: Network, left: Bools) -> Network:
    """The outputs' sums over the units that are left, with only what feeds those."""
    starts, (inputs, *_, last) = _starts(network), network.groups
    wanted = {group.id: left[starts[group.id] :][: group.size] for group in network.groups}
    needed = {name: own.copy() for name, own in wanted.items()}
    needed[inputs.id][:] = needed[last.id][:] = True
    for group in reversed(network.groups[:-1]):
        for link in group.links:
            needed[link.source] |= abs(link.weights) @ (needed[group.id] * 1.0) > 0
    groups = [inputs]
    for group in network.groups[1:]:
        if not len(kept := np.flatnonzero(needed[group.id])):
            continue
        links = []
        for link in group.links:
            if len(rows := np.flatnonzero(needed[link.source])):
                weights = link.weights[:, kept][rows]
                if group is last:
                    weights = sparse.csc_array(weights).toarray() * wanted[link.source][rows, None]
                links.append(Link(link.source, weights))
        activation = IDENTITY if group is last else group.activation
        neurons, bias = group.neurons[kept], group.bias[kept]
        groups.append(replace(group, neurons=neurons, bias=bias, links=tuple(links), activation=activation))
    return Network(groups)
