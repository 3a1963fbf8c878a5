"""Controls for a single threshold unit. They read its weights, and keep none of their own."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document import logic
from explorer.document.logic import ThresholdUnit
from explorer.document.scene import Scene
from explorer.engine.inspection import Knob
from explorer.ui.editor.inspector.knobs import KnobList
from explorer.ui.topics.logic.rule import RuleControls
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import ButtonChoice
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import RowList, stack
from explorer.ui.workspace import Workspace


class UnitControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._weighted = False
        """Whether to show weights, even for a unit that could do without."""
        self._kind = ButtonChoice(
            {False: "McCulloch-Pitts", True: "Perceptron"}, "Make the network one such unit"
        )
        self._kind.chosen.connect(self._choose)
        self._hint = label(kind="muted", wrap=True)
        self._threshold = NumberSlider(Parameter("Threshold", "How many inputs must be on", 0, 3), whole=True)
        self._threshold.moved.connect(self._set_threshold)
        self._threshold.released.connect(workspace.end_gesture)
        self._switches: list[QCheckBox] = []
        self._counting = QWidget()
        inhibitory = QWidget(accessibleName="Inhibitory inputs")
        self._grid = QGridLayout(inhibitory)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.addWidget(label("Inhibitory inputs"), 0, 0, 1, 4)
        stack(self._counting, self._threshold, inhibitory, spacing=6)
        self._knobs = KnobList(workspace)
        self._weights = RowList(self._knobs, 224)
        self.rule = RuleControls(workspace)
        stack(
            self,
            label("One unit", "heading"),
            self._kind,
            self._hint,
            self._counting,
            self._weights,
            self.rule,
        )
        Lock(workspace, self._counting, "weights")
        Lock(workspace, self._kind, "weights")
        workspace.changed.connect(self._follow)
        workspace.opened.connect(self._forget_kind)
        workspace.leaving.connect(self._forget_kind)

    def _forget_kind(self) -> None:
        """Lets a McCulloch-Pitts unit have its own controls again, which a lesson's step may speak of."""
        self._weighted = False

    @property
    def _signed(self) -> bool:
        table = logic.table_of(self._workspace.scene)
        return bool(table and table.signed)

    def _counted(self) -> ThresholdUnit:
        """The unit for inputs of 0 and 1; or if the network is not one, a unit that wants all of them on."""
        scene = self._workspace.scene
        assert scene.samples
        if unit := logic.unit_of(scene):
            return unit.convert_inputs(False) if self._signed else unit
        return ThresholdUnit(np.ones(scene.samples.inputs), scene.samples.inputs)

    def _set(self, counted: ThresholdUnit, live: bool = False) -> None:
        unit = counted.convert_inputs(True) if self._signed else counted
        self._workspace.edit(logic.with_unit(self._workspace.scene, unit), self, live, by="weights")

    def _choose(self, weighted: bool) -> None:
        unit = self._counted()
        if not (logic.unit_of(self._workspace.scene) and (weighted or unit.is_mcculloch_pitts)):
            self._set(unit.as_mcculloch_pitts())
        self._weighted = weighted
        self._follow()

    def _set_threshold(self, threshold: int, live: bool) -> None:
        if threshold != (unit := self._counted()).threshold:
            self._set(ThresholdUnit(unit.weights, threshold), live)

    def _inhibit(self, *_: object) -> None:
        unit = self._counted()
        signs = np.array([-1 if box.isChecked() else 1 for box in self._switches[: len(unit.weights)]])
        self._set(ThresholdUnit(signs, unit.threshold).as_mcculloch_pitts())

    def _follow(self) -> None:
        scene = self._workspace.scene
        # Hiding is not enough: a click or a drag that has begun would still reach its control.
        self.setEnabled(applies := logic.has_two_classes(scene))
        if not applies:
            return
        unit, table = logic.unit_of(scene), logic.table_of(scene)
        counting = bool(unit and table and self._counted().is_mcculloch_pitts)
        # A weight that is dragged past 1 must keep its slider.
        self._weighted |= bool(unit and not counting)
        counting &= not self._weighted
        self._kind.show_value(not counting if unit else None)
        self._kind.buttons[False].setVisible(table is not None)
        self._counting.setVisible(counting)
        self._weights.setVisible(bool(unit) and not counting)
        self.rule.setVisible(bool(unit) and not counting)
        if not unit:
            self._hint.setText("Replace the network with a single unit.")
        elif counting:
            self._hint.setText("Fires when enough inputs are on, unless an inhibitory one is.")
            self._show_counting(self._counted(), scene.names)
        else:
            thresholds = scene.view.thresholds
            self._hint.setText("Fires when Σ wx ≥ θ." if thresholds else "Fires when Σ wx + bias ≥ 0.")
            self._knobs.show_knobs(_knobs(unit, scene.names, thresholds))

    def _show_counting(self, unit: ThresholdUnit, names: tuple[str, ...]) -> None:
        inputs = len(unit.weights)
        # With inputs of ±1 the network's own θ is another number.
        self._threshold.note.setText("inputs on")
        self._threshold.show_value(
            int(unit.threshold), Parameter("Threshold", self._threshold.toolTip(), 0, inputs + 1)
        )
        while (count := len(self._switches)) < inputs:
            self._switches.append(QCheckBox())
            self._switches[-1].clicked.connect(self._inhibit)
            self._grid.addWidget(self._switches[-1], 1 + count // 4, count % 4)
        for index, switch in enumerate(self._switches):
            switch.setVisible(index < inputs)
            if index < inputs:
                name_widget(switch, f"Inhibitory {names[index]}", names[index]).setText(names[index][:5])
                switch.setChecked(bool(unit.weights[index] < 0))


def _knobs(unit: ThresholdUnit, names: tuple[str, ...], thresholds: bool) -> list[Knob]:
    def edit(index: int, sign: int, scene: Scene, value: float) -> Scene:
        now = logic.unit_of(scene) or unit
        numbers = np.append(now.weights, now.threshold)
        numbers[index] = sign * value + 0.0
        return logic.with_unit(scene, ThresholdUnit(numbers[:-1], float(numbers[-1])))

    title, sign = ("Threshold θ", 1) if thresholds else ("Bias", -1)
    return [
        *(Knob(f"Weight of {names[k]}", w, partial(edit, k, 1)) for k, w in enumerate(unit.weights.tolist())),
        Knob(title, sign * unit.threshold + 0.0, partial(edit, -1, sign)),
    ]
