"""Sums of steps along one axis. Only those that change on a box are enclosed; the rest are a running sum."""

import numpy as np
from scipy import sparse

from explorer.analysis.proof.relaxations import activated
from explorer.analysis.proof.strips import Strip, frame
from explorer.arrays import Floats, Interval, Ints
from explorer.network.activations import SIGMOID
from explorer.network.envelopes import EPS
from explorer.network.fast.corner_tree import merged
from explorer.network.fast.corners import TAIL, distinct


class StepSumCover:
    """Σₖ heights[k]·stepₖ, for steps of similar steepness."""

    def __init__(self, axis: int, w: Floats, b: Floats, hard: bool, heights: Floats, side: Interval) -> None:
        # Neighbouring towers share a wall. Enclosed apart, their large heights would not cancel.
        self.axis, (self.steps, which) = axis, distinct(w, b, hard)
        self._heights, doubt = merged(which, heights)
        self._start, self._stop = self.steps.windows()
        rising, none = self.steps.w[:, None] > 0, np.zeros((1, heights.shape[1]))
        self._passed = np.vstack([none, self._heights * rising]).cumsum(axis=0)
        self._ahead = np.vstack([none, (self._heights * ~rising)[::-1]]).cumsum(axis=0)[::-1]
        self._doubt = doubt + 4 * EPS * (np.abs(self._passed) + np.abs(self._ahead)).sum(axis=0)
        self._doubt += TAIL * np.abs(self._heights).sum(axis=0)
        walls = self.steps.walls.clip(*side)
        changing = self._start.searchsorted(walls) - self._stop.searchsorted(walls)
        self.cost = 300 + 120 * float(changing.mean())

    def enclose(self, low: Floats, high: Floats) -> Strip:
        (n, inputs), low, high = low.shape, low[:, self.axis], high[:, self.axis]
        first = self._stop.searchsorted(low, "right")
        last = np.maximum(self._start.searchsorted(high), first)
        ends = np.append(0, np.cumsum(last - first))
        box = np.repeat(np.arange(n), last - first)
        step = np.arange(ends[-1]) + (first - ends[:-1])[box]
        a, heights = self._each(step, low[box], high[box]), self._heights[step]
        add = sparse.csr_array((np.ones(len(box)), np.arange(len(box)), ends), (n, len(box)))
        sizes = abs(heights)
        base = self._passed[first] + self._ahead[last]
        doubt = self._doubt + 4 * EPS * (last - first + 8)[:, None] * (add @ (sizes * (1 + a.reach)))
        middle, half = base + add @ (heights * (a.low + a.high) / 2), add @ (sizes * (a.high - a.low) / 2)
        rise = np.zeros((inputs, *base.shape))
        rise[self.axis] = add @ (heights * a.rise[0])
        value, slack = base + add @ (heights * a.value), add @ (sizes * a.slack) + doubt
        return Strip(value, rise, slack, middle - half - doubt, middle + half + doubt)

    def _each(self, step: Ints, low: Floats, high: Floats) -> Strip:
        """One step on each interval, in a column."""
        step, low, high = step[:, None], low[:, None], high[:, None]
        (a, off_a), (b, off_b) = self.steps.z(step, low), self.steps.z(step, high)
        if self.steps.hard:
            return Strip.flat((np.minimum(a, b) >= 0) * 1.0, (np.maximum(a, b) >= 0) * 1.0, 1)
        (centre, radius), w, doubt = frame(low, high), self.steps.w[step], 2 * (off_a + off_b)
        ends = np.minimum(a, b) - doubt, np.maximum(a, b) + doubt
        z = Strip(w * centre + self.steps.b[step], (w * radius)[None], doubt, *ends)
        return activated(SIGMOID, z, None)
