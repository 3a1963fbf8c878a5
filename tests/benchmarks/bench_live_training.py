"""Training in the real window against training alone, and its frame rate against a drag's."""

import time
from math import prod

from explorer.constructions.dense import dense
from explorer.document import tuning
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.document.view import View
from explorer.engine.runs import epochs
from explorer.learning.settings import Settings
from explorer.targets.formula import Formula
from explorer.topics.playground import new_playground
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import settle, wait_for

SECONDS, ROUNDS = 1.5, 5
CASES = [
    ("1-16-1", "sin(2x) + cos(x) + x + sin(20x)", [1, 16, 1]),
    ("2-8-8-1", "sin(3x) cos(3y)", [2, 8, 8, 1]),
    ("2-32-32-1", "sin(3x) cos(3y)", [2, 32, 32, 1]),
]


def headless(scene):
    run = (epoch for epoch in epochs(scene) if epoch)
    next(run)
    start = time.perf_counter()
    for epoch in run:
        if (taken := time.perf_counter() - start) > SECONDS:
            return epoch.number / taken


def live(window):
    """Epochs a second, and how often the plot shows a new one."""
    player = window.docks.panel("training").player
    player.play()
    wait_for(lambda: player.frame)
    first, start = player.frame.epoch.number, time.perf_counter()
    shown = frame_rate(plot_of(window).view.shown, lambda _: None, SECONDS)
    assert player.playing, player.news
    player.pause()
    taken = time.perf_counter() - start
    wait_for(lambda: player.worker.idle)
    settle(window)
    return (player.frame.epoch.number - first) / taken, shown


def plot_of(window):
    return window.docks.panel("3d") if window.docks.panel("3d").isVisible() else window.docks.panel("2d")


def panned(window):
    """The frame rate while the plot is panned, so that every frame is computed anew."""
    (_, *others) = window.workspace.scene.domain

    def move(k):
        shift = to_and_fro(k, 50) / 100
        window.workspace.set_view(live=True, window=((shift - 3, shift + 3), *others))

    return frame_rate(plot_of(window).view.shown, move, SECONDS)


def dragged(window):
    """The frame rate while the output's bias is dragged, with the same panels on show."""
    workspace, scene = window.workspace, window.workspace.scene

    def move(k):
        moved = tuning.with_biases(scene, scene.network.groups[-1].neurons, to_and_fro(k, 50) / 100)
        workspace.edit(moved, window, live=True)

    rate = frame_rate(plot_of(window).view.shown, move, SECONDS)
    workspace.undo()
    settle(window)
    return rate


def best_rates(window, document, layout):
    """Epochs a second, alone and live; then frames a second, in that same live run and in a drag."""
    rounds = []
    for _ in range(ROUNDS):
        window.workspace.open(document)
        window.arrange(layout)
        settle(window)
        rounds.append((headless(document.scene), dragged(window), live(window)))
    alone, drags, runs = zip(*rounds, strict=True)
    return max(alone), *max(runs, key=prod), max(drags)


def compared(job, ours, peer, unit, goal):
    return Row(job, f"{ours:,.0f} {unit}", f"{peer:,.0f} {unit}", ours / peer, goal)


def run():
    with real_window() as window:
        player = window.docks.panel("training").player
        for name, formula, sizes in CASES:
            domain = ((-3.0, 3.0),) * sizes[0]
            model, plan = Model(network=dense(sizes, domain)), Training(Settings("adam", epochs=10**6))
            scene = Scene(Formula(formula), domain, model, View(slow_start=False), plan)
            alone, speed, shown, drag = best_rates(window, Document(scene), "train")
            yield compared(f"Adam on {name}, live against headless", speed, alone, "epochs/s", 0.5)
            yield compared(f"The plot while {name} trains, against a drag", shown, drag, "fps", 0.4)
            idle = panned(window)
            player.play()
            busy = panned(window)
            assert player.playing, player.news
            player.halt()
            yield compared(f"Panning while {name} trains, against idle", busy, idle, "fps", 0.5)
        # A playground keeps to a pace that can be watched, so its speed is not compared.
        *_, shown, drag = best_rates(window, new_playground(), "playground")
        yield compared("The plot while the playground trains, against a drag", shown, drag, "fps", 0.4)
