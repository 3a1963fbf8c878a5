"""Kolmogorov networks in the window: the panels and the layouts of the menu's five stages."""

from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import WindowTopic
from explorer.ui.topics.kolmogorov.docks import (
    GridPanel,
    KoppenPanel,
    PatternPanel,
    SquaresPanel,
    StaircasesPanel,
)
from explorer.ui.topics.kolmogorov.lookup import CurvePanel, EntriesPanel, MapPanel
from explorer.ui.topics.kolmogorov.stages import Stages, stage_of

PANELS = (
    *(EntriesPanel, MapPanel, CurvePanel),
    *(StaircasesPanel, SquaresPanel, GridPanel, PatternPanel, KoppenPanel),
)
LAYOUTS = {
    "lookup": (
        Column(0.45, {"lookup-table": 0.45, "lookup-map": 0.55}),
        Column(0.55, {"lookup-g": 0.62, "network": 0.38}),
    ),
    "patterns": (
        Column(0, {"parameters": 1, "error": 0}),
        Column(0.58, {"staircases": 0.28, "squares": 0.44, "outer": 0.28}),
        Column(0.42, {"pattern": 0.48, "3d 2d network": 0.52}),
    ),
    "koppen": (Column(1, {"koppen": 1}),),
}
TOPIC = WindowTopic("&Kolmogorov networks", lambda host: Stages(host).commands, PANELS, LAYOUTS, stage_of)
