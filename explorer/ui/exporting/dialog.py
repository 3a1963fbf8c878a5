"""The export dialog. It is not modal, so the plots can be turned and zoomed while its preview follows."""

from PySide6.QtCore import QSettings, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QImage, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from explorer.errors import InputError
from explorer.export.request import ExportRequest
from explorer.ui.exporting.form import ANIMATED, DECKS, TEXTS, ExportForm
from explorer.ui.exporting.preview import Preview, draw_preview
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import Message, label
from explorer.ui.widgets.rows import hbox
from explorer.ui.workspace import Workspace

SIZE = QSize(1120, 590)
DEBOUNCE_MS = 120
"""Milliseconds from a change until its preview is begun."""


class ExportDialog(QDialog):
    wanted = Signal(object, str)
    """An ExportRequest, and the file's suffix."""

    def __init__(self, window: QWidget, workspace: Workspace, settings: QSettings) -> None:
        super().__init__(window)
        self.setWindowTitle("Export")
        self._workspace = workspace
        self._order: ExportRequest | None = None
        self._slide = 0
        """The index of the deck's slide that is on show."""
        self._pause = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._pause.timeout.connect(self._draw)

        self.form, self.preview = ExportForm(settings), Preview()
        self.note, self.message = label(kind="muted", wrap=True), Message()
        self._turners = {
            "PgUp": button("‹", "The previous slide (Page Up)", lambda: self._turn(-1), "Previous slide"),
            "PgDown": button("›", "The next slide (Page Down)", lambda: self._turn(1), "Next slide"),
        }
        for key, turner in self._turners.items():
            turner.setShortcut(key)  # As a plain key, it would change the choice that has the focus.
            turner.setAutoDefault(False)
            turner.setFixedWidth(36)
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
        grid.addLayout(hbox(*self._turners.values(), (self.note, 1), spacing=6), 2, 1)
        grid.addWidget(buttons, 2, 2)
        grid.setRowStretch(0, 1)
        grid.setColumnStretch(1, 1)
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self.form.changed.connect(self._follow)
        workspace.changed.connect(self._follow_at_rest)
        workspace.closing.connect(self.close)

    @property
    def suffix(self) -> str:
        return self.form.format.rpartition(".")[2]

    @property
    def waiting(self) -> bool:
        """Whether the preview is behind the fields."""
        return self._pause.isActive() or self._workspace.tasks.busy("preview")

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self.form.remember()
        self._pause.stop()
        self._workspace.tasks.cancel("preview")

    @property
    def _slides(self) -> int:
        """How many there are to page through."""
        return len(self._workspace.document.steps) if self._order and self._order.step == "all" else 0

    def _turn(self, way: int) -> None:
        """Goes round at the ends. A disabled button would pass the focus to Close."""
        if self._slides:
            self._slide = (self._slide + way) % self._slides
            self._follow()

    def _follow_at_rest(self) -> None:
        if not self._workspace.live:
            self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        self._order = self.form.read(self._workspace.document)
        self._workspace.tasks.cancel("preview")
        self.message.say()
        self.go.setEnabled(bool(self._order))
        self._slide = self._slide if self._slide < self._slides else 0
        for turner in self._turners.values():
            turner.setVisible(self._slides > 1)
        self.note.setText("Drawing…" if self._order else "")
        self._pause.start()

    def _draw(self) -> None:
        if self._order:
            room = QSizeF(self.preview.contentsRect().size()) * self.devicePixelRatio()
            work = draw_preview(self._workspace.document, self._order, self.suffix, room, self._slide)
            self._workspace.tasks.run("", work, self._present, key="preview", failed=self._refuse)

    def _present(self, content: QImage | str) -> None:
        assert self._order
        self.preview.present(content, self._order.options.theme)
        design = " The template's design will be in the file, but is not shown here." * bool(
            self._order.template
        )
        self.note.setText(self._explanation() + design if content else "")

    def _refuse(self, error: InputError) -> None:
        self.message.say(str(error))
        self.go.setEnabled(False)
        self._present("")

    def _explanation(self) -> str:
        kind, steps = self.form.format, len(self._workspace.document.steps)
        if kind == "html":
            place = f"Step {self._slide + 1} of {steps}, as a slide. " if steps else ""
            return f"{place}The page fits the reader’s screen, and its sliders move."
        if kind in DECKS:
            return (
                f"Slide {self._slide + 1} of {steps}."
                if steps
                else "There are no steps, so this is the only slide."
            )
        if kind in ANIMATED:
            return "The middle frame."
        if kind == "onnx":
            return "The model's types and operators. Feed it the type shown."
        if kind == "py":
            return "A large network's weights go into an .npz file beside it."
        if kind == "pdf" and steps:
            return "One page. For every step, choose PDF deck."
        return "The start of the file." if kind in TEXTS else "Turn or zoom the plots, and this follows."
