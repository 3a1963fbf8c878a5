"""Sums of units that each change only inside a small box of the grid.

Outside its box a unit is constant along each axis. So its differences, taken along every axis in turn,
are zero but for the box and the grid's first row and column. Scattering those, and summing cumulatively
along every axis, gives the sum of all units at the cost of their boxes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import prod
from operator import iadd
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Ints
from explorer.threads import map_threaded

CHUNK = 1 << 16
"""How many numbers to work on at once, to stay in the processor's cache."""
BATCH = 1 << 18
"""Likewise for boxes, whose many steps need more to outweigh the cost of each call."""
SPARE = 10_000
"""A batch costs about as much as this many needless values."""
MOST_PARTS = 8
"""Each part of the work is summed on a grid of its own, so that threads can share them."""

Units: TypeAlias = "Ints | slice"
Pick: TypeAlias = Callable[[Floats], Floats]
"""Takes a batch from an array whose last axis runs over the units, shaped to broadcast with coordinates."""


class SampleWindow(NamedTuple):
    """Each unit's run of samples along one axis."""

    first: Ints
    size: Ints


def window(axis: Floats, low: Floats, high: Floats) -> SampleWindow:
    """From a sample below `low` to one above `high`, as far as the ascending axis reaches.

    A NaN stands for the end of the axis. An empty range gets one sample.
    """
    n, slack = len(axis), 0.01
    low, high = np.fmax(low, axis[0]), np.fmin(high, axis[-1])
    spacing = (axis[-1] - axis[0]) / max(n - 1, 1)
    # On an even axis, arithmetic is many times quicker than searching.
    if n < 16 * len(low) and np.abs(axis - axis[0] - spacing * np.arange(n)).max() < spacing * slack / 2:
        first = ((low - axis[0]) / spacing - slack).clip(0, n - 1).astype(int)
        last = ((high - axis[0]) / spacing + (1 + slack)).clip(0, n - 1).astype(int)
    else:
        first = np.maximum(axis.searchsorted(low) - 1, 0)
        last = np.minimum(axis.searchsorted(high, "right"), n - 1)
    return SampleWindow(first, np.maximum(last - first + 1, 1))


def sum_in_boxes(
    axes: Sequence[Floats],
    windows: Sequence[SampleWindow],
    heights: Floats,
    values: Callable[..., Floats],
    chosen: Ints,
) -> Floats:
    """Σₖ heights[:, k] · unitₖ over the chosen k, which ascend, on the grid, shape (sums, len(axes[0]), …).

    `values(pick, *coordinates)` gives a batch of units on their boxes, in a new array.
    """
    shape = [len(axis) for axis in axes]
    # Columns whose stride is a power of two would crowd each other out of the cache.
    padded = [*shape[:-1], shape[-1] | 1]

    def scatter(total: Floats, units: Units, box: list[int]) -> None:
        height = heights[:, units]
        # NumPy is quick only along a long last axis, so the units go last unless they are few.
        lead = int(height.shape[1] < box[-1])
        along_units = (-1, *[1] * len(box)) if lead else (*[1] * len(box), -1)

        def pick(array: NDArray[Any]) -> NDArray[Any]:
            some = array[..., units] if isinstance(units, slice) else array.take(units, axis=-1)
            return some.reshape(*array.shape[:-1], *along_units)

        coordinates, places = [], []
        for d, (axis, w, size) in enumerate(zip(axes, windows, box, strict=True)):
            offsets = np.arange(size).reshape(-1, *[1] * (len(box) - d - lead))
            samples = np.minimum(pick(w.first), len(axis) - size) + offsets
            coordinates.append(axis.take(samples))
            samples.swapaxes(0, d + lead)[0] = 0  # a box's first value holds from the edge of the grid
            places.append(samples * prod(padded[d + 1 :]))
        changes = values(pick, *coordinates)
        for d in range(len(box)):
            changes = differences(changes, d + lead)
        index = sum(places[1:], places[0]).ravel()
        for row, own in zip(total, height, strict=True):
            np.add.at(row, index, (changes * own.reshape(along_units)).ravel())

    def part(first: int) -> Floats:
        total = np.zeros((len(heights), prod(padded)))
        for units, box in batches[first::parts]:
            scatter(total, units, box)
        return total

    sizes = [w.size.take(chosen) for w in windows]
    batches = list(_batches(sizes, chosen))
    worth = int(reduce(np.multiply, sizes).sum()) // max(2 * BATCH, 2 * prod(shape))
    parts = min(MOST_PARTS, 1 << max(worth.bit_length() - 1, 0))
    total = reduce(iadd, map_threaded(part, range(parts))).reshape(-1, *padded)[..., : shape[-1]]
    for d in range(len(shape)):
        np.cumsum(total, axis=d + 1, out=total)
    return total


def differences(values: Floats, axis: int) -> Floats:
    """As np.diff with a zero prepended, in one pass over flat memory."""
    flat, step = values.ravel(), prod(values.shape[axis + 1 :])
    result = np.empty(values.shape)
    np.subtract(flat[step:], flat[:-step], out=result.ravel()[step:])
    result.swapaxes(0, axis)[0] = values.swapaxes(0, axis)[0]
    return result


def _batches(sizes: list[Ints], units: Ints) -> Iterator[tuple[Units, list[int]]]:
    """Sets of units with much the same box, and the box that holds each of theirs."""
    box, means = [int(size.max()) for size in sizes], [size.sum() / len(units) for size in sizes]
    if len(units) * (prod(box) - 1.4 * prod(means)) > SPARE:
        d = int(np.argmax(np.divide(box, means)))
        large = sizes[d] > (means[d] + box[d]) / 2
        for part in np.flatnonzero(large), np.flatnonzero(~large):
            yield from _batches([size.take(part) for size in sizes], units.take(part))
        return
    count = max(1, BATCH // prod(box))
    for start in range(0, len(units), count):
        batch = units[start : start + count]
        unbroken = batch[-1] - batch[0] < len(batch)
        yield slice(batch[0], batch[-1] + 1) if unbroken else batch, box
