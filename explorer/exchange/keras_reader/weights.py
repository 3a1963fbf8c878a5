"""Where each of Keras's two formats keeps a layer's weights. Nothing outside the file is ever read."""

import re
import struct
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import h5py

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.exchange.keras_reader.layers import Config
from explorer.exchange.tracing import NetworkTracer

LayerPath = tuple[str, ...]
"""A layer's key, after those of the models that it lies in."""


@dataclass
class Weights(ABC):
    file: h5py.File
    size: int
    """Of the file, in bytes."""
    trace: NetworkTracer

    @abstractmethod
    def places(self, layers: Sequence[Config], model: LayerPath) -> list[LayerPath]: ...

    @abstractmethod
    def _paths(self, layer: Config, place: LayerPath) -> list[str]: ...

    def variables(self, layer: Config, place: LayerPath) -> Iterator[Floats]:
        """A layer's weights, in the order in which it made them."""
        for path in self._paths(layer, place):
            item = self._item(path)
            if item.external or item.is_virtual:
                raise InputError("Its weights are stored outside the file.")
            if item.chunks:
                raise InputError(
                    "Its weights have been repacked or compressed. Save the model again in Keras."
                )
            if not item.nbytes <= item.id.get_storage_size() <= self.size:
                raise ValueError(f"{path[:80]} does not hold what its shape claims")
            if item.dtype.kind != "f":
                raise InputError("Its weights are quantised or in bfloat16. Save them in float32.")
            self.trace.spend(*item.shape)
            yield item[()]
        raise ValueError(f"weights are missing from {place[-1][:40]}")

    def _item(self, path: str) -> Any:
        if (item := self._find(path)) is None:
            raise ValueError(f"weights are missing from {path[:80]}")
        return item

    def _find(self, path: str) -> Any:
        item = self.file
        for part in path.split("/"):
            link = item.get(part, getlink=True)
            if link is None:
                return None
            if not isinstance(link, h5py.HardLink):
                raise InputError("Its weights link to another place, which may be outside the file.")
            item = item[part]
        return item


@dataclass
class ArchivedWeights(Weights):
    """Finds weights in a .keras file, by the layer's class in snake case and a count, not by its name."""

    listed: list[tuple[Config, LayerPath]] = field(default_factory=list)

    def places(self, layers: Sequence[Config], model: LayerPath) -> list[LayerPath]:
        seen, places = Counter[str](), []
        for layer in layers:
            name = re.sub("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", layer["class_name"]).lower()
            place = (*model, f"{name}_{seen[name]}" if seen[name] else name)
            seen[name] += 1
            places.append(place)
        self.listed += zip(layers, places, strict=True)
        return places

    def _paths(self, layer: Config, place: LayerPath) -> list[str]:
        if not self._find("layers") and any("\\" in key or key[0] == "_" for key in self.file):
            raise InputError('It is an early .keras file. Save it again in its Keras: model.save("net.h5").')
        # A layer that several models use is stored for only one of them.
        twins = (own for each, own in self.listed if each["config"]["name"] == layer["config"]["name"])
        folder = _folder(place)
        if not self._find(folder):
            stored = {each for each in map(_folder, twins) if self._find(each)}
            folder = stored.pop() if len(stored) == 1 else folder
        return [f"{folder}/{k}" for k in range(4)]


def _folder(place: LayerPath) -> str:
    return "".join(f"layers/{key}/" for key in place) + "vars"


class LegacyWeights(Weights):
    """Finds weights in an .h5 file, by the name of the outermost layer, which lists all that it holds."""

    def places(self, layers: Sequence[Config], model: LayerPath) -> list[LayerPath]:
        return [(*model, layer["config"].get("name", "")) for layer in layers]

    def _paths(self, layer: Config, place: LayerPath) -> list[str]:
        if layer["config"].get("lora_rank"):
            raise InputError('Its LoRA weights are not merged. Save it as model.save("net.keras").')
        folder = f"model_weights/{place[0]}"
        listed = self._item(folder).attrs["weight_names"]
        names = [name.decode() if isinstance(name, bytes) else name for name in listed]
        if len(place) > 1:
            # A model lists its trainable weights first, so only their names say whose they are.
            names = [name for name in names if name.split("/")[-2:-1] == [place[-1]]]
            if not names or len({name.rpartition("/")[2] for name in names}) < len(names):
                raise InputError(
                    f"The file does not say which weights belong to its layer “{place[-1][:40]}”. "
                    'Load it in Keras and save it again: model.save("net.keras").'
                )
        return [f"{folder}/{name}" for name in names]


def check_heaps(file: h5py.File, stored: bytes) -> None:
    """Call before reading text from a file: the HDF5 library loops for ever on a damaged heap of strings.

    A heap is a header of 16 bytes, and then objects that each have such a header, with its index and size.
    """
    if file.id.get_create_plist().get_sizes() != (8, 8):
        raise ValueError("Keras does not write HDF5 in that way")
    place = 0
    while (start := stored.find(b"GCOL\x01", place)) >= 0:
        place, end = start + 16, start + int.from_bytes(stored[start + 8 : start + 16], "little")
        while place + 16 <= end <= len(stored):
            index, size = struct.unpack_from("<H6xQ", stored, place)
            # Index 0 is the free space, whose size includes its header.
            step = 16 + -(-size // 8) * 8 if index else size
            if not 16 <= step <= end - place:
                raise ValueError("its text is corrupt")
            place += step
