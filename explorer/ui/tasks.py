"""Runs long work and file work off the GUI thread, and hands the results back to it."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from threading import local
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from explorer.errors import InputError
from explorer.work import Work

T = TypeVar("T")
_this_thread = local()


@dataclass(eq=False)
class Task:
    """A piece of work that is running, or waiting for its turn."""

    title: str
    key: str
    then: Callable[[Any], object]
    failed: Callable[[InputError], object] | None
    cancelled: Callable[[], object] | None
    share: float | None = None
    """How much of it is done, if it knows."""
    stopped: bool = False
    stale: bool = False
    """Whether its result is to be dropped, even if it has one."""


class Tasks(QObject):
    """All callbacks are called on the GUI thread."""

    failed = Signal(str)
    """The message of an InputError that had no callback of its own."""
    changed = Signal()
    """A task has been asked for, or is over."""
    _posted = Signal(object, object)
    """A function to call on the GUI thread, and its argument."""

    def __init__(self) -> None:
        super().__init__()
        self.running: list[Task] = []
        self._files = 0
        self._closed = False
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._file_thread = ThreadPoolExecutor(1, "files")
        self._posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def pending(self) -> int:
        """How much work is under way that the status bar does not show: file work, and untitled tasks."""
        return self._files + sum(not task.title for task in self.running)

    def run(
        self,
        title: str,
        work: Work[T],
        then: Callable[[T], object],
        *,
        key: str | None = None,
        failed: Callable[[InputError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None:
        """Does the work, and calls `then` with its result. The status bar shows it if it has a title.

        `key` names the kind of work, as in "Cancel export". Tasks of one key run in the order asked,
        and those of different keys do not wait for each other.
        """
        if self._closed:
            return
        self.running.append(task := Task(title, key or "task", then, failed, cancelled))
        if task.key not in self._threads:
            self._threads[task.key] = ThreadPoolExecutor(1, task.key)
        future = self._threads[task.key].submit(_drive, task, work)
        future.add_done_callback(partial(self._posted.emit, partial(self._finish, task)))
        self.changed.emit()

    def run_file(self, function: Callable[[], T], then: Callable[[T], object] = lambda _: None) -> None:
        """Reads or writes a file, after all file work asked before. It cannot be cancelled."""
        self._files += 1
        future = self._file_thread.submit(function)
        future.add_done_callback(partial(self._posted.emit, partial(self._finish_file, then)))

    def report(self, receive: Callable[[T], object], value: T) -> None:
        """Passes a partial result from running work to `receive`, unless its task is cancelled first."""
        task = _this_thread.task
        self._posted.emit(lambda value: task.stale or receive(value), value)

    def busy(self, key: str | None = None) -> bool:
        """Whether there is a task of this key, or of any key."""
        return any(key in (None, task.key) for task in self.running)

    def cancel(self, key: str, keep_finished: bool = False) -> None:
        """Stops the tasks of a key, and drops even a result that is already on its way.

        The user's Cancel does `keep_finished`, since a file that has been written should be reported.
        """
        for task in self.running:
            if task.key == key:
                task.stopped = True
                task.stale |= not keep_finished

    def close(self) -> None:
        """Cancels the tasks and finishes the file work, so that no save is cut short. Waits for both."""
        self._closed = True
        for key in self._threads:
            self.cancel(key)
        for thread in (*self._threads.values(), self._file_thread):
            thread.shutdown()

    def _receive(self, function: Callable[[Any], object], argument: object) -> None:
        function(argument)

    def _finish(self, task: Task, future: Future[Any]) -> None:
        self.running.remove(task)
        if self._closed:  # Its receivers may be gone.
            return
        self.changed.emit()
        if not (task.stale or isinstance(future.exception(), CancelledError)):
            self._deliver(future, task.then, task.failed)
        elif task.cancelled:
            task.cancelled()

    def _finish_file(self, then: Callable[[Any], object], future: Future[Any]) -> None:
        self._files -= 1
        self._deliver(future, then, None)

    def _deliver(
        self, future: Future[T], then: Callable[[T], object], failed: Callable[[InputError], object] | None
    ) -> None:
        try:
            result = future.result()
        except InputError as error:
            if failed:
                failed(error)
            else:
                self.failed.emit(str(error))
        else:
            then(result)


def in_one_step(function: Callable[[], T]) -> Work[T]:
    """A function as work, which can be cancelled only before it starts."""
    yield None
    return function()


def _drive(task: Task, work: Work[T]) -> T:
    _this_thread.task = task
    with closing(work):
        while not task.stopped:
            try:
                task.share = next(work) or task.share
            except StopIteration as end:
                result: T = end.value
                return result
    raise CancelledError
