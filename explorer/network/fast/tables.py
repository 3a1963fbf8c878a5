"""Tables: crossings that share their profiles, as the towers and corners of a regular grid do.

Their sum is Σᵢⱼ Hᵢⱼ·activation(Uᵢ(x) + Vⱼ(y) + bias). At any x, all but a few Uᵢ have saturated, so they
fall into a few runs of equal values, and so do the Vⱼ. A run along each axis makes a block of H, which acts
as one unit. Its height comes from the cumulative sums of H, so the work does not grow with the units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.fast.boxes import CHUNK
from explorer.network.fast.profiles import Profiles, crossed
from explorer.network.fast.separation import ROOM, separate, term_cost
from explorer.network.fast.steps import changing

USUAL_REACH = 18
"""About the |z| of a soft step at the edge of its box."""
BLOCK_COST = 0.5
"""The time that a block takes at one point, against one boxed value."""
UNIT_COST = 12
"""Likewise, the time to find one unit's box."""


class ProfileRuns(NamedTuple):
    """For each sample in turn, the profiles start:stop that have one value there."""

    sample: Ints
    start: Ints
    stop: Ints
    value: Floats


@dataclass(frozen=True)
class CrossingTable:
    activation: Activation
    profiles: tuple[Profiles, Profiles]
    bias: float
    heights: Floats
    """Shape (sums, profiles along x, profiles along y)."""

    def on_grid(self, axes: Sequence[Floats], precision: float) -> Floats | None:
        """The sum, each unit off by at most `precision` plus rounding, or None where boxes are quicker."""
        (sums, p, q), (nx, ny) = self.heights.shape, map(len, axes)
        if max(p * nx, q * ny, sums * q * max(p, nx)) > ROOM:
            return None
        u, v = (own.at(lambda row: row, x[:, None]) for own, x in zip(self.profiles, axes, strict=True))
        across, along = self._runs(u, v.max(), precision), self._runs(v, u.max(), precision)
        boxed = UNIT_COST * p * q + prod(
            int(changing(x, own.w, own.b, USUAL_REACH * (own.activations[0] != STEP)).size.sum())
            for own, x in zip(self.profiles, axes, strict=True)
        )
        # The cumulative sums round by a part of all the heights, which only a stated precision allows.
        blocks = BLOCK_COST * len(across.value) * len(along.value) if precision else np.inf
        most_terms = min(boxed, blocks) / term_cost(p, q, nx, ny, sums, shared=True)
        if self.activation == SIGMOID and most_terms > 8:
            separated = separate(u + self.bias, v.T, precision)
            if separated and separated[0] < most_terms:
                total = np.zeros((sums, nx, ny))
                for f, g in separated[1]:
                    total += f @ (self.heights @ g) if p < q else (f @ self.heights) @ g
                return total
        return self._by_blocks(across, along) if blocks < boxed else None

    def _runs(self, values: Floats, other: float, precision: float) -> ProfileRuns:
        """Of values shaped (samples, profiles), to which at most `other` is added."""
        level = values
        if self.activation == SIGMOID:
            # The slope of σ is below eᶻ, so a unit that lies low hardly feels its profile.
            z = values + (other + self.bias)
            level = np.exp(z.clip(-50, 0)) + z.clip(0) if precision else values
            level = np.rint(level / (precision / 2 or 1e-15))
        new = np.ones(values.shape, bool)
        np.not_equal(level[:, 1:], level[:, :-1], out=new[:, 1:])
        places, count = np.flatnonzero(new), values.shape[1]
        sample, start = np.divmod(places, count)
        return ProfileRuns(sample, start, (np.roll(start, -1) - 1) % count + 1, values.take(places))

    @cached_property
    def _cumulative(self) -> Floats:
        return np.pad(self.heights, ((0, 0), (1, 0), (1, 0))).cumsum(axis=1).cumsum(axis=2)

    def _by_blocks(self, across: ProfileRuns, along: ProfileRuns) -> Floats:
        count = len(along.value)
        total = np.zeros((len(self.heights), across.sample[-1] + 1, along.sample[-1] + 1))
        gather = sparse.csr_array((np.ones(count), (along.sample, np.arange(count))))
        step = max(1, CHUNK // count)
        for first in range(0, len(across.value), step):
            part = slice(first, first + step)
            sample, start, stop = across.sample[part], across.start[part], across.stop[part]
            units = crossed(self.activation, across.value[part], along.value[:, None], self.bias)
            begins = np.flatnonzero(np.diff(sample, prepend=-1))
            for out, cumulative in zip(total, self._cumulative, strict=True):
                strips = np.ascontiguousarray((cumulative[stop] - cumulative[start]).T)
                blocks = strips[along.stop]
                blocks -= strips[along.start]
                blocks *= units
                out[sample[begins]] += np.add.reduceat(gather @ blocks, begins, axis=1).T
        return total


def read_table(
    activation: Activation, profiles: tuple[Profiles, Profiles], bias: Floats, heights: Floats
) -> tuple[CrossingTable, Ints] | None:
    """The table that most of these units make, if they do, and the units that are left over."""
    # A profile is known by its first step's bias, which also puts neighbours side by side.
    names = [np.unique(own.b[0]) for own in profiles]
    p, q = map(len, names)
    if p * q > 4 * len(bias):
        return None
    some = np.sort(bias[:: len(bias) // 100 + 1])
    usual = some[len(some) // 2]
    fits = bias == usual
    (across, i), (along, j) = (_shared(*pair, fits) for pair in zip(profiles, names, strict=True))
    if 2 * np.count_nonzero(fits) <= len(bias):
        return None
    table = np.array([np.bincount(i * q + j, row * fits, p * q) for row in heights], float)
    return CrossingTable(activation, (across, along), usual, table.reshape(-1, p, q)), np.flatnonzero(~fits)


def _shared(profiles: Profiles, names: Floats, fits: Bools) -> tuple[Profiles, Ints]:
    """One profile for each name, and which each unit has. Clears `fits` for a unit whose own differs."""
    which, example = names.searchsorted(profiles.b[0]), np.empty(len(names), int)
    example[which] = np.arange(len(which))
    shared = profiles.of(example)
    for own, common in zip(profiles[1:], shared[1:], strict=True):
        fits &= (own == common.take(which, axis=1)).all(axis=0)
    return shared, which
