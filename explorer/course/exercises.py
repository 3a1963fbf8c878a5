"""The exercises that come with the app. Their files are described in docs/teaching.md."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from explorer.course.scenes import scene_from
from explorer.document import file as nnx
from explorer.document.document import Document, Problem, for_students
from explorer.document.exercise import USUAL_PARTIAL, USUALLY_LOCKED, Exercise, Goal
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.resources import RESOURCES
from explorer.topics.toml_tables import prefix_errors
from explorer.work import Work, finish


class _SolutionTable(Struct, forbid_unknown_fields=True):
    text: str
    scene: dict[str, Any]
    """What differs from the start."""


class _ExerciseFile(Struct, forbid_unknown_fields=True):
    title: str
    summary: str
    task: str
    goal: Goal
    scene: dict[str, Any]
    panels: tuple[str, ...]
    controls: tuple[str, ...]
    hints: tuple[str, ...]
    solution: _SolutionTable
    locked: tuple[str, ...] = USUALLY_LOCKED
    hidden: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class BundledExercise:
    number: int
    name: str
    title: str
    summary: str
    script: _ExerciseFile


@cache
def exercises() -> tuple[BundledExercise, ...]:
    """Lists the exercises in order, without building them."""
    return tuple(map(_read, sorted((RESOURCES / "exercises").glob("*.toml"))))


def find_exercise(word: str) -> BundledExercise:
    """Finds an exercise by its name or its number."""
    for one in exercises():
        if word.lower() in (one.name, str(one.number)):
            return one
    names = ", ".join(one.name for one in exercises())
    raise InputError(f"“{word}” is neither a file nor one of the exercises that come with the app: {names}.")


def build_exercise(one: BundledExercise) -> Work[Document]:
    """Builds the students' copy."""
    file = one.script
    with prefix_errors(one.name):
        scene = yield from scene_from(file.scene)
        if not scene.target:
            raise InputError("An exercise needs a target.")
        exercise = Exercise(
            file.task.strip(),
            file.goal,
            scene.target,
            scene.domain,
            scene.model,
            file.locked,
            file.hidden,
            file.panels,
            file.controls,
            hints=file.hints,
        )
    return for_students(Document(scene, title=file.title, exercise=exercise))


def lecturers_copy(name: str) -> Document:
    """The document to mark against, by the name of a file or of an exercise that comes with the app."""
    if not os.path.isfile(name):
        return finish(build_exercise(find_exercise(name)))
    document = nnx.read(name)
    if not document.exercise:
        raise InputError(f"{name} is not an exercise: it has no task and goal.")
    if document.exercise.handed_out:
        raise InputError(f"{name} is a students' copy, whose goal may have been changed. Give your own file.")
    return document


def source_of(document: Document) -> BundledExercise | None:
    """The exercise of the app's that this is a students' copy of, if any."""
    if not ((exercise := document.exercise) and exercise.handed_out) or exercise.key:
        return None  # One with a key was set as homework, and has no solution on offer.
    known = {
        (one.title, one.script.goal): one for one in exercises() if one.script.task.strip() == exercise.task
    }
    return known.get((document.title, exercise.goal))


def build_solution(one: BundledExercise) -> Work[Scene]:
    """Builds the scene of the worked solution. No document holds it, so no saved file can give it away."""
    start = (yield from build_exercise(one)).scene
    with prefix_errors(f"{one.name}: solution"):
        return (yield from scene_from(one.script.solution.scene, start))


def build_problem(one: BundledExercise) -> Work[Problem]:
    """Builds the exercise for a lecturer's assignment, with the worked solution as their own network."""
    start, solution = (yield from build_exercise(one)), (yield from build_solution(one))
    assert start.exercise
    # Students are given the scene's training settings, and those of the solution would give it away.
    scene = replace(start.scene, model=solution.model)
    return Problem(one.title, replace(start.exercise, partial=USUAL_PARTIAL), scene)


def _read(path: Path) -> BundledExercise:
    with prefix_errors(path.name):
        file = msgspec.toml.decode(path.read_bytes(), type=_ExerciseFile)
    number, _, name = path.stem.partition("-")
    return BundledExercise(int(number), name, file.title, file.summary, file)
