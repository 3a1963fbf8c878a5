"""Crossings: units fed by a few steps along each axis, as the towers and corners of 2-D are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.activations import SIGMOID, Activation
from explorer.network.boxes import Pick, Window, sum_in_boxes
from explorer.network.profiles import Profiles
from explorer.network.separation import separate
from explorer.network.steps import REACH, changing

ROUNDING = 1e-15
UNDERFLOW = 750
"""The |z| at which a sigmoid's tail is exactly zero."""
TILE_UNITS = 128
OUTLYING = 15
LARGE_BOX = 700
"""From this many samples per unit, matrix products can win though no profile is shared."""


@dataclass(frozen=True)
class CrossingSum:
    """Σₖ heights[:, k] · activation(Uₖ(x) + Vₖ(y) + biasₖ)."""

    activation: Activation
    profiles: tuple[Profiles, Profiles]
    bias: Floats
    heights: Floats
    rough: bool
    """Whether to trade the last digits for speed."""

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        if self.rough and self.activation == SIGMOID:
            # Guess that the sum spans a fair part of the greatest height, and try again where it does not.
            size = np.abs(self.heights)
            weight = size.sum(axis=1)
            precision = 5e-8 * np.min(size.max(axis=1) / weight, where=weight > 0, initial=1)
            total = self._within(axes, precision)
            if (precision * weight <= 5e-7 * np.ptp(total, axis=(1, 2))).all():
                return total
        return self._within(axes, 0)

    def _within(self, axes: Sequence[Floats], precision: float) -> Floats:
        """The sum, with each unit off by at most `precision` plus rounding."""
        windows = [self._window(d, axis, precision) for d, axis in enumerate(axes)]
        total, boxed = np.zeros((len(self.heights), *map(len, axes))), np.ones(len(self.bias), bool)
        for units, shared in self._soft_sets(windows):
            part = self._separated(axes, windows, units, shared, max(precision / 2, ROUNDING))
            if part is not None:
                total += part
                boxed[units] = False
        if boxed.any():
            total += sum_in_boxes(axes, windows, self.heights, self._values, np.flatnonzero(boxed))
        return total

    def _values(self, pick: Pick, x: Floats, y: Floats) -> Floats:
        u, v = self.profiles[0].at(pick, x), self.profiles[1].at(pick, y)
        if self.activation != SIGMOID:  # in the plain order, so that an exact zero stays one
            return self.activation.overwrite(u + v + pick(self.bias))
        u += pick(self.bias)
        if np.broadcast(u, v).size < 2 * (u.size + v.size) or min(np.abs(u).max(), np.abs(v).max()) > 300:
            return SIGMOID.overwrite(u + v)
        # An exponential per side of the box, in place of one per point. Only one of them can overflow.
        z = np.exp(-np.minimum(u, 400)) * np.exp(-np.minimum(v, 400))
        z += 1
        return np.divide(1, z, out=z)

    def _window(self, d: int, axis: Floats, precision: float) -> Window:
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
        reach = [tail if REACH.get(rule.name) else REACH.get(rule.name, np.inf) for rule in own.activations]
        return changing(axis, own.w, own.b, np.array(np.broadcast_arrays(tail, *reach)[1:]))

    def _soft_sets(self, windows: list[Window]) -> list[tuple[Ints, bool]]:
        """Sets of units with boxes so large that matrix products may win, and if they share profiles."""
        count, samples = len(self.bias), int(windows[0].size @ windows[1].size)
        if self.activation != SIGMOID or samples < 100_000 + 30 * count:
            return []
        # A unit with outlying weights would add terms for all.
        sizes = np.array([self.bias, *(np.abs(profiles.a).sum(axis=0) for profiles in self.profiles)])
        units = np.flatnonzero((np.abs(sizes - np.median(sizes, axis=1)[:, None]) < OUTLYING).all(axis=0))
        columns, rows = (len(np.unique(profiles.b[0])) for profiles in self.profiles)
        if columns * rows <= 4 * count:  # a regular grid
            return [(units, True)] if len(units) else []
        if samples < LARGE_BOX * count or not len(units):
            return []
        # Tiles of neighbours, which cover little more than one of them does.
        x, y = (2 * w.first + w.size for w in windows)
        side = round((len(units) / TILE_UNITS) ** 0.5) or 1
        strips = np.array_split(units[np.argsort(x[units])], side)
        return [(tile, False) for s in strips for tile in np.array_split(s[np.argsort(y[s])], side)]

    def _separated(
        self, axes: Sequence[Floats], windows: list[Window], units: Ints, shared: bool, precision: float
    ) -> Floats | None:
        """The sum of these units by matrix products, or None where their boxes are quicker."""
        across, along = self.profiles
        spans = [(w.first[units].min(), (w.first[units] + w.size[units]).max()) for w in windows]
        xs, ys = (axis[start:stop] for axis, (start, stop) in zip(axes, spans, strict=True))
        left = right = units
        if shared:
            left, column = _distinct([*across.a, *across.w, *across.b, self.bias], units)
            right, row = _distinct([*along.a, *along.w, *along.b], units)
        p, q, nx, ny, sums = len(left), len(right), len(xs), len(ys), len(self.heights)
        # In units of one boxed value, which takes as long as some 100 steps of a matrix product.
        per_term = 3000 + (p * nx + q * ny) / 2 + sums * min(p, q) * nx * (shared * max(p, q) + ny) / 100
        boxed = windows[0].size[units] @ windows[1].size[units]
        if 2 * per_term > boxed or max(p * nx, q * ny, sums * q * max(shared * p, nx)) > 1 << 22:
            return None
        u = across.at(lambda array: array[left], xs[:, None]) + self.bias[left]
        v = along.at(lambda array: array[right, None], ys)
        separated = separate(u, v, precision)
        if separated is None or separated[0] * per_term > boxed:
            return None
        part = np.zeros((sums, nx, ny))
        table = self.heights[:, None, units]
        if shared:
            table = np.array([np.bincount(column * q + row, h[0], p * q) for h in table], float)
            table = table.reshape(sums, p, q)
        for f, g in separated[1]:
            if not shared:
                part += (f * table) @ g
            else:
                part += f @ (table @ g) if p < q else (f @ table) @ g
        margins = [(start, len(axis) - stop) for axis, (start, stop) in zip(axes, spans, strict=True)]
        return np.pad(part, [(0, 0), *margins], "edge")


def _distinct(rows: list[Floats], units: Ints) -> tuple[Ints, Ints]:
    """Among these units, one for each distinct column of the table, and which of those each equals."""
    columns = np.take(rows, units, axis=1)
    order = np.argsort((np.cos(np.arange(len(rows)))[:, None] * columns).sum(axis=0))
    # Equal columns have equal keys. Should others too, a column is merely listed twice.
    columns = columns.take(order, axis=1)
    new = np.append(True, (columns[:, 1:] != columns[:, :-1]).any(axis=0))
    kind = np.empty_like(order)
    kind[order] = np.cumsum(new) - 1
    return units[order[new]], kind
