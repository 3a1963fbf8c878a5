"""Where a deep piecewise-linear network of one input bends, which its first layer does not show."""

import numpy as np

from explorer.arrays import Floats, Interval
from explorer.network.network import Network

MOST_UNITS = 256
"""Past this, the search would cost more than drawing does."""


def bends(network: Network, interval: Interval, bins: int) -> Floats:
    """The ends and middles of the straight pieces, or if those outnumber the bins, of the longest in each.

    The cost does not grow with the number of pieces, and a million teeth still show their full height.
    """
    turning = [group for group in network.groups if group.activation.name != "identity"]
    straight = all(group.activation.spec.straight and group.role != "lift" for group in network.groups)
    if not (straight and network.inputs == 1 and len(turning) > 1 and network.hidden_units <= MOST_UNITS):
        return np.empty(0)
    low, high = interval
    starts, ends = np.array([low], float), np.array([high], float)
    for group in turning:
        z = network.unit_values(group.neurons, np.concatenate([starts, ends]), activated=False)
        left, right = np.split(z, 2)
        piece, _ = crossed = np.nonzero(np.sign(left) * np.sign(right) < 0)
        zeros = starts[piece] + (ends - starts)[piece] * (left[crossed] / (left[crossed] - right[crossed]))
        zeros = zeros[np.isfinite(zeros)]
        # The pieces do not overlap, so their starts and their ends sort alike.
        starts, ends = np.sort(np.append(starts, zeros)), np.sort(np.append(ends, zeros))
        if len(starts) > bins:
            places = (((starts + ends) / 2 - low) / (high - low) * bins).astype(int)
            longest = np.argsort(starts - ends, kind="stable")
            kept = longest[np.unique(places[longest], return_index=True)[1]]
            starts, ends = starts[kept], ends[kept]
    return np.concatenate([starts, (starts + ends) / 2, ends])
