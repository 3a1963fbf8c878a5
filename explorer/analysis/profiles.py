"""A network of one input and its target, as curves."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.bends import bends
from explorer.analysis.grids import defined, jittered, merged, middles
from explorer.analysis.traces import FINEST, Trace, trace
from explorer.analysis.walls import walls
from explorer.arrays import Function, Interval
from explorer.network.network import Network

MOST_OUTPUTS = 64
"""More curves than this would only hide each other."""
MANY_LAYERS = 24
"""The search for bends takes a pass for each layer, so a preview of a deeper network does without it."""


@dataclass(frozen=True)
class Profile:
    """One Trace per output, up to MOST_OUTPUTS. Without a target, `target` and `residual` are empty."""

    network: tuple[Trace, ...]
    target: tuple[Trace, ...]
    residual: tuple[Trace, ...]
    """Network − target."""
    exact: bool


def profile(
    network: Network, target: Function | None, interval: Interval, columns: int, exact: bool
) -> Profile:
    """What to draw in `columns` pixels. Unless `exact`, it looks at no more than one wall per column."""
    edges = np.linspace(*interval, columns + 1)
    seen = walls(network, 0).near(interval)
    crowded = len(seen.inside(interval)) * FINEST > columns
    slow = len(network.groups) > MANY_LAYERS
    exact = exact or not (crowded or slow)
    if not exact and len(seen) > columns:
        seen = seen[seen.nearest(middles(edges))]
    fill = 1 if not exact else 8 if crowded else 4
    around = seen.samples((16 if crowded else 4) * columns if exact else 0)
    deep = bends(network, interval, 2 * columns) if exact or not slow else np.empty(0)
    x = merged(interval, jittered(np.linspace(*interval, fill * columns + 1)), around, deep)

    given = defined(network.on_grid(x)[:, :MOST_OUTPUTS]).T
    noise = 1e-12 * float(np.fmax.reduce(np.abs(given), axis=None, initial=0))
    networks = tuple(trace(x, y, edges, noise, crowded) for y in given)
    if target is None:
        return Profile(networks, (), (), exact)
    wanted = defined(target.on_grid(x)[:, :MOST_OUTPUTS]).T
    targets = tuple(trace(x, y, edges, noise) for y in wanted)
    residuals = tuple(trace(x, y, edges, noise, crowded) for y in given - wanted)
    return Profile(networks, targets, residuals, exact)
