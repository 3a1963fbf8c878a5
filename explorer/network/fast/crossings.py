"""Crossings: units fed by a few steps along each axis, as towers and corners are on a plane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import SIGMOID, Activation
from explorer.network.fast.boxes import Pick, SampleWindow, sum_in_boxes
from explorer.network.fast.profiles import Profiles, crossed
from explorer.network.fast.separation import ROOM, ROUNDING, separate, term_cost
from explorer.network.fast.steps import changing
from explorer.network.fast.tables import CrossingTable
from explorer.threads import map_threaded, slices

FINEST = 1e-14
"""A finer precision is no better than none."""
UNDERFLOW = 750
"""The |z| at which a sigmoid's tail is exactly zero."""
TILE_UNITS = 512
OUTLYING = 15
LARGE_BOX = 700
"""From this many samples per unit, matrix products can win though no profile is shared."""


def _to_precision(within: Callable[[float], Floats], guess: tuple[float, Floats]) -> Floats:
    """Guesses that the sum spans a fair part of the greatest height, and tries again where it does not."""
    precision, weight = guess
    while precision > FINEST:
        total = within(precision)
        allowed = 5e-7 * np.min(np.ptp(total, axis=(1, 2)) / weight, where=weight > 0, initial=1)
        if precision <= allowed:
            return total
        precision = allowed / 4
    return within(0)


def _first_guess(heights: Floats) -> tuple[float, Floats]:
    """The precision to try first, and the heights' size in each sum."""
    size = np.abs(heights).reshape(len(heights), -1)
    weight = size.sum(axis=1)
    return 5e-8 * np.min(size.max(axis=1) / weight, where=weight > 0, initial=1), weight


@dataclass(frozen=True)
class TableSum:
    """A table's sum, by its own methods or else unit by unit."""

    table: CrossingTable
    rough: bool

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        return (
            _to_precision(partial(self._within, axes), self._guess) if self.rough else self._within(axes, 0)
        )

    @cached_property
    def _guess(self) -> tuple[float, Floats]:
        return _first_guess(self.table.heights)

    @cached_property
    def _units(self) -> "CrossingSum":
        return CrossingSum(self.table.activation, *self.table.units(), False)

    def _within(self, axes: Sequence[Floats], precision: float) -> Floats:
        if not self._guess[1].any():
            return np.zeros((len(self.table.heights), *map(len, axes)))
        total = self.table.on_grid(axes, precision)
        return self._units._within(axes, precision) if total is None else total


@dataclass(frozen=True)
class CrossingSum:
    """Σₖ heights[:, k] · activation(Uₖ(x) + Vₖ(y) + biasₖ)."""

    activation: Activation
    profiles: Sequence[Profiles]
    bias: Floats
    heights: Floats
    rough: bool
    """Whether to trade the last digits for speed."""

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        if self.rough and self.activation == SIGMOID:
            return _to_precision(partial(self._within, axes), self._guess)
        return self._within(axes, 0)

    @cached_property
    def _guess(self) -> tuple[float, Floats]:
        return _first_guess(self.heights)

    def _within(self, axes: Sequence[Floats], precision: float) -> Floats:
        """The sum, with each unit off by at most `precision` plus rounding."""
        precision *= self.activation == SIGMOID
        windows = map_threaded(lambda d: self._window(d, axes[d], precision), range(2), len(self.bias))
        total, boxed = np.zeros((len(self.heights), *map(len, axes))), np.ones(len(self.bias), bool)
        tiles = self._soft_tiles(windows)
        for some in slices(len(tiles), max(2, ROOM // total.size)):
            parts = map_threaded(partial(self._separated, axes, windows, precision), tiles[some])
            for units, part in zip(tiles[some], parts, strict=True):
                if part is not None:
                    total += part
                    boxed[units] = False
        if boxed.any():
            total += sum_in_boxes(axes, windows, self.heights, self._values, np.flatnonzero(boxed))
        return total

    def _values(self, pick: Pick, x: Floats, y: Floats) -> Floats:
        u, v = self.profiles[0].at(pick, x), self.profiles[1].at(pick, y)
        return crossed(self.activation, u, v, pick(self.bias))

    def _window(self, d: int, axis: Floats, precision: float) -> SampleWindow:
        """Where along an axis each unit still changes by more than `precision`."""
        own, other = self.profiles[d], self.profiles[1 - d]
        # How far the profile may be from its limit: σ has a slope of at most ¼, and there are two axes.
        drift: Floats | float = max(2 * precision, ROUNDING)
        if precision and {*own.activations, *other.activations} == {SIGMOID}:
            # Beside a tower its sigmoid lies low, with a slope below eᶻ, and hardly feels the steps' tails.
            rising = (own.a * (own.w > 0)).sum(axis=0)
            limit = np.maximum(rising, own.a.sum(axis=0) - rising)
            z = limit + np.maximum(other.a, 0).sum(axis=0) + self.bias + 1 + np.log(4)
            drift = np.where(own.w.all(axis=0), np.minimum(drift * np.exp(-z.clip(-50, 0)), 1), drift)
        tail = np.log(1 + np.abs(own.a).sum(axis=0) / drift)
        if self.activation != SIGMOID:  # a threshold at zero feels the faintest tail
            tail = np.where(self.bias == 0, UNDERFLOW, tail + 5)
        reach = [np.inf if each.spec.reach is None else each.spec.reach and tail for each in own.activations]
        return changing(axis, own.w, own.b, np.array(np.broadcast_arrays(tail, *reach)[1:]))

    def _soft_tiles(self, windows: list[SampleWindow]) -> list[Ints]:
        """Sets of neighbours whose boxes are so large that matrix products may win."""
        samples = int(windows[0].size @ windows[1].size)
        if self.activation != SIGMOID or samples < 100_000 + LARGE_BOX * len(self.bias):
            return []
        # A unit with outlying weights would add terms for all.
        sizes = np.array([self.bias, *(np.abs(profiles.a).sum(axis=0) for profiles in self.profiles)])
        units = np.flatnonzero((np.abs(sizes - np.median(sizes, axis=1)[:, None]) < OUTLYING).all(axis=0))
        if not len(units):
            return []
        x, y = (2 * w.first + w.size for w in windows)
        side = round((len(units) / TILE_UNITS) ** 0.5) or 1
        strips = np.array_split(units[np.argsort(x[units])], side)
        return [tile for s in strips for tile in np.array_split(s[np.argsort(y[s])], side)]

    def _separated(
        self, axes: Sequence[Floats], windows: list[SampleWindow], precision: float, units: Ints
    ) -> Floats | None:
        """The sum of these units by matrix products, or None where their boxes are quicker."""
        across, along = self.profiles
        spans = [(w.first[units].min(), (w.first[units] + w.size[units]).max()) for w in windows]
        xs, ys = (axis[start:stop] for axis, (start, stop) in zip(axes, spans, strict=True))
        count, nx, ny, sums = len(units), len(xs), len(ys), len(self.heights)
        per_term = term_cost(count, count, nx, ny, sums, shared=False)
        boxed = windows[0].size[units] @ windows[1].size[units]
        if 2 * per_term > boxed or count * max(sums * nx, ny) > ROOM:
            return None
        u = across.at(lambda array: array[units], xs[:, None]) + self.bias[units]
        v = along.at(lambda array: array[units], ys[:, None])
        separated = separate(u, v, precision)
        if separated is None or separated[0] * per_term > boxed:
            return None
        part, heights = np.zeros((sums, nx, ny)), self.heights[:, None, units]
        for f, g in separated[1]:
            part += (f * heights) @ g.T
        margins = [(start, len(axis) - stop) for axis, (start, stop) in zip(axes, spans, strict=True)]
        return np.pad(part, [(0, 0), *margins], "edge")
