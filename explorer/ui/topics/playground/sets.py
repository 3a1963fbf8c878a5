"""The built-in sets of points, as buttons that show them."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from explorer.figures.marks import Points
from explorer.figures.samples import class_colour
from explorer.targets.sets import SETS
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.painting import colour, font, paint
from explorer.ui.workspace import Workspace

CAPTIONS = {
    "oil survey, synthetic": "Oil survey",
    "XOR blobs": "XOR",
    "rings": "Rings",
    "moons": "Moons",
    "two spirals": "Spirals",
    "benchmark spirals": "Hard spirals",
}
"""By the sets' titles, from the easiest to the hardest."""
HEIGHT, CAPTION, MARGIN = 92, 22, 8


class SetButton(QAbstractButton):
    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__()
        self._workspace, data = workspace, SETS[title]()
        low, high = data.points.min(axis=0), data.points.max(axis=0)
        self._classes = [((data.points - low) / (high - low))[data.values[:, 0] == k] for k in (0, 1)]
        self.setText(CAPTIONS[title])
        name_widget(self, CAPTIONS[title], f"Learn this set from random weights: {title}")
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, chosen = self._workspace.theme, self.isChecked()
        side = min(self.width() - 2 * MARGIN, HEIGHT - CAPTION - MARGIN)
        edge = theme.accent if chosen or self.underMouse() else theme.ink if self.hasFocus() else theme.rule
        dots = [Points(points, class_colour(theme, k), 3) for k, points in enumerate(self._classes)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setPen(QPen(colour(edge), 2 if chosen else 1))
            painter.setBrush(colour(theme.paper))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 7, 7)
            paint(painter, dots, QTransform(side, 0, 0, -side, (self.width() - side) / 2, MARGIN + side))
            painter.setFont(font(12, bold=chosen))
            painter.setPen(colour(theme.accent if chosen else theme.ink))
            caption = QRectF(0, HEIGHT - CAPTION - 1, self.width(), CAPTION)
            painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, self.text())
