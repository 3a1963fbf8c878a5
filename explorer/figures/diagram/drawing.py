"""The network diagram: each neuron with a thumbnail of its function, each link by its sign and size.

Frozen weights are dashed, and so is the rim of a neuron whose bias is frozen. A cascade's are boxed.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from explorer.arrays import Ints
from explorer.document.arrangement import COLUMN, ROW, SHORT_CASCADE
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.diagram.captions import (
    SIZE,
    captions,
    column_gap,
    pitch_for_names,
    shows_numbers,
    weight_labels,
)
from explorer.figures.diagram.layout import HALF, DiagramLayout, DiagramNode, Stretch, anchored_at, box
from explorer.figures.diagram.staircase import junctions, stair_captions
from explorer.figures.diagram.thumbnails import thumbnails, values_at_probe
from explorer.figures.marks import SQUARE, Curve, Drawing, Mark, Point, Polygons, Text, strokes
from explorer.figures.text.metrics import bounds
from explorer.network.edits import is_frozen

_WIDTHS = (0.9, 1.4, 2.1, 3.0)
LEGIBLE = 11
"""The size that labels should have in a fitted diagram, beside tick labels of 15."""
_GAPS = (110, 150, 2 * COLUMN)
"""A fitted diagram's least distance between columns, without and with numbers, and its greatest."""
_TALLEST = 1.7
"""The most by which a fitted diagram's rows are moved apart."""
_MARGINS = (140, 130)
"""About how much wider and taller a diagram is than the centres of its nodes."""
_HEADING_HEIGHT = 30
_ANNOTATION_ROOM = 16
"""About half the height of a label."""


def lit_neurons(context: PlotContext) -> list[int]:
    """The neurons to highlight: those of the picked tower, or those that fire for the chosen row."""
    scene, probe = context.scene, context.scene.view.probe
    if scene.samples and probe and len(probe) == len(scene.domain):
        network = scene.plotted.network
        steps = [group.neurons for group in network.groups[1:] if group.activation.name == "step"]
        if not steps:
            return []
        ids = np.sort(np.concatenate(steps))
        return ids[network.units_at(ids, [probe]).ravel() > 0].tolist()
    recipe, cell = scene.model.towers, context.picked_cell
    return recipe.neurons(cell) if recipe and cell else []


def fitting_stretch(context: PlotContext, layout: DiagramLayout) -> Stretch:
    """Moves the columns together or apart, and then the rows apart, to give the diagram its room's shape."""
    if not layout.nodes:
        return 1, 1
    spans, gap = np.ptp(layout.centres, axis=0).clip(1), column_gap(layout)
    aspect = context.size[0] / max(context.size[1], 1)
    wordy = shows_numbers(layout) or any(part.is_block for part in layout.parts)
    # Enlarged names need more room between the members of a layer.
    growth = (spans[1] + _MARGINS[1]) / max(context.size[1], 1)
    least = max(pitch_for_names(growth) / ROW, 1)
    wanted = ((least * spans[1] + _MARGINS[1]) * aspect - _MARGINS[0]) / spans[0]
    across = float(np.clip(wanted, min(_GAPS[wordy] / gap, 1), max(_GAPS[2] / gap, 1)))
    down = ((across * spans[0] + _MARGINS[0]) / aspect - _MARGINS[1]) / spans[1]
    return across, float(np.clip(down, least, _TALLEST))


def legible_growth(context: PlotContext, layout: DiagramLayout) -> float:
    """How much the words must be enlarged to be read when the whole diagram is in its room."""
    if not layout.nodes:
        return 1
    shrink = ((np.ptp(layout.centres, axis=0) + _MARGINS) / np.maximum(context.size, 1)).max()
    return max(1.0, float(shrink) * LEGIBLE / SIZE)


def diagram(
    context: PlotContext, layout: DiagramLayout, active: Collection[int] = (), growth: float = 1
) -> Drawing:
    """Draws the diagram. `active` are the neurons of the linear region under the mouse.

    Words are enlarged by `growth`, or left out where they then have no room.
    """
    if not layout.nodes:
        return Drawing((), (-100, 2 * COLUMN + 100), (-170, 170))
    scene, theme, lit = context.scene, context.theme, active or lit_neurons(context)
    values = values_at_probe(scene, layout)
    stairs = bool(layout.squared.any()) and scene.network.hidden_units > SHORT_CASCADE and not values
    words = list(
        stair_captions(context, layout) if stairs else captions(scene, layout, theme, values, growth)
    )
    marks = (
        *_wires(context, layout, lit, values),
        *_nodes(context, layout, lit),
        *words,
        *weight_labels(scene, layout, theme, () if layout.squared.any() else words, growth),
    )
    points = np.vstack(
        [np.reshape([box(part, layout.pitch) for part in layout.parts], (-1, 2)), *layout.paths]
    )
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    edges = [bounds(mark) for mark in marks if isinstance(mark, Text)]
    top = min([top - (24 if stairs else 10), *(edge.top for edge in edges)])
    left = min([left - 26, *(edge.left - 6 for edge in edges)])
    right = max([right + 20, *(edge.right + 14 for edge in edges)])
    return Drawing(marks, (left, right), (top, bottom + 10), anchor_nodes(scene, layout))


def with_room_for_annotations(drawing: Drawing, scene: Scene, growth: float) -> Drawing:
    """Widens a diagram to take in what was put beside it, which would otherwise be out of sight."""
    rise = (growth - 1) * (_HEADING_HEIGHT + _ANNOTATION_ROOM)
    points = [
        anchored_at(centre, each.at, rise) + corner * growth * _ANNOTATION_ROOM
        for each in scene.annotations
        for ids, centre in drawing.nodes
        if each.view == "network" and each.kind != "highlight" and len(each.at) == 2 and each.neuron in ids
        for corner in (-1, 1)
    ]
    xs, ys = np.vstack([np.column_stack([drawing.x, drawing.y]), *points]).T.tolist()
    return replace(drawing, x=(min(xs), max(xs)), y=(min(ys), max(ys)), rise=rise)


def anchor_nodes(scene: Scene, layout: DiagramLayout) -> tuple[tuple[Ints, Point], ...]:
    """Each node's neurons, numbered as annotations number them, and its centre."""
    outputs = scene.network.with_role("output")

    def numbers(node: DiagramNode) -> Ints:
        is_output = node.group.role == "output"
        return np.flatnonzero(outputs == node.ids[-1]) - len(outputs) if is_output else node.ids

    return tuple((numbers(node), node.at) for node in layout.nodes)


def _wires(
    context: PlotContext, layout: DiagramLayout, lit: Collection[int], values: dict[DiagramNode, float]
) -> Iterator[Mark]:
    """Draws the wires, as one mark per sign, width and emphasis. With a probe, width is weight × value."""
    theme, wires = context.theme, layout.wires
    if not wires:
        return
    chosen = layout.wires_of(set(context.scene.view.selected_links))
    yield Curve(strokes(layout.paths[[wire in chosen for wire in wires]]), theme.fade(theme.lit, 0.45), 8)
    sizes = weights = np.array([wire.weight for wire in wires])
    if values:
        gains = np.where([wire.start.part.is_block for wire in wires], 1, sizes)
        sizes = np.nan_to_num(gains * [values[wire.start] for wire in wires])
    # A wire without a weight has neither a sign nor a size.
    factor = np.array([not wire.has_weight for wire in wires])
    sizes, signs = np.where(factor, 0, sizes), np.where(factor, 0, np.sign(weights))
    # Widths compare within a column, since a steep first layer would dwarf all others.
    xs = np.array([wire.end.at[0] for wire in wires])
    _, column = np.unique(np.where(layout.squared, xs, np.round(2 * xs / COLUMN)), return_inverse=True)
    largest = np.full(len(wires), 1e-300)
    np.maximum.at(largest, column, abs(sizes))
    shares = abs(sizes) / largest[column]
    bright = np.array(
        [all(n.ids[0] in lit or n.group.role != "hidden" for n in (w.start, w.end)) for w in wires]
    ) | (not lit or context.scene.samples is not None)
    if values:
        bright &= (shares > 0.02) | factor
    frozen = is_frozen(context.network, *np.array([wire.pairs[0] for wire in wires]).T)
    styles = np.column_stack([bright, shares * (len(_WIDTHS) - 0.01), signs + 1, frozen]).astype(int)
    colours = (theme.negative, theme.muted, theme.positive)
    for strong, thick, sign, dashed in sorted(set(map(tuple, styles[~layout.squared].tolist()))):
        paths = layout.paths[(styles == (strong, thick, sign, dashed)).all(axis=1) & ~layout.squared]
        colour = theme.fade(colours[sign], 0.88 if strong else 0.25)
        yield Curve(strokes(paths), colour, _WIDTHS[thick], dashed=bool(dashed))
    yield from junctions(context, layout, signs, shares, frozen)


def _nodes(context: PlotContext, layout: DiagramLayout, lit: Collection[int]) -> Iterator[Mark]:
    theme, centres = context.theme, layout.centres[:, None]
    squares = centres + HALF * SQUARE
    chosen = np.isin([node.ids[0] for node in layout.nodes], np.append(list(lit), context.scene.selected))
    # A block looks like a stack of cards.
    behind = squares[[node.part.is_block for node in layout.nodes]] + 3.5
    yield Polygons(behind[:, :4], theme.rule)
    yield Curve(strokes(behind), theme.muted, 1)
    yield Polygons(squares[:, :4], theme.paper)
    yield from thumbnails(context.scene, layout, theme)
    last = [node.ids[-1] for node in layout.nodes]
    frozen = is_frozen(context.network, last, last)
    for dashed in sorted({False, *frozen.tolist()}):
        own = frozen == dashed
        yield Curve(strokes(squares[own & ~chosen]), theme.ink if dashed else theme.muted, 1.1, dashed=dashed)
        yield Curve(strokes(squares[own & chosen]), theme.lit, 3, dashed=dashed)
