"""A layout made for the moment: a few figures, large, with the controls that they need."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QMainWindow

from explorer.document.scene import Scene
from explorer.topics.registry import VIEWS, main_view
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.shell.topic import WIDTH

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

CONTROLS = ("Parameters", "Training", "Logic", "Cascade", "Compare shapes", "Sizes", "Error")
"""The titles of the docks that go in the left column."""
STEPS = 230
"""The width of the Steps dock."""
STRIP = 0.3
"""The height of a few words, beside that of a figure."""
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_TITLED = {kind.title: name for name, kind in VIEWS.items()}


class Spread(NamedTuple):
    figures: tuple[Panel, ...]
    controls: tuple[Panel, ...] = ()
    """Tabs, with the first in front. The Error dock stands below them."""
    width: int = WIDTH
    """Of the controls."""

    @property
    def docks(self) -> tuple[Panel, ...]:
        return self.figures + self.controls


def view_of(panel: Panel) -> str:
    """Its name among the engine's VIEWS; empty if it shows none of them."""
    return (panel.shows or _TITLED.get(panel.windowTitle(), "")) if isinstance(panel, ResultPanel) else ""


def spread_for(panels: Sequence[Panel], scene: Scene, views: Iterable[str], titles: Iterable[str]) -> Spread:
    """Of those named that exist and apply. The scene must be the one in the window."""
    usable = [p for p in panels if not p.pinned and p.applies()]
    by_view, by_title = {view_of(p): p for p in usable}, {p.windowTitle(): p for p in usable}
    named = [by_title[title] for title in dict.fromkeys(titles) if title in by_title]
    controls = [panel for panel in named if panel.windowTitle() in CONTROLS]
    if controls == [by_title.get("Error")]:  # It is too short to fill a column.
        controls.insert(0, by_title["Parameters"])
    figures = [by_view[name] for name in views if name and name in by_view] or [by_view[main_view(scene)]]
    figures += [panel for panel in named if panel not in controls and panel.windowTitle() != "Steps"]
    return Spread(tuple(dict.fromkeys(figures)), tuple(controls))


def _is_placed(window: QMainWindow, panel: Panel) -> bool:
    return window.dockWidgetArea(panel) != Qt.DockWidgetArea.NoDockWidgetArea


def clear(window: QMainWindow, panels: Iterable[Panel]) -> None:
    """Takes the docks out of the window's layout."""
    for panel in panels:
        panel.host = None
        if _is_placed(window, panel):
            panel.setFloating(False)  # First, since Qt will not dock what has no place in the layout.
            window.removeDockWidget(panel)


def restore_docks(window: "MainWindow", state: QByteArray, version: int = 0) -> None:
    """The docks that the state has a place for must not look for their hosts."""
    hosts = {panel: panel.host for panel in window.panels}
    for panel in hosts:
        panel.host = None
    window.restoreState(state, version)
    for panel, host in hosts.items():
        panel.host = None if _is_placed(window, panel) else host


def lay_out(window: "MainWindow", spread: Spread) -> None:
    """Every other dock is closed, as a tab where it would do least harm if it were opened."""
    steps, figures = window.talk.dock, spread.figures
    panels = [panel for panel in window.panels if not panel.pinned]
    tabs = [panel for panel in spread.controls if panel is not window.error]
    tabs += [p for p in panels if p.windowTitle() in CONTROLS and p not in tabs and p is not window.error]
    spare = [panel for panel in panels if panel not in (*tabs, *figures, window.error, steps)]
    columns = [list(figures)] if 2 * spread.width > window.width() else _columns(figures)
    tops, count = [column[0] for column in columns], len(columns)
    clear(window, panels)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, tabs[0])
    window.splitDockWidget(tabs[0], window.error, DOWN)
    window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, tops[0])
    for left, right in pairwise([*tops, steps]):
        window.splitDockWidget(left, right, ACROSS)
    for above, below in chain(*map(pairwise, columns)):
        window.splitDockWidget(above, below, DOWN)
    for host, *guests in tabs, [figures[-1], *spare]:
        for panel in guests:
            panel.host = host
    for panel in dict.fromkeys([*spread.docks, *panels]):
        panel.set_wanted(panel in spread.docks)
    for panel in tabs[0], figures[-1]:
        panel.raise_()
    widths = dict.fromkeys(tabs[:1] if spread.controls else (), spread.width)
    if window.talk.offered:
        steps.show()
        widths[steps] = STEPS
    widths |= dict.fromkeys(tops, max((window.width() - sum(widths.values())) // count, 1))
    window.resizeDocks(list(widths), list(widths.values()), ACROSS)
    for column in columns:
        shares = [STRIP if _is_strip(panel) else 1 for panel in column]
        heights = [round(window.height() * share / sum(shares)) for share in shares]
        window.resizeDocks(column, heights, DOWN)
    if window.error in spread.controls:
        window.resizeDocks([tabs[0], window.error], [window.height(), 1], DOWN)


def _is_strip(panel: Panel) -> bool:
    return view_of(panel) == "answer"


def _columns(figures: tuple[Panel, ...]) -> list[list[Panel]]:
    """As on a slide, the first of three has a column to itself, and a few words get a strip beneath it."""
    tall = [panel for panel in figures if not _is_strip(panel)] or list(figures)
    count = min(len(tall), 2 + (len(tall) > 4))
    columns = [tall[:1], tall[1:]] if len(tall) == 3 else [tall[k::count] for k in range(count)]
    columns[0] += [panel for panel in figures if panel not in tall]
    return columns


def snapshot(window: "MainWindow") -> Callable[[], None]:
    """Returns what puts the docks back as they are now."""
    state, tools = window.saveState(), not window.diagram.tools.isHidden()
    wanted = {panel: panel.wanted for panel in window.panels if not panel.pinned}
    hosts = {panel: panel.host for panel in wanted}

    def restore() -> None:
        others = {w: not w.isHidden() for w in (window.banner, *window.panels) if w not in wanted}
        clear(window, (panel for panel, host in hosts.items() if host))
        restore_docks(window, state)
        for widget, shown in others.items():
            widget.setVisible(shown)
        for panel, shown in wanted.items():
            panel.host = hosts[panel]
            panel.set_wanted(shown)
        window.diagram.tools.setVisible(tools)

    return restore
