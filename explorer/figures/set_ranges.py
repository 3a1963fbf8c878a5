"""Puts a view's figure on the ranges that the user has set, and records what lies beyond its ranges."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from explorer.arrays import Floats, Interval
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.figures.context import extent
from explorer.figures.marks import (
    Axis,
    ColourScale,
    Curve,
    Figure,
    Image,
    Mark,
    Plot,
    Plots,
    Points,
    Polygons,
    Space,
    Surface,
)
from explorer.figures.themes import Theme

MOST_PEAKS = 12


def plot_keys(plots: Sequence[Plot]) -> list[str]:
    """What annotations and ranges call each plot: its name, or else its number among those with none."""
    numbers = count()
    return [plot.name or str(next(numbers)) for plot in plots]


def with_ranges(figure: Figure, scene: Scene, view: str, theme: Theme) -> Figure:
    if isinstance(figure, Space):
        return _limit_space(figure, scene.view, view, theme)
    if not isinstance(figure, Plots):
        return figure
    if view == "2d" and len(scene.axes) == 2:
        # A range for a curve's values is none for a map's second input.
        scene = scene.with_view(ranges=tuple(each for each in scene.view.ranges if each.axis == "colour"))
    plots = zip(figure.plots, plot_keys(figure.plots), strict=True)
    return replace(
        figure, plots=tuple(_limit_plot(plot, scene.view, view, key, theme) for plot, key in plots)
    )


def _limit_plot(plot: Plot, state: View, view: str, key: str, theme: Theme) -> Plot:
    if state.ranges:
        x, y = _limit_axis(plot.x, state, view, key, "x"), _limit_axis(plot.y, state, view, key, "y")
        scale = _limit_scale(plot.scale, state, view, key, theme)
        marks = tuple(
            _recolour(_stretch(mark, plot.y.range, y.range), plot.scale, scale) for mark in plot.marks
        )
        cut = plot.cut or any(each.view == view and each.plot == key for each in state.ranges)
        plot = replace(plot, marks=marks, x=x, y=y, scale=scale, cut=cut)
    if not plot.cut:
        return plot
    if plot.scale:
        sources = (mark.source[0] for mark in plot.marks if isinstance(mark, Image) and mark.source)
        return replace(plot, extremes=extent(np.array(plot.extremes or ()), *sources))
    return plot if plot.square else replace(plot, peaks=_peaks(plot))


def _limit_space(space: Space, state: View, view: str, theme: Theme) -> Space:
    if any(each.view == view for each in state.ranges):
        x, y, z = (_limit_axis(getattr(space, name), state, view, "0", name) for name in "xyz")
        scale = _limit_scale(space.scale, state, view, "0", theme)
        marks = tuple(_recolour(mark, space.scale, scale) for mark in space.marks)
        space = replace(space, marks=marks, x=x, y=y, z=z, scale=scale, cut=True)
    if not space.cut:
        return space
    heights = [mark.z for mark in space.marks if isinstance(mark, Surface)]
    heights += [mark.points[:, 2] for mark in space.marks if isinstance(mark, Points | Curve)]
    return replace(space, extremes=extent(*heights))


def _limit_axis(axis: Axis, state: View, view: str, key: str, name: str) -> Axis:
    return replace(axis, range=state.range_of(view, key, name, axis.range))


def _limit_scale(
    scale: ColourScale | None, state: View, view: str, key: str, theme: Theme
) -> ColourScale | None:
    if not scale or (wanted := state.range_of(view, key, "colour", own := (scale.low, scale.high))) == own:
        return scale
    return theme.rescale(scale, *wanted)


def _recolour(mark: Mark, old: ColourScale | None, new: ColourScale | None) -> Mark:
    if not new or new is old:
        return mark
    if isinstance(mark, Surface) and mark.scale is old:
        return replace(mark, scale=new)
    if isinstance(mark, Image) and mark.source and mark.source[1] is old:
        pixels = new(values := mark.source[0])
        pixels[~np.isfinite(values)] = 0
        return replace(mark, pixels=pixels, source=(values, new))
    return mark


def _stretch(mark: Mark, old: Interval, new: Interval) -> Mark:
    """Keeps a rule or a band that runs from the bottom of a plot to its top doing so."""
    if isinstance(mark, Image) and mark.source and len(mark.source[0]) == 1:
        return replace(mark, y=new)
    if old == new or not isinstance(mark, Curve | Polygons):
        return mark
    points = (mark.points if isinstance(mark, Curve) else mark.corners).copy()
    ys = points[..., 1]
    if not np.isin(ys[np.isfinite(ys)], old).all():
        return mark
    points[..., 1] = np.interp(ys, old, new)
    return replace(mark, points=points) if isinstance(mark, Curve) else replace(mark, corners=points)


def _peaks(plot: Plot) -> Floats:
    """The furthest points beyond the y axis's range: at most one above and one below each stretch of x."""
    parts = [mark.points for mark in plot.marks if isinstance(mark, Curve | Points)]
    parts += [mark.corners.reshape(-1, 2) for mark in plot.marks if isinstance(mark, Polygons)]
    points, (left, right), (low, high) = np.vstack([np.empty((0, 2)), *parts]), plot.x.range, plot.y.range
    points = points[np.isfinite(points).all(axis=1) & (left <= points[:, 0]) & (points[:, 0] <= right)]
    peaks = []
    for excess in points[:, 1] - high, low - points[:, 1]:
        rest = excess > 0.01 * (high - low)
        for _ in range(MOST_PEAKS):
            if not rest.any():
                break
            peaks.append(peak := points[np.where(rest, excess, 0).argmax()])
            rest &= abs(points[:, 0] - peak[0]) > (right - left) / MOST_PEAKS
    return np.reshape(peaks, (-1, 2))
