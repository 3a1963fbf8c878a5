"""Draws a talk's figures for PowerPoint, on every core, and puts them on its slides."""

import dataclasses
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import BinaryIO, NamedTuple

import numpy as np
from msgspec.structs import replace

from explorer.document.document import Step
from explorer.engine.sweeps import Sweep, parse_sweep
from explorer.export import render
from explorer.export.alt_text import alt_text, describe_sweep
from explorer.export.animation import StepAnimation, write_gif
from explorer.export.page_layout import Page
from explorer.export.powerpoint import Picture, Plan, PowerPoint, plan_slide
from explorer.export.request import ExportOptions
from explorer.export.slides import on_slide
from explorer.export.step_figure import compose_step, step_figures
from explorer.export.template import Layouts
from explorer.processes import ProcessPool
from explorer.topics.live_numbers import fill_step
from explorer.work import Work, within

MIN_PIXELS = 2880
"""The fewest pixels across a slide's longer side, whatever the resolution asked for."""
GIF_PIXELS = 1920
"""The pixels across a slide's longer side, for an animation."""
MOST_SVG_BYTES = 2_000_000
"""A larger drawing makes slide programs slow, so only its PNG goes in."""
FRAME_COST = 0.5
"""The time that a frame takes, as a share of a slide's."""


class _Drawn(NamedTuple):
    step: Step
    plan: Plan
    picture: Picture | None


def write_pptx(
    steps: Sequence[Step], options: ExportOptions, file: BinaryIO, template: str = "", title: str = ""
) -> Work[None]:
    deck, sweeps, slides = PowerPoint(options, template), dict[int, Sweep](), list[_Drawn]()
    side = max(deck.options.size)
    options = replace(deck.options, dpi=min(max(options.dpi, MIN_PIXELS / side), 2400))
    for index, step in enumerate(steps):
        if step.sweep and step.kind == "figure":
            with on_slide(index):
                sweeps[index] = parse_sweep(step.sweep, step.scene)
    costs = {index: FRAME_COST * len(sweep.values) for index, sweep in sweeps.items()}
    done, total = float(len(steps)), len(steps) + sum(costs.values())
    with ProcessPool() as pool:
        draw = partial(_draw, deck.layouts, options)
        yield from within(0, done / total, pool.map(draw, list(enumerate(steps)), slides.append))
        for index, sweep in sweeps.items():
            work = _animate(slides[index], sweep, GIF_PIXELS / side, pool)
            with on_slide(index):
                slides[index] = yield from within(done / total, min((done + costs[index]) / total, 1), work)
            done += costs[index]
    for slide in slides:
        deck.add(*slide)
        yield 1
    deck.save(file, title)


def _draw(layouts: Layouts, options: ExportOptions, numbered: tuple[int, Step]) -> Work[_Drawn]:
    step = yield from fill_step(numbered[1])
    plan, png, svg = plan_slide(step, layouts, options), BytesIO(), BytesIO()
    if step.kind != "figure":
        return _Drawn(step, plan, None)
    with on_slide(numbered[0]):
        drawn = yield from step_figures(step, plan.options)
    if not step.sweep:
        page = _on_paper(compose_step(drawn, step, plan.options), plan.paper)
        yield from render.write(page, plan.options, png, "png")
        yield from render.write_svg(page, svg, outlined=True)
    vectors = svg.getvalue() if svg.tell() < MOST_SVG_BYTES else b""
    return _Drawn(step, plan, Picture(png.getvalue(), alt_text(step, plan.options.panels, drawn), vectors))


def _on_paper(page: Page, paper: str) -> Page:
    return dataclasses.replace(page, paper=page.paper and (paper or page.paper))


class _SlideAnimation(StepAnimation):
    paper = ""

    def draw_frame(self, index: int) -> Work[Page]:
        return _on_paper((yield from super().draw_frame(index)), self.paper)


def _animate(slide: _Drawn, sweep: Sweep, dpi: float, pool: ProcessPool) -> Work[_Drawn]:
    assert slide.picture
    options, gif = replace(slide.plan.options, dpi=dpi, transparent=False), BytesIO()
    frames = _SlideAnimation(slide.step, sweep, options)
    frames.paper = slide.plan.paper
    # A printout shows the first frame, above words that speak of the step as it was captured.
    own = sweep.start if sweep.value is None else sweep.value
    yield from write_gif(frames, gif, pool, int(np.abs(np.subtract(frames.values, own)).argmin()))
    description = f"{slide.picture.description} {describe_sweep(sweep)}"
    return slide._replace(picture=Picture(gif.getvalue(), description))
