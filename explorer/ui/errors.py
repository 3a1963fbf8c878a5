"""An unexpected error costs no work: it is logged and mentioned, and the window goes on."""

import sys
import threading
from pathlib import Path
from traceback import walk_tb

from PySide6.QtCore import QObject, Qt, Signal

from explorer.ui import log
from explorer.ui.shell.shell import STATUS_MS, Shell


class Errors(QObject):
    """Only the application installs this, so that a test's window lets its errors through."""

    _caught = Signal(str, bool)

    def __init__(self, window: Shell, folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self._lines: dict[object, str] = {}
        self._lock = threading.RLock()
        # Queued, since the error may have come on any thread, or in the middle of painting.
        self._caught.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = lambda _, error, __: self._catch(error)
        sys.unraisablehook = lambda news: self._catch(news.exc_value)
        threading.excepthook = lambda news: self._catch(news.exc_value)

    def _catch(self, error: BaseException | None) -> None:
        """An error that comes again by the same path, perhaps at every frame, is logged only once."""
        if error is None:
            return
        path = type(error), *((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
        with self._lock:
            if new := path not in self._lines:
                self._lines[path] = log.record(error, self._folder)
        self._caught.emit(self._lines[path], new)

    def _tell(self, line: str, new: bool) -> None:
        if new:
            self._window.banner.show_error(f"Your document is kept. {line}")
            self._window.workspace.checkpoint.emit()
        elif self._window.banner.isHidden():
            self._window.statusBar().showMessage(line, STATUS_MS)
