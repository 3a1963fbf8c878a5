"""Chooses how to enclose a network, from its weights."""

from collections.abc import Generator

import numpy as np

from explorer.analysis.proof.hinges import hinges
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import NetworkCover
from explorer.analysis.proof.superpositions import sigmoid_curves, superposition
from explorer.analysis.proof.towers import towers
from explorer.arrays import Domain
from explorer.network.network import Network
from explorer.work import quietly


def covers(network: Network, domain: Domain) -> Generator[None, None, tuple[NetworkCover, NetworkCover]]:
    """The cover that gives and encloses the first boxes, and the one for their halves."""
    # The cost per box of these two does not grow with the network. Each gives None for one of another kind.
    with np.errstate(all="ignore"):
        cover: NetworkCover | None = hinges(network, domain)
    yield None
    if cover := cover or (yield from quietly(towers(network, domain))):
        return cover, cover
    with np.errstate(all="ignore"):
        layers = Layers(network, domain)
    first = (yield from superposition(network, domain, layers)) or (
        yield from sigmoid_curves(network, domain, layers)
    )
    return first or layers, layers
