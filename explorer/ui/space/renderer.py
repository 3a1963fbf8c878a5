"""The render thread. A `QOpenGLWidget` would draw on the GUI thread, and send the whole window through OpenGL."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

from explorer.document.view import Camera
from explorer.figures.marks import Space
from explorer.figures.staging import Stage, stage
from explorer.figures.themes import Theme

if TYPE_CHECKING:
    from explorer.ui.space.canvas import Canvas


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
        self._thread = ThreadPoolExecutor(1, "3-D plot")
        self._surface: QOffscreenSurface | None = None
        self._context: QOpenGLContext | None = None
        self._canvas: Canvas | None = None
        self._unavailable = ""
        self._waiting: Request | None = None
        self._closed = False
        self._running: Future[Frame | Failure] | None = None
        self._done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(self, request: Request) -> None:
        self._waiting = request
        self._start()

    def wait(self) -> None:
        """Blocks until the newest request has been answered."""
        while self._running:
            self._running.result()
            self._deliver()

    def shutdown(self) -> None:
        if not self._closed and self._surface:
            self._thread.submit(self._release)
            self._thread.shutdown()
            self._surface.destroy()
        self._closed, self._running = True, None

    def _start(self) -> None:
        if self._running or self._closed or not self._waiting:
            return
        if self._surface is None:
            # Some platforms back this with a window, which only the GUI thread may make.
            layout = QSurfaceFormat()
            layout.setVersion(3, 3)
            layout.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
            layout.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
            self._surface = QOffscreenSurface()
            self._surface.setFormat(layout)
            self._surface.create()
        self._running, self._waiting = self._thread.submit(self._draw, self._waiting, self._surface), None
        self._running.add_done_callback(lambda _: self._done.emit())

    def _deliver(self) -> None:
        if self._running and self._running.done():
            result, self._running = self._running.result(), None
            self._start()
            self.finished.emit(result)

    # What follows runs on the render thread.

    def _draw(self, request: Request, surface: QOffscreenSurface) -> Frame | Failure:
        if self._canvas is None and not self._unavailable:
            self._open(surface)
        if self._canvas is None:
            return Failure(request, self._unavailable)
        try:
            set_up = stage(request.space, request.camera, request.theme, *request.size)
            solids = self._canvas.draw(
                request.space.marks, set_up.projection, set_up.window, request.ratio, request.smooth
            )
        except Exception as error:
            logging.getLogger(__name__).exception("The 3-D plot could not be drawn")
            return Failure(request, f"The 3-D plot could not be drawn.\n{error}")
        return Frame(request, set_up, solids)

    def _open(self, surface: QOffscreenSurface) -> None:
        """The one place that finds out whether there is a usable OpenGL."""
        try:
            self._context = QOpenGLContext()
            self._context.setFormat(surface.requestedFormat())
            if not (self._context.create() and self._context.makeCurrent(surface)):
                raise RuntimeError("no graphics driver offers it")
            from explorer.ui.space.canvas import Canvas

            self._canvas = Canvas()
        except Exception as error:  # Drivers and PyOpenGL fail in many ways, and all mean the same here.
            cause = str(error).partition("\n")[0][:120]
            self._unavailable = f"The 3-D plot needs OpenGL 3.3, which could not be started:\n{cause}"

    def _release(self) -> None:
        self._canvas = None
        if self._context:
            self._context.doneCurrent()
        self._context = None
