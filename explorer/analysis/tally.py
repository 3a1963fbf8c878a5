"""What a search has learnt of a network's error so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, prod, sqrt

import numpy as np

from explorer.arrays import Floats, Function
from explorer.errors import InputError
from explorer.network.network import Network


@dataclass(frozen=True)
class Error:
    worst: float
    """The greatest |network − target| found. It is attained at `at`, by the output numbered `output`."""
    at: tuple[float, ...]
    output: int
    rms: float
    mean: float
    """Of the absolute error. Both averages are over the domain and all outputs."""
    final: bool


class Tally:
    """Evaluates the error, and remembers the worst of it and its sums."""

    def __init__(self, network: Network, target: Function) -> None:
        self.network, self.target = network, target
        self.worst, self.output = -1.0, 0
        self.at: tuple[float, ...] = ()
        self.restart_averages()

    def restart_averages(self) -> None:
        self._weight = self._sum = self._norm = 0.0

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """The absolute error, of shape (len(axes[0]), …, outputs)."""
        places = np.broadcast_arrays(*np.ix_(*axes))
        return self.compare(self.network.on_grid(*axes), self.target.on_grid(*axes), places)

    def on_points(self, points: Floats) -> Floats:
        return self.compare(self.network(points), self.target(points), list(points.T))

    def add(self, errors: Floats, weights: Sequence[Floats]) -> None:
        """Count errors towards the averages, with one array of weights per axis of them."""
        # In units of the worst, so that no square overflows.
        unit = self.worst or 1
        first = errors / unit
        second = first * first
        for weight in weights:
            first, second = np.tensordot(weight, first, 1), np.tensordot(weight, second, 1)
        self._weight += float(prod(weight.sum() for weight in weights))
        self._sum += unit * float(first.mean())
        self._norm = hypot(self._norm, unit * sqrt(second.mean()))

    def result(self, final: bool) -> Error:
        rms, mean = self._norm / sqrt(self._weight), self._sum / self._weight
        return Error(self.worst, self.at, self.output, rms, mean, final)

    def compare(self, given: Floats, wanted: Floats, places: Sequence[Floats]) -> Floats:
        if given.shape != wanted.shape:
            raise InputError(
                f"The network has {given.shape[-1]} outputs, but the target has {wanted.shape[-1]}."
            )
        errors = np.abs(given - wanted)
        index = np.unravel_index(errors.argmax(), errors.shape)  # a NaN counts as the greatest
        at = tuple(float(place[index[:-1]]) for place in places)
        if not np.isfinite(errors[index]):
            which = "network's output" if np.isfinite(wanted[index]) else "target"
            what = "undefined" if np.isnan(errors[index]) else "infinite"
            raise InputError(f"The {which} is {what} at {_name(at)}. Choose a domain without that point.")
        if errors[index] > self.worst:
            self.worst, self.at, self.output = float(errors[index]), at, int(index[-1])
        return errors


def _name(at: tuple[float, ...]) -> str:
    names = "xy" if len(at) <= 2 else [f"x{i + 1}" for i in range(len(at))]
    return ", ".join(f"{name} = {value:.6g}" for name, value in zip(names, at, strict=False))
