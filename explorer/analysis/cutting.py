"""Intervals and convex polygons in flat arrays, and how lines cut them all at once."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints

PASS = 1 << 17
"""About how many numbers a pass handles: enough to hide Python's overhead, and few enough for the cache."""


@dataclass(frozen=True, eq=False)
class ConvexCells:
    """Intervals (low end first) or convex polygons (anticlockwise), one after another."""

    corners: Floats
    """Shape (inputs, all corners)."""
    layers: Ints
    """Which layer made each end, or the edge from each corner to the next."""
    sizes: Ints

    @classmethod
    def whole(cls, domain: Domain) -> "ConvexCells":
        ends = np.array(domain, float)
        corners = ends if len(ends) == 1 else np.array([ends[0, [0, 1, 1, 0]], ends[1, [0, 0, 1, 1]]])
        return cls(corners, np.zeros(corners.shape[1], np.int16), np.array([corners.shape[1]]))

    @classmethod
    def joined(cls, parts: Sequence["ConvexCells"]) -> "ConvexCells":
        return cls(
            np.concatenate([part.corners for part in parts], axis=1),
            np.concatenate([part.layers for part in parts]),
            np.concatenate([part.sizes for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        """Where each cell's corners begin, and last of all their number."""
        starts = np.zeros(len(self) + 1, int)
        self.sizes.cumsum(out=starts[1:])
        return starts

    @property
    def centres(self) -> Floats:
        """A point inside each cell: shape (inputs, cells)."""
        return np.add.reduceat(self.corners, self.starts[:-1], axis=1) / self.sizes

    @property
    def following(self) -> Ints:
        """The corner that comes after each one, round its cell."""
        following = np.arange(1, len(self.layers) + 1)
        following[self.starts[1:] - 1] = self.starts[:-1]
        return following

    @cached_property
    def rings(self) -> Floats:
        """Shape (inputs, most corners + 1, cells): each cell's corners, and then its first to fill up."""
        steps = np.arange(self.sizes.max() + 1)[:, None]
        return self.corners.take(steps * (steps < self.sizes) + self.starts[:-1], axis=1)

    @property
    def inner(self) -> Floats:
        """As `centres`, but drawn towards the first corner, and quicker where the rings are needed anyway."""
        return self.rings.sum(axis=1) / self.rings.shape[1]

    @property
    def boxes(self) -> Floats:
        """The middle of each cell's bounding box, and half its sides: shape (2, inputs, cells)."""
        low, high = self.rings.min(axis=1), self.rings.max(axis=1)
        return np.array([high + low, high - low]) / 2

    def take(self, cells: Ints) -> "ConvexCells":
        sizes = self.sizes[cells]
        indices = _runs(self.starts[cells], sizes)
        return ConvexCells(self.corners.take(indices, axis=1), self.layers[indices], sizes)


def _runs(firsts: Ints, sizes: Ints) -> Ints:
    """So many consecutive numbers from each first one."""
    shifts = (firsts + sizes - sizes.cumsum()).repeat(sizes)
    return shifts + np.arange(len(shifts))


Cutting: TypeAlias = Generator[None, None, tuple[ConvexCells, Ints]]
"""Pauses between passes. Returns the parts, and the cell that each came from."""


def cut(cells: ConvexCells, maps: Floats, noise: Floats, layer: int, count: Callable[[int], None]) -> Cutting:
    """Cuts each cell wherever one of its own affine functions changes sign by more than its noise.

    `maps` has shape (inputs + 1, cells, functions), slopes before offsets, and `noise` (cells, functions).
    `count` is told how many cells each pass adds.
    """
    near = _near(maps, cells.boxes)
    lines = np.concatenate([maps.reshape(len(maps), -1).take(near, axis=1), noise.take(near)[None]])
    method = _polygons if len(cells.corners) == 2 else _intervals
    return method(cells, near // maps.shape[2], lines, layer, count)


def _near(maps: Floats, boxes: Floats) -> Ints:
    """The flat indices of the few functions that change sign in their cell's bounding box."""
    middle, rise = values(maps, boxes[0]), np.einsum("kcu,kc->cu", np.abs(maps[:-1]), boxes[1])
    return (np.abs(middle, out=middle) < rise).ravel().nonzero()[0]


def values(maps: Floats, points: Floats) -> Floats:
    """Each cell's functions at its own point: shape (cells, functions)."""
    result: Floats = np.einsum("kcu,kc->cu", maps[:-1], points)
    result += maps[-1]
    return result


def _intervals(
    cells: ConvexCells, cell: Ints, lines: Floats, layer: int, count: Callable[[int], None]
) -> Cutting:
    ends, (slope, offset, noise) = cells.corners.reshape(-1, 2), lines
    root, blur = -offset / slope, noise / np.abs(slope)
    inside = np.flatnonzero((root - blur > ends[cell, 0]) & (root + blur < ends[cell, 1]))
    inside = inside[np.argsort(root[inside], kind="stable")]
    cell, root, blur = cell[inside], root[inside], blur[inside]
    distinct = np.ones(len(root), bool)
    distinct[1:] = np.diff(root) > np.maximum(blur[1:], blur[:-1])
    cell, root = cell[distinct], root[distinct]
    count(len(root))
    yield
    # The intervals are in order, and each joint ends one part and begins the next.
    places = (2 * cell + 1).repeat(2)
    corners, layers = np.insert(ends, places, root.repeat(2)), np.insert(cells.layers, places, layer)
    parents = np.arange(len(cells)).repeat(np.bincount(cell, minlength=len(cells)) + 1)
    return ConvexCells(corners[None], layers, np.full(len(parents), 2)), parents


class _Batch(NamedTuple):
    """Polygons, and the lines that may cross them."""

    cells: ConvexCells
    parents: Ints
    cell: Ints
    """Each line's polygon, in ascending order."""
    lines: Floats
    """Shape (4, lines): two slopes, the offset and the noise."""
    singly: bool = False
    """Whether the polygons are cut by one line at a time, as they must be where three lines meet."""

    def only(self, chosen: Bools) -> "_Batch":
        cells, lines = chosen.nonzero()[0], chosen[self.cell].nonzero()[0]
        cell = chosen.cumsum()[self.cell[lines]] - 1
        return _Batch(
            self.cells.take(cells), self.parents[cells], cell, self.lines.take(lines, 1), self.singly
        )


def _polygons(
    cells: ConvexCells, cell: Ints, lines: Floats, layer: int, count: Callable[[int], None]
) -> Cutting:
    """Cuts polygons by lines.

    In a pass, every polygon is cut by as many of its lines as can be. Its parts inherit the others.
    """
    done: list[tuple[ConvexCells, Ints]] = []
    stack = [_Batch(cells, np.arange(len(cells)), cell, lines)]
    while stack:
        cells, parents, cell, lines, singly = batch = stack.pop()
        if not len(cell):
            done.append((cells, parents))
            continue
        # A polygon's number, a bit for each of its lines and a place on its rim must fit in one integer.
        spare = 62 - len(cells).bit_length() - (len(cells.layers) + 2 * len(cell)).bit_length()
        # So many lines make about half their square in parts, and each part inherits the rest.
        most = 1 if singly else min(spare, 1 + isqrt(4 * PASS // len(cell)))
        counts = np.bincount(cell)
        if len(cells) > 1 and counts @ np.minimum(counts, most) + len(cell) * cells.sizes.max() > PASS:
            first = np.arange(len(cells)) < len(cells) // 2
            stack += batch.only(first), batch.only(~first)
            continue
        crossing, ends = _chords(cells, cell, lines)
        counts, lines = np.bincount(cell[crossing], minlength=len(cells)), lines.take(crossing, axis=1)
        whole, crossed = (counts == 0).nonzero()[0], counts.nonzero()[0]
        counts = used = counts[crossed]
        later = lines[:, :0]
        if counts.max(initial=0) > most:
            # As with quicksort's pivots, lines from all over the list keep the passes few.
            strides = (-(-counts // most)).repeat(counts)
            now = _runs(0 * counts, counts) % strides == strides // 2
            later, lines, ends = lines.compress(~now, 1), lines.compress(now, 1), ends.compress(now, 2)
            used = np.bincount(cell[crossing[now]])[crossed]
        if len(crossed):
            try:
                parts, owners = _arrange(cells.take(crossed), used, lines, ends, layer)
            except _DegenerateError as error:
                doubtful = np.bincount(crossed[error.cells], minlength=len(cells)) > 0
                stack += batch.only(doubtful)._replace(singly=True), batch.only(~doubtful)
                continue
            count(len(parts) - len(crossed))
            cell, lines = _inherited(parts, owners, counts - used, later)
            stack.append(_Batch(parts, parents[crossed[owners]], cell, lines, singly))
        done.append((cells.take(whole), parents[whole]))
        yield
    return ConvexCells.joined([each for each, _ in done]), np.concatenate([each for _, each in done])


def _inherited(parts: ConvexCells, owners: Ints, counts: Ints, lines: Floats) -> tuple[Ints, Floats]:
    """Of the `counts` lines that each polygon has left, those that may cross its parts, and which parts."""
    if not lines.size:
        return owners[:0], lines
    each = counts[owners]
    lines = lines.take(_runs((counts.cumsum() - counts)[owners], each), axis=1)
    near = _near(lines[:3, :, None], parts.boxes.repeat(each, axis=2))
    return np.arange(len(parts)).repeat(each)[near], lines.take(near, axis=1)


def _chords(cells: ConvexCells, cell: Ints, lines: Floats) -> tuple[Ints, Floats]:
    """Which lines cross their polygons, and where. A corner within the noise of a line is on it.

    The second has shape (5, 2 ends, those lines): x, y, which of its polygon's edges the end is on, the
    share of the way along that, and the noise in the share.
    """
    rings = cells.rings.take(cell, axis=2)
    z = np.einsum("kcl,kl->cl", rings, lines[:2])
    z += lines[2]
    beyond = np.array([z > lines[3], z < -lines[3]])
    crossing = np.logical_and(*np.logical_or.reduce(beyond, axis=1)).nonzero()[0]
    beyond = beyond.take(crossing, axis=2)
    edges = (beyond[:, 1:] > beyond[:, :-1]).argmax(axis=1)
    before = edges * len(cell) + crossing
    after, noise, corners = before + len(cell), lines[3].take(crossing), rings.reshape(2, -1)
    height, start = z.take(before), corners.take(before, axis=1)
    fall = height - z.take(after)
    along = height * (np.abs(height) > noise) / fall
    points = start + along * (corners.take(after, axis=1) - start)
    return crossing, np.array([*points, edges, along, noise / np.abs(fall)])


class _DegenerateError(Exception):
    """In these polygons, lines meet too closely for the order of their crossings to be sure."""

    def __init__(self, cells: Ints) -> None:
        self.cells = cells


def _arrange(
    cells: ConvexCells, counts: Ints, lines: Floats, ends: Floats, layer: int
) -> tuple[ConvexCells, Ints]:
    """Cuts each polygon by all of its `counts` chords at once. Also gives the polygon that each part is of.

    A part is known by its code, which has a bit for its side of each chord. Along the rim or a chord, the
    code changes by one bit at each crossing. So every edge can be given the code of the part on its left,
    and sorting by code gathers the parts. Prolonged forwards, a convex part's edges reach the rim in their
    own order, so the place at which each does is the rest of its key.
    """
    corners, chords = len(cells.layers), lines.shape[1]
    # From its lowest bit up, a key holds the place on the rim, the code and the polygon.
    low, width = (corners + 2 * chords).bit_length() + 1, int(counts.max())
    cell = np.arange(len(cells)).repeat(counts)
    first = (counts.cumsum() - counts)[cell]
    bits = (1 << low) << (np.arange(chords) - first)
    points, edges, along = ends[:2], ends[2].astype(int) + cells.starts[cell], ends[3]

    # Round the rim. Each chord has two ends, so the bits are clear again when the next polygon begins.
    places: Floats = np.concatenate([np.arange(corners), (edges + (1 + along) / 3).ravel()])
    order = places.argsort()
    if len(close := _too_close(places[order], ends[4])):
        raise _DegenerateError(cell[(order[close] - corners) % chords])
    codes = np.bitwise_xor.accumulate(np.concatenate([np.zeros(corners, int), bits, bits])[order])
    codes |= (np.arange(len(cells)) << (low + width)).repeat(cells.sizes + 2 * counts)
    # An edge of the rim has an odd place, and a chord that reaches the rim the even one before that.
    rim = np.empty_like(codes)
    rim[order] = codes | np.arange(1, 2 * len(order), 2)
    at_ends = rim[corners:].reshape(2, -1)
    exits = at_ends & ((1 << low) - 2)
    sides = at_ends & -(1 << low)
    inwards = sides ^ bits | exits[::-1]

    # Along the chords. Those that cross a chord are those that have its two ends on different sides.
    crossers = sides[0] ^ sides[1] ^ bits
    as_bytes = (crossers >> low).astype("<i8").view(np.uint8).reshape(chords, 8)
    chord, other = np.divmod(
        np.unpackbits(as_bytes, axis=1, count=width, bitorder="little").view(bool).ravel().nonzero()[0], width
    )
    other += first[chord]
    (start, end), across = points.transpose(1, 0, 2).take(chord, axis=2), lines.take(other, axis=1)
    span = end - start
    rise = across[0] * span[0] + across[1] * span[1]
    share = (across[0] * start[0] + across[1] * start[1] + across[2]) / -rise
    places = chord + share / 3
    order = places.argsort()
    if len(close := _too_close(places[order], across[3] / np.abs(rise))):
        raise _DegenerateError(cell[chord[close]])
    # The sum of the flips runs on from chord to chord, and that of the crossers takes the earlier ones out.
    crossings, flips = (start + share * span).take(order, axis=1), bits[other[order]]
    codes = np.bitwise_xor.accumulate(flips) ^ (np.bitwise_xor.accumulate(crossers) ^ sides[1])[chord]
    forwards, backwards = codes | exits[1][chord], codes ^ flips ^ (bits | exits[0])[chord]

    # An end that lies on a corner takes its place.
    replaced = edges[along == 0]
    rim[replaced] = -1
    keys = np.concatenate([rim, inwards.ravel(), forwards, backwards])
    order = keys.argsort()[len(replaced) :]
    codes, points = keys[order] >> low, points.reshape(2, -1)
    starts = np.concatenate([[True], codes[1:] != codes[:-1], [True]]).nonzero()[0]
    layers = np.full(len(keys), layer, np.int16)
    layers[:corners], layers[corners : len(rim)] = cells.layers, cells.layers[edges.ravel()]
    points = np.concatenate([cells.corners, points, points, crossings, crossings], axis=1).take(order, axis=1)
    return ConvexCells(points, layers[order], starts[1:] - starts[:-1]), codes[starts[:-1]] >> width


def _too_close(places: Floats, noise: Floats) -> Ints:
    """Which of the ascending places may belong after the next one.

    A crossing's place is the number of its edge or chord plus a third of its share, so that those on
    different lines, and the corners, are always well apart.
    """
    return (places[1:] - places[:-1] < min(noise.max(initial=0) + 1e-10, 0.1)).nonzero()[0]
