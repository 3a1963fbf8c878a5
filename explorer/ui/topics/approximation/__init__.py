"""Approximation in the window: "How many neurons do I need?", and error against size."""

from functools import partial

from explorer.document.scene import Scene
from explorer.topics.approximation.scaling import can_scale, open_point
from explorer.topics.approximation.within import is_within
from explorer.ui.commands import Command, Entry
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.approximation.question import CountPanel, ask_how_many
from explorer.ui.topics.approximation.scaling_dock import SizesPanel
from explorer.ui.topics.approximation.scaling_figures import ScalingPanel

LAYOUTS = {
    "within": (
        Column(0, {"parameters": 1}),
        Column(0.64, {"answer": 0.22, "2d": 0.78}),
        Column(0.36, {"3d network": 1, "error": 0}),
    ),
    "scaling": (
        Column(0, {"sizes parameters": 1}),
        Column(0.58, {"scaling": 1}),
        Column(0.42, {"2d 3d": 0.5, "curse": 0.5}),
    ),
}


def _suggest_layout(scene: Scene) -> str:
    if is_within(scene) and not open_point(scene):
        return "within"
    return "scaling" if scene.training.scaling else ""


def _commands(host: TopicHost) -> list[Entry]:
    workspace = host.workspace
    return [
        Command("How many &neurons do I need?", "", partial(ask_how_many, host), control="constructions"),
        Command(
            "Error against si&ze",
            "Ctrl+Shift+L",
            lambda: host.reveal(SizesPanel).start(),
            lambda: can_scale(workspace.scene),
            control="constructions",
        ),
        None,
        Command(
            "Sizes &layout",
            "",
            lambda: host.arrange("scaling"),
            lambda: bool(workspace.scene.training.scaling),
        ),
    ]


PANELS = CountPanel, SizesPanel, ScalingPanel
TOPIC = WindowTopic("&Approximation", _commands, PANELS, LAYOUTS, _suggest_layout, priority=1)
