""" "How many neurons do I need?" in the window: the command, the answer's dock and their layouts."""

from explorer.document.scene import Scene
from explorer.topics.approximation.within import is_within
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.shell.topic import EDGE, LEFT, MIDDLE, RIGHT, Arrangement, Place, Topic
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.topics.approximation.question import CountPanel, Question

_BOTH: dict[type[Panel], Place] = {
    StepsPanel: Place(EDGE, 1, shown=False),
    ParametersPanel: Place(LEFT, 1),
    CountPanel: Place(MIDDLE, 0.22),
}
LINE = _BOTH | {Plot2DPanel: Place(MIDDLE, 0.78), DiagramPanel: Place(RIGHT, 1), ErrorPanel: Place(RIGHT)}
PLANE = _BOTH | {
    Plot2DPanel: Place(MIDDLE, 0.78),
    Plot3DPanel: Place(RIGHT, 1),
    DiagramPanel: Place(RIGHT, tab=True),
    ErrorPanel: Place(RIGHT),
}


def layout_for(scene: Scene) -> str | None:
    return ("within" if len(scene.domain) == 1 else "within-2d") if is_within(scene) else None


TOPIC = Topic(
    "&Approximate",
    lambda window: Question(window, layout_for).commands,
    (CountPanel,),
    {"within": Arrangement(LINE, 0.72), "within-2d": Arrangement(PLANE, 0.58)},
    layout_for,
)
