"""A cascade's diagram, drawn as Fahlman did: a mark for each weight, where a row meets a unit's column.

A long cascade shrinks to fit its panel, so its labels grow into the room above the stairs.
"""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.document.arrangement import RISE, SHORT_CASCADE
from explorer.figures.context import PlotContext
from explorer.figures.diagram.captions import describe_activation
from explorer.figures.diagram.layout import HALF, DiagramLayout
from explorer.figures.diagram.routes import CORNER
from explorer.figures.marks import SQUARE, Curve, Mark, Polygons, Text, strokes
from explorer.figures.names import neuron_names
from explorer.figures.text.metrics import elide_text, width_of

TEXT = 13
_TURNS = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_DOT = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_FRAME = 8
_MAX_GROWTH = 1.5
"""The most that marks grow as the diagram shrinks. Any more, and they would touch the neurons."""


def shrink_factor(context: PlotContext, layout: DiagramLayout) -> float:
    """How many times larger than its panel the diagram is, and at least 1."""
    return max(1.0, *((np.ptp(layout.centres, axis=0) + 6 * HALF) / np.maximum(context.size, 150)).tolist())


def stair_captions(context: PlotContext, layout: DiagramLayout) -> Iterator[Text]:
    """Writes each name to the left of its neuron."""
    size = min(TEXT * shrink_factor(context, layout), 0.75 * RISE)
    names = neuron_names(context.scene, [node.ids[0] for node in layout.nodes])
    for node, name in zip(layout.nodes, names, strict=True):
        (x, y), role = node.at, node.group.role
        # The wire into a unit comes up to its left side.
        at, anchor = ((x - HALF - 7, y), 0.5) if role == "input" else ((x - HALF - 4, y - 2), 1)
        yield Text(at, elide_text(name, size, 8 * size), context.theme.ink, size, (1, anchor))


def _legend(context: PlotContext, layout: DiagramLayout) -> tuple[Floats, list[Text]]:
    """The places of the legend's two marks, and its words, which name a long cascade's activations."""
    theme, scale = context.theme, shrink_factor(context, layout)
    (left, top), size, lines = layout.centres.min(axis=0) - HALF, TEXT * scale, []
    if context.network.hidden_units > SHORT_CASCADE:
        for role in ("hidden", "output"):
            groups = (node.group for node in layout.nodes if node.group.role == role)
            kinds = {describe_activation(group.activation.name) for group in groups}
            lines.append(f"{role}: {', '.join(sorted(kinds))}")
        # Over many inputs the stairs are steep, and the key steps aside for them and their names.
        beside = layout.centres[layout.centres[:, 1] < top + HALF + 96 * scale, 0].min()
        left = min(left, beside - HALF - 3 * size - max(width_of(line, size) for line in lines))
    ys = (top + scale * (8 + 22 * np.arange(4))).tolist()
    words = [
        Text((left + 23 * scale, y), word, theme.ink, size, (0, 0.5))
        for y, word in zip(ys, ("frozen", "trainable"), strict=False)
    ]
    words += [
        Text((left, y), line, theme.muted, size, (0, 0.5)) for y, line in zip(ys[2:], lines, strict=False)
    ]
    return np.array([[left + 8 * scale, y] for y in ys[:2]]), words


def junctions(
    context: PlotContext, layout: DiagramLayout, signs: Floats, shares: Floats, frozen: Bools
) -> Iterator[Mark]:
    """Draws each squared wire with a dot for its sign and size, in a box if it is frozen."""
    theme, own = context.theme, layout.squared
    if not own.any():
        return
    yield Curve(strokes(layout.paths[own]), theme.fade(theme.muted, 0.6), 1)
    scale = shrink_factor(context, layout)
    (key, words), growth = _legend(context, layout), min(scale, _MAX_GROWTH)
    corners = layout.paths[:, CORNER, None]
    boxes = np.concatenate(
        [corners[own & frozen] + growth * _FRAME * SQUARE, [key[0] + scale * _FRAME * SQUARE]]
    )
    yield Polygons(boxes[:, :4], theme.paper)
    yield Curve(strokes(boxes), theme.ink, 1.1 * growth)
    dots = corners + growth * (2.5 + 3.8 * np.sqrt(shares))[:, None, None] * _DOT
    for sign, colour in ((-1, theme.negative), (0, theme.muted), (1, theme.positive)):
        if (chosen := own & (signs == sign)).any():
            yield Polygons(dots[chosen], colour)
    yield Polygons(key[:, None] + 4.5 * scale * _DOT, theme.muted)
    yield from words
