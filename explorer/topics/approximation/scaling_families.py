"""The families of networks whose error is plotted against their size, each from small to large."""

from collections.abc import Generator, Iterator
from math import comb

import numpy as np

from explorer.arrays import Domain
from explorer.constructions.dense import blank_network
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.relu import Interpolant
from explorer.constructions.ridges import MOST_DIRECTIONS, Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within, check_followable
from explorer.document.model import Model, Recipe
from explorer.document.scaling import ScalingFamily
from explorer.engine.experiments import train_from_seed
from explorer.learning.examples import examples
from explorer.learning.settings import Settings
from explorer.targets.target import Continuum
from explorer.work import held_at

ModelSeries = Iterator[Model | None]
"""Yields None between slices of work."""

DOUBLING = [2**k for k in range(2, 12)]
PER_AXIS = 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96
CELLS = 4, 6, 8, 12, 16, 24, 32
MOST_RIDGE_UNITS = 1200
SHALLOW = 4, 8, 16, 32, 64, 128
DEEP = 3, 4, 6, 8, 11, 15
DEPTH = 3
SEARCHES = 7
SEEDS = 3
"""The start that ends with the least loss counts: a narrow ReLU network often dies."""
SETTINGS = Settings("levenberg-marquardt", "squared", epochs=150)


def model_series(target: Continuum, domain: Domain, spread: float) -> dict[ScalingFamily, ModelSeries]:
    """Each family's models, from small to large. Adaptive towers take their ε from the target's `spread`."""
    inputs, line = len(domain), len(domain) == 1
    counts = DOUBLING if line else PER_AXIS if inputs == 2 else (2, *PER_AXIS)
    shares = 0.25 / (2.0 ** np.arange(9) if line else 1.5 ** np.arange(8))
    recipes: dict[ScalingFamily, list[Recipe]] = {
        "equal": [Towers(count) for count in counts if count <= Towers.most(inputs)],
        "adaptive": [Within(float(f"{spread * share:.2g}"), "towers") for share in shares],
        "ridges": [*_ridge_recipes(inputs)],
    }
    if line:
        recipes["relu"] = [Interpolant(pieces) for pieces in DOUBLING]
    else:
        # Its error has a part in 1/cells and a part in 1/patterns, so both must grow.
        squares = (Kolmogorov(cells, cells) for cells in CELLS)
        recipes["kolmogorov"] = [each for each in squares if each == each.for_inputs(inputs)]
    built: dict[ScalingFamily, ModelSeries] = {family: map(Model, each) for family, each in recipes.items()}
    return built | {
        "shallow": _iter_trained_models(target, domain, [(width,) for width in SHALLOW]),
        "deep": _iter_trained_models(target, domain, [(width,) * DEPTH for width in DEEP]),
        "fewest": _iter_searched_models(target, domain, spread),
    }


def _ridge_recipes(inputs: int) -> Iterator[Ridges]:
    """For k steps, as many directions as it takes ridges to make every polynomial of degree k − 1."""
    for steps in DOUBLING[:6] if inputs == 1 else (2, *PER_AXIS):
        directions = min(comb(steps + inputs - 2, inputs - 1), MOST_DIRECTIONS)
        if directions * steps <= MOST_RIDGE_UNITS:
            yield Ridges(directions, steps)


def _iter_searched_models(target: Continuum, domain: Domain, spread: float) -> ModelSeries:
    """The smallest network that a short search finds for each of ever smaller ε, until it finds none."""
    from explorer.topics.approximation.unit_search import search_units

    check_followable(target, domain, spread / 10)
    held = None
    for error in spread / 10 / (5 if len(domain) == 1 else 3) ** np.arange(SEARCHES):
        smallest = None
        for found in search_units(target, domain, error, quick=True):
            smallest = found.network if found else smallest
            yield None
        if not smallest:
            break
        # A size is plotted once, so it waits to see whether it does for a smaller ε too.
        if held and held.hidden_units < smallest.hidden_units:
            yield Model(network=held)
        held = smallest
    yield Model(network=held) if held else None


def _iter_trained_models(
    target: Continuum, domain: Domain, shapes: list[tuple[int, ...]]
) -> Generator[Model | None, None, None]:
    for widths in shapes:
        blank = blank_network((len(domain), *widths, target.outputs))
        x, y = examples(target, domain, blank)
        ends = []
        for seed in range(SEEDS):
            ends.append((yield from held_at(None, train_from_seed(blank, x, y, SETTINGS, seed))))
        yield Model(network=min(ends, key=lambda end: end.loss).network)
