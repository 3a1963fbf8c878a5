"""The dock that asks whether one unit can do the target."""

from PySide6.QtWidgets import QWidget

from explorer.document import logic
from explorer.engine.jobs import Result
from explorer.topics.logic.jobs import answer_job
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import fill, scroll_area
from explorer.ui.workspace import Workspace


class AnswerPanel(ResultPanel):
    """Once asked, the answer follows the target until it is put away."""

    id = "proof"

    def __init__(self, workspace: Workspace) -> None:
        self._ask = button("Can one unit do this?", "", lambda: self._set_asked(True))
        self._use = button("Use these weights", "Replace the network with this unit", self._adopt)
        self.verdict = name_widget(label(kind="heading", wrap=True), "Verdict")
        self.reasons = name_widget(label(wrap=True), "Reasons")
        self._hint = label("The answer is exact: weights that work, or a proof that none do.", "muted", True)
        parts = self._ask, self._hint, self.verdict, self.reasons, self._use
        body = scroll_area(fill(QWidget(), *parts, margins=(12, 6, 12, 8), spacing=5))
        super().__init__(workspace, body, answer_job)
        self._forget = self.add_button("eye-off-outline", "Hide the answer", lambda: self._set_asked(False))
        self._asked: object = None
        Lock(workspace, self._ask, "constructions")  # The answer gives the weights.
        Lock(workspace, self._use, "constructions")
        workspace.changed.connect(self._follow)

    def show_result(self, result: Result) -> None:
        scene = self.workspace.scene
        if result.value and result.request.scene.target == scene.target and scene.view.show_witness:
            first, *rest = result.value
            self.verdict.setText(first)
            self.reasons.setText("\n".join(rest))
            self._use.setVisible(bool(result.detail and result.detail.separable))

    def _set_asked(self, asked: bool) -> None:
        # The button is about to go, and would hand the focus to the one that closes the dock.
        self.body.setFocus()
        self.workspace.set_view(show_witness=asked)

    def _adopt(self) -> None:
        if self.result and self.result.detail:
            self.workspace.edit(
                logic.with_logic_network(self.workspace.scene, self.result.detail.network),
                self,
                by="constructions",
            )

    def _follow(self) -> None:
        scene = self.workspace.scene
        asked = scene.view.show_witness
        if self._asked != (scene.target, asked):
            self._asked = (scene.target, asked)
            self.verdict.setText("Working it out…" if asked else "")
            self.reasons.clear()
            self._use.hide()
            self._ask.setVisible(not asked)
            self._hint.setVisible(not asked)
            self._forget.setVisible(asked)
