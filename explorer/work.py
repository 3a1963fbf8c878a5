"""Long computations as generators, which a caller can pause, cancel, or run to the end."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, TypeAlias, TypeVar

import numpy as np

T = TypeVar("T")
Y = TypeVar("Y")
Work: TypeAlias = Generator[float | None, None, T]
"""Yields often, with the share that is done where it knows, and returns its result. Closing it cancels it."""
S = TypeVar("S", bound=float | None)


def finish(work: Generator[object, None, T]) -> T:
    """Does all of it now."""
    with closing(work):
        while True:
            try:
                next(work)
            except StopIteration as end:
                result: T = end.value
                return result


def last_result(results: Iterator[T | None]) -> Generator[None, None, T]:
    """Runs a series of ever better results to its end, and returns the last."""
    found = None
    for result in results:
        found = result or found
        yield None
    assert found
    return found


def held_at(share: S, work: Work[T]) -> Generator[S, None, T]:
    """Does a part of some larger work, and yields the progress of the whole in place of its own."""
    while True:
        yield share
        try:
            next(work)
        except StopIteration as end:
            result: T = end.value
            return result


def quietly(work: Iterator[Y]) -> Generator[Y, None, Any]:
    """Without NumPy's warnings. Only for a step at a time, since other arithmetic goes on in between."""
    while True:
        with np.errstate(all="ignore"):
            try:
                step = next(work)
            except StopIteration as end:
                return end.value
        yield step


def as_part(work: Work[T], index: int, count: int) -> Work[T]:
    """Does the part `index` of `count` equal ones, and yields the progress of the whole."""
    return within(index / count, (index + 1) / count, work)


def within(start: float, end: float, work: Work[T]) -> Work[T]:
    """Does the part of some larger work that takes its progress from `start` to `end`."""
    share = 0.0
    with closing(work):
        while True:
            yield start + share * (end - start)
            try:
                share = max(share, min(next(work) or 0, 1))
            except StopIteration as end:
                result: T = end.value
                return result
