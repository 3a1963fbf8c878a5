"""The docks that show a contest of shapes."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QWidget

from explorer.engine.contests import adopted
from explorer.engine.jobs import Result
from explorer.engine.views import VIEWS
from explorer.figures.tables import ROW
from explorer.ui.controls import named
from explorer.ui.drawing_view import DrawingView
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot_view import PlotView
from explorer.ui.space import SpaceView
from explorer.ui.workspace import Workspace


def adopt(workspace: Workspace, index: int) -> None:
    """Makes a shape's median network the scene's."""
    contest = workspace.scene.training.contest
    if contest and 0 <= index < len(contest.entrants) and (network := contest.entrants[index].network):
        workspace.edit(adopted(workspace.scene, network), by="training")


class _ContestView(ResultPanel):
    patience = 100

    def __init__(self, workspace: Workspace, body: QWidget) -> None:
        kind = VIEWS[self.shows]
        super().__init__(kind.title, workspace, named(body, kind.title), kind.job)

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        assert isinstance(self.body, PlotView | DrawingView)
        self.body.show_figure(result.value, result.request.theme)


class _Table(DrawingView):
    clicked = Signal(int)
    """A row."""

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 100)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._pressed).manhattanLength() < QApplication.startDragDistance():
            self.clicked.emit(int(self.to_pixels.inverted()[0].map(event.position()).y() // ROW) - 1)


class StandingsPanel(_ContestView):
    shows = "shapes-table"

    def __init__(self, workspace: Workspace) -> None:
        self.view = _Table()
        super().__init__(workspace, self.view)
        self.view.setToolTip("Click a row to make its median network the scene's")
        self.view.clicked.connect(lambda row: adopt(workspace, row))


class ScoresPanel(_ContestView):
    shows = "shapes-errors"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, PlotView())


class FitsPanel(_ContestView):
    shows = "shapes"

    def __init__(self, workspace: Workspace) -> None:
        self.view = PlotView()
        super().__init__(workspace, self.view)
        self.view.zoomed.connect(lambda window: workspace.look(live=window is not None, window=window))
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        scene = self.workspace.scene
        self.view.set_window(scene.window, tuple(scene.domain[k] for k in scene.axes))


class SurfacesPanel(_ContestView):
    shows = "shapes-3d"

    def __init__(self, workspace: Workspace) -> None:
        self.views: list[SpaceView] = []
        super().__init__(workspace, QWidget())
        self._grid = QGridLayout(self.body)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        workspace.changed.connect(self._follow)

    def show_result(self, result: Result) -> None:
        spaces = result.value.spaces
        # Each has a render thread, so they are made only when needed.
        while len(self.views) < len(spaces):
            view = named(SpaceView(), f"Shape {len(self.views) + 1} in 3-D")
            view.setMinimumSize(120, 100)
            view.camera_moved.connect(self._turn)
            self.views.append(view)
        self._follow()
        columns = result.value.columns(self.body.width(), self.body.height())
        for index, view in enumerate(self.views):
            self._grid.addWidget(view, *divmod(index, columns))
            view.setVisible(index < len(spaces))
        for view, space in zip(self.views, spaces, strict=False):
            view.show_figure(space, result.request.theme)

    def shutdown(self) -> None:
        for view in self.views:
            view.shutdown()

    def _turn(self, camera: object) -> None:
        self.workspace.look(redraw=False, camera=camera)
        self._follow()

    def _follow(self) -> None:
        for view in self.views:
            view.set_camera(self.workspace.scene.view.camera)
