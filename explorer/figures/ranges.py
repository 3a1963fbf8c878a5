"""Puts several figures on the same axes and colour scales, so that they can be compared."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from explorer.arrays import Floats, Interval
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
from explorer.figures.themes import Theme

THIN_BAND = 0.01
"""A band thinner than this share of the fixed axis would vanish, and so is drawn as a line."""
Widen = Callable[[Hashable, Interval], Interval]
P = TypeVar("P", Plot, Space)


class Ranges:
    """The widest range that each axis and colour scale has in any frame."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._widest: dict[tuple[Hashable, Hashable], Interval] = {}
        self.recolour = False
        """Whether images are coloured again, which is wasted until the ranges are final."""

    def apply(self, figures: Sequence[Figure]) -> list[Figure]:
        """Widens the ranges to hold these figures, and gives the figures on the widened ranges."""
        return [self._figure(figure, panel) for panel, figure in enumerate(figures)]

    def merge(self, other: "Ranges") -> None:
        """Widens the ranges to hold the other's."""
        for (place, role), interval in other._widest.items():
            self._widen(place, role, interval)

    def _widen(self, place: Hashable, role: Hashable, interval: Interval) -> Interval:
        low, high = self._widest.get((place, role), interval)
        widest = self._widest[place, role] = (min(low, interval[0]), max(high, interval[1]))
        return widest

    def _figure(self, figure: Figure, panel: int) -> Figure:
        widen = partial(self._widen, panel)
        if isinstance(figure, Drawing):
            # A diagram that gains nodes is laid out anew, and would be tiny in the room of the largest.
            widen = partial(self._widen, (panel, len(figure.nodes)))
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
        return self._theme.rescale(scale, *widen("colour", (scale.low, scale.high)))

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
            case Curve() if mark.points.shape[1] == 2 and _are_rules(mark.points[:, 1], own):
                heights = np.resize([*fixed, np.nan], len(mark.points))
                return replace(mark, points=np.column_stack([mark.points[:, 0], heights]))
            case Polygons() if mark.corners.shape[::2] == (1, 2) and own != fixed:
                if np.ptp(mark.corners[..., 1]) < THIN_BAND * (fixed[1] - fixed[0]):
                    return Curve(mark.corners[0], mark.colour, 1, label=mark.label)
        return mark


def side_by_side(figures: Sequence[Figure], theme: Theme, one_bar: bool) -> list[Figure]:
    """Puts the figures on shared ranges, with no repeated legend. With `one_bar`, the last has the bars."""
    if len(figures) < 2 or len({type(figure) for figure in figures}) > 1 or isinstance(figures[0], Drawing):
        return list(figures)
    ranges = Ranges(theme)
    for figure in figures:
        ranges.apply([figure])
    ranges.recolour = True
    shared = [ranges.apply([figure])[0] for figure in figures]
    legends = [_legend(part) for part in _parts(shared[0])]
    bars = [_bar(part) for part in _parts(shared[-1])] if one_bar else []

    def trim(part: P, index: int) -> P:
        show_legend = index == 0 or _legend(part) not in legends
        return replace(
            part, show_legend=show_legend, show_bar=index == len(shared) - 1 or _bar(part) not in bars
        )

    for index, figure in enumerate(shared):
        if isinstance(figure, Space):
            # Three surfaces need the room, and their z axis already says what their colours mean.
            by_height = any(isinstance(mark, Surface) and not mark.tiles for mark in figure.marks)
            shared[index] = trim(
                replace(figure, scale=None) if by_height and len(shared) > 2 else figure, index
            )
        elif isinstance(figure, Plots):
            shared[index] = replace(figure, plots=tuple(trim(plot, index) for plot in figure.plots))
    return shared


def _parts(figure: Figure) -> Sequence[Plot | Space]:
    return figure.plots if isinstance(figure, Plots) else (figure,) if isinstance(figure, Space) else ()


def _legend(part: Plot | Space) -> list[tuple[str, str]]:
    return [
        (label, getattr(mark, "colour", "")) for mark in part.marks if (label := getattr(mark, "label", ""))
    ]


def _bar(part: Plot | Space) -> Interval | None:
    return (part.scale.low, part.scale.high) if part.scale else None


def _are_rules(heights: Floats, own: Interval) -> bool:
    """Whether a curve is one or more lines from the bottom to the top, which stay so on a wider axis."""
    return len(heights) > 1 and np.array_equal(heights, np.resize([*own, np.nan], len(heights)), True)


def _axis(axis: Axis, role: str, widen: Widen) -> Axis:
    return replace(axis, range=widen(role, axis.range))
