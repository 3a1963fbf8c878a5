"""The second layer's units as folded paper over a first layer of two, with the input lying on it."""

from math import ceil

import numpy as np

from explorer.analysis.grids import middles
from explorer.arrays import Domain, Floats, Ints
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.layers import boundary, layers
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Plots, Space, Surface
from explorer.figures.names import neuron_names
from explorer.figures.samples import section
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.topics.depth.anatomy import choose_units, rim_mark
from explorer.topics.depth.folding import strand_marks, unit_values

MOST_SHOWN, SIDE = 12, 96
NEEDS = "a first layer of two units, and a second that reads only those"


def has_second_layer(network: Network) -> bool:
    every = layers(network)
    if len(every) < 2 or len(every[0]) != 2:
        return False
    ids = {group.id: group.neurons for group in network.groups}
    second = (group for group in network.groups if np.isin(group.neurons[:1], every[1]).any())
    return all(np.isin(ids[link.source], every[0]).all() for group in second for link in group.links)


def shown_units(context: PlotContext) -> Ints:
    return choose_units(layers(context.network)[1], context.scene.selected, MOST_SHOWN)


def second_layer_plots(context: PlotContext) -> Plots:
    """Small maps, each with a scale of its own. The dashed crease is where the unit's sum is zero."""
    theme, units, (first, path, box) = context.theme, shown_units(context), _first_layer_path(context)
    x, y = map(Axis, neuron_names(context.scene, first), box)
    grid, plots = np.meshgrid(*(middles(np.linspace(*side, SIDE + 1)) for side in box)), []
    over, chosen = strand_marks(context, path, 4), _chosen_unit(context)
    for unit, name in zip(units.tolist(), neuron_names(context.scene, units), strict=True):
        weights, bias = _plane(context, unit, first)
        z = _heights(context, unit, first, *grid)
        scale = theme.scale(*steady_range(*extent(z, np.zeros(1))))
        pixels = scale(z)
        pixels[..., 3] = 150  # Pale, so that the curve stands out.
        marks: list[Mark] = [
            Image(pixels, x.range, y.range),
            Curve(section(weights, bias, box), theme.ink, 1, True),
            *over,
        ]
        if unit == chosen:
            marks.append(rim_mark(box, theme.lit))
        plots.append(Plot(tuple(marks), x, y, name, square=True))
    width, height = context.size[0] - 50, context.size[1] - 40
    columns = max(range(1, len(plots) + 1), key=lambda n: min(width / n, height / ceil(len(plots) / n) - 25))
    return Plots(tuple(plots), columns)


def second_layer_surface(context: PlotContext) -> Space:
    """Draws the selected unit, or the first, as a surface over the first layer."""
    scene, unit, (first, path, box) = context.scene, _chosen_unit(context), _first_layer_path(context)
    xs, ys = (np.linspace(*side, SIDE) for side in box)
    z = _heights(context, unit, first, *np.meshgrid(xs, ys, indexing="ij"))
    heights = steady_range(*extent(z, np.zeros(1)))
    curve = np.column_stack([path, _heights(context, unit, first, *path.T)])
    marks = Surface(xs, ys, z, context.theme.scale(*heights)), *strand_marks(context, curve, 6)
    names = neuron_names(scene, [*first, unit])
    across, along, up = map(Axis, names, (*box, heights))
    return Space(marks, across, along, up, scene.view.camera, "{2} over {0} and {1}".format(*names))


def _chosen_unit(context: PlotContext) -> int:
    units = shown_units(context)
    return int(units[np.isin(units, context.scene.selected).argmax()])


def _first_layer_path(context: PlotContext) -> tuple[Ints, Floats, Domain]:
    """The first layer's ids, the input as they carry it, and a box around that."""
    first = layers(context.network)[0]
    path = unit_values(context, first)
    return first, path, tuple(steady_range(*extent(row), 0.06) for row in path.T)


def _plane(context: PlotContext, unit: int, first: Ints) -> tuple[Floats, float]:
    plane = boundary(context.network, unit, first)
    assert plane
    return plane


def _heights(context: PlotContext, unit: int, first: Ints, h1: Floats, h2: Floats) -> Floats:
    (w1, w2), bias = _plane(context, unit, first)
    return np.nan_to_num(graph(context.network).activation(unit)(w1 * h1 + w2 * h2 + bias))
