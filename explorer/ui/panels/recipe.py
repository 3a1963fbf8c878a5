"""Controls for a recipe, made from its declared parameters."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.parameters import Parameter, declared
from explorer.constructions.towers import Towers
from explorer.document.model import RECIPES, Recipe
from explorer.document.scene import Scene
from explorer.engine.sweeps import recipe_sweeps
from explorer.ui.panels.tolerance import Tolerance
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import Message, NumberSlider, label
from explorer.ui.workspace import Workspace


class ButtonChoice(QWidget):
    """A row of buttons, of which one is down."""

    def __init__(self, parameter: Parameter, choices: tuple[str, ...]) -> None:
        super().__init__(toolTip=parameter.help)
        self.choices, self.buttons = choices, QButtonGroup(self)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(label(parameter.label), 1)
        for index, choice in enumerate(choices):
            text = "ReLU" if choice == "relu" else choice.capitalize()
            button = name_widget(ToolButton(), text, parameter.help)
            button.setText(text)
            button.setCheckable(True)
            button.setObjectName("choice")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.buttons.addButton(button, index)
            row.addWidget(button, 1)


class RecipeControls(QWidget):
    """The chooser, and the controls of the chosen construction."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._latest: dict[type, Scene] = {}
        """The last scene of each construction, so that a switch back finds it as it was left."""
        self._opening = workspace.openings
        self.message = Message()
        self.chooser = QComboBox(placeholderText="Choose a construction…")
        name_widget(
            self.chooser, "Construction", "Replace the network with a construction. Undo brings it back."
        )
        self.chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chooser.addItems([recipe.title for recipe in RECIPES])
        self.chooser.activated.connect(self._choose)
        self.controls: dict[tuple[type, str], NumberSlider | QCheckBox | ButtonChoice] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(label("Construction", "heading"))
        column.addWidget(self.chooser)
        for recipe in RECIPES:
            for name, (kind, parameter) in declared(recipe).items():
                self.controls[recipe, name] = self._control(name, kind, parameter)
                column.addWidget(self.controls[recipe, name])
        column.addWidget(self.message)
        workspace.changed.connect(self._follow)
        workspace.refused.connect(lambda origin, text: self.message.say(text if origin is self else ""))

    def _choose(self, index: int) -> None:
        scene, kind = self._workspace.scene, RECIPES[index]
        if isinstance(scene.model.recipe, kind):
            return
        earlier = self._latest.get(kind)
        recipe: Recipe = ((earlier and earlier.model.recipe) or kind()).for_any_target()
        self._workspace.edit(scene.with_construction(recipe, *reversed(self._latest.values())), self)
        if scene.target and self._workspace.scene.target != scene.target:
            self.message.say("This construction needed another target. Undo brings yours back.")

    def _control(
        self, name: str, kind: object, parameter: Parameter
    ) -> NumberSlider | QCheckBox | ButtonChoice:
        change = partial(self._change, name)
        if isinstance(kind, tuple):
            choice = ButtonChoice(parameter, kind)
            choice.buttons.idClicked.connect(lambda index: change(kind[index]))
            return choice
        if kind is bool:
            switch = name_widget(QCheckBox(parameter.label), parameter.label, parameter.help)
            switch.clicked.connect(lambda: change(switch.isChecked()))
            return switch
        if name == "error":
            slider: NumberSlider = Tolerance(self._workspace, parameter)
        else:
            slider = NumberSlider(parameter, whole=kind is int)
            slider.moved.connect(change)
            slider.released.connect(self._workspace.end_gesture)
        slider.offer_play(
            self._workspace, lambda: next(s for s in recipe_sweeps(self._workspace.scene) if s.name == name)
        )
        return slider

    def _change(self, name: str, value: object, live: bool = False) -> None:
        scene = self._workspace.scene
        if (recipe := scene.model.recipe) and name in declared(type(recipe)):
            self._workspace.edit(scene.with_recipe(replace(recipe, **{name: value})), self, live)

    def _follow(self) -> None:
        scene = self._workspace.scene
        recipe, inputs = scene.model.recipe, len(scene.domain)
        self.setVisible(bool(recipe) or not scene.samples or Kolmogorov().suits(scene.target, inputs))
        self.chooser.setCurrentIndex(RECIPES.index(type(recipe)) if recipe else -1)
        if self._opening != self._workspace.openings:
            self._opening, self._latest = self._workspace.openings, {}
        if recipe:
            self._latest.pop(type(recipe), None)
            self._latest[type(recipe)] = scene
        if not self._workspace.refusing:
            self.message.say()
        for (kind, name), control in self.controls.items():
            if not recipe or type(recipe) is not kind:
                control.hide()
                continue
            parameter, value = recipe.parameter(name, inputs), getattr(recipe, name)
            control.setVisible(parameter.inputs in (None, inputs) and recipe.applies(name))
            if isinstance(control, ButtonChoice):
                control.buttons.button(control.choices.index(value)).setChecked(True)
            elif isinstance(control, QCheckBox):
                control.setChecked(value)
            else:
                control.show_value(value, parameter)
                control.note.setText(recipe.note(name, scene.domain))
        if towers := scene.model.towers:
            self.controls[Towers, "steepness"].setEnabled(not towers.hard)


class BackToTowers(QWidget):
    """Offered while the network has no recipe."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._recipe = workspace, Towers()
        self.message = Message()
        tip = "Replace this network with towers that follow the target. Undo brings it back."
        button = name_widget(QPushButton("Build towers for the target"), "Build towers", tip)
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
        self._recipe = self._workspace.scene.model.towers or self._recipe
        self.setVisible(not recipe and not self._workspace.scene.samples)
        self.message.say()
