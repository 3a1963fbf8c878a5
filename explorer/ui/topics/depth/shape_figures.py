"""The docks that show a comparison of shapes."""

from PySide6.QtWidgets import QGridLayout, QWidget

from explorer.engine.jobs import Result
from explorer.figures.text.tables import ROW
from explorer.topics.depth.shape_comparison import with_adopted_network
from explorer.topics.registry import VIEWS
from explorer.ui.panels.figure import FigurePanel, ViewPanel, share_camera
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace


def adopt(workspace: Workspace, index: int) -> None:
    """Makes a shape's median network the scene's."""
    contest = workspace.scene.training.contest
    if contest and 0 <= index < len(contest.entrants) and (network := contest.entrants[index].network):
        workspace.edit(with_adopted_network(workspace.scene, network), by="training")


class ShapeTablePanel(ViewPanel):
    id = "shapes-table"

    def __init__(self, workspace: Workspace) -> None:
        self.view = DrawingView()
        super().__init__(workspace, self.view)
        self.view.setMinimumSize(200, 100)
        self.view.setToolTip("Click a row to make its median network the scene's")
        self.view.clicked.connect(lambda point: adopt(workspace, int(point.y() // ROW) - 1))


class FitsPanel(FigurePanel):
    id = "shapes"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.zoomed.connect(lambda window: workspace.set_view(live=window is not None, window=window))
        WhileShown(workspace, self, self._follow)

    def _follow(self) -> None:
        scene = self.workspace.scene
        self.view.set_window(scene.window, scene.extent)


class SurfacesPanel(ResultPanel):
    id = "shapes-3d"

    def __init__(self, workspace: Workspace) -> None:
        self.views: list[SpaceView] = []
        super().__init__(workspace, name_widget(QWidget(), VIEWS[self.id].title))
        self._grid = QGridLayout(self.body)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)

    def show_result(self, result: Result) -> None:
        spaces = result.value.spaces
        # Each has a render thread, so they are made only when needed.
        while len(self.views) < len(spaces):
            view = name_widget(SpaceView(), f"Shape {len(self.views) + 1} in 3-D")
            view.setMinimumSize(120, 100)
            share_camera(self.workspace, view)
            for other in self.views:  # The workspace does not announce a turn of the camera.
                view.camera_moved.connect(other.set_camera)
                other.camera_moved.connect(view.set_camera)
            self.views.append(view)
        columns = result.value.columns(self.body.width(), self.body.height())
        for index, view in enumerate(self.views):
            self._grid.addWidget(view, *divmod(index, columns))
            view.setVisible(index < len(spaces))
        for view, space in zip(self.views, spaces, strict=False):
            view.show_figure(space, result.request.theme)

    def shutdown(self) -> None:
        for view in self.views:
            view.shutdown()
