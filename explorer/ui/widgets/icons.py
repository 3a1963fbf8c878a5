"""The icons of `resources/icons`, in a theme's colours. Any SVG of Material Design Icons can join them."""

from functools import cache

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from explorer.figures.themes import Theme
from explorer.resources import RESOURCES

MARGIN = 1 / 16
"""On each side, as a share of the icon's size."""
DISABLED_OPACITY = 0.56


class _SvgIconEngine(QIconEngine):
    """Draws the outline afresh at each size, so that it is sharp at any pixel density."""

    def __init__(self, svg: str, theme: Theme) -> None:
        super().__init__()
        self._svg, self._theme = svg, theme
        self._pixmaps: dict[tuple[QSize, QIcon.Mode], QPixmap] = {}

    def clone(self) -> QIconEngine:
        return _SvgIconEngine(self._svg, self._theme)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        ink = self._theme.ink if mode == QIcon.Mode.Active else self._theme.muted
        opacity = DISABLED_OPACITY if mode == QIcon.Mode.Disabled else 1
        svg = self._svg.replace("<svg", f'<svg fill="{ink}" fill-opacity="{opacity}"')
        margin = MARGIN * rect.height()
        QSvgRenderer(svg.encode()).render(painter, QRectF(rect).adjusted(margin, margin, -margin, -margin))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if (key := (QSize(size), mode)) not in self._pixmaps:
            self._pixmaps[key] = pixmap = QPixmap(size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return self._pixmaps[key]


@cache
def icon(name: str, theme: Theme) -> QIcon:
    return QIcon(_SvgIconEngine((RESOURCES / "icons" / f"{name}.svg").read_text("utf-8"), theme))
