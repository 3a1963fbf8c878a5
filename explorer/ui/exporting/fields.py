"""The kinds of field in the export dialog, and how they are remembered."""

from collections.abc import Iterable

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from explorer.ui.controls import named


def number_box(name: str, text: str = "") -> QLineEdit:
    box = named(QLineEdit(text), name)
    box.setFixedWidth(70)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    return box


def choice(name: str, items: dict[str, str]) -> QComboBox:
    menu = named(QComboBox(), name)
    # A long name must not widen the dialog.
    menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    offer(menu, items)
    return menu


def offer(menu: QComboBox, items: dict[str, str]) -> None:
    """Lists these texts by their keys, and keeps the choice if it is still there."""
    if items != {menu.itemData(k): menu.itemText(k) for k in range(menu.count())}:
        chosen = menu.currentData()
        menu.clear()
        for key, text in items.items():
            menu.addItem(text, key)
        choose(menu, chosen)


def choose(menu: QComboBox, key: str) -> None:
    menu.setCurrentIndex(max(menu.findData(key), 0))


def remember(fields: Iterable[QWidget], settings: QSettings) -> None:
    for field in fields:
        match field:
            case QComboBox():
                settings.setValue(_key(field), field.currentData())
            case QCheckBox():
                settings.setValue(_key(field), str(field.isChecked()))
            case QLineEdit():
                settings.setValue(_key(field), field.text())


def recall(fields: Iterable[QWidget], settings: QSettings) -> None:
    for field in (field for field in fields if settings.contains(_key(field))):
        value = str(settings.value(_key(field)))
        match field:
            case QComboBox():
                choose(field, value)
            case QCheckBox():
                field.setChecked(value == "True")
            case QLineEdit():
                field.setText(value)


def _key(field: QWidget) -> str:
    return "export/" + field.accessibleName().lower().replace(" ", "-")
