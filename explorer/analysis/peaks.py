"""The highest places of a grid of one or two axes, and how to close in on them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from explorer.analysis.grids import merged
from explorer.arrays import Domain, Floats, Ints

# Each by the number of inputs.
_PEAKS = {1: 32, 2: 8}
_STEPS = {1: 17, 2: 6}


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


def close_in(evaluate: Callable[[list[Floats]], Floats], domain: Domain, brackets: Floats) -> Iterator[None]:
    """Shrink boxes around their highest points. Shape (boxes, inputs, 3): low, best so far, high."""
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
