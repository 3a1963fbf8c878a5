"""Collects the window's garbage, and gives freed memory back to the system."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

from explorer.ui.workspace import Workspace

M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Makes threads that start from now on allocate from one heap, the only one whose end `give_back` trims.

    glibc would make up to eight heaps for each core, and each keeps up to 64 MB that has been freed.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    """Returns freed pages to the system. glibc keeps those in the middle of its heap until it is asked."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


class Collector(QObject):
    """Collects garbage on the GUI thread, since the automatic collector could destroy Qt objects on any.

    It runs once a second while there are edits or tasks, and not at all in an idle window.
    """

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        gc.disable()
        self._workspace, self._rounds = workspace, 0
        self._timer = QTimer(self, singleShot=True, interval=1000)
        self._timer.timeout.connect(self._collect)
        workspace.changed.connect(self._wake)
        workspace.tasks.changed.connect(self._wake)

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _collect(self) -> None:
        self._rounds += 1
        gc.collect(1 if self._rounds % 60 else 2)
        if not self._workspace.live:  # A drag would only fault the same pages in again.
            give_back()
        if self._workspace.tasks.busy() or not self._workspace.worker.idle:
            self._wake()
