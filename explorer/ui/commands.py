"""Commands as data. The menus, the shortcuts, their list in Help and the search all come from one table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from explorer.document import locks
from explorer.ui import keys
from explorer.ui.workspace import Workspace


@dataclass(frozen=True)
class Command:
    text: str
    keys: str
    """Shortcuts, parted by "; "."""
    run: Callable[[], object]
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    control: str = ""
    """What it belongs to, of the things that an exercise can lock."""
    local: str = ""
    """The title of the one panel in which its keys work, if boxes and tables are to keep theirs."""

    def is_enabled(self, workspace: Workspace) -> bool:
        return self.control not in locks.barred_controls(workspace.document) and self.enabled()


@dataclass(frozen=True)
class Submenu:
    text: str
    entries: "Sequence[Entry] | Callable[[], Iterable[Entry]]"
    """A function lists them afresh each time that the menu opens. Such entries have no keys."""

    def listed(self) -> "Iterable[Entry]":
        return self.entries() if callable(self.entries) else self.entries


Entry: TypeAlias = Command | Submenu | None
"""None is a separator."""


def iter_commands(entries: Iterable[Entry], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Command]]:
    """Each command, with its place in the menus, such as "File ▸ Save"."""
    for entry in filter(None, entries):
        place = (*path, "&".join(part.replace("&", "") for part in entry.text.split("&&")))
        if isinstance(entry, Command):
            yield " ▸ ".join(place), entry
        else:
            yield from iter_commands(entry.listed(), place)


def popup(parent: QWidget, workspace: Workspace, entries: Iterable[Entry], at: QPoint) -> None:
    """Opens a menu at a point of the screen. It goes once it is closed."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    Actions(menu, workspace, follow=False).fill(menu, entries, lasting=False)
    menu.popup(at)


class Actions:
    """Makes Qt's actions and menus from commands, and keeps them up to date with the document."""

    def __init__(self, parent: QWidget, workspace: Workspace, follow: bool = True) -> None:
        self._parent, self._workspace = parent, workspace
        self.lasting: dict[QAction, Command] = {}
        if follow:
            workspace.changed.connect(self.update)

    def add(self, command: Command, bind: bool = False) -> QAction:
        """An action that lasts as long as the parent. With `bind`, even a local command's keys work."""
        action = self._action(command, self._parent, bind)
        self.lasting[action] = command
        return action

    def fill(self, menu: QMenu, entries: Iterable[Entry], lasting: bool = True) -> None:
        for entry in entries:
            match entry:
                case Command():
                    menu.addAction(self.add(entry) if lasting else self._action(entry, menu))
                case Submenu() if callable(entry.entries):
                    inner = menu.addMenu(entry.text)
                    inner.aboutToShow.connect(partial(self._refill, inner, entry))
                case Submenu():
                    self.fill(menu.addMenu(entry.text), entry.listed(), lasting)
                case None:
                    menu.addSeparator()

    def _refill(self, menu: QMenu, submenu: Submenu) -> None:
        menu.clear()
        self.fill(menu, submenu.listed(), lasting=False)

    def update(self) -> None:
        if not self._workspace.mid_gesture:
            for action, command in self.lasting.items():
                self._update(action, command)

    def _action(self, command: Command, parent: QWidget, bind: bool = False) -> QAction:
        action = QAction(command.text, parent, checkable=command.checked is not None)
        if command.local and command.keys and not bind:
            # A Mac's menu bar would bind what follows a tab, for every panel.
            name = keys.shortcut_names(command.keys)[0]
            action.setText(f"{command.text}  ({name})" if keys.MAC else f"{command.text}\t{name}")
        else:
            action.setShortcuts(keys.shortcuts(command.keys))
        if bind:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: command.run())
        self._update(action, command)
        return action

    def _update(self, action: QAction, command: Command) -> None:
        document = self._workspace.document
        action.setEnabled(command.is_enabled(self._workspace))
        if command.checked:
            action.setChecked(command.checked())
        if command.control:
            locked = command.control in locks.barred_controls(document)
            action.setVisible(command.control not in locks.hidden_controls(document))
            action.setStatusTip(locks.lock_message(command.control) if locked else "")
