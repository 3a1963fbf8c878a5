"""Controls for the slice: a plane through all inputs, or which are plotted and where the others are held."""

from functools import partial
from statistics import median_low

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document.points import data_of
from explorer.document.scene import Scene
from explorer.engine.sweeps import slice_sweep
from explorer.targets.data import notation_of
from explorer.ui.panels.inputs import MOST_ROWS, InputChoice
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.rows import RowList
from explorer.ui.workspace import Workspace

ALL = -1
"""In place of an input: all that are held."""


class _HeldInput(NumberSlider):
    def _rounded(self, value: float) -> float:
        """To digits of the interval, which may be narrow and far from zero."""
        return round(value, 3 - int(f"{self.parameter.high - self.parameter.low:e}".partition("e")[2]))


class SliceControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: object = None
        self._sliders: dict[int, NumberSlider] = {}
        """By input."""
        self._choices = InputChoice("First axis"), InputChoice("Second axis")
        self._oblique = name_widget(
            QCheckBox("Plot over two mixes of all inputs"), "Plot over two mixes of all inputs"
        )
        self._oblique.setToolTip(
            "Each axis changes all inputs at once, along a direction that tells outputs apart"
        )
        self._oblique.clicked.connect(self._turn)
        self._inputs = QWidget()
        row = QHBoxLayout()
        for index, (word, choice) in enumerate(zip(("Over", "and"), self._choices, strict=True)):
            choice.activated.connect(partial(self._choose, index))
            row.addWidget(label(word))
            row.addWidget(choice, 1)
        self._which = InputChoice("Input that is held")
        self._which.activated.connect(self._follow)
        self._held = QVBoxLayout()
        self._rows = RowList(self._held, 176)
        self._worst = name_widget(
            QPushButton("Slice through the worst error"), "Slice through the worst error"
        )
        self._worst.clicked.connect(self._to_worst)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(self._oblique)
        whole.addWidget(self._inputs)
        column = QVBoxLayout(self._inputs)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self._which)
        column.addWidget(self._rows)
        column.addWidget(self._worst)
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        scene = self._workspace.scene
        notations = data.notations if (data := data_of(scene)) else ()
        state = scene.names, notations, scene.domain, scene.axes, self._which.currentIndex()
        if self._shown != state:
            self._shown = state
            self._rebuild(scene)
        self._oblique.setVisible(
            bool(scene.view.plane and replace(scene, view=replace(scene.view, axes=())).plane)
        )
        self._oblique.setChecked(bool(scene.plane))
        self._inputs.setVisible(not scene.plane)
        fixed = scene.fixed
        for index, slider in self._sliders.items():
            if index == ALL:
                axes = scene.axes
                values = {x for k, x in enumerate(fixed) if k not in axes}
                slider.show_value(median_low(values))
                slider.note.setText("now they vary" * (len(values) > 1))
            else:
                slider.show_value(fixed[index])
        self._worst.setVisible(
            len(scene.axes) < len(scene.domain) and bool(scene.target) and not scene.mismatch
        )

    def _rebuild(self, scene: Scene) -> None:
        names, cut = scene.names, len(scene.axes) < len(scene.domain)
        self.setVisible(len(names) > 1)
        self._rows.setVisible(cut)
        for choice, axis, more in zip(self._choices, (*scene.axes, len(names)), ([], ["none"]), strict=False):
            choice.offer([*names, *more])
            choice.setCurrentIndex(axis)
        while self._sliders:
            _, slider = self._sliders.popitem()
            slider.hide()
            slider.deleteLater()
        many = len(names) > MOST_ROWS
        self._which.setVisible(many)
        self._which.offer(("All the other inputs", *names))
        lows, highs = zip(*scene.domain, strict=True)
        for index in [self._which.currentIndex() - 1] if many else range(len(names) * cut):
            name, interval = (
                ("all", (min(lows), max(highs))) if index == ALL else (names[index], scene.domain[index])
            )
            slider = _HeldInput(
                Parameter(f"Hold {name} at", "The plots show the slice through this value", *interval)
            )
            if index != ALL:
                slider.notation = notation_of(scene.target, index)
            slider.moved.connect(partial(self._slide, index))
            slider.released.connect(self._workspace.end_gesture)
            if index != ALL:
                slider.offer_play(self._workspace, partial(slice_sweep, scene, index))
            self._held.addWidget(slider)
            slider.setVisible(many or index not in scene.axes)
            slider.setEnabled(index not in scene.axes)
            slider.note.setText("plotted" * (index in scene.axes))
            self._sliders[index] = slider

    def _turn(self) -> None:
        """Leaving the plane, it plots the two inputs that change most on it."""
        scene, axes = self._workspace.scene, []
        if plane := scene.plane:
            change = np.hypot(*plane.directions) / np.ptp(scene.domain, axis=1)
            axes = sorted(np.argsort(-change)[:2].tolist())
        self._workspace.set_view(axes=tuple(axes), window=None, picked=None, probe=None)

    def _choose(self, index: int, axis: int) -> None:
        """Choosing the other axis's input swaps the two. The new slice passes through the probe."""
        scene = self._workspace.scene
        inputs, axes = len(scene.domain), [choice.currentIndex() for choice in self._choices]
        if axes[0] == axes[1]:
            axes[1 - index] = (*scene.axes, inputs)[index]
        if axes[0] == inputs:
            axes[0] = (axis + 1) % inputs
        chosen = tuple(k for k in axes if k < inputs)
        self._workspace.set_view(axes=chosen, window=None, picked=None, fixed=scene.view.probe or scene.fixed)

    def _slide(self, index: int, value: float, live: bool) -> None:
        scene = self._workspace.scene
        if index == ALL:
            fixed, probe = tuple(min(max(value, low), high) for low, high in scene.domain), scene.view.probe
            if probe:
                axes = scene.axes
                probe = tuple(probe[k] if k in axes else x for k, x in enumerate(fixed))
            self._workspace.set_view(live, fixed=fixed, probe=probe)
            return
        view = slice_sweep(scene, index).apply(scene, value).view
        self._workspace.set_view(live, fixed=view.fixed, probe=view.probe)

    def _to_worst(self) -> None:
        if error := self._workspace.error_search.error:
            self._workspace.set_view(
                fixed=error.at, window=None, probe=self._workspace.scene.view.probe and error.at
            )
