"""Activation functions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError


def sigmoid(z: Floats) -> Floats:
    # tanh cannot overflow, and NumPy vectorises it.
    return 0.5 + 0.5 * np.tanh(0.5 * z)


_RULES: dict[str, Callable[[Floats, float], Floats]] = {
    "identity": lambda z, _: z,
    "step": lambda z, _: (z >= 0).astype(z.dtype),
    "sigmoid": lambda z, _: sigmoid(z),
    "tanh": lambda z, _: np.tanh(z),
    "relu": lambda z, _: np.maximum(z, 0),
    "leaky_relu": lambda z, slope: np.where(z >= 0, z, slope * z),
    "gaussian": lambda z, _: np.exp(-z * z),
    "sine": lambda z, _: np.sin(z),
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

    def __call__(self, z: Floats) -> Floats:
        return _RULES[self.name](z, self.slope)


IDENTITY = Activation("identity")
SIGMOID = Activation("sigmoid")
STEP = Activation("step")
