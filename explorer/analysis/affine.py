"""What a piecewise-linear network's units compute within cells: an affine map each.

Maps have shape (inputs + 1, cells, units): the slopes, and then the offsets.
"""

from collections.abc import Iterable
from math import prod
from typing import TypeAlias

import numpy as np

from explorer.arrays import Bools, Domain, Floats
from explorer.network.activation_specs import SPECS
from explorer.network.groups import Group, dense
from explorer.network.network import Network

BENT = tuple(name for name, spec in SPECS.items() if spec.straight and spec.turns)
ROUNDING = 1e-13
"""A sum this small beside its terms is taken for zero."""
FEW_WEIGHTS = 1024
"""For so small a link, setting up a sparse product costs more than a dense one."""

SourceKey: TypeAlias = int | tuple[int, int]
Known: TypeAlias = dict[SourceKey, Floats]
"""A group's maps, by its id. Or by two ids, the first one's share of the second's sums (see `shares`)."""


def bends(group: Group) -> bool:
    return group.activation.name in BENT and group.size > 0


def depths(network: Network) -> dict[int, int]:
    """By group id, the most layers of ReLUs on a path to it, itself included."""
    found: dict[int, int] = {}
    for group in network.groups:
        found[group.id] = bends(group) + max((found[link.source] for link in group.links), default=0)
    return found


def of_inputs(network: Network) -> Known:
    """The maps of the inputs themselves, in one cell."""
    return {network.groups[0].id: np.eye(network.inputs + 1, network.inputs)[:, None]}


def reach(domain: Domain) -> Floats:
    """The most by which each coefficient of a map is multiplied."""
    return np.append(np.abs(domain).max(axis=1), 1)


def summed(group: Group, known: Known, cells: int, reach: Floats) -> tuple[Floats, Floats]:
    """The maps of the group's sums, and the rounding noise in their values, shaped (cells, units)."""
    maps, noise = np.zeros((len(reach), cells, group.size)), np.tile(np.abs(group.bias), (cells, 1))
    maps[-1] = group.bias
    for link in group.links:
        if (share := known.get((link.source, group.id))) is not None:
            maps += share[:-1]
            noise += share[-1]
            continue
        source = known[link.source]
        weights = dense(link.weights) if prod(link.weights.shape) <= FEW_WEIGHTS else link.weights
        maps += (source.reshape(len(reach) * cells, -1) @ weights).reshape(maps.shape)
        noise += _size(source, reach) @ abs(weights)
    noise *= ROUNDING
    # Where the terms cancel, what is left of them would draw a line at random.
    for coefficients, factor in zip(maps, reach, strict=True):
        coefficients[np.abs(coefficients) * factor <= noise] = 0
    return maps, noise


def shares(group: Group, fed: Iterable[Group], sums: Floats, centres: Floats, reach: Floats) -> Known:
    """What a group adds to the sums of each one it feeds, without a map for each of its units in each cell.

    `sums`, shaped (inputs + 1, units), holds in all the cells. A share is maps, with their terms' size last.
    """
    found: Known = {}
    for later in fed:
        (weights,) = (link.weights for link in later.links if link.source == group.id)
        weights = dense(weights)
        total = _weighted(group, sums, centres, np.hstack([row[:, None] * weights for row in sums]))
        share = np.empty((len(sums) + 1, len(total), later.size))
        share[:-1] = total.reshape(len(total), len(sums), later.size).transpose(1, 0, 2)
        share[-1] = reach @ np.abs(sums) @ np.abs(weights)
        found[group.id, later.id] = share
    return found


def _weighted(group: Group, sums: Floats, centres: Floats, terms: Floats) -> Floats:
    """In each cell, the sum over the units of gain times terms."""
    if len(centres) == 2:
        return gains(group, centres.T @ sums[:2] > -sums[2]) @ terms
    # From left to right each unit switches at most once, so this is a running sum.
    (x,), (slope, offset) = centres, sums
    first, last = (gains(group, slope * end + offset > 0) for end in x[[0, -1]])
    units = np.flatnonzero(first != last)
    jumps = np.zeros((len(x), terms.shape[1]))
    jumps[0] = first @ terms
    np.add.at(
        jumps, x[:-1].searchsorted(-offset[units] / slope[units]), (last - first)[units, None] * terms[units]
    )
    return jumps.cumsum(axis=0)


def gains(group: Group, active: Bools) -> Floats:
    """The activation's slope, for units that are on or off."""
    left = group.activation.left_slope
    return np.where(active, 1, left) if left else active.astype(float)


def _size(maps: Floats, reach: Floats) -> Floats:
    return (reach @ np.abs(maps).reshape(len(reach), -1)).reshape(maps.shape[1:])
