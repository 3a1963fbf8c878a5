"""The points at which a target is fitted and checked, when it is the worst error that counts."""

from collections.abc import Callable
from math import ceil

import numpy as np

from explorer.arrays import Domain, Floats, even_points
from explorer.targets.target import Continuum

CHECKED = 4000, 8000, 16_000, 24_000
"""The points at which a fit is checked, by the number of inputs."""
CLIMBERS = 128


class TargetSamples:
    """A target on the cube from −1 to 1, with values of at most about 1. Points are columns."""

    def __init__(self, target: Continuum, domain: Domain, least: float, random: np.random.Generator) -> None:
        """`least` is the smallest `scale`, for a target that is nearly constant."""
        self.target, self.inputs, self.random = target, len(domain), random
        self.low, self.high = np.array(domain, float).T
        # A fit is loosest at the edges, so the points crowd towards them, and some lie on them.
        corners = np.indices([2] * self.inputs).reshape(self.inputs, -1) * 2.0 - 1
        even = 2 * even_points(CHECKED[self.inputs - 1], self.inputs).T - 1
        crowded = (even + np.sin(np.pi / 2 * even)) / 2 * (1.05 if self.inputs > 1 else 1)
        self.points = np.hstack([corners, crowded.clip(-1, 1)])
        values = target(self._in_domain(self.points)).T
        self.middle = values.max(axis=1, keepdims=True) / 2 + values.min(axis=1, keepdims=True) / 2
        self.scale = max(float(abs(values - self.middle).max()), least)
        self.values = (values - self.middle) / self.scale
        self.peaks: Floats = np.empty((self.inputs, 0))
        """Where earlier fits were worst, the latest last."""

    def for_fit(self, count: int) -> tuple[Floats, Floats]:
        """So many even points and the latest peaks, with the target's values."""
        count, self.peaks = min(count, CHECKED[self.inputs - 1]), self.peaks[:, -count // 2 :]
        points = np.hstack([self.points[:, :count], self.peaks])
        return points, self.at(points)

    def at(self, points: Floats) -> Floats:
        values: Floats = (self.target(self._in_domain(points)).T - self.middle) / self.scale
        return values

    def find_peaks(self, function: Callable[[Floats], Floats], limit: float) -> tuple[Floats, float]:
        """Climbs to the peaks of the function's error. If one is above `limit`, keeps all the high ones.

        Returns those, and the worst error.
        """
        errors = abs(function(self.points) - self.values).max(axis=0)
        # The worst of each batch, so that they do not all start on one peak.
        batches = np.resize(errors, (ceil(len(errors) / CLIMBERS), CLIMBERS))
        chosen = (batches.argmax(axis=0) * CLIMBERS + np.arange(CLIMBERS)) % len(errors)
        points, errors = self.points[:, chosen], errors[chosen]
        reach = spacing = self.points.shape[1] ** (-1 / self.inputs)
        for _ in range(2 * self.inputs + 1):
            trials = (points[..., None] + reach * self.random.normal(size=(*points.shape, 6))).clip(-1, 1)
            flat = trials.reshape(self.inputs, -1)
            found = abs(function(flat) - self.at(flat)).max(axis=0).reshape(CLIMBERS, -1)
            better = np.flatnonzero(found.max(axis=1) > errors)
            points[:, better] = trials[:, better, found.argmax(axis=1)[better]]
            errors, reach = np.maximum(errors, found.max(axis=1)), 0.7 * reach
        count = np.count_nonzero(errors > 0.97 * limit) if errors.max() > limit else 0
        points = points[:, np.argsort(-errors, stable=True)[:count]]
        near = abs(points[:, :, None] - points[:, None]).max(axis=0) < spacing
        peaks = points[:, ~np.tril(near, -1).any(axis=1)]
        self.peaks = np.hstack([self.peaks, peaks])
        return peaks, float(errors.max())

    def add_point(self, point: tuple[float, ...]) -> None:
        """Samples at this point of the domain and around it at every scale, since it may be on a spike."""
        centre = 2 * (np.array(point) - self.low) / (self.high - self.low) - 1
        offsets = self.random.normal(size=(self.inputs, 200)) * np.append(0, np.geomspace(1e-6, 0.1, 199))
        cloud = (centre[:, None] + offsets).clip(-1, 1)
        self.points, self.values = np.hstack([self.points, cloud]), np.hstack([self.values, self.at(cloud)])
        self.peaks = np.hstack([self.peaks, cloud[:, ::10]])

    def _in_domain(self, points: Floats) -> Floats:
        return (self.low + (self.high - self.low) * (points.T + 1) / 2).clip(self.low, self.high)
