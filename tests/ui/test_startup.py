"""What the window leaves undone until it is needed."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from msgspec.structs import replace

from explorer.course import exercises
from explorer.document.document import Step
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.work import finish
from tests.ui.driver import settle
from tests.ui.test_exercise import SMALL, choose

START = """
import os, pathlib, sys
from explorer import cli

def prepare(words, real=cli._prepare):
    run = real(words)
    from explorer.ui import app
    app.Application.exec, app.home = report, lambda: folder
    return run

def report(application):
    print(*sys.modules, flush=True)
    os._exit(0)

folder, cli._prepare = pathlib.Path(sys.argv.pop()), prepare
cli.main()
"""
"""Lists the modules that are loaded when the window is up, in the order in which their imports ended."""
LIBRARIES_FOR_LATER = """
    h5py matplotlib onnx OpenGL PIL pptx scipy.linalg scipy.ndimage scipy.spatial scipy.special
    threadpoolctl
"""
MODULES_FOR_LATER = """
    analysis.proof api constructions.hats engine.marking exchange.source exchange.tracing export.formats
    learning.cascade.growth learning.training targets.tables ui.exporting.dialog
    ui.panels.data.preview ui.teaching.exercise.form
"""


@pytest.mark.parametrize("welcome", [True, False])
def test_the_window_comes_up_without_what_it_does_not_need_yet(welcome, tmp_path):
    (tmp_path / "settings.ini").write_text(f"[General]\nwelcome={str(welcome).lower()}\n")
    loaded = subprocess.check_output([sys.executable, "-c", START, tmp_path], text=True).split()
    for_later = [*LIBRARIES_FOR_LATER.split(), *(f"explorer.{name}" for name in MODULES_FOR_LATER.split())]
    assert all(find_spec(name) for name in for_later if name != "h5py")  # Python 3.15 goes without it.
    assert [name for name in for_later if name in loaded] == []
    assert loaded.index("explorer.topics.registry") < loaded.index("PySide6")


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


def test_a_waiting_thread_gets_its_turn_within_a_millisecond_and_does_not_spin(window):
    """On Windows, Python's wait for the interpreter is cut down to whole milliseconds."""
    assert sys.getswitchinterval() == pytest.approx(0.001 if sys.platform == "win32" else 0.0005)
