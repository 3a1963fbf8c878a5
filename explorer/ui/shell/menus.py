"""The window's commands, as one table."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from explorer.document.building import lifted_rings
from explorer.document.document import blank_document, default_document
from explorer.document.logic import has_two_classes, new_table
from explorer.figures.themes import DARK, LIGHT
from explorer.ui.panels.regions import RegionControls
from explorer.ui.shell.commands import Command, Entry, action_for
from explorer.ui.shell.focus import next_dock
from explorer.ui.shell.layouts import TOPICS

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


def _table(window: "MainWindow") -> dict[str, list[Entry]]:
    workspace, files, editor = window.workspace, window.files, window.diagram.commands
    menus: dict[str, list[Entry]] = {
        "&File": [
            Command("&New empty network", "Ctrl+N", lambda: files.new(blank_document())),
            Command("New &towers", "Ctrl+Shift+N", lambda: files.new(default_document())),
            Command("New truth ta&ble", "Ctrl+B", lambda: files.new(new_table())),
            Command("New rin&gs with lifted inputs", "", lambda: files.new(lifted_rings())),
            Command("&Open…", "Ctrl+O", files.open),
            _recent(window),
            Command("Open a table of &data…", "Ctrl+Shift+O", files.open_table),
            Command("Paste a tab&le", "Ctrl+Shift+V", window.tables.paste),
            Command("Recover &unsaved work", "", files.recover),
            None,
            Command("&Save", "Ctrl+S", files.save),
            Command("Save &as…", "Ctrl+Shift+S", files.save_as),
            None,
            *window.exporter.commands,
            None,
            _pictures(window, "Save &picture of", window.save_picture),
            _pictures(window, "&Copy picture of", window.copy_picture),
            None,
            Command("&Quit", "Ctrl+Q", window.close),
        ],
        "&Edit": [
            Command("&Undo", "Ctrl+Z", workspace.undo, lambda: workspace.history.can_undo),
            Command("&Redo", "Ctrl+Shift+Z; Ctrl+Y", workspace.redo, lambda: workspace.history.can_redo),
            *(entry for section in editor.editing for entry in (None, *section)),
        ],
        "&View": [
            Command("&Explore layout", "Ctrl+1", partial(window.docks.insist, window.docks.arrange)),
            Command(
                "&Build layout", "Ctrl+2", partial(window.docks.insist, lambda: window.docks.arrange("build"))
            ),
            Command(
                "&Logic layout",
                "Ctrl+3",
                partial(window.docks.insist, window.docks.arrange_for_target),
                lambda: has_two_classes(workspace.scene),
            ),
            Command("T&rain layout", "Ctrl+4", partial(window.docks.insist, window.trainer.arrange)),
            Command("Dept&h layout", "Ctrl+5", partial(_show_regions, window)),
            None,
            _panels(window),
            Command("&Next panel", "F8; Ctrl+Tab", partial(next_dock, window, 1)),
            Command("Pre&vious panel", "Shift+F8; Ctrl+Shift+Tab", partial(next_dock, window, -1)),
            None,
            *editor.viewing,
            None,
            Command(
                "&Dark theme",
                "Ctrl+T",
                lambda: window.set_theme(LIGHT if workspace.theme is DARK else DARK),
                checked=lambda: workspace.theme is DARK,
            ),
        ],
        "T&rain": window.trainer.commands,
        "&Depth": [
            *window.examples.commands,
            Command(
                "Depth against &width: compare shapes", "", window.trainer.compare_shapes, control="search"
            ),
        ],
    }
    for topic in TOPICS:
        joined = menus.setdefault(topic.menu, [])
        joined += [None] * bool(joined) + topic.commands(window)
    return menus | {"&Talk": window.talk.commands}


def _panels(window: "MainWindow") -> QMenu:
    """Those that do not apply to the scene are left out."""
    menu = QMenu("&Panels", window)
    actions = {panel: panel.toggleViewAction() for panel in window.panels if not panel.pinned}

    def fill() -> None:
        for action in menu.actions():  # PySide's `clear` would take these actions for deleted.
            menu.removeAction(action)
        menu.addActions(
            [action for panel, action in actions.items() if action.isEnabled() and panel.applies()]
        )

    menu.addActions(list(actions.values()))
    menu.aboutToShow.connect(fill)
    return menu


def _show_regions(window: "MainWindow") -> None:
    window.docks.insist(lambda: window.docks.arrange("depth"))
    shown, controls = window.workspace.scene.view.regions, window.parameters.findChild(RegionControls)
    assert controls
    controls.choose("slope" if shown == "off" else shown)


def add_menus(window: "MainWindow") -> None:
    for title, entries in _table(window).items():
        menu = window.menuBar().addMenu(title)
        for entry in entries:
            match entry:
                case Command():
                    menu.addAction(_action(window, entry))
                case QAction():
                    menu.addAction(entry)
                case QMenu():
                    menu.addMenu(entry)
                case None:
                    menu.addSeparator()


def _action(window: "MainWindow", command: Command) -> QAction:
    action = action_for(command, window, window.workspace)
    # Floating panels are windows of their own, and the keys must work there too.
    for panel in window.panels:
        panel.addAction(action)
    action.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
    return action


def _recent(window: "MainWindow") -> QMenu:
    menu = QMenu("Open &recent", window)

    def fill() -> None:
        menu.clear()
        for path in window.files.recent:
            menu.addAction(
                f"{path.name}  ·  {path.parent}".replace("&", "&&"), partial(window.files.open, path)
            )
        if menu.isEmpty():
            menu.addAction("No files yet").setEnabled(False)

    menu.aboutToShow.connect(fill)
    return menu


def _pictures(window: "MainWindow", title: str, act: Callable[..., object]) -> QMenu:
    menu = QMenu(title, window)

    def fill() -> None:
        menu.clear()
        for panel in window.panels:
            if panel.isVisible():
                menu.addAction(panel.windowTitle(), partial(act, panel))
        menu.addAction("The whole window", partial(act, window))

    menu.aboutToShow.connect(fill)
    return menu
