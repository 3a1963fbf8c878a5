"""Activation functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.curves import Curve


def sigmoid(z: Floats) -> Floats:
    return SIGMOID(z)


def _sigmoid(z: Floats, _: float) -> Floats:
    # Unlike ½ + ½·tanh(z/2), this keeps its digits in the lower tail.
    with np.errstate(over="ignore"):
        np.exp(np.negative(z, out=z), out=z)
    z += 1
    return np.reciprocal(z, out=z)


class _Rule(NamedTuple):
    value: Callable[[Floats, float], Floats]
    """From the sum z, which it may overwrite, and the slope."""
    derivative: Callable[[Floats, Floats, float], Floats]
    """From z, the value a and the slope."""
    reads_sum: bool = True
    """If not, the derivative needs only a."""


_RULES = {
    "identity": _Rule(lambda z, _: z, lambda z, a, _: np.ones_like(z)),
    "step": _Rule(lambda z, _: np.greater_equal(z, 0, out=z), lambda z, a, _: np.zeros_like(z)),
    "sigmoid": _Rule(_sigmoid, lambda z, a, _: np.multiply(rest := 1 - a, a, out=rest), False),
    "tanh": _Rule(lambda z, _: np.tanh(z, out=z), lambda z, a, _: 1 - a * a, False),
    "relu": _Rule(
        # NumPy vectorises the maximum of two arrays, but not that of an array and a number.
        lambda z, _: np.maximum(z, np.zeros(z.shape[-1:], z.dtype), out=z),
        lambda z, a, _: (a > 0).astype(a.dtype),
        False,
    ),
    "leaky_relu": _Rule(
        lambda z, slope: (np.maximum if slope <= 1 else np.minimum)(z, slope * z, out=z),
        lambda z, a, slope: np.where(z > 0, 1, a.dtype.type(slope)),
    ),
    "gaussian": _Rule(lambda z, _: np.exp(-z * z), lambda z, a, _: -2 * z * a),
    "sine": _Rule(lambda z, _: np.sin(z, out=z), lambda z, a, _: np.cos(z)),
    "softplus": _Rule(
        lambda z, _: np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))), lambda z, a, _: -np.expm1(-a)
    ),
}
NAMES = tuple(_RULES)
"""The activations that a name is enough for."""
CURVED = ("tabulated", "spline")
"""Those that need a curve too."""


@dataclass(frozen=True)
class Activation:
    name: str
    slope: float = 0.01
    """Of a leaky ReLU, below zero."""
    curve: Curve | None = None

    @classmethod
    def of(cls, curve: Curve) -> "Activation":
        return cls(curve.name, curve=curve)

    def __post_init__(self) -> None:
        if self.curve or self.name in CURVED:
            if not self.curve or self.curve.name != self.name:
                raise InputError(f"The activation {self.name!r} does not have the curve that its name says.")
        elif self.name not in NAMES:
            raise InputError(f"Unknown activation {self.name!r}. Choose from {', '.join(NAMES)}.")
        if not np.isfinite(self.slope):
            raise InputError("The slope of a leaky ReLU must be a finite number.")

    def __call__(self, z: Floats) -> Floats:
        return self.overwrite(np.array(z, dtype=np.result_type(z, 0.0)))

    def overwrite(self, z: Floats) -> Floats:
        """The same values, reusing the memory of z where that helps."""
        return self.curve.overwrite(z) if self.curve else _RULES[self.name].value(z, self.slope)

    def with_derivative(self, z: Floats) -> tuple[Floats, Floats]:
        """May overwrite z too. At a kink, the derivative is the slope to its left."""
        if self.curve:
            slopes = self.curve.derivative(z)
            return self.curve.overwrite(z), slopes
        rule = _RULES[self.name]
        values = rule.value(z.copy() if rule.reads_sum else z, self.slope)
        return values, rule.derivative(z, values, self.slope)


IDENTITY = Activation("identity")
SIGMOID = Activation("sigmoid")
STEP = Activation("step")
