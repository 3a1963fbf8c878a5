"""Small widgets that the logic docks share."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.ui.controls import named
from explorer.ui.rows import scrolling


class Either(QWidget):
    """Two buttons, of which at most one is down."""

    chosen = Signal(bool)
    """Whether it was the second."""

    def __init__(self, first: str, second: str, tip: str) -> None:
        super().__init__()
        self._buttons = QButtonGroup(self)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        for index, text in enumerate((first, second)):
            choice = named(QToolButton(), text, tip)
            choice.setText(text)
            choice.setCheckable(True)
            choice.setObjectName("choice")
            choice.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self._buttons.addButton(choice, index)
            row.addWidget(choice)
        self._buttons.idClicked.connect(lambda index: self.chosen.emit(bool(index)))

    def offer_first(self, offered: bool) -> None:
        self._buttons.button(0).setVisible(offered)

    def choose(self, second: bool | None) -> None:
        self._buttons.setExclusive(False)
        for index in (0, 1):
            self._buttons.button(index).setChecked(second == index)
        self._buttons.setExclusive(True)


def button(text: str, act: Callable[[], object], tip: str = "") -> QPushButton:
    widget = named(QPushButton(text), text, tip)
    widget.clicked.connect(lambda: act())
    return widget


def scrolled(spacing: int, *sections: QWidget) -> QScrollArea:
    """Widgets from the top down."""
    content = QWidget()
    column = QVBoxLayout(content)
    column.setContentsMargins(12, 6, 12, 8)
    column.setSpacing(spacing)
    for section in sections:
        column.addWidget(section)
    column.addStretch()
    return scrolling(content)
