"""The inner function of Kolmogorov's theorem itself, in Köppen's form, for two inputs and base 10.

ψ is continuous and rises strictly. Digit k of x adds 10^(1 − 2^k) for each step from 0 to 8, which is next to
nothing, and leaves the rest of the rise to the last two steps, in equal halves. So at every scale it is all
cliffs and near-flats, and the fifth digit is already lost in floating point.
"""

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats

DIGITS = 15
"""Of x, after the point: all that floating point keeps of a decimal."""


def psi(x: ArrayLike) -> Floats:
    """Outside [0, 1], ψ(x + 1) = ψ(x) + 1."""
    total: Floats = _terms(np.asarray(x, float)).sum(axis=0)
    return total


def rise(start: float, x: ArrayLike) -> Floats:
    """ψ(x) − ψ(start), which keeps its digits far below ψ's own rounding: shared digits cancel exactly."""
    places = np.asarray(x, float)
    total: Floats = (_terms(places) - _terms(np.full_like(places, start))).sum(axis=0)
    return total


def sampled(low: float, high: float, count: int) -> tuple[Floats, Floats]:
    """x and ψ(x) at `count` even steps."""
    x = np.linspace(low, high, count)
    return x, psi(x)


def _terms(x: Floats) -> Floats:
    """What the whole part and each digit add to ψ: shape (1 + DIGITS, …)."""
    whole = np.floor(x)
    # As whole numbers, 0.3 has the digits 3, 0, 0, … and not 2, 9, 9, …
    carry, rest = np.divmod(np.round((x - whole) * 10**DIGITS).astype(np.int64), 10**DIGITS)
    terms, room = [whole + carry], np.ones_like(x)
    for k in range(1, DIGITS + 1):
        digit, step = rest // 10 ** (DIGITS - k) % 10, 10.0 ** (1 - 2**k)
        # `room` is ψ's rise from the digits so far to the next number with as many.
        half = (room - 8 * step) / 2
        terms.append(np.where(digit < 9, digit * step, 8 * step + half))
        room = np.where(digit < 8, step, half)
    return np.stack(terms)
