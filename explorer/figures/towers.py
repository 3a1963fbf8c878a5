"""The single towers of a network with one input, read from its weights."""

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.figures.marks import Curve, Mark, Polygons
from explorer.figures.subject import Subject

NARROWEST = 4
"""Pixels. Narrower towers are drawn as one silhouette, which cannot alias."""
_ACROSS_A_WALL = np.array([-9, -5, -3.4, -2.4, -1.6, -0.8, 0, 0.8, 1.6, 2.4, 3.4, 5, 9])


def tower_marks(subject: Subject) -> list[Mark]:
    theme, (low, high) = subject.theme, subject.scene.window[0]
    w, walls, heights = _towers(subject)
    tail = 0 if subject.network.groups[1].activation.name == "step" else 9 / w
    seen = np.flatnonzero((walls[:, 1] + tail > low) & (walls[:, 0] - tail < high))
    marks: list[Mark] = []
    if len(seen) > subject.size[0] / NARROWEST:
        marks += _silhouette(subject, walls[seen].clip(low, high).mean(axis=1), tower_peaks(subject)[seen])
    else:
        outlines = _outlines(subject, seen)
        for colour, signed in ((theme.positive, heights[seen] >= 0), (theme.negative, heights[seen] < 0)):
            # Neighbours differ in shade, so that each can be told from the next.
            marks += [Polygons(outlines[signed & (seen % 2 == k)], colour + ("38", "60")[k]) for k in (0, 1)]
    if cell := subject.picked_cell:
        outline = _outlines(subject, np.array(cell))
        marks += [Polygons(outline, theme.lit + "70"), Curve(outline[0], theme.lit)]
    return marks


def tower_peaks(subject: Subject) -> Floats:
    """Soft towers never reach their full height."""
    w, walls, heights = _towers(subject)
    step, half = subject.network.groups[1].activation, w * (walls[:, 1] - walls[:, 0]) / 2
    return heights * (step(half) - step(-half))


def _towers(subject: Subject) -> tuple[Floats, Floats, Floats]:
    """Each tower's weight, its two walls s = −b/w, and its height."""
    _, steps, output = subject.network.groups
    w = steps.links[0].weights[0]
    return w[::2], (-steps.bias / w).reshape(-1, 2), output.links[0].weights[::2, subject.output]


def _outlines(subject: Subject, which: Ints) -> Floats:
    w, walls, heights = (values[which] for values in _towers(subject))
    step = subject.network.groups[1].activation
    if step.name == "step":
        return np.stack([walls.repeat(2, axis=1), heights[:, None] * [0, 1, 1, 0]], axis=-1)
    w = w[:, None]
    x = np.sort(np.hstack([walls[:, :1] + _ACROSS_A_WALL / w, walls[:, 1:] + _ACROSS_A_WALL / w]), axis=1)
    y = heights[:, None] * (step(w * (x - walls[:, :1])) - step(w * (x - walls[:, 1:])))
    return np.stack([x, y], axis=-1)


def _silhouette(subject: Subject, centres: Floats, peaks: Floats) -> list[Mark]:
    """The tallest tower above and below zero in each few pixels."""
    every = -(-len(peaks) * NARROWEST // (2 * subject.size[0]))
    starts = np.arange(0, len(peaks), every)
    x = centres[np.minimum(starts + every // 2, len(peaks) - 1)]
    x = np.concatenate([centres[:1], x, centres[-1:]])
    marks: list[Mark] = []
    for colour, tallest in ((subject.theme.positive, np.maximum), (subject.theme.negative, np.minimum)):
        y = np.pad(tallest(tallest.reduceat(peaks, starts), 0), 1)
        marks.append(Polygons(np.stack([x, y], axis=-1)[None], colour + "4c"))
    return marks
