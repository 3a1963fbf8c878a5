"""The second layer's units as folded paper over a first layer of two, with the input lying on it."""

from math import ceil

import numpy as np

from explorer.analysis.grids import middles
from explorer.arrays import Domain, Floats, Ints
from explorer.figures.context import Subject, extent, steady
from explorer.figures.layers import boundary, layers
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Plots, Space, Surface
from explorer.figures.names import neuron_names
from explorer.figures.samples import section
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.topics.depth.anatomy import few, rim_mark
from explorer.topics.depth.folding import carried, strand_marks

MOST_PAPERS, SIDE = 12, 96
NEEDS = "a first layer of two units, and a second that reads only those"


def has_papers(network: Network) -> bool:
    every = layers(network)
    if len(every) < 2 or len(every[0]) != 2:
        return False
    ids = {group.id: group.neurons for group in network.groups}
    second = (group for group in network.groups if np.isin(group.neurons[:1], every[1]).any())
    return all(np.isin(ids[link.source], every[0]).all() for group in second for link in group.links)


def shown(subject: Subject) -> Ints:
    return few(layers(subject.network)[1], subject.scene.selected, MOST_PAPERS)


def papers(subject: Subject) -> Plots:
    """Small maps, each with a scale of its own. The dashed crease is where the unit's sum is zero."""
    theme, units, (first, path, box) = subject.theme, shown(subject), _ground(subject)
    x, y = map(Axis, neuron_names(subject.scene, first), box)
    grid, plots = np.meshgrid(*(middles(np.linspace(*side, SIDE + 1)) for side in box)), []
    over, chosen = strand_marks(subject, path, 4), _chosen(subject)
    for unit, name in zip(units.tolist(), neuron_names(subject.scene, units), strict=True):
        weights, bias = _plane(subject, unit, first)
        z = _heights(subject, unit, first, *grid)
        scale = theme.scale(*steady(*extent(z, np.zeros(1))))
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
    width, height = subject.size[0] - 50, subject.size[1] - 40
    columns = max(range(1, len(plots) + 1), key=lambda n: min(width / n, height / ceil(len(plots) / n) - 25))
    return Plots(tuple(plots), columns)


def paper(subject: Subject) -> Space:
    """The selected unit, or the first."""
    scene, unit, (first, path, box) = subject.scene, _chosen(subject), _ground(subject)
    xs, ys = (np.linspace(*side, SIDE) for side in box)
    z = _heights(subject, unit, first, *np.meshgrid(xs, ys, indexing="ij"))
    heights = steady(*extent(z, np.zeros(1)))
    curve = np.column_stack([path, _heights(subject, unit, first, *path.T)])
    marks = Surface(xs, ys, z, subject.theme.scale(*heights)), *strand_marks(subject, curve, 6)
    names = neuron_names(scene, [*first, unit])
    across, along, up = map(Axis, names, (*box, heights))
    return Space(marks, across, along, up, scene.view.camera, "{2} over {0} and {1}".format(*names))


def _chosen(subject: Subject) -> int:
    units = shown(subject)
    return int(units[np.isin(units, subject.scene.selected).argmax()])


def _ground(subject: Subject) -> tuple[Ints, Floats, Domain]:
    """The first layer's ids, the input as they carry it, and a box around that."""
    first = layers(subject.network)[0]
    path = carried(subject, first)
    return first, path, tuple(steady(*extent(row), 0.06) for row in path.T)


def _plane(subject: Subject, unit: int, first: Ints) -> tuple[Floats, float]:
    plane = boundary(subject.network, unit, first)
    assert plane
    return plane


def _heights(subject: Subject, unit: int, first: Ints, h1: Floats, h2: Floats) -> Floats:
    (w1, w2), bias = _plane(subject, unit, first)
    return np.nan_to_num(graph(subject.network).activation(unit)(w1 * h1 + w2 * h2 + bias))
