"""Rosenblatt's rule: go round the rows, and at each mistake add the row to the weights or subtract it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats


@dataclass(frozen=True, eq=False)
class PerceptronStep:
    row: int | None
    """The row that was wrong; None in the last step, which changes nothing."""
    weights: Floats
    bias: float
    outcome: Literal["", "converged", "cycle", "undecided"] = ""
    """Empty until the last step."""
    period: int = 0
    """How many corrections the cycle has."""


def perceptron_rule(
    weights: ArrayLike,
    bias: float,
    points: ArrayLike,
    labels: ArrayLike,
    rate: float = 1,
    most: int = 100_000,
) -> Iterator[PerceptronStep]:
    """A step for each correction, and a last one with the outcome.

    The same weights at the same row are a cycle, which only rows that no line divides can cause. Points off a
    lattice may never repeat, so after `most` corrections the outcome is "undecided".
    """
    x, wanted = np.asarray(points, float), np.ravel(labels) > 0.5
    start = now = np.append(np.asarray(weights, float), bias)
    # Kept apart from the start, so that for whole inputs it is exact and a return is recognised.
    change = np.zeros_like(start)
    seen: dict[tuple[int, bytes], int] = {}
    row = -1
    while len(wrong := np.flatnonzero((x @ now[:-1] + now[-1] >= 0) != wanted)):
        row = int(wrong[np.searchsorted(wrong, row, side="right") % len(wrong)])
        state = row, change.tobytes()
        if state in seen:
            yield PerceptronStep(None, now[:-1], float(now[-1]), "cycle", len(seen) - seen[state])
            return
        if len(seen) == most:
            yield PerceptronStep(None, now[:-1], float(now[-1]), "undecided")
            return
        seen[state] = len(seen)
        change += np.append(x[row], 1) * (1 if wanted[row] else -1)
        now = start + rate * change
        yield PerceptronStep(row, now[:-1], float(now[-1]))
    yield PerceptronStep(None, now[:-1], float(now[-1]), "converged")
