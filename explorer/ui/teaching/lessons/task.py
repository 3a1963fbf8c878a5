"""The card of a step's task, which says when it is done, takes a choice, and reveals the answer."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from explorer.document.document import MOST_CHOICES, Step
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.ui.keys import native_keys
from explorer.ui.teaching.terms import LinkedProse
from explorer.ui.widgets.buttons import name_widget, option
from explorer.ui.widgets.prose import TextScrollArea
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

TURN_IDLE_MS = 150
"""A turn of the camera is checked once it has paused so long."""


class TaskCard(QFrame):
    """A task has a part for each check, and one for its question. A part that was done once stays done."""

    progressed = Signal()
    """A part has been done, or another step is on show."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("task")
        self._workspace, self._step = workspace, Step("", workspace.scene, ())
        self.met: set[int] = set()
        """The checks that have held."""
        self._chosen: int | None = None
        self._revealed = False
        self._look: object = None
        self.task, self.reply = LinkedProse(workspace), LinkedProse(workspace)
        for words in self.task, self.reply:
            words.setStyleSheet("font-size: 14px")
        self.choices = [option("", f"Choice {k + 1}", "Choose this answer") for k in range(MOST_CHOICES)]
        for index, choice in enumerate(self.choices):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice.clicked.connect(partial(self._choose, index))
        self.reveal = name_widget(QPushButton("Answer"), "Show the answer", "Show or hide the answer")
        """The lesson's panel puts it among its buttons."""
        self.reveal.setCheckable(True)
        self.reveal.clicked.connect(self._toggle_answer)
        self._row = QWidget()
        hbox(*self.choices, parent=self._row, spacing=4)
        self._words = TextScrollArea(self.task, self.reply)
        stack(self, (self._words, 1), self._row, margins=(10, 6, 6, 4), spacing=3)
        self._turned = QTimer(self, singleShot=True, interval=TURN_IDLE_MS)
        self._turned.timeout.connect(self._check)
        workspace.changed.connect(self._check)
        workspace.turned.connect(self._turned.start)

    @property
    def checking(self) -> bool:
        """Whether a check is yet to be asked for."""
        return self._turned.isActive()

    @property
    def done(self) -> bool:
        """A task with nothing to check and nothing to choose is done once its answer has been read."""
        step = self._step
        if not (step.checks or step.choices):
            return self._revealed
        answered = not step.choices or (self._chosen is not None and step.choices[self._chosen].right)
        return answered and len(self.met) == len(step.checks)

    def show_step(self, step: Step) -> None:
        """Starts the task afresh."""
        self._workspace.worker.cancel(self._take)
        self._step, self.met, self._chosen, self._revealed = step, set(), None, False
        self.setVisible(bool(step.task))
        self.task.show_text(native_keys(step.task), step.scene, "Try:")
        self._row.setVisible(bool(step.choices))
        for button, choice in zip(self.choices, (*step.choices, *[None] * MOST_CHOICES), strict=False):
            button.setVisible(bool(choice))
            button.setText(choice.text.replace("&", "&&") if choice else "")
            button.setAccessibleDescription(choice.text if choice else "")
        self.reveal.setVisible(bool(step.task and step.answer))
        self.reveal.setChecked(False)
        self._say()
        self._check()

    def _check(self) -> None:
        self._colour()
        scene, step = self._workspace.scene, self._step
        if self.isVisible() and len(self.met) < len(step.checks) and scene != step.scene:
            self._workspace.worker.submit(self._take, _check_job(step, scene, self.met.copy()), urgent=False)

    def _take(self, index: int) -> None:
        if index not in self.met:
            self.met.add(index)
            self.reveal.setChecked(False)
            self._say()

    def _choose(self, index: int) -> None:
        self._chosen = index
        self.reveal.setChecked(False)
        self._say(self._step.choices[index].reason)

    def _toggle_answer(self) -> None:
        self._revealed = True
        self._say()

    def _say(self, reason: str = "") -> None:
        """Replies to the last thing that the reader did."""
        step, lead, text = self._step, "", ""
        for index, button in enumerate(self.choices):
            button.setChecked(index == self._chosen)
        right = self._chosen is not None and step.choices[self._chosen].right
        if self.reveal.isChecked():
            lead, text = "Answer:", step.answer
        elif self._chosen is not None and (reason or not right or not step.checks):
            lead, text = "✓ Right." if right else "Not quite.", step.choices[self._chosen].reason
        elif step.checks and len(self.met) == len(step.checks):
            lead, text = "✓ Done." if self.done else "Now choose.", step.notice
        elif self.met:
            lead, text = f"✓ {len(self.met)} of {len(step.checks)}.", "Go on with the rest of the task."
        self.reply.show_text(native_keys(text), step.scene, lead)
        self._colour()
        self.progressed.emit()

    def _colour(self) -> None:
        theme, done = self._workspace.theme, self.done and bool(self._step.checks or self._step.choices)
        if self._look != (theme, done):
            self._look = theme, done
            tint = theme.series[1] if done else theme.accent
            ground = theme.fade(tint, 0.14) if done else theme.panel
            self.setStyleSheet(f"#task {{ background: {ground}; border-left: 3px solid {tint}; }}")


def _check_job(step: Step, scene: Scene, met: set[int]) -> Job:
    from explorer.topics.checks import is_met

    for index, check in enumerate(step.checks):
        if index not in met and (yield from is_met(check, scene, step.scene)):
            met.add(index)
            yield index
