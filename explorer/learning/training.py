"""A training run, epoch by epoch."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import isfinite

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning import methods
from explorer.learning.backpropagation import Backpropagation
from explorer.learning.coordinates import Coordinates
from explorer.learning.evidence import is_noiseless
from explorer.learning.examples import checked
from explorer.learning.losses import Squared, cross_entropy
from explorer.learning.objective import Objective, State
from explorer.learning.settings import TITLES, Settings
from explorer.learning.smoothing import regularised
from explorer.learning.starts import check_trainable, unseen_weights, within_reach
from explorer.network.dead import DEAD, describe_dead
from explorer.network.network import Network
from explorer.work import quietly

FEW_PARAMETERS, MOST_PARAMETERS = 700, 3000
"""Levenberg-Marquardt is the default up to the first, and is refused past the second."""
MANY_ROWS, BATCH = 20_000, 256
RUNAWAY = 1e12
"""A loss that has grown so many times is not coming back."""
PERIODS = {"levenberg-marquardt": 10, "l-bfgs": 100, "adam": 200, "sgd": 200}
"""So many epochs show whether a descent is still making headway."""
DEATH_PERIOD = 200
"""Epochs between checks for a dead network."""
STALLED = "The loss has stopped falling."
SMOOTHED = "The fit is kept smooth, so that it does not follow noise in the rows."
DIVERGED = "Training diverged, so the last finite network is kept. Try a lower learning rate."
FAILURES = (DIVERGED, DEAD)
"""The reasons for stopping that mean that training has failed begin with one of these."""


@dataclass(frozen=True, eq=False)
class Epoch:
    number: int
    """0 is the network as it was given. A run that ends by going back repeats an earlier number."""
    loss: float
    """Without the penalties: the mean squared error in Y's own units, or the mean cross-entropy in nats."""
    held_out: float | None
    """The loss on the rows that are held out, if any are."""
    method: str
    """The title of the one in use."""
    note: str
    """What was done to the weights before the first step, if anything."""
    total: float
    """What is being minimised, with the penalties."""
    best: bool
    """Whether this is the epoch to keep, of those so far."""
    _coordinates: Coordinates
    _point: Floats

    @cached_property
    def network(self) -> Network:
        return self._coordinates.network_at(self._point)


EpochRun = Generator[Epoch | None, None, str]


def training(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    settings: Settings,
    classes: bool = False,
    noisy: bool = False,
) -> EpochRun:
    """Yields each epoch from 0, and None between slices of a long one. Returns why it stopped.

    Rows that may be `noisy`, such as a table's, get a smooth fit. If rows are held out, the run ends by going
    back to the epoch that did best on them. The setting `overfit` turns both off.
    """
    return quietly(_run(network, x, y, settings, classes, noisy))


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
    # The other methods would ignore these settings.
    usual = Settings()
    if 0 < settings.batch_size < rows or (settings.rate, settings.momentum) != (usual.rate, usual.momentum):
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
    rows = coordinates.standardised(x, y)
    return Objective(coordinates, passes, loss, settings.l1, settings.l2, *rows, coordinates.weights)


def _run(
    network: Network, inputs: ArrayLike, outputs: ArrayLike, settings: Settings, classes: bool, noisy: bool
) -> EpochRun:
    x, y = checked(network, inputs, outputs)
    check_trainable(network)
    random = np.random.default_rng(settings.seed)
    held = min(max(round(settings.held_out * len(x)), settings.held_out > 0), len(x) - 1)
    if held or len(x) > methods.SAMPLE:
        order = random.permutation(len(x))
        x, y = x.take(order, axis=0), y.take(order, axis=0)
    rows = len(x) - held
    method, note = chosen_method(network, rows, settings), ""
    goes_back = held and not settings.overfit
    # A penalty that the user has set takes the place of ours, and a linear model needs none.
    smooth = noisy and network.hidden_units and not (settings.overfit or settings.l1 or settings.l2)
    # Outputs reach 0 and 1 only by saturating, so their squared error hides noise, and falls without end.
    classes = classes or bool(smooth and _gives_probabilities(network, y))
    smooth = smooth and not is_noiseless(x, y)
    best: Epoch | None = None
    best_l2 = 0.0

    def prepared(network: Network) -> tuple[Objective, Objective | None]:
        objective = objective_of(network, x[:rows], y[:rows], settings, classes)
        if not held:
            return objective, None
        features, wanted = objective.coordinates.standardised(x[rows:], y[rows:])
        return objective, replace(objective, features=features, wanted=wanted)

    def epoch(number: int, state: State) -> Generator[None, None, Epoch]:
        nonlocal best, best_l2
        unit = objective.loss.unit
        loss, total = unit * state.loss, unit * state.total
        tested = unit * (yield from test.at(state.point, derive=False)).loss if test else None
        if not best:
            better = True
        elif goes_back and tested is not None and best.held_out is not None:
            better = tested < best.held_out or not isfinite(best.held_out)
        else:
            better = state.l2 != best_l2 or not total >= best.total
        now = Epoch(
            number, loss, tested, TITLES[method], note, total, better, objective.coordinates, state.point
        )
        if better:
            best, best_l2 = now, state.l2
        return now

    def descend() -> EpochRun:
        descent = _descent(method, settings, len(start.point), random)
        if smooth:
            own = objective.coordinates
            centre = own.start * unseen_weights(own.network, x[:rows], y[:rows])
            # A step whose weight shrank without its bias would move away from the rows.
            smoothed = replace(objective, penalised=own.weights + own.hidden_biases, centre=centre)
            states = regularised(
                descent, smoothed, start, x[:rows], y[:rows], PERIODS[method], settings.epochs
            )
        else:
            states = descent(objective, start)
        number, now = 0, None
        for state in states:
            if not state:
                yield None
                continue
            if not (state.loss <= RUNAWAY * max(start.total, 1) and abs(state.point).max() < 1e50):
                return DIVERGED
            yield (now := (yield from epoch(number := number + 1, state)))
            if state.total < objective.loss.floor:
                return "The network fits every row."
            if number == settings.epochs:
                break
            # SGD and Adam never stop by themselves.
            due = method in ("sgd", "adam") and number % DEATH_PERIOD == 1
            if due and (dead := describe_dead(now.network, x[:rows])):
                return dead
        if dead := describe_dead(now.network if now else objective.coordinates.network, x[:rows]):
            return dead
        if number == settings.epochs:
            return f"Reached the limit of {number:,} epochs."
        return f"{STALLED} {SMOOTHED}" if smooth else STALLED

    objective, test = prepared(network)
    start = yield from objective.at(np.zeros(objective.coordinates.size), derive=False)
    yield (yield from epoch(0, start))
    nearer, note = within_reach(network, x[:rows], y[:rows], settings.seed)
    if note:
        objective, test = prepared(nearer)
        start = yield from objective.at(start.point, derive=False)
    if not isfinite(start.total):
        return "The network's outputs overflow on these rows. Start from new weights."
    reason = yield from descend()
    if goes_back and best and not reason.startswith(FAILURES):
        yield best
        return f"{reason} Epoch {best.number:,} did best on the rows held out, and is kept."
    return reason


def _gives_probabilities(network: Network, y: Floats) -> bool:
    """Whether `y` holds classes, and the outputs are their probabilities."""
    names = {group.activation.name for group in network.groups if group.role == "output"}
    exclusive = names == {"softmax"} and (y.sum(axis=1) == 1).all()
    return bool((names == {"sigmoid"} or exclusive) and np.isin(y, (0, 1)).all())


def _descent(
    method: str, settings: Settings, size: int, random: np.random.Generator
) -> Callable[[Objective, State], methods.Descent]:
    """The method as a function of an objective and a start. SGD and Adam keep their momentum throughout."""
    if method in ("l-bfgs", "levenberg-marquardt"):
        return partial(methods.growing, methods.lbfgs if method == "l-bfgs" else methods.levenberg_marquardt)
    rule = (methods.sgd if method == "sgd" else methods.adam)(settings.rate, settings.momentum, size)

    def descend(objective: Objective, start: State) -> methods.Descent:
        batch = settings.batch_size or (objective.rows if objective.rows <= methods.SAMPLE else BATCH)
        return methods.stochastic(objective, start.point, rule, batch, random)

    return descend
