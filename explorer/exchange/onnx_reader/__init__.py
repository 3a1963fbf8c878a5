"""Dense networks from ONNX files."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from explorer.arrays import Domain
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.onnx_reader import curves
from explorer.exchange.onnx_reader.batches import Batch, BatchAxis, MixingError
from explorer.exchange.onnx_reader.classifiers import ML_OPERATORS, as_one_neuron, with_normalizer
from explorer.exchange.onnx_reader.constants import Constants
from explorer.exchange.onnx_reader.entrywise import ENTRYWISE, Entrywise, UnfinishedActivation, settled
from explorer.exchange.onnx_reader.graph import (
    FLOATS,
    ancestors,
    batch_axis,
    chosen_inputs,
    chosen_outputs,
    declared_shape,
)
from explorer.exchange.onnx_reader.operators import OPERATORS, OnnxNode
from explorer.exchange.onnx_writer import DOMAIN_KEY
from explorer.exchange.paths import AnyPath, read_whole
from explorer.exchange.tracing import MOST_STEPS, NetworkTracer, Tensor
from explorer.network.curves import ActivationCurve
from explorer.network.network import Network
from explorer.targets.domain import as_domain

_OPERATORS = OPERATORS | ML_OPERATORS
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_SAME_SHAPE = (
    *("Acos", "And", "Asin", "Atan", "Atanh", "Bernoulli", "Ceil", "Celu", "Cos", "Cosh", "Equal", "Floor"),
    *("HardSigmoid", "HardSwish", "IsInf", "IsNaN", "LayerNormalization", "Mish", "Mod", "Or", "Round"),
    *("RandomNormalLike", "RandomUniformLike", "Sign", "Sinh", "Tan", "Xor"),
)
"""No neuron does these, but their results have the shape of their arguments."""
_TYPES = onnx.TensorProto
_WIDE = (_TYPES.INT32, _TYPES.INT64)
_ROUNDING = ("Div", "Pow", "ReduceMean")
_WRAPPING = (*_ROUNDING, "Add", "Gemm", "MatMul", "Mul", "Neg", "ReduceSum", "Sub", "Sum")
_MOST_NODES = 10 * MOST_STEPS
"""Before each curve is counted as one."""


class _Value(NamedTuple):
    content: Any
    """Numbers, or what has been traced."""
    axis: BatchAxis = None
    type: int = _TYPES.FLOAT


def read(path: AnyPath) -> Document:
    try:
        model = onnx.load_model_from_string(read_whole(path))
    except DecodeError as error:
        raise ValueError("it is not in the ONNX format, or is cut short") from error
    if not model.graph.output:
        raise ValueError("it has no outputs")
    reader = _Reader(model, folder := cast(AnyPath, path.parent))
    try:
        network = reader.network(batched=True)
    except MixingError as error:
        # What seemed to be a batch may be the rows of a single sample, such as a picture.
        with suppress(InputError, ValueError):
            if all(all(declared_shape(each)) for each in reader.inputs):
                reader = _Reader(model, folder)
                return reader.trace.document(reader.network(batched=False))
        raise error
    return reader.trace.document(network, _saved_domain(model, network))


def _saved_domain(model: onnx.ModelProto, network: Network) -> Domain | None:
    """Reads the saved domain, if it fits.

    Another program may have changed the inputs since, and kept the note.
    """
    sides: Any = next((json.loads(each.value) for each in model.metadata_props if each.key == DOMAIN_KEY), [])
    return as_domain(sides) if len(sides) == network.inputs else None


class _Reader:
    def __init__(self, model: onnx.ModelProto, folder: AnyPath) -> None:
        graph, self.trace = model.graph, NetworkTracer()
        self._constants, self._entrywise = Constants(folder, self.trace), Entrywise(self.trace)
        self._opset = max((o.version for o in model.opset_import if o.domain in _DOMAINS[:2]), default=13)
        tensors = {each.name: each for each in graph.initializer}
        self._stored = cache(lambda name: self._constants.dense(tensors[name]))
        self._values: dict[str, _Value] = {"": _Value(None)}

        nodes = list(graph.node) if len(graph.node) <= _MOST_NODES else []
        steps = list(curves.with_curves(nodes, self._stored))
        if (count := len(steps) or len(graph.node)) > MOST_STEPS:
            raise InputError(f"It has {count:,} operators, and the limit is {MOST_STEPS:,}.")
        makers = {name: node for node, _ in steps for name in node.output}
        steps = [(with_normalizer(node, makers), curve) for node, curve in steps]
        self._outputs = chosen_outputs(graph, makers)
        self._labelled = [name for name, _ in self._outputs] != [each.name for each in graph.output]
        nodes, ends = [node for node, _ in steps], [name for name, _ in self._outputs]
        needed, self._valued = ancestors(nodes, ends), ancestors(nodes, ends, shapes=False)
        self._steps = [step for step in steps if needed.intersection(step[0].output)]
        self._refuse_unknown([node for node, curve in self._steps if not curve])
        self.inputs = chosen_inputs(graph, needed)
        for each in graph.sparse_initializer:
            if each.values.name in needed:
                self._values[each.values.name] = _Value(self._constants.sparse(each))
        for name in needed & tensors.keys():
            self._values[name] = _Value(self._stored(name), None, tensors[name].data_type)

    def network(self, batched: bool) -> Network:
        batch = self._begin(batched)
        for proto, curve in self._steps:
            self._follow(proto, curve, batch)
        if self._valued.isdisjoint(each.name for each in self.inputs):
            raise InputError("Its outputs do not depend on its inputs.")
        results = []
        for name, along in self._outputs:
            y = settled(self._values[name].content)
            y = y if self._values[name].axis else batch.cut(y)
            results.append(y := y if isinstance(y, Tensor) else self.trace.added(y, 0.0))
            if along is not None and y.shape[along] != y.bias.size:
                raise InputError("Its ArgMax does not run over all the scores of one sample.")
        network = self.trace.network(results)
        return as_one_neuron(network) if self._labelled else network

    def _refuse_unknown(self, nodes: Sequence[onnx.NodeProto]) -> None:
        def known(node: onnx.NodeProto) -> bool:
            idle = node.op_type in _SAME_SHAPE and self._valued.isdisjoint(node.output)
            return node.domain in _DOMAINS and (
                idle or node.op_type in _OPERATORS or node.op_type in ENTRYWISE
            )

        if not all(map(known, nodes)):
            kinds = dict.fromkeys(n.op_type[:40] for n in nodes if not known(n) or n.op_type == "Conv")
            names = [f"{kind} (a convolution)" if "Conv" in kind else kind for kind in kinds]
            raise InputError(f"It uses {', '.join(names[:6])}. Only networks of dense layers can be opened.")

    def _begin(self, batched: bool) -> Batch:
        nodes = [node for node, _ in self._steps]
        axes = [batch_axis(each, nodes) if batched else None for each in self.inputs]
        shapes = [declared_shape(each) for each in self.inputs]
        sizes = {shape[axis] or 1 if axis else None for shape, axis in zip(shapes, axes, strict=True)}
        if len(sizes) > 1:
            raise MixingError("graph")
        for shape, axis in zip(shapes, axes, strict=True):
            if axis:
                shape[axis] = 1
        for each, x, axis in zip(self.inputs, self.trace.inputs(shapes), axes, strict=True):
            self._values[each.name] = _Value(x, axis, each.type.tensor_type.elem_type)
        return Batch(sizes.pop() or 1)

    def _follow(self, proto: onnx.NodeProto, curve: ActivationCurve | None, batch: Batch) -> None:
        options = {each.name: self._constants.attribute(each) for each in proto.attribute}
        values, count = [self._values[name] for name in proto.input], sum(map(bool, proto.output))
        node = OnnxNode(proto.op_type, {"curve": curve} if curve else options, self.trace, self._opset, count)
        if node.kind == "CastLike":
            node, values = node._replace(kind="Cast", options={"to": values[1].type}), values[:1]
        node, given, axis = batch.narrowed(node, [v.content for v in values], [v.axis for v in values])
        traced = [v.type for v in values if isinstance(v.content, Tensor | UnfinishedActivation)]
        entrywise = node.kind in ENTRYWISE or node.kind in _SAME_SHAPE or curve
        result: Any
        if entrywise and self._valued.isdisjoint(proto.output) and (traced or node.kind in _SAME_SHAPE):
            self.trace.spend(*(shape := np.broadcast_shapes(*(x.shape for x in given if x is not None))))
            result = Tensor({}, np.zeros(shape))
        else:
            _refuse_rounding(node, traced)
            if entrywise:
                result = self._entrywise.apply(node, given)
            else:
                result = _OPERATORS[node.kind](node, *map(settled, given))
        kind = _result_type(node, values, result)
        for name, each in zip(proto.output, result if isinstance(result, tuple) else [result], strict=False):
            if name and each is not None:
                self._values[name] = _Value(np.array(each) if np.isscalar(each) else each, axis, kind)


def _result_type(node: OnnxNode, values: Sequence[_Value], result: Any) -> int:
    if node.kind == "Cast":
        return int(node.options["to"])
    if node.kind.startswith(("Greater", "Less")):
        return _TYPES.BOOL
    if node.kind in ("Scaler", "LinearClassifier", "LinearRegressor"):
        return _TYPES.FLOAT
    if node.kind in ("Constant", "ConstantOfShape", "Shape") and isinstance(result, np.ndarray):
        return onnx.helper.np_dtype_to_tensor_dtype(result.dtype)
    return values[node.kind == "Where"].type if values else _TYPES.FLOAT


def _refuse_rounding(node: OnnxNode, types: Sequence[int]) -> None:
    """Refuses operators on whole numbers.

    Neurons work with real numbers, which are never rounded to whole ones and never wrap around.
    """
    if not types:
        return
    if node.kind == "Cast":
        to = node.options["to"]
        if (
            to not in (*FLOATS, types[0])
            and types[0] != _TYPES.BOOL
            and (types[0] in FLOATS or to not in _WIDE)
        ):
            name = onnx.helper.tensor_dtype_to_np_dtype(to).name
            raise InputError(f"It uses Cast to round values to {name}, which no neuron does.")
    elif types[0] not in FLOATS and node.kind in (_ROUNDING if types[0] in _WIDE else _WRAPPING):
        raise InputError(
            f"It uses {node.kind} on whole numbers, which rounds them or wraps them around. "
            "Cast them to float first."
        )
