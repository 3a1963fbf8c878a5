"""A comparison of shapes as a table and as plots, and its networks' plots on common scales."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil
from statistics import median_low

import numpy as np

from explorer.arrays import Interval
from explorer.document.shape_comparison import ComparedShape, ShapeComparison, parameters
from explorer.figures.marks import (
    Axis,
    Curve,
    Drawing,
    Image,
    Mark,
    Plot,
    Plots,
    Points,
    Space,
    Spaces,
    Surface,
    Text,
)
from explorer.figures.plot2d.losses import LEAST, log_axis, run_colour
from explorer.figures.text.metrics import elide_text, width_of
from explorer.figures.text.tables import ROW, band, row_tint, rules
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.learning.settings import TITLES
from explorer.network.network import Network

COLUMNS = {"parameters": 215, "seeds": 60, "regions": 75, "range": 120, "RMS error": 100, "range ": 150}
"""Each heading, and the width of its column. The first includes the shape's name."""


def min_median_max(values: Iterable[float | None]) -> tuple[float, float, float] | None:
    """The least, the median and the most. What could not be measured ranks last."""
    ranked = sorted(np.inf if value is None else value for value in values)
    return (ranked[0], median_low(ranked), ranked[-1]) if ranked and np.isfinite(ranked[0]) else None


def error_range(shape: ComparedShape) -> tuple[float, float, float] | None:
    return min_median_max(trial.error for trial in shape.trials)


def table_cells(shape: ComparedShape, seeds: int) -> list[str]:
    row = [f"{parameters(shape.sizes):,}", f"{len(shape.trials)} of {seeds}"]
    for three in (min_median_max(trial.regions for trial in shape.trials), error_range(shape)):
        low, middle, high = (short(x) if np.isfinite(x) else "?" for x in three or [np.nan] * 3)
        row += [middle, f"{low} – {high}" if len(shape.trials) > 1 else ""] if three else ["–", ""]
    return row


def describe_settings(comparison: ShapeComparison) -> str:
    rows, rules = comparison.rows, comparison.rules
    return (
        f"Each on the same {rows:,} rows, by {TITLES[rules.method]} on the squared error, "
        f"for at most {rules.epochs:,} epochs."
    )


def shape_table(comparison: ShapeComparison, theme: Theme, own: Network | None) -> Drawing:
    """Draws the table, with the scene's `own` network lit. Row k lies from ROW × (k + 1) down."""
    bottom = ROW * (len(comparison.entrants) + 1)
    marks: list[Mark] = [Text((24, ROW / 2), "shape", theme.ink, 14, (0, 0.5), True)]
    several = comparison.rules.seeds > 1
    names = [name for name in COLUMNS if several or "range" not in name]
    longest = min(max(width_of(each.title, 14) for each in comparison.entrants), 320)
    widths = accumulate(COLUMNS[name] + 25 * (not several) for name in names)
    ends = {name: x + max(longest - 140, 0) for name, x in zip(names, widths, strict=True)}
    width = max(ends.values()) + 8
    marks += [Text((x, ROW / 2), name.strip(), theme.ink, 14, (1, 0.5), True) for name, x in ends.items()]
    for index, each in enumerate(comparison.entrants):
        y = ROW * (index + 1.5)
        if own and each.network == own:
            marks.append(band(index + 1, width, row_tint(theme, True, False)))
        marks.append(Points(np.array([[11, y]]), run_colour(index, theme), 10))
        marks.append(Text((24, y), elide_text(each.title, 14, longest + 1), theme.ink, 14, (0, 0.5)))
        row = dict(zip(COLUMNS, table_cells(each, comparison.rules.seeds), strict=True))
        for name, x in ends.items():
            marks.append(Text((x, y), row[name], theme.muted if "range" in name else theme.ink, 14, (1, 0.5)))
    marks += rules(width, bottom, theme)
    medians = "Each column has its own median over the seeds. " if several else ""
    notes = describe_settings(comparison), medians + "Regions are activation patterns."
    marks += [
        Text((0, bottom + 15 + 19 * k), note, theme.muted, 13, (0, 0.5)) for k, note in enumerate(notes)
    ]
    return Drawing(tuple(marks), (-12, width + 12), (-8, bottom + 48))


def shape_plots(comparison: ShapeComparison, theme: Theme, wide: bool) -> Plots:
    """The error against parameters and against regions: each seed, the medians, and bars for the ranges."""
    plots: list[Plot] = []
    for name in ("parameters", "regions"):
        marks: list[Mark] = []
        seen = [np.empty((0, 2))]
        for index, each in enumerate(comparison.entrants):
            pairs = [
                (t.regions if name == "regions" else parameters(each.sizes), t.error) for t in each.trials
            ]
            across, up = min_median_max(x for x, _ in pairs), error_range(each)
            if not (across and up):
                continue
            dots, three = np.array(pairs, float), np.column_stack([across, up]).astype(float)
            for table in (dots, three):
                table[:, 1] = np.log10(np.maximum(table[:, 1], LEAST))
            (left, low), (x, y), (right, high) = np.where(np.isfinite(three), three, np.nan)
            bars = np.array([[x, low], [x, high], [np.nan, np.nan], [left, y], [right, y]])
            colour, dots = run_colour(index, theme), dots[np.isfinite(dots).all(axis=1)]
            marks += [Curve(bars, colour, 1.5), Points(dots, colour + "80", 6)]
            if np.isfinite([x, y]).all():
                marks.append(Points(np.array([[x, y]]), colour, 12, label="" if plots else each.short_title))
            seen.append(dots)
        points = np.vstack(seen)
        if marks or not plots:
            heights = points[:, 1] if len(points) else np.zeros(1)
            most = points[:, 0].max(initial=1)
            along = Axis(name, (-0.05 * most, 1.07 * most))
            plots.append(Plot(tuple(marks), along, log_axis("RMS error", heights)))
    return Plots(tuple(plots), len(plots) if wide else 1)


def linked_plots(plots: Sequence[Plot], theme: Theme, size: tuple[int, int]) -> Plots:
    """Gives the plots one y axis and one colour scale, in as many columns as make each largest."""
    y = replace(plots[0].y, range=_hull(plot.y.range for plot in plots))
    scales = [(plot.scale.low, plot.scale.high) for plot in plots if plot.scale]
    scale = theme.scale(*_hull(scales)) if scales else None
    (width, height), count, aspect = size, len(plots), 1 if scale else 1.2
    columns = max(range(1, count + 1), key=lambda n: min(width / n / aspect, height / ceil(count / n) - 30))

    def recoloured(mark: Mark) -> Mark:
        if scale and isinstance(mark, Image) and mark.source:
            return replace(mark, pixels=scale(mark.source[0]), source=(mark.source[0], scale))
        # Square maps have no room for keys.
        return replace(mark, label="") if scale and isinstance(mark, Curve | Points) else mark

    linked = (
        replace(
            plot,
            marks=tuple(map(recoloured, plot.marks)),
            y=y,
            square=bool(scale),
            scale=scale if k == columns - 1 else None,
        )
        for k, plot in enumerate(plots)
    )
    return Plots(tuple(linked), columns)


def linked_spaces(spaces: Sequence[Space], theme: Theme) -> Spaces:
    """Gives the 3-D plots one z axis, whose colours need no bar."""
    z = replace(spaces[0].z, range=_hull(space.z.range for space in spaces))
    scale = theme.scale(*z.range)

    def linked(space: Space) -> Space:
        marks = (replace(mark, scale=scale) if isinstance(mark, Surface) else mark for mark in space.marks)
        return replace(space, marks=tuple(marks), z=z, scale=None)

    return Spaces(tuple(map(linked, spaces)))


def _hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)
