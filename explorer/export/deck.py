"""Writes a talk as a PPTX with a slide for each step, or as a PDF with a page for each."""

from io import BytesIO
from typing import BinaryIO

from msgspec.structs import replace

from explorer.document.document import Document, Step
from explorer.errors import InputError
from explorer.export import render
from explorer.export.page_layout import Page, PageLayer
from explorer.export.request import ExportOptions
from explorer.export.slides import Slide, slide
from explorer.export.step_figure import draw_step, text_marks
from explorer.figures.themes import THEMES
from explorer.processes import ProcessPool
from explorer.topics.live_numbers import fill_citations, fill_step
from explorer.work import Work, finish, held_at

MIN_PIXELS = 2880
"""The fewest pixels across a slide's longer side, whatever the resolution asked for."""


def write_deck(document: Document, options: ExportOptions, file: BinaryIO, suffix: str) -> Work[None]:
    """Writes a slide for each step, or one if there are none. Panels in the options replace the steps'."""
    options.check()
    steps = document.steps or (Step(options.title, document.scene, ()),)
    steps = yield from held_at(0, fill_citations(steps, range(len(steps))))
    if suffix == "pptx":
        yield from _write_pptx(steps, options, file)
        return
    with ProcessPool() as pool, render.pdf_pages(file, options) as add_page:

        def draw(numbered: tuple[int, Step]) -> Work[Page]:
            return draw_slide(numbered[1], options, numbered[0])

        yield from pool.map(draw, list(enumerate(steps)), lambda page: finish(add_page(page)))


def _write_pptx(steps: tuple[Step, ...], options: ExportOptions, file: BinaryIO) -> Work[None]:
    from explorer.export.powerpoint import PowerPoint

    slides = PowerPoint(steps[0], options)
    options = replace(options, dpi=min(max(options.dpi, MIN_PIXELS / max(options.size)), 2400))
    for index, step in enumerate(steps):
        step = yield from held_at(index / len(steps), fill_step(step))
        plan, picture = slide(step, options), BytesIO()
        figure = yield from _draw_figure(step, plan, index, len(steps))
        for _ in render.write(figure, plan.options, picture, "png"):
            yield (index + 0.5) / len(steps)
        slides.add(step, plan, picture)
    slides.save(file)


def draw_slide(step: Step, options: ExportOptions, index: int = 0, count: int = 1) -> Work[Page]:
    """Draws a whole slide: its title, figure, caption and task."""
    theme = THEMES[options.theme]
    plan = slide((yield from held_at(index / count, fill_step(step))), options)
    figure = yield from _draw_figure(step, plan, index, count)
    texts = (plan.title, theme.ink), (plan.caption, theme.ink), (plan.task, theme.accent)
    title, *below = (PageLayer(list(text_marks(text, theme.ink, bold_ink))) for text, bold_ink in texts)
    layers = (layer.moved(plan.figure.left, plan.figure.top) for layer in figure.layers)
    return Page(
        options.page_size, figure.paper, (title, *layers, *below)
    )  # The order in which it is read aloud.


def _draw_figure(step: Step, plan: Slide, index: int, count: int) -> Work[Page]:
    try:
        return (yield from held_at(index / count, draw_step(step, plan.options)))
    except InputError as error:
        raise InputError(f"On slide {index + 1}: {error}") from error
