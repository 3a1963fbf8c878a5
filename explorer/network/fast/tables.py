"""Tables: crossings that share their profiles, as the towers and corners of a regular grid do.

Their sum is Σᵢⱼ Hᵢⱼ·activation(Uᵢ(x) + Vⱼ(y) + bias). At any x, all but a few Uᵢ have saturated, so they
fall into a few runs of equal values, and so do the Vⱼ. A run along each axis makes a block of H, which acts
as one unit. Its height comes from the cumulative sums of H, so the work does not grow with the units.

More inputs are more axes of H. On a slice, the held ones add a level to each bias. The levels fall into a few
runs too, which leaves a few tables of two inputs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints, distinct
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.fast.boxes import CHUNK, differences
from explorer.network.fast.profiles import Profiles, crossed
from explorer.network.fast.separation import ROOM, separate, term_cost
from explorer.network.fast.steps import changing

USUAL_REACH = 18
"""About the |z| of a soft step at the edge of its box."""
BLOCK_COST = 0.5
"""The time that a block takes at one point, against one boxed value."""
UNIT_COST = 12
"""Likewise, the time to find one unit's box."""
POINTS = 2048
"""How many scattered points are worked on at once."""
SCATTERED = 1e-11
"""Each unit's precision there, against the greatest. Only the slabs at the ends of a run come near it."""


class ProfileRuns(NamedTuple):
    """For each sample in turn, the profiles start:stop that have one value there."""

    sample: Ints
    start: Ints
    stop: Ints
    value: Floats


@dataclass(frozen=True)
class CrossingTable:
    activation: Activation
    profiles: Sequence[Profiles]
    biases: Floats
    """One for each level, ascending."""
    heights: Floats
    """Shape (sums, levels, profiles along x, profiles along y, …)."""

    def on_grid(self, axes: Sequence[Floats], precision: float) -> Floats | None:
        """The sum, each unit off by at most `precision` plus rounding, or None where boxes are quicker."""
        (sums, levels, p, q), (nx, ny) = self.heights.shape, map(len, axes)
        if max(p * nx, q * ny, sums * q * max(p, nx)) > ROOM:
            return None
        u, v = (own.at(lambda row: row, x[:, None]) for own, x in zip(self.profiles, axes, strict=True))
        heights, bias = self.heights[:, 0], self.biases[-1]
        if levels > 1:  # The tables are laid side by side along y.
            runs = self._runs(self.biases[None] - bias, u.max() + v.max(), precision)
            q *= len(runs.value)
            if q * max(ny, sums * nx) > ROOM:
                return self._by_halves(axes, precision)
            heights = np.add.reduceat(self.heights, runs.start, axis=1).swapaxes(1, 2).reshape(sums, p, q)
            v = (v[:, None] + runs.value[:, None]).reshape(ny, q)
        across, along = self._runs(u, v.max(), precision), self._runs(v, u.max(), precision)
        boxed = UNIT_COST * self.heights[0].size + levels * prod(
            int(changing(x, own.w, own.b, USUAL_REACH * (own.activations[0] != STEP)).size.sum())
            for own, x in zip(self.profiles, axes, strict=True)
        )
        # The cumulative sums round by a part of all the heights, which only a stated precision allows.
        blocks = BLOCK_COST * len(across.value) * len(along.value) if precision else np.inf
        most_terms = min(boxed, blocks) / term_cost(p, q, nx, ny, sums, shared=True)
        if self.activation == SIGMOID and most_terms > 8:
            separated = separate(u + bias, v.T, precision)
            if separated and separated[0] < most_terms:
                total = np.zeros((sums, nx, ny))
                for f, g in separated[1]:
                    total += f @ (heights @ g) if p < q else (f @ heights) @ g
                return total
        if not blocks < boxed:
            return None
        return self._by_blocks(across, along, _cumulative(heights) if levels > 1 else self._cumulative)

    def _by_halves(self, axes: Sequence[Floats], precision: float) -> Floats | None:
        longer, parts = int(len(axes[1]) > len(axes[0])), []
        for half in np.array_split(axes[longer], 2):
            halved = [half if d == longer else axis for d, axis in enumerate(axes)]
            if len(half) < 8 or (part := self.on_grid(halved, precision)) is None:
                return None
            parts.append(part)
        return np.concatenate(parts, axis=1 + longer)

    @cached_property
    def cost(self) -> float:
        """About how many blocks a scattered point takes, with the profiles that it passes over."""
        walls = (np.nan_to_num(-own.b[0] / own.w[0]) for own in self.profiles)
        middle = np.array([[np.median(own)] for own in walls])
        return sum(self.heights.shape[2:]) + prod(len(stop) for stop, _ in self._runs_at(middle))

    def at(self, points: Floats) -> Floats:
        """The sum of a single level at scattered points, to rounding: shape (axes, n) → (sums, n)."""
        total, sums = np.empty((len(self.heights), points.shape[1])), self._cumulative
        for first in range(0, points.shape[1], POINTS):
            runs, out = self._runs_at(points[:, first : first + POINTS]), total[:, first : first + POINTS]
            step = max(1, CHUNK // prod(len(stop) for stop, _ in runs))
            for part in (slice(start, start + step) for start in range(0, out.shape[1], step)):
                entries, z = np.zeros(1, int), np.zeros(1)
                for (stop, value), size in zip(runs, sums.shape[1:], strict=True):
                    entries, z = (
                        entries[..., None, :] * size + stop[:, part],
                        z[..., None, :] + value[:, part],
                    )
                units = self.activation.overwrite(np.add(z, self.biases[0], out=z)).reshape(-1, z.shape[-1])
                for row, cumulative in zip(out, sums, strict=True):
                    blocks = reduce(differences, range(len(runs)), cumulative.take(entries))
                    row[part] = np.einsum("kn,kn->n", blocks.reshape(units.shape), units)
        return total

    def _runs_at(self, points: Floats) -> list[tuple[Ints, Floats]]:
        """For each axis, the stop and the value of each point's runs, shaped (most runs, n).

        A point with fewer repeats its last stop, which makes runs of no profiles.
        """
        places = [np.unique(along, return_inverse=True) for along in points]
        values = [
            own.at(lambda row: row, x[:, None]) for own, (x, _) in zip(self.profiles, places, strict=True)
        ]
        peaks, found = [float(own.max()) for own in values], []
        tops = np.sum(
            [own.max(axis=1)[which] for own, (_, which) in zip(values, places, strict=True)], axis=0
        )
        precision = SCATTERED * np.exp(np.clip(tops.max() + self.biases[0], -30, 0))
        for own, peak, (_, which) in zip(values, peaks, places, strict=True):
            runs = self._runs(own, sum(peaks) - peak, precision)
            counts = np.bincount(runs.sample)
            ends = counts.cumsum()
            chosen = np.minimum(ends - counts + np.arange(counts.max())[:, None], ends - 1)[:, which]
            found.append((runs.stop[chosen], runs.value[chosen]))
        return found

    def _runs(self, values: Floats, other: float, precision: float) -> ProfileRuns:
        """Of values shaped (samples, profiles), to which at most `other` is added."""
        level = values
        if self.activation == SIGMOID:
            # The slope of σ is below eᶻ, so a unit that lies low hardly feels its profile.
            z = values + (other + self.biases[-1])
            level = np.exp(z.clip(-50, 0)) + z.clip(0) if precision else values
            level = np.rint(level / (precision / 2 or 1e-15))
        new = np.ones(values.shape, bool)
        np.not_equal(level[:, 1:], level[:, :-1], out=new[:, 1:])
        places, count = np.flatnonzero(new), values.shape[1]
        sample, start = np.divmod(places, count)
        return ProfileRuns(sample, start, (np.roll(start, -1) - 1) % count + 1, values.take(places))

    @cached_property
    def _cumulative(self) -> Floats:
        return _cumulative(self.heights[:, 0])

    def _by_blocks(self, across: ProfileRuns, along: ProfileRuns, sums: Floats) -> Floats:
        count = len(along.value)
        total = np.zeros((len(self.heights), across.sample[-1] + 1, along.sample[-1] + 1))
        gather = sparse.csr_array((np.ones(count), (along.sample, np.arange(count))))
        step = max(1, CHUNK // count)
        for first in range(0, len(across.value), step):
            part = slice(first, first + step)
            sample, start, stop = across.sample[part], across.start[part], across.stop[part]
            units = crossed(self.activation, across.value[part], along.value[:, None], self.biases[-1])
            begins = np.flatnonzero(np.diff(sample, prepend=-1))
            for out, cumulative in zip(total, sums, strict=True):
                strips = np.ascontiguousarray((cumulative[stop] - cumulative[start]).T)
                blocks = strips[along.stop]
                blocks -= strips[along.start]
                blocks *= units
                out[sample[begins]] += np.add.reduceat(gather @ blocks, begins, axis=1).T
        return total


def _cumulative(heights: Floats) -> Floats:
    """Along every axis but the first, each with a zero in front."""
    sums = np.zeros((len(heights), *(size + 1 for size in heights.shape[1:])))
    sums[:, *[slice(1, None)] * (heights.ndim - 1)] = heights
    for axis in range(1, heights.ndim):
        np.cumsum(sums, axis=axis, out=sums)
    return sums


def read_table(
    activation: Activation, profiles: Sequence[Profiles], bias: Floats, held: Floats | None, heights: Floats
) -> tuple[CrossingTable, Bools] | None:
    """The table that most of these units make, if they do, and which units are in it."""
    # A profile is known by its first step's bias, which also puts neighbours side by side.
    names = [distinct(own.b[0]) for own in profiles]
    levels = np.zeros(1) if held is None else distinct(held)
    shape = len(levels), *map(len, names)
    if prod(shape) > 4 * len(bias) or len(heights) * prod(size + 1 for size in shape[1:]) > 2 * ROOM:
        return None
    some = np.sort(bias[:: len(bias) // 100 + 1])
    usual = some[len(some) // 2]
    fits, shared = bias == usual, []
    places = np.zeros(len(bias), int) if held is None else levels.searchsorted(held)
    for own, known in zip(profiles, names, strict=True):
        common, which = _shared(own, known, fits)
        shared.append(common)
        places *= len(known)
        places += which
    if 2 * np.count_nonzero(fits) <= len(bias):
        return None
    table = np.array([np.bincount(places, row * fits, prod(shape)) for row in heights], float)
    return CrossingTable(activation, shared, usual + levels, table.reshape(-1, *shape)), fits


def _shared(profiles: Profiles, names: Floats, fits: Bools) -> tuple[Profiles, Ints]:
    """One profile for each name, and which each unit has. Clears `fits` for a unit whose own differs."""
    which, example = names.searchsorted(profiles.b[0]), np.empty(len(names), int)
    example[which] = np.arange(len(which))
    shared = profiles.of(example)
    for own, common in zip(profiles[1:], shared[1:], strict=True):
        fits &= (own == common.take(which, axis=1)).all(axis=0)
    return shared, which
