"""Making and solving an assignment of several exercises in the real window."""

from zipfile import ZipFile

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from explorer import api
from explorer.course import exercises
from explorer.document import assignment
from explorer.document.document import for_students
from explorer.engine.points import mark_assignment
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.exercise.form import ExerciseForm
from explorer.work import finish
from tests.engine.homework import HOMEWORK, answered, line, problem
from tests.ui.driver import CTRL, LEFT, click, dialog, enter, find, press, settle
from tests.ui.test_exercise import answer, choose


def tabs(window):
    bar = window.panel(ExercisePanel).tabs
    return [bar.tabText(index) for index in range(bar.count())]


def open_tab(window, index):
    bar = window.panel(ExercisePanel).tabs
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
    settle(window)


def add(window, text):
    click(window, "Add an exercise")
    menu = dialog(window, QMenu)
    (action,) = [each for each in menu.actions() if each.text().replace("&", "") == text]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    settle(window)


def test_a_lecturer_makes_an_assignment(window, tmp_path):
    api.save(HOMEWORK, tmp_path / "old.nnx")
    window.workspace.open(assignment.remove(assignment.go_to(HOMEWORK, 1)))
    settle(window)
    add(window, "XOR by hand")
    click(window, "Edit…")
    form = dialog(window, ExerciseForm)
    for box, text in (form.points, "3"), (form.partial, "20"):
        box.selectAll()
        QTest.keyClicks(box, text)
    assert form.rule.text().startswith("Meeting the goal earns 3 points. Other work earns up to 0.6:")
    key = window.workspace.document.exercise.key
    click(window, "Keep the exercise")
    assert window.workspace.document.exercise.key == key
    choose(window, "Move the exercise earlier")
    add(window, "From a file…")
    answer(window, tmp_path / "old.nnx")
    choose(window, "Remove the exercise")
    settle(window)
    assert tabs(window) == ["XOR by hand  (3)", "Up  (4)", "Exercise 3  (6)"]
    click(window, "Save for students…")
    answer(window, tmp_path / "copy.nnx")
    copy = api.load(tmp_path / "copy.nnx")
    assert copy.title == "XOR by hand" and [one.exercise.handed_out for one in copy.later] == [True, True]
    click(window, "Export for Gradescope…")
    answer(window, tmp_path / "grader.zip")
    with ZipFile(tmp_path / "grader.zip") as archive:
        assert "run_autograder" in archive.namelist()


def test_a_student_moves_between_exercises_and_loses_nothing(window, tmp_path):
    xor = finish(exercises.build_problem(exercises.find_exercise("xor")))
    lecturers = assignment.add(HOMEWORK, [xor, problem("Free", 1, locked=())])
    work = answered(line(0.5))
    work = replace(work, later=assignment.problems(for_students(lecturers))[1:])
    api.save(work, path := tmp_path / "work.nnx")
    window.files.open(path)
    settle(window)
    dock = window.panel(ExercisePanel)
    assert dock.total.text() == "1 of 30 points"
    click(window, "Show the rules")
    assert dock.help.text().startswith("Meeting the goal earns 4 points.")
    open_tab(window, 3)
    assert find(window, "Formula").isEnabled() and not window.files.unsaved
    open_tab(window, 2)
    assert not find(window, "Formula").isEnabled() and dock.solution.isHidden()
    for name, text in ("b → h₂", "1"), ("Threshold of h₂", "1.5"), ("h₂ → out", "-2"):
        enter(window, f"{name} value", text)
    open_tab(window, 0)
    assert tabs(window) == ["Up  1/4", "Exercise 2  0/6", "XOR by hand  ✓", "Free  0/10"]
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CTRL)
    assert (dock.tabs.currentIndex(), dock.total.text()) == (2, "1 of 30 points")
    window.workspace.redo()
    open_tab(window, 1)
    press(window, Qt.Key.Key_S, CTRL)
    assert dock.total.text() == "11 of 30 points"
    assert [mark.points for mark in finish(mark_assignment(lecturers, api.load(path)))] == [1, 0, 10, 0]
