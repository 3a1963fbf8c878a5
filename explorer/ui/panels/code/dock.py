"""The dock of the network's code."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from explorer.document.view import DIALECTS
from explorer.engine.jobs import Result
from explorer.engine.network_jobs import source_job
from explorer.ui.panels.code.listing import Listing
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.rows import stack
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace


class CodePanel(ResultPanel):
    id, title, as_built = "code", "Code", True

    files_wanted = Signal()
    throttle_ms = 100

    def __init__(self, workspace: Workspace) -> None:
        self.listing = name_widget(Listing(workspace.theme), "The network's code")
        self.note = name_widget(label(kind="message", wrap=True), "What the copied code needs")
        self.note.setContentsMargins(10, 0, 10, 6)
        self.note.hide()
        self._dialect = name_widget(QComboBox(), "Library of the code")
        self._dialect.addItems(list(DIALECTS.values()))
        self._copy = button("Copy", "", self._copy_code, "Copy the code")
        self._save = button(
            "Save…",
            "With its weights, if they are in a file",
            lambda: self.files_wanted.emit(),
            "Save the code",
        )
        tools = QHBoxLayout()
        tools.setContentsMargins(10, 2, 10, 6)
        tools.setSpacing(6)
        for control in self._dialect, self._copy, self._save:
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            tools.addWidget(control)
        tools.insertStretch(1)
        body = QWidget()
        stack(body, tools, self.note, spacing=0).addWidget(self.listing, 1)
        super().__init__(workspace, body, source_job)
        dialects = list(DIALECTS)
        self._dialect.activated.connect(lambda index: workspace.set_view(dialect=dialects[index]))
        WhileShown(
            workspace,
            self,
            lambda: self._dialect.setCurrentIndex(dialects.index(workspace.scene.view.dialect)),
        )

    def show_result(self, result: Result) -> None:
        text = result.value.text if result.value else ""
        if text != self.listing.toPlainText():
            self.note.hide()
        self.listing.setPlaceholderText(result.detail or "")
        self.listing.show_code(text, result.request.theme)
        self._copy.setEnabled(bool(text))
        self._save.setEnabled(bool(text))

    def _copy_code(self) -> None:
        if code := self.result and self.result.value:
            QGuiApplication.clipboard().setText(code.text)
            self.badge.setText("copied")
            self.note.setText(
                f"Copied, but it needs its weights in {code.needs} beside it. Save… writes both files."
            )
            self.note.setVisible(bool(code.needs))
