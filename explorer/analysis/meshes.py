"""Where to put the lines of a 3-D surface's mesh."""

import numpy as np

from explorer.analysis.grids import merged, middles
from explorer.analysis.walls import walls
from explorer.arrays import Floats, Interval
from explorer.network.network import Network


def mesh_axis(
    network: Network, axis: int, interval: Interval, count: int, fixed: tuple[float, ...] = ()
) -> Floats:
    """At most `count` ascending coordinates, with the ends, that give each tower the same outline."""
    seen = walls(network, axis).inside(interval)
    even = np.linspace(*interval, count)
    if not len(seen):
        return even
    if 5 * len(seen) + 2 <= count:
        return merged(interval, seen.samples(count - 2))
    if 3 * len(seen) + 2 <= count:
        return merged(interval, seen.outline()[:, [1, 2, 4]])
    if 2 * len(seen) + 2 <= count:
        return merged(interval, seen.outline()[:, [1, 4]])
    return merged(interval, middles(seen.position)[:: -(-len(seen) // (count - 2))])
