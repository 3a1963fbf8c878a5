"""Dense networks from Keras 3 files: a zip archive of the layers in JSON and their weights in HDF5."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import h5py
import numpy as np

from explorer.arrays import Floats
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.tracing import MOST_BYTES, MOST_STEPS, SOFTMAXES, Tensor, Trace
from explorer.network.activations import Activation

_MOST_JSON = 2**24
_SAME_NAME = ("gelu", "relu", "relu6", "selu", "sigmoid", "silu", "softplus", "softsign", "tanh")
_OTHER_NAME = {"elu": ("elu", 1.0), "leaky_relu": ("leaky_relu", 0.2), "swish": ("silu", Activation.slope)}
_IDLE = ("ActivityRegularization", "AlphaDropout", "Dropout", "GaussianDropout", "GaussianNoise", "Identity")
_MODELS = ("Sequential", "Functional")
Config = dict[str, Any]


def read(path: Path) -> Document:
    if h5py.is_hdf5(path):
        raise InputError(
            'It is in the legacy HDF5 format. Save it again in Keras 3: model.save("net.keras").'
        )
    with ZipFile(path) as archive:
        model = json.loads(_member(archive, "config.json", _MOST_JSON))
        if model["class_name"] not in _MODELS:
            raise InputError(
                f"Its model, {model['class_name'][:40]}, is written in Python, which the file does not hold. "
                'Export ONNX instead: model.export("net.onnx", format="onnx").'
            )
        stored = _member(archive, "model.weights.h5", MOST_BYTES)
    with h5py.File(BytesIO(stored)) as weights:
        reader = _Reader(weights, len(stored))
        return reader.trace.document(reader.model(model, "", reader.trace.inputs(_input_shapes(model))))


def _member(archive: ZipFile, name: str, most: int) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > most:
        raise InputError(f"Its {name} unpacks to more than the limit of {most >> 20:,} MB.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise ValueError("Keras does not compress in that way")
    with archive.open(entry) as member:
        # Given a size, zipfile unpacks no further, whatever the entry really holds.
        return member.read(entry.file_size)


def _input_shapes(model: Config) -> list[list[int]]:
    config = model["config"]
    layers = {each["config"]["name"]: each["config"] for each in config["layers"]}
    names = (
        [end[0] for end in _ends(config["input_layers"])] if "input_layers" in config else list(layers)[:1]
    )
    if any("batch_input_shape" in layers[name] for name in names):
        raise InputError('It is from Keras 2. Load it in Keras 3 and save it again: model.save("net.keras").')
    shapes = [layers[name].get("batch_shape") or config.get("build_input_shape") for name in names]
    if any(not shape or None in shape[1:] for shape in shapes):
        raise InputError("The size of its input is open. Start the model with a keras.Input of a fixed size.")
    return [[1, *map(int, shape[1:])] for shape in shapes]


def _ends(value: Any) -> Iterator[tuple[str, int, int]]:
    """The (layer, call, output) of each tensor that is mentioned, in order."""
    if isinstance(value, list) and [type(part) for part in value] == [str, int, int]:
        yield tuple(value)
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _ends(part)


class _Reader:
    def __init__(self, weights: h5py.File, size: int) -> None:
        self.trace, self._weights, self._size, self._steps = Trace(), weights, size, 0

    def model(self, model: Config, folder: str, inputs: list[Tensor]) -> list[Tensor]:
        config = model["config"]
        layers = list(zip(config["layers"], _folders(config["layers"], folder), strict=True))
        if model["class_name"] == "Sequential":
            return reduce(lambda values, layer: self._call(layer[0], layer[1], values), layers, inputs)
        values = dict(zip(_ends(config["input_layers"]), inputs, strict=True))
        waiting = [(*layer, k, call) for layer in layers for k, call in enumerate(layer[0]["inbound_nodes"])]
        # A layer that is used twice may have to wait for one that is listed after it.
        while waiting:
            later = []
            for layer, own, k, call in waiting:
                self._count()
                ends = list(_ends(call))
                if not all(end in values for end in ends):
                    later.append((layer, own, k, call))
                    continue
                if call["kwargs"].get("training"):
                    raise InputError(f"Its layer {layer['class_name'][:40]} is fixed in training mode.")
                given: list[Any] = [values[end] for end in ends]
                given += [x for x in call["args"] if isinstance(x, int | float)]
                results = self._call(layer, own, given)
                # A model within a model may count the call that defined it.
                first = min(_calls(config, layer["name"]), default=0) if layer["class_name"] in _MODELS else 0
                values |= {(layer["name"], first + k, n): y for n, y in enumerate(results)}
            if len(later) == len(waiting):
                raise ValueError("its layers do not connect")
            waiting = later
        return [values[end] for end in _ends(config["output_layers"])]

    def _count(self) -> None:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise InputError(f"It takes more than the limit of {MOST_STEPS:,} steps to follow its layers.")

    def _call(self, layer: Config, folder: str, given: list[Tensor]) -> list[Tensor]:
        self._count()
        kind, config = layer["class_name"], layer["config"]
        if kind in _MODELS:
            return self.model(layer, folder, given)
        built_in = (layer.get("module") or "").split(".")[0] == "keras"
        result = self._layer(kind, config, self._variables(folder), *given) if built_in else None
        if not result:
            name = f"{kind[:40]}{' (a convolution)' * ('Conv' in kind)}"
            raise InputError(
                f"Its layer “{config.get('name', '')[:40]}” is of the kind {name}. "
                "Only networks of dense layers can be opened."
            )
        return [result]

    def _layer(
        self, kind: str, config: Config, stored: Iterator[Floats], x: Tensor, *more: Tensor
    ) -> Tensor | None:
        trace, option = self.trace, config.get
        match kind:
            case _ if kind in (*_IDLE, "InputLayer"):
                return x
            case "Dense" if not option("quantization_config"):
                y = trace.dense(x, next(stored))
                y = trace.added(y, next(stored)) if option("use_bias", True) else y
                return self._activated(y, config["activation"])
            case "Activation":
                return self._activated(x, config["activation"])
            case "ReLU" if not option("threshold") and option("max_value") is None:
                return trace.leaky(x, option("negative_slope", 0))
            case "ReLU" if not option("threshold") and not option("negative_slope"):
                return trace.clipped(x, 0, config["max_value"])
            case "ReLU":
                raise InputError("It has a ReLU with a threshold, or with both a slope and a ceiling.")
            case "LeakyReLU":
                return trace.leaky(x, config["negative_slope"])
            case "PReLU":
                return trace.leaky(x, next(stored))
            case "ELU":
                return trace.activated(x, Activation("elu", config["alpha"]))
            case "Softmax":
                return trace.softmax(x, "softmax", np.array(option("axis", -1)).item())
            case "Flatten":
                first = option("data_format") == "channels_first" and len(x.shape) > 2
                return trace.taken(x, (np.moveaxis(x.places, 1, -1) if first else x.places).reshape(1, -1))
            case "Reshape" if "target_shape" in config:
                return x.reshaped([1, *config["target_shape"]])
            case "Rescaling":
                return trace.added(trace.scaled(x, _numbers(config["scale"])), _numbers(config["offset"]))
            case "Normalization":
                fixed = option("mean") is not None
                mean, variance = (
                    _along(x, config["axis"], _numbers(config[key]) if fixed else next(stored))
                    for key in ("mean", "variance")
                )
                deviation = np.maximum(np.sqrt(variance), 1e-7)
                if option("invert"):
                    return trace.added(trace.scaled(x, deviation), mean)
                return trace.normalised(x, mean, deviation)
            case "BatchNormalization":
                gain, shift, centre, spread = (
                    _along(x, config["axis"], next(stored)) if option(key, True) else absent
                    for key, absent in (("scale", 1.0), ("center", 0.0), ("mean", 0.0), ("variance", 1.0))
                )
                return trace.normalised(x, centre, np.sqrt(spread + config["epsilon"]), gain, shift)
            case "Add" if more:
                return reduce(trace.added, more, x)
            case "Average" if more:
                return trace.scaled(reduce(trace.added, more, x), 1 / (1 + len(more)))
            case "Concatenate":
                return trace.joined([x, *more], config["axis"])
        return None

    def _activated(self, z: Tensor, name: Any) -> Tensor:
        if name in ("linear", None):
            return z
        if name in SOFTMAXES:
            return self.trace.softmax(z, name, -1)
        if name in _SAME_NAME:
            return self.trace.activated(z, Activation(name))
        if isinstance(name, str) and name in _OTHER_NAME:
            return self.trace.activated(z, Activation(*_OTHER_NAME[name]))
        if isinstance(name, dict) and name["class_name"] in ("ReLU", "LeakyReLU", "ELU", "Softmax"):
            return self._call(name, "", [z])[0]
        if isinstance(name, dict):
            name = name["config"] if name["class_name"] == "function" else name["class_name"]
        raise InputError(f"It uses the activation {str(name)[:40]}, which nn-explorer does not have.")

    def _variables(self, folder: str) -> Iterator[Floats]:
        """A layer's weights, in the order in which it made them."""
        for k in range(4):
            item = self._weights
            for part in f"{folder}vars/{k}".split("/"):
                link = item.get(part, getlink=True)
                if link is None:
                    raise ValueError(f"weights are missing from {folder}")
                if not isinstance(link, h5py.HardLink):
                    raise InputError("Its weights link to another place, which may be outside the file.")
                item = item[part]
            if item.external or item.is_virtual:
                raise InputError("Its weights are stored outside the file.")
            if item.chunks or not item.nbytes <= item.id.get_storage_size() <= self._size:
                raise ValueError(f"{folder} does not hold what its shape claims")
            if item.dtype.kind != "f":
                raise InputError("Its weights are quantised or in bfloat16. Save them in float32.")
            self.trace.spend(*item.shape)
            yield item[()]


def _calls(config: Config, name: str) -> Iterator[int]:
    mentions = [config["output_layers"], [layer["inbound_nodes"] for layer in config["layers"]]]
    return (call for layer, call, _ in _ends(mentions) if layer == name)


def _folders(layers: list[Config], folder: str) -> Iterator[str]:
    """Weights are filed by the layer's class in snake case and a count, whatever the layer's own name."""
    seen: Counter[str] = Counter()
    for layer in layers:
        name = re.sub("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", layer["class_name"]).lower()
        yield f"{folder}layers/{name}{f'_{seen[name]}' if seen[name] else ''}/"
        seen[name] += 1


def _numbers(value: Any) -> Floats:
    return np.array(value["config"]["value"] if isinstance(value, dict) else value, float)


def _along(x: Tensor, axes: Any, values: Floats) -> Floats:
    """Statistics, shaped to lie along these axes of x."""
    kept = np.array([] if axes is None else axes, int, ndmin=1) % len(x.shape)
    shape = [size if k in kept else 1 for k, size in enumerate(x.shape)]
    return values.astype(float).reshape(shape if values.size > 1 else ())
