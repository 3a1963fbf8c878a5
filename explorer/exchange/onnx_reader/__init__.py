"""Dense networks from ONNX files."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError

from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.onnx_reader.constants import Constants
from explorer.exchange.onnx_reader.entrywise import ENTRYWISE, Entrywise, is_lookup
from explorer.exchange.onnx_reader.operators import OPERATORS, Node
from explorer.exchange.tracing import MOST_STEPS, Tensor, Trace

_KNOWN = {*ENTRYWISE, *OPERATORS}
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_LABELS = (onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.STRING)


def read(path: Path) -> Document:
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError as error:
        raise ValueError("it is not in the ONNX format, or is cut short") from error
    graph, trace = model.graph, Trace()
    if not graph.output:
        raise ValueError("it has no outputs")
    if len(graph.node) > MOST_STEPS:
        raise InputError(f"It has {len(graph.node):,} operators, and the limit is {MOST_STEPS:,}.")
    # A classifier's label only repeats which probability is the largest.
    outputs = [o.name for o in graph.output if o.type.tensor_type.elem_type not in _LABELS]
    outputs = outputs or [o.name for o in graph.output]
    nodes, needed = _ancestors(graph, outputs)
    _refuse_unknown(nodes)

    constants, entrywise = Constants(path.parent, trace), Entrywise(trace)
    values: dict[str, Any] = {t.name: constants.dense(t) for t in graph.initializer if t.name in needed}
    values |= {
        t.values.name: constants.sparse(t) for t in graph.sparse_initializer if t.values.name in needed
    }
    stored = {*values, *(t.name for t in graph.initializer)}  # Old exporters list these among the inputs too.
    inputs = [each for each in graph.input if each.name not in stored]
    if not inputs:
        raise ValueError("it has no inputs")
    _refuse_unbatched(inputs)
    shapes, batches = zip(*(_sample(each, nodes) for each in inputs), strict=True)
    values |= zip((each.name for each in inputs), trace.inputs(shapes), strict=True)
    opset = max((each.version for each in model.opset_import if each.domain in _DOMAINS[:2]), default=13)
    for proto in nodes:
        options = {each.name: constants.attribute(each) for each in proto.attribute}
        node = Node(proto.op_type, options, trace, opset, batches[0])
        given = [values[name] if name else None for name in proto.input]
        if node.kind in ENTRYWISE or is_lookup(node, given):
            result = entrywise.apply(node, given)
        else:
            result = OPERATORS[node.kind](node, *map(entrywise.settled, given))
        values[proto.output[0]] = np.array(result) if np.isscalar(result) else result
    results = [entrywise.settled(values[name]) for name in outputs]
    return trace.document([y if isinstance(y, Tensor) else trace.added(y, 0.0) for y in results])


def _ancestors(graph: onnx.GraphProto, outputs: list[str]) -> tuple[list[onnx.NodeProto], set[str]]:
    nodes, needed = [], set(outputs)
    for node in reversed(graph.node):
        if needed.intersection(node.output):
            nodes.append(node)
            needed.update(filter(None, node.input))
    return nodes[::-1], needed


def _refuse_unknown(nodes: list[onnx.NodeProto]) -> None:
    kinds = dict.fromkeys(
        n.op_type[:40] for n in nodes if n.op_type not in _KNOWN or n.domain not in _DOMAINS
    )
    if kinds:
        names = [f"{kind} (a convolution)" if "Conv" in kind else kind for kind in kinds]
        raise InputError(f"It uses {', '.join(names[:6])}. Only networks of dense layers can be opened.")


def _refuse_unbatched(inputs: list[onnx.ValueInfoProto]) -> None:
    """tf2onnx turns the statistics of a Normalization layer into inputs, and drops their values."""
    fixed = [each.name for each in inputs if all(d.dim_value > 0 for d in each.type.tensor_type.shape.dim)]
    if 0 < len(fixed) < len(inputs):
        raise InputError(
            f"Its input “{fixed[0][:60]}” is the same for all samples, so it seems to be a constant whose "
            "value the exporter left out. If the model is from Keras, open its .keras file instead."
        )


def _sample(value: onnx.ValueInfoProto, nodes: list[onnx.NodeProto]) -> tuple[list[int], int]:
    """The input's shape in a batch of one, and the size of batch that the file has fixed, or else 1."""
    shape = [max(each.dim_value, 0) for each in value.type.tensor_type.shape.dim]
    if shape.count(0) > 1 or not value.type.tensor_type.HasField("shape"):
        raise InputError(f"The size of its input “{value.name[:40]}” is open. Export it with a fixed size.")
    if 0 in shape or len(shape) < 2:
        return [size or 1 for size in shape], 1
    readers = (node for node in nodes if node.input[:1] == [value.name])
    axis = int(any(each.name == "transA" and each.i for node in readers for each in node.attribute))
    batch, shape[axis] = shape[axis], 1
    return shape, batch
