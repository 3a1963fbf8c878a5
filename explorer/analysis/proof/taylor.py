"""Taylor models: on each box, a function is a polynomial to within some slack.

The polynomial's variables run from −1 to 1 across the box, so no term is larger than its coefficient. Terms
that cancel do so before any size is taken, and the slack shrinks as a high power of the box.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.analysis.proof.strips import frame
from explorer.arrays import Floats, Ints
from explorer.enclosures import Bounds
from explorer.network.envelopes import EPS, TINY

Terms: TypeAlias = tuple[tuple[int, ...], ...]
"""Monomials by their exponents, in order of degree. The first is the constant."""

ROUNDING = 128 * EPS
"""Covers the rounding of one operation on polynomials, as a share of the sizes of all that it adds up."""
_UP = 1 + 1e-12
"""Rounds a sum of sizes upwards."""


def _ordered(terms: set[tuple[int, ...]]) -> Terms:
    return tuple(sorted(terms, key=lambda term: (sum(term), term[::-1])))


@cache
def monomials(inputs: int, order: int) -> Terms:
    """All of them up to this degree. After the constant come the inputs, in order."""
    return _ordered({term for term in product(range(order + 1), repeat=inputs) if sum(term) <= order})


@cache
def _tables(terms: Terms) -> tuple[Floats, Floats]:
    """Matrices that add up the terms of each degree, and that share each term among the inputs in it."""
    powers = np.array(terms).T
    degrees = powers.sum(axis=0)
    return np.equal.outer(np.arange(degrees[-1] + 1), degrees) * 1.0, powers / degrees.clip(1)


@cache
def _union(*parts: Terms) -> tuple[Terms, list[Ints]]:
    """All the terms, and where those of each part go."""
    terms = _ordered({term for part in parts for term in part})
    place = {term: k for k, term in enumerate(terms)}
    return terms, [np.array([place[term] for term in part], int) for part in parts]


@cache
def _products(first: Terms, second: Terms, order: int) -> tuple[Terms, list[Ints]]:
    """The terms of a product, and for each of `first`, where its products with those of `second` go."""
    rows = (
        tuple(tuple(map(sum, zip(a, b, strict=True))) for b in second if sum(a) + sum(b) <= order)
        for a in first
        if sum(a) <= order
    )
    return _union(*rows)


def _along(matrix: Floats, stack: Floats) -> Floats:
    return (matrix @ stack.reshape(len(stack), prod(stack.shape[1:]))).reshape(len(matrix), *stack.shape[1:])


class Polynomial:
    """Many polynomials with the same terms. `coefficients` has a row for each term."""

    def __init__(self, terms: Terms, coefficients: Floats) -> None:
        self.terms, self.coefficients = terms, coefficients

    @cached_property
    def sizes(self) -> Floats:
        return np.abs(self.coefficients)

    @cached_property
    def by_degree(self) -> Floats:
        """The total size of the terms of each degree."""
        return _along(_tables(self.terms)[0], self.sizes)

    @cached_property
    def reach(self) -> Floats:
        """How far it can be from its constant."""
        reach: Floats = self.by_degree[1:].sum(axis=0) * _UP
        return reach

    @property
    def size(self) -> Floats:
        size: Floats = self.sizes[0] + self.reach
        return size

    def by_input(self, first: int = 0) -> Floats:
        """The sizes of the terms from the `first` on, each shared among its inputs."""
        return _along(_tables(self.terms)[1][:, first:], self.sizes[first:])

    def times(self, other: "Polynomial", order: int) -> tuple["Polynomial", Floats]:
        """The product up to this degree, and a bound on what is dropped or rounded."""
        few, many = sorted((self, other), key=lambda each: len(each.terms))
        terms, places = _products(few.terms, many.terms, order)
        shape = np.broadcast_shapes(few.coefficients.shape[1:], many.coefficients.shape[1:])
        found = np.zeros((len(terms), *shape))
        for factor, rows in zip(few.coefficients, places, strict=False):
            found[rows] += factor * many.coefficients[: len(rows)]
        lost = ROUNDING * few.size * many.size
        for degree, size in enumerate(few.by_degree):
            if len(beyond := many.by_degree[max(order + 1 - degree, 0) :]):
                lost += size * beyond.sum(axis=0)
        return Polynomial(terms, found), lost


class TaylorModel(NamedTuple):
    """The function is within the total `slack` of the polynomial, and also between `low` and `high`."""

    polynomial: Polynomial
    slack: Floats
    """A row for each input, for the part that is thought to be due to it. Only the total is proven."""
    low: Floats
    high: Floats

    @classmethod
    def of(cls, polynomial: Polynomial, slack: Floats, bounds: Bounds | None = None) -> "TaylorModel":
        """Given `bounds`, it takes them for the model wherever they say more than the polynomial."""
        slack = slack * _UP + TINY
        total, value = slack.sum(axis=0), polynomial.coefficients[0]
        reach = (polynomial.reach + total) * _UP + 2 * EPS * np.abs(value)
        least, most = bounds or (-np.inf, np.inf)
        low, high = np.fmax(value - reach, least), np.fmin(value + reach, most)
        middle, half = frame(low, high)
        if (flat := ~(total <= half) | ~np.isfinite(reach)).any():
            known = np.isfinite(half)
            coefficients = np.where(flat, 0, polynomial.coefficients)
            coefficients[0] = np.where(flat, np.where(known, middle, 0), value)
            even = shares(np.nan_to_num(slack, nan=1, posinf=1))
            slack = np.where(flat, np.where(known, half * _UP, np.inf) * even, slack)
            polynomial = Polynomial(polynomial.terms, coefficients)
        return cls(polynomial, slack, low, high)

    @classmethod
    def flat(cls, bounds: Bounds, inputs: int) -> "TaylorModel":
        middle, half = frame(*bounds)
        slack = np.broadcast_to(half * _UP / inputs, (inputs, *half.shape))
        return cls(Polynomial(monomials(inputs, 0), middle[None]), slack, *bounds)

    @classmethod
    def input(cls, axis: int, low: Floats, high: Floats) -> "TaylorModel":
        """One input, on boxes whose corners have a row for each."""
        constant, *linear = monomials(len(low), 1)
        polynomial = Polynomial((constant, linear[axis]), np.array(frame(low[axis], high[axis])))
        return cls(polynomial, np.zeros(low.shape), low[axis], high[axis])

    @property
    def value(self) -> Floats:
        value: Floats = self.polynomial.coefficients[0]
        return value

    @property
    def spread(self) -> Floats:
        """How much it varies with each input."""
        return self.polynomial.by_input() + self.slack

    def times(self, other: "TaylorModel", order: int, bounds: Bounds | None = None) -> "TaylorModel":
        polynomial, lost = self.polynomial.times(other.polynomial, order)
        slack = (
            self.slack * (other.polynomial.size + other.slack.sum(axis=0))
            + other.slack * self.polynomial.size
        )
        blame = shares(self.spread * other.polynomial.reach + other.spread * self.polynomial.reach)
        return TaylorModel.of(polynomial, slack + lost * blame, bounds)


def shares(parts: Floats) -> Floats:
    """Each row's share of the total. They are all above zero, and add up to 1."""
    parts = np.fmin(parts, 1e100) + 1e-100
    found: Floats = parts / parts.sum(axis=0)
    return found


def combination(
    parts: Sequence[TaylorModel],
    factors: Sequence[Floats | float],
    constant: Floats | float = 0.0,
    slack: Floats | float = 0.0,
    bounds: Bounds | None = None,
) -> TaylorModel:
    """constant + Σ factor·part, with some more slack."""
    terms, places = _union(*(part.polynomial.terms for part in parts))
    shape = np.broadcast_shapes(*(part.value.shape for part in parts))
    found, size = np.zeros((len(terms), *shape)), np.abs(constant)
    found[0] = constant
    for part, factor, rows in zip(parts, factors, places, strict=True):
        found[rows] += factor * part.polynomial.coefficients
        size = size + np.abs(factor) * part.polynomial.size
        # A branch that is not taken may be unbounded.
        slack = slack + np.where(factor == 0, 0, np.abs(factor) * part.slack)
    return TaylorModel.of(Polynomial(terms, found), slack + (len(parts) + 2) * EPS * size, bounds)


def stacked(parts: Sequence[TaylorModel]) -> TaylorModel:
    """One model with a last axis that runs over these."""
    terms, places = _union(*(part.polynomial.terms for part in parts))
    found = np.zeros((len(terms), *parts[0].value.shape, len(parts)))
    for k, (part, rows) in enumerate(zip(parts, places, strict=True)):
        found[rows, ..., k] = part.polynomial.coefficients
    slack, low, high = (
        np.stack(each, axis=-1) for each in zip(*((a.slack, a.low, a.high) for a in parts), strict=True)
    )
    return TaylorModel(Polynomial(terms, found), slack, low, high)


class Expansion(NamedTuple):
    """A function of z near a point c: it is within `rest` of Σ coefficients[k]·(z − c)ᵏ."""

    coefficients: Floats
    rest: Floats

    def steepest(self, radius: Floats) -> Floats:
        """A bound on the polynomial's slope, within this distance of c."""
        slope = np.zeros_like(radius)
        for k in range(len(self.coefficients) - 1, 0, -1):
            slope *= radius
            slope += k * np.abs(self.coefficients[k])
        return slope * _UP


def composition(
    expansion: Expansion, z: TaylorModel, order: int, bounds: Bounds | None = None
) -> TaylorModel:
    """A function of z, from its expansion about z's constant term, by Horner's rule."""
    offset = Polynomial(z.polynomial.terms, z.polynomial.coefficients.copy())
    offset.coefficients[0] = 0
    radius = offset.reach + z.slack.sum(axis=0)
    *lower, top = expansion.coefficients
    found, lost = Polynomial(z.polynomial.terms[:1], top[None]), np.zeros_like(top)
    for k, coefficient in reversed(list(enumerate(lower))):
        # It will be multiplied k more times, so higher terms would be dropped then.
        found, dropped = found.times(offset, max(order - k, 1))
        found.coefficients[0] = coefficient
        lost = lost * offset.reach + dropped
    slope = expansion.steepest(radius)
    own = expansion.rest + lost + ROUNDING * (np.abs(found.coefficients[0]) + slope * radius)
    return TaylorModel.of(found, slope * z.slack + own * shares(z.spread), bounds)
