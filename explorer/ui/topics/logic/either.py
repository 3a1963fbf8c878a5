"""A choice between two ways."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QSizePolicy,
    QWidget,
)

from explorer.ui.widgets.buttons import option


class TwoWayChoice(QWidget):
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
            choice = option(text, text, tip)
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
