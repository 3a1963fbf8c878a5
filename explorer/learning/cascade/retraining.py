"""Beyond the paper: the newest units thaw, and take Levenberg-Marquardt steps along with the outputs."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Floats
from explorer.learning.cascade.phases import MOST_EPOCHS, Patience
from explorer.learning.cascade.stage import CascadeStage, CascadeUnit
from explorer.learning.evidence import Fit

THAWED = 10
"""Older units stay frozen, which bounds the cost of a step."""
SAMPLE = 2048
"""So many rows tell the curvature well enough."""
PENALTY = 8.0
"""On the hidden units' squared weights, for a thousand points of classes. It keeps the boundary smooth."""
SMOOTH_UNITS = 8
"""Each unit past so many halves the penalty, since the classes evidently have finer detail."""
OUTPUT_SHARE = 1e-4
REGRESSION_PENALTY = 1e-5


def without(stage: CascadeStage, place: int) -> CascadeStage:
    """One unit fewer. What it fed gets the nearest mix of its other sources instead. Needs retraining."""
    row = len(stage.problem.basis) + place
    others = np.delete(stage.basis, row, axis=0).astype(float)
    products, overlaps = others @ others.T, others @ stage.basis[row]
    products += 1e-6 * np.trace(products) * np.eye(len(others))

    def mended(weights: Floats) -> Floats:
        size = weights.shape[-1] - 1
        mix = np.linalg.solve(products[:size, :size], overlaps[:size])
        return np.delete(weights, row, axis=-1) + weights[..., row, None] * mix

    later = [CascadeUnit(kind, mended(weights)) for kind, weights in stage.units[place + 1 :]]
    basis = others[:row]
    for unit in later:
        basis = unit.added_to(basis)
    return CascadeStage(
        stage.problem, (*stage.units[:place], *later), basis, mended(stage.weights), stage.outputs
    )


class Retraining:
    """Minimises the cross-entropy of classes, or half the squared error, plus the penalty.

    That is a fixed one, unless a weight `decay` is given.
    """

    def __init__(
        self, stage: CascadeStage, most_epochs: int = MOST_EPOCHS, decay: float | None = None
    ) -> None:
        self.stage, self.loss, self._most_epochs = stage, np.inf, most_epochs
        self._frozen, self._thawed = stage.units[:-THAWED], stage.units[-THAWED:]
        self._ends = np.cumsum([0, *(len(unit.weights) for unit in self._thawed)]).tolist()
        penalty = REGRESSION_PENALTY
        if stage.problem.classes:
            penalty = (
                PENALTY
                * min(stage.basis.shape[1] / 1000, 1)
                / 2 ** min(max(len(stage.units) - SMOOTH_UNITS, 0), 10)
            )
        shares = np.repeat([1, OUTPUT_SHARE], [self._ends[-1], stage.weights.size])
        # Classes need only be on the right side, for which single precision is enough, and twice as fast.
        kind = "float32" if stage.problem.classes else "float64"
        self._basis: Floats = np.asarray(stage.basis, kind)
        self._wanted: Floats = np.asarray(stage.problem.wanted, kind)
        self._penalty = penalty * shares if decay is None else np.full(len(shares), decay)

    def train(self) -> Iterator[tuple[CascadeStage, bool]]:
        """Each epoch's stage, and whether it is the last. Every step tried is an epoch."""
        from scipy.linalg.lapack import dposv

        point = np.concatenate([*(unit.weights for unit in self._thawed), self.stage.weights.ravel()])
        self.stage, self.loss, slopes = self._at(point)
        patience, damping, moved = Patience(10, 0.01, self._most_epochs), 1.0, True
        while not (last := patience.ends(self.loss)):
            yield self.stage, last
            if moved:
                gradient, curvature = self._derivatives(slopes)
                gradient += self._penalty * point
            _, step, failed = dposv(curvature + np.diag(self._penalty + damping), -gradient)
            trial = self._at(point + step)
            if moved := not failed and trial[1] < self.loss:
                point, (self.stage, self.loss, slopes) = point + step, trial
            damping *= 0.4 if moved else 4
        yield self.stage, last

    def judged(self) -> Fit[CascadeStage]:
        """The evidence for the stage, once it has been trained with a decay."""
        problem, units = self.stage.problem, self.stage.units[len(self._frozen) :]
        point = np.concatenate([*(unit.weights for unit in units), self.stage.weights.ravel()])
        eigenvalues = np.linalg.eigvalsh(self._derivatives(self._at(point)[2])[1])
        errors = None if problem.classes else problem.wanted.size
        return Fit.of(self.stage, self._penalty[0], self.loss, eigenvalues, errors)

    def _at(self, point: Floats) -> tuple[CascadeStage, float, list[Floats]]:
        """The stage, its loss, and each thawed unit's derivative at each row."""
        problem, basis, units, slopes = self.stage.problem, self._basis.copy(), [], []
        rounded = point.astype(basis.dtype)
        for unit, start, end in zip(self._thawed, self._ends, self._ends[1:], strict=False):
            units.append(CascadeUnit(unit.kind, point[start:end]))
            values, slope = unit.kind.activation.with_derivative(rounded[start:end].dot(basis[: end - start]))
            np.multiply(values, unit.kind.height, basis[end - start])
            slopes.append(unit.kind.height * slope)
        weights = point[self._ends[-1] :].reshape(-1, len(basis))
        outputs = rounded[self._ends[-1] :].reshape(weights.shape).dot(basis)
        if problem.classes:
            sizes = abs(outputs)
            loss = (np.log1p(np.exp(-sizes)) + (sizes / 2 - self._wanted * outputs)).sum()
            outputs = np.tanh(outputs / 2) / 2
        else:
            loss = np.sum((outputs - problem.wanted) ** 2) / 2
        stage = CascadeStage(problem, (*self._frozen, *units), basis, weights, outputs)
        return stage, float(loss + self._penalty.dot(point * point) / 2), slopes

    def _derivatives(self, slopes: list[Floats]) -> tuple[Floats, Floats]:
        """The gradient and the Gauss-Newton curvature, without the penalty."""
        stage, hidden, (size, rows) = self.stage, self._ends[-1], self.stage.basis.shape
        basis, misses = stage.basis, stage.outputs - self._wanted
        first = size - len(slopes)
        feeds = np.zeros((len(slopes), size), basis.dtype)
        for k, unit in enumerate(stage.units[len(self._frozen) :]):
            feeds[k, : first + k] = unit.weights
        # The unit and the row of the basis that each hidden weight joins.
        unit_of, source_of = np.nonzero(np.arange(size) < first + np.arange(len(slopes))[:, None])
        sample = (
            np.random.default_rng(0).choice(rows, SAMPLE, replace=False) if rows > SAMPLE else slice(None)
        )
        sampled = basis[:, sample]
        gradient, curvature = np.zeros(len(self._penalty)), np.zeros((len(self._penalty),) * 2)
        for output, weights in enumerate(stage.weights.astype(basis.dtype)):
            effects = np.zeros((len(slopes), rows), basis.dtype)
            for k in reversed(range(len(slopes))):
                effects[k] = slopes[k] * (weights[first + k] + feeds[:, first + k].dot(effects))
            own = np.concatenate([np.arange(hidden), hidden + output * size + np.arange(size)])
            pulls = (effects * misses[output]).dot(basis.T)
            gradient[own] += np.concatenate([pulls[unit_of, source_of], basis.dot(misses[output])])
            jacobian = np.vstack([effects[:, sample][unit_of] * sampled[source_of], sampled])
            if stage.problem.classes:
                jacobian *= np.sqrt(0.25 - stage.outputs[output, sample] ** 2)
            curvature[np.ix_(own, own)] += jacobian.dot(jacobian.T)
        return gradient, curvature * (rows / sampled.shape[1])
