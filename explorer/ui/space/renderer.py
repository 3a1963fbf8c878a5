"""The render thread. A `QOpenGLWidget` would draw on the GUI thread, and put the whole window in OpenGL."""

import atexit
import logging
from dataclasses import dataclass
from itertools import chain
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from explorer.document.view import Camera
from explorer.figures.marks import Space
from explorer.figures.staging import Stage, stage
from explorer.figures.themes import Theme

if TYPE_CHECKING:
    from explorer.ui.space.canvas import Canvas
    from explorer.ui.space.soft import SoftCanvas


@dataclass(frozen=True)
class Request:
    space: Space
    theme: Theme
    camera: Camera
    size: tuple[int, int]
    ratio: float
    """Device pixels per pixel."""
    smooth: bool = False


@dataclass(frozen=True, eq=False)
class Frame:
    request: Request
    stage: Stage
    solids: QImage
    """Fills the stage's window."""


@dataclass(frozen=True, eq=False)
class Failure:
    request: Request
    message: str


class Renderer(QObject):
    """Draws one request at a time. Of those that arrive meanwhile, only the newest is kept."""

    finished = Signal(object)
    """A Frame or a Failure."""
    _done = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._surface = QOffscreenSurface()
        self._thread = Thread(target=self._serve, name="3-D plot", daemon=True)
        self._requests: SimpleQueue[Request | None] = SimpleQueue()
        """None ends the present context."""
        self._answers: SimpleQueue[Frame | Failure] = SimpleQueue()
        self._waiting: Request | None = None
        self._busy = self._closed = False
        self._done.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    def ask(self, request: Request) -> None:
        self._waiting = request
        self._start()

    def wait(self) -> None:
        """Blocks until the newest request has been answered."""
        while self._busy:
            self._deliver()

    def rest(self) -> None:
        """Gives up the context until the next request. In software, one holds some 50 MB."""
        if self._thread.is_alive():
            self._requests.put(None)

    def shutdown(self) -> None:
        self._closed, self._busy = True, False
        if self._thread.is_alive():
            atexit.unregister(self.shutdown)
            self._requests.put(None)
            self._thread.join()
            self._surface.destroy()

    def _start(self) -> None:
        if self._busy or self._closed or not self._waiting:
            return
        if not self._thread.is_alive():
            layout = QSurfaceFormat()
            layout.setVersion(3, 3)
            layout.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
            layout.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
            # Some platforms back the surface with a window, which only the GUI thread may make.
            self._surface.setFormat(layout)
            self._surface.create()
            self._thread.start()
            # A context that outlives the application crashes the process as it exits.
            atexit.register(self.shutdown)
        self._requests.put(self._waiting)
        self._busy, self._waiting = True, None

    def _collect(self) -> None:
        if self._busy and not self._answers.empty():
            self._deliver()

    def _deliver(self) -> None:
        answer, self._busy = self._answers.get(), False
        self._start()
        self.finished.emit(answer)

    def _serve(self) -> None:
        """The render thread's whole life."""
        while not self._closed:
            if first := self._requests.get():
                self._draw_from(first)

    def _draw_from(self, first: Request) -> None:
        """The whole life of a context."""
        context = QOpenGLContext()
        canvas = _open(context, self._surface)
        for request in chain([first], iter(self._requests.get, None)):
            self._answers.put(_draw(canvas, request))
            self._done.emit()
        del canvas
        context.doneCurrent()


def _open(context: QOpenGLContext, surface: QOffscreenSurface) -> "Canvas | SoftCanvas":
    """The one place that finds out whether there is a usable OpenGL."""
    try:
        context.setFormat(surface.requestedFormat())
        if not (context.create() and context.makeCurrent(surface)):
            raise RuntimeError("no graphics driver offers it")
        from explorer.ui.space.canvas import Canvas

        return Canvas()
    except Exception as error:  # Drivers and PyOpenGL fail in many ways, and all mean the same here.
        logging.getLogger(__name__).info("The 3-D plot does without OpenGL 3.3: %s", error)
        from explorer.ui.space.soft import SoftCanvas

        return SoftCanvas()


def _draw(canvas: "Canvas | SoftCanvas", request: Request) -> Frame | Failure:
    try:
        set_up = stage(request.space, request.camera, request.theme, *request.size)
        solids = canvas.draw(
            request.space.marks, set_up.projection, set_up.window, request.ratio, request.smooth
        )
    except Exception as error:
        logging.getLogger(__name__).exception("The 3-D plot could not be drawn")
        return Failure(request, f"The 3-D plot could not be drawn.\n{error}")
    return Frame(request, set_up, solids)
