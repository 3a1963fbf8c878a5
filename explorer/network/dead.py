"""Finds ReLUs that give 0 at every point, so that nothing passes them, and no gradient either."""

import numpy as np

from explorer.arrays import Floats
from explorer.network.network import Network

MOST_POINTS = 2000
"""So many points are tried first, which is enough to tell that most networks are alive."""
DEAD = "The network is dead"


def describe_dead(network: Network, points: Floats) -> str:
    """Says so if the outputs are constant because a whole layer of ReLUs gives 0. Otherwise it is empty."""
    relus = [group for group in network.needed if group.activation.name == "relu"]
    if not relus or len(points) < 2:
        return ""
    outputs = network(points[:: len(points) // MOST_POINTS + 1])
    if (np.ptp(outputs, axis=0) > 1e-12 * abs(outputs[0])).any():
        return ""
    dead = next((group for group in relus if not network.units_at(group.neurons, points).any()), None)
    if not dead:
        return ""
    where, remedy = "every neuron of a hidden layer", "Re-initialise the weights, or use a leaky ReLU."
    if dead.role == "output":
        where, remedy = "the output", "Make the output linear."
    return f"{DEAD}: {where} is a ReLU that gives 0 everywhere, so it cannot learn. {remedy}"
