"""A talk, full screen. It has a workspace of its own, so nothing done here reaches the document."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QResizeEvent, QScreen
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from explorer.document.document import Document, Step
from explorer.export.slides import SIZES, TRY
from explorer.figures.themes import Theme
from explorer.ui.shell.dock import PanelSpec
from explorer.ui.teaching.talk.slide_area import SlideArea, SlideWords
from explorer.ui.teaching.talk.strip import SliderStrip
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.magnifier import Magnifier
from explorer.ui.widgets.painting import font
from explorer.ui.widgets.prose import Prose
from explorer.ui.workspace import Workspace

ROOM = (960, 540)
"""A slide's size before it is magnified. A label of 13 pixels is then 26 on a screen 1,920 wide."""
MARGIN = 22
QtKey = Qt.Key
CLICKER = (QtKey.Key_PageDown, QtKey.Key_PageUp)


class Presentation(Magnifier):
    left = Signal()

    def __init__(self, steps: Sequence[Step], specs: Mapping[str, PanelSpec], theme: Theme) -> None:
        self.slide = slide = QWidget()
        self.steps, self.index, self.blank = steps, 0, False
        self._keys: dict[int, Callable[[], object]] = {}
        super().__init__(slide, ROOM)
        name_widget(self, "Presentation").setWindowTitle("Presentation – nn-explorer")
        self.workspace = workspace = Workspace(Document(steps[0].scene), theme)
        # The window's panel gives the proof as text to copy. An audience gets the figure.
        specs = {**specs, "proof": PanelSpec.of_view("proof")}
        self.area = SlideArea(workspace, steps, specs)
        self.panels = self.area.panels[0]
        for each in self.area.workspaces:
            each.setParent(self)  # Left alive, it would call on panels that are gone.
        self.words = SlideWords(slide, workspace)
        """All that a title slide or a text slide shows."""
        self.title, self.caption, self.task = Prose(workspace), Prose(workspace), Prose(workspace, TRY)
        self._texts = dict(zip(SIZES, (self.title, self.caption, self.task), strict=True))
        for field, prose in self._texts.items():
            prose.setFont(font(SIZES[field][0] * ROOM[1] / 720, bold=prose is self.title))
        self.counter = label(kind="muted")
        slide.setObjectName("slide")
        slide.setStyleSheet(f"#slide {{ background: {theme.paper}; }}")
        foot = QHBoxLayout()
        self._strip = SliderStrip(workspace)
        foot.addWidget(self._strip, 1)
        foot.addSpacing(12)
        foot.addWidget(self.counter, 0, Qt.AlignmentFlag.AlignRight)
        column = QVBoxLayout(slide)
        column.setContentsMargins(MARGIN, 12, MARGIN, 6)
        column.setSpacing(4)
        column.addWidget(self.title)
        column.addWidget(self.area, 1)
        column.addWidget(self.caption)
        column.addWidget(self.task)
        column.addLayout(foot)
        for keys, act in (
            ((QtKey.Key_PageDown, QtKey.Key_Right, QtKey.Key_Down, QtKey.Key_Space), lambda: self._turn(1)),
            ((QtKey.Key_PageUp, QtKey.Key_Left, QtKey.Key_Up, QtKey.Key_Backspace), lambda: self._turn(-1)),
            ((QtKey.Key_Home,), lambda: self.go(0)),
            ((QtKey.Key_End,), lambda: self.go(len(steps) - 1)),
            ((QtKey.Key_R,), lambda: self.go(self.index)),
            ((QtKey.Key_P,), self._strip.play),
            ((QtKey.Key_L,), self._strip.learning.toggle),
            ((QtKey.Key_S,), self._strip.learning.step),
            ((QtKey.Key_B, QtKey.Key_Period), lambda: self._darken(not self.blank)),
            ((QtKey.Key_Escape,), self.close),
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
        self.counter.setText(f"{index + 1} / {len(self.steps)}")
        self._strip.setVisible(step.kind == "figure")
        self.words.clear()
        self._arrange()
        self.area.arrange(step)
        if focused := self.slide.focusWidget():
            focused.clearFocus()
        self.area.open(Document(step.scene, tuple(self.steps), step=index))
        for field, prose in self._texts.items():
            prose.show_text(self._text(field), step.scene)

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
        self._arrange()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self.blank:
            painter.fillRect(rect, Qt.GlobalColor.black)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.worker.closed:
            self._strip.stop()
            self.hide()
            self.area.shutdown()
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

    def _text(self, field: str) -> str:
        """One of the texts around a figure."""
        step = self.steps[self.index]
        return getattr(step, field) if step.kind == "figure" else ""

    def _arrange(self) -> None:
        step, width = self.steps[self.index], self.slide.width() - 2 * MARGIN
        for field, prose in self._texts.items():
            prose.reserve(self._text(field), width, round(SIZES[field][1] * ROOM[1]))
        if layout := self.slide.layout():
            layout.activate()
        self.words.setGeometry(self.slide.rect())
        if step.kind != "figure":
            self.words.show_slide(step, self.steps)
