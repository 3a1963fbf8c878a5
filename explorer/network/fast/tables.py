"""Tables: crossings that share their profiles, as the towers and corners of a regular grid do.

Their sum is Σᵢⱼ Hᵢⱼ·activation(Uᵢ(x) + Vⱼ(y) + bias). At any x, all but a few Uᵢ have saturated, so they
fall into a few runs of equal values, and so do the Vⱼ. A run along each axis makes a block of H, which acts
as one unit. Its height comes from the cumulative sums of H, so the work does not grow with the units.

More inputs are more axes of H. On a slice, the held ones add a level to each bias. The levels fall into a few
runs too, which leaves a few tables of two inputs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints, combinations, commonest, distinct
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.fast.boxes import CHUNK, differences
from explorer.network.fast.profiles import MOST_STEPS, Profiles, adds_exactly, crossed
from explorer.network.fast.separation import ROOM, separate, term_cost
from explorer.network.fast.steps import GridPlane, changing, steps_on_plane, used
from explorer.network.groups import Group, Link, as_sparse
from explorer.network.steps import IRREGULAR, distinct_units
from explorer.threads import map_threaded

USUAL_REACH = 18
"""About the |z| of a soft step at the edge of its box."""
BLOCK_COST = 0.5
"""The time that a block takes at one point, against one boxed value."""
UNIT_COST = 12
"""Likewise, the time to find one unit's box."""
STRIP_COST, MANY_CELLS = 0.02, 200_000
"""Likewise to add a height to a strip, in a table so large that its boxes would take too much memory."""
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
    cumulative: Callable[[], Floats]
    """Gives the cumulative sums of the first level's heights, which tables of the same heights share."""

    def units(self) -> tuple[list[Profiles], Floats, Floats]:
        """Its cells that have a height, one by one: their profiles, their biases and their heights."""
        present = self.heights.any(axis=0)
        level, *places = np.nonzero(present)
        profiles = [own.of(which) for own, which in zip(self.profiles, places, strict=True)]
        return profiles, self.biases[level], self.heights[:, present]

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
        blocks = BLOCK_COST * len(across.value) * len(along.value)
        if not precision:
            blocks = blocks + STRIP_COST * nx * p * q if self.heights[0].size > MANY_CELLS else np.inf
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
        if not precision:  # The cumulative sums round by a part of all the heights, which it would not allow.
            return self._by_blocks(across, along, partial(_added_strips, heights))
        cumulative = _cumulative(heights) if levels > 1 else self.cumulative()
        return self._by_blocks(
            across, along, lambda k, start, stop: cumulative[k, stop] - cumulative[k, start]
        )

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
        total, sums = np.empty((len(self.heights), points.shape[1])), self.cumulative()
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

    def _by_blocks(
        self, across: ProfileRuns, along: ProfileRuns, rows: Callable[[int, Ints, Ints], Floats]
    ) -> Floats:
        """`rows(k, start, stop)` adds up runs of the rows of sum k, cumulatively along y."""
        count = len(along.value)
        total = np.zeros((len(self.heights), across.sample[-1] + 1, along.sample[-1] + 1))
        gather = sparse.csr_array((np.ones(count), (along.sample, np.arange(count))))
        step = max(1, CHUNK // count)
        for first in range(0, len(across.value), step):
            part = slice(first, first + step)
            sample, start, stop = across.sample[part], across.start[part], across.stop[part]
            units = crossed(self.activation, across.value[part], along.value[:, None], self.biases[-1])
            begins = np.flatnonzero(np.diff(sample, prepend=-1))
            for k, out in enumerate(total):
                strips = np.ascontiguousarray(rows(k, start, stop).T)
                blocks = strips[along.stop]
                blocks -= strips[along.start]
                blocks *= units
                out[sample[begins]] += np.add.reduceat(gather @ blocks, begins, axis=1).T
        return total


def _added_strips(heights: Floats, k: int, start: Ints, stop: Ints) -> Floats:
    each = np.arange(heights.shape[1])
    strips = sparse.csr_array((start[:, None] <= each) & (each < stop[:, None]), dtype=float) @ heights[k]
    return np.pad(strips, [(0, 0), (1, 0)]).cumsum(axis=1)


def _cumulative(heights: Floats) -> Floats:
    """Along every axis but the first, each with a zero in front."""
    sums = np.zeros((len(heights), *(size + 1 for size in heights.shape[1:])))
    sums[:, *[slice(1, None)] * (heights.ndim - 1)] = heights
    for axis in range(1, heights.ndim - 1):  # NumPy's cumsum is several times slower along these.
        for before, after in pairwise(sums.swapaxes(0, axis)):
            after += before
    np.cumsum(sums, axis=-1, out=sums)
    return sums


class _Wiring(NamedTuple):
    """Which steps feed a table. It stays the same while their weights and biases change."""

    fits: Bools
    """The units that are in it."""
    bias: float
    gains: list[Floats]
    """For the held inputs and then for each axis: the weights from a profile's steps."""
    steps: list[Ints]
    """Likewise, each profile's distinct steps: shape (steps, profiles)."""
    heights: Floats
    """Shape (sums, held profiles, profiles along x, profiles along y, …)."""
    cumulative: Callable[[], Floats]


_wirings: WeakKeyDictionary[Link, list[tuple[Group, Ints, Ints, list[int], _Wiring | None]]] = (
    WeakKeyDictionary()
)
"""By the link that sums a table: the last few wirings, each after all that it was read from."""


def read_table(
    groups: dict[int, Group], link: Link, sums: list[int], heights: Floats, plane: GridPlane
) -> tuple[CrossingTable, Bools] | None:
    """The table that most of a link's sources make, if they do, and which of them are in it.

    The `heights` are its weights into the units `sums`, with a row for each.
    """
    group = groups[link.source]
    feed = max(group.links, key=lambda each: each.values.size, default=None)
    if not feed or (source := groups[feed.source]).activation.spec.reach is None:
        return None
    # Freely placed towers each have steps of their own, as a sample shows without the time to sort all.
    sample = source.bias[:4096]
    if source.size > 2 * group.size and len(distinct(sample)) > 0.9 * len(sample):
        return None
    if not (found := distinct_units(source)):
        return None
    axis, w, b = steps_on_plane(found.group, plane)
    # 0 for a step along a held input, then the axes, and −1 for a unit that is no step.
    kinds = np.where(axis == IRREGULAR, -1, np.where(w == 0, 0, axis + 1)).astype(np.int8)
    known = _wirings.get(link, [])
    for before, which, their_kinds, their_sums, wiring in known:
        same = before is group and their_sums == sums and np.array_equal(their_kinds, kinds)
        axes_match = not wiring or len(wiring.steps) == max(len(plane.varying), 2) + 1
        if same and axes_match and (which is found.which or np.array_equal(which, found.which)):
            break
    else:
        wiring = _read_wiring(group, feed, found.which, kinds, heights, max(len(plane.varying), 2))
        _wirings[link] = [*known[-3:], (group, found.which, kinds, sums, wiring)]
    if not wiring:
        return None
    (held_gains, *gains), (held_steps, *steps) = wiring.gains, wiring.steps
    levels, level = np.unique(held_gains @ source.activation(b[held_steps]), return_inverse=True)
    table, cumulative = wiring.heights, wiring.cumulative
    if len(level) > 1:  # Most held steps have saturated, which leaves few different levels.
        gather = sparse.csr_array((np.ones(len(level)), (level, np.arange(len(level)))))
        sheets = [gather @ each.reshape(len(level), -1) for each in table]
        table = np.reshape(sheets, (len(table), len(levels), *table.shape[2:]))
        cumulative = cache(partial(_cumulative, table[:, 0]))
    profiles = [
        Profiles([source.activation] * len(a), np.broadcast_to(a[:, None], own.shape), w[own], b[own])
        if len(a)
        else Profiles([source.activation], *np.zeros((3, 1, 1)))
        for a, own in zip(gains, steps, strict=True)
    ]
    return CrossingTable(group.activation, profiles, wiring.bias + levels, table, cumulative), wiring.fits


def _read_wiring(
    group: Group, link: Link, which: Ints, kinds: Ints, heights: Floats, axes: int
) -> _Wiring | None:
    """A unit fits if it is like most: in its bias, and link by link in its weight and its kind of step."""
    feed = as_sparse(link.weights)
    counts, bias = np.diff(feed.indptr), float(commonest(group.bias))
    count = int(commonest(counts))
    if not 0 < count <= MOST_STEPS * (axes + 1) or len(kinds) > 4 * group.size:
        return None
    fits, even = (counts == count) & (group.bias == bias), (counts == count).all()
    for other in (other for other in group.links if other is not link):
        fits &= ~used(other.weights.T)

    def each(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        return map_threaded(function, items) if group.size > CHUNK else list(map(function, items))

    def nth_link(k: int) -> tuple[int, float, Ints, Bools]:
        entries = slice(k, None, count) if even else np.minimum(feed.indptr[:-1] + k, feed.nnz - 1)
        steps, weights = which.take(feed.indices[entries]), feed.data[entries]
        kind, gain = commonest(own := kinds.take(steps)), commonest(weights)
        return kind, gain, steps, (own == kind) & (weights == gain)

    links = each(nth_link, range(count))
    for kind, _, _, alike in links:
        fits &= alike & (kind >= 0)
    along = [[(gain, steps) for own, gain, steps, _ in links if own == kind] for kind in range(axes + 1)]
    if 2 * np.count_nonzero(fits) <= group.size or max(map(len, along[1:])) > MOST_STEPS:
        return None
    if along[0] and group.activation == STEP and not adds_exactly(group):
        return None
    units = slice(None) if fits.all() else np.flatnonzero(fits)

    def profiles(own: list[tuple[float, Ints]]) -> tuple[Ints, Ints]:
        if not own:
            return np.zeros((0, 1), int), np.zeros(1, int)
        # Distinct steps are in order, which puts neighbours side by side.
        examples, places = combinations([(steps[units], len(kinds)) for _, steps in own])
        return np.array([steps[units][examples] for _, steps in own]), places

    steps, places = zip(*each(profiles, along), strict=True)
    shape = [own.shape[1] for own in steps]
    if prod(shape) > 4 * group.size or len(heights) * prod(size + 1 for size in shape[1:]) > 2 * ROOM:
        return None
    cells = np.zeros(len(heights[0, units]), int)
    for size, own in zip(shape, places, strict=True):
        if size > 1:
            cells *= size
            cells += own
    table = np.array([np.bincount(cells, row[units], prod(shape)) for row in heights], float)
    gains = [np.array([gain for gain, _ in own], float) for own in along]
    table = table.reshape(-1, *shape)
    return _Wiring(fits, bias, gains, list(steps), table, cache(partial(_cumulative, table[:, 0])))
