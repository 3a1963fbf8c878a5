"""A piecewise-linear network on a fine grid: along each row, it is straight between its joints."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import IDENTITY
from explorer.network.fast.plan import MOST_SUMS, Stage
from explorer.network.groups import dense

BATCH = 1 << 22
"""Units times points of the grid."""
LEAST_WORK = 1_000_000
"""Units times points."""


def between_joints(stages: list[Stage], axes: Sequence[Floats]) -> Floats | None:
    """Shape (len(x), len(y), columns), or None where joints are too many to pay.

    The first stage must be the two inputs that run along the axes. A curved last stage, such as a softmax,
    is applied to its sums afterwards.
    """
    units, (xs, ys), last = sum(len(stage.units) for stage in stages), axes, stages[-1]
    if units * len(xs) * len(ys) < LEAST_WORK or len(ys) < 64 or last.activation.name == "step":
        return None
    if any(stage.sums or stage.lift for stage in stages) or len(last.units) > MOST_SUMS:
        return None
    if any(not stage.activation.spec.straight or len(stage.rows) for stage in stages[:-1]):
        return None
    if (ys[1:] < ys[:-1]).any():
        ascending = between_joints(stages, [xs, np.sort(ys)])
        return None if ascending is None else ascending[:, ys.argsort().argsort()]
    stages = [*stages[:-1], replace(last, activation=IDENTITY)]
    sums, step = np.empty((len(last.units), len(xs), len(ys))), max(1, BATCH // (units * len(ys)))
    for first in range(0, len(xs), step):
        x = xs[first : first + step]
        if not (found := _joints(stages, x, ys)):
            return None
        _fill(sums[:, first : first + step], ys, *found)
    if not np.isfinite(sums).all():
        return None
    return np.moveaxis(last.activation.overwrite(sums)[last.rows], 0, -1)


def _fill(out: Floats, ys: Floats, row: Ints, y: Floats, heights: Floats) -> None:
    """Straight lines from joint to joint, into shape (units, rows, len(ys))."""
    counts = np.diff(row * len(ys) + ys.searchsorted(y), append=out[0].size)
    ahead = ys - y.repeat(counts).reshape(out[0].shape)
    widths = np.diff(y)
    slopes = np.zeros_like(heights)
    np.divide(np.diff(heights), widths, out=slopes[:, :-1], where=widths > 0)
    np.multiply(slopes.repeat(counts, axis=1).reshape(out.shape), ahead, out=out)
    out += heights.repeat(counts, axis=1).reshape(out.shape)


def _joints(stages: list[Stage], x: Floats, ys: Floats) -> tuple[Ints, Floats, Floats] | None:
    """The row and the y of each joint and each end, in order, and the last stage's sums there."""
    row: Ints = np.arange(len(x)).repeat(2)
    y, last = np.tile([ys.min(), ys.max()], len(x)), stages[-1]
    for depth, stage in enumerate(stages):
        if stage.activation.name == "identity":
            continue
        values = _values(stages[:depth], x[row], y)
        z = stage.total(values, len(y))
        unit, k, part, rise = _zeros(z, row)
        if 3 * (len(y) + len(k)) > len(x) * len(ys):
            return None
        count, zeros = len(y), (y[k] + part * (y[k + 1] - y[k])).clip(y[k], y[k + 1])
        copies, new = 1 + np.bincount(k, minlength=count), k + np.arange(1, len(k) + 1)
        row, y = row.repeat(copies), y.repeat(copies)
        y[new] = zeros
        if stage is stages[-2]:
            values[stage.id] = stage.activation.overwrite(z)
            ends, weights = last.total(values, count), dict(last.feeds)[stage.id][:, unit]
            turn = 1 - stage.activation.left_slope
            bends = dense(weights) * (turn * abs(rise))
            # Bends far greater than the result would drown it in the rounding of their running sums.
            if (abs(bends).sum(axis=1) <= 1e7 * np.ptp(ends, axis=1)).all():
                heights = ends.repeat(copies, axis=1)
                heights[:, new] = _under_chords(ends, k, part, bends)
                return row, y, heights
    return row, y, _values(stages, x[row], y)[last.id]


def _values(stages: list[Stage], x: Floats, y: Floats) -> dict[int, Floats]:
    values = {stages[0].id: np.array([x, y])}
    for stage in stages[1:]:
        values[stage.id] = stage.activation.overwrite(stage.total(values, len(x)))
    return values


def _zeros(z: Floats, row: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """Where z, shaped (units, points), crosses zero between a point k and the next of its row.

    In order of place: the unit, k, the part of the way, and by how much z rises over the whole way.
    """
    above = z > 0
    turns = above[:, 1:] != above[:, :-1]
    turns &= row[1:] == row[:-1]
    unit, k = np.divmod(np.flatnonzero(turns), len(row) - 1)
    start = z[unit, k]
    rise = z[unit, k + 1] - start
    part = -start / rise
    order = np.argsort(part)
    order = order[np.argsort(k[order].astype(np.min_scalar_type(len(row))), kind="stable")]
    return unit[order], k[order], part[order], rise[order]


def _under_chords(ends: Floats, k: Ints, t: Floats, bends: Floats) -> Floats:
    """The heights at the last layer's joints, without a pass over its units.

    Between two points, a joint at s lowers the chord at t by bend · min(s, t) · (1 − max(s, t)).
    """
    terms = np.zeros((2, len(ends), len(k) + 1))
    left, right = terms
    left[:, 1:], right[:, 1:] = bends * t, bends * (1 - t)
    np.cumsum(terms, axis=2, out=terms)
    counts = np.bincount(k)
    stop = counts.cumsum()[k]
    before, after = left[:, 1:] - left[:, stop - counts[k]], right[:, stop] - right[:, 1:]
    return (1 - t) * (ends[:, k] - before) + t * (ends[:, k + 1] - after)
