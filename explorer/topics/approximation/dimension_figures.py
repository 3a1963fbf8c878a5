"""The curse of dimensionality as it was measured, beside Barron's way round it.

A disc's `inputs` is the index of its point.
"""

from collections.abc import Sequence
from itertools import cycle
from math import log10

import numpy as np

from explorer.arrays import Floats
from explorer.document.dimensions import BellFamily, BellPoint
from explorer.figures.context import PlotContext
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Text
from explorer.figures.plot2d.frames import text_size
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.topics.approximation.dimensions import open_bell_point
from explorer.topics.approximation.scaling_figures import format_count, format_slope
from explorer.words import counted

TITLES: dict[BellFamily, str] = {"towers": "Towers", "barron": "Sampled steps"}


def dimension_plots(context: PlotContext) -> Plots:
    """Plots error against neurons for each family, on the same axes, with a line for each count of inputs."""
    found, theme, (width, height) = context.scene.training.dimensions, context.theme, context.size
    assert found
    places, level = np.log10([(point.size, point.error) for point in found.points]), log10(found.tolerance)
    x = Axis("hidden neurons", (places[:, 0].min() - 0.25, places[:, 0].max() + 0.25), log=True)
    heights = np.append(places[:, 1], level)
    y = Axis("RMS error for |x| ≤ 1", (heights.min() - 0.15, heights.max() + 0.15), log=True)
    # A number of inputs has the same colour in both plots.
    counts = sorted({point.inputs for point in found.points})
    colours, plots = dict(zip(counts, cycle((*theme.series, theme.muted, theme.ink)))), []
    for family, title in TITLES.items():
        marks: list[Mark] = [Curve(np.column_stack([x.range, [level] * 2]), theme.muted, 1, dashed=True)]
        for inputs, row in found.rows(family).items():
            key = ", ".join(
                filter(None, (counted(inputs, "input"), format_slope(found.slope(family, inputs))))
            )
            marks += _line(context, row, places, colours[inputs], key)
        plots.append(Plot(tuple(marks), x, y, title))
    return Plots(tuple(plots), 2 if width > height else 1)


def measured_curse_plot(context: PlotContext) -> Plot:
    """Plots the neurons that the tolerance took against the inputs. Dashes go on past the largest grid."""
    found, theme, size = context.scene.training.dimensions, context.theme, text_size(*context.size) + 1
    assert found
    places = np.array([(point.inputs, log10(point.size)) for point in found.points])
    towers, sampled = (list(found.smallest(family).values()) for family in TITLES)
    most, top = max(point.inputs for point in found.points), places[:, 1].max()
    marks: list[Mark] = []
    if towers and (last := towers[-1]).inputs < most:
        top = max(top, end := log10(last.size) * most / last.inputs)
        line = np.array([(last.inputs, log10(last.size)), (most, end)])
        marks.append(Curve(line, theme.series[0], 1.5, True, "too large to build"))
        marks.append(Text((most - 0.4, end), format_count(round(10**end)), theme.ink, size, (1, 0.6)))
    for family, row, colour in zip(TITLES, (towers, sampled), (theme.series[0], theme.positive), strict=True):
        if row:
            marks += _line(context, row, places, colour, TITLES[family].lower())
            marks.append(_count_label(row[-1], theme, size))
    axes = Axis("inputs", (0.4, most + 0.6)), Axis("hidden neurons", (0, 1.1 * top + 0.5), log=True)
    return Plot(tuple(marks), *axes, f"Neurons for an RMS error of {short(found.tolerance)}")


def _count_label(point: BellPoint, theme: Theme, size: float) -> Text:
    return Text((point.inputs, log10(point.size)), f"{point.size:,}", theme.ink, size, (1, 1.6))


def _line(
    context: PlotContext, row: Sequence[BellPoint], places: Floats, colour: str, key: str
) -> list[Mark]:
    """A line through discs that a click can choose, with a ring on the scene's own network."""
    found, own = context.scene.training.dimensions, open_bell_point(context.scene)
    assert found
    order = np.array([found.points.index(point) for point in row])
    marks: list[Mark] = [
        Curve(places[order], colour, 2, label=key),
        Points(places[order], colour, 8, inputs=order[:, None].astype(float)),
    ]
    if own and own in row:
        marks.append(Points(places[[found.points.index(own)]], context.theme.lit, 18, "ring"))
    return marks
