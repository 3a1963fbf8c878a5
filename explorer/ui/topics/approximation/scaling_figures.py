"""The docks that show error against size, and the curse of dimensionality."""

from math import log

from explorer.document.scaling import ScalingPoint
from explorer.figures.marks import Point
from explorer.topics.approximation.scaling import open_point, with_point_network
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.workspace import Workspace

ORIGIN = object()
"""Of all edits by this topic, so that points that arrive after one join its undo step."""


def adopt(workspace: Workspace, point: ScalingPoint) -> None:
    workspace.edit(with_point_network(workspace.scene, point), ORIGIN, by="constructions")


class ScalingPanel(FigurePanel):
    id = "scaling"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setAccessibleDescription("Click a point, or press the arrow keys, to open its network")
        self.view.chosen.connect(self._open)
        self.view.nudge = self._move

    def _open(self, row: Point) -> None:
        # The figure may be older than the scene.
        shown = self.result and self.result.request.scene.training.scaling
        found = self.workspace.scene.training.scaling
        if shown and found and (point := shown.points[int(row[0])]) in found.points:
            adopt(self.workspace, point)

    def _move(self, shift: Point) -> bool:
        """Left and right go along a family; up and down, to the nearest size in another."""
        found, own = self.workspace.scene.training.scaling, open_point(self.workspace.scene)
        if not found or not found.points:
            return True
        rows, (across, up) = list(found.rows.values()), ((x > 0) - (x < 0) for x in shift)
        point = rows[0][0]
        if own:
            row = rows[(list(found.rows).index(own.family) - up) % len(rows)]
            nearest = min(range(len(row)), key=lambda k: abs(log(row[k].size / own.size)))
            point = row[min(max(nearest + across, 0), len(row) - 1)]
        adopt(self.workspace, point)
        return True
