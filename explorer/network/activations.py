"""Activation functions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError


def sigmoid(z: Floats) -> Floats:
    return SIGMOID(z)


def _sigmoid(z: Floats, _: float) -> Floats:
    # Unlike ½ + ½·tanh(z/2), this keeps its digits in the lower tail.
    with np.errstate(over="ignore"):
        np.exp(np.negative(z, out=z), out=z)
    z += 1
    return np.reciprocal(z, out=z)


# A rule may overwrite z.
_RULES: dict[str, Callable[[Floats, float], Floats]] = {
    "identity": lambda z, _: z,
    "step": lambda z, _: np.greater_equal(z, 0, out=z),
    "sigmoid": _sigmoid,
    "tanh": lambda z, _: np.tanh(z, out=z),
    # NumPy vectorises the maximum of two arrays, but not that of an array and a number.
    "relu": lambda z, _: np.maximum(z, np.zeros(z.shape[-1:], z.dtype), out=z),
    "leaky_relu": lambda z, slope: (np.maximum if slope <= 1 else np.minimum)(z, slope * z, out=z),
    "gaussian": lambda z, _: np.exp(-z * z),
    "sine": lambda z, _: np.sin(z, out=z),
    "softplus": lambda z, _: np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))),
}
NAMES = tuple(_RULES)


@dataclass(frozen=True)
class Activation:
    name: str
    slope: float = 0.01
    """Of a leaky ReLU, below zero."""

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"Unknown activation {self.name!r}. Choose from {', '.join(NAMES)}.")
        if not np.isfinite(self.slope):
            raise InputError("The slope of a leaky ReLU must be a finite number.")

    def __call__(self, z: Floats) -> Floats:
        return self.overwrite(np.array(z, dtype=np.result_type(z, 0.0)))

    def overwrite(self, z: Floats) -> Floats:
        """The same values, reusing the memory of z where that helps."""
        return _RULES[self.name](z, self.slope)


IDENTITY = Activation("identity")
SIGMOID = Activation("sigmoid")
STEP = Activation("step")
