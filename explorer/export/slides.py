"""What a step's slide shows, and where."""

from typing import NamedTuple

from msgspec.structs import replace

from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.options import PIXELS_PER_INCH, ExportOptions
from explorer.figures.marks import Rect
from explorer.figures.text.prose import TextBlock, fit_text, words
from explorer.topics.registry import VIEWS, main_view

TRY = "Try:"
"""What leads a task."""
SIZES = {"name": (36, 0.14), "caption": (23, 0.2), "task": (21, 0.09)}
"""For each of a step's texts, its type on a slide 720 high, and the most of that height that it may take."""


def panels_of(step: Step) -> tuple[str, ...]:
    """Those of its panels that exist and apply, or else the main plot."""
    known = [name for name in dict.fromkeys(step.panels) if name in VIEWS and VIEWS[name].applies(step.scene)]
    return tuple(known) or (main_view(step.scene),)


class SlideText(NamedTuple):
    """A block of text, in pixels of 1/96 inch."""

    box: Rect
    block: TextBlock


class Slide(NamedTuple):
    title: SlideText
    figure: Rect
    caption: SlideText
    task: SlideText
    options: ExportOptions
    """For the figure alone."""


def slide(step: Step, options: ExportOptions) -> Slide:
    """The figure gets the room that the words leave. The step's numbers are already filled in."""
    width, height = (PIXELS_PER_INCH * side for side in options.size)
    unit = min(height, 0.75 * width) / 720
    left, right, top, bottom = 40 * unit, width - 40 * unit, 20 * unit, height - 22 * unit

    def block(field: str, lead: str = "") -> TextBlock:
        text, (size, share) = words(getattr(step, field), lead, bold=field == "name"), SIZES[field]
        return fit_text(text, size * unit, right - left, share * height, _measure)

    def above(edge: float, text: TextBlock) -> SlideText:
        return SlideText(Rect(left, edge - text.height, right, edge), text)

    name = block("name")
    title, task = above(top + name.height, name), above(bottom, block("task", TRY))
    caption = above(task.box.top - 6 * unit * bool(step.task), block("caption"))
    room = Rect(*map(round, (left, title.box.bottom + 4 * unit, right, caption.box.top - 8 * unit)))
    inches = room.width / PIXELS_PER_INCH, room.height / PIXELS_PER_INCH
    if min(inches) < 1:
        raise InputError("Slides of this size leave less than an inch for the figure. Choose a larger size.")
    alone = replace(options, panels=options.panels or panels_of(step), size=inches, title="")
    return Slide(title, room, caption, task, alone)


def _measure(text: str, bold: bool) -> float:
    from explorer.export.text_outlines import outline_text

    return outline_text(text, bold)[1]
