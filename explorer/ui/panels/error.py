"""The Error panel: how far the network is from its target, and how large it is."""

from dataclasses import replace
from math import isfinite
from textwrap import fill
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from explorer.analysis.tally import Error
from explorer.engine.jobs import Result
from explorer.engine.plots import error_job, proof_job
from explorer.figures.ticks import round_up, short
from explorer.targets.data import notation_of
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import scroll_area
from explorer.ui.workspace import Workspace

if TYPE_CHECKING:
    from explorer.analysis.proof import Proof

_OF_FUNCTIONS = {
    "Worst error": "The greatest difference from the target that a search of the domain finds",
    "RMS error": "The root of the mean squared difference from the target, to within 2% or as shown",
}
_OF_ROWS = {
    "Worst error": "The greatest difference from the target in any row",
    "RMS error": "The root of the mean squared difference from the target, over the rows",
}
_FIGURES = _OF_FUNCTIONS | {
    "Hidden neurons": "Neither inputs nor outputs",
    "Parameters": "The weights and biases that exist, + the values in any tabulated and spline activations",
}


def _right(right: int, rows: int) -> str:
    """How many rows are right, as text. A percentage is rounded down, so that 100% means all."""
    return f"{right} of {rows}" if rows < 1000 else f"{1000 * right // rows / 10:g}%"


def _verdict(proof: "Proof | None", error: Error) -> str:
    if not proof:
        return "Sampled, not yet proven"
    if not isfinite(proof.bound):
        return f"Not proven: this is only the worst error found. {proof.why}"
    if not proof.bound:
        return "Proven: exact everywhere"
    if error.is_rounding(proof.bound):
        return "Proven: exact everywhere, but for rounding"
    bound = short(round_up(proof.bound))
    if proof.tight:
        return f"Proven: ≤ {bound} everywhere"
    return f"Proven: the worst error is between {short(proof.seen)} and {bound}. {proof.why}"


def _uncertainty(error: Error | None) -> str:
    """The RMS error's uncertainty as text: for three inputs or more, and wherever else it is over 2%."""
    if not error or not error.rms_uncertainty > (0.02 * error.rms if len(error.at) <= 2 else 0):
        return ""
    return f" ± {short(round_up(100 * error.rms_uncertainty / error.rms), 2)}%"


class ErrorPanel(ResultPanel):
    id, title, role, fixed_height = "error", "Error", "summary", 176

    throttle_ms = 200

    def __init__(self, workspace: Workspace) -> None:
        self._content = QWidget(autoFillBackground=True)
        grid = QGridLayout(self._content)
        grid.setContentsMargins(12, 4, 12, 4)
        grid.setVerticalSpacing(1)
        self.figures: dict[str, QLabel] = {}
        self._names: list[QLabel] = []
        for index, (name, tip) in enumerate(_FIGURES.items()):
            row, column = 4 * (index // 2), index % 2
            figure = self.figures[name] = label("–", "figure")
            figure.setAccessibleName(name)
            figure.setToolTip(tip)
            figure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._names.append(label(name, "muted"))
            grid.addWidget(self._names[-1], row, column)
            grid.addWidget(figure, row + 1, column)
            grid.setColumnStretch(column, 1)
        self.place = label(" ", "message")
        self.place.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        grid.addWidget(self.place, 2, 0, 1, 2)
        self.verdict = label(wrap=True)
        self.verdict.setAccessibleName("Proof")
        self.verdict.setToolTip("Samples can miss a narrow spike. A proof covers every point of the domain.")
        self.verdict.hide()
        grid.addWidget(self.verdict, 3, 0, 1, 2)
        for heading in self._names[2:]:
            heading.setContentsMargins(0, 6, 0, 0)
        grid.setRowStretch(grid.rowCount(), 1)
        # A long verdict on the proof needs more height than the dock has.
        body = scroll_area(self._content)
        body.setMinimumSize(0, 0)
        super().__init__(workspace, body, error_job)

    def picture(self) -> QImage:
        return self._content.grab().toImage()

    def refresh(self) -> None:
        # The error search keeps the proof's place, in case the scene is still the same.
        self.workspace.worker.cancel(self._proven)
        super().refresh()

    def _proven(self, result: Result) -> None:
        if (
            self.result
            and self.result.request.error_search is result.request.error_search is self.workspace.error_search
        ):
            moved = self.result.detail is not result.detail
            self._receive(replace(result, request=self.result.request))  # The view may have changed since.
            if moved:
                self.workspace.outdated.emit()

    def _show_proof(self, result: Result) -> None:
        request, error_search = result.request, result.request.error_search
        applies = bool(request.scene.function and result.detail)
        self.verdict.setVisible(applies)
        # A proof that moved the worst point is shown only with that point.
        proof = error_search.proof if result.detail is error_search.error else None
        self.verdict.setText(_verdict(proof, result.detail) if applies else "")
        at_rest = error_search is self.workspace.error_search and not self.workspace.live
        if applies and at_rest and self.isVisible() and not result.preview and not proof:
            self.workspace.worker.submit_background(self._proven, proof_job(request))

    def show_result(self, result: Result) -> None:
        network, error, scene = result.value, result.detail, result.request.scene
        about = "≈ " if result.preview else ""
        errors = [about + short(error.worst), about + short(error.rms)] if error else ["–", "–"]
        if rounding := error and error.is_rounding(error.worst):
            errors = ["≈ 0", "≈ 0"]
        texts = [*errors, f"{network.hidden_units:,}", f"{network.parameter_count:,}"]
        if values := network.curve_values:
            texts[-1] += f" + {values:,}"
        meanings = [*(_OF_ROWS if scene.samples else _OF_FUNCTIONS).items()]
        score = result.request.error_search.score
        wrong = score.wrong if score and error else None
        if scene.samples and scene.samples.classes:
            meanings[0] = "Rows right", "Those put in their own class: by an output above ½, or the largest"
            texts[0] = "–" if wrong is None else _right(len(wrong) - int(wrong.sum()), len(wrong))
            # Outputs far past 0 and 1 are confident, not wrong, so their distance would mislead.
            meanings[1] = "Rows wrong", "Those put in another class than their own"
            texts[1] = "–" if wrong is None else f"{wrong.sum():,}"
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        for heading, figure, (name, tip) in zip(self._names, self.figures.values(), meanings, strict=False):
            heading.setText(name)
            figure.setAccessibleName(name)
            figure.setToolTip(tip)
        if not rounding and (doubt := _uncertainty(error)):
            self._names[1].setText(f"RMS error{doubt}")
        place = (
            ", ".join(
                f"{name} = {notation_of(scene.target, k).write(x) or short(x, 6 if abs(x) >= 1000 else 4)}"
                for k, (name, x) in enumerate(zip(scene.names, error.at, strict=True))
            )
            if error
            else ""
        )
        note = f"○ at {place}" if error and error.final and error.worst else " "
        if rounding and wrong is None:
            note = " "
        elif wrong is not None:
            place = f"{wrong.sum():,} of {len(wrong):,} rows wrong"
            note = f"○ {place}" if wrong.any() else " "
        elif error and scene.samples:
            note = f"Worst at {place}"
        if why := result.request.error_search.fault:
            note = "The error is too large to measure"
        elif why := self.workspace.scene.mismatch:
            note = "The outputs do not match the target's"
        self.place.setText(note)
        self.place.setToolTip(fill(why or place, 80))
        self._show_proof(result)
