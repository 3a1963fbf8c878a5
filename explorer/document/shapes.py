"""Towers and blocks as things that have walls and a height, and the edits that change those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats, Ints
from explorer.constructions.blocks import BlockKind
from explorer.document import tuning
from explorer.document.detected_towers import DetectedTowers
from explorer.document.id_runs import among
from explorer.document.scene import Scene
from explorer.network.graph import graph
from explorer.network.network import Network


@dataclass(frozen=True, eq=False)
class TowerShape:
    kind: BlockKind
    walls: Floats
    """Shape (plotted inputs, 2). The two are equal for a step or a hinge, and NaN where there are none."""
    height: float
    edit: Callable[[Scene, Floats, float], Scene]
    """Moves the walls by so much, and raises the height by so much."""
    room: Floats | None = None
    """Like `walls`: the neighbours' walls, which these must not pass."""


def tower_shape(towers: DetectedTowers, index: int) -> TowerShape:
    walls, room = towers.walls[index], None
    if towers.shared:
        lines = towers.walls.swapaxes(0, 1)
        room = np.array(
            [
                [line[line < low].max(initial=-np.inf), line[line > high].min(initial=np.inf)]
                for line, (low, high) in zip(lines, walls, strict=True)
            ]
        )
    return TowerShape("tower", walls, float(towers.heights[index]), partial(_edit_tower, towers, index), room)


def block_shapes(scene: Scene, most: int) -> Iterator[TowerShape]:
    """The blocks that a plotted input feeds directly. Of more than `most`, only the selected one."""
    blocks = [(index, part) for index, part in enumerate(scene.model.parts) if part.block]
    for index, part in blocks:
        block, network = part.block, scene.network
        if not block or (len(blocks) > most and part.neurons != scene.view.selected):
            continue
        ids, plotted = among(part.neurons, network.neurons), network.groups[0].neurons[list(scene.axes)]
        walls, ports = np.full((len(plotted), 2), np.nan), {}
        for port, (position, width) in enumerate(zip(block.position, block.width, strict=True)):
            sources = np.unique(graph(network).between(None, block.entries(ids, port)[0])["source"])
            if len(sources) == 1 and sources[0] in plotted:
                axis = plotted.tolist().index(sources[0])
                half = width / 2 * block.kind.startswith("tower")
                walls[axis], ports[axis] = (position - half, position + half), port
        if ports:
            yield TowerShape(block.kind, walls, block.height, partial(_edit_block, index, ports))


def _edit_block(index: int, ports: dict[int, int], scene: Scene, shifts: Floats, rise: float) -> Scene:
    block = scene.model.parts[index].block
    assert block
    position, width = list(block.position), list(block.width)
    for axis, port in ports.items():
        low, high = shifts[axis].tolist()
        position[port] += (low + high) / 2
        width[port] += high - low
    block = replace(
        block,
        position=_round_off(position),
        width=_round_off(width),
        height=_round_off([block.height + rise])[0],
    )
    return tuning.with_block(scene, index, block)


def _round_off(values: list[float]) -> tuple[float, ...]:
    """Without the noise that sums leave in the last digits."""
    return tuple(float(f"{value:.13g}") for value in values)


def _edit_tower(towers: DetectedTowers, index: int, scene: Scene, shifts: Floats, rise: float) -> Scene:
    if shifts.any():
        steps = towers.steps[index].ravel()
        biases = _biases(scene.network, steps) - (towers.w[index] * shifts).ravel()
        scene = tuning.with_biases(scene, steps, biases)
    if rise:
        weights = towers.weights[index] + rise * towers.gains[index]
        scene = tuning.with_weights(scene, towers.exits[index], towers.output, weights)
    # The light goes with the tower.
    middle = (towers.walls[index] + shifts).mean(axis=1).tolist()
    return replace(scene, view=replace(scene.view, picked=scene.to_inputs(middle)))


def _biases(network: Network, ids: Ints) -> Floats:
    """Of neurons in one group. Those of a slice differ from them by what the held inputs give."""
    group = next(group for group in network.groups if ids[0] in group.neurons)
    return group.bias[np.searchsorted(group.neurons, ids)]
