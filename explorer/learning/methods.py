"""The optimisers. Each yields a State per epoch, and None within one, until it finds no way down."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from typing import TypeAlias

import numpy as np

from explorer.arrays import Floats
from explorer.learning.objective import Objective, State

Descent: TypeAlias = Iterator[State | None]
UpdateRule: TypeAlias = Callable[[Floats], Floats]
"""From each gradient in turn, the step to subtract."""

MEMORY = 20
"""How many steps L-BFGS remembers."""
SAMPLE = 4096
"""So many rows tell the curvature well enough, and the way down at first."""
COARSE, DAMPED = 1e-4, 1e-6
"""A standardised loss above the first, or a damping above the second, dwarfs the rounding of float32."""
PATIENCE, SETTLED = 20, 1e-7
"""A descent has ended when so many epochs lower the loss by less than this share."""


def sgd(rate: float, momentum: float, size: int) -> UpdateRule:
    velocity = np.zeros(size)

    def step(gradient: Floats) -> Floats:
        velocity[:] = momentum * velocity + gradient
        return rate * velocity

    return step


def adam(rate: float, momentum: float, size: int) -> UpdateRule:
    """Kingma and Ba's, with β₁ = momentum, β₂ = 0.999 and ε = 1e-8."""
    mean, square, steps = np.zeros(size), np.zeros(size), count(1)

    def step(gradient: Floats) -> Floats:
        t = next(steps)
        mean[:] += (1 - momentum) * (gradient - mean)
        square[:] += 0.001 * (gradient * gradient - square)
        root = (1 - 0.999**t) ** 0.5
        change: Floats = rate * root / (1 - momentum**t) * mean / (np.sqrt(square) + 1e-8 * root)
        return change

    return step


def stochastic(
    objective: Objective, point: Floats, rule: UpdateRule, batch: int, random: np.random.Generator
) -> Descent:
    rough = objective.rough()
    if batch >= objective.rows:
        state = yield from objective.at(point)
        while True:
            state = yield from (rough if state.loss > COARSE else objective).at(
                state.point - rule(state.gradient)
            )
            yield state
    while True:
        order = random.permutation(objective.rows)
        for start in range(0, objective.rows, batch):
            state = yield from rough.on(order[start : start + batch]).at(point)
            point = point - rule(state.gradient)
            yield None
        yield (yield from objective.at(point, derive=False))


def lbfgs(objective: Objective, point: Floats) -> Descent:
    """The two-loop recursion, with a search for a step that meets the weak Wolfe conditions."""
    state = yield from objective.at(point)
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    while state.gradient.any():
        direction, shares = -state.gradient, []
        for step, change, product in reversed(memory):
            shares.append(step @ direction / product)
            direction -= shares[-1] * change
        if memory:
            direction *= memory[-1][2] / (memory[-1][1] @ memory[-1][1])
        else:
            # A unit step, or less if a straight line would take the loss to zero sooner.
            direction /= np.maximum(abs(direction).sum(), direction @ direction / state.total)
        for step, change, product in memory:
            direction += (shares.pop() - change @ direction / product) * step

        slope, low, high, length, found = state.gradient @ direction, 0.0, np.inf, 1.0, None
        for _ in range(25):
            trial = yield from objective.at(state.point + length * direction)
            if trial.total < state.total + 1e-4 * length * min(float(slope), 0.0):
                found, low = trial, length
                if trial.gradient @ direction >= 0.9 * slope:
                    break
            else:
                high = length
            length = 3 * low if high == np.inf else low + (high - low) * (0.5 if low else 0.3)
            yield None
        if found:
            step, change = found.point - state.point, found.gradient - state.gradient
            if (product := float(step @ change)) > 1e-10 * (change @ change) > 0:
                memory.append((step, change, product))
            yield (state := found)
        elif memory:
            memory.clear()
        else:
            return


def levenberg_marquardt(objective: Objective, point: Floats) -> Descent:
    """Solves (curvature + damping)·step = −gradient. The damping follows how well the fall was foreseen."""
    from scipy.linalg.lapack import dposv

    rows = max(SAMPLE, 20 * len(point))
    sample = objective if objective.rows <= rows else objective.on(slice(rows))
    rough, identity = sample.rough(), np.eye(len(point))
    # While the loss is high and falls fast, float32 can judge the steps too.
    judge = rough if sample is objective else objective
    state = yield from judge.at(point)
    damping = 0.01 * min(state.total, 1)
    while state.gradient.any():
        curvature = yield from (rough if damping > DAMPED else sample).curvature(state.point)
        for attempt in range(1, 16):
            _, step, failed = dposv(
                (curvature + damping * identity).T, -state.gradient, lower=True, overwrite_a=True
            )
            if not failed:
                trial = yield from judge.at(state.point + step)
                clear = trial.total > COARSE and abs(trial.total - state.total) > COARSE * state.total
                if judge is not objective and not clear:
                    judge = objective
                    state = yield from judge.at(state.point)
                    trial = yield from judge.at(trial.point)
                if trial.total < state.total:
                    break
            damping *= 2**attempt
            yield None
        else:
            return
        gain = 2 * (state.total - trial.total) / (step @ (damping * step - state.gradient))
        damping = max(damping * max(1 / 5, 1 - (2 * gain - 1) ** 3), 1e-18)
        yield (state := trial)


def growing(method: Callable[[Objective, Floats], Descent], objective: Objective, start: State) -> Descent:
    """Descends on the first rows, which must be a fair sample, and takes more as that stops helping on all.

    An epoch is as many steps as cost one pass over all rows.
    """
    best, size = start, max(SAMPLE, 4 * len(start.point))
    while 4 * size <= objective.rows:
        descent, helping = method(objective.on(slice(size)), best.point), True
        while helping:
            point, steps = best.point, min(objective.rows // size, 50)
            for state in descent:
                yield None
                if state:
                    point, steps = state.point, steps - 1
                    if not steps:
                        break
            state = yield from objective.at(point, derive=False)
            helping = state.total < 0.99 * best.total
            if state.total < best.total:
                yield (best := state)
        size *= 4
    totals = deque([best.total], maxlen=PATIENCE + 1)
    for state in method(objective, best.point):
        yield state
        if state:
            totals.append(state.total)
            if len(totals) > PATIENCE and totals[-1] > (1 - SETTLED) * totals[0]:
                return
