"""The array types that every layer passes around, and idioms that NumPy has no quick call for."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias
from weakref import WeakValueDictionary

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


_counted: WeakValueDictionary[int, Ints] = WeakValueDictionary()


def counting(count: int) -> Ints:
    """As `np.arange`, but read-only and shared, so that large networks of one shape hold their ids once."""
    if (numbers := _counted.get(count)) is None:
        numbers = _counted[count] = np.arange(count)
        numbers.flags.writeable = False
    return numbers


def commonest(values: NDArray[Any]) -> Any:
    """The value that most of these have, if there is one, judged by a hundred of them."""
    some = np.sort(values[np.linspace(0, len(values) - 1, min(len(values), 101)).astype(int)])
    return some[len(some) // 2]


def members(counts: Ints) -> tuple[Ints, Ints]:
    """For sets of these sizes laid end to end: the set that each member is in, and its place there."""
    whose = np.arange(len(counts)).repeat(counts)
    return whose, np.arange(len(whose)) - (counts.cumsum() - counts)[whose]


def distinct(values: ArrayLike) -> NDArray[Any]:
    """As `np.unique`, which finds integers by hashing and takes ten times as long over ascending ids."""
    ordered = np.sort(values, axis=None)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]


def find(ascending: Ints, wanted: Ints) -> tuple[Bools, Ints]:
    """Which of the wanted values are there, and the places of those."""
    places = np.searchsorted(ascending, wanted)
    there = places < len(ascending)
    there[there] = ascending[places[there]] == wanted[there]
    return there, places[there]


def distinct_columns(table: Ints) -> tuple[Ints, Ints]:
    """The different columns of a table of counts, in lexicographic order, and which of them each is."""
    examples, which = combinations([(row, int(row.max(initial=0)) + 1) for row in table])
    return table[:, examples], which.astype(int)


def combinations(columns: Sequence[tuple[Ints, int]]) -> tuple[Ints, Ints]:
    """Numbers the different rows of a table in lexicographic order: a row of each, and which each row is.

    A column comes with a bound that its counts are below. No sort is needed while the bounds are small.
    """
    which: Ints = np.zeros(len(columns[0][0]), np.int32)
    count = 1
    for column, bound in columns:
        keys = column if count == 1 else which * np.int64(bound) + column
        if not 0 < count * bound <= 8 * len(keys):
            known, which = np.unique(keys, return_inverse=True)
            count = len(known)
        else:
            present = np.zeros(count * bound, bool)
            present[keys] = True
            numbers = present.cumsum(dtype=np.int32) - 1
            which, count = numbers[keys], int(numbers[-1]) + 1
    examples = np.empty(count, int)
    examples[which] = np.arange(len(which), dtype=np.int32)
    return examples, which.astype(np.min_scalar_type(count))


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
