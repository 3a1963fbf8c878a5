"""The figures of a pattern: its squares and gaps, its surface, its staircases ψ and its outer function g."""

from dataclasses import replace

import numpy as np

from explorer.analysis.grids import middles
from explorer.arrays import Floats, Interval
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import (
    Axis,
    Curve,
    Image,
    Mark,
    Plot,
    Plots,
    Points,
    Polygons,
    Space,
    Surface,
    Text,
    strokes,
)
from explorer.figures.ticks import short
from explorer.network.graph import graph
from explorer.topics.kolmogorov.patterns import Pattern, pointer_marks

MOST_SAMPLES, MESH = 320, 97
MOST_WALLS = 16
NUMBERED = 24
"""Pixels. Squares that are this wide carry their r."""
OTHERS = 2
"""Patterns that are drawn faintly beside the chosen one, at most."""
APART = 3
"""Pixels between knots that can be told apart."""


def square_plots(context: PlotContext) -> Plots:
    pattern, (width, height) = Pattern(context), context.size
    columns = 2 if width > height else 1
    side = min(width / columns - 55, height * columns / 2 - 65)
    return Plots((_grid_plot(pattern, max(round(side), 32)), _mean_plot(pattern, side)), columns)


def pattern_surface(context: PlotContext) -> Space:
    pattern, theme = Pattern(context), context.theme
    # In a gap of y, r passes a whole row. Too few samples there would add up to ghosts of the surface.
    wanted = context.scene.view.show_gaps
    walls = wanted and len(pattern.stretches(1, rising=True)) <= MOST_WALLS
    xs, ys = _mesh_axis(pattern, 0, 2 * walls), _mesh_axis(pattern, 1, 20 * walls)
    scale, dot = theme.scale(*pattern.heights), np.array([[*pattern.probe, pattern.probed[2, pattern.index]]])
    marks = (
        Surface(xs, ys, pattern.values(xs, ys), scale),
        Points(dot, theme.paper, 14),
        Points(dot, theme.lit, 10),
    )
    axes = pattern.axis(0), pattern.axis(1), Axis(pattern.name("g"), pattern.heights)
    note = ", with its gaps" if walls else ": zoom in for its gaps" if wanted else ", squares only"
    title = pattern.title if pattern.smooth else pattern.title + note
    return Space(marks, *axes, context.scene.view.camera, title, scale)


def _mesh_axis(pattern: Pattern, k: int, inside: int) -> Floats:
    """The places of a mesh along input k: the ends of the joins, and so many inside each.

    Treads are level.
    """
    if pattern.smooth:
        return np.linspace(*pattern.window[k], MESH * (k + 1))
    starts, ends = pattern.stretches(k, rising=True).T
    return np.unique(np.append(pattern.window[k], np.linspace(starts, ends, 2 + inside)))


def _grid_plot(pattern: Pattern, side: int) -> Plot:
    theme, (x, y) = pattern.context.theme, pattern.window
    xs, ys = (middles(np.linspace(*ends, min(side, MOST_SAMPLES) + 1)) for ends in (x, y))
    values, scale = pattern.values(xs, ys).T, theme.scale(*pattern.heights)
    marks: list[Mark] = [Image(scale(values), x, y, (values, scale))]
    if not pattern.smooth:
        for k, across in enumerate((y, x)):
            gaps = pattern.stretches(k, rising=True)[:, [0, 1, 1, 0]]
            corners = np.dstack([gaps, np.broadcast_to(np.repeat(across, 2), gaps.shape)])
            marks.append(Polygons(corners[..., :: 1 - 2 * k], theme.paper + "d8"))
        marks += _number_marks(pattern, side)
    marks += pointer_marks(pattern.probe, (x[0], y[0]), theme)
    return Plot(tuple(marks), pattern.axis(0), pattern.axis(1), _format_sum(pattern), square=True)


def _format_sum(pattern: Pattern) -> str:
    """How the outer unit makes r of the two steps."""
    i, j = pattern.probed[:2, pattern.index]
    unit, inner = pattern.units[2, pattern.index], pattern.units[1, pattern.index]
    weight = graph(pattern.context.network).between(inner, unit)["weight"][0]
    return f"r = {short(i)} + {short(weight)} × {short(j)} = {short(pattern.r, 4)}"


def _number_marks(pattern: Pattern, side: int) -> list[Mark]:
    def roomy(k: int) -> Floats:
        treads = pattern.stretches(k, rising=False)
        return treads[np.ptp(treads, axis=1) * side > NUMBERED * np.ptp(pattern.window[k])].mean(axis=1)

    xs, ys, theme = roomy(0), roomy(1), pattern.context.theme
    if not (len(xs) and len(ys)):
        return []
    size = min(max(0.3 * side / max(len(xs), len(ys)), 11), 24)
    return [
        Text((float(xs[i]), float(ys[j])), f"{r:.0f}", theme.ink, size, backing=theme.paper + "90")
        for (i, j), r in np.ndenumerate(pattern.values(xs, ys, activated=False))
    ]


def _mean_plot(pattern: Pattern, side: float) -> Plot:
    """What every pattern makes of the probe. Those that have it in a gap stray, and are outvoted."""
    context, theme, (*steps, values) = pattern.context, pattern.context.theme, pattern.probed
    dots, ends = np.column_stack([np.arange(pattern.count) + 1, values]), (0.4, pattern.count + 0.6)
    mean = context.network([pattern.probe])[0, context.output]
    levels = [Curve(np.column_stack([ends, (mean, mean)]), theme.accent, 2)]
    notes = []
    if function := context.scene.function:
        wanted = function(np.array([pattern.probe]))[0, context.output]
        levels.append(Curve(np.column_stack([ends, (wanted, wanted)]), theme.ink, 1.2, True))
        notes.append((f"dashes: f = {short(wanted)}", theme.ink))
    strays = (abs(np.round(steps) - steps) > 1e-9).any(axis=0) & (not pattern.smooth)
    text = min(max(side / 18, 12), 22)
    size = text * (0.7 if pattern.count <= 16 else 0.4)
    marks: list[Mark] = [*levels, Points(dots[~strays], theme.accent, size)]
    marks += [
        Points(dots[strays], theme.positive, size),
        Points(dots[[pattern.index]], theme.lit, 1.3 * text, "ring"),
    ]
    heights = steady_range(*extent(np.array(pattern.heights), values), 0.06)
    if strays.any():
        notes.append(("orange: in a gap", theme.positive))
    # A legend would not fit above so small a square, so the notes go in its emptier half.
    high = mean > sum(heights) / 2
    for line, (note, colour) in enumerate(notes):
        at, anchor = (ends[1], heights[0 if high else 1]), (1.08, 1.2 + line if high else -0.2 - line)
        marks.append(Text(at, note, colour, text, anchor))
    axes = Axis("pattern", ends), Axis("g at the probe", heights)
    return Plot(tuple(marks), *axes, f"Mean {short(mean)}", square=True)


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
