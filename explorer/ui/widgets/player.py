"""Paces whatever plays in the document: training, growth, the perceptron rule, or a slider."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace


class Player(QObject):
    """Asks for the next frame once the last has been drawn, and on show for `frame_ms`."""

    due = Signal()
    """It is time for the next frame."""
    interrupted = Signal()
    """What `state` gives has been changed by something other than a frame, such as an undo."""

    def __init__(
        self, workspace: Workspace, parent: QObject | None, state: Callable[[], object], frame_ms: int
    ) -> None:
        super().__init__(parent)
        self._workspace, self.frame_ms = workspace, frame_ms
        self.playing = False
        self.watch = Watch(workspace, self, state, self.interrupted.emit)
        self._frame_time = 0.0
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.due)

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        self._pause.stop()
        self._workspace.worker.cancel(self._drawn)
        self.watch.accept()

    @contextmanager
    def showing_frame(self) -> Iterator[None]:
        """The edits of one frame are made inside it."""
        self._frame_time = perf_counter()
        with self.watch.own_edit():
            yield
        if self.playing:
            # Not being urgent, it has its turn only after every panel has had a result.
            self._workspace.worker.submit(self._drawn, iter([True]), urgent=False)

    def _drawn(self, _: object) -> None:
        taken = 1000 * (perf_counter() - self._frame_time)
        self._pause.start(round(max(self.frame_ms - taken, 0)))
