"""A run of cascade-correlation, epoch by epoch."""

from collections import deque
from collections.abc import Iterator
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning.cascade import options as presets
from explorer.learning.cascade.options import Options
from explorer.learning.cascade.phases import Pool, learnt, train_outputs
from explorer.learning.cascade.problem import Problem
from explorer.learning.cascade.retraining import Retraining
from explorer.learning.cascade.stage import Stage
from explorer.network.network import Network

FINALISTS, TRIAL = 6, 20
"""With retraining, so many of the best candidates are each tried in the network for so many epochs."""
NO_SCORES = np.empty(0)


class Outcome(NamedTuple):
    won: bool
    reason: str


@dataclass(eq=False, slots=True)
class Growth:
    """One epoch. The last has an outcome, and holds the best network of the run."""

    phase: Literal["outputs", "candidates"]
    epochs: int
    """So far, of both phases."""
    scores: Floats
    """Each candidate's correlation with the error; empty in the outputs' phase."""
    ends_phase: bool
    stage: Stage
    outcome: Outcome | None = None

    @property
    def units(self) -> int:
        return len(self.stage.units)

    @property
    def error(self) -> float:
        """Mean squared, in Y's units."""
        return self.stage.error

    @property
    def wrong(self) -> int | None:
        """How many rows are put in another class than their own; None for regression."""
        return self.stage.wrong

    @property
    def network(self) -> Network:
        """Takes the raw inputs. Each hidden unit is a group, and the weights into it are frozen."""
        return self.stage.network


@dataclass(frozen=True)
class Grown:
    network: Network
    epochs: int
    won: bool
    reason: str


def grow(x: ArrayLike, y: ArrayLike, options: Options) -> Iterator[Growth]:
    """Checks the data at once. Where equal points have different classes, it learns the commonest."""
    return _quietly(_epochs(Problem.of(x, y, options), options))


def cascade(
    X: ArrayLike,  # noqa: N803
    labels: ArrayLike,
    seed: int = 0,
    preset: str = "spirals",
    *,
    most_units: int = Options().most_units,
    classes: bool = True,
) -> Grown:
    """Grows a network by cascade-correlation until it classifies X, or has `most_units` hidden units.

    Two classes give one output, which is above 0.5 for the greater label; more give an output each, in
    ascending order. With `classes=False`, `labels` are values to fit. Presets: spirals, parity, compact.
    """
    options = replace(presets.preset(preset), seed=seed, most_units=most_units, classes=classes)
    problem = Problem.of(X, labels, options)
    if len(problem.overruled):
        raise InputError(
            f"The labels are contradictory: row {problem.overruled[0]} of X is the same point as a row with "
            "another label, so no network can get both right."
        )
    [last] = deque(_quietly(_epochs(problem, options)), maxlen=1)
    assert last.outcome
    return Grown(last.network, last.epochs, *last.outcome)


def _quietly(epochs: Iterator[Growth]) -> Iterator[Growth]:
    """Quickprop divides by slopes of zero. A context of its own leaves the caller's warnings as they are."""
    with np.errstate(all="ignore"):
        context = copy_context()
    return iter(partial(context.run, next, epochs, None), None)


def _epochs(problem: Problem, options: Options) -> Iterator[Growth]:
    random, epochs = np.random.default_rng(options.seed), 0
    weights = random.uniform(-1, 1, (len(problem.wanted), len(problem.basis)))
    stage, best = Stage(problem, (), problem.basis, weights, np.zeros_like(problem.wanted)), None
    while True:
        phase = Retraining(stage).train() if options.retrain else train_outputs(stage, options)
        for stage, last in phase:
            epochs += 1
            if not last:
                yield Growth("outputs", epochs, NO_SCORES, False, stage)
        won = learnt(stage, options)
        if won or not best or (stage.wrong or 0, stage.error) < (best.wrong or 0, best.error):
            best = stage
        if won or len(stage.units) == options.most_units:
            yield Growth("outputs", epochs, NO_SCORES, True, best, Outcome(won, _reason(best, won, options)))
            return
        yield Growth("outputs", epochs, NO_SCORES, True, stage)

        pool = Pool(stage, options, random)
        for scores, last in pool.train():
            epochs += 1
            yield Growth("candidates", epochs, scores, last and not options.retrain, stage)
        ranking = np.argsort(-scores, kind="stable")
        if not options.retrain:
            stage = pool.installed(stage, ranking[0])
            continue
        trials = [Retraining(pool.installed(stage, place), TRIAL) for place in ranking[:FINALISTS]]
        for trial in trials:
            for _, last in trial.train():
                epochs += 1
                yield Growth("candidates", epochs, scores, last and trial is trials[-1], stage)
        stage = min(trials, key=lambda trial: trial.loss).stage


def _reason(best: Stage, won: bool, options: Options) -> str:
    def some(count: int, thing: str) -> str:
        return f"{count:,} {thing}{'s' * (count != 1)}"

    rows, overruled, units = (
        best.basis.shape[1],
        len(best.problem.overruled),
        some(len(best.units), "hidden unit"),
    )
    if best.wrong is None:
        result = f"an RMS error of {best.error**0.5:.3g}"
    else:
        result = f"{best.wrong:,} of {rows:,} points wrong" if best.wrong else f"all {rows:,} points right"
    note = (
        f" The labels are contradictory: {some(overruled, 'row')} cannot be right, since the same point also "
        "has another class."
    ) * bool(overruled)
    if won:
        return f"Converged with {units}: {result}.{note}"
    return (
        f"Stopped at the limit of {some(options.most_units, 'hidden unit')} without converging. "
        f"The best network is kept: {units}, {result}.{note}"
    )
