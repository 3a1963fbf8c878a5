"""The ONNX operators that work entry by entry, and the activations that exporters spell out with them.

Exporters spell one activation in many ways, so a spelling is known by its graph, not by its form: every
result carries its values at `_PROBE` as a function of each tensor that alone determines it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import onnx
from scipy import special

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.exchange.activation_names import FOREIGN_NAMES
from explorer.exchange.onnx_reader.operators import OnnxNode
from explorer.exchange.tracing import FAR, NetworkTracer, Tensor
from explorer.network.activation_specs import SPECS
from explorer.network.activations import JOINT, NAMES, STEP, Activation

_SIDE = np.concatenate([np.geomspace(1e-9, 1e9, 73), np.arange(1, 129) / 16])
_PROBE = np.concatenate([[-2.0, 1.0, 0.0], _SIDE, -_SIDE])
_TOLERANCE = 5e-5
"""Room for constants in float16. The two forms of GELU are ten times as far apart."""
_LONGEST = 24
"""The most operators in one spelling."""

_ACTIVATIONS = {own.onnx: name for name, own in FOREIGN_NAMES.items() if own.onnx}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Add": np.add,
    "Clip": np.clip,
    "Div": np.divide,
    "Erf": special.erf,
    "Erfc": special.erfc,
    "Exp": np.exp,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Log": np.log,
    "Max": lambda *terms: reduce(np.maximum, terms),
    "Mean": lambda *terms: reduce(np.add, terms) / len(terms),
    "Min": lambda *terms: reduce(np.minimum, terms),
    "Mul": np.multiply,
    "Neg": np.negative,
    "Not": np.logical_not,
    "Pow": np.power,
    "PRelu": lambda z, slope: np.where(z < 0, slope * z, z),
    "Reciprocal": lambda z: 1 / z,
    "Sqrt": np.sqrt,
    "Sub": np.subtract,
    "Sum": lambda *terms: reduce(np.add, terms),
    "Where": np.where,
}
_COPIES = ("Cast", "CastLike", "Identity")
ENTRYWISE = (*_ACTIVATIONS, *_FUNCTIONS, *_COPIES, "Swish")


@dataclass(eq=False)
class UnfinishedActivation:
    """A result that no neuron gives, though later operators may complete it to one."""

    kind: str
    shape: tuple[int, ...]


def settled(value: Any) -> Any:
    if isinstance(value, UnfinishedActivation):
        raise InputError(
            f"It uses {value.kind} for something other than a known activation. "
            "Values can be multiplied only by fixed numbers, or one input by another."
        )
    return value


class Entrywise:
    def __init__(self, trace: NetworkTracer) -> None:
        self._trace = trace
        self._graphs: dict[Tensor | UnfinishedActivation, dict[Tensor, Floats]] = {}

    def apply(self, node: OnnxNode, given: list[Any]) -> Any:
        if node.kind in _COPIES:
            return self._cast(node, *given)
        if node.kind == "Clip":
            ends = zip([*given[1:], None, None], ("min", "max"), (-np.inf, np.inf), strict=False)
            given = [
                given[0],
                *(np.array(node.options.get(k, far)) if e is None else e for e, k, far in ends),
            ]
        if node.options.get("broadcast") and "axis" in node.options:
            raise InputError(
                f"Its {node.kind} is in a form from before opset 7. Export it with a later opset."
            )
        activation = _activation(node)
        function = activation or _FUNCTIONS[node.kind]
        shape = np.broadcast_shapes(*(x.shape for x in given))
        traced = [x for x in given if isinstance(x, Tensor | UnfinishedActivation)]
        if not traced:
            self._trace.spend(*shape)
            whole = node.kind == "Div" and given[0].dtype.kind in "iu"
            return (given[0] - np.fmod(*given)) // given[1] if whole else function(*given)
        graphs = self._through(function, given, traced)
        # The two halves of a leaky ReLU would otherwise be two neurons.
        halves = node.kind == "Add" and len(traced) == 2
        result: Tensor | UnfinishedActivation | None = self._recognised(graphs, 1e-12) if halves else None
        if not result and not any(isinstance(x, UnfinishedActivation) for x in given):
            result = self._trace.activated(given[0], activation) if activation else self._exact(node, *given)
        unknown = next((x.kind for x in traced if isinstance(x, UnfinishedActivation)), node.kind)
        result = result or self._recognised(graphs, _TOLERANCE) or UnfinishedActivation(unknown, shape)
        if isinstance(result, Tensor) and result.shape != shape:  # A single number may bring more axes.
            result = result.reshaped(shape)
        if result not in traced:
            self._graphs[result] = dict(list(graphs.items())[-_LONGEST:])
        return result

    def _cast(self, node: OnnxNode, x: Any, *_: Any) -> Any:
        if node.kind == "Identity" or not isinstance(x, np.ndarray):
            return x
        self._trace.spend(x.size)
        return x.astype(onnx.helper.tensor_dtype_to_np_dtype(node.options["to"]))

    def _through(
        self, function: Callable[..., Any], given: list[Any], traced: list[Any]
    ) -> dict[Tensor, Floats]:
        """The result's graph against each tensor of which all that is given is a function."""
        if any(x.size != 1 for x in given if isinstance(x, np.ndarray)):
            return {}
        known = {x: self._graphs.get(x, {}) | ({x: _PROBE} if isinstance(x, Tensor) else {}) for x in traced}
        return {
            z: np.asarray(
                function(*(float(x.item()) if isinstance(x, np.ndarray) else known[x][z] for x in given)),
                float,
            )
            for z in known[traced[0]]
            if all(z in graphs for graphs in known.values())
        }

    def _exact(self, node: OnnxNode, a: Any, b: Any = None, *rest: Any) -> Tensor | None:
        trace, minus = self._trace, self._trace.subtracted
        match node.kind:
            case "Add" | "Sum":
                return a if b is None else reduce(trace.added, (b, *rest), a)
            case "Mean":
                terms = [x for x in (b, *rest) if x is not None]
                return trace.scaled(reduce(trace.added, terms, a), 1 / (1 + len(terms)))
            case "Sub":
                return minus(a, b)
            case "Neg":
                return trace.scaled(a, -1)
            case "Not":
                return minus(1.0, a)
            case "Mul" if not isinstance(a, Tensor):
                return trace.scaled(b, a)
            case "Mul" if isinstance(b, Tensor):
                return trace.multiplied(a, b)
            case "Pow" if not isinstance(b, Tensor) and b.size == 1 and b.item() == 2:
                return trace.multiplied(a, a)
            case "Where" if not isinstance(a, Tensor):
                return trace.added(
                    *(trace.scaled(trace.added(x, 0.0), on) for x, on in ((b, a), (rest[0], ~a)))
                )
            case "Max" | "Min" if isinstance(b, Tensor) and not isinstance(a, Tensor):
                return self._exact(node, b, a, *rest)
            case "GreaterOrEqual" | "LessOrEqual" | "Greater" | "Less":
                # The step is 1 at 0, so a strict comparison is the opposite of a step.
                step = trace.activated(
                    minus(a, b) if node.kind in ("GreaterOrEqual", "Less") else minus(b, a), STEP
                )
                return step if node.kind.endswith("Equal") else minus(1.0, step)
            case _ if any(isinstance(x, Tensor) for x in (b, *rest)):
                return None
            case "Mul":
                return trace.scaled(a, b)
            case "Div":
                return trace.scaled(a, 1 / b.astype(float))
            case "PRelu":
                return trace.leaky(a, b)
            case "Where" if max(abs(b).max(), abs(rest[0]).max()) > FAR**2:
                raise InputError(
                    "Its Where chooses a number so large that the other would be lost beside it."
                )
            case "Where":
                return trace.added(trace.scaled(a, np.subtract(b, rest[0], dtype=float)), rest[0])
            case "Clip":
                return trace.clipped(a, b.item(), rest[0].item())
            case "Max" | "Min" if b is None:
                return trace.added(a, 0.0)
            case "Max" | "Min" if not rest and b.size == 1:
                return trace.clipped(a, *((b.item(), np.inf) if node.kind == "Max" else (-np.inf, b.item())))
        return None

    def _recognised(self, graphs: dict[Tensor, Floats], tolerance: float) -> Tensor | None:
        """A multiple of an activation, plus a constant, that has one of these graphs."""
        for z, graph in reversed(graphs.items()):
            for activation in _candidates(graph):
                own = activation(_PROBE)
                gain = (graph[1] - graph[0]) / (own[1] - own[0])
                shift = graph[2] - gain * own[2]
                # A huge step would otherwise hide all that happens beside it.
                size = np.minimum(abs(gain) * (1 + abs(own)), 10 * (1 + abs(graph)))
                near = abs(graph - (gain * own + shift)) < tolerance * size
                # The plain spelling of softplus overflows far out.
                if (near | np.isposinf(graph) & (_PROBE > 700)).all():
                    y = self._trace.activated(z, activation)
                    y = y if abs(gain - 1) < tolerance else self._trace.scaled(y, gain)
                    return y if abs(shift) < 1e-12 else self._trace.added(y, shift)
        return None


def _candidates(graph: Floats) -> Iterator[Activation]:
    yield from (Activation(name) for name in NAMES if name not in JOINT and SPECS[name].slope is None)
    ratio = (graph[0] - graph[2]) / (graph[1] - graph[2])
    if np.isfinite(ratio):
        yield Activation("leaky_relu", float(ratio / -2))
        yield Activation("elu", float(ratio / np.expm1(-2)))


def _activation(node: OnnxNode) -> Activation | None:
    option = node.options.get
    match node.kind:
        case "Curve":
            return Activation.of(node.options["curve"])
        case kind if kind in _ACTIVATIONS and (usual := SPECS[_ACTIVATIONS[kind]].slope) is not None:
            return Activation(_ACTIVATIONS[kind], option("alpha", usual))
        case "Gelu":
            return Activation("gelu_tanh" if option("approximate") == b"tanh" else "gelu")
        case "Swish" if option("alpha", 1) == 1:
            return Activation("silu")
        case "Selu" if np.allclose([option("alpha", 1.67326), option("gamma", 1.0507)], [1.67326, 1.0507]):
            return Activation("selu")
        case "Swish" | "Selu":
            raise InputError(f"It uses {node.kind} with constants other than the standard ones.")
    return Activation(_ACTIVATIONS[node.kind]) if node.kind in _ACTIVATIONS else None
