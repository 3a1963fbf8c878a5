"""The window's frame: the document, its file, the docks and the messages. It knows no topic and no menu."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtWidgets import QLayout, QMainWindow

from explorer.document.document import Document, default_document
from explorer.figures.themes import LIGHT, THEMES, Theme
from explorer.topics.registry import VIEWS
from explorer.ui import style
from explorer.ui.panels.panel import Panel
from explorer.ui.settings import read_bytes_setting
from explorer.ui.shell import focus
from explorer.ui.shell.banner import Banner
from explorer.ui.shell.dock import PanelSpec
from explorer.ui.shell.docks import Docks
from explorer.ui.shell.files import Files
from explorer.ui.shell.layout import GENERAL_LAYOUTS, Catalogue, LayoutRequest
from explorer.ui.shell.topic import WindowTopic
from explorer.ui.widgets.task_bar import TaskBar
from explorer.ui.workspace import Workspace

SIZE, SMALLEST = QSize(1480, 900), QSize(640, 440)
FRAME = QSize(4, 32)
"""About what a window's border and title take."""
STATUS_MS = 6000
"""How long a message stays in the status bar."""
P = TypeVar("P", bound=Panel)


def catalogue_of(panels: Sequence[type[Panel]], topics: Sequence[WindowTopic]) -> Catalogue:
    """Gathers these panels and all that the topics declare. A view with no class gets a plain panel."""
    specs = {id: PanelSpec.of_view(id) for id in VIEWS}
    specs |= {
        kind.id: PanelSpec.of_class(kind) for kind in chain(panels, *(topic.panels for topic in topics))
    }
    layouts = GENERAL_LAYOUTS | {name: layout for topic in topics for name, layout in topic.layouts.items()}
    ranked = sorted(topics, key=lambda topic: -topic.priority)
    return Catalogue(specs, layouts, [topic.suggest_layout for topic in ranked])


class Shell(QMainWindow):
    def __init__(
        self, settings: QSettings, panels: Sequence[type[Panel]], topics: Sequence[WindowTopic]
    ) -> None:
        super().__init__()
        self.settings = settings
        theme = THEMES.get(str(settings.value("theme")), LIGHT)
        style.apply(theme)
        self.workspace = workspace = Workspace(default_document(), theme)
        self.guided = False
        """Whether a lesson is being read."""
        self.docks = Docks(self, workspace, catalogue_of(panels, topics), settings)
        self.files = Files(self, workspace, settings)
        self.banner = Banner()
        self.addToolBar(self.banner)
        self.banner.hide()
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(TaskBar(workspace.tasks))
        self.setDockNestingEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        # Left to itself, Qt would enlarge the window for whatever is put into it.
        layout = self.layout()
        assert layout
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setMinimumSize(SMALLEST)
        self.resize(SIZE.boundedTo(self.screen().availableSize() - FRAME))
        self.restoreGeometry(read_bytes_setting(settings, "geometry"))
        focus.FocusTracker(self)
        workspace.tasks.failed.connect(self.show_error)
        workspace.barred.connect(self.show_status)
        self.files.changed.connect(self._retitle)
        self.files.done.connect(self.show_status)
        self.files.noticed.connect(self.banner.show_info)
        self._retitle()

    def panel(self, kind: type[P]) -> P:
        """The window's panel of this class, whether or not it is on show."""
        panel = self.docks.panel(kind.id)
        assert isinstance(panel, kind)
        return panel

    def reveal(self, kind: type[P]) -> P:
        self.docks.reveal(kind.id)
        return self.panel(kind)

    def when_built(self, kind: type[P], connect: Callable[[P], object]) -> None:
        """Calls `connect` with each panel of this class, as soon as it has been built."""
        self.docks.built.connect(lambda panel: isinstance(panel, kind) and connect(panel))

    def arrange(self, name: str) -> None:
        """Takes up a ready layout, or with "" the one that suits the scene."""
        self.docks.ask(LayoutRequest(name))

    def open_example(self, example: Document, layout: str = "") -> None:
        """Opens a document once unsaved work is safe. A talk that is being made takes its scene instead."""
        present = self.workspace.document
        if present.steps and not (present.guided or present.exercise):
            self.workspace.leaving.emit()
            self.workspace.edit(example.scene)
            self.arrange(layout)
        else:
            self.files.new(example, partial(self.arrange, layout))

    def set_theme(self, theme: Theme) -> None:
        style.apply(theme)
        self.settings.setValue("theme", theme.name)
        self.workspace.set_theme(theme)

    def show_status(self, news: str) -> None:
        self.banner.hide()
        self.statusBar().showMessage(news, STATUS_MS)

    def show_error(self, text: str) -> None:
        self.banner.show_error(text)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return focus.tab(self, forward)

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.files.name}[*] – nn-explorer")
        self.setWindowModified(self.files.unsaved)
