"""A command, as menus and buttons take it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from explorer.ui.workspace import Workspace


@dataclass(frozen=True)
class Command:
    text: str
    keys: str
    """Shortcuts, parted by "; "."""
    run: Callable[[], object]
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None


Entry = Command | QAction | QMenu | None
"""None is a separator."""


def action_for(command: Command, parent: QWidget, workspace: Workspace) -> QAction:
    action = QAction(command.text, parent, checkable=command.checked is not None)
    action.setShortcuts(QKeySequence.listFromString(command.keys))
    action.triggered.connect(lambda: command.run())
    if enabled := command.enabled:
        workspace.changed.connect(lambda: action.setEnabled(enabled()))
    if checked := command.checked:
        workspace.changed.connect(lambda: action.setChecked(checked()))
    return action
