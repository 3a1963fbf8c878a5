"""Updating and drawing a surface, against pyqtgraph's OpenGL widget of the same size."""

from dataclasses import replace
from itertools import cycle
from unittest import mock

import numpy as np
from pyqtgraph.opengl import GLMeshItem, GLSurfacePlotItem, GLViewWidget
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from explorer.document.model import Model, Towers
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.plot3d.surfaces import surfaces
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.ui.plot3d import SpaceView
from tests.benchmarks.timing import Row, best_times, race
from tests.display import virtual_display

SIZE = (700, 450)
STREAM = 15
"""Frames in one timed run."""


def figure(points):
    """The whole 3-D plot, with the target's wires, axes and colour bar. The peer draws only its surface."""
    scene = Scene(Formula("sin(x) cos(y)"), ((-3.0, 3.0), (-3.0, 3.0)), Model(Towers(16)))
    xs = np.linspace(-3, 3, points)
    return surfaces(
        PlotContext(scene, scene.network, LIGHT, SIZE), xs, xs, scene.network.on_grid(xs, xs)[..., 0]
    )


def until(signal, frames, feed):
    """Runs until there have been so many signals. `feed` starts the frames, and is told how many are left."""
    loop, left = QEventLoop(), [frames]

    def tick(*shown):
        left[0] -= 1
        feed(left[0], *shown) if left[0] else loop.quit()

    signal.connect(tick)
    feed(frames)
    loop.exec()
    signal.disconnect(tick)


def ours(view, space, frames):
    """Only painted frames count, and each is a new figure. The next is always waiting, as in a drag."""
    coming = []

    def feed(left, shown=None):
        del coming[: coming.index(shown) + 1 if shown else None]
        while len(coming) < min(left, 2):
            coming.append(replace(space))
            view.show_figure(coming[-1], LIGHT)

    return lambda: until(view.shown, frames, feed)


def stock(widget, space, frames, ready_made):
    surface = space.marks[0]
    z = 1.5 * surface.z
    item = GLSurfacePlotItem(x=surface.xs, y=surface.ys, z=z, shader="shaded")
    if ready_made:
        item = GLMeshItem(meshdata=item.opts["meshdata"], shader="shaded")
    widget.clear()
    widget.addItem(item)
    heights = cycle([0.99 * z, z])

    def feed(left):
        widget.update() if ready_made else item.setData(z=next(heights))

    return lambda: until(widget.frameSwapped, frames, feed)


def run():
    with virtual_display():
        application = QApplication([])
        # The smooth picture that follows a rest would be drawn in the peer's time.
        with mock.patch("explorer.ui.plot3d.view.IDLE_MS", 10**9):
            view, widget = SpaceView(), GLViewWidget()
        # Through this long lens, and with its heights stretched, the peer's mesh covers the same pixels.
        widget.opts["fov"] = 10
        widget.setCameraPosition(distance=67, elevation=28, azimuth=-58)
        for index, each in enumerate((view, widget)):
            each.setGeometry(0, index * SIZE[1], *SIZE)
            each.show()
        application.processEvents()

        fine, coarse = figure(256), figure(128)
        yield race("Update and draw a 256² surface", ours(view, fine, 1), stock(widget, fine, 1, False), 5)
        times = best_times(ours(view, coarse, STREAM), stock(widget, coarse, STREAM, True))
        mine, theirs = (STREAM / time for time in times)
        job = "New 128² surfaces, against one ready-made mesh"
        yield Row(job, f"{mine:.0f} frames/s", f"{theirs:.0f} frames/s", mine / theirs, 1)
        view.shutdown()
