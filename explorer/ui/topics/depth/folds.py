"""The docks that look inside a network: its anatomy, its folding, its halves and its second layer."""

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


class CompositionPanel(ProbedPanel):
    id = "composition"

    def _drag(self, plot: int, point: Point) -> None:
        """In the second network's plot, the probe goes to an input that the first takes to that point."""
        scene = self.workspace.scene
        if plot != 1:
            super()._drag(plot, point)
        elif self.result and (folded := self.result.detail) and folded.inputs.shape[1] == len(scene.axes):
            super()._drag(plot, folded.source(point, scene.on_slice(scene.view.probe)))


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
