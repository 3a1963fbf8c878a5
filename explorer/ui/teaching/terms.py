"""Words whose terms link to the glossary, and the note that explains one on the spot."""

from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from explorer.figures.text.glossary import PAGE, GlossaryEntry, find_terms
from explorer.figures.text.prose import DROP, RISE, TextBlock
from explorer.figures.themes import Theme
from explorer.ui.keys import native_keys
from explorer.ui.shell.help import show_manual
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.painting import colour
from explorer.ui.widgets.prose import Prose, measure
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

Key = Qt.Key


class TermLink(NamedTuple):
    entry: GlossaryEntry
    boxes: list[QRectF]
    """One for each of its words."""


class LinkedProse(Prose):
    """Each term's first use has a dotted line. A click explains it, as do the arrow keys and Enter."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._linked: tuple[TextBlock | None, list[TermLink]] = None, []
        self._chosen = 0
        self._hovered: TermLink | None = None
        self.setMouseTracking(True)
        self.shown.connect(self._offer_focus)

    @property
    def links(self) -> list[TermLink]:
        if self._linked[0] is not (block := self._block(self.width())):
            self._linked = block, _links_in(block)
        return self._linked[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme = self._workspace.theme
        with QPainter(self) as painter:
            for index, link in enumerate(self.links):
                if link == self._hovered or (self.hasFocus() and index == self._chosen):
                    painter.setPen(QPen(colour(theme.accent), 2))
                else:
                    painter.setPen(QPen(colour(theme.muted), 1, Qt.PenStyle.DotLine))
                for box in link.boxes:
                    painter.drawLine(box.bottomLeft() - QPointF(0, 2), box.bottomRight() - QPointF(0, 2))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._link_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (link := self._link_at(event.position())):
            self._explain(link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.links and event.key() in (Key.Key_Left, Key.Key_Right):
            self._choose(self._chosen + (1 if event.key() == Key.Key_Right else -1))
        elif self.links and event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_Space):
            self._explain(self.links[self._chosen])
        else:
            super().keyPressEvent(event)

    def _offer_focus(self) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self.links else Qt.FocusPolicy.NoFocus)
        self._choose(0)

    def _choose(self, index: int) -> None:
        self._chosen = index % max(len(self.links), 1)
        term = self.links[self._chosen].entry.heading if self.links else ""
        self.setAccessibleDescription(native_keys("Press Enter to explain: ") + term if term else "")
        self.update()

    def _link_at(self, point: QPointF) -> TermLink | None:
        return next((link for link in self.links if any(box.contains(point) for box in link.boxes)), None)

    def _hover(self, link: TermLink | None) -> None:
        if link != self._hovered:
            self._hovered = link
            self.setCursor(Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.ArrowCursor)
            self.update()

    def _explain(self, link: TermLink) -> None:
        note = TermNote(self, link.entry, self._workspace.theme)
        at, screen = (
            self.mapToGlobal(link.boxes[-1].bottomLeft().toPoint()),
            self.screen().availableGeometry(),
        )
        note.move(
            min(at.x(), screen.right() - note.width()), min(at.y() + 2, screen.bottom() - note.height())
        )
        note.show()


class TermNote(QFrame):
    """Escape closes it, as does a click elsewhere."""

    def __init__(self, parent: QWidget, entry: GlossaryEntry, theme: Theme) -> None:
        super().__init__(parent.window(), Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        name_widget(self, f"{entry.heading}: {entry.meaning}").setObjectName("note")
        self.setStyleSheet(f"#note {{ background: {theme.paper}; border: 1px solid {theme.accent}; }}")
        window = parent.window()

        def open_glossary() -> None:
            self.close()
            show_manual(window, PAGE.name)

        heading = hbox(
            (label(entry.heading, "heading", wrap=True), 1),
            button("Glossary", "All the terms", open_glossary),
        )
        layout = stack(self, heading, label(entry.meaning, wrap=True), margins=(12, 8, 8, 12))
        self.resize(380, layout.totalHeightForWidth(380))


def _links_in(block: TextBlock) -> list[TermLink]:
    """Finds the terms in the block's words. Mathematics parts them, and a bold lead is passed over."""
    words = [run.part if isinstance(run.part, str) and not run.bold else "·" for run in block.runs]
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    links = []
    for entry, (first, end) in find_terms(" ".join(words)).items():
        boxes = []
        for run, word, start in zip(block.runs, words, starts, strict=False):
            if start < end and first < start + len(word):
                left, right = (run.size * measure(word[: max(k - start, 0)], False) for k in (first, end))
                if end > start + len(word):  # The space to its next word.
                    right += run.size * measure(" ", False)
                boxes.append(
                    QRectF(
                        run.x + left, round(run.y) - RISE * run.size, right - left, (RISE + DROP) * run.size
                    )
                )
        links.append(TermLink(entry, boxes))
    return links
