"""A talk, full screen. It has a workspace of its own, so nothing done here reaches the document."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QFontMetrics, QKeyEvent, QPainter, QResizeEvent, QScreen
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from explorer.document.document import Document, Step
from explorer.export.slides import cells, panels_of
from explorer.figures.themes import Theme
from explorer.ui.controls import label, named
from explorer.ui.magnifier import Magnifier
from explorer.ui.painting import font
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.talk.strip import Strip
from explorer.ui.workspace import Workspace

ROOM = (960, 540)
"""A slide's size before it is magnified. A label of 13 pixels is then 26 on a screen 1,920 wide."""
MARGIN = 22
Key = Qt.Key
CLICKER = (Key.Key_PageDown, Key.Key_PageUp)


class Stage(Magnifier):
    left = Signal()

    def __init__(self, steps: Sequence[Step], kinds: Sequence[Callable[..., ResultPanel]], theme: Theme):
        self.slide = slide = QWidget()
        self.steps, self.index, self.blank = steps, 0, False
        self._keys: dict[int, Callable[[], object]] = {}
        super().__init__(slide, ROOM)
        named(self, "Presentation").setWindowTitle("Presentation – nn-explorer")
        self.workspace = workspace = Workspace(Document(steps[0].scene), theme)
        self.panels = {panel.shows: panel for panel in (kind(workspace) for kind in kinds)}
        self.title, self.caption = label(wrap=True), label(wrap=True)
        self.counter = label(kind="muted")
        slide.setObjectName("slide")
        slide.setStyleSheet(f"#slide {{ background: {theme.paper}; }}")
        self._grid = QGridLayout()
        for panel in self.panels.values():
            panel.bare()
            panel.setParent(slide)
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            panel.want(False)
        foot = QHBoxLayout()
        self._strip = Strip(workspace)
        foot.addWidget(self._strip, 1)
        foot.addWidget(self.counter)
        column = QVBoxLayout(slide)
        column.setContentsMargins(MARGIN, 12, MARGIN, 6)
        column.setSpacing(4)
        column.addWidget(self.title)
        column.addLayout(self._grid, 1)
        column.addWidget(self.caption)
        column.addLayout(foot)
        for keys, act in (
            ((Key.Key_PageDown, Key.Key_Right, Key.Key_Down, Key.Key_Space), lambda: self._turn(1)),
            ((Key.Key_PageUp, Key.Key_Left, Key.Key_Up, Key.Key_Backspace), lambda: self._turn(-1)),
            ((Key.Key_Home,), lambda: self.go(0)),
            ((Key.Key_End,), lambda: self.go(len(steps) - 1)),
            ((Key.Key_R,), lambda: self.go(self.index)),
            ((Key.Key_P,), self._strip.play),
            ((Key.Key_B, Key.Key_Period), lambda: self._darken(not self.blank)),
            ((Key.Key_Escape,), self.close),
        ):
            self._keys |= dict.fromkeys(keys, act)

    def begin(self, index: int, screen: QScreen) -> None:
        self.index = index
        self.setGeometry(screen.geometry())
        self.showFullScreen()
        self.activateWindow()
        self.go(index)

    def go(self, index: int) -> None:
        """Lays the slide out first, so that each panel is drawn once, at its new size."""
        self.index, step = index, self.steps[index]
        self._strip.stop()
        self._darken(False)
        self._letter()
        self.counter.setText(f"{index + 1} / {len(self.steps)}")
        shown = [self.panels[name] for name in panels_of(step) if name in self.panels]
        for panel in self.panels.values():
            self._grid.removeWidget(panel)
        for panel, (row, column, span) in zip(shown, cells(len(shown)), strict=True):
            self._grid.addWidget(panel, row, column, span, 1)
        for panel in self.panels.values():
            panel.want(panel in shown)
        if focused := self.slide.focusWidget():
            focused.clearFocus()
        if layout := self.slide.layout():
            layout.activate()
        self.workspace.open(Document(step.scene))

    def event(self, event: QEvent) -> bool:
        # Keys come here before they reach a slider or a plot, or any shortcut of theirs.
        if isinstance(event, QKeyEvent) and event.key() in self._keys:
            typing = isinstance(box := self.slide.focusWidget(), QLineEdit) and box.isVisible()
            if event.key() in CLICKER or not typing:
                event.accept()
                if event.type() == QEvent.Type.KeyPress:
                    self._keys[event.key()]()
                return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._letter()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self.blank:
            painter.fillRect(rect, Qt.GlobalColor.black)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.worker.closed:
            self._strip.stop()
            self.hide()
            self.workspace.worker.close()
            for panel in self.panels.values():
                panel.shutdown()
            self.left.emit()

    def _turn(self, way: int) -> None:
        if self.blank:
            self._darken(False)
        elif 0 <= self.index + way < len(self.steps):
            self.go(self.index + way)

    def _darken(self, blank: bool) -> None:
        self.blank = blank
        self.setInteractive(not blank)
        self.viewport().update()

    def _letter(self) -> None:
        step, width = self.steps[self.index], self.slide.width() - 2 * MARGIN
        _fit(self.title, step.name, width, 72, 28, bold=True)
        _fit(self.caption, step.caption, width, 110, 19)


def _fit(widget: QLabel, text: str, width: int, tallest: int, largest: int, bold: bool = False) -> None:
    """Sets text in the largest type that fits."""
    for size in range(largest, 8, -1):
        room = QRect(0, 0, width, tallest)
        height = QFontMetrics(font(size, bold)).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
        if height <= tallest:
            break
    widget.setFont(font(size, bold))
    widget.setText(text)
    widget.setFixedSize(width, min(height, tallest))
    widget.setVisible(bool(text))
