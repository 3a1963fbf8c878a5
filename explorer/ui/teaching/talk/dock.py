"""The dock that lists a talk's steps, and edits their words."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from explorer.document import steps
from explorer.document.document import Step
from explorer.engine.worker import Job
from explorer.ui.panels.panel import Panel
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import Message, is_for_window, label, text_box
from explorer.ui.workspace import Workspace

EMPTY = "Set up the network and the panels as the audience should see them, then press Capture."
MARKUP = r"\(x^2\) is mathematics. {{hidden}} is a number from the scene."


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
        return QSize(200, 70)


class _List(QListWidget):
    dragged = Signal(int)
    """The current row was dropped, and should become this one."""
    deleted = Signal()

    def dropEvent(self, event: QDropEvent) -> None:
        at = event.position().toPoint()
        gap = sum(self.visualItemRect(self.item(row)).center().y() < at.y() for row in range(self.count()))
        self.dragged.emit(gap - (gap > self.currentRow()))
        # The rows follow the document, and are not for Qt to move.
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(self.State.NoState)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self.deleted.emit()
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return QSize(200, 200)


class StepsPanel(Panel):
    id, title, role = "steps", "Steps", "list"

    def __init__(self, workspace: Workspace) -> None:
        self.list = name_widget(_List(), "Steps")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setStyleSheet("QListWidget::item { padding: 4px 2px; }")
        self.name = text_box("Step title")
        self.name.setPlaceholderText("Title")
        self.texts = {
            "caption": name_widget(_StepTextEdit("Under the figure"), "Step caption"),
            "task": name_widget(_StepTextEdit("The one thing to try"), "Step task"),
            "notes": name_widget(_StepTextEdit("For the speaker"), "Step notes"),
        }
        self._empty = label(EMPTY, "muted", wrap=True)
        self._shown: steps.Steps = ()
        self._opening = -1
        self.buttons, self._tools = QHBoxLayout(), QHBoxLayout()
        self._tools.setSpacing(0)
        self._tool_buttons: list[QWidget] = []
        body = QWidget(autoFillBackground=True)
        body.setMinimumWidth(210)
        column = QVBoxLayout(body)
        column.addLayout(self.buttons)
        column.addWidget(self._empty)
        column.addWidget(self.list, 3)
        column.addLayout(self._tools)
        column.addWidget(self.name)
        for field, box in self.texts.items():
            column.addWidget(label(field.capitalize(), "muted"))
            column.addWidget(box, 1)
            box.textChanged.connect(partial(self._write, field))
        self._checks = button("Answer and checks…", "How the task answers back in a lesson", self._open_form)
        column.addWidget(self._checks)
        self._markup, self.message = label(MARKUP, "muted", wrap=True), Message()
        column.addWidget(self._markup)
        column.addWidget(self.message)
        column.setSpacing(3)
        super().__init__(workspace, body)
        self.name.textEdited.connect(self._name)
        self.name.returnPressed.connect(self.texts["caption"].setFocus)
        self.list.currentRowChanged.connect(self._choose)
        self.list.dragged.connect(self.move_to)
        self.list.deleted.connect(self.delete)
        workspace.changed.connect(self._follow)

    @property
    def steps(self) -> steps.Steps:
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

    def move_to(self, index: int) -> None:
        if 0 <= index < len(self.steps):
            self.workspace.set_steps(steps.move_steps(self.steps, [self.index], index))
            self.list.setCurrentRow(index)

    def move_by(self, way: int) -> None:
        self.move_to(self.index + way)

    def delete(self) -> None:
        self.workspace.set_steps(steps.remove_steps(self.steps, [self.index]))

    def _open_form(self) -> None:
        from explorer.ui.teaching.talk.task_form import TaskForm

        for earlier in self.findChildren(TaskForm):
            earlier.close()
        TaskForm(self, self.workspace, self.index).show()

    def _name(self, text: str) -> None:
        self.name.setModified(False)
        self.workspace.set_steps(steps.change_step(self.steps, self.index, name=text), self.name)

    def _write(self, field: str) -> None:
        box = self.texts[field]
        self.workspace.set_steps(steps.change_step(self.steps, self.index, **{field: box.toPlainText()}), box)

    def _choose(self) -> None:
        self.workspace.end_gesture()
        self._fill()

    def _follow(self) -> None:
        before, now = self._shown, self.steps
        if now is before and self._opening == self.workspace.openings:
            return
        # Choose the first step that differs, so that an undo shows what it did.
        same = [one is other for one, other in zip(before, now, strict=False)]
        index = [*same, False].index(False) if self._opening == self.workspace.openings else 0
        self._shown, self._opening = now, self.workspace.openings
        with QSignalBlocker(self.list):
            self.list.clear()
            self.list.addItems([f"{number}   {step.name}" for number, step in enumerate(now, 1)])
            self.list.setCurrentRow(min(index, len(now) - 1))
        self._empty.setVisible(not now)
        self._fill()

    def _fill(self) -> None:
        step = self.steps[self.index] if self.steps else Step("", self.workspace.scene, ())
        for widget in self.name, self._checks, *self.texts.values(), *self._tool_buttons:
            widget.setEnabled(bool(self.steps))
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
        self._markup.setVisible(not fault)


def _fault_job(step: Step, talk: steps.Steps) -> Job:
    from explorer.export.faults import first_fault

    yield (yield from first_fault(step, talk))
