"""What a topic, such as Kolmogorov networks, brings to the window: panels, layouts and commands."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from explorer.document.scene import Scene
from explorer.ui.panels.panel import Panel
from explorer.ui.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.shell.commands import Entry
    from explorer.ui.shell.window import MainWindow

COLUMNS = LEFT, MIDDLE, RIGHT, EDGE = range(4)
WIDTH = 290
"""Of the left column, which holds the controls."""
MIDDLE_SHARE, SOLID_SHARE = 0.66, 0.64
"""In the first layout: the plots' share of the remaining width, and the 3-D plot's of the height."""
BESIDE_GALLERY = 0.27
"""The share of the window's width that the gallery leaves to the plots."""


class Place(NamedTuple):
    column: int
    share: float = 0
    """Of the column's height. With none, a panel gets the least that it needs."""
    shown: bool = True
    tab: bool = False
    """Whether it shares the place of the panel before it."""


class Arrangement(NamedTuple):
    places: Mapping[type[Panel], Place]
    """A column is filled from the top, in this order. Every other panel is closed."""
    middle: float
    """The middle column's share of the width beside the controls."""


@dataclass(frozen=True)
class Topic:
    menu: str = ""
    """The title of the menu that its commands join."""
    commands: Callable[["MainWindow"], list["Entry"]] = lambda _: []
    """Called once, when all panels exist."""
    panels: Sequence[Callable[[Workspace], Panel]] = ()
    """They are closed in all layouts but its own."""
    layouts: Mapping[str, Arrangement] = field(default_factory=dict)
    suited: Callable[[Scene], str | None] = lambda _: None
    """Its layout for a scene, if any. The window takes it up when that changes, or a document opens."""
    insists: Callable[[Scene], bool] = lambda _: False
    """Whether that layout goes before those of the other topics."""
