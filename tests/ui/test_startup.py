"""What the window leaves undone until it is needed."""

import re
import subprocess
import sys

from msgspec.structs import replace
from PySide6.QtCore import Qt

from explorer.course import exercises
from explorer.document.document import Step
from explorer.ui.panels.code.dock import CodePanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.work import finish
from tests.ui.driver import settle
from tests.ui.test_exercise import SMALL, choose


def test_the_window_is_imported_without_the_libraries_for_files():
    heavy = "{'matplotlib', 'PIL', 'onnx', 'OpenGL'}"
    script = f"import sys, explorer.ui.shell.furnishing; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


STARTING = """
import pathlib, sys
from PySide6.QtWidgets import QApplication
from explorer.ui import app
from explorer.ui.shell import first_plot

def shown(window, gallery):
    first_plot.PATIENCE = 2**30
    window.plot2d.view.shown.connect(lambda: places.append(window.plot2d.geometry().getCoords()))
    first_plot.show_plots(window, gallery)
    print(len(window.plot2d.view.frames), {"qtpy", "explorer.topics"} & set(sys.modules))

application, app.show_plots, places = QApplication([]), shown, []
window = app.open_window(pathlib.Path(sys.argv[1]), starting=True)
application.processEvents()
print(max(abs(a - b) for a, b in zip(places[0], window.plot2d.geometry().getCoords())) < 12)
print(sorted(panel.windowTitle() for panel in window.panels if panel.isVisible()))
window.leave()
"""


def test_the_heat_maps_come_before_the_rest_is_imported_and_stay_in_their_place(qapp, tmp_path):
    said = subprocess.check_output([sys.executable, "-c", STARTING, tmp_path], text=True)
    assert said.splitlines() == ["3 set()", "True", "['2-D plot', '3-D plot', 'Lessons']"]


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
    exercise = finish(exercises.build_exercise(exercises.find_exercise("five-towers"))).exercise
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
