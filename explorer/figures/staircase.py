"""The words on a long cascade's diagram. They grow as it shrinks to fit, into the room above the stairs."""

from collections.abc import Iterator

import numpy as np

from explorer.document.arrangement import RISE
from explorer.figures.captions import spoken
from explorer.figures.layout import HALF, Layout
from explorer.figures.marks import Text
from explorer.figures.names import neuron_names
from explorer.figures.subject import Subject
from explorer.figures.typesetting import elided

TEXT = 13


def shrinkage(subject: Subject, layout: Layout) -> float:
    """How many times larger than its panel the diagram is, and at least 1."""
    return max(1.0, *((np.ptp(layout.centres, axis=0) + 6 * HALF) / np.maximum(subject.size, 150)).tolist())


def stair_captions(subject: Subject, layout: Layout) -> Iterator[Text]:
    """Each name to the left of its neuron, and the activations once, beneath the key."""
    theme, scale = subject.theme, shrinkage(subject, layout)
    size = min(TEXT * scale, 0.75 * RISE)
    names = neuron_names(subject.scene, [node.ids[0] for node in layout.nodes])
    kinds: dict[str, dict[str, None]] = {"hidden": {}, "output": {}}
    for node, name in zip(layout.nodes, names, strict=True):
        (x, y), role = node.at, node.group.role
        # The wire into a unit comes up to its left side.
        at, anchor = ((x - HALF - 7, y), 0.5) if role == "input" else ((x - HALF - 4, y - 2), 1)
        yield Text(at, elided(name, size, 8 * size), theme.ink, size, (1, anchor))
        kinds.get(role, {})[spoken(node.group.activation.name)] = None
    for row, (role, own) in enumerate(kinds.items(), 2):
        x, y = key_row(layout, scale, row)
        yield Text((x - 8 * scale, y), f"{role}: {', '.join(own)}", theme.muted, TEXT * scale, (0, 0.5))


def key_row(layout: Layout, scale: float, row: int) -> tuple[float, float]:
    """Where a row of the key begins, in the top left corner."""
    left, top = layout.centres.min(axis=0).tolist()
    return left - HALF + 8 * scale, top - HALF + scale * (8 + 22 * row)
