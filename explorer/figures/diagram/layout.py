"""The nodes and wires of a network's diagram, and what lies under a point of it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Bools, Floats, Ints, find
from explorer.document.arrangement import (
    COLLAPSED_ROWS,
    LANE,
    MOST_SHOWN,
    ROW,
    SHORT_CASCADE,
    CanvasPoint,
    is_cascade,
    members,
    parts_of,
    row_at,
    rows,
)
from explorer.document.id_runs import among
from explorer.document.model import Part
from explorer.document.scene import Scene
from explorer.figures.diagram.routes import CORNER, distances, routes, splines, square_routes
from explorer.figures.names import group_of
from explorer.network.groups import Group
from explorer.network.network import Network

NODE = 40
"""A node's side."""
HALF = NODE / 2
Stretch: TypeAlias = tuple[float, float]
"""The factors by which the columns, and the rows, are further apart than the scene has them."""


@dataclass(frozen=True, eq=False)
class DiagramNode:
    """A neuron, or a whole block."""

    ids: Ints
    at: CanvasPoint
    part: Part
    group: Group
    """The group of its last neuron."""

    @property
    def bias(self) -> float:
        return float(self.group.bias[np.searchsorted(self.group.neurons, self.ids[-1])])

    @property
    def entries(self) -> list[CanvasPoint]:
        count = len(self.part.block.position) if self.part.block else int(self.group.role != "input")
        return [(self.at[0] - HALF, self.at[1] + HALF * (k - (count - 1) / 2)) for k in range(count)]

    @property
    def exit(self) -> CanvasPoint:
        return self.at[0] + HALF, self.at[1]


@dataclass(frozen=True, eq=False)
class Wire:
    """A link, or all the links between a node and one port of a block."""

    start: DiagramNode
    end: DiagramNode
    pairs: tuple[tuple[int, int], ...]
    weight: float
    """The weight of the first link."""

    @property
    def has_weight(self) -> bool:
        """A link into a lift has none, and the links of a formula's block have many."""
        return not (self.end.group.role == "lift" or self.start.part.subcircuit or self.end.part.subcircuit)


@dataclass(frozen=True, eq=False)
class DiagramLayout:
    parts: tuple[Part, ...]
    nodes: tuple[DiagramNode, ...]
    wires: tuple[Wire, ...]
    paths: Floats
    """Shape (wires, points, 2)."""
    squared: Bools = field(default_factory=lambda: np.empty(0, bool))
    """Which wires share rows and lanes, as a cascade's do, and are told apart by their corners."""
    stretch: Stretch = (1, 1)

    @property
    def pitch(self) -> float:
        """The distance between the members of a layer."""
        return self.stretch[1] * ROW

    @cached_property
    def centres(self) -> Floats:
        return np.array([node.at for node in self.nodes], float).reshape(-1, 2)

    @cached_property
    def neurons(self) -> frozenset[int]:
        return frozenset(neuron for node in self.nodes for neuron in node.ids.tolist())

    def nodes_of(self, ids: Ints) -> list[DiagramNode]:
        """Of ascending ids."""
        chosen, _ = find(ids, np.array([node.ids[0] for node in self.nodes], int))
        return [node for node, yes in zip(self.nodes, chosen, strict=True) if yes]

    def wires_of(self, pairs: Collection[tuple[int, int]]) -> list[Wire]:
        return [wire for wire in self.wires if wire.pairs[0] in pairs]

    def node_at(self, point: CanvasPoint, margin: float = 0) -> DiagramNode | None:
        gaps = abs(self.centres - point).max(axis=1)
        return self.nodes[gaps.argmin()] if len(gaps) and gaps.min() <= HALF + margin else None

    def wire_at(self, point: CanvasPoint, reach: float) -> Wire | None:
        gaps = distances(self.paths, point)
        gaps[[bool(wire.start.part.subcircuit or wire.end.part.subcircuit) for wire in self.wires]] = np.inf
        ties = self.squared * np.linalg.norm(self.paths[:, CORNER] - point, axis=1) if len(gaps) else 0
        near = np.where(gaps <= reach, gaps + ties, np.inf)
        return self.wires[near.argmin()] if np.isfinite(near).any() else None

    def heading_at(self, point: CanvasPoint) -> Part | None:
        layers = filter(is_layer, self.parts)
        return next((p for p in layers if _near(point, heading_position(p, self.pitch), 46, 14)), None)

    def ellipsis_at(self, point: CanvasPoint) -> Part | None:
        collapsed = (part for part in self.parts if is_layer(part) and part.size > MOST_SHOWN)
        return next(
            (p for p in collapsed if _near(point, row_at(p, COLLAPSED_ROWS, self.pitch), 30, HALF)), None
        )

    def layer_at(self, point: CanvasPoint) -> Part | None:
        """The layer under a point, counting the room for one more member beneath it."""
        layers = filter(is_layer, self.parts)
        return next((p for p in layers if _near(point, p.at, HALF + 6, self.pitch * (rows(p) + 1) / 2)), None)


def is_layer(part: Part) -> bool:
    return part.size > 1 and not part.is_block


def heading_position(part: Part, pitch: float = ROW) -> CanvasPoint:
    return part.at[0], row_at(part, 0, pitch)[1] - HALF - 19


def anchored_at(centre: tuple[float, ...], offset: tuple[float, ...], rise: float) -> Floats:
    """Where an annotation lies that counts from a node. Over the node's heading, it moves up by `rise`."""
    x, y = offset
    return np.add(centre, (x, y - rise * (-y > max(NODE, abs(x)))))


def box(part: Part, pitch: float = ROW) -> tuple[float, float, float, float]:
    """The left, top, right and bottom of a part with its captions."""
    reach = HALF + (14 if is_layer(part) else 4)
    top = heading_position(part, pitch)[1] - 14 if is_layer(part) else part.at[1] - HALF - 15
    return part.at[0] - reach, top, part.at[0] + reach, row_at(part, rows(part) - 1, pitch)[1] + HALF + 15


def lay_out(
    scene: Scene, lit: Collection[int] = (), kept: Collection[int] = (), stretch: Stretch = (1, 1)
) -> DiagramLayout:
    """Places the nodes and wires. The `kept` neurons stay on show unless others are lit or selected."""
    network, pitch = scene.network, stretch[1] * ROW
    parts = tuple(replace(p, at=(stretch[0] * p.at[0], stretch[1] * p.at[1])) for p in parts_of(scene))
    nodes: list[DiagramNode] = []
    feeders: list[int] = []
    for part in sorted(parts, key=lambda part: -part.at[0]):
        own = members(scene, part)
        if part.is_block:
            nodes.append(DiagramNode(own, part.at, part, group_of(network, own[-1])))
            continue
        collapsed = len(own) > MOST_SHOWN
        ranks = _shown_ranks(scene, own, lit, kept, feeders) if collapsed else list(range(len(own)))
        if collapsed and not set(own[ranks].tolist()) <= set(kept):
            kept = ()  # The layers before it follow, so that its members are seen with what feeds them.
            feeders = [neuron for rank in ranks for neuron in _feeders(network, own[rank])]
        for row, rank in enumerate(ranks):
            at = row_at(part, row + 1 if collapsed and row == COLLAPSED_ROWS else row, pitch)
            nodes.append(DiagramNode(own[rank : rank + 1], at, part, group_of(network, own[rank])))
    nodes.sort(key=lambda node: node.at)

    node_of = {neuron: node for node in nodes for neuron in node.ids.tolist()}
    bundles: dict[tuple[DiagramNode, DiagramNode, int], list[tuple[int, int, float]]] = {}
    for source, target, weight in _links(network, np.array(sorted(node_of), int)):
        start, end = node_of[source], node_of[target]
        if start is not end:
            port = min(int(target - end.ids[0]) // 2, len(end.entries) - 1) if end.part.block else 0
            bundles.setdefault((start, end, port), []).append((source, target, weight))
    wires = [Wire(a, b, tuple((s, t) for s, t, _ in own), own[0][2]) for (a, b, _), own in bundles.items()]
    ends = np.array([(a.exit, b.entries[port]) for a, b, port in bundles], float).reshape(-1, 2, 2)
    paths, square = splines(ends[:, 0], ends[:, 1]), np.zeros(len(wires), bool)
    if wires and is_cascade(network):
        centres = np.array([node.at for node in nodes])
        lanes = np.array([_lane(wire.end, network, pitch) for wire in wires])
        obstacles = np.hstack([centres - HALF + 1, centres + HALF - 1])
        paths, square = square_routes(ends[:, 0], ends[:, 1], lanes, obstacles)
    boxes = np.array([box(part, pitch) for part in parts]).reshape(-1, 4)
    paths[~square] = routes(ends[~square, 0], ends[~square, 1], boxes)
    return DiagramLayout(parts, tuple(nodes), tuple(wires), paths, square, stretch)


def _lane(node: DiagramNode, network: Network, pitch: float) -> float:
    """The x at which squared wires climb to a node. It is farther out for a layer's upper members."""
    above = (row_at(node.part, rows(node.part) - 1, pitch)[1] - node.at[1]) / pitch
    return node.at[0] - (46 if network.hidden_units <= SHORT_CASCADE else 36) - LANE * above


def _shown_ranks(
    scene: Scene, own: Ints, lit: Collection[int], kept: Collection[int], feeders: list[int]
) -> list[int]:
    """Which members of a collapsed layer to show, by rank."""

    def ranks(ids: Collection[int]) -> list[int]:
        places = np.searchsorted(own, list(ids)).clip(max=len(own) - 1)
        return places[own[places] == list(ids)].tolist()

    last, before, wanted = len(own) - 1, ranks(kept), ranks(lit)
    chosen = among(scene.view.selected, own) if scene.view.selected else np.ravel(scene.view.selected_links)
    picked = [] if len(chosen) == len(own) else ranks(chosen[:MOST_SHOWN])
    if picked and not set(picked) & set(before):
        page = min(picked[0] // COLLAPSED_ROWS * COLLAPSED_ROWS, last - COLLAPSED_ROWS)
        wanted = list(range(page, page + COLLAPSED_ROWS))
    # Of many, the middle ones, since the outermost steps of towers stand outside the domain.
    first = len(own) // 2 - 2 if len(own) > 100 else 0
    before = sorted(before, key=lambda rank: rank not in picked)
    annotated = ranks([neuron for each in scene.annotations for neuron in each.neurons])
    order = dict.fromkeys(
        [*wanted, *annotated, *before, *ranks(feeders), *range(first, first + COLLAPSED_ROWS)]
    )
    return [*sorted([rank for rank in order if rank != last][:COLLAPSED_ROWS]), last]


def _feeders(network: Network, neuron: int) -> Iterator[int]:
    """A few of the neurons that feed this one through sparse links."""
    group = group_of(network, neuron)
    unit = np.searchsorted(group.neurons, neuron)
    for link in group.links:
        if not isinstance(w := link.weights, np.ndarray):
            source = next(each for each in network.groups if each.id == link.source)
            yield from source.neurons[
                w.indices[w.indptr[unit] : w.indptr[unit + 1]][:COLLAPSED_ROWS]
            ].tolist()


def _links(network: Network, shown: Ints) -> Iterator[tuple[int, int, float]]:
    """The links among the shown neurons, found at a cost that does not grow with the layers."""
    picks: dict[int, dict[int, int]] = {}
    for group in (group for group in network.groups if group.size):
        places = np.searchsorted(group.neurons, shown).clip(max=group.size - 1)
        here = group.neurons[places] == shown
        picks[group.id] = dict(zip(places[here].tolist(), shown[here].tolist(), strict=True))
        for link in group.links:
            w, sources = link.weights, picks[link.source]
            for unit, target in picks[group.id].items():
                if isinstance(w, np.ndarray):
                    yield from ((source, target, float(w[row, unit])) for row, source in sources.items())
                    continue
                own = np.arange(*w.indptr[unit : unit + 2])
                if len(own) > MOST_SHOWN**2:
                    own = own[np.isin(w.indices[own], list(sources))]
                for row, weight in zip(w.indices[own].tolist(), w.data[own].tolist(), strict=True):
                    if row in sources:
                        yield sources[row], target, weight


def _near(point: CanvasPoint, centre: CanvasPoint, across: float, down: float) -> bool:
    return abs(point[0] - centre[0]) <= across and abs(point[1] - centre[1]) <= down
