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
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.network.curves import SigmoidSum
from explorer.topics.kolmogorov.patterns import Pattern, pointer_marks

MOST_SAMPLES, MESH = 320, 97
MOST_WALLS = 16
NUMBERED = 24
"""Pixels. Squares that are this wide carry their r."""
MOST_KNOTS = 20_000
"""Of g, that are drawn one by one."""
NEURON_ROOM = 8
"""Pixels that a neuron needs, to be drawn in a colour of its own."""
APART = 3
"""Pixels between knots that can be told apart."""


def square_plots(context: PlotContext) -> Plots:
    pattern, (width, height) = Pattern(context), context.size
    columns = 2 if width > height else 1
    side = min(width / columns - 55, height * columns / 2 - 65)
    return Plots((_squares_plot(pattern, side), _mean_plot(pattern, side)), columns)


def grid_plots(context: PlotContext) -> Plots:
    """The squares of one pattern, without the mean of all."""
    return Plots((_squares_plot(Pattern(context), min(context.size) - 65),))


def pattern_surface(context: PlotContext) -> Space:
    pattern, theme = Pattern(context), context.theme
    # In a gap of y, r passes a whole row. Too few samples there would add up to ghosts of the surface.
    wanted = context.scene.view.show_gaps
    walls = wanted and len(pattern.stretches(1, rising=True)) <= MOST_WALLS
    xs, ys = _mesh_axis(pattern, 0, 2 * walls), _mesh_axis(pattern, 1, 20 * walls)
    scale, dot = theme.scale(*pattern.heights), np.array([[*pattern.probe, pattern.height]])
    marks = (
        Surface(xs, ys, pattern.values(xs, ys), scale),
        Points(dot, theme.paper, 14),
        Points(dot, theme.lit, 10),
    )
    axes = pattern.axis(0), pattern.axis(1), Axis(pattern.name("g"), pattern.heights)
    note = ", with its gaps" if walls else ": zoom in for its gaps" if wanted else ", squares only"
    if np.delete(pattern.gaps()[:, pattern.index], pattern.axes).any():
        note = ": the slice lies in a gap"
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


def _squares_plot(pattern: Pattern, side: float) -> Plot:
    return _grid_plot(pattern, max(round(side), 32)) if len(pattern.axes) == 2 else _line_plot(pattern)


def _grid_plot(pattern: Pattern, side: int) -> Plot:
    theme, (x, y) = pattern.context.theme, pattern.window
    xs, ys = (middles(np.linspace(*ends, min(side, MOST_SAMPLES) + 1)) for ends in (x, y))
    values, scale = pattern.values(xs, ys).T, theme.scale(*pattern.heights)
    marks: list[Mark] = [Image(scale(values), x, y, (values, scale))]
    if not pattern.smooth:
        marks += [
            Polygons(_gap_corners(pattern, k, across), theme.paper + "d8") for k, across in enumerate((y, x))
        ]
        marks += _number_marks(pattern, side)
    marks += pointer_marks(pattern.probe, (x[0], y[0]), theme)
    return Plot(tuple(marks), pattern.axis(0), pattern.axis(1), _format_sum(pattern), square=True)


def _line_plot(pattern: Pattern) -> Plot:
    """With one input, the squares are level stretches of a line."""
    theme, axis, heights = pattern.context.theme, pattern.axis(0), steady_range(*pattern.heights, 0.06)
    u = pattern.samples(0, 257, min(2000 // len(pattern.knots(0)[0]), 7))
    marks: list[Mark] = (
        [] if pattern.smooth else [Polygons(_gap_corners(pattern, 0, heights), theme.positive + "30")]
    )
    marks.append(Curve(np.column_stack([u, pattern.values(u)]), theme.accent, 2))
    marks += pointer_marks((*pattern.probe, pattern.height), (axis.range[0], heights[0]), theme)
    return Plot(tuple(marks), axis, Axis(pattern.name("g"), heights), _format_sum(pattern), square=True)


def _gap_corners(pattern: Pattern, k: int, across: Interval) -> Floats:
    gaps = pattern.stretches(k, rising=True)[:, [0, 1, 1, 0]]
    return np.dstack([gaps, np.broadcast_to(np.repeat(across, 2), gaps.shape)])[..., :: 1 - 2 * k]


def _format_sum(pattern: Pattern) -> str:
    """How r is made of the steps. The inputs that are held add one constant."""
    levels = pattern.levels[:, pattern.index].round(3)  # A sigmoid never quite reaches 0.
    terms = [(f"{pattern.strides[k]:.0f} × " if k else "") + short(levels[k], 4) for k in pattern.axes]
    if len(levels) > 2:
        terms.append(_format_number(pattern.held))
    return " = ".join(["r", *([" + ".join(terms)] if len(terms) > 1 else []), _format_number(pattern.r)])


def _format_number(r: float) -> str:
    """With enough digits to tell any two squares apart."""
    return short(round(r, 3), max(4, len(f"{r:.0f}")))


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
        for (i, j), r in np.ndenumerate(pattern.sums(xs, ys))
    ]


def _mean_plot(pattern: Pattern, side: float) -> Plot:
    """What every pattern makes of the probe. Those that have it in a gap stray, and are outvoted."""
    context, theme, values = pattern.context, pattern.context.theme, pattern.votes()
    dots, ends = np.column_stack([np.arange(pattern.count) + 1, values]), (0.4, pattern.count + 0.6)
    mean = context.network([pattern.point])[0, context.output]
    levels = [Curve(np.column_stack([ends, (mean, mean)]), theme.accent, 2)]
    notes = []
    if function := context.scene.function:
        wanted = function(np.array([pattern.point]))[0, context.output]
        levels.append(Curve(np.column_stack([ends, (wanted, wanted)]), theme.ink, 1.2, True))
        notes.append((f"dashes: f = {short(wanted)}", theme.ink))
    strays = pattern.gaps().any(axis=0)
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
    count = len(pattern.axes)
    columns = count if width > height else 1
    return Plots(tuple(_staircase_plot(pattern, k, width / columns - 50) for k in range(count)), columns)


def outer_plots(context: PlotContext) -> Plots:
    """Plots g. Where it is too dense to read, the probe's row of squares stands beside it."""
    pattern, (width, height) = Pattern(context), context.size
    xs, *ys = (np.linspace(*side, 33) for side in pattern.window)
    whole, row = (extent(pattern.sums(xs, *v)) for v in (ys, np.array(pattern.probe)[1:, None]))
    title = f"{pattern.name('g')}({_format_number(pattern.r)}) = {short(pattern.height)}"
    if not ys or np.ptp(whole) * (2 * NEURON_ROOM if isinstance(pattern.g, SigmoidSum) else 2) < width:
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
    if q and np.ptp(line[:, 1]) * 4 * APART < pixels:  # The first pattern, faintly, shows the shift.
        even = np.linspace(*axis.range, round(max(2 * pixels, 2)))
        marks.append(
            Curve(np.column_stack([even, pattern.psi(k, even, [0])]), theme.fade(theme.muted, 0.3), 1)
        )
    marks.append(Curve(line, theme.accent, 1.4 if pattern.smooth else 2.2))
    if pattern.recipe.curves == "neurons":
        marks = _band_marks(pattern, k, u, pixels) or marks
    elif pattern.smooth:
        marks += _knot_marks(pattern, knots, axis.range, pixels)
    elif 0 < len(joins := pattern.stretches(k, rising=True)) < pixels / (2 * APART):
        along = np.linspace(joins[:, 0], joins[:, 1], 9, axis=1)
        points = np.dstack([along, pattern.psi(k, along.ravel(), [q]).reshape(along.shape)])
        marks.append(
            Curve(strokes(points), theme.positive, 2.2, label="gap" if k == len(pattern.axes) - 1 else "")
        )
    at, name = (pattern.probe[k], pattern.levels[pattern.axes[k], q]), pattern.name("ψ")
    marks += pointer_marks(at, (axis.range[0], heights[0]), theme)
    title = f"{name}({short(at[0])}) = {short(round(at[1], 4), 4)}"
    return Plot(tuple(marks), axis, Axis(name, heights), title)


def _outer_plot(pattern: Pattern, span: Interval, title: str, pixels: float) -> Plot:
    theme, g, heights = pattern.context.theme, pattern.g, steady_range(*pattern.heights, 0.06)
    span = span[0] - 0.5, span[1] + 0.5
    knots = g.edges if isinstance(g, SigmoidSum) else g.knots
    inside = knots[(knots > span[0]) & (knots < span[1])]
    if isinstance(g, SigmoidSum):
        at = np.add.outer(inside, [-0.2, 0.2]).ravel()
    else:
        at = np.union1d(inside, np.linspace(*span, 2 if g.slopes is None else round(max(2 * pixels, 2))))
    # Qt strokes a hairline far faster than a stout one, and a crowd of stout lines is a blot.
    marks: list[Mark] = [Curve(_thin_line(at, g(at)), theme.accent, 1.8 if len(inside) < pixels else 1)]
    if not isinstance(g, SigmoidSum):
        marks += _knot_marks(pattern, np.column_stack([g.knots, g.values]), span, pixels)
    elif len(inside) * NEURON_ROOM < pixels:
        marks = _step_marks(g, span, theme)
    marks += pointer_marks((pattern.r, pattern.height), (span[0], heights[0]), theme)
    return Plot(tuple(marks), Axis("r", span), Axis(pattern.name("g"), heights), title)


def _thin_line(at: Floats, values: Floats) -> Floats:
    """The points of a line. Of too many, it keeps the lowest and the highest of each short stretch."""
    if len(at) > 2 * MOST_KNOTS:
        starts = np.linspace(0, len(at), MOST_KNOTS // 10, endpoint=False).astype(int)
        ends = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        at, values = at[starts].repeat(2), np.column_stack(ends).ravel()
    return np.column_stack([at, values])


def _band_marks(pattern: Pattern, k: int, u: Floats, pixels: float) -> list[Mark]:
    """The neurons of ψ as bands, each piled on those before it, so that the top is ψ. None if too many."""
    theme, steps = pattern.context.theme, pattern.steps(k, u, [pattern.index])[:, 0]
    rising = np.flatnonzero(np.ptp(steps, axis=0) > 0.01)
    if not 0 < len(rising) * NEURON_ROOM < pixels:
        return []
    tops, marks = steps.cumsum(axis=1), list[Mark]()
    for unit in rising:
        outline = np.column_stack([np.r_[u, u[::-1]], np.r_[tops[:, unit], (tops - steps)[::-1, unit]]])
        colour = theme.fade(theme.series[unit % len(theme.series)], 0.55)
        marks.append(Polygons(outline[None], colour, "one neuron" if k == 0 and not marks else ""))
    return [*marks, Curve(np.column_stack([u, tops[:, -1]]), theme.ink, 1.4)]


def _step_marks(g: SigmoidSum, span: Interval, theme: Theme) -> list[Mark]:
    """g, with each step in the colour of the neuron that makes it."""
    units = np.flatnonzero((g.edges > max(span[0] - 0.5, 0)) & (g.edges < span[1] + 0.5))
    at = np.add.outer(g.edges[units], np.r_[-0.5, np.linspace(-0.25, 0.25, 11), 0.5])
    lines, turn = np.dstack([at, g(at)]), units % len(theme.series)
    return [
        Curve(strokes(lines[turn == k]), colour, 2.6, label="" if k else "one neuron")
        for k, colour in enumerate(theme.series)
    ]


def _knot_marks(pattern: Pattern, knots: Floats, span: Interval, pixels: float) -> list[Mark]:
    """Dots on the knots, unless they would run together."""
    seen, theme = knots[(knots[:, 0] >= span[0]) & (knots[:, 0] <= span[1])], pattern.context.theme
    if not 0 < len(seen) * APART / 2 < pixels:
        return []
    size = float(np.clip(0.8 * pixels / len(seen), 2.6, 6))
    return [
        Points(seen, theme.ink, size, label="knot") if pattern.smooth else Points(seen, theme.accent, size)
    ]
