"""Reads steps from weights: the units whose sum varies with one input alone, and where each one turns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.groups import Matrix

IRREGULAR = 2
"""In place of an axis, for a unit that is no step."""


class AxisSteps(NamedTuple):
    """Units read as activation(w·x + b), with x along each unit's own axis. A constant has axis 1."""

    axis: Ints
    w: Floats
    b: Floats

    @property
    @np.errstate(all="ignore")
    def walls(self) -> Floats:
        """Where each sum is zero, or NaN for a constant and for a unit that is no step."""
        walls = -self.b / self.w
        walls[np.isinf(walls) | (self.axis == IRREGULAR)] = np.nan
        return walls


def read_steps(weights: Matrix, bias: Floats, inputs: Sequence[int]) -> AxisSteps:
    """Reads the units that the inputs feed by these weights. Inputs that are not listed are ignored.

    The first of `inputs` is axis 0. The others make up axis 1, where w has a meaning if there is just one.
    """
    if isinstance(weights, np.ndarray):
        rows = weights.take(inputs, axis=0)
    else:  # quicker than SciPy's indexing
        rows = np.array([weights.T @ np.eye(1, weights.shape[0], index)[0] for index in inputs])
    read = rows != 0
    axis = 1 - read[0].astype(np.int8)
    axis[read[0] & read[1:].any(axis=0)] = IRREGULAR
    return AxisSteps(axis, rows.sum(axis=0), bias)
