"""Proves that a network is within the ε that was asked for."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from explorer.arrays import Domain
from explorer.network.network import Network
from explorer.targets.target import Continuum
from explorer.work import last_result

if TYPE_CHECKING:
    from explorer.analysis.proof import Proof

PROOF_BUDGET = 30.0
"""A network that was asked for by its error is worth a longer proof than the Error panel's."""


def prove_within(
    network: Network, target: Continuum, domain: Domain, error: float
) -> "Generator[None, None, Proof]":
    """Works until the bound is at most `error`, and a little longer if the truth may be far less."""
    from explorer.analysis.proof import iter_proof
    from explorer.analysis.proof.bound import NOISE

    proof = yield from last_result(iter_proof(network, target, domain, enough=error, budget=PROOF_BUDGET))
    if proof.tight or not NOISE * error < proof.bound <= error:
        return proof
    closer = yield from last_result(iter_proof(network, target, domain, budget=1))
    return min(proof, closer, key=lambda each: each.bound)
