"""When the window's garbage is collected, and its memory given back."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from explorer.ui.workspace import Workspace


def give_back() -> None:
    """glibc keeps freed pages in the middle of its heap until it is asked for them."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


class Collector(QObject):
    """Collects garbage on the GUI thread, since the automatic collector could destroy Qt objects on any."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        gc.disable()
        self._workspace, self._rounds = workspace, 0
        self._timer = QTimer(self, singleShot=True, interval=1000)
        self._timer.timeout.connect(self._collect)
        workspace.changed.connect(self._wake)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        gc.collect(1 if self._rounds % 60 else 2)
        if not self._workspace.live:  # A drag would only fault the same pages in again.
            give_back()
