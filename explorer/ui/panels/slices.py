"""Controls for the slice: a plane through all inputs, or which are plotted and where the others are held."""

from functools import partial
from statistics import median_low

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document.points import data_of
from explorer.document.scene import Scene
from explorer.engine.sweeps import slice_sweep
from explorer.targets.data import notation_of
from explorer.ui.panels.inputs import MOST_ROWS, InputChoice
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.parameter_form import Switch
from explorer.ui.widgets.rows import RowList, hbox, stack
from explorer.ui.workspace import Workspace

ALL = -1
"""In place of an input: all that are held."""


class SliceControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: object = None
        self._sliders: dict[int, NumberSlider] = {}
        """By input."""
        self._choices = InputChoice("First axis"), InputChoice("Second axis")
        tip = "Each axis changes all inputs at once, along a direction that tells outputs apart"
        self._oblique = Switch("Plot over two mixes of all inputs", tip, lambda _: self._turn())
        self._inputs = QWidget()
        for index, choice in enumerate(self._choices):
            choice.activated.connect(partial(self._choose, index))
        self._which = InputChoice("Input that is held")
        self._which.activated.connect(self._follow)
        self._held = QVBoxLayout()
        self._rows = RowList(self._held, 176)
        self._worst = button("Slice through the worst error", "", self._to_worst)
        axes = hbox(label("Over"), (self._choices[0], 1), label("and"), (self._choices[1], 1))
        stack(self._inputs, axes, self._which, self._rows, self._worst)
        stack(self, self._oblique, self._inputs)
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
                slider.note.setText("now they vary" if len(values) > 1 else "")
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
        for index in [self._which.currentIndex() - 1] if many else range(len(names) if cut else 0):
            name, interval = (
                ("all", (min(lows), max(highs))) if index == ALL else (names[index], scene.domain[index])
            )
            slider = NumberSlider(
                Parameter(f"Hold {name} at", "The plots show the slice through this value", *interval)
            )
            slider.moved.connect(partial(self._slide, index))
            slider.released.connect(self._workspace.end_gesture)
            if index != ALL:
                slider.notation = notation_of(scene.target, index)
                slider.offer_play(self._workspace, partial(slice_sweep, scene, index))
            self._held.addWidget(slider)
            slider.setVisible(many or index not in scene.axes)
            slider.setEnabled(index not in scene.axes)
            slider.note.setText("plotted" if index in scene.axes else "")
            self._sliders[index] = slider

    def _turn(self) -> None:
        """Goes to the plane, or from it to the two inputs that change most on it."""
        scene, axes = self._workspace.scene, []
        if plane := scene.plane:
            change = np.hypot(*plane.directions) / np.ptp(scene.domain, axis=1)
            axes = sorted(np.argsort(-change)[:2].tolist())
        self._workspace.set_view(axes=tuple(axes), window=None, picked=None, probe=None)

    def _choose(self, index: int, axis: int) -> None:
        """Plots another input, through the probe. Choosing the other axis's input swaps the two."""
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
