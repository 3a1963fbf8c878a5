"""The form in which the ranges of a figure's axes and colours are set."""

from collections.abc import Iterator
from functools import partial
from math import log10
from typing import Literal, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from explorer.arrays import Interval
from explorer.document.view import AxisRange
from explorer.errors import InputError
from explorer.figures.marks import Axis, ColourScale, Plots, Space
from explorer.figures.set_ranges import plot_keys
from explorer.figures.ticks import short
from explorer.targets.domain import number
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import Message, label, show_number, text_box
from explorer.ui.widgets.rows import hbox, scroll_area, stack
from explorer.ui.workspace import Workspace

MOST_ROWS = 8
"""With more, the form scrolls."""


class _Row(NamedTuple):
    title: str
    plot: str
    name: Literal["x", "y", "z", "colour"]
    axis: Axis
    input: int | None = None
    """Which plotted input it is, if the main plots' zoom holds its range."""


def _rows(figure: Plots | Space, inputs: int) -> Iterator[_Row]:
    """`inputs` is how many of the first axes are those of the zoom."""

    def colours(scale: ColourScale) -> Axis:
        return Axis("", (scale.low, scale.high))

    first = figure if isinstance(figure, Space) else figure.plots[0]
    yield from (_Row(axis.label, "", "x", axis, k) for k, axis in enumerate((first.x, first.y)[:inputs]))
    if isinstance(figure, Space):
        yield _Row(figure.z.label or "Height", "0", "z", figure.z)
        if figure.scale:
            yield _Row("Colours", "0", "colour", colours(figure.scale))
        return
    for index, (plot, key) in enumerate(zip(figure.plots, plot_keys(figure.plots), strict=True)):
        place = f"Plot {index + 1}: " if len(figure.plots) > 1 and not inputs else ""
        if not inputs:
            yield _Row(place + (plot.x.label or "across"), key, "x", plot.x)
        if inputs < 2:
            yield _Row(place + (plot.y.label or "up"), key, "y", plot.y)
        if plot.scale and key != "target":  # The target has the network's colours.
            title = f"{plot.title or 'Map'} colours" if inputs else f"{place}colours"
            yield _Row(title, key, "colour", colours(plot.scale))


class RangesForm(QDialog):
    """Each end is applied as it is typed. An empty box is automatic."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, id: str, title: str, figure: Plots | Space
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Ranges: {title}")
        self.setAccessibleName(self.windowTitle())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._id, self._message = workspace, id, Message()
        self._boxes: dict[_Row, tuple[QLineEdit, ...]] = {}
        table = QWidget()
        grid = QGridLayout(table)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, text in enumerate(("From", "To"), 1):
            grid.addWidget(label(text, "muted"), 0, column)
        inputs = len(workspace.scene.axes) if id in ("2d", "3d") else 0
        for index, row in enumerate(_rows(figure, inputs), 1):
            grid.addWidget(label(row.title[:40]), index, 0)
            self._boxes[row] = tuple(text_box(f"{row.title} {end}") for end in ("from", "to"))
            for column, (box, end) in enumerate(zip(self._boxes[row], self._ends(row), strict=True), 1):
                shown = row.axis.range[column - 1]
                box.setPlaceholderText("automatic")
                if end is not None:
                    show_number(box, 10**end if row.axis.log else end)
                else:
                    box.setToolTip(
                        f"It was {short(10**shown if row.axis.log else shown)} when this form opened"
                    )
                box.editingFinished.connect(partial(self._apply, row, box))
                grid.addWidget(box, index, column)
        buttons = (
            button("All automatic", "Fit every range to the figure", self._reset),
            button("Close", "", self.accept),
        )
        for each in buttons:
            each.setAutoDefault(False)
        hint = label("Leave a box empty to fit that end to the figure.", "muted")
        body = scroll_area(table) if len(self._boxes) > MOST_ROWS else table
        stack(self, body, hint, self._message, hbox(buttons[0], None, buttons[1]), margins=(14, 12, 14, 12))
        workspace.opened.connect(self.reject)
        next(iter(self._boxes.values()))[0].selectAll()

    def open_beside(self, panel: QWidget) -> None:
        """Opens where it leaves the figure in sight, since that changes as the user types."""
        self.adjustSize()
        room, corner = panel.screen().availableGeometry(), panel.mapToGlobal(QPoint())
        left, right = corner.x() - self.width() - 4, corner.x() + panel.width()
        x = left if corner.x() - room.left() > room.right() - right else right
        y = min(corner.y(), room.bottom() - self.height() - 80)  # With room for a title bar and a message.
        self.move(max(room.left(), min(x, room.right() - self.width())), max(room.top(), y))
        self.open()

    def _ends(self, row: _Row) -> tuple[float | None, ...]:
        scene = self._workspace.scene
        if row.input is not None:
            sides = zip(scene.window[row.input], scene.extent[row.input], strict=True)
            return tuple(None if shown == whole else shown for shown, whole in sides)
        own = (each for each in scene.view.ranges if self._is_of(each, row))
        return next(((each.low, each.high) for each in own), (None, None))

    def _is_of(self, limits: AxisRange, row: _Row) -> bool:
        return (limits.view, limits.plot, limits.axis) == (self._id, row.plot, row.name)

    def _apply(self, row: _Row, box: QLineEdit | None = None) -> None:
        workspace, scene = self._workspace, self._workspace.scene
        try:
            low, high = (_read(each.text(), row.axis) for each in self._boxes[row])
            limits = AxisRange(self._id, row.plot, row.name, low, high)
        except InputError as error:
            self._message.say(str(error), box)
            return
        self._message.say()
        if row.input is None:
            others = tuple(each for each in scene.view.ranges if not self._is_of(each, row))
            workspace.set_view(ranges=others if low is None and high is None else (*others, limits))
        elif row.input < len(scene.window):
            window: list[Interval] = list(scene.window)
            window[row.input] = limits.applied_to(scene.extent[row.input])
            workspace.set_view(window=None if tuple(window) == scene.extent else tuple(window))

    def _reset(self) -> None:
        for row, boxes in self._boxes.items():
            for box in boxes:
                box.clear()
            self._apply(row)


def _read(text: str, axis: Axis) -> float | None:
    if not text.strip():
        return None
    if (value := number(text)) <= 0 and axis.log:
        raise InputError("This axis is logarithmic, so its ends must be above 0.")
    return log10(value) if axis.log else value
