"""A proven bound on a network's error: planes or Taylor models on boxes, which are split until it is tight.

Algebra comes first, where a network may be exactly its target.
"""

from explorer.analysis.proof.bound import BUDGET, MOST_INPUTS, Proof, iter_proof, prove

__all__ = ["BUDGET", "MOST_INPUTS", "Proof", "iter_proof", "prove"]
