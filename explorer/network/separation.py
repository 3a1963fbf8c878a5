"""A sigmoid of a sum as a short sum of products: σ(u + v) ≈ Σᵣ fᵣ(u)·gᵣ(v).

With t = −v, any nodes s₁, s₂, …, and Bᵣ(u) = Πⱼ₌₁..ᵣ tanh((u − sⱼ)/2), it is an identity that

    σ(u − t) = Σᵣ₌₁..ₙ 2·σ(u − sᵣ)·Bᵣ₋₁(u) · σ(sᵣ − t)·Bᵣ₋₁(t)  +  σ(u − t)·Bₙ(u)·Bₙ(t).

Putting each node where the last term is greatest makes that term shrink geometrically.
"""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Floats

MOST_TERMS = 150
SAMPLES = 500
WIDEST = 120
"""A wider range of u or v would need more samples."""


def nodes(u: Floats, v: Floats, precision: float) -> list[float] | None:
    """Nodes that leave an error below precision · max σ(u + v), or None where too many are needed."""
    (u0, u1), (t0, t1) = (u.min(), u.max()), (-v.max(), -v.min())
    if not max(u1 - u0, t1 - t0) < WIDEST:
        return None
    samples = np.linspace([u0, t0], [u1, t1], SAMPLES, axis=1)
    # σ(u − t) / max σ is at most about the product of a factor in u and one in t.
    errors = np.exp(np.minimum([samples[0] - min(u1, t0), max(u1, t0) - samples[1]], 0)).ravel()
    samples, found = samples.ravel() / 2, list[float]()
    while len(found) < MOST_TERMS:
        worst = errors[:SAMPLES].argmax(), SAMPLES + errors[SAMPLES:].argmax()
        if errors[worst[0]] * errors[worst[1]] < precision / 4:
            return found
        node = samples[worst[int(errors[worst[1]] > errors[worst[0]])]]
        errors *= np.abs(np.tanh(samples - node))
        found.append(2 * node)
    return None


def factors(u: Floats, nodes: list[float], sign: int) -> Iterator[Floats]:
    """fᵣ(u) for a sign of 1, and gᵣ(u) for −1. The product of the two signs' Bᵣ is as above."""
    centre = sign * nodes[0]
    power = np.exp((centre - u).clip(-300, 300))
    product = np.full(u.shape, np.sqrt(2))
    for node in nodes:
        term = product / (1 + power * np.exp(sign * node - centre))
        yield term
        product = 2 * term - product if sign > 0 else product - 2 * term
