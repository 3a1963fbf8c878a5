"""The ONNX operators that mix or move entries. Each takes traced tensors and constants alike."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

from explorer.errors import InputError
from explorer.exchange.tracing import Tensor, Trace


class Node(NamedTuple):
    kind: str
    options: dict[str, Any]
    trace: Trace
    opset: int
    batch: int
    """The size that the file's own shapes give a batch, where the trace has 1."""

    def axes(self, given: Any) -> tuple[int, ...] | None:
        """They were an attribute before they became an input."""
        axes = self.options.get("axes", given)
        return None if axes is None or not len(axes) else tuple(map(int, axes))

    def moved(self, x: Any, move: Callable[[Any], Any]) -> Any:
        self.trace.spend(*x.shape)
        return self.trace.taken(x, move(x.places)) if isinstance(x, Tensor) else move(x)

    def fixed(self, *values: Any) -> None:
        if any(isinstance(value, Tensor) for value in values):
            raise InputError(f"Its {self.kind} depends on the input where a dense layer has fixed numbers.")


def _matmul(node: Node, a: Any, b: Any) -> Tensor:
    x, weights = (a, b) if isinstance(a, Tensor) else (b, a)
    node.fixed(weights)
    if not isinstance(x, Tensor):
        raise InputError(f"Its {node.kind} multiplies weights by weights. Export it with constants folded.")
    if weights.ndim == 1:
        y = node.trace.dense(x, weights[:, None])
        return y.reshaped(y.shape[:-1])
    if x is a:
        return node.trace.dense(x, weights)
    return node.moved(node.trace.dense(node.moved(x, np.transpose), weights.T), np.transpose)


def _gemm(node: Node, a: Any, b: Any, c: Any = None) -> Tensor:
    option, trace = node.options.get, node.trace
    a, b = (_transpose(node, x) if option(flag) else x for x, flag in ((a, "transA"), (b, "transB")))
    y = trace.scaled(_matmul(node, a, b), option("alpha", 1.0))
    return y if c is None else trace.added(y, trace.scaled(trace.added(c, 0.0), option("beta", 1.0)))


def _transpose(node: Node, x: Any) -> Any:
    order = node.options.get("perm")
    return node.moved(x, lambda a: a.transpose(order)) if isinstance(x, Tensor) else x.transpose(order)


def _reshape(node: Node, x: Any, wanted: Any) -> Any:
    node.fixed(wanted)
    shape = [size or x.shape[k] for k, size in enumerate(wanted.tolist())]
    if isinstance(x, Tensor) and node.batch > 1 and shape and shape[0] > 0 and wanted[0]:
        shape[0] = shape[0] // node.batch or 1
    return node.moved(x, lambda a: a.reshape(shape))


def _gather(node: Node, x: Any, places: Any) -> Any:
    node.fixed(places)
    axis = node.options.get("axis", 0)
    node.trace.spend(prod(x.shape) // x.shape[axis], places.size)
    return node.moved(x, lambda a: np.take(a, places, axis))


def _slice(
    node: Node, x: Any, starts: Any = None, ends: Any = None, axes: Any = None, steps: Any = None
) -> Any:
    node.fixed(starts, ends, axes, steps)
    starts, ends = node.options.get("starts", starts), node.options.get("ends", ends)
    cuts = [slice(None)] * len(x.shape)
    for k, axis in enumerate(node.axes(axes) or range(len(starts))):
        cuts[axis] = slice(starts[k], ends[k], None if steps is None else steps[k])
    return node.moved(x, lambda a: a[tuple(cuts)])


def _concat(node: Node, *parts: Any) -> Any:
    if any(isinstance(part, Tensor) for part in parts):
        return node.trace.joined(parts, node.options["axis"])
    node.trace.spend(sum(part.size for part in parts))
    return np.concatenate(parts, node.options["axis"])


def _expand(node: Node, x: Any, wanted: Any) -> Any:
    node.fixed(wanted)
    shape = np.broadcast_shapes(x.shape, tuple(wanted))
    node.trace.spend(*shape)
    return node.moved(x, lambda a: np.broadcast_to(a, shape))


def _reduce_sum(node: Node, x: Any, given: Any = None) -> Any:
    axes, keep = node.axes(given), bool(node.options.get("keepdims", 1))
    if axes is None and node.options.get("noop_with_empty_axes"):
        return x
    if not isinstance(x, Tensor):
        return x.sum(axes, keepdims=keep)
    sums = x.bias.sum(axes, keepdims=True)
    targets = np.broadcast_to(np.arange(sums.size).reshape(sums.shape), x.shape)
    return node.trace.mixed(x, x.places, targets, sums.shape if keep else sums.squeeze(axes).shape)


def _batch_normalization(node: Node, x: Tensor, *statistics: Any) -> Tensor:
    node.fixed(*statistics)
    _refuse_training(node, node.options.get("training_mode"))
    gain, shift, mean, variance = (s.astype(float).reshape(-1, *[1] * (len(x.shape) - 2)) for s in statistics)
    return node.trace.normalised(x, mean, np.sqrt(variance + node.options.get("epsilon", 1e-5)), gain, shift)


def _dropout(node: Node, x: Any, _ratio: Any = None, training: Any = None) -> Any:
    _refuse_training(node, training)
    return x


def _refuse_training(node: Node, training: Any) -> None:
    if training:
        raise InputError(f"Its {node.kind} is in training mode. Call model.eval() before exporting.")


def _softmax(node: Node, z: Tensor) -> Tensor:
    name = "softmax" if node.kind == "Softmax" else "log_softmax"
    if node.opset >= 13:
        return node.trace.softmax(z, name, node.options.get("axis", -1))
    # It used to run over all the axes from its own onwards.
    return node.trace.softmax(_flatten(node, z), name, 1).reshaped(z.shape)


def _flatten(node: Node, x: Any) -> Any:
    return node.moved(x, lambda a: a.reshape(prod(a.shape[: node.options.get("axis", 1)]), -1))


def _shape(node: Node, x: Any) -> Any:
    return np.array(x.shape, int)[node.options.get("start") : node.options.get("end")]


def _constant(node: Node) -> Any:
    (value,) = node.options.values()
    return np.array(value) if isinstance(value, list) else value


OPERATORS: dict[str, Callable[..., Any]] = {
    "BatchNormalization": _batch_normalization,
    "Concat": _concat,
    "Constant": _constant,
    "ConstantOfShape": lambda n, shape: _expand(n, n.options.get("value", np.zeros(1)).reshape(()), shape),
    "Dropout": _dropout,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "Gemm": _gemm,
    "LogSoftmax": _softmax,
    "MatMul": _matmul,
    "ReduceSum": _reduce_sum,
    "Reshape": _reshape,
    "Scaler": lambda n, x: n.trace.normalised(x, n.options.get("offset", 0), 1, n.options.get("scale", 1)),
    "Shape": _shape,
    "Slice": _slice,
    "Softmax": _softmax,
    "Squeeze": lambda n, x, axes=None: n.moved(x, lambda a: a.squeeze(n.axes(axes))),
    "Transpose": _transpose,
    "Unsqueeze": lambda n, x, axes=None: n.moved(x, lambda a: np.expand_dims(a, n.axes(axes) or ())),
    "ZipMap": lambda n, x: x,
}
