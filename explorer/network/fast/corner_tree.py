"""Finds the rectangles that a sum of corners makes: a k-d tree whose leaves hold small tables of heights.

A corner (i, j) adds its weight where step i along x and step j along y are both on. Within a node, corners
with a step that is off there drop out, and steps that are on throughout count as one, number 0. Corners
that then coincide are merged, and where no wall crosses the node they cancel.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Domain, Floats, Ints, distinct
from explorer.network.envelopes import EPS

ROOM = 1.3
"""A node is a leaf once its table has at most this many entries for each corner."""
MOST_COPIES = 30
"""Of a corner, on average. Walls so soft that they need more are left to the general method."""


class Leaves(NamedTuple):
    nodes: tuple[Ints, Floats, Ints]
    """Each node's axis, its cut, and its first child; or for leaf k, −1 − k."""
    low: Floats
    high: Floats
    keys: tuple[Ints, Ints]
    """For each axis, ascending: leaf·`base` + step, for the steps that cross each leaf, counted from 1."""
    base: int
    origin: Ints
    """Where each leaf's table begins. Entry (a, b) is the sum when its first a and b steps are on."""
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


def leaves(
    ij: Ints, weights: Floats, windows: list[tuple[Floats, Floats]], domain: Domain, split: bool
) -> Leaves | None:
    """`ij` has shape (2, corners) and counts from 1, and `windows` are the steps' starts and stops."""
    starts, stops = ([np.append(-np.inf, window[k]) for window in windows] for k in (0, 1))
    base, most = max(map(len, starts)), MOST_COPIES * len(weights) + 10_000
    low, high = np.array(domain, float).T[:, None]
    node, doubt = np.zeros(len(weights), int), np.zeros((1, weights.shape[1]))
    faint, levels, found, corners, made, count = 1e-13 * np.abs(weights).max(axis=0), [], [], [], 0, 0
    while n := len(low):
        on = np.array([stops[d][ij[d]] <= low[node, d] for d in (0, 1)])
        live = (starts[0][ij[0]] < high[node, 0]) & (starts[1][ij[1]] < high[node, 1])
        i, j = np.where(on, 0, ij)[:, live]
        node, weights = node[live], weights[live]
        key, which = np.unique((node * base + i) * base + j, return_inverse=True)
        doubt = doubt + EPS * _per(node, np.bincount(which)[which, None] * np.abs(weights), n)
        weights = merged(which, weights)[0]
        node, ij = key // base**2, np.array([key // base % base, key % base])
        if made:  # At the root, corners of no weight still show that the grid is regular.
            gone = (np.abs(weights) <= faint).all(axis=1)
            doubt += _per(node[gone], np.abs(weights[gone]), n)
            node, ij, weights = node[~gone], ij[:, ~gone], weights[~gone]
        walls = [np.unique((node * base + own)[own > 0], return_counts=True) for own in ij]
        size = np.prod([1 + np.bincount(key // base, minlength=n) for key, _ in walls], axis=0)
        axis, cut = _best_cuts(walls, base, starts, low, high)
        leaf = (size <= ROOM * np.bincount(node, minlength=n) + 8) | np.isnan(cut) | (not split)
        number, child = count + leaf.cumsum() - 1, 2 * ((~leaf).cumsum() - 1)
        made, count, most, ends = made + n, count + leaf.sum(), most - size[leaf].sum(), leaf[node]
        if len(node) > most:
            return None
        levels.append((axis, cut, np.where(leaf, -1 - number, made + child)))
        found.append((low[leaf], high[leaf], doubt[leaf]))
        corners.append((number[node[ends]], *ij[:, ends], weights[ends]))
        node = (child[node[~ends], None] + np.arange(2)).ravel()
        ij, weights = ij[:, ~ends].repeat(2, axis=1), weights[~ends].repeat(2, axis=0)
        low, high, doubt = (array[~leaf].repeat(2, axis=0) for array in (low, high, doubt))
        left = np.arange(0, len(low), 2)
        high[left, axis[~leaf]] = low[left + 1, axis[~leaf]] = cut[~leaf]
    (axis, cut, child), (low, high, doubt), (node, i, j, weights) = (
        map(np.concatenate, zip(*parts, strict=True)) for parts in (levels, found, corners)
    )
    keys, origin, table, rounding = _tables(node, (i, j), weights, base, count)
    return Leaves((axis, cut, child), low, high, keys, base, origin, table, doubt + rounding)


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
    leaf: Ints, ij: tuple[Ints, Ints], weights: Floats, base: int, count: int
) -> tuple[tuple[Ints, Ints], Ints, Floats, Floats]:
    """Each leaf's cumulative sums along both axes. Leaves of one shape are summed together."""
    xs, ys = (distinct((leaf * base + own)[own > 0]) for own in ij)
    p, q = (1 + np.bincount(keys // base, minlength=count) for keys in (xs, ys))
    a, b = (
        keys.searchsorted(leaf * base + own, "right") - keys.searchsorted(leaf * base)
        for keys, own in zip((xs, ys), ij, strict=True)
    )
    origin = np.cumsum(p * q) - p * q
    table = np.zeros((int(p @ q), weights.shape[1]))
    table[origin[leaf] + a * q[leaf] + b] = weights
    for (rows, columns), alike in by_shape(p, q):
        entries = origin[alike, None, None] + np.arange(rows * columns).reshape(rows, columns)
        table[entries] = table[entries].cumsum(axis=1).cumsum(axis=2)
    return (xs, ys), origin, table, EPS * (p + q)[:, None] * _per(leaf, np.abs(weights), count)


def by_shape(p: Ints, q: Ints) -> list[tuple[tuple[int, int], Ints]]:
    """Each pair (p, q) that occurs, and where."""
    key = p * (q.max(initial=0) + 1) + q
    order = np.argsort(key, kind="stable")
    runs = np.split(order, np.flatnonzero(np.diff(key[order])) + 1)
    return [((int(p[run[0]]), int(q[run[0]])), run) for run in runs if len(run)]
