"""A run of cascade-correlation, epoch by epoch."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from math import inf, log
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning import blas
from explorer.learning.cascade import options as presets
from explorer.learning.cascade.options import CascadeOptions
from explorer.learning.cascade.phases import MOST_EPOCHS, Pool, learnt, train_outputs
from explorer.learning.cascade.problem import Problem, class_of
from explorer.learning.cascade.retraining import THAWED, Retraining, without
from explorer.learning.cascade.stage import CascadeStage
from explorer.learning.evidence import FIRST_DECAY, STRONG, Fit, search_decay
from explorer.learning.gaussian_process import Process
from explorer.network.network import Network
from explorer.words import counted

FINALISTS, TRIAL = 6, 20
"""With retraining, so many of the best candidates are each tried in the network for so many epochs."""
SWAPS = 8
"""How many times pruning may replace a unit, in search of a network that can spare one."""
IDLE_UNITS = 6
"""Smooth growth ends after so many units that are not worth their place."""
WEIGHT_CREDIT, DECAY_CREDIT, UNIT_COST = 0.25, 2.0, 0.3
"""Empirical, in log evidence: for a weight that the rows set, for the decay's logarithm, and for a unit."""
FEW_WRONG = 0.04
"""A share of the rows."""
OVERLAP = 0.01
"""Classes overlap if a Gaussian process gets more than this share of the rows wrong."""
DECISIVE = 3.0
"""A lead in log evidence, which makes odds of 20 to 1."""
NO_SCORES = np.empty(0)

Phase: TypeAlias = Literal["outputs", "candidates"]
GrowthStep: TypeAlias = Generator["Growth", None, CascadeStage]
Ending: TypeAlias = Generator["Growth", None, tuple[CascadeStage, str]]
"""Returns the best stage, and the limit that stopped the run before it converged, if any did."""


class CascadeOutcome(NamedTuple):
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
    stage: CascadeStage
    outcome: CascadeOutcome | None = None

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


def grow(x: ArrayLike, y: ArrayLike, options: CascadeOptions, seconds: float = inf) -> Iterator[Growth]:
    """Checks the data at once. Where equal points have different classes, it learns the commonest.

    No unit is begun after so many seconds.
    """
    if not seconds >= 0:
        raise InputError(f"seconds must be a number, zero or more, not {seconds!r}.")
    return _quietly(_CascadeRun(Problem.of(x, y, options), options, seconds).epochs())


def cascade(
    X: ArrayLike,
    labels: ArrayLike,
    seed: int = 0,
    preset: str = "spirals",
    *,
    most_units: int | None = None,
    classes: bool = True,
    overfit: bool = False,
) -> Grown:
    """Grows a network by cascade-correlation until it classifies X, or has `most_units` hidden units.

    On noisy rows it stops at a smooth fit instead, unless it is to `overfit`.
    Two classes give one output, which is above 0.5 for the greater label; more give an output each, in
    ascending order. With `classes=False`, `labels` are values to fit. Presets: spirals, parity, compact.
    """
    usual = presets.preset(preset)
    most_units = usual.most_units if most_units is None else most_units
    options = replace(usual, seed=seed, most_units=most_units, classes=classes, overfit=overfit)
    problem = Problem.of(X, labels, options)
    if len(problem.overruled):
        raise InputError(
            f"The labels are contradictory: row {problem.overruled[0]} of X is the same point as a row with "
            "another label, so no network can get both right."
        )
    with blas.one_thread():
        [last] = deque(_quietly(_CascadeRun(problem, options).epochs()), maxlen=1)
    assert last.outcome
    return Grown(last.network, last.epochs, *last.outcome)


def _quietly(epochs: Iterator[Growth]) -> Iterator[Growth]:
    """Quickprop divides by slopes of zero. A context of its own leaves the caller's warnings as they are."""
    with np.errstate(all="ignore"):
        context = copy_context()
    return iter(partial(context.run, next, epochs, None), None)


class _CascadeRun:
    """One run of growth. Its steps yield their epochs, and return the stage that they reach."""

    def __init__(self, problem: Problem, options: CascadeOptions, seconds: float = inf) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._problem, self._options = problem, options
        self._random, self._epochs = np.random.default_rng(options.seed), 0
        self._on_show: CascadeStage

    def epochs(self) -> Iterator[Growth]:
        problem = self._problem
        weights = self._random.uniform(-1, 1, (len(problem.wanted), len(problem.basis)))
        stage = CascadeStage(problem, (), problem.basis, weights, np.zeros_like(problem.wanted))
        best, limit = yield from (self._smoothly if problem.noisy else self._exactly)(stage)
        end = self._epoch("outputs", best, True)
        end.outcome = CascadeOutcome(not limit, _reason(best, limit, learnt(best, self._options)))
        yield end

    def _exactly(self, stage: CascadeStage) -> Ending:
        """Adds units until every row is learnt."""
        options, best = self._options, None
        while True:
            phase = Retraining(stage).train() if options.retrain else train_outputs(stage, options)
            for stage, last in phase:
                if not last:
                    yield self._epoch("outputs", stage)
            if learnt(stage, options):
                return ((yield from self._pruned(stage)) if options.retrain else stage), ""
            if not best or (stage.wrong or 0, stage.error) < (best.wrong or 0, best.error):
                best = stage
            if limit := self._limit(stage):
                return best, limit
            yield self._epoch("outputs", stage, True)
            stage = yield from self._enlarged(stage)

    def _smoothly(self, stage: CascadeStage) -> Ending:
        """Adds units until the evidence has long stopped rising, and keeps the size that has the most.

        The cascade grows with a weak decay, and each size is smoothed apart from that. Otherwise a detail
        that takes several units would be smoothed away one unit at a time. If a Gaussian process has more
        evidence than the best size, the cascade goes on to learn its mean.
        """
        problem, grown, best = self._problem, list[CascadeStage](), None
        weak = FIRST_DECAY["classes" if problem.classes else "values"]
        while True:
            first = yield from self._trial(weak, stage, True)
            grown.append(first.state)
            fit = yield from search_decay(self._trial, first, *problem.wanted.shape)
            if not best or _merit(fit) > _merit(best):
                best = fit
            size, idle = len(best.state.units), len(stage.units) - len(best.state.units)
            exact = learnt(best.state, self._options)
            if exact and not problem.classes:
                return best.state, ""
            if (limit := "" if exact else self._limit(stage)) or exact or idle >= IDLE_UNITS:
                break
            yield self._epoch("outputs", fit.state, True)
            stage = yield from self._enlarged(first.state, decay=weak)
        for process in problem.process():
            yield self._epoch("outputs", self._on_show)
            if process and process.evidence > best.evidence + DECISIVE:
                wrong = class_of(process.mean[: problem.rows].T - 0.5) != class_of(problem.wanted)
                if not problem.classes or wrong.mean() > OVERLAP:
                    return (yield from self._towards(process, best.state, weak))
                if (best.state.wrong or 0) > FEW_WRONG * problem.rows:
                    # The classes do not overlap, so what the cascade took for noise is fine detail.
                    return (yield from self._exactly(grown[0].on(problem)))
        if best.state.wrong is not None and 0 < best.state.wrong <= FEW_WRONG * problem.rows:
            # Classes that touch but do not overlap are parted by about as many units, with steeper weights.
            for stage in grown[size : size + 3]:
                for decay in weak / 100, weak / 10_000:
                    stage = (yield from self._trial(decay, stage, False)).state
                    if not stage.wrong:
                        return stage, ""
        return best.state, limit if idle < 2 else ""

    def _towards(self, process: Process, stage: CascadeStage, decay: float) -> Ending:
        """Adds units until the cascade has learnt the process's mean, or they no longer help."""
        problem, errors, limit = self._problem, list[float](), ""
        stage = stage.on(problem.aimed_at(process))
        while True:
            stage = (yield from self._trial(decay, stage, True)).state
            errors.append(float(np.mean((stage.outputs - stage.problem.wanted) ** 2)))
            stalled = len(errors) > IDLE_UNITS and errors[-1] > errors[-1 - IDLE_UNITS] / 2
            if errors[-1] < process.tolerance or stalled or (limit := self._limit(stage)):
                return stage.on(problem), limit
            yield self._epoch("outputs", stage, True)
            stage = yield from self._enlarged(stage, decay=decay)

    def _trial(
        self, decay: float, stage: CascadeStage, shown: bool
    ) -> Generator[Growth, None, Fit[CascadeStage]]:
        retraining = Retraining(stage, decay=decay)
        for trained, _ in retraining.train():
            yield self._epoch("outputs", trained if shown else self._on_show)
        return retraining.judged()

    def _limit(self, stage: CascadeStage) -> str:
        """The limit that forbids another unit, if any does."""
        if len(stage.units) == self._options.most_units:
            return counted(len(stage.units), "hidden unit")
        return f"{self._seconds:g} seconds" if time.monotonic() > self._deadline else ""

    def _epoch(
        self, phase: Phase, stage: CascadeStage, last: bool = False, scores: Floats = NO_SCORES
    ) -> Growth:
        self._epochs, self._on_show = self._epochs + 1, stage
        return Growth(phase, self._epochs, scores, last, stage)

    def _enlarged(self, stage: CascadeStage, watched: bool = True, decay: float | None = None) -> GrowthStep:
        """Adds one unit. The stage on show stays meanwhile, with the scores if they are `watched`."""
        pool, shown = Pool(stage, self._options, self._random), self._on_show

        def waiting(last: bool = False) -> Growth:
            return (
                self._epoch("candidates", shown, last, scores) if watched else self._epoch("outputs", shown)
            )

        for scores, last in pool.train():  # noqa: B007  `waiting` reads the scores.
            if not last:
                yield waiting()
        finalists = np.argsort(-scores, kind="stable")[:FINALISTS]
        if self._options.retrain or decay:
            larger = yield from _fittest([pool.installed(stage, k) for k in finalists], TRIAL, waiting, decay)
        else:
            larger = pool.installed(stage, finalists[0])
        yield waiting(True)
        return larger

    def _pruned(self, best: CascadeStage) -> GrowthStep:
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
                stage = yield from self._enlarged(stage, watched=False)
                stage = yield from _fittest([stage], MOST_EPOCHS, waiting)
        return best


def _merit(fit: Fit[CascadeStage]) -> float:
    """The log evidence, corrected so that cascades of different sizes compare.

    Alone it favours a few strained units, which go wrong at the edges of the rows, over more that share the
    work under a stronger decay.
    """
    units = fit.state.units
    frozen = sum(len(unit.weights) for unit in units[:-THAWED])
    credit = WEIGHT_CREDIT * fit.effective + DECAY_CREDIT * log(min(fit.decay, STRONG))
    # The evidence does not count frozen weights, so they cost as in Schwarz's criterion.
    cost = UNIT_COST * len(units) + frozen * log(fit.state.problem.rows) / 2
    return fit.evidence + credit - cost


def _fittest(
    stages: list[CascadeStage], epochs: int, waiting: Callable[[], Growth], decay: float | None = None
) -> GrowthStep:
    """Retrains each, and keeps the one with the least loss."""
    trials = [Retraining(stage, epochs, decay) for stage in stages]
    for trial in trials:
        for _ in trial.train():
            yield waiting()
    return min(trials, key=lambda trial: trial.loss).stage


def _reason(best: CascadeStage, limit: str, exact: bool) -> str:
    rows, units = best.problem.rows, counted(len(best.units), "hidden unit")
    if best.wrong is None:
        result = f"an RMS error of {best.error**0.5:.3g}"
    else:
        result = f"{best.wrong:,} of {rows:,} points wrong" if best.wrong else f"all {rows:,} points right"
    stopped = f"Stopped at the limit of {limit} without converging. The best network is kept,"
    reason = f"{stopped if limit else 'Converged'} with {units}: {result}."
    if overruled := len(best.problem.overruled):
        reason += (
            f" The labels are contradictory: no network can get {counted(overruled, 'row')} right, "
            "since at least as many rows at the same point have another class."
        )
    if not (limit or exact or best.wrong == 0):
        reason += " More units would only follow the noise."
    return reason
