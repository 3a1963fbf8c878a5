"""Takes a table from a file or from text, reads it off the GUI thread, and shows its preview."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.tables import Choice, Table, guess, parse, read
from explorer.targets.tables.choice import guess_for
from explorer.ui.data.preview import TablePreview

if TYPE_CHECKING:
    from explorer.ui.window import Window


class Tables:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def open(self, path: Path) -> None:
        self._load(path.name, partial(read, path))

    def paste(self, text: str | None = None) -> None:
        text = QGuiApplication.clipboard().text() if text is None else text
        if text.strip():
            self._load("the pasted table", partial(parse, text))
        else:
            self._window.banner.complain("The clipboard holds no text. Copy some cells, and paste again.")

    def _load(self, title: str, reader: Callable[[], Table]) -> None:
        window = self._window
        if not window.workspace.permits("target"):
            return
        network = window.workspace.scene.model.network

        def work() -> tuple[Table, Choice] | str:
            try:
                table = reader()
            except InputError as error:
                return f"Cannot use {title}. {error}"
            return table, guess_for(table, network.inputs, network.outputs) if network else guess(table)

        def show(outcome: tuple[Table, Choice] | str) -> None:
            window.statusBar().clearMessage()
            if isinstance(outcome, str):
                window.banner.complain(outcome)
            elif not window.workspace.worker.closed:
                preview = TablePreview(window, window.workspace, window.chores, *outcome, title)
                preview.chosen.connect(self._use)
                preview.open()

        window.statusBar().showMessage(f"Reading {title}…")
        window.chores.run(work, show)

    def _use(self, scene: Scene) -> None:
        self._window.banner.hide()
        self._window.parameters.target.data.take(scene)
