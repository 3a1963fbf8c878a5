"""Training's place in the window: its menu, and making room for what it shows."""

from typing import TYPE_CHECKING

from explorer.ui.panels.training.dock import TrainingPanel
from explorer.ui.panels.training.figures import LossPanel, SideBySidePanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.topics.depth.shape_figures import FitsPanel, ScoresPanel, ShapeTablePanel
from explorer.ui.topics.depth.shapes_dock import ShapeComparisonPanel

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


class Trainer:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.dock = dock = window.panel(TrainingPanel)
        self.loss, self.side_by_side = window.panel(LossPanel), window.panel(SideBySidePanel)
        self.commands: list[Entry] = [
            Command("&Train or pause", "Ctrl+R", dock.toggle, control="training"),
            Command("&Step", "Ctrl+.", dock.step, control="training"),
            Command("&Re-initialise", "Ctrl+Shift+R", dock.reinitialise, control="training"),
            Command("&Compare side by side", "", dock.compare, control="training"),
            Command("Compare s&hapes", "Ctrl+6", self.compare_shapes, control="search"),
        ]
        self.contest = window.panel(ShapeComparisonPanel)
        self.contest.filled.connect(self._show_contest)
        dock.started.connect(self._make_room)
        dock.compared.connect(self._show_comparison)

    def arrange(self) -> None:
        self._window.docks.arrange("train")
        self._show_plot()

    def compare_shapes(self) -> None:
        self._window.docks.arrange("shapes")
        self.contest.shapes.setFocus()

    def _show_contest(self, first: bool) -> None:
        """Docks that have had nothing to show so far need their places, or else their tabs raised."""
        window, table = self._window, self._window.panel(ShapeTablePanel)
        if not (table.result and table.wanted):
            window.docks.arrange("shapes")
        elif first:
            window.panel(FitsPanel).raise_()
            window.panel(ScoresPanel).raise_()

    def _show_plot(self) -> None:
        window = self._window
        surface = window.workspace.scene.function and window.plot3d.applies()
        (window.plot3d if surface else window.plot2d).raise_()

    def _make_room(self) -> None:
        """Panels that the user has arranged around the loss curve stay as they are."""
        if self.loss.isHidden():
            self.arrange()
        elif self.side_by_side.on_show:
            self._show_plot()
        self.dock.show()
        self.dock.raise_()

    def _show_comparison(self) -> None:
        self.side_by_side.set_wanted(True)
        self.side_by_side.raise_()
