"""A reader's progress through a lesson: the current step, and the work that is kept when another is shown."""

import numpy as np
from msgspec.structs import replace

from explorer.document.document import Document, Step, blank_document
from explorer.document.scene import Scene
from explorer.document.steps import Steps, change_step, has_scene, same_scene, scenes
from explorer.document.view import View
from explorer.network.graph import graph, keys
from explorer.network.network import Network
from explorer.targets.sets import Synthetic
from explorer.targets.target import Target
from explorer.targets.truth import TruthTable

FEW_CHANGES = 10
"""Changes to this many weights, biases or rows of a truth table are quickly made again, so are not work."""
RECENT = 10
"""Of the scenes that a talk has put aside, those older than so many are kept only if they are work."""


def is_work(scene: Scene, given: Scene) -> bool:
    """Whether the scene is worth keeping: it differs from the `given` one by more than a few sliders."""
    return (
        not _similar_targets(scene.target, given.target)
        or any(own and own != other for own, other in zip(_results(scene), _results(given), strict=True))
        or bool(scene.model.network and not _similar_networks(scene.model.network, given.network))
    )


def current_step(document: Document) -> int:
    """The step whose scene is on show, or else the one that was being read, or else the likeliest."""

    def rank(index: int) -> tuple[bool, ...]:
        given, scene = document.steps[index].scene, document.scene
        return same_scene(given, scene), index == document.step, given.target == scene.target

    return max(range(len(document.steps)), key=rank, default=0)


def with_bookmark(document: Document, index: int) -> Document:
    """Makes the document open at this step."""
    return document if current_step(document) == index else replace(document, step=index)


def store_work(document: Document, index: int, saved: Document | None) -> Document:
    """Stores the current scene as the work of step `index`, if it is work or is in the `saved` document."""
    scene, steps = document.scene, document.steps
    stored = (saved.scene, *(step.work for step in saved.steps if step.work)) if saved else ()
    wanted = is_work(scene, steps[index].scene) or any(same_scene(scene, each) for each in stored)
    if not wanted or has_scene(steps, scene):
        return document
    # The step on show has no other work, unless its author came to it by way of the Steps dock.
    free = next((k for k in (index, *range(len(steps))) if not steps[k].work), index)
    return replace(document, steps=change_step(steps, free, work=scene))


def go_to_step(document: Document, index: int) -> Document:
    """Shows this step's scene, or the work that it kept if there is any."""
    step = document.steps[index]
    steps = change_step(document.steps, index, work=None) if step.work else document.steps
    return replace(document, scene=step.work or step.scene, steps=steps)


def is_same_picture(one: Scene, other: Scene) -> bool:
    """Whether the two scenes differ at most in where they are seen from and what is selected."""

    def essence(view: View) -> View:
        return replace(view.without_selection(), camera=View().camera, window=None, probe=None, picked=None)

    return same_scene(one, other) and essence(one.view) == essence(other.view)


def is_kept(scene: Scene, steps: Steps) -> bool:
    """Whether nothing is lost with this scene, since it is blank or one of the steps has it."""
    return any(is_same_picture(each, scene) for each in (blank_document().scene, *scenes(steps)))


def only_browsed(document: Document, saved: Document) -> bool:
    """Whether a talk has only gone from one of its steps to another since `saved`."""
    on_steps = all(is_kept(each.scene, document.steps) for each in (document, saved))
    return on_steps and saved.same_work(replace(document, scene=saved.scene))


def put_aside(document: Document, shown: Step) -> Steps:
    """The document's `aside`, with the scene on show unless it is kept already."""
    steps = document.steps
    if is_kept(shown.scene, steps + document.aside):
        return document.aside
    recent, older = document.aside[: RECENT - 1], document.aside[RECENT - 1 :]
    work = (each for each in older if all(is_work(each.scene, step.scene) for step in steps))
    return (shown, *recent, *work)


def same_progress(document: Document, index: int, saved: Document) -> bool:
    """Whether a reader at step `index` has only turned pages and moved sliders since `saved`."""

    def progress_at(one: Document, at: int) -> Document:
        steps = store_work(one, at, saved).steps
        unviewed = tuple(replace(step, work=step.work and replace(step.work, view=View())) for step in steps)
        return replace(one, scene=saved.scene, steps=unviewed, step=None)

    return bool(saved.steps) and progress_at(document, index) == progress_at(saved, current_step(saved))


def _results(scene: Scene) -> tuple[object, ...]:
    own = scene.training
    return own.losses.points, own.contenders, own.contest, own.growth, own.race, own.scaling


def _similar_targets(target: Target | None, given: Target | None) -> bool:
    if isinstance(target, Synthetic) and isinstance(given, Synthetic):
        return target.title == given.title  # Painting on a built-in set makes plain data of it.
    if isinstance(target, TruthTable) and isinstance(given, TruthTable):
        changed = sum(map(str.__ne__, target.column, given.column))
        return len(target.column) == len(given.column) and changed <= FEW_CHANGES
    return target == given


def _similar_networks(network: Network, given: Network) -> bool:
    """Whether they are wired alike, and differ in few numbers."""
    if network is given or network.hidden_units != given.hidden_units:
        return network is given
    own, other = graph(network), graph(given)
    return (
        np.array_equal(own.neurons["id"], other.neurons["id"])
        and np.array_equal(keys(own.links), keys(other.links))
        and int((own.neurons != other.neurons).sum() + (own.links != other.links).sum()) <= FEW_CHANGES
    )
