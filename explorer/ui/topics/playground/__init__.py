"""The playground in the window: its two panels, its layout and its command."""

from explorer.document.points import is_playground
from explorer.topics.playground import new_playground
from explorer.ui.commands import Command, Entry
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.playground.dock import PlaygroundPanel
from explorer.ui.topics.playground.shape import ShapePanel

LAYOUTS = {
    "playground": (
        Column(0, {"playground training parameters": 1}),
        Column(0.53, {"shape": 0, "network equations": 1}),
        Column(0.47, {"2d 3d": 0.7, "loss": 0.3}),
    )
}


def open_playground(host: TopicHost) -> None:
    host.open_example(new_playground(), "playground")


def _commands(host: TopicHost) -> list[Entry]:
    def has_playground() -> bool:
        return is_playground(host.workspace.scene)

    return [
        Command("&New playground", "", lambda: open_playground(host)),
        Command("Playground &layout", "", lambda: host.arrange("playground"), has_playground),
    ]


TOPIC = WindowTopic(
    "&Playground",
    _commands,
    (PlaygroundPanel, ShapePanel),
    LAYOUTS,
    lambda scene: "playground" if is_playground(scene) else "",
    priority=-2,
)
