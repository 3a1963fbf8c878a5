"""Error against size in the window: its docks, their layout, and its commands."""

from typing import TYPE_CHECKING

from explorer.topics.approximation.scaling import can_scale, open_point
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.topic import LEFT, MIDDLE, RIGHT, Arrangement, Place, Topic
from explorer.ui.topics.approximation.scaling_dock import SizesPanel
from explorer.ui.topics.approximation.scaling_figures import CursePanel, ScalingPanel

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

PLACES: dict[type[Panel], Place] = {
    SizesPanel: Place(LEFT, 1),
    ParametersPanel: Place(LEFT, tab=True),
    ScalingPanel: Place(MIDDLE, 1),
    Plot2DPanel: Place(RIGHT, 0.5),
    Plot3DPanel: Place(RIGHT, tab=True),
    CursePanel: Place(RIGHT, 0.5),
}


def _commands(window: "MainWindow") -> list[Entry]:
    workspace, dock, plot = window.workspace, window.panel(SizesPanel), window.panel(ScalingPanel)

    def make_room() -> None:
        """Panels that the user has arranged around the plot stay as they are."""
        if not plot.wanted:
            window.docks.arrange("scaling")
        plot.view.setFocus()

    def explain() -> None:
        if not dock.isVisible():
            window.docks.arrange("scaling")

    dock.failed.connect(explain)
    dock.filled.connect(make_room)
    return [
        Command(
            "Error against si&ze",
            "Ctrl+Shift+L",
            dock.start,
            lambda: can_scale(workspace.scene),
            control="constructions",
        ),
        Command(
            "Sizes la&yout",
            "",
            lambda: window.docks.arrange("scaling"),
            lambda: workspace.scene.training.scaling is not None,
        ),
    ]


TOPIC = Topic(
    "&Approximate",
    _commands,
    (SizesPanel, ScalingPanel, CursePanel),
    {"scaling": Arrangement(PLACES, 0.58)},
    lambda scene: "scaling" if scene.training.scaling else None,
    lambda scene: open_point(scene) is not None,
)
