"""Works the network editor with mouse and key events."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.ui.driver import CTRL, LEFT, PLAIN, drag, find, press, settle


class Hand:
    def __init__(self, window):
        self.window, self.canvas = window, window.docks.panel("network").view

    @property
    def scene(self):
        return self.window.workspace.scene

    def new(self):
        press(self.window, Qt.Key.Key_N, CTRL)
        return self

    def pixel(self, point):
        return self.canvas.pixel(point).toPoint()

    def node(self, neuron):
        return next(node for node in self.canvas.plan.nodes if neuron in node.ids)

    def on_wire(self, source, target):
        """A pixel of the wire, as far from the others as can be."""
        plan = self.canvas.plan
        index = next(k for k, wire in enumerate(plan.wires) if (source, target) in wire.pairs)
        points, others = plan.paths[index, 5:-5], np.delete(plan.paths, index, 0).reshape(-1, 2)
        room = np.linalg.norm(points[:, None] - others, axis=-1).min(axis=1, initial=1e9)
        return self.pixel(points[room.argmax()])

    def drop(self, item, at):
        """Gives the id of the first new neuron."""
        button = find(self.window, f"Add {item}")
        drag(button, QPoint(8, 8), button.mapFromGlobal(self.canvas.mapToGlobal(self.pixel(at))), steps=2)
        settle(self.window)
        return int(self.scene.selected[0])

    def drag(self, start, end, **options):
        drag(self.canvas, self.pixel(start), self.pixel(end), steps=1, **options)
        if options.get("release", True):
            settle(self.window)

    def wire(self, source, target, **options):
        self.drag(self.node(source).exit, self.node(target).at, **options)

    def click(self, pixel, modifiers=PLAIN):
        QTest.mouseClick(self.canvas, LEFT, modifiers, pixel)
        settle(self.window)

    def type(self, text):
        QTest.keyClicks(self.canvas.box, str(text))
        press(self.window, Qt.Key.Key_Return)

    def set(self, pixel, value):
        QTest.mouseDClick(self.canvas, LEFT, pos=pixel)
        self.type(value)

    def set_bias(self, neuron, value):
        self.set(self.pixel(self.node(neuron).at), value)

    def link(self, source, target, weight):
        self.wire(source, target)
        self.set(self.on_wire(source, target), weight)

    def keys(self, *chords):
        for chord in chords:
            QTest.keySequence(self.canvas, chord)
            settle(self.window)
