"""The Document: all that is saved, as one immutable value."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct
from msgspec.structs import replace

from explorer.constructions.towers import Towers
from explorer.document.exercise import Exercise
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery

MOST_CHOICES = 4
MOST_BESIDE = 3
Arrangement: TypeAlias = Literal["auto", "row", "column", "grid", "left", "top"]
"""With "left" or "top", the first panel is large and lies there."""


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """One of the answers that a step's question offers."""

    text: str
    reason: str = ""
    """Why it is right, or why it is not."""
    right: bool = False


class LabelledScene(Struct, frozen=True):
    """One of the scenes that a slide shows side by side."""

    scene: Scene
    label: str = ""
    """It may quote the scene's numbers. If it is empty, the slide says how the scenes differ."""


class Step(Struct, frozen=True):
    """One step of a talk or a lesson: a scene, the views that show it, and its words."""

    name: str
    scene: Scene
    panels: tuple[str, ...]
    """The views on show, by their names in the engine."""
    caption: str = ""
    notes: str = ""
    task: str = ""
    """The one thing that the reader is asked to do."""
    controls: tuple[str, ...] = ()
    """The ids of the panels that the task needs. The first is in front."""
    work: Scene | None = None
    """What a reader made of the scene, while another step is on show."""
    needs: tuple[str, ...] = ()
    """The names of the controls to show, if not all. Part k of the task points at the k-th."""
    checks: tuple[str, ...] = ()
    """The parts of the task, each as a condition on the scene's numbers. They may be met in any order."""
    notice: str = ""
    """What to notice, once all checks have been met."""
    answer: str = ""
    choices: Annotated[tuple[Choice, ...], Meta(max_length=MOST_CHOICES)] = ()
    kind: Literal["figure", "title", "text"] = "figure"
    """A title slide and a text slide show only their words. The caption is the subtitle, or the text."""
    arrangement: Arrangement = "auto"
    beside: Annotated[tuple[LabelledScene, ...], Meta(max_length=MOST_BESIDE)] = ()
    """Further scenes, which the slide shows in the same panels."""
    label: str = ""
    """That of the step's own scene, if there are others beside it."""
    show_formula: bool = False
    """Whether the target's formula stands above the panels."""
    sliders: tuple[str, ...] = ()
    """The sliders that are live in a talk, written as sweeps. With none, the scene's first few are."""
    sweep: str = ""
    """The slider that a deck animates, such as "count=1:50"."""


class Problem(Struct, frozen=True):
    """An exercise of an assignment, with the work on it."""

    title: str
    exercise: Exercise
    scene: Scene


class Document(Struct, frozen=True):
    scene: Scene
    steps: tuple[Step, ...] = ()
    title: str = ""
    guided: bool = False
    """Whether it opens as a lesson to be read, rather than as a talk to be edited."""
    exercise: Exercise | None = None
    step: int | None = None
    """The step that was being read, from 0. It is needed only where the scene does not tell."""
    aside: tuple[Step, ...] = ()
    """Scenes that were in no step when another was shown, the latest first. They are no part of the talk."""
    earlier: tuple[Problem, ...] = ()
    later: tuple[Problem, ...] = ()
    """In an assignment, the exercises before and after the open one, which has the title and the scene."""

    @property
    def network(self) -> Network:
        return self.scene.network

    def same_work(self, other: "Document") -> bool:
        """Whether the two documents differ at most in their views, and in the step or exercise on show."""
        return self._work() == other._work()

    def _work(self) -> tuple[object, ...]:
        each: tuple[Problem | Document, ...] = (*self.earlier, self, *self.later)
        scenes = [(one.title, one.exercise, replace(one.scene, view=View())) for one in each]
        return scenes, self.steps, self.guided, self.aside


def blank_document() -> Document:
    return Document(Scene(None, ((0.0, 1.0),), Model(network=edits.EMPTY)))


def default_document() -> Document:
    """What the window shows at first."""
    first = gallery()[0]
    return Document(Scene(Formula(first.formula), first.domain, Model(Towers(first.count))))


def for_students(document: Document) -> Document:
    """The students' copy. It is built from the exercises alone, so it holds none of the lecturer's work."""
    if not document.exercise:
        raise InputError("This document is not an exercise.")
    shown = _handed_out(Problem(document.title, document.exercise, document.scene))
    earlier, later = (tuple(map(_handed_out, each)) for each in (document.earlier, document.later))
    return Document(shown.scene, title=shown.title, exercise=shown.exercise, earlier=earlier, later=later)


def _handed_out(problem: Problem) -> Problem:
    exercise, scene, seen = problem.exercise, problem.scene, problem.scene.view
    view = View(camera=seen.camera, thresholds=seen.thresholds, show_residual=seen.show_residual)
    domain = exercise.domain[: exercise.inputs]
    start = Scene(exercise.target, domain, exercise.start_model, view, scene.training.without_results())
    return Problem(problem.title, replace(exercise, handed_out=True), start)
