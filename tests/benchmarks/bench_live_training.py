"""Training in the real window against training alone, and the window's frame rate meanwhile."""

import time

from msgspec.structs import replace

from explorer.constructions.dense import dense
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.document.view import View
from explorer.engine.runs import epochs
from explorer.learning.settings import Settings
from explorer.targets.formula import Formula
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import settle, wait_for

SECONDS = 2.5
CASES = [
    ("1-16-1", "sin(2x) + cos(x) + x + sin(20x)", [1, 16, 1]),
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


def run():
    with real_window() as window:
        player = window.docks.panel("training").player
        for name, formula, sizes in CASES:
            domain = ((-3.0, 3.0),) * sizes[0]
            scene = Scene(
                Formula(formula), domain, Model(network=dense(sizes, domain)), View(slow_start=False)
            )
            scene = replace(scene, training=Training(Settings(method="adam", epochs=10**6)))
            window.workspace.open(Document(scene))
            window.arrange("train")
            settle(window)
            alone, (speed, shown) = headless(scene), live(window)
            ours, peer = f"{speed:,.0f} epochs/s at {shown:.0f} fps", f"{alone:,.0f} epochs/s"
            yield Row(f"Adam on {name}, live against headless", ours, peer, speed / alone, 0.5)
            idle = panned(window)
            player.play()
            busy = panned(window)
            assert player.playing, player.news
            player.halt()
            job = f"Panning while {name} trains, against idle"
            yield Row(job, f"{busy:.0f} fps", f"{idle:.0f} fps", busy / idle, 0.5)
