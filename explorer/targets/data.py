"""A target known only at some points."""

from typing import Any

import numpy as np
from msgspec import Struct

from explorer.arrays import Domain, Interval
from explorer.errors import InputError
from explorer.targets.domain import FARTHEST, MOST_INPUTS
from explorer.targets.notation import PLAIN, Notation
from explorer.targets.truth import check_room, padded


class Data(Struct, frozen=True, eq=False, tag="data"):
    """Rows of inputs and outputs. It takes over its arrays.

    Two classes have one output, 0 or 1; more have an output each, 1 for its own.
    """

    points: np.ndarray[Any, Any]
    """Shape (rows, inputs)."""
    values: np.ndarray[Any, Any]
    """Shape (rows, outputs)."""
    variables: tuple[str, ...]
    """The inputs' names."""
    classes: tuple[str, ...] = ()
    """Their names; none for regression."""
    title: str = "points"
    left_out: int = 0
    """Rows of the table that lacked a value."""
    notations: tuple[Notation, ...] = ()
    """One for each input; or none, if all are plain numbers."""
    responses: tuple[str, ...] = ()
    """The names of the outputs of a regression, if they have any."""

    def __post_init__(self) -> None:
        if not (self.points.ndim == self.values.ndim == 2 and len(self.points) == len(self.values)):
            raise InputError("Data need a row of inputs and a row of outputs for every point.")
        if not (
            1 <= self.inputs == len(self.variables) <= MOST_INPUTS and self.outputs and all(self.variables)
        ):
            raise InputError(f"Data need from 1 to {MOST_INPUTS:,} named inputs, and an output.")
        if self.classes and len(self.classes) != max(self.outputs, 2):
            raise InputError(f"{len(self.classes)} classes do not fit {self.outputs} outputs.")
        if len(self.notations) not in (0, self.inputs) or len(self.responses) not in (0, self.outputs):
            raise InputError("Data need a notation for every input or none, and likewise the outputs' names.")
        for array in (self.points, self.values):
            if not (abs(array) <= FARTHEST).all():
                raise InputError("Data must be numbers within ±1e100, not NaN or infinity.")
            array.flags.writeable = False

    @property
    def inputs(self) -> int:
        return self.points.shape[1]

    @property
    def outputs(self) -> int:
        return self.values.shape[1]

    @property
    def is_picture(self) -> bool:
        return [notation.kind for notation in self.notations] == ["pixel", "pixel"]

    @property
    def text(self) -> str:
        left_out = f", {self.left_out:,} left out" if self.left_out else ""
        return f"{self.title} ({len(self.points):,} rows{left_out})"

    @property
    def domain(self) -> Domain:
        """A box of round numbers, with a little room around the points."""
        if not len(self.points):
            return ((-1.0, 1.0),) * self.inputs
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        room = np.where(high - low > 1e-9 * abs(high), 0.04 * (high - low), np.maximum(abs(high) / 10, 1))
        steps = 10 ** np.floor(np.log10(room))
        ends = zip(
            np.floor((low - room) / steps) * steps, np.ceil((high + room) / steps) * steps, strict=True
        )
        sides = [(float(f"{a:.14g}"), float(f"{b:.14g}")) for a, b in ends]
        for k, notation in enumerate(self.notations):
            sides[k] = _around(notation, float(low[k]), float(high[k])) or sides[k]
        return tuple(sides)

    def middle(self, domain: Domain) -> tuple[float, ...]:
        """The middle of a domain, but with the first row's categories: a mix of them would match no row."""
        middle = [notation_of(self, k).rounded(a / 2 + b / 2, b - a) for k, (a, b) in enumerate(domain)]
        for k, notation in enumerate(self.notations[: len(domain)]):
            if len(notation.labels) == 2 and len(self.points):
                middle[k] = float(self.points[0, k])
        return tuple(middle)

    def names(self, inputs: int) -> tuple[str, ...]:
        return padded(self.variables, inputs)

    def check(self, domain: Domain) -> None:
        check_room(domain, self.inputs)


def notation_of(target: object, index: int) -> Notation:
    """Returns the notation of an input of any target. Those that only the network has are plain numbers."""
    return target.notations[index] if isinstance(target, Data) and index < len(target.notations) else PLAIN


def _around(notation: Notation, low: float, high: float) -> Interval | None:
    """Each label or pixel gets equal room, and times end on whole days, hours or minutes."""
    if notation.labels or notation.kind == "pixel":
        return low - 0.5, high + 0.5
    if not notation.unit:
        return None
    span = high - low or 25
    start, stop = (notation.rounded(end, span) for end in (low - 0.04 * span, high + 0.04 * span))
    if notation.kind == "time" and 0 <= low <= high <= 24:
        start, stop = max(start, 0.0), min(stop, 24.0)
    return (start, stop) if start <= low <= high <= stop and start < stop else None
