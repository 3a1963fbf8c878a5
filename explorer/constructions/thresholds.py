"""One threshold unit for labelled points, in small whole numbers, or a small witness that there is none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Bools, Floats
from explorer.constructions.hulls import Whole, Witness, whole, widest_gap
from explorer.network.network import Network
from explorer.targets.truth import MOST_INPUTS

GLANCE = 32
"""How many rows of each class are searched for a witness before the simplex method starts."""
TRIES = 8
"""How many exact solutions are tried for one that floating point evaluates rightly too."""


def unit(weights: ArrayLike, threshold: float) -> Network:
    """Gives 1 where weights · x ≥ threshold, and 0 elsewhere."""
    return Network.from_layers([(np.reshape(weights, (-1, 1)), [0.0 - threshold], "step")])


@dataclass(frozen=True)
class Plane:
    weights: tuple[int, ...]
    threshold: int

    @property
    def network(self) -> Network:
        # Numbers too long for floating point are scaled down together.
        scale = 2 ** max(max(map(int.bit_length, (*self.weights, self.threshold))) - 512, 0)
        return unit([weight / scale for weight in self.weights], self.threshold / scale)

    def survives_rounding(self, points: Floats, labels: Bools) -> bool:
        return np.array_equal(self.network(points)[:, 0], labels)


def divide(points: Floats, labels: Bools) -> Plane | Witness:
    """Finds a dividing plane or a witness.

    Either answer has been checked against the points in whole numbers.
    """
    if labels.all() or not labels.any():
        return Plane((0,) * points.shape[1], int(not labels.all()))
    found: Whole | Witness | None = _crossing_pairs(points, labels, GLANCE)
    if found is None:
        exact, scale = whole(points)
        found = widest_gap(points, exact, labels)
        if isinstance(found, Witness) and sum(found.true.values()) > 2:
            found = _crossing_pairs(points, labels, len(points)) or found
    if isinstance(found, Witness):
        _check(found, points, labels)
        return found
    planes = _roundings(found, exact, scale, labels)
    first = next(planes)
    if first.survives_rounding(points, labels):
        return first
    return next((plane for plane in islice(planes, TRIES) if plane.survives_rounding(points, labels)), first)


def _crossing_pairs(points: Floats, labels: Bools, most: int) -> Witness | None:
    """Among a cube's corners, two true rows with the same sum as two false rows: the smallest witness."""
    high = points == points.max(axis=0)
    corners = (high | (points == points.min(axis=0))).all()
    if not corners or points.shape[1] > MOST_INPUTS or len(points) > 2**MOST_INPUTS:
        return None
    codes = high @ 3 ** np.arange(points.shape[1])[::-1]  # In base 3, two rows add with no carry.
    sides = [np.flatnonzero(side)[:most] for side in (labels, ~labels)]
    sums = [np.add.outer(codes[rows], codes[rows]).ravel() for rows in sides]
    shared = np.isin(sums[0], sums[1], kind="table")
    if not shared.any():
        return None
    total, chosen = sums[0][shared.argmax()], Counter[int]()
    for rows, pairs in zip(sides, sums, strict=True):
        chosen.update(rows[list(divmod((pairs == total).argmax(), len(rows)))].tolist())
    return Witness.of(chosen, labels)


def _check(witness: Witness, points: Floats, labels: Bools) -> None:
    true, false = witness.true, witness.false
    multipliers = np.array([*true.values(), *(-m for m in false.values())], object)
    rows = [*true, *false]
    sound = true and min((true | false).values()) > 0 and np.array_equal(multipliers > 0, labels[rows])
    if not sound or multipliers.sum() or (multipliers @ whole(points[rows])[0]).any():
        raise ArithmeticError("A witness failed its check.")


def _roundings(direction: Whole, exact: Whole, scale: int, labels: Bools) -> Iterator[Plane]:
    """The direction rounded ever more finely, wherever a whole threshold then divides all the points."""
    top, close = abs(direction).max(), [int(labels.argmax()), int(labels.argmin())]

    def threshold(weights: Whole, rows: Sequence[int] | slice) -> int | None:
        scores, true = exact[rows] @ weights, labels[rows]
        low, high = scores[~true].max(), scores[true].min()
        middle = (low + high + scale) // (2 * scale)
        if low < middle * scale <= high:
            return middle
        if isinstance(rows, slice):
            # The rows that spoilt this rounding are likely to spoil the next, and are quick to try first.
            close.extend(int(at.argmax()) for at in ((scores == low) & ~true, (scores == high) & true))
        return None

    for size in merge(_sizes(), [top]):
        weights = (2 * size * direction + top) // (2 * top)
        if threshold(weights, close) is not None and (found := threshold(weights, slice(None))) is not None:
            yield Plane(tuple(weights), found)


def _sizes() -> Iterator[int]:
    size = 1
    while True:
        yield size
        size += 1 + size // (32 if size < 2**16 else 2)
