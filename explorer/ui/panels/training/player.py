"""Plays a run on a thread of its own, and puts its frames into the document."""

import sys
from collections.abc import Callable, Iterator
from threading import Event
from time import perf_counter
from typing import Generic, Protocol, TypeVar, cast

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.engine.worker import Worker
from explorer.errors import InputError
from explorer.ui.workspace import TRAINING_IDLE_MS, Workspace

FRAME_MS = 33
"""The fewest milliseconds between frames."""
IDLE_FACTOR = 2
"""After a frame, training has the interpreter to itself for this many times as long as the drawing took."""
CHECKPOINT_MS = 5000
"""Milliseconds between autosaves during a run."""


class PlayerFrame(Protocol):
    @property
    def ending(self) -> str: ...

    def applied(self, scene: Scene) -> Scene: ...


F_co = TypeVar("F_co", bound=PlayerFrame, covariant=True)
F = TypeVar("F", bound=PlayerFrame)


class PlayableRun(Protocol[F_co]):
    """Of training, or of a cascade's growth."""

    def play(self, wanted: Event, slow_start: bool) -> Iterator[F_co | None]: ...

    def step(self) -> Iterator[F_co | None]: ...

    def seek(self, index: int) -> Iterator[F_co | None]: ...

    def hold(self) -> Iterator[F_co | None]: ...


class Player(QObject, Generic[F]):
    changed = Signal()
    _delivered = Signal(object, object)

    def __init__(self, workspace: Workspace, begin: Callable[[Scene], PlayableRun[F]]) -> None:
        super().__init__()
        self._workspace, self._begin = workspace, begin
        self.playing = False
        self.frame: F | None = None
        """The moment on show, for as long as its run can go on."""
        self.news = ""
        self.fault: InputError | None = None
        self._run: PlayableRun[F] | None = None
        self._order: object = None
        """The latest job's key. News of any other is stale. None while there is nothing to end."""
        self._left: tuple[Scene, int] | None = (workspace.scene, workspace.openings)
        """The scene as it was last seen, and which opening that was; None while a frame is being set."""
        self._wanted, self._asked = Event(), 0.0
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._wanted.set)
        self._checkpoint = QTimer(self, interval=CHECKPOINT_MS)
        self._checkpoint.timeout.connect(workspace.checkpoint)
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.worker = Worker(self._delivered.emit)
        workspace.changed.connect(self._follow)
        workspace.leaving.connect(self.halt)
        workspace.closing.connect(self.worker.close)

    def play(self) -> None:
        self._wanted.set()
        self._start(self._going().play(self._wanted, self._workspace.scene.view.slow_start), playing=True)

    def pause(self) -> None:
        if self._run:
            self._start(self._run.hold())

    def step(self) -> None:
        self._start(self._going().step())

    def seek(self, index: int) -> None:
        self._run = self._run or self._begin(self._workspace.scene)
        self._start(self._run.seek(index))

    def halt(self) -> None:
        """Pauses at what is on show, so that the document changes no more."""
        self._start(iter(()))
        self._workspace.end_gesture()

    def change(self, edit: Callable[[Scene], Scene]) -> None:
        """Makes an edit that may take time, as an undo step of its own."""
        self._run = self.frame = None
        self._start(map(edit, [self._workspace.scene]))

    def _going(self) -> PlayableRun[F]:
        """The run in hand; or a new one, if that has reached its end."""
        if not self._run or (self.frame and self.frame.ending):
            self._run, self.frame = self._begin(self._workspace.scene), None
        return self._run

    def _start(
        self, job: Iterator[object], playing: bool = False, news: str = "", fault: InputError | None = None
    ) -> None:
        self.worker.cancel(self._order)
        self._order, self.playing, self.news, self.fault = object(), playing, news, fault
        self.worker.submit(self._order, job, urgent=False)
        if playing:
            self._checkpoint.start()
        else:
            self._checkpoint.stop()
        self.changed.emit()

    def end(self, news: str = "", fault: InputError | None = None) -> None:
        self._run = self.frame = None
        self._start(iter(()), news=news, fault=fault)
        self._order = self._order if news or fault else None

    def _receive(self, order: object, outcome: object) -> None:
        if order is not self._order or self.worker.closed:
            return
        match outcome:
            case Scene():
                scene = replace(outcome, view=self._workspace.scene.view)
                self._workspace.edit(scene, self, by="training")
            case InputError():
                self.end(fault=outcome)
            case Exception():
                self.end()
                sys.excepthook(type(outcome), outcome, outcome.__traceback__)
            case _:
                self._show(cast(F, outcome))

    def _show(self, frame: F) -> None:
        workspace, self.frame, self._asked = self._workspace, frame, perf_counter()
        if frame.ending:
            self._start(iter(()), news=frame.ending)
        self._left = None
        refusal = workspace.extend_edit(
            frame.applied(workspace.scene), self._run, self.playing, by="training"
        )
        self._left = workspace.scene, workspace.openings
        if refusal:
            self.end(refusal)
        if self.playing:
            # Not being urgent, it has its turn only after every panel has had a result.
            workspace.worker.submit(self._drawn, iter([True]), urgent=False)
        self.changed.emit()

    def _drawn(self, _: object) -> None:
        taken = 1000 * (perf_counter() - self._asked)
        self._pause.start(round(max(FRAME_MS - taken, min(IDLE_FACTOR * taken, TRAINING_IDLE_MS / 2))))

    def _follow(self) -> None:
        if not self._left:
            return
        (before, opening), scene = self._left, self._workspace.scene
        self._left = scene, self._workspace.openings
        if opening != self._workspace.openings:
            self.end()
        elif self._order and not Document(before).same_work(Document(scene)):
            self.end("Stopped by a change to the document." * self.playing)
