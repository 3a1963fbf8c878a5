"""The dock that offers the course and the playground, and shows how far the student has come."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from explorer.course.lesson import Lesson
from explorer.course.syllabus import PARTS, CourseItem
from explorer.ui.panels.panel import Panel
from explorer.ui.teaching.lessons.cards import Card
from explorer.ui.teaching.ticks import Ticks
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import hbox, scroll_area, stack
from explorer.ui.workspace import Workspace

COLUMNS = 3
PLAYGROUND = "Pick some points, shape a small network, press Play and watch it learn."


class GalleryPanel(Panel):
    id, title, role = "gallery", "Lessons", "controls"
    chosen = Signal(object)
    """A CourseItem."""
    escaped = Signal()
    """The user wants to go back to what the gallery covers."""
    left = Signal()
    """The user wants to go on without a lesson."""

    def __init__(self, workspace: Workspace) -> None:
        self.cards: dict[CourseItem, Card] = {}
        self.resume, self.playground = (
            Card(workspace, name, prominent=True) for name in ("Continue", "Playground")
        )
        self.playground.describe("Playground", PLAYGROUND, "playground")
        self.at_start = name_widget(QCheckBox("Show this at the start"), "Show the lessons at the start")
        self.summary = name_widget(label(kind="muted", wrap=True), "Summary")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.summary.setFixedHeight(34)
        self._grid = QGridLayout(content := QWidget())
        self._grid.setContentsMargins(12, 2, 12, 2)
        self._grid.setHorizontalSpacing(6)
        self._grid.setVerticalSpacing(2)
        self._grid.addWidget(label("What can a neural network represent?", "figure", wrap=True), 0, 0)
        self._grid.addWidget(self.resume, 0, 1)
        self._grid.addWidget(self.playground, 0, 2)
        self._grid.setRowStretch(0, 3)
        leave = button("Explore on my own", "F1 brings the lessons back", lambda: self.left.emit())
        # The way out stays in sight while the cards scroll.
        bottom = hbox((self.summary, 1), self.at_start, leave, margins=(14, 0, 12, 2), spacing=12)
        body = QWidget(autoFillBackground=True)
        stack(body, (scroll_area(content), 1), bottom, spacing=0)
        super().__init__(workspace, body)

    def fill(self, items: Sequence[CourseItem]) -> None:
        """Makes a row for each part of the course, with each exercise on its lesson's card. Call it once."""
        grid, row, column = self._grid, 0, 0
        for item in items:
            if item.is_lesson:
                if heading := PARTS.get(item.number):
                    grid.addWidget(title := label(heading, "heading"), row + 1, 0, 1, COLUMNS)
                    title.setContentsMargins(2, 3, 0, 0)
                    row, column = row + 2, 0
                elif (column := (column + 1) % COLUMNS) == 0:
                    row += 1
                grid.addWidget(card := Card(self.workspace, item.name), row, column)
                grid.setRowStretch(row, 4)
                grid.setColumnStretch(column, 1)
            else:
                card = card.add_exercise(item.name)
            self.cards[item] = card
            card.clicked.connect(lambda _=False, item=item: self.chosen.emit(item))
            card.noticed.connect(partial(self.summary.setText, item.source.summary))

    def show_progress(self, ticks: Ticks, place: tuple[CourseItem, int] | None) -> None:
        """`place` is where to continue: a lesson and the index of a step, or an exercise."""
        for item, card in self.cards.items():
            done, title = ticks.of(item.key), item.source.title
            title = f"{item.number}  {title}" if item.is_lesson else title
            card.describe(title, item.source.summary, item.number, tuple(k in done for k in item.tasks))
        item, index = place or (next(iter(self.cards)), 0)
        step = (
            f" (step {index + 1} of {item.source.steps})" if place and isinstance(item.source, Lesson) else ""
        )
        self.resume.describe("Continue  ›" if place else "Start the course  ›", item.name + step, item.number)
        self.summary.setText("Point at a lesson to read what it is about. Each dot is one of its tasks.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)
