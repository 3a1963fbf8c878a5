"""Draws marks with QPainter: the diagram, equations, and the axes and labels of the plots."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.PlotCurveItem import arrayToLineSegments
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QTransform

from explorer.arrays import Floats
from explorer.figures.marks import CROWD, Curve, Image, Mark, Points, Polygons, Rect, Text
from explorer.figures.themes import FONT

FAR = 1e5
"""Pixels. Qt's rasteriser overflows on coordinates far beyond this."""
CENTRED = int(Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip)


@lru_cache(maxsize=512)
def colour(name: str) -> QColor:
    return QColor(*bytes.fromhex(name[1:]))


@lru_cache(maxsize=128)
def font(size: float, bold: bool = False) -> QFont:
    result = QFont(FONT)
    result.setPixelSize(max(1, round(size)))
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


def rectangle(rect: Rect) -> QRectF:
    return QRectF(rect.left, rect.top, rect.width, rect.height)


def paint(painter: QPainter, marks: Iterable[Mark], to_pixels: QTransform, zoom: float = 1) -> None:
    """Draws marks whose positions `to_pixels` scales and shifts, and whose sizes `zoom` scales."""
    gain = np.array([to_pixels.m11(), to_pixels.m22()])
    offset = np.array([to_pixels.dx(), to_pixels.dy()])

    def place(points: Floats) -> Floats:
        return (points * gain + offset).clip(-FAR, FAR)

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in marks:
        match mark:
            case Curve():
                _draw_curve(painter, mark, place(mark.points), zoom)
            case Polygons():
                painter.fillPath(polygon_path(place(mark.corners)), colour(mark.colour))
            case Points():
                _draw_points(painter, mark, place(mark.points), zoom)
            case Image():
                _draw_image(painter, mark, np.array([mark.x, mark.y]).T * gain + offset)
            case Text():
                draw_text(painter, mark, to_pixels.map(QPointF(*mark.at)), zoom)


def curve_pen(mark: Curve, zoom: float) -> QPen:
    pen = QPen(colour(mark.colour), mark.width * zoom)
    if mark.dashed:
        pen.setDashPattern([3.5, 2])
    if mark.dashed or pen.color().alpha() < 255:
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)  # Longer ends would fill gaps, or overlap as beads.
    return pen


def polygon_path(corners: Floats) -> QPainterPath:
    """Returns one path for polygons of shape (shapes, corners, 2)."""
    corners = corners[np.isfinite(corners).all(axis=(1, 2))]
    joined = np.ones(corners.shape[:2], bool)
    joined[:, -1:] = False
    path: QPainterPath = pg.arrayToQPath(*corners.reshape(-1, 2).T, joined.ravel(), finiteCheck=False)
    path.setFillRule(Qt.FillRule.WindingFill)
    return path


def _draw_curve(painter: QPainter, mark: Curve, points: Floats, zoom: float) -> None:
    painter.setPen(curve_pen(mark, zoom))
    if mark.dashed:
        painter.strokePath(pg.arrayToQPath(*points.T, "finite"), painter.pen())
    # Separate segments draw many times faster than one thick antialiased path.
    elif segments := arrayToLineSegments(*points.T, "finite", finiteCheck=True):
        painter.drawLines(*segments.drawargs())


def _draw_points(painter: QPainter, mark: Points, points: Floats, zoom: float) -> None:
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) <= CROWD:
        _draw_circles(painter, mark, points, zoom)
        return
    # One circle is drawn and then stamped on whole pixels of the device, which needs no scaling.
    to_device = painter.deviceTransform()
    density = to_device.m11()
    half = int((mark.size / 2 + 1) * zoom * density) + 2
    stamp = QImage(2 * half, 2 * half, QImage.Format.Format_ARGB32_Premultiplied)
    stamp.fill(0)
    with QPainter(stamp) as inner:
        inner.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_circles(inner, mark, np.array([[half, half]]), zoom * density)
    painter.save()
    painter.setTransform(to_device.inverted()[0], combine=True)
    for x, y in (np.rint(points * density + [to_device.dx(), to_device.dy()]).astype(int) - half).tolist():
        painter.drawImage(x, y, stamp)
    painter.restore()


def _draw_circles(painter: QPainter, mark: Points, points: Floats, zoom: float) -> None:
    ring, radius = mark.symbol == "ring", mark.size * zoom / 2
    painter.setPen(QPen(colour(mark.colour), 2 * zoom) if ring else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if ring else colour(mark.colour))
    for x, y in points.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _draw_image(painter: QPainter, mark: Image, corners: Floats) -> None:
    rows, columns, _ = mark.pixels.shape
    image = QImage(mark.pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
    (x0, y0), (x1, y1) = corners.tolist()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(QTransform((x1 - x0) / columns, 0, 0, (y1 - y0) / rows, x0, y0), combine=True)
    painter.drawImage(0, 0, image)
    painter.restore()


@lru_cache(maxsize=1024)
def _text_box(text: str, size: float, bold: bool, anchor: tuple[float, float]) -> QRectF:
    sides = QFontMetricsF(font(size, bold)).size(0, text)
    return QRectF(QPointF(-anchor[0] * sides.width(), -anchor[1] * sides.height()), sides)


def draw_text(painter: QPainter, mark: Text, at: QPointF, zoom: float = 1) -> None:
    box = _text_box(mark.text, mark.size, mark.bold, mark.anchor)
    painter.save()
    painter.translate(at)
    painter.rotate(-mark.angle)
    painter.scale(zoom, zoom)
    if mark.backing:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(mark.backing))
        painter.drawRoundedRect(box.adjusted(-3, 0, 3, 0), 3, 3)
    painter.setFont(font(mark.size, mark.bold))
    painter.setPen(colour(mark.colour))
    painter.drawText(box, CENTRED, mark.text)
    painter.restore()
