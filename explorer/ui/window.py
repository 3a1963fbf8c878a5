"""The main window: the shell, with the panels, the topics and the commands that fill it."""

from functools import partial
from importlib import import_module

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence

from explorer.document import locks
from explorer.topics import registry
from explorer.ui.commands import Actions
from explorer.ui.exporting import Exporter
from explorer.ui.menus import command_table
from explorer.ui.panels.code.dock import CodePanel
from explorer.ui.panels.diagram import DiagramPanel
from explorer.ui.panels.equations import EquationsPanel
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.panels.plots import Plot2DPanel, Plot3DPanel
from explorer.ui.panels.training.dock import LossPanel, TrainingPanel
from explorer.ui.shell.pictures import copy_picture, save_picture
from explorer.ui.shell.shell import Shell
from explorer.ui.shell.tables import Tables
from explorer.ui.shell.topic import WindowTopic
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.exercise.menu import Exercises
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from explorer.ui.teaching.lessons.guide import Guide
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.teaching.talk.talk import Talk
from explorer.ui.topics.playground.dock import PlaygroundPanel
from explorer.ui.topics.playground.shape import ShapePanel
from explorer.ui.widgets.controls import finish_typing

PANELS = (
    *(Plot2DPanel, Plot3DPanel, DiagramPanel, EquationsPanel, CodePanel),
    *(ParametersPanel, ErrorPanel, TrainingPanel, LossPanel),
    *(GalleryPanel, LessonPanel, ExercisePanel, StepsPanel),
)
"""Those that belong to no topic."""
BESIDE_3D_MS = 60
"""Between heat maps during a drag, while the 3-D plot is on show too."""
BESIDE_EDITOR_MS = 120
"""Between surfaces while a weight of a large network is dragged in the editor."""
MANY_PARAMETERS = 500


def window_topics() -> list[WindowTopic]:
    return [import_module(f"explorer.ui.topics.{name}").TOPIC for name in registry.NAMES]


class MainWindow(Shell):
    def __init__(self, settings: QSettings) -> None:
        super().__init__(settings, PANELS, topics := window_topics())
        self._leaving = False
        self.exporter, self.tables = Exporter(self), Tables(self)
        self.talk = Talk(self, self.exporter)
        self.guide = Guide(self, self.talk)
        self.exercises = Exercises(self, self.guide)
        lessons = [*self.guide.commands, None, *self.exercises.commands]
        self.commands = command_table(self, topics, self.tables, self.exporter, lessons, self.talk.commands)
        self._actions = Actions(self, self.workspace)
        for menu in self.commands:
            self._actions.fill(self.menuBar().addMenu(menu.text), menu.listed())
        self.docks.built.connect(self._connect_panel)
        self.docks.arranged.connect(self._prepare_diagram)
        self.docks.arranged.connect(self._actions.update)
        self.workspace.changed.connect(self._share_worker)
        self.files.table_chosen.connect(self.tables.open)
        self.setAcceptDrops(True)

    def leave(self) -> None:
        """Closes without asking."""
        self._leaving = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offer = event.mimeData()
        if any(url.isLocalFile() for url in offer.urls()) or (offer.hasText() and not offer.hasUrls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.tables.take(event.mimeData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Gets a paste only if no box and no canvas has a use for it."""
        if event.matches(QKeySequence.StandardKey.Paste):
            self.tables.paste()
        else:
            super().keyPressEvent(event)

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
            for panel in self.docks.panels.values():
                panel.shutdown()

    def _connect_panel(self, panel: Panel) -> None:
        # A floating dock is a window of its own, and the keys must work there too.
        shared = [
            action for action, command in self._actions.lasting.items() if command.keys and not command.local
        ]
        self.docks[panel.id].addActions(shared)
        if isinstance(panel, ResultPanel):
            panel.save_wanted.connect(partial(save_picture, self))
            panel.copy_wanted.connect(partial(copy_picture, self))
        if isinstance(panel, ParametersPanel):
            panel.target.brush_wanted.connect(lambda: self.reveal(Plot2DPanel).take_brush())
            panel.target.pen_wanted.connect(lambda: self.reveal(Plot2DPanel).take_pen())
            panel.target.table_wanted.connect(self.files.open_table)
        if isinstance(panel, Plot2DPanel):
            panel.said.connect(self.show_status)
        if isinstance(panel, CodePanel):
            panel.files_wanted.connect(self.exporter.save_code)
        if isinstance(panel, ShapePanel):
            panel.edited.connect(self._prepare_diagram)
        if isinstance(panel, PlaygroundPanel):
            panel.export_wanted.connect(self.exporter.open)
            self.docks["equations"].visibilityChanged.connect(panel.follow_equations)
        if isinstance(panel, DiagramPanel):
            self._prepare_diagram()

    def _prepare_diagram(self) -> None:
        """Fits it to its new room. The palette shows unless it is locked, or a step has no use for it."""
        if isinstance(diagram := self.docks.panels.get("network"), DiagramPanel):
            request = self.docks.request
            unused = self.guided and request.step and not request.name and "network" not in request.step[1]
            unused = unused or self.docks.is_open(ShapePanel.id)  # The playground has simpler controls.
            locked = "structure" in locks.barred_controls(self.workspace.document)
            diagram.tools.setVisible(not (unused or locked))
            diagram.view.fit()
            if request.name == "build" and not request.gallery:
                QTimer.singleShot(0, diagram, diagram.view.setFocus)  # Once it is on show.

    def _share_worker(self) -> None:
        """All panels share one worker. The one under the hand comes first, and then the 3-D plot."""
        panels, network = self.docks.panels, self.workspace.scene.model.network
        edited = isinstance(diagram := panels.get("network"), DiagramPanel) and diagram.view.gesture
        costly = edited and network and network.parameter_count > MANY_PARAMETERS
        if isinstance(plot := panels.get("3d"), ResultPanel):
            plot.throttle_ms = BESIDE_EDITOR_MS if costly else 0
        if isinstance(plot := panels.get("2d"), ResultPanel):
            beside = 2 * BESIDE_EDITOR_MS if costly else BESIDE_3D_MS
            plot.throttle_ms = beside if self.docks.is_in_front("3d") else 0
