"""What a scene keeps of cascade-correlation: the moment of a run, and a race against backpropagation."""

from typing import Literal, TypeAlias

from msgspec import Struct

from explorer.learning.cascade.options import Options
from explorer.network.network import Network

Table: TypeAlias = tuple[tuple[float, ...], ...]


class Moment(Struct, frozen=True):
    """A run depends on its options and its target alone, so it can be taken up again at any epoch."""

    options: Options
    network: Network
    phase: Literal["outputs", "candidates"] = "outputs"
    epochs: int = 0
    error: float | None = None
    """Mean squared. None before the first epoch."""
    wrong: int | None = None
    scores: Table = ()
    """Of the latest pool: a row for each epoch, a column for each candidate."""
    place: int = 1
    """The hidden unit, counting from 1, that this pool competes to be."""
    reached: int = 0
    """The most hidden units that the run has had, before any rewind."""
    ending: str = ""
    """Why the run has stopped, if it has."""


class Runner(Struct, frozen=True):
    title: str
    method: str
    result: str
    """In words, like the method."""
    curve: tuple[tuple[int, float, float], ...]
    """Each an epoch, the seconds of computing until then, and the mean squared error."""
    spans: tuple[int, ...]
    """The epochs that end the stretches into which the run is cut."""
    changes: Table
    """For each stretch, how far each hidden unit's output moved: the standard deviation over the rows."""


class Race(Struct, frozen=True):
    cascade: Runner
    backpropagation: Runner
