"""Ready blocks: a few neurons whose weights follow from a position, a width and a height."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from explorer.arrays import Domain, Floats, Ints
from explorer.constructions.towers import TEXTBOOK_GAIN
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import SIGMOID, Activation
from explorer.network.graph import graph
from explorer.network.network import Network

BlockKind: TypeAlias = Literal["step", "tower", "tower2", "hinge"]
TITLES: dict[BlockKind, str] = {
    "step": "Step",
    "tower": "1-D tower",
    "tower2": "2-D tower",
    "hinge": "ReLU hinge",
}


@dataclass(frozen=True)
class BlockWiring:
    """A block's neurons are numbered from 0, in the order of their ids."""

    biases: list[float]
    ports: list[list[int]]
    """For each of the block's inputs, the neurons that it feeds."""
    weight: float
    """Of those links."""
    exits: dict[int, float]
    """The neurons that feed whatever the block feeds, with the weights."""


class Block(Struct, frozen=True):
    """A ready-made group of neurons.

    A step is height·σ(steepness·(x − position)), and a hinge height·relu(x − position).
    A tower is two steps, `width` apart about `position`. A 2-D tower is the textbook's five units.
    """

    kind: BlockKind
    position: tuple[float, ...]
    width: tuple[float, ...]
    """Like `position`, one for each input. Only towers use it."""
    height: float = 1.0
    steepness: float = 100.0

    def __post_init__(self) -> None:
        if not len(self.position) == len(self.width) == 1 + (self.kind == "tower2"):
            raise InputError(f"A {TITLES[self.kind]} needs a position and a width for each of its inputs.")
        if not all(map(isfinite, (*self.position, *self.width, self.height, self.steepness))):
            raise InputError("A block's numbers must be finite, not NaN or infinity.")
        if min(*self.width, self.steepness) <= 0:
            raise InputError("A block's width and steepness must be above zero.")

    @classmethod
    def sized(cls, kind: BlockKind, domain: Domain, earlier: int = 0) -> "Block":
        """A quarter as wide as the domain, and beside the `earlier` ones."""
        sides = (domain + domain)[: 1 + (kind == "tower2")]
        share = (0.5, 0.2, 0.8, 0.35, 0.65)[earlier % 5]
        position = tuple(float(f"{low + share * (high - low):.12g}") for low, high in sides)
        width = tuple((high - low) / 4 for low, high in sides)
        return cls(kind, position, width, steepness=float(f"{50 / min(width):.2g}"))

    @property
    def wiring(self) -> BlockWiring:
        w, h = self.steepness, self.height
        walls = [s + side * d / 2 for s, d in zip(self.position, self.width, strict=True) for side in (-1, 1)]
        # Rounded, or 200 × 0.075 would show as 15.000000000000002.
        biases = [float(f"{-w * s:.14g}") for s in walls]
        match self.kind:
            case "step":
                return BlockWiring([-w * self.position[0]], [[0]], w, {0: h})
            case "hinge":
                return BlockWiring([-self.position[0]], [[0]], 1.0, {0: h})
            case "tower":
                return BlockWiring(biases, [[0, 1]], w, {0: h, 1: -h})
            case "tower2":
                return BlockWiring([*biases, -1.5 * TEXTBOOK_GAIN], [[0, 1], [2, 3]], w, {4: h})

    def add_to(self, network: Network) -> tuple[Network, Ints]:
        """Adds its neurons, linked to nothing else yet."""
        biases = self.wiring.biases
        activation = Activation("relu") if self.kind == "hinge" else SIGMOID
        network, ids = edits.add_neurons(network, len(biases), "hidden", activation, biases)
        if self.kind == "tower2":
            network = edits.connect(network, ids[:4], ids[4], TEXTBOOK_GAIN * np.array([1, -1, 1, -1]))
        return network, ids

    def entries(self, ids: Ints, port: int) -> tuple[Ints, float]:
        """The neurons that one of its inputs feeds, and with what weight."""
        return ids[self.wiring.ports[port]], self.wiring.weight

    def exits(self, ids: Ints) -> tuple[Ints, Floats]:
        """The neurons that feed whatever it feeds, and with what weights."""
        exits = self.wiring.exits
        return ids[list(exits)], np.array(list(exits.values()))

    def written_to(self, network: Network, ids: Ints) -> Network:
        """Sets its neurons' biases, and the weights of their links to and from the rest of the network."""
        wiring, flat = self.wiring, graph(network)
        exits, heights = self.exits(ids)
        entering, leaving = flat.between(None, ids[np.ravel(wiring.ports)]), flat.between(exits, None)
        entering["weight"] = wiring.weight
        leaving["weight"] = heights[np.searchsorted(exits, leaving["source"])]
        links = np.concatenate([entering, leaving])
        network = edits.set_weights(network, links["source"], links["target"], links["weight"])
        return edits.set_biases(network, ids, wiring.biases)
