"""The highest places of a grid of one or two axes, how to close in on them, and a target's spikes."""

from collections.abc import Callable, Generator, Sequence

import numpy as np

from explorer.analysis.grids import merged
from explorer.arrays import Domain, Floats, Ints
from explorer.targets.target import Continuum

# Each by the number of inputs.
_PEAKS = {1: 32, 2: 8}
_STEPS = {1: 17, 2: 6}

_BOXES, _SPIKES, _MOST_INPUTS = 4096, 48, 12


def peaks(values: Floats, axes: Sequence[Floats], first_row: int) -> Floats:
    """The highest local maxima of a strip. Shape (peaks, inputs, 4): height, and a bracket low, at, high."""
    values = values[..., 0] if values.shape[-1] == 1 else values.max(axis=-1)
    rows = values.reshape(len(values), -1)
    columns = rows.argmax(axis=1)
    ridge = np.concatenate([[-1], rows[np.arange(len(rows)), columns], [-1]])
    tops = np.flatnonzero((ridge[1:-1] >= ridge[:-2]) & (ridge[1:-1] > ridge[2:]))
    tops = tops[highest(ridge[tops + 1], _PEAKS[len(axes)])]
    brackets = [
        np.column_stack([ridge[tops + 1], x[np.add.outer(index, [-2, 0, 2]).clip(0, len(x) - 1)]])
        for x, index in zip(axes, (tops + first_row, columns[tops]), strict=False)
    ]
    return np.stack(brackets, axis=1)


def best_of(found: list[Floats]) -> Floats:
    """The brackets of the highest peaks of all strips."""
    every = np.concatenate(found)
    return every[highest(every[:, 0, 0], _PEAKS[every.shape[1]]), :, 1:]


def highest(values: Floats, count: int) -> Ints:
    return np.argpartition(-values, min(count, len(values)) - 1)[:count]


def close_in(
    evaluate: Callable[[list[Floats]], Floats], domain: Domain, brackets: Floats
) -> Generator[None, None, Floats]:
    """The highest point in each box, by shrinking it. Shape (boxes, inputs, 3): low, best so far, high."""
    inputs = len(domain)
    steps = np.linspace(0, 1, _STEPS[inputs])
    for _ in range(5):
        yield None
        low, at, high = (brackets[..., k, None] for k in range(3))
        x = np.concatenate([low + (at - low) * steps[:-1], at + (high - at) * steps], axis=-1)
        # All the boxes share one grid, since a grid is what a network evaluates quickly.
        axes = [merged(interval, x[:, axis]) for axis, interval in enumerate(domain)]
        errors = evaluate(axes).max(axis=-1)
        index = [np.searchsorted(axes[k], x[:, k]).clip(0, len(axes[k]) - 1) for k in range(inputs)]
        boxes = errors[index[0]] if inputs == 1 else errors[index[0][:, :, None], index[1][:, None, :]]
        best = np.stack(np.unravel_index(boxes.reshape(len(x), -1).argmax(axis=1), boxes.shape[1:]), axis=1)
        brackets = np.take_along_axis(x, (best[..., None] + [-1, 0, 1]).clip(0, x.shape[-1] - 1), axis=-1)
    return brackets[..., 1]


@np.errstate(all="ignore")
def spikes(target: Continuum, domain: Domain) -> Floats:
    """Points on the target's spikes and jumps, however narrow: shape (n, inputs).

    No sample need fall on one, since interval arithmetic bounds a whole box. The range on a box that holds
    one survives as the box is halved, where that of a smooth slope is soon gone.
    """
    inputs = len(domain)
    if inputs > _MOST_INPUTS:
        return np.empty((0, inputs))

    def spread(low: Floats, size: Floats) -> Floats:
        least, most = target.bounds(low, low + size)
        return np.nan_to_num(most - least).max(axis=1)

    start, end = np.array(domain, float).T
    side = round(_BOXES ** (1 / inputs))
    size = (end - start) / side
    low = start + size * np.indices([side] * inputs).reshape(inputs, -1).T
    first = spread(low, size)
    chosen = highest(first, _BOXES if inputs == 1 else _SPIKES)
    low, first, found = low[chosen], first[chosen], [np.empty((0, inputs))]
    for level in range(32):
        whole = low + size / 2
        for axis in range(inputs):
            size[axis] /= 2
            halves = np.stack([low, low + size * (np.arange(inputs) == axis)])
            spreads = spread(halves.reshape(-1, inputs), size).reshape(2, -1)
            low, kept = halves[spreads.argmax(axis=0), np.arange(len(low))], spreads.max(axis=0) > first / 3
        if level >= 3:
            found.append(whole[~kept])
        if not len(low := low[kept]):
            break
        first = first[kept]
    return np.concatenate([*found, low]).clip(start, end)
