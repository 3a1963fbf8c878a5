"""The dock of figures: how good the network is, and how large."""

from textwrap import fill

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from explorer.engine.jobs import Result, error_job
from explorer.figures.ticks import short
from explorer.ui.controls import label
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.workspace import Workspace

_FIGURES = {
    "Worst error": "The greatest difference from the target that a search of the domain finds",
    "RMS error": "The root of the mean squared difference from the target",
    "Hidden neurons": "Neither inputs nor outputs",
    "Parameters": "The weights and biases that exist",
}


class ErrorPanel(ResultPanel):
    patience = 200

    def __init__(self, workspace: Workspace) -> None:
        body = QWidget(autoFillBackground=True)
        body.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        grid = QGridLayout(body)
        grid.setContentsMargins(12, 4, 12, 10)
        grid.setVerticalSpacing(1)
        self.figures: dict[str, QLabel] = {}
        for index, (name, tip) in enumerate(_FIGURES.items()):
            row, column = 3 * (index // 2), index % 2
            figure = self.figures[name] = label("–", "figure")
            figure.setAccessibleName(name)
            figure.setToolTip(tip)
            figure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label(name, "muted"), row, column)
            grid.addWidget(figure, row + 1, column)
            grid.setColumnStretch(column, 1)
        self.place = label(" ", "message")
        self.place.setContentsMargins(0, 0, 0, 6)
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        grid.addWidget(self.place, 2, 0, 1, 2)
        super().__init__("Error", workspace, body, error_job)

    def show_result(self, result: Result) -> None:
        network, error, scene = result.value, result.detail, result.request.scene
        errors = (
            ["≈ " * result.preview + short(value) for value in (error.worst, error.rms)] if error else "––"
        )
        texts = [*errors, f"{network.hidden_units:,}", f"{network.parameter_count:,}"]
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        place = (
            ", ".join(f"{name} = {short(x, 4)}" for name, x in zip(scene.names, error.at, strict=True))
            if error
            else ""
        )
        note = f"○ at {place}" if error and error.final else " "
        if why := result.request.study.fault:
            note = "The error is too large to measure"
        elif why := self.workspace.scene.mismatch:
            note = "The outputs do not match the target's"
        self.place.setText(note)
        self.place.setToolTip(fill(why or place, 80))
