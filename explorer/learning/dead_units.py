"""Tells whether a network is dead: cut off from its inputs by units that are flat at every row."""

import numpy as np

from explorer.arrays import Floats
from explorer.learning.objective import SlicedWork
from explorer.network.network import Network

VALUES = 1 << 14
"""About how many values of units are computed at a time."""
DEAD = (
    "The network is dead: every path from an input to an output has a neuron that is flat at all the "
    "training points, such as a ReLU that is always off. So no gradient gets through. Re-initialise it, "
    "and if it dies again, lower the learning rate or choose another activation."
)


def is_dead(network: Network, x: Floats) -> SlicedWork[bool]:
    """Whether each path to an output has a unit with one value and a slope of zero at all rows of `x`.

    A live network is usually known as such by the first few rows.
    """
    fixed = [group for group in network.groups if group.role in ("input", "lift")]
    moving = {group.id: np.zeros(group.size, bool) for group in network.weighted}
    first: dict[int, Floats] = {}
    step = max(VALUES // len(network.neurons), 2)
    for start in range(0, len(x), step):
        values = {group.id: network.units_at(group.neurons, x[start : start + step]) for group in fixed}
        live = {group.id: np.ones(group.size, bool) for group in fixed}
        for group in network.weighted:
            sums, fed = np.tile(group.bias, (len(values[fixed[0].id]), 1)), np.zeros(group.size, bool)
            for link in group.links:
                sums += values[link.source] @ link.weights
                # A link of weight 0 still has a gradient.
                if isinstance(link.weights, np.ndarray):
                    fed |= live[link.source].any()
                else:
                    links = link.weights.tocoo()
                    fed[links.col[live[link.source][links.row]]] = True
            own, slopes = group.activation.with_derivative(sums.T)
            moving[group.id] |= ((own != first.setdefault(group.id, own[:, :1])) | (slopes != 0)).any(axis=1)
            values[group.id], live[group.id] = own.T, fed & moving[group.id]
            if group.role == "output" and live[group.id].any():
                return False
        yield None
    return True
