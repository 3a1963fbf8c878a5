"""The handles by which towers and blocks are dragged, and the edits that those drags make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Domain, Floats, Interval
from explorer.constructions.blocks import BlockKind
from explorer.document import tuning
from explorer.document.detected_towers import DetectedTowers
from explorer.document.id_runs import among
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import SQUARE, Curve, DragAxes, Handle, Mark, Point, Points, Polygons
from explorer.figures.names import group_of
from explorer.network.graph import graph

FEW_SHAPES = 8
"""Up to this many towers, or blocks, all have handles. Among more, only the picked or selected one."""
MIN_SPACING = 13
"""The fewest pixels between the handles of a small tower."""
THINNEST = 0.02
"""The least share of a tower's width, or of its neighbour's, that one drag leaves."""


@dataclass(frozen=True, eq=False)
class TowerShape:
    kind: BlockKind
    walls: Floats
    """Shape (plotted inputs, 2). The two are equal for a step or a hinge, and NaN where there are none."""
    height: float
    edit: Callable[[Scene, Floats, float], Scene]
    """Gives the scene with the walls moved and the height raised by these amounts."""
    room: Floats | None = None
    """Like `walls`: the neighbours' walls, which these must not pass."""


def tower_shape(towers: DetectedTowers, index: int) -> TowerShape:
    walls, room = towers.walls[index], None
    if towers.shared:
        axes = zip(towers.walls.swapaxes(0, 1), walls, strict=True)
        room = np.array([(x[x < a].max(initial=-np.inf), x[x > b].min(initial=np.inf)) for x, (a, b) in axes])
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
                half = width / 2 if block.kind.startswith("tower") else 0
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
    (height,) = _round_off([block.height + rise])
    block = replace(block, position=_round_off(position), width=_round_off(width), height=height)
    return tuning.with_block(scene, index, block)


def _round_off(values: list[float]) -> tuple[float, ...]:
    """Rounds away the noise that sums leave in the last digits."""
    return tuple(float(f"{value:.13g}") for value in values)


def _edit_tower(towers: DetectedTowers, index: int, scene: Scene, shifts: Floats, rise: float) -> Scene:
    if shifts.any():
        steps = towers.steps[index].ravel()
        # Not the slice's biases, which include what the held inputs give.
        group = group_of(scene.network, steps[0])
        biases = group.bias[group.neurons.searchsorted(steps)] - (towers.w[index] * shifts).ravel()
        scene = tuning.with_biases(scene, steps, biases)
    if rise:
        weights = towers.weights[index] + rise * towers.gains[index]
        scene = tuning.with_weights(scene, towers.exits[index], towers.output, weights)
    # The highlight moves with the tower.
    middle = (towers.walls[index] + shifts).mean(axis=1).tolist()
    return scene.with_view(picked=scene.to_inputs(middle))


def shapes(context: PlotContext) -> list[TowerShape]:
    scene, picked = context.scene, context.picked
    if not scene.view.show_towers or (scene.model.recipe and not picked):
        return []
    found, blocks = list(block_shapes(scene, FEW_SHAPES)), [part for part in scene.model.parts if part.block]
    for towers in context.towers:
        few = len(towers.heights) <= FEW_SHAPES and not scene.model.recipe
        under = towers.under(picked) if picked else None
        for index in range(len(towers.heights)) if few else [] if under is None else [under]:
            if not any(len(among(part.neurons, towers.steps[index, 0, :1])) for part in blocks):
                found.append(tower_shape(towers, index))
    return found


def top_point(shape: TowerShape, window: Interval) -> Point:
    """The point at which a curve shows a shape's height. A hinge's height is its slope."""
    low, high = shape.walls[0].tolist()
    if shape.kind.startswith("tower"):
        return (max(low, window[0]) + min(high, window[1])) / 2, shape.height
    run = (window[1] - max(low, window[0])) / 2
    return window[1] - run, shape.height * (run if shape.kind == "hinge" else 1)


def curve_handles(shape: TowerShape, ranges: Domain, pixel: Floats) -> Iterator[Handle]:
    (low, high), (x, top) = shape.walls[0].tolist(), top_point(shape, ranges[0])
    if (high < ranges[0][0] and low < high) or low >= ranges[0][1]:
        return
    yield _handle(shape, (x, top), "y", "height", rate=1 / (x - low) if shape.kind == "hinge" else 1)
    if low == high:
        yield _handle(shape, (low, top / 2 if shape.kind == "step" else 0), "x", "position", [[1, 1]])
        return
    y = top - np.copysign(max(abs(top) / 2, MIN_SPACING * pixel[1]), top)
    yield _handle(shape, (x, y), "both", "position", [[1, 1]])
    yield from _width_handles(shape, np.array([x, y]), 0, pixel)


def map_handles(context: PlotContext, side: int, span: float) -> tuple[Handle, ...]:
    """The handles on a map `side` pixels wide. A drag up the whole map raises a height by `span`."""
    window = context.scene.window
    pixel = np.ptp(window, axis=1) / side
    return tuple(handle for shape in shapes(context) for handle in wall_handles(shape, window, pixel, span))


def wall_handles(shape: TowerShape, ranges: Domain, pixel: Floats, span: float) -> Iterator[Handle]:
    window = np.array(ranges)
    box = np.where(np.isnan(shape.walls), window, shape.walls)
    if (box[:, 1] < window[:, 0]).any() or (box[:, 0] > window[:, 1]).any():
        return
    box = box.clip(window[:, :1], window[:, 1:])
    middle, walled = box.mean(axis=1), np.isfinite(shape.walls)
    yield _handle(shape, middle, "both", "position", walled.tolist())
    for axis in np.flatnonzero(shape.walls[:, 0] < shape.walls[:, 1]).tolist():
        yield from _width_handles(shape, middle, axis, pixel)
    reach = np.maximum(np.where(walled[:, 0], box[:, 1] - middle, 0), MIN_SPACING * pixel) + 4 * pixel
    corner = np.where(middle + reach < window[:, 1], middle + reach, middle - reach).clip(*window.T)
    yield _handle(shape, corner, "y", "height", rate=span / (ranges[1][1] - ranges[1][0]))


def _width_handles(shape: TowerShape, middle: Floats, axis: int, pixel: Floats) -> Iterator[Handle]:
    for side, way in enumerate((-1, 1)):
        at, moves = middle.copy(), np.zeros_like(shape.walls)
        at[axis] += way * max(way * (shape.walls[axis, side] - at[axis]), MIN_SPACING * pixel[axis])
        moves[axis, side] = 1
        yield _handle(shape, at, "y" if axis else "x", "width", moves)


def _handle(
    shape: TowerShape, at: Point | Floats, way: DragAxes, name: str, moves: object = 0, rate: float = 0
) -> Handle:
    place = float(at[0]), float(at[1])
    return Handle(place, way, name, partial(_drag_shape, shape, place, np.array(moves, float), rate))


def _drag_shape(
    shape: TowerShape, start: Point, moves: Floats, rate: float, scene: Scene, to: Point
) -> Scene:
    """Applies a drag. `moves` is 1 for each wall that follows it, and `rate` the height per unit upward."""
    moves = np.broadcast_to(moves, shape.walls.shape)
    shifts = np.zeros(moves.shape)
    for axis, ((low, high), (first, second)) in enumerate(zip(shape.walls, moves, strict=True)):
        if first or second:
            before, after = (-np.inf, np.inf) if shape.room is None else shape.room[axis]
            least = before - low if first else low - high
            most = after - high if second else high - low
            shift = np.clip(to[axis] - start[axis], least * (1 - THINNEST), most * (1 - THINNEST))
            shifts[axis] = shift * moves[axis]
    return shape.edit(scene, shifts, rate * (to[1] - start[1]))


def handle_marks(handles: list[Handle], places: Floats, colour: str, paper: str) -> list[Mark]:
    """Draws handles in pixels: a disc for a place, a ring to add, a square for a width, or a diamond."""
    diamond = np.array([[-1, 0], [0, -1], [1, 0], [0, 1], [-1, 0]])
    outlines = {
        "width": 3.5 * SQUARE,
        "angle": 6.5 * diamond,
        "height": 5.5 * diamond,
        "allowed error": 5.5 * diamond,
    }
    marks: list[Mark] = []
    for handle, at in zip(handles, places, strict=True):
        if handle.adds:
            marks += [Points(at[None], colour, 8), Points(at[None], paper, 5)]
        elif (outline := outlines.get(handle.name)) is None:
            marks += [Points(at[None], paper, 13), Points(at[None], colour, 10)]
        else:
            marks += [Polygons((at + outline)[None], paper), Curve(at + outline, colour, 1.8)]
    return marks
