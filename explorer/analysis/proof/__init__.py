"""A proven bound on a network's error: interval arithmetic over boxes, which are split until it is tight."""

from explorer.analysis.proof.bound import BUDGET, Proof, prove, proving

__all__ = ["BUDGET", "Proof", "prove", "proving"]
