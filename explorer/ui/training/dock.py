"""The dock from which a network is trained."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from explorer.document.document import Scene
from explorer.document.training import Contender
from explorer.engine.comparisons import comparing
from explorer.engine.runs import Run, redrawn_anew, smoothed
from explorer.figures.ticks import short
from explorer.learning.starts import StepUnitsError
from explorer.learning.training import DIVERGED
from explorer.ui.controls import POSITIONS, Message, Slider, finish_typing, label, named
from explorer.ui.icons import icon
from explorer.ui.locks import Lock
from explorer.ui.panels.panel import Panel
from explorer.ui.progress import Progress
from explorer.ui.rows import scrolling
from explorer.ui.training.buttons import button, row_of
from explorer.ui.training.player import Player
from explorer.ui.training.settings import SettingsControls
from explorer.ui.workspace import Workspace

INVITATION = "Trains this network on the target, from the weights that it has."


class TrainingPanel(Panel):
    started = Signal()
    compared = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self.player, self.progress = Player(workspace, Run), Progress("Comparison")
        content = QWidget()
        super().__init__("Training", workspace, scrolling(content))
        self._iconed: object = None
        """The theme that the button's icon is in."""
        self._compared: Scene | None = None
        """What the comparison in hand is of."""
        self._play = button("Train", "Train or pause (Ctrl+R)", self.toggle)
        self._step = button("Step", "One epoch (Ctrl+.)", self.step)
        self._redraw = button(
            "Re-initialise", "Random weights, by the seed. Press again for the next seed.", self.reinitialise
        )
        self._swap = button("Swap in sigmoids", "Replace the step units", self._smooth)
        self._compare = button(
            "Compare side by side",
            "This network, the same trained further, and its shape trained from random weights",
            self.compare,
        )
        self.timeline = named(Slider(Qt.Orientation.Horizontal), "Timeline", "Go back through the run")
        self.timeline.setMaximum(POSITIONS)
        self.timeline.setPageStep(POSITIONS // 10)
        self.timeline.valueChanged.connect(self._scrub)
        self.timeline.stepped.connect(self._nudge)
        self.epoch, self.method = named(label(kind="heading"), "Epoch"), label(kind="muted")
        self.loss = named(label(), "Loss now")
        for figure in (self.epoch, self.loss):
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.news, self.message = named(label(kind="muted", wrap=True), "Training news"), Message()
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 8)
        column.addLayout(row_of(self._play, self._step, self._redraw))
        column.addWidget(self.timeline)
        column.addLayout(row_of(self.epoch, self.method))
        for widget in (self.loss, self.news, self.message, self._swap):
            column.addWidget(widget)
        column.addSpacing(6)
        column.addWidget(self._compare)
        column.addSpacing(6)
        column.addWidget(SettingsControls(workspace))
        column.addStretch()
        self.player.changed.connect(self._follow)
        self.progress.refused.connect(lambda error: self.player.end(fault=error))
        self.progress.cancelled.connect(self._forget_comparison)
        self.progress.failed.connect(self._forget_comparison)
        Lock(workspace, self, "training")
        workspace.changed.connect(self._follow_scene)

    def toggle(self) -> None:
        if self.player.playing:
            self.player.pause()
        else:
            self._begin(self.player.play)

    def step(self) -> None:
        self._begin(self.player.step)

    def reinitialise(self) -> None:
        self._begin(lambda: self.player.change(redrawn_anew))

    def compare(self) -> None:
        if not self._compared:
            self._begin(self.player.halt)
            self._compared = scene = self.workspace.scene
            self.progress.run("Training two networks", comparing(scene), self._take)
            self._follow()

    def shutdown(self) -> None:
        self._compared = None
        self.player.worker.close()
        self.progress.shutdown()

    def _begin(self, act: Callable[[], None]) -> None:
        finish_typing()
        act()
        self.started.emit()

    def _scrub(self, position: int) -> None:
        if frame := self.player.frame:
            self.player.seek(round(position / POSITIONS * (frame.count - 1)))

    def _nudge(self, way: int) -> None:
        if frame := self.player.frame:
            self.player.seek(frame.index + way)

    def _smooth(self) -> None:
        self.player.change(smoothed)

    def _take(self, contenders: tuple[Contender, ...]) -> None:
        scene, wanted = self.workspace.scene, self._compared
        self._forget_comparison()
        if wanted and _same_task(wanted, scene):
            self.workspace.edit(replace(scene, training=replace(scene.training, contenders=contenders)), self)
            self.compared.emit()

    def _forget_comparison(self) -> None:
        self._compared = None
        self._follow()

    def _follow_scene(self) -> None:
        if self._compared and not _same_task(self._compared, self.workspace.scene):
            self.progress.cancel()
        if self._iconed is not self.workspace.theme:
            self._iconed = self.workspace.theme
            self._follow()

    def _follow(self) -> None:
        player, frame = self.player, self.player.frame
        look = ("Pause", "pause") if player.playing else ("Train", "play")
        self._play.setText(look[0])
        self._play.setAccessibleName(look[0])
        self._play.setIcon(icon(look[1], self.workspace.theme))
        self._compare.setEnabled(not self._compared)
        self.timeline.setEnabled(frame is not None)
        if not self.timeline.isSliderDown():
            self.timeline.blockSignals(True)
            self.timeline.setValue(round(POSITIONS * frame.index / max(frame.count - 1, 1)) if frame else 0)
            self.timeline.blockSignals(False)
        self.epoch.setText(f"Epoch {frame.epoch.number:,}" if frame else "Starting…" * player.playing)
        self.method.setText(frame.epoch.method if frame else "")
        if frame:
            held = frame.epoch.held_out
            self.loss.setText(
                f"Loss {short(frame.epoch.loss)}" + ("" if held is None else f", held out {short(held)}")
            )
        idle = not (frame or player.playing)
        self.epoch.setVisible(not idle)
        self.method.setVisible(not idle)
        self.loss.setVisible(frame is not None)
        diverged = player.news == DIVERGED
        news = " ".join(filter(None, [frame.epoch.note if frame else "", player.news * (not diverged)]))
        self.news.setText(news or INVITATION * (idle and not player.fault))
        self.news.setVisible(bool(self.news.text()))
        self.message.say(str(player.fault or "") or DIVERGED * diverged)
        self._swap.setVisible(isinstance(player.fault, StepUnitsError))


def _same_task(one: Scene, other: Scene) -> bool:
    return (one.target, one.domain) == (other.target, other.domain)
