"""A command, as menus and buttons take it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from explorer.document import locks
from explorer.ui.workspace import Workspace


@dataclass(frozen=True)
class Command:
    text: str
    keys: str
    """Shortcuts, parted by "; "."""
    run: Callable[[], object]
    enabled: Callable[[], bool] | None = None
    checked: Callable[[], bool] | None = None
    control: str = ""
    """What it belongs to, of the things that an exercise can lock."""


Entry = Command | QAction | QMenu | None
"""None is a separator."""


def action_for(command: Command, parent: QWidget, workspace: Workspace) -> QAction:
    action = QAction(command.text, parent, checkable=command.checked is not None)
    action.setShortcuts(QKeySequence.listFromString(command.keys))
    action.triggered.connect(lambda: command.run())
    offer(action, workspace, command.control, command.enabled)
    if checked := command.checked:
        workspace.changed.connect(lambda: action.setChecked(checked()))
    return action


def offer(action: QAction, workspace: Workspace, control: str, enabled: Callable[[], bool] | None) -> None:
    """Keeps an action enabled while it applies and no exercise locks it."""

    def follow() -> None:
        if workspace.mid_gesture:
            return
        locked = control in locks.barred_controls(workspace.document)
        action.setEnabled(not locked and (not enabled or enabled()))
        if control:
            action.setVisible(control not in locks.hidden_controls(workspace.document))
            action.setStatusTip(locks.lock_message(control) if locked else "")
            action.setToolTip(action.statusTip())

    if control or enabled:
        workspace.changed.connect(follow)
