"""Does what a lesson asks, with mouse and key events alone, on controls that are in sight."""

from unittest import mock

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QComboBox, QSlider

from tests.ui import driver
from tests.ui.driver import LEFT
from tests.ui.editing import Hand


class Student:
    def __init__(self, window):
        self.window = window

    @property
    def scene(self):
        return self.window.workspace.scene

    @property
    def hand(self):
        """For the diagram."""
        return Hand(self.window)

    @property
    def parts_done(self):
        return len(self.window.guide.reader.panel.card.met)

    def find(self, name, kind=driver.QWidget):
        widget = driver.find(self.window, name, kind)
        face = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        assert face.visibleRegion().contains(face.rect().center()), f"{name} is out of sight"
        return widget

    def wait(self):
        """Until long work, such as training, has ended."""
        driver.settle(self.window)
        driver.wait_for(lambda: not self.window.workspace.tasks.busy())
        driver.settle(self.window)

    def click(self, name):
        self.find(name)
        driver.click(self.window, name)

    def type(self, name, value):
        """Into the box beside the slider of this name."""
        self.find(f"{name} value")
        driver.enter(self.window, f"{name} value", str(value))

    def slide(self, name, share):
        """Drags a slider's handle to this share of its way."""
        slider = self.find(name, QSlider)
        ends = (slider.value() / slider.maximum(), share)
        driver.drag(
            slider, *(QPoint(round(8 + end * (slider.width() - 16)), slider.height() // 2) for end in ends)
        )
        driver.settle(self.window)

    def drag_to(self, name, value):
        """Drags the slider of a weight or a bias to a value, which must be on its scale."""
        scale = self.find(name, QSlider).parent().parameter
        assert scale.low <= value <= scale.high, f"{name} does not reach {value}"
        self.slide(name, (value - scale.low) / (scale.high - scale.low))

    def pick(self, name, text):
        """From a drop-down list."""
        box = self.find(name, QComboBox)
        QTest.mouseClick(box, LEFT)
        assert box.findText(text) >= 0, text
        view = box.view()
        QTest.keyClick(view, Qt.Key.Key_Home)
        while view.currentIndex().row() < box.findText(text):
            QTest.keyClick(view, Qt.Key.Key_Down)
        QTest.keyClick(view, Qt.Key.Key_Return)
        driver.settle(self.window)

    def train(self):
        """Trains to the end, without the slow start that lets it be watched."""
        self.window.workspace.set_view(slow_start=False)
        self.click("Train")
        driver.wait_for(lambda: not self.window.docks.panel("training").player.running)
        self.wait()

    def run_rule(self):
        """Runs the perceptron rule to its end, without the pauses that let it be watched."""
        rule = self.window.docks.panel("logic").unit.rule
        with mock.patch.multiple("explorer.ui.topics.logic.rule", SLOW=1, FAST=1):
            self.click("Run")
            driver.wait_for(lambda: not rule.running)
        self.wait()

    def click_plot(self, x, y, panel="2d", index=0):
        view = self.window.docks.panel(panel).view
        QTest.mouseClick(view.viewport(), LEFT, pos=driver.on_plot(self.window, x, y, index, panel))
        driver.settle(self.window)

    def drag_plot(self, start, end, panel="2d", index=0):
        ends = (driver.on_plot(self.window, *point, index, panel) for point in (start, end))
        driver.drag(self.window.docks.panel(panel).view.viewport(), *ends)
        driver.settle(self.window)

    def turn(self, across, down, panel="3d"):
        """Drags a 3-D plot by so many pixels."""
        view = self.window.docks.panel(panel).view
        driver.drag(view, view.rect().center(), view.rect().center() + QPoint(across, down))
        driver.settle(self.window)
