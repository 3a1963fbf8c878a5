"""What the playground's two panels have in common."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.document.points import is_playground
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.topics.playground.edits import MOST_PARAMETERS
from explorer.ui.panels.panel import Panel
from explorer.ui.widgets.controls import Message
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace


class EditingPanel(Panel):
    """Makes the playground's edits, and says why one cannot be made."""

    edited = Signal()

    def __init__(self, workspace: Workspace, body: QWidget) -> None:
        super().__init__(workspace, body)
        self.refusal = Message()
        self._refused: object = None
        WhileShown(workspace, body, self.refresh)

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        return is_playground(scene)

    def show_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self._refused is not self.workspace.scene.model:
            self.refusal.say()
        if self.applies(self.workspace.scene):
            self.show_scene(self.workspace.scene)

    def apply(self, edit: Callable[..., Scene], *arguments: Any) -> None:
        scene = self.workspace.validated_scene()
        try:
            if scene.network.parameter_count > MOST_PARAMETERS:
                raise InputError(f"The playground edits networks of up to {MOST_PARAMETERS:,} parameters.")
            self.workspace.edit(edit(scene, *arguments), self)
            self.edited.emit()
        except InputError as error:
            self._refused = scene.model
            self.refusal.say(str(error))
        self.refresh()  # A button that stays down has run ahead of the document.
