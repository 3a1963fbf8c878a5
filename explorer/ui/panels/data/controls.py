"""The controls of a target that is data."""

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from explorer.constructions.neuron import best_neuron
from explorer.constructions.parameters import Parameter
from explorer.document.model import Model
from explorer.document.points import data_of, has_own_network, resample_data, takes_towers, with_data
from explorer.document.scene import Scene
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.sets import SETS, Synthetic
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace
from explorer.words import counted

NOISE = Parameter("Noise", "How far points stray: a standard deviation, in half-widths of the set", 0, 0.4)
REPLACED = "This replaced your network. Undo brings it back."


class DataControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._replacing: Scene | None = None
        self._best: Model | None = None
        """The last neuron that was fitted here. A click makes it again, so it is no loss."""
        self.rows = name_widget(label(kind="muted", wrap=True), "Rows")
        self.notice = name_widget(label(REPLACED, wrap=True), "Replaced network")
        self.noise = NumberSlider(NOISE)
        self._again = button("Draw again", "Draw the set with the next seed", lambda: self._redraw(None))
        self._neuron = button(
            "One neuron", "The sigmoid neuron that fits these classes best", self._fit_neuron
        )
        self._towers = button(
            "Towers",
            "A tower on each cell, as high as its rows' mean",
            self._build_towers,
            "Towers for the data",
        )
        summary, networks = hbox((self.rows, 1), self._again), hbox(self._neuron, self._towers)
        stack(self, summary, self.noise, networks, self.notice)
        for each in self._neuron, self._towers:
            Lock(workspace, each, "constructions")
        self.noise.moved.connect(self._redraw)
        self.noise.released.connect(workspace.end_gesture)
        workspace.changed.connect(self._follow)
        Watch(workspace, self, lambda: workspace.subject, lambda: workspace.worker.cancel(self._fitted))

    def take(self, scene: Scene) -> None:
        """Goes to a scene with data, and says so if that costs the user's own network."""
        before = self._workspace.scene
        lost = has_own_network(before) and before.model not in (scene.model, self._best)
        self._replacing = scene if lost else None
        self._workspace.edit(scene, self)

    def take_set(self, data: Data) -> None:
        """Goes to a set of points. Towers replace a neuron that was fitted to other points."""
        scene = self._workspace.scene
        self.take(with_data(scene, data, "towers" if scene.model == self._best else None))

    def _redraw(self, noise: float | None, live: bool = False) -> None:
        scene = self._workspace.scene
        if isinstance(data := scene.target, Synthetic) and noise != data.noise:
            settings = (data.noise, data.seed + 1) if noise is None else (noise, data.seed)
            self._workspace.edit(resample_data(scene, *settings), self, live)

    def _build_towers(self) -> None:
        scene = self._workspace.scene
        if (data := data_of(scene)) and not scene.model.towers:
            self.take(with_data(scene, data, "towers", scene.domain[: data.inputs]))

    def _fit_neuron(self) -> None:
        if data := data_of(self._workspace.scene):
            self._workspace.worker.submit(self._fitted, map(best_neuron, [data]))

    def _fitted(self, network: Network) -> None:
        scene, model = self._workspace.scene, Model(network=network)
        if data := data_of(scene):
            self.take(replace(with_data(scene, data, "towers", scene.domain[: data.inputs]), model=model))
            self._best = model

    def _follow(self) -> None:
        scene = self._workspace.scene
        data = data_of(scene)
        self.setVisible(bool(data))
        if not data:
            return
        rows = len(data.points)
        counts = [counted(rows, "row") if rows else "Click or drag on the 2-D plot to paint."]
        if data.left_out:
            counts.append(f"{data.left_out:,} left out")
        drawn = isinstance(data, Synthetic) and data.title in SETS
        if isinstance(data, Synthetic):
            counts.append(f"seed {data.seed}")
            self.noise.show_value(data.noise)
        self.rows.setText(", ".join(counts))
        self.noise.setVisible(drawn)
        self._again.setVisible(drawn)
        two = len(data.classes) == 2 and data.outputs == 1
        self._neuron.setVisible(two)
        self._neuron.setEnabled(bool(rows))
        self._towers.setVisible(takes_towers(data) and (two or not scene.model.towers))
        self._towers.setEnabled(not scene.model.towers)
        taken = self._replacing
        self.notice.setVisible(bool(taken and (taken.target, taken.model) == (data, scene.model)))
