"""A dock whose long work puts its results into the scene as they come."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.ui.panels.panel import Panel
from explorer.ui.widgets.controls import Message
from explorer.ui.widgets.rows import scroll_area
from explorer.ui.workspace import Workspace
from explorer.work import Work

R = TypeVar("R")


class TaskPanel(Panel, Generic[R]):
    """The work stops once its results are not the scene's: at another target or document, or an undo."""

    superseded = Signal()
    """That has happened, whether or not there was work in hand."""
    failed = Signal()
    _reported = Signal(object, object)

    def __init__(self, title: str, workspace: Workspace, key: str) -> None:
        self._key, self.message, self.content = key, Message(), QWidget()
        super().__init__(title, workspace, scroll_area(self.content))
        self._run: object = None
        """Stands for the work in hand. News of any other is stale."""
        self._fresh = False
        self._seen: tuple[object, ...] = ()
        self._reported.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        workspace.changed.connect(self._check)
        workspace.leaving.connect(self._stop)
        workspace.closing.connect(self._stop)

    def results(self, scene: Scene) -> object:
        """What the work has put into a scene."""
        raise NotImplementedError

    def merged(self, scene: Scene, report: R, first: bool) -> Scene:
        raise NotImplementedError

    def keep(self, scene: Scene, first: bool) -> None:
        """Makes the edit."""
        raise NotImplementedError

    def _start(self, title: str, work: Callable[[Callable[[R], None]], Work[object]]) -> None:
        """`work` is given the function to report with."""
        self._stop()
        self.message.say()
        self._run, self._fresh = object(), True
        reporting = work(partial(self._reported.emit, self._run))
        self.workspace.tasks.run(title, reporting, lambda _: None, key=self._key, failed=self._fail)

    def _fail(self, error: InputError) -> None:
        self.message.say(str(error))
        self.failed.emit()

    def _stop(self) -> None:
        self._run = None
        self.workspace.tasks.cancel(self._key)

    def _receive(self, run: object, report: R) -> None:
        if run is self._run:
            first, self._fresh = self._fresh, False
            scene = self.merged(self.workspace.scene, report, first)
            self._seen = self._state(scene)
            self.keep(scene, first)

    def _state(self, scene: Scene) -> tuple[object, ...]:
        return self.workspace.openings, scene.target, scene.domain, self.results(scene)

    def _check(self) -> None:
        if (state := self._state(self.workspace.scene)) != self._seen:
            self._seen = state
            self._stop()
            self.superseded.emit()
