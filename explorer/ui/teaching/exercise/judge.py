"""Marks the network in the window, on the worker, while it is being changed."""

from collections.abc import Generator
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from explorer.document.document import Problem
from explorer.engine.marking import Grade
from explorer.engine.points import Mark, mark_exercise
from explorer.engine.worker import Job
from explorer.ui.workspace import DRAG_IDLE_MS, Workspace

SLICE_SECONDS = 0.008
"""Seconds of marking for each move of a drag, which otherwise leaves the worker no spare time."""
_FAILED = Mark("", 0, 0, "", Grade())
"""The result of a marking that has raised an error."""


class _GradingTask:
    """One marking, which several jobs may carry on in turn."""

    def __init__(self, context: tuple[object, ...], work: Generator[None, None, Mark]) -> None:
        self.context, self._work = context, work
        self.mark: Mark | None = None

    def turn(self) -> Job:
        """A job that carries the marking on. It gives a first result soon, so that no plot waits for it."""
        end: float | None = perf_counter() + SLICE_SECONDS
        while not self.mark:
            try:
                next(self._work)
            except StopIteration as done:
                self.mark = done.value or _FAILED
            if end and perf_counter() > end:
                end = None
                yield self
            else:
                yield None
        yield self


class LiveGrader(QObject):
    marked = Signal(object)
    """A Mark. During a drag it may be a few moves behind."""
    other_marked = Signal(object)
    """The key of one of the assignment's other exercises, and its Mark."""
    delayed = Signal()
    """The last mark is out of date, and the next is taking its time."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._marking: _GradingTask | None = None
        self._told = False
        self._others: tuple[Problem, ...] = ()
        self._unmarked: list[Problem] = []
        self._throttle = QTimer(self, singleShot=True, interval=2 * DRAG_IDLE_MS)
        self._throttle.timeout.connect(self.delayed)
        workspace.changed.connect(self._follow)

    @property
    def _subject(self) -> tuple[object, ...]:
        workspace, model = self._workspace, self._workspace.scene.model
        peeking = workspace.own_scene is not None
        return workspace.subject, workspace.document.exercise, model.recipe, model.network, peeking

    def _follow(self) -> None:
        workspace, now = self._workspace, self._marking
        if (others := workspace.document.earlier + workspace.document.later) != self._others:
            # Only those that are new here, so that a move between two exercises marks no third again.
            self._unmarked = [one for one in others if one in self._unmarked or one not in self._others]
            self._others = others
            workspace.worker.cancel(self._take_other)
            workspace.worker.submit(self._take_other, _iter_marks(self._unmarked[:]), urgent=False)
        if not (exercise := workspace.document.exercise):
            self._marking = None
            workspace.worker.cancel(self._take)
            return
        # During a drag the one in hand is finished first, or none would ever be.
        if not now or (now.context != self._subject and (self._told or not workspace.live)):
            now = self._marking = _GradingTask(self._subject, mark_exercise(exercise, workspace.scene))
            self._told = False
            self._throttle.start()
        if not self._told:
            workspace.worker.submit(self._take, now.turn())

    def _take(self, done: _GradingTask) -> None:
        if done is self._marking and done.mark and not self._told:
            self._told = True
            self._throttle.stop()
            self.marked.emit(done.mark)
            self._follow()

    def _take_other(self, done: tuple[Problem, Mark]) -> None:
        self._unmarked.remove(done[0])
        self.other_marked.emit((done[0].exercise.key, done[1]))


def _iter_marks(problems: list[Problem]) -> Job:
    for one in problems:
        yield one, (yield from mark_exercise(one.exercise, one.scene))
