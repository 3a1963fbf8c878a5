"""The input line or grid, as each layer has folded it."""

from math import ceil

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Text
from explorer.figures.names import by_role, neuron_names
from explorer.figures.ticks import short
from explorer.topics.depth.anatomy import choose_units

STRETCHES, LINES, SAMPLES = 8, 9, 97
MOST_LAYERS, MOST_UNITS = 7, 64
RAINBOW = ("#3b4cc0", "#2f86d6", "#19b0b0", "#4cb85c", "#b5bd2a", "#f2a51e", "#ec6a2c", "#cf2f5a")


def strands(context: PlotContext) -> Floats:
    """Stretches of the input line, or lines of the grid, as shape (strands, SAMPLES, inputs)."""
    window = context.scene.window
    if len(window) == 1:
        ends = np.linspace(*window[0], STRETCHES + 1)
        return np.linspace(ends[:-1], ends[1:], SAMPLES, axis=1)[..., None]
    across, along = ([np.linspace(*side, count) for side in window] for count in (LINES, SAMPLES))
    upright = np.stack(np.meshgrid(across[0], along[1], indexing="ij"), axis=-1)
    return np.concatenate([np.stack(np.meshgrid(along[0], across[1]), axis=-1), upright])


def unit_values(context: PlotContext, units: Ints) -> Floats:
    """The units' values along all strands, and then at the probe if there is one: shape (points, units)."""
    return np.nan_to_num(context.sliced.units_at(units, _input_points(context))).clip(-1e100, 1e100)


def strand_marks(context: PlotContext, points: Floats, stout: float = 7) -> list[Mark]:
    """Draws the strands through points from `unit_values`. A line tapers, so that a fold shows both parts."""
    theme, lines = (
        context.theme,
        points[: -1 if context.probe else None].reshape(-1, SAMPLES, points.shape[1]),
    )
    marks: list[Mark]
    if len(context.scene.axes) == 1:
        marks = list(map(Curve, lines, RAINBOW, np.linspace(stout, 2, STRETCHES).tolist()))
    else:
        marks = [Curve(line, theme.fade(theme.muted, 0.6), 1) for line in lines[:LINES]]
        marks += [
            Curve(line, RAINBOW[k * len(RAINBOW) // LINES], 1.8) for k, line in enumerate(lines[LINES:])
        ]
    if context.probe:
        marks += [Points(points[-1:], theme.paper, 13), Points(points[-1:], theme.ink, 9)]
    return marks


def folding_plots(context: PlotContext) -> Plots:
    every, inputs, outputs = (
        layers(context.network),
        _input_points(context),
        by_role(context.network)["output"],
    )
    if len(context.scene.axes) == 1:
        line = np.column_stack([inputs, np.zeros(len(inputs))])
        plots = [_strand_plot(context, "Input", line, [context.axis(0).label, ""], inputs[-1])]
    else:
        plots = [_strand_plot(context, "Input", inputs, [context.axis(k).label for k in (0, 1)], inputs[-1])]
    for k in choose_units(np.arange(len(every)), np.array([0, len(every) - 1]), MOST_LAYERS).tolist():
        plots.append(_layer_plot(context, f"Layer {k + 1}", every[k]))
    plots.append(_layer_plot(context, "Output", outputs))
    width, height = context.size
    columns = max(range(1, len(plots) + 1), key=lambda n: min(width / n - 20, height / ceil(len(plots) / n)))
    return Plots(tuple(plots), columns)


def _input_points(context: PlotContext) -> Floats:
    return np.vstack([*strands(context), *([context.probe] if context.probe else [])])


def _layer_plot(context: PlotContext, title: str, layer: Ints) -> Plot:
    """Plots a layer over its two units, or two selected ones, or else over its principal components."""
    scene = context.scene
    selected = np.intersect1d(layer, scene.selected)
    units = selected if len(selected) == 2 else choose_units(layer, selected, MOST_UNITS)
    values = unit_values(context, units)
    if len(units) == 1:
        points = np.column_stack([_input_points(context)[:, 0], values])
        return _strand_plot(
            context, title, points, [context.axis(0).label, *neuron_names(scene, units)], values[-1]
        )
    if len(units) == 2:
        return _strand_plot(context, title, values, neuron_names(scene, units), values[-1])
    own = values[: -1 if context.probe else None]
    directions = np.linalg.eigh(np.cov(own.T))[1][:, :-3:-1]
    # An eigenvector's sign is arbitrary, and would flip the picture from one epoch to the next.
    points = values @ (directions * np.where(directions.sum(axis=0) < 0, -1, 1))
    title += f", {len(units)} of {len(layer):,} units" if len(units) < len(layer) else ": a shadow"
    return _strand_plot(context, title, points, ["widest direction", "next widest"], points[-1])


def _strand_plot(context: PlotContext, title: str, points: Floats, names: list[str], probed: Floats) -> Plot:
    x, y = (Axis(name, steady_range(*extent(row), 0.06)) for name, row in zip(names, points.T, strict=True))
    marks, theme = strand_marks(context, points), context.theme
    if context.probe:
        text = ", ".join(short(value) for value in probed.tolist())
        # On the side that has more room.
        right, high = points[-1] > np.mean([x.range, y.range], axis=1)
        anchor = 1.0 if right else 0.0, -0.5 if high else 1.5
        marks.insert(-2, Text(tuple(points[-1]), text, theme.ink, 12, anchor, backing=theme.paper + "d0"))
    return Plot(tuple(marks), x, y, title)
