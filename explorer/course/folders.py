"""Marks a folder of returned files into a CSV."""

import csv
import io
import multiprocessing
import os
import re
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic
from zipfile import BadZipFile, ZipFile

from explorer.atomic import atomic_write
from explorer.document.exercise import Exercise
from explorer.engine.marking import Grade, grade_work
from explorer.errors import InputError
from explorer.exchange.reading import SUFFIXES, open_document
from explorer.words import counted
from explorer.work import Work

SECONDS = 30.0
"""After so long without progress, a file is stuck. Marking itself is bounded by work, not by the clock,
so that a slow computer gives the same marks. Its longest step takes under a second."""
MOST_BYTES = 2**27
"""Of a file, as it lies and unpacked."""
COLUMNS = "file", "met", "value", "hidden neurons", "proven", "remarks"
_MODELS = ".nnx", *SUFFIXES


def grade_folder(
    exercise: Exercise, folder: Path, output: Path | None, own: Path | None = None, seconds: float = SECONDS
) -> Work[tuple[str, str]]:
    """Returns the table and a summary, and writes the table to `output`. The file `own` is passed over."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. If it is an archive, unpack it first.")
    ours = {os.path.realpath(name) for name in (own, output) if name}
    files = [
        each
        for each in _iter_returned_files(folder)
        if each[0].is_symlink() or os.path.realpath(each[0]) not in ours
    ]
    paths = [path for path, meant in files if meant]
    if not paths:
        raise InputError(f"There are no .nnx, .onnx, .keras or .h5 files in {folder}.")
    marks: dict[str, Grade] = {}
    # Opened first, so that a place that cannot be written is found before the work is done.
    with atomic_write(output) if output else io.BytesIO() as stream:
        with closing(_iter_grades(exercise, paths, seconds)) as each:
            for found in each:
                if found:
                    marks[found[0].relative_to(folder).as_posix()] = found[1]
                yield len(marks) / len(paths)
        text = _format_csv(marks.items())
        # The signature tells Excel that it is UTF-8.
        stream.write(text.encode("utf-8-sig"))
    met, unmeasured = sum(m.met for m in marks.values()), sum(m.value is None for m in marks.values())
    summary = f"{met:,} of {len(marks):,} met the goal. {unmeasured:,} could not be measured."
    if others := [path.name for path, meant in files if not meant]:
        names = ", ".join(others[:5]) + (", …" if len(others) > 5 else "")
        summary += f" {counted(len(others), 'other file')} passed over: {names}."
    return text, summary


def _iter_returned_files(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it gets a row. Models and archives do, and all of a subfolder with neither."""
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(filter(_is_submission, folders))
        paths = [Path(parent, name) for name in sorted(filter(_is_submission, names))]
        models = {path for path in paths if path.suffix.lower() in (*_MODELS, ".zip")}
        bare = not (models or folders or Path(parent) == folder)
        yield from ((path, bare or path in models) for path in paths)
    yield from ((Path(error.filename), True) for error in unreadable)


def _is_submission(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in ("__macosx", "thumbs.db", "desktop.ini")


def _iter_grades(
    exercise: Exercise, paths: list[Path], seconds: float
) -> Generator[tuple[Path, Grade] | None, None, None]:
    """Grades the files in one other process. Only a file that hangs or ends it costs another start."""
    context, waiting = multiprocessing.get_context("spawn"), deque(paths)
    while waiting:
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(exercise, theirs), daemon=True)
        process.start()
        theirs.close()
        try:
            try:
                ours.recv()
            except EOFError as error:
                raise InputError("The process that marks the files could not start.") from error
            while waiting:
                ours.send(path := waiting.popleft())
                try:
                    if not (mark := (yield from _await_grade(ours, seconds))):
                        yield path, _refusal_grade(f"It made no progress within the limit of {seconds:g} s.")
                        break
                    yield path, mark
                except (EOFError, ConnectionError):
                    yield path, _refusal_grade("Marking it crashed, or ran out of memory.")
                    break
        finally:
            process.kill()
            process.join()
            ours.close()


def _await_grade(pipe: Connection, seconds: float) -> Generator[None, None, Grade | None]:
    """Waits for a grade, or returns None if the file is stuck. Yields meanwhile, so it can be cancelled."""
    end = monotonic() + seconds
    while True:
        if pipe.poll(0.1):
            if isinstance(news := pipe.recv(), Grade):
                return news
            end = monotonic() + seconds
        elif monotonic() > end:
            return None
        yield None


def _serve(exercise: Exercise, pipe: Connection) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        pipe.send("ready")
        while True:
            work = grade_file(exercise, pipe.recv())
            try:
                while True:
                    pipe.send(next(work))  # A sign of progress.
            except StopIteration as end:
                pipe.send(end.value)


def grade_file(exercise: Exercise, path: Path) -> Generator[None, None, Grade]:
    try:
        _check_file(path)
        scene = open_document(path).scene
        yield None
        return (yield from grade_work(exercise, scene))
    except InputError as error:
        return _refusal_grade(str(error))
    except OSError as error:
        return _refusal_grade(f"It cannot be read: {error.strerror}.")
    except Exception as error:  # whatever one file sets off, the others are still marked
        return _refusal_grade(f"It could not be marked: {error!r}.")


def _check_file(path: Path) -> None:
    # A link could point at the solution, or at another student's work.
    if path.is_symlink() or not path.is_file():
        raise InputError("It is not a plain file, or cannot be read.")
    if path.suffix.lower() not in _MODELS:
        advice = " Unpack it, and mark again." if path.suffix.lower() == ".zip" else ""
        raise InputError(f"It is not a .nnx, .onnx, .keras or .h5 file.{advice}")
    size = path.stat().st_size
    if size <= MOST_BYTES:
        with suppress(BadZipFile), ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MOST_BYTES:
        raise InputError(f"It holds more than the limit of {MOST_BYTES >> 20} MB.")


def _refusal_grade(reason: str) -> Grade:
    return Grade(faults=(reason[:500],))


def _format_csv(marks: Iterable[tuple[str, Grade]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for name, mark in marks:
        met, proven = ("yes" if mark.met else "no"), ("yes" if mark.proven else "")
        writer.writerow(
            [_escape_cell(name), met, mark.value, mark.neurons, proven, _escape_cell(" ".join(mark.lines))]
        )
    return text.getvalue()


def _escape_cell(text: str) -> str:
    """Keeps a spreadsheet from taking the text for a formula, even one that splits cells at semicolons."""
    text = re.sub(r"[\x00-\x1f]", " ", text.encode(errors="backslashreplace").decode())
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", text)
