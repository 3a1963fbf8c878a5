"""Shows live widgets larger than they are."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget


class Magnifier(QGraphicsView):
    """Fills itself with a widget that is laid out in about `room` pixels, so that all its lettering grows."""

    def __init__(self, content: QWidget, room: tuple[int, int]) -> None:
        super().__init__()
        self._room = room
        self.setScene(QGraphicsScene(self))
        self.proxy = self.scene().addWidget(content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        scale = min(self.width() / self._room[0], self.height() / self._room[1])
        self.setSceneRect(QRectF(self.rect()))
        self.proxy.setScale(scale)
        self.proxy.widget().setFixedSize(self.size() / scale)


def density(widget: QWidget) -> float:
    """Returns how many of the screen's pixels one of the widget's covers, in a Magnifier too."""
    proxy = widget.window().graphicsProxyWidget()
    return widget.devicePixelRatioF() * (proxy.scale() if proxy else 1)
