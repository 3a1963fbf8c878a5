import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox

import explorer
from explorer.document.document import Document
from explorer.ui.app import open_window
from explorer.ui.exporting.dialog import ExportDialog
from tests.clocks import HUNG
from tests.ui.driver import CTRL, LEFT, PLAIN, dialog, enter, find, press, settle, wait_for

CHOICE = QMessageBox.StandardButton
CHILD = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSlider
from explorer.ui.app import open_window
from tests.ui.driver import enter, find, settle
application = QApplication([])
window = open_window(Path(sys.argv[1]))
settle(window)
enter(window, "Formula", "x^3 - y")
"""


def answer(window, choice):
    QTest.mouseClick(dialog(window, QMessageBox).button(choice), LEFT)


def test_closing_offers_to_save(launch, tmp_path):
    window = launch()
    enter(window, "Formula", "x^2")
    window.close()
    answer(window, CHOICE.Cancel)
    assert window.isVisible()
    window.close()
    answer(window, CHOICE.Save)
    chooser = dialog(window, QFileDialog)
    chooser.findChild(QLineEdit).setText(str(tmp_path / "square 1.2"))
    chooser.accept()
    wait_for(lambda: not window.isVisible())
    again = launch(tmp_path / "square 1.2.nnx")
    assert again.workspace.document == window.workspace.document
    assert again.files.recent == [tmp_path / "square 1.2.nnx"] and not again.isWindowModified()


def test_opening_the_file_that_is_saved_on_the_way_shows_what_was_saved(window, tmp_path):
    window.files.save_to(tmp_path / "a.nnx")
    settle(window)
    enter(window, "Formula", "x^2")
    window.files.open(tmp_path / "a.nnx")
    answer(window, CHOICE.Save)
    settle(window)
    assert window.workspace.scene.target.text == "x^2" and not window.files.unsaved


def test_a_dropped_file_opens_and_a_damaged_one_is_explained(window, tmp_path):
    def drop(path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        settle(window)

    explorer.save(explorer.towers("x", [(0, 1)], 7), tmp_path / "good.nnx")
    (tmp_path / "bad.nnx").write_bytes((tmp_path / "good.nnx").read_bytes()[:200])
    drop(tmp_path / "good.nnx")
    drop(tmp_path / "bad.nnx")
    assert "bad.nnx is damaged" in window.banner.text.text() and window.banner.isVisible()
    assert window.workspace.scene.network.hidden_units == 14 and window.files.name == "good.nnx"


def test_a_failed_save_keeps_the_work_unsaved(window, tmp_path):
    enter(window, "Formula", "x^2")
    window.files.path = tmp_path / "gone" / "a.nnx"
    press(window, Qt.Key.Key_S, CTRL)
    assert "Cannot write" in window.banner.text.text() and window.isWindowModified()


def test_saving_takes_what_was_just_typed(window, tmp_path):
    window.files.path = tmp_path / "a.nnx"
    box = find(window, "Towers value")
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "9")
    press(window, Qt.Key.Key_S, CTRL)
    assert explorer.load(tmp_path / "a.nnx").scene.model.recipe.count == 9


@pytest.mark.slow
def test_work_survives_a_kill_and_is_not_taken_from_a_living_window(launch, tmp_path):
    folder = tmp_path / "settings"
    with subprocess.Popen([sys.executable, "-c", CHILD + "application.exec()", folder]) as child:
        try:
            wait_for(lambda: list(folder.glob("unsaved/*.nnx")))
            assert not launch().files.unsaved
        finally:
            child.kill()
    hasty = open_window(folder)
    hasty.close()  # Before the work has come back.
    hasty.deleteLater()
    wait_for(lambda: not hasty.workspace.tasks.pending)
    window = launch()
    assert window.workspace.scene.target.text == "x^3 - y" and window.isWindowModified()
    window.leave()
    assert not list(folder.glob("unsaved/*"))


@pytest.mark.slow
def test_closing_during_work_exits_cleanly(tmp_path):
    busy = """
find(window, "Towers", QSlider).setValue(1000)
QTimer.singleShot(60, window.leave)
application.exec()
"""
    run = subprocess.run(
        [sys.executable, "-c", CHILD + busy, tmp_path], capture_output=True, text=True, timeout=HUNG
    )
    assert run.returncode == 0 and "Traceback" not in run.stderr


def test_the_name_offered_for_a_file_is_one_that_windows_allows(window):
    for title, stem in ("Con", "Untitled"), ("?", "Untitled"), ('3: is "x/y" learnt?', "3 is xy learnt"):
        window.files.new(Document(window.workspace.scene, title=title))
        assert window.files.stem == stem
    press(window, Qt.Key.Key_E, CTRL)
    QTest.mouseClick(dialog(window, ExportDialog).go, LEFT)
    assert dialog(window, QFileDialog).findChild(QLineEdit).text() == "3 is xy learnt.png"
