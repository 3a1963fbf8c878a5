"""The gallery's buttons."""

from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from explorer.figures.themes import Theme
from explorer.resources import RESOURCES
from explorer.ui.widgets.painting import colour, font
from explorer.ui.workspace import Workspace

THUMBNAILS = RESOURCES / "lessons" / "thumbnails"
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_WAYS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


def thumbnail(number: int, theme: Theme) -> Path:
    return THUMBNAILS / f"{number:02}-{theme.name}.png"


class Card(QAbstractButton):
    """A lesson's has a number, a picture and a summary. An exercise's has its title alone."""

    def __init__(self, workspace: Workspace, title: str, summary: str, number: int | None = None) -> None:
        super().__init__()
        self._workspace, self._title, self._summary, self._number = workspace, title, summary, number
        self.setAccessibleName(f"Lesson {number}: {title}" if number else f"Exercise: {title}")
        self.setAccessibleDescription(summary)
        self.setToolTip(summary)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumSize(QSize(250, 96 if number else 26))
        self.setMaximumHeight(170 if number else 32)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = event.key(), self.parentWidget()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif page and (way := _WAYS.get(Qt.Key(key))):
            here = self.geometry().center()
            offsets = {card: card.geometry().center() - here for card in page.findChildren(Card)}
            ahead = [card for card, to in offsets.items() if to.x() * way[0] + to.y() * way[1] > 10]
            if ahead:
                card = min(ahead, key=lambda card: offsets[card].manhattanLength())
                card.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, lit = self._workspace.theme, self.hasFocus() or self.underMouse()
        outline, room = QPainterPath(), self.rect().adjusted(10, 0, -6, 0)
        outline.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, colour(theme.paper))
            painter.strokePath(
                outline, QPen(colour(theme.accent if lit else theme.rule), 1 + self.hasFocus())
            )
            painter.setPen(colour(theme.ink))
            if self._number:
                self._paint_lesson(painter, self._number, theme)
            else:
                title = painter.fontMetrics().elidedText(
                    self._title, Qt.TextElideMode.ElideRight, room.width()
                )
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, title)

    def _paint_lesson(self, painter: QPainter, number: int, theme: Theme) -> None:
        side = min(self.height() - 12, round(0.34 * self.width()))
        frame = QRect(6, (self.height() - side) // 2, side, side)
        pixels, smooth = round(side * self.devicePixelRatio()), Qt.TransformationMode.SmoothTransformation
        if not (picture := QPixmap(thumbnail(number, theme))).isNull():
            painter.drawPixmap(frame, picture.scaledToWidth(pixels, smooth))
        room = QRect(side + 14, 0, self.width() - side - 20, self.height())
        title = f"{number}  {self._title}"
        for size in 13, 12, 11, 10:  # The largest type that fits.
            parts = (title, font(size + 1, bold=True), theme.ink), (self._summary, font(size), theme.muted)
            heights = [
                QFontMetrics(f).boundingRect(room, _WRAPPED, text).height() + 2 for text, f, _ in parts
            ]
            if sum(heights) <= room.height() - 6 and size <= 10 + room.width() // 80:
                break
        room.setTop(max((room.height() - sum(heights)) // 2, 3))
        for (text, face, ink), height in zip(parts, heights, strict=True):
            painter.setFont(face)
            painter.setPen(colour(ink))
            painter.drawText(room, _WRAPPED, text)
            room.setTop(room.top() + height)
