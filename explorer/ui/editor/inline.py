"""The box in which a number is typed on the canvas."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from explorer.document.arrangement import CanvasPoint
from explorer.errors import InputError
from explorer.targets.domain import number
from explorer.ui.widgets.controls import format_for_box

if TYPE_CHECKING:
    from explorer.ui.editor.canvas import EditorCanvas


class InlineBox(QLineEdit):
    def __init__(self, canvas: "EditorCanvas") -> None:
        super().__init__(canvas)
        self._canvas, self._at = canvas, (0.0, 0.0)
        self._take: Callable[[float], object] = float
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Value")
        self.resize(96, 28)
        self.hide()

    def ask(self, what: str, value: float, at: CanvasPoint, take: Callable[[float], object]) -> None:
        """`take` may raise InputError, which leaves the box open with the reason."""
        canvas = self._canvas
        canvas.hold()
        corner = canvas.pixel(at).toPoint() - self.rect().center()
        self.move(
            min(max(corner.x(), 0), canvas.width() - self.width()),
            min(max(corner.y(), 0), canvas.height() - 2 * self.height() - 4),
        )
        self._take, self._at = take, canvas.point(self.geometry().bottomLeft().toPointF())
        self._at = (self._at[0] - 14 / canvas.zoom, self._at[1] - 14 / canvas.zoom)
        self.setAccessibleName(what)
        self.setText(format_for_box(value))
        self.setSelection(
            len(self.text()), -len(self.text())
        )  # Backwards, to keep the first digits in sight.
        self.show()
        self.setFocus()
        canvas.say(what, self._at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self._canvas.setFocus()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self._taken():
            self._canvas.setFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            if self._taken():
                self._canvas.say()
            self.hide()

    def _taken(self) -> bool:
        try:
            if self.isModified():
                self._take(number(self.text()))
        except InputError as error:
            self._canvas.say(str(error), self._at, wrong=True)
            return False
        self.setModified(False)
        return True
