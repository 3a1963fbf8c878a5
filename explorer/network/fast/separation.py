"""A sigmoid of a sum as a short sum of products: σ(u + v) ≈ Σᵣ fᵣ(u)·gᵣ(v).

With x = eᵘ and y = e⁻ᵛ, σ(u + v) is x/(x + y), a Cauchy matrix. Gaussian elimination keeps its form
α(x)·β(y)/(x + y): a pivot at (p, q) takes out the product

    α(x)/(x + q) · (p + q)·β(y)/(y + p),

and multiplies α by (x − p)/(x + q) and β by (y − q)/(y + p). Pivoting on the greatest entry makes what is
left shrink geometrically.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, floor, log2

import numpy as np

from explorer.arrays import Floats

ROUNDING = 1e-15
ROOM = 1 << 22
"""The most values that a factor may hold."""
SATURATED = 40
WIDEST = 200
"""A wider range of u or v would need too many terms."""

Pivots = tuple[tuple[float, float, float], ...]
"""Each has p, q, and a factor that keeps α and β from overflowing."""


def separate(u: Floats, v: Floats, precision: float) -> tuple[int, Iterator[tuple[Floats, Floats]]] | None:
    """The count of terms, and each (fᵣ(u), gᵣ(v)), for an error below precision · max σ(u + v)."""
    (u0, u1), (v0, v1) = (u.min(), u.max()), (v.min(), v.max())
    # Where σ is 0 or 1 whatever the other term is, the exact value does not matter.
    lowest = min(u1 + v1, 0) - SATURATED
    u0, u1 = np.clip([u0, u1], lowest - v1, SATURATED - v0)
    v0, v1 = np.clip([v0, v1], lowest - u1, SATURATED - u0)
    if not np.abs([u1 - u0, v1 - v0, u1 + v1]).max() < WIDEST:
        return None
    exponent = floor(log2(max(precision / 2, ROUNDING) / 8))
    pivots = _pivots(floor(u0 + v1), ceil(u1 + v1), ceil(v1 - v0), exponent)
    x, y = u.clip(u0, u1), v.clip(v0, v1)
    np.exp(np.add(x, v1, out=x), out=x)
    np.exp(np.subtract(v1, y, out=y), out=y)
    return len(pivots), _terms(x, y, pivots)


def term_cost(p: int, q: int, nx: int, ny: int, sums: int, shared: bool) -> float:
    """For p and q profiles, in boxed values. One takes as long as 100 to 300 steps of a matrix product."""
    products = (max(p, q) + ny) / 300 if shared else ny / 100
    return 3000 + (p * nx + q * ny) / 2 + sums * min(p, q) * nx * products


@lru_cache(256)
def _pivots(low: int, high: int, span: int, exponent: int) -> Pivots:
    """For ln x in [low, high] and ln y in [0, span], down to 2^exponent of the greatest entry."""
    x, y = _samples(low, high), _samples(0, span)
    cauchy, alpha, beta = 1 / np.add.outer(x, y), x, np.ones(len(y))
    enough, found = 2.0**exponent * x[-1] / (x[-1] + y[0]), list[tuple[float, float, float]]()
    while True:
        left = np.abs(alpha)[:, None] * cauchy * np.abs(beta)
        i, j = divmod(int(left.argmax()), len(y))
        if not left[i, j] > enough:
            return tuple(found)
        p, q = x[i], y[j]
        alpha, beta = alpha * (x - p) / (x + q), beta * (y - q) / (y + p)
        scale = np.abs(beta).max() or 1.0
        alpha, beta = alpha * scale, beta / scale
        found.append((p, q, scale))


def _samples(low: int, high: int) -> Floats:
    """Closer together near the ends, as the pivots are."""
    return np.exp(low + (high - low) * np.sin(np.linspace(0, np.pi / 2, 40 + 3 * (high - low))) ** 2)


def _terms(x: Floats, y: Floats, pivots: Pivots) -> Iterator[tuple[Floats, Floats]]:
    """Each pair is overwritten by the next."""
    f, g, spare_x, spare_y = x.copy(), np.ones(y.shape), np.empty(x.shape), np.empty(y.shape)
    before = 1.0
    for count, (p, q, scale) in enumerate(pivots, 1):
        f /= np.add(x, q, out=spare_x)
        g /= np.add(y, p, out=spare_y)
        g *= (p + q) / before
        yield f, g
        if count == len(pivots):
            return
        f *= np.subtract(x, p, out=spare_x)
        f *= scale
        g *= np.subtract(y, q, out=spare_y)
        before = (p + q) * scale
