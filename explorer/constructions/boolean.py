"""Networks of step units for any Boolean function."""

from collections.abc import Iterator
from functools import reduce
from heapq import heapify, heappop, heappush
from operator import and_
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Ints
from explorer.constructions.thresholds import Plane, divide, unit
from explorer.network.network import Network
from explorer.targets.truth import TruthTable

__all__ = ["by_rows", "compact", "unit"]

EITHER = 2
"""In a term, an input that does not matter. The others must be 0 or 1."""


class _Design(NamedTuple):
    """For inputs of 0 and 1. The weights have shape (units, inputs)."""

    weights: Ints
    thresholds: Ints
    output_weights: Ints
    output_threshold: int

    def network(self, signed: bool, margin: float = 0) -> Network:
        """Builds the network.

        The sums are whole, so a margin below 1 changes no row. It moves the lines off the corners.
        """
        thresholds = self.thresholds - margin
        if signed:
            # With s = 2x − 1, w · x ≥ θ becomes w · s ≥ 2θ − Σw.
            thresholds = 2 * thresholds - self.weights.sum(axis=1)
        output = self.output_weights[:, None], [margin - self.output_threshold], "step"
        return Network.from_layers([(self.weights.T, -thresholds, "step"), output])


def by_rows(table: TruthTable) -> Network:
    """Each row has a hidden unit that fires on it alone. Its output weight, 1 or −1, is the answer."""
    answers = np.where(table.values[:, 0], 1, -1)
    return _Design(*_detectors(table.bits.astype(int)), answers, 0).network(table.signed)


def compact(table: TruthTable) -> Network:
    """A single unit if one will do; otherwise the smallest of a few designs, which may not be minimal."""
    true = table.values[:, 0] == 1
    if isinstance(plane := divide(table.points, true), Plane):
        return plane.network
    return min(_designs(table.bits, true), key=lambda design: len(design.weights)).network(table.signed, 0.5)


def _designs(bits: Bools, true: Bools) -> Iterator[_Design]:
    terms = _cover(bits, true)
    yield _Design(*_detectors(terms), np.ones(len(terms), int), 1)  # Fires if any term does.
    terms = _cover(bits, ~true)
    yield _Design(*_detectors(terms), -np.ones(len(terms), int), 0)  # Fires unless one does.
    matters = np.array([(true[on] != true[~on]).any() for on in bits.T]).astype(int)
    # The sum counts the inputs that are on, or reads them as a binary number, which always works.
    for weights in (matters, matters << (matters.sum() - matters.cumsum())):
        sums = bits @ weights
        levels = np.zeros(sums.max() + 1, int)
        levels[sums] = true
        if (levels[sums] == true).all():
            # A staircase: a unit for each sum at which the output changes.
            changes = np.flatnonzero(np.diff(levels))
            yield _Design(
                np.tile(weights, (len(changes), 1)), changes + 1, np.diff(levels)[changes], 1 - levels[0]
            )


def _detectors(terms: Ints) -> tuple[Ints, Ints]:
    """Weights and thresholds of units that each fire just where their term holds."""
    return np.array([-1, 1, 0])[terms], (terms == 1).sum(axis=1)


def _cover(bits: Bools, true: Bools) -> Ints:
    """Few terms that together hold on just the true rows: each time, the one that adds the most."""
    terms, everything = _primes(true, bits.shape[1]), 2 ** len(bits) - 1
    ones = [int.from_bytes(np.packbits(on, bitorder="little").tobytes(), "little") for on in bits.T]
    literals = [(everything ^ rows, rows, everything) for rows in ones]
    covers = [reduce(and_, map(tuple.__getitem__, literals, term)) for term in terms.tolist()]
    queue, chosen, covered = [(-rows.bit_count(), k) for k, rows in enumerate(covers)], [], 0
    heapify(queue)
    while queue:
        promised, k = heappop(queue)
        gain = (covers[k] & ~covered).bit_count()
        if gain == -promised:
            chosen.append((k, covered))
            covered |= covers[k]
        elif gain:
            heappush(queue, (-gain, k))
    kept, later = [], 0
    for k, earlier in reversed(chosen):  # Later terms may have made an early one needless.
        if covers[k] & ~(earlier | later):
            kept.append(k)
            later |= covers[k]
    return terms[sorted(kept)]


def _primes(true: Bools, inputs: int) -> Ints:
    """The terms that hold on true rows only, and from which no input can be dropped."""
    holds = true.reshape((2,) * inputs)
    for axis in range(inputs):
        holds = np.concatenate([holds, holds.all(axis, keepdims=True)], axis)
    prime = holds.copy()
    for axis in range(inputs):
        np.moveaxis(prime, axis, 0)[:EITHER] &= ~np.moveaxis(holds, axis, 0)[EITHER]
    return np.argwhere(prime)
