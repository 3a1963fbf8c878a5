"""Edits of a talk's steps."""

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from explorer.document.document import Document, Step, for_students
from explorer.document.scene import Scene
from explorer.errors import InputError

MOST = 500
Steps = tuple[Step, ...]


def capture_step(steps: Steps, index: int, scene: Scene, panels: tuple[str, ...]) -> Steps:
    """Inserts a new step at `index`, under a name that no other has."""
    _check_count(len(steps) + 1)
    taken = {step.name for step in steps}
    name = next(name for k in count(len(steps) + 1) if (name := f"Step {k}") not in taken)
    return (*steps[:index], Step(name, scene, panels), *steps[index:])


def change_step(steps: Steps, index: int, **changes: object) -> Steps:
    return (*steps[:index], replace(steps[index], **changes), *steps[index + 1 :])


def remove_step(steps: Steps, index: int) -> Steps:
    return steps[:index] + steps[index + 1 :]


def move_step(steps: Steps, index: int, to: int) -> Steps:
    rest = remove_step(steps, index)
    return (*rest[:to], steps[index], *rest[to:])


def same_scene(one: Scene, other: Scene) -> bool:
    """Whether the two scenes differ at most in their view."""
    return replace(one, view=other.view) == other


def scenes(steps: Sequence[Step]) -> list[Scene]:
    """The steps' scenes, those beside them, and the work that readers left in them."""
    own = [scene for step in steps for scene in (step.scene, step.work) if scene]
    return own + [other.scene for step in steps for other in step.beside]


def has_scene(steps: Sequence[Step], scene: Scene) -> bool:
    """Whether some step has this scene, apart from its view."""
    return any(same_scene(step.scene, scene) for step in steps)


def check(document: Document) -> None:
    """Raises InputError unless the scene, every step and an exercise's start can be shown."""
    _check_count(len(document.steps))
    for number, step in enumerate(document.steps, 1):
        try:
            _ = [scene.network for scene in scenes([step])]
        except InputError as error:
            raise InputError(f"In step {number} ({step.name[:40]}): {error}") from error
    if document.exercise:
        try:
            _ = for_students(document).network
        except InputError as error:
            raise InputError(f"In the exercise's start: {error}") from error
    _ = document.network


def _check_count(steps: int) -> None:
    if steps > MOST:
        raise InputError(f"A talk can have up to {MOST} steps.")
