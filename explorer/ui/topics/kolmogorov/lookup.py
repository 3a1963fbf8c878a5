"""The docks of the lookup table. Choosing an entry in any of them lights it in all."""

from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QWidget

from explorer.arrays import Floats
from explorer.document.lookups import entries, entry_at_probe, with_entry
from explorer.engine.jobs import Result
from explorer.errors import InputError
from explorer.figures.marks import Point
from explorer.figures.ticks import short
from explorer.targets.domain import number
from explorer.topics.kolmogorov import has_lookup
from explorer.topics.kolmogorov.lookup import entry_tint
from explorer.ui.panels.figure import ProbedPanel
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.controls import Message, format_for_box
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.painting import colour, font
from explorer.ui.widgets.rows import stack
from explorer.ui.widgets.tables import CellIndex, ItemRole, TableModel, table_view
from explorer.ui.workspace import Workspace


def choose_entry(workspace: Workspace, at: Point) -> None:
    if (f := entries(workspace.scene)) is not None:
        nearest = np.round(at).clip(0, np.subtract(f.shape, 1)) + 0.0
        if (probe := tuple(nearest.tolist())) != workspace.scene.view.probe:
            workspace.set_view(probe=probe)


class LookupModel(TableModel):
    """The table's entries. As in the plots, x runs across and y upward."""

    def __init__(self, workspace: Workspace, message: Message) -> None:
        super().__init__()
        self._workspace, self._message = workspace, message
        self.f: Floats = np.empty((0, 0))

    def place(self, index: CellIndex) -> tuple[int, int]:
        return index.column(), self.rowCount() - 1 - index.row()

    def shape(self) -> tuple[int, int]:
        return self.f.shape[1], self.f.shape[0]

    def heading(self, section: int, of_column: bool) -> str | None:
        return f"x = {section}" if of_column else f"y = {self.rowCount() - 1 - section}"

    def flags(self, index: CellIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: CellIndex, role: int = ItemRole.DisplayRole) -> Any:
        at, workspace = self.place(index), self._workspace
        lit = at == entry_at_probe(workspace.scene, self.f)
        roles: dict[int, object] = {
            ItemRole.DisplayRole: short(self.f[at], 4),
            ItemRole.EditRole: format_for_box(float(self.f[at])),
            ItemRole.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter,
            ItemRole.FontRole: font(22, lit),
            ItemRole.BackgroundRole: colour(entry_tint(workspace.theme, at[1], lit)),
        }
        return roles.get(role)

    def setData(self, index: CellIndex, value: Any, role: int = ItemRole.EditRole) -> bool:
        if not has_lookup(scene := self._workspace.scene) or value == self.data(index, ItemRole.EditRole):
            return False
        try:
            scene = with_entry(scene, self.f, self.place(index), number(value))
        except InputError as error:
            self._message.say(str(error))
            return False
        self._workspace.edit(scene, self)
        return True


class EntriesPanel(ResultPanel):
    id = "lookup-table"

    def __init__(self, workspace: Workspace) -> None:
        self.message, self.figure = Message(), DrawingView()
        self.entries = LookupModel(workspace, self.message)
        self.grid = grid = table_view("Table f", self.entries, "Choose an entry, and type to change it")
        for header in (grid.horizontalHeader(), grid.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setSectionsClickable(False)
        editing, self._pages = QWidget(autoFillBackground=True), QStackedWidget()
        stack(editing, grid, self.message, margins=(9, 9, 9, 9))
        self._pages.addWidget(editing)
        self._pages.addWidget(self.figure)
        super().__init__(workspace, self._pages)
        self._following = False
        grid.selectionModel().currentChanged.connect(self._moved)
        workspace.changed.connect(self._follow)

    def hide_controls(self) -> None:
        self._pages.setCurrentWidget(self.figure)

    def show_result(self, result: Result) -> None:
        self.figure.show_figure(result.value, result.request.theme)

    def _moved(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            choose_entry(self.workspace, self.entries.place(index))

    def _follow(self) -> None:
        if (f := entries(self.workspace.scene)) is None:
            return
        self._following = True
        if f.shape != self.entries.f.shape:
            self.entries.beginResetModel()
            self.entries.f = f
            self.entries.endResetModel()
        self.entries.f, (i, j) = f, entry_at_probe(self.workspace.scene, f)
        self.grid.setCurrentIndex(self.entries.index(f.shape[1] - 1 - j, i))
        self._following = False
        self.message.say()
        self.grid.viewport().update()


class _EntryPickerPanel(ProbedPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setAccessibleDescription("Click or press the arrow keys to choose an entry")

    def _drag(self, plot: int, point: Point) -> None:
        choose_entry(self.workspace, point)

    def _nudge(self, shift: Point) -> bool:
        if (f := entries(self.workspace.scene)) is not None:
            choose_entry(self.workspace, tuple(entry_at_probe(self.workspace.scene, f) + np.sign(shift)))
        return True


class MapPanel(_EntryPickerPanel):
    id = "lookup-map"


class CurvePanel(_EntryPickerPanel):
    id = "lookup-g"

    def _drag(self, plot: int, point: Point) -> None:
        if (f := entries(self.workspace.scene)) is not None:
            choose_entry(self.workspace, divmod(min(max(round(point[0]), 0), f.size - 1), len(f))[::-1])
