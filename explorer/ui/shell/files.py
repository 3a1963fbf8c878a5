"""The document's file: opening, saving, and never losing work."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer.atomic import NOT_ON_WINDOWS, same_file
from explorer.document import progress
from explorer.document.document import Document
from explorer.exchange.reading import READABLE, open_document
from explorer.ui.shell.autosave import Autosave, RecoveredWork
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.workspace import Workspace

AUTOSAVE_MS = 1000
"""Milliseconds from a change until a copy of it is kept."""
MOST_RECENT = 10
KIND = "nn-explorer documents (*.nnx)"
TABLES: tuple[str, ...] = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".dat",
    ".data",
    ".xlsx",
    ".md",
    ".arff",
    ".train",
    ".test",
)
TABLES += (".png", ".jpg", ".jpeg")
TABLE_KIND = f"Tables and pictures (*{' *'.join(TABLES)});;All files (*)"
ANY_KIND = f"Documents, models, tables and pictures (*.nnx *{' *'.join((*READABLE, *TABLES))})"
LEFT_OVER = "Other work was left unsaved last time. File ▸ Recover unsaved work brings it back."

Continuation = Callable[[], object]


class Files(QObject):
    changed = Signal()
    """The path, or whether there is unsaved work."""
    done = Signal(str)
    noticed = Signal(str)
    table_chosen = Signal(object)
    """The path of a file that goes into the open document, rather than in its place."""

    def __init__(self, window: QWidget, workspace: Workspace, settings: QSettings) -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.saved: Document | None = workspace.document
        """The document as it was opened or last saved; None for recovered work."""
        self._window, self._workspace, self._tasks, self._settings = (
            window,
            workspace,
            workspace.tasks,
            settings,
        )
        self.step: int | None = None
        """The step on show, while a lesson is being read."""
        self._stamps: dict[Path, str] = {}
        """Of each document's file, as this window last read or wrote it."""
        self._inputs: list[Path] = []
        """The model and the tables that went into this document."""
        self._kept: Document | None = None
        self._closed = False
        self._autosave = Autosave(Path(settings.fileName()).parent / "unsaved", self._tasks)
        self._timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self._keep)
        self.table_chosen.connect(self._inputs.append)
        workspace.changed.connect(self._follow)
        workspace.checkpoint.connect(lambda: self._keep(even_live=True))

    @property
    def unsaved(self) -> bool:
        """Showing a talk's steps, turning a lesson's pages and moving its sliders leave nothing to save."""
        saved, document, step = self.saved, self._workspace.own_document, self.step
        if not saved or saved.same_work(document):
            return not saved
        if document.exercise:
            return True
        if step is None or step >= len(document.steps):
            return not progress.only_browsed(document, saved)
        return not progress.same_progress(document, step, saved)

    @property
    def at_risk(self) -> bool:
        """Whether the window holds the only copy of something."""
        return self.unsaved or bool(self._file_change())

    @property
    def name(self) -> str:
        return self.path.name if self.path else self._workspace.document.title or "Untitled"

    @property
    def stem(self) -> str:
        """What to call a file made from this document. A title is cut down to what every system allows."""
        if self.path:
            return self.path.stem
        plain = re.sub(r"[^\w ,-]+", "", self.name)[:80].strip()
        return plain if plain and not NOT_ON_WINDOWS.search(plain) else "Untitled"

    @property
    def recent(self) -> list[Path]:
        paths = self._settings.value("recent", [], list)
        assert isinstance(paths, list)
        return [Path(path) for path in paths]

    def start(self, path: Path | None) -> None:
        """Opens the file asked for. Work that a crash left unsaved comes first."""
        path, before = path and path.resolve(), self._workspace.document

        def mention(news: str, left: bool) -> None:
            if left or news:
                self.noticed.emit(f"{news} {LEFT_OVER * left}".strip())

        def restore(found: RecoveredWork) -> None:
            found.take_over()
            self._take(found.document, found.origin, found.stamp, saved=False)
            self._tasks.run_file(
                self._autosave.abandoned, partial(mention, "Unsaved work from last time is back.")
            )

        def begin(found: RecoveredWork | None) -> None:
            if self._closed:
                return
            if found and before.same_work(self._workspace.document):
                restore(found)
            elif found:  # There was an edit while the copy was being read.
                self.when_safe(partial(restore, found))
            elif path:
                self.open(path)
                self._tasks.run_file(self._autosave.abandoned, partial(mention, ""))

        self._tasks.run_file(partial(self._autosave.recover, path), begin)

    def recover(self) -> None:
        def look(left: bool) -> None:
            if left:
                self.when_safe(lambda: self.start(None))
            else:
                self.done.emit("No unsaved work is left over")

        self._tasks.run_file(self._autosave.abandoned, look)

    def read_at(self, step: int) -> None:
        self.step = step
        self._follow()

    def stop_reading(self) -> None:
        """From now on, every change is unsaved work."""
        if not self.unsaved:
            self.saved = self._bookmarked()
        self.step = None
        self._follow()

    def new(self, document: Document, then: Continuation = lambda: None) -> None:
        """Opens a document that has no file, and goes on, unless the user chooses to stay."""

        def take() -> None:
            self._take(document, None)
            then()

        self.when_safe(take)

    def open(self, path: Path | None = None) -> None:
        if path is None:
            self.ask_which("Open", ANY_KIND, self.open)
            return
        if path.suffix.lower() in TABLES:
            self.table_chosen.emit(path)
            return

        # Read first: a file that cannot be opened is no reason to ask about saving.
        def read(outcome: tuple[str, Document]) -> None:
            (stamp, new), saved = outcome, self.saved
            # Saving in between may have changed this very file.
            self.when_safe(lambda: self._take(new, path, stamp) if self.saved is saved else self.open(path))

        self._tasks.run_file(lambda: (_stamp(path), open_document(path)), read)

    def open_table(self) -> None:
        self.ask_which("Open a table or a picture", TABLE_KIND, self.table_chosen.emit)

    def save(self, then: Continuation = lambda: None) -> None:
        """A model that was opened is never written over, nor is a file that has changed, without asking."""
        path = self.path
        if not (path and path.suffix.lower() == ".nnx"):
            self.save_as(then)
            return

        def ask() -> None:
            box = self._question(
                "File changed",
                f"Another window or program has changed {path.name}.",
                "Save your version under another name to keep both, or replace the other version with yours.",
            )
            box.setDefaultButton(box.addButton("Save &as…", QMessageBox.ButtonRole.AcceptRole))
            box.defaultButton().clicked.connect(lambda: self.save_as(then))
            replace = box.addButton("&Replace", QMessageBox.ButtonRole.DestructiveRole)
            replace.clicked.connect(lambda: self.save_to(path, then))
            box.open()

        self.save_to(path, then, if_changed=ask)

    def save_as(self, then: Continuation = lambda: None) -> None:
        self.ask_where("Save", KIND, f"{self.stem}.nnx", lambda path: self.save_to(path, then))

    def save_to(
        self, path: Path, then: Continuation = lambda: None, if_changed: Continuation | None = None
    ) -> None:
        from explorer import api

        finish_typing()
        document, opening = self._bookmarked(), self._workspace.openings

        def write() -> bool:
            # Looked at here, since an earlier save of this window's may have been waiting its turn.
            if if_changed and _stamp(path) not in ("", self._stamps.get(path)):
                return False
            api.save(document, path)
            self._stamps[path] = _stamp(path)
            return True

        def finish(written: bool) -> None:
            current = opening == self._workspace.openings
            if written:
                if current:
                    self.path, self.saved = path, document
                self._remember(path)
                self._follow()
                self.done.emit(f"Saved {path}")
                then()
            elif if_changed and current:
                if_changed()

        self._tasks.run_file(write, finish)

    def ask_which(self, title: str, kind: str, then: Callable[[Path], object]) -> None:
        self._dialog(title, kind, then).open()

    def ask_where(self, title: str, kind: str, name: str, then: Callable[[Path], object]) -> None:
        suffix = Path(name).suffix

        def chosen(path: Path) -> None:
            # Qt takes the end of "lecture 1.2" for a suffix, so it has not asked about the longer name.
            whole = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
            if any(same_file(whole, each) for each in self._inputs):
                self._tasks.failed.emit(f"This document was made from {whole.name}. Choose another name.")
            elif whole != path and whole.exists():
                self.ask_where(title, kind, str(whole), then)
            else:
                then(whole)

        dialog = self._dialog(title, kind, chosen)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.setDefaultSuffix(suffix)
        dialog.selectFile(name)
        dialog.open()

    def when_safe(self, then: Continuation) -> None:
        """Goes on once what only this window holds has been saved or given up."""
        finish_typing()
        self._workspace.leaving.emit()
        if change := self._file_change():
            box = self._question("File changed", change, "Save the version that is in this window?")
        elif self.unsaved:
            box = self._question("Unsaved changes", f"Save the changes to {self.name}?")
        else:
            then()
            return
        choice = QMessageBox.StandardButton
        box.setStandardButtons(choice.Save | choice.Discard | choice.Cancel)
        # Asked again after saving, in case of an edit while the file was being written.
        box.button(choice.Save).clicked.connect(lambda: self.save(lambda: self.when_safe(then)))
        box.button(choice.Discard).clicked.connect(lambda: QTimer.singleShot(0, self, then))
        box.open()

    def close(self) -> None:
        """Late news, as from a training run, must not start another autosave."""
        self._closed = True
        self._autosave.discard()

    def _file_change(self) -> str:
        """What has happened to the document's file behind this window's back, if anything."""
        if not self.path or (stamp := _stamp(self.path)) == self._stamps.get(self.path):
            return ""
        if stamp:
            return f"Another window or program has changed {self.name}."
        return f"{self.name} has been deleted or moved."

    def _bookmarked(self) -> Document:
        document = self._workspace.own_document
        return document if self.step is None else progress.with_bookmark(document, self.step)

    def _question(self, title: str, text: str, detail: str = "") -> QMessageBox:
        box = QMessageBox(
            QMessageBox.Icon.Question, title, "", QMessageBox.StandardButton.Cancel, self._window
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(text)
        box.setInformativeText(detail)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return box

    def _dialog(self, title: str, kind: str, then: Callable[[Path], object]) -> QFileDialog:
        dialog = QFileDialog(self._window, title, str(self._settings.value("folder", "")), kind)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self._settings.setValue("folder", str(Path(name).parent)))
        dialog.fileSelected.connect(lambda name: then(Path(name)))
        return dialog

    def _take(self, document: Document, path: Path | None, stamp: str = "", saved: bool = True) -> None:
        self.path, self.saved = path, document if saved else None
        self._kept, self.step = document, None
        self._inputs[:] = [path] if path and path.suffix.lower() in READABLE else []
        if path:
            self._stamps[path] = stamp
            self._remember(path)
        self._workspace.open(document)

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self._settings.setValue("recent", [str(each) for each in paths][:MOST_RECENT])

    def _follow(self) -> None:
        if self._workspace.mid_gesture and self.step is not None:
            return  # Telling work from play takes too long for every frame of a drag.
        unsaved = self.unsaved
        if not unsaved and self._kept and not self._closed:
            self._kept = None
            self._autosave.discard()
        elif unsaved and not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def _keep(self, even_live: bool = False) -> None:
        if not (even_live or self._workspace.validated):
            self._timer.start()  # The worker is still building the network, and the copy would build it too.
            return
        document, path = self._bookmarked(), self.path
        # A drag is left in peace: its end, or its first pause, comes here again.
        due = (even_live or not self._workspace.live) and not self._closed
        if self.unsaved and due and not (self._kept and document.same_work(self._kept)):
            self._kept = document
            self._autosave.keep(document, path and path.resolve(), self._stamps.get(path, "") if path else "")


def _stamp(path: Path) -> str:
    """Tells one version of a file from another. It is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
