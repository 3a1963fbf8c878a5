"""Goes through the manual's two walk-throughs in the real window, and takes their pictures.

python packaging/screenshots.py
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMessageBox

from explorer.ui.app import open_window
from explorer.ui.commands import iter_commands
from explorer.ui.teaching.talk.slide_form import SlideForm
from explorer.ui.window import MainWindow

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.display import virtual_display  # noqa: E402
from tests.ui import driver  # noqa: E402
from tests.ui.driver import CTRL, LEFT, dialog, enter, find, press, settle, wait_for  # noqa: E402
from tests.ui.test_slides import tap, tick  # noqa: E402
from tests.ui.test_talk import choose  # noqa: E402

IMAGES = ROOT / "docs" / "images"
SIZE = 1366, 768
REST = 3
"""Seconds for what follows once the plots are still: proofs, marks, and the smoothed 3-D picture."""
EPOCHS = 400


def student(window: MainWindow) -> Iterator[str]:
    """Does what docs/student.md says, and yields the name of each picture when it is due."""
    press(window, Qt.Key.Key_F1)
    yield "gallery"
    click(window, "Continue")
    enter(window, "Threshold value", "2")
    yield "lesson"
    while window.guided:
        click(window, "Next step")
    click(window, "Show a hint")
    yield "exercise"
    enter(window, "b → out value", "-1")
    assert "Solved" in find(window, "Verdict on the exercise").text()
    click(window, "All lessons")
    assert "Lesson 2" in find(window, "Continue").summary
    click(window, "Playground")
    QTest.mouseClick(dialog(window, QMessageBox).button(QMessageBox.StandardButton.Discard), LEFT)
    wait_for(lambda: window.docks.is_in_front("playground"))
    for name in "Spirals", "Add a layer", "ReLU":
        click(window, name)
    QTest.mouseClick(play := find(window, "Play"), LEFT)
    wait_for(lambda: int(find(window, "Epoch").text().replace(",", "")) >= EPOCHS)
    QTest.mouseClick(play, LEFT)
    yield "playground"


def lecturer(window: MainWindow) -> Iterator[str]:
    """The same for docs/lecturer.md."""
    yield "towers"
    for name, text in ("Formula", "sin(3x)"), ("Lowest x", "0"), ("Highest x", "2"), ("Towers value", "5"):
        enter(window, name, text)
    press(window, Qt.Key.Key_M, CTRL)
    write(window, "Step title", "Five towers")
    write(window, "Step caption", "With {{towers}} towers, the worst error is {{worst}}.")
    click(window, "Slide layout…")
    form = dialog(window, SlideForm)
    while len(window.talk.steps[0].panels) > 1:
        tick(form, 1)
    tap(form, "Show the target’s formula")
    enter(window, "Towers value", "50")
    tap(form, "Add from window")
    yield "layout"
    form.close()
    choose(window, 0)
    write(window, "Step task", "Drag Towers until the worst error is below 0.1.")
    click(window, "Answer and checks…")
    write(window, "Done when", "{{worst}} < 0.1")
    write(window, "What to notice", "Twice as many towers leave about half the error.")
    write(window, "Answer", "It takes about 30 towers.")
    yield "steps"
    dialog(window, QDialog).close()
    commands = dict(iter_commands(window.commands))
    commands["Lessons ▸ Read as a lesson"].run()
    settle(window)
    enter(window, "Towers value", "32")
    assert window.guide.reader.panel.card.done
    commands["Lessons ▸ Copy and edit"].run()
    settle(window)
    enter(window, "Towers value", "5")
    commands["Lessons ▸ Make an exercise…"].run()
    dialog(window, QDialog)
    write(window, "Title of the exercise", "Homework 1")
    write(window, "Task", "Follow the curve with five towers.")
    write(window, "Hints", "A tower may have a negative height.")
    yield "homework"


def click(window: MainWindow, name: str) -> None:
    driver.click(window, name)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def write(window: MainWindow, name: str, text: str) -> None:
    box = find(window, name)
    box.setFocus()
    if isinstance(box, QLineEdit):
        box.selectAll()
    QTest.keyClicks(box, text)
    settle(window)


def photograph(window: MainWindow) -> Image.Image:
    """The window, with any open dialog drawn over its middle."""
    # QTest.qWait would hold the interpreter, and so stop the threads that prove and render.
    end = time.monotonic() + REST
    wait_for(lambda: time.monotonic() > end)
    settle(window)
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    picture = window.grab()
    with QPainter(picture) as painter:
        for form in filter(QDialog.isVisible, window.findChildren(QDialog)):
            frame = form.rect().translated(window.rect().center() - form.rect().center())
            painter.fillRect(frame.adjusted(-2, -2, 2, 2), window.palette().placeholderText())
            painter.drawPixmap(frame, form.grab())
    return ImageQt.fromqimage(picture.toImage()).convert("RGB")


def main() -> None:
    with virtual_display():
        application = QApplication([])
        for walk in student, lecturer:
            with tempfile.TemporaryDirectory() as settings:
                window = open_window(Path(settings))
                try:
                    window.setGeometry(0, 0, *SIZE)
                    window.activateWindow()
                    assert QTest.qWaitForWindowActive(window)
                    settle(window)
                    for name in walk(window):
                        # A palette makes the file about a third as large.
                        picture = photograph(window).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
                        picture.save(IMAGES / f"{name}.png", optimize=True)
                        print(name)
                finally:
                    window.leave()
            application.processEvents()


if __name__ == "__main__":
    main()
