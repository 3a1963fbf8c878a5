"""The paper's two phases, which yield at every epoch. Their cost is the number of NumPy calls."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from explorer.arrays import Floats
from explorer.learning.cascade.options import CascadeOptions
from explorer.learning.cascade.stage import KINDS, CascadeStage, CascadeUnit

MOST_EPOCHS = 100
MU = 2.0
"""No step is more than so many times the last."""
FLAT_SPOT = 0.1
"""Added to the outputs' derivative, so that one that is saturated and wrong still learns."""
DECAY = 1e-4
MARGIN = 0.4
"""A class is learnt when its output is this near to 0 or 1."""
MOST = 0.97
"""The share of the points, counting a halo's, that must be on the right side."""


class Quickprop:
    """Jumps each weight to the vertex of the parabola through its last two slopes."""

    def __init__(self, like: Floats, rate: Floats | float) -> None:
        self._step, self._last = np.zeros_like(like), np.ones_like(like)
        # Whole arrays, since NumPy is slower with numbers.
        self._rate, self._limit, self._one = (np.full_like(like, value) for value in (rate, MU / (1 + MU), 1))

    def step(self, downhill: Floats) -> Floats:
        """From minus the slope, which it keeps, the change of the weights."""
        last, step = self._last, self._step
        # With r the ratio of the slopes, the vertex is r/(1 − r) = 1/(1 − r) − 1 steps on.
        np.divide(downhill, last, last)
        np.fmin(last, self._limit, last)
        np.subtract(self._one, last, last)
        new = step / last
        new -= step
        step *= downhill
        np.heaviside(step, self._one, step)
        step *= downhill
        step *= self._rate
        new += step
        self._last, self._step = downhill, new
        return new


class Patience:
    """Tells when a phase has stalled, or had all its epochs."""

    def __init__(self, epochs: int, change: float, most: int = MOST_EPOCHS) -> None:
        self._epochs, self._change, self._left = epochs, change, most
        self._mark, self._waited = 0.0, 0

    def ends(self, value: float) -> bool:
        self._left -= 1
        self._waited += 1
        if abs(value - self._mark) > self._change * self._mark:
            self._mark, self._waited = value, 0
        return self._waited >= self._epochs or not self._left


def learnt(stage: CascadeStage, options: CascadeOptions) -> bool:
    misses = stage.outputs - stage.problem.wanted
    if stage.problem.classes:
        return bool(
            abs(misses[:, : stage.problem.rows]).max() < MARGIN and np.mean(abs(misses) < 0.5) >= MOST
        )
    return bool((misses**2).mean(axis=1).max() <= options.tolerance**2)


def train_outputs(stage: CascadeStage, options: CascadeOptions) -> Iterator[tuple[CascadeStage, bool]]:
    """Each epoch's stage, and whether it is the last."""
    problem, units, basis, weights = stage.problem, stage.units, stage.basis, stage.weights
    wanted = problem.wanted
    if not problem.classes:
        # The minimum that quickprop would creep towards has a closed form for linear outputs.
        weights = np.linalg.lstsq(basis.T, wanted.T, rcond=1e-7)[0].T
        yield replace(stage, weights=weights, outputs=weights @ basis), True
        return
    quickprop = Quickprop(weights, options.output_rate / basis.shape[1])
    patience = Patience(options.patience, 0.01)
    halved, across = basis / 2, basis.T
    half, top, decay = np.array(0.5), np.array(0.25 + FLAT_SPOT), np.array(DECAY)
    while True:
        outputs = weights.dot(halved)
        np.tanh(outputs, outputs)
        outputs *= half
        misses = wanted - outputs
        flat, sizes = misses.ravel(), abs(misses)
        last = patience.ends(float(flat.dot(flat))) or sizes.item(sizes.argmax()) < MARGIN
        yield CascadeStage(problem, units, basis, weights, outputs), last
        if last:
            return
        np.multiply(outputs, outputs, sizes)
        misses *= np.subtract(top, sizes, sizes)
        downhill = misses.dot(across)
        downhill -= decay * weights
        weights = weights + quickprop.step(downhill)


class Pool:
    """Candidates that each maximise Σ_outputs |Σ_rows v·(e − ē)| / Σe², in single precision."""

    def __init__(self, stage: CascadeStage, options: CascadeOptions, random: np.random.Generator) -> None:
        errors = stage.outputs - stage.problem.wanted
        if not stage.problem.classes:
            # The score grows as the error falls. This is its size for classes, which the rates suit.
            errors *= 0.15 / np.sqrt(np.mean(errors**2))
        elif not options.retrain:
            errors *= 0.25 + FLAT_SPOT - stage.outputs**2
        errors = (errors - errors.mean(axis=1, keepdims=True)) / np.vdot(errors, errors)
        self._errors, self._basis = errors.astype(np.float32), stage.basis.astype(np.float32)
        kinds = list(KINDS.values()) if options.kind == "mixed" else [KINDS[options.kind]]
        self._kinds = [kinds[k * len(kinds) // options.pool] for k in range(options.pool)]
        steepness, height = np.array([kind[1:] for kind in self._kinds], np.float32).T[..., None]
        starts = random.uniform(-1, 1, (options.pool, len(stage.basis)))
        self._weights, self._height = (starts * steepness).astype(np.float32), height
        self._rate = options.candidate_rate / stage.basis.size * steepness**2 * height
        self._covariances = np.zeros((options.pool, len(errors)), np.float32)

    def train(self) -> Iterator[tuple[Floats, bool]]:
        """Each epoch's scores, and whether it is the last."""
        weights, basis, errors, covariances = self._weights, self._basis, self._errors, self._covariances
        quickprop, patience = Quickprop(weights, self._rate), Patience(8, 0.03)
        sums = np.empty((len(weights), basis.shape[1]), np.float32)
        heights = self._height[:, 0]
        ones = errors[:, 0] ** 0
        parts = []
        for kind, members in groupby(range(len(weights)), self._kinds.__getitem__):
            places = list(members)
            rows = slice(places[0], places[-1] + 1)
            parts.append((kind.activation.with_derivative, sums[rows], covariances[rows]))
        errors_across, across = errors.T.copy(), basis.T.copy()
        while True:
            weights.dot(basis, sums)
            for with_derivative, own, covariance in parts:
                values, slopes = with_derivative(own)
                values.dot(errors_across, covariance)
                np.multiply(slopes, np.sign(covariance).dot(errors), own)
            scores = abs(covariances).dot(ones)
            scores *= heights
            last = patience.ends(scores.item(scores.argmax()))
            yield scores, last
            if last:
                return
            weights += quickprop.step(sums.dot(across))

    def installed(self, stage: CascadeStage, place: int) -> CascadeStage:
        """Adds this candidate as the newest unit, whose output weights start at minus its signed scores."""
        unit = CascadeUnit(self._kinds[place], self._weights[place].astype(float))
        weights = np.column_stack([stage.weights, -self._height[place] * self._covariances[place]])
        return replace(stage, units=(*stage.units, unit), basis=unit.added_to(stage.basis), weights=weights)
