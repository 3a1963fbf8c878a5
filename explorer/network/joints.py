"""A piecewise-linear network on a fine grid: along each row, it is straight between its joints."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.plan import Stage

STRAIGHT = {"identity", "relu", "leaky_relu"}
BATCH = 1 << 20
"""Units times points of the grid."""
LEAST_WORK = 1_000_000
"""Units times points."""


def between_joints(stages: list[Stage], axes: Sequence[Floats], columns: int) -> Floats | None:
    """Shape (len(x), len(y), columns), or None where joints are too many to pay.

    The first stage must be the two inputs that run along the axes.
    """
    units, (xs, ys) = sum(len(stage.units) for stage in stages), axes
    if units * len(xs) * len(ys) < LEAST_WORK or len(ys) < 64:
        return None
    if any(stage.sums or stage.lift or stage.activation.name not in STRAIGHT for stage in stages):
        return None
    result, step = np.empty((len(xs), len(ys), columns)), max(1, BATCH // (units * len(ys)))
    for first in range(0, len(xs), step):
        x = xs[first : first + step]
        row: Ints = np.arange(len(x)).repeat(2)
        y = np.tile([ys.min(), ys.max()], len(x))
        for depth, stage in enumerate(stages):
            if stage.activation.name != "identity":
                z = stage.total(_values(stages[:depth], x[row], y), len(y))
                row, y = _with_zeros(z, row, y)
                if 3 * len(y) > len(x) * len(ys):
                    return None
        values, bounds = _values(stages, x[row], y), row.searchsorted(np.arange(len(x) + 1)).tolist()
        for stage in stages:
            for column, unit in zip(stage.columns, stage.rows, strict=True):
                out, height = result[first : first + step, :, column], values[stage.id][unit]
                out[:] = [np.interp(ys, y[a:b], height[a:b]) for a, b in pairwise(bounds)]
    return result if np.isfinite(result).all() else None


def _values(stages: list[Stage], x: Floats, y: Floats) -> dict[int, Floats]:
    values = {stages[0].id: np.array([x, y])}
    for stage in stages[1:]:
        values[stage.id] = stage.activation.overwrite(stage.total(values, len(x)))
    return values


def _with_zeros(z: Floats, row: Ints, y: Floats) -> tuple[Ints, Floats]:
    """These points, in order, and those between them at which a unit's z is zero. z is (units, points)."""
    above = z > 0
    turns = above[:, 1:] != above[:, :-1]
    turns &= row[1:] == row[:-1]
    unit, k = np.divmod(np.flatnonzero(turns), len(y) - 1)
    part = z[unit, k] / (z[unit, k] - z[unit, k + 1])
    zeros = (y[k] + part * (y[k + 1] - y[k])).clip(y[k], y[k + 1])
    order = np.argsort(np.concatenate([np.arange(len(y)), k + 0.25 + part / 2]))
    return np.concatenate([row, row[k]])[order], np.concatenate([y, zeros])[order]
