"""The solid marks of a `Space` as flat ones, hidden as the OpenGL view hides them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints
from explorer.export.facets import Facets, facets, in_box
from explorer.export.horizons import Horizons, subdivide_segments
from explorer.figures.marks import Curve, Mark, Points, Polygons, Rect, Surface
from explorer.figures.plot3d.decorations import SUNKEN
from explorer.figures.plot3d.projection import Projection

VisibilityTest = Callable[[Floats, float], NDArray[np.bool]]
"""Which points of the box are seen, when they are brought nearer by so much."""
TILES = 256
"""A polygon is hidden or seen in tiles, this many along a side."""


def flatten_marks(marks: Sequence[Mark], projection: Projection, window: Rect) -> Iterator[Mark | Facets]:
    horizons = []
    if surfaces := [mark for mark in marks if isinstance(mark, Surface) and min(mark.z.shape) > 1]:
        xs, ys, heights = in_box(surfaces, projection)
        horizons = [Horizons(xs, ys, z, projection) for z in np.moveaxis(heights, -1, 0)]
        yield facets(surfaces, horizons, projection, window)

    def visible(points: Floats, lift: float) -> NDArray[np.bool]:
        result = np.asarray((abs(points) <= projection.reach).all(axis=1))
        for horizon in horizons:
            result[result] = ~horizon.hide(points[result], lift)
        return result

    for mark in marks:
        if isinstance(mark, Polygons):
            yield _polygons(mark, projection, visible)
    for mark in marks:
        if isinstance(mark, Curve):
            yield from _curves(mark, projection, visible)
    for mark in marks:
        if isinstance(mark, Points) and mark.symbol == "disc":
            points = projection.to_box(mark.points)
            points = points[visible(points, mark.relief / projection.scale)]
            yield replace(mark, points=projection.to_pixels(points)[:, :2])


def _polygons(mark: Polygons, projection: Projection, visible: VisibilityTest) -> Polygons:
    corners = projection.to_box(mark.corners[np.isfinite(mark.corners).all(axis=(1, 2))])
    last = corners.shape[1] - 1
    quads = corners[:, [(0, k, k + 1, min(k + 2, last)) for k in range(1, last, 2)]].reshape(-1, 4, 3)
    count = max(1, int(TILES / max(len(quads), 1) ** 0.5))

    def inside(whose: Ints, i: Floats, j: Floats) -> Floats:
        u, v = i[:, None] / count, j[:, None] / count
        a, b, c, d = quads[whose].swapaxes(0, 1)
        return (1 - v) * (a + u * (b - a)) + v * (d + u * (c - d))

    whose, i, j = np.indices((len(quads), count, count)).reshape(3, -1)
    shown = visible(inside(whose, i + 0.5, j + 0.5), 1.5 / projection.scale).reshape(-1, count, count)
    whole = np.asarray(shown.all(axis=(1, 2)))
    # Tiles that are seen one after another make one strip.
    whose, i, j = np.nonzero(np.diff(shown & ~whole[:, None, None], prepend=False, append=False))
    strips = [
        inside(whose[::2], i[::2] + float(a), 1.0 * j[b::2]) for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))
    ]
    shapes = np.concatenate([quads[whole], np.stack(strips, axis=1)])
    return replace(mark, corners=projection.to_pixels(shapes)[..., :2])


def _curves(mark: Curve, projection: Projection, visible: VisibilityTest) -> Iterator[Curve]:
    """Faint where it is just under a surface, and in full where it is in the open."""
    points = projection.to_box(mark.points).clip(-100, 100)
    lengths = np.linalg.norm(np.diff(points, axis=0) @ projection.turn[:2].T, axis=1) * projection.scale
    fine, segment = subdivide_segments(
        points[:-1], points[1:], 1 + np.nan_to_num(lengths).clip(0, 2000).astype(int)
    )
    given = np.append(np.diff(segment, prepend=-1) > 0, np.ones(len(points[-1:]), bool))
    fine = np.concatenate([fine, points[-1:]])
    fine[given] = points
    alpha = int(mark.colour[7:] or "ff", 16)
    for lift, strength in (SUNKEN, ((3 + 2 * mark.width) / projection.scale, 1))[mark.creases :]:
        shown = visible(fine, lift)
        edges = np.diff(shown, prepend=False) | np.diff(shown, append=False)
        line = np.where(shown[:, None], projection.to_pixels(fine)[:, :2], np.nan)[edges | (given & shown)]
        yield replace(mark, points=line, colour=f"{mark.colour[:7]}{round(alpha * strength):02x}")
