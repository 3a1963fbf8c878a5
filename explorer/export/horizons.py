"""Finds what a surface hides, by the method of floating horizons.

The way from a point to the viewer meets the surface if it passes both over and under it. For each line of the
mesh and each column of the picture, a table holds the highest and the lowest that the nearer lines reach.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints, members
from explorer.figures.plot3d.projection import Projection

MOST_COLUMNS = 2400
MARGIN = 0.5
"""Pixels by which a face must be covered, to be left out."""


def subdivide_segments(starts: Floats, stops: Floats, counts: Ints) -> tuple[Floats, Ints]:
    """Gives `counts` evenly spaced points from each start towards its stop, and the segment of each."""
    whose, place = members(counts)
    shares = place / counts[whose]
    return starts.repeat(counts, axis=0) + shares[:, None] * (stops - starts).repeat(counts, axis=0), whose


class Horizons:
    """The horizons of one surface, in units of the box. Its grid starts from the far corner."""

    def __init__(self, xs: Floats, ys: Floats, z: Floats, projection: Projection) -> None:
        self._axes, self._z, self._turn, self._scale = (xs, ys), z, projection.turn, projection.scale
        self._ahead = np.where(projection.turn[2, :2] >= 0, 1, -1)
        self._columns = np.linspace(-0.75, 0.75, int(np.clip(2 * projection.scale, 400, MOST_COLUMNS)))
        grid = np.dstack([*np.meshgrid(xs, ys, indexing="ij"), z])
        right, up = grid @ self._turn[0], grid @ -self._turn[1]
        self._tables = [self._table(right, up), self._table(right.T, up.T)]

    def _table(self, right: Floats, up: Floats) -> tuple[Floats, Floats]:
        way = slice(None, None, 1 if right[0, -1] > right[0, 0] else -1)
        highest, lowest = np.full((2, len(right) + 1, len(self._columns)), np.nan, np.float32)
        for k in reversed(range(len(right))):
            line = np.interp(self._columns, right[k, way], up[k, way], np.nan, np.nan)
            highest[k], lowest[k] = np.fmax(highest[k + 1], line), np.fmin(lowest[k + 1], line)
        return highest, lowest

    def _sight_line(self, points: Floats, margin: float) -> tuple[NDArray[np.bool], NDArray[np.bool]]:
        """Whether the way to the viewer passes under some line of the mesh, and whether over some."""
        columns, up = self._columns, points @ -self._turn[1]
        column = np.rint((points @ self._turn[0] - columns[0]) / (columns[1] - columns[0]))
        at = column.clip(0, len(columns) - 1).astype(int)
        under, over = np.zeros((2, len(points)), bool)
        for k, (highest, lowest) in enumerate(self._tables):
            nearer = np.searchsorted(self._ahead[k] * self._axes[k], self._ahead[k] * points[:, k], "right")
            under |= highest[nearer, at] > up + margin
            over |= lowest[nearer, at] < up - margin
        return under, over

    def _gap(self, points: Floats) -> Floats:
        """How far points are above the surface; NaN beside it."""
        u, v = (
            np.interp(ahead * points[:, k], ahead * axis, np.arange(len(axis)), np.nan, np.nan)
            for k, (ahead, axis) in enumerate(zip(self._ahead, self._axes, strict=True))
        )
        i, j = (
            np.nan_to_num(w).astype(int).clip(0, n - 2) for w, n in zip((u, v), self._z.shape, strict=True)
        )
        far, near = (self._z[k, j] + (v - j) * (self._z[k, j + 1] - self._z[k, j]) for k in (i, i + 1))
        return points[:, 2] - far - (u - i) * (near - far)

    def hide(self, points: Floats, lift: float) -> NDArray[np.bool]:
        """Which points, shape (n, 3), are more than `lift` behind the surface."""
        points = points + lift * self._turn[2]
        (under, over), gap = self._sight_line(points, 0), self._gap(points)
        if abs(self._turn[2, 2]) > 0.9999:
            return gap * self._turn[2, 2] < 0
        return (under | (gap < 0)) & (over | (gap > 0))

    def hide_faces(self, corners: Floats, upper_side: NDArray[np.bool]) -> NDArray[np.bool]:
        """Which of the surface's own faces cannot be seen at all, given the side that they show."""
        if self._turn[2, 2] < 0:
            upper_side = ~upper_side

        def hidden(points: Floats, whose: Ints) -> NDArray[np.bool]:
            under, over = self._sight_line(points, MARGIN / self._scale)
            return np.where(upper_side[whose], under, over)

        return self._hidden_throughout(corners, hidden)

    def hide_shapes(self, corners: Floats) -> NDArray[np.bool]:
        """Which faces of another surface cannot be seen at all."""
        return self._hidden_throughout(corners, lambda points, _: self.hide(points, 2 / self._scale))

    def _hidden_throughout(
        self, corners: Floats, hidden: Callable[[Floats, Ints], NDArray[np.bool]]
    ) -> NDArray[np.bool]:
        """Which polygons are hidden at the middle, and in each column along their sides."""
        # Much may be seen through a hole.
        middles = np.einsum("pcx->px", corners) / 4
        result = hidden(middles, np.arange(len(corners))) & np.isfinite(self._z).all()
        doubtful = np.flatnonzero(result)
        starts, stops = (np.roll(corners[doubtful], -k, axis=1).reshape(-1, 3) for k in (0, 1))
        spans = abs((stops - starts) @ self._turn[0]) / (self._columns[1] - self._columns[0])
        points, side = subdivide_segments(starts, stops, 1 + spans.astype(int))
        whose = doubtful[side // 4]
        result[whose[~hidden(points, whose)]] = False
        return result
