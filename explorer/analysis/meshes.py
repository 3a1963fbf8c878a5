"""Where to put the lines of a 3-D surface's mesh."""

from bisect import bisect
from itertools import pairwise

import numpy as np

from explorer.analysis.grids import merged, middles
from explorer.analysis.walls import Walls, only_steps, walls
from explorer.arrays import Floats, Interval, Ints
from explorer.network.network import Network

_HALF = 32
"""A mesh line is chosen from this many places on each side of a wall."""
_TOLERANCE = 0.015
"""How far the mesh may stray from a wall, as a part of its height."""


def mesh_axis(network: Network, axis: int, interval: Interval, count: int) -> Floats:
    """At most about `count` ascending coordinates, with the ends, at which to sample the network.

    Every wall gets its lines at the same places across it, so that all towers look alike. Towers too many to
    have two lines at each wall are sampled on their tops. Flat stretches get few lines, so a target needs a
    mesh of its own.
    """
    seen = walls(network, axis).near(interval)
    inside = seen.inside(interval)
    if not len(inside):
        return np.linspace(*interval, count)
    if not only_steps(network, axis):
        sharp = inside.thinned(count // 4).shoulders()
        return merged(interval, np.linspace(*interval, count - sharp.size), sharp)
    tops = middles(merged(interval, inside.position))
    each = (count - 2) // len(inside)
    if each < 2:
        return merged(interval, tops[np.linspace(0, len(tops) - 1, count - 2).round().astype(int)])

    # Each wall answers for the stretch between the middles of the towers beside it.
    borders = np.concatenate([[-np.inf], middles(seen.position), [np.inf]]).clip(*interval)
    # Lines to spare need no choosing, and show even what only the corner of a lone tower would tell.
    plenty = each > _HALF
    places = seen.across(_HALF // 2 - 1 if plenty else _HALF).clip(borders[:-1, None], borders[1:, None])
    if plenty:
        return merged(interval, places, tops)
    lines = places[:, _telling(*_probe(network, axis, places), each)]
    return merged(interval, lines, tops if lines.shape[1] < each else np.empty(0))


def _probe(network: Network, axis: int, places: Floats) -> tuple[Floats, Floats]:
    """The shapes of a few walls: x and output, each of shape (curves, places), with the outputs' range 1.

    Later layers shift and sharpen a wall, so only the network's output can tell its shape.
    """
    places = places[places[:, -1] > places[:, 0]]
    places = places[:: len(places) // 8 + 1]
    x, index = np.unique(places, return_inverse=True)
    crossing = walls(network, 1 - axis)
    y = _on_and_between(crossing) if len(crossing) else np.zeros(1)
    values = (network.on_grid(y, x).swapaxes(0, 1) if axis else network.on_grid(x, y)).reshape(len(x), -1)
    curves = np.moveaxis(values[index.reshape(places.shape)], -1, 0).reshape(-1, places.shape[1])
    height = np.ptp(curves, axis=1, keepdims=True)
    scaled = curves / np.maximum(height, height.max() / 4 + 1e-12 * np.abs(curves).max() + 1e-300)
    return np.tile(places, (values.shape[1], 1)), scaled


def _on_and_between(crossing: Walls) -> Floats:
    """A few lines along the tops of towers, and along their walls, where they may leak."""
    s = crossing.position
    reach = 20 * crossing.width[[0, -1]]
    tops = middles(np.concatenate([s[:1] - reach[0], s, s[-1:] + reach[1]]))
    inner = crossing[1:-1].thinned(3)
    along = inner.position + np.outer([0, 1.5, 3], inner.width)
    return np.sort(np.concatenate([tops[:: len(tops) // 6 + 1], along.ravel()]))


def _telling(x: Floats, curves: Floats, most: int) -> Ints:
    """The places through which polylines follow all the curves best, chosen greedily."""
    x, curves = np.ascontiguousarray(x.T), np.ascontiguousarray(curves.T)
    chosen, miss = [0, len(x) - 1], np.zeros(len(x))
    changed = chosen
    while len(chosen) - 2 < max(most, 3):
        for a, b in pairwise(changed):
            along = (x[a:b] - x[a]) / np.maximum(x[b] - x[a], 1e-300)
            miss[a:b] = np.abs(curves[a] + along * (curves[b] - curves[a]) - curves[a:b]).max(axis=1)
        worst = int(miss.argmax())
        if miss[worst] < _TOLERANCE:
            break
        k = bisect(chosen, worst)
        chosen.insert(k, worst)
        changed = chosen[k - 1 : k + 2]
    # With two lines to spend, the outer ones pass over a leak where any others would widen it.
    return np.array([chosen[1], chosen[-2]] if len(chosen) - 2 > most else chosen[1:-1], int)
