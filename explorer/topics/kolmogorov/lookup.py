"""The idea in three pictures: a table f(x, y), the number r of each entry, and g with g(r) = f(x, y)."""

import numpy as np

from explorer.arrays import UNIT_SQUARE, Floats
from explorer.document.lookups import entries, entry_at_probe
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Axis, Curve, Drawing, Mark, Plot, Plots, Points, Polygons, Text
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.topics.kolmogorov.patterns import pointer_marks

WIDE, HIGH = 84, 48
"""An entry of the table."""


def row_colour(theme: Theme, j: int) -> str:
    """The colour of one value of y, in all three pictures."""
    return theme.series[j % len(theme.series)]


def entry_tint(theme: Theme, j: int, lit: bool) -> str:
    return theme.fade(theme.lit, 0.4) if lit else theme.fade(row_colour(theme, j), 0.14)


def table_drawing(context: PlotContext) -> Drawing:
    """Draws the table, with y growing upward as in the plots."""
    (f, _, at), theme, (x, y) = _read_lookup(context), context.theme, context.scene.names
    across, up = f.shape
    marks: list[Mark] = [Text(((i + 0.5) * WIDE, -16), f"{x} = {i}", theme.muted, 15) for i in range(across)]
    marks += [Text((-12, (up - j - 0.5) * HIGH), f"{y} = {j}", theme.muted, 15, (1, 0.5)) for j in range(up)]
    for (i, j), value in np.ndenumerate(f):
        box = (UNIT_SQUARE + np.array([i, up - 1 - j])) * (WIDE, HIGH)
        marks += [Polygons(box[None, :4], entry_tint(theme, j, (i, j) == at)), Curve(box, theme.paper, 2)]
        marks.append(
            Text(tuple(box[:4].mean(axis=0)), short(float(value), 4), theme.ink, 20, bold=(i, j) == at)
        )
    title = f"f({at[0]}, {at[1]}) = {short(f[at], 4)}"
    marks.append(Text((across * WIDE / 2, -50), title, theme.ink, 18, bold=True))
    return Drawing(tuple(marks), (-72, across * WIDE + 16), (-72, up * HIGH + 16))


def numbering_plots(context: PlotContext) -> Plots:
    (_, r, at), theme, (x, y) = _read_lookup(context), context.theme, context.scene.names
    size = float(np.clip(0.6 * (np.subtract(context.size, 80) / r.shape).min(), 12, 56))
    path = np.column_stack(np.unravel_index(r.argsort(axis=None), r.shape)).astype(float)
    marks: list[Mark] = [Curve(path, theme.fade(theme.muted, 0.45), 1.2, True)]
    for (i, j), number in np.ndenumerate(r):
        lit, place = (i, j) == at, np.array([[i, j]], float)
        marks += [Points(place, theme.lit if lit else row_colour(theme, j), size)]
        marks += [Text((i, j), short(float(number)), theme.paper, 0.46 * size, bold=True)]
    marks.append(Points(np.array([at], float), theme.lit, 1.25 * size, "ring"))
    stride = short(r[0, 1] - r[0, 0])
    title = f"r = {x} + {stride}{y} = {at[0]} + {stride} × {at[1]} = {short(r[at])}"
    across, up = (Axis(name, (-0.5, count - 0.5)) for name, count in zip((x, y), r.shape, strict=True))
    return Plots((Plot(tuple(marks), across, up, title),))


def outer_function_plots(context: PlotContext) -> Plots:
    (_, r, at), theme = _read_lookup(context), context.theme
    points = np.dstack([r, context.network.on_grid(*map(np.arange, r.shape))])
    rows, heights = points.swapaxes(0, 1), steady_range(*extent(points[..., 1]), 0.1)
    marks: list[Mark] = [Curve(rows.reshape(-1, 2), theme.fade(theme.muted, 0.6), 1.5)]
    for j, row in enumerate(rows):
        name = f"{context.scene.names[1]} = {j}" if len(rows) <= len(theme.series) else ""
        marks += [Curve(row, row_colour(theme, j), 2.5), Points(row, row_colour(theme, j), 11, label=name)]
    marks += [
        *pointer_marks(tuple(points[at]), (-0.5, heights[0]), theme),
        Points(points[at][None], theme.lit, 22, "ring"),
    ]
    title = f"g({short(r[at])}) = f({at[0]}, {at[1]}) = {short(points[at][1], 4)}"
    return Plots((Plot(tuple(marks), Axis("r", (-0.5, r.size - 0.5)), Axis("g", heights), title),))


def _read_lookup(context: PlotContext) -> tuple[Floats, Floats, tuple[int, int]]:
    """The table, the hidden unit's value for each entry, and the chosen one."""
    f, network = entries(context.scene), context.network
    assert f is not None
    r = network.unit_values(network.groups[1].neurons, *map(np.arange, f.shape))[..., 0]
    return f, r, entry_at_probe(context.scene, f)
