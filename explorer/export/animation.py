"""Writes a sweep as a looping GIF, or as a PDF with a page for each frame, on axes that stand still."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, TypeVar

import numpy as np
from msgspec import structs

from explorer.arrays import Interval
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.engine.sweeps import RATE, Sweep
from explorer.errors import InputError
from explorer.export.gif import Gif, palette
from explorer.export.page_layout import Page, compose, figures
from explorer.export.render import pdf_pages, pixels
from explorer.export.request import ExportOptions
from explorer.figures.marks import (
    Axis,
    ColourScale,
    Curve,
    Drawing,
    Figure,
    Image,
    Mark,
    Plot,
    Plots,
    Points,
    Polygons,
    Space,
    Spaces,
    Surface,
)
from explorer.figures.themes import THEMES, Theme
from explorer.work import Work, finish, held_at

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
THIN_BAND = 0.01
"""A band thinner than this share of the fixed axis would vanish, and so is drawn as a line."""
Widen = Callable[[Hashable, Interval], Interval]
P = TypeVar("P", Plot, Space)


def animate(scene: Scene, sweep: Sweep, options: ExportOptions, file: IO[bytes], suffix: str) -> Work[None]:
    """Writes the animation in two passes: one finds the ranges that hold every frame, and one draws."""
    kind = suffix.lower().removeprefix(".")
    if kind not in ("gif", "pdf"):
        raise InputError("An animation is written as GIF or PDF.")
    if kind == "gif":
        if options.size[0] * options.size[1] * options.dpi**2 > MOST_PIXELS * 1.001:
            raise InputError("A GIF has at most 3840 × 2160 pixels. Lower the size or the DPI.")
        # A GIF has no partial transparency, without which text and lines are ragged.
        options = structs.replace(options, transparent=False)
    frames = _Animation(scene, sweep, options)
    count = len(frames.values)
    for index in range(count):
        yield from held_at(RANGE_PASS_SHARE * index / count, frames.measure_ranges(index))
    shares = np.linspace(RANGE_PASS_SHARE, 1, count, endpoint=False).tolist()
    if kind == "pdf":
        with pdf_pages(file, options) as add_page:
            for index, share in enumerate(shares):
                finish(add_page((yield from held_at(share, frames.draw_frame(index)))))
        return
    samples = []
    for index in np.unique(np.linspace(0, count - 1, SAMPLES).astype(int)).tolist():
        page = yield from held_at(RANGE_PASS_SHARE, frames.draw_frame(index))
        samples.append(pixels(page, options)[::2].copy())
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
        self._ranges.apply(drawn)
        self._bytes_left -= sum(_mark_sizes(drawn))
        if self._bytes_left > 0:
            self._cache[index] = drawn

    def draw_frame(self, index: int) -> Work[Page]:
        drawn = self._cache.get(index) or (yield from self._figures(index))
        self._ranges.recolour = True
        return compose(self._ranges.apply(drawn), self._frame_options(index))

    def _frame_options(self, index: int) -> ExportOptions:
        title, value = self._options.title, self._sweep.caption(self.values[index])
        # A long title may lose its end, which must not be the value.
        words = (title, value) if len(title) <= 4 * self._options.size[0] else (value, title)
        return structs.replace(self._options, title="  ·  ".join(filter(None, words)))

    def _figures(self, index: int) -> Work[list[Figure]]:
        scene = self._sweep.apply(self._scene, self.values[index])
        try:
            _ = scene.network
        except InputError as error:
            raise InputError(f"At {self._sweep.caption(self.values[index])}: {error}") from error
        # With no target there is no search for the worst error, whose ring would hop from frame to frame.
        no_search = ErrorSearch(structs.replace(scene, target=None))
        return (yield from figures(scene, self._frame_options(index), no_search))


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


class Ranges:
    """The widest range that each axis and colour scale has in any frame."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._widest: dict[Hashable, Interval] = {}
        self.recolour = False
        """Whether images are coloured again, which is wasted until the ranges are final."""

    def apply(self, figures: Sequence[Figure]) -> list[Figure]:
        """Widens the ranges to hold these figures, and gives the figures on the widened ranges."""
        return [self._figure(figure, panel) for panel, figure in enumerate(figures)]

    def _widen(self, place: Hashable, role: Hashable, interval: Interval) -> Interval:
        low, high = self._widest.get((place, role), interval)
        widest = self._widest[place, role] = (min(low, interval[0]), max(high, interval[1]))
        return widest

    def _figure(self, figure: Figure, panel: int) -> Figure:
        widen = partial(self._widen, panel)
        if isinstance(figure, Drawing):
            return replace(figure, x=widen("x", figure.x), y=widen("y", figure.y))
        if isinstance(figure, Space):
            return replace(self._fix_axes(figure, widen), z=_axis(figure.z, "z", widen))
        if isinstance(figure, Spaces):  # Compared shapes are the same in every frame.
            return figure
        # Plots are known by name, since one may come or go during the sweep.
        plots, seen = [], Counter[str]()
        for plot in figure.plots:
            seen[name := plot.y.label] += 1
            plots.append(self._fix_axes(plot, partial(self._widen, (panel, name, seen[name]))))
        return replace(figure, plots=tuple(plots))

    def _fix_axes(self, figure: P, widen: Widen) -> P:
        x, y = _axis(figure.x, "x", widen), _axis(figure.y, "y", widen)
        # A mark with no points would only leave its key in the legend.
        marks = (mark for mark in figure.marks if not isinstance(mark, Points) or len(mark.points))
        drawn = tuple(self._mark(mark, figure.y.range, y.range, widen) for mark in marks)
        return replace(figure, marks=drawn, x=x, y=y, scale=figure.scale and self._scale(figure.scale, widen))

    def _scale(self, scale: ColourScale, widen: Widen) -> ColourScale:
        return self._theme.scale(*widen("colour", (scale.low, scale.high)), scale.strength)

    def _mark(self, mark: Mark, own: Interval, fixed: Interval, widen: Widen) -> Mark:
        match mark:
            case Surface():
                return replace(mark, scale=self._scale(mark.scale, widen))
            case Image(source=(values, before)):
                scale = self._scale(before, widen)
                if len(values) == 1:  # Bands from the bottom to the top stay so.
                    mark = replace(mark, y=fixed)
                if self.recolour and (scale.low, scale.high) != (before.low, before.high):
                    pixels = scale(values)
                    pixels[~np.isfinite(values)] = 0
                    return replace(mark, pixels=pixels, source=(values, scale))
            case Curve() if mark.points.shape == (2, 2) and tuple(mark.points[:, 1]) == own:
                # A rule from the bottom to the top stays one.
                return replace(mark, points=np.column_stack([mark.points[:, 0], fixed]))
            case Polygons() if mark.corners.shape[::2] == (1, 2) and own != fixed:
                if np.ptp(mark.corners[..., 1]) < THIN_BAND * (fixed[1] - fixed[0]):
                    return Curve(mark.corners[0], mark.colour, 1, label=mark.label)
        return mark


def _axis(axis: Axis, role: str, widen: Widen) -> Axis:
    return replace(axis, range=widen(role, axis.range))
