"""Sealed towers on boxes that adapt to a target of two to four inputs, within a given error everywhere.

Every box's height is within ε of f on the box and a thin margin around it. Sealed towers are never negative
and sum to one, and each has faded by the edge of its margin. So the output is everywhere a mean of heights
that are within ε of f there, on walls and T-junctions too.
"""

from functools import lru_cache
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints, distinct_columns
from explorer.constructions.partition_ranges import stays_within
from explorer.constructions.towers import SEALED_GAIN, SealedCorner, fed_by
from explorer.errors import InputError
from explorer.network.edits import MOST_LINKS, MOST_NEURONS
from explorer.network.network import Network
from explorer.targets.target import Continuum

MOST_TOWERS = 100_000
"""That are fitted to an error. It is less than for equal ones, since each is searched for and proven."""
SPARE = 0.01
"""The part of ε that is left for the steps' tails, for rounding, and for a proof to end."""
MARGIN = 1e-8
"""As a part of the domain's side."""
FADED = 45
"""A step's |z| at the edge of the margin."""


class Cutting(NamedTuple):
    """The settings that depend on the number of inputs."""

    samples: int
    """Along each side of a box, to choose its cut."""
    choices: range
    """The counts that are tried along an axis, around the ideal one."""
    lattices: tuple[int, ...]
    """How many places a side has for its cut, at least. Cuts on a coarse lattice line up and share their
    corners, and those on a fine one leave fewer towers. Each is tried."""
    scan: int
    """Samples along each side of the domain, to estimate the count."""
    waste: float
    """The towers that cutting takes, against the ideal of perfectly shaped and filled ones."""


CUTTING = {
    2: Cutting(5, range(-2, 4), (100,), 129, 1.2),
    3: Cutting(4, range(-1, 2), (2, 100), 41, 1.6),
    4: Cutting(3, range(-1, 2), (2, 100), 17, 1.8),
}
LEAST_WASTE = 1.09


class Boxes(NamedTuple):
    """Boxes that tile the domain. `low` and `high` have shape (n, inputs), and `heights` (n, outputs)."""

    low: Floats
    high: Floats
    heights: Floats


def towers_within(target: Continuum, domain: Domain, error: float) -> tuple[Network, int]:
    """A network within `error` of a target of several inputs, and how many towers it has."""
    found = cells(target, domain, error)
    return sealed(found, domain), len(found.low)


@lru_cache(maxsize=2)  # The plots draw the cells that the network was built on.
def cells(target: Continuum, domain: Domain, error: float) -> Boxes:
    """The boxes with the fewest corners, of those that each lattice gives."""
    if not 0 < error < np.inf:
        raise InputError(f"The error must be a positive number, not {error}.")
    cutting, expected = CUTTING[len(domain)], estimate(target, domain, error)
    # An estimate just past the limit may be wrong, so that is tried.
    if expected / cutting.waste * LEAST_WASTE > MOST_TOWERS:
        raise _too_many(error, expected)
    found, refusals = [], []
    for lattice in cutting.lattices:
        try:
            found.append(_cut_until_within(target, domain, error, lattice, expected))
        except InputError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[-1]
    return min(found, key=lambda boxes: _corners(boxes)[1].shape[1]) if len(found) > 1 else found[0]


def _cut_until_within(
    target: Continuum, domain: Domain, error: float, lattice: int, expected: float
) -> Boxes:
    """Cuts boxes in two until the target's enclosure on each is within `error` of one height."""
    allowed, margin = error * (1 - SPARE), _margin(domain)
    first, last = np.array(domain, float).T
    low, high, done, count = first[None], last[None], [], 1
    sides = tuple(range(len(domain)))
    while len(low):
        f = _sampled(target, low, high)
        top, bottom = f.max(axis=sides), f.min(axis=sides)
        heights, fits = (top + bottom) / 2, (top - bottom <= 2 * allowed).all(axis=1)
        _check_precision(heights, error, len(domain))
        axis, share = _cuts(f / (2 * allowed))
        # Samples only propose. What they miss, such as a spike, is halved across its steepest axis.
        tried = np.flatnonzero(fits)
        around = np.maximum(low[tried] - margin, first), np.minimum(high[tried] + margin, last)
        fits[tried], axis[tried] = stays_within(target, *around, heights[tried], error * (1 - SPARE / 2))
        share[tried] = 0.5
        done.append((low[fits], high[fits], heights[fits]))
        count += int(np.count_nonzero(~fits))
        if count > MOST_TOWERS:
            raise _too_many(error, max(expected, count + _ideal(f[..., ~fits, :], error)))
        low, high = _cut(low[~fits], high[~fits], axis[~fits], share[~fits], margin, lattice)
    found = Boxes(*map(np.concatenate, zip(*done, strict=True)))
    _check_precision(found.heights, error, len(domain))
    return found


def estimate(target: Continuum, domain: Domain, error: float) -> float:
    """About how many towers it takes, from the slopes on a grid."""
    cutting = CUTTING[len(domain)]
    f = target.on_grid(*(np.linspace(low, high, cutting.scan) for low, high in domain))
    return cutting.waste * _ideal(np.where(np.isfinite(f), f, 0)[..., None, :], error)


def sealed(found: Boxes, domain: Domain) -> Network:
    """2ⁿ corners for each tower, with alternating signs. Neighbours share their corners and their steps.

    The output's bias is the lowest height, and the towers stand on it.
    """
    n, (walls, corners, which) = len(domain), _corners(found)
    corner = SealedCorner.of(n, hard=False)
    if (
        corners.size + corners.shape[1] * found.heights.shape[1] > MOST_LINKS
        or corners.shape[1] > MOST_NEURONS
    ):
        raise InputError(
            f"These {len(found.low):,} towers would have {corners.shape[1]:,} corners, which is more than a "
            "network can hold. Allow a larger error."
        )
    # One weight per axis keeps the steps in order everywhere, which is why no tower is negative.
    w, biases = FADED / _margin(domain), []
    for own, weight, (low, high) in zip(walls, w, domain, strict=True):
        own[[0, -1]] += low - high, high - low  # or the domain's edges would get half their height
        biases.append(corner.shift - weight * own)
    signs = corner.top * (-1) ** np.indices((2,) * n).sum(axis=0).reshape(-1, 1)
    base = found.heights.min(axis=0)
    weights = np.stack(
        [np.bincount(which, (signs * own).ravel()) for own in (found.heights - base).T], axis=1
    )
    counts = np.array([len(own) for own in biases])
    steps = fed_by(np.repeat(np.arange(n), counts)[:, None], np.repeat(w, counts), n)
    feed = fed_by(corners.T + counts.cumsum() - counts, np.full(corners.size, SEALED_GAIN), counts.sum())
    hidden = [
        (steps, np.concatenate(biases), "sigmoid"),
        (feed, np.full(len(weights), corner.bias), "sigmoid"),
    ]
    return Network.from_layers([*hidden, (weights, base, "identity")])


def _corners(found: Boxes) -> tuple[list[Floats], Ints, Ints]:
    """The walls along each axis, the different corners by their walls, and which are the boxes' own."""
    n = found.low.shape[1]
    walls, numbers = [], []
    for low, high, sides in zip(found.low.T, found.high.T, np.indices((2,) * n), strict=True):
        own, ranks = np.unique(np.concatenate([low, high]), return_inverse=True)
        walls.append(own)
        numbers.append(ranks.reshape(2, -1)[sides].ravel())
    return walls, *distinct_columns(np.array(numbers))


def _margin(domain: Domain) -> Floats:
    margin: Floats = np.maximum(MARGIN * np.ptp(domain, axis=1), 1e-13 * np.abs(domain).max(axis=1))
    return margin


def _sampled(target: Continuum, low: Floats, high: Floats) -> Floats:
    """Shape (samples, samples, …, boxes, outputs)."""
    n = low.shape[1]
    lines = np.moveaxis(np.linspace(low, high, CUTTING[n].samples), -1, 0)
    axes = [np.expand_dims(line, [k for k in range(n) if k != d]) for d, line in enumerate(lines)]
    f = target.evaluate(axes, np.broadcast_shapes(*(axis.shape for axis in axes)))
    if (bad := ~np.isfinite(f).all(axis=-1)).any():
        raise _abrupt(np.array([axis[bad][0] for axis in np.broadcast_arrays(*axes)]))
    return f


@np.errstate(over="ignore")
def _ideal(f: Floats, error: float) -> float:
    """Counts the fewest towers.

    Where f rises by a, b, … along k sides, the best towers rise by 2ε/k along each: (ka/2ε)·(kb/2ε)·… of
    them. Along the other axes a tower may span the whole box, so every choice of sides is tried.
    """
    axes = range(f.ndim - 2)
    rises, counts = [(np.abs(np.diff(f, axis=d)) / error).clip(max=1e50) for d in axes], []
    for sides in (sides for k in axes for sides in combinations(axes, k + 1)):
        cells = (rises[d][*(slice(int(k in sides and k != d), None) for k in axes)] for d in sides)
        own = np.max(prod(len(sides) / 2 * rise for rise in cells), axis=-1).sum(axis=sides)
        counts.append(own.reshape(-1, f.shape[-2]).max(axis=0, initial=0))
    return float(np.max(counts, axis=0).sum())


def _cuts(f: Floats) -> tuple[Ints, Floats]:
    """The axis to cut across, and the share of the side before the cut. A tower may span 1 of f.

    Of the grids m × n × … with a/m + b/n + … ≤ 1, for the rises a, b, …, it is a middle wall of the smallest.
    """
    n, each = f.ndim - 2, np.arange(f.shape[-2])
    others = [(*(k for k in range(n) if k != d), n + 1) for d in range(n)]
    rises = np.stack([np.abs(np.diff(f, axis=d)).max(axis=others[d]) for d in range(n)])
    total = rises.sum(axis=1) + 1e-9
    order = np.argsort(-total, axis=0, kind="stable")
    # From the flattest axis on, each takes about its share of the room that is left. The steepest takes all.
    room, grids = np.ones((1, len(each))), list[Floats]()
    choices = np.array(CUTTING[n].choices)[:, None, None]
    for k in range(n - 1, 0, -1):
        rise = total[order[k], each]
        count = np.maximum(np.floor((k + 1) * rise / room) + choices, np.floor(rise / room) + 1)
        room = np.maximum(room - rise / count, 1e-9).reshape(-1, len(each))
        grids = [count.reshape(room.shape), *(np.tile(own, (len(choices), 1)) for own in grids)]
    counts = np.array([np.maximum(np.ceil(total[order[0], each] / room), 1), *grids])
    best = counts[:, counts.prod(axis=0).argmin(axis=0), each]
    axis, parts = order[best.argmax(axis=0), each], best.max(axis=0).clip(2)
    # The parts are to rise equally, so the cut lies at a quantile of the rise.
    own = rises[axis, :, each] + 1e-9
    wanted = own.sum(axis=1) * (parts // 2) / parts
    share = ((wanted[:, None] - own.cumsum(axis=1) + own) / own).clip(0, 1).mean(axis=1)
    return axis, share


def _cut(
    low: Floats, high: Floats, axis: Ints, share: Floats, margin: Floats, lattice: int
) -> tuple[Floats, Floats]:
    across: Bools = axis[:, None] == np.arange(len(margin))
    if (narrow := (across & (high - low < 4 * margin)).any(axis=1)).any():
        raise _abrupt(low[narrow][0])
    pitch = 2 ** np.floor(np.log2((high - low) / lattice))
    at = np.rint((low + share[:, None] * (high - low)) / pitch) * pitch
    at = np.where((low < at) & (at < high), at, (low + high) / 2)
    return np.vstack([low, np.where(across, at, low)]), np.vstack([np.where(across, at, high), high])


def _check_precision(heights: Floats, error: float, inputs: int) -> None:
    """The towers sum to about 1 − 2n·σ(−h), and no closer to one; and the output is rounded."""
    if error * SPARE / 2 < 5e-9 * inputs * np.ptp(heights, axis=0).max() + 1e-15 * np.abs(heights).max():
        raise InputError(f"An error of {error:g} is too small beside the target's size for sealed towers.")


def _abrupt(point: Floats) -> InputError:
    place = ", ".join(f"{x:.6g}" for x in point)
    return InputError(
        f"Towers cannot follow the target near ({place}): it jumps, is too steep or has no value there."
    )


def _too_many(error: float, expected: float) -> InputError:
    unit = 10 ** np.floor(np.log10(min(expected, 1e15)) - 1)
    count = f"about {np.ceil(expected / unit) * unit:,.0f}" if expected < 1e15 else "more than 10¹⁵"
    return InputError(
        f"An error of {error:g} needs {count} towers, and the limit is {MOST_TOWERS:,}. Allow a larger error."
    )
