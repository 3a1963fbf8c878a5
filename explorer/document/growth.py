"""What a scene keeps of cascade-correlation: the moment of a run, and a race against backpropagation."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from explorer.document.id_runs import RunNumber
from explorer.errors import InputError
from explorer.learning.cascade.options import CascadeOptions
from explorer.network.network import Network

FloatRows: TypeAlias = tuple[tuple[float, ...], ...]


class GrowthState(Struct, frozen=True):
    """A run depends on its options and its target alone, so it can be taken up again at any epoch."""

    options: CascadeOptions
    network: Network
    phase: Literal["outputs", "candidates"] = "outputs"
    epochs: RunNumber = 0
    error: float | None = None
    """Mean squared. None before the first epoch."""
    wrong: RunNumber | None = None
    scores: FloatRows = ()
    """Of the latest pool: a row for each epoch, a column for each candidate."""
    place: RunNumber = 1
    """The hidden unit, counting from 1, that this pool competes to be."""
    reached: RunNumber = 0
    """The most hidden units that the run has had, before any rewind."""
    ending: str = ""
    """Why the run has stopped, if it has."""

    def __post_init__(self) -> None:
        if _is_ragged(self.scores) or not all(self.scores):
            raise InputError("A pool needs a score for each candidate at each epoch.")


class RaceEntry(Struct, frozen=True):
    title: str
    method: str
    result: str
    """In words, like the method."""
    curve: Annotated[tuple[tuple[RunNumber, float, float], ...], Meta(min_length=1)]
    """Each an epoch, the seconds of computing until then, and the mean squared error."""
    spans: tuple[RunNumber, ...]
    """The epochs that end the stretches into which the run is cut."""
    changes: FloatRows
    """For each stretch, how far each hidden unit's output moved: the standard deviation over the rows."""

    def __post_init__(self) -> None:
        if _is_ragged(self.changes) or len(self.changes) > len(self.spans):
            raise InputError("A race needs an end for each stretch, and a move for each unit in it.")


class Race(Struct, frozen=True):
    cascade: RaceEntry
    backpropagation: RaceEntry


def _is_ragged(table: FloatRows) -> bool:
    return len(set(map(len, table))) > 1
