"""The 2-D plot of a truth table or of data: its rows, over the network's values or its class regions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from explorer.analysis.classes import ExactClasses
from explorer.analysis.scores import labels
from explorer.arrays import Domain, Floats, Ints
from explorer.figures import tilings
from explorer.figures.context import PlotContext, extent, steady_range, symmetric_range
from explorer.figures.marks import (
    Axis,
    ColourScale,
    Curve,
    Image,
    Mark,
    Plot,
    Plots,
    Points,
    Polygons,
    rgba,
    strokes,
)
from explorer.figures.plot2d.handles import map_handles
from explorer.figures.plot2d.maps import arrangement, outline, probe_marks, selection_maps
from explorer.figures.plot2d.units import line_marks, single_unit, step_handles
from explorer.figures.samples import (
    RINGED,
    PlottedRows,
    class_colour,
    corner_marks,
    lit_marks,
    row_marks,
    rows_of,
    size_of,
    witness_marks,
)
from explorer.figures.selection import empty_plot_hint
from explorer.figures.themes import Theme
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.sets import PAINTED

HALVINGS = 6
BUDGET = 2e7
"""The most values of neurons that are computed for one grid."""
TINT = 0.2
SHADES = 32
"""Points are coloured by value in this many steps."""


@dataclass(frozen=True, eq=False)
class SampledClasses:
    classes: Ints
    """The class at [i along x, j along y], on an even grid from edge to edge."""
    boundary: Floats
    """Shape (segments, 2 ends, 2 inputs)."""


def sample_classes(network: Network, window: Domain, side: int) -> SampledClasses:
    """Finds class regions by marching squares, with bisection, which locates steps as well as slopes."""
    side = int(np.clip((BUDGET / (network.hidden_units + 1)) ** 0.5, 32, max(side, 32)))
    xs, ys = (np.linspace(*interval, side) for interval in window)
    classes, grid = labels(network.on_grid(xs, ys)), np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    crossings = np.full((2, side, side, 2), np.nan)
    for axis in (0, 1):
        i, j = np.nonzero(np.diff(classes, axis=axis))
        if len(i):
            near, far = grid[i, j], grid[i + 1 - axis, j + axis]
            for _ in range(HALVINGS):
                middle = (near + far) / 2
                same = (labels(network(middle)) == classes[i, j])[:, None]
                near, far = np.where(same, middle, near), np.where(same, far, middle)
            crossings[axis, i, j] = (near + far) / 2
    across, up = crossings
    sides = np.stack([across[:-1, :-1], across[:-1, 1:], up[:-1, :-1], up[1:, :-1]], axis=2).reshape(-1, 4, 2)
    sides = sides[np.isfinite(sides[..., 0]).any(axis=1)]
    crossed = np.isfinite(sides[..., 0])
    pairs = crossed.sum(axis=1) == 2
    # Where three or four boundaries enter a cell, they meet in their mean.
    knots, ends = sides[~pairs], crossed[~pairs]
    spokes = np.stack([knots[ends], np.nanmean(knots, axis=1).repeat(ends.sum(axis=1), axis=0)], axis=1)
    segments = np.concatenate([sides[pairs][crossed[pairs]].reshape(-1, 2, 2), spokes])
    return SampledClasses(classes, segments)


def firing_side(weights: Floats, bias: float, window: Domain) -> Floats:
    """The corners, in order, of the part of a window where weights · x + bias ≥ 0."""
    corners = np.array(list(product(*window)))[[0, 1, 3, 2]]
    z, kept = corners @ weights + bias, []
    for a, b in ((0, 1), (1, 2), (2, 3), (3, 0)):
        if z[a] >= 0:
            kept.append(corners[a])
        if (z[a] >= 0) != (z[b] >= 0):
            kept.append(corners[a] + z[a] / (z[a] - z[b]) * (corners[b] - corners[a]))
    return np.reshape(kept, (-1, 2))


def class_map(context: PlotContext, regions: ExactClasses | SampledClasses | None) -> Plots:
    """Tints the plot by class. A single unit needs no `regions`, since its two sides are known exactly."""
    scene, theme = context.scene, context.theme
    (x, y), count = scene.window, max(context.network.outputs, 2)
    tints = [theme.fade(class_colour(theme, k), TINT) for k in range(count)]
    marks: list[Mark] = []
    if isinstance(regions, ExactClasses):
        marks = [*_class_polygons(regions, tints), boundary_curve(regions.boundary, theme)]
    elif regions:
        table = np.array([rgba(tint) for tint in tints])
        pixels = np.ascontiguousarray(table[regions.classes.T])
        marks = [Image(pixels, x, y), boundary_curve(regions.boundary, theme)]
    elif line := single_unit(context, scene.axes):
        sides = outline(scene.window), firing_side(line.weights, line.bias, scene.window)
        if not line.weights.any():  # At a sum of exactly 0, a step unit fires and a sigmoid's ½ does not.
            fires = labels(context.network([scene.fixed]))[0]
            sides = sides[0], sides[0] if fires else sides[0][:0]
        marks = [Polygons(side[None], tint) for side, tint in zip(sides, tints, strict=True) if len(side)]
    plot = Plot((*marks, *probe_marks(context)), context.axis(0), context.axis(1), square=True)
    columns, side = arrangement(context)
    return Plots((replace(plot, handles=map_handles(context, side, 2)), *selection_maps(context)), columns)


def boundary_curve(segments: Floats, theme: Theme) -> Curve:
    return Curve(strokes(segments), theme.ink, 2, label="boundary")


def _class_polygons(found: ExactClasses, tints: list[str]) -> list[Mark]:
    return [
        Polygons(tilings.padded_corners(np.vstack(loops), np.cumsum([0, *map(len, loops)])), tint)
        for loops, tint in zip(found.outlines, tints, strict=True)
        if loops
    ]


def with_scatter(context: PlotContext, beneath: Callable[[PlotContext], Plots]) -> Plots:
    """Puts the rows on a figure of the network."""
    rows = rows_of(context, context.scene.axes)
    figure = beneath(context.without_probe() if rows.chosen.any() else context)
    add_rows = _add_rows_1d if len(context.scene.axes) == 1 else _add_rows_2d
    plots = add_rows(context, rows, list(figure.plots))
    note = "" if context.is_picture else rows.note
    region_count = "" if context.scene.view.regions == "off" else plots[0].title
    plots[0] = replace(plots[0], title=empty_plot_hint(context) or note or region_count)
    return replace(figure, plots=tuple(plots))


def _with(plot: Plot, *marks: Mark) -> Plot:
    return replace(plot, marks=(*plot.marks, *marks))


def _add_rows_1d(context: PlotContext, rows: PlottedRows, plots: list[Plot]) -> list[Plot]:
    scene, theme = context.scene, context.theme
    x = rows.inputs[:, scene.axes[0]]
    # Of several classes, each point stands at the 1 that its own output should reach.
    heights = rows.targets[:, max(context.output, 0)] if rows.classes is None else rows.targets.max(axis=1)
    at, first = np.column_stack([x, heights]), plots[0]
    marks = row_marks(context, rows, at) if scene.view.show_target else []
    low, high = first.y.range if context.network.outputs else context.sample_range or (0, 1)
    if context.editing and isinstance(scene.target, Data) and scene.target.title == PAINTED:
        # A plot that closed in on the first points would leave no room for the next.
        low, high = min(low, -1), max(high, 1)
    room = 0.06 * (high - low or 1)
    # The curve must show through a cloud of points.
    layers = (*marks, *first.marks) if rows.classes is None else (*first.marks, *marks)
    plots[0] = replace(first, marks=layers, y=Axis(first.y.label, (low - room, high + room)))
    if step := single_unit(context, scene.axes):
        plots[0] = replace(plots[0], handles=step_handles(context, step))
    if rows.classes is None and context.network.outputs and scene.view.show_residual:
        # Also with no rows, or the plot above would move under the first stroke of a brush.
        given = rows.targets if rows.outputs is None else rows.outputs
        at = np.column_stack([x, (given - rows.targets)[:, context.output]])
        usual = context.without_strays(at[:, 1])
        reach = 1.25 * symmetric_range(usual or extent(at[:, 1]))[1] if len(at) else 1
        zero = Curve(np.column_stack([first.x.range, [0, 0]]), theme.muted, 1)
        dots = Points(at, theme.accent, 0.8 * size_of(context, rows), inputs=rows.inputs)
        residuals = zero, dots, *lit_marks(context, rows, at)
        y = Axis("residual", (-reach, reach))
        plots.append(Plot(residuals, first.x, y, share=1.2, name="residual", cut=context.has_outliers))
    return plots


def _add_rows_2d(context: PlotContext, rows: PlottedRows, plots: list[Plot]) -> list[Plot]:
    axes, first = context.scene.axes, plots[0]
    at, (edges, names) = context.scene.to_plot(rows.inputs), corner_marks(context, rows, axes)
    if rows.classes is None:
        # A map of slopes has a scale of its own, which says nothing of values.
        own = first.scale if context.scene.view.regions != "slope" else None
        scale = own or context.colours(steady_range(*context.sample_range or (0, 1)))
        first, dots = replace(first, scale=first.scale or scale), _value_dots(context, rows, at, scale)
        if own and len(at):
            first = replace(first, extremes=extent(rows.targets[:, max(context.output, 0)]))
    else:
        dots = row_marks(context, rows, at)
    if not context.scene.view.show_target or context.is_picture:
        edges, names, dots = [], [], []
    line = single_unit(context, axes)
    drawn, handles = line_marks(context, line) if line else ([], first.handles)
    # A line passes under a few large discs, and over a crowd of small ones.
    under, over = ([], drawn) if len(at) > RINGED else (drawn, [])
    first = _with(first, *edges, *under, *witness_marks(context, axes), *dots, *over, *names)
    # On a neuron's map, classes show what it tells apart. Their keys are given once.
    again = [replace(mark, label="") for mark in dots if isinstance(mark, Points) and mark.symbol == "disc"]
    others = [_with(plot, *again) if rows.classes is not None else plot for plot in plots[1:]]
    return [replace(first, handles=handles), *others]


def _value_dots(context: PlotContext, rows: PlottedRows, at: Floats, scale: ColourScale) -> list[Mark]:
    """Draws rows in the map's own colours, so that one that the network fits shows only by its rim."""
    size, edges = size_of(context, rows), np.linspace(scale.low, scale.high, SHADES + 1)
    shades = np.digitize(rows.targets[:, max(context.output, 0)], edges[1:-1])
    colours = scale((edges[:-1] + edges[1:]) / 2)
    marks: list[Mark] = [Points(at, context.theme.ink, size + 2, inputs=rows.inputs)]
    marks += [Points(at[shades == k], "#" + colours[k].tobytes().hex(), size) for k in np.unique(shades)]
    return marks + lit_marks(context, rows, at)
