"""The docks that show error against size, and the curse of dimensionality."""

from collections.abc import Sequence
from math import log
from typing import TypeVar

from explorer.document.dimensions import BellPoint
from explorer.document.scaling import ScalingPoint
from explorer.figures.marks import Point
from explorer.topics.approximation.dimensions import open_bell_point, with_bell_point
from explorer.topics.approximation.scaling import open_point, with_point_network
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.workspace import Workspace

P = TypeVar("P", ScalingPoint, BellPoint)
ORIGIN = object()
"""Of all edits by this topic, so that points that arrive after one join its undo step."""


def adopt(workspace: Workspace, point: ScalingPoint) -> None:
    workspace.edit(with_point_network(workspace.scene, point), ORIGIN, by="constructions")


def _neighbour(rows: Sequence[Sequence[P]], own: P | None, shift: Point) -> P:
    """Left and right go along a line; up and down, to the nearest size on another."""
    across, up = ((x > 0) - (x < 0) for x in shift)
    if not own or (index := next((k for k, row in enumerate(rows) if own in row), None)) is None:
        return rows[0][0]
    row = rows[(index - up) % len(rows)]
    nearest = min(range(len(row)), key=lambda k: abs(log(row[k].size / own.size)))
    return row[min(max(nearest + across, 0), len(row) - 1)]


class _NetworksPanel(FigurePanel):
    """A plot whose points are networks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setAccessibleDescription("Click a point, or press the arrow keys, to open its network")
        self.view.chosen.connect(self._open)
        self.view.nudge = self._move

    def _open(self, row: Point) -> None:
        raise NotImplementedError

    def _move(self, shift: Point) -> bool:
        raise NotImplementedError


class ScalingPanel(_NetworksPanel):
    id = "scaling"

    def _open(self, row: Point) -> None:
        # The figure may be older than the scene.
        shown = self.result and self.result.request.scene.training.scaling
        found = self.workspace.scene.training.scaling
        if shown and found and (point := shown.points[int(row[0])]) in found.points:
            adopt(self.workspace, point)

    def _move(self, shift: Point) -> bool:
        scene = self.workspace.scene
        if (found := scene.training.scaling) and found.points:
            adopt(self.workspace, _neighbour(list(found.rows.values()), open_point(scene), shift))
        return True


class DimensionsPanel(_NetworksPanel):
    id = "dimensions"

    def _open(self, row: Point) -> None:
        if shown := self.result and self.result.request.scene.training.dimensions:
            self._adopt(shown.points[int(row[0])])

    def _move(self, shift: Point) -> bool:
        if rows := self._rows():
            self._adopt(_neighbour(rows, open_bell_point(self.workspace.scene), shift))
        return True

    def _rows(self) -> list[list[BellPoint]]:
        """The points of each line that is drawn."""
        found = self.workspace.scene.training.dimensions
        return [*found.rows("towers").values(), *found.rows("barron").values()] if found else []

    def _adopt(self, point: BellPoint) -> None:
        self.workspace.edit(with_bell_point(self.workspace.scene, point), ORIGIN, by="constructions")


class CursePanel(DimensionsPanel):
    id = "curse"

    def _rows(self) -> list[list[BellPoint]]:
        training = self.workspace.scene.training
        if training.scaling or not (found := training.dimensions):  # It then shows counts, and no networks.
            return []
        return [list(row.values()) for row in (found.smallest("towers"), found.smallest("barron")) if row]
