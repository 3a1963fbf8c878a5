"""Controls for the settings of training, made from their declaration."""

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from explorer.learning.settings import Settings
from explorer.targets.data import Data
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.parameter_form import ParameterForm, Switch
from explorer.ui.widgets.rows import stack
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

USUAL = ("method", "epochs", "held_out", "overfit")
"""The others are folded away."""


class SettingsControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls = ParameterForm(workspace, Settings, self._change)
        more, toggle = QWidget(), name_widget(ToolButton(), "More settings")
        toggle.setText("More settings")
        toggle.setCheckable(True)
        toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toggle.setArrowType(Qt.ArrowType.RightArrow)
        toggle.toggled.connect(more.setVisible)
        toggle.toggled.connect(
            lambda down: toggle.setArrowType(Qt.ArrowType.DownArrow if down else Qt.ArrowType.RightArrow)
        )
        tip = "Gather speed over the first seconds, so that a short run can be watched. The run is the same."
        self._slow = Switch("Start slowly", tip, lambda on: workspace.set_view(slow_start=on))
        stack(
            more, *(each for name, each in self.controls.items() if name not in USUAL), self._slow, spacing=8
        )
        stack(self, *(each for name, each in self.controls.items() if name in USUAL), toggle, more, spacing=8)
        more.hide()
        WhileShown(workspace, self, self._follow)

    def _change(self, name: str, value: object, live: bool = False) -> None:
        scene = self._workspace.scene
        settings = replace(scene.training.settings, **{name: value})
        self._workspace.edit(scene.with_training(settings=settings), self, live)

    def _follow(self) -> None:
        scene = self._workspace.scene
        self.controls["overfit"].setVisible(isinstance(scene.target, Data))
        self._slow.setChecked(scene.view.slow_start)
        self.controls.show_values(scene.training.settings)
