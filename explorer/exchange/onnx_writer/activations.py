"""Each activation in ONNX's operators."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from explorer.errors import InputError
from explorer.exchange.onnx_writer.nodes import Nodes
from explorer.network.activation_specs import GELU_CUBIC, SELU_ALPHA, SELU_SCALE
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve

ActivationWriter = Callable[[Nodes, str, float], str]
"""From the sum z and the slope."""


def _elu(op: Nodes, z: str, alpha: float) -> str:
    return op("Add", op("Relu", z), op("Mul", op("Sub", op("Exp", op("Min", z, 0.0)), 1.0), alpha))


def _softplus(op: Nodes, z: str, _: float) -> str:
    return op("Add", op("Relu", z), op("Log", op("Add", op("Exp", op("Neg", op("Abs", z))), 1.0)))


def _gated(op: Nodes, z: str, gate: str) -> str:
    """z·σ(gate), as a quotient: onnxruntime would fuse the product into an operator that lacks float64."""
    return op("Div", z, op("Add", op("Exp", op("Neg", gate)), 1.0))


def _gelu(op: Nodes, z: str, _: float) -> str:
    """There is no Erf in float64 either. This spline is within 1e-10 of the normal distribution."""
    t = np.linspace(-8.5, 8.5, 1089)
    return op(
        "Mul", z, interpolated(op, z, ActivationCurve(t, ndtr(t), np.exp(-t * t / 2) / np.sqrt(2 * np.pi)))
    )


def _gelu_tanh(op: Nodes, z: str, _: float) -> str:
    cubic = op("Mul", z, op("Add", op("Mul", op("Mul", z, z), GELU_CUBIC), 1.0))
    return _gated(op, z, op("Mul", cubic, 2 * np.sqrt(2 / np.pi)))


RULES: dict[str, ActivationWriter] = {
    "identity": lambda op, z, _: z,
    "step": lambda op, z, _: op.cast(op("GreaterOrEqual", z, 0.0), op.dtype),
    "sigmoid": lambda op, z, _: op("Sigmoid", z),
    "tanh": lambda op, z, _: op("Tanh", z),
    "relu": lambda op, z, _: op("Relu", z),
    "relu6": lambda op, z, _: op("Clip", z, 0.0, 6.0),
    "gaussian": lambda op, z, _: op("Exp", op("Neg", op("Mul", z, z))),
    "sine": lambda op, z, _: op("Sin", z),
    "softmax": lambda op, z, _: op("Softmax", z, axis=1),
    "log_softmax": lambda op, z, _: op("LogSoftmax", z, axis=1),
    "leaky_relu": lambda op, z, slope: op("LeakyRelu", z, alpha=float(slope)),
    "elu": lambda op, z, alpha: op("Elu", z, alpha=float(alpha)),
    "selu": lambda op, z, _: op("Selu", z),
    "softplus": lambda op, z, _: op("Softplus", z),
    "softsign": lambda op, z, _: op("Softsign", z),
    "silu": lambda op, z, _: op("Mul", z, op("Sigmoid", z)),
    "gelu": lambda op, z, _: op("Gelu", z),
    "gelu_tanh": lambda op, z, _: op("Gelu", z, approximate="tanh"),
}
SPELLED_OUT: dict[str, ActivationWriter] = {
    "leaky_relu": lambda op, z, slope: op("Add", op("Relu", z), op("Mul", op("Min", z, 0.0), float(slope))),
    "elu": lambda op, z, alpha: _elu(op, z, float(alpha)),
    "selu": lambda op, z, _: op("Mul", _elu(op, z, SELU_ALPHA), SELU_SCALE),
    "softplus": _softplus,
    "softsign": lambda op, z, _: op("Div", z, op("Add", op("Abs", z), 1.0)),
    "silu": lambda op, z, _: _gated(op, z, z),
    "gelu": _gelu,
    "gelu_tanh": _gelu_tanh,
}
"""Those that onnxruntime has in float32 only."""


def activated(op: Nodes, z: str, activation: Activation, native: bool) -> str:
    """If `native`, an operator that lacks float64 runs in float32, where other tools will recognise it."""
    name, slope = activation.name, activation.slope
    if activation.curve:
        return interpolated(op, z, activation.curve)
    if name not in RULES:
        raise InputError(f"ONNX cannot express the activation {name}.")
    if op.dtype == np.float32 or name not in SPELLED_OUT:
        return RULES[name](op, z, slope)
    if native:
        return op.cast(RULES[name](op, op.cast(z, np.float32), slope), op.dtype)
    return SPELLED_OUT[name](op, z, slope)


def interpolated(op: Nodes, z: str, curve: ActivationCurve) -> str:
    """Finds each z's piece by bisection, and interpolates between the knots at its ends."""
    if len(curve.knots) == 1:
        return op("Add", op("Mul", z, 0.0), curve.values)
    knots, values, *slopes = map(op.constant, curve.columns)
    z, last = op("Clip", z, curve.knots[0], curve.knots[-1]), len(curve.knots) - 2
    left = op.constant(np.int64(0))
    for power in reversed(range(last.bit_length())):
        further = op("Min", op("Add", left, np.int64(2**power)), np.int64(last))
        left = op("Where", op("Less", z, op("Gather", knots, further)), left, further)
    right = op("Add", left, np.int64(1))

    def ends(column: str) -> list[str]:
        return [op("Gather", column, left), op("Gather", column, right)]

    (start, stop), (first, second) = ends(knots), ends(values)
    width, rise = op("Sub", stop, start), op("Sub", second, first)
    s = op("Div", op("Sub", z, start), width)
    if slopes:
        # Hermite's cubic is the chord plus s(1 − s)((1 − s)·a − s·b), where a and b are the tangents' excess.
        a, b = (op("Sub", op("Mul", slope, width), rise) for slope in ends(slopes[0]))
        rest = op("Sub", 1.0, s)
        rise = op("Add", rise, op("Mul", rest, op("Sub", op("Mul", rest, a), op("Mul", s, b))))
    return op("Add", first, op("Mul", s, rise))
