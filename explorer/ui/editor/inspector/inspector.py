"""The numbers of the selection, or of a whole small network."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.document import tuning
from explorer.document.scene import Scene
from explorer.engine.inspection import KnobSet, selection_knobs
from explorer.engine.worker import Job
from explorer.figures.diagram.captions import describe_activation
from explorer.network.activations import FAMILIES, JOINT, Activation
from explorer.ui.editor.inspector.knobs import KnobList
from explorer.ui.editor.inspector.table import WeightTable
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

THROTTLE_MS = 50
"""Milliseconds between readings during a drag, which leaves the worker to the plots."""


class Inspector(QWidget):
    turned = Signal(bool)
    """It shows something else: whether that belongs at the top."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._asked: object = None
        self._subject: object = None
        self.table = WeightTable(workspace, self)
        self.title, self.hint = label(kind="heading"), label(kind="muted", wrap=True)
        self._activation = name_widget(QComboBox(), "Activation", "Activation")
        self._activation.setMaxVisibleItems(24)
        self._activation.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._activation.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._activation.activated.connect(self._activate)
        self._tabulate = button("Weight table…", "", self.table.open, "Weight table")
        self._open = button(
            "Open into neurons", "Edit its weights one by one", self._open_block, "Open block"
        )
        self._open.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._rows = KnobList(workspace, spacing=2, after=self._tabulate)
        self.sliders = self._rows.sliders
        self._whose = label("Hidden layers")
        self._top, self._second = hbox((self.title, 1), self._activation), hbox((self._whose, 1))
        stack(self, self._top, self._second, self.hint, self._tabulate, self._rows, self._open)
        self._pause = QTimer(self, singleShot=True, interval=THROTTLE_MS)
        self._pause.timeout.connect(self._follow)
        Lock(workspace, self._activation, "activations")
        Lock(workspace, self._whose, "activations")
        Lock(workspace, self._tabulate, "weights")
        self.hide()
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        scene, resting = self._workspace.scene, self._workspace.live and self._pause.isActive()
        if not (resting or self._workspace.deferred) and self._asked != (state := _state(scene)):
            self._pause.start()
            self._asked = state
            self._workspace.worker.submit(self._show, self._read(scene))

    @staticmethod
    def _read(scene: Scene) -> Job:
        yield scene, selection_knobs(scene)

    def _show(self, outcome: tuple[Scene, KnobSet]) -> None:
        scene, shown = outcome
        if _state(scene) != self._asked and not self._workspace.live:
            return
        chosen = (scene.view.selected, scene.view.selected_links)
        first = any(chosen) or not (scene.model.recipe or scene.tolerance)
        context = (chosen, first, shown.block, self._workspace.openings)
        fresh, self._subject = context != self._subject, context
        self.title.setText(shown.title)
        self.hint.setText(shown.hint)
        self.hint.setVisible(bool(shown.hint))
        self._activation.setVisible(bool(shown.activations))
        self._whose.setVisible(shown.of_hidden and bool(shown.activations))
        if (row := self._second if shown.of_hidden else self._top).indexOf(self._activation) < 0:
            row.addWidget(self._activation)
        # A curve is named but not offered, since a name does not say what its numbers are.
        kind = min(shown.activations) if len(shown.activations) == 1 else "mixed"
        self._activation.setPlaceholderText(kind.capitalize())
        self._offer(shown.joint or kind in JOINT)
        self._activation.setCurrentIndex(self._activation.findData(kind))
        self._tabulate.setVisible(bool(shown.spans))
        self._open.setVisible(shown.block)
        self._rows.show_knobs(shown.knobs, fresh)
        self.table.offer(scene, shown.spans)
        self.show()
        if fresh:
            self.turned.emit(first)

    def _offer(self, joint: bool) -> None:
        """Lists the activations by family, with a softmax only where one can stand."""
        box = self._activation
        if box.count() and joint == (box.findData(JOINT[0]) >= 0):
            return
        box.clear()
        for family in (family for family in FAMILIES if joint or family != JOINT):
            if box.count():
                box.insertSeparator(box.count())
            for name in family:
                box.addItem(describe_activation(name)[0].upper() + describe_activation(name)[1:], name)

    def _activate(self, index: int) -> None:
        activation = Activation(self._activation.itemData(index))
        self._workspace.apply(lambda scene: tuning.with_selection_activation(scene, activation), self)

    def _open_block(self) -> None:
        scene = self._workspace.validated_scene()
        self._workspace.edit(tuning.dissolve_blocks(scene, scene.selected), self)


def _state(scene: Scene) -> tuple[object, ...]:
    """What the inspector's numbers depend on."""
    view = scene.view
    return scene.target, scene.domain, scene.model, view.selected, view.selected_links, view.thresholds
