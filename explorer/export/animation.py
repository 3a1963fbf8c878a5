"""A sweep as a looping GIF, or as a PDF with a page for each frame."""

from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
from msgspec.structs import replace

from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.engine.sweeps import RATE, Sweep
from explorer.errors import InputError
from explorer.export.gif import Gif, palette
from explorer.export.options import ExportOptions
from explorer.export.page_layout import Page, compose, figures
from explorer.export.ranges import Ranges
from explorer.export.render import pdf_pages, pixels
from explorer.figures.marks import Figure, Plots, Spaces
from explorer.figures.themes import THEMES
from explorer.work import Work, held_at

MOST_PIXELS = 3840 * 2160
"""In a frame of a GIF."""
CACHE_BYTES = 16 << 20
"""Bytes of figures that are kept from the first pass. The others are worked out again."""
SAMPLES = 4
"""Frames that the palette is made from."""
HOLD_SECONDS = 1.0
"""Seconds that the last frame stays, before the loop jumps back."""
RANGE_PASS_SHARE = 0.25
"""The first pass's share of the progress."""


def animate(scene: Scene, sweep: Sweep, options: ExportOptions, file: IO[bytes], suffix: str) -> Work[None]:
    """A first pass finds the ranges that hold every frame, and a second draws them."""
    kind = suffix.lower().removeprefix(".")
    if kind not in ("gif", "pdf"):
        raise InputError("An animation is written as GIF or PDF.")
    if kind == "gif":
        if options.size[0] * options.size[1] * options.dpi**2 > MOST_PIXELS * 1.001:
            raise InputError("A GIF has at most 3840 × 2160 pixels. Lower the size or the DPI.")
        # A GIF has no partial transparency, without which text and lines are ragged.
        options = replace(options, transparent=False)
    frames = _Animation(scene, sweep, options)
    count = len(frames.values)
    for index in range(count):
        yield from held_at(RANGE_PASS_SHARE * index / count, frames.measure_ranges(index))
    shares = np.linspace(RANGE_PASS_SHARE, 1, count, endpoint=False).tolist()
    if kind == "pdf":
        with pdf_pages(file, options) as add:
            for index, share in enumerate(shares):
                add((yield from held_at(share, frames.draw_frame(index))))
        return
    samples = []
    for index in np.unique(np.linspace(0, count - 1, SAMPLES).astype(int)).tolist():
        samples.append(
            pixels((yield from held_at(RANGE_PASS_SHARE, frames.draw_frame(index))), options)[::2].copy()
        )
    # Lettering covers few pixels, but would show any tint.
    theme = THEMES[options.theme]
    inks = [theme.fade(theme.ink, k / 8) for k in range(9)]
    gif = Gif(file, palette(samples, [*inks, theme.muted, theme.accent, theme.lit]))
    samples.clear()
    for index, share in enumerate(shares):
        picture = pixels((yield from held_at(share, frames.draw_frame(index))), options)
        gif.add(picture, HOLD_SECONDS if index == count - 1 and not sweep.loops else 1 / RATE)
    gif.finish()


class _Animation:
    def __init__(self, scene: Scene, sweep: Sweep, options: ExportOptions) -> None:
        self.values = sweep.values
        self._scene, self._sweep, self._options = scene, sweep, options
        self._ranges = Ranges(THEMES[options.theme])
        self._cache: dict[int, list[Figure]] = {}
        self._bytes_left = CACHE_BYTES

    def measure_ranges(self, index: int) -> Work[None]:
        drawn = yield from self._figures(index)
        self._ranges.include(drawn)
        self._bytes_left -= sum(_mark_sizes(drawn))
        if self._bytes_left > 0:
            self._cache[index] = drawn

    def draw_frame(self, index: int) -> Work[Page]:
        drawn = self._cache.get(index) or (yield from self._figures(index))
        return compose(self._ranges.fix_ranges(drawn), self._frame_options(index))

    def _frame_options(self, index: int) -> ExportOptions:
        title, value = self._options.title, self._sweep.caption(self.values[index])
        # A long title may lose its end, which must not be the value.
        words = (title, value) if len(title) <= 4 * self._options.size[0] else (value, title)
        return replace(self._options, title="  ·  ".join(filter(None, words)))

    def _figures(self, index: int) -> Work[list[Figure]]:
        scene = self._sweep.apply(self._scene, self.values[index])
        try:
            _ = scene.network
        except InputError as error:
            raise InputError(f"At {self._sweep.caption(self.values[index])}: {error}") from error
        # With no target there is no search for the worst error, whose ring would hop from frame to frame.
        return (
            yield from figures(scene, self._frame_options(index), ErrorSearch(replace(scene, target=None)))
        )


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
