"""Moving to a lesson's next step against drawing that step again."""

import time

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import explorer
from explorer.ui.teaching.lessons.dock import LessonPanel
from tests.benchmarks.dragging import real_window
from tests.benchmarks.timing import Row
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


def run():
    yield from stepping()
