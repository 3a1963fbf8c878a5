"""A Gaussian process through noisy rows: a belief that the function is smooth, whatever network draws it.

A weight decay only believes that weights are small, which still allows kinks, and bends at the edges of the
rows. A network that learns the process's mean, between the rows too, is as smooth as the process.

The kernel is Gaussian. It is factored into features, which makes the process a linear model with a weight
decay, whose evidence compares with a network's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, even_points
from explorer.learning.evidence import FEW_ROWS, Fit
from explorer.learning.losses import CrossEntropy
from explorer.learning.objective import SlicedWork
from explorer.network.activations import SIGMOID

MOST_INPUTS = 3
"""With more, points cannot fill the room between the rows."""
MOST_ROWS, MOST_FEATURES, MOST_OUTPUTS = 3000, 250, 10
BETWEEN, THINNING = 600, 7
"""Points in the box around the rows, and one in how many of them is kept far from the rows."""
LENGTHS = 8 * 0.8 ** np.arange(28)
"""The kernel's, in standard deviations of the inputs."""
DECAYS = np.logspace(2, -6, 33)
HOPELESS = 10.0
"""A search ends when the log evidence is so far below its peak."""
LEAST_NOISE = 1e-3
"""As a share of the variance. Rows with less are as good as exact."""
CLOSE = 0.02
"""A network has learnt the mean when its squared error is this share of the mean's own variance."""


@dataclass(frozen=True, eq=False)
class Process:
    points: Floats
    """The rows, then points between them."""
    mean: Floats
    """At each point. For classes it is a probability."""
    tolerance: float
    """A mean squared error from `mean` that is too small to matter."""
    noise: float
    """The variance of the rows about the function."""
    evidence: float


class _Linear(NamedTuple):
    features: Floats
    """Shape (points, features), orthogonal over the rows."""
    squares: Floats
    """Of each feature, summed over the rows."""
    weights: Floats


def gaussian_process(x: Floats, y: Floats, classes: bool = False) -> Iterator[Process | None]:
    """Yields None between slices of work, then the likeliest process for values, or for classes of 0 and 1.

    There is none for rows that are too few, too many or exact.
    """
    rows, inputs = x.shape
    if inputs > MOST_INPUTS or y.shape[1] > MOST_OUTPUTS or not FEW_ROWS <= rows <= MOST_ROWS:
        return
    low, width, level = x.min(axis=0), np.ptp(x, axis=0), y.mean(axis=0)
    points = np.vstack([x, low + width * even_points(BETWEEN, inputs)])
    scaled = (points - low) / np.where(width, width, 1)
    scaled /= np.where(width, scaled[:rows].std(axis=0), 1)
    fits: list[Fit[_Linear]] = []
    for length in LENGTHS:
        yield None
        if (features := _features(scaled / length, rows)) is None:
            break
        latest = _regression(features, y - level)
        fits = sorted([*fits[-1:], latest], key=lambda fit: fit.evidence)
        if latest.evidence < fits[-1].evidence - HOPELESS:
            break
    if not fits:
        return
    features, squares, weights = (best := fits[-1]).state
    mean, evidence = level + features @ weights, best.evidence
    noise = float(np.sum((mean[:rows] - y) ** 2) / (y.size - best.effective))
    if not (classes or noise > LEAST_NOISE * y.var(axis=0).mean()):
        return
    if classes:
        logistic = yield from _classification(features[:rows], y)
        mean, evidence = SIGMOID(features @ logistic.state), logistic.evidence
    # Where the mean is less sure than one row would make it, a few points are enough to keep a network tame.
    variances = 1 - features**2 @ (squares / (squares + best.decay))
    places = np.arange(len(points))
    known = (variances <= best.decay) | (places < rows) | (places % THINNING == 0)
    yield Process(points[known], mean[known], CLOSE * noise * best.effective / y.size, noise, evidence)


def _features(points: Floats, rows: int) -> Floats | None:
    """F with F·Fᵀ = exp(−distance²/2) from any point to the first `rows`; None if it needs too many columns.

    It is a Cholesky factorisation with pivots.
    """
    factor, left = np.empty((MOST_FEATURES, len(points))), np.ones(len(points))
    for k in range(MOST_FEATURES):
        pivot = left[:rows].argmax()
        if left[pivot] < 1e-7:
            return factor[:k].T
        kernel = np.exp(-np.sum((points - points[pivot]) ** 2, axis=1) / 2)
        factor[k] = (kernel - factor[:k, pivot] @ factor[:k]) / left[pivot] ** 0.5
        left -= factor[k] ** 2
    return factor.T if left[:rows].mean() < 0.01 else None


def _regression(features: Floats, y: Floats) -> Fit[_Linear]:
    """Least squares, with the decay that has the most evidence."""
    squares, axes = np.linalg.eigh(features[: len(y)].T @ features[: len(y)])
    features = features @ axes
    overlaps = features[: len(y)].T @ y

    def fitted(decay: float) -> Fit[_Linear]:
        weights = overlaps / (squares + decay)[:, None]
        loss = float(np.vdot(y, y) - np.vdot(overlaps, weights)) / 2
        return Fit.of(_Linear(features, squares, weights), decay, loss, squares.repeat(y.shape[1]), y.size)

    return max(map(fitted, DECAYS), key=lambda fit: fit.evidence)


def _classification(features: Floats, y: Floats) -> SlicedWork[Fit[Floats]]:
    """Logistic regression of each output by Newton's method, with ever weaker decays while that helps."""
    weights, fits = np.zeros((features.shape[1], y.shape[1])), list[Fit[Floats]]()
    for decay in DECAYS[::2]:
        for _ in range(3):  # Each decay starts near its minimum, from that of the one before.
            p = SIGMOID(features @ weights)
            curvatures = np.array([(features.T * own) @ features for own in (p * (1 - p)).T])
            slopes = (features.T @ (p - y) + decay * weights).T[..., None]
            weights = weights - np.linalg.solve(curvatures + decay * np.eye(len(weights)), slopes)[..., 0].T
        yield None
        loss = CrossEntropy(True, False)(features @ weights, y)[0] + decay * np.sum(weights**2) / 2
        fits.append(Fit.of(weights, decay, loss, np.linalg.eigvalsh(curvatures), None))
        if fits[-1].evidence < max(fit.evidence for fit in fits) - HOPELESS:
            break
    return max(fits, key=lambda fit: fit.evidence)
