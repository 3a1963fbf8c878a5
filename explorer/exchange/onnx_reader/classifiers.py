"""The operators of scikit-learn's exports, and the last steps of a classifier."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from explorer.errors import InputError
from explorer.exchange.onnx_reader.operators import OPERATORS, OnnxNode
from explorer.exchange.tracing import Tensor
from explorer.network.activations import SIGMOID
from explorer.network.network import Network

_RELABELLING = {
    **dict.fromkeys(("Cast", "Flatten", "Identity", "LabelEncoder", "Reshape", "Squeeze", "Unsqueeze"), 0),
    **dict.fromkeys(("ArrayFeatureExtractor", "Gather"), 1),
}
"""Operators that turn a class's number into its label, and which of their inputs the number is."""
Makers = dict[str, onnx.NodeProto]
"""Each value's node."""


def scores_of(label: str, makers: Makers) -> tuple[str, int] | None:
    """If this value says which of some scores is the largest: those, and the axis that they lie along."""
    for _ in range(12):
        if not (node := makers.get(label)):
            break
        if node.op_type == "ArgMax":
            return node.input[0], next((each.i for each in node.attribute if each.name == "axis"), 0)
        if node.op_type == "LinearClassifier" and label == node.output[0]:
            return node.output[1], -1
        if node.op_type not in _RELABELLING:
            break
        label = node.input[_RELABELLING[node.op_type]]
    return None


def with_normalizer(node: onnx.NodeProto, makers: Makers) -> onnx.NodeProto:
    """A Normalizer in place of p / Σ|p|, as that is spelled for float64. Any other node stays."""
    total = makers.get(node.input[1]) if node.op_type == "Div" else None
    if not (total and total.op_type == "ReduceSum"):
        return node
    sizes = makers.get(total.input[0])
    if node.input[0] != (sizes if sizes and sizes.op_type == "Abs" else total).input[0]:
        return node
    shares = onnx.helper.make_node("Normalizer", [node.input[0], *total.input[1:]], node.output, norm="L1")
    shares.attribute.extend(total.attribute)
    return shares


def as_one_neuron(network: Network) -> Network:
    """Logistic regression is a single neuron p, though its file gives both 1 − p and p."""
    *earlier, unit, last = network.groups
    if (unit.activation, unit.size, last.activation.name) != (SIGMOID, 1, "identity"):
        return network
    links = [(link.source, (np.ones(link.weights.shape[0]) @ link.weights).tolist()) for link in last.links]
    linear = all(group.activation.name == "identity" for group in earlier)
    both = links == [(unit.id, [-1, 1])] and last.bias.tolist() == [1, 0]
    return Network([*earlier, replace(unit, role="output")]) if linear and both else network


def _linear(node: OnnxNode, x: Tensor) -> Tensor:
    weights = np.reshape(node.options["coefficients"], (-1, x.shape[-1])).T
    z = node.trace.dense(x.reshaped((-1, x.shape[-1])), weights)
    return node.trace.added(z, node.options.get("intercepts", 0.0))


def _regressor(node: OnnxNode, x: Tensor) -> Tensor:
    if (transform := node.options.get("post_transform", b"NONE")) != b"NONE":
        raise InputError(f"Its LinearRegressor ends in {transform.decode()[:40]}, on which runtimes differ.")
    return _linear(node, x)


def _classifier(node: OnnxNode, x: Tensor) -> tuple[None, Tensor]:
    """Its label, which `scores_of` passes over, and its scores."""
    trace, z = node.trace, _linear(node, x)
    if z.bias.size == 1:
        raise InputError("Its LinearClassifier has one score for two classes, on which runtimes differ.")
    match node.options.get("post_transform", b"NONE"):
        case b"NONE":
            return None, z
        case b"SOFTMAX":
            return None, trace.softmax(z, "softmax", -1)
        case b"LOGISTIC":
            rows = np.c_[np.reshape(node.options["coefficients"], (z.bias.size, -1)), z.bias[0]]
            p = trace.activated(z, SIGMOID)
            opposite = len(rows) == 2 and np.allclose(rows[0], -rows[1], 1e-12, 0)
            return None, trace.shares(p) if opposite else p
        case other:
            raise InputError(f"Its LinearClassifier ends in {other.decode()[:40]}, which no neuron does.")


def _normalizer(node: OnnxNode, p: Tensor, axes: Any = None) -> Tensor:
    along = node.axes(axes) in (None, (-1,), (len(p.shape) - 1,)) and node.options.get("keepdims", 1)
    if node.options.get("norm") != b"L1" or not along or node.options.get("noop_with_empty_axes"):
        raise InputError("It divides values by their size, which no dense layer does.")
    return node.trace.shares(p)


def _imputer(node: OnnxNode, x: Tensor) -> Tensor:
    if not np.isnan(node.options.get("replaced_value_float", 0)):
        raise InputError("Its Imputer replaces one particular number, which no dense layer does.")
    return x


def _columns(node: OnnxNode, x: Any, places: Any) -> Any:
    node.fixed(places)
    y = OPERATORS["Gather"](node._replace(options={"axis": -1}), x, places.ravel())
    return node.moved(y, np.atleast_2d)


ML_OPERATORS: dict[str, Callable[..., Any]] = {
    "ArrayFeatureExtractor": _columns,
    "Imputer": _imputer,
    "LinearClassifier": _classifier,
    "LinearRegressor": _regressor,
    "Normalizer": _normalizer,
    "Scaler": lambda n, x: n.trace.normalised(x, n.options.get("offset", 0), 1, n.options.get("scale", 1)),
    "ZipMap": lambda n, x: x,
}
