"""The weights of a cascade, drawn as Fahlman did: a mark where a source's row meets a unit's column."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.figures.context import PlotContext
from explorer.figures.diagram.layout import DiagramLayout
from explorer.figures.diagram.routes import CORNER
from explorer.figures.diagram.staircase import _legend, shrink_factor
from explorer.figures.marks import Curve, Mark, Polygons, strokes

_BOX = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_TURNS = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_DOT = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_FRAME = 8
_MAX_GROWTH = 1.5
"""Marks grow as the diagram shrinks, but any further and they would touch the neurons."""


def junctions(
    context: PlotContext, layout: DiagramLayout, sizes: Floats, shares: Floats, frozen: Bools
) -> Iterator[Mark]:
    """For the squared wires: a dot by each one's sign and share, in a box if it is frozen."""
    theme, own = context.theme, layout.squared
    if not own.any():
        return
    yield Curve(strokes(layout.paths[own]), theme.fade(theme.muted, 0.6), 1)
    scale = shrink_factor(context, layout)
    (key, words), growth = _legend(context, layout), min(scale, _MAX_GROWTH)
    corners = layout.paths[:, CORNER, None]
    boxes = np.concatenate([corners[own & frozen] + growth * _FRAME * _BOX, [key[0] + scale * _FRAME * _BOX]])
    yield Polygons(boxes[:, :4], theme.paper)
    yield Curve(strokes(boxes), theme.ink, 1.1 * growth)
    dots = corners + growth * (2.5 + 3.8 * np.sqrt(shares))[:, None, None] * _DOT
    for sign, colour in ((-1, theme.negative), (0, theme.muted), (1, theme.positive)):
        if (chosen := own & (np.sign(sizes) == sign)).any():
            yield Polygons(dots[chosen], colour)
    yield Polygons(key[:, None] + 4.5 * scale * _DOT, theme.muted)
    yield from words
