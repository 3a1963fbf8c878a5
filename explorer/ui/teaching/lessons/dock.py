"""The Lesson dock: a step's words, its task, and the way on."""

from html import escape

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import (
    QPushButton,
    QToolButton,
    QWidget,
)

from explorer.course.syllabus import CourseItem
from explorer.document.document import Document
from explorer.ui.keys import native_keys
from explorer.ui.panels.panel import Panel
from explorer.ui.teaching.lessons.task import TaskCard
from explorer.ui.teaching.terms import LinkedProse
from explorer.ui.widgets.buttons import ToolButton, name_widget, option
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.prose import TextScrollArea
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

PIPS = 10
"""The most steps that have a button at once."""


class LessonPanel(Panel):
    id, title, role, fixed_height = "lesson", "Lesson", "text", 206
    chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        self.heading = name_widget(label(kind="figure", wrap=True), "Title of the step")
        self.text, self.card = LinkedProse(workspace), TaskCard(workspace)
        self.text.setStyleSheet("font-size: 15px")
        self.back = name_widget(QPushButton("‹  Back"), "Previous step", "The previous step (Page Up)")
        self.reset = name_widget(QPushButton("Reset step"), "Reset step", "Put the step back as it was (F7)")
        self.next = name_widget(QPushButton("Next  ›"), "Next step")
        body = QWidget()
        for widget, look in (self.next, "primary"), (body, "page"):
            widget.setObjectName(look)
        self.next.setMinimumWidth(140)
        buttons = hbox(self.back, self.next, None, self.reset, self.card.reveal)
        words = stack(None, self.heading, (TextScrollArea(self.text), 1), buttons, spacing=3)
        buttons.setSpacing(8)
        hbox((words, 11), (self.card, 9), parent=body, margins=(16, 6, 12, 8), spacing=16)
        super().__init__(workspace, body)
        self.badge.setObjectName("title")
        self.count = name_widget(label(kind="muted"), "Place in the lesson")
        self.edit = name_widget(ToolButton(), "Edit the lesson", "Change its steps and its words")
        self.everything = option("All controls", "All controls", "Show the controls that this step hides too")
        self.everything.setObjectName("tool")
        self._first = 0
        self._pips = [self._pip(k) for k in range(PIPS)]
        for place, widget in enumerate((self.count, *self._pips, self.everything, self.edit), 3):
            self._header.insertWidget(place, widget)
        for place in 4 + PIPS, 4:
            self._header.insertSpacing(place, 14)

    @property
    def waiting(self) -> bool:
        """Whether it is about to ask for a check."""
        return self.card.checking

    def show_step(
        self, document: Document, index: int, number: int | None, sequel: CourseItem | None
    ) -> None:
        """`sequel` is what follows the lesson in the course."""
        steps, step = document.steps, document.steps[index]
        self.badge.setText(f"{number}   {document.title}" if number else document.title)
        self.count.setText(f"Step {index + 1} of {len(steps)}")
        self._first = max(0, min(index - PIPS // 2, len(steps) - PIPS))
        for k, pip in enumerate(self._pips, self._first):
            pip.setVisible(k < len(steps))
            if k < len(steps):
                pip.setChecked(k == index)
                name_widget(pip, f"Step {k + 1}", f"<p>{escape(steps[k].name)}</p>")
        self.heading.setText(step.name)
        self.text.show_text(native_keys(step.caption), step.scene)
        self.card.show_step(step)
        self.everything.setEnabled(bool(step.needs))
        self.back.setEnabled(index > 0)
        if index < len(steps) - 1:
            words, tip = "Next", "The next step"
        elif sequel:
            words, tip = "Next lesson" if sequel.is_lesson else "To the exercise", sequel.name
        else:
            words, tip = "All lessons", "The list of lessons"
        self.next.setText(f"{words}  ›")
        self.next.setToolTip(f"{tip} (Page Down)")

    def show_ticks(self, done: set[int]) -> None:
        for k, pip in enumerate(self._pips, self._first):
            pip.setText("✓" if k in done else str(k + 1))

    def _pip(self, k: int) -> QToolButton:
        pip = name_widget(ToolButton(), f"Step {k + 1}", f"Step {k + 1}")
        pip.setObjectName("pip")
        pip.setCheckable(True)
        pip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pip.setMinimumSize(QSize(24, 22))
        pip.clicked.connect(lambda: self.chosen.emit(self._first + k))
        return pip
