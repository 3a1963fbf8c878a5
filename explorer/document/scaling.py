"""Error against size: networks of several families and sizes, each measured against the scene's target."""

from itertools import pairwise
from math import ceil, exp, log
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from explorer.document.model import Model

ScalingFamily: TypeAlias = Literal[
    "equal", "adaptive", "relu", "kolmogorov", "ridges", "shallow", "deep", "fewest"
]
FAMILIES: dict[ScalingFamily, str] = {
    "equal": "equal towers",
    "adaptive": "adaptive towers",
    "relu": "ReLU interpolant",
    "kolmogorov": "Kolmogorov",
    "ridges": "ridges",
    "shallow": "trained shallow",
    "deep": "trained deep",
    "fewest": "fewest found",
}
EXACT = 1e-12
"""An error below this share of the target's range is rounding."""
STALLED = -0.2
"""If the error falls more slowly than this power of the towers per axis, more of them will not help."""
SizeErrors: TypeAlias = list[tuple[int, float]]
Positive: TypeAlias = Annotated[float, Meta(gt=0)]


class ScalingPoint(Struct, frozen=True):
    """One network, as a point of the plot."""

    family: ScalingFamily
    model: Model
    size: Annotated[int, Meta(ge=1, le=2**31)]
    """The number of its weights, biases and values in curves."""
    error: Annotated[float, Meta(ge=0)]
    """The worst error that a search found. It is sampled, not proven."""


class Scaling(Struct, frozen=True):
    points: tuple[ScalingPoint, ...] = ()
    spread: Positive = 1.0
    """The target's range."""
    tolerance: Positive = 0.01
    """The ε for which towers are counted."""
    stops: tuple[tuple[ScalingFamily, str], ...] = ()
    """The families that ended early, and why."""

    def of(self, family: ScalingFamily) -> list[ScalingPoint]:
        return sorted((point for point in self.points if point.family == family), key=lambda p: p.size)

    @property
    def rows(self) -> dict[ScalingFamily, list[ScalingPoint]]:
        """The families that have points."""
        return {family: row for family in FAMILIES if (row := self.of(family))}

    def exact(self, point: ScalingPoint) -> bool:
        return point.error <= EXACT * self.spread

    def slope(self, family: ScalingFamily) -> float | None:
        """The exponent p in error ∝ sizeᵖ. None with fewer than three points."""
        return _fit_exponent([(p.size, p.error) for p in self.of(family) if not self.exact(p)])

    def resolution(self) -> int | None:
        """About how many equal towers per axis reach the tolerance. None if their error does not fall."""
        pairs = [(towers.count, p.error) for p in self.of("equal") if (towers := p.model.towers)]
        if not pairs:
            return None
        above = [k for k, (_, error) in enumerate(pairs) if error > self.tolerance]
        (count, error), *finer = pairs[above[-1] if above else 0 :]
        if not above:  # Fewer than were measured will do, and their error goes as 1/n.
            return max(ceil(count * error / self.tolerance), 1)
        if finer:
            more, less = finer[0]
            if less == 0 or more <= count:
                return more
            power: float | None = log(less / error) / log(more / count)
        else:
            # At a jump the error wanders, and may fall for a while by chance.
            power, steady = _fit_exponent(pairs), all(a[1] > b[1] for a, b in pairwise(_larger_half(pairs)))
            if not (power and power < STALLED and steady):
                return None
        return ceil(count * exp(min(log(self.tolerance / error) / power, 69))) if power else None


def _larger_half(pairs: SizeErrors) -> SizeErrors:
    """The larger half of the networks, since small ones do not yet resolve the target."""
    return [pair for pair in pairs if pair[1] > 0][-max(3, (len(pairs) + 1) // 2) :]


def _fit_exponent(pairs: SizeErrors) -> float | None:
    """Fits the exponent of error against size, by least squares on log axes."""
    late = _larger_half(pairs)
    if len({size for size, _ in late}) < 3:
        return None
    across, up = np.log(np.array(late, float)).T
    return float(np.polyfit(across, up, 1)[0])
