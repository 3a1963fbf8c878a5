"""The docks that show a cascade's views."""

from explorer.ui.panels.figure import DrawingPanel, FigurePanel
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
    throttle_ms = 5000


class UnitsPanel(DrawingPanel):
    shows = "units"
    throttle_ms = 200
