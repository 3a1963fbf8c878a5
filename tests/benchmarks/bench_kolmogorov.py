"""A Kolmogorov network on a grid, against np.interp over the patterns, with ψ taken once along each axis."""

from functools import partial

import numpy as np

import explorer
from tests.benchmarks.timing import race


def plain_loop(cells, patterns, x):
    """The tables are made beforehand, as the network's are."""
    k, tables = cells + 2, []
    for q in range(patterns):
        c = 2 * np.pi * np.clip((np.arange(k) - q / patterns + (1 - 1 / patterns) / 2) / cells, 0, 1)
        tables.append(np.outer(np.cos(c), np.sin(c)).ravel())
    numbers = np.arange(k * k, dtype=float)

    def evaluate():
        total = np.zeros((len(x), len(x)))
        for q, g in enumerate(tables):
            j, part = np.divmod(x * cells + q / patterns, 1)
            s = np.clip(patterns * (part - 1) + 1, 0, 1)
            psi = j + s * s * (3 - 2 * s)
            # With x along the rows r mostly ascends, which np.interp's search exploits.
            total += np.interp(psi + k * psi[:, None], numbers, g)
        return total.T / patterns

    return evaluate


def run():
    for cells, patterns, side, goal in ((80, 40, 256, 2), (23, 9, 411, 0)):
        x = np.linspace(0, 1, side)
        network = explorer.kolmogorov("sin(2pi x) cos(2pi y)", [(0, 1), (0, 1)], cells, patterns)
        ours, peer = partial(network.on_grid, x, x), plain_loop(cells, patterns, x)
        np.testing.assert_allclose(ours()[..., 0], peer(), atol=1e-9)
        yield race(f"Kolmogorov, {cells} cells and {patterns} patterns on a {side}² grid", ours, peer, goal)
