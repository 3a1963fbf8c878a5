"""The dock of the network's formula."""

from PySide6.QtWidgets import QWidget

from explorer.ui.panels.panel import Panel
from explorer.ui.workspace import Workspace


class EquationsPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Equations", workspace, QWidget())
