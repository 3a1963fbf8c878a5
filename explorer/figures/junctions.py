"""The weights of a cascade, drawn as Fahlman did: a mark where a source's row meets a unit's column."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.figures.layout import Layout, box
from explorer.figures.marks import Curve, Mark, Polygons, Text
from explorer.figures.routes import CORNER
from explorer.figures.themes import Theme
from explorer.figures.thumbnails import strokes

_BOX = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_TURNS = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_DOT = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_FRAME = 8


def junctions(layout: Layout, sizes: Floats, shares: Floats, frozen: Bools, theme: Theme) -> Iterator[Mark]:
    """For the squared wires: a dot by each one's sign and share, in a box if it is frozen."""
    own = layout.squared
    if not own.any():
        return
    yield Curve(strokes(layout.paths[own]), theme.faded(theme.muted, 0.6), 1)
    left, top = np.min([box(part) for part in layout.parts], axis=0)[:2]
    key = np.array([[left + 10, top + 14], [left + 10, top + 38]])
    corners = layout.paths[:, CORNER, None]
    boxes = np.concatenate([corners[own & frozen], key[:1, None]]) + _FRAME * _BOX
    yield Polygons(boxes[:, :4], theme.paper)
    yield Curve(strokes(boxes), theme.ink, 1.1)
    dots = corners + (2.5 + 3.8 * np.sqrt(shares))[:, None, None] * _DOT
    for sign, colour in ((-1, theme.negative), (0, theme.muted), (1, theme.positive)):
        if (chosen := own & (np.sign(sizes) == sign)).any():
            yield Polygons(dots[chosen], colour)
    yield Polygons(key[:, None] + 4.5 * _DOT, theme.muted)
    for (x, y), text in zip(key.tolist(), ("frozen", "trainable"), strict=True):
        yield Text((x + 15, y), text, theme.ink, 12, (0, 0.5))
