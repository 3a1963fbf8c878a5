"""The dock of the truth table."""

from collections.abc import Collection
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from explorer.analysis.scores import Score
from explorer.document import logic
from explorer.engine.jobs import Result
from explorer.figures.text.tables import cells, headings, row_tint, tally
from explorer.targets.truth import TruthTable
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.topics.logic.function import FunctionControls
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.painting import colour, font
from explorer.ui.widgets.rows import stack
from explorer.ui.widgets.tables import CellIndex, ItemRole, TableModel, table_view
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

LOWEST_ROW, TALLEST_ROW = 21, 52
"""In pixels."""


class TruthTableModel(TableModel):
    """The rows of a truth table, with the network's outputs. Only the cells on show are ever made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.table = TruthTable("00")
        self.score: Score | None = None
        self.marked: Collection[int] = ()
        self.chosen: int | None = None
        self.letters = 13
        """The size of the text, in pixels."""

    def shape(self) -> tuple[int, int]:
        return len(self.table.column), self.table.inputs + 2

    def heading(self, section: int, of_column: bool) -> str | None:
        return headings(self.table)[section] if of_column else None

    def data(self, index: CellIndex, role: int = ItemRole.DisplayRole) -> Any:
        row, output, theme = index.row(), index.column() - self.table.inputs, self._workspace.theme
        if role == ItemRole.DisplayRole:
            return cells(self.table, self.score, row)[index.column()]
        if role == ItemRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == ItemRole.ToolTipRole:
            return "Click to light the neurons that fire" if output else "Click, or press Space, to change it"
        if role == ItemRole.FontRole:
            return font(self.letters, not output)
        if role == ItemRole.ForegroundRole and output >= 0:
            wrong = self.score and self.score.wrong is not None and self.score.wrong[row]
            return colour(theme.accent if not output else theme.alert if wrong else theme.muted)
        if role == ItemRole.BackgroundRole and (
            tint := row_tint(theme, row == self.chosen, row in self.marked)
        ):
            return colour(tint)
        return None


class TablePanel(ResultPanel):
    id = "table"

    def __init__(self, workspace: Workspace) -> None:
        self.controls, self.rows = FunctionControls(workspace), TruthTableModel(workspace)
        self.grid = grid = table_view("Truth table", self.rows)
        grid.setShowGrid(False)
        grid.setTextElideMode(Qt.TextElideMode.ElideNone)
        grid.setWordWrap(False)
        grid.verticalHeader().hide()
        grid.horizontalHeader().setMinimumSectionSize(16)
        self.tally, self.figure = label(kind="muted"), DrawingView()
        self.figure.hide()
        self._editing = QWidget()
        stack(self._editing, self.controls, grid, self.tally, margins=(10, 2, 10, 3), spacing=4)
        body = QWidget(autoFillBackground=True)
        stack(body, self._editing, self.figure)
        super().__init__(workspace, body)
        self.extras = [self.controls]
        self._keys = _Gestures(self)
        WhileShown(workspace, self, self._follow)

    def hide_controls(self) -> None:
        self._editing.hide()
        self.figure.show()

    def choose(self, row: int | None) -> None:
        self.workspace.set_view(**logic.at_row(self.workspace.scene, row))

    def toggle(self, row: int) -> None:
        self.workspace.edit(logic.toggle_row(self.workspace.scene, row), self)

    def fit_cells(self) -> None:
        """Sizes the rows, the columns and the text, so that a short table is large where there is room."""
        grid, (rows, columns) = self.grid, self.rows.shape()
        share = (grid.width() - 2 * grid.frameWidth()) // columns
        height = max(LOWEST_ROW, min(TALLEST_ROW, (grid.height() - 8) // (rows + 1), share // 2))
        self.rows.letters = letters = round(13 + (height - LOWEST_ROW) / 4)
        grid.verticalHeader().setDefaultSectionSize(height)
        header = grid.horizontalHeader()
        header.setStyleSheet(f"QHeaderView::section {{ padding: 2px 0; font-size: {letters}px; }}")
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for section in (columns - 2, columns - 1):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Fixed)
            header.resizeSection(section, max(share, 54 if columns > 8 else 72))

    def show_result(self, result: Result) -> None:
        self.figure.show_figure(result.value, result.request.theme)
        if result.request.scene.target == self.rows.table:
            self.rows.score, self.rows.marked = result.detail
            self.tally.setText(tally(self.rows.table, self.rows.score) or "The network has no single output.")
            self.grid.viewport().update()

    def _follow(self) -> None:
        scene, rows = self.workspace.scene, self.rows
        if not (table := logic.table_of(scene)):
            return
        if headings(table) != headings(rows.table) or not self.result:
            rows.beginResetModel()
            rows.table, rows.score, rows.marked = table, None, ()
            rows.endResetModel()
            self.fit_cells()
        rows.table = table
        if (row := logic.chosen_row(scene)) != rows.chosen:
            rows.chosen = row
            if row is not None:
                self.grid.scrollTo(rows.index(row, 0))
        self.grid.viewport().update()


class _Gestures(QObject):
    """Handles the table's clicks, keys and changes of size. A double click counts as two clicks."""

    def __init__(self, panel: TablePanel) -> None:
        super().__init__(panel)
        self._panel = panel
        panel.grid.installEventFilter(self)
        panel.grid.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        panel, presses = self._panel, (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if event.type() == QEvent.Type.Resize and watched is panel.grid:
            panel.fit_cells()
        elif isinstance(event, QMouseEvent) and event.type() in presses and watched is not panel.grid:
            index = panel.grid.indexAt(event.position().toPoint())
            if event.button() == Qt.MouseButton.LeftButton and index.isValid():
                if index.column() == panel.rows.table.inputs:
                    panel.toggle(index.row())
                else:
                    panel.choose(None if index.row() == panel.rows.chosen else index.row())
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            row, chosen = max(panel.grid.currentIndex().row(), 0), panel.rows.chosen
            if way := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key())):
                row = row if chosen is None else min(max(chosen + way, 0), panel.rows.rowCount() - 1)
                panel.grid.setCurrentIndex(panel.rows.index(row, panel.rows.table.inputs))
                panel.choose(row)
                return True
            if event.key() == Qt.Key.Key_Space:
                panel.toggle(row)
                return True
        return False
