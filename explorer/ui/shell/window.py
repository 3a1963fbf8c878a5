"""The main window. It is made with its two plots alone, and `furnishing.py` brings the rest."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QMainWindow

from explorer.document.document import default_document
from explorer.figures.themes import LIGHT, THEMES, Theme
from explorer.ui import style
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.settings import read_bytes_setting
from explorer.ui.shell import focus
from explorer.ui.shell.banner import Banner
from explorer.ui.shell.pictures import write_png
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.widgets.task_bar import TaskBar
from explorer.ui.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.exporting import Exporter
    from explorer.ui.panels.data.tables import Tables
    from explorer.ui.panels.diagram import DiagramPanel
    from explorer.ui.panels.equations import EquationsPanel
    from explorer.ui.panels.error import ErrorPanel
    from explorer.ui.panels.parameters import ParametersPanel
    from explorer.ui.panels.training.menu import Trainer
    from explorer.ui.shell.docks import Docks
    from explorer.ui.shell.files import Files
    from explorer.ui.teaching.talk.talk import Talk
    from explorer.ui.topics.depth.examples import Examples

SIZE = QSize(1480, 900)
FRAME = QSize(4, 32)
"""About what a window's border and title take."""
STATUS_MS = 6000
"""Milliseconds that a message stays in the status bar."""
P = TypeVar("P", bound=Panel)


class MainWindow(QMainWindow):
    docks: "Docks"
    files: "Files"
    parameters: "ParametersPanel"
    diagram: "DiagramPanel"
    error: "ErrorPanel"
    equations: "EquationsPanel"
    talk: "Talk"
    exporter: "Exporter"
    tables: "Tables"
    trainer: "Trainer"
    examples: "Examples"

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        theme = THEMES.get(str(settings.value("theme")), LIGHT)
        style.apply(theme)
        self.workspace = workspace = Workspace(default_document(), theme)
        self.banner = Banner()
        self.plot3d, self.plot2d = Plot3DPanel(workspace), Plot2DPanel(workspace)
        self.panels: list[Panel] = []
        self.add_panel(self.plot3d)
        self.add_panel(self.plot2d)
        self.guided = False
        """Whether a lesson is being read."""
        self._leaving = False

        self.setWindowTitle("nn-explorer")
        self.setDockNestingEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.addToolBar(self.banner)
        self.banner.hide()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(TaskBar(workspace.tasks))
        workspace.tasks.failed.connect(self.banner.show_error)
        self.resize(SIZE.boundedTo(self.screen().availableSize() - FRAME))
        self.restoreGeometry(read_bytes_setting(settings, "geometry"))

    def add_panel(self, panel: Panel) -> None:
        self.panels.append(panel)
        panel.attach_to(self)
        # Qt leaves a closed dock's separator behind, where no other dock takes its room.
        panel.visibilityChanged.connect(lambda: self.update())
        panel.save_wanted.connect(self.save_picture)
        panel.copy_wanted.connect(self.copy_picture)

    def panel(self, kind: type[P]) -> P:
        return next(panel for panel in self.panels if isinstance(panel, kind))

    @property
    def waiting(self) -> bool:
        """Whether a panel is about to ask for a new picture."""
        return any(panel.waiting for panel in self.panels if isinstance(panel, ResultPanel))

    def set_theme(self, theme: Theme) -> None:
        style.apply(theme)
        self.settings.setValue("theme", theme.name)
        self.workspace.set_theme(theme)

    def show_status(self, news: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(news, STATUS_MS)

    def picture(self) -> QImage:
        return self.grab().toImage()

    def copy_picture(self, source: "Panel | MainWindow") -> None:
        QGuiApplication.clipboard().setImage(source.picture())
        self.show_status("Copied the picture")

    def save_picture(self, source: "Panel | MainWindow") -> None:
        picture = source.picture()

        def write(path: Path) -> None:
            self.workspace.tasks.run_file(
                partial(write_png, picture, path), lambda _: self.show_status(f"Saved {path}")
            )

        what = "window" if source is self else source.windowTitle().lower()
        self.files.ask_where("Save picture", "PNG images (*.png)", f"{what.replace(' ', '-')}.png", write)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offer = event.mimeData()
        if (
            any(url.isLocalFile() for url in offer.urls())
            or offer.hasImage()
            or (offer.hasText() and not offer.hasUrls())
        ):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.files.open(Path(paths[0]))
        else:
            self.tables.take(event.mimeData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets a paste only if no box and no canvas has a use for it."""
        if event.matches(QKeySequence.StandardKey.Paste):
            self.tables.paste()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return focus.tab(self, forward)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing()
        if not self._leaving and self.files.at_risk:
            event.ignore()
            self.files.when_safe(self.leave)
        elif not self.workspace.worker.closed:
            self.settings.setValue("geometry", self.saveGeometry())
            self.docks.remember()
            self.settings.sync()
            self.talk.leave()
            self.hide()
            self.files.close()
            self.workspace.close()
            for panel in self.panels:
                panel.shutdown()

    def leave(self) -> None:
        """Closes without asking."""
        self._leaving = True
        self.close()

    def retitle(self) -> None:
        self.setWindowTitle(f"{self.files.name}[*] – nn-explorer")
        self.setWindowModified(self.files.unsaved)
