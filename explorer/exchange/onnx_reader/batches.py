"""Following the axis that runs over a batch's samples, while only one sample is traced.

Shapes and constants in a file may have the size of the example batch that it was exported with. They are cut
down to one sample, and an operator that treats the samples unalike, or combines them, is refused.
An axis is counted from the end, where broadcasting leaves it in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from explorer.errors import InputError
from explorer.exchange.onnx_reader.operators import OnnxNode

BatchAxis = int | None
"""None for a constant, or for a value of a model that takes one sample only."""


class MixingError(InputError):
    def __init__(self, kind: str) -> None:
        super().__init__(
            f"Its {kind} combines the samples of a batch, or treats them differently, "
            "so it is not a function of one sample."
        )


@dataclass(frozen=True)
class Batch:
    size: int
    """As the file fixes it, or else 1."""

    def whole(self, shape: Sequence[int], axis: BatchAxis) -> list[int]:
        """A value's shape for the whole batch."""
        return [size * self.size if k == axis else size for k, size in enumerate(shape, -len(shape))]

    def cut(self, constant: Any) -> Any:
        """An output that is the same for all samples, for one of them."""
        if self.size == 1 or constant.shape[:1] != (self.size,):
            return constant
        return self._aligned("output", constant, None, -len(constant.shape), 1)

    def narrowed(
        self, node: OnnxNode, given: list[Any], axes: list[BatchAxis]
    ) -> tuple[OnnxNode, list[Any], BatchAxis]:
        """The node and its arguments for one sample, and the axis of its result."""
        if (axis := next((each for each in axes if each), None)) is None:
            return node, given, None
        x, option = given[axes.index(axis)], node.options.get
        rank = len(x.shape)

        def without(*used: int) -> int:
            """Where the axis is once these are gone."""
            if axis + rank in (own := {k % rank for k in used}):
                raise MixingError(node.kind)
            return axis + sum(k > axis + rank for k in own)

        second: Any = given[1] if len(given) > 1 else None
        match node.kind:
            case "Shape":
                return node, [np.broadcast_to(0, self.whole(x.shape, axis))], None
            case "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze" if axes[0]:
                shape, after = self._reshaped(node, x.shape, axis, second)
                return node._replace(kind="Reshape"), [x, np.array(shape, int)], after
            case "Transpose":
                return node, given, list(option("perm", range(rank)[::-1])).index(axis + rank) - rank
            case "Gather" | "ArrayFeatureExtractor" if axes[0]:
                along = option("axis", 0) % rank if node.kind == "Gather" else rank - 1
                more = np.ndim(second) if node.kind == "Gather" else 1
                return node, given, without(along) - more * (along > axis + rank)
            case "Slice":
                return node, self._sliced(node, given, axis), axis
            case "ReduceSum" | "ReduceMean" | "Normalizer":
                idle = () if option("noop_with_empty_axes") else range(rank)
                spelled = node.kind != "Normalizer" or "keepdims" in node.options
                after = without(*node.axes(second) or (idle if spelled else [-1]))
                return node, given, axis if option("keepdims", 1) else after
            case "Softmax" | "LogSoftmax":
                without(*[option("axis", -1)] if node.opset >= 13 else range(option("axis", 1) % rank, rank))
            case "Split" | "Concat":
                without(option("axis", 0))
            case "MatMul" | "Gemm":
                return self._multiplied(node, given, axes)
            case "Conv" | "BatchNormalization":
                without(*range(1, rank))
                return node, given, axis
            case "LinearClassifier" | "LinearRegressor" | "Scaler":
                without(-1)
            case "Expand" if axes[0] and isinstance(second, np.ndarray) and len(second) >= -axis:
                wanted = second.copy()
                if wanted[axis] not in (1, x.shape[axis] * self.size):
                    raise MixingError(node.kind)
                wanted[axis] = 1
                return node, [x, wanted], axis
            case "Expand" | "Dropout" | "CastLike":
                return node, given, axes[0]
        if node.kind == "Split":
            return node, given, axis
        return (
            node,
            [self._aligned(node.kind, *each, axis, x.shape[axis]) for each in zip(given, axes, strict=True)],
            axis,
        )

    def _aligned(self, kind: str, value: Any, own: BatchAxis, axis: int, size: int) -> Any:
        """An argument that is set beside a value with this axis, of this size for one sample."""
        if own and (own, value.shape[own]) != (axis, size):
            raise MixingError(kind)
        if own or value is None or len(value.shape) < -axis or value.shape[axis] == 1:
            return value
        if not isinstance(value, np.ndarray) or value.shape[axis] % size:
            raise MixingError(kind)
        first = value.take(range(size), axis)
        if not np.array_equal(first.take(np.arange(value.shape[axis]) % size, axis), value):
            raise MixingError(kind)
        return first

    def _multiplied(
        self, node: OnnxNode, given: list[Any], axes: list[BatchAxis]
    ) -> tuple[OnnxNode, list[Any], BatchAxis]:
        side = 0 if axes[0] else 1
        if not (axis := axes[side]):
            raise MixingError(node.kind)
        axis = -3 - axis if node.options.get(("transA", "transB")[side]) else axis
        summed = -2 if side and len(given[1].shape) > 1 else -1
        if axis == summed:
            raise MixingError(node.kind)
        axis += len(given[1 - side].shape) == 1 and axis < summed
        shift = [
            self._aligned(node.kind, c, own, axis, 1) for c, own in zip(given[2:], axes[2:], strict=True)
        ]
        return node, [*given[:2], *shift], axis

    def _sliced(self, node: OnnxNode, given: list[Any], axis: int) -> list[Any]:
        """Checks a Slice. A slice may name the batch's axis, if it takes all of it."""
        x, starts, ends, along, steps = given + [None] * (5 - len(given))
        node.fixed(starts, ends, along, steps)
        starts, ends = node.options.get("starts", starts), node.options.get("ends", ends)
        every = range(x.shape[axis] * self.size if self.size > 1 else 10**6)
        for k, each in enumerate(node.axes(along) or range(len(starts))):
            cut = slice(starts[k], ends[k], 1 if steps is None else steps[k])
            if each % len(x.shape) == axis + len(x.shape) and (every[cut] != every or cut.start):
                raise MixingError(node.kind)
        return given

    def _reshaped(
        self, node: OnnxNode, shape: Sequence[int], axis: int, second: Any
    ) -> tuple[list[int], BatchAxis]:
        node.fixed(second)
        whole, place = self.whole(shape, axis), axis + len(shape)
        match node.kind:
            case "Reshape":
                new = [size or whole[k] for k, size in enumerate(second.tolist())]
                new = list(np.broadcast_to(0, whole).reshape(new).shape)
            case "Flatten":
                first = prod(whole[: node.options.get("axis", 1)])
                new = [first, prod(whole) // first]
                if node.options.get("axis", 1) % (len(shape) + 1) <= place and self.size == 1:
                    return new, None
            case "Unsqueeze":
                added = node.axes(second) or ()
                new = list(np.expand_dims(np.broadcast_to(0, whole), added).shape)
                place = [k for k in range(len(new)) if k not in added and k - len(new) not in added][place]
                return [shape[axis] if k == place else size for k, size in enumerate(new)], place - len(new)
            case _:
                ones = tuple(k for k, size in enumerate(whole) if size == 1 and k != place)
                gone = {k % len(shape) for k in node.axes(second) or ones}
                new = list(np.broadcast_to(0, whole).squeeze(tuple(gone)).shape)
                if place in gone:
                    return new, None
                return [n for k, n in enumerate(shape) if k not in gone], axis + sum(k > place for k in gone)
        # The samples stay apart if some axis begins where theirs did, and has room for them.
        for k, size in enumerate(new):
            if prod(new[:k]) == prod(whole[:place]) and size % self.size == 0:
                return [*new[:k], size // self.size, *new[k + 1 :]], k - len(new)
        if self.size > 1:
            raise MixingError(node.kind)
        return new, None
