"""Setting an exercise: goals that suit a scene, what students may start from, and whether it all fits."""

from collections.abc import Generator
from decimal import ROUND_UP, Context
from math import ceil, floor
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.document import tuning
from explorer.document.arrangement import members
from explorer.document.document import Document, for_students
from explorer.document.exercise import KINDS, ORDINARY, Exercise, Goal, GoalKind, kinds_for
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.marking import Grade, count_hidden, grade_work, why_unprovable
from explorer.engine.points import constant_value
from explorer.engine.runs import with_random_weights
from explorer.errors import InputError
from explorer.learning.examples import examples
from explorer.network.graph import graph, grouped

ExerciseStart: TypeAlias = Literal["bare", "flat", "random", "same"]
STARTS: dict[ExerciseStart, str] = {
    "bare": "The inputs and outputs alone",
    "flat": "This shape, with weights and heights at zero",
    "random": "This shape, with random weights",
    "same": "This network, as it is",
}
SLACK = 1.2
"""A suggested goal allows so many times the lecturer's own error."""
FINEST, USUAL = 2e-3, 0.1
"""Shares of the best constant's error: the least that is suggested, and what is without a solution."""
_EXACT = 1e-9


def suggested_locks(scene: Scene) -> tuple[str, ...]:
    """Locks all that could do the work at one click, but not training if it gave the lecturer's network."""
    trained = scene.training.losses.points or (scene.training.growth and scene.training.growth.epochs)
    return (
        ("target", "constructions", "search")
        if trained
        else ("target", "constructions", "training", "search")
    )


def suggest_goals(scene: Scene) -> Generator[None, None, dict[GoalKind, Goal]]:
    """For each kind of goal that suits the target, one that the scene's own network just meets.

    If a constant would meet that too, the network is no solution, and the goal is set without it.
    The most natural kind comes first, unless it could not be proven.
    """
    if not (scene.target and (kinds := kinds_for(scene.target))):
        raise InputError("An exercise needs a target. Type a formula, or open a table, first.")
    network = scene.network
    used = {group.activation.name for group in network.weighted}
    goals, wanted = {}, examples(scene.target, scene.domain)[1]
    for kind in kinds:
        strict = Goal(kind, _EXACT)
        own = (yield from grade_work(Exercise("", strict, scene.target, scene.domain), scene)).value
        value, solved = (_error_goal if kind in ("worst", "mean") else _share_goal)(kind, own, wanted)
        goals[kind] = Goal(
            kind,
            value,
            (solved and network.hidden_units and count_hidden(network)[0]) or None,
            activations=() if used <= strict.allowed else tuple(sorted({*ORDINARY, *used})),
            lifts=any(group.role == "lift" for group in network.groups),
        )
    if "worst" in goals and (
        yield from _refusal(scene, Exercise("", goals["worst"], scene.target, scene.domain))
    ):
        return {"mean": goals["mean"], "worst": goals["worst"]}
    return goals


def check_provable(scene: Scene, exercise: Exercise) -> Generator[None, None, None]:
    """Raises InputError if the goal is a worst error that no student could have proven."""
    if why := (yield from _refusal(scene, exercise)):
        raise InputError(f"{why} Choose “{KINDS['mean']}” as the goal instead.")


def _refusal(scene: Scene, exercise: Exercise) -> Generator[None, None, str]:
    """The lecturer's own network may show that a proof is possible after all."""
    why = yield from why_unprovable(exercise)
    return "" if why and (yield from grade_work(exercise, scene)).met else why


def _error_goal(kind: GoalKind, own: float | None, wanted: Floats) -> tuple[float, bool]:
    """The error to reach, and whether it follows from the lecturer's `own`."""
    constant = float(constant_value(kind, wanted) or abs(wanted).max() or 1)
    # Rounding up adds as much as a tenth.
    solved = own is not None and 1.1 * SLACK * own < constant
    value = max(SLACK * own, FINEST * constant) if own is not None and solved else USUAL * constant
    return float(Context(2, ROUND_UP).create_decimal(f"{value:.12g}")), solved


def _share_goal(kind: GoalKind, own: float | None, wanted: Floats) -> tuple[float, bool]:
    """The same for the share of rows that are right. Without a solution, it is most of the way to all."""
    if kind == "table":
        return 0.0, own == 1
    constant = constant_value(kind, wanted)
    for parts in 100, 10_000:  # One class may hold over 99% of the rows.
        if (share := floor(parts * (own or 0)) / parts) > constant:
            return share, True
    return ceil(100 * (1 - USUAL * (1 - constant))) / 100, False


def start_from(scene: Scene, start: ExerciseStart) -> Model | None:
    match start:
        case "bare":
            return None
        case "same":
            return scene.model
        case "random":
            return with_random_weights(scene).model
    return _with_zero_heights(scene).model


def _with_zero_heights(scene: Scene) -> Scene:
    """Sets weights, biases and the heights of blocks to zero. Blocks keep their places, and lifts stay."""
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


def review_exercise(scene: Scene, exercise: Exercise) -> Generator[None, None, tuple[Grade, str]]:
    """Grades the lecturer's own network, and warns if students could have no work to do."""
    own = yield from grade_work(exercise, scene)
    locks = {*exercise.locked, *exercise.hidden}
    first = yield from grade_work(exercise, for_students(Document(scene, exercise=exercise)).scene)
    if first.met:
        return own, "What students start from meets the goal already."
    if {"constructions", "structure"} <= locks and not exercise.start:
        return own, "Students would start with no links, and could add none."
    if {"constructions", "weights", "training"} <= locks:
        return own, "Students would have no way to change a weight."
    if "constructions" not in locks:
        return own, "One click on a ready-made construction may meet the goal."
    return own, ""
