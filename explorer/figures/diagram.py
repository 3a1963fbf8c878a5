"""The network diagram: each neuron with a thumbnail of its function, each link by its sign and size."""

from collections.abc import Collection

import numpy as np

from explorer.arrays import Floats
from explorer.figures.layout import NODE, Layout
from explorer.figures.marks import Curve, Drawing, Image, Mark, Points, Polygons, Text
from explorer.figures.subject import Subject, extent, steady
from explorer.network.groups import Group

THUMBNAIL = 32
"""Samples along a side."""
_WIDTHS = (0.7, 1.2, 1.9, 2.8)
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]]) * NODE / 2


def lit_neurons(subject: Subject) -> list[int]:
    recipe, cell = subject.scene.model.recipe, subject.picked_cell
    return recipe.neurons(cell) if recipe and cell else []


def diagram(subject: Subject, layout: Layout) -> Drawing:
    lit = lit_neurons(subject)
    marks = (*_links(subject, layout, lit), *_neurons(subject, layout, lit), *_captions(subject, layout))
    (left, _), (right, bottom) = layout.centres.min(axis=0), layout.centres.max(axis=0)
    top = min(top for _, top, _ in layout.columns)
    return Drawing(marks, (left - NODE - 8, right + NODE + 8), (top - 40, bottom + NODE))


def _links(subject: Subject, layout: Layout, lit: Collection[int]) -> list[Mark]:
    """A few marks for any number of links: one per sign, width and emphasis."""
    start, end = layout.centres[layout.ends[:, 0]], layout.centres[layout.ends[:, 1]]
    paths = _splines(start + np.array([NODE / 2, 0]), end - np.array([NODE / 2, 0]))
    # Widths compare within a column, since a steep first layer would dwarf all others.
    _, column = np.unique(end[:, 0], return_inverse=True)
    largest = np.full(len(column), 1e-300)
    np.maximum.at(largest, column, abs(layout.weights))
    width = (abs(layout.weights) / largest[column] * (len(_WIDTHS) - 0.01)).astype(int)
    roles = np.array([group.role != "hidden" for group in layout.groups])
    bright = (np.isin(layout.neurons, list(lit)) | roles)[layout.ends].all(axis=1) | (not lit)
    colours = (subject.theme.negative, subject.theme.muted, subject.theme.positive)
    styles, style = np.unique(
        np.column_stack([bright, width, np.sign(layout.weights).astype(int)]), axis=0, return_inverse=True
    )
    return [
        Curve(
            paths[style == k].reshape(-1, 2), colours[sign + 1] + ("d0" if strong else "38"), _WIDTHS[thick]
        )
        for k, (strong, thick, sign) in enumerate(styles)
    ]


def _splines(start: Floats, end: Floats) -> Floats:
    """Curves that leave and arrive level, each followed by a row of NaN."""
    t = np.append(np.linspace(0, 1, 13), np.nan)[:, None]
    eased = np.hstack([t * (1.2 - 0.6 * t + 0.4 * t * t), t * t * (3 - 2 * t)])
    return start[:, None] + (end - start)[:, None] * eased


def _neurons(subject: Subject, layout: Layout, lit: Collection[int]) -> list[Mark]:
    theme, squares = subject.theme, layout.centres[:, None] + _SQUARE
    chosen = np.isin(layout.neurons, list(lit))
    return [
        Polygons(squares[:, :4], theme.paper),
        *_thumbnails(subject, layout),
        Curve(squares[~chosen].reshape(-1, 2), theme.muted, 1),
        Curve(squares[chosen].reshape(-1, 2), theme.lit, 3),
    ]


def _thumbnails(subject: Subject, layout: Layout) -> list[Mark]:
    places = (np.arange(THUMBNAIL) + 0.5) / THUMBNAIL
    axes = [low + (high - low) * places for low, high in subject.scene.window]
    values = np.moveaxis(subject.network.unit_values(layout.neurons, *axes), -1, 0)
    ranges = np.array([_range(group, each) for group, each in zip(layout.groups, values, strict=True)])
    half = NODE / 2
    if len(axes) == 1:
        heights = (values - ranges[:, :1]) / (ranges[:, 1:] - ranges[:, :1])
        points = np.stack(np.broadcast_arrays(NODE * (places - 0.5), (NODE - 10) * (0.5 - heights)), axis=-1)
        lines = np.pad(points + layout.centres[:, None], ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        return [Curve(lines.reshape(-1, 2), subject.theme.accent, 1.6)]
    return [
        Image(subject.theme.scale(low, high)(each.T), (x - half, x + half), (y + half, y - half))
        for each, (low, high), (x, y) in zip(values, ranges, layout.centres, strict=True)
    ]


def _range(group: Group, values: Floats) -> tuple[float, float]:
    """A squashing unit keeps its own scale, so that one that is off or on everywhere looks it."""
    fixed = {"sigmoid": (0, 1), "step": (0, 1), "gaussian": (0, 1), "tanh": (-1, 1), "sine": (-1, 1)}
    return fixed.get(group.activation.name) or steady(*extent(values))


def _captions(subject: Subject, layout: Layout) -> list[Mark]:
    theme = subject.theme
    marks: list[Mark] = []
    for x, y, count in layout.gaps:
        marks.append(Points(np.array([[x - 5, y - 7], [x, y - 7], [x + 5, y - 7]]), theme.muted, 2.5))
        marks.append(Text((x, y + 5), f"{count:,} more", theme.muted, 11, backing=theme.paper + "c0"))
    for x, top, groups in layout.columns:
        size, role = sum(group.size for group in groups), groups[0].role
        kinds = {group.activation.name.replace("_", " ").replace("identity", "linear") for group in groups}
        heading = f"{size:,} {'unit' if role == 'hidden' else role}{'s' * (size != 1)}"
        marks.append(Text((x, top - (10 if role == "input" else 24)), heading, theme.ink, 12, bold=True))
        if role != "input":
            marks.append(Text((x, top - 9), kinds.pop() if len(kinds) == 1 else "mixed", theme.muted, 11))
    inputs = subject.network.groups[0].neurons
    for neuron, (x, y) in zip(layout.neurons, layout.centres, strict=True):
        if neuron in inputs:
            name = subject.scene.names[int(np.searchsorted(inputs, neuron))]
            marks.append(Text((x - NODE / 2 - 5, y), name, theme.ink, 14, (1, 0.5)))
    return marks
