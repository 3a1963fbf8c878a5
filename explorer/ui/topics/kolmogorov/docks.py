"""The docks of a Kolmogorov network's patterns, and of the exact inner function."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.figures.marks import Point
from explorer.topics.kolmogorov.koppen import WHOLE, stretch_of
from explorer.topics.kolmogorov.patterns import axes_of, on_slice, probe_of, window_of
from explorer.ui.panels.figure import FigurePanel, ProbedPanel, SpacePanel
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import Slider, label
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

CLOSEST = 1e-3
"""The narrowest window over the squares, as a share of the domain."""


class _PatternProbePanel(ProbedPanel):
    """Moves the probe over the inputs that the patterns are drawn on, and keeps it on the slice."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.setAccessibleDescription("Drag or press the arrow keys to move the probe")

    def _move_probe(self, point: Point, live: bool = True) -> None:
        scene = self.workspace.scene
        low, high = np.transpose(window_of(scene))
        inside = np.clip(point[: len(low)], low, high)
        self.workspace.set_view(live=live, probe=on_slice(scene, tuple(inside.tolist())))

    def _nudge(self, shift: Point) -> bool:
        scene = self.workspace.scene
        sides = np.ptp(window_of(scene), axis=1)
        self._move_probe(probe_of(scene) + sides * shift[: len(sides)], live=False)
        return True


class StaircasesPanel(_PatternProbePanel):
    id = "staircases"

    def _drag(self, plot: int, point: Point) -> None:
        probe = probe_of(self.workspace.scene)
        self._move_probe(tuple(point[0] if k == plot else u for k, u in enumerate(probe)))


class SquaresPanel(_PatternProbePanel):
    id = "squares"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.viewport().installEventFilter(self)
        self.view.zoomed.connect(lambda window: workspace.set_view(window=None) if window is None else None)

    def _drag(self, plot: int, point: Point) -> None:
        if plot == 0:
            self._move_probe(point)
        else:
            self.workspace.set_view(live=True, pattern=max(round(point[0]) - 1, 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Makes the wheel zoom about the probe. The view's own zoom would move the second plot too."""
        if not isinstance(event, QWheelEvent):
            return watched is self.body and super().eventFilter(watched, event)
        scene = self.workspace.scene
        axes = axes_of(scene)
        at, domain = np.array(probe_of(scene))[:, None], np.take(scene.domain, axes, axis=0)
        factor = 0.8 ** (event.angleDelta().y() / 120)
        window = (at + (window_of(scene) - at) * factor).clip(*domain.T[..., None])
        if (np.diff(window) > CLOSEST * np.diff(domain)).all():
            self.workspace.set_view(live=True, axes=axes, window=tuple(map(tuple, window.tolist())))
        return True


class GridPanel(SquaresPanel):
    id = "numbered-squares"


class PatternPanel(SpacePanel):
    id = "pattern"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.chooser = name_widget(Slider(Qt.Orientation.Horizontal), "Pattern", "Which pattern is shown")
        self.chooser.setFixedWidth(100)
        self.chooser.setPageStep(1)
        self._header.insertWidget(3, self.chooser)
        self._header.insertWidget(3, label("Pattern "))
        self._header.insertSpacing(3, 16)
        self.gaps = name_widget(
            QCheckBox("Show gaps"), "Show gaps", "Draw the pattern between its squares too"
        )
        self._header.insertWidget(3, self.gaps)
        self.gaps.clicked.connect(lambda: workspace.set_view(show_gaps=self.gaps.isChecked()))
        self.chooser.valueChanged.connect(self._choose)
        self.chooser.stepped.connect(lambda way: self.chooser.setValue(self.chooser.value() + way))
        self.chooser.sliderReleased.connect(workspace.end_gesture)
        WhileShown(workspace, self, self._follow)

    def _choose(self, index: int) -> None:
        self.workspace.set_view(live=self.chooser.isSliderDown(), pattern=index)

    def _follow(self) -> None:
        if isinstance(recipe := self.workspace.scene.model.recipe, Kolmogorov):
            self.gaps.setChecked(self.workspace.scene.view.show_gaps)
            self.gaps.setVisible(recipe.curves != "splines")
            with QSignalBlocker(self.chooser):
                self.chooser.setMaximum(recipe.patterns - 1)
                self.chooser.setValue(min(max(self.workspace.scene.view.pattern, 0), recipe.patterns))


class KoppenPanel(FigurePanel):
    id = "koppen"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.view.zoomed.connect(
            lambda window: workspace.set_view(live=True, koppen=window[0] if window else WHOLE)
        )
        WhileShown(workspace, self, lambda: self.view.set_window((stretch_of(workspace.scene),), (WHOLE,)))
