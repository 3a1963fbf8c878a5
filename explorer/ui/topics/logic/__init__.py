"""Threshold logic in the window: its panels, their layouts and its commands."""

from explorer.document.building import lifted_rings
from explorer.document.logic import has_two_classes, new_table, table_of
from explorer.document.scene import Scene
from explorer.ui.commands import Command, Entry
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.logic.answer import AnswerPanel
from explorer.ui.topics.logic.function_gallery import FunctionsPanel
from explorer.ui.topics.logic.hidden import HiddenPanel
from explorer.ui.topics.logic.network import LogicPanel
from explorer.ui.topics.logic.table import TablePanel

PANELS = LogicPanel, TablePanel, AnswerPanel, HiddenPanel, FunctionsPanel
LAYOUTS = {
    "table": (
        Column(0, {"logic parameters": 1}),
        Column(0.37, {"table": 0.6, "proof hidden": 0.4}),
        Column(0.63, {"network": 0.46, "plots functions": 0.54}),
    ),
    "points": (
        Column(0, {"logic parameters": 1}),
        Column(0.45, {"network": 0.65, "proof": 0.35}),
        Column(0.55, {"hidden": 0.5, "plots functions": 0.5}),
    ),
}


def _suggest_layout(scene: Scene) -> str:
    """Points get these panels only with a threshold unit. Other networks keep the room for the plots."""
    network = scene.model.network
    stepped = network and network.groups[-1].activation.name == "step"
    return "table" if table_of(scene) else "points" if stepped and has_two_classes(scene) else ""


def _commands(host: TopicHost) -> list[Entry]:
    def arrange() -> None:
        host.arrange("table" if table_of(host.workspace.scene) else "points")

    return [
        Command("New truth ta&ble", "Ctrl+B", lambda: host.open_example(new_table())),
        Command("New rin&gs with lifted inputs", "", lambda: host.open_example(lifted_rings())),
        None,
        Command("&Logic layout", "Ctrl+3", arrange, lambda: has_two_classes(host.workspace.scene)),
    ]


TOPIC = WindowTopic("Threshold &logic", _commands, PANELS, LAYOUTS, _suggest_layout, priority=-1)
