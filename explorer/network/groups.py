"""The parts of a network: groups of neurons, and the links that feed them."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.errors import InputError
from explorer.network.activations import IDENTITY, Activation

Matrix: TypeAlias = Any
"""A float64 ndarray, in which every link exists, or a csc_array, in which the stored ones do, zero or not."""

Role: TypeAlias = Literal["input", "hidden", "output", "lift"]
"""A lift is a product of two inputs, such as x² or xy. It has no parameters and no activation.

Its weights are the inputs' powers, and its bias is a constant factor: 1, unless a slice holds an input still.
"""
LIFTS_ARE_FIXED = "A lift is the product of two inputs: it has no other links, weights, bias or activation."


def dense(weights: Matrix) -> Floats:
    """The weights as a plain array, which is not copied if it is one already."""
    return weights if isinstance(weights, np.ndarray) else weights.toarray()


def as_sparse(weights: Matrix) -> Matrix:
    """Several times as quick as SciPy's own conversion. A dense matrix loses its zeros."""
    if not isinstance(weights, np.ndarray):
        return weights
    places = np.flatnonzero(weights != 0)
    return sparse.csc_array((weights.take(places), np.divmod(places, weights.shape[1])), weights.shape)


def with_values(weights: Matrix, values: Floats | Bools) -> Matrix:
    """The same links with other weights, given in the order in which they are stored."""
    if isinstance(weights, np.ndarray):
        return values.reshape(weights.shape)
    return type(weights)((values, weights.indices, weights.indptr), weights.shape)


def _seal(values: Floats, what: str) -> None:
    if not np.isfinite(values).all():
        raise InputError(f"{what} must be finite numbers, not NaN or infinity.")
    values.flags.writeable = False


@dataclass(frozen=True, eq=False)
class Link:
    """The weights from one earlier group, shaped (its size, the fed group's size). Takes over the array."""

    source: int
    weights: Matrix

    def __post_init__(self) -> None:
        _seal(self.values, "Weights")

    @property
    def values(self) -> Floats:
        """The weights that exist."""
        return self.weights if isinstance(self.weights, np.ndarray) else self.weights.data


@dataclass(frozen=True, eq=False)
class Group:
    """Neurons that share an activation: a layer, a single neuron, or a million steps."""

    id: int
    neurons: Ints
    """Ascending ids, unique in the network. A neuron keeps its id through every edit."""
    bias: Floats
    activation: Activation = IDENTITY
    links: tuple[Link, ...] = ()
    """At most one per source."""
    role: Role = "hidden"

    def __post_init__(self) -> None:
        if self.bias.shape != self.neurons.shape:
            raise InputError(f"{self.size} units need {self.size} biases, not shape {self.bias.shape}.")
        _seal(self.bias, "Biases")
        self.neurons.flags.writeable = False
        if self.activation.joint and self.role != "output":
            raise InputError("A softmax is only for outputs, which it turns into probabilities together.")
        if self.role == "lift" and (
            self.activation != IDENTITY
            or any(not np.isin(link.values, (0, 1, 2)).all() for link in self.links)
            or any((link.weights.sum(axis=0) > 2).any() for link in self.links)
        ):
            raise InputError(LIFTS_ARE_FIXED)

    @property
    def size(self) -> int:
        return len(self.neurons)
