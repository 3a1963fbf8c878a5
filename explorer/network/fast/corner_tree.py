"""Finds the boxes that a sum of corners makes: a k-d tree whose leaves hold small tables of heights.

A corner (i, j, …) adds its weight where step i along x, step j along y and so on are all on. Within a node,
corners with a step that is off there drop out, and steps that are on throughout count as one, number 0.
Corners that then coincide are merged, and where no wall crosses the node they cancel.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.arrays import Domain, Floats, Ints, distinct, distinct_columns
from explorer.network.envelopes import EPS

ROOM = 1.3
"""A node is a leaf once its table has at most this many entries for each corner."""
MOST_COPIES = 15
"""Of a corner, on average, for each axis. Softer walls need more, and are left to the general method."""
BLOCKS = 1 << 15
"""How many entries of the tables are worked on at once."""

Windows: TypeAlias = Sequence[tuple[Floats, Floats]]
"""For each axis, where its steps start and stop changing, both ascending."""


class Leaves(NamedTuple):
    nodes: tuple[Ints, Floats, Ints]
    """Each node's axis, its cut, and its first child; or for leaf k, −1 − k."""
    low: Floats
    high: Floats
    keys: Sequence[Ints]
    """For each axis, ascending: leaf·`base` + step, for the steps that cross each leaf, counted from 1."""
    base: int
    shapes: Ints
    """Shape (axes, leaves): one more than the steps that cross each leaf."""
    origin: Ints
    """Where each leaf's table begins. Entry (a, b, …) is the sum when its first a, b, … steps are on."""
    table: Floats
    doubt: Floats
    """For each leaf, how far its entries can be off, and also the size of all the weights it left out."""

    def find(self, low: Floats) -> Ints:
        """The leaf of each box that lies in one."""
        (axis, cut, child), node = self.nodes, np.zeros(len(low), int)
        inner = np.flatnonzero(child[node] >= 0)
        while len(inner):
            at = node[inner]
            node[inner] = child[at] + (low[inner, axis[at]] >= cut[at])
            inner = inner[child[node[inner]] >= 0]
        return -1 - child[node]

    def blocks(
        self, leaf: Ints, low: Floats, high: Floats, windows: Windows
    ) -> Iterator[tuple[Ints, list[Ints], Floats]]:
        """Batches of boxes on which p, q, … steps change along the axes.

        Each has the boxes' numbers, those steps (p, boxes), and the heights (p + 1, q + 1, …, boxes, sums).
        """
        first, last = np.empty((2, len(windows), len(low)), int)
        corner, strides = self.origin[leaf], _strides(self.shapes[:, leaf])
        for d, (keys, (start, stop)) in enumerate(zip(self.keys, windows, strict=True)):
            passed, begun = stop.searchsorted(low[:, d], "right"), start.searchsorted(high[:, d])
            own, first[d], last[d] = keys.searchsorted(
                leaf * self.base + [0 * passed, passed, begun], "right"
            )
            corner += (first[d] - own) * strides[d]
        for counts, alike in by_shape((last - first).clip(0)):
            size = len(alike) * prod(count + 1 for count in counts)
            for box in np.array_split(alike, min(len(alike), 1 + size // BLOCKS)):
                entries, steps = corner[box], []
                for d, count in enumerate(counts):
                    entries = entries[..., None, :] + np.arange(count + 1)[:, None] * strides[d, box]
                    steps.append(self.keys[d][first[d, box] + np.arange(count)[:, None]] % self.base - 1)
                yield box, steps, self.table[entries]


def leaves(ij: Ints, weights: Floats, windows: Windows, domain: Domain, split: bool) -> Leaves | None:
    """`ij` has shape (axes, corners) and counts from 1."""
    starts, stops = ([np.append(-np.inf, window[k]) for window in windows] for k in (0, 1))
    base, most = max(map(len, starts)), MOST_COPIES * ij.size + 10_000
    low, high = np.array(domain, float).T[:, None]
    node, doubt = np.zeros(len(weights), int), np.zeros((1, weights.shape[1]))
    faint, levels, found, corners, made, count = 1e-13 * np.abs(weights).max(axis=0), [], [], [], 0, 0
    while n := len(low):
        live = np.all(
            [start[own] < high[node, d] for d, (start, own) in enumerate(zip(starts, ij, strict=True))],
            axis=0,
        )
        node, ij, weights = node[live], ij[:, live], weights[live]
        for d, (stop, own) in enumerate(zip(stops, ij, strict=True)):
            own *= stop[own] > low[node, d]
        kept, which = distinct_columns(np.vstack([node, ij]))
        doubt = doubt + EPS * _per(node, np.abs(weights) * np.bincount(which)[which, None], n)
        node, ij, weights = kept[0], kept[1:], merged(which, weights)[0]
        if made:  # At the root, corners of no weight still show that the grid is regular.
            gone = (np.abs(weights) <= faint).all(axis=1)
            doubt += _per(node[gone], np.abs(weights[gone]), n)
            node, ij, weights = node[~gone], ij[:, ~gone], weights[~gone]
        walls = [np.unique((node * base + own)[own > 0], return_counts=True) for own in ij]
        size = np.prod([1.0 + np.bincount(key // base, minlength=n) for key, _ in walls], axis=0)
        axis, cut = _best_cuts(walls, base, starts, low, high)
        leaf = (size <= ROOM * np.bincount(node, minlength=n) + 8) | np.isnan(cut) | (not split)
        number, child = count + leaf.cumsum() - 1, 2 * ((~leaf).cumsum() - 1)
        made, count, most, ends = made + n, count + leaf.sum(), most - size[leaf].sum(), leaf[node]
        if len(node) > most:
            return None
        levels.append((axis, cut, np.where(leaf, -1 - number, made + child)))
        found.append((low[leaf], high[leaf], doubt[leaf]))
        corners.append((number[node[ends]], ij[:, ends].T, weights[ends]))
        node = (child[node[~ends], None] + np.arange(2)).ravel()
        ij, weights = ij[:, ~ends].repeat(2, axis=1), weights[~ends].repeat(2, axis=0)
        low, high, doubt = (array[~leaf].repeat(2, axis=0) for array in (low, high, doubt))
        left = np.arange(0, len(low), 2)
        high[left, axis[~leaf]] = low[left + 1, axis[~leaf]] = cut[~leaf]
    (axis, cut, child), (low, high, doubt), (node, ij, weights) = (
        map(np.concatenate, zip(*parts, strict=True)) for parts in (levels, found, corners)
    )
    keys, shapes, origin, table, rounding = _tables(node, ij.T, weights, base, count)
    return Leaves((axis, cut, child), low, high, keys, base, shapes, origin, table, doubt + rounding)


def merged(which: Ints, heights: Floats) -> tuple[Floats, Floats]:
    """The sum of the rows with each number, and a bound on all their rounding errors together."""
    sums = np.stack([np.bincount(which, column) for column in heights.T], axis=1).astype(float)
    return sums, EPS * (np.bincount(which)[which] @ np.abs(heights))


def _per(node: Ints, values: Floats, n: int) -> Floats:
    return np.stack([np.bincount(node, column, n) for column in values.T], axis=1).astype(float)


def _best_cuts(
    walls: Sequence[tuple[Ints, Ints]], base: int, starts: list[Floats], low: Floats, high: Floats
) -> tuple[Ints, Floats]:
    """Just before a wall with many corners, which is likely to span the node, and near the middle."""
    axis, cut, best = np.zeros(len(low), int), np.full(len(low), np.nan), np.zeros(len(low))
    for d, (key, corners) in enumerate(walls):
        node, at, rank = key // base, starts[d][key % base], np.arange(len(key))
        count = np.bincount(node, minlength=len(low))
        after = count.cumsum()[node] - rank
        score = corners * np.minimum(count[node] - after + 0.5, after) * (at > low[node, d])
        np.maximum.at(best, node, score)
        won = (score == best[node]) & (score > 0)
        axis[node[won]], cut[node[won]] = d, at[won]
    return axis, cut


def _tables(
    leaf: Ints, ij: Ints, weights: Floats, base: int, count: int
) -> tuple[list[Ints], Ints, Ints, Floats, Floats]:
    """Each leaf's cumulative sums along every axis. Leaves of one shape are summed together."""
    keys = [distinct((leaf * base + own)[own > 0]) for own in ij]
    shapes = np.array([1 + np.bincount(own // base, minlength=count) for own in keys])
    sizes = shapes.prod(axis=0)
    origin, table = sizes.cumsum() - sizes, np.zeros((sizes.sum(), weights.shape[1]))
    places = origin[leaf]
    for crossing, own, stride in zip(keys, ij, _strides(shapes), strict=True):
        rank = crossing.searchsorted(leaf * base + own, "right") - crossing.searchsorted(leaf * base)
        places += rank * stride[leaf]
    table[places] = weights
    for shape, alike in by_shape(shapes):
        entries = np.add.outer(origin[alike], np.arange(prod(shape)).reshape(shape))
        table[entries] = reduce(np.cumsum, range(1, 1 + len(shape)), table[entries])
    return keys, shapes, origin, table, EPS * shapes.sum(axis=0)[:, None] * _per(leaf, np.abs(weights), count)


def _strides(shapes: Ints) -> Ints:
    """How far apart neighbouring entries lie along each axis, in tables of these shapes (axes, tables)."""
    return shapes[::-1].cumprod(axis=0)[::-1] // shapes


def by_shape(shapes: Ints) -> list[tuple[list[int], Ints]]:
    """Each different column, and where it occurs."""
    kinds, which = distinct_columns(shapes)
    runs = np.split(np.argsort(which, kind="stable"), np.bincount(which).cumsum()[:-1])
    return list(zip(kinds.T.tolist(), runs, strict=False))
