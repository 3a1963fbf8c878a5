"""The Kolmogorov menu. Going to a stage is one undo step, and finds that stage's target as it was left."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.lookup import Lookup
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.topics.kolmogorov import has_lookup, has_patterns
from explorer.topics.kolmogorov.koppen import WHOLE
from explorer.topics.kolmogorov.patterns import on_slice, probe_of
from explorer.ui.commands import Command, Entry
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.shell.topic import TopicHost
from explorer.ui.topics.kolmogorov.lookup import EntriesPanel
from explorer.ui.widgets.controls import finish_typing

WAVES, SQUARE = "sin(2πx) cos(2πy)", ((0.0, 1.0), (0.0, 1.0))
FIRST = Kolmogorov(knots=100)
"""Few enough knots to see them."""


def stage_of(scene: Scene) -> str:
    """The name of the stage's layout, or "" if the scene is at no stage."""
    if has_patterns(scene):
        return "koppen" if scene.view.koppen else "patterns"
    return "lookup" if has_lookup(scene) else ""


class Stages:
    def __init__(self, window: TopicHost) -> None:
        self._window = window
        self._workspace = workspace = window.workspace
        self._opening = workspace.openings
        self._table: Scene | None = None
        self._surface: Scene | None = None
        """The last scene whose target a Kolmogorov network can take, other than a table."""
        self.commands: list[Entry] = [
            Command("1  The &idea: a table, r and g", "", self._idea),
            Command("2  Staircases, s&quares and patterns", "", partial(self._patterns, "staircase")),
            Command("3  &Splines", "", partial(self._patterns, "splines")),
            Command("4  &Curves made of neurons", "", partial(self._patterns, "neurons")),
            Command("5  The theorem’s &own inner function", "", self._koppen),
            None,
            *(
                Command(text, keys, partial(self._turn, way), lambda: has_patterns(workspace.scene))
                for text, keys, way in (("&Next pattern", "Ctrl+]", 1), ("&Previous pattern", "Ctrl+[", -1))
            ),
        ]
        workspace.changed.connect(lambda: self._remember())

    def _remember(self) -> None:
        scene = self._workspace.scene
        if self._opening != self._workspace.openings:
            self._opening, self._table, self._surface = self._workspace.openings, None, None
        if scene.view.koppen and not has_patterns(scene):  # Or the next such network would open on stage 5.
            self._workspace.set_view(redraw=False, koppen=None)
        if has_lookup(scene):
            self._table = scene
        elif _is_surface(scene) and not (self._table and scene.target == self._table.target):
            self._surface = scene

    def _idea(self) -> None:
        finish_typing()
        target, domain = (self._table.target, self._table.domain) if self._table else (None, None)
        scene = self._workspace.scene.with_recipe(Lookup())
        scene = scene.with_target(target or Lookup.own_target, domain or Lookup.own_domain)
        self._go(scene, "Choose an entry, and type to change it.")
        self._window.panel(EntriesPanel).grid.setFocus()

    def _built(self, **changes: str) -> Scene:
        finish_typing()
        last = self._surface if self._surface and _is_defined(self._surface) else None
        recipe = last.model.recipe if last and isinstance(last.model.recipe, Kolmogorov) else FIRST
        target, domain = (last.target, last.domain) if last else (Formula(WAVES), SQUARE)
        recipe = replace(recipe, **changes).for_inputs(len(domain))
        return self._workspace.scene.with_recipe(recipe).with_target(target, domain).with_recipe(recipe)

    def _patterns(self, curves: str) -> None:
        scene = self._built(curves=curves)
        scene = replace(scene, view=replace(scene.view, probe=on_slice(scene, probe_of(scene))))
        self._go(scene, "Drag the probe over the squares, and scroll to zoom.")
        QTimer.singleShot(0, self._workspace, self._show_sliders)

    def _show_sliders(self) -> None:
        """In a low window, the last of them are out of sight."""
        panel = self._window.panel(ParametersPanel)
        area, recipe = panel.body, panel.recipe
        assert isinstance(area, QScrollArea)
        area.verticalScrollBar().setValue(0)
        area.ensureVisible(0, recipe.geometry().bottom(), 0, 4)

    def _koppen(self) -> None:
        self._go(self._built(), "Scroll to zoom, drag to pan, and press Home to start again.", exact=True)

    def _go(self, scene: Scene, hint: str, exact: bool = False) -> None:
        scene = replace(scene, view=replace(scene.view, koppen=WHOLE if exact else None))
        scene = scene.with_training(question=None, scaling=None)  # Their layouts would hide this one.
        if scene != self._workspace.scene:
            self._workspace.jump_to_scene(scene, lambda: None)
        self._window.arrange("")
        self._window.show_status(hint)

    def _turn(self, way: int) -> None:
        if isinstance(recipe := self._workspace.scene.model.recipe, Kolmogorov):
            now = min(self._workspace.scene.view.pattern, recipe.patterns - 1)
            self._workspace.set_view(pattern=(now + way) % recipe.patterns)


def _is_surface(scene: Scene) -> bool:
    """One input has no squares to show, and many leave room for few, so those are only taken if chosen."""
    inputs = len(scene.domain)
    return has_patterns(scene) or (2 <= inputs <= 4 and Kolmogorov().suits(scene.target, inputs))


def _is_defined(scene: Scene) -> bool:
    """A scene is remembered before the worker has had the chance to refuse its target."""
    assert scene.target
    try:
        scene.target.check(scene.domain)
    except InputError:
        return False
    return True
