"""The docks that show a cascade's views."""

from explorer.engine.cascade import VIEWS
from explorer.engine.jobs import Result
from explorer.ui.controls import named
from explorer.ui.drawing_view import DrawingView
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace


class CandidatesPanel(FigurePanel):
    shows = "candidates"


class ResidualPanel(FigurePanel):
    shows = "residual"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setMinimumHeight(210)  # Under the controls, it gets no more than it asks for.


class RacePanel(FigurePanel):
    shows = "race"
    patience = 5000


class UnitsPanel(ResultPanel):
    shows = "units"
    patience = 200

    def __init__(self, workspace: Workspace) -> None:
        kind, self.view = VIEWS[self.shows], DrawingView()
        super().__init__(kind.title, workspace, named(self.view, kind.title), kind.job)

    def applies(self) -> bool:
        return VIEWS[self.shows].applies(self.workspace.scene)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)
