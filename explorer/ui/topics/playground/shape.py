"""The panel above the playground's diagram: layers, neurons, the activation and lifted inputs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from explorer.document.building import lifts_of
from explorer.document.scene import Scene
from explorer.network.activation_specs import SPECS
from explorer.network.activations import JOINT, NAMES
from explorer.topics.playground import edits
from explorer.ui.topics.playground.panel import EditingPanel
from explorer.ui.widgets.buttons import name_widget, option
from explorer.ui.widgets.choices import ButtonChoice, combo_box
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

USUAL = {"relu": "ReLU", "tanh": "Tanh", "sigmoid": "Sigmoid", "identity": "Linear"}
"""The activations that take one click. The menu beside them has the others."""
LIFTS = {(0, 0): "x²", (1, 1): "y²", (0, 1): "xy"}
ACTIVATION_TIP = "The activation of all hidden neurons. The weights are drawn afresh."


class CountButtons(QWidget):
    """A number between a − and a +."""

    def __init__(self, what: str, where: str, fewer: Callable[[], None], more: Callable[[], None]) -> None:
        """`what` is counted, such as "a neuron", and `where` ends the buttons' names."""
        super().__init__()
        self._fewer = option("−", name := f"Remove {what}{where}", name)
        self._more = option("+", name := f"Add {what}{where}", name)
        for each, act in (self._fewer, fewer), (self._more, more):
            each.setCheckable(False)
            each.setFixedSize(24, 26)
            each.setStyleSheet("padding: 0; font-size: 16px")
            each.clicked.connect(lambda _=False, act=act: act())
        self._count = label(kind="heading")
        self._count.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._count.setMinimumWidth(18)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        hbox(self._fewer, self._count, self._more, parent=self, spacing=0)

    def show_count(self, count: int, least: int, most: int) -> None:
        self._count.setText(str(count))
        self._fewer.setEnabled(count > least)
        self._more.setEnabled(count < most)


class ShapePanel(EditingPanel):
    id, title, role, fixed_height = "shape", "Shape", "summary", 138
    locked_by = ("structure",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, QWidget(autoFillBackground=True))
        apply = self.apply
        self._layers = CountButtons(
            "a layer", "", partial(apply, edits.remove_layer), partial(apply, edits.add_layer)
        )
        self._neurons = [
            CountButtons(
                "a neuron",
                f" in layer {k + 1}",
                partial(apply, edits.remove_neuron, k),
                partial(apply, edits.add_neuron, k),
            )
            for k in range(edits.MOST_LAYERS)
        ]
        self._none = label("None: the inputs feed the output directly.", "muted")
        self._lifts = {
            pair: option(text, f"Input {text}", f"Feed the network {text} too, as a lifted input")
            for pair, text in LIFTS.items()
        }
        for pair, each in self._lifts.items():
            each.setMinimumWidth(36)
            each.clicked.connect(lambda _=False, pair=pair: apply(edits.toggle_lift, pair))
        self._usual = ButtonChoice(USUAL, ACTIVATION_TIP)
        self._usual.chosen.connect(self._choose_activation)
        # A step has no slope to learn by.
        titles = {name: SPECS[name].title or name for name in NAMES if name not in (*USUAL, *JOINT, "step")}
        self._others = combo_box("Other activations", titles, self._choose_activation, ACTIVATION_TIP)
        self._others.setPlaceholderText("Other…")
        self._others.setMaxVisibleItems(len(titles))
        lifts = hbox(label("Extra inputs"), 6, *self._lifts.values(), spacing=4)
        rows = {
            "Hidden layers": hbox(self._layers, None, lifts),
            "Neurons": hbox(*self._neurons, self._none, None, spacing=6),
        }
        self._grid = grid = QGridLayout()
        grid.setVerticalSpacing(6)
        grid.setHorizontalSpacing(8)
        for index, (title, row) in enumerate(rows.items()):
            grid.addWidget(label(title), index, 0)
            grid.addLayout(row, index, 1)
        self._activation = label("Activation")
        grid.addLayout(hbox(self._activation, (self._usual, 1), self._others, spacing=4), len(rows), 0, 1, 2)
        grid.setColumnStretch(1, 1)
        stack(self.body, grid, None, margins=(10, 4, 10, 4), spacing=0)
        # In the header, a message takes no room from the rows.
        name_widget(self.refusal, "Refusal").setWordWrap(False)
        hbox(self.refusal, parent=self.badge)

    def show_scene(self, scene: Scene) -> None:
        network = scene.network
        layers, lifts = edits.hidden_layers(network), lifts_of(network)
        self._layers.show_count(len(layers), 0, edits.MOST_LAYERS)
        self._none.setVisible(not layers)
        for k, buttons in enumerate(self._neurons):
            buttons.setVisible(k < len(layers))
            if k < len(layers):
                buttons.show_count(len(layers[k]), 1, edits.MOST_NEURONS)
        for pair, each in self._lifts.items():
            each.setChecked(pair in lifts)
            each.setEnabled(max(pair) < network.inputs)
        names = {group.activation.name for group in network.groups if group.role == "hidden"}
        shared = names.pop() if len(names) == 1 else ""
        self._usual.show_value(shared)
        self._others.setCurrentIndex(self._others.findData(shared))
        for choice in self._usual, self._others:
            choice.setEnabled(bool(layers))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the row of activations gives up its title, so that their names stay whole."""
        super().resizeEvent(event)
        self._activation.setFixedWidth(title := self._grid.cellRect(0, 0).width() + 4)
        choices = self._usual.sizeHint().width() + self._others.sizeHint().width()
        self._activation.setVisible(title + choices + 28 <= self.width())  # With margins and gaps.

    def _choose_activation(self, name: str) -> None:
        self.apply(edits.choose_activation, name)
