"""The dock of the network's formula."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QHideEvent, QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QWidget

from explorer.engine.jobs import Request, Result
from explorer.figures.marks import Drawing, Image
from explorer.figures.text.equations import EquationForm
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.painting import colour, paint
from explorer.ui.workspace import Workspace

FORMS: tuple[EquationForm, ...] = ("numbers", "rounded", "symbols")


class _EquationsView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.drawing = Drawing((), (0, 1), (0, 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        top, bottom = event.rect().top(), event.rect().bottom() + 1
        marks = [
            m for m in self.drawing.marks if not isinstance(m, Image) or (top < m.y[1] and m.y[0] < bottom)
        ]
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colour(self._workspace.theme.paper))
            paint(painter, marks, QTransform())


class EquationsPanel(ResultPanel):
    id = "equations"

    def __init__(self, workspace: Workspace) -> None:
        self.page = name_widget(_EquationsView(workspace), "The network's equations")
        self._scroller = scroller = name_widget(QScrollArea(widgetResizable=True), "Equations")
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setMinimumSize(QSize(200, 130))
        scroller.setWidget(self.page)
        self._form = name_widget(QComboBox(), "Form of the equations")
        self._form.addItems([form.capitalize() for form in FORMS])
        self._form.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._typesetting = False
        super().__init__(workspace, scroller)
        self.add_button("code-braces", "Copy as LaTeX", self.copy_latex)
        self._header.insertWidget(3, self._form)
        self._form.activated.connect(lambda index: workspace.set_view(equations=FORMS[index]))
        workspace.changed.connect(
            lambda: self._form.setCurrentIndex(FORMS.index(workspace.scene.view.equations))
        )

    def request(self) -> Request:
        """With room for a scroll bar."""
        request = super().request()
        width = request.size[0] - self._scroller.verticalScrollBar().sizeHint().width()
        return replace(request, size=(width, request.size[1]))

    def refresh(self) -> None:
        # Typesetting takes many frames, so it would never end if each frame of a run began it again.
        if not (self.workspace.live and self._typesetting):
            super().refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._typesetting = False

    def show_result(self, result: Result) -> None:
        self._typesetting = result.preview
        self.badge.setText("typesetting…" if result.preview else "")
        if drawing := result.value:
            self.page.drawing = drawing
            self.page.setMinimumSize(int(drawing.x[1]), int(drawing.y[1]))
            self.page.update()

    def picture(self) -> QImage:
        return self.page.grab().toImage()

    def copy_latex(self) -> None:
        if self.result:
            QGuiApplication.clipboard().setText(self.result.detail.latex)
            self.badge.setText("copied")
