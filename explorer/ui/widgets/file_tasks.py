"""Reading and writing files off the GUI thread, one at a time and in the order asked."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from explorer.errors import InputError

T = TypeVar("T")


class FileTasks(QObject):
    failed = Signal(str)
    closing = Signal()
    """The window is going, so other threads that write files must stop."""
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.pending = 0
        self._thread = ThreadPoolExecutor(1, "files")
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(self, work: Callable[[], T], then: Callable[[T], object] = lambda _: None) -> None:
        """Calls `then` on the GUI thread with the result, or signals why there is none."""
        self.pending += 1
        self._thread.submit(work).add_done_callback(lambda future: self._finished.emit(future, then))

    def close(self) -> None:
        """Finishes what was asked, so that no save is cut short."""
        self.closing.emit()
        self._thread.shutdown()

    def _deliver(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        self.pending -= 1
        try:
            result = future.result()
        except InputError as error:
            self.failed.emit(str(error))
        else:
            then(result)
