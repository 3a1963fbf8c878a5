"""Threshold logic: the whole table at 12 inputs against PyTorch, and separability against HiGHS."""

from functools import partial
from itertools import permutations

import numpy as np
from scipy.optimize import linprog
from threadpoolctl import threadpool_limits

from explorer.analysis.separability import separation
from explorer.constructions.boolean import by_rows
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.targets.expressions import as_table, preset
from tests.benchmarks.timing import Row, best_times, race


@threadpool_limits.wrap(1, "blas")
def checked(scene):
    """As the window does it, on one core."""
    error_search = ErrorSearch(scene)
    while error_search.advance():
        pass
    return error_search.score.wrong


def dense_pass(network, table):
    """Float32 on both cores, in place, with its tensors made beforehand and its chunk size tuned."""
    import torch

    torch.set_num_threads(2)
    tensor = partial(torch.tensor, dtype=torch.float32)
    (w, b), (v, c) = ((tensor(group.links[0].weights), tensor(group.bias)) for group in network.groups[1:])
    points, wanted = tensor(table.points), tensor(table.values)

    def wrong(chunk):
        parts = [torch.addmm(b, part, w).ge_(0) @ v for part in points.split(chunk)]
        return (torch.cat(parts) + c).ge_(0) != wanted

    sides = [partial(wrong, chunk) for chunk in (64, 128, 256, 1024, 4096)]
    return sides[np.argmin(best_times(*sides, seconds=1))]


def separable_of_four():
    """Decides one table of each class under permuting and negating inputs, and counts it for its class."""
    bits, places = preset("AND", 4).bits, 2 ** np.arange(4)[::-1]
    moves = np.array([(bits[:, p] ^ flip) @ places for p in permutations(range(4)) for flip in bits])
    seen, count = np.zeros(2**16, bool), 0
    for number in range(2**16):
        if not seen[number]:
            column = number >> np.arange(16) & 1
            alike = np.unique(column[moves] @ 2 ** np.arange(16))
            seen[alike] = True
            count += len(alike) * separation(bits, column).separable
    return count


def by_highs(points, labels):
    rows = np.where(labels, -1, 1)[:, None] * np.column_stack([points, np.ones(len(points))])
    return linprog(np.zeros(rows.shape[1]), rows, -np.ones(len(rows)), bounds=(None, None)).success


def run():
    count = separable_of_four()
    yield Row("Separable functions of 4 inputs, by symmetry", f"{count:,}", "1,882", float(count == 1882), 1)

    random = np.random.default_rng(0)
    table = as_table(random.random(4096) < 0.5)
    network = by_rows(table)
    ours, peer = (
        partial(checked, Scene(table, table.domain, Model(network=network))),
        dense_pass(network, table),
    )
    assert not ours().any() and not peer().any()
    yield race("Checking a table of 12 inputs on 4,096 units", ours, peer, 1)
    plain = threadpool_limits.wrap(1, "blas")(lambda: network(table.points))
    yield race("The same by `network(points)`, unit by unit", plain, peer, 1)

    for job, points in (
        ("a table of 12 inputs", table.points),
        ("100,000 points", random.random((100_000, 2))),
    ):
        scores = points @ random.normal(size=points.shape[1])
        sides = [partial(side, points, scores > np.median(scores)) for side in (separation, by_highs)]
        assert sides[0]().separable
        yield race(f"Separating {job} exactly, against HiGHS in floats", *sides, 1, seconds=1, rounds=2)
