"""The ONNX operators that mix or move entries. Each takes traced tensors and constants alike."""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

import numpy as np

from explorer.errors import InputError
from explorer.exchange.tracing import NetworkTracer, Tensor


class OnnxNode(NamedTuple):
    kind: str
    options: dict[str, Any]
    trace: NetworkTracer
    opset: int
    outputs: int

    def axes(self, given: Any) -> tuple[int, ...] | None:
        """The node's axes. They were an attribute before they became an input."""
        axes = self.options.get("axes", given)
        return None if axes is None or not len(axes) else tuple(map(int, axes))

    def moved(self, x: Any, move: Callable[[Any], Any]) -> Any:
        self.trace.spend(*x.shape)
        return self.trace.taken(x, move(x.places)) if isinstance(x, Tensor) else move(x)

    def fixed(self, *values: Any) -> None:
        if any(isinstance(value, Tensor) for value in values):
            raise InputError(f"Its {self.kind} depends on the input where a dense layer has fixed numbers.")


def _matmul(node: OnnxNode, a: Any, b: Any) -> Any:
    x, weights = (a, b) if isinstance(a, Tensor) else (b, a)
    node.fixed(weights)
    if not isinstance(x, Tensor):
        if max(a.ndim, b.ndim) > 2:
            raise InputError(
                f"Its {node.kind} multiplies stacks of weights. Export it with constants folded."
            )
        node.trace.spend(*a.shape[:-1], *b.shape[1:])
        node.trace.spend(prod(a.shape) * prod(b.shape[1:]) >> 8)  # For the time that it takes.
        return a @ b
    if weights.ndim > 2:
        if prod(weights.shape[:-2]) > 1:
            raise InputError(f"Its {node.kind} has a stack of matrices, where a dense layer has one.")
        y = _matmul(node, *(each if each is x else each.reshape(each.shape[-2:]) for each in (a, b)))
        return y.reshaped((1,) * (weights.ndim - max(len(x.shape), 2)) + y.shape)
    turned = x is b and len(x.shape) > 1
    x = node.moved(x, np.matrix_transpose) if turned else x
    if weights.ndim == 1:
        return node.trace.dense(x, weights[:, None]).reshaped(x.shape[:-1])
    y = node.trace.dense(x, weights.T if weights is a else weights)
    return node.moved(y, np.matrix_transpose) if turned else y


def _convolution(node: OnnxNode, x: Any, weights: Any, bias: Any = None) -> Tensor:
    """Traces a Conv. One whose kernel covers its whole input is a dense layer, as MATLAB writes them."""
    node.fixed(weights, bias)
    option, kernel = node.options.get, weights.shape[2:]
    padded = any(option("pads", ())) or (option("auto_pad", b"").startswith(b"SAME") and prod(kernel) > 1)
    spaced = any(step > 1 < size for step, size in zip(option("dilations", ()), kernel, strict=False))
    if padded or spaced or option("group", 1) != 1 or x.shape != (1, *weights.shape[1:]):
        raise InputError(
            "It uses Conv (a convolution) with a kernel that slides over its input. "
            "Only networks of dense layers can be opened."
        )
    y = _matmul(node, node.moved(x, lambda a: a.reshape(1, -1)), weights.reshape(len(weights), -1).T)
    return node.trace.added(y, 0.0 if bias is None else bias).reshaped((1, -1, *[1] * len(kernel)))


def _gemm(node: OnnxNode, a: Any, b: Any, c: Any = None) -> Tensor:
    option, trace = node.options.get, node.trace
    a, b = (_transpose(node, x) if option(flag) else x for x, flag in ((a, "transA"), (b, "transB")))
    y = _matmul(node, a, b)
    y = trace.scaled(y if isinstance(y, Tensor) else trace.added(y, 0.0), option("alpha", 1.0))
    return y if c is None else trace.added(y, trace.scaled(trace.added(c, 0.0), option("beta", 1.0)))


def _transpose(node: OnnxNode, x: Any) -> Any:
    order = node.options.get("perm")
    return node.moved(x, lambda a: a.transpose(order)) if isinstance(x, Tensor) else x.transpose(order)


def _reshape(node: OnnxNode, x: Any, wanted: Any) -> Any:
    node.fixed(wanted)
    shape = [size or x.shape[k] for k, size in enumerate(wanted.tolist())]
    return node.moved(x, lambda a: a.reshape(shape))


def _gather(node: OnnxNode, x: Any, places: Any) -> Any:
    node.fixed(places)
    axis = node.options.get("axis", 0)
    node.trace.spend(prod(x.shape) // x.shape[axis], places.size)
    return node.moved(x, lambda a: np.take(a, places, axis))


def _slice(
    node: OnnxNode, x: Any, starts: Any = None, ends: Any = None, axes: Any = None, steps: Any = None
) -> Any:
    node.fixed(starts, ends, axes, steps)
    starts, ends = node.options.get("starts", starts), node.options.get("ends", ends)
    cuts = [slice(None)] * len(x.shape)
    for k, axis in enumerate(node.axes(axes) or range(len(starts))):
        # Going backwards from before the first entry, ONNX takes that entry and Python none.
        cuts[axis] = slice(max(starts[k], -x.shape[axis]), ends[k], None if steps is None else steps[k])
    return node.moved(x, lambda a: a[tuple(cuts)])


def _split(node: OnnxNode, x: Any, sizes: Any = None) -> tuple[Any, ...]:
    node.fixed(sizes)
    axis, sizes = node.options.get("axis", 0), node.options.get("split", sizes)
    ends = np.cumsum([-(-x.shape[axis] // node.outputs)] * node.outputs if sizes is None else sizes)
    if ends[-1] != x.shape[axis] and "num_outputs" not in node.options:
        raise ValueError(f"the parts of its Split do not fit values of shape {x.shape}")
    parts = np.split(np.arange(x.shape[axis]), ends[: node.outputs - 1])
    return tuple(_gather(node, x, part) for part in parts)


def _concat(node: OnnxNode, *parts: Any) -> Any:
    if any(isinstance(part, Tensor) for part in parts):
        return node.trace.joined(parts, node.options["axis"])
    node.trace.spend(sum(part.size for part in parts))
    return np.concatenate(parts, node.options["axis"])


def _expand(node: OnnxNode, x: Any, wanted: Any) -> Any:
    node.fixed(wanted)
    shape = np.broadcast_shapes(x.shape, tuple(wanted))
    node.trace.spend(*shape)
    return node.moved(x, lambda a: np.broadcast_to(a, shape))


def _reduce(node: OnnxNode, x: Any, given: Any = None) -> Any:
    node.fixed(given)
    axes, keep = node.axes(given), bool(node.options.get("keepdims", 1))
    if axes is None and node.options.get("noop_with_empty_axes"):
        return x
    if not isinstance(x, Tensor):
        return (np.mean if node.kind == "ReduceMean" else np.sum)(x, axes, keepdims=keep).astype(x.dtype)
    y = node.trace.summed(x, axes, keep)
    return node.trace.scaled(y, y.bias.size / x.bias.size) if node.kind == "ReduceMean" else y


def _batch_normalization(node: OnnxNode, x: Tensor, *statistics: Any) -> Tensor:
    node.fixed(*statistics)
    # Before it had an attribute for that, it was in training if it gave the batch's statistics too.
    _refuse_training(node, node.options.get("training_mode") or node.outputs > 1)
    if any(s.shape != x.shape[1 : 1 + s.ndim] for s in statistics):
        raise ValueError(f"the statistics of its {node.kind} do not fit values of shape {x.shape}")
    spread = (1,) * (len(x.shape) - 1 - statistics[0].ndim)
    gain, shift, mean, variance = (s.astype(float).reshape(s.shape + spread) for s in statistics)
    return node.trace.normalised(x, mean, np.sqrt(variance + node.options.get("epsilon", 1e-5)), gain, shift)


def _dropout(node: OnnxNode, x: Any, _ratio: Any = None, training: Any = None) -> Any:
    _refuse_training(node, training)
    return x


def _refuse_training(node: OnnxNode, training: Any) -> None:
    if training or (node.opset < 7 and not node.options.get("is_test")):
        raise InputError(f"Its {node.kind} is in training mode. Call model.eval() before exporting.")


def _softmax(node: OnnxNode, z: Tensor) -> Tensor:
    z = node.trace.added(z, 0.0) if isinstance(z, np.ndarray) else z
    name = "softmax" if node.kind == "Softmax" else "log_softmax"
    if node.opset >= 13:
        return node.trace.softmax(z, name, node.options.get("axis", -1))
    # It used to run over all the axes from its own onwards.
    return node.trace.softmax(_flatten(node, z), name, 1).reshaped(z.shape)


def _flatten(node: OnnxNode, x: Any) -> Any:
    return node.moved(x, lambda a: a.reshape(prod(a.shape[: node.options.get("axis", 1)]), -1))


def _shape(node: OnnxNode, x: Any) -> Any:
    return np.array(x.shape, int)[node.options.get("start") : node.options.get("end")]


def _constant(node: OnnxNode) -> Any:
    (value,) = node.options.values()
    return np.array(value) if isinstance(value, list | int | float) else value


OPERATORS: dict[str, Callable[..., Any]] = {
    "BatchNormalization": _batch_normalization,
    "Concat": _concat,
    "Constant": _constant,
    "Conv": _convolution,
    "ConstantOfShape": lambda n, shape: _expand(n, n.options.get("value", np.zeros(1)).reshape(()), shape),
    "Dropout": _dropout,
    "Expand": _expand,
    "Flatten": _flatten,
    "Gather": _gather,
    "Gemm": _gemm,
    "LogSoftmax": _softmax,
    "MatMul": _matmul,
    "ReduceMean": _reduce,
    "ReduceSum": _reduce,
    "Reshape": _reshape,
    "Shape": _shape,
    "Slice": _slice,
    "Softmax": _softmax,
    "Split": _split,
    "Squeeze": lambda n, x, axes=None: n.moved(x, lambda a: a.squeeze(n.axes(axes))),
    "Transpose": _transpose,
    "Unsqueeze": lambda n, x, axes=None: n.moved(x, lambda a: np.expand_dims(a, n.axes(axes) or ())),
}
