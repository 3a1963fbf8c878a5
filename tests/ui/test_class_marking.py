"""Marking a class in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.course import class_marking
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.ui.teaching.exercise.class_marking import MarkingForm, MarksDialog
from tests.course.test_check import CANVAS, EXERCISE, TABLE, XOR, zipped
from tests.ui.driver import LEFT, click, dialog, find, settle, wait_for
from tests.ui.test_exercise import answer

GRADEBOOK = (
    "Student,ID,Quiz (7),XOR (8)\n    Points Possible,,5.00,3.00\n"
    '"One, Student",11,4.00,\n"Two, Student",12,,\n"<b>Five</b>, Student",15,,\n'
)


@pytest.fixture
def form(window, tmp_path):
    """With Canvas's archive and gradebook chosen, and the second of its assignments."""
    (tmp_path / "class.zip").write_bytes(zipped(CANVAS))
    (tmp_path / "grades.csv").write_text(GRADEBOOK)
    window.workspace.open(Document(Scene(TABLE, TABLE.domain, Model(network=XOR)), exercise=EXERCISE))
    settle(window)
    click(window, "Mark a class…")
    form = dialog(window, MarkingForm)
    for button, name in ("Choose a zip", "class.zip"), ("Choose a gradebook", "grades.csv"):
        click(window, button)
        answer(window, tmp_path / name)
    wait_for(form.column.isVisible)
    assert not find(window, "Start marking").isEnabled()
    for _ in range(2):
        QTest.keyClick(form.column, Qt.Key.Key_Down)
    return form


@pytest.mark.slow
def test_a_refusal_returns_to_the_form_and_then_the_gradebook_is_filled(window, form, tmp_path):
    (tmp_path / "class.zip").rename(tmp_path / "moved.zip")
    click(window, "Start marking")
    answer(window, tmp_path / "filled.csv")
    wait_for(lambda: form.isVisible() and "class.zip is not a folder" in form.message.text())

    (tmp_path / "moved.zip").rename(tmp_path / "class.zip")
    click(window, "Start marking")
    answer(window, tmp_path / "filled.csv")
    shown = dialog(window, MarksDialog)
    expected = GRADEBOOK.replace("4.00,", "4.00,3.00").replace("12,,", "12,,0.00")
    assert (tmp_path / "filled.csv").read_text() == expected

    table = shown.table
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(table.item(2, 0)).center())
    assert table.item(2, 0).text() == "<b>Five</b>, Student (15)" and "Missing" in shown.details.toPlainText()
    click(window, "Save this table…")
    answer(window, tmp_path / "table.csv")
    wait_for((tmp_path / "table.csv").exists)
    assert '"Two, Student",12,0,10,no,0,,Late.' in (tmp_path / "table.csv").read_text("utf-8")
    click(window, "Close")


def test_cancelling_writes_nothing(window, form, tmp_path, monkeypatch):
    def endless(*_):
        while True:
            yield 0.5

    monkeypatch.setattr(class_marking, "map_isolated", endless)
    click(window, "Start marking")
    answer(window, tmp_path / "filled.csv")
    QTest.mouseClick(find(window, "Cancel marking"), LEFT)
    wait_for(lambda: not window.findChildren(MarkingForm))
    assert not (tmp_path / "filled.csv").exists() and not window.findChildren(MarksDialog)
