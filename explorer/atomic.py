"""Writing a file so that a failure leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from explorer.errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    final = Path(os.path.realpath(path))
    draft = final.parent / f".{uuid4().hex}.part"
    try:
        # Renaming would go through a read-only file, or replace a device.
        if final.exists() and not (final.is_file() and os.access(final, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is read-only, or not a file.")
        file = draft.open("xb")
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
