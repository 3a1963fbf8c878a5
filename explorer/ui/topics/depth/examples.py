"""The Depth menu's ready examples. Each is trained on the worker, and opens with its own docks."""

from functools import partial
from typing import TYPE_CHECKING

from explorer.course import scene_from
from explorer.course.examples import FOLDED, SHARED
from explorer.document.document import Document
from explorer.engine.worker import Job
from explorer.topics.toml_tables import TomlTable
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.layouts import LayoutName
from explorer.work import held_at

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

EXAMPLES: dict[str, tuple[TomlTable, LayoutName]] = {
    "&Folding: sin 2x + cos x + x by 1-2-10-1": (FOLDED, "folds"),
    "&Shared joints: sin x and cos x by three units": (SHARED, "anatomy"),
}


class Examples:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._layout: LayoutName = "explore"
        self._offered: Document | None = None
        self.commands: list[Entry] = [
            Command(text, "", partial(self._train, *example)) for text, example in EXAMPLES.items()
        ]

    def _train(self, table: TomlTable, layout: LayoutName) -> None:
        def job() -> Job:
            yield Document((yield from held_at(None, scene_from(table)))), layout

        self._window.show_status("Training the example…")
        self._window.workspace.worker.submit(self._offer, job(), urgent=False)

    def _offer(self, example: tuple[Document, LayoutName]) -> None:
        self._offered, self._layout = example
        self._window.statusBar().clearMessage()
        if self._window.files.take_example(self._offered):
            self._window.docks.arrange(self._layout)

    def layout_for(self, document: Document) -> LayoutName | None:
        """Asked as a document opens, which an example may never do: the user may keep unsaved work."""
        return self._layout if document is self._offered else None
