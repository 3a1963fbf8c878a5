"""Pyramids: ReLUs relu(top − |a| − |b|) over two inputs, where each |…| comes from a ReLU of the first layer.

A pyramid is zero outside a small box, so only the samples in that box are visited. The work then follows how
deep the pyramids are stacked, and not how many there are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Bools, Floats, Ints, members
from explorer.network.fast.steps import GridPlane
from explorer.network.groups import Group, dense

CHUNK = 1 << 15
"""Pairs of a pyramid and a sample."""


@dataclass(frozen=True)
class PyramidSum:
    """Σₖ heights[:, k] · relu(topₖ − Σᵢ |slopes[i, :, k] · (p − centreₖ)|). Pyramids run along last axes."""

    centre: Floats
    reach: Floats
    """Like `centre`: half the sides of the box around each."""
    slopes: Floats
    top: Floats
    heights: Floats

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), len(y))."""
        (xs, ys), total = axes, np.zeros((len(self.heights), len(axes[0]) * len(axes[1])))
        (first, rows), (start, columns) = self._spans(xs, 0), self._spans(ys, 1)
        for unit, place in _pairs(rows * (columns > 0)):
            i = first[unit] + place
            for row, j in _pairs(columns[unit]):
                j += start[unit][row]
                self._add(total, unit[row], i[row] * len(ys) + j, xs[i][row], ys[j])
        return total.reshape(-1, len(xs), len(ys))

    def at(self, points: Floats) -> Floats:
        """Shape (2, n) → (sums, n). Each pyramid visits the points in its strip across the busier axis."""
        axis = int((self.reach / (np.ptp(self.centre, axis=1, keepdims=True) + 1e-300)).sum(axis=1).argmin())
        order, total = points[axis].argsort(), np.zeros((len(self.heights), points.shape[1]))
        first, counts = self._spans(points[axis, order], axis)
        for unit, place in _pairs(counts):
            index = order[first[unit] + place]
            near = abs(points[1 - axis, index] - self.centre[1 - axis, unit]) <= self.reach[1 - axis, unit]
            self._add(total, unit[near], index[near], *points[:, index[near]])
        return total

    def _spans(self, samples: Floats, axis: int) -> tuple[Ints, Ints]:
        """The first of the ascending samples in each pyramid's box, and how many there are."""
        first = samples.searchsorted(self.centre[axis] - self.reach[axis])
        return first, samples.searchsorted(self.centre[axis] + self.reach[axis], "right") - first

    def _add(self, total: Floats, unit: Ints, index: Ints, x: Floats, y: Floats) -> None:
        dx, dy, z = x - self.centre[0][unit], y - self.centre[1][unit], self.top[unit]
        for along, across in self.slopes:
            z -= abs(along[unit] * dx + across[unit] * dy)
        np.maximum(z, 0, out=z)
        for own, heights in zip(total, self.heights, strict=True):
            np.add.at(own, index, heights[unit] * z)


def _pairs(counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The `members` of sets of these sizes, in chunks."""
    some = np.flatnonzero(counts)
    chunks = counts[some].cumsum() // CHUNK
    for part in np.split(some, np.flatnonzero(np.diff(chunks)) + 1):
        whose, place = members(counts[part])
        yield part[whose], place


def read_pyramids(
    groups: dict[int, Group], group: Group, heights: Floats, wanted: Bools, plane: GridPlane
) -> tuple[PyramidSum, Bools] | None:
    """The sum of those wanted units of a group that are pyramids, and which they are."""
    links = {link.source: link.weights for link in group.links}
    skips = links.pop(plane.inputs.id, None)
    if skips is None or len(links) != 1 or not plane.inputs.size == len(plane.varying) == 2:
        return None
    ((source, weights),) = links.items()
    lines = groups[source]
    if [link.source for link in lines.links] != [plane.inputs.id] or isinstance(weights, np.ndarray):
        return None
    if not group.activation.name == lines.activation.name == "relu":
        return None
    units = np.flatnonzero(wanted & (np.diff(weights.indptr) == 2))
    entries = weights.indptr[units] + np.arange(2)[:, None]
    # w·relu(l) = w·l/2 + w·|l|/2, and in a pyramid the links from the inputs cancel the first terms.
    half, line = -weights.data[entries] / 2, weights.indices[entries]
    slopes, offsets = (dense(lines.links[0].weights)[:, line] * half).swapaxes(0, 1), lines.bias[line] * half
    top, tilt = group.bias[units] - offsets.sum(axis=0), dense(skips)[:, units] - slopes.sum(axis=0)
    (a, b), (c, d) = slopes
    inverse = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
    centre, reach = -(inverse * offsets).sum(axis=1), abs(top) * abs(inverse).max(axis=1)
    top += (tilt * centre).sum(axis=0)
    upright = (abs(tilt) * reach).sum(axis=0) < 1e-12 * top
    good = (half > 0).all(axis=0) & upright & (abs(a * d) + abs(b * c) < 1e3 * abs(a * d - b * c))
    taken = np.zeros(group.size, bool)
    taken[units[good]] = True
    parts = centre, reach, slopes, top, heights[:, units]
    return (PyramidSum(*(part.compress(good, axis=-1) for part in parts)), taken) if good.any() else None
