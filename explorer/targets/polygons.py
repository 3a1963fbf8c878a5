"""A target that is 1 inside some polygons and on their edges, and 0 outside."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Bools, Domain, Floats, Ints
from explorer.enclosures import EPSILON, Bounds, Enclosure
from explorer.errors import InputError
from explorer.targets.domain import FARTHEST
from explorer.targets.drawn import DrawnTarget
from explorer.targets.outlines import Outline, check_uncrossed, convex_parts
from explorer.words import counted

MOST_CORNERS = 500
MARGIN = 16 * EPSILON
"""How far a slanting edge is moved outwards, as a share of its coordinates. Few of its points are floats, and
this keeps all that round off it inside, in whatever order a sum is taken."""
CHUNK = 1 << 17
"""Points times edges."""


class HalfPlanes(NamedTuple):
    """The edges of the convex parts, part after part. An edge's inside is where (x, y)·weights + bias ≥ 0."""

    weights: Floats
    """Shape (2, edges)."""
    biases: Floats
    ends: Floats
    """Shape (edges, 2, 2): the corners that each runs from and to, anticlockwise."""
    starts: Ints
    """The first edge of each part."""


class PolygonSet(DrawnTarget, frozen=True, omit_defaults=True, tag="polygons"):
    """The union of polygons over the first two inputs. They may be concave, and may overlap each other."""

    polygons: tuple[Outline, ...] = ()
    unfinished: Outline = ()
    """The corners of an outline that is still being drawn. It covers nothing until it is closed."""
    inputs = 2

    def __post_init__(self) -> None:
        corners = [corner for outline in (*self.polygons, self.unfinished) for corner in outline]
        if len(corners) > MOST_CORNERS:
            raise InputError(f"That would make {len(corners):,} corners, and the limit is {MOST_CORNERS}.")
        if not (np.abs(corners) <= FARTHEST).all():
            raise InputError("A polygon's corners must be numbers within ±1e100.")
        for outline in self.polygons:
            convex_parts(outline)
        check_uncrossed(self.unfinished, closed=False)

    @classmethod
    def of(cls, polygons: Iterable[ArrayLike]) -> "PolygonSet":
        """From a list of polygons, each a list of (x, y) corners."""
        try:
            arrays = [np.array(polygon, float) for polygon in polygons]
        except (TypeError, ValueError, OverflowError):
            arrays = [np.zeros(0)]
        if any(array.shape[1:] != (2,) for array in arrays):
            raise InputError(
                "Give a list of polygons, each a list of corners, such as [[[0, 0], [1, 0], [0, 1]]]."
            )
        return cls(tuple(tuple((x, y) for x, y in array.tolist()) for array in arrays))

    @property
    def text(self) -> str:
        count = len(self.polygons)
        return (
            f"{counted(count, 'polygon')} with {sum(map(len, self.polygons))} corners"
            if count
            else "no polygon yet"
        )

    @property
    def half_planes(self) -> HalfPlanes:
        return _half_planes(self.polygons)

    def evaluate(self, inputs: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
        plane = np.array(np.broadcast_arrays(*inputs[:2]), float)
        inside = _contains(self.half_planes, plane.reshape(2, -1)).reshape(plane.shape[1:])
        return np.broadcast_to(inside, shape)[..., None].astype(float)

    def bounds(self, low: Floats, high: Floats) -> Bounds:
        """In a box that a polygon's outline misses, that polygon is the same as in the middle."""
        low, high = low[:, :2].T, high[:, :2].T
        surely, perhaps = np.zeros((2, low.shape[1]), bool)
        for outline in self.polygons:
            inside, crossed = (
                _contains(_half_planes((outline,)), low / 2 + high / 2),
                _meets(outline, low, high),
            )
            crossed &= (low < high).any(axis=0)
            surely |= inside & ~crossed
            perhaps |= inside | crossed
        return surely[:, None].astype(float), perhaps[:, None].astype(float)

    def enclose(self, low: Floats, high: Floats) -> Enclosure:
        least, most = self.bounds(low, high)
        slopes = np.where((least < most)[..., None] & (np.arange(low.shape[1]) < 2), np.inf, 0)
        return Enclosure(least, most, -slopes, slopes)

    def check(self, domain: Domain) -> None:
        if len(domain) < 2:
            raise InputError(
                "Polygons have two inputs, x and y, but the domain has an interval for only one."
            )

    def edge_point(self, domain: Domain) -> Floats | None:
        """A point of the domain at which it jumps, if samples along the edges meet one."""
        (low, high), ends = np.array(domain[:2]).T, self.half_planes.ends
        along = ends[:, 0] + np.linspace(0.5, 1.5, 16, endpoint=False)[:, None, None] % 1 * (
            ends[:, 1] - ends[:, 0]
        )
        points = along.swapaxes(0, 1).clip(low, high)
        step = 1e-9 * (high - low) * np.sign(self.half_planes.weights.T)[:, None]
        sides = [self((points + way * step).clip(low, high).reshape(-1, 2)) for way in (-1, 1)]
        found = np.flatnonzero(sides[0] != sides[1])
        return points.reshape(-1, 2)[found[0]] if len(found) else None


@lru_cache(maxsize=256)
def _half_planes(polygons: tuple[Outline, ...]) -> HalfPlanes:
    parts = [part for outline in polygons for part in convex_parts(outline)]
    edges = (np.stack([part, np.roll(part, -1, axis=0)], axis=1) for part in parts)
    ends = np.concatenate([np.empty((0, 2, 2)), *edges])
    normals = (ends[:, 1] - ends[:, 0])[:, ::-1] * [-1, 1]
    # With 1 as the larger weight, an upright or a level edge has no rounding at all.
    normals = normals / abs(normals).max(axis=1, keepdims=True) + 0.0
    margins = MARGIN * (abs(normals) * abs(ends).max(axis=1)).sum(axis=1) * normals.all(axis=1)
    biases = margins - (normals * ends[:, 0]).sum(axis=1)
    return HalfPlanes(np.ascontiguousarray(normals.T), biases, ends, np.cumsum([0, *map(len, parts)])[:-1])


def _contains(edges: HalfPlanes, points: Floats) -> Bools:
    """Whether each of the points, (2, n), is inside all edges of some part."""
    inside, count = np.zeros(points.shape[1], bool), len(edges.biases)
    spans = list(zip(edges.starts, [*edges.starts[1:], count], strict=False))
    step = max(CHUNK // max(count, 1), 2048)
    for start in range(0, len(inside), step):
        on = edges.weights.T @ points[:, start : start + step] >= -edges.biases[:, None]
        for first, last in spans:
            inside[start : start + step] |= on[first:last].all(axis=0)
    return inside


def _meets(outline: Outline, low: Floats, high: Floats) -> Bools:
    """Whether the outline may come within its margin of each box. The corners have the shape (2, n)."""
    corners, met = np.array(outline), np.zeros(low.shape[1], bool)
    pad = 64 * MARGIN * abs(corners).max(axis=0)[:, None]
    low, high = low - pad, high + pad
    for a, b in zip(corners[..., None], np.roll(corners, -1, axis=0)[..., None], strict=True):
        near = np.flatnonzero(((low <= np.maximum(a, b)) & (np.minimum(a, b) <= high)).all(axis=0))
        z = (np.array([low[:, near], high[:, near]]) - a) * (b - a)[::-1] * [[-1], [1]]
        met[near] |= (z.min(axis=0).sum(axis=0) <= 0) & (z.max(axis=0).sum(axis=0) >= 0)
    return met
