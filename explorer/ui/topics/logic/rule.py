"""The perceptron rule, a correction at a time."""

from collections.abc import Iterator
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.document import logic
from explorer.engine.worker import Job
from explorer.figures.ticks import short
from explorer.learning.perceptron import PerceptronStep, perceptron_rule
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.player import Player
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace
from explorer.words import counted

SLOW, FAST = 500, 60
"""Milliseconds for each frame of a run: while it can be followed, and afterwards."""
FOLLOWED = 12
"""Corrections. After these, a run gathers speed."""


class RuleControls(QWidget):
    changed = Signal()
    """It has started or stopped, or has news."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._steps: Iterator[tuple[int, PerceptronStep]] | None = None
        self._count = 0
        self._busy = False
        self._player = Player(workspace, self, self._state, SLOW)
        self._player.due.connect(self.step)
        self._player.interrupted.connect(self.end)
        self._step = button("Step", "Correct the next wrong row", self.step)
        self._run = button("Run", "Go on until every row is right, or the weights repeat", self.toggle)
        self.news = name_widget(label(kind="muted", wrap=True), "The perceptron rule's progress")
        for each in (self._step, self._run):
            each.setFixedWidth(60)
        row = hbox((label("Perceptron rule", "heading"), 1), self._step, self._run)
        stack(self, row, self.news, margins=(0, 8, 0, 0))
        Lock(workspace, self, "training")

    @property
    def running(self) -> bool:
        return self._player.playing

    def _state(self) -> object:
        return self._workspace.scene.target, self._workspace.scene.model.network

    def toggle(self) -> None:
        self._set_running(not self.running)
        if self.running:
            self.step()
        else:
            self._workspace.end_gesture()

    def _set_running(self, running: bool) -> None:
        self._player.set_playing(running)
        self._run.setText("Stop" if running else "Run")
        self._step.setEnabled(not running)
        self.changed.emit()

    def step(self) -> None:
        scene = self._workspace.scene
        unit, samples = logic.unit_of(scene), scene.samples
        if self._busy or not (unit and samples):
            return
        if self._steps is None:
            rule = perceptron_rule(unit.weights, -unit.threshold, samples.points, samples.values)
            self._steps, self._count = enumerate(rule, 1), 0
        self._busy = True
        stride = 1 + self._count // (2 * FOLLOWED) if self.running else 1
        self._workspace.worker.submit(self._apply, _skip_job(self._steps, stride), urgent=False)

    def _apply(self, outcome: tuple[int, PerceptronStep]) -> None:
        (count, step), workspace, self._busy = outcome, self._workspace, False
        self._count = count - bool(step.outcome)
        self.news.setText(self._describe(step))
        self.changed.emit()
        self._player.frame_ms = SLOW if count < FOLLOWED else FAST
        with self._player.showing_frame():
            workspace.set_view(self.running, **logic.at_row(workspace.scene, step.row))
            now, new = logic.unit_of(workspace.scene), logic.ThresholdUnit(step.weights, 0.0 - step.bias)
            if now and (now.threshold != new.threshold or (now.weights != new.weights).any()):
                workspace.edit(logic.with_unit(workspace.scene, new), self, self.running, by="training")
        if step.outcome:
            self._steps = None
            self._set_running(False)
            workspace.end_gesture()

    def _describe(self, step: PerceptronStep) -> str:
        samples, made = self._workspace.scene.samples, counted(self._count, "correction")
        if samples and step.row is not None:
            at = ", ".join(short(x) for x in samples.points[step.row])
            fault = "did not fire: added" if samples.values[step.row, 0] > 0.5 else "fired: subtracted"
            return f"Correction {self._count:,}. ({at}) {fault}."
        if step.outcome == "converged":
            return f"Converged after {made}: every row is right."
        if step.outcome == "cycle":
            return f"A cycle: the weights repeat every {step.period:,} corrections, and never settle."
        return f"Stopped after {made}, with neither convergence nor a cycle."

    def end(self) -> None:
        """Ends the run, at any other edit or an undo."""
        self._workspace.worker.cancel(self._apply)
        self._steps, self._busy = None, False
        self.news.setText("Corrects the weights at each wrong row.")
        self._set_running(False)


def _skip_job(steps: Iterator[tuple[int, PerceptronStep]], stride: int) -> Job:
    """Gives the last of the next `stride` steps."""
    for last in islice(steps, stride):
        if last[0] % 16 == 0:
            yield None
    yield last
