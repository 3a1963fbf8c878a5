"""Painting and erasing points on the 2-D plot."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QComboBox

from explorer.arrays import Floats
from explorer.document.points import add_points, erase_points, paintable_data
from explorer.figures.marks import Point
from explorer.figures.samples import class_colour
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import Workspace

SPACING = 14
"""Pixels between painted points, and the eraser's radius."""


class Brush:
    """A stroke that leaves points of a class at even steps or, with no class, erases them."""

    def __init__(self, workspace: Workspace, gain: Floats, label: int | None) -> None:
        self._workspace, self._label = workspace, label
        self._step = SPACING / abs(gain)
        self._last: Floats | None = None

    def move(self, point: Point) -> None:
        places = np.array([point])
        if self._last is not None:
            way = places - self._last
            # An eraser's dabs overlap, so that it misses nothing in between.
            steps = float(np.linalg.norm(way / self._step)) * (3 if self._label is None else 1)
            if steps < 1:
                return
            places = self._last + np.arange(1, int(steps) + 1)[:, None] / steps * way
        self._last, scene = places[-1], self._workspace.scene
        if paintable_data(scene):  # An undo during the stroke may have taken it away.
            label = self._label
            scene = (
                erase_points(scene, places, self._step) if label is None else add_points(scene, places, label)
            )
            self._workspace.edit(scene, self, live=True)


class ClassBox(QComboBox):
    """Chooses the class to paint with."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        name_widget(self, "Class to paint", "The class to paint with")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(130)
        self.setIconSize(QSize(10, 10))
        self._workspace = workspace
        self._shown: object = None

    def offer(self, classes: tuple[str, ...]) -> None:
        theme, index = self._workspace.theme, self.currentIndex()
        self.setVisible(bool(classes))
        if classes and self._shown != (classes, theme):
            self._shown = classes, theme
            self.clear()
            for k, name in enumerate(classes):
                swatch = QPixmap(self.iconSize())
                swatch.fill(colour(class_colour(theme, k)))
                self.addItem(QIcon(swatch), name)
            self.setCurrentIndex(index if 0 <= index < len(classes) else 0)
