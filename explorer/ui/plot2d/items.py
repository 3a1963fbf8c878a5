"""The pyqtgraph items that draw a plot's marks: one kind of item for each kind of mark."""

from functools import lru_cache
from math import ceil
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from explorer.arrays import Floats
from explorer.figures.marks import Curve, Image, Points, Polygons, Text
from explorer.figures.plot2d.frames import PlotFrame
from explorer.ui.widgets.painting import FAR, colour, curve_pen, draw_text, polygon_path

NO_PEN = QPen(Qt.PenStyle.NoPen)
FEW_DISCS = 32
"""More are stamped, since pyqtgraph draws each of the others in Python, at every frame."""


class MarkItem:
    """Shows one mark after another. `set_mark` takes it, the frame that places it, and the pixel density."""

    def boundingRect(self) -> QRectF:
        """Covers any view. The box clips the item, and true bounds would cost a pass over the data."""
        return QRectF(-FAR, -FAR, 2 * FAR, 2 * FAR)

    def shape(self) -> QPainterPath:
        """Is empty, so that the mouse reaches the view box."""
        return QPainterPath()


def _to_pixels(points: Floats, frame: PlotFrame) -> Floats:
    return frame.to_pixels(points).clip(-FAR, FAR)


class CurveItem(MarkItem, pg.PlotCurveItem):  # type: ignore[misc]
    def set_mark(self, mark: Curve, frame: PlotFrame, density: float) -> None:
        # A cosmetic pen keeps its width as the box zooms, but that width is in the screen's own pixels.
        pen = curve_pen(mark, density)
        pen.setCosmetic(True)
        # Separate segments draw many times faster than one thick antialiased path, but each restarts a dash.
        self.setSegmentedLineMode("off" if mark.dashed else "on")
        self.setData(*_to_pixels(mark.points, frame).T, pen=pen, connect="finite", antialias=True)


class PolygonsItem(MarkItem, QGraphicsPathItem):
    def set_mark(self, mark: Polygons, frame: PlotFrame, density: float) -> None:
        self.setPen(NO_PEN)
        self.setBrush(colour(mark.colour))
        self.setPath(polygon_path(_to_pixels(mark.corners, frame)))


class PointsItem(MarkItem, pg.ScatterPlotItem):  # type: ignore[misc]
    """Draws discs. Rings may reach past the plot's edge, so a frame has them among its axes."""

    _options: dict[str, Any] | None = None

    def set_mark(self, mark: Points, frame: PlotFrame, density: float) -> None:
        points = _to_pixels(mark.points, frame)
        points = points[np.isfinite(points).all(axis=1)]
        options = _disc_options(mark.size, mark.colour, density)
        # A data set's rows stand still while the network changes, and `setData` loops over them in Python.
        if options is self._options and np.array_equal(self.getData(), points.T):
            return
        if options is not self._options:
            self.fragmentAtlas.clear()
            self.fragmentAtlas.setDevicePixelRatio(density)
        self._options = options
        # Cached stamps are quick, but land on whole pixels.
        self.setData(pos=points, useCache=len(points) > FEW_DISCS, antialias=True, **options)

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        """Withholds the widget, whose pixel ratio pyqtgraph would use although a Magnifier enlarges it."""
        super().paint(painter, option, None)


@lru_cache(maxsize=128)
def _disc_options(size: float, fill: str, density: float) -> dict[str, Any]:
    """Returns the options of a scatter item for discs of one size and colour."""
    # pyqtgraph's stamp is one pixel wider than `size`. Stamps of even widths share their centres, so a disc
    # stays in the middle of its rim.
    side = (2 * ceil((size / 2 + 1) * density) - 0.01) / density - 1
    path = QPainterPath()
    path.addEllipse(QPointF(), size / side / 2, size / side / 2)
    return {"symbol": path, "size": side, "pen": NO_PEN, "brush": QBrush(colour(fill))}


class ImageItem(MarkItem, pg.ImageItem):  # type: ignore[misc]
    def set_mark(self, mark: Image, frame: PlotFrame, density: float) -> None:
        first, last = frame.to_pixels(np.array([mark.x, mark.y]).T).tolist()
        self.setImage(mark.pixels, autoLevels=False, axisOrder="row-major")
        self.setRect(QRectF(QPointF(*first), QPointF(*last)))

    def paint(self, painter: QPainter, *options: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *options)


class TextItem(MarkItem, QGraphicsItem):
    """Draws text as the axes do. pyqtgraph's own item lays out a rich-text document for each label."""

    def set_mark(self, mark: Text, frame: PlotFrame, density: float) -> None:
        self._mark = mark
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        self.setPos(*_to_pixels(np.array(mark.at), frame).tolist())

    def paint(self, painter: QPainter, option: object, widget: object = None) -> None:
        draw_text(painter, self._mark, QPointF())


ITEM_TYPES = {Curve: CurveItem, Polygons: PolygonsItem, Points: PointsItem, Image: ImageItem, Text: TextItem}
