"""The dialog in which a table's columns are chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from explorer.arrays import Domain
from explorer.document.points import DataStart, dense_sizes, has_own_network, starts, with_data
from explorer.errors import InputError
from explorer.targets.data import Data
from explorer.targets.tables import ColumnChoice, Order, Table, TableKind, guess, to_data
from explorer.ui.panels.data.cells import MOST_ROWS, PreviewModel, clip_text, picture_of
from explorer.ui.tasks import in_one_step
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import Message, label
from explorer.ui.workspace import Workspace

T = TypeVar("T")
SIZE = QSize(980, 580)
MOST_NOTES = 6
KINDS: dict[TableKind, tuple[str, str, str]] = {
    "regression": ("Regression: numbers to fit", "Inputs", "Outputs"),
    "classes": ("Classes: a label for each row", "Inputs", "Labels"),
    "heights": ("Matrix of heights: a surface", "y values, if any", "Heights"),
}
"""Each kind's name, and what it calls the two lists."""
ORDERS: dict[Order, str] = {
    "day-first": "Day first: 1/2 is 1 February",
    "month-first": "Month first: 1/2 is 2 January",
}
ON, OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class Columns(QListWidget):
    """The names of the columns. A click anywhere on one ticks it."""

    turned = Signal(str)

    def __init__(self, name: str, names: list[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._names = names
        for column in self._names:
            item = QListWidgetItem(clip_text(column), self)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setSizeHint(QSize(0, 23))
        self.pressed.connect(lambda index: self.turned.emit(self._names[index.row()]))

    def tick(self, chosen: tuple[str, ...]) -> None:
        ticked = set(chosen)
        for row, name in enumerate(self._names):
            self.item(row).setCheckState(ON if name in ticked else OFF)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentRow() >= 0:
            self.turned.emit(self._names[self.currentRow()])
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class TablePreview(QDialog):
    chosen = Signal(object)
    """The scene with the data."""

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        table: Table,
        choice: ColumnChoice,
        title: str,
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(f"Data from {title}")
        self._workspace, self._table, self._title = workspace, table, title
        self.choice = choice
        self._ready: tuple[Data, Domain] | None = None
        self._preferred: DataStart = "keep"
        self._cells = PreviewModel(table, workspace.theme, self)
        self.kind, self.network = (
            name_widget(QComboBox(), "Kind of data"),
            name_widget(QComboBox(), "Network for the data"),
        )
        self.kind.addItems([names[0] for names in KINDS.values()])
        self.order = name_widget(
            QComboBox(placeholderText="Day first, or month first?"), "Order of day and month"
        )
        self.order.addItems(list(ORDERS.values()))
        self.inputs = Columns("Input columns", [*table, *table.extras])
        self.outputs = Columns("Output columns", list(table))
        self._touched: set[str] = set()
        """What the user has set by hand. The rest is guessed again around it."""
        self._headings = label(kind="heading"), label(kind="heading")
        self.summary, self.message, self.warning = label(wrap=True), Message(), label(wrap=True)
        notes = [*table.notes[:MOST_NOTES], *["…"] * (len(table.notes) > MOST_NOTES)]
        self.notes = label("\n".join(notes), "muted", wrap=True)
        self.notes.setHidden(not notes)
        buttons = QDialogButtonBox()
        name_widget(buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole), "Cancel")
        self.go = name_widget(
            buttons.addButton("Use the data", QDialogButtonBox.ButtonRole.AcceptRole), "Use the data"
        )
        self.go.setDefault(True)
        self._lay_out(buttons)

        buttons.accepted.connect(self._use)
        buttons.rejected.connect(self.reject)
        self.kind.activated.connect(self._set_kind)
        self.order.activated.connect(lambda k: self._choose(replace(self.choice, order=list(ORDERS)[k])))
        self.network.activated.connect(self._prefer)
        self.inputs.turned.connect(partial(self._turn, output=False))
        self.outputs.turned.connect(partial(self._turn, output=True))
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self._choose(choice)

    def _lay_out(self, buttons: QWidget) -> None:
        table, view = self._table, name_widget(QTableView(), "The table's first rows")
        view.setModel(self._cells)
        view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        view.setTabKeyNavigation(False)
        view.verticalHeader().setDefaultSectionSize(23)
        for k, name in enumerate(table):
            longest = max(name, "" if table.numeric(name) else table[name][0], key=len)
            view.setColumnWidth(k, max(view.fontMetrics().horizontalAdvance(clip_text(longest)) + 24, 96))
        form, shown = QGridLayout(), QVBoxLayout()
        form.addWidget(label("Kind", "heading"), 0, 0)
        form.addWidget(self.kind, 1, 0, 1, 2)
        for k, columns in enumerate((self.inputs, self.outputs)):
            columns.setFixedWidth(176)
            form.addWidget(self._headings[k], 2, k)
            form.addWidget(columns, 3, k)
        below = (
            self.message,
            self.order,
            self.summary,
            label("Network", "heading"),
            self.network,
            self.warning,
        )
        for row, widget in enumerate(below, 4):
            form.addWidget(widget, row, 0, 1, 2)
        form.setRowStretch(3, 1)
        first = f"; the first {MOST_ROWS:,} rows are shown" * (table.rows > MOST_ROWS)
        size = f"{table.rows:,} rows, {len(table):,} columns{first}"
        shown.addWidget(label(f"{len(table)} × {table.rows} pixels" if table.picture else size, "heading"))
        shown.addWidget(view, 1)
        if table.picture:
            view.hide()
            shown.addWidget(picture_of(table), 1)
            for widget in (*self._headings, self.inputs, self.outputs):
                widget.hide()
            self.kind.setEnabled(False)
            self.kind.setMinimumWidth(300)
        shown.addWidget(self.notes)
        shown.addWidget(buttons)
        both = QHBoxLayout(self)
        both.setContentsMargins(16, 16, 16, 12)
        both.setSpacing(20)
        for side in (form, shown):
            side.setSpacing(6)
            both.addLayout(side, side is shown)

    def _set_kind(self, index: int) -> None:
        kind, old = list(KINDS)[index], self.choice
        if (kind == "heights") != (old.kind == "heights"):
            self._touched = {"kind"}
            self._guess_around(ColumnChoice((), (), kind, old.order))
        else:
            self._touched.add("kind")
            self._choose(replace(old, kind=kind))

    def _turn(self, name: str, output: bool) -> None:
        """A column has one role. A tick replaces a guessed output, and labels come from one column."""
        old, table = self.choice, self._table
        inputs, outputs = set(old.inputs), set(old.outputs)
        own, other = (outputs, inputs) if output else (inputs, outputs)
        several = output and old.kind == "regression" and (table.numeric(name) or "kind" in self._touched)
        if output and old.kind != "heights" and not (several and {"kind", "outputs"} & self._touched):
            own &= {name}
        own ^= {name}
        other.discard(name)
        self._touched.add("outputs" if output else "inputs")
        ordered = [tuple(n for n in (*table, *table.extras) if n in side) for side in (inputs, outputs)]
        choice = ColumnChoice(ordered[0], ordered[1], old.kind, old.order)
        if old.kind == "heights" or not own or (outputs and not output):
            self._choose(choice)
        else:
            self._guess_around(choice if "inputs" in self._touched else replace(choice, inputs=()))

    def _guess_around(self, partly: ColumnChoice) -> None:
        def guessed() -> ColumnChoice:
            kind = partly.kind if "kind" in self._touched else None
            return replace(guess(self._table, partly.inputs, partly.outputs, kind), order=partly.order)

        self._work_out(partly, guessed, self._choose)

    def _work_out(self, choice: ColumnChoice, function: Callable[[], T], then: Callable[[T], None]) -> None:
        """Calls `function` off the GUI thread, in place of any work for an earlier choice."""
        self.choice, self._ready = choice, None
        self.go.setEnabled(False)
        self._workspace.tasks.cancel("table")
        self._workspace.tasks.run("", in_one_step(function), then, key="table", failed=self._refuse)

    def _choose(self, choice: ColumnChoice) -> None:
        self._work_out(choice, partial(self._convert, choice), self._show)
        times = [self._table.times[name] for name in choice.inputs if name in self._table.times]
        orders = [choice.order or each.order for each in times if each.doubt]
        self.order.setVisible(bool(orders))
        self.order.setCurrentIndex(list(ORDERS).index(orders[0]) if orders and orders[0] else -1)
        self.kind.setCurrentIndex(list(KINDS).index(choice.kind))
        for heading, text in zip(self._headings, KINDS[choice.kind][1:], strict=True):
            heading.setText(text)
        self.inputs.tick(choice.inputs)
        self.outputs.tick(choice.outputs)
        self._cells.tint(choice)

    def _convert(self, choice: ColumnChoice) -> tuple[Data, Domain]:
        data = to_data(self._table, choice, self._title)
        return data, data.domain

    def _refuse(self, error: InputError) -> None:
        self._show(None)
        self.message.say(str(error))

    def _show(self, ready: tuple[Data, Domain] | None) -> None:
        self._ready = ready
        self.network.clear()
        self.message.say()
        self.summary.setVisible(bool(self._ready))
        self.network.setEnabled(bool(self._ready))
        self.go.setEnabled(bool(self._ready))
        if self._ready:
            data = self._ready[0]
            self.summary.setText(_summary(data))
            shape = "-".join(map(str, dense_sizes(data)))
            names = {
                "keep": "The network on screen",
                "towers": "Towers",
                "dense": f"Dense, {shape}, untrained",
            }
            for start in starts(self._workspace.scene, data):
                self.network.addItem(names[start], start)
            self.network.setCurrentIndex(max(self.network.findData(self._preferred), 0))
        self._warn()

    def _prefer(self) -> None:
        self._preferred = self.network.currentData()
        self._warn()

    def _warn(self) -> None:
        self.warning.setText("This replaces your network. Undo brings it back.")
        lost = self.network.currentData() not in (None, "keep") and has_own_network(self._workspace.scene)
        self.warning.setVisible(lost)

    def _use(self) -> None:
        if self._ready:
            data, domain = self._ready
            self.accept()
            self.chosen.emit(with_data(self._workspace.scene, data, self.network.currentData(), domain))

    def done(self, result: int) -> None:
        self._workspace.tasks.cancel("table")
        super().done(result)
        self.deleteLater()


def _summary(data: Data) -> str:
    text = f"{'Pixels' if data.is_picture else 'Rows'} used: {len(data.points):,}."
    if data.left_out:
        text += f" Left out for a missing value: {data.left_out:,}."
    for notation, column in zip(data.notations, data.points.T, strict=False):
        if notation.unit:
            text += f"\nFrom {notation.write(column.min())} to {notation.write(column.max())}."
    if data.classes:
        text += f"\n{len(data.classes)} classes: {clip_text(', '.join(data.classes))}"
    return text
