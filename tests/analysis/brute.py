"""The error by brute force, with no knowledge of the search: dense grids, laid out by the cells alone."""

import numpy as np


def errors(network, target, axes):
    return np.abs(network.on_grid(*axes) - target.on_grid(*axes))


def across(edges, even, close):
    """In every cell: `even` equal steps, and `close` points that crowd towards each of its edges."""
    near = np.geomspace(3e-4, 0.3, close)
    parts = np.concatenate([np.arange(even) / even, near, 1 - near, [1e-7, 1 - 1e-7]])
    return np.append(edges[:-1, None] + np.diff(edges)[:, None] * np.sort(parts), edges[-1])


def worst(network, target, domain, count=1):
    """Sweep all the cells, then comb through the worst few and their neighbours."""
    flat = len(domain) == 1
    edges = [np.linspace(*interval, count + 1) for interval in domain]
    axes = [across(e, max(2, (200_000 if flat else 600) // count), 6 if flat else 2) for e in edges]
    sweep = errors(network, target, axes).max(axis=-1)
    found, each = sweep.max(), (len(axes[0]) - 1) // count
    cells = sweep[(slice(-1),) * len(domain)].reshape([count, each] * len(domain))
    cells = cells.max(axis=(1,) if flat else (1, 3))
    for index in np.argsort(cells, axis=None)[-6:]:
        cell = np.unravel_index(index, cells.shape)
        around = [e[max(k - 1, 0) : k + 3] for e, k in zip(edges, cell, strict=True)]
        fine = [across(e, 2000, 500) if flat else across(e, 30, 25) for e in around]
        found = max(found, errors(network, target, fine).max())
    return found


def averages(network, target, domain, count=1):
    """The RMS and the mean absolute error, by the midpoint rule on steps that shrink towards the walls."""
    edges = [np.linspace(*interval, count + 1) for interval in domain]
    if len(domain) == 2:
        cuts = [across(e, max(4, 400 // count), 10) for e in edges]
    else:
        # A few cells can hold most of the error, so the worst get many more points.
        x = across(edges[0], max(6, 50_000 // count), 10)
        cells = np.argsort(errors(network, target, [x[:-1]]).reshape(count, -1).max(axis=1))[-200:]
        cuts = [np.unique(np.concatenate([x, *(across(edges[0][k : k + 2], 500, 100) for k in cells)]))]
    first = errors(network, target, [(x[:-1] + x[1:]) / 2 for x in cuts])
    second = first**2
    for x in cuts:
        first, second = (np.tensordot(np.diff(x) / np.ptp(x), e, 1) for e in (first, second))
    return np.sqrt(second.mean()), first.mean()


def averages_by_cells(network, target, count, each=160):
    """On the unit square, for a target so smooth that a cell speaks for its neighbours: the midpoint rule
    in the outermost cells and in some between, which the trapezium rule adds up."""
    inner = np.unique(np.linspace(1, count - 2, 9).round())
    between = np.diff(inner, prepend=inner[0] - 1) / 2 + np.diff(inner, append=inner[-1] + 1) / 2
    cuts = (1 - np.cos(np.linspace(0, np.pi, each + 1))) / 2
    x = np.add.outer([0, *inner, count - 1], (cuts[:-1] + cuts[1:]) / 2).ravel() / count
    weights = np.outer([1, *between, 1], np.diff(cuts)).ravel() / count
    error = errors(network, target, [x, x])[..., 0]
    return np.sqrt(weights @ error**2 @ weights), weights @ error @ weights
