"""The window's panels, and where each goes. A new panel is one more line of PLACES."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from explorer.document.logic import has_two_classes, table_of
from explorer.document.scene import Scene
from explorer.ui.panels import code
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.panels.training.dock import TrainingPanel
from explorer.ui.panels.training.figures import LossPanel, SideBySidePanel
from explorer.ui.shell.spread import clear
from explorer.ui.shell.topic import (
    COLUMNS,
    EDGE,
    LEFT,
    MIDDLE,
    MIDDLE_SHARE,
    RIGHT,
    SOLID_SHARE,
    WIDTH,
    Arrangement,
    Place,
)
from explorer.ui.teaching import exercise, lessons
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.topics import cascade, kolmogorov
from explorer.ui.topics.approximation import scaling, within
from explorer.ui.topics.depth.folds import AnatomyPanel, FoldingPanel, SecondLayer3DPanel, SecondLayerPanel
from explorer.ui.topics.depth.shape_figures import FitsPanel, ScoresPanel, ShapeTablePanel, SurfacesPanel
from explorer.ui.topics.depth.shapes_dock import ShapeComparisonPanel
from explorer.ui.topics.logic.answer import AnswerPanel
from explorer.ui.topics.logic.function_gallery import FunctionsPanel
from explorer.ui.topics.logic.hidden import HiddenPanel
from explorer.ui.topics.logic.network import LogicPanel
from explorer.ui.topics.logic.table import TablePanel

LayoutName: TypeAlias = str
TOPICS = (
    kolmogorov.TOPIC,
    cascade.TOPIC,
    within.TOPIC,
    scaling.TOPIC,
    code.TOPIC,
    lessons.TOPIC,
    exercise.TOPIC,
)

PLACES: dict[type[Panel], tuple[Place, Place]] = {
    ParametersPanel: (Place(LEFT, 1), Place(LEFT, 1)),
    TrainingPanel: (Place(LEFT, 1, tab=True),) * 2,
    Plot3DPanel: (Place(MIDDLE, SOLID_SHARE), Place(RIGHT, 0.42)),
    Plot2DPanel: (Place(MIDDLE, 1 - SOLID_SHARE), Place(RIGHT, 0.36)),
    DiagramPanel: (Place(RIGHT, 1), Place(MIDDLE, 0.76)),
    HiddenPanel: (Place(RIGHT, 0.5), Place(RIGHT, 0.36, shown=False)),
    ErrorPanel: (Place(RIGHT), Place(RIGHT)),
    EquationsPanel: (Place(MIDDLE, shown=False), Place(MIDDLE, 0.24)),
    FunctionsPanel: (Place(MIDDLE, 0.6, shown=False), Place(MIDDLE, 0.6, shown=False)),
    LossPanel: (Place(MIDDLE, 0.3, shown=False),) * 2,
    SideBySidePanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    AnatomyPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    FoldingPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    SecondLayerPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    SecondLayer3DPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    FitsPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    SurfacesPanel: (Place(MIDDLE, 0.6, shown=False),) * 2,
    ShapeTablePanel: (Place(MIDDLE, 0.3, shown=False),) * 2,
    ScoresPanel: (Place(RIGHT, 0.5, shown=False),) * 2,
    LogicPanel: (Place(LEFT, 1, shown=False, tab=True),) * 2,
    ShapeComparisonPanel: (Place(LEFT, 1, shown=False, tab=True),) * 2,
    TablePanel: (Place(RIGHT, 0.5, shown=False),) * 2,
    AnswerPanel: (Place(RIGHT, 0.3, shown=False),) * 2,
    StepsPanel: (Place(EDGE, 1, shown=False), Place(EDGE, 1, shown=False)),
}
"""For exploring and for building. A column is filled from the top, in this order."""

LOGIC: dict[type[Panel], Place] = {
    LogicPanel: Place(LEFT, 1),
    ParametersPanel: Place(LEFT, tab=True),
    TrainingPanel: Place(LEFT, shown=False, tab=True),
    ShapeComparisonPanel: Place(LEFT, shown=False, tab=True),
    TablePanel: Place(MIDDLE, 0.6),
    AnswerPanel: Place(MIDDLE, 0.4),
    HiddenPanel: Place(MIDDLE, tab=True),
    DiagramPanel: Place(RIGHT, 0.46),
    ErrorPanel: Place(RIGHT, shown=False, tab=True),
    EquationsPanel: Place(RIGHT, shown=False, tab=True),
    StepsPanel: Place(EDGE, 1, shown=False),
    Plot2DPanel: Place(RIGHT, 0.54),
}
"""For threshold logic. Every other panel is a tab beside the 2-D plot."""
POINTS = {kind: place for kind, place in LOGIC.items() if place.column in (LEFT, EDGE)} | {
    TablePanel: Place(MIDDLE, shown=False),
    DiagramPanel: Place(MIDDLE, 0.65),
    ErrorPanel: Place(MIDDLE, shown=False, tab=True),
    EquationsPanel: Place(MIDDLE, shown=False, tab=True),
    AnswerPanel: Place(MIDDLE, 0.35),
    HiddenPanel: Place(RIGHT, 0.5),
    Plot2DPanel: Place(RIGHT, 0.5),
}
"""With no table to show, the network takes its place, and the hidden space stands above the plot."""
TRAIN: dict[type[Panel], Place] = {
    TrainingPanel: Place(LEFT, 1),
    ParametersPanel: Place(LEFT, tab=True),
    ErrorPanel: Place(LEFT),
    Plot2DPanel: Place(MIDDLE, 1),
    Plot3DPanel: Place(MIDDLE, tab=True),
    HiddenPanel: Place(MIDDLE, tab=True),
    SideBySidePanel: Place(MIDDLE, tab=True),
    DiagramPanel: Place(RIGHT, 0.6),
    LossPanel: Place(RIGHT, 0.4),
    StepsPanel: Place(EDGE, 1, shown=False),
}
"""For training. Every other panel is closed."""
DEPTH: dict[type[Panel], Place] = {
    ParametersPanel: Place(LEFT, 1),
    TrainingPanel: Place(LEFT, tab=True),
    ErrorPanel: Place(LEFT),
    Plot2DPanel: Place(MIDDLE, 1),
    Plot3DPanel: Place(RIGHT, 0.55),
    DiagramPanel: Place(RIGHT, 0.45),
    StepsPanel: Place(EDGE, 1, shown=False),
}
"""For depth against width. Every other panel is closed."""
_BESIDE = {kind: place for kind, place in DEPTH.items() if place.column in (LEFT, EDGE)}
EXAMPLES = "anatomy", "folds"
"""These layouts come and go with their documents."""
ANATOMY = _BESIDE | {
    AnatomyPanel: Place(MIDDLE, 1),
    DiagramPanel: Place(RIGHT, 0.5),
    Plot2DPanel: Place(RIGHT, 0.5),
    LossPanel: Place(RIGHT, tab=True),
}
FOLDS = _BESIDE | {
    FoldingPanel: Place(MIDDLE, 1),
    Plot2DPanel: Place(MIDDLE, tab=True),
    AnatomyPanel: Place(MIDDLE, tab=True),
    DiagramPanel: Place(MIDDLE, tab=True),
    LossPanel: Place(MIDDLE, tab=True),
    SecondLayerPanel: Place(RIGHT, 0.48),
    SecondLayer3DPanel: Place(RIGHT, 0.52),
}
_ASIDE = LossPanel, AnatomyPanel, FoldingPanel, SecondLayerPanel, SecondLayer3DPanel
"""Closed in the layouts for threshold logic."""
SHAPES: dict[type[Panel], Place] = {
    ShapeComparisonPanel: Place(LEFT, 1),
    ParametersPanel: Place(LEFT, tab=True),
    FitsPanel: Place(MIDDLE, 0.68),
    SurfacesPanel: Place(MIDDLE, tab=True),
    Plot2DPanel: Place(MIDDLE, tab=True),
    ShapeTablePanel: Place(MIDDLE, 0.32),
    ScoresPanel: Place(RIGHT, 1),
    DiagramPanel: Place(RIGHT, tab=True),
    StepsPanel: Place(EDGE, 1, shown=False),
}
"""For comparing shapes. Every other panel is closed."""
TOPICAL = {name: layout for topic in TOPICS for name, layout in topic.layouts.items()}
KINDS: list[Callable[..., Panel]] = [*PLACES, *(kind for topic in TOPICS for kind in topic.panels)]
_ARRANGEMENTS = TOPICAL | {
    "explore": Arrangement({kind: both[0] for kind, both in PLACES.items()}, MIDDLE_SHARE),
    "build": Arrangement({kind: both[1] for kind, both in PLACES.items()}, 0.62),
    "anatomy": Arrangement(ANATOMY, 0.66),
    "folds": Arrangement(FOLDS, 0.47),
    "table": Arrangement(LOGIC, 0.37),
    "points": Arrangement(POINTS, 0.45),
    "train": Arrangement(TRAIN, 0.6),
    "depth": Arrangement(DEPTH, 0.56),
    "shapes": Arrangement(SHAPES, 0.7),
}


def default_layout(scene: Scene) -> LayoutName:
    """The layout that suits a scene."""
    return "table" if table_of(scene) else "points" if has_two_classes(scene) else "explore"


def topical(scene: Scene) -> LayoutName | None:
    """The layout that a topic has for a scene."""
    topics = sorted(TOPICS, key=lambda topic: not topic.insists(scene))
    return next(filter(None, (topic.suited(scene) for topic in topics)), None)


def views_in(layout: LayoutName) -> tuple[str, ...]:
    """The figures that a layout has in front."""
    places = _ARRANGEMENTS[layout].places.items()
    fronts = (kind for kind, place in places if place.shown and not place.tab)
    return tuple(kind.shows for kind in fronts if issubclass(kind, ResultPanel) and kind.shows)


def arrange(window: QMainWindow, panels: Sequence[Panel], layout: LayoutName) -> None:
    """Controls on the left. The middle goes to the plots, to the network or to the truth table."""
    across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
    known, share = _ARRANGEMENTS[layout]
    panels = [panel for panel in panels if not panel.pinned]
    places = {panel: place for kind, place in known.items() for panel in panels if type(panel) is kind}
    for panel in (panel for panel in panels if panel not in places):
        shown = layout in ("table", "points") and type(panel) in PLACES and type(panel) not in _ASIDE
        if isinstance(panel, StepsPanel):
            places[panel] = Place(EDGE, 1, shown=False)
        else:
            places[panel] = Place(RIGHT, shown=shown, tab=True)
    clear(window, panels)
    columns = [[panel for panel in places if places[panel].column == column] for column in COLUMNS]
    fronts = [[panel for panel in column if not places[panel].tab] for column in columns]
    left, middle, right, edge = (column[0] for column in fronts)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, left)
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, middle)
    window.splitDockWidget(middle, right, across)
    window.splitDockWidget(right, edge, across)
    for column in fronts:
        for above, below in pairwise(column):
            window.splitDockWidget(above, below, down)
    for column in columns:
        for before, panel in pairwise(column):
            if places[panel].tab:
                panel.host = before.host or before
    for panel, place in places.items():
        panel.set_wanted(place.shown)
    for panel in chain(*fronts):
        panel.raise_()
    width, height = window.width() - WIDTH, window.height() - 60
    for column in fronts[MIDDLE:EDGE]:
        window.resizeDocks(column, [max(round(places[panel].share * height), 1) for panel in column], down)
    sides = [WIDTH, round(share * width), round((1 - share) * width)]
    window.resizeDocks([left, middle, right], sides, across)
