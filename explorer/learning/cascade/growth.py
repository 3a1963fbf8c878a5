"""A run of cascade-correlation, epoch by epoch."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning import blas
from explorer.learning.cascade import options as presets
from explorer.learning.cascade.options import Options
from explorer.learning.cascade.phases import MOST_EPOCHS, Pool, learnt, train_outputs
from explorer.learning.cascade.problem import Problem
from explorer.learning.cascade.retraining import THAWED, Retraining, without
from explorer.learning.cascade.stage import Stage
from explorer.network.network import Network
from explorer.words import counted

FINALISTS, TRIAL = 6, 20
"""With retraining, so many of the best candidates are each tried in the network for so many epochs."""
SWAPS = 8
"""How many times pruning may replace a unit, in search of a network that can spare one."""
NO_SCORES = np.empty(0)

Phase: TypeAlias = Literal["outputs", "candidates"]
Step: TypeAlias = Generator["Growth", None, Stage]


class Outcome(NamedTuple):
    won: bool
    reason: str


@dataclass(eq=False, slots=True)
class Growth:
    """One epoch. The last has an outcome, and holds the best network of the run."""

    phase: Phase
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


def grow(x: ArrayLike, y: ArrayLike, options: Options, seconds: float = inf) -> Iterator[Growth]:
    """Checks the data at once. Where equal points have different classes, it learns the commonest.

    No unit is begun after so many seconds.
    """
    if not seconds >= 0:
        raise InputError(f"seconds must be a number, zero or more, not {seconds!r}.")
    return _quietly(_Run(Problem.of(x, y, options), options, seconds).epochs())


def cascade(
    X: ArrayLike,
    labels: ArrayLike,
    seed: int = 0,
    preset: str = "spirals",
    *,
    most_units: int | None = None,
    classes: bool = True,
) -> Grown:
    """Grows a network by cascade-correlation until it classifies X, or has `most_units` hidden units.

    Two classes give one output, which is above 0.5 for the greater label; more give an output each, in
    ascending order. With `classes=False`, `labels` are values to fit. Presets: spirals, parity, compact.
    """
    usual = presets.preset(preset)
    most_units = usual.most_units if most_units is None else most_units
    options = replace(usual, seed=seed, most_units=most_units, classes=classes)
    problem = Problem.of(X, labels, options)
    if len(problem.overruled):
        raise InputError(
            f"The labels are contradictory: row {problem.overruled[0]} of X is the same point as a row with "
            "another label, so no network can get both right."
        )
    with blas.one_thread():
        [last] = deque(_quietly(_Run(problem, options).epochs()), maxlen=1)
    assert last.outcome
    return Grown(last.network, last.epochs, *last.outcome)


def _quietly(epochs: Iterator[Growth]) -> Iterator[Growth]:
    """Quickprop divides by slopes of zero. A context of its own leaves the caller's warnings as they are."""
    with np.errstate(all="ignore"):
        context = copy_context()
    return iter(partial(context.run, next, epochs, None), None)


class _Run:
    """Its steps yield their epochs, and return the stage that they reach."""

    def __init__(self, problem: Problem, options: Options, seconds: float = inf) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._problem, self._options = problem, options
        self._random, self._epochs = np.random.default_rng(options.seed), 0

    def epochs(self) -> Iterator[Growth]:
        problem, options = self._problem, self._options
        weights = self._random.uniform(-1, 1, (len(problem.wanted), len(problem.basis)))
        stage, best = Stage(problem, (), problem.basis, weights, np.zeros_like(problem.wanted)), None
        while True:
            phase = Retraining(stage).train() if options.retrain else train_outputs(stage, options)
            for stage, last in phase:
                if not last:
                    yield self._epoch("outputs", stage)
            won = learnt(stage, options)
            if won or not best or (stage.wrong or 0, stage.error) < (best.wrong or 0, best.error):
                best = stage
            full = len(stage.units) == options.most_units
            if won or full or time.monotonic() > self._deadline:
                break
            yield self._epoch("outputs", stage, True)
            stage = yield from self._enlarged(stage)
        if won and options.retrain:
            best = yield from self._pruned(best)
        end = self._epoch("outputs", best, True)
        limit = counted(options.most_units, "hidden unit") if full else f"{self._seconds:g} seconds"
        end.outcome = Outcome(won, _reason(best, won, limit))
        yield end

    def _epoch(self, phase: Phase, stage: Stage, last: bool = False, scores: Floats = NO_SCORES) -> Growth:
        self._epochs += 1
        return Growth(phase, self._epochs, scores, last, stage)

    def _enlarged(self, stage: Stage, shown: Stage | None = None) -> Step:
        """With one more unit. A search that is not to be watched shows another stage meanwhile."""
        pool = Pool(stage, self._options, self._random)
        for scores, last in pool.train():
            if not last:
                yield (
                    self._epoch("outputs", shown)
                    if shown
                    else self._epoch("candidates", stage, False, scores)
                )
        finalists = np.argsort(-scores, kind="stable")[:FINALISTS]
        if self._options.retrain:
            waiting = (
                partial(self._epoch, "outputs", shown)
                if shown
                else partial(self._epoch, "candidates", stage, False, scores)
            )
            larger = yield from _fittest([pool.installed(stage, k) for k in finalists], TRIAL, waiting)
        else:
            larger = pool.installed(stage, finalists[0])
        yield self._epoch("outputs", shown) if shown else self._epoch("candidates", stage, True, scores)
        return larger

    def _pruned(self, best: Stage) -> Step:
        """Drops the unit that is missed least. If the rest cannot cope, a new unit takes its place."""
        stage, swaps = best, 0
        while len(best.units) > 1 and time.monotonic() < self._deadline:
            waiting = partial(self._epoch, "outputs", best)
            fewer = [without(stage, place) for place in range(len(stage.units))[-THAWED:]]
            stage = yield from _fittest(fewer, TRIAL, waiting)
            stage = yield from _fittest([stage], MOST_EPOCHS, waiting)
            if learnt(stage, self._options):
                best = stage
            elif (swaps := swaps + 1) > SWAPS:
                break
            else:
                stage = yield from self._enlarged(stage, best)
                stage = yield from _fittest([stage], MOST_EPOCHS, waiting)
        return best


def _fittest(stages: list[Stage], epochs: int, waiting: Callable[[], Growth]) -> Step:
    """Retrains each, and keeps the one with the least loss."""
    trials = [Retraining(stage, epochs) for stage in stages]
    for trial in trials:
        for _ in trial.train():
            yield waiting()
    return min(trials, key=lambda trial: trial.loss).stage


def _reason(best: Stage, won: bool, limit: str) -> str:
    rows, units = best.problem.rows, counted(len(best.units), "hidden unit")
    if best.wrong is None:
        result = f"an RMS error of {best.error**0.5:.3g}"
    else:
        result = f"{best.wrong:,} of {rows:,} points wrong" if best.wrong else f"all {rows:,} points right"
    stopped = f"Stopped at the limit of {limit} without converging. The best network is kept,"
    reason = f"{'Converged' if won else stopped} with {units}: {result}."
    if overruled := len(best.problem.overruled):
        reason += (
            f" The labels are contradictory: no network can get {counted(overruled, 'row')} right, "
            "since at least as many rows at the same point have another class."
        )
    if not won and best.wrong is None:
        reason += " If the data is noisy, a larger tolerance stops sooner and overfits less."
    return reason
