"""Controls for a recipe, made from its declared parameters."""

import dataclasses
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.constructions.parameters import Parameter, declared
from explorer.constructions.towers import Towers
from explorer.engine.sweeps import recipe_sweeps
from explorer.ui.controls import Message, NumberSlider, label, named
from explorer.ui.workspace import Workspace


class Choice(QWidget):
    """A row of buttons, of which one is down."""

    def __init__(self, parameter: Parameter, choices: tuple[str, ...]) -> None:
        super().__init__(toolTip=parameter.help)
        self.choices, self.buttons = choices, QButtonGroup(self)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(label(parameter.label), 1)
        for index, choice in enumerate(choices):
            button = named(QToolButton(), choice.capitalize(), parameter.help)
            button.setText(choice.capitalize())
            button.setCheckable(True)
            button.setObjectName("choice")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.buttons.addButton(button, index)
            row.addWidget(button, 1)


class RecipeControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.message = Message()
        self.controls: dict[str, NumberSlider | QCheckBox | Choice] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(label("Network of towers", "heading"))
        for name, (kind, parameter) in declared(Towers).items():
            self.controls[name] = self._control(name, kind, parameter)
            column.addWidget(self.controls[name])
        column.addWidget(self.message)
        workspace.changed.connect(self._follow)
        workspace.refused.connect(lambda origin, text: self.message.say(text if origin is self else ""))

    def _control(self, name: str, kind: object, parameter: Parameter) -> NumberSlider | QCheckBox | Choice:
        change = partial(self._change, name)
        if isinstance(kind, tuple):
            choice = Choice(parameter, kind)
            choice.buttons.idClicked.connect(lambda index: change(kind[index]))
            return choice
        if kind is bool:
            switch = named(QCheckBox(parameter.label), parameter.label, parameter.help)
            switch.clicked.connect(lambda: change(switch.isChecked()))
            return switch
        slider = NumberSlider(parameter, whole=kind is int)
        slider.moved.connect(change)
        slider.released.connect(self._workspace.settle)
        slider.offer_play(
            self._workspace, lambda: next(s for s in recipe_sweeps(self._workspace.scene) if s.name == name)
        )
        return slider

    def _change(self, name: str, value: object, live: bool = False) -> None:
        scene = self._workspace.scene
        if recipe := scene.model.recipe:
            self._workspace.edit(scene.with_recipe(replace(recipe, **{name: value})), self, live)

    def _follow(self) -> None:
        scene = self._workspace.scene
        recipe, inputs = scene.model.recipe, len(scene.domain)
        self.setVisible(recipe is not None)
        if not recipe:
            return
        if not self._workspace.refusing:
            self.message.say()
        for name, (_, parameter) in declared(Towers).items():
            control, value = self.controls[name], getattr(recipe, name)
            control.setVisible(parameter.inputs in (None, inputs))
            if isinstance(control, Choice):
                control.buttons.button(control.choices.index(value)).setChecked(True)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            elif name == "count":
                control.show_value(value, dataclasses.replace(parameter, high=recipe.most(inputs)))
                control.note.setText(f"{value}×{value} = {value**2:,}" if inputs == 2 else "")
            else:
                control.show_value(value)
        self.controls["steepness"].setEnabled(not recipe.hard)


class BackToTowers(QWidget):
    """Offered while the network has no recipe."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._recipe = workspace, Towers()
        self.message = Message()
        tip = "Replace this network with towers that follow the target. Undo brings it back."
        button = named(QPushButton("Build towers for the target"), "Build towers", tip)
        button.clicked.connect(self._build)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(button)
        column.addWidget(self.message)
        workspace.changed.connect(self._follow)
        workspace.refused.connect(lambda origin, text: self.message.say(text if origin is self else ""))

    def _build(self) -> None:
        scene = self._workspace.scene
        if not scene.function:
            self.message.say("Towers need a target. Type a formula above.")
            return
        # Inputs that only the network had go with it.
        domain = scene.domain if len(scene.domain) <= 2 else scene.domain[: scene.function.inputs]
        towers = scene.with_recipe(replace(self._recipe, sigmoid_output=False))
        self._workspace.edit(towers.with_target(scene.target, domain), self)

    def _follow(self) -> None:
        recipe = self._workspace.scene.model.recipe
        self._recipe = recipe or self._recipe
        self.setVisible(not recipe and not self._workspace.scene.samples)
        self.message.say()
