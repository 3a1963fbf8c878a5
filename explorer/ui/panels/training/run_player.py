"""Plays a run on a thread of its own, and puts its frames into the document."""

import sys
from collections.abc import Callable, Iterator
from threading import Event
from typing import Generic, cast

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from explorer.document.points import is_playground
from explorer.document.scene import Scene
from explorer.document.training import Losses
from explorer.engine.runs import F, PlayableRun, TrainingFrame, TrainingRun
from explorer.engine.worker import Worker
from explorer.errors import InputError
from explorer.ui.editor.canvas import EditorCanvas
from explorer.ui.widgets.player import Player
from explorer.ui.workspace import Workspace

CHECKPOINT_MS = 5000
"""Milliseconds between autosaves during a run."""
RESUME_MS = 120
"""Milliseconds from an edit in a playground until training goes on."""


class RunPlayer(Player, Generic[F]):
    changed = Signal()
    _answered = Signal()

    def __init__(self, workspace: Workspace, begin: Callable[[Scene], PlayableRun[F]]) -> None:
        super().__init__(workspace, None, lambda: _what_a_run_reads(workspace.scene), frame_ms=0)
        self._begin = begin
        self.frame: F | None = None
        """The moment on show, for as long as its run can go on."""
        self.news = ""
        self.fault: InputError | None = None
        self._run: PlayableRun[F] | None = None
        self._active = False
        """Whether there is a run, a job or a message for an edit to end."""
        self._wanted = Event()
        self._checkpoint = QTimer(self, interval=CHECKPOINT_MS)
        self._checkpoint.timeout.connect(workspace.checkpoint)
        self._answered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.worker = Worker(self._answered.emit)
        self.due.connect(self._wanted.set)
        self.interrupted.connect(self._interrupt)
        workspace.opened.connect(self.end)
        workspace.leaving.connect(self.halt)
        workspace.closing.connect(self.worker.close)

    @property
    def running(self) -> bool:
        """Whether it plays, or is about to go on playing."""
        return self.playing

    def toggle(self) -> None:
        if self.running:
            self.pause()
        else:
            self.play()

    def play(self) -> None:
        self._wanted.set()
        slow_start = self._workspace.scene.view.slow_start
        self._start(self._unfinished_run().play(self._wanted, slow_start), playing=True)

    def pause(self) -> None:
        if self._run:
            self._start(self._run.hold())

    def step(self) -> None:
        self._start(self._unfinished_run().step())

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

    def end(self, news: str = "", fault: InputError | None = None) -> None:
        """Forgets the run."""
        self._run = self.frame = None
        self._start(iter(()), news=news, fault=fault)
        self._active = bool(news or fault)

    def _unfinished_run(self) -> PlayableRun[F]:
        """The run in hand; or a new one, if that has reached its end."""
        if not self._run or (self.frame and self.frame.ending):
            self._run, self.frame = self._begin(self._workspace.scene), None
        return self._run

    def _start(
        self, job: Iterator[object], playing: bool = False, news: str = "", fault: InputError | None = None
    ) -> None:
        self._active, self.news, self.fault = True, news, fault
        self.set_playing(playing)
        self.worker.cancel(self)
        self.worker.submit(self, job, urgent=False)
        if playing:
            self._checkpoint.start()
        else:
            self._checkpoint.stop()
        self.changed.emit()

    def _receive(self) -> None:
        match self.worker.take():
            case _, Scene() as scene:
                self._workspace.edit(replace(scene, view=self._workspace.scene.view), self, by="training")
            case _, InputError() as error:
                self.end(fault=error)
            case _, Exception() as error:
                self.end()
                sys.excepthook(type(error), error, error.__traceback__)
            case _, frame:
                self._show(cast(F, frame))

    def _show(self, frame: F) -> None:
        workspace, self.frame = self._workspace, frame
        if frame.ending:
            self._start(iter(()), news=frame.ending)
        with self.showing_frame():
            scene = frame.applied(workspace.scene)
            refusal = workspace.extend_edit(scene, self._run, self.playing, by="training")
        if refusal:
            self.end(refusal)
        self.changed.emit()

    def _interrupt(self) -> None:
        if self._active:
            self.end("Stopped by a change to the document." if self.running else "")


class TrainingPlayer(RunPlayer[TrainingFrame]):
    """Trains the network. In a playground, training goes on from what an edit has left."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, TrainingRun)
        self.setParent(workspace)
        self._losses: Losses | None = None
        """Those of the last frame on show. An edit takes them out of the document."""
        self._resuming = QTimer(self, singleShot=True, interval=RESUME_MS)
        self._resuming.timeout.connect(self._resume)

    @property
    def running(self) -> bool:
        return self.playing or self._resuming.isActive()

    @property
    def failure(self) -> str:
        """Why training cannot go on, if it cannot."""
        if not self.news:
            return str(self.fault or "")
        from explorer.learning.training import FAILURES

        return self.news if self.news.startswith(FAILURES) else ""

    def play(self) -> None:
        if not self._run:
            self._losses = None
        super().play()

    def pause(self) -> None:
        if self._resuming.isActive():
            self.halt()
        super().pause()

    def _start(
        self, job: Iterator[object], playing: bool = False, news: str = "", fault: InputError | None = None
    ) -> None:
        self._resuming.stop()
        super()._start(job, playing, news, fault)

    def _interrupt(self) -> None:
        # After an undo, new frames would leave nothing to redo.
        if self.running and is_playground(self._workspace.scene) and not self._workspace.history.can_redo:
            self._run = self.frame = None
            self._suspend()
        else:
            super()._interrupt()

    def _show(self, frame: TrainingFrame) -> None:
        held = isinstance(canvas := QApplication.focusWidget(), EditorCanvas) and canvas.gesture
        if held and self.playing and is_playground(self._workspace.scene):
            self._suspend()  # New weights would end the gesture.
        else:
            self._losses = frame.losses
            super()._show(frame)

    def _suspend(self) -> None:
        """Stops until no mouse button is down."""
        with QSignalBlocker(self):
            self._start(iter(()))
        self._resuming.start()
        self.changed.emit()

    def _resume(self) -> None:
        if QApplication.mouseButtons() != Qt.MouseButton.NoButton:  # A drag is still under way.
            self._resuming.start()
        else:
            self._run = self._run or TrainingRun(self._workspace.scene, self._losses)
            self.play()


def training_player(workspace: Workspace) -> TrainingPlayer:
    """The one player that trains a workspace's network, whichever panel asks."""
    return workspace.findChild(TrainingPlayer) or TrainingPlayer(workspace)


def _what_a_run_reads(scene: Scene) -> list[object]:
    return [getattr(scene, name) for name in scene.__struct_fields__ if name not in ("view", "annotations")]
