"""Runs jobs on a thread of their own."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from threading import Condition, Thread
from typing import TypeAlias

Job: TypeAlias = Iterator[object]
"""Yields results, coarse to fine, and None wherever it may be put aside."""


class Worker:
    """The newest job for each key wins.

    A job that has started always gets as far as its first result, or a steady drag would show nothing.
    Refinements take turns, and run only while no new job waits. Background jobs get what time is left.
    """

    def __init__(self, notify: Callable[[], None]) -> None:
        """`notify` is called on the worker's thread for each result that there is to `take`."""
        self._notify = notify
        self._results: deque[tuple[Hashable, object]] = deque()
        self._new: dict[Hashable, Job] = {}
        self._refining: dict[Hashable, Job] = {}
        self._background: dict[Hashable, Job] = {}
        self._current: Hashable | None = None
        self._dropped = self._cancelled = self._in_background = False
        self.closed = False
        self._changed = Condition()
        self._thread = Thread(target=self._run, name="engine", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        """Background jobs do not count."""
        with self._changed:
            busy = self._current is not None and not self._in_background
            return not self._new and not self._refining and not busy

    def submit(self, key: Hashable, job: Job, urgent: bool = True) -> None:
        """A job that is not urgent runs like a refinement from the start."""
        with self._changed:
            self._stop_refining(key)
            (self._new if urgent else self._refining)[key] = job
            self._changed.notify()

    def submit_background(self, key: Hashable, job: Job) -> None:
        with self._changed:
            self._stop_refining(key)
            self._background[key] = job
            self._changed.notify()

    def take(self) -> tuple[Hashable, object] | None:
        """The oldest result and its key, unless it was cancelled. A job that fails gives its exception."""
        with self._changed:
            # After closing, the receiver may be gone.
            return self._results.popleft() if self._results and not self.closed else None

    def cancel(self, key: Hashable) -> None:
        """Stops the key's job, and drops its results that have not been taken."""
        with self._changed:
            self._stop_refining(key)
            self._new.pop(key, None)
            self._cancelled |= key == self._current
            self._results = deque(result for result in self._results if result[0] != key)

    def close(self) -> None:
        """Returns once the slice of work in hand is done."""
        with self._changed:
            self.closed = True
            self._changed.notify()
        self._thread.join()

    def _stop_refining(self, key: Hashable) -> None:
        self._refining.pop(key, None)
        self._background.pop(key, None)
        self._dropped |= key == self._current

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.closed or self._new or self._refining or self._background)
                if self.closed:
                    return
                is_new = bool(self._new)
                queue = self._new or self._refining or self._background
                self._in_background = queue is self._background
                key = self._current = next(iter(queue))
                job, self._dropped, self._cancelled = queue.pop(key), False, False
            unfinished = self._advance(key, job, is_new)
            with self._changed:
                if unfinished and not self._dropped:
                    (self._background if self._in_background else self._refining)[key] = job
                self._current = None

    def _advance(self, key: Hashable, job: Job, to_a_result: bool) -> bool:
        try:
            while (result := next(job)) is None:
                if self.closed or self._cancelled or not to_a_result:
                    return True
        except StopIteration:
            return False
        except Exception as error:
            self._deliver(key, error)
            return False
        self._deliver(key, result)
        return True

    def _deliver(self, key: Hashable, result: object) -> None:
        with self._changed:
            if self._cancelled:
                return
            self._results.append((key, result))
        self._notify()
