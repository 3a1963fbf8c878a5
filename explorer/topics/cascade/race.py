"""The race of cascade-correlation against backpropagation on a fixed network."""

from collections.abc import Iterator, Sequence
from time import thread_time
from typing import TypeVar

import numpy as np

from explorer.analysis.scores import labels
from explorer.arrays import Floats
from explorer.document.scene import Scene
from explorer.document.training import FloatRows, Race, RaceEntry
from explorer.figures.samples import subset
from explorer.figures.ticks import short
from explorer.learning.settings import Settings
from explorer.network.activations import IDENTITY, SIGMOID
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.truth import TruthTable
from explorer.topics.cascade.growth import iter_growth, rows_of
from explorer.words import counted
from explorer.work import Work, as_part

EPOCHS, WORK = 20_000, 2_000_000_000
"""A run of backpropagation has so many epochs, or WORK / (rows × parameters) if that is fewer."""
RATES = {True: (1.0, 0.3, 0.1), False: (0.3, 0.1, 0.01)}
"""For classes and for regression. Each has a whole run, since the rate that starts best often ends worst."""
MOMENTUM = 0.95
STRETCHES = 16
T = TypeVar("T")
RacePoint = tuple[int, float, float]


class _Clock:
    """Adds up this thread's computing inside a run, and none of the measuring between its epochs."""

    seconds = 0.0

    def time_steps(self, run: Iterator[T | None]) -> Iterator[T]:
        began = thread_time()
        for each in run:
            if each is not None:
                self.seconds += thread_time() - began
                yield each
                began = thread_time()


def run_race(scene: Scene) -> Work[Race]:
    """Grows a cascade, and trains a fixed network at each rate. Only backpropagation's best run counts."""
    x, y = rows_of(scene)
    cascade, rates = (yield from _run_cascade(scene, x)), RATES[scene.has_classes]
    runs, epochs = [], int(np.clip(WORK // (len(x) * fixed_network(scene).parameter_count), 1, EPOCHS))
    for k, rate in enumerate(rates):
        run = _run_backpropagation(scene, x, y, rate, epochs, cascade.curve[-1][2])
        won, runner = yield from as_part(run, k, len(rates))
        last, _, error = runner.curve[-1]
        runs.append(((not won, last if won else error), runner))
        epochs = max(last, 1) if won else epochs
    return Race(cascade, min(runs, key=lambda run: run[0])[1])


def fixed_network(scene: Scene) -> Network:
    """The network that backpropagation trains: for a truth table, the n-2n-1 of parity studies.

    Otherwise it is Lang and Witbrock's for the spirals: three layers of five, each fed by all before it.
    """
    assert scene.target
    inputs, table = len(scene.domain), isinstance(scene.target, TruthTable)
    hidden = [2 * inputs] if table else [5, 5, 5]
    groups = [Group(0, np.arange(inputs), np.zeros(inputs), role="input")]
    for k, size in enumerate([*hidden, scene.target.outputs], 1):
        links = tuple(Link(g.id, np.zeros((g.size, size))) for g in (groups[-1:] if table else groups))
        ids, last = groups[-1].neurons[-1] + 1 + np.arange(size), k > len(hidden)
        activation = IDENTITY if last and not scene.has_classes else SIGMOID
        groups.append(Group(k, ids, np.zeros(size), activation, links, "output" if last else "hidden"))
    return Network(groups)


def unit_changes(networks: Sequence[Network], x: Floats) -> FloatRows:
    """How far each hidden unit's output moves from one network to the next. One yet to come is constant."""
    x, most = x[subset(len(x))], max(network.hidden_units for network in networks)
    values = np.zeros((len(networks), len(x), most))
    for own, network in zip(values, networks, strict=True):
        if ids := [group.neurons for group in network.groups if group.role == "hidden"]:
            own[:, : network.hidden_units] = network.units_at(np.concatenate(ids), x)
    return tuple(map(tuple, np.diff(values, axis=0).std(axis=1).round(5).tolist()))


def _run_cascade(scene: Scene, x: Floats) -> Work[RaceEntry]:
    clock, curve, networks, spans = _Clock(), list[RacePoint](), list[Network](), list[int]()
    # The race is to learn every row, and the rival is not smoothed either.
    for growth in clock.time_steps(iter_growth(scene, overfit=True)):
        if growth.ends_phase or not curve:
            curve.append((growth.epochs, clock.seconds, growth.error))
        if growth.ends_phase and growth.phase == "outputs" and growth.units == len(networks):
            networks.append(growth.network)
            spans.append(growth.epochs)
        yield None
    assert growth.outcome
    networks = networks or [growth.network]
    method = f"grown to {counted(growth.units, 'hidden unit')}"
    result = _describe_result(growth.outcome.won, curve[-1], growth.wrong)
    return RaceEntry("Cascade", method, result, tuple(curve), tuple(spans[1:]), unit_changes(networks, x))


def _run_backpropagation(
    scene: Scene, x: Floats, y: Floats, rate: float, epochs: int, goal: float
) -> Work[tuple[bool, RaceEntry]]:
    """Trains the fixed network. It wins by the cascade's rule for classes, or else at the error `goal`."""
    from explorer.learning.cascade.phases import MARGIN
    from explorer.learning.starts import reinitialised
    from explorer.learning.training import Epoch, training

    classes, seed = scene.has_classes, scene.training.cascade.seed
    start = reinitialised(fixed_network(scene), x, y, seed)
    settings = Settings("sgd", rate=rate, momentum=MOMENTUM, seed=seed, epochs=epochs)
    clock, curve, seen, due = _Clock(), list[RacePoint](), list[Epoch](), 0.0
    for epoch in clock.time_steps(training(start, x, y, settings, classes)):
        spent = epoch.number / epochs
        if epoch.number >= due or spent >= 1:
            due, outputs = 1.02 * epoch.number, epoch.network(x)
            error = float(np.mean((outputs - y) ** 2))
            curve.append((epoch.number, clock.seconds, error))
            seen.append(epoch)
            won = bool(abs(outputs - y).max() < MARGIN if classes else error <= goal)
            if won or spent >= 1:
                break
        yield spent
    numbers = [each.number for each in seen]
    ends = np.unique(np.searchsorted(numbers, np.linspace(0, numbers[-1], STRETCHES + 1))).tolist()
    missed = labels(outputs) != labels(y)
    shape = "-".join(str(group.size) for group in start.groups)
    shape += " with shortcuts" if len(start.groups) > 3 else ""
    return won, RaceEntry(
        "Backpropagation",
        f"{shape}, rate {rate:g}, momentum {MOMENTUM}",
        _describe_result(won, curve[-1], int(missed.sum()) if classes else None),
        tuple(curve),
        tuple(numbers[k] for k in ends[1:]),
        unit_changes([seen[k].network for k in ends], x),
    )


def _describe_result(won: bool, last: RacePoint, wrong: int | None) -> str:
    epochs, seconds, error = last
    taken = f"{epochs:,} epochs, {short(seconds, 2)} s"
    if wrong is None:
        return f"RMS {short(error**0.5)} after {taken}"
    return f"solved in {taken}" if won else f"stopped at {taken}, with {wrong:,} wrong"
