"""A label for a step's words, with its numbers filled in and its mathematics typeset."""

from collections.abc import Iterator
from functools import lru_cache
from math import ceil, inf
from time import monotonic

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.figures.text.prose import SLANT, TextBlock, Word, estimate_words, fit_text, has_formula, words
from explorer.figures.text.typeset import outlines
from explorer.figures.text.unicode_maths import plain
from explorer.topics.live_numbers import QUOTE, iter_filled_text
from explorer.ui.widgets.painting import colour, font
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

WAIT_SECONDS, DRAG_WAIT_SECONDS = 0.2, 0.03
"""Seconds. Words whose numbers take longer are shown without them meanwhile, since the plots wait too."""


class Prose(QWidget):
    """Takes its size, weight and colour from its font and palette, as a label does.

    `lead`, such as "Try:", comes before any text, in bold and in the accent colour. The numbers are those
    of the workspace's scene, and follow it.
    """

    shown = Signal()
    """The words that were last asked for have come."""

    def __init__(self, workspace: Workspace, lead: str = "") -> None:
        super().__init__()
        self._workspace, self._lead = workspace, lead
        self._source, self._first = "", workspace.scene
        self._filled_for: Scene | None = None
        self._words: tuple[Word, ...] = ()
        self._text = ""
        self._reserved = False
        self._blocks: dict[tuple[int, int, float], TextBlock] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        WhileShown(workspace, self, self._follow)

    def text(self) -> str:
        """What is on show, in plain characters."""
        return self._text

    def show_text(self, text: str, scene: Scene, lead: str | None = None) -> None:
        """Shows a text that was written for `scene`. The old words stay until the new ones are ready."""
        self._lead = self._lead if lead is None else lead
        self._workspace.worker.cancel(self._take)
        self._source, self._first = text, scene
        self._fill()

    def reserve(self, text: str, width: int, tallest: int) -> None:
        """Takes at once the room that a text will need, so that nothing moves when it comes."""
        text = QUOTE.sub("0.000", text)
        size, sketch = self.fontInfo().pixelSize(), estimate_words(text, self._lead, self.font().bold())
        height = fit_text(sketch, size, width, tallest, measure).height
        self._reserved = True
        self.setFixedSize(width, ceil(height + 0.3 * size * has_formula(text)))
        self.setVisible(bool(sketch))

    def heightForWidth(self, width: int) -> int:
        return ceil(self._block(width).height)

    def sizeHint(self) -> QSize:
        return QSize(260, self.heightForWidth(260))

    def minimumSizeHint(self) -> QSize:
        return QSize(80, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, accent = self.palette().color(self.foregroundRole()), self._workspace.theme.accent
        with QPainter(self) as painter:
            write(painter, self._block(self.width()), ink.name(), accent if self._lead else ink.name())

    def _block(self, width: int) -> TextBlock:
        """The words fitted to a width. It is cached, since layouts ask again and again."""
        size, height = self.fontInfo().pixelSize(), self.height() if self._reserved else inf
        if (key := (size, width, height)) not in self._blocks:
            if len(self._blocks) > 32:
                self._blocks.clear()
            self._blocks[key] = fit_text(self._words, size, width, height, measure)
        return self._blocks[key]

    def _follow(self) -> None:
        if self._filled_for is not self._workspace.scene and QUOTE.search(self._source):
            self._fill()

    def _fill(self) -> None:
        workspace, self._filled_for = self._workspace, self._workspace.scene
        texts = iter_filled_text(self._source, workspace.scene, self._first, workspace.document.steps)
        patience = DRAG_WAIT_SECONDS if workspace.live else WAIT_SECONDS
        workspace.worker.submit(self._take, self._prepare(texts, patience, self._lead, self.font().bold()))

    def _prepare(self, texts: Iterator[tuple[str, bool]], patience: float, lead: str, bold: bool) -> Job:
        late = monotonic() + patience
        for text, complete in texts:
            if complete or monotonic() > late:
                late = inf
                yield plain(text), words(text, lead, bold)
            else:
                yield None

    def _take(self, result: tuple[str, tuple[Word, ...]]) -> None:
        self._text, self._words = result
        self._blocks.clear()
        self.setAccessibleName(f"{self._lead} {self._text}".strip())
        self.updateGeometry()
        self.update()
        self.shown.emit()


class TextScrollArea(QScrollArea):
    """For long texts, one below another. It sizes them itself, as a layout would at each dock's move."""

    def __init__(self, *texts: Prose) -> None:
        super().__init__()
        self._texts, self._page = texts, QWidget()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setWidget(self._page)
        for widget in self.viewport(), self._page:
            widget.setAutoFillBackground(False)
        self._resized = QTimer(self, singleShot=True)
        self._resized.timeout.connect(self._fit)
        for text in texts:
            text.setParent(self._page)
            text.shown.connect(self._fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resized.start()

    def _fit(self) -> None:
        """Scrolls to the last text, which is the newest."""
        width, top, last = self.viewport().width(), 0, 0
        for text in self._texts:
            height = text.heightForWidth(width)
            text.setGeometry(0, top, width, height + 3)
            top, last = (top + height + 3, top) if height else (top, last)
        self._page.resize(width, top)
        self.verticalScrollBar().setValue(last)


@lru_cache(maxsize=4096)
def measure(text: str, bold: bool) -> float:
    return QFontMetricsF(_face(100, bold)).horizontalAdvance(text) / 100


def write(painter: QPainter, block: TextBlock, ink: str, bold_ink: str) -> None:
    """Paints a block of text. Mathematics is filled as outlines, so it is sharp at any scale."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for x, y, part, size, bold, italic in block.runs:
        painter.save()
        painter.translate(x, round(y))
        if isinstance(part, str):
            painter.scale(*[size / ceil(size)] * 2)
            painter.shear(-SLANT * italic, 0)
            painter.setFont(_face(ceil(size), bold))
            painter.setPen(colour(bold_ink if bold else ink))
            painter.drawText(QPointF(), part)
        else:
            painter.scale(size, -size)
            painter.fillPath(_path(part.latex), colour(ink))
        painter.restore()


@lru_cache(maxsize=64)
def _face(size: int, bold: bool) -> QFont:
    """The font, unhinted so that its widths are in proportion at every size."""
    face = QFont(font(size, bold))
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return face


@lru_cache(maxsize=512)
def _path(latex: str) -> QPainterPath:
    vertices, codes = outlines(latex)
    path, points = QPainterPath(), (QPointF(*vertex) for vertex in vertices.tolist())
    path.setFillRule(Qt.FillRule.WindingFill)
    steps = zip(codes.tolist(), points, strict=True)
    for code, point in steps:
        match code:  # Matplotlib's. A curve has one for each of its points.
            case 1:
                path.moveTo(point)
            case 2:
                path.lineTo(point)
            case 3:
                path.quadTo(point, next(steps)[1])
            case 4:
                path.cubicTo(point, next(steps)[1], next(steps)[1])
            case _:
                path.closeSubpath()
    return path
