"""A pattern's functions of one variable: the staircases ψ, and the outer function g."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Floats, Interval
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, strokes
from explorer.figures.ticks import short
from explorer.topics.kolmogorov.patterns import Pattern, pointer_marks

OTHERS = 2
"""Patterns that are drawn faintly beside the chosen one, at most."""
APART = 3
"""Pixels between knots that can be told apart."""


def staircase_plots(context: PlotContext) -> Plots:
    pattern, (width, height) = Pattern(context), context.size
    columns = 2 if width > height else 1
    return Plots(tuple(_staircase_plot(pattern, k, width / columns - 50) for k in (0, 1)), columns)


def outer_plots(context: PlotContext) -> Plots:
    """Plots g. Where it is too dense to read, the probe's row of squares stands beside it."""
    pattern, (width, height) = Pattern(context), context.size
    y, (xs, ys) = pattern.probe[1], (np.linspace(*side, 33) for side in pattern.window)
    whole, row = (extent(pattern.values(xs, v, activated=False)) for v in (ys, np.array([y])))
    title = f"{pattern.name('g')}({short(pattern.r, 4)}) = {short(pattern.probed[2, pattern.index])}"
    if np.ptp(whole) * 2 < width:
        return Plots((_outer_plot(pattern, whole, title, width - 60),))
    columns = 2 if width > 2 * height else 1
    room = width / columns - 50
    close = _outer_plot(pattern, row, "The probe’s row", room)
    # Stacked plots whose axes have one name would share their ticks.
    close = replace(close, x=Axis("r, close up", close.x.range))
    return Plots((_outer_plot(pattern, whole, title, room), close), columns)


def _staircase_plot(pattern: Pattern, k: int, pixels: float) -> Plot:
    theme, axis, q = pattern.context.theme, pattern.axis(k), pattern.index
    knots = np.column_stack(pattern.knots(k))
    u = pattern.samples(k, 257, min(2000 // len(knots), 7))
    line = np.column_stack([u, pattern.psi(k, u, [q])])
    heights = steady_range(*extent(line[:, 1]), 0.06)
    marks: list[Mark] = []
    if np.ptp(line[:, 1]) * 4 * APART < pixels:
        even = np.linspace(*axis.range, round(max(2 * pixels, 2)))
        others = np.linspace(0, pattern.count, OTHERS + 1, endpoint=False).astype(int) + q
        for psi in pattern.psi(k, even, np.unique(others % pattern.count).tolist()).T:
            marks.append(Curve(np.column_stack([even, psi]), theme.fade(theme.muted, 0.3), 1))
    marks.append(Curve(line, theme.accent, 1.4 if pattern.smooth else 2.2))
    if pattern.smooth:
        marks += _knot_marks(pattern, knots, axis.range, pixels)
    elif 0 < len(joins := pattern.stretches(k, rising=True)) < pixels / (2 * APART):
        along = np.linspace(joins[:, 0], joins[:, 1], 9, axis=1)
        points = np.dstack([along, pattern.psi(k, along.ravel(), [q]).reshape(along.shape)])
        marks.append(Curve(strokes(points), theme.positive, 2.2, label="join" if k else ""))
    at, name = (pattern.probe[k], pattern.probed[k, q]), pattern.name("ψ")
    marks += pointer_marks(at, (axis.range[0], heights[0]), theme)
    title = f"{name}({short(at[0])}) = {short(at[1], 4)}"
    return Plot(tuple(marks), axis, Axis(name, heights), title)


def _outer_plot(pattern: Pattern, span: Interval, title: str, pixels: float) -> Plot:
    theme, g, heights = pattern.context.theme, pattern.g, steady_range(*pattern.heights, 0.06)
    span = span[0] - 0.5, span[1] + 0.5
    inside = g.knots[(g.knots > span[0]) & (g.knots < span[1])]
    at = np.union1d(inside, np.linspace(*span, 2 if g.slopes is None else round(max(2 * pixels, 2))))
    # Qt strokes a hairline far faster than a stout one, and a crowd of stout lines is a blot.
    marks: list[Mark] = [
        Curve(np.column_stack([at, g(at)]), theme.accent, 1.8 if len(inside) < pixels else 1)
    ]
    marks += _knot_marks(pattern, np.column_stack([g.knots, g.values]), span, pixels)
    marks += pointer_marks((pattern.r, pattern.probed[2, pattern.index]), (span[0], heights[0]), theme)
    return Plot(tuple(marks), Axis("r", span), Axis(pattern.name("g"), heights), title)


def _knot_marks(pattern: Pattern, knots: Floats, span: Interval, pixels: float) -> list[Mark]:
    """Dots on the knots, unless they would run together."""
    seen, theme = knots[(knots[:, 0] >= span[0]) & (knots[:, 0] <= span[1])], pattern.context.theme
    if not 0 < len(seen) * APART / 2 < pixels:
        return []
    size = float(np.clip(0.8 * pixels / len(seen), 2.6, 6))
    return [
        Points(seen, theme.ink, size, label="knot") if pattern.smooth else Points(seen, theme.accent, size)
    ]
