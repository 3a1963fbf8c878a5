"""What the dialogs that edit one step have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from explorer.document import steps
from explorer.document.document import Step
from explorer.ui.widgets.controls import Message
from explorer.ui.workspace import Workspace


class StepForm(QDialog):
    """It leaves the window in use, and every choice goes straight into the document."""

    def __init__(self, parent: QWidget, workspace: Workspace, index: int, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{title} {index + 1}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._index = workspace, index
        self.message, self._close = Message(), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._close.rejected.connect(self.close)

    def show(self) -> None:
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)  # Or Enter in a box would press one.
        super().show()

    @property
    def _steps(self) -> steps.Steps:
        return self._workspace.document.steps

    @property
    def _step(self) -> Step:
        return self._steps[self._index]

    def _change(self, typed_in: object = None, **changes: object) -> None:
        self._workspace.set_steps(steps.change_step(self._steps, self._index, **changes), typed_in)
