"""Draws the solid marks of a `Space` with the renderer of files, where there is no usable OpenGL."""

from collections.abc import Sequence

from PySide6.QtGui import QImage

from explorer.export.page_layout import Page, PageLayer
from explorer.export.render import rasterise_page
from explorer.export.solids import flatten_marks
from explorer.figures.marks import Mark, Rect
from explorer.figures.plot3d.projection import Projection


class SoftCanvas:
    def draw(
        self, marks: Sequence[Mark], projection: Projection, window: Rect, ratio: float, smooth: bool
    ) -> QImage:
        """Draws as `GLCanvas.draw` does, but always with smooth edges."""
        layer = PageLayer(list(flatten_marks(marks, projection, window))).moved(-window.left, -window.top)
        width, height = (max(1, round(side * ratio)) for side in (window.width, window.height))
        pixels = rasterise_page(Page((window.width, window.height), "", (layer,)), (width, height), ratio)
        image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        return image
