"""Controls in rows and columns, and lists of them that may be long."""

from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

RowItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
"""A pair gives a stretch factor, a number is a gap in pixels, and None takes the spare room."""
Margins = tuple[int, int, int, int]
L = TypeVar("L", bound=QBoxLayout)


def hbox(
    *parts: RowItem, parent: QWidget | None = None, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QHBoxLayout:
    """Lays parts out from left to right. A spacing of −1 is the style's."""
    return _lay_out(QHBoxLayout(), parent, parts, margins, spacing)


def row_of(first: QWidget, *others: QWidget) -> QHBoxLayout:
    """A close row, in which the first widget takes the spare room."""
    return hbox((first, 1), *others, spacing=4)


def stack(
    parent: QWidget | None, *parts: RowItem, margins: Margins = (0, 0, 0, 0), spacing: int = -1
) -> QVBoxLayout:
    """Lays parts out from the top down."""
    return _lay_out(QVBoxLayout(), parent, parts, margins, spacing)


def _lay_out(
    layout: L, parent: QWidget | None, parts: tuple[RowItem, ...], margins: Margins, spacing: int
) -> L:
    if parent:
        parent.setLayout(layout)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        match part if isinstance(part, tuple) else (part, 0):
            case QWidget() as widget, stretch:
                layout.addWidget(widget, stretch)
            case QLayout() as inner, stretch:
                layout.addLayout(inner, stretch)
            case int(gap), _:
                layout.addSpacing(gap)
            case _:
                layout.addStretch()
    return layout


def fill(content: QWidget, *parts: RowItem, margins: Margins = (12, 8, 12, 8), spacing: int = -1) -> QWidget:
    """Stacks a dock's controls, with the spare room below them."""
    stack(content, *parts, None, margins=margins, spacing=spacing)
    return content


def scroll_area(content: QWidget) -> QScrollArea:
    """Puts a panel's controls where they can be scrolled up and down."""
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
