"""Steps: saturating units that are fed by the inputs alone, and vary along one axis of the grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.boxes import Window, sum_in_boxes, window
from explorer.network.groups import Group

REACH = 38.0
"""Beyond this z, a sigmoid is 0 or 1 to the last digit of 1."""
CONSTANT, IRREGULAR = 2, 3
"""What a unit can be besides a step along axis 0 or 1."""


class Shape(NamedTuple):
    """A saturating activation, as scale · unit(scale · z) + low."""

    unit: Activation
    scale: int
    low: int


SHAPES = {"step": Shape(STEP, 1, 0), "sigmoid": Shape(SIGMOID, 1, 0), "tanh": Shape(SIGMOID, 2, -1)}


class Plane(NamedTuple):
    """The line or plane that a grid spans among the inputs."""

    inputs: Group
    varying: list[int]
    """The inputs along the grid's axes."""
    origin: Floats
    """The other inputs' values, and zero for those."""


class Steps(NamedTuple):
    """A group read as unit(w·x + b), with x along each unit's own axis."""

    axis: Ints
    w: Floats
    b: Floats


def read_steps(group: Group, plane: Plane) -> Steps:
    axis, w, b = np.full(group.size, IRREGULAR, np.int8), np.zeros(group.size), group.bias
    shape = SHAPES.get(group.activation.name)
    link = next((link for link in group.links if link.source == plane.inputs.id), None)
    if shape is None or link is None:
        return Steps(axis, w, b)

    def slope(direction: Floats) -> Floats:
        return direction @ link.weights

    moves: list[Bools] = [np.False_, np.False_]  # type: ignore[list-item]
    for d, index in enumerate(plane.varying):
        along = slope(np.eye(1, plane.inputs.size, index)[0])
        moves[d] = along != 0
        w += along
    # 0 or 1 for a step along one axis, else CONSTANT or IRREGULAR.
    axis = (moves[1].view(np.int8) + 2 * (moves[0] == moves[1]).view(np.int8)).astype(np.int8)
    if plane.origin.any():
        shift = slope(plane.origin)
        b = b + shift
        if shape.unit is STEP:  # adding in another order could move z off an exact zero
            axis[(shift != 0) & (w != 0)] = IRREGULAR
    for other in group.links:
        if other is not link:
            axis[used(other.weights.T)] = IRREGULAR
    return Steps(axis, w, b) if shape.scale == 1 else Steps(axis, shape.scale * w, shape.scale * b)


def used(weights: Floats) -> Bools:
    """Which rows of a dense or sparse matrix hold anything but zeros."""
    if not sparse.issparse(weights):
        return weights.any(axis=1)
    entries = sparse.csc_array(weights)
    rows = np.zeros(weights.shape[0], bool)
    rows[entries.indices[entries.data != 0]] = True
    return rows


def changing(axis: Floats, w: Floats, b: Floats, reach: Floats | float) -> Window:
    """The samples around those where |w·x + b| ≤ reach for any of a unit's steps; shape (steps, units)."""
    centre = -b / w
    margin = (reach + 1e-300 + 1e-15 * np.abs(b)) / np.abs(w)  # with room for the rounding of z
    return window(axis, (centre - margin).min(axis=0), (centre + margin).max(axis=0))


@dataclass(frozen=True)
class StepSum:
    """Σₖ heights[:, k] · unit(wₖ·x + bₖ), along one axis."""

    axis: int
    unit: Activation
    w: Floats
    b: Floats
    heights: Floats

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Ascending axes → shape (sums, len(x), 1) or (sums, 1, len(y))."""
        # Neighbouring towers share a wall, and one step can stand for both.
        starts = np.flatnonzero(np.append(True, (self.w[1:] != self.w[:-1]) | (self.b[1:] != self.b[:-1])))
        w, b, heights = self.w[starts], self.b[starts], np.add.reduceat(self.heights, starts, axis=1)
        x = axes[self.axis]
        windows = [changing(x, w[None], b[None], 0 if self.unit is STEP else REACH)]
        total = sum_in_boxes([x], windows, heights, lambda pick, x: self.unit.overwrite(pick(w) * x + pick(b)))
        return np.expand_dims(total, 2 - self.axis)
