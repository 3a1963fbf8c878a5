"""The last hidden layer taken apart: each unit's sum, its activation, its weighted share, and their total."""

from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np

from explorer.analysis.affine import BENT
from explorer.analysis.grids import middles
from explorer.arrays import Domain, Floats, Ints
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Plots, Points
from explorer.figures.names import by_role, neuron_names
from explorer.figures.plot2d.maps import outline, probe_marks
from explorer.figures.ticks import ticks
from explorer.network.graph import graph

MOST_CURVES, MOST_MAPS, MOST_OUTPUTS = 4, 3, 3
MOST_JOINTS = 16
"""Units. In a wider layer, only those on show have their joints marked."""
SAMPLES, SIDE = 513, 96
LEVELS = 20
"""The most contour lines over the whole colour scale."""


def choose_units(layer: Ints, selected: Ints, count: int) -> Ints:
    """The selected units, filled up with others from all along the layer."""
    spread = layer[np.unique(((np.arange(count) + 0.5) * len(layer) / count).astype(int))]
    wishes = dict.fromkeys([*np.intersect1d(layer, selected)[:count].tolist(), *spread.tolist()])
    return np.sort(list(wishes)[:count])


def find_zeros(x: Floats, z: Floats) -> Floats:
    """Where z changes sign: exact if it is straight between the samples."""
    k = np.flatnonzero(np.diff(z > 0) & np.isfinite(np.diff(z)))
    return x[k] - z[k] * (x[k + 1] - x[k]) / (z[k + 1] - z[k])


def rim_mark(box: Domain, colour: str) -> Curve:
    """A frame just inside a map, where it is not cut off."""
    middle = np.mean(box, axis=1)
    return Curve(middle + 0.97 * (outline(box) - middle), colour, 2)


def anatomy_plots(context: PlotContext) -> Plots:
    layer, selected = layers(context.network)[-1], context.scene.selected
    if len(context.scene.axes) == 1:
        return _curve_plots(context, layer, choose_units(layer, selected, MOST_CURVES))
    return _map_plots(context, choose_units(layer, selected, MOST_MAPS))


def _evaluate_stages(context: PlotContext, units: Ints, output: int, *axes: Floats) -> list[Floats]:
    """The units' sums, values and shares; and the output's sum. Neurons are along the last axis."""
    cut, links = context.sliced, graph(context.network).between(units, output)
    weights = (units[:, None] == links["source"]) @ links["weight"]
    values = cut.unit_values(units, *axes)
    sums, total = (cut.unit_values(ids, *axes, activated=False) for ids in (units, [output]))
    return [np.where(np.isfinite(stage), stage, np.nan) for stage in (sums, values, values * weights, total)]


def _curve_plots(context: PlotContext, layer: Ints, units: Ints) -> Plots:
    scene, theme, flat = context.scene, context.theme, graph(context.network)
    colours = dict(zip(units.tolist(), theme.series, strict=False))
    x, marked = np.linspace(*scene.window[0], SAMPLES), layer if len(layer) <= MOST_JOINTS else units
    sums = context.sliced.unit_values(marked, x, activated=False).T
    joints = {
        unit: find_zeros(x, z)
        for unit, z in zip(marked.tolist(), sums, strict=True)
        if flat.activation(unit).name in BENT
    }
    x = np.unique(np.concatenate([x, *joints.values(), context.probe or ()]))

    def line(y: Floats, colour: str, label: str = "", width: float = 2.2) -> Curve:
        return Curve(np.column_stack([x, y]), colour, width, label=label)

    def lines(stage: Floats, labels: list[str] | None = None) -> list[Curve]:
        return list(map(line, stage.T, colours.values(), labels or [""] * len(units)))

    def plot(title: str, name: str, curves: list[Curve], *over: Mark) -> Plot:
        heights = steady_range(*extent(*(curve.points[:, 1] for curve in curves)), 0.06)
        marks: list[Mark] = [Curve(np.column_stack([scene.window[0], (0, 0)]), theme.muted, 1)]
        for unit, places in joints.items():
            tint = theme.fade(colours.get(unit, theme.muted), 0.6)
            marks += [Curve(np.column_stack([(at, at), heights]), tint, 1, True) for at in places]
        marks += [*curves, *over]
        if context.probe:
            found = np.array([curve.points[x.searchsorted(context.probe[0])] for curve in curves])
            marks.append(Points(found[np.isfinite(found[:, 1])], theme.ink, 9, "ring"))
        return Plot(tuple(marks), context.axis(0), Axis(name, heights), title)

    plots: list[Plot] = []
    shallow = len(layers(context.network)) == 1
    clipped = all(flat.activation(unit).name == "relu" for unit in units)
    outputs = by_role(context.network)["output"]
    for output in choose_units(
        outputs, np.append(scene.selected, outputs[context.output]), MOST_OUTPUTS
    ).tolist():
        before, after, shares, total = _evaluate_stages(context, units, output, x)
        (name,), linear = neuron_names(scene, output), flat.activation(output).name == "identity"
        if not plots:
            plots.append(
                plot("Lines" if shallow else "Sums", "sum", lines(before, neuron_names(scene, units)))
            )
            plots.append(plot("Clipped" if clipped else "Activated", "value", lines(after)))
        parts = lines(shares)
        if len(flat.between(None, output)) > len(flat.between(units, output)):
            rest = total[:, 0] - shares.sum(axis=1) - flat.rows(output)["bias"]
            parts.insert(0, line(rest, theme.muted, "all others", 1.4))
        whole = [line(total[:, 0], theme.ink)]
        if context.target and scene.view.show_target and linear:
            wanted = context.target.on_grid(x)[:, outputs.searchsorted(output)]
            wanted = np.where(np.isfinite(wanted), wanted, np.nan)
            whole.insert(0, line(wanted, theme.fade(theme.muted, 0.6), "target", 1.4))
        dots = [
            Points(whole[-1].points[x.searchsorted(places)], colours.get(unit, theme.muted), 8)
            for unit, places in joints.items()
        ]
        plots.append(plot(f"Weighted for {name}", "share", parts))
        plots.append(plot("Summed", name if linear else "sum", whole, *dots))
    return Plots(tuple(plots), 2)


def _map_plots(context: PlotContext, units: Ints) -> Plots:
    """A column for each unit, in a frame of its colour, and their total. All the maps have one scale."""
    from contourpy import contour_generator

    scene, theme, flat = context.scene, context.theme, graph(context.network)
    output = by_role(context.network)["output"][context.output]
    axes = [middles(np.linspace(*side, SIDE + 1)) for side in scene.window]
    *stages, total = _evaluate_stages(context, units, output, *axes)
    scale = theme.scale(*steady_range(*extent(*stages, total, np.zeros(1))))
    heights = [height for height, _ in ticks(scale.low, scale.high, LEVELS)]

    def contours(values: Floats, levels: list[float]) -> Floats:
        found = contour_generator(axes[0], axes[1], values.T, line_type="Separate").multi_lines(levels)
        lines = chain(*cast(list[list[Floats]], found))
        return np.vstack([np.empty((0, 2)), *(np.vstack([line, (np.nan, np.nan)]) for line in lines)])

    def plot(title: str, values: Floats, *over: Mark) -> Plot:
        pixels = scale(values.T)
        pixels[np.isnan(values.T)] = 0
        image = Image(pixels, scene.window[0], scene.window[1], (values.T, scale))
        # Where a unit is off, a whole area lies at 0.
        levels = Curve(contours(values, [height for height in heights if height]), theme.ink + "38", 1)
        marks = image, levels, *over, *probe_marks(context)
        return Plot(marks, context.axis(0), context.axis(1), title, square=True)

    layer, colours = layers(context.network)[-1], dict(zip(units.tolist(), theme.series, strict=False))
    marked = layer if len(layer) <= MOST_JOINTS else units
    sums = np.moveaxis(context.sliced.unit_values(marked, *axes, activated=False), -1, 0)
    creases: dict[int, list[Curve]] = {unit: [] for unit in marked.tolist()}
    for unit, z in zip(creases, sums, strict=True):
        if flat.activation(unit).name in BENT:
            line = contours(z, [0])
            creases[unit] = [Curve(line, theme.paper, 4), Curve(line, colours.get(unit, theme.muted), 2.2)]
    plots = [
        plot(f"{name} {word}".strip(), stage[..., k], *creases[unit], rim_mark(scene.window, colours[unit]))
        for word, stage in zip(("sum", "", "share"), stages, strict=True)
        for k, (unit, name) in enumerate(zip(colours, neuron_names(scene, units), strict=True))
    ]
    whole = plot("Summed", total[..., 0], *chain(*creases.values()))
    return Plots((*plots, replace(whole, scale=scale)), len(units), large_last=True)
