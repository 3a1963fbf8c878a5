"""Can one unit do this? An exact answer, for the points just as they are stored."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from explorer.analysis import scores
from explorer.constructions.hulls import Witness
from explorer.constructions.thresholds import divide
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.target import Samples

__all__ = ["Separation", "Witness", "separation", "verdict"]

MOST_INPUTS = 24
"""The exact numbers grow longer with each input."""


@dataclass(frozen=True)
class Separation:
    witness: Witness | None = None
    """If not separable: `.true` and `.false` map rows to whole multipliers, with equal weighted means."""
    network: Network | None = None
    """If separable: a single unit, which fires where weights · x ≥ threshold."""
    weights: tuple[int, ...] = ()
    threshold: int = 0
    delicate: bool = False
    """The gap is so narrow that `network`, which rounds, gets a row wrong. The whole numbers do not."""

    @property
    def separable(self) -> bool:
        return self.witness is None


def separation(points: ArrayLike, labels: ArrayLike) -> Separation:
    """Points of shape (rows, inputs), and a 0 or a 1 for each."""
    x, y = np.asarray(points, float), np.ravel(labels)
    if x.ndim != 2 or len(x) != len(y) or not np.isin(y, (0, 1)).all():
        raise InputError("Each point needs a row of inputs and a label, 0 or 1.")
    if not (abs(x) < 1e300).all():
        raise InputError("Points must be numbers within ±1e300, not NaN or infinity.")
    if not 1 <= x.shape[1] <= MOST_INPUTS:
        raise InputError(f"Separability is decided for 1 to {MOST_INPUTS} inputs, not {x.shape[1]}.")
    found = divide(x, y == 1)
    if isinstance(found, Witness):
        return Separation(found)
    delicate = not found.survives_rounding(x, y == 1)
    return Separation(None, found.network, found.weights, found.threshold, delicate)


@lru_cache(maxsize=8)
def verdict(samples: Samples) -> Separation:
    if len(samples.classes) != 2 or samples.outputs != 1:
        raise InputError("One unit tells two classes apart, so the points must have just two.")
    return separation(samples.points, scores.labels(samples.values))
