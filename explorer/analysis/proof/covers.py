"""Chooses how to enclose a network, from its weights."""

from collections.abc import Callable

from explorer.analysis.proof.hinges import hinges
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import Cover
from explorer.arrays import Domain
from explorer.network.network import Network

SPECIAL: tuple[Callable[[Network, Domain], Cover | None], ...] = (hinges,)
"""Covers whose cost per box does not grow with the network. Each gives None for a network of another kind."""


def cover_of(network: Network, domain: Domain) -> Cover:
    return next(filter(None, (special(network, domain) for special in SPECIAL)), None) or Layers(
        network, domain
    )
