"""The widget for 2-D plots: pyqtgraph view boxes inside our own axes, with gestures turned into signals."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsView

from explorer.arrays import Domain, Floats
from explorer.figures.marks import Curve, DragAxes, Handle, Plots, Point
from explorer.figures.plot2d.frames import PlotFrame, frames
from explorer.figures.samples import chosen_at
from explorer.figures.themes import LIGHT, Theme
from explorer.ui.plot2d.keys import KeyedHandle
from explorer.ui.plot2d.view_boxes import PlotBox
from explorer.ui.widgets.magnifier import density
from explorer.ui.widgets.painting import colour, paint, rectangle

FINEST = 1e-9
"""The narrowest window, relative to its distance from zero. Past it, pixels would fall on the same floats."""
WIDEST = 1e6
"""The widest window, relative to the domain."""
KEYS: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (-0.1, 0, 1),
    Qt.Key.Key_Right: (0.1, 0, 1),
    Qt.Key.Key_Down: (0, -0.1, 1),
    Qt.Key.Key_Up: (0, 0.1, 1),
    Qt.Key.Key_Plus: (0, 0, 0.8),
    Qt.Key.Key_Equal: (0, 0, 0.8),
    Qt.Key.Key_Minus: (0, 0, 1.25),
}
"""Shifts along x and y in windows, and the factor on the window's size."""
REMOVING = Qt.Key.Key_Delete, Qt.Key.Key_Backspace
REACH = 8
"""Pixels from a handle at which it can be taken."""
CURSORS: dict[DragAxes, Qt.CursorShape] = {
    "x": Qt.CursorShape.SizeHorCursor,
    "y": Qt.CursorShape.SizeVerCursor,
    "both": Qt.CursorShape.SizeAllCursor,
}


class PlotView(QGraphicsView):
    zoomed = Signal(object)
    """The window that the user asks for, or None for the whole domain."""
    picked = Signal(object)
    chosen = Signal(object)
    """The inputs of a row that was clicked."""
    hovered = Signal(object)
    """The inputs under the mouse, or None."""
    shown = Signal(object)
    """A figure, when it is first painted."""
    dragged = Signal(int, object)
    """A plot's number and the point under the mouse, from the press of a drag that `grip` took."""
    dropped = Signal()
    double_clicked = Signal()

    def __init__(self) -> None:
        self.figure: Plots | None = None
        self.frames: list[PlotFrame] = []
        self._held: list[PlotFrame] = []
        """During a drag that `grip` took, the frames as they were at the press."""
        self._gripped = 0
        """The number of the plot in which that drag began."""
        self.grip: Callable[[int, Point, Handle | None], bool] = lambda *_: False
        """Asked at a press, with the plot's number: whether the drag is wanted. Otherwise it pans."""
        self.nudge: Callable[[Point], bool] = lambda _: False
        """Asked at an arrow key, with the shift in windows: whether it was used. Otherwise it pans."""
        self.keyed = KeyedHandle()
        self.pull: Callable[[Handle, Point], None] = lambda *_: None
        """Takes a handle to a point, for an arrow key."""
        self.remove: Callable[[Handle], None] = lambda _: None
        """Removes what a handle stands for, for a right click or Delete."""
        self.tool_key: Callable[[int], bool] = lambda _: False
        """Asked at a key that no handle takes: whether the tool used it."""
        self.tether: Point | None = None
        """A point of the first plot, from which a line runs to the mouse."""
        self._mouse: QPointF | None = None
        self._removed = False
        """Whether the latest press removed a handle, so that no menu is to follow."""
        self.painting = False
        """Whether a press on a row's disc starts a gesture, rather than choosing the row."""
        self.tool_cursor = Qt.CursorShape.ArrowCursor
        super().__init__()
        self.setAcceptDrops(False)  # Dropped files are for the window.
        self._theme = LIGHT
        self._window: Domain = ()
        self._domain: Domain = ()
        self._announced: Plots | None = None
        self.setAccessibleDescription("Arrow keys pan, + and − zoom, Home resets, Space takes a handle")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setMouseTracking(True)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self._boxes: list[PlotBox] = []
        scene = pg.GraphicsScene(parent=self)
        scene.setSceneRect(0, 0, 1, 1)  # It never scrolls, so the scene's coordinates are the widget's.
        scene.setItemIndexMethod(scene.ItemIndexMethod.NoIndex)
        scene.sigMouseClicked.connect(self._click)
        self.setScene(scene)

    def _update_boxes(self) -> None:
        """Brings a view box up to date for each frame. It waits for a paint or the mouse, to be done once."""
        while len(self._boxes) < len(self.frames):
            self._boxes.append(box := PlotBox())
            box.moved.connect(self._request_window)
            self.scene().addItem(box)
        for index, box in enumerate(self._boxes):
            box.setVisible(index < len(self.frames))
        for box, frame in zip(self._boxes, self.frames, strict=False):
            box.setMouseEnabled(len(self._window) > 0, len(self._window) > 1)
            box.show_frame(frame, density(self))

    def show_figure(self, figure: Plots, theme: Theme) -> None:
        self.figure, self._theme = figure, theme
        self._lay_out()

    def set_window(self, window: Domain, domain: Domain) -> None:
        """Sets the ranges of the inputs. They overrule the figure's, which may lag behind a drag."""
        if (window, domain) != (self._window, self._domain):
            moved = domain == self._domain
            self._window, self._domain = window, domain
            if moved:
                self._lay_out()

    @property
    def is_dragging(self) -> bool:
        return bool(self._held)

    def point_at(self, position: QPointF) -> Point | None:
        index = self._frame_at(position)
        return None if index is None else _point(self.frames[index], position)[: len(self._window)]

    def row_at(self, position: QPointF) -> Point | None:
        """Returns the inputs of the row whose disc is there."""
        if (index := self._frame_at(position)) is None:
            return None
        frame = self.frames[index]
        return chosen_at(frame.plot.marks, frame.to_pixels, (position.x(), position.y()))

    def _frame_at(self, position: QPointF) -> int | None:
        under = (k for k, frame in enumerate(self.frames) if rectangle(frame.window).contains(position))
        return next(under, None)

    def _handle_at(self, position: QPointF) -> tuple[int | None, Handle | None]:
        """Returns the plot that is there, and the nearest handle within reach."""
        for index, frame in enumerate(self.frames):
            handles, places = frame.handles
            away = np.hypot(*(places - [position.x(), position.y()]).T)
            if away.min(initial=np.inf) <= REACH:
                return index, handles[away.argmin()]
        if (inside := self._frame_at(position)) is None:
            return None, None
        frame = self.frames[inside]
        lines = {
            handle: distance_to_line(frame.to_pixels(handle.along) - [position.x(), position.y()])
            for handle in frame.plot.handles
            if handle.along is not None
        }
        return inside, min((h for h in lines if lines[h] <= REACH - 2), key=lines.__getitem__, default=None)

    def sizeHint(self) -> QSize:
        return QSize(700, 300)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, 150)

    def _lay_out(self) -> None:
        if not self.figure:
            return
        plots = []
        for index, plot in enumerate(self.figure.plots):
            if index <= self._gripped < len(self._held):
                plot = replace(plot, y=self._held[index].plot.y)
            x, y = [*self._window, *[plot.x.range, plot.y.range][len(self._window) :]]
            plots.append(replace(plot, x=replace(plot.x, range=x), y=replace(plot.y, range=y)))
        self.frames = frames(
            replace(self.figure, plots=tuple(plots)), self._theme, self.width(), self.height()
        )
        if self._held and self._gripped < len(self.frames):
            self._held[self._gripped] = self.frames[self._gripped]
        self.viewport().update()

    def _request_window(self, ranges: list[list[float]]) -> None:
        window = tuple((float(low), float(high)) for low, high in ranges[: len(self._window)])
        sides = zip(window, self._domain, strict=True)
        if all(
            FINEST * max(abs(a), abs(b), end - start) < b - a < WIDEST * (end - start)
            for (a, b), (start, end) in sides
        ):
            self.zoomed.emit(window)
        self._lay_out()

    def _click(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if event.double():
            self.zoomed.emit(None)
            self.double_clicked.emit()
        elif row := self.row_at(event.scenePos()):
            self.chosen.emit(row)
        else:
            self.picked.emit(self.point_at(event.scenePos()))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._update_boxes()
        super().paintEvent(event)
        if self.figure is not self._announced:
            self._announced = self.figure
            self.shown.emit(self.figure)

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        # At a scale such as 125%, the view's edges fall within pixels, which must be covered whole.
        whole = self.rect().adjusted(-1, -1, 1, 1)
        painter.fillRect(whole, colour(self._theme.paper) if self.figure else self.palette().base())
        for frame in self.frames:
            paint(painter, frame.behind, QTransform())

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        for frame in self.frames:
            paint(painter, frame.around, QTransform())
        if self.tether and self._mouse and not self._held and self._frame_at(self._mouse) == 0:
            line = np.array([self.frames[0].to_pixels(np.array(self.tether)), self._mouse.toTuple()])
            with_casing = Curve(line, self._theme.paper, 3), Curve(line, self._theme.ink, 1.2, dashed=True)
            paint(painter, with_casing, QTransform())
        if self.hasFocus():
            paint(painter, self.keyed.marks(self.frames, self._theme), QTransform())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._update_boxes()
        super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.keyed.release()
        if self._held:
            return
        index, handle = self._handle_at(event.position())
        self._removed = event.button() == Qt.MouseButton.RightButton and bool(handle and handle.removed)
        if event.button() == Qt.MouseButton.RightButton:
            if handle and handle.removed:
                self.remove(handle)
            return
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            point = _point(self.frames[index], event.position())
            free = handle or self.painting or not self.row_at(event.position())
            if free and self.grip(index, point, handle):
                self._held, self._gripped = list(self.frames), index
                self.hovered.emit(None)
                self.dragged.emit(index, point)
                return
        self._update_boxes()
        super().mousePressEvent(event)
        event.accept()  # pyqtgraph does not, and a Magnifier would then keep the drag from it.

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Leaves the menu to the panel."""
        event.setAccepted(self._removed or self.is_dragging)
        self._removed = False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        # A drag may follow quickly on the click that brought its handle.
        if self._handle_at(event.position())[1] or self.tool_cursor != Qt.CursorShape.ArrowCursor:
            self.mousePressEvent(event)
        else:
            self._update_boxes()
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if self.tether:
            self.viewport().update()
        if self._held:
            self.dragged.emit(self._gripped, _point(self._held[self._gripped], event.position()))
            return
        if event.buttons():
            self._update_boxes()
            super().mouseMoveEvent(event)
        index, handle = self._handle_at(event.position())
        idle = Qt.CursorShape.ArrowCursor if index is None else self.tool_cursor
        if not self.painting and self.row_at(event.position()):
            idle = Qt.CursorShape.PointingHandCursor
        self.viewport().setCursor(CURSORS[handle.way] if handle else idle)
        self.viewport().setToolTip(handle.hint if handle else "")
        self.hovered.emit(None if event.buttons() or handle else self.point_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._held:
            super().mouseReleaseEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._held = []
            self.dropped.emit()
            self._lay_out()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._mouse = None
        self.viewport().update()
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.keyed.press(event, self.frames, self.pull):
            self.viewport().update()
        elif event.key() in REMOVING and (handle := self.keyed.handle(self.frames)) and handle.removed:
            self.remove(handle)
        elif self.tool_key(event.key()):
            event.accept()
        elif event.key() == Qt.Key.Key_Home:
            self.zoomed.emit(None)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._window:
            self.picked.emit(tuple((low + high) / 2 for low, high in self._window))
        elif event.key() in KEYS:
            *shifts, factor = KEYS[event.key()]
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            if factor == 1 and self.nudge(tuple(shift / (50 if fine else 5) for shift in shifts)):
                return
            halves = [
                ((a + b) / 2 + shift * (b - a), factor * (b - a) / 2)
                for (a, b), shift in zip(self._window, shifts, strict=False)
            ]
            self._request_window([[middle - half, middle + half] for middle, half in halves])
        else:
            event.ignore()


def _point(frame: PlotFrame, position: QPointF) -> Point:
    return tuple(frame.from_pixels(np.array([position.x(), position.y()])).tolist())


def distance_to_line(line: Floats) -> float:
    """Returns the distance from the origin to a line through points."""
    starts, ways = line[:-1], np.diff(line, axis=0)
    shares = -(starts * ways).sum(axis=1) / np.maximum((ways**2).sum(axis=1), 1e-12)
    return float(np.hypot(*(starts + shares.clip(0, 1)[:, None] * ways).T).min())
