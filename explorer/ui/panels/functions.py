"""The dock of all Boolean functions of two and three inputs. A click makes one the target."""

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from explorer.document.logic import table_of, with_table
from explorer.engine.functions import functions_job
from explorer.engine.jobs import Result
from explorer.ui.controls import named
from explorer.ui.drawing_view import DrawingView
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace


class _Tiles(DrawingView):
    clicked = Signal(QPointF)
    """In the drawing's coordinates."""
    _pressed = QPointF()

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 280)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (event.position() - self._pressed).manhattanLength() < QApplication.startDragDistance()
        if still and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self.to_pixels.inverted()[0].map(event.position()))


class FunctionsPanel(ResultPanel):
    shows = "functions"
    patience = 500

    def __init__(self, workspace: Workspace) -> None:
        self.view = named(
            _Tiles(), "All Boolean functions", "Click one to make it the target. Scroll to zoom."
        )
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        super().__init__("Boolean functions", workspace, self.view, functions_job)
        self.add_button("fit-to-screen-outline", "Fit", self.view.fit)
        self.view.clicked.connect(self._choose)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)

    def _choose(self, point: QPointF) -> None:
        scene = self.workspace.scene
        for shelf in self.result.detail if self.result else ():
            if table := shelf.table_at((point.x(), point.y())):
                before = table_of(scene)
                table = replace(table, signed=bool(before and before.signed))
                self.workspace.edit(with_table(scene, table), self)
                self.raise_()  # A new number of inputs brings another tab to the front.
