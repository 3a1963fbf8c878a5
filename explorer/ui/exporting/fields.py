"""The kinds of field in the export dialog, the rows that they stand in, and how they are remembered."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from explorer.errors import InputError
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import choose, combo_box, offer
from explorer.ui.widgets.controls import Message, label
from explorer.ui.widgets.rows import hbox, stack


class Fields(QWidget):
    """Rows of fields, each of which can say what is wrong in it."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(6)
        self._messages: dict[QWidget, Message] = {}
        self._cells: dict[QWidget, QWidget] = {}

    def _show_row(self, field: QWidget, shown: bool) -> None:
        self._rows.setRowVisible(self._cells[field], shown)

    def _clear_messages(self) -> None:
        for message in self._messages.values():
            message.say()

    @contextmanager
    def _about(self, field: QWidget) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._messages[field].say(str(error), field)
            raise

    def _add(self, title: str, *parts: QWidget | str | None) -> None:
        """Adds a row, with room beneath it for a message. None is spare room."""
        cell, message = QWidget(), Message()
        line = hbox(*(label(part, "muted") if isinstance(part, str) else part for part in parts), spacing=6)
        stack(cell, line, message, spacing=2)
        for field in (part for part in parts if isinstance(part, QWidget)):
            self._messages[field], self._cells[field] = message, cell
        heading = label(title)
        heading.setFixedHeight(QLineEdit().sizeHint().height())
        self._rows.addRow(heading, cell)


class FileChoice(QComboBox):
    """No file, the one that was chosen last, or another. It remembers the choice at once."""

    chosen = Signal()

    def __init__(self, name: str, kinds: str, settings: QSettings) -> None:
        super().__init__()
        name_widget(self, name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._kinds, self._settings = kinds, settings
        self._last = self.path = str(settings.value(_key(self), ""))
        self._take(self.path)
        self.activated.connect(self._pick)

    def _pick(self) -> None:
        if (path := self.currentData()) is not None:
            self._take(path)
            return
        choose(self, self.path)
        folder = str(Path(self._last).parent if self._last else self._settings.value("folder", ""))
        dialog = QFileDialog(self.window(), f"Choose a {self.accessibleName().lower()}", folder, self._kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(self._take)
        dialog.open()

    def _take(self, path: str) -> None:
        self.path, self._last = path, path or self._last
        last = {self._last: Path(self._last).name} if self._last else {}
        offer(self, {"": "None", **last, None: "Choose a file…"})
        choose(self, path)
        self._settings.setValue(_key(self), path)
        self.chosen.emit()


def number_box(name: str, text: str = "") -> QLineEdit:
    box = name_widget(QLineEdit(text), name)
    box.setFixedWidth(70)
    box.setAlignment(Qt.AlignmentFlag.AlignRight)
    return box


def choice(name: str, items: dict[str, str]) -> QComboBox:
    menu = combo_box(name, items)
    # A long name must not widen the dialog.
    menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return menu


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
