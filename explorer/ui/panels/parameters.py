"""The dock of controls."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from explorer.ui.panels.panel import Panel
from explorer.ui.panels.recipe import RecipeControls
from explorer.ui.panels.target import TargetControls
from explorer.ui.panels.view import ViewControls
from explorer.ui.workspace import Workspace


class ParametersPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        self.target, self.recipe = TargetControls(workspace), RecipeControls(workspace)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 12)
        column.setSpacing(18)
        for section in (self.target, self.recipe, ViewControls(workspace)):
            column.addWidget(section)
        column.addStretch()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setMinimumSize(QSize(276, 120))
        scroller.setAutoFillBackground(True)
        scroller.setWidget(content)
        super().__init__("Parameters", workspace, scroller)
