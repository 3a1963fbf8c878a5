"""Convex polygons that tile a rectangle: as pixels, and in order of depth.

Polygon k has the anticlockwise corners `corners[starts[k]:starts[k + 1]]`.
"""

from graphlib import TopologicalSorter

import numpy as np

from explorer.arrays import Domain, Floats, Interval, Ints, distinct

SIGHT_LINES = 1500
SKEW = 1e-4 * 2**0.5
"""Keeps scan lines off the corners of tilings with round coordinates."""


def owners(starts: Ints) -> Ints:
    """The polygon of each corner."""
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def next_corners(starts: Ints) -> Ints:
    """The corner after each."""
    after = np.arange(1, starts[-1] + 1)
    after[starts[1:] - 1] = starts[:-1]
    return after


def padded_corners(corners: Floats, starts: Ints) -> Floats:
    """Shape (polygons, the most corners, axes). A polygon with fewer repeats its last."""
    sides = np.diff(starts)[:, None]
    return corners[starts[:-1, None] + np.minimum(np.arange(sides.max()), sides - 1)]


def normals(corners: Floats, starts: Ints) -> Floats:
    """The normals of polygons in space, which point up and are twice as long as their areas."""
    local = corners - corners[starts[:-1]].repeat(np.diff(starts), axis=0)
    return np.add.reduceat(np.cross(local, local[next_corners(starts)]), starts[:-1])


def average_over_cells(ends: Floats, values: Floats, span: Interval, cells: int) -> Floats:
    """The mean over each cell of a function that is constant between `ends`. Means cannot alias."""
    edges = np.linspace(*span, cells + 1)
    integral = np.append(0, np.cumsum(values * np.diff(ends)))
    return np.diff(np.interp(edges, ends, integral)) * (cells / (span[1] - span[0]))


def rasterise_tiles(
    corners: Floats, starts: Ints, values: Floats, window: Domain, side: int, fine: int
) -> Floats:
    """The mean value in each pixel, shape (rows, columns), from `fine` scan lines to a row."""
    rows, (low, high) = side * fine, np.array(window).T
    places, whose = _entries((corners - low) / (high - low), starts, rows)
    means = average_over_cells(np.append(places, rows), values[whose], (0, rows), rows * side)
    return means.reshape(side, fine, side).mean(axis=1)


def back_to_front(corners: Floats, starts: Ints, towards: Floats) -> Ints:
    """An order in which no polygon comes after one that lies between it and a viewer in that direction.

    Sorting by the depth of their middles would not do, where a long polygon passes a small one.
    """
    x, y = towards if np.hypot(*towards) > 1e-9 else (1.0, 0.0)
    turned = corners @ np.array([[x, -y], [y, x]])
    turned = (turned - turned.min(axis=0)) / (1.001 * np.ptp(turned, axis=0)) + 1e-4
    places, whose = _entries(turned, starts, SIGHT_LINES)
    # A polygon that a line only grazes has no sure place on it.
    sure = np.diff(places, append=np.inf) > 1e-9
    lines, whose, count = places[sure].astype(int), whose[sure], len(starts) - 1
    pairs = distinct((whose[:-1] * count + whose[1:])[lines[:-1] == lines[1:]])
    order = TopologicalSorter[int](dict.fromkeys(range(count), ()))
    for pair in pairs.tolist():
        order.add(pair % count, pair // count)
    return np.array(list(order.static_order()))


def _entries(corners: Floats, starts: Ints, lines: int) -> tuple[Floats, Ints]:
    """Where level lines across the unit square enter polygons, as line + x in order, and which they enter."""
    x, y = corners[:, 0], corners[:, 1] * lines - (0.5 + SKEW)
    after, above = next_corners(starts), np.ceil(y).astype(int)
    # An anticlockwise polygon's left sides run downward.
    sides = np.flatnonzero(above > above[after])
    ends = after[sides]
    counts = above[sides] - above[ends]
    line = np.arange(counts.sum()) + (above[ends] - (counts.cumsum() - counts)).repeat(counts)
    lean = ((x[sides] - x[ends]) / (y[sides] - y[ends])).repeat(counts)
    places = line + (x[ends].repeat(counts) + lean * (line - y[ends].repeat(counts))).clip(0, 1 - 1e-9)
    order = np.argsort(places)
    return places[order], owners(starts)[sides].repeat(counts)[order]
