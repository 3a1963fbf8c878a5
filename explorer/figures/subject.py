"""What every figure is drawn from."""

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np

from explorer.analysis.error import Error
from explorer.arrays import Domain, Floats, Interval
from explorer.document.document import Scene
from explorer.figures.marks import Axis
from explorer.figures.themes import Theme
from explorer.network.network import Network


@dataclass(frozen=True)
class Subject:
    scene: Scene
    network: Network
    theme: Theme
    size: tuple[int, int]
    """The room for the figure, in the pixels that marks are measured in."""
    error: Error | None = None

    @property
    def output(self) -> int:
        return min(max(self.scene.view.output, 0), self.network.outputs - 1)

    @property
    def picked_cell(self) -> tuple[int, ...] | None:
        recipe, point = self.scene.model.recipe, self.scene.view.picked
        return recipe.cell(point, self.scene.domain) if recipe and point else None

    @property
    def picked_footprint(self) -> Domain | None:
        recipe, cell = self.scene.model.recipe, self.picked_cell
        return recipe.footprint(cell, self.scene.domain) if recipe and cell else None

    def axis(self, index: int) -> Axis:
        return Axis(self.scene.names[index], self.scene.window[index])


def extent(*arrays: Floats) -> Interval:
    """The least and the greatest finite value."""
    finite = np.concatenate([np.empty(0), *(array[np.isfinite(array)] for array in arrays)])
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def steady(low: float, high: float, margin: float = 0, flat: float = 1e-11) -> Interval:
    """A range widened to round numbers, so that an axis stands still while the samples shift a little.

    One that is narrower than `flat` times its size counts as a single value.
    """
    low, high = max(low, -1e300), min(high, 1e300)
    size = max(abs(low), abs(high))
    if high - low <= max(flat * size, 1e-290):
        low, high = (low - size / 2, high + size / 2) if size > 1e-280 else (-1, 1)
    span = high - low
    step = 10.0 ** floor(log10(span / 2.5)) / 4
    slack = 0.02 * step - margin * span
    return floor((low + slack) / step) * step, ceil((high - slack) / step) * step


def covering(target: Interval | None, network: Interval, margin: float = 0) -> Interval:
    """The target's range, widened only if the network clearly leaves it."""
    if target is None:
        return steady(*network, margin)
    low, high = target
    leeway = max(0.01, margin) * (high - low)
    return steady(
        network[0] if network[0] < low - leeway else low,
        network[1] if network[1] > high + leeway else high,
        margin,
        # Towers miss a constant by a hair, which is no reason to magnify it.
        1e-4 if low == high else 1e-11,
    )


def symmetric(values: Interval) -> Interval:
    """±(1, 2 or 5 times a power of ten), for errors."""
    reach = min(max(abs(values[0]), abs(values[1]), 1e-9), 1e300)
    power = 10.0 ** floor(log10(reach))
    reach = next(power * m for m in (1, 2, 5, 10, 20) if power * m >= reach)
    return -reach, reach
