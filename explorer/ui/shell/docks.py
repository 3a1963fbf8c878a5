"""Puts the window's docks where `layout_for` says, and brings forward those that are asked for.

A layout is applied only when it changes, so whatever the user has dragged, opened or closed stays until then.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QMainWindow

from explorer.ui.panels.panel import Panel
from explorer.ui.settings import read_bytes_setting
from explorer.ui.shell.dock import CONTROLS_WIDTH, Dock
from explorer.ui.shell.layout import (
    GENERAL_LAYOUTS,
    Catalogue,
    Column,
    Layout,
    LayoutRequest,
    layout_for,
    layout_name,
    panels_in,
)
from explorer.ui.workspace import Workspace

STATE_VERSION = 5
"""A remembered arrangement with another number is ignored."""
LIST_WIDTH = 230
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
Area = Qt.DockWidgetArea
LEFT, RIGHT, TOP = Area.LeftDockWidgetArea, Area.RightDockWidgetArea, Area.TopDockWidgetArea


class Arrangement(NamedTuple):
    """The docks as the user has left them."""

    state: QByteArray
    open: list[str]
    layout: Layout = ()
    """What it began as."""


class Docks(QObject):
    built = Signal(Panel)
    closed = Signal(str)
    """The user has closed the dock with this id."""
    arranged = Signal()
    """A layout has been applied."""

    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        catalogue: Catalogue,
        settings: QSettings,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._settings = window, workspace, settings
        self.specs, self.catalogue = catalogue.panels, catalogue
        self.all: dict[str, Dock] = {}
        """Those that have been needed so far."""
        self.request = LayoutRequest()
        self._layout: Layout = ()
        self._suggested = ""
        self.text = ""
        """The id of the panel above the figures, if there is one."""
        self._general = False
        """Whether the layout is a general one, of which the user's own arrangement is kept."""
        self._squeezed_in: set[str] = set()
        self._busy = self._pending = self._restart = False
        self._kept: dict[str, Arrangement] = {}
        """What the user made of the general layouts, and of the one that the gallery covers."""
        if opened := [each for each in settings.value("docks", [], list) if each in self.specs]:  # type: ignore[attr-defined]
            self._kept["general"] = Arrangement(read_bytes_setting(settings, "layout"), opened)
        workspace.opened.connect(self._open)
        workspace.changed.connect(self._follow)
        workspace.panel_wanted.connect(self.reveal)

    def __getitem__(self, id: str) -> Dock:
        if id not in self.all:
            self.all[id] = dock = Dock(self.specs[id], self._workspace, self._window)
            dock.built.connect(self.built)
            dock.closed.connect(lambda: self.closed.emit(id))
            dock.visibilityChanged.connect(self._show_panels)
        return self.all[id]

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

    @property
    def panels(self) -> dict[str, Panel]:
        """Those that have been built, by id."""
        return {id: dock.panel for id, dock in self.all.items() if dock.panel}

    @property
    def in_front(self) -> list[Dock]:
        return [dock for dock in self.all.values() if dock.in_front]

    def ask(self, request: LayoutRequest, text: str | None = None) -> None:
        """Takes up a layout afresh, below this text panel: "" for none, or None for the present one."""
        self.request, self.text = request, self.text if text is None else text
        self._suggested, self._restart = self.catalogue.suggestion(self._workspace.scene), True
        if not self._pending:
            self._follow()

    def show_gallery(self, shown: bool) -> None:
        """The gallery covers the present layout, which comes back as it was."""
        if shown and not self.request.gallery:
            self._kept["covered"] = self._arrangement()
        self.request = replace(self.request, gallery=shown)
        self._follow()

    def reveal(self, id: str) -> None:
        """Brings a panel to the front. One with no place yet shares another's, so nothing else moves."""
        if id != "gallery" and self.request.gallery:
            self.show_gallery(False)
        dock = self[id]
        with self._rearranging():
            dock.is_open = True
            if not dock.isFloating() and self._window.dockWidgetArea(dock) == Area.NoDockWidgetArea:
                self._find_place(dock)
            self._show_if_offered(dock)
            dock.raise_()

    def toggle(self, id: str) -> None:
        """Closes a panel that is in front, and reveals any other."""
        if self.is_in_front(id):
            self[id].close()
        else:
            self.reveal(id)

    def dismiss(self, id: str) -> None:
        if self.is_open(id):
            with self._rearranging():
                self._remove(self.all[id])

    def remember(self) -> None:
        """Keeps the user's arrangement for the next start."""
        self._drop_squeezed_in()
        self._keep_general()
        if kept := self._kept.get("general"):
            self._settings.setValue("layout", kept.state)
            self._settings.setValue("docks", kept.open)

    def _open(self) -> None:
        """Those who follow the opening may still ask for a layout, so it is applied at `changed`."""
        network = self._workspace.scene.model.network
        self._kept.pop("covered", None)
        self._drop_squeezed_in()
        self._pending = True
        self.ask(LayoutRequest("build" if network and not len(network.neurons) else ""), "")

    def _drop_squeezed_in(self) -> None:
        """Gives the controls back the room that a summary, such as the loss curve, took for a while."""
        while self._squeezed_in:
            self.dismiss(self._squeezed_in.pop())

    def _follow(self) -> None:
        if self._busy or self._workspace.mid_gesture:
            return
        scene, restart = self._workspace.scene, self._restart
        self._pending = self._restart = False
        if self._suggested != (suggested := self.catalogue.suggestion(scene)):
            # The scene has turned to another topic. Only a lesson or an exercise keeps its layout.
            self._suggested = suggested
            self.request = replace(self.request, name="", step=self.request.step if self.text else None)
        layout = layout_for(scene, self.request, self.catalogue)
        with self._rearranging():
            if restart or layout != self._layout:
                self._take_up(layout, restart)
            for dock in self.all.values():
                self._show_if_offered(dock)

    def _take_up(self, layout: Layout, restart: bool) -> None:
        """Goes over to a layout, and disturbs as little as it can."""
        request, scene, before, was_general = self.request, self._workspace.scene, self._layout, self._general
        self._keep_general()
        text = "" if request.gallery else self.text
        step = request.step and not request.name
        named = layout_name(scene, request, self.catalogue) in GENERAL_LAYOUTS
        self._layout, self._general = layout, named and not (request.gallery or step or text)
        covered = None if request.gallery else self._kept.pop("covered", None)
        kept = self._kept.get("general") if self._general and not (restart and request.name) else None
        if covered and covered.layout == layout and not restart:
            self._restore(covered)
        elif self._has_in_place(layout, before, text, restart) and self._general == was_general:
            self._raise(layout)
            self._share_heights([new for new, old in zip(layout, before, strict=True) if new != old])
        elif not (kept and (was_general or self._restore(kept))):
            self._apply(layout, text)
        self.arranged.emit()

    def _has_in_place(self, layout: Layout, before: Layout, text: str, restart: bool) -> bool:
        """Whether the docks are where a layout wants them, but for their heights and the tabs in front."""

        def places(layout: Layout) -> list[list[set[str]]]:
            return [[set(tabs.split()) for tabs in column.slots] for column in layout]

        if not restart:
            return places(layout) == places(before)
        # The user may have closed what a step needs. To ask for a ready layout again is to reset it.
        wanted = {id for tabs in panels_in(layout) for id in tabs} | ({text} if text else set())
        return places(layout) == places(before) and wanted == {*self._open_ids()} and not self.request.name

    def _open_ids(self) -> list[str]:
        return [id for id, dock in self.all.items() if dock.is_open and dock.spec.role != "list"]

    def _keep_general(self) -> None:
        if self._general:
            self._kept["general"] = self._arrangement()

    def _arrangement(self) -> Arrangement:
        return Arrangement(self._window.saveState(STATE_VERSION), self._open_ids(), self._layout)

    def _restore(self, kept: Arrangement) -> bool:
        with self._cleared():
            docks = [self[id] for id in kept.open]
            restored = self._window.restoreState(kept.state, STATE_VERSION)
            for dock in self.all.values():
                if restored and dock in docks:
                    dock.is_open = True
                else:
                    self._remove(dock)
        return restored

    def _apply(self, layout: Layout, text: str) -> None:
        window = self._window
        with self._cleared():
            fronts = [[self[tabs.split()[0]] for tabs in column.slots] for column in layout]
            beside = [docks[0] for column, docks in zip(layout, fronts, strict=True) if column.width]
            window.addDockWidget(LEFT, fronts[0][0])
            window.addDockWidget(RIGHT, beside[0])
            for left, right in pairwise(beside):
                window.splitDockWidget(left, right, ACROSS)
            for above, below in (pair for docks in fronts for pair in pairwise(docks)):
                window.splitDockWidget(above, below, DOWN)
            if text:
                window.addDockWidget(TOP, self[text])
            for tabs in panels_in(layout) + [[text]] * bool(text):
                for id in tabs:
                    if id != tabs[0]:
                        window.tabifyDockWidget(self[tabs[0]], self[id])
                    # Even those that do not apply are shown for now, so that Qt keeps room for them.
                    self[id].is_open = True
                    self[id].show()
            self._raise(layout)
        if text:
            self._resize({self[text]: self[text].spec.fixed_height}, DOWN)
        lists = {dock: LIST_WIDTH for dock in self.all.values() if dock.is_open and dock.spec.role == "list"}
        room = window.width() - (0 if layout[0].width else CONTROLS_WIDTH) - sum(lists.values())
        widths = (round(column.width * room) or CONTROLS_WIDTH for column in layout)
        self._resize(lists | {docks[0]: width for docks, width in zip(fronts, widths, strict=True)}, ACROSS)
        self._share_heights(layout)
        for dock in self.all.values():
            self._show_if_offered(dock)
        self._share_heights(layout)

    def _share_heights(self, columns: Sequence[Column]) -> None:
        self._activate()
        for column in columns:
            slots = {next(self._fronts(tabs), None): share for tabs, share in column.slots.items()}
            shares = {dock: share for dock, share in slots.items() if dock}
            heights = {dock: dock.spec.fixed_height for dock, share in shares.items() if not share}
            room = sum(dock.height() for dock in shares) - sum(heights.values())
            heights |= {d: round(room * share / sum(shares.values())) for d, share in shares.items() if share}
            if len(heights) > 1:
                self._resize(heights, DOWN)

    def _fronts(self, tabs: str) -> Iterator[Dock]:
        return (dock for id in tabs.split() if not ((dock := self[id]).isHidden() or dock.isFloating()))

    def _raise(self, layout: Layout) -> None:
        for tabs in panels_in(layout):
            self[tabs[0]].raise_()

    def _find_place(self, dock: Dock) -> None:
        window, role = self._window, dock.spec.role
        docked = sorted((each for each in self.in_front if not each.isFloating()), key=Dock.y)
        left = [each for each in docked if window.dockWidgetArea(each) == LEFT]
        # Edits are made on the diagram, so it is the last to be covered.
        figures = [each for each in docked if each.spec.role == "figure"]
        figures.sort(key=lambda each: (each.spec.id == "network", -each.width() * each.height()))
        if role == "summary" and left:
            # It takes its room from the controls. Qt can only append it, so those below go after it again.
            heights = {each: each.height() for each in left} | {dock: dock.spec.fixed_height}
            self._squeezed_in.add(dock.spec.id)
            heights[left[0]] -= heights[dock] + 3
            for each in dock, *left[1:]:
                window.addDockWidget(LEFT, each, DOWN)
            dock.show()
            self._resize(heights, DOWN)
        elif role == "list" or (role == "controls" and not left):
            window.addDockWidget(RIGHT if role == "list" else LEFT, dock, ACROSS)
            dock.show()
            self._resize({dock: LIST_WIDTH if role == "list" else CONTROLS_WIDTH}, ACROSS)
        elif role == "text":
            window.addDockWidget(TOP, dock)
            dock.show()
            self._resize({dock: dock.spec.fixed_height}, DOWN)
        elif hosts := left if role == "controls" else figures:
            window.tabifyDockWidget(hosts[0], dock)
        else:
            window.addDockWidget(RIGHT, dock)

    def _resize(self, sizes: Mapping[Dock, int], way: Qt.Orientation) -> None:
        self._window.resizeDocks(list(sizes), [max(size, 1) for size in sizes.values()], way)
        self._activate()

    def _activate(self) -> None:
        layout = self._window.layout()
        assert layout
        layout.activate()

    def _remove(self, dock: Dock) -> None:
        dock.is_open = False
        self._squeezed_in.discard(dock.spec.id)
        if self._window.dockWidgetArea(dock) != Area.NoDockWidgetArea:
            dock.setFloating(False)  # First, since Qt will not dock what has no place in the layout.
            self._window.removeDockWidget(dock)
        dock.hide()

    def _show_if_offered(self, dock: Dock) -> None:
        covered = self.request.gallery and dock.spec.role == "list"
        shown = dock.is_open and not covered and dock.spec.is_offered(self._workspace.document)
        if shown == dock.isHidden():
            dock.setVisible(shown)
            if shown and any(tabs[0] == dock.spec.id for tabs in panels_in(self._layout)):
                dock.raise_()

    @contextmanager
    def _cleared(self) -> Iterator[None]:
        """Takes all docks out of the window. Afterwards a list that was open goes back to the right edge."""
        lists = [dock for dock in self.all.values() if dock.is_open and dock.spec.role == "list"]
        for dock in self.all.values():
            self._remove(dock)
        yield
        # The controls stand beside a lesson's text.
        self._window.setCorner(Qt.Corner.TopLeftCorner, LEFT)
        for dock in lists:
            dock.is_open = True
            self._find_place(dock)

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
