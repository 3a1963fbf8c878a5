"""Fits one hidden layer by variable projection: only the hidden weights are searched for.

For any hidden weights, the best output weights solve a linear least-squares problem. Levenberg-Marquardt on
what is left of the loss takes far fewer steps than on all the weights at once.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dposv

from explorer.arrays import Floats

UnitKind: TypeAlias = Literal["tanh", "relu"]

LARGE_OUTPUT, LARGE_HIDDEN = 300.0, 1e8
"""An output or hidden weight of this size is penalised as much as an error of the tolerance everywhere."""
FINE = 1e-13
"""A smaller penalty is lost in the rounding of the normal equations, so QR takes their place."""
CANDIDATES = 100


@dataclass(frozen=True)
class LayerFit:
    """Hidden weights, with the output weights that are best for them."""

    hidden: Floats
    """Shape (units, inputs + 1), the bias last."""
    output: Floats
    """Shape (outputs, units + 1), the bias last."""
    activity: Floats
    """Shape (units + 1, points). The last row is all ones."""
    errors: Floats
    """Shape (outputs, points)."""
    shares: Floats
    """How much each error counts in the loss. They sum to one."""
    factors: list[Floats]
    """For each output, the lower Cholesky factor of its normal equations."""
    loss: float
    damping: float
    """The one with which the next step starts."""

    @property
    def units(self) -> int:
        return len(self.hidden)

    @property
    def worst(self) -> float:
        return float(abs(self.errors).max())

    @property
    def rms(self) -> float:
        return float(np.vdot(self.shares * self.errors, self.errors) ** 0.5)


Fitting: TypeAlias = Generator[None, None, LayerFit]


class LayerFitter:
    """Fits values of about unit size, at points between −1 and 1, to about `tolerance`."""

    def __init__(self, kind: UnitKind, tolerance: float, random: np.random.Generator) -> None:
        self.kind, self.random = kind, random
        self.hidden_penalty = (tolerance / LARGE_HIDDEN) ** 2
        self.aim_at(tolerance)
        self.x: Floats = np.empty((0, 0))
        self.y: Floats = np.empty((0, 0))
        self.work = 0.0
        """Counted, not timed, so that a search always ends the same way. A unit takes about a second."""

    def aim_at(self, tolerance: float) -> None:
        """Sets the penalty on the output weights, which keeps them from cancelling in ever larger pairs."""
        self.penalty = (tolerance / LARGE_OUTPUT) ** 2

    def take(self, points: Floats, values: Floats) -> None:
        """Fits to these from now on: shapes (inputs, points) and (outputs, points)."""
        self.x, self.y = np.vstack([points, np.ones(points.shape[1])]), values

    def activate(self, hidden: Floats, x: Floats) -> Floats:
        """The units' values at the points `x`. Both end in a row of ones."""
        found = np.ones((len(hidden) + 1, x.shape[1]))
        z = np.matmul(hidden, x, out=found[:-1])
        if self.kind == "tanh":
            np.tanh(z, out=z)
        else:
            np.maximum(z, 0, out=z)
        self.work += 1e-5 + 3e-9 * z.size
        return found

    def solve(self, hidden: Floats, shares: Floats | None = None, damping: float = 0) -> LayerFit:
        """Finds the best output weights for these hidden ones."""
        activity = self.activate(hidden, self.x)
        shares = np.full(self.y.shape, 1 / self.y.size) if shares is None else shares
        output, factors = np.zeros((len(self.y), len(activity))), []
        for k, root in enumerate(np.sqrt(shares)):
            rows, values, failed = activity * root, root * self.y[k], True
            if self.penalty > FINE:
                gram = self._gram(rows) + self.penalty * np.eye(len(rows))
                factor, output[k], failed = dposv(gram, rows @ values, lower=True)
            if failed:
                whole = self._triangle(np.vstack([rows, values]), len(rows))
                factor = whole[:-1, :-1]
                output[k] = dtrsm(1.0, factor, whole[-1:, :-1], side=1, lower=True)
            factors.append(factor)
        errors = self.y - output @ activity
        loss = float(
            np.vdot(shares * errors, errors)
            + self.penalty * np.vdot(output, output)
            + self.hidden_penalty * np.vdot(hidden, hidden)
        )
        return LayerFit(hidden, output, activity, errors, shares, factors, loss, damping or loss)

    def step(self, fit: LayerFit) -> LayerFit:
        """Takes a step of Levenberg-Marquardt. Returns `fit` itself if it finds no way down."""
        if not fit.units:
            return fit
        slopes = 1 - fit.activity[:-1] ** 2 if self.kind == "tanh" else np.sign(fit.activity[:-1])
        curvature, downhill = self._linearise(fit, slopes)
        damping, metric = fit.damping, self._metric(fit, slopes)
        for attempt in range(2, 8):
            _, step, failed = dposv(curvature + damping * metric, downhill, lower=True)
            self.work += 2e-11 * len(step) ** 3
            if not failed:
                trial = self.solve(fit.hidden + step.reshape(fit.hidden.shape), fit.shares)
                if trial.loss < fit.loss:
                    gain = (fit.loss - trial.loss) / (step @ (damping * metric @ step + downhill))
                    return replace(trial, damping=damping * max(1 / 5, 1 - (2 * min(abs(gain), 1) - 1) ** 3))
            damping *= 2**attempt
        return fit

    def descend(self, fit: LayerFit, steps: int, stalled: float = 0.998, aim: float = 0) -> Fitting:
        """Steps until the loss falls by no more than the factor `stalled`, or too slowly to reach `aim`."""
        losses = [fit.loss]
        for left in reversed(range(steps)):
            before, fit = fit, self.step(fit)
            yield None
            losses.append(fit.loss)
            rate = (fit.loss / losses[-6]) ** (1 / 5) if fit is not before and len(losses) > 5 else 0
            if fit is before or rate > stalled or (aim and fit.loss * rate**left > aim):
                break
        return fit

    def level(self, fit: LayerFit, goal: float, steps: int) -> Fitting:
        """Lowers the worst error towards `goal` by Lawson's rule: each share is multiplied by its error.

        By any shares, the RMS error is at most the worst. So once it has settled above the goal, no weights
        near these will do.
        """
        best = fit
        for _ in range(steps):
            if best.worst <= goal:
                break
            shares = fit.shares * abs(fit.errors) + 1e-300
            # A share that fell to nothing could never come back.
            shares = shares / shares.sum() + 1e-3 / shares.size
            start = self.solve(fit.hidden, shares / shares.sum(), fit.damping)
            fit = self.step(start)
            yield None
            best = min(best, fit, key=lambda each: each.worst)
            if fit.rms * (fit.loss / start.loss) ** 5 > goal:
                break
        return best

    def add_unit(self, fit: LayerFit, pair: bool = False) -> LayerFit:
        """Adds the random unit that would lower the loss most, or else such a `pair` that makes a bump."""
        candidates = self._draw_units(fit)
        activity, gains = self.activate(candidates, self.x)[:-1], np.zeros(CANDIDATES)
        if pair:
            activity = 1 - activity**2
        for shares, errors, factor in zip(fit.shares, fit.errors, fit.factors, strict=True):
            weighted = activity * shares
            known = dtrsm(1.0, factor, fit.activity @ weighted.T, lower=True)
            new = np.einsum("ij,ij->i", weighted, activity) - (known**2).sum(axis=0)
            gains += (weighted @ errors) ** 2 / (abs(new) + self.penalty)
            self.work += 2e-4 + activity.size * (2e-9 + 6e-11 * len(factor))
        added = np.tile(candidates[gains.argmax()], (1 + pair, 1))
        if pair:
            added[:, -1] += -0.5, 0.5
        return self.solve(np.vstack([fit.hidden, added]), fit.shares)

    def drop_unit(self, fit: LayerFit, rank: int = 0) -> LayerFit:
        """Drops the unit that the others can best make up for; or, by `rank`, the next best, and so on."""
        costs = np.zeros(fit.units + 1)
        for output, factor in zip(fit.output, fit.factors, strict=True):
            costs += output**2 / (dtrsm(1.0, factor, np.eye(len(factor)), lower=True) ** 2).sum(axis=0)
        return self.solve(np.delete(fit.hidden, costs[:-1].argsort(stable=True)[rank], axis=0), fit.shares)

    def _draw_units(self, fit: LayerFit) -> Floats:
        """Units that face any way and bend where the errors are large, as steeply as the points can tell."""
        inputs, squares = len(self.x) - 1, (fit.shares * fit.errors**2).sum(axis=0) + 1e-300
        centres = self.x[:-1, self.random.choice(len(squares), CANDIDATES, p=squares / squares.sum())].T
        weights = self.random.normal(size=(CANDIDATES, inputs))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        if self.kind == "tanh":
            steepest = max(4, len(squares) ** (1 / inputs) / 2)
            if inputs == 1:  # Points gather where a unit bends. With more inputs it bends all across.
                steepest = max(steepest, 2 * abs(fit.hidden[:, 0]).max(initial=0))
            weights *= np.exp(self.random.uniform(np.log(0.5), np.log(steepest), (CANDIDATES, 1)))
        return np.column_stack([weights, -(weights * centres).sum(axis=1)])

    def _linearise(self, fit: LayerFit, slopes: Floats) -> tuple[Floats, Floats]:
        """Half the loss's curvature in the hidden weights, and minus half its gradient."""
        size, n = fit.hidden.size, len(fit.activity)
        curvature: Floats = self.hidden_penalty * np.eye(size)
        downhill: Floats = -self.hidden_penalty * fit.hidden.ravel()
        rows = np.empty((n + size, self.x.shape[1]))
        rest: Floats
        for k, root in enumerate(np.sqrt(fit.shares)):
            np.multiply(fit.activity, root, out=rows[:n])
            np.multiply(slopes[:, None], self.x * root, out=rows[n:].reshape(*fit.hidden.shape, -1))
            # What the output weights would make up for does not count.
            if self.penalty > FINE:
                gram = self._gram(rows)
                known = dtrsm(1.0, fit.factors[k], gram[:n, n:], lower=True)
                rest = gram[n:, n:] - known.T @ known
            else:
                rest = self._gram(self._triangle(rows, n)[n:, n:])
            output = fit.output[k, :-1].repeat(len(self.x))
            curvature += rest * output * output[:, None]
            downhill += output * (rows[n:] @ (root * fit.errors[k]))
        return curvature, downhill

    def _metric(self, fit: LayerFit, slopes: Floats) -> Floats:
        """What damping holds back: the mean square of the change in each unit's z, where it is not flat.

        By the plain length of a step, a steep unit far from the middle could hardly change its steepness.
        """
        (units, width), near = fit.hidden.shape, slopes + 1e-6
        products = (self.x[:, None] * self.x).reshape(width * width, -1)
        blocks = (near @ products.T / near.sum(axis=1, keepdims=True)).reshape(units, width, width)
        sizes = np.linalg.norm(fit.output[:, :-1], axis=0)[:, None, None] + 1e-6
        metric, each = np.zeros((units, width, units, width)), np.arange(units)
        metric[each, :, each] = sizes * (blocks + 1e-10 * np.eye(width))
        self.work += 5e-5 + 2e-9 * near.size
        return metric.reshape(fit.hidden.size, -1)

    def _gram(self, rows: Floats) -> Floats:
        self.work += 4e-5 + rows.size * (1e-9 + 2e-11 * len(rows))
        return rows @ rows.T

    def _triangle(self, rows: Floats, penalised: int) -> Floats:
        """The Cholesky factor of the Gram matrix, with the penalty on its first rows, but never squaring."""
        self.work += 5e-5 + rows.size * (5e-9 + 1e-10 * len(rows))
        penalties = self.penalty**0.5 * np.eye(len(rows), penalised)
        return np.asarray(np.linalg.qr(np.hstack([rows, penalties]).T, "r")).T
