"""Keeps the window in the layout that `layout_for` gives, and brings forward the panels that are asked for.

A layout is applied only when it changes, so whatever the user has dragged, opened or closed stays until then.
"""

from dataclasses import replace

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QMainWindow

from explorer.document.scene import Scene
from explorer.ui.settings import read_bytes_setting
from explorer.ui.shell.dock_area import Arrangement, DockArea
from explorer.ui.shell.layout import (
    GENERAL_LAYOUTS,
    Catalogue,
    Layout,
    LayoutRequest,
    layout_for,
    layout_name,
    panels_in,
)
from explorer.ui.workspace import Workspace


class Docks(DockArea):
    arranged = Signal()
    """A layout has been taken up."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, catalogue: Catalogue, settings: QSettings
    ) -> None:
        super().__init__(window, workspace, catalogue.panels)
        self.catalogue, self._settings = catalogue, settings
        self.request = LayoutRequest()
        self.text = ""
        """The id of the panel above the figures, if there is one."""
        self._layout: Layout = ()
        self._suggested = ""
        """The layout that a topic last suggested."""
        self._asked = self._opening = False
        self._is_general = False
        """Whether the layout is one of those that suit any scene."""
        self._covered: Arrangement | None = None
        """What the gallery covers."""
        self._own: Arrangement | None = None
        """What the user has made of the general layouts. It outlasts topics, lessons and restarts."""
        if opened := [id for id in str(settings.value("docks", "")).split() if id in self.specs]:
            heights = settings.value("heights")
            state = read_bytes_setting(settings, "layout")
            self._own = Arrangement(state, opened, heights=heights if isinstance(heights, dict) else {})
        workspace.opened.connect(self._begin_document)
        workspace.changed.connect(self._follow)
        workspace.panel_wanted.connect(self.reveal)

    def ask(self, request: LayoutRequest, text: str | None = None) -> None:
        """Takes up a layout afresh, below this text panel: "" for none, or None for the present one."""
        self.request, self.text = request, self.text if text is None else text
        self._suggested, self._asked = self.catalogue.suggestion(self._workspace.scene), True
        if not self._opening:
            self._follow()

    def show_gallery(self, shown: bool) -> None:
        """The gallery covers the present layout, which comes back as it was."""
        if shown and not self.request.gallery:
            self._covered = self._arrangement(self._layout)
        self.request = replace(self.request, gallery=shown)
        self._follow()

    def reveal(self, id: str) -> None:
        """Brings a panel to the front. One with no place yet shares another's, so nothing else moves."""
        if self.request.gallery:
            self.show_gallery(False)
        with self._rearranging():
            self._place(self[id])
            self._hide_what_does_not_apply()
            self[id].raise_()

    def toggle(self, id: str) -> None:
        """Closes a panel that is in front, and reveals any other."""
        if self.is_in_front(id):
            self[id].close()
        else:
            self.reveal(id)

    def dismiss(self, id: str) -> None:
        """Closes a panel, and gives up its place."""
        if id in self.all:
            with self._rearranging():
                self._remove(self[id])

    def remember(self) -> None:
        """Keeps the user's own arrangement for the next start."""
        self._dismiss_squeezed_in()
        if own := self._arrangement(self._layout) if self._is_general else self._own:
            self._settings.setValue("layout", own.state)
            self._settings.setValue("docks", " ".join(own.open))
            self._settings.setValue("heights", dict(own.heights))

    def _begin_document(self) -> None:
        """Others who follow the opening may still ask for a layout, so it is taken up only at `changed`."""
        self._dismiss_squeezed_in()
        self._covered, self._opening = None, True
        self.ask(LayoutRequest("build" if _is_empty(self._workspace.scene) else ""), "")

    def _dismiss_squeezed_in(self) -> None:
        """Gives the controls back the room that a summary, such as the loss curve, took for a while."""
        while self._squeezed_in:
            self.dismiss(self._squeezed_in.pop())

    def _follow(self) -> None:
        if self._busy or self._workspace.mid_gesture:
            return
        scene, asked = self._workspace.scene, self._asked
        self._opening = self._asked = False
        if self._suggested != (suggested := self.catalogue.suggestion(scene)):
            # The scene has turned to another topic. Only a lesson or an exercise keeps its layout.
            self._suggested = suggested
            self.request = replace(self.request, name="", step=self.request.step if self.text else None)
        layout = layout_for(scene, self.request, self.catalogue)
        with self._rearranging():
            if asked or layout != self._layout:
                self._take_up(layout, asked)
            self._hide_what_does_not_apply()

    def _take_up(self, layout: Layout, asked: bool) -> None:
        """Goes over to a layout, and disturbs as little as it can."""
        request, before, was_general = self.request, self._layout, self._is_general
        text = "" if request.gallery else self.text
        if was_general:
            self._own = self._arrangement(before)
        general = layout_name(self._workspace.scene, request, self.catalogue) in GENERAL_LAYOUTS
        # An empty network's layout is chosen for it, so it does not replace the user's own.
        general = general and not (request.name == "build" and _is_empty(self._workspace.scene))
        self._is_general = general and not (request.gallery or text or (request.step and not request.name))
        self._layout, reset = layout, asked and request.name
        covered, self._covered = (None, self._covered) if request.gallery else (self._covered, None)
        own = self._own if self._is_general and not reset else None
        # A step needs its panels, which the user may have closed.
        wanted = {id for tabs in panels_in(layout) for id in tabs} | ({text} if text else set())
        complete = not asked or wanted == set(self._open_ids())
        if covered and covered.layout == layout and not asked:
            self._restore(covered)
        elif (
            _places(layout) == _places(before) and complete and not reset and was_general == self._is_general
        ):
            for first, *_ in panels_in(layout):
                self[first].raise_()
            self._share_heights([new for new, old in zip(layout, before, strict=True) if new != old])
        elif not (own and (was_general or self._restore(own))):
            self._apply(layout, text)
            self._share_room(layout)
            self._hide_what_does_not_apply()
            self._share_room(layout)
        self.arranged.emit()

    def _hide_what_does_not_apply(self) -> None:
        """Shows an open dock again once it applies."""
        for id, dock in self.all.items():
            covered = self.request.gallery and dock.spec.role == "list"
            shown = dock.is_open and not covered and dock.spec.is_offered(self._workspace.document)
            if shown == dock.isHidden():
                dock.setVisible(shown)
                if shown and any(first == id for first, *_ in panels_in(self._layout)):
                    dock.raise_()
                # Qt would squeeze it in at the height that it last had anywhere.
                self._share_heights([each for each in self._layout if id in " ".join(each.slots).split()])


def _is_empty(scene: Scene) -> bool:
    network = scene.model.network
    return network is not None and not len(network.neurons)


def _places(layout: Layout) -> list[list[set[str]]]:
    """The layout without its sizes and the order of its tabs."""
    return [[set(tabs.split()) for tabs in column.slots] for column in layout]
