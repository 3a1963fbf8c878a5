"""A ReLU network on a fine grid, a small tile at a time: within a tile, few of its units switch.

A unit is linear as it is at the middle of the tile, plus a hinge max(0, ±z) if it switches there. So every
sum is a combination of a short basis: 1, the coordinates, and the hinges so far. The layers act on its
coefficients, bounds on the basis tell which units may switch, and only their hinges are found at each point.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from math import prod
from operator import iadd
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import Activation
from explorer.network.fast.plan import Stage
from explorer.network.fast.steps import GridPlane
from explorer.threads import map_threaded, slices

TILE = 256
"""Points."""
BATCH = 1 << 23
"""Units times points."""
CHUNK = 1 << 17
"""How many values of the basis are held at once."""
RELU = Activation("relu")
UNIT_COST = 20
"""The time that a unit takes at a point, in steps of a matrix product."""
LEAST_WORK = 60_000_000
"""The plain way's time, in those steps."""


class _Folded(NamedTuple):
    """The units of a stage in each tile."""

    linear: Floats
    """Their coefficients in the basis before them: shape (tiles, basis, units)."""
    switching: Ints
    """Those whose hinges come next in the basis: shape (tiles, hinges)."""
    bend: float


class _Hinges(NamedTuple):
    z: Floats
    """The coefficients of their ±z: shape (tiles, hinges, basis)."""
    counts: Ints
    """How many of them each tile needs. The others are zero throughout it."""


def by_tiles(
    stages: list[Stage], plane: GridPlane, axes: Sequence[Floats], finish: Callable[..., None]
) -> Floats | None:
    """Shape (len(axes[0]), …, columns), or None for another kind of network.

    The first stage must be inputs. `finish(stages, sums, out)` evaluates the stages that are not folded,
    given what the others add to their sums.
    """
    units, shape = sum(len(stage.units) for stage in stages), [len(axis) for axis in axes]
    work = UNIT_COST * units + sum(weights.size for stage in stages for _, weights in stage.feeds)
    if work * prod(shape) < LEAST_WORK or len(stages) < 3 or len(stages[0].rows) or not _folds(stages[1]):
        return None
    for stage in stages:
        dense = all(isinstance(weights, np.ndarray) for _, weights in stage.feeds)
        # Rounding must not move a threshold unit off z = 0.
        if stage.sums or stage.lift or stage.activation.name == "step" or not dense:
            return None
    # The last tiles are filled up with copies of the last sample.
    counts = [-(-n // round(TILE ** (1 / len(axes)))) for n in shape]
    sides = [-(-n // count) for n, count in zip(shape, counts, strict=True)]
    runs = [
        axis.take(np.arange(count * side).reshape(count, side), mode="clip")
        for axis, count, side in zip(axes, counts, sides, strict=True)
    ]
    places, columns = np.indices(counts).reshape(len(axes), -1), sum(len(stage.rows) for stage in stages)
    out = np.empty((prod(counts), prod(sides), columns))

    def evaluate(batch: slice) -> None:
        tiles = [run[place] for run, place in zip(runs, places[:, batch], strict=True)]
        middles = np.transpose([own[:, own.shape[1] // 2] for own in tiles])
        offsets = [own - middles[:, d, None] for d, own in enumerate(tiles)]
        finish(*_fold(stages, plane, middles, offsets), out[batch].reshape(-1, columns))

    map_threaded(evaluate, slices(len(out), BATCH // (units * prod(sides))))
    grid = out.reshape(*counts, *sides, columns)
    grid = grid.swapaxes(1, len(axes)).reshape(*(run.size for run in runs), columns)
    return grid[*map(slice, shape)] if np.isfinite(out).all() else None


def _folds(stage: Stage) -> bool:
    return stage.activation.spec.straight and not len(stage.rows)


def _fold(
    stages: list[Stage], plane: GridPlane, middles: Floats, offsets: list[Floats]
) -> tuple[list[Stage], dict[int, Floats]]:
    """The stages that are left, and their sums from the others: shape (units, tiles · points).

    `middles` has shape (tiles, axes). `offsets` has the samples' places from there, shaped (tiles, side).
    """
    (count, axes), points = middles.shape, prod(own.shape[1] for own in offsets)
    along = np.equal.outer(plane.varying, stages[0].units)
    inputs = np.empty((count, 1 + axes, along.shape[1]))
    inputs[:, 0], inputs[:, 1:] = plane.origin[stages[0].units] + middles @ along, along
    folded = {stages[0].id: _Folded(inputs, np.empty((count, 0), int), 0)}
    # Each member of the basis lies within centre ± radius: shape (tiles, 1, basis).
    centre, radius = np.zeros((2, count, 1, 1 + axes))
    centre[..., 0], radius[:, 0, 1:] = 1, np.transpose([np.abs(own).max(axis=1) for own in offsets])
    hinges, rest, tile = list[_Hinges](), list[Stage](), np.arange(count)[:, None]
    for stage in stages[1:]:
        size, units = centre.shape[2], len(stage.units)
        if rest or not _folds(stage):
            rest.append(stage)
            continue
        z = _coefficients(stage, folded, count, size)
        z[:, 0] += stage.bias
        on, left = z[:, 0] > 0, stage.activation.left_slope
        sign = 1 - 2.0 * on
        top = sign * (centre @ z)[:, 0] + (radius @ np.abs(z))[:, 0]
        steady = (top <= 0) | (left == 1)
        counts = units - np.count_nonzero(steady, axis=1)
        most, fed = counts.max(), sum(len(later.units) for later in stages if stage.id in dict(later.feeds))
        if fed * (units * size / points + size + most - units) > (units - most) * (size + UNIT_COST):
            rest.append(stage)
            continue
        switching = np.argsort(steady, axis=1, kind="stable")[:, :most]
        hinges.append(_Hinges(z[tile, :, switching] * sign[tile, switching, None], counts))
        half = top[tile, switching].clip(0, np.inf)[:, None] / 2
        centre, radius = np.concatenate([centre, half], 2), np.concatenate([radius, half], 2)
        z *= (left + (1 - left) * on)[:, None]
        folded[stage.id] = _Folded(z, switching, 1 - left)
    ends = [stage for stage in rest if any(source in folded for source, _ in stage.feeds)]
    weights = [_coefficients(stage, folded, count, centre.shape[2]).mT for stage in ends]
    sums = {stage.id: own for stage, own in zip(ends, _at_points(offsets, hinges, weights), strict=True)}
    return [replace(s, feeds=[feed for feed in s.feeds if feed[0] not in folded]) for s in rest], sums


def _coefficients(stage: Stage, folded: dict[int, _Folded], count: int, size: int) -> Floats:
    """Of what the folded stages add to this one's sums: shape (tiles, basis, units)."""
    terms = []
    for source, weights in stage.feeds:
        if source in folded:
            linear, switching, bend = folded[source]
            before = linear.shape[1]
            passed = (linear.reshape(count * before, -1) @ weights.T).reshape(count, before, -1)
            later = np.zeros((count, size - before - switching.shape[1], len(weights)))
            terms.append(np.hstack([passed, (weights.T * bend).take(switching, axis=0), later]))
    return reduce(iadd, terms) if terms else np.zeros((count, size, len(stage.units)))


def _at_points(offsets: list[Floats], hinges: list[_Hinges], weights: list[Floats]) -> list[Floats]:
    """Combinations of the basis: shapes (tiles, units, basis) → (units, tiles · points)."""
    count, sides = len(offsets[0]), [own.shape[1] for own in offsets]
    sums = [np.empty((own.shape[1], count, prod(sides))) for own in weights]
    sizes = sum((own.counts for own in hinges), np.full(count, 1 + len(sides)))
    # Tiles with about as many hinges go together, since each gets as many as the busiest.
    for tiles in np.array_split(np.argsort(sizes), min(count, 1 + sizes.sum() * prod(sides) // CHUNK)):
        most = [own.counts[tiles].max() for own in hinges]
        grids = np.empty((1 + len(sides) + sum(most), len(tiles), *sides))
        grids[0] = 1
        for d, own in enumerate(offsets):
            grids[1 + d] = own[tiles].reshape(-1, *(side if k == d else 1 for k, side in enumerate(sides)))
        basis, kept = grids.reshape(len(grids), len(tiles), -1).swapaxes(0, 1), [*range(1 + len(sides))]
        for (z, _), new in zip(hinges, most, strict=True):
            rows = slice(len(kept), len(kept) + new)
            np.matmul(z[tiles, :new].take(kept, axis=2), basis[:, : len(kept)], out=basis[:, rows])
            RELU.overwrite(grids.reshape(len(grids), -1)[rows])
            kept += range(z.shape[2], z.shape[2] + new)
        for out, own in zip(sums, weights, strict=True):
            out[:, tiles] = (own[tiles].take(kept, axis=2) @ basis).swapaxes(0, 1)
    return [own.reshape(len(own), -1) for own in sums]
