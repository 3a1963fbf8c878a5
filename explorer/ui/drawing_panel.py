"""A dock that shows one of the engine's views that is a drawing, with no axes."""

from explorer.engine.jobs import Result
from explorer.engine.views import VIEWS
from explorer.ui.controls import named
from explorer.ui.drawing_view import DrawingView
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace


class DrawingPanel(ResultPanel):
    def __init__(self, workspace: Workspace, view: DrawingView | None = None) -> None:
        kind, self.view = VIEWS[self.shows], view or DrawingView()
        super().__init__(kind.title, workspace, named(self.view, kind.title), kind.job)

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)
