"""Exact linear regions, against a clipper that takes one polygon at a time."""

import tracemalloc
from functools import partial
from itertools import pairwise

import numpy as np

import explorer
from tests.benchmarks.timing import Row, best_times, race

SQUARE = [(-1, 1), (-1, 1)]


def halves(polygon, z):
    above, below = [], []
    for (p, a), (q, b) in pairwise(zip([*polygon, polygon[0]], [*z, z[0]], strict=True)):
        (above if a > 0 else below).append(p)
        if (a > 0) != (b > 0):
            t = a / (a - b)
            crossing = (p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1]), 1.0)
            above.append(crossing)
            below.append(crossing)
    return above, below


def clipped(layers):
    """Each polygon is tested against a whole layer in one product, and cut by the first unit to cross it."""
    cells = [([(-1.0, -1.0, 1.0), (1.0, -1.0, 1.0), (1.0, 1.0, 1.0), (-1.0, 1.0, 1.0)], np.eye(3, 2))]
    for weights, bias, activation in layers:
        parts = []
        for polygon, before in cells:
            sums = before @ weights
            sums[2] += bias
            if activation == "identity":
                parts.append((polygon, sums))
                continue
            stack = [polygon]
            while stack:
                polygon = stack.pop()
                z = np.array(polygon) @ sums
                on = z.max(axis=0) > 1e-11
                crossing = on & (z.min(axis=0) < -1e-11)
                if crossing[unit := crossing.argmax()]:
                    stack += halves(polygon, z[:, unit].tolist())
                else:
                    parts.append((polygon, sums * on))
        cells = parts
    return cells


def tent(folds):
    first = ([[1, 1]], [0, -0.5], "relu")
    fold = ([[2, 2], [-4, -4]], [0, -0.5], "relu")
    return explorer.Network.from_layers([first, *[fold] * (folds - 1), ([[2], [-4]], [0], "identity")])


def peak(work):
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def run():
    for shape in ((2, 100, 1), (2, 50, 50, 1), (2, 64, 64, 64, 64, 1)):
        random = np.random.default_rng(0)
        layers = [
            (
                random.normal(0, (2 / m) ** 0.5, (m, n)),
                random.normal(0, 0.3, n),
                "relu" if n > 1 else "identity",
            )
            for m, n in pairwise(shape)
        ]
        ours = partial(explorer.regions, explorer.Network.from_layers(layers), SQUARE)
        count = len(ours())
        assert count == len(clipped(layers))
        name = f"{count:,} regions of {'-'.join(map(str, shape))}, against one polygon at a time"
        yield race(name, ours, partial(clipped, layers), 5, seconds=1)

    large, small = (partial(explorer.regions, tent(folds), [(0, 1)]) for folds in (20, 17))
    assert len(large()) == 1 << 20
    # Linear growth gives a ratio of 1.
    name = "1,048,576 pieces of a tent map, against 8 times an eighth as many"
    mine, eighth = best_times(large, small, seconds=1)
    yield Row(f"{name}: time", f"{mine * 1e3:,.0f} ms", f"{8e3 * eighth:,.0f} ms", 8 * eighth / mine, 0.7)
    mine, eighth = peak(large), peak(small)
    yield Row(f"{name}: memory", f"{mine / 1e6:,.0f} MB", f"{8e-6 * eighth:,.0f} MB", 8 * eighth / mine, 0.7)
