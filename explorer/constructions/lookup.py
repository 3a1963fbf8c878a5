"""The idea behind Kolmogorov's form: number a table's entries by r = i + K·j, and let g(r) be entry r."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats, Function
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Target

LONGEST = 12
"""The most entries along a side."""


def table(values: ArrayLike) -> Data:
    """The target with f(i, j) = values[i][j]."""
    f = np.array(values, float)
    if f.ndim != 2 or not 2 <= min(f.shape) <= max(f.shape) <= LONGEST:
        raise InputError(f"A table has from 2 to {LONGEST} rows, and as many columns.")
    return Data(_places(*f.shape), f.reshape(-1, 1), ("x", "y"), title="table")


def values_of(data: Data) -> Floats:
    """The inverse of `table`: shape (K, rows), where K counts the values of x."""
    if not (shape := _shape(data)):
        raise InputError("A lookup needs a full table: one value at each whole x and y, from 0.")
    return data.values.reshape(shape)


def _places(*shape: int) -> Floats:
    return np.indices(shape, float).reshape(2, -1).T.copy()


def _shape(target: object) -> tuple[int, int] | None:
    if not (isinstance(target, Data) and target.outputs == 1 and target.inputs == 2 and len(target.points)):
        return None
    across, up = (int(last) + 1 for last in target.points[-1].clip(1, LONGEST - 1))
    return (across, up) if np.array_equal(target.points, _places(across, up)) else None


class Lookup(Construction, frozen=True, tag="lookup"):
    title: ClassVar[str] = "Lookup table"
    summary: ClassVar[str] = "compute a small table f(x, y) with one sum and one curve"
    follows_target: ClassVar[bool] = False
    lends_target: ClassVar[bool] = False
    own_target: ClassVar[Target | None] = table([[1, 4, 2], [3, 6, 5], [2, 8, 3], [5, 7, 1]])
    own_domain: ClassVar[Domain] = ((-0.5, 3.5), (-0.5, 2.5))

    def suits(self, target: Target | None, inputs: int) -> bool:
        return inputs == 2 and _shape(target) is not None

    def successor(self) -> Construction:
        """The lookup's idea, carried over to any target, is Kolmogorov's."""
        return Kolmogorov()

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if not (isinstance(target, Data) and len(domain) == 2):
            raise InputError("A lookup needs a table of two inputs as its target.")
        f = values_of(target)
        g = ActivationCurve(np.arange(f.size, dtype=float), f.T.ravel())
        return Network.from_layers([([[1], [len(f)]], [0], "identity"), ([[1]], [0], Activation.of(g))])
