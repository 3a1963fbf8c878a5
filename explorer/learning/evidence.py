"""Smooth fits to noisy rows, with the weight decay that has the most evidence (MacKay, 1992).

A decay λ adds λ|w|²/2 to the loss, which stands for a belief that weights are small. The evidence is the
probability of the rows under that belief. It rewards a close fit, and charges log(1 + s/λ)/2 for each
eigenvalue s of the loss's curvature: that is the price of a weight which the rows had to set.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from math import inf, log
from typing import Generic, TypeVar

import numpy as np
from scipy import sparse

from explorer.arrays import Floats
from explorer.learning.losses import Squared
from explorer.learning.methods import SAMPLE, Descent
from explorer.learning.objective import Objective, SlicedWork, State

S = TypeVar("S")
Y = TypeVar("Y")

FIRST_DECAY = {"values": 1e-3, "classes": 1e-2}
"""Weak, or detail that has not been learnt yet would be taken for noise."""
UNEXPLAINED, CORRELATED, DETAIL_DECAY = 0.1, 0.5, 1e-5
"""If a fit leaves this share of the variance, in errors this much like their neighbours', the search starts
again from this decay, and generalised cross-validation chooses."""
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
SETTLED, MOST_PERIODS = 0.01, 30
"""A trial ends once a period of epochs takes less than this off the misfit per row, or after so many."""
MOST_ROWS, MOST_COLUMNS = 1024, 2048
"""Of the Jacobian from which the eigenvalues are estimated."""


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
            state, decay, -_misfit(loss, errors) - np.log1p(ratios).sum() / 2, np.sum(ratios / (1 + ratios))
        )


def _misfit(loss: float, errors: int | None) -> float:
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


def regularised(
    descend: Callable[[Objective, State], Descent], objective: Objective, start: State, period: int
) -> Descent:
    """Searches for the decay, and descends to the end with it. Unlikely trials yield no epochs."""
    errors = objective.wanted.size if isinstance(objective.loss, Squared) else None
    # The objective is a mean. Times this, it is the summed loss that the decay refers to.
    scale = errors / 2 if errors else objective.rows
    crowd = CROWDED * objective.wanted.size

    def penalised(decay: float) -> Objective:
        return replace(objective, l2=decay / scale / 2)

    def judged(decay: float, state: State) -> SlicedWork[Fit[State]]:
        eigenvalues = yield from _eigenvalues(objective, state.point)
        return Fit.of(state, decay, scale * state.total, scale * eigenvalues, errors)

    def predictiveness(fit: Fit[State]) -> float:
        """By generalised cross-validation, on the scale of the log evidence."""
        count = objective.wanted.size
        return count * (log(max(1 - fit.effective / count, 1e-3)) - log(max(fit.state.loss, 1e-300)) / 2)

    def trial(
        decay: float, start: State, shown: bool, settled: float = SETTLED
    ) -> Generator[State | None, None, Fit[State]]:
        latest, epochs, before = (yield from penalised(decay).at(start.point, derive=False)), 0, inf
        for state in descend(penalised(decay), latest):
            yield state if shown else None
            latest, epochs = state or latest, epochs + bool(state)
            if state and not epochs % period:
                # A fit that follows the rows settles slowly, so on the way up it is left early.
                if epochs == period and settled > 0 and state.l2 > start.l2 and len(state.point) > crowd:
                    fit = yield from judged(decay, state)
                    if fit.effective > crowd:
                        return fit
                misfit = _misfit(scale * state.total, errors)
                if before - misfit < settled * objective.wanted.size or epochs == MOST_PERIODS * period:
                    break
                before = misfit
        return (yield from judged(decay, latest))

    first = yield from trial(FIRST_DECAY["values" if errors else "classes"], start, True)
    best = yield from search_decay(trial, first, *objective.wanted.shape)
    if errors and best.state.loss > UNEXPLAINED and (yield from _misses_detail(objective, best.state.point)):
        # Many swings need such large weights that the evidence takes them for noise. Prediction does not.
        state, before = start, inf
        while state.loss < 0.95 * before:  # It goes slowly at first, so each round gets all its epochs.
            fit = yield from trial(DETAIL_DECAY, state, True, -inf)
            state, before = fit.state, inf if state is start else state.loss
        fits = [best, fit]
        while fits[-1].decay < best.decay / FACTOR**2:
            fits.append((yield from trial(FACTOR**2 * fits[-1].decay, fits[-1].state, False)))
        best = max(fits, key=predictiveness)
    yield best.state
    yield from descend(penalised(best.decay), best.state)


def _misses_detail(objective: Objective, point: Floats) -> SlicedWork[bool]:
    """Whether the rows' errors are much like their nearest neighbours', as noise would not be."""
    from scipy.spatial import KDTree

    sample = objective.on(slice(SAMPLE))
    errors = (yield from sample.outputs(point)) - sample.wanted
    nearest = np.asarray(KDTree(sample.features.T).query(sample.features.T, 2, eps=1)[1])
    # Where rows share a point, a row itself may come second.
    others = np.where(nearest[:, 1] == np.arange(sample.rows), *nearest.T)
    correlation = np.vdot(errors, errors[:, others]) / np.vdot(errors, errors)
    return bool(correlation > max(CORRELATED, 5 / sample.rows**0.5))


def _eigenvalues(objective: Objective, point: Floats) -> SlicedWork[Floats]:
    """Of the mean loss's curvature, from evenly spaced rows.

    Many parameters are added up at random into fewer, which keeps the products between rows (a count sketch).
    There are as many eigenvalues as all the rows would give, or a fit through every row would look cheap.
    """
    rows = min(objective.rows, max(MOST_ROWS // len(objective.wanted), 16))
    sample, size = objective.on(np.linspace(0, objective.rows - 1, rows).astype(int)), len(point)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], size)
    sketch = sparse.csr_array((signs, (np.arange(size) % MOST_COLUMNS, np.arange(size))))
    blocks = []
    for block in sample.jacobians(point):
        blocks.append(sketch @ block)
        yield None
    jacobian = np.hstack(blocks)
    products = jacobian @ jacobian.T if len(jacobian) < jacobian.shape[1] else jacobian.T @ jacobian
    yield None
    found = np.linalg.eigvalsh(np.nan_to_num(products)) / rows
    # The least is what a row shares with no other. The rows that were left out each have as much.
    count = max(min(size, jacobian.shape[1] * objective.rows // rows), len(found))
    return np.pad(found - found[0], (count - len(found), 0)) + found[0] * len(found) / count
