"""The button that plays a sweep live."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from explorer.document.document import Document
from explorer.engine.sweeps import RATE, Sweep
from explorer.ui.widgets.buttons import ToolButton
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import Workspace

_PLAY = [QPointF(8, 6), QPointF(16.5, 11), QPointF(8, 16)]
_STOP = [QPointF(7, 7), QPointF(15, 7), QPointF(15, 15), QPointF(7, 15)]


class PlayButton(ToolButton):
    """Acts like a hand that drags the slider, so that all it does is one gesture."""

    moved = Signal(object)

    def __init__(self, workspace: Workspace, sweep: Callable[[], Sweep]) -> None:
        super().__init__()
        self._workspace, self._sweep = workspace, sweep
        self._values: Iterator[float] | None = None
        self._left: Document | None = None
        """The document as the last frame left it; None while a frame is being set."""
        self._drawn = False
        self._frame = QTimer(self, singleShot=True, interval=round(1000 / RATE))
        self._frame.timeout.connect(self._advance)
        self.setFixedSize(22, 22)
        self.clicked.connect(self._toggle)

    @property
    def playing(self) -> bool:
        return self._values is not None

    def stop(self, settle: bool = True) -> None:
        if not self.playing:
            return
        self._values = None
        self._frame.stop()
        self._workspace.worker.cancel(self._arrived)
        self._workspace.changed.disconnect(self._follow)
        _application().removeEventFilter(self)
        self.update()
        if settle:
            self._workspace.end_gesture()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            # Accepting it keeps it from any shortcut, and so Escape does nothing else.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self.stop()
            return True
        # A press starts a gesture of its own, which must not become part of this undo step.
        if (
            event.type() == QEvent.Type.MouseButtonPress
            and isinstance(watched, QWidget)
            and watched is not self
        ):
            self.stop()
        return False

    def hideEvent(self, event: QHideEvent) -> None:
        self.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme = self._workspace.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                colour(theme.accent if self.playing else theme.muted if self.isEnabled() else theme.rule)
            )
            painter.drawPolygon(_STOP if self.playing else _PLAY)

    def _toggle(self) -> None:
        if self.playing:
            self.stop()
            return
        self._workspace.end_gesture()
        self._values = iter(self._sweep().values)
        self._left, self._drawn = self._workspace.document, True
        self._workspace.changed.connect(self._follow)
        _application().installEventFilter(self)
        self.update()
        self._advance()

    def _advance(self) -> None:
        """Once the last frame has been both drawn and on show for its time."""
        if self._values is None or not self._drawn or self._frame.isActive():
            return
        value = next(self._values, None)
        if value is None or self._workspace.document is not self._left:
            self.stop()
            return
        self._left, self._drawn = None, False
        self.moved.emit(value)
        self._left = self._workspace.document
        if self.playing:
            self._frame.start()
            # Not being urgent, it has its turn only after every panel has had a result.
            self._workspace.worker.submit(self._arrived, iter([True]), urgent=False)

    def _arrived(self, _: object) -> None:
        self._drawn = True
        self._advance()

    def _follow(self) -> None:
        if self._left is not None and self._workspace.document is not self._left:
            # Another's gesture may have begun, which is not for this button to end.
            self.stop(settle=False)


def _application() -> QObject:
    application = QApplication.instance()
    assert application
    return application
