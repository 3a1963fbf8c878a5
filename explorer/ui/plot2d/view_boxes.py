"""The pyqtgraph view box of one 2-D plot. It holds the items that draw the marks, and pans and zooms them."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from explorer.figures.marks import Mark
from explorer.figures.plot2d.frames import PlotFrame
from explorer.ui.plot2d.items import ITEM_TYPES
from explorer.ui.widgets.painting import rectangle


class PlotBox(pg.ViewBox):  # type: ignore[misc]
    """Shows a frame's marks in items that it reuses. A pan or a small zoom changes only the box's range.

    The box's coordinates are the pixels of a recent frame, the reference. The plot's own would not do: Qt's
    transforms take a scale below 1e-12 for zero, and its rasteriser overflows far outside the window.
    """

    moved = Signal(object)
    """The ranges of x and y that a drag or the wheel asks for."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False, invertY=True, defaultPadding=0)
        self._reference: PlotFrame | None = None
        self._items: dict[type, list[Any]] = {kind: [] for kind in ITEM_TYPES}
        self._shown: tuple[tuple[Mark, ...], PlotFrame, float] | None = None
        self.sigRangeChangedManually.connect(self._emit_moved)

    def show_frame(self, frame: PlotFrame, density: float) -> None:
        if not (self._reference and _is_near(self._reference, frame)):
            self._reference = frame
        if (shown := (frame.plot.marks, self._reference, density)) != self._shown:
            self._shown = shown
            self._set_marks(*shown)
        xs, ys = self._reference.to_pixels(frame.corners).T.tolist()
        self.setGeometry(rectangle(frame.window))
        self.setRange(xRange=xs, yRange=ys)
        self.updateMatrix()

    def _set_marks(self, marks: tuple[Mark, ...], reference: PlotFrame, density: float) -> None:
        for kind, items in self._items.items():
            own = [(depth, mark) for depth, mark in enumerate(marks) if isinstance(mark, kind)]
            while len(items) < len(own):
                items.append(ITEM_TYPES[kind]())
                items[-1].setParentItem(self.childGroup)
            for index, item in enumerate(items):
                item.setVisible(index < len(own))
            for item, (depth, mark) in zip(items, own, strict=False):
                item.setZValue(depth)
                item.set_mark(mark, reference, density)

    def _emit_moved(self) -> None:
        assert self._reference
        corners = self._reference.from_pixels(np.transpose(self.viewRange()))
        self.moved.emit(np.sort(corners.T).tolist())


def _is_near(reference: PlotFrame, frame: PlotFrame) -> bool:
    """Whether a frame is within a zoom of two, and a pan of a few windows, of the reference."""
    zoom, corners = frame.gain / reference.gain, reference.to_pixels(frame.corners)
    return bool(((zoom > 0.5) & (zoom < 2) & (abs(corners) < 1e4)).all())
