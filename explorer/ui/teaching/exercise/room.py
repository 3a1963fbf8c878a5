"""The room that an exercise takes in the window: its dock, and the layout beneath it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from explorer.document import locks
from explorer.document.logic import table_of
from explorer.topics.registry import main_view
from explorer.ui.shell.spread import DOWN, spread_for
from explorer.ui.teaching.exercise.dock import HEIGHT, ExercisePanel
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from explorer.ui.workspace import DRAG_IDLE_MS

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


class ExerciseLayout(QObject):
    def __init__(self, window: "MainWindow", student: Sequence[QWidget], lecturer: Sequence[QWidget]) -> None:
        """The dock shows the student's buttons or the lecturer's, by whose copy is open."""
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self.dock, self._gallery = window.panel(ExercisePanel), window.panel(GalleryPanel)
        self._student, self._lecturer = student, lecturer
        self._opening = 0
        self._offered: object = None
        for each in (*student, *lecturer):
            self.dock.buttons.addWidget(each)
        window.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, self.dock)
        self.dock.hide()
        self._squeezed = QTimer(self, singleShot=True, interval=DRAG_IDLE_MS)
        self._squeezed.timeout.connect(self._fit)
        self.dock.squeezed.connect(self._squeezed.start)
        # It stays out of the way while the window tries its own layout on a new document.
        self._workspace.opened.connect(self.dock.hide)
        self._gallery.visibilityChanged.connect(self._offer, Qt.ConnectionType.QueuedConnection)
        self._workspace.changed.connect(self._offer)
        # Not on `changed`, where the window has yet to choose its own layout for a new document.
        self._workspace.outdated.connect(self._arrange_once)

    def show(self) -> None:
        """In the place of a lesson, since there is room for only one text above the figures."""
        if self._window.guided:
            self._window.panel(LessonPanel).close()
        self.arrange()

    def arrange(self) -> None:
        window, exercise, scene = self._window, self._workspace.document.exercise, self._workspace.scene
        assert exercise
        views = exercise.panels or ("network", *["table"] * bool(table_of(scene)), main_view(scene))
        titles = exercise.controls or ("Parameters",)
        offered = [panel for panel in window.panels if panel.toggleViewAction().isVisible()]
        window.diagram.tools.setVisible("structure" not in locks.barred_controls(self._workspace.document))
        window.docks.spread(spread_for(offered, scene, views, titles))
        self.dock.show()
        self._fit()
        self._squeezed.start()

    def _fit(self) -> None:
        """Takes its height from the figures, as far as they can spare it. A mere request would be scaled."""
        window, dock, layout = self._window, self.dock, self._window.layout()
        if layout and not dock.isHidden():
            layout.activate()
            spare = max(window.height() - window.minimumSizeHint().height(), 0)
            dock.body.setMinimumHeight(1 + min(HEIGHT - dock.minimumSizeHint().height(), spare))
            window.resizeDocks([dock], [HEIGHT], DOWN)
            for each in filter(None, (dock.layout(), layout)):
                each.activate()
            dock.body.setMinimumHeight(1)

    def _offer(self) -> None:
        """The dock comes and goes with the exercise, and gives way to the gallery and to a lesson."""
        exercise = self._workspace.document.exercise
        solving = bool(exercise and exercise.handed_out)
        wanted = bool(exercise and self._gallery.isHidden() and not self._window.guided)
        if self._offered != (state := (wanted, solving, self._workspace.openings)):
            self._offered = state
            self.dock.setVisible(wanted and self._opening == self._workspace.openings)
            for each in (*self._student, *self._lecturer):
                each.setVisible((each in self._student) == solving)
            if wanted:
                self._fit()

    def _arrange_once(self) -> None:
        opening, self._opening = self._opening, self._workspace.openings
        if opening != self._opening and self._workspace.document.exercise and not self._window.guided:
            self.arrange()
