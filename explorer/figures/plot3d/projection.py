"""Where the points of a `Space` land in a picture.

The three ranges are first mapped onto a box about the origin, of sides 1, 1 and `height`. The box is then
projected in parallel, so that equal towers look equal wherever they stand. Pixels count right and down,
and depth counts pixels towards the viewer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import cos, radians, sin, sqrt

import numpy as np

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.marks import Axis, Rect

HEIGHTS = (0.5, 1.0)
"""The least and the greatest height of the box, which is as tall as its room allows."""
OVERHANG = 1.03
"""Marks may reach this far past the box, in its half sides, so that those on its faces are whole."""


@dataclass(frozen=True, eq=False)
class Projection:
    ranges: Floats
    """Shape (3, 2): low and high of x, y and z."""
    sides: Floats
    """The lengths of the box's sides, shape (3,)."""
    turn: Floats
    """Rows: the box's directions that point right, down and at the viewer."""
    scale: float
    """Pixels per unit of the box."""
    middle: Floats
    """Where the box's middle lands, shape (3,)."""

    @classmethod
    def fit(cls, axes: Sequence[Axis], camera: Camera, room: Rect, even: bool = False) -> "Projection":
        """Fits the box into `room` at zoom 1 from every azimuth, so that it keeps its size as it turns."""
        across, down, diagonal = max(room.width, 1), max(room.height, 1), sqrt(2)
        usual = radians(Camera().elevation)
        height = 1 if even else float(np.clip(diagonal * (down / across - sin(usual)) / cos(usual), *HEIGHTS))
        a, e = radians(camera.azimuth), radians(camera.elevation)
        scale = min(across / diagonal, down / (diagonal * abs(sin(e)) + height * abs(cos(e))))
        turn = [
            [-sin(a), cos(a), 0],
            [cos(a) * sin(e), sin(a) * sin(e), -cos(e)],
            [cos(a) * cos(e), sin(a) * cos(e), sin(e)],
        ]
        return cls(
            np.array([axis.range for axis in axes], dtype=float),
            np.array([1, 1, height]),
            np.array(turn),
            scale * camera.zoom,
            np.array([room.left + across / 2, room.top + down / 2, 0]),
        )

    @cached_property
    def _spans(self) -> Floats:
        spans = self.ranges[:, 1] - self.ranges[:, 0]
        return np.where(spans > 0, spans, 1)

    def along(self, axis: int, values: Floats) -> Floats:
        """Values of one axis → that coordinate of the box."""
        return (values - self.ranges[axis].mean()) * (self.sides[axis] / self._spans[axis])

    def to_box(self, points: Floats) -> Floats:
        """Shape (…, 3) → (…, 3)."""
        return (points - self.ranges.mean(axis=1)) * (self.sides / self._spans)

    def from_box(self, points: Floats) -> Floats:
        return points * (self._spans / self.sides) + self.ranges.mean(axis=1)

    def to_pixels(self, points: Floats) -> Floats:
        """Points of the box, shape (…, 3) → right, down and depth."""
        return points @ (self.scale * self.turn.T) + self.middle

    def from_pixels(self, points: Floats) -> Floats:
        return (points - self.middle) @ self.turn / self.scale

    def __call__(self, points: Floats) -> Floats:
        """Points in the plot's own coordinates, shape (…, 3) → right, down and depth."""
        return self.to_pixels(self.to_box(points))

    @property
    def reach(self) -> Floats:
        """How far from the box's middle marks are drawn, along each axis."""
        return self.sides * (OVERHANG / 2)

    @property
    def light(self) -> Floats:
        """The direction of the lamp. It hangs above the viewer's left shoulder, and so tells walls apart."""
        right = self.turn[0]
        front = np.array([right[1], -right[0], 0])
        lamp = 0.16 * front - 0.36 * right + [0, 0, 1 if self.turn[2, 2] >= 0 else -1]
        return lamp / np.linalg.norm(lamp)
