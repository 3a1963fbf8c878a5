"""Panels that show one of the topics' views, named by their `id`."""

from PySide6.QtWidgets import QToolButton, QWidget

from explorer.engine.jobs import Result
from explorer.figures.marks import Drawing, Handle, Plots, Point, Space
from explorer.topics.registry import VIEWS
from explorer.ui.commands import Command, Entry
from explorer.ui.panels.annotations import FigureView
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.tools import ProbeDrag
from explorer.ui.plot2d.view import PlotView
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import Workspace

WIDGETS: dict[type, type[FigureView]] = {Plots: PlotView, Space: SpaceView, Drawing: DrawingView}


class ViewPanel(ResultPanel):
    """Only shows a view. Unless it is given a widget, it makes the one that its figure needs."""

    def __init__(self, workspace: Workspace, view: FigureView | None = None, id: str = "") -> None:
        self.id = id or self.id
        self.figure_view = view and name_widget(view, VIEWS[self.id].title)
        super().__init__(workspace, view or QWidget())
        if view:
            self.annotate(view, button=self.id in ("2d", "3d"))

    def show_result(self, result: Result) -> None:
        if not self.figure_view:
            self.figure_view = name_widget(WIDGETS[type(result.value)](), self.title)
            stack(self.body, self.figure_view)
            self.annotate(self.figure_view)
            if isinstance(self.figure_view, SpaceView):
                share_camera(self.workspace, self.figure_view)
        self.figure_view.show_figure(result.value, result.request.theme)

    def menu_entries(self) -> list[Entry]:
        """What a right click offers: all that the header's buttons do, by name."""

        def entry(button: QToolButton) -> Command:
            name = button.accessibleName().removesuffix(f": {self.title}")
            return Command(
                name, "", button.click, button.isEnabled, button.isChecked if button.isCheckable() else None
            )

        buttons = sorted((button for button in self._icons if button.isVisible()), key=QWidget.x)
        named = [entry(button) for button in buttons if button is not self._annotate_button]
        return [*named, None, *self.figure_entries()]

    def shutdown(self) -> None:
        if isinstance(self.figure_view, SpaceView):
            self.figure_view.shutdown()


class FigurePanel(ViewPanel):
    def __init__(self, workspace: Workspace) -> None:
        self.view = PlotView()
        super().__init__(workspace, self.view)


class ProbedPanel(FigurePanel):
    """A plot in which a drag or the arrow keys move the probe."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.grip, self.view.nudge = self._grip, self._nudge
        self.view.dragged.connect(self._drag)
        self.view.dropped.connect(workspace.end_gesture)

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        """Whether a drag in this plot moves the probe."""
        return True

    def _drag(self, plot: int, point: Point) -> None:
        ProbeDrag(self.workspace).move(point[: len(self.workspace.scene.axes)])

    def _nudge(self, shifts: Point) -> bool:
        return ProbeDrag(self.workspace).nudge(shifts)


class SpacePanel(ViewPanel):
    """A 3-D view, under the scene's one camera."""

    def __init__(self, workspace: Workspace) -> None:
        self.view = SpaceView()
        super().__init__(workspace, self.view)
        share_camera(workspace, self.view)


def share_camera(workspace: Workspace, view: SpaceView) -> None:
    """Keeps a 3-D view under the scene's one camera, and lets it turn that."""
    view.camera_moved.connect(lambda camera: workspace.set_view(redraw=False, camera=camera))
    for signal in workspace.changed, workspace.turned:
        signal.connect(lambda: view.set_camera(workspace.scene.view.camera))
    view.set_camera(workspace.scene.view.camera)
