"""The real window with a 784-1000-200-10 network: frames a second in a slice, and the longest stalls."""

import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer

import explorer
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.ui.driver import enter, find, settle, wait_for


def mnist_sized():
    random = np.random.default_rng(0)
    return explorer.Network.from_layers(
        (random.normal(0, a**-0.5, (a, b)), random.normal(0, 0.1, b), "relu" if b > 10 else "identity")
        for a, b in pairwise((784, 1000, 200, 10))
    )


@contextmanager
def watched(window, what):
    """Prints how long it takes to settle, and the longest wait of the GUI thread's timer."""
    ticks, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    settle(window)
    timer.stop()
    ticks.append(time.perf_counter())
    print(f"{what}: {ticks[-1] - ticks[0]:.2f} s, longest stall {1000 * np.diff(ticks).max():.0f} ms")


def drag_held(window):
    slider = find(window, "Hold all at")
    with watched(window, "Dragging, and the exact plots"):
        slider.setSliderDown(True)
        rate = frame_rate(window.workspace.plotted, lambda k: slider.setValue(5 * to_and_fro(k, 200)))
        slider.setSliderDown(False)
    print(f"Pictures a second, in both plots together: {rate:.0f}")


def main():
    with real_window() as window, tempfile.TemporaryDirectory() as folder:
        explorer.save(mnist_sized(), path := Path(folder) / "wide.onnx")
        with watched(window, "Opening"):
            window.files.open(path)
        drag_held(window)
        with watched(window, "An edit, and its autosave"):
            enter(window, "Lowest value", "0")
            wait_for(lambda: any(Path(window.settings.fileName()).parent.glob("unsaved/*.nnx")))


if __name__ == "__main__":
    main()
