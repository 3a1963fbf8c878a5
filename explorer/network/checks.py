"""What callers pass to a Network, checked and turned into arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from explorer.arrays import Floats, Ints
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link, Matrix


def chain(layers: Iterable[Any]) -> list[Group]:
    """The inputs and a group per (W, b, activation), on copies of the arrays."""
    layers = list(layers) if isinstance(layers, Iterable) else []
    if not layers:
        raise InputError("A network needs a list of at least one (W, b, activation) layer.")
    groups: list[Group] = []
    for number, layer in enumerate(layers, 1):
        try:
            if not (isinstance(layer, tuple | list) and len(layer) == 3):
                raise InputError("A layer must be a tuple (W, b, activation).")
            weights, bias = _matrix(layer[0]), _reals(layer[1], "Biases").copy()
            inputs, units = weights.shape
            if not groups:
                groups.append(Group(0, np.arange(inputs), np.zeros(inputs), role="input"))
            before = groups[-1]
            if inputs != before.size:
                raise InputError(f"W has {inputs} rows, but the layer before it has {before.size} units.")
            first = before.neurons[-1] + 1
            groups.append(
                Group(
                    number,
                    np.arange(first, first + units),
                    bias,
                    layer[2] if isinstance(layer[2], Activation) else Activation(str(layer[2])),
                    (Link(before.id, weights),),
                    "output" if number == len(layers) else "hidden",
                )
            )
        except InputError as error:
            raise InputError(f"Layer {number}: {error}") from None
    return groups


def points(values: ArrayLike, inputs: int) -> Floats:
    array = _coordinates(values)
    if array.ndim != 2 or array.shape[1] != inputs:
        raise InputError(f"Points must have shape (n, {inputs}), a column per input, not {array.shape}.")
    return array


def axes(values: Sequence[ArrayLike], inputs: int) -> list[Floats]:
    if len(values) != inputs:
        raise InputError(f"The grid needs one axis per input: {inputs}, not {len(values)}.")
    arrays = [_coordinates(axis) for axis in values]
    for array in arrays:
        if array.ndim != 1:
            raise InputError(f"An axis must be a flat list of coordinates, not of shape {array.shape}.")
    return arrays


def ids(values: ArrayLike) -> Ints:
    array = _reals(values, "Neuron ids")
    if array.ndim != 1 or not (np.abs(array) < 2**53).all() or (array % 1).any():
        raise InputError("Neuron ids must be a flat list of whole numbers.")
    return array.astype(int)


def _matrix(values: Any) -> Matrix:
    weights: Matrix = values if sparse.issparse(values) else _reals(values, "Weights")
    if weights.ndim != 2 or 0 in weights.shape:
        raise InputError(f"W must have shape (inputs, units), at least 1 by 1, not {weights.shape}.")
    if isinstance(weights, np.ndarray):
        return weights.copy()
    weights = sparse.csc_array(weights, copy=True)
    weights.data = _reals(weights.data, "Weights")
    weights.sum_duplicates()
    return weights


def _coordinates(values: ArrayLike) -> Floats:
    array = _reals(values, "Coordinates")
    if not np.isfinite(array).all():
        raise InputError("Coordinates must be finite numbers, not NaN or infinity.")
    return array


def _reals(values: Any, what: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what} must form a rectangular array, with rows of equal length.") from None
    if array.dtype.kind not in "biuf":
        hint = ", not complex ones" if array.dtype.kind == "c" else ""
        raise InputError(f"{what} must be real numbers{hint}.")
    return array.astype(float, copy=False)
