"""Panning and zooming a flat plot with the mouse, by pyqtgraph's view boxes. They paint nothing."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Qt, Signal

from explorer.figures.plot2d.frames import PlotFrame
from explorer.ui.widgets.painting import rectangle


class ViewBoxes(pg.GraphicsScene):  # type: ignore[misc]
    moved = Signal(object)
    """The ranges of x and y that a drag or the wheel asks for."""
    clicked = Signal(QPointF)
    double_clicked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent=parent)
        self._boxes: list[pg.ViewBox] = []
        self.sigMouseClicked.connect(self._click)

    def cover(self, frames: Sequence[PlotFrame], inputs: int) -> None:
        """Lays a box over each plot. Only the axes of so many inputs can move."""
        while len(self._boxes) < len(frames):
            box = pg.ViewBox(enableMenu=False, defaultPadding=0)
            box.disableAutoRange()
            box.sigRangeChangedManually.connect(lambda _, box=box: self.moved.emit(box.viewRange()))
            self.addItem(box)
            self._boxes.append(box)
        for index, box in enumerate(self._boxes):
            box.setVisible(index < len(frames))
        for box, frame in zip(self._boxes, frames, strict=False):
            box.setGeometry(rectangle(frame.window))
            box.setMouseEnabled(inputs > 0, inputs > 1)
            box.setRange(xRange=frame.plot.x.range, yRange=frame.plot.y.range, padding=0)
        self.prepareForPaint()  # That is when a box takes up its new range.

    def _click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            if event.double():
                self.double_clicked.emit()
            else:
                self.clicked.emit(event.scenePos())
