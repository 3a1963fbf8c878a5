"""Opening any file that holds a network."""

import os
from pathlib import Path

from explorer.document import file
from explorer.document.document import Document
from explorer.errors import InputError

_TORCH = 'In PyTorch, export ONNX instead: torch.onnx.export(model.eval(), (example,), "net.onnx").'
_PICKLE = "is a pickle, which can run any code when it is loaded, so it is never opened. "
_REFUSED = {
    **dict.fromkeys((".pt", ".pth", ".ckpt"), _PICKLE + _TORCH),
    **dict.fromkeys(
        (".pkl", ".pickle", ".joblib"),
        f"{_PICKLE}{_TORCH} For scikit-learn, use skl2onnx.to_onnx(model, X[:1]).",
    ),
    **dict.fromkeys(
        (".h5", ".hdf5"),
        'is in the legacy HDF5 format. Load it in Keras 3 and save it again: model.save("net.keras").',
    ),
    ".safetensors": "holds weights without the layers that they belong to. " + _TORCH,
}
READABLE = (".onnx", ".keras")
SUFFIXES = (*READABLE, *_REFUSED)
"""Of the files from other programs, in lower case. Those that are refused get advice."""


def open_document(path: str | os.PathLike[str]) -> Document:
    """A model from another program, or else a document of ours."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _REFUSED:
        raise InputError(f"{path.name} {_REFUSED[suffix]}")
    if suffix not in READABLE:
        return file.read(path)
    if suffix == ".onnx":
        from explorer.exchange.onnx_reader import read
    else:
        from explorer.exchange.keras_reader import read
    return read(path)
