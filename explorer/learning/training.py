"""A training run, epoch by epoch."""

from collections import deque
from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning import methods
from explorer.learning.backpropagation import Backpropagation
from explorer.learning.coordinates import Coordinates
from explorer.learning.examples import checked
from explorer.learning.losses import Squared, cross_entropy
from explorer.learning.objective import Objective, State
from explorer.learning.settings import TITLES, Settings
from explorer.learning.starts import check_trainable, within_reach
from explorer.network.network import Network
from explorer.work import quietly

FEW_PARAMETERS, MOST_PARAMETERS = 700, 3000
"""Levenberg-Marquardt is the default up to the first, and is refused past the second."""
MANY_ROWS, BATCH = 20_000, 256
RUNAWAY = 1e12
"""A loss that has grown so many times is not coming back."""
PATIENCE, SETTLED = 20, 1e-7
"""A descent has ended when so many epochs lower the loss by less than this share."""
STALLED = "The loss has stopped falling."
DIVERGED = "Training diverged, so the last finite network is kept. Try a lower learning rate."


@dataclass(frozen=True, eq=False)
class Epoch:
    number: int
    """0 is the network as it was given."""
    loss: float
    """Without the penalties: the mean squared error in Y's own units, or the mean cross-entropy in nats."""
    held_out: float | None
    """The loss on the rows that are held out, if any are."""
    method: str
    """The title of the one in use."""
    note: str
    """What was done to the weights before the first step, if anything."""
    total: float
    """The loss with the penalties."""
    _coordinates: Coordinates
    _point: Floats

    @cached_property
    def network(self) -> Network:
        return self._coordinates.network_at(self._point)


Run = Generator[Epoch | None, None, str]


def training(network: Network, x: ArrayLike, y: ArrayLike, settings: Settings, classes: bool = False) -> Run:
    """Yields each epoch from 0, and None between slices of a long one. Returns why it stopped."""
    return quietly(_run(network, x, y, settings, classes))


def chosen_method(network: Network, rows: int, settings: Settings) -> str:
    size = network.parameter_count - len(network.frozen)
    # The Jacobian has a row for each frozen parameter too.
    fits = size <= MOST_PARAMETERS and network.parameter_count <= 30 * MOST_PARAMETERS
    if settings.method == "levenberg-marquardt" and not fits:
        raise InputError(
            f"Levenberg-Marquardt trains up to {MOST_PARAMETERS:,} parameters, and this network has "
            f"{network.parameter_count:,}. Use L-BFGS or Adam."
        )
    if settings.method != "auto":
        return settings.method
    if 0 < settings.batch_size < rows:
        return "adam"
    if fits and size <= FEW_PARAMETERS:
        return "levenberg-marquardt"
    # The kinks of L1 stall a line search.
    return "adam" if settings.l1 or rows > MANY_ROWS else "l-bfgs"


def objective_of(network: Network, x: Floats, y: Floats, settings: Settings, classes: bool) -> Objective:
    squared = settings.loss == "squared" or (settings.loss == "auto" and not classes)
    coordinates = Coordinates(network, x, y, squared)
    loss, logits = (Squared(coordinates.output_spread), False) if squared else cross_entropy(network, y)
    passes = Backpropagation(network, logits)
    return Objective(coordinates, passes, loss, settings.l1, settings.l2, *coordinates.standardised(x, y))


def _run(network: Network, inputs: ArrayLike, outputs: ArrayLike, settings: Settings, classes: bool) -> Run:
    x, y = checked(network, inputs, outputs)
    check_trainable(network)
    random = np.random.default_rng(settings.seed)
    held = min(max(round(settings.held_out * len(x)), settings.held_out > 0), len(x) - 1)
    if held or len(x) > methods.SAMPLE:
        order = random.permutation(len(x))
        x, y = x.take(order, axis=0), y.take(order, axis=0)
    rows = len(x) - held
    method, note = chosen_method(network, rows, settings), ""

    def prepared(network: Network) -> tuple[Objective, Objective | None]:
        objective = objective_of(network, x[:rows], y[:rows], settings, classes)
        if not held:
            return objective, None
        features, wanted = objective.coordinates.standardised(x[rows:], y[rows:])
        return objective, replace(objective, features=features, wanted=wanted)

    def epoch(number: int, state: State) -> Generator[None, None, Epoch]:
        unit = objective.loss.unit
        tested = unit * (yield from test.at(state.point, derive=False)).loss if test else None
        return Epoch(
            number,
            unit * state.loss,
            tested,
            TITLES[method],
            note,
            unit * state.total,
            objective.coordinates,
            state.point,
        )

    objective, test = prepared(network)
    start = yield from objective.at(np.zeros(objective.coordinates.size), derive=False)
    yield (yield from epoch(0, start))
    nearer, note = within_reach(network, x[:rows], y[:rows], settings.seed)
    if note:
        objective, test = prepared(nearer)
        start = yield from objective.at(start.point, derive=False)
    if not isfinite(start.total):
        return "The network's outputs overflow on these rows. Start from new weights."

    monotone, number, totals = method not in ("sgd", "adam"), 0, deque([start.total], maxlen=PATIENCE + 1)
    for state in _descent(method, objective, start, settings, random):
        if not state:
            yield None
            continue
        if not (state.total <= RUNAWAY * max(start.total, 1) and abs(state.point).max() < 1e50):
            return DIVERGED
        yield (yield from epoch(number := number + 1, state))
        totals.append(state.total)
        if state.total < objective.loss.floor:
            return "The network fits every row."
        if number == settings.epochs:
            return f"Reached the limit of {number:,} epochs."
        if monotone and number >= PATIENCE and totals[-1] > (1 - SETTLED) * totals[0]:
            break
    return STALLED


def _descent(
    method: str, objective: Objective, start: State, settings: Settings, random: np.random.Generator
) -> methods.Descent:
    if method in ("sgd", "adam"):
        rule = (methods.sgd if method == "sgd" else methods.adam)(
            settings.rate, settings.momentum, len(start.point)
        )
        batch = settings.batch_size or (objective.rows if objective.rows <= methods.SAMPLE else BATCH)
        return methods.stochastic(objective, start.point, rule, batch, random)
    return methods.growing(
        methods.lbfgs if method == "l-bfgs" else methods.levenberg_marquardt, objective, start
    )
