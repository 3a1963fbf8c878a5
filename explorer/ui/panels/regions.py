"""Controls for the linear regions, and their count."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from explorer.document.tuning import with_relus
from explorer.engine.counts import RegionCount, count_job
from explorer.engine.jobs import Request
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.choices import choose, combo_box
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

CHOICES = {"off": "Off", "slope": "By slope", "layer": "By layer"}
THROTTLE_MS = 300
"""Milliseconds between counts during a drag. The plots' titles count every frame."""


class RegionControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._choice = combo_box(
            "Linear regions", CHOICES, self.choose, "Draw the regions on which the network is affine"
        )
        self._wanted = False
        self._count = name_widget(label(wrap=True), "Region count")
        self._note = name_widget(label(kind="muted", wrap=True), "Region note")
        self._relu = button("Switch to ReLU", "Keeps the weights, and can be undone", self._switch_to_relu)
        Lock(workspace, self._relu, "activations")
        self._pause = QTimer(self, singleShot=True, interval=THROTTLE_MS)
        stack(self, hbox((label("Linear regions"), 1), self._choice), self._count, self._note, self._relu)
        self._show(RegionCount())
        self._follow()
        workspace.outdated.connect(self._follow)
        workspace.plotted.connect(self._keep_up)

    def choose(self, regions: str) -> None:
        self._wanted = True
        self._workspace.set_view(regions=regions)

    def _switch_to_relu(self) -> None:
        self._workspace.edit(with_relus(self._workspace.scene), self)

    def _reveal(self) -> None:
        """Scrolls to the count, which comes after the choice and would be out of sight in a long dock."""
        parent = self.parentWidget()
        while parent and not isinstance(parent, QScrollArea):
            parent = parent.parentWidget()
        if isinstance(parent, QScrollArea):
            parent.ensureWidgetVisible(self, 0, 8)

    def _follow(self) -> None:
        workspace = self._workspace
        shown = workspace.scene.view.regions
        choose(self._choice, shown)
        if shown == "off":
            workspace.worker.cancel(self._show)
            self._show(RegionCount())
        elif not workspace.live:
            workspace.worker.submit(self._show, count_job(workspace.scene, workspace.error_search))

    def _keep_up(self, request: Request) -> None:
        """During a drag, counts the regions that a plot has found already."""
        workspace = self._workspace
        if workspace.live and request.scene.view.regions != "off" and not self._pause.isActive():
            self._pause.start()
            workspace.worker.submit(self._show, count_job(request.scene, request.error_search))

    def _show(self, count: RegionCount) -> None:
        for widget, text in ((self._count, count.figures), (self._note, count.note)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self._relu.setVisible(count.smooth)
        if self._wanted and (count.figures or count.note):
            self._wanted = False
            QTimer.singleShot(100, self, self._reveal)  # Once the dock has been laid out again.
