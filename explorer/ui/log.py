"""The record of errors that nobody foresaw. The command line uses it too, so it needs no window."""

import faulthandler
import logging
import os
import platform
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

LIMIT = 500_000
"""Bytes in a file. A full log becomes errors.log.1, in place of the one before."""


def record(error: BaseException, folder: Path) -> str:
    """Writes the traceback to the log, and gives one line that says what happened and where the log is."""
    path, cause = folder / "errors.log", " ".join(f"{type(error).__name__}: {error}".split())[:160]
    details = {"msg": f"Python {platform.python_version()} on {platform.platform()}"}
    entry = logging.makeLogRecord(details | {"exc_info": (type(error), error, error.__traceback__)})
    try:
        folder.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(path, maxBytes=LIMIT, backupCount=1, encoding="utf-8", errors="replace")
        log.setFormatter(logging.Formatter("\n%(asctime)s %(message)s"))
        log.emit(entry)
        log.close()
    except OSError as failure:
        return f"An unexpected error ({cause}). It could not be logged in {path}: {failure.strerror}."
    return f"An unexpected error ({cause}). The details are in {path}"


def trace_crashes(folder: Path) -> None:
    """If the process dies in compiled code, every thread's stack goes to crashes.log."""
    # There faulthandler also answers the harmless COM exceptions of file dialogs, and can crash in doing so.
    if sys.platform == "win32":
        return
    with suppress(OSError):  # A folder that cannot be written is no reason not to start.
        folder.mkdir(parents=True, exist_ok=True)
        # A bare descriptor stays open for as long as the process lives.
        log = os.open(folder / "crashes.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        if os.fstat(log).st_size > LIMIT:
            os.ftruncate(log, 0)
        faulthandler.enable(log)
