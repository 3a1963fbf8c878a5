"""Algebra on one convex cell of the domain, in fractions, so that terms which are equal cancel to nothing.

An expression is a polynomial in the inputs and in atoms, such as σ(2x − 1). Where a kink or a jump runs
straight across the cell, the cell is cut along it, and on each part the expression has no kink.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import TypeAlias

RationalPoint: TypeAlias = tuple[Fraction, ...]
Cell: TypeAlias = dict[RationalPoint, frozenset[object]]
"""A convex polytope of any dimension: its corners, each with the planes that it lies on.

Its boundary is not part of it.
"""
Monomial: TypeAlias = tuple[int, ...]
"""Its factors, ascending. The inputs are numbered first, and then the atoms."""

UP = 1 + 1e-9
"""Rounds a sum of sizes upwards."""
_NEAR = 1e-3
"""Atoms whose arguments differ by less are taken for one, and the difference goes into the slack."""
_MOST_DEGREE = 12


class UndecidedError(Exception):
    """Algebra cannot settle this, or has used up its budget."""


@dataclass(frozen=True)
class Expression:
    terms: dict[Monomial, Fraction]
    slack: float = 0.0
    """How far the true value may be from the terms' sum."""

    @classmethod
    def of(cls, number: Fraction | float, slack: float = 0.0) -> "Expression":
        return cls({(): Fraction(number)} if number else {}, slack)

    @property
    def constant(self) -> Fraction:
        return self.terms.get((), Fraction())

    def __add__(self, other: "Expression") -> "Expression":
        return total([self, other])

    def __sub__(self, other: "Expression") -> "Expression":
        return total([self, -other])

    def __neg__(self) -> "Expression":
        return Expression({key: -c for key, c in self.terms.items()}, self.slack)

    def scaled(self, factor: Fraction | int) -> "Expression":
        terms = {key: c * factor for key, c in self.terms.items()} if factor else {}
        return Expression(terms, self.slack and self.slack * abs(float(factor)) * UP)

    def loosened(self, slack: float) -> "Expression":
        return Expression(self.terms, (self.slack + slack) * UP)


ZERO, ONE = Expression.of(0), Expression.of(1)


def total(parts: Iterable[Expression]) -> Expression:
    terms: dict[Monomial, Fraction] = {}
    slack = 0.0
    for part in parts:
        slack += part.slack
        for key, c in part.terms.items():
            terms[key] = terms[key] + c if key in terms else c
    return Expression({key: c for key, c in terms.items() if c}, slack * UP)


@dataclass
class Atom:
    name: str
    argument: Expression
    low: float
    high: float
    plane: list[float]
    """The argument's constant and slopes, roughly, to tell unlike atoms apart quickly."""


class Algebra:
    """The operations on one cell. Cutting it keeps one part, and puts the others into `waiting`."""

    def __init__(self, cell: Cell, waiting: list[Cell], budget: float, as_typed: bool) -> None:
        """If `as_typed`, a jump is placed by the numbers that were meant, whatever their rounding."""
        self.cell, self.budget, self._waiting, self._as_typed = cell, budget, waiting, as_typed
        self._inputs = len(next(iter(cell)))
        self.jumps = False
        """Whether any step has been taken."""
        self._atoms: list[Atom] = []

    def range(self, a: Expression) -> tuple[float, float]:
        """Bounds on its true value. The affine part's are exact, and the rest's by interval arithmetic."""
        corners = self._at_corners(a)
        low, high = float(min(corners)), float(max(corners))
        size = max(-low, high)
        for key, c in a.terms.items():
            if not self._is_affine(key):
                ends = [float(c)]
                for factor in key:
                    ends = [end * other for end in (min(ends), max(ends)) for other in self._ends(factor)]
                low, high, size = low + min(ends), high + max(ends), size + max(map(abs, ends))
        if not math.isfinite(doubt := a.slack * UP + size * 1e-15 * (len(a.terms) + 2 * _MOST_DEGREE)):
            raise UndecidedError
        return low - doubt, high + doubt

    def size(self, a: Expression) -> float:
        low, high = self.range(a)
        return max(-low, high)

    def times(self, a: Expression, b: Expression) -> Expression:
        self._spend(len(a.terms) * len(b.terms))
        if max(map(len, a.terms), default=0) + max(map(len, b.terms), default=0) > _MOST_DEGREE:
            raise UndecidedError
        whole = total(
            Expression({tuple(sorted(first + second)): c * d for second, d in b.terms.items()})
            for first, c in a.terms.items()
        )
        slack = (a.slack and a.slack * self.size(b)) + (b.slack and b.slack * self.size(a))
        return whole.loosened(slack + a.slack * b.slack)

    def over(self, a: Expression, b: Expression) -> Expression:
        key = max(b.terms, default=())
        if key and not b.slack and b.terms.keys() == {(), key} and (z := self._exponent(key)):
            # (p + q·eᶻ)/(c + d·eᶻ) is a sigmoid, scaled and shifted.
            c, d = b.constant, b.terms[key]
            if c * d > 0:
                whole = Expression.of(a.terms.get(key, 0) / d)
                gate = self.sigmoid(-z - self.log(Expression.of(d / c))).scaled(1 / c)
                return whole + self.times(a - self.times(whole, b), gate)
        low, high = self.range(b)
        if high < 0:
            return -self.over(a, -b)
        if low <= 2 * _NEAR * bool(key):
            raise UndecidedError
        if not key:
            return self.times(a, Expression.of(1 / b.constant, b.slack / low**2 * UP))
        return self.times(a, self._atom("reciprocal", b, (1 / high / UP, UP / low), 4 / low**2))

    def relu(self, z: Expression) -> Expression:
        if all(map(self._is_affine, z.terms)):
            return z if self._side(z) > 0 else ZERO.loosened(z.slack)
        low, high = self.range(z)
        if low >= 0 or high <= 0:
            return z if low >= 0 else ZERO
        scale = max(abs(c) for key, c in z.terms.items() if key)
        if self._is_reversed(z):
            return z + self.relu(-z)
        return self._atom("relu", z.scaled(1 / scale), (0, high / scale * UP), 1).scaled(scale)

    def step(self, z: Expression) -> Expression:
        """1 where z ≥ 0."""
        self.jumps = True
        low, high = self.range(z)
        if low > 0 or high < 0:
            return ONE if low > 0 else ZERO
        if z.slack > self._as_typed * 1e-14 * sum(map(abs, z.terms.values())):
            raise UndecidedError
        if all(map(self._is_affine, z.terms)):
            return ONE if self._side(z) >= 0 else ZERO
        scale = max(map(abs, z.terms.values()))
        return self._atom("step", Expression(z.terms).scaled(1 / scale), (0, 1), math.inf)

    def sigmoid(self, z: Expression) -> Expression:
        return ONE - self.sigmoid(-z) if self._is_reversed(z) else self._atom("sigmoid", z, (0, 1), 0.25)

    def softplus(self, z: Expression) -> Expression:
        if self._is_reversed(z):
            return z + self.softplus(-z)
        return self._atom("softplus", z, (0, (max(self.range(z)[1], 0) + 1) * UP), 1)

    def erf(self, z: Expression) -> Expression:
        return -self.erf(-z) if self._is_reversed(z) else self._atom("erf", z, (-1, 1), 1.13)

    def sin(self, z: Expression, quarters: int = 0) -> Expression:
        """Of z plus so many quarter turns."""
        if self._is_reversed(z):
            return -self.sin(-z, -quarters)
        # The phase is cut at no round share of a turn, so that rounding cannot part equal sines.
        halves = math.floor(z.constant / math.pi + quarters / 2 + 0.4321)
        shift = Expression.of(math.pi, 1e-15).scaled(Fraction(quarters, 2) - halves)
        return self._atom("sin", z + shift, (-1, 1), 1).scaled(1 - 2 * (halves % 2))

    def exp(self, z: Expression, at_most: float = 700) -> Expression:
        """`at_most` is a limit on z that the caller knows, as for a Gaussian."""
        high = self.range(z)[1]
        most = math.exp(min(high, at_most)) * UP + 1e-300 if min(high, at_most) < 700 else math.inf
        return self._atom("exp", z, (0, most), most * (1 + 2 * _NEAR))

    def log(self, a: Expression) -> Expression:
        """Of a number, or of c + d·eᶻ, which is a softplus."""
        key, c = max(a.terms, default=()), a.constant
        if not key and c > 2 * a.slack:
            slack = 2 * a.slack / c + 1e-15 * (1 + abs(math.log(c))) * (c != 1)
            return Expression.of(math.log(c), slack)
        if a.slack or c <= 0 or a.terms.keys() != {(), key} or not (z := self._exponent(key)):
            raise UndecidedError
        return self.log(Expression.of(c)) + self.softplus(z + self.log(Expression.of(a.terms[key] / c)))

    def _atom(self, name: str, z: Expression, ends: tuple[float, float], slope: float) -> Expression:
        """`slope` bounds the function's, near z."""
        plane = [float(z.terms.get(key, 0)) for key in ((), *((axis,) for axis in range(self._inputs)))]
        corner = [1, *map(float, next(iter(self.cell)))]
        self._spend(len(self._atoms) / 4)
        for index, atom in enumerate(self._atoms, self._inputs):
            apart = sum((a - b) * x for a, b, x in zip(atom.plane, plane, corner, strict=True))
            if atom.name != name or abs(apart) > 2 * _NEAR:
                continue
            self._spend(len(z.terms))
            if (gap := self.size(atom.argument - z)) <= _NEAR * math.isfinite(slope):
                slack = gap and gap * slope * UP
                atom.low, atom.high = max(atom.low, ends[0] - 2 * slack), min(atom.high, ends[1] * UP + slack)
                return Expression({(index,): Fraction(1)}, slack)
        self._atoms.append(Atom(name, z, *ends, plane))
        return Expression({(self._inputs + len(self._atoms) - 1,): Fraction(1)})

    def _exponent(self, key: Monomial) -> Expression | None:
        atom = self._atoms[key[0] - self._inputs] if len(key) == 1 and key[0] >= self._inputs else None
        return atom.argument if atom and atom.name == "exp" else None

    def _is_reversed(self, z: Expression) -> bool:
        """True of just one of z and −z, and the same for two that are nearly equal."""
        return sum(float(c) * math.sin(hash(key) % 1009 + 1) for key, c in z.terms.items() if key) < 0

    def _is_affine(self, key: Monomial) -> bool:
        return len(key) < 2 and all(factor < self._inputs for factor in key)

    def _ends(self, factor: int) -> tuple[float, float]:
        if factor >= self._inputs:
            atom = self._atoms[factor - self._inputs]
            return atom.low, atom.high
        return float(min(p[factor] for p in self.cell)), float(max(p[factor] for p in self.cell))

    def _at_corners(self, a: Expression) -> list[Fraction]:
        """The affine part."""
        self._spend(len(a.terms) + 2 * len(self.cell))
        slopes = [(axis, a.terms[axis,]) for axis in range(self._inputs) if (axis,) in a.terms]
        return [sum((c * corner[axis] for axis, c in slopes), a.constant) for corner in self.cell]

    def _side(self, z: Expression) -> int:
        """The sign of an affine expression, once the cell has been cut to a part where it has but one."""
        values = self._at_corners(z)
        if min(values) >= 0 or max(values) <= 0:
            return (max(values) > 0) - (min(values) < 0)
        plane, heights = object(), dict(zip(self.cell, values, strict=True))
        above, below = ({p: on for p, on in self.cell.items() if heights[p] * side > 0} for side in (1, -1))
        on = {p: planes | {plane} for p, planes in self.cell.items() if not heights[p]}
        for p, q in product(above, below):
            # Two corners end an edge if no third lies on all the planes that they share.
            shared = above[p] & below[q]
            if sum(shared <= planes for planes in self.cell.values()) == 2:
                share = heights[p] / (heights[p] - heights[q])
                on[tuple(a + (b - a) * share for a, b in zip(p, q, strict=True))] = shared | {plane}
        self._spend(len(above) * len(below) / 4)
        self.cell = above | on
        self._waiting += [on, below | on]
        return 1

    def _spend(self, work: float) -> None:
        self.budget -= work
        if self.budget < 0:
            raise UndecidedError
