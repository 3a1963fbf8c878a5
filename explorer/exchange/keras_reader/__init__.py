"""Dense networks from Keras files, which describe their layers in JSON and hold their weights in HDF5."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import h5py

from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.keras_reader.graph import MODELS, ModelTracer
from explorer.exchange.keras_reader.layers import Config
from explorer.exchange.keras_reader.weights import ArchivedWeights, LegacyWeights, Weights, check_heaps
from explorer.exchange.paths import AnyPath, read_whole
from explorer.exchange.tracing import MOST_BYTES, NetworkTracer

_MOST_JSON = 2**24


def read(path: AnyPath) -> Document:
    """Reads either format, told apart by its contents, since Keras 2 wrote HDF5 under either suffix."""
    with path.open("rb") as file:
        legacy = file.read(4) == b"\x89HDF"
    if legacy:
        with h5py.File(BytesIO(stored := read_whole(path))) as weights:
            check_heaps(weights, stored)
            return _document(_description(weights), LegacyWeights(weights, len(stored), NetworkTracer()))
    with path.open("rb") as file, ZipFile(file) as archive:
        model = json.loads(_member(archive, "config.json", _MOST_JSON))
        stored = _member(archive, "model.weights.h5", MOST_BYTES)
    with h5py.File(BytesIO(stored)) as weights:
        return _document(model, ArchivedWeights(weights, len(stored), NetworkTracer()))


def _document(model: Config, weights: Weights) -> Document:
    if model["class_name"] not in MODELS:
        raise InputError(
            f"Its model, {model['class_name'][:40]}, is written in Python, which the file does not hold. "
            'Export ONNX instead: model.export("net.onnx", format="onnx").'
        )
    return weights.trace.document(weights.trace.network(ModelTracer(weights).outputs(model)))


def _description(file: h5py.File) -> Config:
    if "model_config" not in file.attrs:
        if "layer_names" in file.attrs or {"layers", "vars"} & set(file):
            raise InputError(
                "It holds Keras weights without the layers that they belong to. "
                'Load them into their model, and save all of it: model.save("net.keras").'
            )
        raise InputError("It is an HDF5 file, but holds no Keras model.")
    if len(text := file.attrs["model_config"]) > _MOST_JSON:
        raise InputError(f"Its description of the layers is over the limit of {_MOST_JSON >> 20:,} MB.")
    if str(file.attrs.get("keras_version", "")).lstrip("b'").startswith(("0.", "1.")):
        raise InputError("It is from Keras 1. Load it in Keras 2 and save it again.")
    model: Config = json.loads(text)
    return model


def _member(archive: ZipFile, name: str, most: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > most:
        raise InputError(f"Its {name} unpacks to more than the limit of {most >> 20:,} MB.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("Keras does not compress in that way")
    with archive.open(entry) as member:
        # Given a size, zipfile unpacks no further, whatever the entry really holds.
        return member.read(entry.file_size)
