"""A short run of the monkey, and the faults that long runs have found."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidgetItem
from shiboken6 import Shiboken, isValid

from explorer.document.document import Document, Step
from explorer.document.points import with_data
from explorer.document.question import Question
from explorer.engine.jobs import Result
from explorer.targets.data import Data
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.dock import LessonPanel
from tests.engine.trained import towers, with_curves
from tests.ui.driver import CTRL, LEFT, activate, click, press, settle, wait_for
from tests.ui.monkey import count_objects, growth, growth_by_path, stale
from tests.ui.staleness import Results, stale_numbers
from tests.ui.test_course import XOR, open_from_gallery


@pytest.mark.slow
def test_a_short_run_finds_no_fault():
    # In a process of its own, so that a hang or a crash is a failure like any other.
    command = [sys.executable, "-m", "tests.ui.monkey", "--actions", "50", "--seed", "1"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert run.returncode == 0 and "50 actions" in run.stdout, run.stdout + run.stderr


def test_growth_is_told_from_warming_up_and_from_a_spike():
    assert growth([100, 200, 300, 300, 310, 300, 900, 300, 305]) <= 0
    assert growth(range(0, 900, 100)) == 300


def test_a_leak_is_told_from_panels_that_are_built_late(window):
    counts = []
    for id in ("2d", "2d", "2d", "2d", "training", "cascade"):
        window.docks.panel(id)
        QTimer(window.docks["2d"])  # The leak.
        counts.append(count_objects())
    assert growth([count.total() for count in counts]) > 100
    assert growth_by_path(counts) == {"MainWindow/Dock 2d/QTimer": 2}


def test_a_layout_takes_back_a_floating_panel_and_the_panels_menu_can_be_opened_twice(window):
    click(window, "Float or dock: Parameters")
    activate(window)
    press(window, Qt.Key.Key_2, CTRL)
    assert not window.docks["parameters"].isFloating()
    assert window.dockWidgetArea(window.docks["parameters"]) == Qt.DockWidgetArea.LeftDockWidgetArea

    bar = window.menuBar()
    view = next(action for action in bar.actions() if action.text() == "&View")
    for _ in range(2):
        QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(view).center())
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(action for action in menu.actions() if action.text() == "&Panels"))
        assert "Parameters" in [action.text() for action in QApplication.activePopupWidget().actions()]
        while menu := QApplication.activePopupWidget():
            menu.close()

    assert not stale(window.docks.panel("network"))
    window.workspace.set_view(redraw=False, regions="slope")
    assert stale(window.docks.panel("network"))


def test_a_number_or_a_result_that_is_left_behind_is_noticed(window):
    workspace, faults = window.workspace, []
    window.files.new(Document(with_curves(), (Step("", with_curves(), ("2d",), "{{hidden}}"),), guided=True))
    window.docks.reveal("error")
    settle(window)
    shown = (
        workspace,
        [window.docks.panel("error"), window.docks.panel("parameters")],
        [window.panel(LessonPanel).text],
    )
    assert not list(stale_numbers(*shown))
    window.docks.panel("error").figures["Hidden neurons"].setText("4")
    window.panel(LessonPanel).text._text = "4"
    assert list(stale_numbers(*shown)) == [("Error", "Hidden neurons: 4"), ("Prose", "4")]

    _results = Results(workspace, faults.append)
    workspace.changed.emit()
    workspace.edit(replace(workspace.scene, model=towers().model))
    assert faults == ["Stale result: losses", "Stale result: comparison"]


@pytest.mark.parametrize("start", ["keep", "towers", "dense"])
def test_data_end_the_question_of_how_many_neurons(start):
    asked = towers().with_training(question=Question(0.1, followed="best"))
    points = np.random.default_rng(0).random((9, len(asked.domain)))
    scene = with_data(asked, Data(points, points[:, :1], asked.names), start)
    assert asked.tolerance and not scene.tolerance and not scene.training.question


def test_a_late_proof_does_not_bring_back_an_earlier_view(window):
    panel = window.docks.panel("error")
    earlier = panel.result.request
    window.workspace.set_view(show_target=False)
    settle(window)
    panel._proven(Result(earlier, panel.result.value, detail=panel.result.detail))
    assert not stale(panel)


def test_a_solved_exercise_of_the_course_is_not_taken_for_stale(window):
    open_from_gallery(window, XOR)
    click(window, "Show the solution")
    panel = window.panel(ExercisePanel)
    wait_for(lambda: panel.verdict.text() == "The solution")
    assert not list(stale_numbers(window.workspace, [panel], []))


def test_a_lesson_holds_on_to_no_item_of_a_layout(window):
    """Qt deletes them unknown to PySide, which crashed when a table's preview took their memory."""
    window.guide.reader.spotlight.show_only(["Towers"])
    assert not window.panel(ParametersPanel).target.isVisible()
    assert not [each for each in Shiboken.getAllValidWrappers() if type(each) is QWidgetItem]


def test_a_presentation_leaves_no_workspace_behind(window):
    press(window, Qt.Key.Key_F5)
    workspace = window.talk.stage.workspace
    QTest.keyClick(window.talk.stage, Qt.Key.Key_Escape)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not isValid(workspace)
