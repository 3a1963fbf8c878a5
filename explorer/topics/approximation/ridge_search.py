"""Finds few directions and steps whose ridges are proven to be within ε."""

from collections.abc import Generator
from math import ceil, inf, log

import numpy as np

from explorer.arrays import Domain, even_points
from explorer.constructions.ridges import MOST_DIRECTIONS, MOST_UNITS, Ridges
from explorer.constructions.within import check_followable
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.target import Continuum
from explorer.topics.approximation.proofs import prove_within

POINTS = 6000
MARGIN = 0.9
"""The share of ε that the sampled error may take. The rest is room for the proof."""
GROWTH = 1.3
LARGE = 400
"""From so many neurons a fit is slow, so both counts grow at once, and a hopeless search ends."""
MOST_PROOFS = 4


def search_ridges(
    target: Continuum, domain: Domain, error: float
) -> Generator[None, None, tuple[Ridges, Network, float]]:
    """Returns the recipe, its network and its proven bound, or raises InputError with the size needed."""
    check_followable(target, domain, error)
    search, recipe = _RidgeSearch(target, domain, error), Ridges(1, 1)
    for _ in range(MOST_PROOFS):
        recipe = yield from search.shrink((yield from search.grow(recipe)))
        network = recipe.build(target, domain)
        proof = yield from prove_within(network, target, domain, error)
        if proof.bound <= error:
            return recipe, network, proof.bound
        search.tighten(recipe, proof.at)
    raise InputError(
        f"Ridges of {network.hidden_units:,} neurons seem to be within {error:g}, but that is not proven. "
        f"{proof.why} Allow a larger error."
    )


class _RidgeSearch:
    def __init__(self, target: Continuum, domain: Domain, error: float) -> None:
        self.target, self.domain, self.error, self.goal = target, domain, error, MARGIN * error
        low, high = np.array(domain, float).T
        # Not the points of the fit, and many of them on the edges, where it is loosest.
        shares = 1.2 * ((even_points(POINTS, len(domain)) + 0.37) % 1) - 0.1
        self.points = (low + (high - low) * shares).clip(low, high)
        self.misses: dict[Ridges, float] = {}

    def miss(self, recipe: Ridges) -> Generator[None, None, float]:
        """The worst error at the points."""
        if recipe not in self.misses:
            network = recipe.build(self.target, self.domain)
            yield None
            self.misses[recipe] = float(abs(network(self.points) - self.target(self.points)).max()) + 1e-300
            yield None
        return self.misses[recipe]

    def tighten(self, recipe: Ridges, point: tuple[float, ...]) -> None:
        """Asks for more than this recipe gave, whose proof failed, and samples its worst point too."""
        self.goal = min(self.goal, 0.9 * self.misses[recipe]) if self._passes(recipe, point) else self.goal
        self.points, self.misses = np.vstack([self.points, point]), {}

    def grow(self, recipe: Ridges) -> Generator[None, None, Ridges]:
        """Adds directions, steps or both, whichever lowers the error most for its neurons."""
        path = []
        while (miss := (yield from self.miss(recipe))) > self.goal:
            path.append((_units(recipe), miss))
            options = self._larger(recipe)
            if not options or (_units(recipe) > LARGE and self._needed(path) > 2 * MOST_UNITS):
                raise self._too_many(self._needed(path))
            gains = []
            for option in options:
                gain = log(miss / (yield from self.miss(option))) / log(_units(option) / _units(recipe))
                gains.append(gain)
            # While the ridges are too coarse to gain anything, neither count may fall behind.
            recipe = options[int(np.argmax(gains)) if max(gains) > 0.5 else 0]
        return recipe

    def shrink(self, recipe: Ridges) -> Generator[None, None, Ridges]:
        """Takes away what growing by leaps added beyond need: by bisection, first steps, then directions."""
        for name in ("steps", "directions"):
            few, enough = 0, recipe.value(name)
            while enough - few > max(1, enough * (0.1 if _units(recipe) > LARGE else 0)):
                trial = recipe.with_value(name, count := (few + 3 * enough) // 4)
                if (yield from self.miss(trial)) <= self.goal:
                    recipe, enough = trial, count
                else:
                    few = count
        return recipe

    def _passes(self, recipe: Ridges, point: tuple[float, ...]) -> bool:
        network = recipe.build(self.target, self.domain)
        return bool(abs(network([point]) - self.target([point])).max() <= self.goal)

    def _larger(self, recipe: Ridges) -> list[Ridges]:
        """The recipes to try next that are within the limits, the one that grows both ways first."""
        inputs, (directions, steps) = len(self.domain), (recipe.directions, recipe.steps)
        # Each further input is one more way in which directions can differ.
        more, finer = min(ceil(directions * GROWTH ** (inputs - 1)), MOST_DIRECTIONS), ceil(steps * GROWTH)
        options = dict.fromkeys([Ridges(more, finer), Ridges(more, steps), Ridges(directions, finer)])
        allowed = [each for each in options if each != recipe and _units(each) <= MOST_UNITS]
        return allowed[:1] if _units(recipe) > LARGE else allowed

    def _needed(self, path: list[tuple[int, float]]) -> float:
        """The neurons that the goal would take, if the error went on falling as a power of their number."""
        (fewer, before), (units, miss) = path[max(len(path) - 3, 0)], path[-1]
        if units == fewer:
            return units
        power = log(before / miss) / log(units / fewer)
        return float(units * np.exp(min(log(miss / self.goal) / power, 60))) if power > 0.1 else inf

    def _too_many(self, needed: float) -> InputError:
        count = f"about {float(f'{needed:.1g}'):,.0f}" if 2 * MOST_UNITS < needed < 1e9 else "more"
        return InputError(
            f"An error of {self.error:g} would take {count} neurons in ridges, and the limit is "
            f"{MOST_UNITS:,}. Allow a larger error, or take a smaller domain."
        )


def _units(recipe: Ridges) -> int:
    return recipe.directions * recipe.steps
