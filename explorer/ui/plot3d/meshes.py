"""Marks as triangles: float32 vertices, and the indices that join them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints
from explorer.figures.marks import ColourScale, Curve, Points, Polygons, Surface, Tiles
from explorer.figures.plot3d.projection import Projection
from explorer.figures.tilings import owners

QUAD = np.array([0, 1, 2, 2, 1, 3], dtype=np.uint32)
STRAY = 0.3
"""Pixels by which leaving out a point may move a curve."""


class Mesh(NamedTuple):
    vertices: NDArray[np.float32]
    indices: NDArray[np.uint32]


def surface_mesh(mark: Surface, projection: Projection) -> Mesh:
    """Returns vertices in the box. Heights beyond it lie flat on its lid or floor."""
    if mark.tiles:
        return _tile_mesh(mark.tiles, mark.scale, projection)
    vertices = np.empty((*mark.z.shape, 3), np.float32)
    vertices[..., 0] = projection.along(0, mark.xs)[:, None]
    vertices[..., 1] = projection.along(1, mark.ys)
    vertices[..., 2] = projection.along(2, mark.z).clip(-projection.reach[2], projection.reach[2])
    # With the nearest cells first, what they hide is never shaded.
    along_x, along_y = (-1 if ahead > 0 else 1 for ahead in projection.turn[2, :2])
    indices, known = _grid(*mark.z.shape, along_x, along_y), np.isfinite(mark.z)
    if not known.all():
        whole = known[:-1, :-1] & known[1:, :-1] & known[:-1, 1:] & known[1:, 1:]
        indices = indices[whole[::along_x, ::along_y].ravel()]
    return Mesh(vertices.reshape(-1, 3), indices)


def _tile_mesh(tiles: Tiles, scale: ColourScale, projection: Projection) -> Mesh:
    """Returns a fan for each tile. A vertex is its place in the box and in the table of colours."""
    vertices, whose = np.zeros((len(tiles.corners), 6), np.float32), owners(tiles.starts)
    vertices[:, :3] = projection.to_box(tiles.corners).clip(-projection.reach, projection.reach)
    vertices[:, 3] = ((tiles.values - scale.low) / (scale.high - scale.low))[whose]
    middle = 1 + np.flatnonzero(whose[:-2] == whose[2:])
    fans = np.column_stack([tiles.starts[whose[middle]], middle, middle + 1])
    return Mesh(vertices, fans.astype(np.uint32))


@lru_cache(maxsize=2)
def _grid(rows: int, columns: int, along_x: int, along_y: int) -> NDArray[np.uint32]:
    corners = np.arange(rows * columns, dtype=np.uint32).reshape(rows, columns)[:-1, :-1]
    corners = corners[::along_x, ::along_y]
    return corners.reshape(-1, 1) + np.array([0, 1, columns, columns + 1], np.uint32)[QUAD]


def polygon_mesh(mark: Polygons, projection: Projection) -> Mesh:
    """Returns a fan in the box for each shape, which must be convex. The farthest comes first."""
    corners = projection.to_box(mark.corners[np.isfinite(mark.corners).all(axis=(1, 2))])
    corners = corners[np.argsort(corners.sum(axis=1) @ projection.turn[2])]
    shapes, sides, _ = corners.shape
    fan = np.array([(0, k, k + 1) for k in range(1, sides - 1)]).ravel()
    indices = sides * np.arange(shapes)[:, None] + fan
    return Mesh(corners.reshape(-1, 3).astype(np.float32), indices.astype(np.uint32))


@lru_cache(maxsize=4)
def curve_mesh(mark: Curve, projection: Projection) -> Mesh:
    """Returns a ribbon that faces the viewer, because core OpenGL has no wide lines.

    A vertex is its place in the box, its two offsets in pixels from the pen's middle, and the distance run.
    """
    if mark.creases:
        return _crease_mesh(mark, projection)
    known = np.isfinite(mark.points.sum(axis=1))
    points = projection.to_box(np.where(known[:, None], mark.points, 0)).clip(-100, 100)
    pixels = projection.to_pixels(points)
    needed = _simplify_curve(np.where(known[:, None], pixels, np.nan))
    known, points, pixels = known[needed], points[needed], pixels[needed]
    drawn = known[:-1] & known[1:]
    steps = np.diff(pixels[:, :2], axis=0) * drawn[:, None]
    lengths = np.hypot(*steps.T)
    headings = np.zeros((len(points) + 1, 2))
    headings[1:-1] = steps / np.maximum(lengths, 1e-9)[:, None]
    # Neighbouring segments share their ends, or translucent ink would darken at every joint.
    tangents = headings[:-1] + headings[1:]
    across = tangents[:, ::-1] * [-1, 1] / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None]
    vertices = _sprites(points, across[:, None] * [[-1], [1]] * (mark.width / 2 + 0.75))
    vertices[1:, :, 5] = np.cumsum(lengths)[:, None]
    return Mesh(vertices.reshape(-1, 6), 2 * np.flatnonzero(drawn).astype(np.uint32)[:, None] + QUAD)


def _crease_mesh(mark: Curve, projection: Projection) -> Mesh:
    """Returns ribbons for single segments, which have no joints to mitre: that is most of the work."""
    start, end = (projection.to_box(mark.points[k::3]) for k in (0, 1))
    across = (end - start) @ np.column_stack([-projection.turn[1], projection.turn[0]])
    across *= ((mark.width / 2 + 0.75) / np.hypot(*across.T).clip(1e-12))[:, None]
    vertices = np.zeros((4, len(start), 6), np.float32)
    vertices[:2, :, :3], vertices[2:, :, :3] = start, end
    vertices[::2, :, 3:5], vertices[1::2, :, 3:5] = -across, across
    return Mesh(vertices.reshape(-1, 6), np.arange(len(start), dtype=np.uint32)[:, None] + len(start) * QUAD)


def _simplify_curve(pixels: Floats) -> Ints:
    """Returns the indices of the points that visibly bend a curve, and of NaN and its neighbours."""
    needed = np.arange(len(pixels))
    for _ in range(3):
        points = pixels[needed]
        stray = np.abs(points[1:-1:2] - (points[:-2:2] + points[2::2]) / 2).max(axis=1)
        needed = np.delete(needed, 1 + 2 * np.flatnonzero(stray < STRAY))
    return needed


def disc_mesh(mark: Points, projection: Projection) -> Mesh:
    """Returns a square that faces the viewer around each point, with vertices like a curve's."""
    points = projection.to_box(mark.points[np.isfinite(mark.points).all(axis=1)])
    points = points[np.argsort(points @ projection.turn[2])]
    vertices = _sprites(points, np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]]) * (mark.size / 2 + 0.75))
    return Mesh(vertices.reshape(-1, 6), 4 * np.arange(len(points), dtype=np.uint32)[:, None] + QUAD)


def _sprites(points: Floats, offsets: Floats) -> NDArray[np.float32]:
    vertices = np.zeros((len(points), offsets.shape[-2], 6), np.float32)
    vertices[..., :3], vertices[..., 3:5] = points[:, None], offsets
    return vertices
