"""Steps: units that are fed by the inputs alone, and vary along one axis of the grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Floats, distinct
from explorer.network.activations import Activation
from explorer.network.fast.boxes import Pick, SampleWindow, sum_in_boxes, window
from explorer.network.groups import Group, Matrix
from explorer.network.steps import IRREGULAR, AxisSteps, read_steps

MANY_STEPS = 8000
"""From this many, it pays to pass over those that no sample is near."""


class GridPlane(NamedTuple):
    """The line or plane that a grid spans among the inputs, or the space that scattered points fill."""

    inputs: Group
    varying: list[int]
    """The inputs along the grid's axes."""
    origin: Floats
    """The other inputs' values, and zero for those."""


def steps_on_plane(group: Group, plane: GridPlane) -> AxisSteps:
    """Reads a group's units as steps along the plane's axes, with the other inputs held."""
    steps = AxisSteps(np.ones(group.size, np.int8), np.zeros(group.size), group.bias)
    if group is plane.inputs or group.role == "lift":
        return steps._replace(axis=steps.axis * IRREGULAR)
    for link in (link for link in group.links if link.source == plane.inputs.id):
        steps = read_steps(link.weights, group.bias, plane.varying)
        if plane.origin.any():
            shift = plane.origin @ link.weights
            steps = steps._replace(b=group.bias + shift)
            if group.activation.name == "step":  # adding in another order could move z off an exact zero
                steps.axis[(shift != 0) & (steps.w != 0)] = IRREGULAR
    for link in (link for link in group.links if link.source != plane.inputs.id):
        steps.axis[used(link.weights.T)] = IRREGULAR
    return steps


def used(weights: Matrix) -> Bools:
    """Which rows of a dense or sparse matrix hold anything but zeros."""
    if isinstance(weights, np.ndarray):
        return weights[:, 0] != 0 if weights.shape[1] == 1 else np.logical_or.reduce(weights != 0, axis=1)
    entries, rows = weights.tocsc(), np.zeros(weights.shape[0], bool)
    rows[entries.indices[entries.data != 0]] = True
    return rows


def changing(axis: Floats, w: Floats, b: Floats, reach: Floats | float) -> SampleWindow:
    """The samples around those where |w·x + b| ≤ reach for any of a unit's steps; shape (steps, units).

    A step whose w is 0 never changes.
    """
    width = 1 / w
    centre = -b * width
    margin = np.abs(b) * 1e-15  # room for the rounding of z
    margin += reach + 1e-300
    margin *= np.abs(width, out=width)
    low, high = centre - margin, np.add(centre, margin, out=margin)
    if not w.all():
        low[w == 0], high[w == 0] = np.inf, -np.inf
    return window(axis, low.min(axis=0), high.max(axis=0))


def _merged(w: Floats, b: Floats, heights: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct steps. Neighbouring towers share a wall, and one step can stand for both."""
    new = np.append(True, (w[1:] != w[:-1]) | (b[1:] != b[:-1]))
    starts, wall = np.flatnonzero(new), np.cumsum(new) - 1
    return w[starts], b[starts], np.array([np.bincount(wall, h) for h in heights], float)


@dataclass(frozen=True)
class StepSum:
    """Σₖ heights[:, k] · activation(wₖ·x + bₖ), along one axis."""

    axis: int
    activation: Activation
    w: Floats
    b: Floats
    heights: Floats

    @cached_property
    def _in_order(self) -> "tuple[StepSum, Floats, float] | None":
        """If there are many and all rise: the steps from left to right, their walls, and the least weight."""
        if len(self.w) < MANY_STEPS or (least := float(self.w.min())) <= 0:
            return None
        walls = self.b / self.w
        np.negative(walls, out=walls)
        if (walls[1:] >= walls[:-1]).all():
            return replace(self), walls, least  # A copy, since a cycle would wait for the collector.
        order = np.argsort(walls, kind="stable")
        steps = replace(self, w=self.w[order], b=self.b[order], heights=self.heights[:, order])
        return steps, walls[order], least

    @cached_property
    def _merged(self) -> tuple[Floats, Floats, Floats]:
        return _merged(self.w, self.b, self.heights)

    def _seen_from(self, x: Floats, reach: float) -> tuple[Floats, Floats, Floats]:
        """Fewer steps with the same sum at x. One stands for each run that has saturated at every sample."""
        if not self._in_order:
            return self._merged
        steps, walls, least = self._in_order
        margin = (reach + 1e-300) / least + 4e-15 * np.abs(x)  # with room for the rounding of z
        starts, stops = walls.searchsorted(x - margin), walls.searchsorted(x + margin, "right")
        starts[1:] = np.maximum(starts[1:], stops[:-1])
        counts = np.maximum(stops - starts, 0)
        if 2 * counts.sum() > len(walls):
            return self._merged
        near = (starts - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
        runs = distinct(np.concatenate([[0], near, stops[stops < len(walls)]]))
        return _merged(steps.w[runs], steps.b[runs], np.add.reduceat(steps.heights, runs, axis=1))

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), 1) or (sums, 1, len(y))."""
        x, reach = axes[self.axis], self.activation.spec.reach or 0
        w, b, heights = self._seen_from(x, reach)
        if self.activation.name == "sigmoid" and (highest := (np.maximum(w * x[0], w * x[-1]) + b).max()) < 0:
            reach -= highest  # far from every step, their tails are all there is
            w, b, heights = self._seen_from(x, reach)

        def values(pick: Pick, x: Floats) -> Floats:
            return self.activation.overwrite(pick(w) * x + pick(b))

        total = sum_in_boxes([x], [changing(x, w[None], b[None], reach)], heights, values, np.arange(len(w)))
        return np.expand_dims(total, 2 - self.axis)


@dataclass(frozen=True)
class HingeSum(StepSum):
    """The same for ReLUs with w ≠ 0. Between two joints it is the sum of the lines of those that are on."""

    @cached_property
    def _lines(self) -> tuple[Floats, Floats]:
        """The ascending joints, and each piece's slope and offset: shape (2, sums, joints + 1)."""
        joints = -self.b / self.w
        order = np.argsort(joints)
        own, rising = (np.array([self.w, self.b])[:, None] * self.heights)[..., order], self.w[order] > 0
        lines = np.zeros((2, len(self.heights), len(order) + 1))
        lines[..., 1:] = (own * rising).cumsum(axis=-1)
        lines[..., :-1] += (own * ~rising)[..., ::-1].cumsum(axis=-1)[..., ::-1]
        return joints[order], lines

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        x, (joints, lines) = axes[self.axis], self._lines
        slopes, offsets = lines[..., joints.searchsorted(x)]
        return np.expand_dims(slopes * x + offsets, 2 - self.axis)
