"""The dialog in which a table's columns are chosen."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QListWidget,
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
from explorer.ui.widgets.choices import choose, combo_box
from explorer.ui.widgets.controls import Message, label
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.tables import table_view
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


class ColumnList(QListWidget):
    """The names of the columns. A click anywhere on one ticks it."""

    turned = Signal(str)

    def __init__(self, name: str, names: list[str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._names = names
        self.addItems([clip_text(name) for name in names])
        for item in map(self.item, range(len(names))):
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
        self, window: QWidget, workspace: Workspace, table: Table, choice: ColumnChoice, title: str
    ) -> None:
        super().__init__(window)
        self.setWindowTitle(f"Data from {title}")
        self._workspace, self._table, self._title = workspace, table, title
        self.choice = choice
        self._ready: tuple[Data, Domain] | None = None
        self._preferred: DataStart = "keep"
        self._cells = PreviewModel(table, workspace.theme, self)
        self.kind = combo_box(
            "Kind of data", {kind: names[0] for kind, names in KINDS.items()}, self._set_kind
        )
        self.network = combo_box("Network for the data", {}, self._prefer)
        self.order = combo_box(
            "Order of day and month", ORDERS, lambda order: self._choose(replace(self.choice, order=order))
        )
        self.order.setPlaceholderText("Day first, or month first?")
        self.inputs = ColumnList("Input columns", [*table, *table.extras])
        self.outputs = ColumnList("Output columns", list(table))
        self._touched: set[str] = set()
        """What the user has set by hand. The rest is guessed again around it."""
        self._headings = label(kind="heading"), label(kind="heading")
        self.summary, self.message, self.warning = label(wrap=True), Message(), label(wrap=True)
        notes = [*table.notes[:MOST_NOTES], "…"] if len(table.notes) > MOST_NOTES else table.notes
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
        self.inputs.turned.connect(partial(self._turn, output=False))
        self.outputs.turned.connect(partial(self._turn, output=True))
        self.resize(SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self._choose(choice)

    def _lay_out(self, buttons: QWidget) -> None:
        table, view = self._table, table_view("The table's first rows", self._cells)
        view.verticalHeader().setDefaultSectionSize(23)
        for k, name in enumerate(table):
            longest = max(name, "" if table.numeric(name) else table[name][0], key=len)
            view.setColumnWidth(k, max(view.fontMetrics().horizontalAdvance(clip_text(longest)) + 24, 96))
        lists = QGridLayout()
        for k, columns in enumerate((self.inputs, self.outputs)):
            columns.setFixedWidth(176)
            lists.addWidget(self._headings[k], 0, k)
            lists.addWidget(columns, 1, k)
        lists.setRowStretch(1, 1)
        above = label("Kind", "heading"), self.kind, (lists, 1), self.message, self.order, self.summary
        form = stack(None, *above, label("Network", "heading"), self.network, self.warning, spacing=6)
        first = f"; the first {MOST_ROWS:,} rows are shown" if table.rows > MOST_ROWS else ""
        size = f"{table.rows:,} rows, {len(table):,} columns{first}"
        heading = label(f"{len(table)} × {table.rows} pixels" if table.picture else size, "heading")
        shown = stack(None, heading, (view, 1), self.notes, buttons, spacing=6)
        if table.picture:
            view.hide()
            shown.insertWidget(1, picture_of(table), 1)
            for widget in (*self._headings, self.inputs, self.outputs):
                widget.hide()
            self.kind.setEnabled(False)
            self.kind.setMinimumWidth(300)
        hbox(form, (shown, 1), parent=self, margins=(16, 16, 16, 12), spacing=20)

    def _set_kind(self, kind: TableKind) -> None:
        old = self.choice
        if (kind == "heights") != (old.kind == "heights"):
            self._touched = {"kind"}
            self._guess_around(ColumnChoice((), (), kind, old.order))
        else:
            self._touched.add("kind")
            self._choose(replace(old, kind=kind))

    def _turn(self, name: str, output: bool) -> None:
        """Ticks or unticks a column, which has one role. A tick replaces a guessed output, or the labels."""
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
        choose(self.kind, choice.kind)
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
            shape = "-".join(map(str, dense_sizes(self._workspace.scene, data)))
            names = {
                "keep": "The network on screen",
                "towers": "Towers",
                "dense": f"Dense, {shape}, untrained",
            }
            for start in starts(self._workspace.scene, data):
                self.network.addItem(names[start], start)
            choose(self.network, self._preferred)
        self._warn()

    def _prefer(self, start: DataStart) -> None:
        self._preferred = start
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
