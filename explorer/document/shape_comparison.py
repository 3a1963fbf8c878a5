"""A comparison of shapes: dense ReLU networks, each trained on the scene's target from several seeds."""

from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta, Struct

from explorer.constructions.parameters import Parameter
from explorer.document.id_runs import RunNumber
from explorer.network.edits import MOST_NEURONS
from explorer.network.network import Network

Sizes = tuple[int, ...]
MOST_SHAPES = 8


class ComparisonSettings(Struct, frozen=True):
    """The training settings that all the shapes share."""

    method: Annotated[
        Literal["l-bfgs", "adam", "levenberg-marquardt"], Parameter("Method", "How the weights are improved")
    ] = "l-bfgs"
    epochs: Annotated[int, Parameter("Epochs", "The most passes over the rows", 1, 100_000, True)] = 1000
    seeds: Annotated[int, Parameter("Seeds", "How often each shape starts from random weights", 1, 25)] = 5


class Trial(Struct, frozen=True):
    error: float | None
    """The RMS error over the domain, or over a table's rows. None if it overflows."""
    regions: RunNumber | None
    """The number of activation patterns on the domain. None if they cannot be counted."""


class ComparedShape(Struct, frozen=True):
    sizes: Annotated[tuple[Annotated[int, Meta(ge=1, le=MOST_NEURONS)], ...], Meta(min_length=2)]
    trials: tuple[Trial, ...] = ()
    """One for each seed, from 0."""
    network: Network | None = None
    """The network of the trial with the median error: of an even number, the better of the middle two."""

    @property
    def title(self) -> str:
        return format_sizes(self.sizes)

    @property
    def short_title(self) -> str:
        """For a plot, where many equal layers would be cut short and look like any other number of them."""
        first, *others = hidden = self.sizes[1:-1] or self.sizes
        return (
            f"{len(hidden)} layers of {first}" if len(hidden) > 3 and set(others) == {first} else self.title
        )


class ShapeComparison(Struct, frozen=True):
    entrants: Annotated[tuple[ComparedShape, ...], Meta(min_length=1, max_length=MOST_SHAPES)]
    rules: ComparisonSettings = ComparisonSettings()
    rows: RunNumber = 0
    """The number of rows that each network was trained on."""


def format_sizes(sizes: Sizes) -> str:
    return "-".join(map(str, sizes))


def parameters(sizes: Sizes) -> int:
    return sum((before + 1) * after for before, after in pairwise(sizes))
