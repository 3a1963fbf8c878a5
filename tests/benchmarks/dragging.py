"""Counts the frames that show a new result while something in the real window is dragged."""

import math
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer

from explorer.ui.app import open_window
from explorer.ui.application import Application
from tests.display import virtual_display
from tests.ui.driver import settle

MOUSE_RATE = 125
"""Moves a second, as a common mouse sends them."""


@contextmanager
def real_window():
    with virtual_display(), tempfile.TemporaryDirectory() as folder:
        _ = Application()
        window = open_window(Path(folder))
        settle(window)
        yield window
        window.leave()


def frame_rate(shown, move, seconds=2.5):
    """How often the signal `shown` comes while `move(k)` is called for k = 0, 1, …"""
    frames, failures, moves = [], [], iter(range(10**9))

    def count(*_):
        frames.append(time.perf_counter())

    def step():
        try:
            move(next(moves))
        except AssertionError as error:  # Qt would only print it.
            failures.append(error)

    shown.connect(count)
    mouse, loop = (
        QTimer(interval=math.floor(1000 / MOUSE_RATE), timerType=Qt.TimerType.PreciseTimer),
        QEventLoop(),
    )
    mouse.timeout.connect(step)
    mouse.start()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    mouse.stop()
    shown.disconnect(count)
    if failures:
        raise failures[0]
    return len(frames) / seconds


def to_and_fro(k, reach):
    return abs(k % (2 * reach) - reach)
