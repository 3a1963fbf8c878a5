"""Where on the slice a network says which class, and the boundaries between."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from explorer.analysis.scores import labels
from explorer.arrays import Domain, Floats, Ints
from explorer.figures.marks import strokes
from explorer.network.network import Network

HALVINGS = 6
BUDGET = 2e7
"""Values of neurons in one grid."""


@dataclass(frozen=True, eq=False)
class ClassRegions:
    classes: Ints
    """[i along x, j along y], on an even grid from edge to edge."""
    boundary: Floats
    """Segments, parted by rows of NaN."""


def regions(network: Network, window: Domain, side: int) -> ClassRegions:
    """Marching squares. Crossings are found by bisection, which places a step as well as a slope."""
    side = int(np.clip((BUDGET / (network.hidden_units + 1)) ** 0.5, 32, max(side, 32)))
    xs, ys = (np.linspace(*interval, side) for interval in window)
    classes, grid = labels(network.on_grid(xs, ys)), np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    crossings = np.full((2, side, side, 2), np.nan)
    for axis in (0, 1):
        i, j = np.nonzero(np.diff(classes, axis=axis))
        if len(i):
            near, far = grid[i, j], grid[i + 1 - axis, j + axis]
            for _ in range(HALVINGS):
                middle = (near + far) / 2
                same = (labels(network(middle)) == classes[i, j])[:, None]
                near, far = np.where(same, middle, near), np.where(same, far, middle)
            crossings[axis, i, j] = (near + far) / 2
    across, up = crossings
    sides = np.stack([across[:-1, :-1], across[:-1, 1:], up[:-1, :-1], up[1:, :-1]], axis=2).reshape(-1, 4, 2)
    sides = sides[np.isfinite(sides[..., 0]).any(axis=1)]
    crossed = np.isfinite(sides[..., 0])
    pairs = crossed.sum(axis=1) == 2
    # Where three or four boundaries enter a cell, they meet in their mean.
    knots, ends = sides[~pairs], crossed[~pairs]
    spokes = np.stack([knots[ends], np.nanmean(knots, axis=1).repeat(ends.sum(axis=1), axis=0)], axis=1)
    segments = np.concatenate([sides[pairs][crossed[pairs]].reshape(-1, 2, 2), spokes])
    return ClassRegions(classes, strokes(segments))


def firing_side(weights: Floats, bias: float, window: Domain) -> Floats:
    """The corners, in order, of the part of a window where weights · x + bias ≥ 0."""
    corners = np.array(list(product(*window)))[[0, 1, 3, 2]]
    z, kept = corners @ weights + bias, []
    for a, b in ((0, 1), (1, 2), (2, 3), (3, 0)):
        if z[a] >= 0:
            kept.append(corners[a])
        if (z[a] >= 0) != (z[b] >= 0):
            kept.append(corners[a] + z[a] / (z[a] - z[b]) * (corners[b] - corners[a]))
    return np.reshape(kept, (-1, 2))
