"""The dock from which a cascade is grown, and raced against backpropagation."""

from msgspec.structs import replace
from PySide6.QtWidgets import QSizePolicy

from explorer.constructions.parameters import Parameter
from explorer.document.scene import Scene
from explorer.document.training import GrowthState
from explorer.figures.ticks import short
from explorer.learning.cascade.options import PRESETS, CascadeOptions
from explorer.targets.data import Data
from explorer.topics.cascade.growth import GrowthFrame, GrowthRun, current, preset_of, reset, with_preset
from explorer.topics.cascade.race import EPOCHS, run_race
from explorer.ui.panels.training.panel import PlayerPanel
from explorer.ui.panels.training.run_player import RunPlayer
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import NumberSlider, finish_typing, label
from explorer.ui.widgets.parameter_form import MenuChoice, ParameterForm, Switch
from explorer.ui.widgets.rows import fill, row_of
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

INVITATION = "Grows a new network on the target, one hidden unit at a time."
PHASES = {
    "outputs": "Outputs' phase: the weights into the outputs learn.",
    "candidates": "Candidates' phase: each tries to match the residual.",
}
BUDGET = f"three rates, each up to {EPOCHS:,} epochs"
UNITS = Parameter("Hidden units", "Go back through the units", 0, 1)
PRESET = Parameter("Preset", "The paper's settings for spirals or for parity; compact finds fewer units")
OPTIONS = "kind", "pool", "most_units", "seed", "tolerance", "overfit"


class CascadePanel(PlayerPanel[GrowthFrame]):
    id, title, locked_by = "cascade", "Cascade", ("search", "structure")

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, RunPlayer(workspace, GrowthRun), "race", "Grow", "Ctrl+J")
        step = button("Step", "To the end of a phase: the outputs', then the candidates'", self.step)
        again = button("Reset", "Back to no hidden units", self.reset)
        self._race = button("Race backpropagation", f"A fixed network, at the best of {BUDGET}", self.race)
        self.units = NumberSlider(UNITS, whole=True)
        self.units.moved.connect(lambda count, _: self.player.seek(count))
        self.status = name_widget(label(), "Growth now")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.news = name_widget(label(kind="muted", wrap=True), "Cascade news")
        self.preset = MenuChoice(PRESET, PRESETS, self._choose_preset)
        self.controls = ParameterForm(workspace, CascadeOptions, self._change, OPTIONS)
        self._slow = Switch(
            "Slow enough to watch", "The run is the same", lambda on: workspace.set_view(slow_start=on)
        )
        for slider in self.units, *self.controls.sliders.values():
            slider.fold()
        fill(
            self.content,
            row_of(self._play, step, again),
            *(self.units, self.status, self.news, self.message, self._race),
            *(self.preset, *self.controls.values(), self._slow),
            spacing=4,
        )
        self.player.changed.connect(self._follow)
        workspace.tasks.changed.connect(self._follow)
        WhileShown(workspace, self, self._follow)

    def depends_on(self, scene: Scene) -> object:
        return scene.training.cascade

    def reset(self) -> None:
        self._begin(lambda: self.player.change(reset))

    def race(self) -> None:
        if not self.busy:
            finish_typing()
            self.player.halt()
            self._compare(f"Race: {BUDGET}", run_race(self.workspace.scene), "race")
            self._follow()

    def _choose_preset(self, name: str) -> None:
        self._set(with_preset(self.workspace.scene.training.cascade, name))

    def _change(self, name: str, value: object, live: bool = False) -> None:
        self._set(replace(self.workspace.scene.training.cascade, **{name: value}), live)

    def _set(self, options: CascadeOptions, live: bool = False) -> None:
        self.workspace.edit(self.workspace.scene.with_training(cascade=options), self, live)

    def _follow(self) -> None:
        scene, player = self.workspace.scene, self.player
        moment, options = scene.training.growth, scene.training.cascade
        self._race.setEnabled(not self.busy)
        self.units.setVisible(moment is not None)
        self.status.setVisible(moment is not None)
        if moment:
            units = moment.network.hidden_units
            self.units.setEnabled(bool(moment.reached and current(scene)))
            self.units.show_value(units, Parameter(UNITS.label, UNITS.help, 0, max(moment.reached, units, 1)))
            self.status.setText(describe_growth(moment))
        going = current(scene)
        news = (going.ending or PHASES[going.phase]) if going and going.epochs else INVITATION
        self.news.setText(player.news or news)
        self.message.say(str(player.fault or ""))
        self.preset.show_value(preset_of(options))
        self.controls.show_values(options)
        self.controls["tolerance"].setVisible(not scene.has_classes)
        self.controls["overfit"].setVisible(isinstance(scene.target, Data))
        self._slow.setChecked(scene.view.slow_start)


def describe_growth(moment: GrowthState) -> str:
    if moment.error is None:
        return "Epoch 0"
    miss = f"RMS error {short(moment.error**0.5)}" if moment.wrong is None else f"{moment.wrong:,} wrong"
    return f"Epoch {moment.epochs:,} · {miss}"
