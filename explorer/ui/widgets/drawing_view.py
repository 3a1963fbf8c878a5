"""The widget for a diagram: it fits the room until the user zooms or pans."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from explorer.figures.marks import Drawing, Mark
from explorer.figures.themes import LIGHT, Theme
from explorer.ui.widgets.painting import colour, paint

LARGEST_FIT = 1.5
ZOOMS = (0.05, 8.0)


class DrawingView(QWidget):
    clicked = Signal(QPointF)
    """The point of the drawing at which the left button was pressed and released without a drag."""

    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.theme = LIGHT
        self._chosen: tuple[QPointF, float] | None = None
        """The point in the middle and the zoom, once the user has set them."""
        self._grip: QPointF | None = None
        self._pressed_at = QPointF()
        self._painted: object = None
        self._picture = QPixmap()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_figure(self, drawing: Drawing, theme: Theme) -> None:
        self.drawing, self.theme = drawing, theme
        self.update()

    def fit(self) -> None:
        self._chosen = None
        self.update()

    def hold(self) -> None:
        """Keeps the view as it is, however the drawing grows."""
        self._chosen = self._framing

    @property
    def held(self) -> bool:
        return self._chosen is not None

    @property
    def zoom(self) -> float:
        return self._framing[1]

    @property
    def to_pixels(self) -> QTransform:
        middle, zoom = self._framing
        shift = QPointF(self.width(), self.height()) / 2 - middle * zoom
        return QTransform(zoom, 0, 0, zoom, shift.x(), shift.y())

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        middle, zoom = self._framing
        still = middle if about is None else self.to_pixels.inverted()[0].map(about)
        new = float(np.clip(zoom * factor, *ZOOMS))
        self._chosen = still + (middle - still) * (zoom / new), new
        self.update()

    def pan_by(self, pixels: QPointF) -> None:
        middle, zoom = self._framing
        self._chosen = middle - pixels / zoom, zoom
        self.update()

    @property
    def _framing(self) -> tuple[QPointF, float]:
        if self._chosen or not self.drawing:
            return self._chosen or (QPointF(), 1)
        (left, right), (top, bottom) = self.drawing.x, self.drawing.y
        zoom = min(self.width() / (right - left), self.height() / (bottom - top), LARGEST_FIT)
        return QPointF(left + right, top + bottom) / 2, max(zoom, 1e-3)

    def sizeHint(self) -> QSize:
        return QSize(380, 480)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 150)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self.drawing:
                painter.fillRect(self.rect(), self.palette().base())
                return
            # A gesture repaints at every move of the mouse, far more often than the drawing changes.
            ratio = painter.deviceTransform().m11()
            state = (self.drawing, self.theme, self.to_pixels, self.size(), ratio)
            if state != self._painted:
                self._painted, self._picture = state, QPixmap(self.size() * ratio)
                self._picture.setDevicePixelRatio(ratio)
                self._picture.fill(colour(self.theme.paper))
                with QPainter(self._picture) as kept:
                    paint(kept, self.marks_to_paint(self.drawing), self.to_pixels, self.zoom)
            painter.drawPixmap(0, 0, self._picture)

    def marks_to_paint(self, drawing: Drawing) -> Iterable[Mark]:
        return drawing.marks

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.15 ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = self._pressed_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            self.pan_by(event.position() - self._grip)
            self._grip = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        still = (event.position() - self._pressed_at).manhattanLength() < QApplication.startDragDistance()
        if still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.to_pixels.inverted()[0].map(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()
