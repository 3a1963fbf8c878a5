"""Kolmogorov networks in the window: the docks and the layouts of the menu's four stages."""

from explorer.document.scene import Scene
from explorer.topics.kolmogorov import has_lookup, has_patterns
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.shell.topic import EDGE, LEFT, MIDDLE, RIGHT, Arrangement, Place, Topic
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.topics.kolmogorov.docks import (
    KoppenPanel,
    OuterPanel,
    PatternPanel,
    SquaresPanel,
    StaircasesPanel,
)
from explorer.ui.topics.kolmogorov.lookup import CurvePanel, EntriesPanel, MapPanel
from explorer.ui.topics.kolmogorov.stages import Stages

_STEPS: dict[type[Panel], Place] = {StepsPanel: Place(EDGE, 1, shown=False)}
LOOKUP = _STEPS | {
    ParametersPanel: Place(LEFT, 1, shown=False),
    EntriesPanel: Place(MIDDLE, 0.45),
    MapPanel: Place(MIDDLE, 0.55),
    CurvePanel: Place(RIGHT, 0.62),
    DiagramPanel: Place(RIGHT, 0.38),
}
PATTERNS = _STEPS | {
    ParametersPanel: Place(LEFT, 1),
    ErrorPanel: Place(LEFT),
    StaircasesPanel: Place(MIDDLE, 0.28),
    SquaresPanel: Place(MIDDLE, 0.44),
    OuterPanel: Place(MIDDLE, 0.28),
    PatternPanel: Place(RIGHT, 0.48),
    Plot3DPanel: Place(RIGHT, 0.52),
    Plot2DPanel: Place(RIGHT, tab=True),
    DiagramPanel: Place(RIGHT, tab=True),
}
KOPPEN = _STEPS | {
    ParametersPanel: Place(LEFT, 1, shown=False),
    KoppenPanel: Place(MIDDLE, 1),
    StaircasesPanel: Place(RIGHT, 1, shown=False),
}


def layout_for(scene: Scene) -> str | None:
    if has_patterns(scene):
        return "koppen" if scene.view.koppen else "patterns"
    return "lookup" if has_lookup(scene) else None


TOPIC = Topic(
    "&Kolmogorov",
    lambda window: Stages(window, layout_for).commands,
    (
        EntriesPanel,
        MapPanel,
        CurvePanel,
        StaircasesPanel,
        SquaresPanel,
        OuterPanel,
        PatternPanel,
        KoppenPanel,
    ),
    {
        "lookup": Arrangement(LOOKUP, 0.45),
        "patterns": Arrangement(PATTERNS, 0.58),
        "koppen": Arrangement(KOPPEN, 0.7),
    },
    layout_for,
)
