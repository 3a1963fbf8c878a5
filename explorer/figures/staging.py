"""Everything around the marks of a `Space`, as flat marks in pixels: panes, ticks, colour bar, legend, title."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.marks import ColourScale, Curve, Image, Mark, Points, Polygons, Space, Surface, Text
from explorer.figures.panes import panes
from explorer.figures.projection import Projection, Rect
from explorer.figures.themes import Theme
from explorer.figures.ticks import ticks
from explorer.figures.typesetting import LINE, elided, width_of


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
    header, top = _header(space, theme, size, Rect(pad, pad, width - pad, height))
    bar, right = _colour_bar(space.scale, theme, size, Rect(0, top, width - pad, height))
    window = Rect(0, top, right, height)
    z_ticks = max((width_of(label, size) for _, label in ticks(*space.z.range, 8)), default=0)
    left = max(z_ticks, 2 * size) + 2.9 * size
    room = Rect(left, top + pad, right - 2.2 * size, height - 2.6 * size)
    projection = Projection.fitted(space, camera, room)
    behind = panes(space, projection, theme, size, window)
    return Stage(projection, window, tuple(behind), tuple(_notes(space, projection, theme)), (*header, *bar))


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


def _header(space: Space, theme: Theme, size: float, room: Rect) -> tuple[list[Mark], float]:
    """The title, then the legend in as many rows as it needs; and where they end."""
    marks: list[Mark] = []
    x, y, row = room.left, room.top + LINE * size / 2, LINE * size + 2
    if space.title:
        title = elided(space.title, size + 1, room.width)
        marks.append(Text((x, y), title, theme.ink, size + 1, (0, 0.5), bold=True))
        x += width_of(title, size + 1) + 1.5 * size
    key = 1.7 * size
    entries = [
        (mark, elided(mark.label, size, room.width - key))
        for mark in space.marks
        if not isinstance(mark, Image | Text) and mark.label
    ]
    widths = [key + width_of(label, size) for _, label in entries]
    if space.title and entries and x + sum(widths) + size * (len(widths) - 1) > room.right:
        x, y = room.left, y + row
    for (mark, label), width in zip(entries, widths, strict=True):
        if x > room.left and x + width > room.right:
            x, y = room.left, y + row
        marks.append(_key(mark, Rect(x, y - 0.35 * size, x + key - 0.45 * size, y + 0.35 * size)))
        marks.append(Text((x + key, y), label, theme.muted, size, (0, 0.5)))
        x += width + size
    return marks, round(y + row / 2) if marks else 0


def _key(mark: Curve | Points | Polygons | Surface, at: Rect) -> Mark:
    """A sample of a mark, for the legend."""
    x, y = (at.left + at.right) / 2, (at.top + at.bottom) / 2
    match mark:
        case Curve():
            return replace(mark, points=np.array([[at.left, y], [at.right, y]]))
        case Points():
            return replace(mark, points=np.array([[x, y]]), size=min(mark.size, 1.2 * at.height))
        case Polygons():
            return replace(mark, corners=np.array(at)[[[[0, 1], [2, 1], [2, 3], [0, 3]]]])
        case Surface():
            return Image(mark.scale.table[None], (at.left, at.right), (at.top, at.bottom))


def _colour_bar(scale: ColourScale | None, theme: Theme, size: float, room: Rect) -> tuple[list[Mark], float]:
    """A bar against the room's right side, and where the room that it leaves ends."""
    if scale is None or not scale.low < scale.high:
        return [], room.right
    top, bottom = round(room.top + 0.2 * room.height), round(room.bottom - 0.2 * room.height)
    marked = ticks(scale.low, scale.high, int(np.clip((bottom - top) / (2.4 * size), 3, 8)))
    right = round(room.right - max((width_of(label, size) for _, label in marked), default=0) - 0.5 * size)
    left = right - round(0.85 * size)
    marks: list[Mark] = [Image(scale.table[:, None], (left, right), (bottom, top))]
    for value, label in marked:
        y = bottom + (top - bottom) * (value - scale.low) / (scale.high - scale.low)
        marks.append(Curve(np.array([[right, y], [right + 0.25 * size, y]]), theme.muted, 1))
        marks.append(Text((right + 0.5 * size, y), label, theme.muted, size, (0, 0.5)))
    return marks, left - round(0.4 * size)
