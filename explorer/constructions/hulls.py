"""The distance between two convex hulls, by the simplex method in whole numbers.

Minimise Σⱼ |pⱼ − qⱼ| / rangeⱼ, where p is a weighted mean of the true points and q one of the false points.
At zero, the two means are a witness that no plane divides the sets. Otherwise the dual solution is the plane
with the widest gap. Floating point only suggests which point to try next; it decides nothing.
"""

from dataclasses import dataclass
from math import gcd
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Bools, Floats

Whole: TypeAlias = NDArray[Any]
"""An array of Python's integers, which have no limit."""
SLACK = -1


@dataclass(frozen=True)
class Witness:
    """True rows and false rows, each with a whole multiplier, that have the same weighted mean."""

    true: dict[int, int]
    false: dict[int, int]

    @classmethod
    def of(cls, multipliers: dict[int, int], labels: Bools) -> "Witness":
        common, rows = gcd(*multipliers.values()), sorted(row for row, m in multipliers.items() if m)
        return cls(*({r: multipliers[r] // common for r in rows if labels[r] == side} for side in (1, 0)))


def whole(points: Floats) -> tuple[Whole, int]:
    """Integers, and the power of two that divides them to give the points exactly."""
    fractions, exponents = np.frexp(points)
    digits = np.ldexp(fractions, 53).astype(np.int64)
    zeros = np.maximum(np.frexp(digits & -digits)[1] - 1, 0)
    exponents = np.where(digits == 0, 0, exponents - 53 + zeros)
    least = int(exponents.min(initial=0))
    return (digits >> zeros).astype(object) << (exponents - least).astype(object), 2**-least


def widest_gap(points: Floats, exact: Whole, labels: Bools) -> Whole | Witness:
    """Weights that score every true point above every false one, or a witness that none do.

    `exact` is `whole(points)`. Both labels must occur.
    """
    varying = np.flatnonzero(np.ptp(points, axis=0))
    weights, points, exact = np.zeros(points.shape[1], object), points[:, varying], exact[:, varying]
    n, each = len(varying), np.arange(len(varying))
    ranges = exact[points.argmax(axis=0), each] - exact[points.argmin(axis=0), each]
    rough = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    true, false = np.flatnonzero(labels), np.flatnonzero(~labels)

    def column(row: int) -> Whole:
        return np.array([*exact[row], 1, 0] if labels[row] else [*-exact[row], 0, 1], object)

    def slack(j: int, sign: int) -> Whole:
        return np.array([sign * ranges[j] * (k == j) for k in range(n + 2)], object)

    def worst(scores: Floats | Whole, dual: Whole) -> int | None:
        rows = int(true[scores[true].argmax()]), int(false[scores[false].argmin()])
        gain, row = max((dual @ column(row), row) for row in rows)
        return row if gain > 0 else None

    basis = _Basis(n + 2)
    basis.enter(int(true[0]), column(true[0]), n)
    basis.enter(int(false[0]), column(false[0]), n + 1)
    for j in range(n):
        basis.enter(SLACK, slack(j, 1 if basis.table[j, 0] >= 0 else -1), j)
    while True:
        costs = basis.table[basis.members == SLACK].sum(axis=0)
        distance, dual = costs[0], costs[1:]
        if not distance:
            shares = zip(basis.members.tolist(), basis.table[:, 0], strict=True)
            return Witness.of({row: share for row, share in shares if row != SLACK}, labels)
        pull = dual[:n] * ranges
        j = int(abs(pull).argmax())
        if abs(pull[j]) > basis.divisor:
            basis.enter(SLACK, slack(j, 1 if pull[j] > 0 else -1))
            continue
        row = worst(rough @ (pull / basis.divisor).astype(float), dual)
        if row is None and (row := worst(exact @ dual[:n], dual)) is None:
            weights[varying] = -dual[:n] // gcd(*dual[:n])
            return weights
        basis.enter(row, column(row))


class _Basis:
    """`table / divisor` is the basic solution beside the basis's inverse. Divisions are exact (Bareiss)."""

    def __init__(self, size: int) -> None:
        self.table = np.column_stack([[0] * (size - 2) + [1, 1], np.eye(size, dtype=int)]).astype(object)
        self.divisor = 1
        self.members = np.full(size, SLACK)

    def enter(self, member: int, column: Whole, place: int | None = None) -> None:
        table, rates = self.table, self.table[:, 1:] @ column
        if place is None:
            # Ties in the ratio test are broken along the rest of the row, so no basis can come back.
            place, *others = np.flatnonzero(rates > 0).tolist()
            for other in others:
                pairs = zip(table[other], table[place], strict=True)
                if next(filter(None, (a * rates[place] - b * rates[other] for a, b in pairs))) < 0:
                    place = other
        self.table = (table * rates[place] - np.outer(rates, table[place])) // self.divisor
        self.table[place] = table[place]
        if rates[place] < 0:
            self.table = -self.table
        self.divisor, self.members[place] = abs(rates[place]), member
