"""Controls for what the plots show."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from explorer.engine.sweeps import camera_sweep
from explorer.ui.panels.regions import RegionControls
from explorer.ui.panels.slices import SliceControls
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import combo_box, offer
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.parameter_form import Switch
from explorer.ui.widgets.play_button import PlayButton
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

_SWITCHES = {
    "show_target": ("Target", "Draw the target with the network"),
    "show_towers": ("Towers", "Draw the single towers, and their handles"),
    "show_residual": ("Residual", "Draw the network minus the target"),
}


class ViewControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._switches = {
            name: Switch(text, tip, partial(self._switch, name), f"Show {text.lower()}")
            for name, (text, tip) in _SWITCHES.items()
        }
        self._output = combo_box("Output shown", {}, lambda index: workspace.set_view(output=index))
        turn = name_widget(
            PlayButton(workspace, lambda: camera_sweep(workspace.scene)), "Play Azimuth", "Play or stop"
        )
        turn.moved.connect(self._turn)
        self._turning = QWidget()
        hbox((label("Turn the 3-D plot"), 1), turn, parent=self._turning)
        shown = label("Show", "heading"), hbox(*self._switches.values()), RegionControls(workspace)
        stack(self, *shown, self._output, self._turning, SliceControls(workspace))
        workspace.changed.connect(self._follow)

    def _switch(self, name: str, on: Any) -> None:
        self._workspace.set_view(**{name: on})

    def _turn(self, azimuth: float) -> None:
        self._workspace.set_view(True, camera=replace(self._workspace.scene.view.camera, azimuth=azimuth))

    def _follow(self) -> None:
        scene = self._workspace.scene
        self._turning.setVisible(len(scene.axes) > 1)
        for name, switch in self._switches.items():
            switch.setChecked(getattr(scene.view, name))
            # Towers may be found in any hand-built network, but in no other construction.
            recipe = scene.model.recipe
            towered = not recipe or recipe.has_towers
            switch.setEnabled(towered if name == "show_towers" else bool(scene.target))
            switch.setVisible(name == "show_target" or not scene.samples)
        if self._output.count() != scene.outputs:
            offer(self._output, {k: f"Output {k + 1}" for k in range(scene.outputs)})
        self._output.setCurrentIndex(scene.view.output)
        self._output.setVisible(scene.outputs > 1)
