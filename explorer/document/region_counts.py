"""Linear regions against parameters: what dense ReLU networks of each depth really have."""

from typing import Annotated

from msgspec import Meta, Struct

from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.zigzags import FEWEST
from explorer.document.shape_comparison import Sizes
from explorer.errors import InputError
from explorer.network.network import Network

MOST_DEPTH = 5


class CountSettings(Struct, frozen=True):
    epochs: Annotated[int, Parameter("Epochs", "The most passes over the rows", 1, 100_000, True)] = 200
    seeds: Annotated[int, Parameter("Seeds", "How often each shape starts from random weights", 1, 25)] = 3

    def __post_init__(self) -> None:
        check_declared(self)


class CountedNetworks(Struct, frozen=True):
    """Networks of one shape, from the seeds 0, 1, 2 and so on."""

    counts: Annotated[tuple[Annotated[int, Meta(ge=1, le=2**31)], ...], Meta(min_length=1)]
    """The number of activation patterns that each has on the domain."""
    network: Network
    """The one with the median count: of an even number, the lower of the middle two."""

    @property
    def median(self) -> int:
        return sorted(self.counts)[(len(self.counts) - 1) // 2]


class CountedShape(Struct, frozen=True):
    depth: Annotated[int, Meta(ge=1, le=MOST_DEPTH)]
    width: Annotated[int, Meta(ge=1, le=1000)]
    random: CountedNetworks
    """With the weights that training starts from."""
    trained: CountedNetworks


class RegionCounts(Struct, frozen=True):
    inputs: Annotated[int, Meta(ge=1, le=2)]
    outputs: Annotated[int, Meta(ge=1)]
    settings: CountSettings
    shapes: tuple[CountedShape, ...] = ()

    def __post_init__(self) -> None:
        if any(shape.width < FEWEST * self.inputs for shape in self.shapes):
            raise InputError(f"A counted shape has at least {FEWEST} units in a layer for each input.")

    def sizes(self, depth: int, width: int) -> Sizes:
        return self.inputs, *[width] * depth, self.outputs
