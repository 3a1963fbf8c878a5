"""Reads a table or a picture, from a file or the clipboard, off the GUI thread, and shows its preview."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.shell.shell import Shell

if TYPE_CHECKING:
    from explorer.targets.tables import ColumnChoice, Table


class Tables:
    def __init__(self, window: Shell) -> None:
        self._window = window

    def open(self, path: Path) -> None:
        from explorer.targets.tables import read

        self._load(path.name, partial(read, path))

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def take(self, offer: QMimeData) -> None:
        """A spreadsheet offers a picture of its cells too, and a browser the address of its picture."""
        from explorer.targets.tables import parse

        text = offer.text()
        if paths := [url.toLocalFile() for url in offer.urls() if url.isLocalFile()]:
            self._window.files.open(Path(paths[0]))
        elif offer.hasImage() and "\n" not in text.strip():
            self._load("the pasted picture", partial(_read_image, QImage(offer.imageData())))
        elif text.strip():
            self._load("the pasted table", partial(parse, text))
        else:
            self._window.show_error("The clipboard is empty. Copy some cells or a picture, and paste again.")

    def _load(self, title: str, reader: "Callable[[], Table]") -> None:
        from explorer.targets.tables import guess
        from explorer.targets.tables.guessing import guess_for, guess_for_towers
        from explorer.ui.panels.data.preview import TablePreview

        window = self._window
        if not window.workspace.permits("target"):
            return
        model = window.workspace.scene.model

        def work() -> "tuple[Table, ColumnChoice] | str":
            try:
                table = reader()
            except InputError as error:
                return f"Cannot use {title}. {error}"
            if network := model.network:
                return table, guess_for(table, network.inputs, network.outputs)
            return table, guess_for_towers(table) if model.towers else guess(table)

        def show(outcome: "tuple[Table, ColumnChoice] | str") -> None:
            window.statusBar().clearMessage()
            if isinstance(outcome, str):
                window.show_error(outcome)
            elif not window.workspace.worker.closed:
                preview = TablePreview(window, window.workspace, *outcome, title)
                preview.chosen.connect(self._use)
                preview.open()

        window.statusBar().showMessage(f"Reading {title}…")
        window.workspace.tasks.run_file(work, show)

    def _use(self, scene: Scene) -> None:
        self._window.banner.hide()
        self._window.panel(ParametersPanel).target.data.take(scene)


def _read_image(image: QImage) -> "Table":
    from PIL import Image

    from explorer.targets.tables.picture import check_pixels, heights_of

    size = image.width(), image.height()
    check_pixels(size)
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return heights_of(Image.frombytes("RGBA", size, bytes(image.constBits())), size)
