"""The kinds of button that the docks share."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from explorer.ui.keys import native_keys

W = TypeVar("W", bound=QWidget)


def name_widget(widget: W, name: str, tip: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(native_keys(tip))
    return widget


class ToolButton(QToolButton):
    """Drops a click if it was hidden after the press, as by a file that has only now been read.

    Other buttons notice that by losing the focus, which this kind does not take.
    """

    def hitButton(self, at: QPoint) -> bool:
        return self.isVisible() and super().hitButton(at)


def button(text: str, tip: str, act: Callable[[], object], name: str = "") -> QPushButton:
    """A push button. Its accessible name is its text, unless `name` says more."""
    made = name_widget(QPushButton(text), name or text, tip)
    made.clicked.connect(lambda: act())
    return made


def option(text: str, name: str, tip: str = "") -> QToolButton:
    """A button that stays down when chosen, for a row of choices."""
    made = name_widget(ToolButton(), name, tip)
    made.setText(text)
    made.setCheckable(True)
    made.setObjectName("choice")
    return made
