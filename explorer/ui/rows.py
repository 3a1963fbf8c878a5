"""A list of controls that may be long."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget


def scrolling(content: QWidget) -> QScrollArea:
    """The body of a dock of controls."""
    scroller = QScrollArea(widgetResizable=True)
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setMinimumSize(276, 120)
    scroller.setAutoFillBackground(True)
    scroller.setWidget(content)
    return scroller


class Rows(QScrollArea):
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
