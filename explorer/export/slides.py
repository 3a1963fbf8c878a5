"""What a step's slide shows, and where."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from explorer.document.document import Step
from explorer.engine.views import VIEWS, main_view
from explorer.errors import InputError
from explorer.export.options import PIXELS_PER_INCH, Options
from explorer.figures.projection import Rect
from explorer.figures.typesetting import width_of

LEADING = 1.25
"""From line to line, in sizes of the type."""


def panels_of(step: Step) -> tuple[str, ...]:
    """Those of its panels that exist and apply, or else the main plot."""
    known = [name for name in dict.fromkeys(step.panels) if name in VIEWS and VIEWS[name].applies(step.scene)]
    return tuple(known) or (main_view(step.scene),)


def cells(panels: int) -> list[tuple[int, int, int]]:
    """Each panel's row, its column, and the rows that it spans. An odd one out gets the left column's top."""
    if panels < 3:
        return [(0, column, 1) for column in range(panels)]
    spare = panels % 2
    places = [(row, column) for row in range((panels + 1) // 2) for column in (0, 1)]
    if spare:
        places.remove((1, 0))
    return [(row, column, 1 + spare * (row == column == 0)) for row, column in places]


class Words(NamedTuple):
    """A block of text, in pixels of 1/96 inch."""

    box: Rect
    size: float
    lines: list[str]
    """As they break in the app's font."""


class Slide(NamedTuple):
    title: Words
    figure: Rect
    caption: Words
    options: Options
    """For the figure alone."""


def slide(step: Step, options: Options) -> Slide:
    """The figure gets the room that the words leave."""
    width, height = (PIXELS_PER_INCH * side for side in options.size)
    unit = min(height, 0.75 * width) / 720
    left, right, top, bottom = 40 * unit, width - 40 * unit, 24 * unit, height - 24 * unit
    size, lines = _fitted(step.name, 38 * unit, right - left, 0.14 * height)
    title = Words(Rect(left, top, right, top + LEADING * size * len(lines)), size, lines)
    size, lines = _fitted(step.caption, 26 * unit, right - left, 0.24 * height)
    caption = Words(Rect(left, bottom - LEADING * size * len(lines), right, bottom), size, lines)
    room = Rect(*map(round, (left, title.box.bottom + 8 * unit, right, caption.box.top - 8 * unit)))
    inches = room.width / PIXELS_PER_INCH, room.height / PIXELS_PER_INCH
    if min(inches) < 1:
        raise InputError("Slides of this size leave less than an inch for the figure. Choose a larger size.")
    alone = replace(options, panels=options.panels or panels_of(step), size=inches, title="")
    return Slide(title, room, caption, alone)


def _fitted(text: str, size: float, width: float, height: float) -> tuple[float, list[str]]:
    """Shrinks the type until the text fits."""
    while LEADING * size * len(lines := list(_wrapped(text, size, width))) > height:
        size *= 0.92
    return size, lines


def _wrapped(text: str, size: float, width: float) -> Iterator[str]:
    for paragraph in text.splitlines():
        line, used = "", 0.0
        # A long run without spaces, as in Chinese, may break too.
        for word in re.findall(r"\s*\S{1,24}", paragraph):
            # With room to spare for bold type.
            used += (extent := 1.05 * width_of(word, size))
            if line and used > width:
                yield line
                line, used = word.lstrip(), extent
            else:
                line += word
        yield line
