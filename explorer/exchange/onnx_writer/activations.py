"""Each activation in ONNX's operators."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr

from explorer.errors import InputError
from explorer.exchange.activation_names import FOREIGN_NAMES
from explorer.exchange.onnx_writer.nodes import Nodes, OnnxValue
from explorer.network.activation_specs import GELU_CUBIC, SPECS
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.targets.operations import OPERATIONS
from explorer.targets.program import Apply, Input
from explorer.targets.reading import read

ActivationWriter = Callable[[Nodes, str, float], str]
"""From the sum z and the slope."""


_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "negate": "Neg", "ln": "Log"}
_OPERATORS |= {"even power": "Pow", "odd power": "Pow"}
_OPERATORS |= {name: name.title() for name in ("abs", "exp", "max", "min", "relu", "sin", "sqrt", "tanh")}
"""For the operations of formulas. All of them run in float64."""


def _from_formula(name: str, op: Nodes, z: str, slope: float) -> str:
    """Writes an activation's definition, one operation at a time."""
    program, names = read(SPECS[name].formula).program, {each: own for own, each in OPERATIONS.items()}
    values: list[OnnxValue] = []
    for step in program.steps:
        if not isinstance(step, Apply):
            values.append((z, float(slope))[step.axis] if isinstance(step, Input) else float(step))
        elif (kind := names[step.operation]) == "expm1":
            values.append(op("Sub", op("Exp", values[step.arguments[0]]), 1.0))
        elif kind == "sigmoid":
            values.append(_gated(op, 1.0, values[step.arguments[0]]))
        elif kind in _OPERATORS:
            values.append(op(_OPERATORS[kind], *(values[k] for k in step.arguments)))
        else:
            raise InputError(f"ONNX cannot express the activation {name}, whose formula uses {kind}.")
    return str(values[program.outputs[0]])


def _by_name(name: str, op: Nodes, z: str, slope: float) -> str:
    return op(FOREIGN_NAMES[name].onnx, z, **({} if SPECS[name].slope is None else {"alpha": float(slope)}))


def _softplus(op: Nodes, z: str, _: float) -> str:
    return op("Add", op("Relu", z), op("Log", op("Add", op("Exp", op("Neg", op("Abs", z))), 1.0)))


def _gated(op: Nodes, z: OnnxValue, gate: str) -> str:
    """z·σ(gate), as a quotient: onnxruntime would fuse the product into an operator that lacks float64."""
    return op("Div", z, op("Add", op("Exp", op("Neg", gate)), 1.0))


def _gelu(op: Nodes, z: str, _: float) -> str:
    """Writes z·Φ(z).

    There is no Erf in float64 either. This spline is within 1e-10 of the normal distribution.
    """
    t = np.linspace(-8.5, 8.5, 1089)
    return op(
        "Mul", z, interpolated(op, z, ActivationCurve(t, ndtr(t), np.exp(-t * t / 2) / np.sqrt(2 * np.pi)))
    )


def _gelu_tanh(op: Nodes, z: str, _: float) -> str:
    cubic = op("Mul", z, op("Add", op("Mul", op("Mul", z, z), GELU_CUBIC), 1.0))
    return _gated(op, z, op("Mul", cubic, 2 * np.sqrt(2 / np.pi)))


_NAMED = [name for name, own in FOREIGN_NAMES.items() if own.onnx]
RULES: dict[str, ActivationWriter] = {
    **{name: partial(_from_formula, name) for name, spec in SPECS.items() if spec.formula},
    **{name: partial(_by_name, name) for name in _NAMED},
    "identity": lambda op, z, _: z,
    "step": lambda op, z, _: op.cast(op("GreaterOrEqual", z, 0.0), op.dtype),
    "relu6": lambda op, z, _: op("Clip", z, 0.0, 6.0),
    "gaussian": lambda op, z, _: op("Exp", op("Neg", op("Mul", z, z))),
    "softmax": lambda op, z, _: op("Softmax", z, axis=1),
    "log_softmax": lambda op, z, _: op("LogSoftmax", z, axis=1),
    "silu": lambda op, z, _: op("Mul", z, op("Sigmoid", z)),
    "gelu_tanh": lambda op, z, _: op("Gelu", z, approximate="tanh"),
}
SPELLED_OUT: dict[str, ActivationWriter] = {
    **{name: partial(_from_formula, name) for name in _NAMED if SPECS[name].formula},
    "leaky_relu": lambda op, z, slope: op("Add", op("Relu", z), op("Mul", op("Min", z, 0.0), float(slope))),
    "softplus": _softplus,
    "silu": lambda op, z, _: _gated(op, z, z),
    "gelu": _gelu,
    "gelu_tanh": _gelu_tanh,
}
"""Those that onnxruntime has in float32 only."""


def activated(op: Nodes, z: str, activation: Activation, native: bool) -> str:
    """Writes activation(z).

    If `native`, an operator that lacks float64 runs in float32, where other tools will recognise it.
    """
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
