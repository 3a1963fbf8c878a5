"""The playground's main panel: Play, the losses, the sets, and the ways on to the other views."""

import dataclasses

from msgspec.structs import replace
from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from explorer.analysis.regions import piecewise_linear
from explorer.document.points import resample_data
from explorer.document.scene import Scene
from explorer.engine.runs import with_new_random_weights
from explorer.learning.settings import Settings
from explorer.targets.sets import SETS, Synthetic
from explorer.topics.playground.edits import choose_set
from explorer.ui.panels.data.controls import NOISE
from explorer.ui.panels.training.run_player import training_player
from explorer.ui.topics.playground.panel import EditingPanel
from explorer.ui.topics.playground.sets import CAPTIONS, SetButton
from explorer.ui.widgets.buttons import button, name_widget, option
from explorer.ui.widgets.controls import Message, NumberSlider, finish_typing, label
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.painting import font
from explorer.ui.widgets.parameter_form import ParameterForm
from explorer.ui.widgets.rows import fill, hbox, scroll_area, stack
from explorer.ui.workspace import Workspace

FIGURES = {
    "Epoch": "One epoch is one pass over all the training points",
    "Training loss": "How wrong the network is on the points that it learns from. Lower is better.",
    "Held-out loss": "How wrong it is on points that are kept aside, and that it never learns from",
}


class PlaygroundPanel(EditingPanel):
    id, title, role, locked_by = "playground", "Playground", "controls", ("training",)
    export_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        content = QWidget()
        super().__init__(workspace, scroll_area(content))
        self.player = player = training_player(workspace)
        self._look: object = None
        self._play = button("Play", "Train or pause (Ctrl+R)", self._toggle)
        self._play.setObjectName("primary")
        self._play.setFont(font(20, bold=True))
        self._play.setIconSize(QSize(30, 30))
        self._play.setFixedHeight(58)
        step = button("Step", "One epoch (Ctrl+.)", player.step)
        redraw = button("Re-initialise", "New random weights", lambda: self.apply(with_new_random_weights))
        self._figures, figures = {}, QGridLayout()
        figures.setVerticalSpacing(0)
        for k, (name, tip) in enumerate(FIGURES.items()):
            self._figures[name] = figure = name_widget(label(kind="figure"), name, tip)
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            figures.addWidget(name_widget(label(name, "muted"), "", tip), 0, k)
            figures.addWidget(figure, 1, k)
            figures.setColumnStretch(k, 1)
        self.news, self.fault = name_widget(label(kind="muted", wrap=True), "Training news"), Message()
        self._sets, sets = {title: SetButton(workspace, title) for title in CAPTIONS}, QGridLayout()
        sets.setSpacing(4)
        for k, (title, each) in enumerate(self._sets.items()):
            each.clicked.connect(lambda _=False, title=title: self.apply(choose_set, title))
            sets.addWidget(each, *divmod(k, 3))
        self._noise = NumberSlider(NOISE)
        self._noise.moved.connect(self._set_noise)
        self._noise.released.connect(workspace.end_gesture)
        self._settings = ParameterForm(workspace, Settings, self._change_setting, ["rate"])
        self._regions = option("Regions", "Regions", "Draw the regions on which a ReLU network is linear")
        self._regions.clicked.connect(self._show_regions)
        self._no_regions = name_widget(label(kind="muted", wrap=True), "Region note")
        self._equations = option("Equations", "Equations", "Show the equations in place of the diagram")
        self._equations.clicked.connect(
            lambda on: workspace.panel_wanted.emit("equations" if on else "network")
        )
        export = option("Export…", "Export", "A picture, an animation or the network (Ctrl+E)")
        export.setCheckable(False)
        export.clicked.connect(lambda: self.export_wanted.emit())
        for way in self._regions, self._equations, export:
            way.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        fill(
            content,
            hbox((self._play, 1), stack(None, step, redraw, spacing=4), spacing=6),
            figures,
            *(label("Points to tell apart", "heading"), sets, self._noise, *self._settings.values()),
            hbox(self._regions, self._equations, export, spacing=4),
            *(
                self._no_regions,
                self.news,
                self.fault,
                self.refusal,
            ),  # Last, so that no button moves under the pointer.
            spacing=8,
        )
        player.changed.connect(self.refresh)

    def show_scene(self, scene: Scene) -> None:
        drawn = scene.target if isinstance(scene.target, Synthetic) and scene.target.title in SETS else None
        for title, each in self._sets.items():
            each.setChecked(bool(drawn and drawn.title == title))
        self._noise.setEnabled(bool(drawn))
        if drawn:
            self._noise.show_value(drawn.noise)
        self._settings.show_values(scene.training.settings)
        self._regions.setChecked(scene.view.regions != "off")
        reason = piecewise_linear(scene.network) if self._regions.isChecked() else ""
        self._no_regions.setText(reason)
        self._no_regions.setVisible(bool(reason))
        self._show_run(scene)

    def follow_equations(self, shown: bool) -> None:
        self._equations.setChecked(shown)

    def _show_run(self, scene: Scene) -> None:
        player, theme, losses = self.player, self.workspace.theme, scene.training.losses
        # The document's losses, which a file keeps too.
        epoch, *values = next((p for p in losses.points[::-1] if losses.at in (None, p[0])), (0, None, None))
        texts = [f"{epoch:,}", *("–" if value is None else f"{value:.3f}" for value in values)]
        if losses.points or not player.running:  # From an edit until the next frame, they stay as they were.
            for figure, text in zip(self._figures.values(), texts, strict=True):
                figure.setText(text)
        self.news.setText(player.news)
        self.news.setVisible(bool(player.news) and not player.failure)
        self.fault.say(player.failure)
        if self._look != (look := (player.running, theme)):
            self._look, text = look, "Pause" if player.running else "Play"
            self._play.setText(text)
            self._play.setAccessibleName(text)
            self._play.setIcon(
                icon(text.lower(), dataclasses.replace(theme, muted=theme.paper, ink=theme.paper))
            )

    def _toggle(self) -> None:
        finish_typing()
        self.player.toggle()

    def _set_noise(self, noise: float, live: bool) -> None:
        scene = self.workspace.scene
        if isinstance(data := scene.target, Synthetic) and noise != data.noise:
            self.workspace.edit(resample_data(scene, noise, data.seed), self, live)

    def _change_setting(self, name: str, value: object, live: bool = False) -> None:
        scene = self.workspace.scene
        settings = replace(scene.training.settings, **{name: value})
        self.workspace.edit(scene.with_training(settings=settings), self, live)

    def _show_regions(self, shown: bool) -> None:
        self.workspace.set_view(regions="layer" if shown else "off")
