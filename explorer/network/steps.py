"""Reads steps from weights: the units whose sum varies with one input alone, and where each one turns."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints, combinations, distinct
from explorer.network.groups import Group, Link, Matrix, as_sparse
from explorer.threads import map_threaded, slices

CHUNK = 1 << 16
"""How many units to work on at once, to stay in the processor's cache."""
MANY_UNITS = 5000
"""From this many in a group, it pays to read only one of those that are equal."""
MOST_DENSE = 16
"""The most inputs that a dense layer may have, for its weights to be searched for steps."""
IRREGULAR = -1
"""In place of an axis, for a unit that is no step."""


class AxisSteps(NamedTuple):
    """Units read as activation(w·x + b), with x along each unit's own axis. A constant has axis 1."""

    axis: Ints
    w: Floats
    b: Floats

    @property
    @np.errstate(all="ignore")
    def walls(self) -> Floats:
        """Where each sum is zero, or NaN for a constant and for a unit that is no step."""
        walls = self.b / self.w
        np.negative(walls, out=walls)
        walls[np.isinf(walls) | (self.axis == IRREGULAR)] = np.nan
        return walls


def read_steps(weights: Matrix, bias: Floats, inputs: Sequence[int]) -> AxisSteps:
    """Reads the units that the inputs feed by these weights. The `inputs` are axes 0, 1 and so on."""
    w = _row(weights, inputs[0])
    axis = np.subtract(1, w != 0, dtype=np.int8)
    for k, index in enumerate(inputs[1:], 1):
        slope = _row(weights, index)
        sloped = slope != 0
        crossed = sloped & ((w != 0) | (axis == IRREGULAR))
        if k > 1:
            axis[sloped] = k
        axis[crossed] = IRREGULAR
        w = w + slope
    return AxisSteps(axis, w, bias)


class DistinctUnits(NamedTuple):
    """A group with one of each set of equal units, as the steps of towers that share a wall are."""

    group: Group
    """Its units are in the order of their sources, their weights and their walls. Their ids mean nothing."""
    which: Ints
    """For each unit of the whole group, the place of its equal here."""


_distinct: WeakKeyDictionary[Group, DistinctUnits | None] = WeakKeyDictionary()
_examples: deque[tuple[ref[Ints], Ints]] = deque(maxlen=4)
"""The latest `which`es, each with a unit of every set. A drag changes the units, but not which are equal."""


def distinct_units(group: Group) -> DistinctUnits | None:
    """None unless every unit has at most one link. Also None for many units that mostly differ."""
    if group not in _distinct:
        _distinct[group] = _find_distinct(group) if len(group.links) == 1 and group.size else None
    return _distinct[group]


def _find_distinct(group: Group) -> DistinctUnits | None:
    link, chunks = group.links[0], slices(group.size, CHUNK)
    if link.values.size > MOST_DENSE * group.size:
        return None
    feed = as_sparse(link.weights)
    if any(np.diff(feed.indptr[part.start : part.stop + 1]).max() > 1 for part in chunks) or not feed.nnz:
        return None

    def traits(units: slice | Ints) -> list[NDArray[Any]]:
        """Their sources, weights and biases."""
        if feed.nnz == group.size:
            return [feed.indices[units], feed.data[units], group.bias[units]]
        first = feed.indptr[:-1][units]
        linked = feed.indptr[1:][units] > first
        return [
            *(own.take(first, mode="clip") * linked for own in (feed.indices, feed.data)),
            group.bias[units],
        ]

    def still_fits(which: Ints, examples: Ints) -> bool:
        shared = traits(examples)

        def fits(part: slice) -> bool:
            places = which[part].astype(np.intp)
            return all(np.array_equal(a.take(places), b) for a, b in zip(shared, traits(part), strict=True))

        ordered = np.array_equal(_numbered(shared)[1], np.arange(len(examples)))
        return ordered and fits(chunks[0]) and all(map_threaded(fits, chunks[1:]))

    def result(which: Ints, examples: Ints) -> DistinctUnits:
        links = (Link(link.source, feed[:, examples]),)
        few = replace(group, neurons=np.arange(len(examples)), bias=group.bias[examples], links=links)
        return DistinctUnits(few, which)

    for known, examples in _examples.copy():
        if (which := known()) is not None and len(which) == group.size and still_fits(which, examples):
            return result(which, examples)

    if len(chunks) > 1 and 2 * len(distinct(group.bias[chunks[0]])) > chunks[0].stop:
        return None
    # Each chunk is numbered by itself, and then the chunks' examples together.
    found = map_threaded(lambda part: _numbered(traits(part)), chunks)
    some = np.concatenate([part.start + own for part, (own, _) in zip(chunks, found, strict=True)])
    chosen, numbers = _numbered(traits(some))
    each = np.split(numbers, np.cumsum([len(own) for own, _ in found]))
    which = np.concatenate([own.take(places) for own, (_, places) in zip(each, found, strict=False)])
    _examples.append((ref(which), some[chosen]))
    return result(which, some[chosen])


def _numbered(traits: list[NDArray[Any]]) -> tuple[Ints, Ints]:
    """Sorts units by their traits: gives a unit for each different set of them, and which set each has."""
    sources, weights, biases = traits
    # As the biases of rising steps fall, their walls move from left to right.
    columns = [(distinct(own), own) for own in (sources, weights, -biases)]
    return combinations([(known.searchsorted(own), len(known)) for known, own in columns])


def _row(weights: Matrix, index: int) -> Floats:
    if isinstance(weights, np.ndarray):
        return weights[index]
    return weights.T @ np.eye(1, weights.shape[0], index)[0]  # quicker than SciPy's indexing
