"""Everything around the marks of a `Space`, as flat marks in pixels: panes, ticks, colour bar and legend."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.marks import Axis, Mark, Points, Rect, Space, Text
from explorer.figures.plot2d.legends import colour_bar, header
from explorer.figures.plot3d.axes3d import axes_marks
from explorer.figures.plot3d.picking import pick_surface
from explorer.figures.plot3d.projection import Projection
from explorer.figures.text.metrics import width_of
from explorer.figures.themes import Theme
from explorer.figures.ticks import ticks

SUNKEN = (0.12, 0.3)
"""A curve up to this far behind a surface, in units of the box, shows through at this strength."""
BURIED = 0.06
"""A ring more than this far behind a surface, in units of the box, is drawn faint."""
FEW_RINGS = 8
"""Among more, none is tried for that."""


@dataclass(frozen=True, eq=False)
class Decorations:
    """Draw `behind`, the solid marks through `projection`, and `before`, cut to `window`; then `around`."""

    projection: Projection
    window: Rect
    behind: tuple[Mark, ...]
    before: tuple[Mark, ...]
    around: tuple[Mark, ...]


def decorate_space(
    space: Space, camera: Camera, theme: Theme, width: float, height: float, size: float = 0
) -> Decorations:
    size = size or round(float(np.clip(9 + min(width / 1.3, height) / 120, 11, 18)))
    pad = round(0.7 * size)
    above, top = header(space.title, space.marks, theme, size, Rect(pad, pad, width - pad, height))
    bar, right = colour_bar(space.scale, theme, size, Rect(0, top, width - pad, height))
    window = Rect(0, top, right, height)
    projection, behind = _fit_box((space.x, space.y, space.z), camera, theme, size, window, space.even)
    return Decorations(
        projection, window, behind, tuple(_annotations(space, projection, theme)), (*above, *bar)
    )


@lru_cache(maxsize=2)
def _fit_box(
    axes: tuple[Axis, ...], camera: Camera, theme: Theme, size: float, window: Rect, even: bool
) -> tuple[Projection, tuple[Mark, ...]]:
    """The box, as large as its lettering allows. It stays the same while a slider moves."""
    z_ticks = max((width_of(label, size) for _, label in ticks(*axes[2].range, 8)), default=0)
    left = max(z_ticks, 1.5 * size) + 2.6 * size
    # Seen from the side the box's lower edge is level, and so an axis's name lies below all of it.
    below = float(np.interp(abs(camera.elevation), [0, 25], [3.2, 1.7])) * size
    room = Rect(left, window.top + 0.5 * size, window.right - 1.8 * size, window.bottom - below)
    projection = Projection.fit(axes, camera, room, even)
    return projection, tuple(axes_marks(axes, projection, theme, size, window))


def _annotations(space: Space, projection: Projection, theme: Theme) -> Iterator[Mark]:
    """Rings and text, which nothing hides. One above or below the box stays on its lid or floor."""

    def place(points: Floats) -> Floats:
        inside = projection.to_box(points)
        inside[..., 2] = inside[..., 2].clip(-projection.reach[2], projection.reach[2])
        return projection.to_pixels(inside)

    for mark in space.marks:
        if isinstance(mark, Points) and mark.symbol == "ring" and len(mark.points) > FEW_RINGS:
            inside = (abs(projection.to_box(mark.points)) <= projection.reach).all(axis=1)
            yield replace(mark, points=place(mark.points[inside])[:, :2])
        elif isinstance(mark, Points) and mark.symbol == "ring":
            for x, y, depth in place(mark.points[np.isfinite(mark.points).all(axis=1)]):
                at, seen = np.array([[x, y]]), pick_surface(space, projection, x, y)
                buried = seen is not None and place(seen)[2] > depth + BURIED * projection.scale
                # A rim of paper on both sides keeps the ring apart from any colour beneath it.
                paper = theme.paper + ("70" if buried else "d0")
                yield from (Points(at, paper, mark.size + rim, "ring") for rim in (-2.5, 2.5))
                yield replace(mark, points=at, colour=mark.colour[:7] + "b0" if buried else mark.colour)
        elif isinstance(mark, Text) and np.isfinite(mark.at).all():
            yield replace(mark, at=tuple(place(np.array(mark.at, dtype=float))[:2]))
