"""What a piecewise-linear network's units compute within cells: an affine map each.

Maps have shape (inputs + 2, cells, units): the slopes, the offsets, and the size of the terms that make them
up, from which follows the rounding noise in any sum of them.
"""

from collections.abc import Iterable
from math import prod
from typing import TypeAlias

import numpy as np

from explorer.arrays import Bools, Domain, Floats
from explorer.network.activation_specs import SPECS
from explorer.network.groups import Group, Link, dense
from explorer.network.network import Network
from explorer.threads import map_threaded

BENT = tuple(name for name, spec in SPECS.items() if spec.straight and spec.turns)
ROUNDING = 1e-13
"""A sum this small beside its terms is taken for zero."""
FEW_WEIGHTS = 1024
"""For so small a link, setting up a sparse product costs more than a dense one."""
LARGE_PRODUCT = 1 << 22
"""Cells times weights that are worth a thread for each row of the maps."""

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


def of_inputs(network: Network, reach: Floats) -> Known:
    """The maps of the inputs themselves, in one cell."""
    maps = np.eye(len(reach) + 1, network.inputs)
    maps[-1] = reach[:-1]
    return {network.groups[0].id: maps[:, None]}


def reach(domain: Domain) -> Floats:
    """The most by which each coefficient of a map is multiplied."""
    return np.array([*(max(abs(low), abs(high)) for low, high in domain), 1.0])


def summed(group: Group, known: Known, cells: int, reach: Floats) -> tuple[Floats, Floats]:
    """The maps of the group's sums, and the rounding noise in their values, shaped (cells, units)."""
    terms = (_share(group, link, known) for link in group.links)
    maps = next(terms) if group.links else np.zeros((len(reach) + 1, cells, group.size))
    for term in terms:
        maps += term
    maps[-2] += group.bias
    noise = maps[-1] + np.abs(group.bias)
    noise *= ROUNDING
    maps[-1] = 0
    for coefficients, factor in zip(maps, reach.tolist(), strict=False):
        sizes = np.abs(coefficients)
        sizes *= factor
        # Where the terms cancel, what is left of them would draw a line at random.
        coefficients[cancelled := sizes <= noise] = 0
        sizes[cancelled] = 0
        maps[-1] += sizes
    return maps, noise


def _share(group: Group, link: Link, known: Known) -> Floats:
    if (share := known.get((link.source, group.id))) is not None:
        return share
    source, weights = known[link.source], link.weights
    rows, cells, units = source.shape
    if not isinstance(weights, np.ndarray) and prod(weights.shape) > FEW_WEIGHTS:
        products = source[:-1].reshape(-1, units) @ weights, source[-1] @ abs(weights)
        return np.concatenate(products).reshape(rows, cells, group.size)
    share, weights = np.empty((rows, cells, group.size)), dense(weights)
    large = cells * weights.size > LARGE_PRODUCT
    if large:  # Cells that lie together have many units that are off in all of them.
        live = source[-1].any(axis=0)
        source, weights = source.compress(live, axis=2), weights[live]

    def multiply(row: int) -> None:
        np.dot(source[row], np.abs(weights) if row == rows - 1 else weights, out=share[row])

    list((map_threaded if large else map)(multiply, range(rows)))
    return share


def shares(group: Group, fed: Iterable[Group], maps: Floats, centres: Floats) -> Known:
    """What a group adds to the sums of each one it feeds, without a map for each of its units in each cell.

    The `maps` of its sums, shaped (inputs + 2, units), hold in all the cells.
    """
    found: Known = {}
    for later in fed:
        (weights,) = (dense(link.weights) for link in later.links if link.source == group.id)
        terms = maps[..., None] * weights
        np.abs(terms[-1], out=terms[-1])
        if len(centres) == 1:
            share = _running_sums(group, maps, centres[0], terms)
        else:
            gain = gains(group, centres.T @ maps[:2] > -maps[2])
            share = gain @ terms
            if group.activation.left_slope < 0:
                share[-1] = np.abs(gain) @ terms[-1]
        found[group.id, later.id] = share
    return found


def _running_sums(group: Group, maps: Floats, x: Floats, terms: Floats) -> Floats:
    """At each x, the sum over the units of gain times terms. From left to right each switches only once."""
    slope, offset, _ = maps
    first, last = (gains(group, slope * end + offset > 0) for end in x[[0, -1]])
    units = np.flatnonzero(first != last)
    jumps = np.zeros((len(x), len(terms), terms.shape[2]))
    jumps[0] = first @ terms
    changes = (last - first)[units, None] * terms[:, units]
    np.add.at(jumps, x[:-1].searchsorted(-offset[units] / slope[units]), changes.transpose(1, 0, 2))
    share = jumps.cumsum(axis=0).transpose(1, 0, 2)
    share[-1] = terms[-1].sum(axis=0)  # A term leaves its rounding behind when it is taken out again.
    return share


def activate(group: Group, maps: Floats, active: Bools) -> None:
    """Turns the maps of the group's sums into those of its units."""
    maps *= gains(group, active)
    if group.activation.left_slope < 0:
        np.abs(maps[-1], out=maps[-1])


def gains(group: Group, active: Bools) -> Floats:
    """The activation's slope, for units that are on or off."""
    left = group.activation.left_slope
    return np.where(active, 1, left) if left else active.astype(float)
