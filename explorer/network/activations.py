"""Activation functions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.curves import ActivationCurve

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
"""From Klambauer et al. (2017), Self-normalizing neural networks."""
_ROOT, GELU_CUBIC = (2 / np.pi) ** 0.5, 0.044715
"""From Hendrycks and Gimpel (2016): Φ(z) ≈ ½ + ½·tanh(root·(z + cubic·z³))."""


def sigmoid(z: Floats) -> Floats:
    return SIGMOID(z)


def _sigmoid(z: Floats, _: float) -> Floats:
    # Unlike ½ + ½·tanh(z/2), this keeps its digits in the lower tail.
    with np.errstate(over="ignore"):
        np.exp(np.negative(z, out=z), out=z)
    z += 1
    return np.reciprocal(z, out=z)


def _elu(z: Floats, alpha: float) -> Floats:
    return np.maximum(z, 0) + alpha * np.expm1(np.minimum(z, 0))


def _elu_slope(z: Floats, alpha: float) -> Floats:
    return np.where(z > 0, 1, alpha * np.exp(np.minimum(z, 0)))


def _normal(z: Floats) -> Floats:
    """Φ, the standard normal distribution function."""
    from scipy.special import ndtr

    share: Floats = ndtr(z)
    return share


def _gelu_slope(z: Floats, a: Floats, _: float) -> Floats:
    near = z.clip(-40, 40)
    return _normal(z) + _ROOT / 2 * near * np.exp(-near * near / 2)


def _nearly_normal(z: Floats) -> Floats:
    near = z.clip(-40, 40)  # beyond, it is 0 or 1, and the cube might overflow
    return _sigmoid(2 * _ROOT * near * (1 + GELU_CUBIC * near * near), 0)


def _gelu_tanh_slope(z: Floats, a: Floats, _: float) -> Floats:
    gate = _nearly_normal(z)
    return gate + a * (1 - gate) * (2 * _ROOT * (1 + 3 * GELU_CUBIC * z.clip(-40, 40) ** 2))


def _softmax(z: Floats, _: float) -> Floats:
    z -= z.max(axis=0)
    return np.divide(np.exp(z, out=z), z.sum(axis=0), out=z)


def _log_softmax(z: Floats, _: float) -> Floats:
    z -= z.max(axis=0)
    return np.subtract(z, np.log(np.exp(z).sum(axis=0)), out=z)


class _ActivationRule(NamedTuple):
    value: Callable[[Floats, float], Floats]
    """From the sum z, which it may overwrite, and the slope."""
    derivative: Callable[[Floats, Floats, float], Floats]
    """From z, the value a and the slope."""
    reads_sum: bool = True
    """If not, the derivative needs only a."""


_RULES = {
    "identity": _ActivationRule(lambda z, _: z, lambda z, a, _: np.ones_like(z)),
    "step": _ActivationRule(lambda z, _: np.greater_equal(z, 0, out=z), lambda z, a, _: np.zeros_like(z)),
    "sigmoid": _ActivationRule(_sigmoid, lambda z, a, _: np.multiply(rest := 1 - a, a, out=rest), False),
    "tanh": _ActivationRule(lambda z, _: np.tanh(z, out=z), lambda z, a, _: 1 - a * a, False),
    "relu": _ActivationRule(
        # NumPy vectorises the maximum of two arrays, but not that of an array and a number.
        lambda z, _: np.maximum(z, np.zeros(z.shape[-1:], z.dtype), out=z),
        lambda z, a, _: (a > 0).astype(a.dtype),
        False,
    ),
    "leaky_relu": _ActivationRule(
        lambda z, slope: (np.maximum if slope <= 1 else np.minimum)(z, slope * z, out=z),
        lambda z, a, slope: np.where(z > 0, 1, a.dtype.type(slope)),
    ),
    "gaussian": _ActivationRule(lambda z, _: np.exp(-z * z), lambda z, a, _: -2 * z * a),
    "sine": _ActivationRule(lambda z, _: np.sin(z, out=z), lambda z, a, _: np.cos(z)),
    "softplus": _ActivationRule(
        lambda z, _: np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))), lambda z, a, _: -np.expm1(-a)
    ),
    "elu": _ActivationRule(_elu, lambda z, a, alpha: _elu_slope(z, alpha)),
    "selu": _ActivationRule(
        lambda z, _: SELU_SCALE * _elu(z, SELU_ALPHA), lambda z, a, _: SELU_SCALE * _elu_slope(z, SELU_ALPHA)
    ),
    "gelu": _ActivationRule(lambda z, _: np.multiply(z, _normal(z), out=z), _gelu_slope),
    "gelu_tanh": _ActivationRule(lambda z, _: np.multiply(z, _nearly_normal(z), out=z), _gelu_tanh_slope),
    "silu": _ActivationRule(
        lambda z, _: np.multiply(z, sigmoid(z), out=z), lambda z, a, _: a + sigmoid(z) * (1 - a)
    ),
    "softsign": _ActivationRule(
        lambda z, _: np.divide(z, 1 + np.abs(z), out=z), lambda z, a, _: (1 - np.abs(a)) ** 2, False
    ),
    "relu6": _ActivationRule(
        lambda z, _: z.clip(0, 6, out=z), lambda z, a, _: ((z > 0) & (z <= 6)).astype(a.dtype)
    ),
    "softmax": _ActivationRule(_softmax, lambda z, a, _: a * (1 - a), False),
    "log_softmax": _ActivationRule(_log_softmax, lambda z, a, _: -np.expm1(a), False),
}
NAMES = tuple(_RULES)
"""The activations that a name is enough for."""
CURVED = ("tabulated", "spline")
"""Those that need a curve too."""
JOINT = ("softmax", "log_softmax")
"""Those that act on a whole group of outputs at once."""
SINGLE = tuple(name for name in NAMES if name not in JOINT)
"""Those that any neuron may have."""
FAMILIES = (
    ("identity", "step", "sigmoid", "tanh", "softsign"),
    ("relu", "leaky_relu", "relu6"),
    ("softplus", "elu", "selu", "gelu", "gelu_tanh", "silu"),
    ("gaussian", "sine"),
    JOINT,
)
"""The names as menus list them."""
SLOPED = ("leaky_relu", "elu")
"""Those that read `slope`."""
_USUAL = float("nan")


@dataclass(frozen=True)
class Activation:
    name: str
    slope: float = _USUAL
    """Just below zero: a leaky ReLU's, 0.01 unless given, or an ELU's alpha, 1 unless given."""
    curve: ActivationCurve | None = None

    @classmethod
    def of(cls, curve: ActivationCurve) -> "Activation":
        return cls(curve.name, curve=curve)

    def __post_init__(self) -> None:
        if self.curve or self.name in CURVED:
            if not self.curve or self.curve.name != self.name:
                raise InputError(f"The activation {self.name!r} does not have the curve that its name says.")
        elif self.name not in NAMES:
            raise InputError(f"Unknown activation {self.name!r}. Choose from {', '.join(NAMES)}.")
        if self.slope is _USUAL:
            object.__setattr__(self, "slope", 1.0 if self.name == "elu" else 0.01)
        if not np.isfinite(self.slope):
            raise InputError("The slope of a leaky ReLU, or an ELU's alpha, must be a finite number.")

    @property
    def joint(self) -> bool:
        return self.name in JOINT

    def __call__(self, z: Floats) -> Floats:
        """A softmax takes the units along the last axis here, as in (points, units)."""
        z = np.array(z, dtype=np.result_type(z, 0.0))
        return self.overwrite(z.T).T if self.joint else self.overwrite(z)

    def overwrite(self, z: Floats) -> Floats:
        """The same values, reusing the memory of z where that helps. Units run along the first axis."""
        return self.curve.overwrite(z) if self.curve else _RULES[self.name].value(z, self.slope)

    def with_derivative(self, z: Floats) -> tuple[Floats, Floats]:
        """May overwrite z too. At a kink, the derivative is the slope to its left.

        It is each unit's by its own sum. For a softmax that is not the whole story: see `pulled_back`.
        """
        if self.curve:
            slopes = self.curve.derivative(z)
            return self.curve.overwrite(z), slopes
        rule = _RULES[self.name]
        values = rule.value(z.copy() if rule.reads_sum else z, self.slope)
        return values, rule.derivative(z, values, self.slope)

    def pulled_back(self, values: Floats, seed: Floats) -> Floats:
        """For a joint activation: the derivative of Σ seed · values by the sums, all (units, points)."""
        shares: Floats = seed * values if self.name == "softmax" else seed
        chances: Floats = values if self.name == "softmax" else np.exp(values)
        total: Floats = shares.sum(axis=0)
        return shares - chances * total


IDENTITY = Activation("identity")
SIGMOID = Activation("sigmoid")
STEP = Activation("step")
