"""The tool button that all docks use."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolButton


class ToolButton(QToolButton):
    """Drops a click if it was hidden after the press, as by a file that has only now been read.

    Other buttons notice that by losing the focus, which this kind does not take.
    """

    def hitButton(self, at: QPoint) -> bool:
        return self.isVisible() and super().hitButton(at)
