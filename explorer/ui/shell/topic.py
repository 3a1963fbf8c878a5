"""What a topic, such as Kolmogorov networks, brings to the window, and the little that it sees of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.ui.commands import Entry
from explorer.ui.panels.panel import Panel
from explorer.ui.shell.layout import Layout
from explorer.ui.workspace import Workspace

P = TypeVar("P", bound=Panel)


class TopicHost(Protocol):
    """The window, as a topic's commands see it."""

    workspace: Workspace

    def panel(self, kind: type[P]) -> P:
        """The window's panel of this class, whether or not it is on show."""

    def reveal(self, kind: type[P]) -> P:
        """The same, brought to the front."""

    def arrange(self, name: str) -> None:
        """Takes up a ready layout."""

    def open_example(self, example: Document, layout: str = "") -> None:
        """Opens a document once unsaved work is safe. A talk that is being made takes its scene instead."""

    def show_status(self, news: str) -> None: ...

    def show_error(self, text: str) -> None: ...


@dataclass(frozen=True)
class WindowTopic:
    menu: str
    """The title of its part of the Topics menu."""
    commands: Callable[[TopicHost], Sequence[Entry]]
    panels: Sequence[type[Panel]] = ()
    """Its panels that do more than show a figure. Each of its other views gets a plain one."""
    layouts: Mapping[str, Layout] = field(default_factory=dict)
    suggest_layout: Callable[[Scene], str] = lambda _: ""
    """Its layout for a scene that is one of its own, and otherwise ""."""
    priority: int = 0
    """Of several topics that claim a scene, the highest has its way."""
