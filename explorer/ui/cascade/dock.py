"""The dock from which a cascade is grown, and raced against backpropagation."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QVBoxLayout, QWidget

from explorer.constructions.parameters import Parameter, declared
from explorer.document.document import Scene
from explorer.document.growth import Moment, Race
from explorer.engine.growth import Run, current, preset_of, reset, with_preset
from explorer.engine.growth_race import EPOCHS, SECONDS, racing
from explorer.figures.ticks import short
from explorer.learning.cascade import PRESETS, Options
from explorer.ui.controls import Message, NumberSlider, finish_typing, label, named
from explorer.ui.icons import icon
from explorer.ui.locks import Lock
from explorer.ui.panels.panel import Panel
from explorer.ui.progress import Progress
from explorer.ui.rows import scrolling
from explorer.ui.training.buttons import button, row_of
from explorer.ui.training.player import Player
from explorer.ui.training.settings import Menu, control_for
from explorer.ui.workspace import Workspace

INVITATION = "Grows a new network on the target, one hidden unit at a time."
PHASES = {
    "outputs": "Outputs' phase: the weights into the outputs learn.",
    "candidates": "Candidates' phase: each tries to match the residual.",
}
BUDGET = f"three rates, each up to {EPOCHS:,} epochs or {SECONDS} s"
UNITS = Parameter("Hidden units", "Go back through the units", 0, 1)
PRESET = Parameter("Preset", "The paper's settings for spirals or for parity; compact finds fewer units")
OPTIONS = "kind", "pool", "most_units", "seed", "tolerance"


class CascadePanel(Panel):
    started = Signal()
    raced = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self.player, self.progress = Player(workspace, Run), Progress("Race")
        content = QWidget()
        super().__init__("Cascade", workspace, scrolling(content))
        self._racing: tuple[object, ...] | None = None
        """The task of the race in hand."""
        self._look: object = None
        self._play = button("Grow", "Grow or pause (Ctrl+J)", self.toggle)
        step = button("Step", "To the end of a phase: the outputs', then the candidates'", self.step)
        again = button("Reset", "Back to no hidden units", self.reset)
        self._race = button("Race backpropagation", f"A fixed network, at the best of {BUDGET}", self.race)
        self.units = NumberSlider(UNITS, whole=True)
        self.units.moved.connect(lambda count, _: self.player.seek(count))
        self.status = named(label(), "Growth now")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.news, self.message = named(label(kind="muted", wrap=True), "Cascade news"), Message()
        self.preset = Menu(PRESET, tuple(PRESETS))
        self.preset.box.activated.connect(self._choose_preset)
        self.controls = {
            name: control_for(*declared(Options)[name], partial(self._change, name), workspace)
            for name in OPTIONS
        }
        self._slow = named(QCheckBox("Slow enough to watch"), "Slow enough to watch", "The run is the same")
        self._slow.clicked.connect(lambda on: workspace.look(slow_start=on))
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 8)
        column.setSpacing(4)
        for slider in self.units, *self.controls.values():
            if isinstance(slider, NumberSlider):
                slider.fold()
        column.addLayout(row_of(self._play, step, again))
        for widget in (self.units, self.status, self.news, self.message, self._race, self.preset):
            column.addWidget(widget)
        for control in (*self.controls.values(), self._slow):
            column.addWidget(control)
        column.addStretch()
        self.player.changed.connect(self._follow)
        Lock(workspace, self, "training", "structure")
        workspace.changed.connect(self._follow)
        self.progress.refused.connect(lambda error: self.player.end(fault=error))
        self.progress.cancelled.connect(self._forget_race)
        self.progress.failed.connect(self._forget_race)

    def toggle(self) -> None:
        if self.player.playing:
            self.player.pause()
        else:
            self._begin(self.player.play)

    def step(self) -> None:
        self._begin(self.player.step)

    def reset(self) -> None:
        self._begin(lambda: self.player.change(reset))

    def race(self) -> None:
        if not self._racing:
            finish_typing()
            self.player.halt()
            scene = self.workspace.scene
            self._racing = _task(scene)
            self.progress.run(f"Race: {BUDGET}", racing(scene), self._take)
            self.show()
            self.raise_()
            self._follow()

    def shutdown(self) -> None:
        self._racing = None
        self.player.worker.close()
        self.progress.shutdown()

    def _begin(self, act: Callable[[], None]) -> None:
        finish_typing()
        act()
        self.started.emit()

    def _take(self, race: Race) -> None:
        scene, wanted = self.workspace.scene, self._racing
        self._forget_race()
        if wanted == _task(scene):
            self.workspace.edit(replace(scene, training=replace(scene.training, race=race)), self)
            self.raced.emit()

    def _forget_race(self) -> None:
        self._racing = None
        self._follow()

    def _choose_preset(self, index: int) -> None:
        self._set(with_preset(self.workspace.scene.training.cascade, self.preset.choices[index]))

    def _change(self, name: str, value: object, live: bool = False) -> None:
        self._set(replace(self.workspace.scene.training.cascade, **{name: value}), live)

    def _set(self, options: Options, live: bool = False) -> None:
        scene = self.workspace.scene
        self.workspace.edit(replace(scene, training=replace(scene.training, cascade=options)), self, live)

    def _follow(self) -> None:
        scene, player = self.workspace.scene, self.player
        moment, options = current(scene), scene.training.cascade
        if self._racing and self._racing != _task(scene):
            self.progress.cancel()
        if self._look != (look := (player.playing, self.workspace.theme)):
            self._look, (text, picture) = look, ("Pause", "pause") if player.playing else ("Grow", "play")
            self._play.setText(text)
            self._play.setAccessibleName(text)
            self._play.setIcon(icon(picture, self.workspace.theme))
        self._race.setEnabled(not self._racing)
        reached = moment.reached if moment else 0
        self.units.setEnabled(reached > 0)
        scale = Parameter(UNITS.label, UNITS.help, 0, max(reached, 1))
        self.units.show_value(moment.network.hidden_units if moment else 0, scale)
        self.status.setText(_status(moment))
        news = (moment.ending or PHASES[moment.phase]) if moment and moment.epochs else INVITATION
        self.news.setText(player.news or news)
        self.message.say(str(player.fault or ""))
        self.preset.show_value(preset_of(options))
        for name, control in self.controls.items():
            control.show_value(getattr(options, name))
        self.controls["tolerance"].setVisible(not scene.has_classes)
        self._slow.setChecked(scene.view.slow_start)


def _task(scene: Scene) -> tuple[object, ...]:
    return scene.target, scene.domain, scene.training.cascade


def _status(moment: Moment | None) -> str:
    if not moment or moment.error is None:
        return "Epoch 0"
    miss = f"RMS error {short(moment.error**0.5)}" if moment.wrong is None else f"{moment.wrong:,} wrong"
    return f"Epoch {moment.epochs:,} · {miss}"
