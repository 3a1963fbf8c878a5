"""The docks that look inside a network: its anatomy, its folding, and the second layer's surfaces."""

from explorer.document.runs import runs
from explorer.engine.jobs import Result
from explorer.engine.views import VIEWS
from explorer.figures.marks import Handle, Point
from explorer.figures.papers import has_papers, shown
from explorer.ui.controls import named
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot_tools import Probing
from explorer.ui.plot_view import PlotView
from explorer.ui.space import SpaceView
from explorer.ui.workspace import Workspace


class _InsidePanel(ResultPanel):
    def __init__(self, workspace: Workspace) -> None:
        kind = VIEWS[self.shows]
        self.view = named(PlotView(), kind.title)
        super().__init__(kind.title, workspace, self.view, kind.job)
        self.view.grip = self._grip
        self.view.dragged.connect(lambda point: Probing(workspace).move(point[: len(workspace.scene.axes)]))
        self.view.dropped.connect(workspace.settle)

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        """Whether a drag in this plot moves the probe."""
        return True


class AnatomyPanel(_InsidePanel):
    shows = "anatomy"


class FoldingPanel(_InsidePanel):
    shows = "folding"

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        return plot == 0


class PapersPanel(_InsidePanel):
    shows = "surfaces"

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        """A press selects the map's unit."""
        if self.result and has_papers((subject := self.result.request.subject).network):
            self.workspace.look(selected=runs(shown(subject)[plot]), selected_links=())
        return False


class PaperPanel(ResultPanel):
    shows = "surface"

    def __init__(self, workspace: Workspace) -> None:
        kind = VIEWS[self.shows]
        self.view = named(SpaceView(), kind.title)
        super().__init__(kind.title, workspace, self.view, kind.job)
        self.view.camera_moved.connect(lambda camera: workspace.look(redraw=False, camera=camera))
        workspace.changed.connect(lambda: self.view.set_camera(workspace.scene.view.camera))

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)

    def shutdown(self) -> None:
        self.view.shutdown()
