"""The widget for flat plots. pyqtgraph's view boxes pan and zoom; the marks and their frames are painted."""

from dataclasses import replace
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QTransform

from explorer.arrays import Domain
from explorer.figures.frames import Frame, frames
from explorer.figures.marks import Axis, Plots
from explorer.figures.themes import LIGHT, Theme
from explorer.ui.painting import colour, paint, placing

FINEST = 1e-9
"""The narrowest window, relative to its distance from zero. Past it, pixels would fall on the same floats."""
WIDEST = 1e6
"""The widest window, relative to the domain."""
KEYS: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (-0.1, 0, 1),
    Qt.Key.Key_Right: (0.1, 0, 1),
    Qt.Key.Key_Down: (0, -0.1, 1),
    Qt.Key.Key_Up: (0, 0.1, 1),
    Qt.Key.Key_Plus: (0, 0, 0.8),
    Qt.Key.Key_Equal: (0, 0, 0.8),
    Qt.Key.Key_Minus: (0, 0, 1.25),
}
"""Shifts along x and y in windows, and the factor on the window's size."""


class PlotView(pg.GraphicsView):  # type: ignore[misc]
    zoomed = Signal(object)
    """The window that the user asks for, or None for the whole domain."""
    picked = Signal(object)
    hovered = Signal(object)
    """The inputs under the mouse, or None."""
    shown = Signal(object)
    """A figure, when it is first painted."""

    def __init__(self) -> None:
        self.figure: Plots | None = None
        self.frames: list[Frame] = []
        super().__init__(background=None)
        self._theme = LIGHT
        self._window: Domain = ()
        self._domain: Domain = ()
        self._boxes: list[pg.ViewBox] = []
        self._announced: Plots | None = None
        self.setAccessibleDescription("Drag or press the arrow keys to pan, scroll to zoom, Home to reset")
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_figure(self, figure: Plots, theme: Theme) -> None:
        self.figure, self._theme = figure, theme
        self._lay_out()

    def set_window(self, window: Domain, domain: Domain) -> None:
        """The ranges of the plotted inputs. They overrule the figure's, which may lag behind a drag."""
        if (window, domain) != (self._window, self._domain):
            moved = domain == self._domain
            self._window, self._domain = window, domain
            if moved:
                self._lay_out()

    def point_at(self, position: QPointF) -> tuple[float, ...] | None:
        for frame in self.frames:
            if _rectangle(frame).contains(position):
                point = ([position.x(), position.y()] - frame.offset) / frame.gain
                return tuple(point.tolist()[: len(self._window)])
        return None

    def sizeHint(self) -> QSize:
        return QSize(700, 300)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, 150)

    def _lay_out(self) -> None:
        if not self.figure:
            return
        plots = []
        for plot in self.figure.plots:
            x, y = [*self._window, *[plot.x.range, plot.y.range][len(self._window) :]]
            plots.append(replace(plot, x=Axis(plot.x.label, x), y=Axis(plot.y.label, y)))
        self.frames = frames(
            replace(self.figure, plots=tuple(plots)), self._theme, self.width(), self.height()
        )
        while len(self._boxes) < len(self.frames):
            box = pg.ViewBox(enableMenu=False, defaultPadding=0)
            box.disableAutoRange()
            box.sigRangeChangedManually.connect(lambda _, box=box: self._ask(box.viewRange()))
            self.scene().addItem(box)
            self._boxes.append(box)
        for index, box in enumerate(self._boxes):
            box.setVisible(index < len(self.frames))
        for box, frame in zip(self._boxes, self.frames, strict=False):
            box.setGeometry(_rectangle(frame))
            box.setMouseEnabled(len(self._window) > 0, len(self._window) > 1)
            box.setRange(xRange=frame.plot.x.range, yRange=frame.plot.y.range, padding=0)
        self.viewport().update()

    def _ask(self, ranges: list[list[float]]) -> None:
        window = tuple((float(low), float(high)) for low, high in ranges[: len(self._window)])
        sides = zip(window, self._domain, strict=True)
        if all(
            FINEST * max(abs(a), abs(b), end - start) < b - a < WIDEST * (end - start)
            for (a, b), (start, end) in sides
        ):
            self.zoomed.emit(window)
        self._lay_out()

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            if event.double():
                self.zoomed.emit(None)
            else:
                self.picked.emit(self.point_at(event.scenePos()))

    def drawBackground(self, painter: QPainter, _: QRectF) -> None:
        painter.fillRect(self.rect(), colour(self._theme.paper))
        for frame in self.frames:
            paint(painter, frame.behind, QTransform())
            painter.save()
            painter.setClipRect(_rectangle(frame))
            paint(painter, frame.plot.marks, placing(frame.gain, frame.offset))
            painter.restore()
            paint(painter, frame.around, QTransform())
        if self.figure is not self._announced:
            self._announced = self.figure
            self.shown.emit(self.figure)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.hovered.emit(None if event.buttons() else self.point_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.zoomed.emit(None)
        elif event.key() in KEYS:
            *shifts, factor = KEYS[event.key()]
            halves = [
                ((a + b) / 2 + shift * (b - a), factor * (b - a) / 2)
                for (a, b), shift in zip(self._window, shifts, strict=False)
            ]
            self._ask([[middle - half, middle + half] for middle, half in halves])
        else:
            event.ignore()


def _rectangle(frame: Frame) -> QRectF:
    return QRectF(frame.window.left, frame.window.top, frame.window.width, frame.window.height)
