"""The sliders of a presentation and its buttons for learning, in one line."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document.document import Step
from explorer.document.logic import unit_of
from explorer.engine.runs import TrainingFrame
from explorer.engine.sweeps import Sweep, readable_sweeps
from explorer.errors import InputError
from explorer.figures.ticks import short
from explorer.topics.cascade import has_growth
from explorer.topics.cascade.growth import GrowthFrame, GrowthRun
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.training.run_player import RunPlayer, training_player
from explorer.ui.topics.cascade.dock import describe_growth
from explorer.ui.topics.logic.rule import RuleControls
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.rows import hbox
from explorer.ui.workspace import Workspace

MOST = 4
VALUE = 80
"""Pixels, for the longest value, such as −1.29×10⁻¹². It is fixed, so no slider moves under the hand."""
LEARNERS: dict[str, Callable[[Workspace], RuleControls | RunPlayer[Any]]] = {
    "Run": RuleControls,
    "Grow": lambda workspace: RunPlayer(workspace, GrowthRun),
    "Train": training_player,
}
"""The perceptron rule, a cascade and training, by the verb on their button."""


class _Remote(QWidget):
    """A small slider that moves another, which is out of sight."""

    def __init__(self, source: NumberSlider) -> None:
        super().__init__()
        self.source = source
        self._title, self._value = label(kind="muted"), label()
        self._value.setFixedWidth(VALUE)
        far = source.slider
        self._slider = near = type(far)(Qt.Orientation.Horizontal)
        near.setRange(far.minimum(), far.maximum())
        near.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        near.setMinimumWidth(50)
        near.sliderPressed.connect(lambda: far.setSliderDown(True))
        near.valueChanged.connect(far.setValue)
        near.sliderReleased.connect(lambda: far.setSliderDown(False))
        near.sliderReleased.connect(self.follow)
        hbox(self._title, (near, 1), self._value, parent=self)
        self.setMaximumWidth(300)

    def follow(self) -> None:
        source = self.source
        self._title.setText(source.title.text())
        text = source.box.text()
        self._value.setText(text if len(text) < 8 else short(source.value, 3))
        name_widget(self._slider, source.slider.accessibleName())
        if not self._slider.isSliderDown():
            with QSignalBlocker(self._slider):
                self._slider.setValue(source.slider.value())


class _Learning(QWidget):
    """Plays the kind of learning that suits a step, and says how far it has come."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._verb = workspace, ""
        self._players: dict[str, RuleControls | RunPlayer[Any]] = {}
        """By their verbs. Each is made when it is first played, since a run has a thread."""
        self.begun = False
        self._button, self._news = ToolButton(), name_widget(label(kind="muted"), "Learning news")
        self._step = name_widget(ToolButton(), "Step", "One correction, epoch or phase (S)")
        self._step.setText("Step")
        self._step.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._step.clicked.connect(self.step)
        self._button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._button.setFixedWidth(76)
        self._button.clicked.connect(self.toggle)
        self._news.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        hbox(self._button, self._step, (self._news, 1), parent=self)
        self.hide()

    def show_step(self, step: Step | None) -> None:
        self.stop()
        self._verb, self.begun = _learning_verb(step) if step else "", False
        self.setVisible(bool(self._verb))
        self._follow()

    def toggle(self) -> None:
        if self._verb:
            self._player().toggle()

    def step(self) -> None:
        if self._verb and self._step.isEnabled():
            self._player().step()

    def _player(self) -> RuleControls | RunPlayer[Any]:
        if self._verb not in self._players:
            self._players[self._verb] = player = LEARNERS[self._verb](self._workspace)
            player.changed.connect(self._follow)
            if isinstance(player, RuleControls):  # Its own buttons stay out of sight.
                player.setParent(self)
                player.hide()
        self.begun = True
        return self._players[self._verb]

    def stop(self) -> None:
        for player in self._players.values():
            player.end()

    def _follow(self) -> None:
        player = self._players.get(self._verb)
        text, picture = ("Pause", "pause") if player and player.running else (self._verb, "play")
        self._button.setText(text)
        self._step.setEnabled(not (player and player.running))
        self._button.setIcon(icon(picture, self._workspace.theme))
        name_widget(self._button, text, f"{self._verb} or pause (L)")
        self._news.setText(_learning_news(player) if player and self.begun else "")
        self._news.setToolTip(f"<p>{escape(self._news.text())}</p>")


class SliderStrip(QWidget):
    """Offers the sliders of the document's current step, or else the first few of the Parameters dock."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._dock = ParametersPanel(workspace)
        self._dock.setParent(self)
        self._dock.hide()
        self._remotes: list[_Remote] = []
        self._texts: tuple[str, ...] = ()
        self._chosen: dict[str, NumberSlider] = {}
        """The step's own sliders, by their texts. They are out of sight too."""
        self.learning, self._fault = _Learning(workspace), label(kind="message")
        self._fault.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._fault.hide()
        self._row = hbox(self.learning, (self._fault, 2), None, parent=self)
        self.setFixedHeight(24)
        self._touched: NumberSlider | None = None
        workspace.opened.connect(self._begin)
        workspace.changed.connect(self._read)
        workspace.changed.connect(self._follow)
        workspace.answered.connect(self._follow)

    def play(self) -> None:
        """Starts or stops the sweep of the slider that was touched last, or else of the first."""
        sources = [remote.source for remote in self._remotes if remote.source.play]
        source = self._touched if self._touched in sources else next(iter(sources), None)
        if source and source.play:
            source.play.click()

    def stop(self) -> None:
        self.learning.stop()
        for remote in self._remotes:
            if remote.source.play:
                remote.source.play.stop()

    def _begin(self) -> None:
        document = self._workspace.document
        step = None if document.step is None else document.steps[document.step]
        self.learning.show_step(step if step and step.kind == "figure" else None)
        self._workspace.worker.cancel(self._take)
        self._fault.hide()
        for slider in self._chosen.values():
            slider.deleteLater()
        self._texts, self._chosen = step.sliders[:MOST] if step else (), {}

    def _read(self) -> None:
        """Asks where the step's sliders stand, since a handle or a run may have moved them."""
        if self._texts:
            job = map(partial(readable_sweeps, self._texts), [self._workspace.scene])
            self._workspace.worker.submit(self._take, job)

    def _take(self, sweeps: dict[str, Sweep]) -> None:
        for text, sweep in sweeps.items():
            if text not in self._chosen:
                self._chosen[text] = self._make_slider(sweep)
            if sweep.value is not None and not self._chosen[text].held:
                self._chosen[text].show_value(sweep.value)

    def _make_slider(self, sweep: Sweep) -> NumberSlider:
        low, high = sorted((sweep.start, sweep.stop))
        slider = NumberSlider(Parameter(sweep.label, "", low, high, sweep.log), sweep.whole)
        slider.setParent(self)
        slider.hide()
        slider.notation = sweep.notation
        slider.show_value(low if sweep.value is None else sweep.value)
        slider.offer_play(self._workspace, lambda: sweep)
        slider.moved.connect(partial(self._move, slider, sweep))
        slider.released.connect(self._workspace.end_gesture)
        return slider

    def _move(self, slider: NumberSlider, sweep: Sweep, value: float, live: bool) -> None:
        slider.show_value(value)
        try:
            self._workspace.edit(sweep.apply(self._workspace.scene, value), slider, live)
        except InputError as error:  # Another slider may have taken its neuron away.
            self._fault.setText(f"{error} R puts the step back.")
            self._fault.show()

    def _follow(self) -> None:
        sources = list(self._chosen.values())
        # A run's news takes the room of sliders that nobody chose.
        if not (self._texts or self.learning.begun):
            sliders = self._dock.findChildren(NumberSlider)
            sources = [each for each in sliders if each.isVisibleTo(self._dock) and each.isEnabled()][:MOST]
        self._row.setStretchFactor(self.learning, 2 * self.learning.begun)
        if sources != [remote.source for remote in self._remotes]:
            for remote in self._remotes:
                # Its button is never on show, so it would not notice that it is going.
                if remote.source.play and remote.source not in sources:
                    remote.source.play.stop(settle=False)
                remote.hide()
                remote.deleteLater()
            self._remotes = [_Remote(source) for source in sources]
            # The buttons come first, so that they stay under the hand as sliders come and go.
            for index, remote in enumerate(self._remotes, 1):
                self._row.insertWidget(index, remote, 1)
        for remote in self._remotes:
            remote.follow()
            if remote.source.held:
                self._touched = remote.source


def _learning_verb(step: Step) -> str:
    """The key of LEARNERS that suits a step, if any does. A construction trains only beside its panel."""
    scene = step.scene
    if not scene.target:
        return ""
    if has_growth(scene) or step.controls[:1] == ("cascade",):
        return "Grow"
    if unit_of(scene):
        return "Run"
    network = scene.model.network
    trains = network and network.parameter_count and all(g.activation.name != "step" for g in network.groups)
    return "Train" if trains or step.controls[:1] == ("training",) else ""


def _learning_news(player: RuleControls | RunPlayer[Any]) -> str:
    if isinstance(player, RuleControls):
        return player.news.text()
    progress = ""
    if isinstance(frame := player.frame, TrainingFrame):
        progress = f"Epoch {frame.epoch.number:,} · loss {short(frame.epoch.loss)}"
    elif isinstance(frame, GrowthFrame):
        progress = describe_growth(frame.moment)
    return " · ".join(filter(None, (progress, str(player.fault or player.news))))
