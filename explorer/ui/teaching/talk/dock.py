"""The dock that lists a talk's steps, and edits their words."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QPushButton, QVBoxLayout, QWidget

from explorer.document import steps
from explorer.document.document import Step
from explorer.document.progress import current_step, is_same_picture
from explorer.document.steps import Steps
from explorer.engine.sweeps import readable_sweeps
from explorer.engine.worker import Job
from explorer.ui.keys import native_keys
from explorer.ui.panels.panel import Panel
from explorer.ui.teaching.talk.step_form import StepForm
from explorer.ui.teaching.talk.step_list import StepList
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import Message, is_for_window, label, text_box
from explorer.ui.workspace import Workspace
from explorer.words import counted

EMPTY = "Set up the network and the panels as the audience should see them, then press Capture."
ASIDE = "A scene that is in no step is kept here when you show a step. It is saved, but not presented."
MARKUP = r"\(x^2\) is mathematics. {{worst}} is the scene’s error, and {{worst@2}} is step 2’s."
DIFFERS = "The window shows a scene that is not step {}’s. Capture it, or update the step (Ctrl+Shift+M)."
CAPTIONS = {
    "figure": ("Caption", "Under the figure"),
    "title": ("Subtitle", "Under the title"),
    "text": ("Text", "A paragraph to a line. Start one with “- ” for a bullet."),
}
"""What the caption is called on each kind of slide, and its hint."""
WORDS_ONLY = "This slide shows only its words. Numbers such as {{worst}} come from its scene."
SEVERAL = "This slide has several scenes. Show and update each of them under Slide layout…"
Form = TypeVar("Form", bound=StepForm)


class _StepTextEdit(QPlainTextEdit):
    """A text box whose every key goes straight into the document, so undo is the document's."""

    def __init__(self, hint: str) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True, undoRedoEnabled=False)
        self.setMinimumHeight(36)

    def event(self, event: QEvent) -> bool:
        if is_for_window(event, undo_too=True):
            event.ignore()
            return False
        return super().event(event)

    def sizeHint(self) -> QSize:
        return QSize(200, 44)


class StepsPanel(Panel):
    id, title, role = "steps", "Steps", "list"
    ticked, visited = Signal(Step), Signal(Step)
    """Those of the layout's form."""

    def __init__(self, workspace: Workspace) -> None:
        self.list = name_widget(StepList(workspace), "Steps")
        self.name = text_box("Step title")
        self.name.setPlaceholderText("Title")
        self.texts = {
            "caption": name_widget(_StepTextEdit(""), "Step caption"),
            "task": name_widget(_StepTextEdit("The one thing to try"), "Step task"),
            "notes": name_widget(_StepTextEdit("For the speaker"), "Step notes"),
        }
        self._empty = label(EMPTY, "muted", wrap=True)
        self._shown: Steps = ()
        self._opening = -1
        self.buttons, self._tools = QHBoxLayout(), QHBoxLayout()
        self._tools.setSpacing(0)
        self._tool_buttons: list[QWidget] = []
        body = QWidget(autoFillBackground=True)
        body.setMinimumWidth(210)
        column = QVBoxLayout(body)
        column.addLayout(self.buttons)
        column.addWidget(self._empty)
        column.addWidget(self.list, 6)
        column.addLayout(self._tools)
        self.aside = name_widget(QPushButton(), "Scenes put aside", ASIDE)
        self.aside.hide()
        column.insertWidget(1, self.aside)
        self._lay_out = button("Slide layout…", "The slide’s kind, panels and scenes", self.lay_out)
        column.addWidget(self._lay_out)
        column.addWidget(self.name)
        self._titles = {field: label(field.capitalize(), "muted") for field in self.texts}
        for field, box in self.texts.items():
            column.addWidget(self._titles[field])
            column.addWidget(box, 1)
            box.textChanged.connect(partial(self._write, field))
        self._checks = button("Answer and checks…", "How the task answers back in a lesson", self._open_form)
        column.addWidget(self._checks)
        self._hint, self.message = label(MARKUP, "muted", wrap=True), Message()
        column.addWidget(self._hint)
        column.addWidget(self.message)
        column.setSpacing(3)
        super().__init__(workspace, body)
        self.name.textEdited.connect(self._name)
        self.name.returnPressed.connect(self.texts["caption"].setFocus)
        self.list.currentRowChanged.connect(self._choose)
        workspace.changed.connect(self._follow)

    @property
    def steps(self) -> Steps:
        return self.workspace.document.steps

    @property
    def index(self) -> int:
        """Of the chosen step; −1 only if there are none."""
        return self.list.currentRow()

    def add_tool(self, picture: str, name: str, act: Callable[[], object]) -> None:
        """Puts a button that acts on the chosen step under the list."""
        button = self.add_button(picture, name, act)
        button.setIconSize(QSize(20, 20))
        self._tools.addWidget(button)
        self._tool_buttons.append(button)

    def rename(self) -> None:
        self.reveal()
        self.name.setFocus()
        self.name.selectAll()

    def _open_form(self) -> None:
        from explorer.ui.teaching.talk.task_form import TaskForm

        self._new_form(TaskForm).show()

    def lay_out(self) -> None:
        from explorer.ui.teaching.talk.slide_form import SlideForm

        form = self._new_form(SlideForm)
        form.ticked.connect(self.ticked)
        form.visited.connect(self.visited)
        form.show()

    def choose_sliders(self) -> None:
        from explorer.ui.teaching.talk.slider_form import SliderForm

        self._new_form(SliderForm).show()

    def _new_form(self, form: Callable[[QWidget, Workspace, int], Form]) -> Form:
        """Makes a form for the chosen step, in place of any other, which its edits would outdate."""
        for earlier in self.findChildren(StepForm):
            earlier.close()
        return form(self, self.workspace, self.index)

    def _name(self, text: str) -> None:
        self.name.setModified(False)
        self.workspace.set_steps(steps.change_step(self.steps, self.index, name=text), self.name)

    def _write(self, field: str) -> None:
        box = self.texts[field]
        self.workspace.set_steps(steps.change_step(self.steps, self.index, **{field: box.toPlainText()}), box)

    def _choose(self) -> None:
        self.workspace.end_gesture()
        self._fill()
        self._advise()

    def _advise(self) -> None:
        """Says so if the chosen step's words are beside another picture."""
        step = self.steps[self.index] if self.steps else None
        if step and step.kind != "figure":
            self._hint.setText(WORDS_ONLY)
        elif step and step.beside:
            self._hint.setText(SEVERAL)
        elif step and not is_same_picture(step.scene, self.workspace.scene):
            self._hint.setText(native_keys(DIFFERS.format(self.index + 1)))
        else:
            self._hint.setText(MARKUP)

    def _follow(self) -> None:
        aside = len(self.workspace.document.aside)
        self.aside.setText(f"{counted(aside, 'scene')} put aside")
        self.aside.setVisible(bool(aside))
        self._follow_steps(self._shown, self.steps)
        self._advise()

    def _follow_steps(self, before: Steps, now: Steps) -> None:
        if now is before and self._opening == self.workspace.openings:
            return
        # Choose the first step that differs, so that an undo shows what it did. A move renumbers citations.
        pairs = list(zip(before, now, strict=False)) if self._opening == self.workspace.openings else []
        moved = [one.scene is not other.scene or one.name != other.name for one, other in pairs]
        edited = [one is not other for one, other in pairs]
        index = [*(moved if any(moved) or len(before) != len(now) else edited), True].index(True)
        if self._opening != self.workspace.openings:
            index = current_step(self.workspace.document)
        self._shown, self._opening = now, self.workspace.openings
        self.list.show_steps(now)
        if now:
            with QSignalBlocker(self.list):
                self.list.choose([min(index, len(now) - 1)])
        self._empty.setVisible(not now)
        self._fill()

    def _fill(self) -> None:
        step = self.steps[self.index] if self.steps else Step("", self.workspace.scene, ())
        for widget in self.name, self._lay_out, self._checks, *self.texts.values(), *self._tool_buttons:
            widget.setEnabled(bool(self.steps))
        title, hint = CAPTIONS[step.kind]
        self._titles["caption"].setText(title)
        self.texts["caption"].setPlaceholderText(hint)
        self.texts["caption"].setMinimumHeight(110 if step.kind == "text" else 36)
        if self.name.text() != step.name:
            self.name.setText(step.name)
        for field, box in self.texts.items():
            if box.toPlainText() != getattr(step, field):
                with QSignalBlocker(box):
                    box.setPlainText(getattr(step, field))
        if self.steps or self.message.text():
            self.workspace.worker.submit(self._warn, _fault_job(step, self.steps), urgent=False)

    def _warn(self, outcome: tuple[str, str]) -> None:
        field, fault = outcome
        self.message.say(fault, {"name": self.name, **self.texts}.get(field))
        self._hint.setVisible(not fault)


def _fault_job(step: Step, talk: Steps) -> Job:
    from explorer.export.faults import first_fault

    texts = *step.sliders, step.sweep
    if lost := {*texts} - {"", *readable_sweeps(texts, step.scene)}:
        yield "", f"The step’s scene no longer has the slider {min(lost)}. Choose its sliders again."
    else:
        yield (yield from first_fault(step, talk))
