"""An exercise: a task, a goal, and what the student starts from and may touch."""

from math import isfinite
from typing import Literal, TypeAlias

from msgspec import Struct

from explorer.arrays import Domain
from explorer.document.model import Model
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activation_specs import SPECS
from explorer.network.activations import IDENTITY, NAMES, STEP
from explorer.targets.domain import as_domain
from explorer.targets.target import Continuum, Samples, Target
from explorer.targets.truth import TruthTable
from explorer.words import counted

CONTROLS = {
    "target": "Target and domain",
    "constructions": "Ready-made constructions",
    "structure": "Adding and removing neurons and links",
    "activations": "Activations",
    "weights": "Setting weights by hand",
    "training": "Training",
    "search": "Growing a cascade, and comparing shapes",
}
"""What can be locked or hidden, with its label."""
USUALLY_LOCKED = "target", "constructions"
"""The default of `Exercise.locked`. Files omit it, so it must not change; see `suggested_locks`."""

GoalKind: TypeAlias = Literal["worst", "mean", "table", "accuracy"]
KINDS: dict[GoalKind, str] = {
    "worst": "Worst error at most",
    "mean": "Mean absolute error at most",
    "table": "Match the truth table",
    "accuracy": "Accuracy at least",
}
ORDINARY = tuple(name for name in NAMES if SPECS[name].family not in ("bump or wave", "polynomial"))
"""The activations allowed by default. One bump, wave or square can do XOR, and a curve can do it all."""
MOST_POINTS = 100_000
MOST_WORTH = 1000
USUAL_PARTIAL = 0.5
"""What a new exercise is given. One from before there were points has no partial credit."""


class Goal(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    kind: GoalKind
    value: float = 0.0
    """The greatest error, or the least share of rows that are right. A table needs none."""
    neurons: int | None = None
    """The most hidden neurons. An output that feeds another neuron counts as one."""
    layers: int | None = None
    """The most hidden layers."""
    activations: tuple[str, ...] = ()
    """Those allowed besides the identity; by default the ORDINARY ones."""
    lifts: bool = False
    """Whether products of inputs are allowed."""
    points: int = 0
    """For one input: the mean is over the left ends of so many equal cells, rather than the whole domain."""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"Unknown goal {self.kind!r}. Choose from {', '.join(KINDS)}.")
        if self.kind in ("worst", "mean") and not (isfinite(self.value) and self.value > 0):
            raise InputError(f"The error to reach must be above zero, not {self.value:g}.")
        if self.kind == "accuracy" and not 0 < self.value <= 1:
            raise InputError(f"The accuracy to reach is a share above 0 and up to 1, not {self.value:g}.")
        if min(self.neurons or 0, self.layers or 0) < 0:
            raise InputError("A limit on neurons or layers cannot be negative.")
        if not 0 <= self.points <= (MOST_POINTS if self.kind == "mean" else 0):
            raise InputError(f"Only a mean error is taken at stated points, up to {MOST_POINTS:,} of them.")
        if unknown := set(self.activations) - set(SPECS):
            raise InputError(f"Unknown activation {min(unknown)!r}. Choose from {', '.join(SPECS)}.")

    @property
    def allowed(self) -> set[str]:
        return {IDENTITY.name, *(self.activations or ORDINARY)}

    @property
    def text(self) -> str:
        where = f" at {self.points:,} points" if self.points else ""
        aim = {
            "worst": f"Worst error at most {self.value:g}",
            "mean": f"Mean absolute error at most {self.value:g}{where}",
            "table": "Match the truth table",
            "accuracy": f"Accuracy at least {100 * self.value:g}%",
        }[self.kind]
        if 0 in (self.neurons, self.layers):
            return f"{aim}, with no hidden neurons."
        caps = ((self.neurons, "hidden neuron"), (self.layers, "hidden layer"))
        limits = " and ".join(counted(most, what) for most, what in caps if most)
        return f"{aim}, with at most {limits}." if limits else f"{aim}."


class Exercise(Struct, frozen=True, omit_defaults=True):
    task: str
    goal: Goal
    target: Target
    """The target to mark against. Like the domain, it is kept here, since students may change the scene's."""
    domain: Domain
    start: Model | None = None
    """What students begin with; by default the bare inputs and outputs."""
    locked: tuple[str, ...] = USUALLY_LOCKED
    """Names from CONTROLS, like `hidden`."""
    hidden: tuple[str, ...] = ()
    panels: tuple[str, ...] = ()
    """The views on show, as in a step."""
    controls: tuple[str, ...] = ()
    """The titles of the docks that the task needs. The first is in front."""
    handed_out: bool = False
    """Whether this is the students' copy."""
    hints: tuple[str, ...] = ()
    """They are shown one at a time, when the student asks."""
    points: float = 10.0
    """What meeting the goal earns."""
    partial: float = 0.0
    """The greatest share of the points for work that does not meet the goal."""
    key: str = ""
    """Pairs a student's work with this exercise, even after the assignment is reordered or reworded."""

    def __post_init__(self) -> None:
        as_domain(self.domain)
        if not 0 < self.points <= MOST_WORTH:
            raise InputError(
                f"An exercise is worth above 0 and up to {MOST_WORTH:,} points, not {self.points}."
            )
        if not 0 <= self.partial <= 1:
            raise InputError(f"Partial credit is a share from 0 to 1, not {self.partial:g}.")
        if len(self.domain) < self.target.inputs:
            raise InputError("An exercise needs an interval for each input of its target.")
        if unknown := {*self.locked, *self.hidden} - set(CONTROLS):
            raise InputError(f"Unknown control {min(unknown)!r}. Choose from {', '.join(CONTROLS)}.")
        if self.goal.kind not in (kinds := kinds_for(self.target)):
            raise InputError(
                f"The goal {self.goal.kind!r} does not suit this target. Choose from {', '.join(kinds)}."
                if kinds
                else "An exercise needs data with at least one row."
            )
        if self.goal.points and not (isinstance(self.target, Continuum) and len(self.domain) == 1):
            raise InputError("Stated points are for a formula or a sketch of one input.")

    @property
    def inputs(self) -> int:
        return self.target.inputs if isinstance(self.target, Samples) else len(self.domain)

    @property
    def start_model(self) -> Model:
        if self.start:
            return self.start
        unit = STEP if isinstance(self.target, TruthTable) else IDENTITY
        network = edits.add_neurons(edits.EMPTY, self.inputs, "input")[0]
        return Model(network=edits.add_neurons(network, self.target.outputs, "output", unit)[0])


def credit_rule(points: float, partial: float) -> str:
    """The rule for points, as the lecturer and the students read it."""
    full = f"Meeting the goal earns {points_text(points)}."
    if not (most := round(points * partial, 2)):
        return f"{full} Anything less earns none."
    return (
        f"{full} Other work earns up to {most:g}: a tenth of that for each full tenth of the way to the "
        "goal, from the start or from the best constant output, whichever is nearer. "
        "That is halved if a limit is broken."
    )


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def kinds_for(target: Target | None) -> tuple[GoalKind, ...]:
    """The goals that suit a target, the most natural first."""
    if isinstance(target, TruthTable):
        return "table", "accuracy"
    if target is None or (isinstance(target, Samples) and not len(target.points)):
        return ()
    return ("accuracy",) if isinstance(target, Samples) and target.classes else ("worst", "mean")
