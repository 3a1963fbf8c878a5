"""Controls for a recipe, made from its declared parameters."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import (
    QComboBox,
    QSizePolicy,
    QWidget,
)

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.parameters import declared
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.model import RECIPES, Recipe
from explorer.document.scene import Scene
from explorer.engine.sweeps import Sweep, recipe_sweeps
from explorer.ui.panels.tolerance import Tolerance, asked_tolerance
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import Message, NumberSlider, label
from explorer.ui.widgets.parameter_form import Control, ParameterForm
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import Workspace


class RecipeControls(QWidget):
    """The chooser, and the controls of the chosen construction."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._latest: dict[type, Scene] = {}
        """The last scene of each construction, so that a switch back finds it as it was left."""
        self.message = Message()
        self.chooser = QComboBox(placeholderText="Choose a construction…")
        name_widget(
            self.chooser, "Construction", "Replace the network with a construction. Undo brings it back."
        )
        self.chooser.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chooser.addItems([recipe.title for recipe in RECIPES])
        self.chooser.activated.connect(self._choose)
        self.controls: dict[tuple[type, str], Control] = {}
        """Those of the constructions that have been chosen so far."""
        heading = label("Construction", "heading")
        self._column = stack(self, heading, self.chooser, self.message, spacing=8)
        self._add_controls(Within)
        self.tolerance = self.controls[Within, "error"]
        """It is also the ε of a question, whichever network answers that."""
        workspace.opened.connect(self._forget)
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

    def _forget(self) -> None:
        self._latest.clear()

    def _add_controls(self, recipe: type) -> None:
        form = ParameterForm(self._workspace, recipe, self._change, buttons=True)
        if plain := form.sliders.get("error"):
            plain.deleteLater()
            if recipe is not Within:  # All share its control.
                self.controls[recipe, "error"] = self.tolerance
                return
            form["error"] = Tolerance(self._workspace, plain.parameter)
        for name, slider in form.sliders.items():
            slider.offer_play(self._workspace, partial(self._sweep, name))
        if recipe is Towers:
            form.sliders["count"].check_excess = self._check_count
        for name, control in form.items():
            self.controls[recipe, name] = control
            self._column.insertWidget(self._column.indexOf(self.message), control)

    def _check_count(self, count: float) -> None:
        """Refuses too many towers along several axes with the size that they would need."""
        scene = self._workspace.scene
        if scene.model.towers and len(scene.domain) > 1:
            replace(scene.model.towers, count=int(count)).check(len(scene.domain))

    def _sweep(self, name: str) -> Sweep:
        return next(sweep for sweep in recipe_sweeps(self._workspace.scene) if sweep.name == name)

    def _change(self, name: str, value: object, live: bool = False) -> None:
        scene = self._workspace.scene
        if (recipe := scene.model.recipe) and name in declared(type(recipe)):
            self._workspace.edit(scene.with_recipe(recipe.with_value(name, value)), self, live)

    def _follow(self) -> None:
        scene = self._workspace.scene
        recipe, inputs = scene.model.recipe, len(scene.domain)
        self.setVisible(bool(recipe) or not scene.samples or Kolmogorov().suits(scene.target, inputs))
        self.chooser.setCurrentIndex(RECIPES.index(type(recipe)) if recipe else -1)
        if recipe:
            if all(kind is not type(recipe) for kind, _ in self.controls):
                self._add_controls(type(recipe))
            self._latest.pop(type(recipe), None)
            self._latest[type(recipe)] = scene
        if not self._workspace.refusing:
            self.message.say()
        for (kind, name), control in self.controls.items():
            if control is self.tolerance:
                continue
            if not recipe or type(recipe) is not kind:
                control.hide()
                continue
            parameter, value = scene.parameter(name)
            control.setVisible(inputs in parameter.inputs and recipe.applies(name))
            if isinstance(control, NumberSlider):
                control.show_value(value, parameter)
                control.note.setText(recipe.note(name, scene.domain))
            else:
                control.show_value(value)
        assert isinstance(self.tolerance, Tolerance)
        self.tolerance.setVisible(bool(error := asked_tolerance(scene)))
        self.tolerance.show_value(error or Within().error)
        if self.tolerance.play:
            self.tolerance.play.setVisible(bool(scene.model.tolerance))
        if towers := scene.model.towers:
            self.controls[Towers, "steepness"].setEnabled(not towers.hard)


class BackToTowers(QWidget):
    """A button that builds towers, offered while the network has no recipe."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._recipe = workspace, Towers()
        self.message = Message()
        tip = "Replace this network with towers that follow the target. Undo brings it back."
        stack(self, button("Build towers for the target", tip, self._build, "Build towers"), self.message)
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
