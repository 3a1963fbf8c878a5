"""Training a network on noisy rows: a search for its weight decay, and then the descent to the end."""

from collections.abc import Callable, Generator
from dataclasses import replace
from math import inf, log

import numpy as np
from scipy import sparse

from explorer.arrays import Floats
from explorer.learning.evidence import CROWDED, FACTOR, FIRST_DECAY, MOST_ROWS, Fit, misfit_of, search_decay
from explorer.learning.gaussian_process import LEAST_NOISE, gaussian_process
from explorer.learning.losses import Squared
from explorer.learning.methods import SAMPLE, Descent
from explorer.learning.objective import Objective, SlicedWork, State

UNEXPLAINED, CORRELATED, DETAIL_DECAY = 0.1, 0.5, 1e-5
"""If a fit leaves this share of the variance, in errors this much like their neighbours', the search starts
again from this decay, and generalised cross-validation chooses."""
SETTLED, MOST_PERIODS = 0.01, 30
"""A trial ends once a period of epochs takes less than this off the misfit per row, or after so many."""
SYMMETRY = 0.85
"""Empirical, in log evidence for each weight that the rows set. A network's evidence counts one minimum of
the many that swapping its units gives, so a Gaussian process must beat it by this much."""
UNDERFIT = 1.25
"""A network whose squared error is so many times the noise is too small to follow the noise."""
MOST_COLUMNS = 2048
"""Of the Jacobian from which the eigenvalues are estimated."""


def regularised(
    descend: Callable[[Objective, State], Descent],
    objective: Objective,
    start: State,
    x: Floats,
    y: Floats,
    period: int,
    most_epochs: int,
) -> Descent:
    """Searches for the decay, and descends to the end with it. Unlikely trials yield no epochs.

    If a Gaussian process explains the rows `x` and `y` better, the last descent is to its mean instead. The
    losses are still those on the rows.
    """
    errors = objective.wanted.size if isinstance(objective.loss, Squared) else None
    # The objective is a mean. Times this, it is the summed loss that the decay refers to.
    scale = errors / 2 if errors else objective.rows
    crowd, to_show = CROWDED * objective.wanted.size, most_epochs // 2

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
        nonlocal to_show
        latest, epochs, before = (yield from penalised(decay).at(start.point, derive=False)), 0, inf
        for state in descend(penalised(decay), latest):
            # The limit on the epochs must not end the run before the stronger decays have been tried.
            counts = shown and (to_show > 0 or not 0 < start.l2 < decay / scale / 2)
            yield state if counts else None
            latest, epochs = state or latest, epochs + bool(state)
            to_show -= bool(state and counts)
            if settled > 0 and 2 * epochs >= most_epochs:
                break
            if state and not epochs % period:
                # A fit that follows the rows settles slowly, so on the way up it is left early.
                if epochs == period and settled > 0 and state.l2 > start.l2 and len(state.point) > crowd:
                    fit = yield from judged(decay, state)
                    if fit.effective > crowd:
                        return fit
                misfit = misfit_of(scale * state.total, errors)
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
    size, process = objective.loss.unit**0.5, None
    if errors and best.state.loss > LEAST_NOISE:
        for process in gaussian_process(x, y / size):  # noqa: B007  The last one is used.
            yield None
    if not (
        process
        and process.evidence > best.evidence + SYMMETRY * best.effective
        and best.state.loss < UNDERFIT * process.noise
    ):
        yield from descend(penalised(best.decay), best.state)
        return
    features, wanted = objective.coordinates.standardised(process.points, size * process.mean)
    # The mean has no noise, so a weak decay is enough.
    towards = replace(penalised(best.decay / FACTOR**4), features=features, wanted=wanted)
    for step in descend(towards, (yield from towards.at(best.state.point, derive=False))):
        yield step and step._replace(loss=(yield from objective.at(step.point, derive=False)).loss)
        if step and step.loss < process.tolerance:
            return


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
