"""Cascade-correlation in the window: its docks, their two layouts, and its menu."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from explorer.document.logic import named_preset
from explorer.document.scene import Scene
from explorer.targets.sets import published_spirals
from explorer.topics.cascade import has_growth
from explorer.topics.cascade.growth import example
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.topic import LEFT, MIDDLE, RIGHT, Arrangement, Place, Topic
from explorer.ui.topics.cascade.dock import CascadePanel
from explorer.ui.topics.cascade.figures import CandidatesPanel, RacePanel, ResidualPanel, UnitsPanel

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

_CONTROLS: dict[type[Panel], Place] = {CascadePanel: Place(LEFT, 1), ParametersPanel: Place(LEFT, tab=True)}
GROWTH = _CONTROLS | {
    ResidualPanel: Place(LEFT),
    Plot2DPanel: Place(MIDDLE, 0.68),
    CandidatesPanel: Place(MIDDLE, 0.32),
    DiagramPanel: Place(RIGHT, 0.68),
    UnitsPanel: Place(RIGHT, 0.32),
}
RACE = _CONTROLS | {
    RacePanel: Place(MIDDLE, 1),
    Plot2DPanel: Place(MIDDLE, tab=True),
    DiagramPanel: Place(RIGHT, 1, shown=False),
}
BITS = range(2, 11)


def _layout_for(scene: Scene) -> str | None:
    if scene.training.race:
        return "race"
    return "cascade" if has_growth(scene) else None


def _commands(window: "MainWindow") -> list[Entry]:
    dock = window.panel(CascadePanel)

    def make_room() -> None:
        """Panels that the user has arranged around the candidates stay as they are."""
        if dock.isHidden() or not window.panel(CandidatesPanel).wanted:
            window.docks.arrange("cascade")
        dock.raise_()

    def open_parity(bits: int) -> None:
        window.files.take_example(example(named_preset("parity", bits), "parity"))

    dock.started.connect(make_room)
    dock.compared.connect(lambda: window.docks.arrange("race"))
    parity = QMenu("N-bit &parity", window)
    for bits in BITS:
        parity.addAction(f"{bits} bits", partial(open_parity, bits))
    return [
        Command(
            "&Two spirals", "", lambda: window.files.take_example(example(published_spirals(), "spirals"))
        ),
        parity,
        None,
        Command("&Grow or pause", "Ctrl+J", dock.toggle, control="search"),
        Command("&Step a phase", "", dock.step, control="search"),
        Command("&Reset", "", dock.reset, control="search"),
        Command("Race &backpropagation", "", dock.race, control="search"),
        None,
        Command("Cascade &layout", "", lambda: window.docks.arrange("cascade")),
        Command(
            "R&ace layout",
            "",
            lambda: window.docks.arrange("race"),
            lambda: window.workspace.scene.training.race is not None,
        ),
    ]


TOPIC = Topic(
    "&Cascade",
    _commands,
    (CascadePanel, CandidatesPanel, ResidualPanel, UnitsPanel, RacePanel),
    {"cascade": Arrangement(GROWTH, 0.46), "race": Arrangement(RACE, 0.99)},
    _layout_for,
)
