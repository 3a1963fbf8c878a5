"""The Lesson dock: a step's words, its task, and the way on."""

from html import escape

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.document.document import Document
from explorer.ui.panels.panel import Panel
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.prose import Prose
from explorer.ui.workspace import Workspace

PIPS = 10
"""The most steps that have a button at once."""


class LessonPanel(Panel):
    id, title, role, fixed_height = "lesson", "Lesson", "text", 190
    chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        self.heading = name_widget(label(kind="figure", wrap=True), "Title of the step")
        self.text, self.task = Prose(workspace), Prose(workspace, "Try:")
        self.text.setStyleSheet("font-size: 15px")
        self.task.setStyleSheet("font-size: 14px")
        self.back = name_widget(QPushButton("‹  Back"), "Previous step", "The previous step (Page Up)")
        self.reset = name_widget(QPushButton("Reset step"), "Reset step", "Put the step back as it was (F7)")
        self.next = name_widget(QPushButton("Next  ›"), "Next step")
        self._card, body = QFrame(), QWidget()
        for widget, look in (self.next, "primary"), (self._card, "task"), (body, "page"):
            widget.setObjectName(look)
        self._card.setLayout(_column((10, 6, 6, 4), _TextScrollArea(self.task)))
        buttons = QHBoxLayout()
        for button, stretch in (self.back, 0), (self.reset, 0), (self.next, 1):
            buttons.addWidget(button, stretch)
        side = QVBoxLayout()
        side.addWidget(self._card, 1)
        side.addStretch()
        side.addLayout(buttons)
        row = QHBoxLayout(body)
        row.setContentsMargins(16, 8, 12, 8)
        row.setSpacing(16)
        row.addLayout(_column((0, 0, 0, 0), self.heading, _TextScrollArea(self.text)), 3)
        row.addLayout(side, 2)
        super().__init__(workspace, body)
        self.badge.setObjectName("title")
        self.count = name_widget(label(kind="muted"), "Place in the lesson")
        self.edit = name_widget(ToolButton(), "Edit the lesson", "Change its steps and its words")
        self._first = 0
        self._pips = [self._pip(k) for k in range(PIPS)]
        for place, widget in enumerate((self.count, *self._pips, self.edit), 3):
            self._header.insertWidget(place, widget)
        for place in 4 + PIPS, 4:
            self._header.insertSpacing(place, 14)

    def show_step(self, document: Document, index: int, number: int | None, sequel: str) -> None:
        """`sequel` is the title of the lesson that follows, if any does."""
        steps, step = document.steps, document.steps[index]
        self.badge.setText(f"{number}   {document.title}" if number else document.title)
        self.count.setText(f"Step {index + 1} of {len(steps)}")
        self._first = max(0, min(index - PIPS // 2, len(steps) - PIPS))
        for k, pip in enumerate(self._pips, self._first):
            pip.setVisible(k < len(steps))
            if k < len(steps):
                pip.setText(str(k + 1))
                pip.setChecked(k == index)
                name_widget(pip, f"Step {k + 1}", f"<p>{escape(steps[k].name)}</p>")
        self.heading.setText(step.name)
        self.text.show_text(step.caption, step.scene)
        self.task.show_text(step.task, step.scene)
        self._card.setVisible(bool(step.task))
        self.back.setEnabled(index > 0)
        last = index == len(steps) - 1
        self.next.setText("Next  ›" if not last else "Next lesson  ›" if sequel else "All lessons  ›")
        self.next.setToolTip(f"{sequel or 'The gallery' if last else 'The next step'} (Page Down)")

    def _pip(self, k: int) -> QToolButton:
        pip = name_widget(ToolButton(), f"Step {k + 1}", f"Step {k + 1}")
        pip.setObjectName("pip")
        pip.setCheckable(True)
        pip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pip.setMinimumSize(QSize(24, 22))
        pip.clicked.connect(lambda: self.chosen.emit(self._first + k))
        return pip


def _column(margins: tuple[int, int, int, int], *widgets: QWidget) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setContentsMargins(*margins)
    column.setSpacing(3)
    for widget in widgets:
        column.addWidget(widget, widget is widgets[-1])
    return column


class _TextScrollArea(QScrollArea):
    """For a lecturer's long text. It sizes the words itself: a layout would flow them at each dock's move."""

    def __init__(self, words: Prose) -> None:
        super().__init__()
        self._words = words
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setWidget(words)
        for widget in self.viewport(), words:
            widget.setAutoFillBackground(False)
        self._resized = QTimer(self, singleShot=True)
        self._resized.timeout.connect(self._fit)
        words.shown.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resized.start()

    def _fit(self) -> None:
        width = self.viewport().width()
        self._words.resize(width, self._words.heightForWidth(width) + 3)
