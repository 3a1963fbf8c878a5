"""What a piecewise-linear network's units compute within cells: an affine map each.

Maps have shape (inputs + 1, cells, units): the slopes, and then the offsets.
"""

from collections.abc import Mapping

import numpy as np

from explorer.arrays import Bools, Domain, Floats
from explorer.network.groups import Group
from explorer.network.network import Network

BENT = ("relu", "leaky_relu")
ROUNDING = 1e-13
"""A sum this small beside its terms is taken for zero."""


def bends(group: Group) -> bool:
    return group.activation.name in BENT and group.size > 0


def depths(network: Network) -> dict[int, int]:
    """By group id, the most layers of ReLUs on a path to it, itself included."""
    found: dict[int, int] = {}
    for group in network.groups:
        found[group.id] = bends(group) + max((found[link.source] for link in group.links), default=0)
    return found


def of_inputs(network: Network) -> dict[int, Floats]:
    """The maps of the inputs themselves, in one cell."""
    return {network.groups[0].id: np.eye(network.inputs + 1, network.inputs)[:, None]}


def reach(domain: Domain) -> Floats:
    """The most by which each coefficient of a map is multiplied."""
    return np.append(np.abs(domain).max(axis=1), 1)


def summed(group: Group, known: Mapping[int, Floats], cells: int, reach: Floats) -> tuple[Floats, Floats]:
    """The maps of the group's sums, and the rounding noise in their values, shaped (cells, units)."""
    maps, noise = np.zeros((len(reach), cells, group.size)), np.tile(np.abs(group.bias), (cells, 1))
    maps[-1] = group.bias
    for link in group.links:
        source = known[link.source]
        maps += (source.reshape(len(reach) * cells, -1) @ link.weights).reshape(maps.shape)
        noise += _size(source, reach) @ abs(link.weights)
    noise *= ROUNDING
    # Where the terms cancel, what is left of them would draw a line at random.
    maps[:, _size(maps, reach) <= noise] = 0
    return maps, noise


def gains(group: Group, active: Bools) -> Floats:
    """The activation's slope, for units that are on or off."""
    if group.activation.name == "relu":
        return active.astype(float)
    return np.where(active, 1, group.activation.slope)


def _size(maps: Floats, reach: Floats) -> Floats:
    return (reach @ np.abs(maps).reshape(len(reach), -1)).reshape(maps.shape[1:])
