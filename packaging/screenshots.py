"""Takes the manual's pictures of the real window: python packaging/screenshots.py [NAME…]"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PIL import Image, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import explorer
from explorer.course import exercises
from explorer.course.scenes import scene_from
from explorer.document.document import Document, blank_document, default_document
from explorer.ui.app import open_window
from explorer.ui.window import MainWindow
from explorer.work import finish

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from tests.display import virtual_display  # noqa: E402
from tests.ui.driver import CTRL, PLAIN, press, settle, wait_for  # noqa: E402

IMAGES = ROOT / "docs" / "images"
SIZE = 1440, 860
REST = 4
"""Seconds for what follows once the plots are still: proofs, marks, and the smoothed 3-D picture."""
Key = Qt.Key
Keys = list[tuple[Qt.Key, Qt.KeyboardModifier]]


def scene(**table: Any) -> Document:
    """From the keys of a lesson's scene."""
    return replace(blank_document(), scene=finish(scene_from(table)))


def lesson(number: int, step: int) -> tuple[Document, Keys]:
    return explorer.lesson(number), [(Key.Key_PageDown, PLAIN)] * (step - 1)


SHOTS: dict[str, Callable[[], tuple[Document, Keys]]] = {
    "towers": lambda: (default_document(), []),
    "gallery": lambda: (default_document(), [(Key.Key_F1, PLAIN)]),
    "xor": lambda: lesson(2, 5),
    "editor": lambda: (
        scene(
            target="sin(2x) + y^2",
            domain="-2:2, -2:2",
            shape={"sizes": "2-5-3-1", "activation": "tanh", "seed": 1},
            train=200,
            view={"equations": "rounded"},
        ),
        [(Key.Key_2, CTRL)],
    ),
    "band": lambda: (
        scene(target="sin(2x) + cos(x) + x", domain="-3:3", recipe={"type": "within", "error": 0.25}),
        [],
    ),
    "regions": lambda: (
        scene(
            target="sin(2x) cos(2y) + x/2",
            domain="-2:2, -2:2",
            shape={"sizes": "2-10-8-1", "activation": "relu", "seed": 1},
            train=300,
        ),
        [(Key.Key_5, CTRL), (Key.Key_T, CTRL)],
    ),
    "cascade": lambda: lesson(12, 7),
    "exercise": lambda: (finish(exercises.build_exercise(exercises.find_exercise("five-towers"))), []),
}
"""Each picture's document, and the keys to press once it is open."""


def photograph(window: MainWindow, keys: Keys) -> Image.Image:
    window.setGeometry(0, 0, *SIZE)
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    settle(window)
    for key in keys:
        press(window, *key)
    # QTest.qWait would hold the interpreter, and so stop the threads that prove and render.
    end = time.monotonic() + REST
    wait_for(lambda: time.monotonic() > end)
    settle(window)
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    return ImageQt.fromqimage(window.grab().toImage()).convert("RGB")


def main(names: list[str]) -> None:
    with virtual_display():
        application = QApplication([])
        for name in names or SHOTS:
            document, keys = SHOTS[name]()
            with tempfile.TemporaryDirectory() as settings:
                window = open_window(Path(settings), document)
                picture = photograph(window, keys)
                window.leave()
            application.processEvents()
            # A palette makes the file about a third as large.
            picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
                IMAGES / f"{name}.png", optimize=True
            )
            print(name)


if __name__ == "__main__":
    main(sys.argv[1:])
