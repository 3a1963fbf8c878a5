"""What the desktop knows the app as."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from explorer.ui.memory import share_one_heap


class Application(QApplication):
    file_chosen = Signal(Path)
    """macOS names a double-clicked file in an event, where other systems put it on the command line."""

    def __init__(self) -> None:
        share_one_heap()  # Before Qt starts its threads.
        # macOS also sends each of the process's arguments as a file to open. Qt drops those that it knows.
        # PySide crashes on a name that is not valid Unicode, as one on Linux may be.
        arguments = [each.encode(errors="replace").decode() for each in sys.orig_argv[1:]]
        super().__init__(["nn-explorer", *arguments])
        self.setDesktopFileName("nn-explorer")  # Wayland finds the icon by it

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_chosen.emit(Path(event.file()))
            return True
        return super().event(event)
