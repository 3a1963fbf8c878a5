"""The kinds of button that the docks share."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QToolButton

from explorer.ui.controls import named
from explorer.ui.tool_button import ToolButton


def button(text: str, tip: str, act: Callable[[], object], name: str = "") -> QPushButton:
    """Its accessible name is its text, unless `name` says more."""
    made = named(QPushButton(text), name or text, tip)
    made.clicked.connect(lambda: act())
    return made


def option(text: str, name: str, tip: str = "") -> QToolButton:
    """One of a row, of which the chosen one stays down."""
    made = named(ToolButton(), name, tip)
    made.setText(text)
    made.setCheckable(True)
    made.setObjectName("choice")
    return made
