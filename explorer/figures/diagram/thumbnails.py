"""What each node of the diagram computes: over the plotted inputs, and at the probe."""

from functools import lru_cache
from itertools import product

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.document.scene import Scene
from explorer.document.view import ObliquePlane
from explorer.figures.context import extent, steady_range
from explorer.figures.diagram.layout import HALF, NODE, DiagramLayout, DiagramNode
from explorer.figures.marks import Curve, Image, Mark, strokes
from explorer.figures.slices import on_plot, slice_network
from explorer.figures.themes import Theme
from explorer.network.caching import cached_by_network
from explorer.network.network import Network

_FEW = 12
"""A network of up to so many neurons is drawn large, so its thumbnails get more samples."""


def thumbnails(scene: Scene, layout: DiagramLayout, theme: Theme) -> list[Mark]:
    """Draws each node's values over the plotted inputs, or its activation if that is a curve."""
    curves = [None if node.part.is_block else node.group.activation.curve for node in layout.nodes]
    plain = np.array([curve is None for curve in curves], bool)
    marks = _value_marks(scene, layout, plain, theme)
    for curve, centre in zip(curves, layout.centres, strict=True):
        if curve:
            places = np.linspace(0, 1, 160)
            values = curve(np.interp(places, (0, 1), curve.knots[[0, -1]]))
            low, high = steady_range(*extent(values))
            points = _node_points(places, (values - low) / (high - low))
            marks.append(Curve(points + centre, theme.accent, 1.1))
    return marks


def _node_points(across: Floats, up: Floats) -> Floats:
    """Converts shares of a node's width and height to points around its centre."""
    return np.stack(np.broadcast_arrays((NODE - 6) * (across - 0.5), (NODE - 12) * (0.5 - up)), axis=-1)


def _value_marks(scene: Scene, layout: DiagramLayout, shown: Bools, theme: Theme) -> list[Mark]:
    side = 96 if len(scene.network.neurons) <= _FEW else 32
    places = (np.arange(side) + 0.5) / side
    lines = [low + (high - low) * places for low, high in scene.window]
    grid = lines if scene.plane else scene.grid(*lines)
    values = _node_values(scene, layout, tuple(tuple(np.ravel(axis).tolist()) for axis in grid))
    ranges = np.array([_range(node, each) for node, each in zip(layout.nodes, values, strict=True)])
    values, ranges, centres = values[shown], ranges[shown], layout.centres[shown]
    if len(scene.axes) == 1:
        heights = (values - ranges[:, :1]) / (ranges[:, 1:] - ranges[:, :1])
        return [Curve(strokes(_node_points(places, heights) + centres[:, None]), theme.accent, 1.8)]
    squares = values.reshape(len(values), side, side)
    if scene.axes[0] < scene.axes[1]:
        squares = squares.swapaxes(1, 2)
    return [
        Image(theme.scale(low, high)(each), (x - HALF, x + HALF), (y + HALF, y - HALF))
        for each, (low, high), (x, y) in zip(squares, ranges, centres, strict=True)
    ]


def values_at_probe(scene: Scene, layout: DiagramLayout) -> dict[DiagramNode, float]:
    """Each node's value at the probe, if there is one."""
    probe = scene.view.probe
    if not probe or len(probe) != len(scene.domain):
        return {}
    values = _node_values(scene, layout, tuple((x,) for x in probe))
    return dict(zip(layout.nodes, values[:, 0].tolist(), strict=True))


def _node_values(scene: Scene, layout: DiagramLayout, grid: tuple[tuple[float, ...], ...]) -> Floats:
    """The nodes' values, shape (nodes, points). A block's is what it adds to whatever it feeds."""
    exits = (part.subcircuit.exits for part in layout.parts if part.subcircuit)
    ids = tuple(sorted(layout.neurons.union(*exits)))
    if (plane := scene.plane) and len(grid) == 2:
        values = _plane_values(scene.network, on_plot(scene), plane, ids, grid)
    else:
        values = _unit_values(scene.plotted.network, ids, grid)
    return np.array([_node_value(node, values, np.array(ids)) for node in layout.nodes])


def _node_value(node: DiagramNode, values: Floats, ids: Ints) -> Floats:
    heights: Floats = np.ones(1)
    own, offset = node.ids, 0.0
    if block := node.part.block:
        own, heights = block.exits(node.ids)
    elif step := node.part.subcircuit:
        own, heights, offset = np.array(step.exits, int), np.array(step.weights), step.offset
    return values[:, np.searchsorted(ids, own)] @ heights + offset


@cached_by_network(2)
def _unit_values(network: Network, ids: tuple[int, ...], grid: tuple[tuple[float, ...], ...]) -> Floats:
    """The neurons' values on a grid. They are cached, since moving a node changes none of them."""
    axes, fixed = tuple(k for k, axis in enumerate(grid) if len(axis) > 1), tuple(axis[0] for axis in grid)
    if not axes:
        return network.units_at(ids, [fixed])
    # On the slice, since an array cannot have an axis for each of many inputs.
    inputs, lines = network.groups[0].neurons, [grid[k] for k in axes]
    along = dict(zip(axes, np.meshgrid(*lines, indexing="ij"), strict=True))
    given, values = np.isin(ids, inputs), np.empty((along[axes[0]].size, len(ids)))
    for column in np.flatnonzero(given):
        k = int(np.searchsorted(inputs, ids[column]))
        values[:, column] = np.ravel(along.get(k, fixed[k]))
    if not given.all():
        units = slice_network(network, axes, fixed).unit_values(np.array(ids)[~given], *lines)
        values[:, ~given] = units.reshape(len(values), -1)
    return values


@lru_cache(maxsize=2)
def _plane_values(
    network: Network,
    sliced: Network,
    plane: ObliquePlane,
    ids: tuple[int, ...],
    grid: tuple[tuple[float, ...], ...],
) -> Floats:
    inputs, places = network.groups[0].neurons, np.array(list(product(*grid)))
    given, values = np.isin(ids, inputs), np.empty((len(places), len(ids)))
    values[:, given] = plane.at(places)[:, np.searchsorted(inputs, np.array(ids)[given])]
    if not given.all():
        values[:, ~given] = sliced.units_at(np.array(ids)[~given], places)
    return values


def _range(node: DiagramNode, values: Floats) -> tuple[float, float]:
    """A thumbnail's range. A bounded unit keeps its whole range, so one that is always off or on looks so."""
    if block := node.part.block:
        return steady_range(*extent(values, np.array([0, 0 if block.kind == "hinge" else block.height])))
    bounded = None if node.part.subcircuit else node.group.activation.spec.range
    return bounded or steady_range(*extent(values))
