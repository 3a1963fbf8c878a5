"""Setting an exercise: goals that suit a scene, what students may start from, and whether it all fits."""

from collections.abc import Generator
from decimal import ROUND_UP, Context
from math import floor
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.document import tuning
from explorer.document.arrangement import members
from explorer.document.document import Document
from explorer.document.exercise import ORDINARY, Exercise, Goal, Kind, for_students, kinds_for
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.marking import Mark, marking, size
from explorer.engine.runs import redrawn
from explorer.errors import InputError
from explorer.network.graph import graph, grouped

Start: TypeAlias = Literal["bare", "flat", "random", "same"]
STARTS: dict[Start, str] = {
    "bare": "The inputs and outputs alone",
    "flat": "This shape, with weights and heights at zero",
    "random": "This shape, with random weights",
    "same": "This network, as it is",
}
SLACK = 1.2
"""A suggested goal allows so many times the lecturer's own error."""
_EXACT = 1e-9


def suggesting(scene: Scene) -> Generator[None, None, dict[Kind, Goal]]:
    """For each kind of goal that suits the target, one that the scene's own network just meets."""
    if not (scene.target and (kinds := kinds_for(scene.target))):
        raise InputError("An exercise needs a target. Type a formula, or open a table, first.")
    network = scene.network
    used = {group.activation.name for group in network.weighted}
    goals = {}
    for kind in kinds:
        strict = Goal(kind, _EXACT)
        own = (yield from marking(Exercise("", strict, scene.target, scene.domain), scene)).value
        if kind in ("worst", "mean"):
            value = float(Context(2, ROUND_UP).create_decimal(max(SLACK * own, 1e-3))) if own else 0.05
        else:
            value = (floor(100 * (own or 0)) / 100 or 0.9) * (kind == "accuracy")
        goals[kind] = Goal(
            kind,
            value,
            (network.hidden_units and size(network)[0]) or None,
            activations=() if used <= strict.allowed else tuple(sorted({*ORDINARY, *used})),
            lifts=any(group.role == "lift" for group in network.groups),
        )
    return goals


def start_from(scene: Scene, start: Start) -> Model | None:
    match start:
        case "bare":
            return None
        case "same":
            return scene.model
        case "random":
            return redrawn(scene).model
    return _flattened(scene).model


def _flattened(scene: Scene) -> Scene:
    """Blocks keep their places and lose their heights. Lifts have nothing to lose."""
    kept = graph(scene.network).with_role("lift")
    for index, part in enumerate(scene.model.parts):
        if part.block:
            scene = tuning.with_block(scene, index, replace(part.block, height=0.0))
            kept = np.append(kept, members(scene, part))
    flat = graph(scene.network)
    neurons, links = flat.neurons.copy(), flat.links.copy()
    neurons["bias"][~np.isin(neurons["id"], kept)] = 0
    links["weight"][~np.isin(links["target"], kept)] = 0
    return scene.with_network(grouped(flat.with_rows(neurons, links)))


def reviewing(scene: Scene, exercise: Exercise) -> Generator[None, None, tuple[Mark, str]]:
    """The mark of the lecturer's own network, and a warning if students could have no work to do."""
    own = yield from marking(exercise, scene)
    locks = {*exercise.locked, *exercise.hidden}
    first = yield from marking(exercise, for_students(Document(scene, exercise=exercise)).scene)
    if first.met:
        return own, "What students start from meets the goal already."
    if {"constructions", "structure"} <= locks and not exercise.start:
        return own, "Students would start with no links, and could add none."
    if {"constructions", "weights", "training"} <= locks:
        return own, "Students would have no way to change a weight."
    return own, ""
