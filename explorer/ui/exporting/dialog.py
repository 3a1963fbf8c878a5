"""The export dialog. It is not modal, so the plots can be turned and zoomed while its preview follows."""

import sys

from PySide6.QtCore import QSettings, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from explorer.engine.worker import Job, Worker
from explorer.errors import InputError
from explorer.export.request import ExportRequest
from explorer.ui.exporting.form import ANIMATED, DECKS, TEXTS, ExportForm
from explorer.ui.exporting.preview import Preview, iter_preview
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import Message, label
from explorer.ui.workspace import Workspace

SIZE = QSize(1120, 590)
DEBOUNCE_MS = 120
"""Milliseconds from a change until its preview is begun."""


class ExportDialog(QDialog):
    wanted = Signal(object, str)
    """An ExportRequest, and the file's suffix."""
    _delivered = Signal(object)

    def __init__(self, window: QWidget, workspace: Workspace, settings: QSettings) -> None:
        super().__init__(window)
        self.setWindowTitle("Export")
        self._workspace = workspace
        self._order: ExportRequest | None = None
        self.waiting = False
        """Whether the preview is behind the fields."""
        self._round = 0
        self._worker = Worker(lambda _, outcome: self._delivered.emit(outcome))
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._pause = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._pause.timeout.connect(self._draw)

        self.form, self.preview = ExportForm(settings), Preview()
        self.note, self.message = label(kind="muted", wrap=True), Message()
        self.form.setFixedWidth(390)
        buttons = QDialogButtonBox()
        # Or else, once clicked, it would take Enter from then on.
        buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole).setAutoDefault(False)
        self.go = name_widget(buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole), "Export")
        self.go.setDefault(True)
        buttons.accepted.connect(lambda: self._order and self.wanted.emit(self._order, self.suffix))
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.setContentsMargins(16, 16, 16, 12)
        grid.setHorizontalSpacing(20)
        grid.addWidget(self.form, 0, 0, 3, 1, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.preview, 0, 1, 1, 2)
        grid.addWidget(self.message, 1, 1, 1, 2)
        grid.addWidget(self.note, 2, 1)
        grid.addWidget(buttons, 2, 2)
        grid.setRowStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self.form.changed.connect(self._follow)
        workspace.changed.connect(self._follow_at_rest)

    @property
    def suffix(self) -> str:
        return self.form.format.rpartition(".")[2]

    def shutdown(self) -> None:
        self.close()
        self._worker.close()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.form.remember()
        self._pause.stop()
        self._worker.cancel(self)

    def _follow_at_rest(self) -> None:
        if not self._workspace.live:
            self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self._order = self.form.read(self._workspace.document)
        self._round += 1
        self._worker.cancel(self)
        self.message.say()
        self.waiting = bool(self._order)
        self.go.setEnabled(self.waiting)
        self.note.setText("Drawing…" * self.waiting)
        self._pause.start()

    def _draw(self) -> None:
        if self._order:
            room = QSizeF(self.preview.contentsRect().size()) * self.devicePixelRatio()
            job = iter_preview(self._workspace.document, self._order, self.suffix, room)
            # Not urgent, so that the next change cuts it short.
            self._worker.submit(self, _number_results(self._round, job), urgent=False)

    def _receive(self, outcome: tuple[int, QImage | str | InputError] | Exception) -> None:
        if isinstance(outcome, Exception):
            self.waiting = False
            self.note.clear()
            sys.excepthook(type(outcome), outcome, outcome.__traceback__)
        elif outcome[0] == self._round and self._order:
            content, self.waiting = outcome[1], False
            if isinstance(content, InputError):
                self.message.say(str(content))
                self.go.setEnabled(False)
                content = ""
            self.preview.present(content, self._order.options.theme)
            self.note.setText(self._explanation() if content else "")

    def _explanation(self) -> str:
        kind, steps = self.form.format, len(self._workspace.document.steps)
        if kind in DECKS:
            return f"Slide 1 of {steps}." if steps else "There are no steps, so this is the only slide."
        if kind in ANIMATED:
            return "The middle frame."
        if kind == "onnx":
            return "The model's types and operators. Feed it the type shown."
        if kind == "py":
            return "A large network's weights go into an .npz file beside it."
        if kind == "pdf" and steps:
            return "One page. For every step, choose PDF deck."
        return "The start of the file." if kind in TEXTS else "Turn or zoom the plots, and this follows."


def _number_results(number: int, job: Job) -> Job:
    """Tells a late result from the one that is awaited."""
    try:
        for result in job:
            yield None if result is None else (number, result)
    except InputError as error:
        yield number, error
