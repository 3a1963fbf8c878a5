"""A talk as a file: a PPTX with a slide for each step, or a PDF with a page for each."""

from collections.abc import Iterator
from io import BytesIO
from typing import BinaryIO

from msgspec.structs import replace

from explorer.document.document import Document, Scene, Step
from explorer.engine.jobs import Study
from explorer.errors import InputError
from explorer.export import render
from explorer.export.options import PIXELS_PER_INCH, Options, Work, held_at
from explorer.export.sheets import Layer, Sheet, compose, figures
from explorer.export.slides import LEADING, Slide, Words, cells, slide
from explorer.figures.marks import Text
from explorer.figures.themes import THEMES

SHARP = 2880
"""The fewest pixels across a slide's longer side, whatever the resolution asked for."""


def deck(document: Document, options: Options, file: BinaryIO, suffix: str) -> Work[None]:
    """A document without steps gives one slide. Panels named in the options replace those of every step."""
    options.check()
    steps = document.steps or (Step(options.title, document.scene, ()),)
    match suffix.lower().lstrip("."):
        case "pptx":
            yield from _pptx(steps, options, file)
        case "pdf":
            yield from _pdf(steps, options, file)
        case _:
            raise InputError(f"A deck cannot be written as {suffix!r}. Choose pptx or pdf.")


def _pptx(steps: tuple[Step, ...], options: Options, file: BinaryIO) -> Work[None]:
    from explorer.export.powerpoint import PowerPoint

    slides = PowerPoint(steps[0], options)
    options = replace(options, dpi=min(max(options.dpi, SHARP / max(options.size)), 2400))
    for index, step in enumerate(steps):
        plan, picture = slide(step, options), BytesIO()
        figure = yield from _figure(step, plan, index, len(steps))
        for _ in render.write(figure, plan.options, picture, "png"):
            yield (index + 0.5) / len(steps)
        slides.add(step, plan, picture)
    slides.save(file)


def _pdf(steps: tuple[Step, ...], options: Options, file: BinaryIO) -> Work[None]:
    with render.pdf_pages(file, options) as add:
        for index, step in enumerate(steps):
            add((yield from page(step, options, index, len(steps))))


def page(step: Step, options: Options, index: int = 0, count: int = 1) -> Work[Sheet]:
    """A whole slide, words and all."""
    ink, (width, height) = THEMES[options.theme].ink, (PIXELS_PER_INCH * side for side in options.size)
    plan = slide(step, options)
    figure = yield from _figure(step, plan, index, count)
    words = Layer([*_lines(plan.title, ink, bold=True), *_lines(plan.caption, ink)])
    layers = (layer.moved(plan.figure.left, plan.figure.top) for layer in figure.layers)
    return Sheet((width, height), figure.paper, (words, *layers))


def _figure(step: Step, plan: Slide, index: int, count: int) -> Work[Sheet]:
    try:
        return (yield from held_at(index / count, _tiled(step.scene, plan.options)))
    except InputError as error:
        raise InputError(f"On slide {index + 1}: {error}") from error


def _tiled(scene: Scene, options: Options) -> Work[Sheet]:
    """The panels, placed as they are when presented."""
    places, study = cells(len(options.panels)), Study(scene.plotted)
    rows, columns = (1 + max(place[k] for place in places) for k in (0, 1))
    width, height = options.size[0] / columns, options.size[1] / rows
    layers: list[Layer] = []
    for name, (row, column, span) in zip(options.panels, places, strict=True):
        own = replace(options, panels=(name,), size=(width, span * height))
        tile = compose((yield from figures(scene, own, study)), own)
        corner = round(PIXELS_PER_INCH * column * width), round(PIXELS_PER_INCH * row * height)
        layers += [layer.moved(*corner) for layer in tile.layers]
    size = PIXELS_PER_INCH * options.size[0], PIXELS_PER_INCH * options.size[1]
    return Sheet(size, tile.paper, tuple(layers))


def _lines(words: Words, ink: str, bold: bool = False) -> Iterator[Text]:
    for row, line in enumerate(words.lines):
        at = words.box.left, words.box.top + (row + 0.5) * LEADING * words.size
        yield Text(at, line, ink, words.size, (0, 0.5), bold)
