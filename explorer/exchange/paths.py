"""A file to be read lies on disk, or in a zip archive that is not unpacked."""

import zipfile
from pathlib import Path
from typing import TypeAlias

AnyPath: TypeAlias = Path | zipfile.Path


def size_of(path: AnyPath) -> int:
    return path.stat().st_size if isinstance(path, Path) else path.root.getinfo(path.at).file_size


def read_whole(path: AnyPath) -> bytes:
    with path.open("rb") as file:
        # Given a size, zipfile unpacks no further, whatever the entry really holds.
        return file.read(size_of(path))
