"""The real window with a 784-1000-200-10 network: frames a second in a slice, and the longest stalls."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer

import explorer
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import click, enter, find, settle, wait_for

NOTICED = 0.1
"""Seconds: about the shortest stall that is felt."""
SMOOTH = 30
"""Pictures a second."""


def mnist_sized():
    random = np.random.default_rng(0)
    return explorer.Network.from_layers(
        (random.normal(0, a**-0.5, (a, b)), random.normal(0, 0.1, b), "relu" if b > 10 else "identity")
        for a, b in pairwise((784, 1000, 200, 10))
    )


def watched(window, what, act):
    """How long it takes to settle, and the longest wait of the GUI thread's timer."""
    ticks, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    act()
    settle(window)
    timer.stop()
    ticks.append(time.perf_counter())
    stall = np.diff(ticks).max()
    job = f"784-1000-200-10, longest stall: {what} ({ticks[-1] - ticks[0]:.2f} s in all)"
    return Row(job, f"{1e3 * stall:.0f} ms", f"{1e3 * NOTICED:.0f} ms", NOTICED / stall, 0)


def run():
    with real_window() as window, tempfile.TemporaryDirectory() as folder:
        rates = []

        def drag_held():
            slider = find(window, "Hold all at")
            slider.setSliderDown(True)
            rates.append(
                frame_rate(window.workspace.plotted, lambda k: slider.setValue(5 * to_and_fro(k, 200)))
            )
            slider.setSliderDown(False)

        def edit():
            enter(window, "Lowest value", "0")
            wait_for(lambda: any(Path(window.settings.fileName()).parent.glob("unsaved/*.nnx")))

        explorer.save(mnist_sized(), path := Path(folder) / "wide.onnx")
        yield watched(window, "opening", lambda: window.files.open(path))
        click(window, "Plot over two mixes of all inputs")  # Inputs are held only in a slice along two.
        yield watched(window, "dragging, and the exact plots", drag_held)
        job = "784-1000-200-10, dragging the held inputs, both plots together"
        yield Row(job, f"{rates[0]:.0f} fps", f"{SMOOTH} fps", rates[0] / SMOOTH, 0)
        yield watched(window, "an edit, and its autosave", edit)
