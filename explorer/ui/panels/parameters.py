"""The dock of controls."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.document import locks
from explorer.document.points import data_of
from explorer.ui.editor.inspector.inspector import Inspector
from explorer.ui.panels.panel import Panel
from explorer.ui.panels.recipe import BackToTowers, RecipeControls
from explorer.ui.panels.target import TargetControls
from explorer.ui.panels.view import ViewControls
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import scroll_area
from explorer.ui.workspace import Workspace


class ParametersPanel(Panel):
    id, title, role = "parameters", "Parameters", "controls"

    def __init__(self, workspace: Workspace) -> None:
        content = QWidget()
        column = self._column = QVBoxLayout(content)
        # It is filled last, since Qt styles all the controls again each time that they get a new ancestor.
        self._scroller = scroll_area(content)
        super().__init__(workspace, self._scroller)
        self.target, self.recipe = TargetControls(workspace), RecipeControls(workspace)
        self.inspector = Inspector(workspace)
        column.setContentsMargins(12, 8, 12, 12)
        column.setSpacing(18)
        back, view = BackToTowers(workspace), ViewControls(workspace)
        for section in (self.target, self.recipe, back, view, self.inspector):
            column.addWidget(section)
        column.addStretch()
        Lock(workspace, self.target, "target")
        Lock(workspace, self.recipe, "constructions")
        for choice in (self.recipe.chooser, back):
            Lock(workspace, choice, "constructions", "structure", "activations")
        self.inspector.turned.connect(self._place_inspector)
        workspace.opened.connect(lambda: self._scroller.verticalScrollBar().setValue(0))

    def _place_inspector(self, first: bool) -> None:
        """It leads, unless the recipe is all there is to adjust, or data are to be tried on networks."""
        column, scene = self._column, self.workspace.scene
        tried = data_of(scene) and "target" not in locks.barred_controls(self.workspace.document)
        first &= bool(scene.view.selected or scene.view.selected_links or not tried)
        column.removeWidget(self.inspector)
        column.insertWidget(0 if first else column.count() - 1, self.inspector)
        if first:
            self._scroller.verticalScrollBar().setValue(0)
