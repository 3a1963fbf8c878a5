"""The perceptron rule, a correction at a time."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QWidget

from explorer.document import logic
from explorer.engine.worker import Job
from explorer.figures.ticks import short
from explorer.learning.perceptron import PerceptronStep, perceptron_rule
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import Workspace
from explorer.words import counted

SLOW, FAST = 500, 60
"""Milliseconds for each frame of a run: while it can be followed, and afterwards."""
FOLLOWED = 12
"""Corrections. After these, a run gathers speed."""


class RuleControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._steps: Iterator[tuple[int, PerceptronStep]] | None = None
        self._count = 0
        self._left: object = ()
        """The target and the network as the last step left them; None while one is being applied."""
        self._busy = self.running = False
        self._frame = QTimer(self, singleShot=True)
        self._frame.timeout.connect(self._advance)
        self._step = button("Step", "Correct the next wrong row", self._advance)
        self._run = button("Run", "Go on until every row is right, or the weights repeat", self._run_or_stop)
        self.news = name_widget(label(kind="muted", wrap=True), "The perceptron rule's progress")
        row = QHBoxLayout()
        row.addWidget(label("Perceptron rule", "heading"), 1)
        for each in (self._step, self._run):
            each.setFixedWidth(60)
            row.addWidget(each)
        stack(self, row, self.news, margins=(0, 8, 0, 0))
        Lock(workspace, self, "training")
        workspace.changed.connect(self._follow)

    @property
    def _state(self) -> object:
        return self._workspace.scene.target, self._workspace.scene.model.network

    def _run_or_stop(self) -> None:
        self._set_running(not self.running)
        if self.running:
            self._advance()
        else:
            self._workspace.end_gesture()

    def _set_running(self, running: bool) -> None:
        self.running = running
        self._frame.stop()
        self._run.setText("Stop" if running else "Run")
        self._step.setEnabled(not running)

    def _advance(self) -> None:
        scene = self._workspace.scene
        unit, samples = logic.unit_of(scene), scene.samples
        if self._busy or not (unit and samples):
            return
        if self._steps is None:
            rule = perceptron_rule(unit.weights, -unit.threshold, samples.points, samples.values)
            self._steps, self._count = enumerate(rule, 1), 0
        self._busy = True
        stride = 1 + self._count // (2 * FOLLOWED) * self.running
        self._workspace.worker.submit(self._apply, self._take(self._steps, stride), urgent=False)

    @staticmethod
    def _take(steps: Iterator[tuple[int, PerceptronStep]], stride: int) -> Job:
        while stride > 16:
            last = deque(islice(steps, 16), 1)[0]
            if last[1].outcome:
                yield steps, *last
                return
            stride -= 16
            yield None
        yield steps, *deque(islice(steps, stride), 1)[0]

    def _apply(self, outcome: tuple[object, int, PerceptronStep]) -> None:
        steps, count, step = outcome
        if steps is not self._steps:
            return
        workspace, self._busy, self._left = self._workspace, False, None
        self._count = count - bool(step.outcome)
        self.news.setText(self._told(step))
        workspace.set_view(self.running, **logic.at_row(workspace.scene, step.row))
        now, new = logic.unit_of(workspace.scene), logic.ThresholdUnit(step.weights, 0.0 - step.bias)
        if now and (now.threshold != new.threshold or (now.weights != new.weights).any()):
            workspace.edit(logic.with_unit(workspace.scene, new), self, self.running, by="training")
        self._left = self._state
        if step.outcome:
            self._steps = None
            self._set_running(False)
            workspace.end_gesture()
        elif self.running:
            self._frame.start(SLOW if count < FOLLOWED else FAST)

    def _told(self, step: PerceptronStep) -> str:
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

    def _follow(self) -> None:
        """Any other edit, or an undo, ends the run."""
        if self._left != self._state and (self._left is not None):
            self._workspace.worker.cancel(self._apply)
            self._left, self._steps, self._busy = self._state, None, False
            self._set_running(False)
            self.news.setText("Corrects the weights at each wrong row.")
