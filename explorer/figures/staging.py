"""Everything around the marks of a `Space`, as flat marks in pixels: panes, ticks, colour bar, legend, title."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.legends import colour_bar, header
from explorer.figures.marks import Mark, Points, Space, Text
from explorer.figures.panes import panes
from explorer.figures.projection import Projection, Rect
from explorer.figures.themes import Theme
from explorer.figures.ticks import ticks
from explorer.figures.typesetting import width_of


@dataclass(frozen=True, eq=False)
class Stage:
    """Draw `behind`, the solid marks through `projection` and `before`, all cut to `window`; then `around`."""

    projection: Projection
    window: Rect
    behind: tuple[Mark, ...]
    before: tuple[Mark, ...]
    around: tuple[Mark, ...]


def stage(space: Space, camera: Camera, theme: Theme, width: float, height: float) -> Stage:
    size = round(float(np.clip(9 + min(width / 1.3, height) / 120, 11, 18)))
    pad = round(0.7 * size)
    above, top = header(space.title, space.marks, theme, size, Rect(pad, pad, width - pad, height))
    bar, right = colour_bar(space.scale, theme, size, Rect(0, top, width - pad, height))
    window = Rect(0, top, right, height)
    z_ticks = max((width_of(label, size) for _, label in ticks(*space.z.range, 8)), default=0)
    left = max(z_ticks, 2 * size) + 2.9 * size
    room = Rect(left, top + pad, right - 2.2 * size, height - 2.6 * size)
    projection = Projection.fitted(space, camera, room)
    behind = panes(space, projection, theme, size, window)
    return Stage(projection, window, tuple(behind), tuple(_notes(space, projection, theme)), (*above, *bar))


def _notes(space: Space, projection: Projection, theme: Theme) -> Iterator[Mark]:
    """Rings and text, which nothing hides. One above or below the box stays on its lid or floor."""

    def place(points: Floats) -> Floats:
        inside = projection.to_box(points)
        inside[..., 2] = inside[..., 2].clip(-projection.reach[2], projection.reach[2])
        return projection.to_pixels(inside)[..., :2]

    for mark in space.marks:
        if isinstance(mark, Points) and mark.symbol == "ring":
            at = place(mark.points[np.isfinite(mark.points).all(axis=1)])
            # A rim of paper on both sides keeps the ring apart from any colour beneath it.
            yield from (Points(at, theme.paper + "d0", mark.size + rim, "ring") for rim in (-2.5, 2.5))
            yield replace(mark, points=at)
        elif isinstance(mark, Text) and np.isfinite(mark.at).all():
            yield replace(mark, at=tuple(place(np.array(mark.at, dtype=float))))
