"""The points that work earns. The window, `nn-explorer check` and the Gradescope autograder all ask here."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import floor

import numpy as np

from explorer.analysis.scores import labels
from explorer.arrays import Floats
from explorer.document.assignment import MOST, answers, problems, titles
from explorer.document.document import Document, for_students
from explorer.document.exercise import Exercise, GoalKind
from explorer.document.scene import Scene
from explorer.engine.marking import Grade, grade_work
from explorer.errors import InputError
from explorer.learning.examples import examples
from explorer.network.network import Network
from explorer.work import finish

NO_WORK = "The file has no work on this exercise. Hand in your saved copy of the assignment."


@dataclass(frozen=True)
class Mark:
    title: str
    points: float
    possible: float
    feedback: str
    grade: Grade

    @property
    def met(self) -> bool:
        return self.grade.met

    @property
    def neurons(self) -> int | None:
        return self.grade.neurons


def mark_assignment(
    assignment: Document, work: Document | Network
) -> Generator[None, None, tuple[Mark, ...]]:
    """Marks the work on each exercise of the lecturer's `assignment`. No goal in `work` is looked at."""
    if not assignment.exercise:
        raise InputError("This document is not an exercise.")
    marks = []
    each = zip(titles(assignment), problems(assignment), answers(assignment, work), strict=True)
    for title, one, answer in each:
        if answer is None:
            marks.append(_zero(title, one.exercise, NO_WORK))
        else:
            marks.append((yield from mark_exercise(one.exercise, answer, title)))
    return tuple(marks)


def unmarked(assignment: Document, reason: str) -> tuple[Mark, ...]:
    """No points for any exercise, as when a file is missing or damaged."""
    each = zip(titles(assignment), problems(assignment), strict=True)
    return tuple(_zero(title, one.exercise, reason) for title, one in each)


def total(marks: Sequence[Mark]) -> tuple[float, float]:
    """The points earned, and those possible."""
    return round(sum(mark.points for mark in marks), 2), round(sum(mark.possible for mark in marks), 2)


def mark_exercise(exercise: Exercise, work: Network | Scene, title: str = "") -> Generator[None, None, Mark]:
    """Applies the rule that `credit_rule` states."""
    grade = yield from grade_work(exercise, work)
    if grade.met:
        return Mark(title, exercise.points, exercise.points, " ".join(("Goal met.", *grade.lines)), grade)
    way = _way_covered(exercise, grade) if exercise.partial else 0
    points = round(exercise.points * exercise.partial * way * (0.5 if grade.faults else 1), 2)
    halved = ", halved for the broken limit" if grade.faults else ""
    credit = [f"Partial credit for {way:.0%} of the way to the goal{halved}."] if points else []
    return Mark(title, points, exercise.points, " ".join(("Goal not met.", *grade.lines, *credit)), grade)


def constant_value(kind: GoalKind, wanted: Floats) -> float:
    """The error, or the share of rows that are right, of the best constant output."""
    if kind == "worst":
        return float(np.ptp(wanted, axis=0).max() / 2)
    if kind == "mean":
        return float(abs(wanted - np.median(wanted, axis=0)).mean())
    return float(np.unique(labels(wanted), return_counts=True)[1].max() / len(wanted))


def _way_covered(exercise: Exercise, grade: Grade) -> float:
    """In whole tenths, so that no last digit of an error, which may differ between computers, shows."""
    if grade.value is None or (origin := _origin(exercise)) is None:
        return 0
    goal = exercise.goal
    way = (grade.value - origin) / ((1 if goal.kind == "table" else goal.value) - origin)
    return 1 if grade.reached else floor(10 * min(way, 1) + 1e-6) / 10 if way > 0 else 0


@lru_cache(MOST)
def _origin(exercise: Exercise) -> float | None:
    """The value that takes no work: the start's, or a constant's if better. None if it reaches the goal."""
    goal = exercise.goal
    scene = for_students(
        Document(Scene(None, exercise.domain, exercise.start_model), exercise=exercise)
    ).scene
    start = finish(grade_work(exercise, scene))
    constant = constant_value(goal.kind, examples(exercise.target, exercise.domain)[1])
    values = [constant] if start.value is None else [constant, start.value]
    if goal.kind in ("worst", "mean"):
        return min(values) if min(values) > goal.value and not start.reached else None
    return max(values) if max(values) < (1 if goal.kind == "table" else goal.value) else None


def _zero(title: str, exercise: Exercise, reason: str) -> Mark:
    return Mark(title, 0, exercise.points, reason, Grade(faults=(reason,)))
