"""Which layout the window takes up as documents open and scenes change."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt

from explorer.document.logic import table_of, unit_of
from explorer.document.points import data_of
from explorer.ui.shell import layouts
from explorer.ui.topics.logic.network import LogicPanel

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

SPREAD = "spread"
"""The layout's name, while it is one that was made for a step or for the gallery."""
LOGICAL = "table", "points"
PASSING = SPREAD, *layouts.EXAMPLES, *layouts.TOPICAL
"""These come and go with their documents."""


class Chooser(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._opening = 0
        self._dotted = False
        self._topical: layouts.LayoutName | None = None
        self._lesson = ("explore", 0)
        """The layout that suits the scene, and how many inputs that has."""
        window.workspace.changed.connect(self._make_room)

    @property
    def layout(self) -> layouts.LayoutName:
        """The one for the present scene."""
        return self._topical or self._lesson[0]

    def _make_room(self) -> None:
        """A new, empty network is there to be built, and a truth table brings its own docks."""
        window, workspace = self._window, self._window.workspace
        opening, self._opening = self._opening, workspace.openings
        scene, opened = workspace.scene, opening != self._opening
        if opened:
            window.talk.offer()
        network, suited = scene.model.network, layouts.default_layout(scene)
        # Those docks are for threshold units. Other networks on two classes keep the room for the plots.
        stepped = network and network.groups[-1].activation.name == "step"
        if (
            suited == "points"
            and not stepped
            and (opened or not network or window.docks.arranged != "points")
        ):
            suited = "explore"
        before, self._lesson = self._lesson, (suited, len(scene.domain))
        dotted, self._dotted = self._dotted, bool(data_of(scene)) and len(scene.axes) == 2
        earlier, self._topical = self._topical, layouts.topical(scene)
        # Steps say for themselves which panels they show.
        stands = not opened and window.docks.arranged == SPREAD
        if window.docks.held or (stands and any(step.scene is scene for step in workspace.document.steps)):
            return
        if self._topical:
            if (opened or earlier != self._topical) and window.docks.arranged != self._topical:
                window.docks.arrange(self._topical)
            return
        left = window.docks.arranged == earlier and scene.model.recipe is not None
        if left or (opened and window.docks.arranged in PASSING):
            window.docks.arrange()
        if opened and (layout := window.examples.layout_for(workspace.document)):
            window.docks.arrange(layout)
        elif opened and network and not len(network.neurons):
            window.docks.arrange("build")
            window.diagram.view.setFocus()
        elif opened or (before != self._lesson and all(s.scene != scene for s in workspace.document.steps)):
            if suited != (window.docks.arranged if window.docks.arranged in LOGICAL else "explore") and (
                opened or suited != before[0]
            ):
                window.docks.arrange(suited)
            if window.docks.arranged in LOGICAL:
                (
                    window.panel(LogicPanel) if table_of(scene) or unit_of(scene) else window.parameters
                ).raise_()
                (window.plot3d if len(scene.domain) == 3 else window.plot2d).raise_()
        if self._dotted and (opened or not dotted) and window.docks.arranged == "explore":
            # Points are read and painted on the 2-D plot, so it needs more room than a heat map.
            half = window.height() // 2
            window.resizeDocks([window.plot3d, window.plot2d], [half - 60, half], Qt.Orientation.Vertical)
