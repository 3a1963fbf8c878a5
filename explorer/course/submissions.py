"""Finds the files that a class handed in, in folders and zip archives, and tells whose they are."""

import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path, PurePosixPath

from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.paths import AnyPath, read_whole, size_of
from explorer.exchange.reading import SUFFIXES, open_document

MOST_FILES = 20_000
"""In one archive."""
MOST_BYTES = 2**27
"""Of one student's file, as it lies and unpacked."""
_MODELS = ".nnx", *SUFFIXES
_UTF8_FLAG = 0x800
# Students choose how a file's name ends, so only the first id in a path counts.
_MOODLE = re.compile(r"(?:[^/]*/)*?(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?:[^/]*/)*+(?:(?P<name>\w*?)_)??(?P<late>LATE_|late_)?(?P<id>anon_[^\W_]+|(?<=_)\d+)_"
    r"(?:\d+_|(?:text|link)\.html$)"
)


@dataclass(frozen=True)
class ReturnedFile:
    name: str
    """Its path within what was handed in, with forward slashes."""
    path: Path
    entry: str = ""
    """Its name in the archive at `path`, if it is in one."""


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    system: str = ""
    """Moodle or Canvas, if one of them gave the id."""

    @property
    def anonymous(self) -> bool:
        return self.name in ("", "Participant")

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


@dataclass(frozen=True)
class Submission:
    student: Student
    files: tuple[ReturnedFile, ...]
    late: bool = False


def find_submissions(
    sources: Sequence[Path], ignored: Sequence[Path] = (), system: str = ""
) -> tuple[list[Submission], list[str]]:
    """The submissions in some archives, folders and files, and the names of the files that are in none.

    A file that neither Moodle nor Canvas has named is a submission of its own, since a folder may
    hold one student's work or a whole group's.
    """
    skipped = set(map(os.path.realpath, ignored))
    files = [
        each
        for source in dict.fromkeys(sources)
        for each in _iter_files(source, f"{source.as_posix()}/" if len(sources) > 1 else "")
        if not _is_hidden(each.name)
        and (each.entry or each.path.is_symlink() or os.path.realpath(each.path) not in skipped)
    ]
    files.sort(key=lambda each: (each.name.casefold(), each.name))
    system = system or _guess_system(files)
    pattern = _CANVAS if system == "Canvas" else _MOODLE
    with_models = {folder for each in files if _is_work(each) for folder in PurePosixPath(each.name).parents}
    owned, late, others = defaultdict[Student, list[ReturnedFile]](list), set(), []
    for each in files:
        if named := pattern.match(each.name):
            owned[student := Student(named["name"] or "", named["id"], system)].append(each)
            if named.groupdict().get("late"):
                late.add(student)
        elif _is_work(each) or ("/" in each.name and PurePosixPath(each.name).parent not in with_models):
            owned[Student(each.name)].append(each)
        else:
            others.append(each.name)
    if not owned:
        raise InputError(f"There are no .nnx, .onnx, .keras or .h5 files in {', '.join(map(str, sources))}.")
    return [
        Submission(student, tuple([each for each in own if _is_work(each)] or own[:1]), student in late)
        for student, own in owned.items()
    ], others


def open_returned(file: ReturnedFile) -> Document:
    """Opens a student's file, or the one model in a zip archive that the student made."""
    path: AnyPath = file.path
    if file.entry:
        path = zipfile.Path(_kept_open(file.path), file.entry)
    elif file.path.is_symlink() or not file.path.is_file():
        # A link could point at the solution, or at another student's work.
        raise InputError("It is not a plain file, or cannot be read.")
    if not _is_work(file):
        raise InputError("It is not a .nnx, .onnx, .keras or .h5 file.")
    archive = _checked_archive(path)
    if path.suffix.lower() == ".zip":
        if not archive:
            raise InputError("It is damaged, or is not a zip archive.")
        names = [name for name in archive.namelist() if name.lower().endswith(_MODELS)]
        if len(names := [name for name in names if not _is_hidden(name)]) != 1:
            raise InputError(f"It is a zip archive that holds {len(names):,} networks, and not just one.")
        _checked_archive(path := zipfile.Path(archive, names[0]))
    return open_document(path)


def _guess_system(files: list[ReturnedFile]) -> str:
    """Canvas's pattern also fits names such as sheet_1_20417_name.nnx, but then finds the same id in all."""
    ids = [named["id"] for f in files if (named := _CANVAS.match(f.name)) and not _MOODLE.match(f.name)]
    return "Canvas" if 2 * len(ids) > len(files) and (len(set(ids)) > 1 or len(ids) == 1) else "Moodle"


def _checked_archive(path: AnyPath) -> zipfile.ZipFile | None:
    """Refuses a file that is too large, as it lies or unpacked. Returns it as an archive, if it is one."""
    if isinstance(path, zipfile.Path):
        _check_entries([path.root.getinfo(path.at)])
    _check_size(size_of(path))
    try:
        contents = BytesIO(read_whole(path))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError("It is damaged in the archive, which may need downloading again.") from error
    with suppress(zipfile.BadZipFile):
        _check_entries((archive := zipfile.ZipFile(contents)).infolist())
        return archive
    return None


def _check_entries(entries: list[zipfile.ZipInfo]) -> None:
    _check_size(sum(entry.file_size for entry in entries))
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError("It is locked with a password.")
    # The other methods are unpacked with no regard to the stated size.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InputError("It is compressed by another method than the usual one, Deflate.")


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"It holds more than the limit of {MOST_BYTES >> 20} MB.")


_kept_open = lru_cache(maxsize=1)(zipfile.ZipFile)
"""Reading the list of entries again for each student would take quadratic time."""


def _iter_files(source: Path, prefix: str) -> Iterator[ReturnedFile]:
    if source.is_dir():
        unreadable: list[OSError] = []
        walk = os.walk(source, onerror=unreadable.append)
        paths = [Path(parent, name) for parent, _, names in walk for name in names]
        # A folder that cannot be listed stands for what is in it.
        for path in (*paths, *(Path(error.filename, "*") for error in unreadable)):
            yield ReturnedFile(prefix + path.relative_to(source).as_posix(), path)
    elif not source.is_file():
        raise InputError(f"{source} is not a folder, a zip archive or a file.")
    elif source.suffix.lower() == ".zip":
        for entry, name in _list_archive(source).items():
            yield ReturnedFile(prefix + name, source, entry)
    else:
        yield ReturnedFile(source.as_posix() if prefix else source.name, source)


def _list_archive(path: Path) -> dict[str, str]:
    """The name of each file in it, as it is stored and as it was meant."""
    try:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{path.name} is damaged, or is not a zip archive. Download it again.") from error
    if len(entries) > MOST_FILES:
        raise InputError(f"{path.name} holds {len(entries):,} files, and the limit is {MOST_FILES:,}.")
    return {entry.filename: _meant_name(entry).replace("\\", "/") for entry in entries}


def _meant_name(entry: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 without saying so."""
    if not entry.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _is_work(file: ReturnedFile) -> bool:
    return file.name.lower().endswith((*_MODELS, ".zip"))


def _is_hidden(name: str) -> bool:
    """Whether a system left it there. A student with only one name may be enrolled as ". Name"."""
    return bool(re.search(r"(?i)(^|/)(\.[^./ ]|__macosx/|thumbs\.db$|desktop\.ini$)", name))
