"""Sealed towers on rectangles that adapt to the target, within a given error everywhere.

Every rectangle's height is within ε of f on the rectangle and a thin margin around it. Sealed towers are
never negative and sum to one, and each has faded by the edge of its margin. So the output is everywhere a
mean of heights that are within ε of f there, on walls and T-junctions too.
"""

from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints
from explorer.constructions.partition_ranges import stays_within
from explorer.constructions.towers import MOST_TOWERS, SEALED_GAIN, fed_by
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.target import Continuum

SPARE = 0.01
"""The part of ε that is left for the steps' tails, for rounding, and for a proof to end."""
MARGIN = 1e-8
"""As a part of the domain's side."""
FADED = 45
"""A step's |z| at the edge of the margin."""
SAMPLES = 5
"""Along each side of a rectangle, to choose its cut."""
USUAL_WASTE = 1.2
"""The towers that cutting takes, against the ideal of perfectly shaped and filled ones."""


class Rectangles(NamedTuple):
    """Rectangles that tile the domain. `low` and `high` have shape (n, 2), and `heights` (n, outputs)."""

    low: Floats
    high: Floats
    heights: Floats


def towers_within(target: Continuum, domain: Domain, error: float) -> tuple[Network, int]:
    """A network within `error` of a target of two inputs, and how many towers it has."""
    found = cells(target, domain, error)
    return sealed(found, domain), len(found.low)


@lru_cache(maxsize=2)  # The plots draw the cells that the network was built on.
def cells(target: Continuum, domain: Domain, error: float) -> Rectangles:
    """Cuts rectangles in two until the target's enclosure on each is within `error` of one height."""
    if not 0 < error < np.inf:
        raise InputError(f"The error must be a positive number, not {error}.")
    allowed, margin = error * (1 - SPARE), _margin(domain)
    # An estimate just past the limit may be wrong, so that is tried.
    if (expected := estimate(target, domain, error)) > 1.1 * MOST_TOWERS:
        raise _too_many(error, expected)
    first, last = np.array(domain, float).T
    low, high, done, count = first[None], last[None], [], 1
    while len(low):
        f = _sampled(target, low, high)
        top, bottom = f.max(axis=(0, 1)), f.min(axis=(0, 1))
        heights, fits = (top + bottom) / 2, (top - bottom <= 2 * allowed).all(axis=1)
        _check_precision(heights, error)
        axis, share = _cuts(f / (2 * allowed))
        # Samples only propose. What they miss, such as a spike, is halved across its steepest axis.
        tried = np.flatnonzero(fits)
        around = np.maximum(low[tried] - margin, first), np.minimum(high[tried] + margin, last)
        fits[tried], axis[tried] = stays_within(target, *around, heights[tried], error * (1 - SPARE / 2))
        share[tried] = 0.5
        done.append((low[fits], high[fits], heights[fits]))
        count += int(np.count_nonzero(~fits))
        if count > MOST_TOWERS:
            raise _too_many(error, max(expected, count + _ideal(f[:, :, ~fits], error)))
        low, high = _cut(low[~fits], high[~fits], axis[~fits], share[~fits], margin)
    found = Rectangles(*map(np.concatenate, zip(*done, strict=True)))
    _check_precision(found.heights, error)
    return found


def estimate(target: Continuum, domain: Domain, error: float) -> float:
    """About how many towers it takes, from the slopes on a grid."""
    f = target.on_grid(*(np.linspace(low, high, 129) for low, high in domain))
    return USUAL_WASTE * _ideal(np.where(np.isfinite(f), f, 0)[:, :, None], error)


def sealed(found: Rectangles, domain: Domain) -> Network:
    """Four corners Q = 2σ(h(u + v − 2)) for each tower. Neighbours share their corners and their steps.

    The output's bias is the lowest height, and the towers stand on it.
    """
    h, n = SEALED_GAIN, len(found.low)
    # One weight per axis keeps the steps in order everywhere, which is why no tower is negative.
    w, biases, index = FADED / _margin(domain), [], []
    for d, (low, high) in enumerate(domain):
        walls, which = np.unique(np.concatenate([found.low[:, d], found.high[:, d]]), return_inverse=True)
        walls[[0, -1]] += low - high, high - low  # or the domain's edges would get half their height
        biases.append(log(h / log(3) - 1) - w[d] * walls)
        index.append(which.reshape(2, n))
    p, q = map(len, biases)
    corners, which = np.unique((index[0][:, None] * q + index[1]).ravel(), return_inverse=True)
    signs, base = np.array([2, -2, -2, 2])[:, None], found.heights.min(axis=0)
    weights = np.stack(
        [np.bincount(which, (signs * own).ravel()) for own in (found.heights - base).T], axis=1
    )
    i, j = np.divmod(corners, q)
    steps = fed_by(np.repeat([0, 1], [p, q])[:, None], np.repeat(w, [p, q]), 2)
    feed = fed_by(np.stack([i, p + j], axis=1), np.full(2 * len(i), h), p + q)
    hidden = [(steps, np.concatenate(biases), "sigmoid"), (feed, np.full(len(i), -2.0 * h), "sigmoid")]
    return Network.from_layers([*hidden, (weights, base, "identity")])


def _margin(domain: Domain) -> Floats:
    margin: Floats = np.maximum(MARGIN * np.ptp(domain, axis=1), 1e-13 * np.abs(domain).max(axis=1))
    return margin


def _sampled(target: Continuum, low: Floats, high: Floats) -> Floats:
    """Shape (SAMPLES, SAMPLES, rectangles, outputs)."""
    x, y = np.moveaxis(np.linspace(low, high, SAMPLES), -1, 0)
    points = np.stack(np.broadcast_arrays(x[:, None], y), axis=-1).reshape(-1, 2)
    f = target(points)
    if (bad := ~np.isfinite(f).all(axis=1)).any():
        raise _abrupt(points[bad][0])
    return f.reshape(SAMPLES, SAMPLES, len(low), -1)


@np.errstate(over="ignore")
def _ideal(f: Floats, error: float) -> float:
    """Counts the fewest towers.

    Where f rises by a and b along the sides, the best towers rise by ε along each: ab/ε² of them.
    """
    a, b = ((np.abs(np.diff(f, axis=d)) / error).clip(max=1e100) for d in (0, 1))
    crossed = (a[:, 1:] * b[1:]).max(axis=-1).sum(axis=(0, 1))
    strips = [rise.max(axis=-1).sum(axis=d).max(axis=0) / 2 for d, rise in enumerate((a, b))]
    return float(np.max([crossed, *strips], axis=0).sum())


def _cuts(f: Floats) -> tuple[Ints, Floats]:
    """The axis to cut across, and the share of the side before the cut. A tower may span 1 of f.

    Of the grids m × n with a/m + b/n ≤ 1, for the rises a and b, this is a middle wall of the smallest.
    """
    rises = np.stack([np.abs(np.diff(f, axis=d)).max(axis=(1 - d, 3)) for d in (0, 1)])
    total, each = rises.sum(axis=1) + 1e-9, np.arange(f.shape[2])
    steep = total.argmax(axis=0)
    a, b = total.max(axis=0), total.min(axis=0)
    n = np.maximum(np.floor(2 * b) + np.arange(-2, 4)[:, None], np.floor(b) + 1)
    m = np.maximum(np.ceil(a / np.maximum(1 - b / n, 1e-9)), 1)
    best = (m * n).argmin(axis=0)
    m, n = m[best, each], n[best, each]
    axis, parts = np.where(m >= n, steep, 1 - steep), np.maximum(m, n).clip(2)
    # The parts are to rise equally, so the cut lies at a quantile of the rise.
    own = rises[axis, :, each] + 1e-9
    wanted = own.sum(axis=1) * (parts // 2) / parts
    share = ((wanted[:, None] - own.cumsum(axis=1) + own) / own).clip(0, 1).mean(axis=1)
    return axis, share


def _cut(low: Floats, high: Floats, axis: Ints, share: Floats, margin: Floats) -> tuple[Floats, Floats]:
    across: Bools = axis[:, None] == np.arange(2)
    if (narrow := (across & (high - low < 4 * margin)).any(axis=1)).any():
        raise _abrupt(low[narrow][0])
    # Cuts on a lattice a hundred times finer than the rectangle often line up, and then share a step.
    pitch = 2 ** np.floor(np.log2((high - low) / 100))
    at = np.rint((low + share[:, None] * (high - low)) / pitch) * pitch
    return np.vstack([low, np.where(across, at, low)]), np.vstack([np.where(across, at, high), high])


def _check_precision(heights: Floats, error: float) -> None:
    """The towers sum to 1 − 4σ(−h), and no closer to one; and the output is rounded."""
    if error * SPARE / 2 < 1e-8 * np.ptp(heights, axis=0).max() + 1e-15 * np.abs(heights).max():
        raise InputError(f"An error of {error:g} is too small beside the target's size for sealed towers.")


def _abrupt(point: Floats) -> InputError:
    return InputError(
        f"Towers cannot follow the target near ({point[0]:.6g}, {point[1]:.6g}): "
        "it jumps, is too steep or has no value there."
    )


def _too_many(error: float, expected: float) -> InputError:
    unit = 10 ** np.floor(np.log10(min(expected, 1e15)) - 1)
    count = f"about {np.ceil(expected / unit) * unit:,.0f}" if expected < 1e15 else "more than 10¹⁵"
    return InputError(
        f"An error of {error:g} needs {count} towers, and the limit is {MOST_TOWERS:,}. Allow a larger error."
    )
