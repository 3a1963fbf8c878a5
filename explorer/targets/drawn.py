"""What the targets that are drawn by hand have in common."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.targets.formula import Formula


class DrawnTarget(Struct, frozen=True, cache_hash=True):
    """It has one output, and reads only its first inputs."""

    outputs = 1

    def names(self, inputs: int) -> tuple[str, ...]:
        return Formula("x").names(inputs)

    def __call__(self, points: ArrayLike) -> Floats:
        table = np.asarray(points, float)
        return self.evaluate(list(table.T), table.shape[:1])

    def on_grid(self, *axes: ArrayLike) -> Floats:
        lines = [np.asarray(axis, float).ravel() for axis in axes]
        read = [line.reshape(-1, *[1] * (len(lines) - k - 1)) for k, line in enumerate(lines[:2])]
        return self.evaluate(read, tuple(map(len, lines)))

    def evaluate(self, inputs: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
        """An array for each input, all of which broadcast to `shape` → (*shape, 1)."""
        raise NotImplementedError
