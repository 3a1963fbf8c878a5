"""Finds which of an exercise's controls a change to the scene needs, whatever gesture made it."""

from collections.abc import Iterator

import numpy as np

from explorer.document.document import Document
from explorer.document.exercise import CONTROLS
from explorer.document.scene import Scene
from explorer.network.graph import graph, keys
from explorer.network.network import Network

_CONTROL_OF_FIELD = {
    **dict.fromkeys(("settings", "contenders"), "training"),
    **dict.fromkeys(("cascade", "growth", "race", "contest", "region_counts"), "search"),
    **dict.fromkeys(("scaling", "question"), "constructions"),
}
"""The control that each field of a scene's training needs."""


def barred_controls(document: Document) -> tuple[str, ...]:
    """The controls that are locked or hidden. A lecturer's own copy has none."""
    exercise = document.exercise
    return _with_search(*exercise.locked, *exercise.hidden) if exercise and exercise.handed_out else ()


def hidden_controls(document: Document) -> tuple[str, ...]:
    exercise = document.exercise
    return _with_search(*exercise.hidden) if exercise and exercise.handed_out else ()


def _with_search(*controls: str) -> tuple[str, ...]:
    """Adds "search" to "training", since a search for a shape trains networks."""
    return (*controls, "search") if "training" in controls else controls


def lock_message(control: str) -> str:
    return f"Locked in this exercise: {CONTROLS[control].lower()}."


def violated_control(document: Document, scene: Scene, by: str = "") -> str:
    """The locked or hidden control that the change to `scene` needs, or "" if it needs none.

    Weights do not tell how they were found, so `by` names the control that gave them, or is "paste".
    """
    if not (locks := barred_controls(document)):
        return ""
    return next((need for need in _needed_controls(document.scene, scene, by) if need in locks), "")


def _needed_controls(before: Scene, after: Scene, by: str) -> Iterator[str]:
    if (before.target, before.domain) != (after.target, after.domain):
        yield "target"
    for name, control in _CONTROL_OF_FIELD.items():
        new = getattr(after.training, name)
        # Results may be cleared as they go out of date. Of a cascade, that leaves a moment with no epochs.
        if new and new != getattr(before.training, name) and (name != "growth" or new.epochs):
            yield control
    old, new = before.model, after.model
    if new.recipe and new.recipe != old.recipe:
        yield "constructions"
        if type(new.recipe) is not type(old.recipe):
            yield from ("structure", "activations")
    elif new.network and new.network is not old.network:
        yield "weights" if by == "paste" else by
        yield from _network_controls(before.network, new.network, by)


def _network_controls(before: Network, after: Network, by: str) -> Iterator[str]:
    old, new = graph(before), graph(after)
    shape, activation = ["id", "role"], ["kind", "slope", "curve"]
    if not (
        np.array_equal(old.neurons[shape], new.neurons[shape])
        and np.array_equal(keys(old.links), keys(new.links))
    ):
        yield "structure"
        # New neurons bring their usual activation, but pasted ones could bring any.
        if by == "paste" and not np.isin(new.neurons["kind"], old.neurons["kind"]).all():
            yield "activations"
        return
    if not np.array_equal(old.neurons[activation], new.neurons[activation]):
        yield "activations"
    if (old.neurons["bias"] != new.neurons["bias"]).any() or (old.links != new.links).any():
        yield by or "weights"
