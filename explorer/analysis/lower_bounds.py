"""Lower bounds on a ReLU network of one input: a target needs pieces, and a shape has only so many."""

from functools import lru_cache
from math import prod

import numpy as np

from explorer.arrays import Interval
from explorer.constructions.placement import fewest_pieces
from explorer.constructions.tube import Tube, outer_tube
from explorer.constructions.within import check_followable
from explorer.targets.target import Continuum

MOST_PIECES = 100_000
SHARE, FINE_SHARE, FEW = 0.01, 0.0005, 200
"""How much wider than ε the tube may be: as a rule, and where one piece in so few would show."""
MOST_CELLS = 1_000_000
"""With more the tube is left wider, which weakens the bound and keeps it true."""


@lru_cache(maxsize=8)
def pieces_needed(target: Continuum, interval: Interval, error: float) -> int:
    """No continuous function of fewer straight pieces is within `error` of the target."""
    check_followable(target, (interval,), error)
    with np.errstate(all="ignore"):
        count = _fewest_links(outer_tube(target, interval, error, SHARE, MOST_CELLS))
        if count <= FEW:
            count = max(
                count, _fewest_links(outer_tube(target, interval, error, FINE_SHARE, MOST_CELLS // 10))
            )
    return count


def most_pieces(units: int, layers: int) -> int:
    """The most straight pieces that so many ReLUs can make, with or without skip links.

    On each piece that arrives a unit can bend once, so a layer of n multiplies the pieces by at most n + 1.
    That product is greatest when the layers are equally wide.
    """
    layers = max(min(layers, units), 1)
    return prod((units + k) // layers + 1 for k in range(layers))


def fewest_units(pieces: int, layers: int) -> int:
    """The fewest ReLUs that can make so many pieces in so many layers."""
    few, enough = -1, pieces - 1
    while enough - few > 1:
        units = (few + enough) // 2
        few, enough = (few, units) if most_pieces(units, min(layers, 64)) >= pieces else (units, enough)
    return enough


def _fewest_links(tube: Tube) -> int:
    """Of a path through the tube, for the output that takes the most."""
    counts = []
    for k in range(tube.floor.shape[1]):
        path = fewest_pieces(
            tube._replace(floor=tube.floor[:, [k]], ceiling=tube.ceiling[:, [k]]), MOST_PIECES
        )
        counts.append(len(path.x) - 1 if path else MOST_PIECES)
    return max(counts)
