"""Finds ever smaller networks of one hidden layer that are proven to be within ε."""

from collections.abc import Generator, Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from explorer.analysis.proof import Proof, iter_proof
from explorer.arrays import Domain
from explorer.learning import blas
from explorer.learning.projection import LayerFit, UnitKind
from explorer.learning.pruning import LayerSearch
from explorer.network.network import Network
from explorer.targets.target import Continuum

KINDS: dict[UnitKind, str] = {"tanh": "tanh units", "relu": "ReLU units"}
MARGINS = 0.99, 0.98, 0.96, 0.93
"""The share of ε that the sampled error may take, by the number of inputs. The rest is room for the proof."""
BUDGET, QUICK_BUDGET, PROOF_BUDGET = 12.0, 1.5, 6.0
"""The work for a search, for a quick one, and for one proof. A unit takes about a second."""
PATIENCE, QUICK_PATIENCE = 60, 5
SLICE = 0.005
"""The work between pauses, in the search as in a proof."""
HEAD_START = 4
"""The kind of unit that leads gets so many times the work of the other."""
FIRST_TURN = 0.3
"""For so much work tanh leads. Then the kind that errs least does, until one has found a network."""
MOST_MISSED, MOST_UNDECIDED = 12, 2
"""Proofs that find an error which the samples missed, and proofs that end in doubt."""
EXACT = 1e-3
"""An error below this share of ε."""


class FoundNetwork(NamedTuple):
    network: Network
    bound: float
    """Infinite after a quick search."""
    kind: UnitKind
    size: float
    """Its units, less a half if it is exact, which settles a tie."""


def search_units(
    target: Continuum,
    domain: Domain,
    error: float,
    seed: int = 0,
    *,
    known: float = inf,
    quick: bool = False,
) -> Iterator[FoundNetwork | None]:
    """Yields networks with fewer units than the last, or than `known`, and None between slices of work.

    A search with tanh units and one with ReLUs take turns. There may be no network at all.
    A `quick` search tries less hard, and proves nothing.
    """
    goal, leader, answered = MARGINS[len(domain) - 1] * error, "tanh", False
    budget, patience = (QUICK_BUDGET, QUICK_PATIENCE) if quick else (BUDGET, PATIENCE)
    searches = {kind: LayerSearch(target, domain, goal, kind, seed, patience) for kind in KINDS}
    runs = {
        kind: _iter_sampled(search) if quick else _iter_proven(search, target, domain, error)
        for kind, search in searches.items()
    }
    while runs:
        if not answered and searches["tanh"].work > FIRST_TURN:
            leader = min(searches, key=lambda each: searches[each].miss)
        kind = min(runs, key=lambda each: searches[each].work * (1 if each == leader else HEAD_START))
        search, found = searches[kind], None
        others = sum(each.work for each in searches.values() if each is not search)
        search.rival, search.budget, pause = known, budget - others, search.work + SLICE
        with blas.one_thread(), np.errstate(all="ignore"):
            try:
                while not found and search.work < pause:
                    found = next(runs[kind])
            except StopIteration:
                del runs[kind]
        if found and found.size < known:
            known, leader, answered = found.size, kind, True
            yield found
        else:
            yield None


def _iter_sampled(search: LayerSearch) -> Iterator[FoundNetwork | None]:
    fit = yield from search.grow()
    while fit:
        yield FoundNetwork(search.network(fit), inf, search.fitter.kind, _size(search, fit))
        fit = yield from search.shrink(fit)


def _iter_proven(
    search: LayerSearch, target: Continuum, domain: Domain, error: float
) -> Iterator[FoundNetwork | None]:
    """Grows a layer and shrinks it. Between proofs it shrinks for as long as the last proof took."""
    fit, due, smallest = (yield from search.grow()), 0.0, False
    missed = undecided = 0
    while fit and missed < MOST_MISSED and undecided < MOST_UNDECIDED:
        if _size(search, fit) < search.rival and (smallest or search.work >= due):
            network, start = search.network(fit), search.work
            proof = yield from _prove(search, network, target, domain, error)
            due = 2 * search.work - start
            if not proof.bound <= error:
                if proof.seen > error:
                    search.samples.add_point(proof.at)
                    missed += 1
                else:  # The proof needs more room.
                    search.goal *= 0.8
                    undecided += 1
                fit, smallest = (yield from search.grow(fit)), False
                continue
            yield FoundNetwork(network, proof.bound, search.fitter.kind, _size(search, fit))
        if smallest:
            return
        smaller: LayerFit | None = yield from search.shrink(fit)
        fit, smallest = smaller or fit, not smaller


def _size(search: LayerSearch, fit: LayerFit) -> float:
    return fit.units - (0.5 if fit.worst < EXACT * search.goal else 0)


def _prove(
    search: LayerSearch, network: Network, target: Continuum, domain: Domain, error: float
) -> Generator[None, None, Proof]:
    """Counts the proof's slices as the search's work."""
    for proof in iter_proof(network, target, domain, enough=error, budget=PROOF_BUDGET):
        search.fitter.work += SLICE
        if proof:
            break
        yield None
    assert proof
    return proof
