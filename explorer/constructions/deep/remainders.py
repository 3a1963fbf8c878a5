"""Bounds on the high derivatives of a formula's functions, and so on the error of interpolating them.

Each takes an interval, an order k and a length h, and bounds |f⁽ᵏ⁾|·hᵏ/k! on the interval. A function that
is not listed is followed by straight pieces.
"""

from collections.abc import Callable
from functools import partial
from math import pi, sqrt
from typing import TypeAlias

import numpy as np
from scipy.special import binom, factorial

from explorer.arrays import Floats, Ints
from explorer.targets import intervals

Remainder: TypeAlias = Callable[[Floats, Floats, Ints, Floats], Floats]


def _distance(low: Floats, high: Floats, *points: complex) -> Floats:
    """From the interval to the nearest of these points of the complex plane."""
    gaps = [np.hypot(np.maximum(low - z.real, z.real - high).clip(0), z.imag) for z in points]
    nearest: Floats = np.min(gaps, axis=0)
    return nearest


def _entire(size: Callable[[Floats, Floats], Floats | float]) -> Remainder:
    """For a function whose derivatives are all at most `size`."""
    return lambda low, high, k, h: size(low, high) * h**k / factorial(k)


def _logarithmic(*branch_points: complex, scale: float = 1) -> Remainder:
    """For a function whose slope is 1/(u − p), or 1/√((u − p)(u − q)), or a mean of such."""
    return lambda low, high, k, h: scale * (h / _distance(low, high, *branch_points)) ** k / k


def _poles(distance: Callable[[Floats, Floats], Floats], scale: float = 1) -> Remainder:
    """For a sum of terms ±1/(u − p), whose poles p are in a row and at least π apart."""

    def remainder(low: Floats, high: Floats, k: Ints, h: Floats) -> Floats:
        r = distance(low, high)
        return scale * (2 / r + 1) * (h / r) ** k

    return remainder


def _from_zeros(wave: intervals.IntervalRule) -> Callable[[Floats, Floats], Floats]:
    return lambda low, high: np.arcsin(intervals.absolute(wave((low, high)))[0].clip(0, 1))


def _erf(low: Floats, high: Floats, k: Ints, h: Floats) -> Floats:
    """From Cramér's bound on Hermite polynomials: |Hₙ(u)|·exp(−u²/2) < 1.09·√(2ⁿ·n!)."""
    hermite = 1.09 * np.sqrt(2.0 ** (k - 1) * factorial(k - 1)) * np.exp(-(_distance(low, high, 0) ** 2) / 2)
    bound: Floats = 2 / sqrt(pi) * hermite * h**k / factorial(k)
    return bound


def power(exponent: float, low: Floats, high: Floats, k: Ints, h: Floats) -> Floats:
    ends, count = (_distance(low, high, 0), np.maximum(-low, high)), abs(binom(exponent, k))
    if exponent < 0:  # SciPy leaves these undefined for whole numbers.
        count = binom(k - exponent - 1, k)
    near, far = (end**exponent * (h / end) ** k for end in ends)
    return np.where(count == 0, 0, count * np.where(k <= exponent, far, near))


_WAVE, _EXPONENTIAL = _entire(lambda low, high: 1), _entire(lambda low, high: np.exp(high))
_HYPERBOLIC = _entire(lambda low, high: np.cosh(np.maximum(-low, high)))
_TANH = _poles(lambda low, high: _distance(low, high, 0.5j * pi))
_SIGMOID = _poles(lambda low, high: _distance(low, high, 1j * pi))

REMAINDERS: dict[str, Remainder] = {
    **dict.fromkeys(("sin", "cos", "sinc"), _WAVE),
    **dict.fromkeys(("exp", "expm1"), _EXPONENTIAL),
    **dict.fromkeys(("sinh", "cosh"), _HYPERBOLIC),
    **dict.fromkeys(("tanh", "sech"), _TANH),
    **dict.fromkeys(("tan", "sec"), _poles(_from_zeros(intervals.cos))),
    **dict.fromkeys(("cot", "csc"), _poles(_from_zeros(intervals.sin))),
    **dict.fromkeys(("asin", "acos", "acosh", "atanh"), _logarithmic(-1, 1)),
    **dict.fromkeys(("atan", "asinh"), _logarithmic(1j)),
    **dict.fromkeys(("ln", "log2", "log10"), _logarithmic(0, scale=1.45)),
    **dict.fromkeys(("erf", "erfc"), _erf),
    "log1p": _logarithmic(-1),
    "sigmoid": _SIGMOID,
    "softplus": lambda low, high, k, h: _SIGMOID(low, high, k - 1, h) * h / k,
    "sqrt": partial(power, 1 / 2),
    "cbrt": partial(power, 1 / 3),
}
