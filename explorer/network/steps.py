"""Reads steps from weights: the units whose sum varies with one input alone, and where each one turns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.groups import Matrix

IRREGULAR = -1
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
    """Reads the units that the inputs feed by these weights. The `inputs` are axes 0, 1 and so on."""
    w = _row(weights, inputs[0])
    axis = np.subtract(1, w != 0, dtype=np.int8)
    for k, index in enumerate(inputs[1:], 1):
        slope = _row(weights, index)
        sloped = slope != 0
        crossed = sloped & ((w != 0) | (axis == IRREGULAR))
        if k > 1:
            axis[sloped] = k
        axis[crossed] = IRREGULAR
        w = w + slope
    return AxisSteps(axis, w, bias)


def _row(weights: Matrix, index: int) -> Floats:
    if isinstance(weights, np.ndarray):
        return weights[index]
    return weights.T @ np.eye(1, weights.shape[0], index)[0]  # quicker than SciPy's indexing
