"""The docks that look inside a network: its anatomy, its folding, and the second layer's surfaces."""

from explorer.document.id_runs import runs
from explorer.figures.marks import Handle, Point
from explorer.topics.depth.second_layer import has_second_layer, shown_units
from explorer.ui.panels.figure import ProbedPanel, SpacePanel


class AnatomyPanel(ProbedPanel):
    id = "anatomy"


class FoldingPanel(ProbedPanel):
    id = "folding"

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        return plot == 0


class SecondLayerPanel(ProbedPanel):
    id = "surfaces"

    def _grip(self, plot: int, point: Point, handle: Handle | None) -> bool:
        """A press selects the map's unit."""
        if self.result and has_second_layer((context := self.result.request.context).network):
            self.workspace.set_view(selected=runs(shown_units(context)[plot]), selected_links=())
        return False

    def _nudge(self, shifts: Point) -> bool:
        """The arrow keys go from unit to unit."""
        if self.result and has_second_layer((context := self.result.request.context).network):
            units, chosen = [runs(unit) for unit in shown_units(context)], self.workspace.scene.view.selected
            index = units.index(chosen) + (1 if shifts[0] > shifts[1] else -1) if chosen in units else 0
            self.workspace.set_view(selected=units[index % len(units)], selected_links=())
        return True


class SecondLayer3DPanel(SpacePanel):
    id = "surface"
