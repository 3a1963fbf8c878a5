"""The dock that offers the lessons and the exercises."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from explorer.ui.panels.panel import Panel
from explorer.ui.teaching.lessons.cards import Card
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import hbox, scroll_area, stack
from explorer.ui.workspace import Workspace

COLUMNS = 3


class Offer(NamedTuple):
    title: str
    summary: str
    number: int | None
    open: Callable[[], object]


class GalleryPanel(Panel):
    id, title, role = "gallery", "Lessons", "controls"
    escaped = Signal()
    """The user wants to go back to what the gallery covers."""
    left = Signal()
    """The user wants to go on without a lesson."""

    def __init__(self, workspace: Workspace) -> None:
        self.cards: list[Card] = []
        self.at_start = name_widget(
            QCheckBox("Show this when the app starts"), "Show the lessons at the start"
        )
        self._content = QWidget()
        leave = button("Explore on my own", "F1 brings the lessons back", lambda: self.left.emit())
        # The way out stays in sight while the cards scroll.
        bottom = hbox((self.at_start, 1), leave, margins=(12, 2, 12, 6))
        body = QWidget(autoFillBackground=True)
        stack(body, (scroll_area(self._content), 1), bottom, spacing=0)
        super().__init__(workspace, body)

    def fill(self, lessons: Sequence[Offer], exercises: Sequence[Offer]) -> None:
        """Makes a card for each lesson and each exercise. Call it once."""
        top, column = QHBoxLayout(), QVBoxLayout(self._content)
        column.setContentsMargins(12, 2, 12, 2)
        column.setSpacing(5)
        top.addWidget(label("What can a neural network represent?", "figure"), 1)
        top.addWidget(label("Each lesson takes about five minutes.", "muted"))
        column.addLayout(top)
        column.addLayout(self._grid(lessons), 100)
        column.addWidget(label("Exercises that check themselves", "heading"))
        column.addLayout(self._grid(exercises), 10)
        column.addStretch(1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def _grid(self, offers: Sequence[Offer]) -> QGridLayout:
        grid = QGridLayout()
        grid.setSpacing(4)
        for k, offer in enumerate(offers):
            self.cards.append(card := Card(self.workspace, offer.title, offer.summary, offer.number))
            card.clicked.connect(lambda _=False, offer=offer: offer.open())
            grid.addWidget(card, *divmod(k, COLUMNS))
        return grid
