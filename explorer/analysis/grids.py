"""Small tools for choosing sample points and evaluating on them."""

from collections.abc import Iterator

import numpy as np

from explorer.analysis.walls import only_steps
from explorer.arrays import Floats, Interval
from explorer.network.evaluation import has_pyramids
from explorer.network.network import Network

_PHASES = np.random.default_rng(0).random(1 << 14)


def merged(interval: Interval, *parts: Floats) -> Floats:
    """The interval's ends and the given points between them, ascending and distinct."""
    low, high = interval
    # The parts come nearly sorted, which a merge sort makes use of.
    x = np.sort(np.concatenate([[low], *(part.ravel() for part in parts), [high]]), kind="stable")
    x = x[np.searchsorted(x, low) : np.searchsorted(x, high, side="right")]
    return x[np.concatenate([[True], x[1:] > x[:-1]])]


def divided(edges: Floats, parts: Floats) -> Floats:
    """The same cells, each cut into so many equal parts."""
    count = np.concatenate([[0], np.cumsum(parts)])
    return np.interp(np.arange(count[-1] + 1), count, edges)


def richtmyer(inputs: int) -> Floats:
    """The square roots of the first primes. The fractions of their multiples fill a cube evenly."""
    primes = [n for n in range(2, 20 * inputs) if all(n % d for d in range(2, int(n**0.5) + 1))]
    return np.sqrt(primes[:inputs]) % 1


def jittered(edges: Floats) -> Floats:
    """One random point in each cell, the same at every call. Nothing periodic can hide from them."""
    return edges[:-1] + np.diff(edges) * np.resize(_PHASES, len(edges) - 1)


def middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def slice_size(network: Network) -> int:
    """How many points of a grid to evaluate between two chances to stop."""
    # Each call passes over all the units, which must not become the larger part of the work.
    points = 1 << 14 if network.inputs == 1 else min(max(1 << 15, 3 * network.hidden_units), 1 << 19)
    if has_pyramids(network.groups, network.with_role("output")):
        return points
    # What has no fast path is paid for at every point. A unit costs about as much as 30 weights.
    cost = sum(
        link.weights.size
        for group in network.groups[2:]
        for link in group.links
        if group.role == "hidden" and isinstance(link.weights, np.ndarray)
    )
    if not all(only_steps(network, axis) for axis in range(network.inputs)):
        cost += 30 * network.hidden_units
    return max(256, min(points, 10**8 // (cost + 1)))


def strips(rows: int, row_length: int, points: int) -> Iterator[slice]:
    """The rows of a grid, in runs of about equal size."""
    runs = min(rows, -(-rows * row_length // points))
    return (slice(rows * k // runs, rows * (k + 1) // runs) for k in range(runs))


def defined(values: Floats) -> Floats:
    """Infinities as NaN, which plots leave out and arithmetic passes on without a warning."""
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, np.nan)
