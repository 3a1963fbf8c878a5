"""What the models and views of tables share."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from explorer.ui.widgets.buttons import name_widget

CellIndex = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
_ROOT = QModelIndex()


class TableModel(QAbstractTableModel):
    def shape(self) -> tuple[int, int]:
        """How many rows and columns it has."""
        raise NotImplementedError

    def heading(self, section: int, of_column: bool) -> str | None:
        raise NotImplementedError

    def rowCount(self, parent: CellIndex = _ROOT) -> int:
        return self.shape()[0]

    def columnCount(self, parent: CellIndex = _ROOT) -> int:
        return self.shape()[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        of_column = orientation == Qt.Orientation.Horizontal
        return self.heading(section, of_column) if role == ItemRole.DisplayRole else None


def table_view(name: str, model: TableModel, tip: str = "") -> QTableView:
    """A view with no selection, which Tab passes through."""
    view = name_widget(QTableView(), name, tip)
    view.setModel(model)
    view.setSelectionMode(QTableView.SelectionMode.NoSelection)
    view.setTabKeyNavigation(False)
    return view
