"""Shares out independent pieces of work over all cores. Drawing holds the GIL, so threads would not help."""

import faulthandler
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import lru_cache
from math import inf
from multiprocessing import resource_tracker
from time import monotonic
from typing import Any, Self, TypeVar

import cloudpickle
import loky

from explorer.errors import InputError
from explorer.threads import use_one_thread
from explorer.work import Work, finish

T = TypeVar("T")
R = TypeVar("R")
WORTH_SECONDS = 1.5
"""Other processes start only if this much work seems to be left, since each needs a second to start."""
_WATCH_INTERVAL = 0.5
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}


class ProcessPool:
    """This process, and one more for each other core once they are worth starting. Closing it kills them."""

    def __init__(self) -> None:
        self._others = loky.cpu_count() - 1
        self._executor: Any = None
        self._started: list[Future[None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def map(
        self, function: Callable[[T], Work[R]], items: Sequence[T], receive: Callable[[R], object]
    ) -> Work[None]:
        """Gives `receive` each item's result, in order, and yields the share that is done.

        The function, the items and the results may be copied to other processes, so what the function
        changes may be lost.
        """
        waiting, running = deque(enumerate(items)), dict[Future[R], int]()
        results, received, began = dict[int, R](), 0, monotonic()
        pickled = lru_cache(lambda: cloudpickle.dumps(function))

        def share_out() -> float:
            nonlocal received
            for future in [future for future in running if future.done()]:
                results[running.pop(future)] = future.result()
            while received in results:
                receive(results.pop(received))
                received += 1
            if (monotonic() - began) * len(waiting) > WORTH_SECONDS * (received + 1):
                self._start(pickled)
            # Each has its next item at hand, except at the end, where this process could do it sooner.
            ready = sum(future.done() for future in self._started)
            while waiting and len(running) < ready * (1 + (len(waiting) > ready)):
                index, item = waiting.popleft()
                running[self._executor.submit(_run, pickled(), item)] = index
            return received / len(items)

        try:
            while received < len(items):
                if waiting:
                    index, item = waiting.popleft()
                    results[index] = yield from _between_steps(function(item), share_out)
                else:
                    wait(running, 0.1, FIRST_COMPLETED)
                yield share_out()
        except BrokenExecutor as error:
            raise InputError("A process that shared the work ended, perhaps for lack of memory.") from error

    def _start(self, pickled: Callable[[], bytes]) -> None:
        if self._executor or not self._others:
            return
        self._executor = _new_executor(self._others)
        self._started = [_launch(self._executor, pickled()) for _ in range(self._others)]


def map_isolated(
    function: Callable[[T], Work[R]], items: Sequence[T], seconds: float
) -> Work[list[R | None]]:
    """Works on items that cannot be trusted, on every core but never in this process.

    An item's result is None if it ends its process, or if its work does not yield for so many seconds.
    """
    pickled, waiting = cloudpickle.dumps(function), deque(enumerate(items))
    results: list[R | None] = [None] * len(items)
    # An executor breaks with any of its processes, so each has just one, and one item at a time.
    running: dict[Future[Any], tuple[Any, int | None]] = {}
    done = 0
    with ExitStack() as stack:
        while done < len(items):
            for _ in range(min(loky.cpu_count() - len(running), len(waiting))):
                executor = _new_executor(1)
                stack.callback(executor.shutdown, kill_workers=True)
                running[_launch(executor, pickled)] = executor, None
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                executor, index = running.pop(future)
                done += index is not None
                try:
                    result = future.result()
                except BrokenExecutor as error:
                    if index is None:
                        raise InputError("A process that was to share the work could not start.") from error
                    executor.shutdown()
                    continue
                if index is not None:
                    results[index] = result
                if waiting:
                    index, item = waiting.popleft()
                    running[executor.submit(_run_watched, pickled, item, seconds)] = executor, index
            yield done / len(items)
    return results


def _new_executor(count: int) -> Any:
    # Unlike "spawn", "loky" does not run a user's script again. A stand-alone app has only "spawn".
    context = loky.backend.get_context("spawn" if getattr(sys, "frozen", False) else "loky")
    return loky.ProcessPoolExecutor(count, context=context, initializer=_initialise, env=ONE_BLAS_THREAD)


def _launch(executor: Any, pickled: bytes) -> Future[None]:
    """Submits the first job, which starts the processes.

    A terminal sends Ctrl+C to them too, and each would print a traceback. So they are started from a thread
    that blocks it, which they inherit, and which is itself never interrupted halfway.
    """

    def submit() -> Future[None]:
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # loky would start it next, which unblocks the signal.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return executor.submit(_prepare, pickled)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(submit).result()


def _initialise() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows cannot block it.
    use_one_thread()


def _between_steps(work: Work[R], act: Callable[[], float]) -> Work[R]:
    with closing(work):
        while True:
            yield act()
            try:
                next(work)
            except StopIteration as end:
                result: R = end.value
                return result


_load = lru_cache(maxsize=1)(pickle.loads)


def _prepare(pickled: bytes) -> None:
    """Imports what the function needs."""
    _load(pickled)


def _run(pickled: bytes, item: object) -> object:
    return finish(_load(pickled)(item))


def _run_watched(pickled: bytes, item: object, seconds: float) -> object:
    """The watchdog of faulthandler needs no GIL, so it also ends a process that is stuck in a library."""
    with open(os.devnull, "wb") as nowhere:
        set_at = -inf

        def postpone() -> float:
            nonlocal set_at
            # Setting it waits for a thread, which is too slow for every step on a busy computer.
            if (now := monotonic()) > set_at + _WATCH_INTERVAL:
                faulthandler.dump_traceback_later(seconds + _WATCH_INTERVAL, exit=True, file=nowhere)
                set_at = now
            return 0

        try:
            return finish(_between_steps(_load(pickled)(item), postpone))
        finally:
            faulthandler.cancel_dump_traceback_later()
