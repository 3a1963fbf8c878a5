"""Edits of a talk's steps."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import count

from msgspec.structs import replace

from explorer.document import assignment
from explorer.document.document import Document, Step, for_students
from explorer.document.scene import Scene
from explorer.errors import InputError

MOST = 500
Steps = tuple[Step, ...]
TEXTS = "name", "caption", "task", "notes", "notice", "answer"
CITATION = re.compile(r"\{\{([^{}@]{1,70})@\s*([0-9]{1,4})\s*\}\}")
"""A number of another step, such as {{worst@2}}. It follows that step through every edit of the order."""
LOST = "?"
"""Stands for the number of a cited step that is no longer there."""


def capture_step(steps: Steps, index: int, scene: Scene, panels: tuple[str, ...]) -> Steps:
    """Inserts a new step at `index`, under a name that no other has."""
    taken = {step.name for step in steps}
    name = next(name for k in count(len(steps) + 1) if (name := f"Step {k}") not in taken)
    return insert_steps(steps, index, (Step(name, scene, panels),))


def change_step(steps: Steps, index: int, **changes: object) -> Steps:
    return (*steps[:index], replace(steps[index], **changes), *steps[index + 1 :])


def insert_steps(steps: Steps, index: int, new: Steps, given: Steps = ()) -> Steps:
    """Inserts steps that are numbered as in `(*new, *given)`, where `given` are the others that they cite.

    Each of those is found among `steps` by its scene, and of several by its name.
    """
    _check_count(len(steps) + len(new))
    places = {k: k + len(new) * (k >= index) for k in range(len(steps))}
    own = {k: index + k for k in range(len(new))}
    for k, cited in enumerate(given, len(new)):
        if alike := [at for at, step in enumerate(steps) if same_scene(step.scene, cited.scene)]:
            own[k] = places[max(alike, key=lambda at: (steps[at] is cited, steps[at].name == cited.name))]
    old = _renumber(steps, places)
    return (*old[:index], *_renumber(new, own), *old[index:])


def copy_steps(steps: Steps, chosen: Sequence[int]) -> tuple[Steps, Steps]:
    """The chosen steps without a reader's work, and the others that they cite, for `insert_steps`."""
    texts = (text for k in chosen for text in texts_of(steps[k]))
    cited = {int(number) - 1 for text in texts for _, number in CITATION.findall(text)}
    given = [k for k in range(len(steps)) if k in cited and k not in chosen]
    copies = _reorder(steps, [*chosen, *given])[: len(chosen)]
    return tuple(replace(step, work=None) for step in copies), tuple(steps[k] for k in given)


def remove_steps(steps: Steps, chosen: Collection[int]) -> Steps:
    return _reorder(steps, [k for k in range(len(steps)) if k not in chosen])


def move_steps(steps: Steps, chosen: Sequence[int], to: int) -> Steps:
    """Puts the chosen steps together, with the first of them at `to`."""
    rest = [k for k in range(len(steps)) if k not in chosen]
    return _reorder(steps, [*rest[:to], *chosen, *rest[to:]])


def texts_of(step: Step) -> list[str]:
    """All of a step's texts that may quote numbers."""
    return [*(getattr(step, field) for field in TEXTS), *(choice.reason for choice in step.choices)]


def rewrite_texts(step: Step, rewrite: Callable[[str], str]) -> Step:
    """Rewrites each of `texts_of`. If none changes, it gives the very same step."""
    choices = tuple(replace(choice, reason=rewrite(choice.reason)) for choice in step.choices)
    new = replace(step, choices=choices, **{field: rewrite(getattr(step, field)) for field in TEXTS})
    return step if texts_of(new) == texts_of(step) else new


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
    _ = [scene.network for scene in scenes(document.aside)]
    others = document.earlier + document.later
    if others and not (document.exercise and len(others) < assignment.MOST):
        raise InputError(f"An assignment has up to {assignment.MOST} exercises, of which one is open.")
    _ = [one.scene.network for one in others]
    if document.exercise:
        try:
            _ = [one.scene.network for one in assignment.problems(for_students(document))]
        except InputError as error:
            raise InputError(f"In the exercise's start: {error}") from error
    _ = document.network


def _reorder(steps: Steps, order: Sequence[int]) -> Steps:
    return _renumber([steps[k] for k in order], {old: new for new, old in enumerate(order)})


def _renumber(steps: Sequence[Step], places: Mapping[int, int]) -> Steps:
    """Points the citations at their steps' new indices. One whose step has none is marked as lost."""

    def cite(match: re.Match[str]) -> str:
        place = places.get(int(match[2]) - 1)
        return "{{" + f"{match[1]}@{LOST if place is None else place + 1}" + "}}"

    return tuple(rewrite_texts(step, partial(CITATION.sub, cite)) for step in steps)


def _check_count(steps: int) -> None:
    if steps > MOST:
        raise InputError(f"A talk can have up to {MOST} steps.")
