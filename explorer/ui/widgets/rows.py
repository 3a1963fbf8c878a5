"""Controls in rows and columns, and lists of them that may be long."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

RowItem = QWidget | QLayout | int
"""A number is a gap, in pixels."""
Margins = tuple[int, int, int, int]


def row_of(first: QWidget, *others: QWidget) -> QHBoxLayout:
    """The first takes the spare room."""
    row = QHBoxLayout()
    row.setSpacing(4)
    row.addWidget(first, 1)
    for widget in others:
        row.addWidget(widget)
    return row


def stack(
    parent: QWidget, *parts: RowItem, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QVBoxLayout:
    """Lays a widget out from the top down. A spacing of −1 is the style's."""
    column = QVBoxLayout(parent)
    column.setContentsMargins(*margins)
    column.setSpacing(spacing)
    for part in parts:
        match part:
            case QWidget():
                column.addWidget(part)
            case QLayout():
                column.addLayout(part)
            case _:
                column.addSpacing(part)
    return column


def fill(content: QWidget, *parts: RowItem, margins: Margins = (12, 8, 12, 8), spacing: int = -1) -> QWidget:
    """Stacks a dock's controls, with the spare room below them."""
    stack(content, *parts, margins=margins, spacing=spacing).addStretch()
    return content


def scroll_area(content: QWidget) -> QScrollArea:
    """The body of a dock of controls."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setMinimumSize(276, 120)
    scroller.setAutoFillBackground(True)
    scroller.setWidget(content)
    return scroller


class RowList(QScrollArea):
    """As tall as its contents, up to `tallest` pixels. Past that, it scrolls."""

    def __init__(self, layout: QLayout, tallest: int) -> None:
        self._tallest = tallest
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout.setContentsMargins(0, 0, 0, 0)
        content = QWidget()
        content.setLayout(layout)
        self.setWidget(content)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A scroll area watches its contents.
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and watched is (
            content := self.widget()
        ):
            self.setFixedHeight(min(content.sizeHint().height(), self._tallest))
        return super().eventFilter(watched, event)
