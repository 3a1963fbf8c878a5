"""Writes a talk as a PPTX with a slide for each step, or as a PDF with a page for each."""

from typing import BinaryIO

from explorer.document.document import Document, Step
from explorer.export import render
from explorer.export.page_layout import Page, PageLayer
from explorer.export.request import ExportOptions
from explorer.export.slides import on_slide, slide
from explorer.export.step_figure import draw_step, text_marks
from explorer.figures.themes import THEMES
from explorer.processes import ProcessPool
from explorer.topics.live_numbers import fill_citations, fill_step
from explorer.work import Work, finish, held_at


def write_deck(
    document: Document, options: ExportOptions, file: BinaryIO, suffix: str, template: str = ""
) -> Work[None]:
    """Writes a slide for each step, or one if there are none. Panels in the options replace the steps'."""
    options.check()
    steps = document.steps or (Step(options.title, document.scene, ()),)
    steps = yield from held_at(0, fill_citations(steps, range(len(steps))))
    if suffix == "pptx":
        from explorer.export.powerpoint_deck import write_pptx

        yield from write_pptx(steps, options, file, template, document.title)
        return
    with ProcessPool() as pool, render.pdf_pages(file, options) as add_page:

        def draw(numbered: tuple[int, Step]) -> Work[Page]:
            return draw_slide(numbered[1], options, numbered[0])

        yield from pool.map(draw, list(enumerate(steps)), lambda page: finish(add_page(page)))


def draw_slide(step: Step, options: ExportOptions, index: int = 0, count: int = 1) -> Work[Page]:
    """Draws a whole slide: its title, figure, caption and task."""
    theme = THEMES[options.theme]
    plan = slide((yield from held_at(index / count, fill_step(step))), options)
    with on_slide(index):
        figure = yield from held_at(index / count, draw_step(step, plan.options))
    texts = (plan.title, theme.ink), (plan.caption, theme.ink), (plan.task, theme.accent)
    title, *below = (PageLayer(list(text_marks(text, theme.ink, bold_ink))) for text, bold_ink in texts)
    layers = (layer.moved(plan.figure.left, plan.figure.top) for layer in figure.layers)
    return Page(options.page_size, figure.paper, (title, *layers, *below))  # In reading order.
