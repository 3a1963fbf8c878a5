"""Names for the array types that every layer passes around."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Interval: TypeAlias = tuple[float, float]
Domain: TypeAlias = tuple[Interval, ...]


class Function(Protocol):
    """What networks and targets have in common."""

    def __call__(self, points: ArrayLike) -> Floats:
        """Shape (n, inputs) → (n, outputs)."""

    def on_grid(self, *axes: ArrayLike) -> Floats:
        """One array of coordinates per input → shape (len(axes[0]), …, outputs)."""
