"""Controls for what the plots show."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from explorer.engine.sweeps import camera_sweep
from explorer.ui.panels.regions import RegionControls
from explorer.ui.panels.slices import SliceControls
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.play_button import PlayButton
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
        self._switches: dict[str, QCheckBox] = {}
        row = QHBoxLayout()
        for name, (text, tip) in _SWITCHES.items():
            switch = self._switches[name] = name_widget(QCheckBox(text), f"Show {text.lower()}", tip)
            switch.clicked.connect(partial(self._switch, name))
            row.addWidget(switch)
        self._output = name_widget(QComboBox(), "Output shown")
        self._output.activated.connect(lambda index: workspace.set_view(output=index))
        turn = PlayButton(workspace, lambda: camera_sweep(workspace.scene))
        turn.moved.connect(self._turn)
        self._turning = QWidget()
        beside = QHBoxLayout(self._turning)
        beside.setContentsMargins(0, 0, 0, 0)
        beside.addWidget(label("Turn the 3-D plot"), 1)
        beside.addWidget(name_widget(turn, "Play Azimuth", "Play or stop"))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(label("Show", "heading"))
        column.addLayout(row)
        column.addWidget(RegionControls(workspace))
        column.addWidget(self._output)
        column.addWidget(self._turning)
        column.addWidget(SliceControls(workspace))
        workspace.changed.connect(self._follow)

    def _switch(self, name: str, *_: object) -> None:
        self._workspace.set_view(**{name: self._switches[name].isChecked()})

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
            self._output.clear()
            self._output.addItems([f"Output {k + 1}" for k in range(scene.outputs)])
        self._output.setCurrentIndex(scene.view.output)
        self._output.setVisible(scene.outputs > 1)
