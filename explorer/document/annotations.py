"""Arrows, labels and highlights on a scene's figures, as they are saved."""

from math import isfinite
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from explorer.errors import InputError

AnnotationKind: TypeAlias = Literal["arrow", "label", "highlight"]
AnnotationColour: TypeAlias = Literal["plain", "red", "blue", "green", "yellow"]
NeuronNumber: TypeAlias = Annotated[int, Meta(ge=-(2**31), le=2**31)]
"""A neuron's id. Outputs are counted back from −1, since their ids change as a construction grows."""
MOST_ANNOTATIONS = 100
LONGEST_LABEL = 300


class Annotation(Struct, frozen=True, omit_defaults=True):
    """Its points are in the plot's own coordinates. In the diagram they count from a neuron's centre."""

    kind: AnnotationKind
    view: str
    at: tuple[float, ...]
    """The head of an arrow, what a label belongs to, or a corner of a highlight (in 3-D, its centre)."""
    to: tuple[float, ...] = ()
    """A highlight's opposite corner (in 3-D, a point on its rim)."""
    offset: tuple[float, float] = (0.0, 0.0)
    """From `at` to an arrow's tail or to a label: right and down, in shares of the plot's size."""
    text: Annotated[str, Meta(max_length=LONGEST_LABEL)] = ""
    plot: str = "0"
    """Which of the view's plots it is on: see `plot_keys`."""
    axes: tuple[int, ...] = ()
    """The inputs that were plotted. Over other inputs its place would mean nothing, so it is not shown."""
    neuron: NeuronNumber | None = None
    to_neuron: NeuronNumber | None = None
    """The neuron that `to` counts from, so that a highlight holds the same neurons in a stretched diagram."""
    colour: AnnotationColour = "plain"

    @property
    def is_in_front(self) -> bool:
        """Arrows and labels lie over highlights."""
        return self.kind != "highlight"

    @property
    def neurons(self) -> list[int]:
        return [each for each in (self.neuron, self.to_neuron) if each is not None]

    def __post_init__(self) -> None:
        if len(self.at) not in (2, 3) or len(self.to) != (len(self.at) if self.kind == "highlight" else 0):
            raise InputError("An annotation needs a point of 2 or 3 coordinates, and a highlight needs two.")
        if not all(map(isfinite, (*self.at, *self.to, *self.offset))):
            raise InputError("An annotation's coordinates must be finite.")
