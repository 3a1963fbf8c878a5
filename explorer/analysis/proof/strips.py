"""What a proof knows of a function on a box, and what it asks of a network."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from explorer.arrays import Floats
from explorer.enclosures import Enclosure
from explorer.network.envelopes import EPS

BoxBounds: TypeAlias = tuple[Floats, Floats]
"""The low and high corners of closed boxes, each of shape (n, inputs)."""


class Strip(NamedTuple):
    """On each box, the function is within `slack` of a plane, and also between `low` and `high`.

    The plane is value + Σₖ rise[k]·(xₖ − centreₖ)/radiusₖ, with the centre and radius that `frame` gives.
    `rise` has shape (inputs, n, outputs), and the others (n, outputs). NaN means that nothing is known.
    """

    value: Floats
    rise: Floats
    slack: Floats
    low: Floats
    high: Floats

    @classmethod
    def flat(cls, low: Floats, high: Floats, inputs: int) -> "Strip":
        """From a range alone."""
        value, slack = frame(low, high)
        return cls(value, np.zeros((inputs, *low.shape)), slack, low, high)

    @classmethod
    def sloped(cls, over: Enclosure, at_centre: tuple[Floats, Floats], radius: Floats) -> "Strip":
        """The mean-value form, from slopes over the boxes and bounds at their centres."""
        value, slack = frame(*at_centre)
        slope, doubt = frame(over.least_slope, over.most_slope)
        slack = slack + ((doubt + 4 * EPS * np.abs(slope)) * radius[:, None]).sum(axis=-1) * (1 + 4 * EPS)
        middle, half = frame(over.low, over.high)
        better = slack < half
        rise = np.where(better, np.moveaxis(slope * radius[:, None], -1, 0), 0)
        return cls(np.where(better, value, middle), rise, np.where(better, slack, half), over.low, over.high)

    @property
    def reach(self) -> Floats:
        """How far the function can be from `value`, before rounding."""
        return self.slack + np.abs(self.rise).sum(axis=0)


class NetworkCover(Protocol):
    """A way to enclose one network on one domain."""

    @property
    def cost(self) -> float:
        """About how many nanoseconds a box takes. It sizes the slices and is charged to the budget."""

    def boxes(self) -> BoxBounds:
        """The first boxes, which hold every float of the domain. All later ones are halves of these."""

    def enclose(self, low: Floats, high: Floats) -> Strip:
        """The outputs on these boxes, with rounding allowed for."""


def frame(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The centre of each interval, and a radius that reaches both its ends."""
    centre = (low + high) / 2
    return centre, np.maximum(high - centre, centre - low) * (1 + 2 * EPS)


def grid(lows: list[Floats], highs: list[Floats]) -> BoxBounds:
    """Every product of intervals, from the intervals' ends along each axis."""
    low, high = (
        np.stack(np.meshgrid(*ends, indexing="ij"), -1).reshape(-1, len(ends)) for ends in (lows, highs)
    )
    return low, high
