"""Crossings: saturating units fed by a few steps along each axis, as the towers and corners of 2-D are.

Each is unit(U(x) + V(y) + bias), where the profiles U and V are weighted sums of steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.network import separation
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.boxes import Pick, Window, sum_in_boxes
from explorer.network.groups import Group
from explorer.network.steps import CONSTANT, IRREGULAR, REACH, SHAPES, Plane, changing, read_steps

MOST_STEPS = 8
"""Per unit and axis."""
ROUNDING = 1e-16


class Profiles(NamedTuple):
    """Σⱼ a[j]·step(w[j]·x + b[j]) for each unit. The arrays have shape (steps, units)."""

    step: Activation
    a: Floats
    w: Floats
    b: Floats

    def at(self, pick: Pick, x: Floats) -> Floats:
        z = pick(self.w) * x
        z += pick(self.b)
        z = self.step.overwrite(z)
        z *= pick(self.a)
        return sum(z[1:], z[0])


@dataclass(frozen=True)
class CrossingSum:
    """Σₖ heights[:, k] · unit(Uₖ(x) + Vₖ(y) + biasₖ)."""

    unit: Activation
    profiles: tuple[Profiles, Profiles]
    bias: Floats
    heights: Floats

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        if self.unit is STEP:
            return self._within(axes, ROUNDING)
        # Guess that the sum spans a fair part of the greatest height, and try again where it does not.
        size = np.abs(self.heights)
        weight, greatest = size.sum(axis=1), size.max(axis=1)
        precision = 1e-8 * np.min(greatest / weight, where=weight > 0, initial=1)
        total = self._within(axes, precision)
        if (precision * weight <= 5e-7 * np.ptp(total, axis=(1, 2))).all():
            return total
        return self._within(axes, ROUNDING)

    def _within(self, axes: Sequence[Floats], precision: float) -> Floats:
        """The sum, with each unit off by at most `precision`."""
        windows = self._windows(axes, precision)
        boxed = int(windows[0].size @ windows[1].size)
        if self.unit is SIGMOID and boxed > 150_000 + 30 * len(self.bias):
            total = self._separated(axes, precision, boxed)
            if total is not None:
                return total
        return sum_in_boxes(axes, windows, self.heights, self._values)

    def _values(self, pick: Pick, x: Floats, y: Floats) -> Floats:
        u, v = self.profiles[0].at(pick, x), self.profiles[1].at(pick, y)
        if self.unit is STEP:  # in the plain order, so that an exact zero stays one
            return STEP.overwrite(u + v + pick(self.bias))
        return SIGMOID.overwrite(u + pick(self.bias) + v)

    def _windows(self, axes: Sequence[Floats], precision: float) -> list[Window]:
        windows = []
        for axis, own in zip(axes, self.profiles, strict=True):
            reach: Floats | float = 0
            if own.step is SIGMOID:
                reach = REACH if self.unit is STEP else np.log(1 + np.abs(own.a).sum(axis=0) / precision)
            windows.append(changing(axis, own.w, own.b, reach))
        return windows

    def _separated(self, axes: Sequence[Floats], precision: float, boxed: int) -> Floats | None:
        """The sum by matrix products, if that is quicker than `boxed` values are.

        Soft towers have large boxes, but on a regular grid they share a few profiles.
        """
        (xs, ys), (across, along) = axes, self.profiles
        first_x, column = _distinct(np.vstack([across.a, across.w, across.b, self.bias]))
        first_y, row = _distinct(np.vstack([along.a, along.w, along.b]))
        p, q, nx, ny = len(first_x), len(first_y), len(xs), len(ys)
        # In units of one boxed value, which takes as long as some 150 steps of a matrix product.
        per_term = 5000 + p * nx + q * ny + len(self.heights) * q * nx * (p + ny) / 150
        if 4 * per_term > boxed or max(p * nx, q * ny, p * q * len(self.heights), q * nx) > 1 << 22:
            return None
        u = across.at(lambda array: array[:, None, first_x], xs[:, None]) + self.bias[first_x]
        v = along.at(lambda array: array[:, first_y, None], ys)
        nodes = separation.nodes(u, v, precision)
        if nodes is None or len(nodes) * per_term > boxed:
            return None
        table = np.stack([np.bincount(column * q + row, h, p * q).reshape(p, q) for h in self.heights])
        total = np.zeros((len(table), nx, ny))
        for f, g in zip(separation.factors(u, nodes, 1), separation.factors(v, nodes, -1), strict=True):
            total += f @ table @ g
        return total


def _distinct(columns: Floats) -> tuple[Ints, Ints]:
    """One of each distinct column, and which of those each column equals."""
    order = np.argsort(np.cos(np.arange(len(columns))) @ columns)
    # Equal columns have equal keys. Should others too, a column is merely listed twice.
    columns = columns.take(order, axis=1)
    new = np.append(True, (columns[:, 1:] != columns[:, :-1]).any(axis=0))
    kind = np.empty_like(order)
    kind[order] = np.cumsum(new) - 1
    return order[new], kind


def read_crossings(
    groups: dict[int, Group], group: Group, plane: Plane, heights: Floats, wanted: Bools
) -> tuple[list[CrossingSum], Bools]:
    """The sum over those wanted units that are crossings, and which those are."""
    links = [link for link in group.links]
    sources = [groups[link.source] for link in links]
    shapes = [SHAPES.get(source.activation.name) for source in sources]
    none: tuple[list[CrossingSum], Bools] = [], np.zeros(group.size, bool)
    if not any(shapes):
        return none
    step = max((g.size, shape.unit is STEP, i) for i, (g, shape) in enumerate(zip(sources, shapes)) if shape)
    unit = STEP if step[1] else SIGMOID
    tables = [read_steps(source, plane) for source in sources]
    for table, shape in zip(tables, shapes, strict=True):
        if shape and shape.unit is not unit:
            table.axis[:] = IRREGULAR
    axis, w, b = tables[0] if len(tables) == 1 else map(np.concatenate, zip(*tables, strict=True))
    if (axis == IRREGULAR).all():
        return none

    bias, blocks = group.bias, []
    for link, shape in zip(links, shapes, strict=True):
        block = link.weights if sparse.issparse(link.weights) else sparse.csc_array(link.weights)
        if shape and shape.low:
            bias, block = bias + shape.low * block.sum(axis=0), shape.scale * block
        blocks.append(block)
    feed = blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csc")
    if (constant := axis == CONSTANT).any():
        bias = bias + (unit(b) * constant) @ feed

    kinds = axis.take(feed.indices)
    kinds[feed.data == 0] = CONSTANT

    def entries(kind: int) -> tuple[Ints, Ints, Ints]:
        """The links from that kind of step, and where each unit's begin among them, and how many."""
        chosen = kinds == kind
        bounds = np.append(0, np.cumsum(chosen, dtype=np.int32)).take(feed.indptr)
        return np.flatnonzero(chosen), bounds[:-1], np.diff(bounds)

    by_axis = [entries(0), entries(1)]
    regular = wanted & (by_axis[0][2] <= MOST_STEPS) & (by_axis[1][2] <= MOST_STEPS)
    regular[feed.indptr.searchsorted(np.flatnonzero(kinds == IRREGULAR), "right") - 1] = False
    if not regular.any():
        return none
    units = slice(None) if regular.all() else np.flatnonzero(regular)
    own = SHAPES[group.activation.name]
    profiles = []
    for found, start, count in by_axis:
        start, count = start[units], count[units]
        if not count.any():
            zero = np.zeros((1, len(count)))
            profiles.append(Profiles(unit, zero, zero + 1, zero))
            continue
        # A unit with fewer steps than the others repeats its last one, with no weight.
        slots = np.arange(count.max())[:, None]
        entry = found.take(start + np.minimum(slots, count - 1), mode="clip")
        source = feed.indices.take(entry)
        a = feed.data.take(entry) * (own.scale * (slots < count))
        profiles.append(Profiles(unit, a, w.take(source), b.take(source)))
    return [CrossingSum(own.unit, (profiles[0], profiles[1]), own.scale * bias[units], heights[:, units])], regular
