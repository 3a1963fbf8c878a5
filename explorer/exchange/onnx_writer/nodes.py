"""An ONNX graph, as it is being written."""

from collections import Counter
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

from explorer.arrays import Ints
from explorer.errors import InputError

OPSET = 17
GELU_OPSET = 20
MOST_BYTES = 2_000_000_000
"""A protocol buffer ends at 2 GiB."""

OnnxValue: TypeAlias = Any
"""The name of a node's result, or numbers."""


class Nodes:
    def __init__(self, dtype: type[np.floating[Any]]) -> None:
        self.dtype = np.dtype(dtype)
        self.scope = ""
        """What new names begin with."""
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[tuple[object, ...], onnx.TensorProto] = {}
        self._uses = Counter[str]()
        self._bytes = 0

    def __call__(self, operator: str, *inputs: OnnxValue, **attributes: Any) -> str:
        """Adds a node, and gives the name of its result."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        name = self._name(operator.lower())
        self._nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def constant(self, numbers: OnnxValue, name: str = "constant") -> str:
        """Floats take the graph's type. Equal tables are stored once, as groups may share a long curve."""
        array = np.asarray(numbers)
        array = array.astype(self.dtype, copy=False) if array.dtype.kind == "f" else array
        digest = blake2b(np.ascontiguousarray(array).data).digest()
        key = (name == "constant" or self.scope, array.dtype, array.shape, digest)
        if key not in self._constants:
            self._bytes += array.nbytes
            if self._bytes > MOST_BYTES:
                raise InputError("An ONNX file holds at most 2 GB, and this network needs more.")
            self._constants[key] = numpy_helper.from_array(array, self._name(name))
        return self._constants[key].name

    def cast(self, value: str, dtype: Any) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def columns(self, value: str, indices: Ints) -> str:
        return self("Gather", value, indices.astype(np.int32, copy=False), axis=1)

    def joined(self, parts: list[str], ranks: Ints) -> str:
        """The parts' columns side by side, in the order of their ranks."""
        whole = parts[0] if len(parts) == 1 else self("Concat", *parts, axis=1)
        return whole if (np.diff(ranks) > 0).all() else self.columns(whole, np.argsort(ranks))

    def model(self, result: str, inputs: int, outputs: int) -> onnx.ModelProto:
        for node in self._nodes:
            for names in (node.input, node.output):
                names[:] = ["output" if name == result else name for name in names]
        kind = helper.np_dtype_to_tensor_dtype(self.dtype)
        graph = helper.make_graph(
            self._nodes,
            "network",
            [helper.make_tensor_value_info("input", kind, ["batch", inputs])],
            [helper.make_tensor_value_info("output", kind, ["batch", outputs])],
        )
        version = GELU_OPSET if any(node.op_type == "Gelu" for node in self._nodes) else OPSET
        # The oldest file version that has this opset, since runtimes refuse any newer than they know.
        model = helper.make_model_gen_version(
            graph, opset_imports=[helper.make_opsetid("", version)], producer_name="nn-explorer"
        )
        for key in list(self._constants):  # One at a time, since each is copied.
            model.graph.initializer.append(self._constants.pop(key))
        return model

    def _name(self, word: str) -> str:
        name = f"{self.scope}.{word}"
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}_{self._uses[name]}"
