"""The window's present layout: taking up another, and remembering it for the next start."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt, Signal

from explorer.ui.panels.panel import ResultPanel
from explorer.ui.settings import read_bytes_setting
from explorer.ui.shell import layouts
from explorer.ui.shell.choosing import LOGICAL, PASSING, SPREAD, Chooser
from explorer.ui.shell.spread import Spread, lay_out, restore_docks, snapshot

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

LAYOUT = 4
"""A remembered layout with another number is ignored."""
BESIDE_3D = 60
"""Milliseconds between heat maps during a drag, while the 3-D plot is on show too."""
BESIDE_EDITOR = 120
"""Milliseconds between surfaces while a weight of a large network is dragged in the editor."""
LARGE = 500
"""Parameters."""


class Docks(QObject):
    wished = Signal(tuple)
    """The views of a layout that was asked for while a lesson held the window."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.arranged: layouts.LayoutName = "explore"
        """The name of the present layout."""
        self._spread: Spread | None = None

    def begin(self) -> None:
        """Once the menus exist: takes up the remembered layout, and from then on follows the scene."""
        window = self._window
        window.plot3d.visibilityChanged.connect(self._pace)
        window.workspace.changed.connect(self._pace)
        self._chooser = Chooser(window)
        self.arrange()
        restore_docks(window, read_bytes_setting(window.settings, "layout"), LAYOUT)
        # After that, since the state includes the corners. The controls stand beside a lesson's text.
        window.setCorner(Qt.Corner.TopLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.banner.hide()

    def show(self) -> None:
        """Shows the window, and only then asks for the figures, so that they come in their right sizes."""
        window = self._window
        afloat = [panel for panel in window.panels if panel.isFloating() and panel.isVisible()]
        window.show()
        for panel in afloat:  # One that was shown before the window lies behind it.
            panel.hide()
            panel.show()
        self._fit()
        window.workspace.outdated.emit()

    def remember(self) -> None:
        window = self._window
        for panel in window.panels:
            if isinstance(panel, ResultPanel):
                panel.show_if_suspended()
        # Those layouts come with their documents, and the next start has towers.
        if not (self.arranged in (*LOGICAL, *PASSING) or window.guided):
            window.settings.setValue("layout", window.saveState(LAYOUT))

    def arrange(self, layout: layouts.LayoutName = "explore") -> None:
        if self.held:
            self.wished.emit(layouts.views_in(layout))
            return
        self.arranged = layout
        window, size = self._window, self._window.size()
        layouts.arrange(window, window.panels, layout)
        if window.guided:
            self._keep_within(size)
        window.diagram.tools.setVisible(layout not in ("table", *layouts.TOPICAL))
        window.talk.offer()
        window.diagram.view.fit()

    def arrange_for_scene(self) -> None:
        self.arrange(self._chooser.layout)

    def arrange_for_target(self) -> None:
        self.arrange(layouts.default_layout(self._window.workspace.scene))

    @property
    def held(self) -> bool:
        """Whether a lesson's step has the layout, so that topics may not change it."""
        return self._window.guided and self.arranged == SPREAD

    def insist(self, arrange: Callable[[], object]) -> None:
        """For a layout that the user chooses, which goes before a lesson's."""
        if self.held:
            self.arranged = "explore"
        arrange()

    def spread(self, spread: Spread) -> None:
        """Shows these docks alone. If they are those on show, they keep the sizes that they have."""
        window = self._window
        shown = {panel for panel in window.panels if panel.wanted and not panel.pinned} - {window.talk.dock}
        if (SPREAD, spread, {*spread.docks}) != (self.arranged, self._spread, shown):
            self.arranged, self._spread = SPREAD, spread
            lay_out(window, spread)
        for panel in reversed(spread.docks):
            panel.raise_()
        # At once, so that the figures are asked for in their new sizes, and only once.
        self._fit()
        window.diagram.view.fit()

    def snapshot(self) -> Callable[[], None]:
        """Returns what brings back the present layout."""
        names, restore = (self.arranged, self._spread), snapshot(self._window)

        def back() -> None:
            self.arranged, self._spread = names
            restore()

        return back

    def _keep_within(self, size: QSize) -> None:
        """Below a lesson's text there is less room, so the panels that need most of it give way."""
        window = self._window
        shown = [panel for panel in window.panels if isinstance(panel, ResultPanel) and panel.wanted]
        for panel in sorted(shown, key=lambda panel: (panel.applies(), -panel.minimumSizeHint().height())):
            self._fit()
            if window.minimumSizeHint().height() > size.height():
                panel.set_wanted(False)
        window.resize(size)

    def _fit(self) -> None:
        layout = self._window.layout()
        assert layout
        layout.activate()

    def _pace(self) -> None:
        """All panels share one worker. The one under the hand comes first, and then the 3-D plot."""
        window = self._window
        network = window.workspace.scene.model.network
        costly = bool(window.diagram.view.gesture and network and network.parameter_count > LARGE)
        window.plot3d.throttle_ms = BESIDE_EDITOR * costly
        window.plot2d.throttle_ms = (2 * BESIDE_EDITOR if costly else BESIDE_3D) * window.plot3d.isVisible()
