"""An activation function as a value: its name, and its slope or curve."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.activation_specs import SPECS, ActivationFamily, ActivationSpec
from explorer.network.curves import ActivationCurve

NAMES = tuple(name for name, spec in SPECS.items() if spec.family != "curve")
"""The activations that a name is enough for."""
FAMILIES = tuple(
    names
    for family in get_args(ActivationFamily)
    if (names := tuple(name for name in NAMES if SPECS[name].family == family))
)
"""The names as menus list them."""
JOINT = tuple(name for name in NAMES if SPECS[name].family == "joint")
"""Those that act on a whole group of outputs at once."""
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
        if not self.curve and self.name not in tuple(SPECS):
            raise InputError(f"Unknown activation {self.name!r}. Choose from {', '.join(NAMES)}.")
        if self.curve.name != self.name if self.curve else self.name not in NAMES:
            raise InputError(f"The activation {self.name!r} does not have the curve that its name says.")
        if self.slope is _USUAL:
            object.__setattr__(self, "slope", 0.01 if self.spec.slope is None else self.spec.slope)
        if not np.isfinite(self.slope):
            raise InputError("The slope of a leaky ReLU, or an ELU's alpha, must be a finite number.")

    @property
    def spec(self) -> ActivationSpec:
        return SPECS[self.name]

    @property
    def left_slope(self) -> float:
        """The slope below zero, if it is straight."""
        return 0.0 - float(self(np.array([-1.0]))[0])

    @property
    def joint(self) -> bool:
        return self.name in JOINT

    def __call__(self, z: Floats) -> Floats:
        """Evaluates it. A softmax takes the units along the last axis here, as in (points, units)."""
        z = np.array(z, dtype=np.result_type(z, 0.0))
        return self.overwrite(z.T).T if self.joint else self.overwrite(z)

    def overwrite(self, z: Floats) -> Floats:
        """The same values, reusing the memory of z where that helps. Units run along the first axis."""
        return SPECS[self.name].value(z, self.curve or self.slope)

    def with_derivative(self, z: Floats) -> tuple[Floats, Floats]:
        """May overwrite z too. At a kink, the derivative is the slope to its left.

        It is each unit's by its own sum. For a softmax that is not the whole story: see `pulled_back`.
        """
        spec, parameter = SPECS[self.name], self.curve or self.slope
        values = spec.value(z.copy() if spec.reads_sum else z, parameter)
        return values, spec.derivative(z, values, parameter)

    def pulled_back(self, values: Floats, seed: Floats) -> Floats:
        """For a joint activation: the derivative of Σ seed · values by the sums, all (units, points)."""
        shares: Floats = seed * values if self.name == "softmax" else seed
        chances: Floats = values if self.name == "softmax" else np.exp(values)
        total: Floats = shares.sum(axis=0)
        return shares - chances * total


IDENTITY = Activation("identity")
SIGMOID = Activation("sigmoid")
STEP = Activation("step")
