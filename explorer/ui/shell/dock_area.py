"""Places docks in the main window: by a layout, as they once stood, or one at a time. It decides nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtWidgets import QMainWindow, QToolBar

from explorer.ui.panels.panel import Panel
from explorer.ui.shell.dock import CONTROLS_WIDTH, Dock, PanelSpec
from explorer.ui.shell.layout import Column, Layout, panels_in
from explorer.ui.workspace import Workspace

STATE_VERSION = 5
"""A remembered arrangement with another number is ignored."""
LIST_WIDTH, SEPARATOR = 230, 3
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
LEFT, RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class Arrangement(NamedTuple):
    """The docks as the user has left them."""

    state: QByteArray
    open: list[str]
    layout: Layout = ()
    """What it began as."""
    heights: Mapping[str, int] = {}
    """Of the docks in front. Qt's state holds those that it was last asked for, which may be out of date."""


class DockArea(QObject):
    built = Signal(Panel)
    closed = Signal(str)
    """The user has closed the dock with this id."""

    def __init__(self, window: QMainWindow, workspace: Workspace, specs: Mapping[str, PanelSpec]) -> None:
        super().__init__(window)
        self._window, self._workspace, self.specs = window, workspace, specs
        self.all: dict[str, Dock] = {}
        """Those that have been needed so far."""
        self._squeezed_in: set[str] = set()
        """Summaries that have taken their room from the controls."""
        self._busy = False

    def __getitem__(self, id: str) -> Dock:
        if id not in self.all:
            self.all[id] = dock = Dock(self.specs[id], self._workspace, self._window)
            dock.built.connect(self.built)
            dock.closed.connect(lambda: self.closed.emit(id))
            dock.visibilityChanged.connect(self._show_panels)
        return self.all[id]

    @property
    def panels(self) -> dict[str, Panel]:
        """Those that have been built, by id."""
        return {id: dock.panel for id, dock in self.all.items() if dock.panel}

    @property
    def in_front(self) -> list[Dock]:
        return [dock for dock in self.all.values() if dock.in_front]

    def panel(self, id: str) -> Panel:
        """Builds it if need be, without showing it."""
        if not (panel := self[id].panel):
            panel = self[id].build()
            self._workspace.changed.emit()
        return panel

    def is_open(self, id: str) -> bool:
        return id in self.all and self.all[id].is_open

    def is_in_front(self, id: str) -> bool:
        return id in self.all and self.all[id].in_front

    def _open_ids(self) -> list[str]:
        """Without lists, which stay at the edge whatever the layout."""
        return [id for id, dock in self.all.items() if dock.is_open and dock.spec.role != "list"]

    def _heights(self) -> dict[Dock, int]:
        """Qt counts a row of tabs into the height, so a dock that has one is left to take what remains."""
        alone = (d for d in self.in_front if not (d.isFloating() or self._window.tabifiedDockWidgets(d)))
        return {dock: dock.height() for dock in alone}

    def _arrangement(self, layout: Layout) -> Arrangement:
        heights = {dock.spec.id: height for dock, height in self._heights().items()}
        return Arrangement(self._window.saveState(STATE_VERSION), self._open_ids(), layout, heights)

    def _restore(self, kept: Arrangement) -> bool:
        """Tells whether Qt could read the state."""
        with self._cleared():
            docks = [self[id] for id in kept.open]
            bars = self._window.findChildren(QToolBar, options=Qt.FindChildOption.FindDirectChildrenOnly)
            hidden = [bar.isHidden() for bar in bars]
            restored = self._window.restoreState(kept.state, STATE_VERSION)
            for bar, was_hidden in zip(bars, hidden, strict=True):
                bar.setHidden(was_hidden)  # Qt's state also says whether a message was on show then.
            for dock in self.all.values():
                if restored and dock in docks:
                    dock.is_open = True
                else:
                    self._remove(dock)
        self._activate()
        docked = (dock for dock in self.in_front if dock.spec.id in kept.heights and self._has_place(dock))
        self._resize({dock: kept.heights[dock.spec.id] for dock in docked}, DOWN)
        return restored

    def _apply(self, layout: Layout, text: str) -> None:
        """Shows all of its docks, even those that do not apply, so that Qt keeps room for them.

        The text, if any, shares the figures' area. Qt leaves a gap below its top area when the window grows.
        """
        window = self._window
        fronts = [[self[tabs.split()[0]] for tabs in column.slots] for column in layout]
        with self._cleared():
            tops = [docks[0] for docks in fronts]
            if tops[0].spec.role == "controls":
                window.addDockWidget(LEFT, tops.pop(0))
            window.addDockWidget(RIGHT, self[text] if text else tops[0])
            if text:
                window.splitDockWidget(self[text], tops[0], DOWN)
                self[text].open()
            for left, right in pairwise(tops):
                window.splitDockWidget(left, right, ACROSS)
            for above, below in (pair for docks in fronts for pair in pairwise(docks)):
                window.splitDockWidget(above, below, DOWN)
            for first, *others in panels_in(layout):
                for id in others:
                    window.tabifyDockWidget(self[first], self[id])
                for id in first, *others:
                    self[id].open()
                self[first].raise_()

    def _share_room(self, layout: Layout) -> None:
        """Gives the docks on show the widths and the heights that the layout has for them."""
        self._activate()
        tops = (next(filter(None, map(self._first_docked, column.slots)), None) for column in layout)
        shares = {dock: column.width for dock, column in zip(tops, layout, strict=True) if dock}
        widths = {dock: CONTROLS_WIDTH for dock, share in shares.items() if not share}
        widths |= {dock: LIST_WIDTH for dock in self.in_front if dock.spec.role == "list"}
        self._resize(_divide(self._window.width(), widths, shares), ACROSS)
        self._share_heights(layout)

    def _share_heights(self, columns: Sequence[Column]) -> None:
        self._activate()
        for column in columns:
            slots = {self._first_docked(tabs): share for tabs, share in column.slots.items()}
            shares = {dock: share for dock, share in slots.items() if dock}
            heights = {dock: dock.spec.fixed_height for dock, share in shares.items() if not share}
            if len(shares) > 1:
                self._resize(_divide(sum(dock.height() for dock in shares), heights, shares), DOWN)

    def _first_docked(self, tabs: str) -> Dock | None:
        docks = (self[id] for id in tabs.split())
        return next((dock for dock in docks if dock.in_front and not dock.isFloating()), None)

    def _place(self, dock: Dock) -> None:
        """Opens a dock. One that has no place yet gets that which disturbs the others least."""
        window, role = self._window, dock.spec.role
        docked = sorted((each for each in self.in_front if not each.isFloating()), key=Dock.y)
        left = [each for each in docked if window.dockWidgetArea(each) == LEFT]
        # Edits are made on the diagram, so it is the last to be covered.
        figures = [each for each in docked if each.spec.role == "figure"]
        figures.sort(key=lambda each: (each.spec.id == "network", -each.width() * each.height()))
        if dock.isFloating() or self._has_place(dock):
            dock.open()
        elif role == "summary" and left:
            self._squeeze_in(dock, left)
        elif role == "list" or (role == "controls" and not left):
            self._add_column(dock, docked)
        elif hosts := left if role == "controls" else figures:
            widths, heights = {each: each.width() for each in docked}, self._heights()
            window.tabifyDockWidget(hosts[0], dock)
            self._resize(widths, ACROSS)  # A new tab can make Qt share out the whole window afresh.
            self._resize(heights, DOWN)
            dock.open()
        else:
            window.addDockWidget(RIGHT, dock)
            dock.open()

    def _add_column(self, dock: Dock, docked: list[Dock]) -> None:
        """Puts a list at the right edge, or controls at the left. The figures alone make room for it."""
        side, width = (RIGHT, LIST_WIDTH) if dock.spec.role == "list" else (LEFT, CONTROLS_WIDTH)
        window = self._window
        kept = {d: d.width() for d in docked if window.dockWidgetArea(d) == LEFT or d.spec.role == "list"}
        room = max(window.width() - max(kept.values(), default=0), width + 1)
        shrunk = {d: round(d.width() * (1 - width / room)) for d in docked if d not in kept}
        window.addDockWidget(side, dock, ACROSS)
        dock.open()
        self._activate()
        self._resize(kept | shrunk | {dock: width}, ACROSS)

    def _squeeze_in(self, dock: Dock, column: list[Dock]) -> None:
        """Puts a dock under the first of the left column, and takes its room from that one alone."""
        heights = {each: each.height() for each in column} | {dock: dock.spec.fixed_height}
        heights[column[0]] -= heights[dock] + SEPARATOR
        for each in dock, *column[1:]:  # Qt can only append, so those below go after it again.
            self._window.addDockWidget(LEFT, each, DOWN)
        dock.open()
        self._squeezed_in.add(dock.spec.id)
        self._resize(heights, DOWN)

    def _has_place(self, dock: Dock) -> bool:
        return self._window.dockWidgetArea(dock) != Qt.DockWidgetArea.NoDockWidgetArea

    def _remove(self, dock: Dock) -> None:
        dock.is_open = False
        self._squeezed_in.discard(dock.spec.id)
        if self._has_place(dock):
            dock.setFloating(False)  # First, since Qt will not dock what has no place in the layout.
            self._window.removeDockWidget(dock)
        dock.hide()

    def _resize(self, sizes: Mapping[Dock, int], way: Qt.Orientation) -> None:
        self._window.resizeDocks(list(sizes), [max(size, 1) for size in sizes.values()], way)
        self._activate()

    def _activate(self) -> None:
        layout = self._window.layout()
        assert layout
        layout.activate()

    @contextmanager
    def _cleared(self) -> Iterator[None]:
        """Takes all docks out of the window. Afterwards a list that was open goes back to the right edge."""
        lists = [dock for dock in self.all.values() if dock.is_open and dock.spec.role == "list"]
        for dock in self.all.values():
            self._remove(dock)
        yield
        for dock in lists:
            self._place(dock)

    @contextmanager
    def _rearranging(self) -> Iterator[None]:
        """Docks come and go while Qt places them, so their panels follow only at the end."""
        busy, self._busy = self._busy, True
        try:
            yield
            self._activate()
        finally:
            self._busy = busy
        self._show_panels()

    def _show_panels(self) -> None:
        """Builds the panels that have come to the front, and hides the others, which then do no work."""
        if self._busy:
            return
        new = [dock for dock in self.in_front if not dock.panel]
        for dock in new:
            dock.build()
        if new:
            self._workspace.changed.emit()
        for dock in list(self.all.values()):
            if dock.panel and dock.panel.isHidden() == dock.in_front:
                dock.panel.setVisible(dock.in_front)


def _divide(room: int, fixed: Mapping[Dock, int], shares: Mapping[Dock, float]) -> dict[Dock, int]:
    """The fixed sizes, and what they leave of the room in proportion to the shares."""
    left, whole = room - sum(fixed.values()), sum(shares.values())
    return {dock: round(left * share / whole) for dock, share in shares.items() if share} | dict(fixed)
