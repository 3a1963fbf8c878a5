"""The network as code in the window: the dock, and the command that brings it into sight."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from explorer.export.formats import export
from explorer.export.request import ExportRequest
from explorer.ui.panels.code.dock import CodePanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.topic import Topic

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

WIDTH = 660
"""Pixels, for the 80 columns of code."""


def _commands(window: "MainWindow") -> list[Entry]:
    window.panel(CodePanel).files_wanted.connect(partial(_save, window))
    return [Command("Network as &code", "Ctrl+Shift+K", partial(_reveal, window))]


def _reveal(window: "MainWindow") -> None:
    """It takes the column of the largest dock, and those that stood there become its tabs.

    The controls and the diagram stay in sight, since edits are made there.
    """
    code = window.panel(CodePanel)
    if not (code.isFloating() and code.isVisible()):
        code.host = None
        code.setFloating(False)
        # A dock behind another's tab is visible, but lies outside the window.
        docks = [
            panel
            for panel in window.panels
            if panel.isVisible()
            and not panel.isFloating()
            and window.rect().intersects(panel.geometry())
            and window.dockWidgetArea(panel) == Qt.DockWidgetArea.RightDockWidgetArea
            and panel is not window.diagram
        ]
        host = max(docks, key=lambda panel: panel.width() * panel.height(), default=code)
        if not docks:
            window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, code)
        width = max(host.width(), WIDTH)
        column = [panel for panel in docks if panel.x() == host.x() and panel is not host]
        for panel in *(tab for each in column for tab in (each, *window.tabifiedDockWidgets(each))), code:
            if panel is not host and panel is not window.diagram:
                window.tabifyDockWidget(host, panel)
        code.set_wanted(True)
        code.raise_()
        window.resizeDocks([code], [width], Qt.Orientation.Horizontal)
        window.resizeDocks([code], [2 * window.height() // 3], Qt.Orientation.Vertical)
    code.raise_()
    code.listing.setFocus()


def _save(window: "MainWindow") -> None:
    document = window.workspace.document

    def tell(paths: list[Path]) -> None:
        window.show_status(f"Saved {' and '.join(map(str, paths))}")

    def start(path: Path) -> None:
        work = export(document, path, ExportRequest(dialect=document.scene.view.dialect))
        window.workspace.tasks.run(f"Saving {path.name}", work, tell, key="export")

    window.files.ask_where("Save the code", "Python source (*.py)", "net.py", start)


TOPIC = Topic("&View", _commands, (CodePanel,))
