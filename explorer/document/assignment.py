"""An assignment: a document with several exercises, of which one is open."""

from collections.abc import Sequence
from uuid import uuid4

from msgspec.structs import replace

from explorer.document.document import Document, Problem
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.network import Network

MOST = 20


def problems(document: Document) -> tuple[Problem, ...]:
    """All of the document's exercises, in order, each with the work on it."""
    if not document.exercise:
        return ()
    return (*document.earlier, Problem(document.title, document.exercise, document.scene), *document.later)


def titles(document: Document) -> list[str]:
    return [one.title or f"Exercise {number}" for number, one in enumerate(problems(document), 1)]


def go_to(document: Document, index: int) -> Document:
    return _with_problems(document, problems(document), index)


def add(document: Document, new: Sequence[Problem]) -> Document:
    """Appends exercises as the lecturer's own, and opens the first of them."""
    old = problems(document)
    if len(old) + len(new) > MOST:
        raise InputError(f"An assignment can have up to {MOST} exercises.")
    own = [replace(one, exercise=replace(one.exercise, handed_out=False, key=uuid4().hex[:8])) for one in new]
    return _with_problems(document, (*old, *own), len(old))


def remove(document: Document) -> Document:
    """Removes the open exercise. The scene of the only one stays."""
    if rest := document.earlier + document.later:
        return _with_problems(document, rest, min(len(document.earlier), len(rest) - 1))
    return replace(document, exercise=None)


def move(document: Document, index: int) -> Document:
    """Gives the open exercise another place in the order."""
    rest = document.earlier + document.later
    return replace(document, earlier=rest[:index], later=rest[index:])


def answers(assignment: Document, work: Document | Network) -> tuple[Scene | Network | None, ...]:
    """The work on each of the assignment's exercises. A lone network can answer only a lone exercise."""
    asked, given = problems(assignment), () if isinstance(work, Network) else problems(work)
    if len(asked) == 1 and len(given) <= 1:
        return (work if isinstance(work, Network) else work.scene,)
    scenes = {one.exercise.key: one.scene for one in given}
    return tuple(scenes.get(one.exercise.key) for one in asked)


def _with_problems(document: Document, each: tuple[Problem, ...], index: int) -> Document:
    shown = each[index]
    return replace(
        document,
        title=shown.title,
        exercise=shown.exercise,
        scene=shown.scene,
        earlier=each[:index],
        later=each[index + 1 :],
    )
