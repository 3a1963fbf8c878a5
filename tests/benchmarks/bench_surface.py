"""Updating and drawing a surface, against pyqtgraph's OpenGL widget of the same size."""

from dataclasses import replace
from itertools import cycle, islice

import numpy as np
from pyqtgraph.opengl import GLMeshItem, GLSurfacePlotItem, GLViewWidget
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from explorer.document.document import Model, Scene, Towers
from explorer.figures.subject import Subject
from explorer.figures.surfaces import surfaces
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.ui.space import SpaceView
from tests.benchmarks.timing import Row, best_times, race
from tests.display import virtual_display

SIZE = (700, 450)
STREAM = 15
"""Frames in one timed run."""


def figure(points):
    """The whole 3-D plot, with the target's wires, axes and colour bar. The peer draws only its surface."""
    scene = Scene(Formula("sin(x) cos(y)"), ((-3.0, 3.0), (-3.0, 3.0)), Model(Towers(16)))
    xs = np.linspace(-3, 3, points)
    return surfaces(Subject(scene, scene.network, LIGHT, SIZE), xs, xs, scene.network.on_grid(xs, xs)[..., 0])


def until(signal, times, start):
    """Calls `start`, and again at each signal, until there have been so many."""
    loop, left = QEventLoop(), [times]

    def tick(*_):
        left[0] -= 1
        start() if left[0] else loop.quit()

    signal.connect(tick)
    start()
    loop.exec()
    signal.disconnect(tick)


def ours(view, space, frames):
    """Each frame is a new figure. In a stream the next one is always waiting, as in a slider's drag."""

    def draw():
        figures = (replace(space) for _ in range(frames))

        def send():
            for new in islice(figures, 1):
                view.show_figure(new, LIGHT)

        send()
        until(view.shown, frames, send)

    return draw


def stock(widget, space, frames, ready_made):
    surface = space.marks[0]
    item = GLSurfacePlotItem(x=surface.xs, y=surface.ys, z=surface.z, shader="shaded")
    if ready_made:
        item = GLMeshItem(meshdata=item.opts["meshdata"], shader="shaded")
    widget.clear()
    widget.addItem(item)
    heights = cycle([0.99 * surface.z, surface.z])

    def start():
        widget.update() if ready_made else item.setData(z=next(heights))

    return lambda: until(widget.frameSwapped, frames, start)


def run():
    with virtual_display():
        application = QApplication([])
        view, widget = SpaceView(), GLViewWidget()
        # From here its mesh covers about as many pixels as ours.
        widget.setCameraPosition(distance=14, elevation=28, azimuth=-58)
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
