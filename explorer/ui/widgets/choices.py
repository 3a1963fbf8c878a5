"""Widgets that choose one of several values."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QSizePolicy, QWidget

from explorer.ui.widgets.buttons import name_widget, option
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import hbox


class ButtonChoice(QWidget):
    """A row of buttons, of which at most one is down."""

    chosen = Signal(object)

    def __init__(self, texts: Mapping[Any, str], tip: str, title: str = "") -> None:
        """`texts` has each button's text, by the value that it chooses."""
        super().__init__(toolTip=tip)
        self.buttons = {value: option(text, text, tip) for value, text in texts.items()}
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(lambda index: self.chosen.emit(list(texts)[index]))
        row = hbox(parent=self, spacing=4)
        if title:
            row.addWidget(label(title), 1)
        for index, button in enumerate(self.buttons.values()):
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self._group.addButton(button, index)
            row.addWidget(button, 1 if title else 0)

    def show_value(self, value: object) -> None:
        self._group.setExclusive(False)
        for own, button in self.buttons.items():
            button.setChecked(own == value)
        self._group.setExclusive(True)


def combo_box(
    name: str, texts: Mapping[Any, str], chosen: Callable[[Any], object] | None = None, tip: str = ""
) -> QComboBox:
    """Lists the texts, and calls `chosen` with the key of the one that the user picks."""
    box = name_widget(QComboBox(), name, tip)
    offer(box, texts)
    if chosen:
        box.activated.connect(lambda index: chosen(box.itemData(index)))
    return box


def offer(box: QComboBox, texts: Mapping[Any, str]) -> None:
    """Lists these texts by their keys, and keeps the choice if it is still there."""
    if texts != {box.itemData(k): box.itemText(k) for k in range(box.count())}:
        chosen = box.currentData()
        box.clear()
        for key, text in texts.items():
            box.addItem(text, key)
        choose(box, chosen)


def choose(box: QComboBox, key: object) -> None:
    """Shows the item with this key, or else the first."""
    box.setCurrentIndex(max(box.findData(key), 0))
