"""Draws flat marks with QPainter, for the 2-D plots, the diagram and the labels of the 3-D view."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTransform,
)
from shiboken6 import VoidPtr, wrapInstance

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


def pixel_transform(gain: Floats, offset: Floats) -> QTransform:
    return QTransform(gain[0], 0, 0, gain[1], offset[0], offset[1])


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
                _curve(painter, mark, place(mark.points), zoom)
            case Polygons():
                _polygons(painter, mark, place(mark.corners))
            case Points():
                _points(painter, mark, place(mark.points), zoom)
            case Image():
                _image(painter, mark, np.array([mark.x, mark.y]).T * gain + offset)
            case Text():
                _text(painter, mark, place(np.array(mark.at)), zoom)


def _curve(painter: QPainter, mark: Curve, points: Floats, zoom: float) -> None:
    pen = QPen(colour(mark.colour), mark.width * zoom)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if mark.dashed:
        pen.setDashPattern([3, 2.5])
        painter.setPen(pen)
        path = QPainterPath()
        ends = np.flatnonzero(np.diff(np.isfinite(points).all(axis=1), prepend=False, append=False))
        for start, stop in ends.reshape(-1, 2).tolist():
            polygon, memory = _polygon(stop - start)
            memory[:] = points[start:stop]
            path.addPolygon(polygon)
        painter.drawPath(path)
        return
    if pen.color().alpha() < 255:
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)  # Overlapping ends would show as beads.
    # Separate segments draw many times faster than one thick antialiased path.
    segments = np.hstack([points[:-1], points[1:]])
    segments = segments[np.isfinite(segments).all(axis=1)]
    if len(segments):
        lines = np.ascontiguousarray(segments, float)  # In memory, a QLineF is four doubles.
        painter.setPen(pen)
        painter.drawLines(wrapInstance(lines.ctypes.data, QLineF), len(lines))  # type: ignore[call-overload]


def _polygon(corners: int) -> tuple[QPolygonF, Floats]:
    """And its coordinates, to write in."""
    polygon = QPolygonF()
    polygon.resize(corners)
    return polygon, np.frombuffer(VoidPtr(polygon.data(), 16 * corners, True)).reshape(-1, 2)  # type: ignore


def _polygons(painter: QPainter, mark: Polygons, corners: Floats) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(mark.colour))
    polygon, memory = _polygon(corners.shape[1])
    for shape in corners:
        memory[:] = shape
        painter.drawPolygon(polygon)


def _points(painter: QPainter, mark: Points, points: Floats, zoom: float) -> None:
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) <= CROWD:
        _circles(painter, mark, points, zoom)
        return
    # One circle is drawn and then stamped on whole pixels of the device, which needs no scaling.
    to_device = painter.deviceTransform()
    density = to_device.m11()
    half = int((mark.size / 2 + 1) * zoom * density) + 2
    stamp = QImage(2 * half, 2 * half, QImage.Format.Format_ARGB32_Premultiplied)
    stamp.fill(0)
    with QPainter(stamp) as inner:
        inner.setRenderHint(QPainter.RenderHint.Antialiasing)
        _circles(inner, mark, np.array([[half, half]]), zoom * density)
    painter.save()
    painter.setTransform(to_device.inverted()[0], combine=True)
    for x, y in (np.rint(points * density + [to_device.dx(), to_device.dy()]).astype(int) - half).tolist():
        painter.drawImage(x, y, stamp)
    painter.restore()


def _circles(painter: QPainter, mark: Points, points: Floats, zoom: float) -> None:
    ring, radius = mark.symbol == "ring", mark.size * zoom / 2
    painter.setPen(QPen(colour(mark.colour), 2 * zoom) if ring else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if ring else colour(mark.colour))
    for x, y in points.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _image(painter: QPainter, mark: Image, corners: Floats) -> None:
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
def _box(text: str, size: float, bold: bool, anchor: tuple[float, float]) -> QRectF:
    sides = QFontMetricsF(font(size, bold)).size(0, text)
    return QRectF(QPointF(-anchor[0] * sides.width(), -anchor[1] * sides.height()), sides)


def _text(painter: QPainter, mark: Text, at: Floats, zoom: float) -> None:
    box = _box(mark.text, mark.size, mark.bold, mark.anchor)
    painter.save()
    painter.translate(*at.tolist())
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
