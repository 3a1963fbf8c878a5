"""The list of a talk's steps, each with a thumbnail of its slide."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, QSize, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QIcon, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListWidget

from explorer.document.document import Document, Step
from explorer.document.steps import Steps, rewrite_texts
from explorer.export.request import ExportOptions, ExportRequest
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import Workspace

THUMBNAIL = QSize(88, 50)
PAGE = ExportOptions(size=(8, 4.5), text_size=8.4)
"""A small slide, whose lines are still seen when it is reduced."""
SECOND_COAT = {
    "light": QPainter.CompositionMode.CompositionMode_Multiply,
    "dark": QPainter.CompositionMode.CompositionMode_Screen,
}
IDLE_MS = 300
"""Milliseconds without a change or a scroll before thumbnails are drawn."""
TASK = "thumbnail"


class StepList(QListWidget):
    """Its rows follow the document. Thumbnails are drawn one by one, for the rows on show, between edits."""

    dragged = Signal(int)
    """The chosen rows were dropped, and the first of them should become this one."""
    visited = Signal()
    """One row was chosen alone, by a click or a key."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._theme = workspace, workspace.theme
        self._subjects: list[Step] = []
        """What each row's thumbnail shows."""
        self._thumbnails: dict[Step, QIcon] = {}
        self._drawn: set[int] = set()
        """The rows whose thumbnails are up to date."""
        self.setDragDropMode(self.DragDropMode.InternalMove)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QListWidget::item { padding: 2px; }")
        self.setIconSize(THUMBNAIL)
        self.setUniformItemSizes(True)
        self.setWordWrap(True)
        self._idle = QTimer(self, singleShot=True, interval=IDLE_MS)
        self._idle.timeout.connect(self._draw_next)
        workspace.changed.connect(self._postpone)
        workspace.turned.connect(self._postpone)

    @property
    def rows(self) -> list[int]:
        """Those that are chosen, in order. The current one stands in if none is."""
        chosen = sorted(index.row() for index in self.selectedIndexes())
        return chosen or ([self.currentRow()] if self.count() else [])

    def choose(self, rows: Sequence[int]) -> None:
        self.setCurrentRow(rows[0], QItemSelectionModel.SelectionFlag.ClearAndSelect)
        for row in rows[1:]:
            self.item(row).setSelected(True)

    def show_steps(self, steps: Steps) -> None:
        """A row keeps its old thumbnail until the new one comes, unless its scene has changed."""
        before, self._subjects = self._subjects, [_subject(step) for step in steps]
        with QSignalBlocker(self):
            while self.count() > len(steps):
                self.takeItem(self.count() - 1)
            self.addItems([""] * (len(steps) - self.count()))
        for row, (step, subject) in enumerate(zip(steps, self._subjects, strict=True)):
            item = self.item(row)
            item.setText(f"{row + 1}  {step.name}")
            item.setSizeHint(THUMBNAIL + QSize(0, 6))
            if before[row : row + 1] != [subject]:
                self._drawn.discard(row)
                if row >= len(before) or before[row].scene is not step.scene:
                    item.setIcon(self._thumbnails.get(subject) or self._icon(""))
        if len(self._thumbnails) > 2 * len(steps):
            self._thumbnails = {
                each: self._thumbnails[each] for each in self._subjects if each in self._thumbnails
            }

    def dropEvent(self, event: QDropEvent) -> None:
        at = event.position().toPoint()
        gap = sum(self.visualItemRect(self.item(row)).center().y() < at.y() for row in range(self.count()))
        self.dragged.emit(gap - sum(row < gap for row in self.rows))
        # The rows follow the document, and are not for Qt to move.
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.setState(self.State.NoState)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        on_row = self.indexAt(event.position().toPoint()).isValid()
        if on_row and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.visited.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentRow()
        super().keyPressEvent(event)
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entered or (self.currentRow() != before and self.rows == [self.currentRow()]):
            self.visited.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._idle.isActive() and self._missing() is not None:
            self._idle.start()

    def sizeHint(self) -> QSize:
        return QSize(200, 280)

    def _postpone(self) -> None:
        """Drawing would take the interpreter from a drag, and may be of a step that has changed."""
        self._workspace.tasks.cancel(TASK)
        if self._theme is not self._workspace.theme:
            self._theme, self._thumbnails, self._drawn = self._workspace.theme, {}, set()
        self._idle.start()

    def _missing(self) -> int | None:
        """The first row on show whose thumbnail is not up to date."""
        area = self.viewport().rect()
        rows = range(max(self.indexAt(area.topLeft()).row(), 0), self.count())
        shown = (row for row in rows if self.visualItemRect(self.item(row)).top() <= area.bottom())
        return next((row for row in shown if row not in self._drawn), None)

    def _draw_next(self) -> None:
        from explorer.ui.exporting.preview import draw_preview

        workspace, row = self._workspace, self._missing()
        if row is None or workspace.live or workspace.tasks.busy(TASK) or not self.isVisible():
            return
        step = self._subjects[row]
        if step in self._thumbnails:
            self._put(row)
            return
        request = ExportRequest(replace(PAGE, theme=self._theme.name), step="all")
        room = QSizeF(THUMBNAIL) * 2 * self.devicePixelRatio()
        keep = partial(self._keep, row)
        work = draw_preview(Document(step.scene, (step,)), request, "pdf", room)
        workspace.tasks.run("", work, keep, key=TASK, failed=lambda _: keep(""), cancelled=self._idle.start)

    def _keep(self, row: int, picture: QImage | str) -> None:
        self._thumbnails[self._subjects[row]] = self._icon(picture)
        self._put(row)

    def _put(self, row: int) -> None:
        self.item(row).setIcon(self._thumbnails[self._subjects[row]])
        self._drawn.add(row)
        self._draw_next()

    def _icon(self, picture: QImage | str) -> QIcon:
        """The picture in a frame, which stays empty if there is none."""
        pixmap = QPixmap(THUMBNAIL * self.devicePixelRatio())
        pixmap.fill(colour(self._theme.paper))
        with QPainter(pixmap) as painter:
            if isinstance(picture, QImage):
                smooth = Qt.TransformationMode.SmoothTransformation
                small = picture.scaled(pixmap.size(), mode=smooth)
                painter.drawImage(0, 0, small)
                # Reduced lines are faint, and a second coat strengthens them.
                painter.setCompositionMode(SECOND_COAT[self._theme.name])
                painter.drawImage(0, 0, small)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
            painter.setPen(colour(self._theme.rule))
            painter.drawRect(pixmap.rect().adjusted(0, 0, -1, -1))
        pixmap.setDevicePixelRatio(self.devicePixelRatio())
        made = QIcon(pixmap)
        made.addPixmap(pixmap, QIcon.Mode.Selected)  # Or Qt would tint it.
        return made


def _subject(step: Step) -> Step:
    """The step without what its thumbnail leaves out. Beside a figure, words would be too small to read."""
    bare = replace(rewrite_texts(step, lambda _: ""), choices=(), checks=(), needs=(), sliders=(), sweep="")
    return bare if step.kind == "figure" else replace(bare, name=step.name, caption=step.caption)
