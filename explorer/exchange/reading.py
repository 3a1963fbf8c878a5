"""Opening any file that holds a network."""

import os
import zipfile
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np

from explorer.document import file
from explorer.document.document import Document
from explorer.errors import InputError, needing
from explorer.exchange.foreign import PICKLE, PICKLES, foreign_format
from explorer.exchange.paths import AnyPath, read_whole, size_of

# Any field of a model may be missing or of the wrong type or shape, and so fail wherever it is used.
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    zipfile.BadZipFile,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zlib.error,
)
READABLE = (".onnx", ".keras", ".h5", ".hdf5")
SUFFIXES = (*READABLE, *PICKLES, ".safetensors")
"""Of the files from other programs, in lower case. Those that are refused get advice."""


def open_document(path: str | os.PathLike[str] | zipfile.Path) -> Document:
    """A model from another program, or else a document of ours."""
    path = path if isinstance(path, zipfile.Path) else Path(path)
    suffix = path.suffix.lower()
    if suffix in PICKLES:
        raise InputError(f"{path.name} is {PICKLE}")
    if path.name.lower().endswith(".onnx.data"):
        raise InputError(f"{path.name} holds only weights. Open {path.stem}, which reads them.")
    try:
        if suffix in READABLE:
            return _checked_model(path, suffix)
        return file.read_from(path if isinstance(path, Path) else BytesIO(read_whole(path)), path.name)
    except InputError as error:
        if what := foreign_format(path):
            raise InputError(f"{path.name} is {what}") from error
        raise


def _checked_model(path: AnyPath, suffix: str) -> Document:
    try:
        # Numbers that go wrong on the way are refused where they become weights.
        with np.errstate(all="ignore"):
            return _model(path, suffix)
    except InputError as error:
        raise InputError(f"{path.name} cannot be opened. {error}") from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot open {path}: {error.strerror}.") from error
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error) or "it ends too soon"
        raise InputError(f"{path.name} is damaged, or is not a model: {cause[:200].rstrip('. ')}.") from error


def _model(path: AnyPath, suffix: str) -> Document:
    from explorer.exchange.tracing import MOST_BYTES

    if size_of(path) > MOST_BYTES:
        raise InputError(f"It is larger than the limit of {MOST_BYTES >> 20:,} MB.")
    if not path.is_file():
        raise InputError("It is not a file.")
    if suffix == ".onnx":
        from explorer.exchange.onnx_reader import read
    else:
        with needing(
            "h5py", "Keras models", 'export ONNX from Keras: model.export("net.onnx", format="onnx")'
        ):
            from explorer.exchange.keras_reader import read
    return read(path)
