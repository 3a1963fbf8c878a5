"""What a search has learnt of a network's error so far."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats, Function
from explorer.errors import InputError
from explorer.network.network import Network

SURE = 3
"""An uncertainty is so many standard errors."""

ROUNDING = 1e-13
"""As a share of the target's size."""


class Averages(NamedTuple):
    rms: float
    mean: float
    rms_uncertainty: float = 0.0
    mean_uncertainty: float = 0.0

    @classmethod
    def of(cls, moments: Floats, variances: Floats, unit: float) -> "Averages":
        """From estimates of the mean |error| and of its mean square, and their variances, in this unit."""
        (mean, square), doubts = moments.clip(0).tolist(), (SURE * np.sqrt(variances)).tolist()
        rms = sqrt(square)
        return cls(unit * rms, unit * mean, unit * doubts[1] / (2 * rms or 1), unit * doubts[0])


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
    rms_uncertainty: float = 0.0
    mean_uncertainty: float = 0.0
    """How far sampling may have put each average off. Rows are all counted, so they have none."""
    size: float = 0.0
    """About how large the target is."""

    def is_rounding(self, value: float) -> bool:
        """Whether an error of this size is no more than the computer's rounding leaves of an exact fit."""
        return 0 < value <= ROUNDING * self.size


class Tally:
    """Evaluates the error, and remembers the worst of it."""

    def __init__(self, network: Network, target: Function) -> None:
        self.network, self.target = network, target
        self.worst, self.output, self.size = -1.0, 0, 0.0
        self.at: tuple[float, ...] = ()

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """The absolute error, of shape (len(axes[0]), …, outputs)."""
        places = np.broadcast_arrays(*np.ix_(*axes))
        return self.compare(self.network.on_grid(*axes), self.target.on_grid(*axes), places)

    def on_points(self, points: Floats) -> Floats:
        return self.compare(self.network(points), self.target(points), list(points.T))

    def averages(self, errors: Floats, weights: Sequence[Floats]) -> Averages:
        """Of errors that it has seen, with one array of weights per axis of them."""
        # In units of the worst, so that no square overflows.
        unit = self.worst or 1
        first = errors / unit
        second = first * first
        for weight in weights:
            first, second = (np.tensordot(weight / weight.sum(), moment, 1) for moment in (first, second))
        return Averages(unit * sqrt(second.mean()), unit * float(first.mean()))

    def result(self, averages: Averages, final: bool) -> Error:
        return Error(self.worst, self.at, self.output, final=final, size=self.size, **averages._asdict())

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
        some = wanted.flat[:: wanted.size // 97 + 1]
        self.size = max(self.size, float(abs(some).max()))
        if errors[index] > self.worst:
            self.worst, self.at, self.output = float(errors[index]), at, int(index[-1])
        return errors


def _name(at: tuple[float, ...]) -> str:
    names = "xy" if len(at) <= 2 else [f"x{i + 1}" for i in range(len(at))]
    return ", ".join(f"{name} = {value:.6g}" for name, value in zip(names, at, strict=False))
