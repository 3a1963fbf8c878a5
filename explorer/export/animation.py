"""Draws a sweep's frames on axes that stand still, and writes them as a looping GIF or as a PDF's pages."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np
from msgspec.structs import replace

from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.engine.sweeps import RATE, Sweep
from explorer.errors import InputError
from explorer.export.gif import Gif, palette
from explorer.export.page_layout import Page, compose, figures
from explorer.export.render import pdf_pages, pixels
from explorer.export.request import ExportOptions
from explorer.export.step_figure import compose_step, step_figures
from explorer.figures.marks import Figure, Pixels, Plots, Spaces
from explorer.figures.ranges import Ranges
from explorer.figures.themes import THEMES
from explorer.processes import ProcessPool
from explorer.work import Work, finish, held_at, within

MOST_PIXELS = 3840 * 2160
"""The limit for one frame of a GIF."""
CACHE_BYTES = 16 << 20
"""How much of the first pass's figures is kept. The others are computed again."""
SAMPLES = 4
"""The number of frames that the palette is made from."""
HOLD_SECONDS = 1.0
"""How long the last frame stays, before the loop jumps back."""
RANGE_PASS_SHARE = 0.25
"""The first pass's share of the progress."""


class Animation:
    """The frames of a scene's sweep. Call `measure_ranges` before `draw_frame`."""

    def __init__(self, scene: Scene, sweep: Sweep, options: ExportOptions, captioned: bool = True) -> None:
        """If it is `captioned`, each frame's title gives the slider's value."""
        self.sweep, self.values, self.options = sweep, sweep.values, options
        self._scene, self._captioned = scene, captioned
        self._ranges = Ranges(THEMES[options.theme])
        self._cache: dict[int, list[Figure]] = {}
        self._bytes_left = CACHE_BYTES

    def __getstate__(self) -> dict[str, Any]:
        """Another process computes figures sooner than it could be sent them."""
        return vars(self) | {"_cache": {}}

    def measure_ranges(self, pool: ProcessPool) -> Work[None]:
        """Finds the axes and colour scales that hold every frame."""
        return pool.map(self._frame_ranges, range(len(self.values)), self._ranges.merge)

    def draw_frame(self, index: int) -> Work[Page]:
        drawn = self._cache.get(index) or (yield from self._frame_figures(index))
        self._ranges.recolour = True
        return self._compose(self._ranges.apply(drawn), self._frame_options(index))

    def frame_pixels(self, index: int) -> Work[Pixels]:
        return pixels((yield from self.draw_frame(index)), self.options)

    def _figures(self, scene: Scene, options: ExportOptions, search: ErrorSearch) -> Work[list[Figure]]:
        return figures(scene, options, search)

    def _compose(self, drawn: Sequence[Figure], options: ExportOptions) -> Page:
        return compose(drawn, options)

    def _frame_ranges(self, index: int) -> Work[Ranges]:
        drawn, ranges = (yield from self._frame_figures(index)), Ranges(THEMES[self.options.theme])
        ranges.apply(drawn)
        self._bytes_left -= sum(_mark_sizes(drawn))
        if self._bytes_left > 0:
            self._cache[index] = drawn
        return ranges

    def _frame_options(self, index: int) -> ExportOptions:
        title, value = self.options.title, self.sweep.caption(self.values[index]) if self._captioned else ""
        # A long title may lose its end, which must not be the value.
        words = (title, value) if len(title) <= 4 * self.options.size[0] else (value, title)
        return replace(self.options, title="  ·  ".join(filter(None, words)))

    def _frame_figures(self, index: int) -> Work[list[Figure]]:
        scene = self.sweep.apply(self._scene, self.values[index])
        try:
            _ = scene.network
        except InputError as error:
            raise InputError(f"At {self.sweep.caption(self.values[index])}: {error}") from error
        # With no target there is no search for the worst error, whose ring would hop from frame to frame.
        no_search = ErrorSearch(replace(scene, target=None))
        return (yield from self._figures(scene, self._frame_options(index), no_search))


class StepAnimation(Animation):
    """The frames of a step's figure, with its panels arranged as on its slide."""

    def __init__(self, step: Step, sweep: Sweep, options: ExportOptions, captioned: bool = True) -> None:
        super().__init__(step.scene, sweep, options, captioned)
        self._step = step

    def _figures(self, scene: Scene, options: ExportOptions, search: ErrorSearch) -> Work[list[Figure]]:
        return step_figures(replace(self._step, scene=scene), options, search)

    def _compose(self, drawn: Sequence[Figure], options: ExportOptions) -> Page:
        return compose_step(drawn, self._step, options)


def animate(scene: Scene, sweep: Sweep, options: ExportOptions, file: IO[bytes], suffix: str) -> Work[None]:
    """Writes a scene's sweep as a GIF or a PDF."""
    kind = suffix.lower().removeprefix(".")
    if kind not in ("gif", "pdf"):
        raise InputError("An animation is written as GIF or PDF.")
    with ProcessPool() as pool:
        if kind == "gif":
            # A GIF has no partial transparency, without which text and lines are ragged.
            yield from write_gif(Animation(scene, sweep, replace(options, transparent=False)), file, pool)
            return
        frames = Animation(scene, sweep, options)
        yield from within(0, RANGE_PASS_SHARE, frames.measure_ranges(pool))
        with pdf_pages(file, options) as add_page:
            pages = pool.map(
                frames.draw_frame, range(len(frames.values)), lambda page: finish(add_page(page))
            )
            yield from within(RANGE_PASS_SHARE, 1, pages)


def write_gif(frames: Animation, file: IO[bytes], pool: ProcessPool, first: int = 0) -> Work[None]:
    """Writes the loop from its `first` frame. One pass finds the ranges that hold all, and one draws."""
    options, count = frames.options, len(frames.values)
    if options.size[0] * options.size[1] * options.dpi**2 > MOST_PIXELS * 1.001:
        raise InputError("A GIF has at most 3840 × 2160 pixels. Lower the size or the DPI.")
    yield from within(0, RANGE_PASS_SHARE, frames.measure_ranges(pool))
    samples: list[Pixels] = []
    some = np.unique(np.linspace(0, count - 1, SAMPLES).astype(int)).tolist()
    yield from held_at(
        RANGE_PASS_SHARE, pool.map(frames.frame_pixels, some, lambda p: samples.append(p[::2].copy()))
    )
    # Lettering covers few pixels, but would show any tint.
    theme = THEMES[options.theme]
    inks = [theme.fade(theme.ink, k / 8) for k in range(9)]
    gif = Gif(file, palette(samples, [*inks, theme.muted, theme.accent, theme.lit]))
    samples.clear()
    order = [*range(first, count), *range(first)]
    seconds = (HOLD_SECONDS if k == count - 1 and not frames.sweep.loops else 1 / RATE for k in order)
    drawing = pool.map(frames.frame_pixels, order, lambda picture: gif.add(picture, next(seconds)))
    yield from within(RANGE_PASS_SHARE, 1, drawing)
    gif.finish()


def _mark_sizes(drawn: Sequence[Figure]) -> Iterator[int]:
    """About how many bytes each mark holds."""
    for figure in drawn:
        if isinstance(figure, Spaces):
            yield from _mark_sizes(figure.spaces)
            continue
        for part in figure.plots if isinstance(figure, Plots) else (figure,):
            for mark in part.marks:
                own = (*vars(mark).values(), *(getattr(mark, "source", None) or ()))
                yield 500 + sum(value.nbytes for value in own if isinstance(value, np.ndarray))
