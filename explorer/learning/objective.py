"""What training minimises: the mean loss over some rows, plus the penalties on the weights."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.learning.backpropagation import Backpropagation
from explorer.learning.coordinates import Coordinates
from explorer.learning.losses import Loss

T = TypeVar("T")
SlicedWork: TypeAlias = Generator[None, None, T]
"""Yields between slices of the rows."""

CACHED, MOST = 1 << 16, 1 << 20
"""How many values of units a slice holds: the first if that leaves a fair number of rows."""
TAME = 100.0


class State(NamedTuple):
    point: Floats
    loss: float
    total: float
    """With the penalties."""
    gradient: Floats
    """Of the total; empty unless it was asked for."""
    l2: float
    """The weight decay in the total. Totals compare only where it is the same."""


@dataclass
class Objective:
    coordinates: Coordinates
    passes: Backpropagation
    loss: Loss
    l1: float
    l2: float
    features: Floats
    wanted: Floats
    penalised: Floats
    """1 for each parameter that the penalties apply to, and 0 for the others."""
    centre: Floats | float = 0.0
    """The standardised parameters that the penalties pull towards."""
    _jacobians: dict[int, Floats] = field(default_factory=dict)
    """By number of rows. They are kept, since fresh memory costs more than filling it."""

    @property
    def rows(self) -> int:
        return self.wanted.shape[1]

    def on(self, rows: Ints | slice) -> "Objective":
        if isinstance(rows, slice):
            return replace(self, features=self.features[:, rows], wanted=self.wanted[:, rows])
        return replace(self, features=self.features.take(rows, axis=1), wanted=self.wanted.take(rows, axis=1))

    def rough(self) -> "Objective":
        """A copy in float32, about twice as fast; or itself, if steep units or far rows need all digits."""
        if max(abs(self.coordinates.start).max(), abs(self.features).max()) > TAME:
            return self
        passes = Backpropagation(self.coordinates.network, self.passes.logits, np.float32)
        return replace(self, passes=passes, _jacobians={})

    def at(self, point: Floats, derive: bool = True) -> SlicedWork[State]:
        loss, gradient = 0.0, np.zeros(len(self.passes.parameters) if derive else 0)
        self._move(point)
        for rows in self._slices(self.passes.width):
            if rows.start:
                yield None
            part, slopes = self.loss(self._forward(point, rows, derive), self.wanted[:, rows])
            loss += part
            if derive:
                gradient += self.passes.gradient(slopes)
        loss = total = loss / self.rows
        gradient /= self.rows
        if self.l1 or self.l2:
            weights = self.penalised_weights(point)
            total += self.l1 * abs(weights).sum() + self.l2 * (weights @ weights)
            if derive:
                gradient += self.l1 * np.sign(weights) + 2 * self.l2 * weights
        slopes = self.coordinates.pulled_back(gradient) if derive else gradient
        return State(point, loss, total, slopes, self.l2)

    def outputs(self, point: Floats) -> SlicedWork[Floats]:
        """Shape (outputs, rows), standardised."""
        self._move(point)
        parts = []
        for rows in self._slices(self.passes.width):
            parts.append(self.passes.forward(self.features[:, rows], False))
            yield None
        return np.hstack(parts)

    def penalised_weights(self, point: Floats) -> Floats:
        """How far each standardised parameter is from the centre; 0 unless it is penalised."""
        return (self.coordinates.start + self.coordinates.change(point) - self.centre) * self.penalised

    def jacobians(self, point: Floats) -> Iterator[Floats]:
        """Blocks of shape (coordinates, some rows), whose products J·Jᵀ add up to the summed curvature.

        Each is overwritten by the next.
        """
        parameters = self._move(point)
        for rows in self._slices(max(self.passes.width, len(parameters) // 4)):
            outputs = self._forward(point, rows, True)
            if (size := outputs.shape[1]) not in self._jacobians:
                self._jacobians[size] = np.zeros((len(parameters), size), parameters.dtype)
            for root in self.loss.roots(outputs):
                yield self.coordinates.pulled_back(self.passes.jacobian(root, self._jacobians[size]))

    def curvature(self, point: Floats) -> SlicedWork[Floats]:
        """The Gauss-Newton matrix: the second derivatives, were the network linear in its parameters."""
        matrix = np.zeros((len(point), len(point)))
        for index, jacobian in enumerate(self.jacobians(point)):
            if index:
                yield None
            matrix += jacobian @ jacobian.T
        matrix /= self.rows
        if self.l1 or self.l2:
            # |w| lies under the parabola that touches it at the present weight.
            sizes = np.maximum(abs(self.penalised_weights(point)), 1e-9) if self.l1 else 1
            bends = self.penalised * (2 * self.l2 + self.l1 / sizes)
            matrix.flat[:: len(point) + 1] += self.coordinates.pulled_back(bends)
        return matrix

    def _forward(self, point: Floats, rows: slice, derive: bool) -> Floats:
        """Where one slice holds all the rows, the curvature at a point reuses the pass that gave its loss."""
        whole, last = not rows.start and rows.stop >= self.rows, self.passes.remembered
        if whole and last and last[0] is self.features and last[1] is point:
            return last[2]
        outputs = self.passes.forward(self.features[:, rows], derive)
        if whole and derive:
            self.passes.remembered = self.features, point, outputs
        return outputs

    def _move(self, point: Floats) -> Floats:
        return np.add(self.coordinates.start, self.coordinates.change(point), out=self.passes.parameters)

    def _slices(self, width: int) -> Iterator[slice]:
        step = max(CACHED // width, min(256, MOST // width), 2)
        return (slice(start, start + step) for start in range(0, self.rows, step))
