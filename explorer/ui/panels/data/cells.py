"""The first rows of a table, with the chosen columns tinted; or the picture that it holds."""

from math import isnan
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel

from explorer.figures.themes import Theme
from explorer.targets.tables import ColumnChoice, Table
from explorer.ui.widgets.painting import colour
from explorer.ui.widgets.tables import CellIndex, ItemRole, TableModel

MOST_ROWS = 1000
LONGEST = 40
"""Letters of a name or a cell that are shown."""


def clip_text(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 1] + "…"


def picture_of(table: Table) -> QLabel:
    greys = (255 * np.column_stack(list(table.values()))).round().astype(np.uint8)
    image = QImage(greys.data, len(table), table.rows, len(table), QImage.Format.Format_Grayscale8)
    shown = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
    shown.setAccessibleName("The picture")
    shown.setPixmap(QPixmap(image.scaled(540, 400, Qt.AspectRatioMode.KeepAspectRatio)))
    return shown


class PreviewModel(TableModel):
    def __init__(self, table: Table, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._table, self._names, self._theme = table, list(table), theme
        self._tints: dict[str, str] = {}

    def tint(self, choice: ColumnChoice) -> None:
        theme = self._theme
        times = self._table.times
        inputs = [
            column for name in choice.inputs for column in (times[name].columns if name in times else (name,))
        ]
        self._tints = dict.fromkeys(inputs, theme.negative)
        self._tints |= dict.fromkeys(choice.outputs, theme.positive)
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def shape(self) -> tuple[int, int]:
        return min(self._table.rows, MOST_ROWS), len(self._names)

    def heading(self, section: int, of_column: bool) -> str | None:
        return clip_text(self._names[section]) if of_column else str(section + 1)

    def data(self, index: CellIndex, role: int = ItemRole.DisplayRole) -> Any:
        name = self._names[index.column()]
        if role == ItemRole.DisplayRole:
            value = self._table[name][index.row()]
            return (
                clip_text(value) if isinstance(value, str) else "" if isnan(value) else f"{value:.10g}"
            ) or "–"
        if role == ItemRole.BackgroundRole and name in self._tints:
            return colour(self._theme.fade(self._tints[name], 0.16))
        if role == ItemRole.TextAlignmentRole and self._table.numeric(name):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None
