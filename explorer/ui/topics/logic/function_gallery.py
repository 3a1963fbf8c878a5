"""The dock of all Boolean functions of two and three inputs. A click makes one the target."""

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen

from explorer.document.logic import table_of, with_table
from explorer.engine.jobs import Result
from explorer.topics.logic.functions import GAP
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.keys import ARROWS
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import Workspace


class _FunctionsView(DrawingView):
    def __init__(self) -> None:
        super().__init__()
        self.corners = np.empty((0, 2))
        """Each tile's top left."""
        self.cells = np.empty(0)
        """Each tile's side, with its gap."""
        self.current = 0
        """The tile that the keys are on."""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not len(self.corners):
            event.ignore()
        elif event.key() in ARROWS:
            across, down = ARROWS[event.key()]
            x, y = (self.corners - self.corners[self.current]).T
            if across:
                self.current = min(max(self.current + across, 0), len(x) - 1)
            elif (ahead := y * down > 0).any():
                self.current = int(np.where(ahead, np.hypot(x, y), np.inf).argmin())
            self.fit()
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clicked.emit(QPointF(*self.corners[self.current] + self.cells[self.current] / 2))
            self.setFocus()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and len(self.corners):
            x, y = self.corners[self.current] - GAP
            side = self.cells[self.current] + GAP
            tile = QRectF(x, y, side, side)
            with QPainter(self) as painter:
                painter.setPen(QPen(colour(self.theme.ink), 2))
                painter.drawRect(self.to_pixels.mapRect(tile))

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 280)


class FunctionsPanel(ResultPanel):
    id = "functions"

    def __init__(self, workspace: Workspace) -> None:
        self.view = name_widget(
            _FunctionsView(),
            "All Boolean functions",
            "Click one, or use the arrow keys and Enter. Scroll to zoom.",
        )
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        super().__init__(workspace, self.view)
        self.add_button("fit-to-screen-outline", "Fit", self.view.fit)
        self.view.clicked.connect(self._choose)

    def show_result(self, result: Result) -> None:
        self.view.corners = np.vstack([shelf.corners for shelf in result.detail])
        self.view.cells = np.concatenate([np.full(len(shelf.corners), shelf.cell) for shelf in result.detail])
        self.view.show_figure(result.value, result.request.theme)

    def _choose(self, point: QPointF) -> None:
        scene = self.workspace.scene
        for shelf in self.result.detail if self.result else ():
            if table := shelf.table_at((point.x(), point.y())):
                before = table_of(scene)
                table = replace(table, signed=bool(before and before.signed))
                self.workspace.edit(with_table(scene, table), self)
                self.reveal()  # A new number of inputs brings another tab to the front.
