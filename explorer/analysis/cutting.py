"""Intervals and convex polygons in flat arrays, and how lines cut them all at once."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from explorer.arrays import Domain, Floats, Ints

MOST_PAIRS = 1 << 15
"""Of a polygon and a line, in one pass: enough to hide Python's overhead, and few enough for the cache."""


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
        return np.concatenate([[0], self.sizes.cumsum()])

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

    def corners_of(self, cells: Ints) -> tuple[Ints, Ints, Ints]:
        """The indices of these cells' corners, how many each has, and where each one's begin in that list."""
        sizes = self.sizes[cells]
        firsts = sizes.cumsum() - sizes
        indices = (self.starts[cells] - firsts).repeat(sizes)
        return indices + np.arange(len(indices)), sizes, firsts

    def take(self, cells: Ints) -> "ConvexCells":
        indices, sizes, _ = self.corners_of(cells)
        return ConvexCells(self.corners.take(indices, axis=1), self.layers[indices], sizes)


Cutting: TypeAlias = Generator[None, None, tuple[ConvexCells, Ints]]
"""Pauses between passes. Returns the parts, and the cell that each came from."""


def cut(cells: ConvexCells, maps: Floats, noise: Floats, layer: int, count: Callable[[int], None]) -> Cutting:
    """Cuts each cell wherever one of its own affine functions changes sign by more than its noise.

    `maps` has shape (inputs + 1, cells, functions), slopes before offsets, and `noise` (cells, functions).
    `count` is told how many cells each pass adds.
    """
    firsts, each = cells.starts[:-1], maps.shape[2]
    low, high = (side.reduceat(cells.corners, firsts, axis=1) for side in (np.minimum, np.maximum))
    # Most functions keep their sign all over a cell's bounding box.
    middle = np.abs(values(maps, (low + high) / 2))
    near = np.flatnonzero(middle < np.einsum("kcu,kc->cu", np.abs(maps[:-1]), (high - low) / 2))
    if len(low) == 2:
        # As with quicksort's pivots, a shuffled order keeps the passes few.
        near = near[np.argsort(near // each + near * 0.6180339887498949 % 1, kind="stable")]
    lines = np.vstack([maps.reshape(len(maps), -1).take(near, axis=1), noise.take(near)])
    return (yield from (_polygons if len(low) == 2 else _intervals)(cells, near // each, lines, layer, count))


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


def _polygons(
    cells: ConvexCells, cell: Ints, lines: Floats, layer: int, count: Callable[[int], None]
) -> Cutting:
    """Cuts polygons by lines.

    In a pass, every polygon is cut by the first line that crosses it. Its halves inherit the others.
    """
    done, origins = [], []
    stack: list[tuple[ConvexCells, Ints, Ints, Floats]] = [(cells, np.arange(len(cells)), cell, lines)]
    while stack:
        cells, parents, cell, lines = stack.pop()
        if len(cell) > MOST_PAIRS and len(cells) > 1:
            stack.extend(_batches(cells, parents, cell, lines))
            continue
        indices, sizes, firsts = cells.corners_of(cell)
        z, noise = _heights(cells.corners.take(indices, axis=1), lines, sizes)
        sides = (z > noise).view(np.uint8) + 2 * (z < -noise).view(np.uint8)
        crossing = np.flatnonzero(np.bitwise_or.reduceat(sides, firsts) == 3)
        counts = np.bincount(cell[crossing], minlength=len(cells))
        whole, crossed = np.flatnonzero(counts == 0), np.flatnonzero(counts)
        done.append(cells.take(whole))
        origins.append(parents[whole])
        count(len(crossed))
        yield
        if len(crossed):
            counts = counts[crossed]
            first = counts.cumsum() - counts
            halves = _halves(cells.take(crossed), lines.take(crossing[first], axis=1), layer)
            rest, parents = np.delete(crossing, first), parents[crossed]
            cell = np.arange(len(halves)).repeat(np.concatenate([counts, counts]) - 1)
            lines = lines.take(np.concatenate([rest, rest]), axis=1)
            stack.append((halves, np.concatenate([parents, parents]), cell, lines))
    return ConvexCells.joined(done), np.concatenate(origins)


def _batches(
    cells: ConvexCells, parents: Ints, cell: Ints, lines: Floats
) -> Iterator[tuple[ConvexCells, Ints, Ints, Floats]]:
    for part in np.array_split(np.arange(len(cells)), 2):
        pairs = slice(*cell.searchsorted([part[0], part[-1] + 1]))
        yield cells.take(part), parents[part], cell[pairs] - part[0], lines[:, pairs]


def _heights(corners: Floats, lines: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """Each line's function at its own run of corners, and the noise in that."""
    z = lines[0].repeat(sizes) * corners[0]
    z += lines[1].repeat(sizes) * corners[1]
    z += lines[2].repeat(sizes)
    return z, lines[3].repeat(sizes)


def _halves(cells: ConvexCells, lines: Floats, layer: int) -> ConvexCells:
    """Each polygon's part above its line, and then each one's part below. A corner on the line is in both."""
    z, noise = _heights(cells.corners, lines, cells.sizes)
    side, following = (z > noise).view(np.int8) - (z < -noise).view(np.int8), cells.following
    after = side[following]
    crosses = side * after < 0
    a = np.flatnonzero(crosses)
    b = following[a]
    start, end = cells.corners.take(a, axis=1), cells.corners.take(b, axis=1)
    # Two places for each corner: itself, and the point where the line crosses its edge.
    points = cells.corners.repeat(2, axis=1)
    points[:, 2 * a + 1] = start + z[a] / (z[a] - z[b]) * (end - start)
    kept, leaves = np.empty((2, 2, len(z), 2), bool)
    side, after = np.array([side, -side]), np.array([after, -after])
    kept[..., 0], kept[..., 1] = side >= 0, crosses
    leaves[..., 0], leaves[..., 1] = (side == 0) & (after < 0), side > 0
    chosen = np.flatnonzero(kept)
    places = chosen % (2 * len(z))
    layers = cells.layers[places >> 1]
    layers[leaves.take(chosen)] = layer
    ends = chosen.searchsorted(2 * np.concatenate([cells.starts, cells.starts[1:] + len(z)]))
    return ConvexCells(points.take(places, axis=1), layers, ends[1:] - ends[:-1])
