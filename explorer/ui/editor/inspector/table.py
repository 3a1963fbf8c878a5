"""A weight matrix of any size, in a window that has room for it."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableView, QWidget

from explorer.document.scene import Scene
from explorer.engine.inspection import Knob, bias_knob, weight_knob
from explorer.engine.matrices import LinkSpan, WeightMatrix
from explorer.engine.worker import Job
from explorer.figures.names import neuron_names
from explorer.figures.ticks import short
from explorer.ui.editor.inspector.knobs import KnobList
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import format_for_box, label
from explorer.ui.widgets.painting import colour
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.tables import CellIndex, ItemRole, TableModel, table_view
from explorer.ui.workspace import Workspace

DIGITS = 5
_ROLES = {
    ItemRole.DisplayRole,
    ItemRole.EditRole,
    ItemRole.ToolTipRole,
    ItemRole.BackgroundRole,
    ItemRole.TextAlignmentRole,
}


class MatrixModel(TableModel):
    """The biases and weights of a span of links. It looks up only the cells that are on screen."""

    entered = Signal(object, str)
    """A cell's knob, and what was typed in it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.matrix: WeightMatrix | None = None

    def show_matrix(self, new: WeightMatrix | None) -> bool:
        """Shows a matrix, and says whether it has other rows or columns than the last."""
        old = self.matrix
        if (
            old
            and new
            and np.array_equal(old.sources, new.sources)
            and np.array_equal(old.targets, new.targets)
        ):
            self.matrix = new
            return False
        self.beginResetModel()
        self.matrix = new
        self.endResetModel()
        return True

    def knob(self, index: CellIndex) -> Knob | None:
        matrix, row, column = self.matrix, index.row(), index.column()
        if not matrix or not index.isValid() or (value := matrix.value(row, column)) is None:
            return None
        target = int(matrix.targets[column])
        if row:
            return weight_knob(matrix.scene, int(matrix.sources[row - 1]), target, value)
        return bias_knob(matrix.scene, target, value)

    def shape(self) -> tuple[int, int]:
        return (len(self.matrix.sources) + 1, len(self.matrix.targets)) if self.matrix else (0, 0)

    def heading(self, section: int, of_column: bool) -> str | None:
        if not (matrix := self.matrix):
            return None
        if of_column:
            return "→ " + neuron_names(matrix.scene, matrix.targets[section])[0]
        return neuron_names(matrix.scene, matrix.sources[section - 1])[0] if section else "Bias"

    def data(self, index: CellIndex, role: int = ItemRole.DisplayRole) -> Any:
        matrix, theme = self.matrix, self._workspace.theme
        if role not in _ROLES or not matrix or (value := matrix.value(index.row(), index.column())) is None:
            return None
        match role:
            case ItemRole.DisplayRole:
                exact = float(f"{value:.{DIGITS}g}") == value
                return short(value, DIGITS) if exact else f"≈ {short(value, DIGITS)}"
            case ItemRole.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            case ItemRole.BackgroundRole:
                tint = QColor(colour(theme.negative if value < 0 else theme.positive))
                tint.setAlphaF((0.06 if value else 0) + 0.44 * matrix.share(index.row(), value))
                return tint
        return format_for_box(value)

    def flags(self, index: CellIndex) -> Qt.ItemFlag:
        flags = super().flags(index)
        there = self.matrix and index.isValid() and self.matrix.value(index.row(), index.column()) is not None
        return flags | Qt.ItemFlag.ItemIsEditable if there else flags

    def setData(self, index: CellIndex, value: Any, role: int = ItemRole.EditRole) -> bool:
        self.entered.emit(self.knob(index), value)
        return True


class WeightTable(QWidget):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        # A tool window keeps the main one's shortcuts, such as undo.
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("Weight table")
        self.resize(780, 500)
        self._workspace, self._scene = workspace, workspace.scene
        self._spans: list[LinkSpan] = []
        self.model, self._rows = MatrixModel(workspace), KnobList(workspace)
        self.view = table_view("Weight matrix", self.model)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.setCornerButtonEnabled(False)
        self.view.setWordWrap(False)
        across, down = self.view.horizontalHeader(), self.view.verticalHeader()
        for header, size in ((across, 112), (down, 26)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setDefaultSectionSize(size)
            header.setHighlightSections(False)
        across.setToolTip("Click to go to this neuron's first link")
        across.sectionPressed.disconnect()
        across.sectionClicked.connect(self._find_link)
        self._choice, self._shape = name_widget(QComboBox(), "Weights shown"), label(kind="muted")
        self._choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        stack(
            self, hbox(self._choice, None, self._shape), (self.view, 1), self._rows, margins=(11, 11, 11, 11)
        )
        self._choice.activated.connect(self._ask)
        self.model.entered.connect(self._enter)
        self.view.selectionModel().currentChanged.connect(lambda: self._follow_cell(True))
        self._follow_cell(True)  # The window may be on show before its first matrix has come.
        self.slider = self._rows.sliders[0]

    def open(self) -> None:
        self.show()
        self.activateWindow()
        self.view.setFocus()
        self._ask()

    def offer(self, scene: Scene, spans: list[LinkSpan]) -> None:
        titles = [span.title for span in spans]
        if titles != [span.title for span in self._spans]:
            self._choice.clear()
            self._choice.addItems(titles)
        self._scene, self._spans = scene, spans
        if self.isVisible():
            self._ask()

    def _ask(self) -> None:
        span = self._spans[self._choice.currentIndex()] if self._spans else None
        self._workspace.worker.submit(self._show, self._read(self._scene, span))

    @staticmethod
    def _read(scene: Scene, span: LinkSpan | None) -> Job:
        yield (span and WeightMatrix(scene, span),)

    def _show(self, outcome: tuple[WeightMatrix | None]) -> None:
        (matrix,) = outcome
        if self.model.show_matrix(matrix) and matrix:
            self._find_link(0)
        self._choice.setVisible(bool(matrix))
        self._shape.setText(
            f"{len(matrix.sources):,} × {len(matrix.targets):,}, from row to column. Blank means no link."
            if matrix
            else "The selection's numbers are all in the Parameters panel."
        )
        self.view.viewport().update()
        self._follow_cell(False)

    def _find_link(self, column: int) -> None:
        if matrix := self.model.matrix:
            self.view.setCurrentIndex(self.model.index(matrix.first_row(column), column))

    def _follow_cell(self, fresh: bool) -> None:
        knob = self.model.knob(self.view.currentIndex())
        self._rows.show_knobs([knob or Knob("No link", None, lambda scene, _: scene)], fresh)

    def _enter(self, knob: Knob | None, text: str) -> None:
        if knob:
            self._rows.show_knobs([knob])
            self.slider.enter(text)
