"""Solving, setting and marking exercises in the real window."""

import csv

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

from explorer import api
from explorer.constructions.towers import Towers
from explorer.course import exercises
from explorer.document.document import Document, for_students
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from explorer.ui.panels.training.dock import TrainingPanel
from explorer.ui.teaching.exercise.class_marking import MarksDialog
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.exercise.form import ExerciseForm
from explorer.ui.topics.logic.table import TablePanel
from explorer.work import finish
from tests.ui.driver import CTRL, LEFT, click, dialog, drag, enter, find, press, settle, wait_for

SMALL = Document(Scene(Formula("sin(3x)"), ((0.0, 1.0),), Model(Towers(5))))


def choose(window, text):
    menus = window.menuBar().findChildren(QAction) + list(window._actions.lasting)
    (action,) = {each for each in menus if each.text().replace("&", "") == text}
    assert action.isEnabled()
    action.trigger()


def answer(window, path):
    box = dialog(window, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    box.setText(str(path))
    QTest.keyClick(box, Qt.Key.Key_Return)
    settle(window)


def test_xor_is_solved_by_hand_and_by_no_other_way(window):
    workspace, dock = window.workspace, window.panel(ExercisePanel)
    workspace.open(start := finish(exercises.build_exercise(exercises.find_exercise("xor"))))
    settle(window)
    assert (dock.verdict.text(), dock.figures.text()) == ("Not yet", "3 of 4 rows right.")
    assert not find(window, "Formula").isEnabled()
    window.arrange("table")
    settle(window)
    for name in ("Can one unit do this?", "One unit per row", "Fewer units"):
        assert not find(window, name).isEnabled()
    choose(window, "Show the exercise")
    settle(window)

    table = window.panel(TablePanel)
    QTest.mouseClick(table.grid.viewport(), LEFT, pos=table.grid.visualRect(table.rows.index(3, 2)).center())
    assert "Locked" in window.statusBar().currentMessage()
    QGuiApplication.clipboard().setText("x,y\n0,1\n1,2\n")
    press(window, Qt.Key.Key_V, CTRL)
    press(window, Qt.Key.Key_R, CTRL)
    window.docks.panel("network").view.setFocus()
    for key, modifiers in ((Qt.Key.Key_A, CTRL), (Qt.Key.Key_X, CTRL), (Qt.Key.Key_D, CTRL)):
        press(window, key, modifiers)
    press(window, Qt.Key.Key_Escape)
    assert workspace.edit(SMALL.scene)
    assert workspace.document.same_work(start) and not workspace.history.can_undo

    enter(window, "b → h₂ value", "1")
    enter(window, "Threshold of h₂ value", "1.5")
    slider = find(window, "h₂ → out")
    drag(slider, slider.rect().center(), QPoint(10, slider.height() // 2), release=False)
    wait_for(lambda: "Solved" in dock.verdict.text())
    assert slider.isSliderDown() and dock.bar.value() == dock.bar.maximum()
    QTest.mouseRelease(slider, LEFT, pos=QPoint(10, slider.height() // 2))
    click(window, "Start again")
    assert dock.verdict.text() == "Not yet"
    press(window, Qt.Key.Key_Z, CTRL)
    assert "Solved" in dock.verdict.text()

    workspace.open(SMALL)
    settle(window)
    assert dock.isHidden()
    enter(window, "Formula", "x")
    assert workspace.scene.target.text == "x"


def test_an_exercise_is_given_a_title_and_hints_that_its_students_see(window, tmp_path):
    window.workspace.open(SMALL)
    choose(window, "Make an exercise…")
    form = dialog(window, ExerciseForm)
    QTest.keyClicks(find(form, "Title of the exercise"), " Homework 1 ")
    QTest.keyClicks(form.task, "Follow the curve")
    for hint in "Look left.", "", " Look right.":
        QTest.keyClicks(form.hints, hint)
        QTest.keyClick(form.hints, Qt.Key.Key_Return)
    click(window, "Keep the exercise")
    assert window.panel(ExercisePanel).badge.text() == "Homework 1"
    click(window, "Save for students…")
    answer(window, tmp_path / "copy.nnx")
    assert api.load(tmp_path / "copy.nnx").title == "Homework 1"
    click(window, "Edit…")
    form = dialog(window, ExerciseForm)
    assert (form.title.text(), form.hints.toPlainText()) == ("Homework 1", "Look left.\nLook right.")
    form.reject()
    window.workspace.open(api.load(tmp_path / "copy.nnx"))
    settle(window)
    dock = window.panel(ExercisePanel)
    click(window, "Show a hint")
    assert dock.help.text() == "Look left." and dock.solution.isHidden() and dock.next.isHidden()


def test_a_worst_error_that_cannot_be_proven_is_refused(window):
    window.workspace.open(SMALL)
    enter(window, "Formula", "sin(5x) > 0.3")
    choose(window, "Make an exercise…")
    form = dialog(window, ExerciseForm)
    QTest.keyClicks(form.task, "Follow the jumps")
    assert form.kind.currentData() == "mean"
    QTest.keyClick(form.kind, Qt.Key.Key_Down)
    click(window, "Keep the exercise")
    wait_for(lambda: "Choose “Mean absolute error at most”" in form.message.text())
    assert form.isVisible() and not window.workspace.document.exercise
    QTest.keyClick(form.kind, Qt.Key.Key_Up)
    click(window, "Keep the exercise")
    assert window.workspace.document.exercise.goal.kind == "mean"


def test_homework_from_towers_is_not_solved_by_a_click(window):
    window.workspace.open(SMALL)
    choose(window, "Make an exercise…")
    QTest.keyClicks(dialog(window, ExerciseForm).task, "Follow the curve")
    click(window, "Keep the exercise")
    window.workspace.open(copy := for_students(window.workspace.document))
    settle(window)
    click(window, "Build towers")
    for key in (Qt.Key.Key_R, Qt.Key.Key_J, Qt.Key.Key_6):
        press(window, key, CTRL)
    assert window.workspace.document.same_work(copy)
    assert window.panel(ExercisePanel).verdict.text() == "Not yet"


def test_a_lecturer_sets_hands_out_and_marks(window, tmp_path):
    workspace, training = window.workspace, window.panel(TrainingPanel)
    workspace.open(SMALL)
    choose(window, "Make an exercise…")
    form = dialog(window, ExerciseForm)
    wait_for(lambda: "network meets" in form.verdict.text())
    QTest.keyClicks(form.task, "Follow the curve")
    click(window, "Hidden: Training")
    click(window, "Keep the exercise")
    made = workspace.document.exercise
    assert (made.task, made.hidden) == ("Follow the curve", ("training",))
    assert find(window, "Formula").isEnabled()
    workspace.undo()
    assert not workspace.document.exercise
    workspace.redo()

    enter(window, "Formula", "x^3")
    choose(window, "Make an exercise…")
    QTest.keyClick(dialog(window, QMessageBox), Qt.Key.Key_Return)
    QTest.keyClicks(dialog(window, ExerciseForm).task, "Now: ")
    click(window, "Keep the exercise")
    reworded = workspace.document.exercise
    assert (reworded.task, reworded.target) == ("Now: Follow the curve", made.target)
    workspace.undo()
    workspace.undo()

    (folder := tmp_path / "returned").mkdir()
    api.save(workspace.document, folder / "ada.nnx")
    click(window, "Save for students…")
    answer(window, folder / "bob.nnx")
    click(window, "Mark a class…")
    click(window, "Choose a folder")
    answer(window, folder)
    click(window, "Start marking")
    answer(window, tmp_path / "marks.csv")
    assert "1 of 2 met the goal" in dialog(window, MarksDialog).summary.text()
    click(window, "Close")
    rows = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert {row["file"]: row["met"] for row in rows} == {"ada.nnx": "yes", "bob.nnx": "no"}

    workspace.open(api.load(folder / "bob.nnx"))
    window.arrange("train")
    settle(window)
    assert not workspace.scene.network.hidden_units and window.docks["training"].isHidden()
    workspace.open(SMALL)
    settle(window)
    assert not window.docks["training"].isHidden() and training.body.isEnabled()


def test_students_get_a_plot_of_the_target_though_the_lecturer_had_none_on_show(window):
    window.workspace.open(SMALL)
    settle(window)
    window.docks["2d"].close()
    choose(window, "Make an exercise…")
    QTest.keyClicks(dialog(window, ExerciseForm).task, "Follow the curve")
    click(window, "Keep the exercise")
    assert window.workspace.document.exercise.panels == ("network", "2d")


def test_students_get_no_panel_whose_only_button_is_locked(window):
    choose(window, "New truth table")
    assert window.docks.is_in_front("proof")
    choose(window, "Make an exercise…")
    QTest.keyClicks(dialog(window, ExerciseForm).task, "Match the table")
    click(window, "Keep the exercise")
    assert window.workspace.document.exercise.panels == ("network", "2d", "table")
