"""The line on a terminal that says what a command is doing, how far it is, and how long it has taken."""

import os
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout
from threading import Event, Lock, Thread
from typing import Any, TextIO, TypeVar, cast

T = TypeVar("T")
DELAY, INTERVAL = 0.5, 0.1
"""Seconds before the line first appears, which a quick command never reaches, and between its updates."""

_title, _share = "Starting", 0.0


def say(title: str) -> None:
    """Names what the command does from now on."""
    global _title
    _title = title


def run(title: str, work: Generator[float | None, None, T]) -> T:
    """As `finish`, and shows the share that is done if the work knows it."""
    global _share
    say(title)
    _share = 0
    with closing(work):
        while True:
            try:
                _share = next(work) or _share
            except StopIteration as end:
                result: T = end.value
                _share = 0
                return result


@contextmanager
def shown() -> Iterator[None]:
    """Keeps the line up to date if standard error is a terminal, and out of the way of all that is printed.

    A thread draws it, so that its clock also runs through work that never pauses.
    """
    if not sys.stderr.isatty():
        yield
        return
    line, ended = _StatusLine(sys.stderr), Event()
    thread = Thread(target=line.follow, args=[ended], daemon=True)
    out, err = (cast(TextIO, _Output(stream, line)) for stream in (sys.stdout, sys.stderr))
    with redirect_stdout(out), redirect_stderr(err):
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


class _StatusLine:
    """Uses only spaces and carriage returns, since the older consoles of Windows know no escape codes."""

    def __init__(self, terminal: TextIO) -> None:
        self._terminal, self._lock, self._length = terminal, Lock(), 0
        self._in_mid_line = False

    def follow(self, ended: Event) -> None:
        start, wait = time.monotonic(), DELAY
        while not ended.wait(wait):
            state = f"… {_share:.0%}," if _share else "…"
            state += f" {time.monotonic() - start:.0f} s"
            # A line that wrapped could not be erased.
            room = (os.get_terminal_size(self._terminal.fileno()).columns or 80) - 1
            with self._lock:
                if not self._in_mid_line:
                    self._draw((_title[: max(0, room - len(state))] + state)[:room])
            wait = INTERVAL
        with self._lock:
            self._draw("")

    def write(self, stream: TextIO, text: str) -> int:
        with self._lock:
            self._draw("")
            count = stream.write(text)
            stream.flush()
            if text and stream.isatty():
                self._in_mid_line = not text.endswith("\n")
        return count

    def _draw(self, text: str) -> None:
        if text or self._length:
            # The cursor rests at the start, so that Ctrl+C's echo, or another program's line, overwrites it.
            self._terminal.write(f"\r{text:<{self._length}}\r")
            self._terminal.flush()
            self._length = len(text)


class _Output:
    """A stream that erases the line before it writes."""

    def __init__(self, stream: TextIO, line: _StatusLine) -> None:
        self._stream, self._line = stream, line

    def write(self, text: str) -> int:
        return self._line.write(self._stream, text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
