"""Whether a network meets an exercise's goal. The window and `nn-explorer check` both ask here."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from math import inf

import msgspec
import numpy as np

from explorer.analysis.error import SLICES, UNCERTAINTY, Error, search
from explorer.analysis.proof import MOST_INPUTS, iter_proof
from explorer.analysis.proof.algebraic import algebraic_bound
from explorer.analysis.proof.borders import Borders
from explorer.analysis.scores import scoring
from explorer.analysis.tally import Tally
from explorer.arrays import Bools, Domain, Floats
from explorer.document.exercise import Exercise, Goal
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.ticks import round_up, short
from explorer.network.network import Network
from explorer.targets.jumps import obstacle
from explorer.targets.target import Continuum, Samples, Target
from explorer.words import counted
from explorer.work import last_result

MOST_PARAMETERS = 1_000_000
NEGLIGIBLE = 1e-9
"""An error below this share of the goal is put in words, rather than as a figure such as 2.22e-16."""
ROUNDING = 1e-6
"""The share by which an error may pass the goal: round weights often give exactly it, but for rounding."""
_DECIDING = 2 * SLICES
"""The work on a mean error that is close to its goal."""
_NEARLY = 0.95
"""The most progress short of the goal, so that a full bar always means that it is met."""


@dataclass(frozen=True)
class Grade:
    reached: bool = False
    """Whether the error or the accuracy is good enough, whatever rules are broken."""
    share: float = 0.0
    value: float | None = None
    """The error, or the share of rows that are right; None if it cannot be measured."""
    result: str = ""
    """The same in words."""
    proven: bool = False
    """Whether a worst error is proven to be within the goal."""
    neurons: int | None = None
    faults: tuple[str, ...] = ()
    """The rules that are broken, or why there is nothing to measure."""

    @property
    def met(self) -> bool:
        return self.reached and not self.faults

    @property
    def progress(self) -> float:
        return 1.0 if self.met else min(self.share, 0.5 if self.faults else _NEARLY)

    @property
    def lines(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.result, *self.faults)))


def grade_work(exercise: Exercise, work: Network | Scene) -> Generator[None, None, Grade]:
    """Grades a network, or a scene's, and yields between slices of work. Any fault is in the Grade."""
    try:
        network = _network(exercise, work)
    except InputError as error:
        return Grade(faults=(str(error),))
    neurons, layers = count_hidden(network)
    faults = tuple(_iter_broken_limits(exercise.goal, network, neurons, layers))
    try:
        _check_fit(exercise, network)
        if isinstance(exercise.target, Samples):
            grade = yield from _grade_samples(exercise.goal, exercise.target, network)
        else:
            grade = yield from _grade_function(exercise, exercise.target, network)
    except InputError as error:
        return Grade(neurons=neurons, faults=(str(error), *faults))
    return replace(grade, neurons=neurons, faults=faults)


def count_hidden(network: Network) -> tuple[int, int]:
    """Counts the hidden neurons and layers. An output that feeds another neuron counts as hidden."""
    feeds = {group.id: np.zeros(group.size, bool) for group in network.groups}
    depths = {group.id: np.zeros(group.size, int) for group in network.groups}
    for group in network.weighted:
        depth = depths[group.id]
        depth += 1
        for link in group.links:
            sources, units = link.weights.nonzero()
            feeds[link.source][sources] = True
            np.maximum.at(depth, units, depths[link.source][sources] + 1)
    hidden = [depths[g.id][feeds[g.id] | (g.role == "hidden")] for g in network.weighted]
    return sum(map(len, hidden)), max((int(each.max(initial=0)) for each in hidden), default=0)


def _network(exercise: Exercise, work: Network | Scene) -> Network:
    if isinstance(work, Network):
        return work
    recipe = work.model.recipe
    if (
        recipe
        and recipe.follows_target
        and (work.domain != exercise.domain or _encode_target(work.target) != _encode_target(exercise.target))
    ):
        raise InputError("The construction is built on another target or domain than the exercise's.")
    return work.network


def _encode_target(target: Target | None) -> bytes:
    """The target as it is stored, for comparing those of two files. Data are equal only to themselves."""
    return msgspec.msgpack.encode(target, enc_hook=lambda array: array.astype(float).tobytes())


def _check_fit(exercise: Exercise, network: Network) -> None:
    for what, has, needs in (
        ("input", network.inputs, exercise.inputs),
        ("output", network.outputs, exercise.target.outputs),
    ):
        if has != needs:
            raise InputError(f"The network needs {counted(needs, what)}, and has {has:,}.")
    if network.parameter_count > MOST_PARAMETERS:
        raise InputError(f"Networks of more than {MOST_PARAMETERS:,} parameters are not marked.")


def _iter_broken_limits(goal: Goal, network: Network, neurons: int, layers: int) -> Iterator[str]:
    for what, has, most in (("hidden neuron", neurons, goal.neurons), ("hidden layer", layers, goal.layers)):
        if most is not None and has > most:
            yield f"It has {counted(has, what)}, and the limit is {most:,}."
    if not goal.lifts and any(group.role == "lift" and group.size for group in network.groups):
        yield "Lifts of the inputs are not allowed."
    if others := {group.activation.name for group in network.groups if group.size} - goal.allowed:
        instead = f" Use {' or '.join(goal.activations)}." if goal.activations else ""
        yield f"Not allowed as an activation: {', '.join(sorted(others))}.{instead}"


def _grade_samples(goal: Goal, samples: Samples, network: Network) -> Generator[None, None, Grade]:
    score = yield from scoring(network, samples)
    if score.wrong is None:
        return _grade_error(goal, score.error.worst if goal.kind == "worst" else score.error.mean)
    rows, right = len(score.wrong), int((~score.wrong).sum())
    share, needed = right / rows, 1.0 if goal.kind == "table" else goal.value
    percent = f" ({int(1000 * right / rows) / 10:g}%)" if goal.kind == "accuracy" else ""
    return Grade(
        share >= needed, share / needed, share, f"{right:,} of {counted(rows, 'row')} right{percent}."
    )


def _grade_function(exercise: Exercise, target: Continuum, network: Network) -> Generator[None, None, Grade]:
    goal, domain = exercise.goal, exercise.domain
    if goal.points:
        x = np.linspace(*domain[0], goal.points, endpoint=False)
        return _grade_error(goal, float(Tally(network, target).on_grid([x]).mean()))
    limit = _limit(goal)
    if goal.kind == "mean":
        error = yield from last_result(search(network, target, domain, limit=limit, slices=_DECIDING))
        return _grade_mean(goal, error)
    grade = yield from _grade_worst(goal, target, domain, network)
    if not grade.reached and (why := (yield from why_unprovable(exercise))):
        return replace(
            grade, result=f"{grade.result} {why} Ask for the exercise to be given a mean-error goal."
        )
    return grade


def _grade_worst(
    goal: Goal, target: Continuum, domain: Domain, network: Network
) -> Generator[None, None, Grade]:
    """Only a proof meets the goal, since samples can miss an error on a sliver."""
    limit = _limit(goal)

    def proven(seen: float) -> Grade:
        grade = _grade_error(goal, seen)
        return replace(grade, proven=True, result=f"{grade.result} Proven within {goal.value:g} everywhere.")

    error = yield from last_result(search(network, target, domain, slices=0))
    # On a jump itself, rounding can part a right answer from its target, so a sample is not the last word.
    if error.mean > limit:
        return _grade_error(goal, error.worst)
    tally = Tally(network, target)

    def accept(bound: float, points: Floats) -> bool:
        if bound > limit:
            tally.on_points(points)
        return bound <= limit

    if len(domain) <= MOST_INPUTS:
        bound = yield from algebraic_bound(network, target, domain, accept, as_typed=True)
        if bound <= limit:
            return proven(error.worst if error.worst <= limit else bound)
    if tally.worst > error.worst:
        error = replace(error, worst=tally.worst, at=tally.at, output=tally.output)
    steps = iter_proof(network, target, domain, enough=limit, known=error, as_typed=True)
    proof = yield from last_result(steps)
    if proof.bound <= limit:
        return proven(proof.seen)
    grade = _grade_error(goal, max(proof.seen, error.worst))
    if not grade.reached:
        return grade
    known = f" So far it is proven to be at most {round_up(proof.bound):g}." if proof.bound < inf else ""
    why = f" {proof.why}" if proof.why and len(domain) <= MOST_INPUTS else ""
    doubt = f"That counts only once it is proven within {goal.value:g} everywhere.{known}{why}"
    return replace(grade, reached=False, result=f"{grade.result} {doubt}")


def why_unprovable(exercise: Exercise) -> Generator[None, None, str]:
    """Why no answer can be expected to be proven within the exercise's worst error; otherwise nothing."""
    goal, target, domain = exercise.goal, exercise.target, exercise.domain
    if goal.kind != "worst" or isinstance(target, Samples):
        return ""
    if len(domain) > MOST_INPUTS:
        return f"Proofs are for up to {MOST_INPUTS} inputs, and this exercise has {len(domain)}."
    zero = Network.from_layers(
        [(np.zeros((len(domain), target.outputs)), np.zeros(target.outputs), "identity")]
    )
    size = yield from last_result(iter_proof(zero, target, domain, enough=1e300, budget=0.3))
    if size.bound == inf:
        return f"No worst error can be proven for this target. {size.why}"
    borders, steps = Borders(target, domain), "step" in goal.allowed
    straight = ~borders.matrices[:, 1:, 1:].any(axis=(1, 2))
    followed = steps & (straight | goal.lifts)

    def can_follow(low: Floats, high: Floats) -> Bools:
        crossed: Bools = (borders.signs(low, high, margin=1e-9)[:, followed] == 0).any(axis=1)
        return crossed

    # A jump that a step can follow must not hide a lower one that it cannot.
    jump = obstacle(target, domain, can_follow)
    if not jump or jump.kind != "jump" or jump.size <= 2 * _limit(goal):
        return ""
    point = np.array([jump.point])
    if not steps:
        cause = "Only a step can jump with it, and steps are not allowed."
    elif borders.signs(point, point, margin=1e-9)[:, ~followed].all():
        cause = "A step cannot be proven to jump in exactly the same place."
    else:
        cause = "A step can follow that jump only with lifts of the inputs, which are not allowed."
    size_text, half = short(jump.size), short(jump.size / 2)
    return f"The target jumps by {size_text}, so a network that does not is off by at least {half}. {cause}"


def _grade_mean(goal: Goal, error: Error) -> Grade:
    """Grades a mean error.

    One that cannot be told from the goal meets it, unless it is only roughly known.
    """
    mean, doubt = error.mean, error.mean_uncertainty
    figure = f"Mean absolute error: {mean:.6g} ± {round_up(doubt, 1):g}."
    if abs(mean - _limit(goal)) >= 2 * doubt:
        grade = _grade_error(goal, mean)
        shown = doubt and (len(error.at) > 2 or doubt > 0.02 * mean)
        return replace(grade, result=f"{grade.result[:-1]} ± {round_up(doubt, 1):g}.") if shown else grade
    if doubt <= UNCERTAINTY * goal.value:
        return Grade(
            True, 1.0, mean, f"{figure} That is as close to the goal as can be measured, so it counts."
        )
    return Grade(False, _NEARLY, mean, f"{figure} That is too uncertain to count. Make the error smaller.")


def _limit(goal: Goal) -> float:
    return goal.value * (1 + ROUNDING)


def _grade_error(goal: Goal, error: float) -> Grade:
    reached = error <= _limit(goal)
    # Enough digits that a near miss does not read as a hit, nor the other way round.
    text = next(t for n in range(3, 18) if (float(t := f"{error:.{n}g}") <= _limit(goal)) == reached)
    if 0 < error < NEGLIGIBLE * goal.value:
        text = "almost exactly 0"
    name = "Worst error" if goal.kind == "worst" else "Mean absolute error"
    return Grade(reached, goal.value / max(error, goal.value), error, f"{name}: {text}.")
