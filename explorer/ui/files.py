"""The document's file: opening, saving, and never losing work."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer import api
from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.exchange.reading import READABLE
from explorer.ui.autosave import Autosave, Recovered
from explorer.ui.chores import Chores
from explorer.ui.controls import finish_typing
from explorer.ui.workspace import Workspace

AUTOSAVE = 1000
"""Milliseconds from a change until a copy of it is kept."""
MOST_RECENT = 10
KIND = "nn-explorer documents (*.nnx)"
TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".xlsx")
TABLE_KIND = f"Tables (*{' *'.join(TABLES)});;All files (*)"
ANY_KIND = f"Documents, models and tables (*.nnx *{' *'.join((*READABLE, *TABLES))})"
LEFT_OVER = "Other work was left unsaved last time. File ▸ Recover unsaved work brings it back."

Then = Callable[[], object]


class Files(QObject):
    changed = Signal()
    """The path, or whether there is unsaved work."""
    done = Signal(str)
    noticed = Signal(str)
    table_chosen = Signal(object)
    """The path of a file that goes into the open document, rather than in its place."""

    def __init__(self, window: QWidget, workspace: Workspace, chores: Chores, settings: QSettings) -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.playing = False
        """Whether changes to the scene are play in a lesson, which is not work to be saved."""
        self._window, self._workspace, self._chores, self._settings = window, workspace, chores, settings
        self._saved: Document | None = workspace.document
        self._kept: Document | None = None
        self._closed = False
        self._autosave = Autosave(Path(settings.fileName()).parent / "unsaved", chores)
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE)
        self._timer.timeout.connect(self._keep)
        workspace.changed.connect(self._follow)
        workspace.checkpoint.connect(lambda: self._keep(even_live=True))

    @property
    def unsaved(self) -> bool:
        saved, document = self._saved, self._workspace.document
        return not (
            saved and saved.same_work(replace(document, scene=saved.scene) if self.playing else document)
        )

    @property
    def name(self) -> str:
        return self.path.name if self.path else self._workspace.document.title or "Untitled"

    @property
    def recent(self) -> list[Path]:
        paths = self._settings.value("recent", [], list)
        assert isinstance(paths, list)
        return [Path(path) for path in paths]

    def start(self, path: Path | None) -> None:
        """Opens the file asked for. Work that a crash left unsaved comes first."""
        path = path and path.resolve()

        def mention(left: bool) -> None:
            if left:
                self.noticed.emit(LEFT_OVER)

        def begin(found: Recovered | None) -> None:
            if self._closed:
                return
            if found:
                found.take_over()
                self._take(found.document, found.origin, saved=False)
                self.noticed.emit("Unsaved work from last time is back.")
            elif path:
                self.open(path)
                self._chores.run(self._autosave.abandoned, mention)

        self._chores.run(partial(self._autosave.recover, path), begin)

    def recover(self) -> None:
        def look(left: bool) -> None:
            if left:
                self.when_safe(lambda: self.start(None))
            else:
                self.done.emit("No unsaved work is left over")

        self._chores.run(self._autosave.abandoned, look)

    def end_play(self, given: Scene) -> None:
        """From now on, a scene other than the one that the lesson gave is unsaved work."""
        if self.playing and self._saved:
            self._saved = replace(self._saved, scene=given)
        self.playing = False
        self._follow()

    def new(self, document: Document) -> None:
        self.when_safe(lambda: self._take(document, None))

    def take_example(self, example: Document) -> bool:
        """It joins a talk that is being made, as one undo step. Otherwise it is a new document."""
        present = self._workspace.document
        if joins := bool(present.steps) and not (present.guided or present.exercise):
            self._workspace.leaving.emit()
            self._workspace.edit(example.scene)
        else:
            self.new(example)
        return joins

    def open(self, path: Path | None = None) -> None:
        if path is None:
            self._dialog("Open", ANY_KIND, self.open).open()
            return
        if path.suffix.lower() in TABLES:
            self.table_chosen.emit(path)
            return

        # Read first: a file that cannot be opened is no reason to ask about saving.
        def read(new: Document) -> None:
            saved = self._saved
            # Saving in between may have changed this very file.
            self.when_safe(lambda: self._take(new, path) if self._saved is saved else self.open(path))

        self._chores.run(partial(api.load, path), read)

    def open_table(self) -> None:
        self._dialog("Open a table", TABLE_KIND, self.table_chosen.emit).open()

    def save(self, then: Then = lambda: None) -> None:
        """A model that was opened is never written over."""
        if self.path and self.path.suffix.lower() == ".nnx":
            self.save_to(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then = lambda: None) -> None:
        self.ask_where(
            "Save",
            KIND,
            (self.path.stem if self.path else re.sub(r"[^\w ,-]+", "", self.name)[:80] or "Untitled")
            + ".nnx",
            lambda path: self.save_to(path, then),
        )

    def save_to(self, path: Path, then: Then = lambda: None) -> None:
        finish_typing()
        document, opening = self._workspace.document, self._workspace.openings

        def saved(_: None) -> None:
            if opening == self._workspace.openings:
                self.path, self._saved, self.playing = path, document, False
            self._remember(path)
            self._follow()
            self.done.emit(f"Saved {path}")
            then()

        self._chores.run(partial(api.save, document, path), saved)

    def ask_where(self, title: str, kind: str, name: str, then: Callable[[Path], object]) -> None:
        suffix = Path(name).suffix

        def chosen(path: Path) -> None:
            # Qt takes the end of "lecture 1.2" for a suffix, so it has not asked about the longer name.
            whole = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
            if whole != path and whole.exists():
                self.ask_where(title, kind, str(whole), then)
            else:
                then(whole)

        dialog = self._dialog(title, kind, chosen)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(name)
        dialog.open()

    def when_safe(self, then: Then) -> None:
        """Goes on once unsaved work has been saved or given up."""
        self._workspace.leaving.emit()
        if not self.unsaved:
            then()
            return
        choice = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.Question, "Unsaved changes", "", parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save the changes to {self.name}?")
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Asked again after saving, in case of an edit while the file was being written.
        box.button(choice.Save).clicked.connect(lambda: self.save(lambda: self.when_safe(then)))
        box.button(choice.Discard).clicked.connect(lambda: QTimer.singleShot(0, self, then))
        box.open()

    def close(self) -> None:
        """Late news, as from a training run, must not start another autosave."""
        self._closed = True
        self._autosave.discard()

    def _dialog(self, title: str, kind: str, then: Callable[[Path], object]) -> QFileDialog:
        dialog = QFileDialog(self._window, title, str(self._settings.value("folder", "")), kind)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self._settings.setValue("folder", str(Path(name).parent)))
        dialog.fileSelected.connect(lambda name: then(Path(name)))
        return dialog

    def _take(self, document: Document, path: Path | None, saved: bool = True) -> None:
        self.path, self._saved = path, document if saved else None
        self._kept = document
        self.playing = document.guided and bool(document.steps) and not document.exercise
        if path:
            self._remember(path)
        self._workspace.open(document)

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self._settings.setValue("recent", [str(each) for each in paths][:MOST_RECENT])

    def _follow(self) -> None:
        if not self.unsaved and self._kept and not self._closed:
            self._kept = None
            self._autosave.discard()
        elif self.unsaved and not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _keep(self, even_live: bool = False) -> None:
        document = self._workspace.document
        # A drag is left in peace: its end, or its first pause, comes here again.
        due = (even_live or not self._workspace.live) and not self._closed
        if self.unsaved and due and not (self._kept and document.same_work(self._kept)):
            self._kept = document
            self._autosave.keep(document, self.path and self.path.resolve())
