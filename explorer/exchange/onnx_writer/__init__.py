"""A network as an ONNX model, in standard operators: `input` (batch, inputs) → `output` (batch, outputs)."""

import json

import numpy as np
import onnx

from explorer.arrays import Domain
from explorer.errors import InputError
from explorer.exchange.onnx_writer.activations import activated
from explorer.exchange.onnx_writer.nodes import Nodes
from explorer.exchange.onnx_writer.precision import precision
from explorer.exchange.onnx_writer.sums import lifted, summed
from explorer.network.network import Network

DOMAIN_KEY = "nn-explorer.domain"
"""In the model's metadata, so that it opens again where it was plotted."""


def model_bytes(network: Network, domain: Domain | None = None) -> bytes:
    return model(network, domain).SerializeToString()


def model(network: Network, domain: Domain | None = None) -> onnx.ModelProto:
    """Writes the network as a model.

    It is in float32 only if that is precise enough on the domain, by default −1 to 1 for each input.
    """
    for count, what in ((network.inputs, "inputs"), (network.outputs, "outputs")):
        if not count:
            raise InputError(f"ONNX cannot express a network with no {what}. Add one first.")
    dtype, native = precision(network, domain or ((-1.0, 1.0),) * network.inputs)
    nodes, values = Nodes(dtype), {network.groups[0].id: "input"}
    for number, group in enumerate(network.needed, 1):
        nodes.scope = f"layer{number}"
        if group.role == "lift":
            values[group.id] = lifted(nodes, group, network.inputs)
        else:
            values[group.id] = activated(nodes, summed(nodes, group, values), group.activation, native)
    nodes.scope = "outputs"
    last = [group for group in network.groups if group.role == "output" and group.size]
    output = nodes.joined([values[g.id] for g in last], np.concatenate([g.neurons for g in last]))
    whole = nodes.model(output, network.inputs, network.outputs)
    if domain:
        whole.metadata_props.add(
            key=DOMAIN_KEY, value=json.dumps(np.array(domain[: network.inputs]).tolist())
        )
    return whole


def outline(model: onnx.ModelProto) -> str:
    """Its types and operators, as text."""
    graph = model.graph
    [opset] = model.opset_import
    lines = [f"ONNX opset {opset.version}, {model.ByteSize():,} bytes", ""]
    for end in (*graph.input, *graph.output):
        kind = end.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type)
        lines.append(f"{end.name}: {dtype} (batch, {kind.shape.dim[1].dim_value:,})")
    shown = {tensor.name: f"[{'×'.join(map(str, tensor.dims)) or 1}]" for tensor in graph.initializer}
    lines.append("")
    for node in graph.node:
        lines.append(f"{node.output[0]} = {node.op_type}({', '.join(shown.get(x, x) for x in node.input)})")
    return "\n".join(lines)
