"""The buttons of the docks that play a run."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from explorer.ui.controls import named


def button(text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    made = named(QPushButton(text), text, tip)
    made.clicked.connect(lambda: act())
    return made


def row_of(first: QWidget, *others: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(4)
    row.addWidget(first, 1)
    for widget in others:
        row.addWidget(widget)
    return row
