"""Docks that show one of the engine's views, named by `shows`."""

from collections.abc import Callable

from explorer.engine.jobs import Result
from explorer.figures.marks import Handle, Point
from explorer.topics.registry import VIEWS
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.tools import ProbeDrag
from explorer.ui.plot2d.view import PlotView
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.workspace import Workspace


class _ViewPanel(ResultPanel):
    def __init__(self, workspace: Workspace, view: PlotView | SpaceView | DrawingView) -> None:
        kind = VIEWS[self.shows]
        super().__init__(kind.title, workspace, name_widget(view, kind.title), kind.job)
        self._show: Callable[..., None] = view.show_figure

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        self._show(result.value, result.request.theme)


class FigurePanel(_ViewPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.view = PlotView()
        super().__init__(workspace, self.view)


class DrawingPanel(_ViewPanel):
    """With no axes."""

    def __init__(self, workspace: Workspace, view: DrawingView | None = None) -> None:
        self.view = view or DrawingView()
        super().__init__(workspace, self.view)


class ProbedPanel(FigurePanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.grip, self.view.nudge = self._grip, self._nudge
        self.view.dragged.connect(lambda point: ProbeDrag(workspace).move(point[: len(workspace.scene.axes)]))
        self.view.dropped.connect(workspace.end_gesture)

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        """Whether a drag in this plot moves the probe."""
        return True

    def _nudge(self, shifts: Point) -> bool:
        return ProbeDrag(self.workspace).nudge(shifts)


class SpacePanel(_ViewPanel):
    """A 3-D view, under the scene's one camera."""

    def __init__(self, workspace: Workspace) -> None:
        self.view = SpaceView()
        super().__init__(workspace, self.view)
        self.view.camera_moved.connect(lambda camera: workspace.set_view(redraw=False, camera=camera))
        workspace.changed.connect(lambda: self.view.set_camera(workspace.scene.view.camera))

    def shutdown(self) -> None:
        self.view.shutdown()
