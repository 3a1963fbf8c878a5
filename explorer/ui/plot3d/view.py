"""The 3-D plot's widget: it turns gestures into cameras, and paints the frames that come back."""

from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.marks import Mark, Rect, Space
from explorer.figures.plot3d.picking import pick_surface
from explorer.figures.samples import chosen_at
from explorer.figures.themes import LIGHT, Theme
from explorer.ui.plot3d.renderer import RenderedFrame, Renderer, RenderFailure, RenderRequest
from explorer.ui.widgets.magnifier import density
from explorer.ui.widgets.painting import colour, font, paint, rectangle

IDLE_MS = 200
"""Milliseconds without change, after which the picture is drawn again with smooth edges."""
DEGREES_PER_PIXEL = 0.4
ZOOMS = (0.4, 12.0)
ZOOM_STEP = 1.15
KEYS: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (5, 0, 0),
    Qt.Key.Key_Right: (-5, 0, 0),
    Qt.Key.Key_Up: (0, -5, 0),
    Qt.Key.Key_Down: (0, 5, 0),
    Qt.Key.Key_Plus: (0, 0, 1),
    Qt.Key.Key_Equal: (0, 0, 1),
    Qt.Key.Key_Minus: (0, 0, -1),
}
"""Degrees of azimuth and elevation, and steps of zoom. An arrow turns the plot as a drag that way does."""
RESIZE_EVENTS = (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange)


@lru_cache(maxsize=1)
def _backdrop(marks: tuple[Mark, ...], paper: str, size: tuple[int, int], ratio: float) -> QImage:
    """Paints the box and its lettering, which stay the same from frame to frame while a slider moves."""
    image = QImage(QSize(*size) * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(colour(paper))
    with QPainter(image) as painter:
        paint(painter, marks, QTransform())
    return image


class SpaceView(QWidget):
    camera_moved = Signal(Camera)
    """The user has moved the camera."""
    picked = Signal(float, float)
    chosen = Signal(object)
    """The inputs of a row that was clicked."""
    hovered = Signal(object)
    """The (x, y, z) of the surface under the mouse, or None."""
    double_clicked = Signal()
    shown = Signal(object)
    """A Space, when it is first painted. One that a newer overtakes is never painted."""

    def __init__(self) -> None:
        self._space: Space | None = None
        super().__init__()
        self._theme, self._camera = LIGHT, Camera()
        self._requested: RenderRequest | None = None
        self._frame: RenderedFrame | RenderFailure | None = None
        self._announced: Space | None = None
        self._grip: QPointF | None = None
        self._dragging = False
        self._renderer = Renderer()
        self._renderer.finished.connect(self._receive)
        self.destroyed.connect(self._renderer.shutdown)
        self._idle_timer = QTimer(self, singleShot=True, interval=IDLE_MS)
        self._idle_timer.timeout.connect(self._draw_smoothly)
        self.setAccessibleName("3-D plot")
        self.setAccessibleDescription("Drag or use the arrow keys to turn it, scroll to zoom, Home to reset")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_figure(self, space: Space, theme: Theme) -> None:
        """Starts drawing a figure. Its own camera is ignored: it may be older than the user's last drag."""
        self._space, self._theme = space, theme
        self._redraw()

    @property
    def camera(self) -> Camera:
        return self._camera

    @property
    def frame(self) -> RenderedFrame | None:
        """The picture on show."""
        return self._frame if isinstance(self._frame, RenderedFrame) else None

    def set_camera(self, camera: Camera) -> None:
        self._camera = camera
        self._redraw()

    def reset(self) -> None:
        self._move_to(Camera())

    def picture(self) -> QImage:
        """Waits for the newest figure with smooth edges, and returns it at the screen's resolution."""
        self._request_frame(smooth=True)
        self._renderer.wait()
        ratio = density(self)
        image = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        with QPainter(image) as painter:
            self._paint(painter)
        return image

    def shutdown(self) -> None:
        """Ends the render thread, after the frame that it is drawing."""
        self._idle_timer.stop()
        self._renderer.shutdown()

    def sizeHint(self) -> QSize:
        return QSize(700, 500)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 180)

    def _redraw(self) -> None:
        if self.isVisible():
            self._request_frame(smooth=False)

    def _draw_smoothly(self) -> None:
        if QApplication.mouseButtons():
            # A drag, here or on a slider, has only paused, and a smooth frame would hold up its next step.
            self._idle_timer.start()
        elif self.isVisible():
            self._request_frame(smooth=True)
        else:
            self._renderer.release()

    def _request_frame(self, smooth: bool) -> None:
        if self._space is None:
            return
        size = self.width(), self.height()
        request = RenderRequest(self._space, self._theme, self._camera, size, density(self), smooth)
        if self._requested not in (request, replace(request, smooth=True)):
            self._idle_timer.stop()
            self._requested = request
            self._renderer.request(request)

    def _receive(self, frame: RenderedFrame | RenderFailure) -> None:
        self._frame = frame
        if not self.isVisible() or (frame.request is self._requested and not frame.request.smooth):
            self._idle_timer.start()
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() in RESIZE_EVENTS and self._space:
            self._redraw()
        return super().event(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._idle_timer.start()  # Not at once, since a new layout hides it only for a moment.

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)
        if self._frame and self._frame.request.space is not self._announced:
            self._announced = self._frame.request.space
            self.shown.emit(self._announced)

    def _paint(self, painter: QPainter) -> None:
        frame, pixels = self._frame, QTransform()
        theme = frame.request.theme if frame else self._theme
        painter.fillRect(self.rect(), colour(theme.paper) if frame else self.palette().base())
        if isinstance(frame, RenderFailure):
            painter.setFont(font(14))
            painter.setPen(colour(theme.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(16, 16, -16, -16), flags, frame.message)
        elif frame:
            window = frame.axes.window
            paint(painter, frame.axes.around, pixels)
            painter.setClipRect(rectangle(window))
            painter.drawImage(
                0, 0, _backdrop(frame.axes.behind, theme.paper, frame.request.size, frame.request.ratio)
            )
            painter.drawImage(QPointF(window.left, window.top), frame.solids)
            paint(painter, frame.axes.before, pixels)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._dragging = event.position(), False
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            point = self._surface_at(event.position())
            self.hovered.emit(None if point is None else tuple(point.tolist()))
            return
        moved = event.position() - self._grip
        if not self._dragging and moved.manhattanLength() >= QApplication.startDragDistance() / 2:
            self._dragging = True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.hovered.emit(None)
        if self._dragging:
            self._grip = event.position()
            self._turn(-DEGREES_PER_PIXEL * moved.x(), DEGREES_PER_PIXEL * moved.y(), 0)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._grip is None:
            return
        self._grip = None
        self.unsetCursor()
        if self._dragging or not isinstance(frame := self._frame, RenderedFrame):
            return
        at = event.position()
        if row := chosen_at(frame.request.space.marks, frame.axes.projection, (at.x(), at.y())):
            self.chosen.emit(row)
        elif (point := self._surface_at(at, climb=True)) is not None:
            self.picked.emit(*point[:2].tolist())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.reset()
            self.double_clicked.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turn(0, 0, event.angleDelta().y() / 120)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Home:
            self.reset()
        elif event.key() in KEYS:
            self._turn(*KEYS[event.key()])
        else:
            super().keyPressEvent(event)

    def _turn(self, azimuth: float, elevation: float, zoom: float) -> None:
        self._move_to(
            Camera(
                (self._camera.azimuth + azimuth + 180) % 360 - 180,
                min(max(self._camera.elevation + elevation, -90.0), 90.0),
                min(max(self._camera.zoom * ZOOM_STEP**zoom, ZOOMS[0]), ZOOMS[1]),
            )
        )

    def _move_to(self, camera: Camera) -> None:
        if camera != self._camera:
            self.set_camera(camera)
            self.camera_moved.emit(camera)

    def _surface_at(self, at: QPointF, climb: bool = False) -> Floats | None:
        """Returns the point of the surface that is seen at a pixel."""
        if not isinstance(self._frame, RenderedFrame):
            return None
        axes, x, y = self._frame.axes, at.x(), at.y()
        if not axes.window.holds(Rect(x, y, x, y)):
            return None
        return pick_surface(self._frame.request.space, axes.projection, x, y, climb)
