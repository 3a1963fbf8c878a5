"""The dock of the network's diagram."""

from explorer.engine.diagrams import diagram_job
from explorer.engine.jobs import Result
from explorer.ui.controls import named
from explorer.ui.drawing_view import DrawingView
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace


class DiagramPanel(ResultPanel):
    patience = 200

    def __init__(self, workspace: Workspace) -> None:
        self.view = named(DrawingView(), "Network diagram")
        super().__init__("Network", workspace, self.view, diagram_job)
        self.add_button("fit-to-screen-outline", "Fit the diagram", self.view.fit)

    def show_result(self, result: Result) -> None:
        self.view.show_figure(result.value, result.request.theme)
