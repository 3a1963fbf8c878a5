"""The one network type."""

from collections.abc import Iterable
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link


@final
class Network:
    """An immutable, ordered tuple of groups.

    The first group is the inputs, and any later one may be fed by any before it. The outputs are the
    neurons of the groups whose role is "output", in the order of their ids.
    """

    def __init__(self, groups: Iterable[Group]) -> None:
        self.groups = tuple(groups)
        sizes: dict[int, int] = {}
        for group in self.groups:
            for link in group.links:
                if link.weights.shape != (sizes.get(link.source), group.size):
                    raise InputError(f"The weights into layer {len(sizes)} do not fit the layer before it.")
            sizes[group.id] = group.size

    @classmethod
    def from_layers(cls, layers: Iterable[tuple[Any, ArrayLike, str | Activation]]) -> "Network":
        """A chain of (W, b, activation) layers. W has shape (inputs, units), dense or SciPy sparse."""
        groups: list[Group] = []
        layers = list(layers)
        for index, (matrix, bias, activation) in enumerate(layers):
            if sparse.issparse(matrix):
                weights = sparse.csc_array(matrix, dtype=float, copy=True)
            else:
                weights = np.array(matrix, dtype=float)
            inputs, units = weights.shape
            if not groups:
                groups.append(Group(0, np.arange(inputs), np.zeros(inputs), role="input"))
            first = groups[-1].neurons[-1] + 1
            groups.append(
                Group(
                    index + 1,
                    np.arange(first, first + units),
                    np.array(bias, dtype=float),
                    Activation(activation) if isinstance(activation, str) else activation,
                    (Link(index, weights),),
                    "output" if index == len(layers) - 1 else "hidden",
                )
            )
        return cls(groups)

    @property
    def inputs(self) -> int:
        return self.groups[0].size

    @property
    def outputs(self) -> int:
        return sum(group.size for group in self.groups if group.role == "output")

    @property
    def hidden_units(self) -> int:
        return sum(group.size for group in self.groups if group.role == "hidden")

    @property
    def parameter_count(self) -> int:
        """The weights and biases that exist."""
        return sum(g.size + sum(link.values.size for link in g.links) for g in self.groups[1:])

    def __call__(self, points: ArrayLike) -> Floats:
        """Shape (n, inputs) → (n, outputs), in float64."""
        points = np.asarray(points, dtype=float)
        result = np.empty((len(points), self.outputs))
        rows = max(1, 1_000_000 // max(1, self.hidden_units))
        for start in range(0, len(points), rows):
            values = {self.groups[0].id: points[start : start + rows]}
            for group in self.groups[1:]:
                z = group.bias + sum(values[link.source] @ link.weights for link in group.links)
                values[group.id] = group.activation(z)
            result[start : start + rows] = values[self.groups[-1].id]
        return result

    def on_grid(self, *axes: ArrayLike) -> Floats:
        """One array of coordinates per input → shape (len(axes[0]), …, outputs)."""
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        return self(points.reshape(-1, len(axes))).reshape(*points.shape[:-1], self.outputs)
