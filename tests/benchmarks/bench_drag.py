"""Dragging a tower slider in the real window, against fewer towers and against bare pyqtgraph."""

import resource
import time
from itertools import product

import numpy as np
import pyqtgraph as pg
import pyqtgraph.opengl as gl
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSlider

from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import enter, find, settle, wait_for


class BareCurve(pg.PlotWidget):
    shown = Signal()
    new = False

    def __init__(self):
        super().__init__()
        self.x = np.linspace(-3, 3, 1024)
        self.ys = [np.sin(2 * self.x + k / 9) for k in range(2)]
        self.curve = self.plot(pen=pg.mkPen(width=2), antialias=True)
        self.curve.curve.setSegmentedLineMode("on")

    def step(self, k):
        self.curve.setData(self.x, self.ys[k % 2])
        self.new = True

    def paintEvent(self, event):
        super().paintEvent(event)
        if self.new:
            self.new = False
            self.shown.emit()


class BareMesh(gl.GLViewWidget):
    shown = Signal()

    def __init__(self):
        super().__init__()
        x = np.linspace(-3, 3, 128)
        self.addItem(
            gl.GLSurfacePlotItem(x=x, y=x, z=np.sin(2 * x)[:, None] * np.sin(2 * x), shader="shaded")
        )
        self.setCameraPosition(distance=11)

    def step(self, k):
        self.orbit(0.1, 0)

    def paintGL(self):
        super().paintGL()
        self.shown.emit()


def bare_rate(widget, size):
    widget.resize(size)
    widget.show()
    frame_rate(widget.shown, widget.step, 1)
    rate = frame_rate(widget.shown, widget.step)
    widget.close()
    return rate


def moving(slider, place):
    """Moves a slider to `place(k)` at step k, which must edit the scene, or a frame would cost nothing."""
    workspace = slider.window().workspace

    def move(k):
        before = workspace.scene
        slider.setValue(place(k))
        assert not k or workspace.scene != before, f"Step {k} of the drag changed nothing."

    return move


def dragged(window, panel, count):
    """The frame rate as the steepness swings from 10 to 40, and the time from release to the exact one."""
    enter(window, "Towers value", str(count))
    slider = find(window, "Steepness", QSlider)
    slider.setSliderDown(True)
    # The slider rests on round values, so a smaller step would often change nothing.
    rate = frame_rate(panel.view.shown, moving(slider, lambda k: 334 + 16 * to_and_fro(k, 12)))
    seen = []
    panel.view.shown.connect(seen.append)
    start = time.perf_counter()
    slider.setSliderDown(False)
    wait_for(
        lambda: (
            panel.result.request.scene == window.workspace.scene
            and not panel.result.preview
            and panel.result.value in seen
        )
    )
    delay = time.perf_counter() - start
    panel.view.shown.disconnect(seen.append)
    settle(window)
    return rate, delay


def swung(window, panel, name, first, reach):
    """The frame rate as a slider swings between these shares of its length."""
    slider = find(window, name, QSlider)
    value, length = slider.value(), slider.maximum() - slider.minimum()
    slider.setSliderDown(True)
    rate = frame_rate(
        panel.view.shown,
        moving(slider, lambda k: slider.minimum() + round(length * (first + reach * to_and_fro(k, 8) / 8))),
    )
    slider.setValue(value)
    slider.setSliderDown(False)
    settle(window)
    return rate


def slices(window):
    """Each drag on the most towers of three inputs, against the like drag on the most of two."""
    swings = {"Steepness": (0.33, 0.2), "Towers": (1, -0.1), "Hold z at": (0.3, 0.4)}
    rates = {}
    for formula, count in ("sin(2x) sin(2y) + x + y", 1000), ("sin(2x) sin(2y) + x + y cos(z)", 100):
        enter(window, "Formula", formula)
        enter(window, "Towers value", str(count))
        for view in "3d", "2d":
            window.docks.reveal(view)
            settle(window)
            for name in list(swings)[: 2 + (count == 100)]:
                rates[count, view, name] = swung(window, window.docks.panel(view), name, *swings[name])
    for view, (name, like) in product(
        ("3d", "2d"), zip(swings, ("Steepness", "Towers", "Steepness"), strict=True)
    ):
        job = f"{view[0]}-D plot, drag of {name}, 100³ towers against 1,000²"
        yield compared(job, rates[100, view, name], rates[1000, view, like], 0.5)


def compared(job, ours, peer, goal):
    return Row(job, f"{ours:.0f} fps", f"{peer:.0f} fps", ours / peer, goal)


def drags(window, view, counts):
    """The drags of Steepness at each count, the rate of a drag of the count, and the view's size."""
    panel = window.docks.panel(view)
    found = [dragged(window, panel, count) for count in counts]
    return found, swung(window, panel, "Towers", 1, -0.1), panel.view.size()


def run():
    with real_window() as window:
        solid = drags(window, "3d", (4, 100, 316, 1000))
        enter(window, "Formula", "sin(2x) + cos(x) + x")
        flat = drags(window, "2d", (16, 10_000, 100_000, 1_000_000))
        # Before the peers, whose windows take memory of their own.
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        for name, (found, counting, size), peer in (("3-D", solid, BareMesh), ("1-D", flat, BareCurve)):
            (base, _), (rate, delay), (slower, _), (slowest, _) = found
            bare = bare_rate(peer(), size)
            yield compared(f"{name} drag, 16 towers, against bare pyqtgraph", base, bare, 0.5)
            yield compared(f"{name} drag, 10,000 towers against 16", rate, base, 0.7)
            yield compared(f"{name} drag, 100,000 towers against 16", slower, base, 0.6)
            yield compared(f"{name} drag, 1,000,000 towers against 16", slowest, base, 0.15)
            yield compared(
                f"{name} drag of the count up to 1,000,000, against 16 towers", counting, base, 0.1
            )
            job = f"{name} exact picture, 10,000 towers, against five frames"
            yield Row(job, f"{delay * 1e3:.0f} ms", f"{5e3 / rate:.0f} ms", 5 / rate / delay, 1)
        job = "The window's peak memory, 1,000,000 towers, against the limit"
        yield Row(job, f"{peak:.0f} MB", "1,200 MB", 1200 / peak, 1)
        yield from slices(window)
