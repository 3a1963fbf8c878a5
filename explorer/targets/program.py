"""A formula as a flat list of steps, which runs on points or on boxes without recursion."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec import Struct

from explorer.arrays import Floats
from explorer.enclosures import Bounds, Enclosure, mean_value, meet, minus
from explorer.targets.intervals import ONE
from explorer.targets.operations import Operation
from explorer.targets.slopes import Slopes


class Input(NamedTuple):
    axis: int


class Apply(NamedTuple):
    operation: Operation
    arguments: tuple[int, ...]
    """The places of earlier steps."""


Instruction = float | Input | Apply


class _Sloped(NamedTuple):
    both: Bounds
    """On the boxes and at their centres."""
    boxes: Bounds
    slopes: Slopes


def _boxes(both: Bounds) -> Bounds:
    return (both[0][0], both[1][0]) if np.ndim(both[0]) else both


def _sloped(operation: Operation, *arguments: _Sloped) -> _Sloped:
    given, boxes, slopes = zip(*arguments, strict=True)
    both = operation.enclose(*given)
    return _Sloped(both, value := _boxes(both), operation.slopes(value, boxes, slopes))


class Program(Struct, frozen=True, eq=False, dict=True):
    steps: tuple[Instruction, ...]
    outputs: tuple[int, ...]
    spans: dict[int, Bounds]
    """By place, bounds on what the constants stand for, unless they are exact: no float is 0.1 or π."""

    @cached_property
    def axes(self) -> list[int]:
        """The inputs that it reads."""
        return sorted(step.axis for step in self.steps if isinstance(step, Input))

    def values(self, inputs: Sequence[Floats], keep: bool = False) -> list[Floats]:
        """Each step's values, given one array per input. Unless `keep`, only the outputs' are left."""
        return self.run(inputs, self._constant, lambda operation, *a: operation.value(*a), keep)

    def ranges(self, inputs: Sequence[Bounds]) -> list[Bounds]:
        """Each step's range over boxes, rounded to nearest: a guide for searches, which proves nothing."""

        def enclose(operation: Operation, *arguments: Bounds) -> Bounds:
            low, high = operation.bounds(*arguments)
            return np.fmax(low, -np.inf), np.fmin(high, np.inf)  # NaN, as from inf − inf, says nothing.

        return self.run(inputs, lambda k: (self._constant(k),) * 2, enclose, keep=True)

    def bounds(self, low: Floats, high: Floats) -> Bounds:
        """The outputs' bounds, (n, outputs), on boxes whose corners have the shape (n, inputs)."""
        inputs = list(zip(low.T, high.T, strict=True))
        return self._gather(self.run(inputs, self.span, Operation.enclose, keep=False), low.shape[:1])

    def enclose(self, low: Floats, high: Floats) -> Enclosure:
        """Bounds and slopes, with the bounds narrowed by the mean-value form."""
        centre = np.clip(low / 2 + high / 2, low, high)
        # One run takes the boxes and their centres, as two rows.
        ends = zip(np.stack([low.T, centre.T], 1), np.stack([high.T, centre.T], 1), strict=True)
        inputs = [_Sloped(both, _boxes(both), {axis: ONE}) for axis, both in enumerate(ends)]
        found = self.run(inputs, lambda k: _Sloped(span := self.span(k), span, {}), _sloped, keep=False)
        least, most = np.zeros((2, len(low), len(self.outputs), low.shape[1]))
        with np.errstate(all="ignore"):
            for output, k in enumerate(self.outputs):
                for axis, slope in found[k].slopes.items():
                    least[:, output, axis], most[:, output, axis] = slope
            lows, highs = self._gather([each and each.both for each in found], (2, len(low)))
            near = mean_value((lows[1], highs[1]), (least, most), minus((low, high), (centre, centre)))
        return Enclosure(*meet((lows[0], highs[0]), near), least, most)

    def _constant(self, place: int) -> np.float64:
        return np.float64(cast(float, self.steps[place]))

    def span(self, place: int) -> Bounds:
        return self.spans.get(place) or (np.array(self._constant(place)),) * 2

    def _gather(self, bounds: list[Bounds], shape: tuple[int, ...]) -> Bounds:
        low, high = np.empty((2, *shape, len(self.outputs)))
        for output, k in enumerate(self.outputs):
            low[..., output], high[..., output] = bounds[k]
        return low, high

    def run(
        self, inputs: Sequence[Any], constant: Callable[[int], Any], apply: Callable[..., Any], keep: bool
    ) -> list[Any]:
        """Each step's result in any arithmetic, given a constant's by its place, and an operation's."""
        results: list[Any] = []
        with np.errstate(all="ignore"):
            for place, step in enumerate(self.steps):
                if isinstance(step, Apply):
                    results.append(apply(step.operation, *(results[k] for k in step.arguments)))
                    for k in step.arguments:
                        if not keep and self._last_use[k] == place:
                            results[k] = None
                else:
                    results.append(inputs[step.axis] if isinstance(step, Input) else constant(place))
        return results

    @cached_property
    def _last_use(self) -> dict[int, int]:
        uses = {
            k: at for at, step in enumerate(self.steps) if isinstance(step, Apply) for k in step.arguments
        }
        return uses | dict.fromkeys(self.outputs, len(self.steps))
