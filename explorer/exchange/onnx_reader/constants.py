"""The numbers that an ONNX model stores, in its file or beside it."""

from math import prod
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import onnx
from scipy import sparse

from explorer.errors import InputError
from explorer.exchange.paths import AnyPath, size_of
from explorer.exchange.tracing import NetworkTracer


class Constants:
    def __init__(self, folder: AnyPath, trace: NetworkTracer) -> None:
        self._folder, self._trace = folder, trace

    def dense(self, tensor: onnx.TensorProto) -> Any:
        self._trace.spend(*tensor.dims)
        if tensor.data_location == tensor.EXTERNAL:
            tensor.raw_data = self._beside(tensor)
            tensor.data_location = tensor.DEFAULT
        try:
            return onnx.numpy_helper.to_array(tensor)
        except ValueError as error:
            raise ValueError(f"“{tensor.name[:40]}” does not hold what its shape claims") from error

    def sparse(self, tensor: onnx.SparseTensorProto) -> Any:
        values, places, shape = self.dense(tensor.values), self.dense(tensor.indices), tuple(tensor.dims)
        for size in shape:
            self._trace.spend(size)
        where = tuple(places.T) if places.ndim == 2 else np.unravel_index(places, shape)
        return sparse.csc_array((values.astype(float), where), (shape[0], shape[1]))

    def attribute(self, attribute: onnx.AttributeProto) -> Any:
        value = onnx.helper.get_attribute_value(attribute)
        if isinstance(value, onnx.SparseTensorProto):
            return self.sparse(value)
        return self.dense(value) if isinstance(value, onnx.TensorProto) else value

    def _beside(self, tensor: onnx.TensorProto) -> bytes:
        entries = {entry.key: entry.value for entry in tensor.external_data}
        name, start = entries["location"], int(entries.get("offset", 0))
        path, folder = self._folder / name, Path(str(self._folder))
        # The anchor first: merely resolving a name such as \\host\share makes Windows log in there.
        # In an archive, no name leads out of its folder.
        if PureWindowsPath(name).anchor or (
            isinstance(path, Path) and not path.resolve().is_relative_to(folder.resolve())
        ):
            raise InputError(f"It asks for weights from “{name[:80]}”, which is outside the model's folder.")
        if not path.is_file():
            raise InputError(f"Its weights are in “{name[:80]}”, which is missing. Put that file beside it.")
        size = prod(tensor.dims) * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
        if not 0 <= start <= size_of(path) - size or int(entries.get("length", size)) != size:
            raise ValueError(f"“{name[:80]}” does not hold what the shape of “{tensor.name[:40]}” claims")
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)
