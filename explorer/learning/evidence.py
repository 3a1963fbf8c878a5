"""Smooth fits to noisy rows, with the weight decay that has the most evidence (MacKay, 1992).

A decay λ adds λ|w|²/2 to the loss, which stands for a belief that weights are small. The evidence is the
probability of the rows under that belief. It rewards a close fit, and charges log(1 + s/λ)/2 for each
eigenvalue s of the loss's curvature: that is the price of a weight which the rows had to set.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from math import inf, log
from typing import Generic, TypeVar

import numpy as np

from explorer.arrays import Floats

S = TypeVar("S")
Y = TypeVar("Y")

FIRST_DECAY = {"values": 1e-3, "classes": 1e-2}
"""Weak, or detail that has not been learnt yet would be taken for noise."""
FACTOR = 2.5
"""From one decay that is tried to the next."""
WEAKEST = 1e-20
STRONG = 1.0
"""Large weights may not give way before this, so the evidence can rise again after it has fallen."""
FEW_ROWS = 12
"""Fewer cannot tell noise from detail."""
ROWS_PER_WEIGHT = 20
"""With so many rows for each weight that they set, a fit has little room to follow the noise."""
LOOSE = 0.15
"""With so many weights set for each row, a stronger decay is tried even though the evidence is falling."""
CROWDED = 0.75
"""With so many set for each value, a fit passes through the rows until the decay is much stronger."""
MOST_ROWS = 1024
"""So many stand for a longer table."""


@dataclass(frozen=True, eq=False)
class Fit(Generic[S]):
    """Weights that have been trained with a decay, and how well the rows support them."""

    state: S
    decay: float
    evidence: float
    """Its logarithm, up to a constant."""
    effective: float
    """How many of the weights the rows have set: MacKay's γ = Σ s/(s + λ)."""

    @classmethod
    def of(cls, state: S, decay: float, loss: float, eigenvalues: Floats, errors: int | None) -> "Fit[S]":
        """`loss` is summed over the rows, and includes the penalty.

        It is the cross-entropy or, if the number of `errors` is given, half of their squares. The size of the
        noise is then taken to be the likeliest one.
        """
        ratios = np.maximum(eigenvalues, 0) / decay
        return cls(
            state, decay, -misfit_of(loss, errors) - np.log1p(ratios).sum() / 2, np.sum(ratios / (1 + ratios))
        )


def misfit_of(loss: float, errors: int | None) -> float:
    """What the loss takes off the log evidence."""
    return loss if errors is None else errors / 2 * log(max(loss, 1e-300))


def search_decay(
    trial: Callable[[float, S, bool], Generator[Y, None, Fit[S]]], first: Fit[S], outputs: int, rows: int
) -> Generator[Y, None, Fit[S]]:
    """Tries ever stronger decays, then weaker ones for as long as that helps, and returns the best fit.

    `trial` trains with a decay from a state, and is told whether it is likely to do better. Without noise the
    decay falls towards zero, and the fit is as close as with no penalty.
    """
    best = last = first
    # At two weights an output, little more than a constant is left.
    while rows >= FEW_ROWS and last.effective > 2 * outputs:
        share, loose = last.effective / (outputs * rows), last.effective > LOOSE * rows
        if not (last is best or loose or (ROWS_PER_WEIGHT * share > 1 and last.decay < STRONG)):
            break
        stronger = last.decay * (FACTOR**3 if share > CROWDED else FACTOR)
        last = yield from trial(stronger, last.state, last is best)
        best = last if last.evidence > best.evidence else best
    factor = FACTOR
    while best.decay > WEAKEST:
        last = yield from trial(best.decay / factor, best.state, factor > FACTOR)
        if not last.evidence > best.evidence:
            break
        best, factor = last, FACTOR**2
    return best


def is_noiseless(x: Floats, y: Floats) -> bool:
    """Whether the rows are a truth table, or classes that are further apart than a typical row's neighbour.

    Their detail may be as fine as their spacing, like that of parity or of the two spirals, and is no noise.
    """
    from scipy.spatial.distance import cdist

    def two_valued(table: Floats) -> bool:
        return bool(((table == table.min(axis=0)) | (table == table.max(axis=0))).all())

    if not two_valued(y):
        return False
    if two_valued(x):
        return len(np.unique(np.hstack([x, y]), axis=0)) == len(np.unique(x, axis=0))
    rows = np.linspace(0, len(x) - 1, min(len(x), MOST_ROWS)).astype(int)
    points = x[rows] / np.where(np.ptp(x, axis=0), np.ptp(x, axis=0), 1)
    distances = cdist(points, points)
    np.fill_diagonal(distances, inf)
    gap = distances[cdist(y[rows], y[rows]) > 0].min(initial=inf)
    return bool(gap > 1.1 * np.median(distances.min(axis=1)))
