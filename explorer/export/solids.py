"""Flattens the marks of a `Space` for files, and hides what the OpenGL view would hide.

Surfaces become shaded polygons, from back to front. In parallel projection, a cell of a grid can hide only
cells that are farther along both axes. So drawing row by row from the far corner is exact, where sorting by
depth is not.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints, members
from explorer.export.horizons import Horizons, subdivide_segments
from explorer.figures import tilings
from explorer.figures.marks import Curve, Mark, Mosaic, Pixels, Points, Polygons, Rect, Surface, Tiles
from explorer.figures.plot3d.axes3d import SUNKEN
from explorer.figures.plot3d.projection import Projection

BANDS = 96
"""The number of bands over the box's height. A facet has one colour, so one that climbs is cut into them."""
THINNEST_BAND = 4
BUDGET = 56_000
"""Bands grow taller to keep the facets within this, which is about 4.3 MB of SVG."""
TWIST = 0.3
"""A cell that is more than this many pixels from flat is drawn as two triangles."""
SLIVER = 0.04
"""A facet thinner than this many pixels is left out, since its neighbours' outlines cover it."""
VisibilityTest = Callable[[Floats, float], NDArray[np.bool]]
"""Which points of the box are seen, when they are brought nearer by so much."""
TILES = 256
"""A polygon is hidden or seen in tiles, this many along a side."""


@dataclass(frozen=True, eq=False)
class Facets:
    """Opaque polygons that meet without seams, first at the back."""

    vertices: Floats
    """Shape (vertices, 2)."""
    ends: Ints
    """Where each polygon's vertices end."""
    colours: Pixels
    """RGB, shape (polygons, 3)."""


def in_box(surfaces: Sequence[Surface], projection: Projection) -> tuple[Floats, Floats, Floats]:
    """Resamples surfaces on one grid from the far corner: xs, ys and clipped heights (xs, ys, surfaces)."""
    xs, ys = (np.unique(np.concatenate([getattr(s, axis) for s in surfaces])) for axis in ("xs", "ys"))
    heights = []
    for surface in surfaces:
        z = projection.along(2, np.where(np.isfinite(surface.z), surface.z, np.nan))
        z = z.clip(-projection.reach[2], projection.reach[2])
        for new, old in ((xs, surface.xs), (ys, surface.ys)):
            same = len(new) == len(old)
            z = z.T if same else np.array([np.interp(new, old, line, np.nan, np.nan) for line in z.T])
        heights.append(z)
    i, j = (slice(None, None, 1 if ahead >= 0 else -1) for ahead in projection.turn[2, :2])
    return projection.along(0, xs)[i], projection.along(1, ys)[j], np.stack(heights, axis=-1)[i, j]


def facets(
    surfaces: Sequence[Surface], horizons: Sequence[Horizons], projection: Projection, window: Rect
) -> Facets:
    if len(surfaces) == 1 and (tiles := surfaces[0].tiles):
        return _true_facets(surfaces[0], tiles, projection)
    cells = _cells(*in_box(surfaces, projection), projection)
    upward = 1 if projection.turn[2, 2] >= 0 else -1
    polygons, colours, places = [], [], []
    for own, (surface, horizon) in enumerate(zip(surfaces, horizons, strict=True)):
        place = np.flatnonzero(np.isfinite(cells[..., 2 + own].sum(axis=1)))
        corners = cells[place][..., [0, 1, 2 + own]]
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        facing = normals @ projection.turn[2]
        low, high = _extremes(projection.to_pixels(corners)[..., :2])
        thick = abs(facing) * projection.scale**2 / 2 > SLIVER * np.hypot(*(high - low).T)
        seen = np.flatnonzero(thick & ((high > window[:2]) & (low < window[2:])).all(axis=1))
        seen = seen[~horizon.hide_faces(corners[seen], (facing * normals[:, 2] * upward)[seen] > 0)]
        others = [other for other in range(len(surfaces)) if other != own]
        for other in others:
            seen = seen[~horizons[other].hide_shapes(corners[seen])]
        normals = normals[seen] * (np.sign(facing[seen]) / np.linalg.norm(normals[seen], axis=1))[:, None]
        place, corners = place[seen], cells[place[seen]]
        whose, rank = np.arange(len(seen)), np.zeros(len(seen))
        # Within a cell, the part of a surface that lies over more of the others is drawn later.
        for other in others:
            over = np.nan_to_num(upward * (corners[..., 2 + own] - corners[..., 2 + other]), nan=1)
            corners, parent, band = _cut_into_bands(corners, over, 10.0, np.ones(len(over), bool))
            whose, rank = whose[parent], rank[parent] + (band >= 0)
        corners, parent = _in_bands(corners[..., [0, 1, 2 + own]], projection)
        whose = whose[parent]
        polygons.append(projection.to_pixels(corners)[..., :2])
        colours.append(_shade_facets(surface, corners, normals[whose], projection))
        places.append(place[whose] * len(surfaces) + rank[parent])
    order = np.argsort(np.concatenate(places), kind="stable")
    return _pack_facets(np.concatenate(polygons)[order], np.concatenate(colours)[order])


def flat_facets(mark: Mosaic) -> Facets:
    tiles = mark.tiles
    assert mark.source
    return Facets(tiles.corners, tiles.starts[1:], mark.source[1](tiles.values)[:, :3])


def _true_facets(surface: Surface, tiles: Tiles, projection: Projection) -> Facets:
    box = projection.to_box(tiles.corners).clip(-projection.reach, projection.reach)
    order = tilings.back_to_front(box[:, :2], tiles.starts, projection.turn[2, :2])
    normals = tilings.normals(box, tiles.starts)[order]
    normals *= np.where(normals @ projection.turn[2] < 0, -1, 1)[:, None]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    corners = tilings.padded_corners(box, tiles.starts)[order]
    colours = _shade_facets(surface, corners, normals, projection, tiles.values[order])
    return _pack_facets(projection.to_pixels(corners)[..., :2], colours)


def _in_bands(corners: Floats, projection: Projection) -> tuple[Floats, Ints]:
    """Cuts polygons by height. Gives the pieces, and the polygon that each is from."""
    low, high = _extremes(corners[..., 2])
    affordable = (high - low).sum() / max(BUDGET - len(corners), 1)
    step = max(projection.sides[2] / BANDS, THINNEST_BAND / projection.scale, affordable)
    return _cut_into_bands(corners, corners[..., 2], step, high - low > 1.5 * step)[:2]


def _pack_facets(polygons: Floats, colours: Pixels) -> Facets:
    """Packs polygons without their repeated corners, and drops those that then have no area."""
    vertices = polygons.round(2)
    moves = vertices != np.roll(vertices, 1, axis=1)
    distinct = moves[..., 0] | moves[..., 1]
    whole = distinct.sum(axis=1) > 2
    vertices, distinct = vertices[whole], distinct[whole]
    return Facets(vertices[distinct], distinct.sum(axis=1).cumsum(), colours[whole])


def _extremes(values: Floats) -> tuple[Floats, Floats]:
    """The least and greatest over each polygon's corners. It copies, as NumPy reduces short axes slowly."""
    by_corner = np.ascontiguousarray(values.swapaxes(0, 1))
    return by_corner.min(axis=0), by_corner.max(axis=0)


def _cells(xs: Floats, ys: Floats, z: Floats, projection: Projection) -> Floats:
    """Flat faces in the order of drawing, shape (faces, 4, 2 + surfaces). A triangle repeats a corner."""
    grid = np.dstack([*np.meshgrid(xs, ys, indexing="ij"), z])
    steps = np.diff(ys)[:, None]
    slopes = np.diff(z, axis=1) / np.where(steps, steps, 1)
    straight = abs(np.diff(slopes, axis=1)).max(axis=-1) < 1e-5
    warp = np.diff(np.diff(z, axis=0), axis=1)
    level = abs(warp).max(axis=-1) < 1e-7
    # Cells of a row that lie in one plane are merged.
    joints = np.ones((len(xs) - 1, len(ys)), bool)
    joints[:, 1:-1] = ~(straight[:-1] & straight[1:] & level[:, :-1] & level[:, 1:])
    rows, columns = np.nonzero(joints)
    within = rows[:-1] == rows[1:]
    i, j, k = rows[:-1][within], columns[:-1][within], columns[1:][within]
    quads = grid[np.column_stack([i, i + 1, i + 1, i]), np.column_stack([j, j, k, k])]
    twisted = (abs(warp[i, j]) * projection.scale > TWIST).any(axis=-1)
    # The diagonal is that of the OpenGL mesh.
    halves = np.array([[0, 1, 3, 3], [1, 2, 3, 3]])
    if (xs[-1] > xs[0]) != (ys[-1] > ys[0]):
        halves = np.array([[0, 1, 2, 2], [0, 2, 3, 3]])
    pairs = quads[twisted][:, halves]
    across = pairs[:, 0, 2, :2] - pairs[:, 0, int(halves[1, 0]), :2]
    across = across[:, ::-1] * [1, -1]
    apart = (pairs[:, 1, :3, :2] - pairs[:, 0, :3, :2]).sum(axis=1)
    backward = (apart * across).sum(axis=1) * (across @ projection.turn[2, :2]) < 0
    pairs[backward] = pairs[backward, ::-1]
    faces = quads.repeat(1 + twisted, axis=0)
    faces[twisted.repeat(1 + twisted)] = pairs.reshape(-1, *quads.shape[1:])
    return faces


def _cut_into_bands(
    corners: Floats, values: Floats, step: float, chosen: np.ndarray
) -> tuple[Floats, Ints, Ints]:
    """Cuts the chosen convex polygons wherever `values` pass a multiple of `step`.

    Gives the pieces, with twice as many corners, and for each its polygon and its band.
    """
    first, last = (np.floor(end / step).astype(int) for end in _extremes(values))
    counts = np.where(chosen, last - first + 1, 1)
    parent, place = members(counts)
    band = first[parent] + place
    pieces, cut = corners.repeat(2, axis=1)[parent], counts[parent] > 1
    start, here, low = corners[parent[cut]], values[parent[cut]], band[cut, None] * step
    run, there = np.roll(start, -1, axis=1) - start, np.roll(here, -1, axis=1)
    # Each side is shortened to its part within the band. One that has none repeats the corner before it.
    rise = np.where(there == here, 1, there - here)
    shares = np.stack([(end.clip(low, low + step) - here) / rise for end in (here, there)], axis=2)
    points = (start[:, :, None] + shares[..., None] * run[:, :, None]).reshape(-1, *pieces.shape[1:])
    inside = (np.maximum(here, there) >= low - 1e-12) & (np.minimum(here, there) <= low + step + 1e-12)
    kept = np.maximum.accumulate(np.where(inside.repeat(2, axis=1), np.arange(pieces.shape[1]), -1), axis=1)
    pieces[cut] = np.take_along_axis(points, np.where(kept < 0, kept[:, -1:], kept)[..., None], axis=1)
    return pieces, parent, band


def _shade_facets(
    surface: Surface, corners: Floats, normals: Floats, projection: Projection, values: Floats | None = None
) -> Pixels:
    """Colours and lights the facets as the OpenGL view's shader does."""
    heights = np.add(*_extremes(corners[..., 2])) / 2
    values = projection.from_box(heights[:, None])[:, 2] if values is None else values
    colours = surface.scale(values)[:, :3].astype(float)
    cut_off = abs(heights) > projection.reach[2] - 1e-4
    colours[cut_off] += 0.75 * (0.6 * 255 - colours[cut_off])
    lit, shadow = 0.5 + 0.5 * normals @ projection.light, np.array([0.25, 0.27, 0.37])
    return np.minimum(colours * (shadow + lit[:, None] * (1.03 - shadow)), 255).round().astype(np.uint8)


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
    """Projects a curve: faint where it is just under a surface, and in full where nothing hides it."""
    points = projection.to_box(mark.points).clip(-100, 100)
    lengths = np.linalg.norm(np.diff(points, axis=0) @ projection.turn[:2].T, axis=1) * projection.scale
    counts = 1 + np.nan_to_num(lengths).clip(0, 2000).astype(int)
    fine, segment = subdivide_segments(points[:-1], points[1:], counts)
    given = np.append(np.diff(segment, prepend=-1) > 0, np.ones(len(points[-1:]), bool))
    fine = np.concatenate([fine, points[-1:]])
    fine[given] = points
    alpha = int(mark.colour[7:] or "ff", 16)
    in_full = (3 + 2 * mark.width) / projection.scale, 1
    for lift, strength in [in_full] if mark.creases else [SUNKEN, in_full]:
        shown = visible(fine, lift)
        edges = np.diff(shown, prepend=False) | np.diff(shown, append=False)
        line = np.where(shown[:, None], projection.to_pixels(fine)[:, :2], np.nan)[edges | (given & shown)]
        yield replace(mark, points=line, colour=f"{mark.colour[:7]}{round(alpha * strength):02x}")
