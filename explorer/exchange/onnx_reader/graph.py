"""Which of a graph's outputs are opened, and which nodes and inputs those need."""

from collections.abc import Sequence

import onnx

from explorer.errors import InputError
from explorer.exchange.onnx_reader.classifiers import Makers, scores_of

FLOATS = (
    onnx.TensorProto.FLOAT,
    onnx.TensorProto.DOUBLE,
    onnx.TensorProto.FLOAT16,
    onnx.TensorProto.BFLOAT16,
)
_LABELS = (onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.STRING)


def chosen_outputs(graph: onnx.GraphProto, makers: Makers) -> list[tuple[str, int | None]]:
    """Chooses the outputs to open.

    A label only repeats which score is the largest, so it is left out, or else gives way to its scores.
    Such scores come with the axis that they lie along.
    """
    scores = {each.name: scores_of(each.name, makers) for each in graph.output}
    plain = [each for each in graph.output if not scores[each.name]]
    numbers = [each for each in plain if each.type.tensor_type.elem_type not in _LABELS]
    labelled: list[tuple[str, int | None]] = list(dict.fromkeys(filter(None, scores.values())))
    return labelled if labelled and not numbers else [(each.name, None) for each in numbers or plain]


def ancestors(nodes: Sequence[onnx.NodeProto], outputs: Sequence[str], shapes: bool = True) -> set[str]:
    """What the outputs depend on, with or without the values of which only the shape or type counts."""
    needed = set(outputs)
    for node in reversed(nodes):
        if needed.intersection(node.output):
            read = None if shapes else {"Shape": 0, "CastLike": 1}.get(node.op_type)
            needed.update(filter(None, node.input[:read]))
    return needed


def chosen_inputs(graph: onnx.GraphProto, needed: set[str]) -> list[onnx.ValueInfoProto]:
    """Chooses the inputs to keep.

    One that no output needs is kept only if it is batched like the others, as a number to ignore.
    """
    # Old exporters list the constants among the inputs too.
    stored = {*(t.name for t in graph.initializer), *(t.values.name for t in graph.sparse_initializer)}
    inputs = [each for each in graph.input if each.name not in stored]
    if not inputs:
        raise ValueError("it has no inputs")
    batch = declared_shape(next((each for each in inputs if each.name in needed), inputs[0]))[:1]
    inputs = [
        each
        for each in inputs
        if each.name in needed or (declared_shape(each)[:1] == batch and all(declared_shape(each)[1:]))
    ]
    fixed = [each.name for each in inputs if all(declared_shape(each))]
    if 0 < len(fixed) < len(inputs):
        # tf2onnx turns the statistics of a Normalization layer into inputs, and drops their values.
        raise InputError(
            f"Its input “{fixed[0][:60]}” is the same for all samples, so it seems to be a constant whose "
            "value the exporter left out. If the model is from Keras, open its .keras file instead."
        )
    return inputs


def declared_shape(value: onnx.ValueInfoProto) -> list[int]:
    """The shape in the file, with 0 for a size that is left open."""
    return [max(each.dim_value, 0) for each in value.type.tensor_type.shape.dim]


def batch_axis(value: onnx.ValueInfoProto, nodes: Sequence[onnx.NodeProto]) -> int | None:
    """The input's axis that seems to run over samples, from the end. None if it holds one sample."""
    shape = declared_shape(value)
    if shape.count(0) > 1 or not value.type.tensor_type.HasField("shape"):
        raise InputError(f"The size of its input “{value.name[:40]}” is open. Export it with a fixed size.")
    if 0 in shape:
        return shape.index(0) - len(shape)
    readers = (node for node in nodes if node.input[:1] == [value.name])
    axis = int(any(each.name == "transA" and each.i for node in readers for each in node.attribute))
    return axis - len(shape) if len(shape) > 1 and shape[axis] > 1 else None
