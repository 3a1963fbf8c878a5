"""The towers that stand in a network, or in a slice of it, read from its weights."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from math import prod
from typing import TypeAlias

import numpy as np
from scipy import sparse

from explorer.arrays import Floats, Ints, counting
from explorer.constructions.towers import SealedCorner
from explorer.network.activations import Activation
from explorer.network.caching import cached_by_network
from explorer.network.groups import Group, Matrix, dense
from explorer.network.network import Network
from explorer.network.steps import read_steps

MOST_INPUTS = 4
"""With more, a sealed tower has too many corners to list them for a whole slice."""
MOST_CROSSINGS = 200_000
"""Listing more towers of several inputs would slow every frame."""
Held: TypeAlias = tuple[tuple[int, float], ...]
"""The inputs that a slice holds still, each with its value."""


@dataclass(frozen=True, eq=False)
class DetectedTowers:
    """Towers of one form. Arrays of shape (towers, inputs, 2) hold each one's low and high wall."""

    unit: Activation
    steps: Ints
    w: Floats
    walls: Floats
    heights: Floats
    output: int
    exits: Ints
    """Shape (towers, exits): the neurons whose links to the output make the height."""
    weights: Floats
    """Of those links."""
    gains: Floats
    """How much each of those weights grows with the height."""
    shared: bool = False
    """Whether each wall runs on through a whole row of towers."""

    def along(self, axes: tuple[int, ...]) -> "DetectedTowers":
        """The same towers, with only their walls across these inputs."""
        return replace(self, steps=self.steps[:, axes], w=self.w[:, axes], walls=self.walls[:, axes])

    def under(self, point: tuple[float, ...]) -> int | None:
        """Of the towers that stand on a point, the one whose middle is nearest."""
        low, high = self.walls[..., 0], self.walls[..., 1]
        there = np.flatnonzero(((low <= point) & (point <= high)).all(axis=1))
        away = abs(self.walls[there].mean(axis=-1) - point).sum(axis=1)
        return int(there[away.argmin()]) if len(there) else None


def output_of(network: Network, index: int) -> tuple[Group, int]:
    """An output's group, and its place there."""
    groups = [group for group in network.groups if group.role == "output"]
    neuron = np.sort(np.concatenate([group.neurons for group in groups]))[index]
    group = next(group for group in groups if neuron in group.neurons)
    return group, int(np.searchsorted(group.neurons, neuron))


@cached_by_network(4)
def detect_towers(network: Network, output: int, held: Held = ()) -> tuple[DetectedTowers, ...]:
    """The towers with walls across every input that a slice goes through."""
    (last, place), by_id = output_of(network, output), {group.id: group for group in network.groups}
    found: list[DetectedTowers] = []
    for link in last.links:
        top, neuron = by_id[link.source], int(last.neurons[place])
        if not _is_steplike(top):
            continue
        units, h = _column(link.weights, place)
        below = by_id[top.links[0].source]
        if network.inputs == 1 and below.role == "input":
            found.append(_pairs(top, units, h, neuron))
        elif (
            top.size <= MOST_CROSSINGS
            and _is_steplike(below)
            and by_id[below.links[0].source].role == "input"
        ):
            found += (
                _crossings(below, top, units, h, neuron, held) if 1 < network.inputs <= MOST_INPUTS else ()
            )
    return tuple(towers for towers in found if len(towers.heights))


def _is_steplike(group: Group) -> bool:
    return group.activation.name in ("sigmoid", "step") and len(group.links) == 1


def _column(weights: Matrix, place: int) -> tuple[Ints, Floats]:
    """The units that are linked to one unit, and the weights."""
    if isinstance(weights, np.ndarray):
        return counting(len(weights)), weights[:, place]
    span = slice(*weights.indptr[place : place + 2])
    return weights.indices[span], weights.data[span]


def _pairs(group: Group, units: Ints, h: Floats, output: int) -> DetectedTowers:
    """Two steps that rise the same way, with opposite output weights: neighbours first, then any others."""
    read = read_steps(group.links[0].weights, group.bias, [0])
    w, walls = read.w, read.walls
    if len(units) < group.size:
        w, walls = w[units], walls[units]

    if not len(h) % 2 and len(units) == group.size and w.min(initial=1) > 0:
        # As they are built, each tower's steps are side by side and in order, and nothing need be copied.
        steepness, sides, both = (own.reshape(-1, 2) for own in (w, walls, h))
        if (sides[:, 0] < sides[:, 1]).all() and (both[:, 0] == -both[:, 1]).all():
            ids, signs = group.neurons.reshape(-1, 2), np.broadcast_to([1.0, -1.0], both.shape)
            arrays = ids[:, None], steepness[:, None], sides[:, None]
            return DetectedTowers(group.activation, *arrays, both[:, 0], output, ids, both, signs)

    def matched(w: Floats, walls: Floats, h: Floats) -> Ints:
        fit = (h[:-1] == -h[1:]) & ((w[:-1] > 0) == (w[1:] > 0)) & (abs(walls[:-1] - walls[1:]) > 0)
        first = np.flatnonzero(fit)
        joined = np.diff(first, prepend=-2) == 1
        if joined.any():  # Of a run that overlaps, every other one.
            first = first[(first - np.maximum.accumulate(np.where(joined, 0, first))) % 2 == 0]
        return np.stack([first, first + 1], axis=1)

    pairs = matched(w, walls, h)
    if pairs.size < len(h):
        rest = np.delete(np.arange(len(h)), pairs.ravel())
        rest = rest[np.argsort(abs(h[rest]), kind="stable")]
        pairs = np.concatenate([pairs, rest[matched(w[rest], walls[rest], h[rest])]])
    swapped = np.flatnonzero(walls[pairs[:, 0]] > walls[pairs[:, 1]])
    pairs[swapped] = pairs[swapped, ::-1]
    ids, w, h = group.neurons[units][pairs], w[pairs], h[pairs]
    gains = np.sign(w)
    gains[:, 1] *= -1
    steps = ids[:, None], w[:, None], walls[pairs][:, None]
    return DetectedTowers(group.activation, *steps, h[:, 0] * gains[:, 0], output, ids, h, gains)


def _crossings(
    steps: Group, top: Group, units: Ints, h: Floats, output: int, held: Held
) -> Iterator[DetectedTowers]:
    n = steps.links[0].weights.shape[0]
    read = read_steps(dense(steps.links[0].weights), steps.bias, range(n))
    axis, w, walls = read.axis.astype(int), read.w, read.walls  # Bytes sort more slowly in short rows.
    feeds = sparse.csc_array(top.links[0].weights)

    def fed_by(count: int) -> tuple[Ints, Ints, Floats]:
        """The units that so many steps feed, as many along each input; those steps in order; the weights."""
        some = np.flatnonzero(np.diff(feeds.indptr)[units] == count)
        stored = feeds.indptr[units[some], None] + np.arange(count)
        rows = feeds.indices[stored]
        stored = np.take_along_axis(stored, np.lexsort((walls[rows], axis[rows])), axis=1)
        rows = feeds.indices[stored]
        sound = (np.isfinite(walls[rows]) & (axis[rows] == np.arange(count) * n // count)).all(axis=1)
        return some[sound], rows[sound], feeds.data[stored[sound]]

    # Textbook: a ridge along each input, and a threshold that only their whole sum passes.
    some, rows, v = fed_by(2 * n)
    ridges, level = (v * np.sign(w[rows]))[:, ::2], -top.bias[units[some]]
    sound = (v[:, ::2] == -v[:, 1::2]).all(axis=1) & (w[rows[:, ::2]] * w[rows[:, 1::2]] > 0).all(axis=1)
    total = ridges.sum(axis=1)
    sound &= (total - ridges.min(axis=1) < level) & (level <= total) & (level > 0)
    for k, x in held:
        sound &= (walls[rows[:, 2 * k]] <= x) & (x < walls[rows[:, 2 * k + 1]])
    some, rows = some[sound], rows[sound].reshape(-1, n, 2)
    exits = top.neurons[units[some], None], h[some, None], np.ones((len(some), 1))
    yield DetectedTowers(top.activation, steps.neurons[rows], w[rows], walls[rows], h[some], output, *exits)

    # Sealed: a corner wherever walls meet, whose weights are the heights' mixed differences.
    some, rows, v = fed_by(n)
    gain = v.max(initial=0)
    if gain < 2 or (v != gain).any() or (w[rows] < 0).any():
        return
    corner = SealedCorner.of(n, top.activation.name == "step", gain)
    lines = [line[np.argsort(walls[line])] for line in map(np.unique, rows.T)]
    if (abs(top.bias[units[some]] - corner.bias) > 1e-9).any() or prod(map(len, lines)) != len(some):
        return
    rank, corners = np.empty(steps.size, int), np.full([len(line) for line in lines], -1)
    for line in lines:
        rank[line] = np.arange(len(line))
    corners[*rank[rows].T] = some
    if corners.min() < 0:
        return
    walls = walls + corner.shift / np.where(w == 0, 1, w)
    spans = [np.arange(len(line) - 1) for line in lines]
    for k, x in held:
        spans[k] = np.flatnonzero((walls[lines[k][:-1]] <= x) & (x < walls[lines[k][1:]]))
    cells, sides = (
        np.reshape(np.meshgrid(*spans, indexing="ij"), (n, -1)),
        np.indices((2,) * n).reshape(n, -1),
    )
    rows = np.stack([line[k[:, None] + np.arange(2)] for line, k in zip(lines, cells, strict=True)], axis=1)
    own = corners[*(cells[..., None] + sides[:, None])]
    heights = reduce(np.cumsum, range(n), h[corners])[*cells] / corner.top
    gains = np.broadcast_to(corner.top * (-1.0) ** sides.sum(axis=0), own.shape)
    exits = top.neurons[units[own]], h[own], gains
    yield DetectedTowers(
        top.activation, steps.neurons[rows], w[rows], walls[rows], heights, output, *exits, shared=True
    )
