"""Samples of a curve → the least that draws it: a polyline, or a band where it is too fine to see."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.grids import middles
from explorer.arrays import Bools, Floats

FINEST = 3
"""In pixels: anything that repeats faster is drawn as a band."""
_ROWS = 1000
"""The height in pixels that a curve is taken to fill."""


@dataclass(frozen=True)
class Trace:
    """A polyline if `low is high`, else the least and greatest value per pixel column. NaN is a gap."""

    x: Floats
    low: Floats
    high: Floats


def trace(x: Floats, y: Floats, edges: Floats, noise: float = 0, crowded: bool = False) -> Trace:
    """Draw y(x) in the pixel columns between `edges`. Differences below `noise` are rounding."""
    # A large constant has no height, and must not overflow when measured in pixels.
    pixel = max(_height(y) / _ROWS, noise, 1e-100 * np.abs(y[np.isfinite(y)]).max(initial=1e-200))
    wiggly = _wiggly(x, y, edges, pixel / 100)
    if crowded or wiggly.any():
        return _band(x, y, edges, wiggly)
    across, up = (x - edges[0]) / (edges[1] - edges[0]), y / pixel
    tolerance = 0.25
    while (kept := _simplified(across, up, tolerance)).sum() > 2 * len(edges):
        tolerance *= 2
        if tolerance > 4:
            return _band(x, y, edges, wiggly)
    y = y[kept]
    return Trace(x[kept], y, y)


def _height(y: Floats) -> float:
    """The range of y, less any pole, which a plot would cut off."""
    some = np.sort(y[:: len(y) // 256 + 1])
    some = some[: np.searchsorted(some, np.inf)]
    if not len(some):
        return 0
    whole, cut = np.fmax.reduce(y) - np.fmin.reduce(y), len(some) // 20
    return float(min(whole, max(4 * (some[-1 - cut] - some[cut]), whole / 1000)))


def _wiggly(x: Floats, y: Floats, edges: Floats, least: float) -> Bools:
    """The columns around which y turns back too often to be followed."""
    rise = y[1:] - y[:-1]
    moving = np.flatnonzero(np.abs(rise) > least)
    rising = rise[moving] > 0
    turns = x[moving[1:][rising[1:] != rising[:-1]]]
    if len(turns) < 8:
        return np.zeros(len(edges) - 1, bool)
    # Six waves on each side of a column, at two turns a wave.
    before, reach = np.searchsorted(turns, edges), 6 * FINEST
    first = (np.arange(len(edges) - 1) - reach).clip(0, max(len(edges) - 1 - 2 * reach, 0))
    return before.take(first + 2 * reach, mode="clip") - before[first] > 21


def _band(x: Floats, y: Floats, edges: Floats, wiggly: Bools) -> Trace:
    starts = np.searchsorted(x, edges[:-1]).clip(0, len(x) - 1)
    # With the values on its edges, each column joins up with the next.
    joints = np.interp(edges, x, y)
    bounds = []
    for extreme in (np.fmin, np.fmax):
        bound = extreme(extreme.reduceat(y, starts), extreme(joints[:-1], joints[1:]))
        if wiggly.any():
            # A column that holds less than a whole wave would beat against it, so it looks to both sides.
            # The outermost look two columns inwards.
            wide = np.concatenate([bound[:3][-1:], bound, bound[-3:][:1]])
            bound = np.where(wiggly, extreme(bound, extreme(wide[:-2], wide[2:])), bound)
        bounds.append(bound)
    return Trace(middles(edges), *bounds)


def _simplified(x: Floats, y: Floats, tolerance: float) -> Bools:
    """Which points to keep, so that the line moves by at most about `tolerance`. All in pixels."""
    gaps = np.isnan(y)
    kept = np.zeros(len(x), bool)
    kept[[0, -1]] = True
    if gaps.any():
        change = gaps[1:] != gaps[:-1]
        kept[1:] |= change
        kept[:-1] |= change
        y = np.where(gaps, 0, y)
    # A chord of length L across a turn by the angle θ misses by Lθ/8: share out √(Lθ) evenly.
    run, rise = x[1:] - x[:-1], y[1:] - y[:-1]
    angle, length = np.arctan2(rise, run), np.abs(rise) + run
    bend = np.abs(angle[1:] - angle[:-1]) * np.minimum(length[1:], length[:-1])
    share = np.floor(np.cumsum(np.sqrt(bend / (5 * tolerance))))
    kept[2:-1] |= share[1:] > share[:-1]
    # Then mend what that missed as Douglas and Peucker do, in all the chords at once.
    while True:
        ends = np.flatnonzero(kept)
        lengths = ends[1:] - ends[:-1]
        xs, ys = x[ends], y[ends]
        dx, dy = xs[1:] - xs[:-1], ys[1:] - ys[:-1]
        chord = np.repeat(np.arange(len(lengths)), lengths)
        u, v, dx, dy = x[:-1] - xs[chord], y[:-1] - ys[chord], dx[chord], dy[chord]
        along = np.minimum(np.maximum((u * dx + v * dy) / (dx * dx + dy * dy + 1e-300), 0), 1)
        miss = (u - along * dx) ** 2 + (v - along * dy) ** 2
        worst = np.maximum.reduceat(miss, ends[:-1])
        if worst.max() <= tolerance**2:
            return kept
        kept[:-1] |= (miss == worst[chord]) & (miss > tolerance**2)
