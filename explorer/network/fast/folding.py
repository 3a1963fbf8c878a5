"""A ReLU network on a fine grid, a small tile at a time: within a tile, few of its units switch.

A unit is linear as it is at the middle of the tile, plus a hinge max(0, ±z) if it switches there. So every
sum is a combination of a short basis: 1, the coordinates, and the hinges so far. The layers act on its
coefficients, bounds on the basis tell which units may switch, and only their hinges are found at each point.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import Activation
from explorer.network.fast.plan import Stage
from explorer.network.fast.steps import GridPlane
from explorer.threads import map_threaded, slices

TILE = 256
"""Points."""
BATCH = 1 << 22
"""Units times points."""
LEAST_WORK = 2_000_000
"""Likewise."""
UNIT_COST = 20
"""The time that a unit takes at a point, in steps of a matrix product."""


class _Folded(NamedTuple):
    """The units of a stage in each tile."""

    linear: Floats
    """Their coefficients in the basis before them: shape (tiles, basis, units)."""
    switching: Ints
    """Those whose hinges come next in the basis: shape (tiles, hinges)."""
    bend: float


def by_tiles(
    stages: list[Stage], plane: GridPlane, axes: Sequence[Floats], finish: Callable[..., None]
) -> Floats | None:
    """Shape (len(axes[0]), …, columns), or None for another kind of network.

    The first stage must be inputs. `finish(stages, sums, out)` evaluates the stages that are not folded,
    given what the others add to their sums.
    """
    units, shape = sum(len(stage.units) for stage in stages), [len(axis) for axis in axes]
    if units * prod(shape) < LEAST_WORK or len(stages) < 3 or len(stages[0].rows) or not _folds(stages[1]):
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
        finish(*_fold(stages, plane, tiles), out[batch].reshape(-1, columns))

    map_threaded(evaluate, slices(len(out), BATCH // (units * prod(sides))))
    grid = out.reshape(*counts, *sides, columns)
    grid = grid.swapaxes(1, len(axes)).reshape(*(run.size for run in runs), columns)
    return grid[*map(slice, shape)] if np.isfinite(out).all() else None


def _folds(stage: Stage) -> bool:
    return stage.activation.spec.straight and not len(stage.rows)


def _fold(
    stages: list[Stage], plane: GridPlane, tiles: list[Floats]
) -> tuple[list[Stage], dict[int, Floats]]:
    """The stages that are left, and their sums from the others: shape (units, tiles · points).

    `tiles` has the coordinates along each axis, shaped (tiles, side).
    """
    count, axes, points = len(tiles[0]), len(tiles), prod(own.shape[1] for own in tiles)
    middle = np.array([own[:, own.shape[1] // 2] for own in tiles])
    offsets = [own - centre[:, None] for own, centre in zip(tiles, middle, strict=True)]
    along = np.equal.outer(plane.varying, stages[0].units)
    inputs = np.empty((count, 1 + axes, along.shape[1]))
    inputs[:, 0], inputs[:, 1:] = plane.origin[stages[0].units] + middle.T @ along, along
    folded = {stages[0].id: _Folded(inputs, np.empty((count, 0), int), 0)}
    # Each member of the basis lies within centre ± radius: shape (tiles, 1, basis).
    centre, radius = np.zeros((2, count, 1, 1 + axes))
    centre[..., 0], radius[:, 0, 1:] = 1, np.transpose([np.abs(own).max(axis=1) for own in offsets])
    hinges, rest = list[Floats](), list[Stage]()
    for stage in stages[1:]:
        size, units = centre.shape[2], len(stage.units)
        if rest or not _folds(stage):
            rest.append(stage)
            continue
        z = _coefficients(stage, folded, count, size)
        z[:, 0] += stage.bias
        on, left = z[:, :1] > 0, stage.activation.left_slope
        sign = np.where(on, -1.0, 1.0)
        top = (sign * (centre @ z) + radius @ np.abs(z))[:, 0]
        # Every tile takes as many hinges as the one that needs most. The spare ones are zero.
        most = units - int((top <= 0).sum(axis=1).min()) if left != 1 else 0
        fed = sum(len(later.units) for later in stages if stage.id in dict(later.feeds))
        if fed * (units * size / points + size + most - units) > (units - most) * (size + UNIT_COST):
            rest.append(stage)
            continue
        tile, switching = np.arange(count)[:, None], np.argsort(top <= 0, axis=1, kind="stable")[:, :most]
        hinges.append(z[tile, :, switching] * sign[tile, 0, switching, None])
        half = np.maximum(top[tile, switching], 0)[:, None] / 2
        centre, radius = np.concatenate([centre, half], 2), np.concatenate([radius, half], 2)
        z *= np.where(on, 1, left)
        folded[stage.id] = _Folded(z, switching, 1 - left)
    basis, sums = _basis(offsets, hinges, centre.shape[2]), dict[int, Floats]()
    for stage in rest:
        if any(source in folded for source, _ in stage.feeds):
            z = np.empty((len(stage.units), count, points))
            np.matmul(_coefficients(stage, folded, *basis.shape[:2]).mT, basis, out=z.swapaxes(0, 1))
            sums[stage.id] = z.reshape(len(z), -1)
    return [replace(s, feeds=[feed for feed in s.feeds if feed[0] not in folded]) for s in rest], sums


def _coefficients(stage: Stage, folded: dict[int, _Folded], count: int, size: int) -> Floats:
    """Of what the folded stages add to this one's sums: shape (tiles, basis, units)."""
    z = np.zeros((count, size, len(stage.units)))
    for source, weights in stage.feeds:
        if source in folded:
            linear, switching, bend = folded[source]
            before = linear.shape[1]
            z[:, :before] += (linear.reshape(count * before, -1) @ weights.T).reshape(count, before, -1)
            z[:, before : before + switching.shape[1]] += weights.T[switching] * bend
    return z


def _basis(offsets: list[Floats], hinges: list[Floats], size: int) -> Floats:
    """At every point: shape (tiles, basis, points)."""
    count, sides = len(offsets[0]), [own.shape[1] for own in offsets]
    basis = np.empty((size, count, *sides))
    basis[0] = 1
    for d, own in enumerate(offsets):
        basis[1 + d] = own.reshape(count, *(side if k == d else 1 for k, side in enumerate(sides)))
    basis = basis.reshape(size, count, -1)
    for own in hinges:
        _, new, before = own.shape
        z = basis[before : before + new]
        np.matmul(own, basis[:before].swapaxes(0, 1), out=z.swapaxes(0, 1))
        Activation("relu").overwrite(z.reshape(new, basis[0].size))
    return basis.swapaxes(0, 1)
