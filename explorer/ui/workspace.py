"""The open document, and the way from a gesture to the worker and back."""

import sys
from collections import deque
from collections.abc import Callable
from copy import copy
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from explorer.document import locks
from explorer.document.document import Document, Step, for_students
from explorer.document.exercise import Exercise
from explorer.document.history import History
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.engine.worker import Worker
from explorer.errors import InputError
from explorer.figures.themes import Theme
from explorer.network.graph import is_large
from explorer.ui.tasks import Tasks, in_one_step

DRAG_IDLE_MS = 250
"""Milliseconds. A drag that pauses this long gets the exact picture."""
SLOW_LINKS = 800_000
"""A recipe with more takes so long to build that the views of a drag must share one network."""
TRAINING_IDLE_MS = 1500
"""The same for a training run, whose frames are spaced out to leave it time."""


class Workspace(QObject):
    changed = Signal()
    """The document or the theme changed, or a drag came to rest."""
    outdated = Signal()
    """Follows `changed`, unless only the steps did, or the redraw is `deferred`."""
    turned = Signal()
    """The view changed in a way that needs no redraw, as when the camera turns."""
    answered = Signal()
    """A result has come from the worker, and has been taken."""
    refused = Signal(object, str)
    """An edit was taken back: where it came from, and why."""
    barred = Signal(str)
    """An edit was not made, because an exercise locks it: why."""
    opened = Signal()
    """Another document is there, or another exercise of an assignment. It comes before `changed`."""
    checkpoint = Signal()
    """A long gesture has reached a state that is worth an autosave."""
    leaving = Signal()
    """The document may be about to be put away, so it should stand still."""
    plotted = Signal(object)
    """The request whose picture a plot now shows."""
    pointed = Signal(object)
    """The active neurons of the linear region under the mouse."""
    panel_wanted = Signal(str)
    """The id of a panel that should be brought to the front."""
    closing = Signal()
    """The workspace is being closed, so other threads that work for it must end."""
    _delivered = Signal()

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.live = False
        """Whether a gesture is under way, so that previews will do."""
        self.mid_gesture = False
        """Whether the change being signalled only carries a gesture on, which menus need not follow."""
        self.deferred = False
        """Whether a drag's newest scene is held back from the plots, which are busy with an earlier one."""
        self._slow = self._drawing = self._unchecked = False
        self.openings = 0
        """Counts the documents opened, so that late news of an earlier one can be told apart."""
        self.own_scene: Scene | None = None
        """The student's own work, while a worked solution is on show in its place."""
        self.history = History(document)
        self._exercise_key = _exercise_key(document)
        self.error_search = ErrorSearch(document.scene.plotted)
        self._examined = _network_key(document.scene)
        self._proven = copy(self.history)
        """The history as it was when its scene was last known to work."""
        self.refusing: object = None
        """While an edit is being taken back, where it came from."""
        self._origin: object = None
        self._gesture: object = None
        self._onward: Callable[[], bool] | None = None
        """The undo or redo that led to the present scene, if one did."""
        self._waiting = deque[tuple[Callable[[Scene], Scene], object, Callable[[str], object], str]]()
        """The edits of a large network that are yet to be made, as `apply` was given them."""
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._announce)
        self._delivered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self.worker = Worker(self._delivered.emit)
        self.tasks = Tasks()

    @property
    def document(self) -> Document:
        return self.history.present

    @property
    def own_document(self) -> Document:
        """The document to be saved. It has the student's work even while a worked solution is on show."""
        return replace(self.document, scene=self.own_scene) if self.own_scene else self.document

    @property
    def scene(self) -> Scene:
        return self.document.scene

    @property
    def subject(self) -> tuple[object, ...]:
        """Which document is open, its target and its domain. Work is of no use once these have changed."""
        return self.openings, self.scene.target, self.scene.domain

    def validated_scene(self) -> Scene:
        """Returns the scene, after taking back any edit whose network cannot be built.

        It is for a gesture that needs the network, and so cannot wait for the worker's verdict.
        """
        while not self.validated:
            self._checked(_validate_history(copy(self.history)))
        return self.scene

    def open(self, document: Document) -> None:
        self.history = History(document)
        self._proven = copy(self.history)
        self._gesture = self.own_scene = None
        self._begin()
        self._announce()

    def close(self) -> None:
        """Ends the worker and the tasks, and returns once their threads are gone."""
        self._rest.stop()
        self.closing.emit()
        self.worker.close()
        self.tasks.close()

    def permits(self, control: str) -> bool:
        """Whether an exercise leaves a control free. If not, `barred` says so."""
        if locked := control in locks.barred_controls(self.document):
            self.barred.emit(locks.lock_message(control))
        return not locked

    def edit(self, scene: Scene, origin: object = None, live: bool = False, by: str = "") -> str:
        """Changes the scene as one undo step, which a `live` edit keeps open until `end_gesture`.

        If the engine cannot work with the new scene, the edit is taken back and `refused` names `origin`.
        If an exercise locks it, it is not made and the reason is returned. For `by`, see `violated_control`.
        """
        if scene == self.scene:
            return ""
        if not (refusal := self._refusal(scene, by)):
            self._record(replace(self.document, scene=scene), origin, live)
            self._announce(live)
        return refusal

    def apply(
        self,
        edit: Callable[[Scene], Scene],
        origin: object,
        done: Callable[[str], object] | None = None,
        by: str = "",
    ) -> None:
        """Works out an edit and makes it. `done` is told why it was not made, or else "".

        For a large network it is worked out on another thread, after the edits asked for before it.
        """
        done = done or self._report_refusal
        if self.tasks.busy("edit"):
            self._waiting.append((edit, origin, done, by))
            return
        if is_large(self.validated_scene().network):
            self._waiting = deque([(edit, origin, done, by)])
            self._work_out_edit()
            return
        try:
            scene = edit(self.scene)
        except InputError as error:
            done(str(error))
        else:
            done(self.edit(scene, origin, by=by))

    def extend_edit(self, scene: Scene, origin: object, live: bool, by: str = "") -> str:
        """Like `edit`, but a step that `origin` made stays open until there is another, or an undo."""
        if refusal := self._refusal(scene, by):
            return refusal
        if scene != self.scene:
            self._gesture = self._origin
            self._record(replace(self.document, scene=scene), origin, live=True)
        self._announce(live, TRAINING_IDLE_MS)
        return ""

    def add_results(self, scene: Scene) -> None:
        """Changes the scene within the present undo step, for the late results of the edit that made it."""
        self.history.present = replace(self.document, scene=scene)
        self._announce(self.live)

    def jump_to_scene(self, scene: Scene, swap: Callable[[], None], **changes: Any) -> None:
        """Goes to another scene as one undo step, which includes the view and any `changes` to the document.

        `swap` changes over whatever the document does not hold. It is called now, and at each undo and redo.
        """
        if not self._refusal(scene, ""):
            self._record(replace(self.document, scene=scene, **changes), jump=swap)
            swap()
            self._announce()

    def start_again(self) -> None:
        """Goes back to an exercise's start, whatever is locked, as one undo step."""
        start = for_students(self.document).scene
        self._replace_attempt(
            replace(start, training=self.own_document.scene.training.without_results()), None
        )

    def show_solution(self, solution: Scene) -> None:
        """Puts the student's work aside and shows a solution, whatever is locked, as one undo step."""
        self._replace_attempt(solution, self.own_scene or self.validated_scene())

    def hide_solution(self) -> None:
        if self.own_scene:
            self._replace_attempt(self.own_scene, None)

    def edit_document(self, **changes: Any) -> None:
        """Changes what the document holds beside its scene: one undo step, and no redraw."""
        if (document := replace(self.document, **changes)) != self.document:
            self._record(document)
            self.changed.emit()

    def edit_assignment(self, edit: Callable[[Document], Document]) -> None:
        """Opens, adds, moves or removes an exercise, as one undo step."""
        self.leaving.emit()
        self.validated_scene()  # An edit that is yet to be taken back must not be put away.
        self._record(edit(self.document), jump=lambda: None)
        self._announce()

    def set_exercise(self, exercise: Exercise, **changes: Any) -> None:
        """Sets the exercise, except in a students' copy."""
        if not ((now := self.document.exercise) and now.handed_out):
            self.edit_document(exercise=exercise, **changes)

    def set_steps(self, steps: tuple[Step, ...], typed_in: object = None) -> None:
        """Sets the talk's steps with no redraw. Typing in one field is one undo step, until `end_gesture`."""
        if steps != self.document.steps:
            self._record(replace(self.document, steps=steps), typed_in, live=typed_in is not None)
            self.changed.emit()

    def set_view(self, live: bool = False, redraw: bool = True, **changes: Any) -> None:
        """Changes the view, which is no undo step."""
        scene = replace(self.scene, view=replace(self.scene.view, **changes))
        self.history.present = replace(self.document, scene=scene)
        if redraw:
            self._announce(live)
        else:
            self.turned.emit()

    def end_gesture(self) -> None:
        """Closes the undo step of a `live` edit, and asks for the exact picture."""
        self._gesture = None
        if self.live:
            self._announce()

    def undo(self) -> bool:
        if possible := self.history.can_undo:
            self._travel(self.history.undo, self.undo)
        return possible

    def redo(self) -> bool:
        if possible := self.history.can_redo:
            self._travel(self.history.redo, self.redo)
        return possible

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._announce()

    @property
    def validated(self) -> bool:
        """Whether the scene is one that is known to work, or differs from it only in its looks."""
        return _network_key(self._proven.present.scene) == _network_key(self.scene)

    def _report_refusal(self, refusal: str) -> None:
        if refusal:
            self.tasks.failed.emit(refusal)

    def _work_out_edit(self) -> None:
        (edit, origin, done, by), before, opening = self._waiting[0], self.validated_scene(), self.openings

        def finish(refusal: str) -> None:
            self._waiting.popleft()
            if refusal:  # Those behind it counted on it.
                self._waiting.clear()
            elif self._waiting:
                self._work_out_edit()
            done(refusal)

        def make(scene: Scene) -> None:
            now = self.scene
            if opening != self.openings or replace(now, view=before.view) != before:
                finish("Something else changed while this edit was being made. Try again.")
            else:
                scene = scene if now.view == before.view else replace(scene, view=now.view)
                finish(self.edit(scene, origin, by=by))

        self.tasks.run(
            "Editing the network",
            in_one_step(lambda: edit(before)),
            make,
            key="edit",
            failed=lambda error: finish(str(error)),
            cancelled=lambda: finish("The edit was cancelled."),
        )

    def _begin(self) -> None:
        self._exercise_key = _exercise_key(self.document)
        self.openings += 1
        self.opened.emit()

    def _replace_attempt(self, scene: Scene, own: Scene | None) -> None:
        def swap() -> None:
            nonlocal own
            own, self.own_scene = self.own_scene, own

        self._record(replace(self.document, scene=scene), jump=swap)
        swap()
        self._announce()

    def _refusal(self, scene: Scene, by: str) -> str:
        control = locks.violated_control(self.document, scene, by)
        if self.permits(control):
            return ""
        self.changed.emit()  # A widget may have run ahead of the document.
        return locks.lock_message(control)

    def _record(
        self, document: Document, origin: object = None, live: bool = False, jump: object = None
    ) -> None:
        if self.validated:
            self._proven = copy(self.history)
        if live and self._gesture is origin:
            self.history.present = document
        else:
            self.history.push(document, jump)
        self._origin, self._gesture = origin, origin if live else None
        self._onward = None

    def _travel(self, move: Callable[[], None], onward: Callable[[], bool] | None = None) -> None:
        """Moves through the history, and keeps the view where it still applies."""
        before = self.scene
        move()
        swap, self.history.last_jump = self.history.last_jump, None
        if callable(swap):
            swap()
        else:
            view = self.scene.view if self.scene.domain != before.domain else before.view
            scene = replace(self.scene, view=replace(view, camera=before.view.camera))
            self.history.present = replace(self.document, scene=scene)
        self._origin = self._gesture = None
        self._onward = onward
        self._announce()

    def _announce(self, live: bool = False, rest: int = DRAG_IDLE_MS) -> None:
        if self._exercise_key != _exercise_key(self.document):
            self._begin()  # It has its own locks and layout, and work begun on the last must not reach it.
        self.mid_gesture, self.live = self.live and live, live
        if live:
            self._rest.start(rest)
        else:
            self._rest.stop()
        if self._examined != (essence := _network_key(self.scene)):
            self._examined, self.error_search = essence, ErrorSearch(self.scene.plotted)
            self._unchecked = True
        # Each job would build its own copy of a large network if it took the newest scene of a drag.
        # So all draw one scene, and the newest waits for them.
        self.deferred = live and self._drawing
        if self.deferred:
            self.changed.emit()
            self.mid_gesture = False
        else:
            self._redraw()

    def _redraw(self) -> None:
        if self._unchecked:
            self._unchecked = False
            self.worker.submit(self._checked, map(_validate_history, [copy(self.history)]))
        if not self.live:
            self.worker.submit(History, self.history.pack(), urgent=False)
        self.changed.emit()
        self.mid_gesture = False
        self.outdated.emit()
        if self.live and self._slow:
            self._drawing = True
            self.worker.submit(self._drawn, iter([True]))

    def _drawn(self, _: bool) -> None:
        """The jobs that were asked for before this one have given their first results."""
        self._drawing = False
        if self.deferred:
            self.deferred, self.mid_gesture = False, True
            self._redraw()

    def _checked(self, verdict: tuple[History, str, bool]) -> None:
        history, complaint, self._slow = verdict
        if not complaint:
            # Late news, perhaps of another document, must not replace what is known of this scene.
            self._proven = self._proven if self.validated else history
        elif _network_key(self.scene) == _network_key(history.present.scene):
            # An edit that another overtook before its verdict is still a step, which undo and redo pass over.
            if self._onward and self._onward():
                return
            origin = self.refusing = self._origin
            self._travel(lambda: setattr(self, "history", copy(self._proven)))
            self.refusing = None
            self.refused.emit(origin, complaint)

    def _receive(self) -> None:
        """Passes a result of the worker to its job's key, which is the method that takes it."""
        if not (taken := self.worker.take()):
            return
        receiver, outcome = taken
        assert callable(receiver)
        if not isinstance(outcome, Exception):
            receiver(outcome)
            self.answered.emit()
        elif not isinstance(outcome, InputError):
            sys.excepthook(type(outcome), outcome, outcome.__traceback__)
        # Otherwise the scene is at fault. That fails every job alike, and `_checked` says so once.


def build_error(scene: Scene) -> str:
    """Builds the network, and says why that fails, if it does."""
    try:
        _ = scene.network
    except InputError as error:
        return str(error)
    return ""


def _validate_history(history: History) -> tuple[History, str, bool]:
    """Also says whether its network is slow to build."""
    scene = history.present.scene
    complaint = build_error(scene)
    slow = not complaint and scene.model.recipe and scene.network.link_count > SLOW_LINKS
    return history, complaint, bool(slow)


def _exercise_key(document: Document) -> str:
    return document.exercise.key if document.exercise else ""


def _network_key(scene: Scene) -> tuple[object, ...]:
    """What a scene's network and error depend on."""
    return scene.target, scene.domain, scene.model.recipe, scene.model.network
