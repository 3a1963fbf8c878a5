"""Taylor series of the elementary functions, with Lagrange's bound on the rest.

Each takes the centres c, the ends of a range of z that holds them, and the order. Every coefficient is right
to a few dozen roundings of its own size, or else its error is part of the rest.
"""

from collections.abc import Callable
from functools import cache, partial
from math import factorial
from typing import TypeAlias

import numpy as np
from numpy.polynomial import polynomial

from explorer.analysis.proof.taylor import Expansion
from explorer.arrays import Floats
from explorer.network.envelopes import EPS, TINY
from explorer.targets.intervals import special

Series: TypeAlias = Callable[[Floats, Floats, Floats, int], Expansion]
_UP = 1 + 1e-9


def _power(x: Floats, exponent: int) -> Floats:
    """By multiplying, which is many times quicker than `**`."""
    if exponent == 1:
        return x
    root = _power(x, exponent // 2)
    return root * root * x if exponent % 2 else root * root


def _radius(centre: Floats, low: Floats, high: Floats) -> Floats:
    return np.maximum(high - centre, centre - low) * _UP


def _exp(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    value, radius = np.exp(centre), _radius(centre, low, high)
    rest = (np.exp(high) + TINY) * _power(radius, order + 1) / factorial(order + 1) + TINY * _power(
        1 + radius, order
    )
    return Expansion(np.array([value / factorial(k) for k in range(order + 1)]), rest)


def _wave(centre: Floats, low: Floats, high: Floats, order: int, quarters: int) -> Expansion:
    """The sine of z plus so many quarter turns."""
    sin, cos = np.sin(centre), np.cos(centre)
    turns = sin, cos, -sin, -cos
    coefficients = np.array([turns[(k + quarters) % 4] / factorial(k) for k in range(order + 1)])
    return Expansion(coefficients, _power(_radius(centre, low, high), order + 1) / factorial(order + 1))


def _reciprocal(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    nearest = np.maximum(low, -high).clip(0)
    coefficients = -np.cumprod([-1 / centre] * (order + 1), axis=0)
    rest = _power(_radius(centre, low, high) / np.abs(centre), order + 1) / nearest
    return Expansion(coefficients, rest + TINY * _power(1 + np.abs(centre), order))


def _ln(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    powers = np.cumprod([-1 / centre] * order, axis=0)
    coefficients = np.array([np.log(centre), *(-power / k for k, power in enumerate(powers, 1))])
    rest = _power(_radius(centre, low, high) / np.where(low > 0, low, 0), order + 1) / (order + 1)
    return Expansion(coefficients, rest + TINY * _power(1 + np.abs(centre), order))


@cache
def _tanh_table(order: int) -> tuple[Floats, float]:
    """Each Taylor coefficient as a polynomial in t = tanh z, and a bound on the next, over 1 − t²."""
    rows, slope = [np.array([0.0, 1.0])], np.array([1.0, 0.0, -1.0])
    for k in range(1, order + 1):
        rows.append(polynomial.polymul(polynomial.polyder(rows[-1]), slope) / k)
    # By Markov's inequality, a polynomial of degree d has a slope of at most d² times its size on [−1, 1].
    points = 20_000
    sampled = np.abs(polynomial.polyval(np.linspace(-1, 1, points + 1), polynomial.polyder(rows[-1]))).max()
    table = np.array([np.pad(row, (0, order + 2 - len(row))) for row in rows])
    return table, float(sampled) / (order + 1) / (1 - order**2 / points) * _UP


def _tanh(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    table, most = _tanh_table(order)
    powers = np.ones((order + 2, centre.size))
    np.tanh(centre.ravel(), out=powers[1])
    for k in range(2, order + 2):
        np.multiply(powers[k - 1], powers[1], out=powers[k])
    radius, tail = _radius(centre, low, high), np.exp(2 * np.minimum(-low, high).clip(-300, 0))
    rest = 4 * most * tail / ((1 + tail) * (1 + tail)) * _power(radius, order + 1)
    # The sizes in row k of the table add up to less than 1.3^(k + 1).
    rest += 64 * EPS * _power(1 + 1.3 * radius, order + 1)
    return Expansion((table @ powers).reshape(-1, *centre.shape), rest)


def _sigmoid(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    """σ(z) = ½ + ½·tanh(z/2)."""
    coefficients, rest = _tanh(centre / 2, low / 2, high / 2, order)
    for k, row in enumerate(coefficients):
        row *= 0.5 ** (k + 1)
    coefficients[0] += 0.5
    return Expansion(coefficients, rest / 2)


def _softplus(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    """The integral of the sigmoid."""
    slopes, rest = _sigmoid(centre, low, high, order - 1)
    coefficients = np.array([np.logaddexp(centre, 0), *(row / k for k, row in enumerate(slopes, 1))])
    return Expansion(coefficients, rest * _radius(centre, low, high) + TINY)


def _erf(centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    """Its derivatives are Hermite polynomials times e^(−z²), and |Hₖ(z)| < 1.09·√(2ᵏk!)·e^(z²/2)."""
    before, now = np.zeros_like(centre), 2 / np.sqrt(np.pi) * np.exp(-centre * centre)
    rows = [special("erf")(centre)]
    for k in range(1, order + 1):
        rows.append(now / factorial(k))
        before, now = now, -2 * centre * now - 2 * (k - 1) * before
    nearest, radius = np.maximum(low, -high).clip(0, 30), _radius(centre, low, high)
    most = 1.24 * (2**order * factorial(order)) ** 0.5 / factorial(order + 1) * np.exp(-nearest * nearest / 2)
    return Expansion(
        np.array(rows), most * _power(radius, order + 1) + 1e-13 * _power(1 + 2 * radius, order + 1)
    )


SERIES: dict[str, Series] = {
    "exp": _exp,
    "ln": _ln,
    "reciprocal": _reciprocal,
    "sin": partial(_wave, quarters=0),
    "sine": partial(_wave, quarters=0),
    "cos": partial(_wave, quarters=1),
    "tanh": _tanh,
    "sigmoid": _sigmoid,
    "softplus": _softplus,
    "erf": _erf,
}
"""By their names in formulas and as activations."""
