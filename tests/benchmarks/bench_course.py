"""Moving to a lesson's next step against drawing that step again, and marking 300 files against 30."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import explorer
from explorer.course import exercises
from explorer.document import tuning
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.work import finish
from tests.benchmarks.dragging import real_window
from tests.benchmarks.timing import Row, best_times
from tests.ui.driver import settle

LESSONS = 2, 5, 6, 10
ROUNDS = 3


def until_drawn(window, act):
    start = time.perf_counter()
    act()
    settle(window)
    return time.perf_counter() - start


def step_times(window, number):
    """For each step after the first: going to it, and drawing it again with its docks in place."""
    workspace, dock = window.workspace, window.panel(LessonPanel)
    # Built anew, so that no number or network is remembered from the round before.
    workspace.open(document := explorer.lesson(number))
    settle(window)
    for step in document.steps[1:]:
        moving = until_drawn(window, lambda: QTest.mouseClick(dock.next, Qt.MouseButton.LeftButton))
        assert workspace.scene == step.scene
        nudged = replace(step.scene, domain=tuple((a, b + 1e-9) for a, b in step.scene.domain))
        yield moving, until_drawn(window, lambda scene=nudged: workspace.edit(scene))


def stepping():
    with real_window() as window:
        # The pause before a task is checked would be counted on both sides, and flatter the ratio.
        window.guide.reader.settling.setInterval(0)
        for number in LESSONS:
            rounds = [list(step_times(window, number)) for _ in range(ROUNDS)]
            moving, redrawing = np.min(rounds, axis=0).mean(axis=0)
            job = f"Next step of lesson {number}, against one redraw"
            yield Row(job, f"{moving * 1e3:.0f} ms", f"{redrawing * 1e3:.0f} ms", redrawing / moving, 0.5)


def marking():
    """Every file holds another network, so that each is measured and proven."""
    document, random = (
        finish(exercises.build_exercise(exercises.find_exercise("five-towers"))),
        np.random.default_rng(0),
    )
    scene = document.scene
    with tempfile.TemporaryDirectory() as folder:

        def command(count):
            (returned := Path(folder, str(count))).mkdir()
            for k in range(count):
                output = scene.network.groups[-1].neurons
                own = tuning.with_biases(scene, output, random.normal(0, 0.1))
                explorer.save(replace(document, scene=own), returned / f"{k}.nnx")
            words = [sys.executable, "-m", "explorer", "check", "five-towers", returned]

            def check():
                told = subprocess.run(words, check=True, capture_output=True, text=True).stderr
                assert f"of {count} met the goal. 0 could not" in told

            return check

        one, few, many = best_times(*map(command, (1, 30, 300)), seconds=0, rounds=2)
    job = f"Marking 300 files, against ten runs of 30 (one file, with the start-up: {one:.2f} s)"
    yield Row(job, f"{many:.2f} s", f"{10 * few:.2f} s", 10 * few / many, 1)


def run():
    yield from stepping()
    yield from marking()
