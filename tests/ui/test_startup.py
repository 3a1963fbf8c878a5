"""What the window leaves undone until it is needed."""

import re
import subprocess
import sys

from msgspec.structs import replace
from PySide6.QtCore import Qt

from explorer.course import exercises
from explorer.document.document import Step
from explorer.ui.course.dock import LessonPanel
from explorer.ui.exercise.dock import ExercisePanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.source.dock import CodePanel
from explorer.work import finish
from tests.ui.driver import settle
from tests.ui.test_exercise import SMALL, choose


def test_the_window_is_imported_without_the_libraries_for_files():
    script = "import sys, explorer.ui.app; print({'matplotlib', 'PIL', 'onnx', 'OpenGL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_closed_dock_takes_no_place_until_it_opens_and_then_catches_up(window):
    code = window.panel(CodePanel)
    window.workspace.open(SMALL)
    back = window.docks.snapshot()
    for _ in range(2):
        settle(window)
        assert window.dockWidgetArea(code) == Qt.DockWidgetArea.NoDockWidgetArea
        code.toggleViewAction().trigger()
        settle(window)
        assert window.dockWidgetArea(code) == Qt.DockWidgetArea.RightDockWidgetArea
        assert not code.visibleRegion().isEmpty()
        assert code.result.request.scene == SMALL.scene
        back()
    assert window.panel(EquationsPanel).result is None

    keys = [re.search("&(.)", action.text())[1].lower() for action in window.menuBar().actions()]
    assert len(set(keys)) == len(keys)


def test_showing_the_exercise_ends_the_lesson(window):
    exercise = finish(exercises.building(exercises.named("five-towers"))).exercise
    steps = (Step("Few", SMALL.scene, ("2d",)),)
    window.workspace.open(
        replace(SMALL, steps=steps, guided=True, exercise=replace(exercise, handed_out=False))
    )
    settle(window)
    assert window.panel(LessonPanel).isVisible()
    choose(window, "Show the exercise")
    settle(window)
    assert window.panel(LessonPanel).isHidden()
    assert window.panel(ExercisePanel).width() > window.width() / 2
