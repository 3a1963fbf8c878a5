"""Chooses how to enclose a network, from its weights."""

from collections.abc import Callable, Generator

import numpy as np

from explorer.analysis.proof.hinges import hinges
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import NetworkCover
from explorer.analysis.proof.superpositions import sigmoid_curves, superposition
from explorer.analysis.proof.towers import towers
from explorer.arrays import Domain
from explorer.network.network import Network

SPECIAL: tuple[Callable[[Network, Domain], NetworkCover | None], ...] = (hinges, towers)
"""Covers whose cost per box does not grow with the network. Each gives None for a network of another kind."""


def covers(network: Network, domain: Domain) -> Generator[None, None, tuple[NetworkCover, NetworkCover]]:
    """The cover that gives and encloses the first boxes, and the one for their halves."""
    for special in SPECIAL:
        with np.errstate(all="ignore"):
            cover = special(network, domain)
        if cover:
            return cover, cover
        yield None
    with np.errstate(all="ignore"):
        layers = Layers(network, domain)
    first = (yield from superposition(network, domain, layers)) or (
        yield from sigmoid_curves(network, domain, layers)
    )
    return first or layers, layers
