"""What the desktop knows the app as."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    file_chosen = Signal(Path)
    """macOS names a double-clicked file in an event, where other systems put it on the command line."""

    def __init__(self) -> None:
        super().__init__(["nn-explorer"])
        self.setDesktopFileName("nn-explorer")  # Wayland finds the icon by it

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_chosen.emit(Path(event.file()))
            return True
        return super().event(event)
