"""The render thread. A `QOpenGLWidget` would draw on the GUI thread, and put the whole window in OpenGL."""

import atexit
import logging
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from explorer.document.view import Camera
from explorer.figures.marks import Space
from explorer.figures.plot3d.axes3d import Decorations, decorate_space
from explorer.figures.themes import Theme

if TYPE_CHECKING:
    from explorer.ui.plot3d.canvas import GLCanvas
    from explorer.ui.plot3d.soft import SoftCanvas


@dataclass(frozen=True)
class RenderRequest:
    space: Space
    theme: Theme
    camera: Camera
    size: tuple[int, int]
    ratio: float
    """Device pixels per pixel."""
    smooth: bool = False


@dataclass(frozen=True, eq=False)
class RenderedFrame:
    request: RenderRequest
    axes: Decorations
    solids: QImage
    """Fills the window of the axes."""


@dataclass(frozen=True, eq=False)
class RenderFailure:
    request: RenderRequest
    message: str


class Renderer(QObject):
    """Draws one request at a time. Of those that arrive meanwhile, only the newest is kept."""

    finished = Signal(object)
    """A RenderedFrame or a RenderFailure."""
    _done = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._surface = QOffscreenSurface()
        self._serving: tuple[Thread, QOpenGLContext] | None = None
        self._requests: SimpleQueue[RenderRequest | None] = SimpleQueue()
        """None ends the thread."""
        self._answers: SimpleQueue[RenderedFrame | RenderFailure] = SimpleQueue()
        self._waiting: RenderRequest | None = None
        self._busy = self._closed = False
        self._done.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    def request(self, request: RenderRequest) -> None:
        self._waiting = request
        if self._serving:
            self._send_waiting()
        else:  # A context takes long to make, so the window first paints what it has ready.
            QTimer.singleShot(0, self, self._send_waiting)

    def wait(self) -> None:
        """Blocks until the newest request has been answered."""
        self._send_waiting()
        while self._busy:
            self._deliver()

    def release(self) -> None:
        """Gives up its thread and context, unless it is drawing. A software context holds some 50 MB."""
        if self._serving and not self._busy:
            atexit.unregister(self.shutdown)
            self._requests.put(None)
            self._serving[0].join()
            self._serving = None
            self._surface.destroy()

    def shutdown(self) -> None:
        self._closed, self._busy = True, False
        self.release()

    def _start_thread(self) -> None:
        """Starts the render thread, with a context that is made and destroyed on the GUI thread.

        Making and destroying take a Qt lock, whose holder may be waiting for the interpreter's: a deadlock.
        """
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCheckOpenGLContextThreadAffinity)
        layout = QSurfaceFormat()
        layout.setVersion(3, 3)
        layout.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
        layout.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
        self._surface.setFormat(layout)
        self._surface.create()
        context = QOpenGLContext()
        context.setFormat(layout)
        context.create()
        self._serving = Thread(target=self._serve, args=[context], name="3-D plot", daemon=True), context
        self._serving[0].start()
        # A context that outlives the application crashes the process as it exits.
        atexit.register(self.shutdown)

    def _send_waiting(self) -> None:
        if self._busy or self._closed or not self._waiting:
            return
        if not self._serving:
            self._start_thread()
        self._requests.put(self._waiting)
        self._busy, self._waiting = True, None

    def _collect(self) -> None:
        if self._busy and not self._answers.empty():
            self._deliver()

    def _deliver(self) -> None:
        answer, self._busy = self._answers.get(), False
        self._send_waiting()
        self.finished.emit(answer)

    def _serve(self, context: QOpenGLContext) -> None:
        """Answers requests on the render thread, until it is told to end."""
        canvas = _open_canvas(context, self._surface)
        while request := self._requests.get():
            self._answers.put(_draw(canvas, request))
            self._done.emit()
        del canvas
        context.doneCurrent()


def _open_canvas(context: QOpenGLContext, surface: QOffscreenSurface) -> "GLCanvas | SoftCanvas":
    """Returns an OpenGL canvas, or a software one if there is no usable OpenGL."""
    try:
        if not (context.isValid() and context.makeCurrent(surface)):
            raise RuntimeError("no graphics driver offers it")
        from explorer.ui.plot3d.canvas import GLCanvas

        return GLCanvas()
    except Exception as error:  # Drivers and PyOpenGL fail in many ways, and all mean the same here.
        logging.getLogger(__name__).info("The 3-D plot does without OpenGL 3.3: %s", error)
        from explorer.ui.plot3d.soft import SoftCanvas

        return SoftCanvas()


def _draw(canvas: "GLCanvas | SoftCanvas", request: RenderRequest) -> RenderedFrame | RenderFailure:
    try:
        axes = decorate_space(request.space, request.camera, request.theme, *request.size)
        solids = canvas.draw(request.space.marks, axes.projection, axes.window, request.ratio, request.smooth)
    except Exception as error:
        logging.getLogger(__name__).exception("The 3-D plot could not be drawn")
        return RenderFailure(request, f"The 3-D plot could not be drawn.\n{error}")
    return RenderedFrame(request, axes, solids)
