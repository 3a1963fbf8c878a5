"""Runs a plan: the fast sums a block of the grid at a time, and the other units in cache-sized chunks."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import prod

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.fast.crossings import TableSum
from explorer.network.fast.folding import by_tiles
from explorer.network.fast.plan import Stage, plan
from explorer.network.fast.pyramids import PyramidSum
from explorer.network.fast.smooth import interpolated
from explorer.network.fast.steps import GridPlane
from explorer.network.groups import Group
from explorer.threads import map_threaded, slices

BLOCK = 1 << 20
"""How many values of the grid are held at once, besides the result."""
CHUNK = 1 << 18
"""How many values of units are held at once, if that leaves a fair number of points."""
BUFFER = 1024
"""NumPy copies a broadcast operand if its rows are shorter than the buffer. `errstate` restores the size."""
DIAGONAL = 256
"""How many scattered points are picked from one grid."""
MOST_TABLE_COST = 1500
"""Below this cost, a table is quicker at the points themselves than on such grids."""
MANY_UNITS = 3000, 500
"""From this many, scattered points are worth a fast path: with two inputs, and with more."""
HUGE = 200_000
"""From this many, even one point is, since a value for each unit takes so much memory."""
MOST_SCATTERED = 16
"""Inputs. No towers are built for more."""
FEW_COLUMNS = 16
MANY_POINTS = 512
MOST_AXES = 63
"""An array has at most 64 dimensions. With more inputs, the held ones get none."""


@np.errstate(all="ignore")
def on_grid(groups: Sequence[Group], neurons: Ints, axes: list[Floats], activated: bool = True) -> Floats:
    """Shape (len(axes[0]), …, len(neurons))."""
    np.setbufsize(BUFFER)
    shape = [len(axis) for axis in axes]
    varying = [d for d, size in enumerate(shape) if size != 1]
    if not varying and activated and len(axes) > 1 and _is_worth_reading(groups, len(axes), 1):
        return at_points(groups, neurons, np.transpose(axes)).reshape(*shape, len(neurons))
    origin = np.array([axis[0] if len(axis) == 1 else 0.0 for axis in axes])
    fast = len(varying) in (1, 2) or (
        len(varying) > 2 and _is_worth_reading(groups, len(varying), prod(shape))
    )
    plane = GridPlane(groups[0], varying, origin)
    stages = plan(groups, neurons, plane if fast else None)
    lines = [axes[d] for d in varying] + [np.zeros(1)] * (2 - len(varying))
    inputs = _inputs(groups, stages)
    room = BLOCK // max(1, len(inputs) // 2, _summed_units(stages))

    def evaluate(lines: list[Floats]) -> Floats:
        result = np.empty((*map(len, lines), len(neurons)))
        for block in _blocks(result.shape[:-1], room):
            part = [line[piece] for line, piece in zip(lines, block, strict=True)]
            out = result[block]
            points = np.empty((len(inputs), *out.shape[:-1]))
            coordinates = {d: part[k].reshape(-1, *[1] * (len(part) - k - 1)) for k, d in enumerate(varying)}
            for row, index in enumerate(inputs.tolist()):
                points[row] = coordinates.get(index, origin[index])
            count = prod(out.shape[:-1])
            sums = {stage.id: _fast_sums(stage, part).reshape(-1, count) for stage in stages if stage.sums}
            if any(stage.scattered for stage in stages):
                sums = _sums_at(stages, np.reshape(np.meshgrid(*part, indexing="ij"), (-1, count)))
            sums[groups[0].id] = points.reshape(-1, count)
            _plain(stages, sums, out.reshape(count, -1), activated)
        return result

    result = None
    if 0 < len(neurons) <= FEW_COLUMNS:
        result = interpolated(stages, lines, evaluate)
    if result is None and len(varying) in (1, 2) and len(inputs):
        result = by_tiles(stages, plane, lines[: len(varying)], partial(_plain, activated=activated))
    shape = shape if len(shape) <= MOST_AXES else [shape[d] for d in varying]
    return (evaluate(lines) if result is None else result).reshape(*shape, len(neurons))


@np.errstate(all="ignore")
def at_points(groups: Sequence[Group], neurons: Ints, points: Floats) -> Floats:
    """Shape (n, inputs) → (n, len(neurons))."""
    n, inputs = points.shape
    if inputs == 1:
        return on_grid(groups, neurons, [points[:, 0]])
    stages = _plan_scattered(groups, neurons, n)
    result, needed = np.empty((n, len(neurons))), _inputs(groups, stages)
    rows = BLOCK // max(1, inputs, _summed_units(stages))
    for start in range(0, n, rows):
        part = points[start : start + rows].T
        _plain(stages, _sums_at(stages, part) | {groups[0].id: part[needed]}, result[start : start + rows])
    return result


@np.errstate(all="ignore")
def point_cost(groups: Sequence[Group], neurons: Ints) -> float:
    """About how many units' worth of work each of many scattered points takes, with three inputs or more."""
    stages = _plan_scattered(groups, neurons, MANY_POINTS)
    return sum(len(stage.units) + sum(part.cost for part in stage.scattered) for stage in stages)


@np.errstate(all="ignore")
def has_pyramids(groups: Sequence[Group], neurons: Ints) -> bool:
    """Whether it is a large network of two inputs whose ReLUs are summed only where they are on."""
    if groups[0].size != 2 or not any(group.activation.name == "relu" for group in groups[2:]):
        return False
    stages = _plan_scattered(groups, neurons, MANY_POINTS)
    return any(isinstance(part, PyramidSum) for stage in stages for part in stage.sums)


def _plan_scattered(groups: Sequence[Group], neurons: Ints, points: int) -> list[Stage]:
    inputs = groups[0].size
    space = GridPlane(groups[0], list(range(inputs)), np.zeros(inputs))
    return plan(groups, neurons, space if _is_worth_reading(groups, inputs, points) else None)


def _is_worth_reading(groups: Sequence[Group], inputs: int, points: int) -> bool:
    """Whether to look for fast sums, for points that are scattered along so many inputs."""
    units = sum(group.size for group in groups if not group.activation.curve)  # curves gain nothing from it
    return 2 <= inputs <= MOST_SCATTERED and (points >= 32 or units > HUGE) and units > MANY_UNITS[inputs > 2]


def _summed_units(stages: list[Stage]) -> int:
    return sum(len(stage.units) for stage in stages if stage.sums or stage.scattered)


def _sums_at(stages: list[Stage], points: Floats) -> dict[int, Floats]:
    """The fast sums of each stage that has any, at points of shape (inputs, n)."""
    if len(points) == 2:
        return {stage.id: _scattered_sums(stage, points) for stage in stages if stage.sums}
    return {s.id: np.sum([part.at(points) for part in s.scattered], axis=0) for s in stages if s.scattered}


def _inputs(groups: Sequence[Group], stages: list[Stage]) -> Ints:
    return stages[0].units if stages and stages[0].id == groups[0].id else np.empty(0, int)


def _blocks(shape: tuple[int, ...], room: int) -> list[tuple[slice, ...]]:
    """Pieces of the grid with at most `room` points, each unbroken in memory."""
    steps = [max(1, room // max(1, prod(shape[d + 1 :]))) for d in range(len(shape))]
    pieces = [[slice(i, i + step) for i in range(0, n, step)] for n, step in zip(shape, steps, strict=True)]
    return list(product(*pieces))


def _fast_sums(stage: Stage, axes: Sequence[Floats]) -> Floats:
    """On two axes in any order: shape (units, len(x), len(y))."""
    for d, axis in enumerate(axes):
        if (axis[1:] < axis[:-1]).any():
            ascending, back = np.unique(axis, return_inverse=True)
            return _fast_sums(stage, [*axes[:d], ascending, *axes[d + 1 :]]).take(back, axis=d + 1)
    first, *others = (part.on_grid(axes) for part in stage.sums)
    return np.broadcast_to(sum(others, first), (len(stage.units), *map(len, axes)))


def _scattered_sums(stage: Stage, points: Floats) -> Floats:
    """At points of shape (2, n), most often picked from the grids that their coordinates span."""
    if len(stage.sums) == 1 and isinstance(stage.sums[0], PyramidSum):
        return stage.sums[0].at(points)
    (xs, i), (ys, j) = (np.unique(row, return_inverse=True) for row in points)
    if len(xs) * len(ys) <= max(DIAGONAL**2, min(64 * len(i), 4 * BLOCK // len(stage.units))):
        return _fast_sums(stage, [xs, ys])[:, i, j]
    match stage.sums:
        case [TableSum(table)] if len(table.biases) == 1 and table.cost < MOST_TABLE_COST:
            return table.at(points)
    total = np.empty((len(stage.units), len(i)))
    for half in np.array_split(np.argsort(i if len(xs) > len(ys) else j), 2):
        total[:, half] = _scattered_sums(stage, points[:, half])
    return total


def _plain(stages: list[Stage], sums: dict[int, Floats], out: Floats, activated: bool = True) -> None:
    """Every unit of the stages at every point. Values are shaped (units, points), and `out` the other way.

    `sums` has what is known of each stage's sums: the fast ones, or the coordinates for the inputs.
    """

    def evaluate(chunk: slice) -> None:
        values = dict[int, Floats]()
        for stage in stages:
            known = sums[stage.id][:, chunk] if stage.id in sums else None
            z = stage.total(values, len(out[chunk]), known)
            if len(stage.rows) and not activated:
                out[chunk, stage.columns] = z[stage.rows].T
            z = values[stage.id] = stage.activation.overwrite(z)
            if len(stage.rows) and activated:
                out[chunk, stage.columns] = z[stage.rows].T

    units = 1 + sum(len(stage.units) for stage in stages)
    weights = sum(own.size for stage in stages for _, own in stage.feeds)
    # Little work is done before another thread has woken, and shared work needs longer calls.
    shared = len(out) * (units + weights / 10) > 8 * CHUNK
    # Many small stages need longer chunks, to outweigh the cost of calling each.
    count = max((2 * CHUNK if shared else CHUNK) // units, min(max(64, 16 * len(stages)), 4 * BLOCK // units))
    map_threaded(evaluate, slices(len(out), count), count * units / len(stages) if shared and stages else 0)
