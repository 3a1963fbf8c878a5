"""The dock from which error is measured against size."""

from collections.abc import Generator
from time import monotonic

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document.document import Scene
from explorer.document.scaling import FAMILIES, Scaling, Sized
from explorer.engine.scaling import NEEDS, SECONDS, can_scale, open_point, scaling, with_scaling
from explorer.engine.scaling_families import DEPTH, SEEDS
from explorer.figures.ticks import short
from explorer.ui.controls import Message, NumberSlider, finish_typing, label, named
from explorer.ui.locks import Lock
from explorer.ui.panels.panel import Panel
from explorer.ui.progress import Progress
from explorer.ui.rows import scrolling
from explorer.ui.scaling.figures import ORIGIN
from explorer.ui.training.buttons import button
from explorer.ui.workspace import Workspace

ABOUT = f"Builds and trains ever larger networks for the target, for up to {SECONDS:.0f} s."
SLOPES = (
    "A slope of −1 means that ten times the parameters give a tenth of the error; −2, a hundredth. "
    "It is fitted to the larger half of a family's points."
)
TRAINED = f"Trained networks have 1 or {DEPTH} hidden layers of ReLUs, and are the best of {SEEDS} starts."
HINT = "Click a point to open its network, or press the arrow keys in the plot."
TOLERANCE = Parameter("Towers for ε", "The error for which the towers are counted", 1e-6, 1, True)


class SizesPanel(Panel):
    filled = Signal()
    """A run has its first point."""
    _reported = Signal(object, object)

    def __init__(self, workspace: Workspace) -> None:
        content = QWidget()
        super().__init__("Sizes", workspace, scrolling(content))
        self.progress, self.message = Progress("Sizes"), Message()
        self._run: object = None
        """Stands for the run in hand. News of any other is stale."""
        self._fresh = False
        self._seen: tuple[object, ...] = ()
        self._go = button("Measure", "Measure error against size (Ctrl+Shift+L)", self.start)
        self.tolerance = NumberSlider(TOLERANCE)
        self.tolerance.moved.connect(self._set_tolerance)
        self.tolerance.released.connect(workspace.settle)
        self.chosen = named(label(wrap=True), "Open point")
        self.stops = named(label(wrap=True), "Families that ended early")
        notes = (label(text, "muted", wrap=True) for text in (HINT, SLOPES, TRAINED))
        self._results = self.tolerance, self.chosen, *notes
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 8)
        column.setSpacing(10)
        for widget in (label(ABOUT, "muted", wrap=True), self._go, self.message, *self._results, self.stops):
            column.addWidget(widget)
        column.addStretch()
        self._reported.connect(self._take, Qt.ConnectionType.QueuedConnection)
        self.progress.failed.connect(self.message.say)
        Lock(workspace, self, "constructions")
        workspace.changed.connect(self._follow)
        workspace.leaving.connect(self._stop)

    def start(self) -> None:
        finish_typing()
        self._stop()
        self.message.say()
        self._run, self._fresh = object(), True
        work = self._measuring(self.workspace.scene, self._run)
        self.progress.run("Measuring error against size", work, lambda _: None)

    def shutdown(self) -> None:
        self._run = None
        self.progress.shutdown()

    def _measuring(self, scene: Scene, run: object) -> Generator[float | None, None, None]:
        start = monotonic()
        for found in scaling(scene):
            if found:
                self._reported.emit(run, found)
            yield min((monotonic() - start) / SECONDS, 1)

    def _stop(self) -> None:
        self._run = None
        self.progress.cancel()

    def _take(self, run: object, found: Scaling) -> None:
        if run is not self._run:
            return
        scene, first, self._fresh = self.workspace.scene, self._fresh, False
        if scene.training.scaling and not first:  # The user may have set another ε meanwhile.
            found = replace(found, tolerance=scene.training.scaling.tolerance)
        scene = with_scaling(scene, found)
        self._seen = self._state(scene)
        if first:
            self.workspace.edit(scene, ORIGIN)
            self.filled.emit()
        else:
            self.workspace.go_on(scene, ORIGIN, live=False)

    def _set_tolerance(self, value: float, live: bool) -> None:
        if found := self.workspace.scene.training.scaling:
            scene = with_scaling(self.workspace.scene, replace(found, tolerance=value))
            self.workspace.edit(scene, ORIGIN, live)

    def _state(self, scene: Scene) -> tuple[object, ...]:
        found = scene.training.scaling
        return self.workspace.openings, scene.target, scene.domain, found and found.points

    def _follow(self) -> None:
        scene = self.workspace.scene
        if (state := self._state(scene)) != self._seen:  # Another target, another document, or an undo.
            self._seen = state
            self._stop()
            self.message.say("" if can_scale(scene) else f"This needs {NEEDS}.")
        self._go.setEnabled(can_scale(scene))
        found, own = scene.training.scaling, open_point(scene)
        for widget in self._results:
            widget.setVisible(found is not None)
        stops = found.stops if found else ()
        self.stops.setText("\n".join(f"No more {FAMILIES[family]}. {why}" for family, why in stops))
        if found:
            low, high = (float(f"{share * found.spread:.1g}") for share in (TOLERANCE.low, TOLERANCE.high))
            self.tolerance.show_value(
                found.tolerance, Parameter(TOLERANCE.label, TOLERANCE.help, low, high, True)
            )
            self.chosen.setText(_described(own) if own else "The open network is not on the plot.")


def _described(point: Sized) -> str:
    return f"Open: {FAMILIES[point.family]}\n{point.size:,} parameters\nWorst error {short(point.error)}"
