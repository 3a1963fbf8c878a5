"""What an export will look like, drawn by the code that writes the file."""

import dataclasses
import io
from itertools import product

from msgspec.structs import replace
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QFontDatabase, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.document.document import Document, Step
from explorer.export import formats
from explorer.export.request import ExportRequest, captioned_step, exported_scene, laid_out_step, sweep_of
from explorer.topics.live_numbers import fill_step
from explorer.ui.widgets.painting import colour
from explorer.work import Work

LINES = 60
SQUARE = 10
CHEQUERS = {"light": ("#ffffff", "#e9ebef"), "dark": ("#20242d", "#303541")}
"""Behind what is transparent: the kind of slide that the ink is meant for."""


def draw_preview(
    document: Document, order: ExportRequest, suffix: str, room: QSizeF, slide: int = 0
) -> Work[QImage | str]:
    """Returns a picture that fits the room, or a file's first lines. Of a deck, it draws one `slide`."""
    if suffix in ("tex", "csv"):
        yield from formats.write(document, order, file := io.BytesIO(), suffix)
        return b"\n".join(file.getvalue().splitlines()[:LINES]).decode()
    if order.template:
        from explorer.export.powerpoint import template_options
        from explorer.export.template import open_template

        order = dataclasses.replace(
            order, options=template_options(order.options, open_template(order.template)[1])
        )
    scene, options = exported_scene(document, order)
    if suffix in ("onnx", "py"):
        from explorer.exchange.onnx_writer import model, outline

        text = (
            formats.source_of(document, order).text
            if suffix == "py"
            else outline(model(scene.network, scene.domain))
        )
        return "\n".join(text.splitlines()[:LINES])
    from explorer.export import deck, page_layout, render, step_figure

    if order.sweep:
        sweep = sweep_of(scene, order)
        scene = sweep.apply(scene, middle := sweep.values[len(sweep.values) // 2])
        options = replace(options, title="  ·  ".join(filter(None, (options.title, sweep.caption(middle)))))
    options = replace(
        options, dpi=max(10, min(room.width() / options.size[0], room.height() / options.size[1]))
    )
    step = captioned_step(document, order)
    if order.step == "all" or suffix == "pptx":
        step = document.steps[slide] if document.steps else Step(options.title, scene, ())
    if step:
        step = yield from fill_step(step, document.steps)
        sheet = yield from deck.draw_slide(
            step, replace(order.options, dpi=options.dpi), slide, max(len(document.steps), 1)
        )
    elif step := laid_out_step(document, order):
        sheet = yield from step_figure.draw_step(step, replace(order.options, dpi=options.dpi))
    else:
        sheet = yield from page_layout.draw_page(scene, options)
    pixels = render.pixels(sheet, options)
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.content: QImage | str = ""
        self._theme = "light"
        self.setAccessibleName("Preview")
        self.setMinimumSize(480, 320)
        self.setContentsMargins(1, 1, 1, 1)

    def present(self, content: QImage | str, theme: str) -> None:
        self.content, self._theme = content, theme
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.contentsRect())
        with QPainter(self) as painter:
            if isinstance(self.content, str):
                painter.fillRect(area, self.palette().base())
                painter.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
                painter.drawText(area.adjusted(10, 8, -10, -8), Qt.AlignmentFlag.AlignLeft, self.content)
            else:
                middle = area.center()
                size = QSizeF(self.content.size()) / self.devicePixelRatio()
                # Stretching by a pixel or two would only blur it.
                fitted = size.scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
                area.setSize(size if abs(fitted.width() - size.width()) < 2 else fitted)
                area.moveCenter(middle)
                area.moveTopLeft(area.topLeft().toPoint())
                tile = QImage(2, 2, QImage.Format.Format_RGB32)
                for x, y in product(range(2), repeat=2):
                    tile.setPixelColor(x, y, colour(CHEQUERS[self._theme][x != y]))
                painter.fillRect(area, QBrush(tile.scaled(2 * SQUARE, 2 * SQUARE)))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self.content)
            painter.setPen(self.palette().placeholderText().color())
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
