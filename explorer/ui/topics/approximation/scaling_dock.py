"""The dock from which error is measured against size."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from msgspec.structs import replace

from explorer.constructions.parameters import Parameter
from explorer.document.scaling import FAMILIES, Scaling, ScalingPoint
from explorer.document.scene import Scene
from explorer.figures.ticks import short
from explorer.topics.approximation.scaling import (
    NEEDS,
    SECONDS,
    can_scale,
    iter_scaling,
    open_point,
    with_scaling,
)
from explorer.topics.approximation.scaling_families import DEPTH, SEEDS
from explorer.ui.panels.task_panel import TaskPanel
from explorer.ui.topics.approximation.scaling_figures import ORIGIN
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import NumberSlider, finish_typing, label
from explorer.ui.widgets.rows import fill
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace
from explorer.work import Work

ABOUT = f"Builds and trains ever larger networks for the target, for up to {SECONDS:.0f} s."
SLOPES = (
    "A slope of −1 means that ten times the parameters give a tenth of the error; −2, a hundredth. "
    "It is fitted to the larger half of a family's points."
)
TRAINED = f"Trained networks have 1 or {DEPTH} hidden layers of ReLUs, and are the best of {SEEDS} starts."
HINT = "Click a point to open its network, or press the arrow keys in the plot."
TOLERANCE = Parameter("Towers for ε", "The error for which the towers are counted", 1e-6, 1, True)


class SizesPanel(TaskPanel):
    id, title, locked_by = "sizes", "Sizes", ("constructions",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "sizes")
        self._go = button("Measure", "Measure error against size (Ctrl+Shift+L)", self.start)
        self.tolerance = NumberSlider(TOLERANCE)
        self.tolerance.moved.connect(self._set_tolerance)
        self.tolerance.released.connect(workspace.end_gesture)
        self.chosen = name_widget(label(wrap=True), "Open point")
        self.stops = name_widget(label(wrap=True), "Families that ended early")
        notes = (label(text, "muted", wrap=True) for text in (HINT, SLOPES, TRAINED))
        self._results = self.tolerance, self.chosen, *notes
        about = label(ABOUT, "muted", wrap=True)
        fill(self.content, about, self._go, self.message, *self._results, self.stops, spacing=10)
        workspace.leaving.connect(self.cancel)
        WhileShown(workspace, self, self._follow)

    def start(self) -> None:
        finish_typing()
        work = partial(_run_scaling, self.workspace.scene)
        self._run_reporting("Measuring error against size", work, self._keep)

    def depends_on(self, scene: Scene) -> object:
        return scene.training.scaling and scene.training.scaling.points

    def _keep(self, report: Scaling, first: bool) -> None:
        scene = self.workspace.scene
        if scene.training.scaling and not first:  # The user may have set another ε meanwhile.
            report = replace(report, tolerance=scene.training.scaling.tolerance)
        scene = with_scaling(scene, report)
        if first:
            self.workspace.edit(scene, ORIGIN)
            self.workspace.panel_wanted.emit("scaling")
        else:
            self.workspace.extend_edit(scene, ORIGIN, live=False)

    def _set_tolerance(self, value: float, live: bool) -> None:
        if found := self.workspace.scene.training.scaling:
            scene = with_scaling(self.workspace.scene, replace(found, tolerance=value))
            self.workspace.edit(scene, ORIGIN, live)

    def _outdate(self) -> None:
        self.cancel()
        self.message.say("" if can_scale(self.workspace.scene) else f"This needs {NEEDS}.")

    def _follow(self) -> None:
        scene = self.workspace.scene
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
            self.chosen.setText(_describe_point(own) if own else "The open network is not on the plot.")


def _run_scaling(scene: Scene, report: Callable[[Scaling], None]) -> Work[None]:
    start = monotonic()
    for found in iter_scaling(scene):
        if found:
            report(found)
        yield min((monotonic() - start) / SECONDS, 1)


def _describe_point(point: ScalingPoint) -> str:
    return f"Open: {FAMILIES[point.family]}\n{point.size:,} parameters\nWorst error {short(point.error)}"
