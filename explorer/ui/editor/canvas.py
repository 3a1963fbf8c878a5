"""The editor's canvas: it shows the diagram, hands the mouse to gestures, and paints their feedback."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent

from explorer.document.arrangement import CanvasPoint
from explorer.document.scene import Scene
from explorer.figures.diagram.layout import HALF, DiagramLayout
from explorer.figures.marks import Drawing, Mark, Points
from explorer.ui.editor.gestures import (
    EditorGesture,
    MoveGesture,
    RubberBandGesture,
    ScrubGesture,
    SeekGesture,
)
from explorer.ui.editor.ports import WireGesture, ports
from explorer.ui.editor.view import DiagramView
from explorer.ui.widgets.painting import colour, font, paint
from explorer.ui.workspace import Workspace

EMPTY = (
    "Click Input, Layer and Output above: each is wired in for you.\n"
    "Or drag them here, and then drag from dot to dot to wire them.\n\n"
    "Or type layer sizes such as 2-8-8-1 in the box."
)
NUMERALS = frozenset("0123456789.-−+(π")
"""What a typed number can begin with."""
NOTE_MS = 5000
"""Milliseconds that a refusal stays."""
DRAG_THRESHOLD = 4
"""Pixels that the pointer may stray in a click."""


class EditorCanvas(DiagramView):
    shown = Signal()
    """A new diagram has been painted."""
    activated = Signal()
    """The selection was double-clicked."""
    typed = Signal(str)
    """The first character of a number."""

    with_ports = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.gesture: EditorGesture | None = None
        self._pressed: QPointF | None = None
        self._hover: EditorGesture | None = None
        self._fading = QTimer(self, singleShot=True, interval=NOTE_MS)
        self._fading.timeout.connect(self.say)
        self._new = False
        self._revealing: Literal["fit", "pan"] | None = None
        workspace.changed.connect(self._follow)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_diagram(self, drawing: Drawing, plan: DiagramLayout, scene: Scene) -> None:
        self.plan, self._new, self._hover = plan, True, None
        self.show_figure(drawing, self.workspace.theme)
        if self._revealing and scene == self.workspace.scene:
            (how, self._revealing), margin = (self._revealing, None), 1.5 * HALF * self.zoom
            places = [self.pixel(node.at).toTuple() for node in plan.nodes_of(scene.selected)]
            pixels = np.array(places, float).reshape(-1, 2)
            strays = pixels.clip(margin, (self.width() - margin, self.height() - margin)) - pixels
            if strays.any() and how == "pan":
                self.pan_by(QPointF(*strays[abs(strays).argmax(axis=0), [0, 1]]))
            elif strays.any():
                self.fit()
                self.hold()

    def reveal(self, how: Literal["fit", "pan"] = "fit") -> None:
        """Brings the next diagram's selection into sight, if it is not."""
        self._revealing = how

    def say(self, text: str = "", at: CanvasPoint | None = None, wrong: bool = False) -> None:
        super().say(text, at, wrong)
        if text and not self.gesture:
            self._fading.start()
        else:
            self._fading.stop()

    def begin(self, gesture: EditorGesture) -> None:
        self.cancel()
        self.hold()
        self.gesture, self._pressed = gesture, None

    def cancel(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.cancel()
        self.say()

    def finish(self, point: CanvasPoint) -> None:
        gesture, self.gesture = self.gesture, None
        self.say()
        if gesture:
            gesture.finish(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.cancel()
        self._revealing = None
        buttons, keys = Qt.MouseButton, Qt.KeyboardModifier
        if event.button() == buttons.MiddleButton or event.modifiers() & keys.ControlModifier:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            super().mousePressEvent(event)
        elif event.button() in (buttons.LeftButton, buttons.RightButton):
            gesture = self._under(self.point(event.position()))
            gesture.press(bool(event.modifiers() & keys.ShiftModifier))
            if event.button() == buttons.LeftButton:
                self.gesture, self._pressed = gesture, event.position()
            elif isinstance(gesture, RubberBandGesture):
                gesture.click()  # The menu that follows is the canvas's, and not the old selection's.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = self.point(event.position())
        if self.gesture:
            if self._pressed is None or (event.position() - self._pressed).manhattanLength() > DRAG_THRESHOLD:
                self._pressed = None
                self.hold()
                self.gesture.move(point)
        elif not event.buttons():
            self._hover = self._under(point)
            self.setCursor(self._hover.cursor)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.unsetCursor()
        if self.gesture and self._pressed is not None:
            gesture, self.gesture, self._pressed = self.gesture, None, None
            gesture.click()
        elif self.gesture:
            self.finish(self.point(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        gesture = self._under(self.point(event.position()))
        if isinstance(gesture, RubberBandGesture):
            self.fit()
        elif not event.modifiers():
            gesture.press(False)
            gesture.click()
            if not self.box.isVisible():
                self.activated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chord = event.modifiers() in (Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.AltModifier)
        if event.text() in NUMERALS and not (chord or self.gesture):
            self.typed.emit(event.text())
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.gesture:
            self.cancel()
        else:
            self.say()
            self.select([])

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fits the diagram again if it was all in sight, and leaves a part that the user has zoomed in on."""
        super().resizeEvent(event)
        middle, zoom = self._framing
        reach = (abs(self.plan.centres - middle.toTuple()) + HALF) * zoom
        if not self.gesture and (2 * reach <= event.oldSize().toTuple()).all():
            self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint(painter, self._feedback(), self.to_pixels, self.zoom)
            if self.drawing and not self.plan.nodes:
                painter.setFont(font(14))
                painter.setPen(colour(self.theme.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), flags, EMPTY)
            if self._note:
                self._paint_note(painter, *self._note)
        if self._new:
            self._new = False
            self.shown.emit()

    def _follow(self) -> None:
        """Ends the gesture at another's edit, such as an undo, which may take away what it holds."""
        if self._model != (model := self.workspace.scene.model):
            shown = self.gesture or self._note
            self._model, self.gesture, self.draft = model, None, None
            if shown:
                self.say()

    def _under(self, point: CanvasPoint) -> EditorGesture:
        plan, reach = self.plan, min(7 / min(self.zoom, 1), 12)
        for port in ports(plan) if self.with_ports else ():
            if abs(port.at[0] - point[0]) <= reach and abs(port.at[1] - point[1]) <= reach:
                return WireGesture(self, port)
        if owner := plan.node_at(point) or plan.heading_at(point):
            return MoveGesture(self, point, owner)
        if part := plan.ellipsis_at(point):
            return SeekGesture(self, part)
        if wire := plan.wire_at(point, 6 / self.zoom):
            return ScrubGesture(self, point, wire)
        return RubberBandGesture(self, point)

    def _feedback(self) -> Iterator[Mark]:
        dots = np.array([port.at for port in ports(self.plan) if self.with_ports]).reshape(-1, 2)
        yield Points(dots, self.theme.muted, 7)
        yield Points(dots, self.theme.paper, 4.5)
        if self.gesture:
            yield from self.gesture.marks()
        elif self._hover:
            yield from self._hover.hints()
