"""The dialog in which a lecturer says how a step's task answers back."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QPlainTextEdit, QWidget

from explorer.document import steps
from explorer.document.document import MOST_CHOICES, Choice, Step
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.export.faults import first_fault
from explorer.topics.checks import check_syntax, suggest_checks
from explorer.ui.teaching.talk.step_form import StepForm
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label, text_box
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace

HINTS = {
    "checks": ("Done when", "One condition on each line, such as {{worst}} < 0.1"),
    "notice": ("What to notice", "Shown once the task is done"),
    "answer": ("Answer", "Shown when the reader asks for it"),
    "needs": (
        "Controls",
        "Their names, one on each line. The first is pointed at, and all others are hidden.",
    ),
}
LISTS = "checks", "needs"
UNCHANGED = "Do the task yourself in the window first, starting from this step’s scene."


class TaskForm(StepForm):
    """While it is open, the task can be done in the window."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int) -> None:
        super().__init__(parent, workspace, index, "Answer and checks of step")
        step = self._step
        form, self.texts = QFormLayout(), dict[str, QPlainTextEdit]()
        for field, (title, hint) in HINTS.items():
            value = getattr(step, field)
            box = QPlainTextEdit("\n".join(value) if field in LISTS else value, placeholderText=hint)
            box.setTabChangesFocus(True)
            box.setFixedHeight(62)
            box.textChanged.connect(self._write)
            self.texts[field] = name_widget(box, title, hint)
            form.addRow(title, box)
        tip = "Do the task in the window, and this writes the conditions that notice it"
        suggest = button("Use what I have changed", tip, self._suggest)
        form.insertRow(1, "", hbox(suggest, None))
        form.addRow(
            "Choices", label("For a question. Tick the right one, and give a reason for each.", "muted")
        )
        self.choices = []
        for k, choice in enumerate((*step.choices, *[Choice("")] * MOST_CHOICES)[:MOST_CHOICES], 1):
            right = name_widget(QCheckBox(), f"Choice {k} is right", "This one is right")
            text, reason = text_box(f"Choice {k} text"), text_box(f"Choice {k} reason")
            for line, value, hint in (
                (text, choice.text, "A few words"),
                (reason, choice.reason, "Why, or why not"),
            ):
                line.setText(value)
                line.setCursorPosition(0)
                line.setPlaceholderText(hint)
                line.textEdited.connect(self._write)
            right.setChecked(choice.right)
            right.clicked.connect(self._write)
            form.addRow("", hbox(right, (text, 1), (reason, 3)))
            self.choices.append((text, reason, right))
        stack(self, form, self.message, None, self._close, margins=(12, 12, 12, 12))
        self.resize(640, 0)
        # Another edit of the step, such as an undo, would leave the boxes out of date.
        self._watch = Watch(workspace, self, lambda: self._steps[index : index + 1], self.close)
        self._watch.accept()
        self.finished.connect(self._end)

    def _write(self) -> None:
        texts = {field: box.toPlainText() for field, box in self.texts.items()}
        lists = {field: tuple(filter(None, map(str.strip, texts[field].splitlines()))) for field in LISTS}
        choices = (Choice(a.text().strip(), b.text(), c.isChecked()) for a, b, c in self.choices)
        changes = {**texts, **lists, "choices": tuple(choice for choice in choices if choice.text)}
        with self._watch.own_edit():
            self._change(self, **changes)
        self._workspace.worker.submit(self._warn, _fault_job(self._step, self._steps), urgent=False)

    def _end(self) -> None:
        for receiver in self._warn, self._take:
            self._workspace.worker.cancel(receiver)
        self._workspace.end_gesture()

    def _suggest(self) -> None:
        self._workspace.worker.submit(self._take, _suggestion_job(self._workspace.scene, self._step.scene))

    def _take(self, checks: list[str]) -> None:
        if checks:
            self.texts["checks"].setPlainText("\n".join(checks))
        else:
            self.message.say(UNCHANGED)

    def _warn(self, outcome: tuple[str, str]) -> None:
        self.message.say(outcome[1], self.texts.get(outcome[0]))


def _suggestion_job(scene: Scene, start: Scene) -> Job:
    yield suggest_checks(scene, start)


def _fault_job(step: Step, talk: steps.Steps) -> Job:
    try:
        for check in step.checks:
            check_syntax(check)
    except InputError as error:
        yield "checks", str(error)
        return
    if step.choices and not any(choice.right for choice in step.choices):
        yield "choices", "Tick the choice that is right."
        return
    yield (yield from first_fault(step, talk, ("notice", "answer")))
