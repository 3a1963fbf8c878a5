"""Draws the solid marks of a `Space` with OpenGL, into an image. It lives on the render thread."""

import ctypes
from collections.abc import Sequence

import numpy as np
from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader
from PySide6.QtCore import QRect, QSize
from PySide6.QtGui import QImage
from PySide6.QtOpenGL import QOpenGLFramebufferObject, QOpenGLFramebufferObjectFormat

from explorer.figures.marks import Curve, Mark, Pixels, Points, Polygons, Rect, Surface
from explorer.figures.plot3d.axes3d import SUNKEN
from explorer.figures.plot3d.projection import Projection
from explorer.ui.plot3d import shaders
from explorer.ui.plot3d.meshes import Mesh, curve_mesh, disc_mesh, polygon_mesh, surface_mesh

SUPERSAMPLED = 1_200_000
"""Smooth pictures of up to so many pixels are drawn twice as large, as well as multisampled."""
BATCH = 3 * 8192
"""Indices sent at a time. Software OpenGL fills one batch's triangles while it sets up the next's."""


class ShaderProgram:
    def __init__(self, vertex: str, fragment: str) -> None:
        stages = compileShader(vertex, GL.GL_VERTEX_SHADER), compileShader(fragment, GL.GL_FRAGMENT_SHADER)
        self._id = compileProgram(*stages, validate=False)
        self._locations: dict[str, int] = {}

    def use(self, **uniforms: object) -> None:
        GL.glUseProgram(self._id)
        for name, value in uniforms.items():
            if name not in self._locations:
                self._locations[name] = GL.glGetUniformLocation(self._id, name)
            numbers = np.asarray(value, np.float32)
            if numbers.ndim == 2:
                GL.glUniformMatrix4fv(self._locations[name], 1, True, numbers)
            else:
                getattr(GL, f"glUniform{numbers.size}f")(self._locations[name], *numbers.ravel().tolist())


class GLCanvas:
    """Draws with an OpenGL context, which must stay current. What it allocates goes with that context."""

    def __init__(self) -> None:
        self._faces, self._ink = ShaderProgram(*shaders.FACES), ShaderProgram(*shaders.INK)
        self._buffers: dict[str, QOpenGLFramebufferObject] = {}
        self._send = GL.glFlush
        GL.glBindVertexArray(GL.glGenVertexArrays(1))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, GL.glGenBuffers(1))
        self._table = GL.glGenTextures(1)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._table)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE)
        GL.glEnableVertexAttribArray(0)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_LEQUAL)
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)

    def draw(
        self, marks: Sequence[Mark], projection: Projection, window: Rect, ratio: float, smooth: bool
    ) -> QImage:
        """Returns the window's pixels, transparent where there is no mark. `ratio` is the pixel density."""
        size = QSize(max(1, round(window.width * ratio)), max(1, round(window.height * ratio)))
        factor = 2 if smooth and size.width() * size.height() <= SUPERSAMPLED else 1
        target = self._buffer("smooth", size * factor, 4) if smooth else self._buffer("quick", size)
        target.bind()
        # A slot in llvmpipe's queue keeps its batch's buffers until it is used again. So a smooth frame,
        # whose buffers are large, stays in the first slot, and ends by clearing a small buffer there.
        self._send = GL.glFinish if smooth else GL.glFlush
        GL.glViewport(0, 0, target.width(), target.height())
        GL.glDepthMask(True)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
        self._set_camera(projection, window, np.array([size.width(), size.height()]) / ratio)
        for mark in sorted(marks, key=_drawing_order):
            self._draw_mark(mark, projection, ratio * factor)
        if smooth:
            if factor > 1:
                target = _shrink(target, self._buffer("resolved", size * factor))
            target = _shrink(target, self._buffer("quick", size))
            # They take 150 bytes a pixel, and the plot is now at rest.
            self._buffers = {"quick": target}
            target.bind()
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        pixels = np.frombuffer(image.bits(), np.uint8)
        GL.glReadPixels(0, 0, size.width(), size.height(), GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, pixels)
        if smooth:
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
            GL.glFinish()
        image.setDevicePixelRatio(ratio)
        return image

    def _buffer(self, role: str, size: QSize, samples: int = 0) -> QOpenGLFramebufferObject:
        if role not in self._buffers or self._buffers[role].size() != size:
            layout = QOpenGLFramebufferObjectFormat()
            layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
            layout.setSamples(samples)
            self._buffers[role] = QOpenGLFramebufferObject(size, layout)
        return self._buffers[role]

    def _set_camera(self, projection: Projection, window: Rect, extent: np.ndarray) -> None:
        # OpenGL's rows count upward and an image's downward, so drawing upside down saves a flip.
        pixel_size = 2 / extent
        camera = np.eye(4)
        camera[:3, :3] = projection.turn * np.append(projection.scale * pixel_size, -0.5)[:, None]
        camera[:2, 3] = (projection.middle[:2] - window[:2]) * pixel_size - 1
        self._faces.use(camera=camera, light=projection.light)
        self._ink.use(camera=camera, pixel_size=pixel_size, reach=projection.reach)

    def _draw_mark(self, mark: Mark, projection: Projection, density: float) -> None:
        pixel = 1 / projection.scale
        opaque = _drawing_order(mark) == 0
        GL.glDepthMask(opaque)
        (GL.glDisable if opaque else GL.glEnable)(GL.GL_BLEND)
        match mark:
            case Surface():
                low, high = projection.along(2, np.array([mark.scale.low, mark.scale.high]))
                span = high - low or 1
                ramp = (0, 0, 1) if mark.tiles else (1 / span, -low / span, 0)
                self._faces.use(ramp=ramp, lid=projection.reach[2] - 1e-4, lift=0)
                self._colour_with(mark.scale.table)
                self._draw_triangles(_load(surface_mesh(mark, projection)))
            case Polygons():
                self._faces.use(ramp=(0, 0, 0), lid=np.inf, lift=1.5 * pixel)
                self._colour_with(_rgba(mark.colour)[None])
                self._draw_triangles(_load(polygon_mesh(mark, projection)))
            case Curve():
                count = _load(curve_mesh(mark, projection))
                self._ink.use(nib=(mark.width / 2, density, mark.dashed / (5.5 * mark.width or 1)))
                for lift, strength in (SUNKEN, ((3 + 2 * mark.width) * pixel, 1))[mark.creases :]:
                    self._ink.use(lift=lift, colour=_rgba(mark.colour) / 255 * [1, 1, 1, strength])
                    self._draw_triangles(count)
            case Points(symbol="disc"):
                radius, lift = mark.size / 2, mark.relief * pixel
                self._ink.use(nib=(radius, density, 0), lift=lift, colour=_rgba(mark.colour) / 255)
                self._draw_triangles(_load(disc_mesh(mark, projection)))

    def _draw_triangles(self, indices: int) -> None:
        for first in range(0, indices, BATCH):
            count = min(BATCH, indices - first)
            GL.glDrawElements(GL.GL_TRIANGLES, count, GL.GL_UNSIGNED_INT, ctypes.c_void_p(4 * first))
            self._send()

    def _colour_with(self, table: Pixels) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._table)
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, len(table), 1, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, table
        )


def _drawing_order(mark: Mark) -> int:
    """Ranks opaque faces first, since they alone hide what follows: tinted faces, curves, then discs."""
    if isinstance(mark, Surface) or (isinstance(mark, Polygons) and _rgba(mark.colour)[3] == 255):
        return 0
    return 3 if isinstance(mark, Points) else 2 if isinstance(mark, Curve) else 1


def _rgba(colour: str) -> Pixels:
    return np.array(list(bytes.fromhex(colour[1:] + "ff")[:4]), np.uint8)


def _load(mesh: Mesh) -> int:
    """Uploads a mesh, and counts its indices."""
    if not mesh.indices.size:
        return 0
    GL.glBufferData(GL.GL_ARRAY_BUFFER, mesh.vertices, GL.GL_STREAM_DRAW)
    GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, mesh.indices, GL.GL_STREAM_DRAW)
    floats = mesh.vertices.shape[1]
    for attribute in range(floats // 3):
        GL.glVertexAttribPointer(
            attribute, 3, GL.GL_FLOAT, False, 4 * floats, ctypes.c_void_p(12 * attribute)
        )
    (GL.glEnableVertexAttribArray if floats > 3 else GL.glDisableVertexAttribArray)(1)
    return mesh.indices.size


def _shrink(source: QOpenGLFramebufferObject, target: QOpenGLFramebufferObject) -> QOpenGLFramebufferObject:
    """Averages the source's samples, or its blocks of 2×2 pixels, into the target."""
    to, whole = (QRect(0, 0, buffer.width(), buffer.height()) for buffer in (target, source))
    QOpenGLFramebufferObject.blitFramebuffer(target, to, source, whole, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)
    GL.glFinish()
    return target
