"""Grows a hidden layer until its worst error is within a goal, as far as samples show, and then prunes it."""

from collections.abc import Generator
from math import inf, log
from typing import TypeAlias

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.learning.projection import Fitting, LayerFit, LayerFitter, UnitKind
from explorer.learning.sampling import TargetSamples
from explorer.network.network import Network
from explorer.targets.target import Continuum

Finding: TypeAlias = Generator[None, None, LayerFit | None]
"""Returns a fit that is within the goal, or None."""

MOST_WEIGHTS = 800
POINTS_PER_WEIGHT = 6
FINEST = 1e-12
"""The least goal, as a share of the target's size."""
OVERFIT = 3
"""A fit that errs so many times more between its points than at them has too few."""
TRIAL, ALLOWANCE = 1.0, 2.4
"""The work after which a growth is given up: if it is far too slow, and unless it is nearly there."""


class LayerSearch:
    """Looks for few units of one kind."""

    def __init__(
        self, target: Continuum, domain: Domain, goal: float, kind: UnitKind, seed: int, patience: int
    ) -> None:
        """After `patience` exchanges in a row that gain little, a layer is taken to be too small."""
        self.random, self.inputs, self.patience = np.random.default_rng(seed), len(domain), patience
        self.samples = TargetSamples(target, domain, goal, self.random)
        self.goal = goal / self.samples.scale
        self.fitter = LayerFitter(kind, self.goal, self.random)
        self.budget: float = inf
        """The work after which it stops shrinking."""
        self.rival: float = inf
        """The fewest units that are known to do. No work is spent where there is no hope of fewer."""
        self.miss: float = inf
        """The worst error of the last fit that was checked, on the scale of `goal`."""
        self.fewest_points = 100 * self.inputs
        self.leap: float = inf
        """The most units to drop at once."""

    @property
    def work(self) -> float:
        return self.fitter.work

    def network(self, fit: LayerFit) -> Network:
        """The fit in the target's own coordinates."""
        low, high, output = self.samples.low, self.samples.high, self.samples.scale * fit.output
        weights = fit.hidden[:, :-1] / ((high - low) / 2)
        first = weights.T, fit.hidden[:, -1] - weights @ ((low + high) / 2), self.fitter.kind
        last = output[:, :-1].T, output[:, -1] + self.samples.middle[:, 0], "identity"
        return Network.from_layers([first, last])

    def grow(self, start: LayerFit | None = None) -> Finding:
        """Adds units, a fifth more at a time, and fits them all after each addition."""
        fitter, most = self.fitter, MOST_WEIGHTS // (self.inputs + 2)
        fit, path = self._resample(start.hidden if start else np.empty((0, self.inputs + 1))), []
        if start and (found := (yield from self._settle(fit))):
            return found
        # It may overrun the budget a little, since the last network of all may need mending.
        began = min(self.work, self.budget + ALLOWANCE)
        # Growth overshoots, so a layer of twice the rival's size may yet be pruned below it.
        while fit.units < min(most, 2 * self.rival) and self.goal > FINEST:
            units = min(fit.units + 1 + fit.units // 5, most)
            fitter.aim_at(max(self.goal, 0.1 * fit.rms))
            fit = self._resample(fit.hidden, units)
            while fit.units < units:
                fit = self._add_units(fit)
                yield None
            fit = yield from fitter.descend(fit, 60, stalled=0.97)
            fitter.aim_at(self.goal)
            self._find_peaks(fit, max(2 * fit.worst, self.goal))
            near = 1.5 * fit.rms < self.goal and self.miss < OVERFIT * max(fit.worst, self.goal)
            if near and (found := (yield from self._settle(fitter.solve(fit.hidden), 15))):
                return found
            path.append((fit.units, max(fit.rms, self.miss / 5)))
            if self.work - began > TRIAL and self._needed(path) > 1.5 * most:
                break
            if self.work - began > ALLOWANCE * (2 if self.miss < 3 * self.goal else 1):
                break
        return None

    def shrink(self, found: LayerFit) -> Finding:
        """Drops units and refits the rest. If even one is too many to lose, exchanges others for new ones."""
        self.leap = min(self.leap, 1 + found.units // 8)
        while found.units > 1 and self.work < self.budget:
            fit = self._resample(found.hidden)
            for _ in range(int(self.leap)):
                fit = self.fitter.drop_unit(fit)
                yield None
            fit = yield from self.fitter.descend(fit, 60, stalled=0.99)
            if smaller := (yield from self._settle(fit)):
                self.leap *= 2 if 2.5 * fit.rms < self.goal else 1
                return smaller
            if self.leap == 1:
                return (yield from self._rearrange(fit))
            self.leap //= 2
        return None

    def _rearrange(self, best: LayerFit) -> Finding:
        """Exchanges units, and keeps each exchange that lowers the loss."""
        fruitless = 0
        while fruitless < self.patience and self.work < self.budget and best.units < 1.3 * self.rival:
            best = self.fitter.solve(best.hidden)
            fit = yield from self._exchange(best)
            fit = yield from self.fitter.descend(fit, 100, aim=best.loss)
            fruitless = 0 if fit.loss < 0.9 * best.loss else fruitless + 1
            if fit.loss < 0.99 * best.loss and (smaller := (yield from self._settle(fit))):
                return smaller
            best = min(best, fit, key=lambda each: each.loss)
        return None

    def _exchange(self, fit: LayerFit) -> Fitting:
        """Adds a few units and drops the least useful, or drops any few and adds new ones."""
        fitter, units, count = self.fitter, fit.units, int(self.random.integers(1, 4))
        if self.random.integers(2):
            while fit.units < units + count:
                fit = self._add_units(fit)
            fit = yield from fitter.descend(fit, 15)
        else:
            for _ in range(min(count, units)):
                fit = fitter.drop_unit(fit, int(self.random.integers(fit.units)))
            fit = yield from fitter.descend(fit, 5)
        while fit.units != units:
            fit = (
                fitter.drop_unit(fit, int(self.random.integers(2)))
                if fit.units > units
                else fitter.add_unit(fit)
            )
            fit = yield from fitter.descend(fit, 5)
        return fit

    def _settle(self, fit: LayerFit, steps: int = 60) -> Finding:
        """Levels the errors, and adds the points where they are still too large, until there are none."""
        for _ in range(8):
            if fit.rms > self.goal:
                break
            fit = yield from self.fitter.level(fit, 0.98 * self.goal, steps)
            if fit.worst > self.goal:
                break
            if not (peaks := self._find_peaks(fit, self.goal)).size:
                return fit
            points = np.hstack([self.fitter.x[:-1], peaks])
            self.fitter.take(points, self.samples.at(points))
            shares = np.pad(fit.shares, ((0, 0), (0, peaks.shape[1])), constant_values=1 / fit.shares.size)
            fit = self.fitter.solve(fit.hidden, shares / shares.sum(), fit.damping)
            yield None
        return None

    def _add_units(self, fit: LayerFit) -> LayerFit:
        """Adds one unit, or a pair if that gains twice as much: no single step resembles a narrow bump."""
        one = self.fitter.add_unit(fit)
        if self.fitter.kind == "relu" or fit.units < 2:
            return one
        two = self.fitter.add_unit(fit, pair=True)
        return two if fit.loss - two.loss > 2 * (fit.loss - one.loss) else one

    def _resample(self, hidden: Floats, units: int = 0) -> LayerFit:
        """Takes enough points for so many `units`, or else for these, with equal shares."""
        weights = (units or len(hidden)) * (self.inputs + 2)
        self.fitter.take(*self.samples.for_fit(max(self.fewest_points, POINTS_PER_WEIGHT * weights)))
        return self.fitter.solve(hidden)

    def _find_peaks(self, fit: LayerFit, limit: float) -> Floats:
        def function(points: Floats) -> Floats:
            return fit.output @ self.fitter.activate(fit.hidden, np.vstack([points, np.ones(len(points.T))]))

        self.fitter.work += 5e-4 * self.inputs
        peaks, self.miss = self.samples.find_peaks(function, limit)
        if self.miss > OVERFIT * max(fit.worst, self.goal):
            self.fewest_points = 2 * max(self.fewest_points, len(self.fitter.x.T))
        return peaks

    def _needed(self, path: list[tuple[int, float]]) -> float:
        """The units that the goal would take, if each lowered the error by the same factor as the last."""
        (fewer, before), (units, error) = path[max(len(path) - 4, 0)], path[-1]
        if len(path) < 4 or error < self.goal:
            return units
        return (
            units + (units - fewer) * log(error / self.goal) / log(before / error) if error < before else inf
        )
