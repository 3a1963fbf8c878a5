"""The window shows what was saved, and gives up nothing that a person would miss without asking."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

import explorer
from explorer.document.document import blank_document
from explorer.document.points import with_data
from explorer.targets.data import Data
from tests.ui.driver import CTRL, LEFT, dialog, enter, press, settle, wait_for
from tests.ui.test_lessons import FEW, LESSON, MORE

Key = Qt.Key
SAVED = Path(__file__).parents[1] / "document/saved"
X = np.linspace(0, 2, 30)[:, None]
OWN = with_data(FEW, Data(X, X**2, ("x",)), "towers")


def contents(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def answer(window, text):
    box = dialog(window, QMessageBox)
    (button,) = [each for each in box.buttons() if text in each.text().replace("&", "")]
    QTest.mouseClick(button, LEFT)
    activate(window)


def activate(window):
    settle(window)
    if window.isVisible() and not QApplication.activeModalWidget():
        window.activateWindow()
        wait_for(lambda: QApplication.activeWindow() is window)


def choose(window, path):
    chooser = dialog(window, QFileDialog)
    chooser.findChild(QLineEdit).setText(str(path))
    chooser.accept()
    settle(window)


def discard(window):
    return dialog(window, QMessageBox).button(QMessageBox.StandardButton.Discard)


def place(window):
    return window.guide.reader.panel.count.text()


def documents():
    """Every saved one, and each that has steps also as a lesson that was left at any of them or at work."""
    dice = np.random.default_rng(0)
    for path in [*sorted(SAVED.glob("*.nnx")), SAVED.with_name("version1.nnx")]:
        yield path.stem, (document := explorer.load(path))
        if document.steps:
            step = document.steps[dice.integers(len(document.steps))]
            yield f"{path.stem}-read", replace(document, guided=True, scene=step.scene)
            yield f"{path.stem}-worked", replace(document, guided=True, scene=OWN)


@pytest.mark.slow
def test_opening_shows_what_was_saved_and_saving_changes_nothing(window, tmp_path):
    for name, document in documents():
        explorer.save(document, path := tmp_path / f"{name}.nnx")
        before, written = contents(path), path.stat().st_ino
        window.files.open(path)
        wait_for(lambda path=path: window.files.path == path)
        assert not window.files.at_risk and not window.workspace.history.can_undo, name
        QTest.keyClick(window, Key.Key_S, CTRL)
        wait_for(lambda: not window.workspace.tasks.pending)
        assert path.stat().st_ino != written and contents(path) == before, name


def test_work_in_a_lesson_comes_back_in_its_step(launch, tmp_path):
    window = launch(LESSON)
    press(window, Key.Key_PageDown)
    enter(window, "Formula", "x^2")
    window.files.save_to(path := tmp_path / "mine.nnx")
    settle(window)
    window = launch(path)
    assert window.workspace.scene.target.text == "x^2" and place(window) == "Step 2 of 3"
    press(window, Key.Key_PageUp)
    assert window.workspace.scene.model == FEW.model and not window.isWindowModified()
    press(window, Key.Key_S, CTRL)
    window = launch(path)
    assert place(window) == "Step 1 of 3"
    press(window, Key.Key_PageDown)
    assert window.workspace.scene.target.text == "x^2" and not window.isWindowModified()


def test_a_slider_that_was_saved_is_kept_like_work(launch, tmp_path):
    window = launch(LESSON)
    enter(window, "Towers value", "9")
    window.files.save_to(tmp_path / "mine.nnx")
    settle(window)
    for key in Key.Key_PageDown, Key.Key_PageUp:
        press(window, key)
        assert not window.isWindowModified()
    assert window.workspace.scene.model.recipe.count == 9


def test_sliders_and_pages_are_not_asked_about(launch):
    window = launch(LESSON)
    for count in range(2, 62):
        window.workspace.edit(FEW.with_recipe(replace(FEW.model.recipe, count=count)))
    press(window, Key.Key_F7)
    assert window.workspace.scene == FEW
    press(window, Key.Key_PageDown)
    enter(window, "Towers value", "9")
    window.close()
    assert not window.isVisible()


def test_work_in_a_lesson_is_copied_and_asked_about_on_every_way_out(launch, tmp_path):
    window = launch(LESSON)
    window.workspace.edit(OWN)
    press(window, Key.Key_PageDown)
    assert window.workspace.scene == MORE and window.isWindowModified()
    wait_for(lambda: list(tmp_path.glob("settings/unsaved/*.nnx")))
    shutil.copy(SAVED / "towers.nnx", tmp_path)
    for leave in (
        window.close,
        lambda: window.files.new(blank_document()),
        lambda: window.files.open(tmp_path / "towers.nnx"),
        lambda: window.open_example(blank_document()),
    ):
        leave()
        assert discard(window)
        answer(window, "Cancel")
    press(window, Key.Key_PageUp)
    assert window.workspace.scene.target is OWN.target
    for choice, target in ("Cancel", OWN.target), ("Reset", FEW.target):
        press(window, Key.Key_F7)
        answer(window, choice)
        assert window.workspace.scene.target == target
    assert not window.isWindowModified()
    press(window, Key.Key_Z, CTRL)
    assert window.workspace.scene.target is OWN.target and window.isWindowModified()


def test_closing_while_a_lesson_trains_asks(launch):
    window = launch(replace(LESSON, scene=LESSON.steps[2].scene))
    QTest.keyClick(window, Key.Key_R, CTRL)
    wait_for(lambda: window.workspace.scene.training.losses.points)
    window.close()
    assert discard(window) and window.isVisible()


@pytest.fixture
def twins(launch, tmp_path):
    """Two windows on one file, which the second has saved since."""
    explorer.save(replace(LESSON, steps=(), guided=False), path := tmp_path / "a.nnx")
    first, second = launch(path), launch(path)
    enter(second, "Formula", "x^3")
    press(second, Key.Key_S, CTRL)
    activate(first)
    return first, second, path


def test_saving_asks_before_it_replaces_another_version(twins):
    first, second, path = twins
    enter(first, "Formula", "x^2")
    press(first, Key.Key_S, CTRL)
    answer(first, "Cancel")
    assert explorer.load(path).scene.target.text == "x^3" and first.isWindowModified()
    press(first, Key.Key_S, CTRL)
    answer(first, "Replace")
    assert explorer.load(path).scene.target.text == "x^2"
    second.files.save()
    answer(second, "Save as")
    choose(second, path.with_name("b.nnx"))
    assert [explorer.load(path.with_stem(name)).scene.target.text for name in "ab"] == ["x^2", "x^3"]
    for _ in range(3):  # A window's own saves are no news to it, however closely they follow.
        first.files.save()
    settle(first)
    assert not first.findChildren(QMessageBox) or not first.findChild(QMessageBox).isVisible()


def test_the_last_copy_of_a_changed_or_deleted_file_is_asked_about(twins):
    first, second, path = twins
    first.close()
    assert "has changed a.nnx" in dialog(first, QMessageBox).text()
    answer(first, "Cancel")
    path.unlink()
    second.close()
    assert "deleted" in dialog(second, QMessageBox).text()
    answer(second, "Save")
    wait_for(lambda: not second.isVisible())
    assert explorer.load(path).scene.target.text == "x^3"


def test_each_window_keeps_its_own_copy_and_a_recovered_one_knows_its_file(twins, launch, tmp_path):
    (first, second, path), folder = twins, tmp_path / "settings/unsaved"
    for window, text in (first, "x^4"), (second, "x^5"):
        activate(window)
        enter(window, "Formula", text)
    wait_for(lambda: len(list(folder.glob("*.nnx"))) == 2)
    second.leave()
    (copy,) = folder.glob("*.nnx")
    for name in "left", "also-left":  # As two kills would leave them.
        for suffix in ".nnx", ".txt":
            shutil.copy(copy.with_suffix(suffix), folder / (name + suffix))
    window = launch()
    assert window.workspace.scene.target.text == "x^4" and "Other work" in window.banner.text.text()
    press(window, Key.Key_S, CTRL)
    assert "has changed" in dialog(window, QMessageBox).text()
    assert explorer.load(path).scene.target.text == "x^3" and copy.exists()


def test_a_dialog_does_not_write_over_the_model_that_was_opened(launch, tmp_path):
    explorer.save(FEW.network, path := tmp_path / "model.onnx")
    window, chosen = launch(path), []
    window.files.ask_where("Export", "ONNX (*.onnx)", "model.onnx", chosen.append)
    dialog(window, QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    choose(window, path)
    assert not chosen and "made from model.onnx" in window.banner.text.text()
