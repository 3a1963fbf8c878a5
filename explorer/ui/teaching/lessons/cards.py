"""The gallery's buttons."""

from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from explorer.figures.themes import Theme
from explorer.resources import RESOURCES
from explorer.ui.widgets.painting import colour, font
from explorer.ui.workspace import Workspace

THUMBNAILS = RESOURCES / "lessons" / "thumbnails"
STRIP = 24
"""The height of an exercise's button."""
SUMMARY_AREA = 23_000
"""The square pixels that a title and a summary need."""
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_WAYS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


def thumbnail(name: int | str, theme: Theme) -> Path:
    """The picture of a lesson, by its number, or of the playground."""
    return THUMBNAILS / f"{name:0>2}-{theme.name}.png"


class Card(QAbstractButton):
    """A picture and a title, with a dot for each task. Its summary shows too where there is room."""

    noticed = Signal()
    """The mouse or the focus has come to it."""

    def __init__(self, workspace: Workspace, name: str, prominent: bool = False) -> None:
        super().__init__()
        self._workspace, self._prominent = workspace, prominent
        self.title = self.summary = ""
        self._picture: int | str = ""
        self.ticks: tuple[bool, ...] = ()
        """Whether each of its tasks is done."""
        self.exercise: Card | None = None
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setMinimumSize(QSize(240, 74))
        self.setMaximumHeight(170)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def done(self) -> bool:
        return bool(self.ticks) and all(self.ticks)

    def describe(
        self, title: str, summary: str, picture: int | str = "", ticks: tuple[bool, ...] = ()
    ) -> None:
        self.title, self.summary, self._picture, self.ticks = title, summary, picture, ticks
        self.setText(title.replace("&", "&&"))
        state = "Done." if self.done else f"{sum(ticks)} of {len(ticks)} tasks done." if any(ticks) else ""
        self.setAccessibleDescription(f"{summary} {state}".strip())
        self.update()

    def add_exercise(self, name: str) -> "Card":
        self.exercise = _ExerciseCard(self._workspace, name)
        self.exercise.setParent(self)
        return self.exercise

    @property
    def _side(self) -> int:
        """Of the picture."""
        return min(self.height() - 10, round(0.28 * self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.exercise:
            left = self._side + 10
            self.exercise.setGeometry(left, self.height() - STRIP - 4, self.width() - left - 4, STRIP)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.noticed.emit()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = event.key(), self.window()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        elif way := _WAYS.get(Qt.Key(key)):
            here = self.mapToGlobal(self.rect().center())
            cards = page.findChildren(Card)
            offsets = {card: card.mapToGlobal(card.rect().center()) - here for card in cards}
            if way[0]:  # Along a row, lessons lead to lessons and exercises to exercises.
                offsets = {card: to for card, to in offsets.items() if type(card) is type(self)}
            ahead = [card for card, to in offsets.items() if to.x() * way[0] + to.y() * way[1] > 10]
            if ahead:
                card = min(ahead, key=lambda card: offsets[card].manhattanLength())
                card.setFocus(Qt.FocusReason.TabFocusReason)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, lit = self._workspace.theme, self.hasFocus() or self.underMouse()
        outline, room = QPainterPath(), self.rect().adjusted(10, 0, -8, 0)
        outline.addRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
        edge = theme.accent if lit else theme.fade(theme.accent, 0.5) if self._prominent else theme.rule
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillPath(outline, colour(self._ground(theme)))
            painter.strokePath(outline, QPen(colour(edge), 1 + self.hasFocus()))
            if self.exercise:
                room.setBottom(self.exercise.y() + 2)
            if self.done:
                _paint_tick(painter, QPoint(room.right() - 7, room.center().y() + 1), theme)
                room.setRight(room.right() - 18)
            self._paint_contents(painter, room, theme)

    def _ground(self, theme: Theme) -> str:
        return theme.fade(theme.accent, 0.12) if self._prominent else theme.paper

    def _paint_contents(self, painter: QPainter, room: QRect, theme: Theme) -> None:
        side = self._side
        pixels, smooth = round(side * self.devicePixelRatio()), Qt.TransformationMode.SmoothTransformation
        if not (picture := QPixmap(thumbnail(self._picture, theme))).isNull():
            frame = QRect(5, (self.height() - side) // 2, side, side)
            painter.drawPixmap(frame, picture.scaledToWidth(pixels, smooth))
            room.setLeft(side + 14)
        parts = [
            (self.title, 17 if self._prominent else 14, True, theme.accent if self._prominent else theme.ink)
        ]
        if self._prominent or room.width() * (self.height() - STRIP) >= SUMMARY_AREA:
            parts.append((self.summary, 13, False, theme.ink if self._prominent else theme.muted))
        dots = 12 if self.ticks else 0
        for less in range(4):  # The largest type that fits.
            fonts = [font(size - less, bold) for _, size, bold, _ in parts]
            heights = [
                QFontMetrics(face).boundingRect(room, _WRAPPED, part[0]).height() + 1
                for face, part in zip(fonts, parts, strict=True)
            ]
            if sum(heights) + dots <= room.height() - 6:
                break
        room.setTop(max((room.height() - sum(heights) - dots) // 2, 3))
        for (text, *_, ink), face, height in zip(parts, fonts, heights, strict=True):
            painter.setFont(face)
            painter.setPen(colour(ink))
            painter.drawText(room, _WRAPPED, text)
            room.setTop(room.top() + height)
        painter.setPen(Qt.PenStyle.NoPen)
        pitch = min(11, room.width() // max(len(self.ticks), 1))
        for k, done in enumerate(self.ticks):
            painter.setBrush(colour(theme.series[1] if done else theme.rule))
            painter.drawEllipse(QRect(room.left() + pitch * k, room.top() + 4, 7, 7))


class _ExerciseCard(Card):
    """A low button, at the foot of its lesson's card."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__(workspace, name)
        self.setMinimumSize(0, 0)

    def _ground(self, theme: Theme) -> str:
        return theme.panel

    def _paint_contents(self, painter: QPainter, room: QRect, theme: Theme) -> None:
        room.adjust(-4, 0, 4, 0)
        for size, lead in (12, "Exercise: "), (11, "Exercise: "), (12, ""):  # The first that fits.
            painter.setFont(font(size))
            if painter.fontMetrics().horizontalAdvance(lead + self.title) < room.width():
                break
        for text, ink in (lead, theme.muted), (self.title, theme.ink):
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.setPen(colour(ink))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
            room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(text))


def _paint_tick(painter: QPainter, centre: QPoint, theme: Theme) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(theme.series[1]))
    painter.drawEllipse(centre, 8, 8)
    painter.setPen(QPen(colour(theme.paper), 2))
    painter.drawPolyline([centre + QPoint(x, y) for x, y in ((-4, 0), (-1, 3), (4, -3))])
