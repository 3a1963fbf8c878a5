"""Fresh processes: the first plot, a report, and what a window uses while it is left alone."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

import explorer
from explorer.course import exercises
from explorer.ui.settings import settings
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from explorer.work import finish
from tests.benchmarks.dragging import real_window, virtual_display
from tests.benchmarks.timing import Row, race
from tests.ui.driver import settle

BARE = """
import os
import numpy as np
from PySide6.QtWidgets import QApplication
import pyqtgraph as pg

class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)

application = QApplication([])
plot, x = Plot(), np.linspace(0, 6, 1000)
plot.plot(x, np.sin(x))
plot.resize(1480, 900)
plot.show()
application.exec()
"""
OURS = """
import os, pathlib, sys
from PySide6.QtCore import QTimer
from explorer.cli import main
from explorer.ui import settings
from PySide6.QtWidgets import QApplication, QGraphicsView

def watched(view, *arguments, real=QGraphicsView.__init__):
    real(view, *arguments)
    if until == "plot" and hasattr(view, "shown"):
        view.shown.connect(lambda: os._exit(0))

def ready(application, loop=QApplication.exec):
    (window,) = [each for each in application.topLevelWidgets() if hasattr(each, "plot3d")]
    if until == "controls":
        window.repaint()
        os._exit(0)
    window.docks.panel("3d").view.shown.connect(lambda: os._exit(0))
    return loop()

until, folder = sys.argv.pop(), pathlib.Path(sys.argv.pop())
QGraphicsView.__init__, QApplication.exec, settings.home = watched, ready, lambda: folder
main()
"""
"""It ends when the heat map has been painted, or the controls, or the 3-D plot."""
STARTS = [
    ("First plot", True, "plot", 1 / 1.5),
    ("First plot, with the gallery turned off", False, "plot", 1 / 1.5),
    ("Menus, gallery and controls", True, "controls", 0),
    ("First 3-D picture", True, "3-D", 0),
]
REPORTS = {
    "towers of one input": ["build", "towers", "--target", "sin(x)", "--domain", "0:6"],
    "towers of two inputs": ["build", "towers", "--target", "sin(x) cos(y)", "--domain", "0:3,0:3"],
    "a trained network": ["train", "--target", "sin(x)", "--domain", "0:6", "--shape", "1-10-1"],
}
IDLE = 2.0
"""Seconds."""


def processes(folder):
    """Both sides keep their bytecode, as installed programs do."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    env |= {"PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}

    def python(*words):
        command = [sys.executable, *words]
        return partial(subprocess.run, command, env=env, check=True, capture_output=True, timeout=30)

    timed = partial(race, seconds=0, rounds=5)
    for what, welcome, until, goal in STARTS:
        remembered = settings(home := Path(folder, str(welcome)))
        remembered.setValue("welcome", welcome)
        remembered.sync()
        job = f"{what}, against a bare pyqtgraph window"
        yield timed(job, python("-c", OURS, home, until), python("-c", BARE), goal)
    path, peer = Path(folder, "small.nnx"), python("-c", "import numpy, scipy.sparse")
    for what, words in REPORTS.items():
        python("-m", "explorer", *words, "-o", path)()
        job = f"`report` on {what}, against importing NumPy and scipy.sparse"
        yield timed(job, python("-m", "explorer", "report", path), peer, 1 / 3)


def rest(seconds):
    """The CPU time of all threads, while Qt's own loop runs."""
    loop, start = QEventLoop(), time.process_time()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    return time.process_time() - start


def idling():
    exercise = finish(exercises.build_exercise(exercises.find_exercise("five-towers")))
    with real_window() as window:
        for what, act in {
            "towers": lambda: None,
            "the gallery": window.panel(GalleryPanel).greeted.emit,
            "a lesson": lambda: window.workspace.open(explorer.lesson(6)),
            "an exercise": lambda: window.workspace.open(exercise),
        }.items():
            act()
            settle(window)
            rest(IDLE)  # Garbage is collected a second after the last change.
            used, allowed = rest(IDLE), IDLE / 1000
            job = f"CPU time in {IDLE:g} s of idling with {what}, against 0.1% of a core"
            yield Row(job, f"{used * 1e3:.1f} ms", f"{allowed * 1e3:.1f} ms", allowed / used, 1)


def run():
    with virtual_display(), tempfile.TemporaryDirectory() as folder:
        yield from processes(folder)
    yield from idling()
