"""Lays out a step's slide: its title, caption and task, and the room that they leave for its figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.figures.marks import Rect
from explorer.figures.text.glyphs import line_glyphs
from explorer.figures.text.prose import LONGEST, Measure, TextBlock, TextRun, fit_text, words, wrap_text
from explorer.topics.registry import VIEWS, main_view

TRY = "Try:"
"""The label in front of a task."""
SIZES = {"name": (36, 0.14), "caption": (23, 0.2), "task": (21, 0.09)}
"""For each of a step's texts, its size on a slide 720 high, and the most of the height that it may take."""
LARGER = {
    "title": {"name": (64, 0.4), "caption": (32, 0.25)},
    "text": {"name": (46, 0.18), "task": (26, 0.12)},
}
"""The same where it differs, for slides that have no figure."""
BODY_SIZE = 38
"""The largest size of a text slide's text."""
BULLET = "- "
INDENT, PARAGRAPH_GAP = 1.1, 0.7
"""In sizes of the type."""
NO_FIGURE = Rect(0, 0, 0, 0)


def panels_of(step: Step) -> tuple[str, ...]:
    """The step's panels that exist and apply, or else the main plot. Title and text slides have none."""
    if step.kind != "figure":
        return ()
    known = [name for name in dict.fromkeys(step.panels) if name in VIEWS and VIEWS[name].applies(step.scene)]
    return tuple(known) or (main_view(step.scene),)


class SlideText(NamedTuple):
    """A block of text, in pixels of 1/96 inch."""

    box: Rect
    block: TextBlock


class Slide(NamedTuple):
    title: SlideText
    figure: Rect
    """It is empty on a title slide and on a text slide."""
    caption: SlideText
    """On a title slide it is the subtitle, and on a text slide the text."""
    task: SlideText
    options: ExportOptions
    """The options for the figure alone."""


def outline_width(text: str, bold: bool) -> float:
    """The width of a text in a file, at size 1."""
    return line_glyphs(text, bold).width


def slide(step: Step, options: ExportOptions, measure: Measure = outline_width) -> Slide:
    """Lays out a step whose numbers are already filled in. The figure gets the room that the words leave."""
    width, height = options.page_size
    unit = min(height, 0.75 * width) / 720
    margin = (96 if step.kind == "title" else 40) * unit
    left, right, top, bottom = margin, width - margin, 20 * unit, height - 22 * unit

    def block(field: str, lead: str = "") -> TextBlock:
        size, share = (SIZES | LARGER.get(step.kind, {}))[field]
        text = words(getattr(step, field), lead, bold=field == "name")
        return fit_text(text, size * unit, right - left, share * height, measure)

    def above(edge: float, text: TextBlock) -> SlideText:
        return SlideText(Rect(left, edge - text.height, right, edge), text)

    name = block("name")
    title, task = above(top + name.height, name), above(bottom, block("task", TRY))
    if step.kind == "title":
        subtitle = block("caption")
        gap = 20 * unit if subtitle.runs else 0
        caption = above(0.47 * height + (name.height + gap + subtitle.height) / 2, subtitle)
        return Slide(above(caption.box.top - gap, name), NO_FIGURE, caption, task, options)
    if step.kind == "text":
        box = Rect(left, title.box.bottom + 32 * unit, right - 40 * unit, task.box.top - 20 * unit)
        body = _fit_paragraphs(step.caption, BODY_SIZE * unit, box, measure)
        return Slide(title, NO_FIGURE, SlideText(box, body), task, options)
    caption = above(task.box.top - (6 * unit if step.task else 0), block("caption"))
    room = Rect(*map(round, (left, title.box.bottom + 4 * unit, right, caption.box.top - 8 * unit)))
    inches = room.width / PIXELS_PER_INCH, room.height / PIXELS_PER_INCH
    if min(inches) < 1:
        raise InputError("Slides of this size leave less than an inch for the figure. Choose a larger size.")
    alone = replace(options, panels=options.panels or panels_of(step), size=inches, title="")
    return Slide(title, room, caption, task, alone)


@contextmanager
def on_slide(index: int) -> Iterator[None]:
    """Adds the slide's number to a refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"On slide {index + 1}: {error}") from error


def paragraphs(text: str) -> list[tuple[str, bool]]:
    """The paragraphs of a text slide, one to a line, and whether each has a bullet."""
    lines = filter(None, map(str.strip, text[:LONGEST].splitlines()))
    return [(line.removeprefix(BULLET), line.startswith(BULLET)) for line in lines]


def _fit_paragraphs(text: str, size: float, box: Rect, measure: Measure) -> TextBlock:
    """Shrinks the type until all the paragraphs fit the box."""
    parts = [(words(line), bullet) for line, bullet in paragraphs(text)]
    while True:
        runs, y = list[TextRun](), 0.0
        for part, bullet in parts:
            indent = INDENT * size * bullet
            y += PARAGRAPH_GAP * size * bool(runs)
            block = wrap_text(part, size, box.width - indent, measure)
            if bullet:
                (dot,) = wrap_text(words("•"), size, box.width, measure).runs
                runs += [dot._replace(y=y + first.y) for first in block.runs[:1]]
            runs += [run._replace(x=run.x + indent, y=run.y + y) for run in block.runs]
            y += block.height
        if y <= max(box.height, 1):
            return TextBlock(tuple(runs), size, y)
        size *= min(0.96, (max(box.height, 1) / y) ** 0.25)
