"""The dock of the hidden space."""

from functools import partial

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QStackedWidget, QWidget

from explorer.document.scene import Scene
from explorer.engine.jobs import Result
from explorer.figures.layers import LayerChoice
from explorer.figures.marks import Space
from explorer.figures.names import neuron_names
from explorer.ui.panels.figure import share_camera
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.plot2d.view import PlotView
from explorer.ui.plot3d import SpaceView
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import Workspace

MOST_LISTED = 256
"""Of a layer's units. The selected ones are listed as well."""


class HiddenPanel(ResultPanel):
    id = "hidden"

    def __init__(self, workspace: Workspace) -> None:
        self.plot2d = name_widget(PlotView(), "Hidden space in 2-D")
        self.plot3d = name_widget(SpaceView(), "Hidden space in 3-D")
        self._views, self._choices, body = QStackedWidget(), QWidget(), QWidget()
        self._layer = name_widget(QComboBox(), "Layer of the hidden space")
        self._units = [name_widget(QComboBox(), f"Unit on axis {k + 1}") for k in range(3)]
        row = QHBoxLayout(self._choices)
        row.setContentsMargins(8, 4, 8, 4)
        stack(body, self._choices, self._views, spacing=0).setStretch(1, 1)
        for box in (self._layer, *self._units):
            row.addWidget(box, 2 if box is self._layer else 1)
        for view in (self.plot2d, self.plot3d):
            self._views.addWidget(view)
        self._choices.hide()
        super().__init__(workspace, body)
        self.annotate(self.plot2d)
        self.annotate(self.plot3d)
        self._layer.activated.connect(lambda index: workspace.set_view(hidden_layer=index, hidden_units=()))
        for axis, box in enumerate(self._units):
            box.activated.connect(partial(self._choose, axis))
        share_camera(workspace, self.plot3d)

    def show_result(self, result: Result) -> None:
        view = self.plot3d if isinstance(result.value, Space) else self.plot2d
        self._views.setCurrentWidget(view)
        view.show_figure(result.value, result.request.theme)
        self._offer(result.request.scene, result.detail)

    def picture(self) -> QImage:
        return self._views.grab().toImage()

    def hide_controls(self) -> None:
        super().hide_controls()
        self._choices.hide()

    def shutdown(self) -> None:
        self.plot3d.shutdown()

    def _offer(self, scene: Scene, choice: LayerChoice) -> None:
        """Fills the boxes of layers and units, and shows them only where there is a choice."""
        titles = {
            k: (", " if len(ids) <= 3 else " … ").join(
                neuron_names(scene, ids if len(ids) <= 3 else ids[[0, -1]])
            )
            for k, ids in enumerate(choice.layers)
        }
        _fill(self._layer, {k: f"Layer {title}" for k, title in titles.items()}, choice.index)
        selected = np.intersect1d(scene.selected, choice.offered)[:MOST_LISTED]
        ids = np.unique(np.concatenate([choice.offered[:MOST_LISTED], selected, choice.after]))
        names = dict(zip(ids.tolist(), neuron_names(scene, ids), strict=True))
        for box, unit in zip(self._units, choice.after.tolist(), strict=False):
            _fill(box, names, unit)
        for box in self._units:
            box.setVisible(len(ids) > 3)
        self._choices.setVisible(self._editable and (len(ids) > 3 or len(titles) > 1))

    def _choose(self, axis: int, _: int) -> None:
        """Puts the chosen unit on an axis. If it was on another, the two change places."""
        assert self.result
        units, new = self.result.detail.after.tolist(), self._units[axis].currentData()
        swap = {new: units[axis], units[axis]: new}
        self.workspace.set_view(hidden_units=tuple(swap.get(unit, unit) for unit in units))


def _fill(box: QComboBox, items: dict[int, str], current: int) -> None:
    if items != {box.itemData(k): box.itemText(k) for k in range(box.count())}:
        box.clear()
        for key, text in items.items():
            box.addItem(text, key)
    box.setCurrentIndex(box.findData(current))
