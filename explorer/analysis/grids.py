"""Small tools for choosing sample points and evaluating on them."""

from collections.abc import Iterator, Sequence

import numpy as np

from explorer.arrays import Floats, Function, Interval
from explorer.network.network import Network

_PHASES = np.random.default_rng(0).random(1 << 14)
_GOLDEN = (5**0.5 - 1) / 2


def merged(interval: Interval, *parts: Floats) -> Floats:
    """The interval's ends and the given points between them, ascending and distinct."""
    low, high = interval
    # The parts come nearly sorted, which a merge sort makes use of.
    x = np.sort(np.concatenate([[low], *(part.ravel() for part in parts), [high]]), kind="stable")
    x = x[np.searchsorted(x, low) : np.searchsorted(x, high, side="right")]
    return x[np.concatenate([[True], x[1:] > x[:-1]])]


def refined(edges: Floats, widest: float) -> Floats:
    """The same cells, with each that is too wide cut into equal parts."""
    parts = np.ceil(np.diff(edges) / widest)
    count = np.concatenate([[0], np.cumsum(parts)])
    return np.interp(np.arange(count[-1] + 1), count, edges)


def staggered(edges: Floats) -> Floats:
    """One point in each cell. Over like cells they spread more evenly than chance would, for good averages."""
    return edges[:-1] + np.diff(edges) * (np.arange(1, len(edges)) * _GOLDEN % 1)


def jittered(edges: Floats) -> Floats:
    """One random point in each cell, the same at every call. Nothing periodic can hide from them."""
    return edges[:-1] + np.diff(edges) * np.resize(_PHASES, len(edges) - 1)


def middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def slice_size(network: Network) -> int:
    """How many points of a grid to evaluate between two chances to stop."""
    if network.inputs == 1:
        points = 1 << 15
    else:  # each call passes over all the units, which must not become the larger part of the work
        points = min(max(1 << 16, 5 * network.hidden_units), 1 << 19)
    # Dense links between hidden layers have no fast path, and are paid for at every point.
    dense = sum(
        link.weights.size
        for group in network.groups
        for link in group.links
        if group.role == "hidden" and link.source != network.groups[0].id and isinstance(link.weights, np.ndarray)
    )
    return max(256, min(points, 10**8 // (dense + 1)))


def strips(rows: int, row_length: int, points: int) -> Iterator[slice]:
    """The rows of a grid, in runs of about equal size."""
    runs = min(rows, -(-rows * row_length // points))
    return (slice(rows * k // runs, rows * (k + 1) // runs) for k in range(runs))


def on_slice(
    function: Function, axes: Sequence[int], coordinates: Sequence[Floats], fixed: tuple[float, ...]
) -> Floats:
    """Evaluate on a grid over `axes`, with the other inputs fixed: shape (len(coordinates[0]), …, outputs)."""
    given = dict(zip(axes, coordinates, strict=True))
    values = function.on_grid(*(given.get(i, np.array([at])) for i, at in enumerate(fixed)))
    values = np.moveaxis(values, axes, range(len(axes)))
    return values.reshape(*map(len, coordinates), -1)


def defined(values: Floats) -> Floats:
    """Infinities as NaN, which plots leave out and arithmetic passes on without a warning."""
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, np.nan)
