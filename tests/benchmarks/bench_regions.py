"""Exact linear regions, against regioncam, which is written in Rust.

It has no threads and no settings. It works in float32, so both sides get weights of that type, and it may
gain or lose a sliver in ten thousand polygons. On a line it merges close joints, and finds far too few. It is
not charged for handing its regions to Python.
"""

import tracemalloc
from functools import partial
from itertools import pairwise

import numpy as np
import regioncam

import explorer
from tests.benchmarks.timing import Row, best_times, race

SHAPES = [
    (2, 50, 1),
    (2, 100, 1),
    (2, 300, 1),
    (2, 32, 32, 1),
    (2, 50, 50, 1),
    (2, 128, 128, 1),
    (2, 8, 256, 1),
    (2, 256, 8, 1),
    (2, *[20] * 5, 1),
    (2, *[64] * 4, 1),
    (2, *[32] * 8, 1),
    (2, *[16] * 12, 1),
    (2, *[10] * 30, 1),
    (1, 4000, 1),
    (1, *[512] * 4, 1),
]


def random_layers(shape, seed=0):
    random = np.random.default_rng(seed)
    return [
        (
            random.normal(0, (2 / m) ** 0.5, (m, n)).astype(np.float32),
            random.normal(0, 0.3, n).astype(np.float32),
            "relu" if n > 1 else "identity",
        )
        for m, n in pairwise(shape)
    ]


def count_by_regioncam(layers):
    flat = len(layers[0][0]) == 2
    found = (regioncam.Regioncam if flat else regioncam.Regioncam1D)(1.0)
    for weights, bias, activation in layers:
        found.linear(weights, bias)
        if activation == "relu":
            found.relu()
    return found.num_faces if flat else found.num_edges


def against_regioncam(name, layers):
    domain = [(-1, 1)] * len(layers[0][0])
    ours = partial(explorer.regions, explorer.Network.from_layers(layers), domain)
    peer = partial(count_by_regioncam, layers)
    count, theirs = len(ours()), peer()
    assert len(domain) == 1 or abs(count - theirs) <= count // 10_000, (name, count, theirs)
    job = f"{count:,} regions of {name}, against regioncam" + f" (which finds {theirs:,})" * (count != theirs)
    return race(job, ours, peer, 2, seconds=0.3, rounds=5)


def shape_name(shape):
    hidden = shape[1:-1]
    return f"{shape[0]}-{hidden[0]}×{len(hidden)}-1" if len(hidden) > 2 else "-".join(map(str, shape))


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
    # Until a large block has been freed, glibc returns memory at once, and both sides pay to get it back.
    np.ones(3_000_000)
    for shape in SHAPES:
        yield against_regioncam(shape_name(shape), random_layers(shape))

    large, small = (partial(explorer.regions, tent(folds), [(0, 1)]) for folds in (20, 17))
    assert len(large()) == 1 << 20
    # Linear growth gives a ratio of 1.
    name = "1,048,576 pieces of a tent map, against 8 times an eighth as many"
    mine, eighth = best_times(large, small, seconds=1)
    yield Row(f"{name}: time", f"{mine * 1e3:,.0f} ms", f"{8e3 * eighth:,.0f} ms", 8 * eighth / mine, 0.7)
    mine, eighth = peak(large), peak(small)
    yield Row(f"{name}: memory", f"{mine / 1e6:,.0f} MB", f"{8e-6 * eighth:,.0f} MB", 8 * eighth / mine, 0.7)
