"""A copy of unsaved work, which outlives a crash."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from PySide6.QtCore import QLockFile

from explorer.document import file
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.ui.tasks import Tasks


class RecoveredWork(NamedTuple):
    document: Document
    origin: Path | None
    stamp: str
    """Of the version of that file that the work began from."""
    take_over: Callable[[], None]
    """Makes the copy this window's own. Until then, closing the window leaves it for the next."""


class Autosave:
    """Each window keeps one copy, under a lock. A copy whose lock can be taken was left by a dead process."""

    def __init__(self, folder: Path, tasks: Tasks) -> None:
        self._folder, self._tasks = folder, tasks
        self._copy = folder / f"{uuid4().hex}.nnx"
        self._lock = _lock_of(self._copy)

    def keep(self, document: Document, origin: Path | None, stamp: str) -> None:
        self._tasks.run_file(partial(self._write, document, f"{origin or ''}\0{stamp}"))

    def discard(self) -> None:
        self._tasks.run_file(self._remove)

    def abandoned(self) -> bool:
        """Whether there is anything to recover. Call this and `recover` as file work."""
        return any(_lock_of(copy).tryLock(0) for copy in self._folder.glob("*.nnx"))

    def recover(self, wanted: Path | None) -> RecoveredWork | None:
        """Reads the newest abandoned copy, of the file `wanted` if one is given."""
        left = []
        for copy in self._folder.glob("*.nnx"):
            with suppress(FileNotFoundError):  # Another window may remove its own at any moment.
                left.append((copy.stat().st_mtime, copy))
        for _time, copy in sorted(left, reverse=True):
            note, lock = copy.with_suffix(".txt"), _lock_of(copy)
            if not lock.tryLock(0):
                continue
            text = note.read_text("utf-8", "surrogateescape") if note.exists() else ""
            name, _, stamp = text.partition("\0")
            origin = Path(name) if name else None
            if wanted in (None, origin):
                with suppress(InputError):  # Left for a version that can read it.
                    take_over = partial(self._take_over, copy, lock)
                    return RecoveredWork(
                        file.read(copy), origin, stamp, partial(self._tasks.run_file, take_over)
                    )
            lock.unlock()
        return None

    def _take_over(self, copy: Path, lock: QLockFile) -> None:
        self._remove()
        self._copy, self._lock = copy, lock

    def _write(self, document: Document, note: str) -> None:
        try:
            _ = document.network
        except InputError:
            return  # The workspace is about to take this edit back.
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            self._copy.with_suffix(".txt").write_text(note, "utf-8", "surrogateescape")
        except OSError as error:
            raise InputError(
                f"Cannot keep a copy of unsaved work in {self._folder}: {error.strerror}."
            ) from error
        file.write(document, self._copy)

    def _remove(self) -> None:
        if self._lock.isLocked():
            self._copy.unlink(missing_ok=True)
            self._copy.with_suffix(".txt").unlink(missing_ok=True)
            self._lock.unlock()


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process is gone, however old it is.
    return lock
