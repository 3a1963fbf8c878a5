"""Which point of a surface lies under a pixel."""

import numpy as np

from explorer.arrays import Floats
from explorer.figures.marks import Space, Surface
from explorer.figures.plot3d.projection import Projection

WALL_SLOPE = 3
WALL_THICKNESS = 0.012
"""Both in units of the box."""


def pick_surface(
    space: Space, projection: Projection, x: float, y: float, climb: bool = False
) -> Floats | None:
    """The nearest (x, y, z) of any surface under a pixel, or None.

    With `climb`, a point on a wall moves to the wall's top, so that it belongs to the tower that was seen
    and not to the neighbour at its foot.
    """
    start = projection.from_pixels(np.array([x, y, 0.0])) + projection.turn[2]
    hits = (_cast_ray(mark, projection, start, climb) for mark in space.marks if isinstance(mark, Surface))
    nearest = min(filter(None, hits), key=lambda found: found[0], default=None)
    return None if nearest is None else nearest[1]


def _cast_ray(
    surface: Surface, projection: Projection, start: Floats, climb: bool
) -> tuple[float, Floats] | None:
    """The distance to where a ray meets a surface, and that point. Only the mesh's edges need be tried."""
    if min(surface.z.shape) < 2:
        return None
    ahead, lid = -projection.turn[2], projection.reach[2]
    axes = projection.along(0, surface.xs), projection.along(1, surface.ys)
    crossings = [(axes[k] - start[k]) / ahead[k] for k in (0, 1) if abs(ahead[k]) > 1e-9]
    t = np.sort(np.concatenate([[0, 2], *crossings]))
    t = t[(t >= 0) & (t <= 2)]
    for k in (0, 1):
        along = start[k] + t * ahead[k]
        t = t[(along > axes[k][0] - 1e-9) & (along < axes[k][-1] + 1e-9)]
    if len(t) < 2:
        return None

    def cells(t: Floats) -> list[Floats]:
        """Fractional indices into the mesh."""
        return [np.interp(start[k] + t * ahead[k], axes[k], np.arange(len(axes[k]))) for k in (0, 1)]

    def heights(t: Floats, lid: float) -> Floats:
        u, v = cells(t)
        i, j = u.astype(int).clip(max=len(axes[0]) - 2), v.astype(int).clip(max=len(axes[1]) - 2)
        z = surface.z[[i, i + 1, i, i + 1], [j, j, j + 1, j + 1]]
        a, b, c, d = projection.along(2, np.where(np.isfinite(z).all(axis=0), z, np.nan)).clip(-lid, lid)
        u, v = u - i, v - j
        return np.where(u + v <= 1, a + u * (b - a) + v * (c - a), d + (1 - u) * (c - d) + (1 - v) * (b - d))

    # Each cell is two triangles, parted where the indices add up to a whole number.
    total = np.add(*cells(t))
    rise, whole = np.diff(total), np.floor(np.maximum(total[:-1], total[1:]) - 1e-9)
    share = np.divide(whole - total[:-1], rise, out=np.zeros_like(rise), where=np.abs(rise) > 1e-9)
    t = np.sort(np.concatenate([t, t[:-1] + share.clip(0, 1) * np.diff(t)]))
    z = heights(t, lid)
    gap = start[2] + t * ahead[2] - z
    through = np.flatnonzero((gap[:-1] * gap[1:] <= 0) & (gap[:-1] != gap[1:]))
    if not len(through):
        return None
    k = through[0]
    distance = end = t[k] + (t[k + 1] - t[k]) * gap[k] / (gap[k] - gap[k + 1])
    if climb and (pace := np.hypot(*ahead[:2])) > 1e-3:
        steep = np.diff(z[k:]) >= WALL_SLOPE * pace * np.diff(t[k:]) - 1e-9
        top = t[k + np.argmin(np.append(steep, False))]
        end = np.clip(top, distance, distance + WALL_THICKNESS / pace)
    point = np.append((start + end * ahead)[:2], heights(np.array([end]), np.inf))
    return float(distance), projection.from_box(point)
