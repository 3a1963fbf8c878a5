"""The tube around a target of one input: whatever stays inside it is within ε of the target everywhere."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Floats, Interval, Ints
from explorer.targets.target import Continuum

FIRST_CELLS = 256
MOST_PARTS = 16
"""Into how many a cell is cut at once."""
BATCH = 1 << 14
NARROW = 1e-7
"""The share of the domain at which a small jump is located well enough."""


class Tube(NamedTuple):
    """A band around the target.

    Its floor and ceiling, shape (len(x), outputs), are straight between the ascending x.
    """

    x: Floats
    floor: Floats
    ceiling: Floats
    finished: bool
    """If not, it ran out of cells: it is sound, but narrower than it could be."""

    @property
    def shut(self) -> Bools:
        """The x at which nothing fits through."""
        return np.logical_not((self.floor < self.ceiling).all(axis=1))


def tube(target: Continuum, interval: Interval, error: float, share: float, most_cells: int) -> Tube:
    """Traces the band within ε of the target.

    It gives up a `share` of ε to the enclosures' slack, and as much again to leave room for a proof.
    """
    x, low, high, finished = _enclose(target, interval, error, share, most_cells)
    reach = error - ((2 * error - (high - low)) / 4).clip(0, share * error)
    return Tube(x, high - reach, low + reach, finished)


def outer_tube(target: Continuum, interval: Interval, error: float, share: float, most_cells: int) -> Tube:
    """Traces a band that holds all that is within ε of the target, and about a `share` of ε more."""
    x, low, high, finished = _enclose(target, interval, error, share, most_cells)
    # The margin outweighs the rounding of the target's values, and of a path's through the band.
    reach = error * (1 + 1e-6) + 1e-13 * np.maximum(abs(low), abs(high)).max(axis=0)
    return Tube(x, low - reach, high + reach, finished)


def _enclose(target: Continuum, interval: Interval, error: float, share: float, most_cells: int) -> Tube:
    """A line below the target and one above it, each within a `share` of ε of it."""
    x = np.unique(np.linspace(*interval, FIRST_CELLS + 1))
    left: Floats = x[:-1]
    right: Floats = x[1:]
    narrow = NARROW * (interval[1] - interval[0])
    starts, fences, count, finished = [], [], len(left), True
    while len(left):
        batches = (
            _fences(target, left[k : k + BATCH], right[k : k + BATCH]) for k in range(0, len(left), BATCH)
        )
        fence, slack, rough = (np.concatenate(each) for each in zip(*batches, strict=True))
        # No cut makes a jump smaller, so one that fits is left alone.
        slack[rough & (right - left < narrow)[:, None] & (slack < 2 * error * (1 - 2 * share))] = 0
        # Where the target is smooth, the slack goes with the square of the width.
        wanted = np.ceil(np.sqrt(slack.max(axis=1) / error / share))
        floats = (right - left) / np.spacing(np.maximum(abs(left), abs(right)) + 1e-290)
        parts = np.fmin(wanted, np.minimum(floats / 2, MOST_PARTS)).clip(1).astype(int)
        count += int((parts - 1).sum())
        if count > most_cells:
            parts[:], finished = 1, False
        done = parts == 1
        starts.append(left[done])
        fences.append(fence[done])
        left, right = _cut(left[~done], right[~done], parts[~done])
    left = np.concatenate(starts)
    order = np.argsort(left, kind="stable")
    fence = np.concatenate(fences)[order]
    # Where two cells meet, the further line counts.
    low = np.minimum(
        np.concatenate([fence[:, 0], fence[-1:, 1]]), np.concatenate([fence[:1, 0], fence[:, 1]])
    )
    high = np.maximum(
        np.concatenate([fence[:, 2], fence[-1:, 3]]), np.concatenate([fence[:1, 2], fence[:, 3]])
    )
    return Tube(np.append(left[order], interval[1]), low, high, finished)


def _fences(target: Continuum, left: Floats, right: Floats) -> tuple[Floats, Floats, Bools]:
    """A line below the target and one above it on each cell, by their ends: shape (cells, 4, outputs).

    Also how far they may be from it, and whether it may jump there.
    """
    box, width = target.enclose(left[:, None], right[:, None]), (right - left)[:, None]
    first, last = target.on_grid(left), target.on_grid(right)
    # With slopes from a to b, a function strays from its chord by at most (b − a)·width/4.
    stray = (box.most_slope - box.least_slope)[..., 0] * width / 4
    spread = box.high - box.low
    sloped = stray < spread
    along_chord = np.stack([first - stray, last - stray, first + stray, last + stray], axis=1)
    level = np.stack([box.low, box.low, box.high, box.high], axis=1)
    return np.where(sloped[:, None], along_chord, level), np.where(sloped, stray, spread), ~np.isfinite(stray)


def _cut(left: Floats, right: Floats, parts: Ints) -> tuple[Floats, Floats]:
    cell, ends = np.repeat(np.arange(len(parts)), parts), parts.cumsum()
    rank = np.arange(len(cell)) - (ends - parts)[cell]
    starts = left[cell] + ((right - left) / parts)[cell] * rank
    stops = np.roll(starts, -1)
    stops[ends - 1] = right
    return starts, stops
