"""What the window leaves undone until it is needed."""

import subprocess
import sys

from msgspec.structs import replace

from explorer.course import exercises
from explorer.document.document import Step
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.work import finish
from tests.ui.driver import settle
from tests.ui.test_exercise import SMALL, choose


def test_the_window_is_imported_without_the_libraries_for_files():
    heavy = "{'matplotlib', 'PIL', 'onnx', 'OpenGL'}"
    script = f"import sys, explorer.ui.app; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_panel_is_built_when_it_is_first_shown_and_then_catches_up(launch):
    window = launch()
    assert set(window.docks.panels) == {"parameters", "3d", "2d", "network", "error"}
    window.workspace.open(SMALL)
    choose(window, "Network as code")
    settle(window)
    code = window.docks.panels["code"]
    assert not code.visibleRegion().isEmpty() and code.result.request.scene == SMALL.scene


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
