"""The array types that every layer passes around, and idioms that NumPy has no quick call for."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Interval: TypeAlias = tuple[float, float]
Domain: TypeAlias = tuple[Interval, ...]
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], float)
"""Its outline, which ends where it starts."""


class Function(Protocol):
    """What networks and targets have in common."""

    def __call__(self, points: ArrayLike) -> Floats:
        """Shape (n, inputs) → (n, outputs)."""

    def on_grid(self, *axes: ArrayLike) -> Floats:
        """One array of coordinates per input → shape (len(axes[0]), …, outputs)."""


def members(counts: Ints) -> tuple[Ints, Ints]:
    """For sets of these sizes laid end to end: the set that each member is in, and its place there."""
    whose = np.arange(len(counts)).repeat(counts)
    return whose, np.arange(len(whose)) - (counts.cumsum() - counts)[whose]


def distinct(values: ArrayLike) -> NDArray[Any]:
    """As `np.unique`, which finds integers by hashing and takes ten times as long over ascending ids."""
    ordered = np.sort(values, axis=None)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def distinct_columns(table: Ints) -> tuple[Ints, Ints]:
    """The different columns of a table of counts, in lexicographic order, and which of them each is."""
    key = np.zeros(table.shape[1], np.int64)
    for row in table:
        base = int(row.max(initial=0)) + 1
        if (int(key.max(initial=0)) + 1) * base >= 2**63:
            key = np.unique(key, return_inverse=True)[1]
        key = key * base + row
    keys, which = np.unique(key, return_inverse=True)
    example = np.empty(len(keys), int)
    example[which] = np.arange(len(which))
    return table[:, example], which


def even_points(count: int, inputs: int) -> Floats:
    """Points that fill the unit cube evenly, and never fall in step with a grid: shape (count, inputs).

    They are the multiples of the powers of 1/g, where gⁿ⁺¹ = g + 1. For one input, g is the golden ratio.
    """
    g = 2.0
    for _ in range(64):
        g = (1 + g) ** (1 / (inputs + 1))
    return np.outer(np.arange(1.0, count + 1), g ** -np.arange(1.0, inputs + 1)) % 1.0


def with_held(points: Floats, rest: Sequence[float]) -> Floats:
    """The points with further inputs, which are held at these values."""
    return np.hstack([points, np.tile(rest, (len(points), 1))])
