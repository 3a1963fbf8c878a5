"""Proves that a target stays near one height on each of many boxes."""

import numpy as np

from explorer.arrays import Bools, Floats, Ints
from explorer.targets.target import Continuum

HALVINGS = 8
"""How often a box is halved for a tighter enclosure, before it counts as too large."""
CHUNK = 8192


def stays_within(
    target: Continuum, low: Floats, high: Floats, heights: Floats, error: float
) -> tuple[Bools, Ints]:
    """Whether |f − height| ≤ error is proven on each box, and the axis along which f may rise most."""
    proven, steepest = np.ones(len(low), bool), np.zeros(len(low), int)
    for start in range(0, len(low), CHUNK):
        owner = np.arange(start, min(start + CHUNK, len(low)))
        a, b = low[owner], high[owner]
        for depth in range(HALVINGS + 1):
            bound, seen, rise = _distance(target, a, b, heights[owner])
            # Slopes without a bound say nothing of the axis, so then the axes take turns.
            turn = (b - a) / np.ptp([low.min(axis=0), high.max(axis=0)], axis=0)
            axis = np.where(np.isfinite(rise).any(axis=1, keepdims=True), rise, turn).argmax(axis=1)
            if not depth:
                steepest[owner] = axis
            unsure = ~(bound <= error)
            proven[owner[unsure & ((seen > error) | (depth == HALVINGS))]] = False
            if not (unsure := unsure & proven[owner]).any():
                break
            a, b, across = a[unsure], b[unsure], axis[unsure, None] == np.arange(low.shape[1])
            middle, owner = (a + b) / 2, np.tile(owner[unsure], 2)
            a, b = np.vstack([a, np.where(across, middle, a)]), np.vstack([np.where(across, middle, b), b])
    return proven, steepest


@np.errstate(all="ignore")
def _distance(target: Continuum, low: Floats, high: Floats, heights: Floats) -> tuple[Floats, Floats, Floats]:
    """A bound on |f − height|, a value that it takes, and a bound on f's rise along each axis."""
    f = target.enclose(low, high)
    bound, seen = np.zeros((2, len(low)))
    for k, height in enumerate(heights.T):
        least, most = f.least_slope[:, k], f.most_slope[:, k]
        for sign, plain, down, up in (1, f.high, -least, most), (-1, f.low, most, -least):
            # The mean value form about the best point, which for a monotone f is the highest corner.
            down, up = np.maximum(down, 0), np.maximum(up, 0)
            at = np.clip(low + np.nan_to_num(up / (up + down), nan=0.5) * (high - low), low, high)
            there = sign * (target.bounds(at, at)[sign > 0][:, k] - height)
            further = np.maximum(up * (high - at), down * (at - low)).sum(axis=1)
            bound = np.maximum(bound, np.fmin(there + further, sign * (plain[:, k] - height)))
            seen = np.fmax(seen, there)
    return bound, seen, np.maximum(f.most_slope, -f.least_slope).max(axis=1) * (high - low)
