"""Writing a file so that a failure leaves the old one whole, and a file of another kind is left alone."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from explorer.errors import InputError

DOCUMENT, MODEL, WEIGHTS = "an nn-explorer document", "an ONNX model", "a NumPy archive"
PAGE, MARKS = "an exported page", "a table of marks"
SIGNATURES = {
    DOCUMENT: rb"PK\x03\x04.{26}(arrays/|document\.json)",
    MODEL: rb"\x08.[\x12\x1a\x22\x28\x32\x3a\x42]",
    WEIGHTS: rb"PK\x03\x04.{26}\w+\.npy",
    "a Gradescope autograder": rb"PK\x03\x04.{26}setup\.sh.*assignment\.nnx",
    "a PowerPoint deck": rb"PK\x03\x04.*ppt/",
    "a PNG image": rb"\x89PNG",
    "a GIF animation": rb"GIF8",
    "a PDF file": rb"%PDF",
    "an SVG drawing": rb"(<[?!][^>]*>\s*)*<svg",
    # People's own tables, scripts and papers have these suffixes too, so only what we write counts.
    "a table of exported values": rb"[^\n]*,network\d*(,residual\d*)*(,wrong)?\r\n",
    MARKS: rb"\xef\xbb\xbf(student,id,points,out of,met,|file,met,value,hidden neurons,proven,remarks\n)",
    "an exported script": rb'"""net\(x\) takes',
    PAGE: rb'<!doctype html>\n[^\n]*<meta name="generator" content="nn-explorer">',
    "an exported diagram": rb"% Compile with pdflatex\. For Beamer",
}
"""How each kind of file that is written begins. A name proves nothing, since it may be mistyped or a link."""
HEAD = 2**17
"""Bytes that hold any signature, even the header of a table with 4,096 inputs."""
NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|^(CON|PRN|AUX|NUL|COM[1-9]|LPT[1-9]) *(\.|$)', re.IGNORECASE)
"""Finds what Windows forbids in a file's name: certain characters, and the names of its devices."""


@contextmanager
def atomic_write(path: str | os.PathLike[str], any_kind: bool = False) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is whole, unless a file of another kind is there.

    `any_kind` is for a caller that has itself found the file there to be an earlier result.
    """
    final = Path(os.path.realpath(path))
    check_writable(path, any_kind=any_kind)
    with _explained(path), _draft(final.parent) as (draft, file):
        yield file
        file.flush()
        os.fsync(file.fileno())
        if final.exists():
            check_writable(path, kind_of(draft) or "another kind of file", any_kind)
            shutil.copymode(final, draft)
        if sys.platform == "win32":
            file.close()  # It renames no open file.
            for _ in range(10):  # Virus scanners and backup programs open each new file for a moment.
                with suppress(PermissionError):
                    draft.replace(final)
                    return
                time.sleep(0.05)
        draft.replace(final)


def check_writable(path: str | os.PathLike[str], kind: str | None = None, any_kind: bool = False) -> None:
    """Raises InputError unless a file of this kind, or else of some kind of ours, may be written there."""
    if sys.platform == "win32" and (forbidden := NOT_ON_WINDOWS.search(Path(path).name)):
        raise InputError(f"Cannot write {path}: Windows does not allow “{forbidden[0]}” in a file's name.")
    final = Path(os.path.realpath(path))
    with _explained(path):
        final.parent.stat()
        if not final.exists():
            return
        # Renaming would go through a read-only file, or replace a device.
        if not (final.is_file() and os.access(final, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is read-only, or not a file.")
        found = kind_of(final)
        if final.stat().st_size and not (any_kind or (found and kind in (None, found))):
            what = f"{found}, not {kind}" if found else "a file of your own, not an earlier save or export"
            raise InputError(f"Cannot write {path}: it is {what}. Choose another name.")


def kind_of(path: Path) -> str | None:
    """Its key in SIGNATURES, if it has one."""
    with path.open("rb") as file:
        head = file.read(HEAD)
    return next((kind for kind, start in SIGNATURES.items() if re.match(start, head, re.DOTALL)), None)


def same_file(one: str | os.PathLike[str], other: str | os.PathLike[str]) -> bool:
    """Whether both exist and are one file, whatever the spelling, the case or the links."""
    return os.path.exists(one) and os.path.exists(other) and os.path.samefile(one, other)


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        held = sys.platform == "win32" and isinstance(error, PermissionError)
        advice = " If it is open in another program, close it there." if held else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{advice}") from error


@contextmanager
def _draft(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new hidden file, locked for as long as it is open. Those that nobody holds were left by a kill."""
    for left in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            _remove_unless_held(left)
    while True:
        draft = folder / f".{uuid4().hex}.part"
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # Where there are no locks, no draft is removed either.
                    _lock(file, wait=True)
                if draft.exists():  # Another writer may have removed it before it was locked.
                    yield draft, file
                    return
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_unless_held(draft: Path) -> None:
    if sys.platform == "win32":
        # It removes no open file. A recent one may be closed only because it is about to be renamed.
        if time.time() - draft.stat().st_mtime > 60:
            draft.unlink()
    else:
        with draft.open("r+b") as file:
            _lock(file, wait=False)
            draft.unlink()


def _lock(file: BinaryIO, wait: bool) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
