"""The words and numbers of the diagram."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.constructions.blocks import TITLES
from explorer.document.arrangement import COLLAPSED_ROWS, COLUMN, MOST_SHOWN, ROW, row_at
from explorer.document.id_runs import among
from explorer.document.scene import Scene
from explorer.figures.diagram.layout import (
    HALF,
    NODE,
    DiagramLayout,
    DiagramNode,
    Wire,
    box,
    is_layer,
)
from explorer.figures.diagram.routes import CORNER
from explorer.figures.marks import Mark, Points, Text
from explorer.figures.names import by_role, neuron_names
from explorer.figures.text.metrics import LINE, bounds, elide_text, width_of
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.network.activation_specs import SPECS
from explorer.targets.data import notation_of

MOST_LABELS = 24
"""With more wires than this, only the selected ones show their weights."""
MOST_CROSSING = 9
"""The same, for the wires into one column if they cross each other."""
TALL = 6
"""A layer of more neurons counts as tall."""
SIZE = 11
NEGLIGIBLE = 1e-4
SMALLEST, ENLARGED = 6, 10
"""In pixels: the smallest text that is drawn, and the size of headings once the rest has given way."""
LABEL_GROWTH, WEIGHT_GROWTH = 1.45, 1.3
"""The most that labels can be enlarged between two neurons, and weights between their wires."""
NUMBERLESS, SPARSE = 1.55, 1.8
"""Words that must be enlarged by more than these give way: weights and biases, then hidden units' names."""


def describe_activation(activation: str) -> str:
    return SPECS[activation].title or activation


def shows_numbers(layout: DiagramLayout) -> bool:
    return len(layout.wires) <= MOST_LABELS and all(
        part.size <= MOST_SHOWN and not part.subcircuit for part in layout.parts
    )


def _has_room_for_numbers(layout: DiagramLayout, growth: float) -> bool:
    """The steep wires of a tall layer pass close to its labels, so its numbers give way sooner."""
    tall = any(is_layer(part) and part.size > TALL for part in layout.parts)
    return growth <= (WEIGHT_GROWTH if tall else NUMBERLESS)


def _is_negligible(value: float, layout: DiagramLayout, node: DiagramNode) -> bool:
    """Whether a bias is tiny, both by itself and beside the neuron's weights, and so is written as ≈ 0."""
    largest = max((abs(wire.weight) for wire in layout.wires if wire.end is node), default=0)
    return 0 < abs(value) < NEGLIGIBLE * min(largest, 1)


def _bias_text(scene: Scene, layout: DiagramLayout, node: DiagramNode) -> str:
    name, value = "bias" if "b" in scene.names else "b", node.bias
    if scene.view.thresholds and node.group.activation.name == "step":
        name, value = "θ", 0.0 - value
    return f"{name} ≈ 0" if _is_negligible(value, layout, node) else f"{name} = {short(value)}"


def captions(
    scene: Scene, layout: DiagramLayout, theme: Theme, values: dict[DiagramNode, float], growth: float = 1
) -> Iterator[Mark]:
    """Writes the headings and names, enlarged by `growth` as far as there is room for them."""
    yield from _headings(scene, layout, theme, bool(values), growth)
    yield from _node_labels(scene, layout, theme, values, growth)


def column_gap(layout: DiagramLayout) -> float:
    """The least distance between two columns of nodes that do not overlap."""
    gaps = np.diff(np.unique(layout.centres[:, 0]))
    return float(gaps[gaps > 2 * HALF].min(initial=2 * COLUMN))


def pitch_for_names(growth: float) -> float:
    """The distance between a layer's members that leaves room for their names, enlarged by `growth`."""
    return NODE + (LINE * 12 * min(growth, LABEL_GROWTH) + 5 if growth <= SPARSE else 0)


def _headings(
    scene: Scene, layout: DiagramLayout, theme: Theme, probed: bool, growth: float
) -> Iterator[Mark]:
    groups, backing, room = scene.network.groups, theme.paper + "d8", 0.92 * column_gap(layout)
    near = min(growth, LABEL_GROWTH)

    def fitted(text: str, size: float) -> float:
        return max(size, min(growth * size, room / width_of(text, 1, bold=True)))

    for part in layout.parts:
        if step := part.subcircuit:
            x, y = part.at
            yield Text((x, y - HALF - 12), step.label, theme.ink, 15 * near, bold=True)
            if not probed and growth <= SPARSE:
                yield Text(
                    (x, y + HALF + 13),
                    elide_text(step.text, (SIZE + 1) * near, 120),
                    theme.ink,
                    (SIZE + 1) * near,
                    backing=backing,
                )
            continue
        own = [group for group in groups if len(among(part.neurons, group.neurons))]
        role, kinds = own[0].role, {describe_activation(group.activation.name) for group in own}
        kind = {"input": "", "lift": "product"}.get(role, kinds.pop() if len(kinds) == 1 else "mixed")
        # Only a layer's heading has no neuron close above it.
        size = fitted(kind, 11) if kind and is_layer(part) else 11 * near
        x, top = part.at[0], row_at(part, 0, layout.pitch)[1] - HALF
        above = (x, top - 4.5 - size / 2)
        if part.block and growth <= SPARSE:
            yield Text(above, TITLES[part.block.kind], theme.ink, size, bold=True)
        elif kind and not part.block and (is_layer(part) or growth <= SPARSE):
            yield Text(above, kind, theme.muted, size)
        if is_layer(part):
            title = f"{part.size:,} {'unit' if role == 'hidden' else role}s"
            if part.size >= 1_000_000:  # It would run into the next layer's.
                title = f"{part.size:,}"
            if fitted(title, 12) < 0.8 * growth * 12 and role == "hidden":
                title = f"{part.size:,}"
            large = fitted(title, 12)
            at = (x, above[1] - LINE * (size + large) / 2 - 0.1 if kind else top - 13 - large / 2)
            yield Text(at, title, theme.ink, large, bold=True)
        if part.size > MOST_SHOWN:
            x, y = row_at(part, COLLAPSED_ROWS, layout.pitch)
            yield Points(np.array([[x, y - 15], [x, y - 9], [x, y - 3]]), theme.muted, 3)
            if growth <= SPARSE:
                more = f"{part.size - COLLAPSED_ROWS - 1:,} more"
                yield Text((x, y + 11 * near), more, theme.muted, 11 * near, backing=backing)


def _node_labels(
    scene: Scene, layout: DiagramLayout, theme: Theme, values: dict[DiagramNode, float], growth: float
) -> Iterator[Text]:
    backing, near, sparse = theme.paper + "d8", min(growth, LABEL_GROWTH), growth > SPARSE
    near = min(near, (layout.pitch - NODE) / (LINE * 12))  # Names keep to the gaps in a layer.
    numbers, right = (
        shows_numbers(layout) and _has_room_for_numbers(layout, growth),
        layout.centres[:, 0].max(),
    )
    for node, name in zip(layout.nodes, neuron_names(scene, [n.ids[0] for n in layout.nodes]), strict=True):
        (x, y), role = node.at, node.group.role
        beneath = (x, y + HALF + 8 + 2 * near)
        if role == "input":
            size = min(15 * growth, ROW) if len(name) < 4 else 11 * min(growth, SPARSE)
            yield Text((x - HALF - 7, y), elide_text(name, size, 10 * size), theme.ink, size, (1, 0.5))
            index = int(by_role(scene.network)["input"].searchsorted(node.ids[0]))
            if (key := notation_of(scene.target, index).key) and not sparse:
                at = (x - HALF - 7, y + 14 * growth)
                yield Text(at, elide_text(key, 9, 130), theme.muted, 9 * near, (1, 0.5))
        if sparse:
            if role == "output" and x == right:
                size = min(12 * growth, 0.75 * ROW)
                text = short(values[node]) if values else elide_text(name, size, 5 * size)
                yield Text((x + HALF + 7, y), text, theme.ink, size, (0, 0.5))
            continue
        if role == "lift" and values:
            yield Text((x, y), name, theme.ink, 13 * near, backing=backing)
        if values:
            yield Text(beneath, short(values[node]), theme.paper, SIZE * near, bold=True, backing=theme.ink)
            if scene.samples and role == "output" and numbers:
                yield Text((x, y + HALF + 27 * near), _bias_text(scene, layout, node), theme.muted, 12 * near)
        elif role == "lift":
            yield Text(beneath, name, theme.ink, max(14, 12 * near))
        elif role != "input" and not node.part.is_block:
            bias = f", {_bias_text(scene, layout, node)}" if numbers else ""
            yield Text(beneath, name + bias, theme.ink, 12 * near)


def legible_marks(marks: Iterable[Mark], zoom: float) -> Iterator[Mark]:
    """Leaves out the text that is too small to read at this zoom, and enlarges the headings into its room."""
    for mark in marks:
        if not isinstance(mark, Text) or SIZE * zoom >= SMALLEST:
            yield mark
            continue
        heading = mark.bold and not mark.backing
        size = min(ENLARGED / zoom, 2.2 * mark.size) if heading else mark.size
        if size * zoom >= SMALLEST:
            yield replace(mark, size=max(size, mark.size))


def _overlaps(places: Floats, reach: Floats, boxes: Floats) -> Bools:
    overlaps = (places + reach > boxes[:, :2]) & (places - reach < boxes[:, 2:])
    return np.asarray(np.any(overlaps.all(axis=-1), axis=1))


def _uncrowded_wires(layout: DiagramLayout) -> list[Wire]:
    """The wires whose labels could be told apart."""
    columns: dict[float, list[Wire]] = {}
    for wire in layout.wires if shows_numbers(layout) else ():
        columns.setdefault(wire.end.at[0], []).append(wire)

    def is_crowded(wires: list[Wire]) -> bool:
        crossing = len({wire.start for wire in wires}) > 1 and len({wire.end for wire in wires}) > 1
        return crossing and len(wires) > MOST_CROSSING and not layout.squared.any()

    return [wire for wires in columns.values() if not is_crowded(wires) for wire in wires]


def weight_labels(
    scene: Scene, layout: DiagramLayout, theme: Theme, words: Iterable[Mark] = (), growth: float = 1
) -> Iterator[Text]:
    """Labels the weights, each where it covers no part, no `words` and no label, and the fewest other wires.

    Where they would be crowded, only the wires of the selection are labelled.
    """
    if not _has_room_for_numbers(layout, growth):
        return
    growth = min(growth, WEIGHT_GROWTH)
    chosen = layout.wires_of(set(scene.view.selected_links))[:MOST_LABELS]
    nodes = layout.nodes_of(scene.selected) if len(scene.selected) == 1 else []
    own = [wire for wire in layout.wires if wire.start in nodes or wire.end in nodes]
    edges = (bounds(word) for word in words if isinstance(word, Text))
    taken = [box(part, layout.pitch) for part in layout.parts] + [tuple(edge) for edge in edges]
    for wire in dict.fromkeys([*_uncrowded_wires(layout), *chosen, *own[:MOST_LABELS]]):
        if not wire.has_weight:
            continue
        text = short(wire.weight)
        index = layout.wires.index(wire)
        places, reach = layout.paths[index, 2:-2, None], growth * np.array([3.3 * len(text) + 3, 7.5])
        if layout.squared[index]:
            places = (layout.paths[index, CORNER] + reach + (8, 2))[None, None]
        boxes = np.array(taken)
        covers = _overlaps(places, reach, boxes)
        # Close together, two numbers would read as one.
        near = _overlaps(places, reach + np.array([10, 4]), boxes[len(layout.parts) :])
        crossings = (abs(np.delete(layout.paths, index, 0).reshape(-1, 2) - places) < reach).all(-1).sum(1)
        # There is most room towards the end at which fewer wires meet.
        crowding = sum((other.start is wire.start) - (other.end is wire.end) for other in layout.wires)
        distance = abs(np.linspace(-2, 2, len(places)) - np.sign(crowding))
        best = int(np.argmin(1e6 * covers + 1e3 * near + crossings + distance))
        if wire in chosen or not covers[best]:
            at = places[best, 0]
            taken.append((*(at - reach), *(at + reach)))
            colours = (theme.paper, theme.lit) if wire in chosen else (theme.ink, theme.paper + "e8")
            yield Text(tuple(at), text, colours[0], SIZE * growth, bold=wire in chosen, backing=colours[1])
