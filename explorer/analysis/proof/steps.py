"""Hard steps, which no box that straddles them can resolve, however small it is."""

import numpy as np

from explorer.analysis.proof.strips import Strip
from explorer.arrays import Bools, Floats, Ints
from explorer.network.groups import Group, dense

DECIDED = 2
"""How many of a box's steps are tried both ways: two lines meet at a point."""


class Case:
    """On each box, the first steps that are in doubt are set by these bits. Without bits they are counted."""

    def __init__(self, boxes: int, bits: int | None = None) -> None:
        self.undecided, self._bits = np.zeros(boxes, int), bits

    def decide(self, z: Strip, twins: Ints) -> None:
        doubtful = (z.low < 0) & (z.high >= 0)
        distinct = doubtful & (twins == np.arange(len(twins)))
        if self._bits is not None:
            rank = (self.undecided[:, None] + distinct.cumsum(axis=1) - 1)[:, twins]
            chosen = distinct[:, twins] & (rank < DECIDED)
            z.low[chosen] = z.high[chosen] = (self._bits >> rank[chosen] & 1) - 1
        self.undecided += distinct.sum(axis=1)


class FirstSteps:
    """Steps that read the inputs. An upright one reads one, so its z is monotonic even as it is rounded."""

    def __init__(self, group: Group) -> None:
        weights = dense(group.links[0].weights)
        _, first, which = np.unique(np.vstack([weights, group.bias]), True, True, axis=1)
        self.twins: Ints = first[which.ravel()]
        """For each step, the first with the same weights and bias."""
        self._units: Ints = np.flatnonzero((weights != 0).sum(axis=0) <= 1)
        self._axes: Ints = np.abs(weights).argmax(axis=0)[self._units]
        self._w, self._b = weights[self._axes, self._units], group.bias[self._units]

    def sharpen(self, z: Strip, low: Floats, high: Floats) -> None:
        """Gives the upright steps their range of z with no allowance, as evaluation has it."""
        ends = [corner[:, self._axes] * self._w + self._b for corner in (low, high)]
        z.low[:, self._units], z.high[:, self._units] = np.minimum(*ends), np.maximum(*ends)

    @np.errstate(all="ignore")
    def walls(self, axis: int) -> Floats:
        """For each step along this axis, the first float on its right."""
        chosen = (self._axes == axis) & (self._w != 0)
        w, b = self._w[chosen], self._b[chosen]

        def is_right(x: Floats) -> Bools:
            return np.equal(x * w + b >= 0, w > 0)

        x = -b / w
        for _ in range(4):
            before = np.nextafter(x, -np.inf)
            x = np.where(is_right(before), before, np.where(is_right(x), x, np.nextafter(x, np.inf)))
        return x
