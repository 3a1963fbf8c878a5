"""The diagram on screen, with what gestures need of it: edits, selection, notes and a box for numbers."""

from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetricsF, QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit

from explorer.arrays import Ints
from explorer.document.arrangement import CanvasPoint
from explorer.document.id_runs import runs
from explorer.document.scene import Scene
from explorer.document.wiring import LinkPairs
from explorer.errors import InputError
from explorer.figures.diagram.captions import legible_marks
from explorer.figures.diagram.layout import DiagramLayout
from explorer.figures.marks import Drawing, Mark
from explorer.targets.domain import number
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import format_for_box
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.painting import colour, font
from explorer.ui.workspace import Workspace


class DiagramView(DrawingView):
    drafted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        name_widget(self, "Network diagram")
        self.workspace = workspace
        self.plan = DiagramLayout((), (), (), np.empty((0, 2, 2)))
        self.draft: Scene | None = None
        """Shown in place of the document while nodes are dragged, which is no concern of the plots."""
        self.box = InlineBox(self)
        self._note: tuple[str, QPointF, bool] | None = None
        self._model = workspace.scene.model

    @property
    def scene(self) -> Scene:
        """The scene with its network built, for gestures and commands. Other code reads the workspace's."""
        return self.workspace.validated_scene()

    def marks_to_paint(self, drawing: Drawing) -> Iterable[Mark]:
        return legible_marks(drawing.marks, self.zoom)

    def point(self, pixel: QPointF) -> CanvasPoint:
        at = self.to_pixels.inverted()[0].map(pixel)
        return at.x(), at.y()

    def pixel(self, point: CanvasPoint) -> QPointF:
        return self.to_pixels.map(QPointF(*point))

    @property
    def note(self) -> str:
        return self._note[0] if self._note else ""

    def apply(
        self, edit: Callable[[Scene], Scene], then: Callable[[], object] = lambda: None, by: str = ""
    ) -> None:
        """Makes an edit and calls `then`, or says why not. The edit may run on another thread."""

        def done(refusal: str) -> None:
            self.say(refusal, wrong=True)
            if not refusal:
                then()

        self.hold()
        self.say()
        self.workspace.apply(edit, self, done, by)

    def apply_now(self, edit: Callable[[Scene], Scene], live: bool = False) -> bool:
        """The same for an edit that is quick in any network. Says whether it was made."""
        try:
            scene = edit(self.scene)
        except InputError as error:
            self.say(str(error), wrong=True)
            return False
        self.hold()
        self.say()
        self._model = scene.model
        if refusal := self.workspace.edit(scene, self, live):
            self.say(refusal, wrong=True)
        return not refusal

    def select(self, ids: Ints | list[int], pairs: LinkPairs = ()) -> None:
        chosen, view = (runs(ids), tuple(pairs)), self.workspace.scene.view
        if chosen != (view.selected, view.selected_links):
            self.workspace.set_view(selected=chosen[0], selected_links=chosen[1])

    def show_draft(self, scene: Scene | None) -> None:
        self.draft = scene
        self.drafted.emit()

    def say(self, text: str = "", at: CanvasPoint | None = None, wrong: bool = False) -> None:
        """Shows a note beside a point, or at the top."""
        self._note = (
            (text, self.pixel(at) + QPointF(14, 18) if at else QPointF(8, 8), wrong) if text else None
        )
        self.update()

    def _paint_note(self, painter: QPainter, text: str, at: QPointF, wrong: bool) -> None:
        painter.setFont(font(13))
        room = QRectF(0, 0, self.width() - 32, self.height())
        size = QFontMetricsF(painter.font()).boundingRect(room, Qt.TextFlag.TextWordWrap, text).size()
        x = max(min(at.x(), self.width() - size.width() - 20), 4)
        y = max(min(at.y(), self.height() - size.height() - 12), 4)
        words = QRectF(QPointF(x + 8, y + 4), size)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(self.theme.alert if wrong else self.theme.ink))
        painter.drawRoundedRect(words.adjusted(-8, -4, 8, 4), 5, 5)
        painter.setPen(colour(self.theme.paper))
        painter.drawText(words.adjusted(0, 0, 1, 0), Qt.TextFlag.TextWordWrap, text)


class InlineBox(QLineEdit):
    """The box in which a number is typed on the canvas."""

    def __init__(self, canvas: DiagramView) -> None:
        super().__init__(canvas)
        self._canvas, self._at = canvas, (0.0, 0.0)
        self._take: Callable[[float], object] = float
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName("Value")
        self.resize(96, 28)
        self.hide()

    def ask(self, what: str, value: float, at: CanvasPoint, take: Callable[[float], object]) -> None:
        """Opens the box at a point. If `take` raises InputError, it stays open with the reason."""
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

    def start_with(self, text: str) -> None:
        self.setText(text)
        self.setModified(True)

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
