"""The dialog in which a lecturer says how a step's task answers back."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QPlainTextEdit, QWidget

from explorer.document import steps
from explorer.document.document import MOST_CHOICES, Choice, Step
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.export.faults import first_fault
from explorer.topics.checks import check_syntax, suggest_checks
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import Message, label, text_box
from explorer.ui.widgets.rows import hbox, stack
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


class TaskForm(QDialog):
    """It leaves the window free, so that the task can be done there. Every key goes into the document."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Answer and checks of step {index + 1}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._index = workspace, index
        self._step = step = workspace.document.steps[index]
        self.message, form, self.texts = Message(), QFormLayout(), dict[str, QPlainTextEdit]()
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
        suggest.setAutoDefault(False)  # Or Enter in any box would write over the checks.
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
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        stack(self, form, self.message, None, close, margins=(12, 12, 12, 12))
        self.resize(640, 0)
        workspace.changed.connect(self._follow)
        self.finished.connect(self._end)

    def _write(self) -> None:
        texts = {field: box.toPlainText() for field, box in self.texts.items()}
        lists = {field: tuple(filter(None, map(str.strip, texts[field].splitlines()))) for field in LISTS}
        choices = (Choice(a.text().strip(), b.text(), c.isChecked()) for a, b, c in self.choices)
        changes = {**texts, **lists, "choices": tuple(choice for choice in choices if choice.text)}
        changed = steps.change_step(self._workspace.document.steps, self._index, **changes)
        self._step = changed[self._index]
        self._workspace.set_steps(changed, self)
        self._workspace.worker.submit(self._warn, _fault_job(self._step, changed), urgent=False)

    def _follow(self) -> None:
        """Another edit of the step, such as an undo, would leave the boxes out of date."""
        if self._workspace.document.steps[self._index : self._index + 1] != (self._step,):
            self.close()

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
