"""Shares out independent chunks of NumPy work over the cores. NumPy lets go of the GIL while it computes."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from math import inf
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
LEAST_SIZE = 50_000

# More threads than this would only queue for the GIL, and the window with them.
_threads = min(os.cpu_count() or 1, 8)
_pool = ThreadPoolExecutor(max(1, _threads - 1), "chunks")


def use_one_thread() -> None:
    """For a process that is one of many, which fill the cores already."""
    global _threads
    _threads = 1


def map_threaded(function: Callable[[T], R], items: Iterable[T], size: float = inf) -> list[R]:
    """As `[function(item) for item in items]`, on this thread and on those of the pool that are idle.

    `size` is about how many numbers each NumPy call works on. Short calls stay on this thread, since they
    take less time than the GIL needs to change hands. Cut the work by its size and never by the number of
    cores, so that every computer rounds alike. Calls may be nested, and they inherit `np.errstate`.
    """
    waiting = deque(enumerate(items))
    if size < LEAST_SIZE or len(waiting) < 2:
        return [function(item) for _, item in waiting]
    results, errors = dict[int, R](), dict[int, BaseException]()

    def work() -> None:
        with suppress(IndexError):  # None is left.
            while not errors:
                index, item = waiting.popleft()
                try:
                    results[index] = function(item)
                except BaseException as error:
                    errors[index] = error

    others: list[Future[None]] = []
    try:
        with suppress(RuntimeError):  # The pool closes when the main thread ends, and others may outlive it.
            others += (_pool.submit(copy_context().run, work) for _ in range(min(_threads, len(waiting)) - 1))
        work()
    finally:
        waiting.clear()
        # Only those that have begun are waited for, so a busy pool holds nobody up.
        wait([future for future in others if not future.cancel()])
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(results))]


def slices(count: int, size: int) -> list[slice]:
    """Cuts `range(count)` into the fewest pieces of at most `size`, which are about equally long."""
    pieces = -(-count // max(1, size))
    return [slice(count * k // pieces, count * (k + 1) // pieces) for k in range(pieces)]
