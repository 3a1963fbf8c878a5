"""The window's panels, and where each goes. A new panel is one more line of PLACES."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.functions import FunctionsPanel
from explorer.ui.panels.hidden import HiddenPanel
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import FlatPanel, SolidPanel
from explorer.ui.talk.dock import StepsPanel
from explorer.ui.workspace import Workspace

COLUMNS = LEFT, MIDDLE, RIGHT, EDGE = range(4)
CONTROLS = 290
"""The width of the left column."""


class Place(NamedTuple):
    column: int
    share: float = 0
    """Of the column's height. With none, a panel gets the least that it needs."""
    shown: bool = True


PLACES: dict[Callable[[Workspace], Panel], tuple[Place, Place]] = {
    ParametersPanel: (Place(LEFT, 1), Place(LEFT, 1)),
    SolidPanel: (Place(MIDDLE, 0.64), Place(RIGHT, 0.42)),
    FlatPanel: (Place(MIDDLE, 0.36), Place(RIGHT, 0.36)),
    DiagramPanel: (Place(RIGHT, 1), Place(MIDDLE, 0.76)),
    HiddenPanel: (Place(RIGHT, 0.5), Place(RIGHT, 0.36, shown=False)),
    ErrorPanel: (Place(RIGHT), Place(RIGHT)),
    EquationsPanel: (Place(MIDDLE, shown=False), Place(MIDDLE, 0.24)),
    FunctionsPanel: (Place(MIDDLE, 0.6, shown=False), Place(MIDDLE, 0.6, shown=False)),
    StepsPanel: (Place(EDGE, 1, shown=False), Place(EDGE, 1, shown=False)),
}
"""For exploring and for building. A column is filled from the top, in this order."""


def arrange(window: QMainWindow, panels: Sequence[Panel], building: bool) -> None:
    """Controls on the left. The middle goes to the plots, or for building to the network."""
    across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
    places = {panel: both[building] for panel, both in zip(panels, PLACES.values(), strict=True)}
    for panel in panels:
        window.removeDockWidget(panel)
        panel.setFloating(False)
    columns = [[panel for panel in panels if places[panel].column == column] for column in COLUMNS]
    left, middle, right, edge = (column[0] for column in columns)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, left)
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, middle)
    window.splitDockWidget(middle, right, across)
    window.splitDockWidget(right, edge, across)
    for column in columns:
        for above, below in pairwise(column):
            window.splitDockWidget(above, below, down)
    for panel in panels:
        panel.setVisible(places[panel].shown)
    width, height, share = window.width() - CONTROLS, window.height() - 60, 0.62 if building else 0.66
    for column in columns[MIDDLE:EDGE]:
        window.resizeDocks(column, [max(round(places[panel].share * height), 1) for panel in column], down)
    sides = [CONTROLS, round(share * width), round((1 - share) * width)]
    window.resizeDocks([left, middle, right], sides, across)
