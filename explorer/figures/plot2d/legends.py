"""A plot's title, legend and colour bar, as flat marks in pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Interval
from explorer.figures.marks import ColourScale, Curve, Image, Mark, Points, Polygons, Rect, Surface, Text
from explorer.figures.text.metrics import LINE, elide_text, width_of
from explorer.figures.themes import Theme
from explorer.figures.ticks import Ticks, short, ticks


def beyond_note(extremes: Interval | None, shown: Interval) -> str:
    """Says how far the values go, if they leave the range that is shown."""
    ends = [short(end, 3) for end, _ in _beyond(extremes, shown)]
    return f"Cut off: values reach {' and '.join(ends)}" if ends else ""


def _beyond(extremes: Interval | None, shown: Interval) -> list[tuple[float, int]]:
    """Each extreme that lies clearly outside a range, and its side: −1 below, or 1 above."""
    ends = zip(extremes, shown, (-1, 1), strict=True) if extremes else ()
    return [(end, side) for end, limit, side in ends if side * (end - limit) > 0.02 * (shown[1] - shown[0])]


def pointer(x: float, y: float, side: int, size: float, colour: str) -> Polygons:
    """A triangle that stands on a point, and points up (1) or down (−1)."""
    return Polygons(np.array([[[x - size / 2, y], [x + size / 2, y], [x, y - 0.8 * side * size]]]), colour)


def extended_bar(
    scale: ColourScale,
    extremes: Interval | None,
    theme: Theme,
    size: float,
    left: float,
    top: float,
    bottom: float,
) -> list[Mark]:
    """A colour bar that ends in a point and a number on each side where values go beyond it."""
    beyond, width = _beyond(extremes, (scale.low, scale.high)), round(0.85 * size)
    marks: list[Mark] = []
    for value, side in beyond:
        top, bottom = (top + 1.5 * size, bottom) if side > 0 else (top, bottom - 1.5 * size)
        y, colour = top if side > 0 else bottom, "#" + scale.table[-1 if side > 0 else 0].tobytes().hex()
        marks.append(pointer(left + width / 2, y, side, width, colour))
        marks.append(Text((left, y - 1.2 * side * size), short(value, 3), theme.alert, 0.9 * size, (0, 0.5)))
    return [*bar_at(scale, theme, size, left, top, bottom), *marks]


def header(
    title: str, marks: Sequence[Mark], theme: Theme, size: float, room: Rect, show_legend: bool = True
) -> tuple[list[Mark], float]:
    """Lays out the title, and the legend in as many rows as it needs. Gives their marks and their bottom."""
    drawn: list[Mark] = []
    x, y, row = room.left, room.top + LINE * size / 2, LINE * size + 2
    if title:
        title = elide_text(title, size + 1, room.width, bold=True)
        drawn.append(Text((x, y), title, theme.ink, size + 1, (0, 0.5), bold=True))
        x += width_of(title, size + 1, bold=True) + 1.5 * size
    key = 1.7 * size
    entries = [
        (mark, elide_text(mark.label, size, room.width - key))
        for mark in marks
        if not isinstance(mark, Image | Text) and mark.label
    ]
    widths = [key + width_of(label, size) for _, label in entries]
    if title and entries and x + sum(widths) + size * (len(widths) - 1) > room.right:
        x, y = room.left, y + row
    for (mark, label), width in zip(entries, widths, strict=True):
        if x > room.left and x + width > room.right:
            x, y = room.left, y + row
        drawn.append(_key(mark, Rect(x, y - 0.35 * size, x + key - 0.45 * size, y + 0.35 * size)))
        drawn.append(Text((x + key, y), label, theme.muted, size, (0, 0.5)))
        x += width + size
    return drawn if show_legend else drawn[: bool(title)], round(y + row / 2) if drawn else 0


def _key(mark: Curve | Points | Polygons | Surface, at: Rect) -> Mark:
    """A sample of a mark, for the legend."""
    x, y = (at.left + at.right) / 2, (at.top + at.bottom) / 2
    match mark:
        case Curve():
            return replace(mark, points=np.array([[at.left, y], [at.right, y]]))
        case Points():
            return replace(mark, points=np.array([[x, y]]), size=min(max(mark.size, 8), 1.2 * at.height))
        case Polygons():
            return replace(mark, corners=np.array(at)[[[[0, 1], [2, 1], [2, 3], [0, 3]]]])
        case Surface():
            return Image(mark.scale.table[None], (at.left, at.right), (at.top, at.bottom))


def colour_bar(scale: ColourScale | None, theme: Theme, size: float, room: Rect) -> tuple[list[Mark], float]:
    """Lays out a bar at the right of `room`. Gives its marks, and the right edge of what is left."""
    if scale is None or not scale.low < scale.high:
        return [], room.right
    spare = (room.height - 0.6 * min(room.height, room.width)) / 2
    top, bottom = round(room.top + spare), round(room.bottom - spare)
    widest = max((width_of(label, size) for _, label in _bar_ticks(scale, size, bottom - top)), default=0)
    left = round(room.right - widest - 1.35 * size)
    return bar_at(scale, theme, size, left, top, bottom), left - round(0.4 * size)


def bar_at(
    scale: ColourScale, theme: Theme, size: float, left: float, top: float, bottom: float
) -> list[Mark]:
    right = left + round(0.85 * size)
    marks: list[Mark] = [Image(scale.table[:, None], (left, right), (bottom, top))]
    for value, label in _bar_ticks(scale, size, bottom - top):
        y = bottom + (top - bottom) * (value - scale.low) / (scale.high - scale.low)
        marks.append(Curve(np.array([[right, y], [right + 0.25 * size, y]]), theme.muted, 1))
        marks.append(Text((right + 0.5 * size, y), label, theme.muted, size, (0, 0.5)))
    return marks


def _bar_ticks(scale: ColourScale, size: float, height: float) -> Ticks:
    return ticks(scale.low, scale.high, int(np.clip(height / (2.4 * size), 3, 8)))
