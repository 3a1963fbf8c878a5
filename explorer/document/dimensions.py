"""Error against the number of inputs: towers and sampled steps, each measured on the bell exp(−|x|²/2)."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from explorer.constructions.barron import MOST_INPUTS, Barron
from explorer.constructions.towers import Towers

BellFamily: TypeAlias = Literal["towers", "barron"]


class BellPoint(Struct, frozen=True):
    """One network, as a point of the plots."""

    recipe: Towers | Barron
    inputs: Annotated[int, Meta(ge=1, le=MOST_INPUTS)]
    size: Annotated[int, Meta(ge=1, le=2**31)]
    """The number of its hidden neurons."""
    error: Annotated[float, Meta(gt=0)]
    """The RMS error inside the unit ball."""

    @property
    def family(self) -> BellFamily:
        return "barron" if isinstance(self.recipe, Barron) else "towers"


class Dimensions(Struct, frozen=True):
    points: Annotated[tuple[BellPoint, ...], Meta(min_length=1)]
    tolerance: Annotated[float, Meta(gt=0)] = 0.03
    """The RMS error for which neurons are counted."""

    def rows(self, family: BellFamily) -> dict[int, list[BellPoint]]:
        """A family's points by their number of inputs, each row from small to large."""
        rows: dict[int, list[BellPoint]] = {}
        for point in sorted(self.points, key=lambda point: (point.inputs, point.size)):
            if point.family == family:
                rows.setdefault(point.inputs, []).append(point)
        return rows

    def slope(self, family: BellFamily, inputs: int) -> float | None:
        """The exponent p in error ∝ neuronsᵖ. None with fewer than three sizes."""
        row = self.rows(family).get(inputs, [])
        if family == "towers":  # In a small grid, the walls around the outside are many of the neurons.
            row = row[-3:]
        if len({point.size for point in row}) < 3:
            return None
        across, up = np.log([(point.size, point.error) for point in row]).T
        return float(np.polyfit(across, up, 1)[0])

    def smallest(self, family: BellFamily) -> dict[int, BellPoint]:
        """For each number of inputs, the smallest network that is within the tolerance, if one is."""
        rows = self.rows(family).values()
        return {point.inputs: point for row in rows for point in row[::-1] if point.error <= self.tolerance}
