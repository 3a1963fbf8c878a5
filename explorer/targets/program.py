"""A formula as a flat list of steps, which runs on points or on boxes without recursion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.targets.intervals import Bounds
from explorer.targets.operations import Operation


class Input(NamedTuple):
    axis: int


class Apply(NamedTuple):
    operation: Operation
    arguments: tuple[int, ...]
    """The places of earlier steps."""


Step = float | Input | Apply


@dataclass(frozen=True, eq=False)
class Program:
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]

    @cached_property
    def axes(self) -> list[int]:
        """The inputs that it reads."""
        return sorted(step.axis for step in self.steps if isinstance(step, Input))

    def values(self, inputs: Sequence[Floats], keep: bool = False) -> list[Floats]:
        """Each step's values, given one array per input. Unless `keep`, only the outputs' are left."""
        return self._run(inputs, np.float64, lambda operation, *a: operation.value(*a), keep)

    def bounds(self, inputs: Sequence[Bounds]) -> list[Bounds]:
        """Each step's bounds over boxes, given their ends along each input."""

        def enclose(operation: Operation, *arguments: Bounds) -> Bounds:
            low, high = operation.bounds(*arguments)
            return np.fmax(low, -np.inf), np.fmin(high, np.inf)  # NaN, as from inf − inf, says nothing.

        return self._run(inputs, lambda c: (np.float64(c),) * 2, enclose, keep=True)

    def _run(
        self, inputs: Sequence[Any], constant: Callable[[float], Any], apply: Callable[..., Any], keep: bool
    ) -> list[Any]:
        results: list[Any] = []
        with np.errstate(all="ignore"):
            for place, step in enumerate(self.steps):
                if isinstance(step, Apply):
                    results.append(apply(step.operation, *(results[k] for k in step.arguments)))
                    for k in step.arguments:
                        if not keep and self._last_use[k] == place:
                            results[k] = None
                else:
                    results.append(inputs[step.axis] if isinstance(step, Input) else constant(step))
        return results

    @cached_property
    def _last_use(self) -> dict[int, int]:
        uses = {
            k: at for at, step in enumerate(self.steps) if isinstance(step, Apply) for k in step.arguments
        }
        return uses | dict.fromkeys(self.outputs, len(self.steps))
