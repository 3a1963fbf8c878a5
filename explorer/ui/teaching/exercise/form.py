"""The dialog in which a lecturer makes an exercise of the open document."""

from typing import cast

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from explorer.document.document import Document, for_students
from explorer.document.exercise import CONTROLS, KINDS, MOST_WORTH, Exercise, Goal, GoalKind, credit_rule
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.exercise_authoring import (
    STARTS,
    ExerciseStart,
    check_provable,
    review_exercise,
    start_from,
)
from explorer.engine.marking import Grade
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.targets.domain import number
from explorer.ui.widgets.buttons import name_widget, option
from explorer.ui.widgets.choices import choose, combo_box, offer
from explorer.ui.widgets.controls import Message, format_for_box, label, text_box
from explorer.ui.widgets.rows import hbox, row_of, stack
from explorer.ui.workspace import Workspace

STATES = FREE, LOCKED, HIDDEN = "Free", "Locked", "Hidden"
SAME_START = {"": "The same start as before"}
DEBOUNCE_MS = 150
"""Milliseconds from a change until it is reviewed."""


class ExerciseForm(QDialog):
    made = Signal(object, str)
    """The Exercise, and the document's title."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, draft: Exercise, goals: dict[GoalKind, Goal]
    ) -> None:
        """`goals` holds a suggestion for each kind that suits the target."""
        super().__init__(parent)
        self._workspace, self._scene, self._draft = workspace, workspace.scene, draft
        self._goals = goals | {draft.goal.kind: draft.goal}
        self._accepting = False
        editing = workspace.document.exercise is not None
        self.setWindowTitle("Edit the exercise" if editing else "Make an exercise")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.title = name_widget(QLineEdit(workspace.document.title), "Title of the exercise")
        self.title.setPlaceholderText("Optional. Students see it above the task.")
        self.task = name_widget(QPlainTextEdit(draft.task, tabChangesFocus=True), "Task")
        self.task.setPlaceholderText(r"What should students do? Mathematics goes between \( and \).")
        self.task.setFixedHeight(76)
        self.hints = name_widget(QPlainTextEdit("\n".join(draft.hints), tabChangesFocus=True), "Hints")
        self.hints.setPlaceholderText("Optional. One on each line. Students ask for them one at a time.")
        self.hints.setFixedHeight(48)
        kinds = {kind: f"{KINDS[kind]} (%)" if kind == "accuracy" else KINDS[kind] for kind in goals}
        self.kind = combo_box("Kind of goal", kinds)
        choose(self.kind, draft.goal.kind)
        self.start = combo_box("Students start from", SAME_START | STARTS if draft.start else STARTS)
        self.value = text_box("Value to reach")
        self.value.setFixedWidth(90)
        self.neurons = _limit("Most hidden neurons", draft.goal.neurons)
        self.layers = _limit("Most hidden layers", draft.goal.layers)
        self.points = name_widget(QDoubleSpinBox(decimals=1, minimum=0.1, maximum=MOST_WORTH), "Points")
        self.points.setValue(draft.points)
        self.partial = name_widget(QSpinBox(maximum=100, singleStep=10, suffix="%"), "Most partial credit")
        self.partial.setValue(round(100 * draft.partial))
        self.rule = name_widget(label(kind="muted", wrap=True), "Rule for points")
        for box in self.points, self.partial:
            box.setFixedWidth(90)
            box.valueChanged.connect(self._show_rule)
        self._show_rule()
        self.verdict, self.message = name_widget(label(wrap=True), "Your own network"), Message()
        self._states = {name: QButtonGroup(self) for name in CONTROLS}
        form = QFormLayout()
        form.addRow("Title", self.title)
        form.addRow("Task", self.task)
        form.addRow("Hints", self.hints)
        form.addRow("Goal", row_of(self.kind, self.value))
        limits = hbox(self.neurons, label("hidden neurons, in"), self.layers, label("hidden layers"), None)
        form.addRow("At most", limits)
        form.addRow("Points", hbox(self.points, label("with partial credit up to"), self.partial, None))
        form.addRow("", self.rule)
        form.addRow("Start from", self.start)
        form.addRow("Controls", self._controls())
        choice = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choice.Ok | choice.Cancel)
        name_widget(buttons.button(choice.Ok), "Keep the exercise").setText("Apply" if editing else "Make it")
        buttons.accepted.connect(self._finish)
        buttons.rejected.connect(self.reject)
        stack(self, form, 6, self.verdict, self.message, None, buttons, margins=(11, 11, 11, 11))
        self.resize(680, 640)
        self.task.setFocus()
        self._pause = QTimer(self, singleShot=True, interval=DEBOUNCE_MS)
        self._pause.timeout.connect(self._review)
        self.kind.activated.connect(self._suggest)
        for signal in (
            self.value.textEdited,
            self.neurons.valueChanged,
            self.layers.valueChanged,
            self.start.activated,
            *(group.idClicked for group in self._states.values()),
        ):
            signal.connect(self._outdate)
        self._suggest()

    def keep_start(self) -> None:
        """Offers only the old start. The others come from the window's scene, not the exercise's."""
        offer(self.start, SAME_START)

    def done(self, result: int) -> None:
        self._pause.stop()
        self._workspace.worker.cancel(self._take)
        super().done(result)

    def _controls(self) -> QGridLayout:
        grid, draft = QGridLayout(), self._draft
        grid.setSpacing(3)
        grid.setColumnStretch(0, 1)
        for row, (name, text) in enumerate(CONTROLS.items()):
            now = HIDDEN if name in draft.hidden else LOCKED if name in draft.locked else FREE
            grid.addWidget(label(text), row, 0)
            for index, state in enumerate(STATES):
                button = option(state, f"{state}: {text}")
                button.setChecked(state == now)
                self._states[name].addButton(button, index)
                grid.addWidget(button, row, index + 1)
        return grid

    @property
    def _goal(self) -> Goal:
        return self._goals[cast(GoalKind, self.kind.currentData())]

    def _show_rule(self) -> None:
        self.rule.setText(credit_rule(self.points.value(), self.partial.value() / 100))

    def _suggest(self) -> None:
        goal = self._goal
        self.value.setVisible(goal.kind != "table")
        self.value.setText(
            format_for_box(round(100 * goal.value, 9) if goal.kind == "accuracy" else goal.value)
        )
        self._outdate()

    def _outdate(self) -> None:
        self._workspace.worker.cancel(self._take)
        self._accepting = False
        self.verdict.setText("Checking your own network…")
        self._pause.start()

    def _finish(self) -> None:
        if self.task.toPlainText().strip():
            self._pause.stop()
            self._accepting = True
            self._review()
        else:
            self.message.say("Say what students should do.")
            self.task.setFocus()

    def _exercise(self) -> Exercise:
        goal, value = self._goal, number(self.value.text())
        if goal.kind == "accuracy" and not 0 < value <= 100:
            raise InputError("The accuracy to reach must be above 0% and up to 100%.")
        neurons, layers = (None if box.value() < 0 else box.value() for box in (self.neurons, self.layers))
        locked, hidden = (
            tuple(name for name, group in self._states.items() if STATES[group.checkedId()] == state)
            for state in (LOCKED, HIDDEN)
        )
        goal = replace(goal, value=value / 100 if goal.kind == "accuracy" else value)
        goal = replace(goal, neurons=neurons, layers=layers)
        task = self.task.toPlainText().strip()
        hints = tuple(filter(None, map(str.strip, self.hints.toPlainText().splitlines())))
        draft = replace(self._draft, points=self.points.value(), partial=self.partial.value() / 100)
        return replace(draft, task=task, hints=hints, goal=goal, locked=locked, hidden=hidden)

    def _review(self) -> None:
        self._workspace.worker.cancel(self._take)
        try:
            exercise = self._exercise()
        except InputError as error:
            self.verdict.clear()
            self.message.say(str(error), self.value)
        else:
            job = _review_job(self._scene, exercise, self.start.currentData())
            self._workspace.worker.submit(self._take, job)

    def _take(self, news: Exercise | str | tuple[Grade, str]) -> None:
        match news:
            case Exercise() as exercise if self._accepting:
                self.accept()
                self.made.emit(exercise, self.title.text().strip())
            case str(complaint):
                self.verdict.clear()
                self.message.say(complaint)
            case (Grade() as mark, str(warning)):
                verdict = "✓ Your own network meets" if mark.met else "Your own network does not meet"
                self.verdict.setText(" ".join((f"{verdict} this goal.", *mark.lines)))
                self.message.say(warning)


def _limit(name: str, most: int | None) -> QSpinBox:
    box = name_widget(QSpinBox(minimum=-1, maximum=10**8), name, "Go below 0 for no limit")
    box.setSpecialValueText("any")
    box.setValue(-1 if most is None else most)
    box.setFixedWidth(90)
    return box


def _review_job(scene: Scene, exercise: Exercise, start: ExerciseStart | None) -> Job:
    """Gives the exercise with its start, which is all that accepting waits for, and then the review."""
    try:
        model: Model | None = start_from(scene, start) if start else exercise.start
        exercise = replace(exercise, start=model)
        _ = for_students(Document(scene, exercise=exercise)).network
        yield from check_provable(scene, exercise)
        yield exercise
        yield (yield from review_exercise(scene, exercise))
    except InputError as error:
        yield str(error)
