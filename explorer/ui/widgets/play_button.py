"""The button that plays a sweep live."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from explorer.engine.sweeps import RATE, Sweep
from explorer.ui.widgets.buttons import ToolButton
from explorer.ui.widgets.painting import colour
from explorer.ui.widgets.player import Player
from explorer.ui.workspace import Workspace

_PLAY = [QPointF(8, 6), QPointF(16.5, 11), QPointF(8, 16)]
_STOP = [QPointF(7, 7), QPointF(15, 7), QPointF(15, 15), QPointF(7, 15)]


class PlayButton(ToolButton):
    """Signals a sweep's values one by one, as a drag of its slider would. They make one undo step."""

    moved = Signal(object)

    def __init__(self, workspace: Workspace, sweep: Callable[[], Sweep]) -> None:
        super().__init__()
        self._workspace, self._sweep = workspace, sweep
        self._values: Iterator[float] = iter(())
        self._player: Player | None = None
        """Made only while it plays, since there are many buttons and a player watches every change."""
        self.setFixedSize(22, 22)
        self.clicked.connect(self._toggle)

    @property
    def playing(self) -> bool:
        return self._player is not None

    def stop(self, settle: bool = True) -> None:
        if not self._player:
            return
        self._player.set_playing(False)
        self._player.blockSignals(True)
        self._player.deleteLater()
        self._player = None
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
        workspace = self._workspace
        workspace.end_gesture()
        sweep = self._sweep()
        self._values = iter(sweep.values)
        self._player = Player(workspace, self, lambda: workspace.document, round(1000 * sweep.hold / RATE))
        self._player.due.connect(self._advance)
        # Another's gesture may have begun, which is not for this button to end.
        self._player.interrupted.connect(lambda: self.stop(settle=False))
        self._player.set_playing(True)
        _application().installEventFilter(self)
        self.update()
        self._advance()

    def _advance(self) -> None:
        value = next(self._values, None)
        if value is None or not self._player or self._player.watch.outdated:
            self.stop()
        else:
            with self._player.showing_frame():
                self.moved.emit(value)


def _application() -> QObject:
    application = QApplication.instance()
    assert application
    return application
