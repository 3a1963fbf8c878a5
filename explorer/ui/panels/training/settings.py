"""Controls for the settings of training, made from their declaration."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QWidget

from explorer.constructions.parameters import Parameter, declared
from explorer.learning.settings import TITLES, Settings
from explorer.targets.data import Data
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.rows import stack
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

USUAL = ("method", "epochs", "held_out", "overfit")
"""The others are folded away."""


class Menu(QWidget):
    """For choices whose names would not fit in a row of buttons."""

    def __init__(self, parameter: Parameter, choices: tuple[str, ...]) -> None:
        super().__init__()
        self.choices, self.box = choices, name_widget(QComboBox(), parameter.label, parameter.help)
        self.box.addItems([TITLES.get(choice, choice.capitalize()) for choice in choices])
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(label(parameter.label), 1)
        row.addWidget(self.box)

    def show_value(self, value: str) -> None:
        self.box.setCurrentIndex(self.choices.index(value))


class Switch(QCheckBox):
    def show_value(self, value: bool) -> None:
        self.setChecked(value)


def control_for(
    kind: object, parameter: Parameter, change: Callable[..., None], workspace: Workspace
) -> NumberSlider | Menu | Switch:
    """`change` takes the new value, and from a slider whether it is being dragged."""
    if isinstance(kind, tuple):
        menu = Menu(parameter, kind)
        menu.box.activated.connect(lambda index: change(kind[index]))
        return menu
    if kind is bool:
        switch = name_widget(Switch(parameter.label), parameter.label, parameter.help)
        switch.clicked.connect(lambda: change(switch.isChecked()))
        return switch
    slider = NumberSlider(parameter, whole=kind is int)
    slider.moved.connect(change)
    slider.released.connect(workspace.end_gesture)
    return slider


class SettingsControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls: dict[str, NumberSlider | Menu | Switch] = {}
        more, toggle = QWidget(), name_widget(ToolButton(), "More settings")
        toggle.setText("More settings")
        toggle.setCheckable(True)
        toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toggle.setArrowType(Qt.ArrowType.RightArrow)
        toggle.toggled.connect(more.setVisible)
        toggle.toggled.connect(
            lambda down: toggle.setArrowType(Qt.ArrowType.DownArrow if down else Qt.ArrowType.RightArrow)
        )
        usual, rare = stack(self, spacing=8), stack(more, spacing=8)
        for name, (kind, parameter) in declared(Settings).items():
            self.controls[name] = control_for(kind, parameter, partial(self._change, name), workspace)
            (usual if name in USUAL else rare).addWidget(self.controls[name])
        tip = "Gather speed over the first seconds, so that a short run can be watched. The run is the same."
        self._slow = name_widget(QCheckBox("Start slowly"), "Start slowly", tip)
        self._slow.clicked.connect(lambda on: workspace.set_view(slow_start=on))
        rare.addWidget(self._slow)
        usual.addWidget(toggle)
        usual.addWidget(more)
        more.hide()
        WhileShown(workspace, self, self._follow)

    def _change(self, name: str, value: object, live: bool = False) -> None:
        scene = self._workspace.scene
        training = replace(scene.training, settings=replace(scene.training.settings, **{name: value}))
        self._workspace.edit(replace(scene, training=training), self, live)

    def _follow(self) -> None:
        scene = self._workspace.scene
        self.controls["overfit"].setVisible(isinstance(scene.target, Data))
        self._slow.setChecked(scene.view.slow_start)
        for name, control in self.controls.items():
            control.show_value(getattr(scene.training.settings, name))
