"""Long work on a thread of its own, shown in the status bar."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from explorer.errors import InputError
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import label
from explorer.work import Work

T = TypeVar("T")
STEPS = 1000


class Progress(QWidget):
    """Runs work in the order asked. Shows how far it is, with a button that cancels all of it."""

    failed = Signal(str)
    refused = Signal(object)
    """Like `failed`, with the InputError itself."""
    cancelled = Signal()
    ended = Signal()
    """A piece of work is over, however it went. It comes before the news of how."""
    _finished = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._queue: list[tuple[str, Event, Callable[[Any], object]]] = []
        self._share: float | None = None
        self._thread = ThreadPoolExecutor(1, name)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        # Polled, so that work may yield as often as it likes.
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._show)
        self.text, self.bar = label(), name_widget(QProgressBar(textVisible=False), f"{name} progress")
        self.bar.setFixedSize(160, 8)
        button = name_widget(ToolButton(), f"Cancel {name.lower()}")
        button.setText("Cancel")
        button.clicked.connect(self.cancel)
        # The status bar is as tall as its widgets, even hidden ones.
        button.setStyleSheet("padding: 0 4px")
        self.setFixedHeight(self.fontMetrics().height() + 4)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.addStretch()
        for widget in (self.text, self.bar, button):
            row.addWidget(widget)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def run(self, title: str, work: Work[T], then: Callable[[T], object]) -> None:
        """Calls `then` on the GUI thread with the result, or signals why there is none."""
        stop = Event()
        self._queue.append((title, stop, then))
        self._thread.submit(self._drive, work, stop).add_done_callback(self._finished.emit)
        self._timer.start()
        self._show()

    def cancel(self) -> None:
        for _, stop, _ in self._queue:
            stop.set()

    def shutdown(self) -> None:
        """Returns once the work in hand has cleaned up after itself."""
        self.cancel()
        self._thread.shutdown()

    def _drive(self, work: Work[T], stop: Event) -> T:
        self._share = None
        with closing(work):
            while not stop.is_set():
                try:
                    self._share = next(work) or self._share
                except StopIteration as end:
                    result: T = end.value
                    return result
        raise CancelledError

    def _show(self) -> None:
        self.setVisible(self.busy)
        if not self.busy:
            self._timer.stop()
            return
        share, waiting = self._share, len(self._queue) - 1
        title = self.fontMetrics().elidedText(self._queue[0][0], Qt.TextElideMode.ElideMiddle, 360)
        self.text.setText(title + f" ({waiting} more to come)" * bool(waiting))
        self.bar.setMaximum(STEPS if share else 0)
        self.bar.setValue(round(STEPS * (share or 0)))

    def _deliver(self, future: Future[Any]) -> None:
        *_, then = self._queue.pop(0)
        self._show()
        self.ended.emit()
        try:
            result = future.result()
        except CancelledError:
            self.cancelled.emit()
        except InputError as error:
            self.failed.emit(str(error))
            self.refused.emit(error)
        else:
            then(result)
