"""The docks of the loss curve and of the comparison."""

from explorer.engine.comparisons import loss_job
from explorer.engine.jobs import Result
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.view import PlotView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.workspace import Workspace


class LossPanel(ResultPanel):
    shows = "loss"
    throttle_ms = 100

    def __init__(self, workspace: Workspace) -> None:
        self.view = name_widget(PlotView(), "Loss curve")
        super().__init__("Loss", workspace, self.view, loss_job)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)


class SideBySidePanel(FigurePanel):
    shows = "comparison"
    throttle_ms = 5000
