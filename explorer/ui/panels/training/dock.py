"""The dock from which a network is trained."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy

from explorer.document.scene import Scene
from explorer.engine.comparisons import run_comparison
from explorer.engine.runs import TrainingFrame, with_new_random_weights, with_smooth_steps
from explorer.figures.ticks import short
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.panels.training.panel import PlayerPanel
from explorer.ui.panels.training.run_player import training_player
from explorer.ui.panels.training.settings import SettingsControls
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import POSITIONS, Slider, label
from explorer.ui.widgets.rows import fill, row_of
from explorer.ui.workspace import Workspace

INVITATION = "Trains this network on the target, from the weights that it has."


class LossPanel(FigurePanel):
    id, role, fixed_height = "loss", "summary", 200

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        return True  # Before a run, it says how to start one.


class TrainingPanel(PlayerPanel[TrainingFrame]):
    id, title, locked_by = "training", "Training", ("training",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, training_player(workspace), "comparison", "Train", "Ctrl+R")
        step = button("Step", "One epoch (Ctrl+.)", self.step)
        redraw = button(
            "Re-initialise", "Random weights, by the seed. Press again for the next seed.", self.reinitialise
        )
        self._swap = button(
            "Swap in sigmoids", "Replace the step units", lambda: self.player.change(with_smooth_steps)
        )
        self._side_by_side = button(
            "Compare side by side",
            "This network, the same trained further, and its shape trained from random weights",
            self.compare,
        )
        self.timeline = name_widget(Slider(Qt.Orientation.Horizontal), "Timeline", "Go back through the run")
        self.timeline.setMaximum(POSITIONS)
        self.timeline.setPageStep(POSITIONS // 10)
        self.timeline.valueChanged.connect(self._scrub)
        self.timeline.stepped.connect(self._nudge)
        self.epoch, self.method = name_widget(label(kind="heading"), "Epoch"), label(kind="muted")
        self.loss = name_widget(label(), "Loss now")
        for figure in (self.epoch, self.loss):
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.news = name_widget(label(kind="muted", wrap=True), "Training news")
        fill(
            self.content,
            row_of(self._play, step, redraw),
            self.timeline,
            row_of(self.epoch, self.method),
            *(self.loss, self.news, self.message, self._swap),
            *(6, self._side_by_side, 6, SettingsControls(workspace)),
        )
        self._had_frame = bool(self.player.frame)  # The playground may have begun a run.
        self.player.changed.connect(self._follow)
        workspace.tasks.changed.connect(self._follow)
        self._follow()

    def depends_on(self, scene: Scene) -> object:
        return scene.model.recipe, scene.model.network

    def reinitialise(self) -> None:
        self._begin(lambda: self.player.change(with_new_random_weights))

    def compare(self) -> None:
        if not self.busy:
            self._begin(self.player.halt)
            self._compare("Training two networks", run_comparison(self.workspace.scene), "contenders")
            self._follow()

    def _scrub(self, position: int) -> None:
        if frame := self.player.frame:
            self.player.seek(round(position / POSITIONS * (frame.count - 1)))

    def _nudge(self, way: int) -> None:
        if frame := self.player.frame:
            self.player.seek(frame.index + way)

    def _follow(self) -> None:
        from explorer.learning.starts import StepUnitsError

        player, frame = training_player(self.workspace), self.player.frame
        begun, self._had_frame = frame and not self._had_frame, bool(frame)
        if begun:
            self.workspace.panel_wanted.emit(LossPanel.id)
        self._side_by_side.setEnabled(not self.busy)
        self.timeline.setEnabled(frame is not None)
        if not self.timeline.isSliderDown():
            with QSignalBlocker(self.timeline):
                self.timeline.setValue(
                    round(POSITIONS * frame.index / max(frame.count - 1, 1)) if frame else 0
                )
        self.epoch.setText(f"Epoch {frame.epoch.number:,}" if frame else "Starting…")
        self.method.setText(frame.epoch.method if frame else "")
        if frame:
            held = frame.epoch.held_out
            self.loss.setText(
                f"Loss {short(frame.epoch.loss)}" + ("" if held is None else f", held out {short(held)}")
            )
        idle = not (frame or player.running)
        self.epoch.setVisible(not idle)
        self.method.setVisible(not idle)
        self.loss.setVisible(frame is not None)
        news = " ".join(
            filter(None, [frame.epoch.note if frame else "", "" if player.failure else player.news])
        )
        self.news.setText(news or (INVITATION if idle and not player.fault else ""))
        self.news.setVisible(bool(self.news.text()))
        self.message.say(player.failure)
        self._swap.setVisible(isinstance(player.fault, StepUnitsError))
