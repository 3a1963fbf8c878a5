"""The main window: it holds the docks, and remembers how they were left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow

from explorer.document.document import opening
from explorer.figures.themes import LIGHT, THEMES, Theme
from explorer.ui import focus, layouts, style
from explorer.ui.banner import Banner
from explorer.ui.choosing import LOGICAL, PASSING, SPREAD, Chooser
from explorer.ui.chores import Chores
from explorer.ui.controls import finish_typing
from explorer.ui.data.tables import Tables
from explorer.ui.depth import Examples
from explorer.ui.exporting import Exporter
from explorer.ui.files import Files
from explorer.ui.menus import add_menus
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import FlatPanel, SolidPanel
from explorer.ui.pictures import write_png
from explorer.ui.spread import Spread, lay_out, restore_docks, snapshot
from explorer.ui.talk.talk import Talk
from explorer.ui.training.menu import Trainer
from explorer.ui.workspace import Workspace

SIZE = QSize(1480, 900)
FRAME = QSize(4, 32)
"""About what a window's border and title take."""
LAYOUT = 4
"""A remembered layout with another number is ignored."""
BESIDE_3D = 60
"""Milliseconds between heat maps during a drag, while the 3-D plot is on show too."""
BESIDE_EDITOR = 120
"""Milliseconds between surfaces while a weight of a large network is dragged in the editor."""
LARGE = 500
"""Parameters."""
NEWS = 6000
"""Milliseconds that a message stays in the status bar."""
P = TypeVar("P", bound=Panel)


@contextmanager
def _unstyled() -> Iterator[None]:
    """Under a style sheet, Qt goes through all of a widget's children each time that it gets a parent."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = application.styleSheet()
    application.setStyleSheet("")
    yield
    application.setStyleSheet(sheet)


class Window(QMainWindow):
    wished = Signal(tuple)
    """The views of a layout that was asked for while a lesson held the window."""

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self.settings = settings
        theme = THEMES.get(str(settings.value("theme")), LIGHT)
        style.apply(theme)
        self.workspace = workspace = Workspace(opening(), theme)
        self.chores = Chores()
        self.files = Files(self, workspace, self.chores, settings)
        self.banner = Banner()
        with _unstyled():
            self.panels = [kind(workspace) for kind in layouts.KINDS]
            for panel in self.panels:
                panel.adopt(self)
        self.parameters, self.diagram = self.panel(ParametersPanel), self.panel(DiagramPanel)
        self.flat, self.solid = self.panel(FlatPanel), self.panel(SolidPanel)
        self.error, self.equations = self.panel(ErrorPanel), self.panel(EquationsPanel)
        self.talk, self.exporter = Talk(self), Exporter(self)
        self.tables = Tables(self)
        self.trainer = Trainer(self)
        self.examples = Examples(self)
        self.guided = False
        """Whether a lesson is being read."""
        self._spread: Spread | None = None
        self._leaving = False
        self.arranged: layouts.Layout = "explore"
        """The name of the present layout."""

        self.setAcceptDrops(True)
        self.setDockNestingEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.addToolBar(self.banner)
        self.statusBar().setSizeGripEnabled(False)
        add_menus(self)
        focus.Rings(self)
        for panel in self.panels:
            # Qt leaves a closed dock's separator behind, where no other dock takes its room.
            panel.visibilityChanged.connect(lambda: self.update())
            panel.save_wanted.connect(self.save_picture)
            panel.copy_wanted.connect(self.copy_picture)
        self.solid.visibilityChanged.connect(self._pace)
        workspace.changed.connect(self._pace)
        self.chores.failed.connect(self.banner.complain)
        self.files.changed.connect(self._retitle)
        self._chooser = Chooser(self)
        self.parameters.target.brush_wanted.connect(self.flat.take_brush)
        self.parameters.target.table_wanted.connect(self.files.open_table)
        self.files.table_chosen.connect(self.tables.open)
        self.files.done.connect(self.tell)
        self.files.noticed.connect(self.banner.inform)

        self.resize(SIZE.boundedTo(self.screen().availableSize() - FRAME))
        self.restoreGeometry(self._remembered("geometry"))
        self.arrange()
        restore_docks(self, self._remembered("layout"), LAYOUT)
        # After that, since the state includes the corners. The controls stand beside a lesson's text.
        self.setCorner(Qt.Corner.TopLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        self.banner.hide()
        workspace.open(workspace.document)

    def panel(self, kind: type[P]) -> P:
        return next(panel for panel in self.panels if isinstance(panel, kind))

    def arrange(self, layout: layouts.Layout = "explore") -> None:
        if self.held:
            self.wished.emit(layouts.views_in(layout))
            return
        self.arranged = layout
        size = self.size()
        layouts.arrange(self, self.panels, layout)
        if self.guided:
            self._keep_within(size)
        self.diagram.tools.setVisible(layout not in ("table", *layouts.TOPICAL))
        self.talk.offer()
        self.diagram.view.fit()

    @property
    def held(self) -> bool:
        """Whether a lesson's step has the layout, so that topics may not change it."""
        return self.guided and self.arranged == SPREAD

    def insist(self, arrange: Callable[[], object]) -> None:
        """For a layout that the user chooses, which goes before a lesson's."""
        if self.held:
            self.arranged = "explore"
        arrange()

    def spread(self, spread: Spread) -> None:
        """Shows these docks alone. If they are those on show, they keep the sizes that they have."""
        shown = {panel for panel in self.panels if panel.wanted and not panel.pinned} - {self.talk.dock}
        if (SPREAD, spread, {*spread.docks}) != (self.arranged, self._spread, shown):
            self.arranged, self._spread = SPREAD, spread
            lay_out(self, spread)
        for panel in reversed(spread.docks):
            panel.raise_()
        # At once, so that the figures are asked for in their new sizes, and only once.
        self._fit_docks()
        self.diagram.view.fit()

    def snapshot(self) -> Callable[[], None]:
        """Returns what brings back the present layout."""
        names, restore = (self.arranged, self._spread), snapshot(self)

        def back() -> None:
            self.arranged, self._spread = names
            restore()

        return back

    def arrange_for_scene(self) -> None:
        self.arrange(self._chooser.layout)

    def arrange_for_target(self) -> None:
        self.arrange(layouts.lesson(self.workspace.scene))

    @property
    def waiting(self) -> bool:
        """Whether a panel is about to ask for a new picture."""
        return any(panel.waiting for panel in self.panels if isinstance(panel, ResultPanel))

    def set_theme(self, theme: Theme) -> None:
        style.apply(theme)
        self.settings.setValue("theme", theme.name)
        self.workspace.set_theme(theme)

    def tell(self, news: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(news, NEWS)

    def picture(self) -> QImage:
        return self.grab().toImage()

    def copy_picture(self, source: "Panel | Window") -> None:
        QGuiApplication.clipboard().setImage(source.picture())
        self.tell("Copied the picture")

    def save_picture(self, source: "Panel | Window") -> None:
        picture = source.picture()

        def write(path: Path) -> None:
            self.chores.run(partial(write_png, picture, path), lambda _: self.tell(f"Saved {path}"))

        what = "window" if source is self else source.windowTitle().lower()
        self.files.ask_where("Save picture", "PNG images (*.png)", f"{what.replace(' ', '-')}.png", write)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offer = event.mimeData()
        if any(url.isLocalFile() for url in offer.urls()) or (offer.hasText() and not offer.hasUrls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.files.open(Path(paths[0]))
        else:
            self.tables.paste(event.mimeData().text())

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
        if self.files.unsaved and not self._leaving:
            event.ignore()
            self.files.when_safe(self.leave)
        elif not self.workspace.worker.closed:
            for panel in self.panels:
                if isinstance(panel, ResultPanel):
                    panel.wake()
            self.settings.setValue("geometry", self.saveGeometry())
            # Those layouts come with their documents, and the next start has towers.
            if not (self.arranged in (*LOGICAL, *PASSING) or self.guided):
                self.settings.setValue("layout", self.saveState(LAYOUT))
            self.settings.sync()
            self.talk.leave()
            self.hide()
            self.files.close()
            self.workspace.worker.close()
            for panel in self.panels:
                panel.shutdown()
            self.chores.close()

    def leave(self) -> None:
        """Closes without asking."""
        self._leaving = True
        self.close()

    def _keep_within(self, size: QSize) -> None:
        """Below a lesson's text there is less room, so the panels that need most of it give way."""
        shown = [panel for panel in self.panels if isinstance(panel, ResultPanel) and panel.wanted]
        for panel in sorted(shown, key=lambda panel: (panel.applies(), -panel.minimumSizeHint().height())):
            self._fit_docks()
            if self.minimumSizeHint().height() > size.height():
                panel.want(False)
        self.resize(size)

    def _fit_docks(self) -> None:
        layout = self.layout()
        assert layout
        layout.activate()

    def _remembered(self, key: str) -> QByteArray:
        value = self.settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def _pace(self) -> None:
        """All panels share one worker. The one under the hand comes first, and then the 3-D plot."""
        network = self.workspace.scene.model.network
        costly = bool(self.diagram.view.gesture and network and network.parameter_count > LARGE)
        self.solid.patience = BESIDE_EDITOR * costly
        self.flat.patience = (2 * BESIDE_EDITOR if costly else BESIDE_3D) * self.solid.isVisible()

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.files.name}[*] – nn-explorer")
        self.setWindowModified(self.files.unsaved)
