"""Marks the network in the window, on the worker, while it is being changed."""

from collections.abc import Generator
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.engine.marking import Mark, marking
from explorer.engine.worker import Job
from explorer.ui.workspace import REST, Workspace

TURN = 0.008
"""Seconds of marking for each move of a drag, which otherwise leaves the worker no spare time."""


class _Marking:
    """One marking, which several jobs may carry on in turn."""

    def __init__(self, subject: tuple[object, ...], work: Generator[None, None, Mark]) -> None:
        self.subject, self._work = subject, work
        self.mark: Mark | None = None

    def turn(self) -> Job:
        """Its first result, ready or not, comes soon, so that it keeps no plot waiting."""
        end: float | None = perf_counter() + TURN
        while not self.mark:
            try:
                next(self._work)
            except StopIteration as done:
                self.mark = done.value or Mark()
            if end and perf_counter() > end:
                end = None
                yield self
            else:
                yield None
        yield self


class Judge(QObject):
    marked = Signal(object)
    """A Mark. During a drag it may be a few moves behind."""
    delayed = Signal()
    """The last mark is out of date, and the next is taking its time."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._marking: _Marking | None = None
        self._told = False
        self._patience = QTimer(self, singleShot=True, interval=2 * REST)
        self._patience.timeout.connect(self.delayed)
        workspace.changed.connect(self._follow)

    @property
    def _subject(self) -> tuple[object, ...]:
        workspace, scene = self._workspace, self._workspace.scene
        exercise, model = workspace.document.exercise, scene.model
        return workspace.openings, exercise, scene.target, scene.domain, model.recipe, model.network

    def _follow(self) -> None:
        workspace, now = self._workspace, self._marking
        if not (exercise := workspace.document.exercise):
            self._marking = None
            workspace.worker.cancel(self._take)
            return
        # During a drag the one in hand is finished first, or none would ever be.
        if not now or (now.subject != self._subject and (self._told or not workspace.live)):
            now = self._marking = _Marking(self._subject, marking(exercise, workspace.scene))
            self._told = False
            self._patience.start()
        if not self._told:
            workspace.worker.submit(self._take, now.turn())

    def _take(self, done: _Marking) -> None:
        if done is self._marking and done.mark and not self._told:
            self._told = True
            self._patience.stop()
            self.marked.emit(done.mark)
            self._follow()
