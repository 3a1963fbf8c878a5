"""What a scene saves of training: the settings, the last loss curve, comparisons, and a cascade's run."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from explorer.document.dimensions import Dimensions
from explorer.document.id_runs import RunNumber
from explorer.document.question import Question
from explorer.document.region_counts import RegionCounts
from explorer.document.scaling import Scaling
from explorer.document.shape_comparison import ShapeComparison
from explorer.errors import InputError
from explorer.learning.cascade.options import CascadeOptions
from explorer.learning.settings import Settings
from explorer.network.network import Network

FloatRows: TypeAlias = tuple[tuple[float, ...], ...]


class GrowthState(Struct, frozen=True):
    """A moment of a cascade's run, which can resume there since options and target determine it."""

    options: CascadeOptions
    network: Network
    phase: Literal["outputs", "candidates"] = "outputs"
    epochs: RunNumber = 0
    error: float | None = None
    """The mean squared error. None before the first epoch."""
    wrong: RunNumber | None = None
    scores: FloatRows = ()
    """The latest pool's scores: a row for each epoch, a column for each candidate."""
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
    """A description of how it ended."""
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


class Losses(Struct, frozen=True):
    """A loss curve. Late epochs are thinned out."""

    points: tuple[tuple[RunNumber, float, float | None], ...] = ()
    """Each an epoch, its loss, and the loss on the held-out share if there is one."""
    at: RunNumber | None = None
    """The epoch on show, if the run has been rewound."""


class ComparedRun(Struct, frozen=True):
    title: str
    network: Network
    error: str
    """A description of its error."""
    losses: Losses


class Training(Struct, frozen=True, omit_defaults=True):
    settings: Settings = Settings()
    losses: Losses = Losses()
    contenders: tuple[ComparedRun, ...] = ()
    """The compared runs: a network as it was, trained further, and trained from random weights."""
    contest: ShapeComparison | None = None
    cascade: CascadeOptions = CascadeOptions()
    growth: GrowthState | None = None
    race: Race | None = None
    scaling: Scaling | None = None
    question: Question | None = None
    dimensions: Dimensions | None = None
    region_counts: RegionCounts | None = None
    playground: bool = False
    """Whether the scene is a playground, for as long as it has data and weights."""

    def without_results(self) -> "Training":
        """The settings without any results on the target, for use with another one."""
        return Training(
            self.settings,
            cascade=self.cascade,
            question=self.question and self.question.unanswered(),
            dimensions=self.dimensions,
            playground=self.playground,
        )
