"""Fresh processes: a window that can be used, a report, and what a window uses while it is left alone."""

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
from explorer import cli

def prepare(words, real=cli._prepare):
    run = real(words)  # It imports the app, which would be slower if Qt were loaded already.
    from explorer.ui import app
    app.Application.exec, app.home = watch, lambda: folder
    return run

def watch(application):
    from PySide6.QtCore import QEvent, QObject
    from PySide6.QtWidgets import QScrollArea

    (window,) = [each for each in application.topLevelWidgets() if hasattr(each, "docks")]
    waiting = {"controls", "plot"}

    def painted(part):
        if len(sys.argv) == 1 or window.files.path:
            waiting.discard(part)
        if not waiting:
            os._exit(0)

    class Controls(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted("controls")
            return False

    def connect(panel):
        def shown():
            if panel.result.request.scene.target == window.workspace.scene.target:
                painted("plot")

        if panel.id == until:
            panel.view.shown.connect(shown)
        elif panel.role == "controls":
            panel.findChild(QScrollArea).widget().installEventFilter(Controls(panel))

    window.docks.built.connect(connect)
    for panel in window.docks.panels.values():
        connect(panel)
    return super(type(application), application).exec()

until, folder = sys.argv.pop(), pathlib.Path(sys.argv.pop())
cli._prepare = prepare
cli.main()
"""
"""It ends when the controls and one of the plots have been painted, for the file if there is one."""
STARTS = [
    ("The gallery and the 2-D plots", True, False, "2d", 1 / 2),
    ("The controls and the 2-D plots", False, False, "2d", 1 / 2),
    ("The controls and the 2-D plots of a file", False, True, "2d", 1 / 2),
    ("The first 3-D picture", True, False, "3d", 0),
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
    explorer.save(
        explorer.towers("sin(x)", [(0, 6)], 20),
        file := Path(folder, "opened.nnx"),
        target="sin(x)",
        domain=[(0, 6)],
    )
    for what, welcome, with_file, until, goal in STARTS:
        remembered = settings(home := Path(folder, str(welcome)))
        remembered.setValue("welcome", welcome)
        remembered.sync()
        job = f"{what}, against a bare pyqtgraph window"
        yield timed(
            job, python("-c", OURS, *([file] if with_file else []), home, until), python("-c", BARE), goal
        )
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
            "the gallery": window.guide.browse,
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
