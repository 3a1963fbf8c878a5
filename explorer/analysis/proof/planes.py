"""Bounds the error on boxes by subtracting the target's plane from the network's."""

from typing import NamedTuple, Protocol

import numpy as np

from explorer.analysis.proof.strips import BoxBounds, NetworkCover, Strip, frame
from explorer.arrays import Floats
from explorer.network.envelopes import EPS
from explorer.targets.target import Continuum

CALLS = 1e6
"""Nanoseconds for the calls that any batch of boxes needs."""
_TARGET = 1000
"""Nanoseconds for the target's part in a box."""


class Findings(NamedTuple):
    """What is known of the error on each of n boxes."""

    bounds: Floats
    likely: Floats
    """Roughly the least that the error is at `peaks`."""
    peaks: Floats
    """Shape (n, inputs): the point of each box at which the error seems greatest."""
    size: float
    """A value that |target| reaches."""
    work: float
    """About how many nanoseconds it took."""
    blame: Floats | None = None
    """Shape (n, inputs): how much of each bound's excess is due to each side of its box, if that is known."""


class ErrorCover(Protocol):
    """A way to bound one network's error on one domain."""

    @property
    def cost(self) -> float:
        """About how many nanoseconds a box takes."""

    def boxes(self) -> BoxBounds:
        """The first boxes, which hold every float of the domain."""

    def examine(self, low: Floats, high: Floats) -> Findings: ...


class Planes:
    """The planes are subtracted before sizes are taken, so a bound's excess shrinks as the box's square."""

    def __init__(self, network: NetworkCover, target: Continuum) -> None:
        self._network, self._target = network, target
        self.cost = network.cost + _TARGET

    def boxes(self) -> BoxBounds:
        return self._network.boxes()

    def examine(self, low: Floats, high: Floats) -> Findings:
        centre, radius = frame(low, high)
        there = self._target.bounds(centre, centre)
        theirs = Strip.sloped(self._target.enclose(low, high), there, radius)
        each, likely, uphill = subtract(self._network.enclose(low, high), theirs)
        least = np.maximum(there[0], -there[1])
        size = float(least.max(initial=0, where=np.isfinite(least)))
        return Findings(each, likely, np.where(uphill > 0, high, low), size, CALLS + self.cost * len(low))


def subtract(ours: Strip, theirs: Strip) -> tuple[Floats, Floats, Floats]:
    """For each box, a bound on the difference, its likely size, and the direction in which it grows."""
    gap, rise = ours.value - theirs.value, ours.rise - theirs.rise
    plane = np.abs(gap) + np.abs(rise).sum(axis=0)
    ranges = np.maximum(ours.high - theirs.low, theirs.high - ours.low)
    each = np.fmin(plane + ours.slack + theirs.slack, ranges) * (1 + 8 * EPS) + 1e-300
    each = np.where(np.isnan(each), np.inf, each)
    likely = np.nan_to_num(plane - ours.slack - theirs.slack, nan=-np.inf).max(axis=1)
    worst = np.arange(len(each)), each.argmax(axis=1)
    return each[worst], likely, (rise[:, *worst] * gap[worst]).T
