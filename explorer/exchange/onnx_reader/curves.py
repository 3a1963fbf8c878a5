"""Finding the tabulated and spline curves in our own exports, by writing each again and comparing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import onnx

from explorer.errors import InputError
from explorer.exchange.onnx_writer.activations import interpolated
from explorer.exchange.onnx_writer.nodes import Nodes, OnnxValue
from explorer.network.curves import ActivationCurve

LONGEST = 160
"""The most operators in one curve."""


class _Replay(Nodes):
    """Raises LookupError unless the nodes that it is asked to write are the ones that come next."""

    def __init__(self, nodes: Sequence[onnx.NodeProto], stored: Callable[[str], Any]) -> None:
        self._coming, self._stored, self.used = nodes, stored, 0

    def __call__(self, operator: str, *inputs: OnnxValue, **attributes: Any) -> str:
        node = self._coming[self.used]
        same = (node.op_type, node.domain, len(node.input)) == (operator, "", len(inputs))
        if not same or node.attribute or not all(map(self._is, node.input, inputs)):
            raise LookupError(operator)
        self.used += 1
        return str(node.output[0])

    def constant(self, numbers: OnnxValue, name: str = "") -> OnnxValue:
        return numbers

    def _is(self, name: str, value: OnnxValue) -> bool:
        return name == value if isinstance(value, str) else np.array_equal(self._stored(name), value)


def with_curves(
    nodes: Sequence[onnx.NodeProto], stored: Callable[[str], Any]
) -> Iterator[tuple[onnx.NodeProto, ActivationCurve | None]]:
    """The nodes, with a single one in place of each curve's."""
    start = 0
    while start < len(nodes):
        node, curve, used = nodes[start], None, 1
        if node.op_type == "Clip" and start + 1 < len(nodes) and nodes[start + 1].op_type == "Add":
            with suppress(LookupError, InputError):
                curve, used = _curve(nodes[start : start + LONGEST], stored)
                node = onnx.helper.make_node("Curve", node.input[:1], nodes[start + used - 1].output)
        yield node, curve
        start += used


def _curve(nodes: Sequence[onnx.NodeProto], stored: Callable[[str], Any]) -> tuple[ActivationCurve, int]:
    """Reads a curve, and counts its nodes.

    After the bisection's rounds of five operators, each column is read at both ends of a piece.
    """
    end = next((k for k in range(2, len(nodes), 5) if nodes[k].op_type != "Min"), len(nodes))
    cubic = [node.op_type for node in nodes[end + 8 : end + 9]] == ["Gather"]
    curve = ActivationCurve(*(stored(nodes[end + k].input[0]) for k in (0, 2, 8)[: 2 + cubic]))
    replay = _Replay(nodes, stored)
    interpolated(replay, nodes[0].input[0], curve)
    return curve, replay.used
