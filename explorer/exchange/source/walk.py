"""A network as named arrays and a list of layers, which every dialect spells in its own way."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.groups import Group, Matrix, dense
from explorer.network.network import Network

SMALL_MATRIX = 32
"""Up to this many entries, a matrix reads better with its zeros."""


class SourceTerm(NamedTuple):
    source: str
    arrays: tuple[str, ...]
    """A matrix; or of a sparse one, its rows, columns and weights."""


@dataclass(frozen=True)
class SourceLayer:
    """name = activation(Σ terms + bias), or else a column for each of the products."""

    name: str
    size: int
    activation: Activation
    terms: tuple[SourceTerm, ...] = ()
    bias: str = ""
    curve: tuple[str, ...] = ()
    products: tuple[str, ...] = ()


class SourceModel:
    """The groups that lead to an output, in order."""

    def __init__(self, network: Network) -> None:
        outputs = [group for group in network.groups if group.role == "output" and group.size]
        if not outputs or not network.inputs:
            raise InputError("A network needs an input and an output before it can be written as code.")
        self.inputs = network.inputs
        self.arrays: dict[str, NDArray[Any]] = {}
        self.trainable: set[str] = set()
        self.layers: list[SourceLayer] = []
        self._names = {network.groups[0].id: "x"}
        self._curves: dict[ActivationCurve, tuple[str, ...]] = {}
        lifts = [group for group in network.needed if group.role == "lift"]
        for number, group in enumerate(lifts, 1):
            name = f"lifts{number}" if len(lifts) > 1 else "lifts"
            self._add(group, SourceLayer(name, group.size, group.activation, products=_products(group)))
        for number, group in enumerate((group for group in network.needed if group.role != "lift"), 1):
            self._add(group, self._layer(group, number))
        self.outputs = [self._names[group.id] for group in outputs]
        order = np.argsort(np.concatenate([group.neurons for group in outputs]))
        shuffled = (np.diff(order) < 0).any()
        self.order = self._keep({"order": order})[0] if shuffled else ""
        """The array that sorts the outputs, if they need it."""

    @property
    def is_chain(self) -> bool:
        """Whether each layer is dense and fed by the one before alone, and the last is the output."""
        before = ["x", *(layer.name for layer in self.layers)]
        return len(self.outputs) == 1 and all(
            [(term.source, len(term.arrays)) for term in layer.terms] == [(source, 1)]
            for source, layer in zip(before, self.layers, strict=False)
        )

    def _add(self, group: Group, layer: SourceLayer) -> None:
        self._names[group.id] = layer.name
        self.layers.append(layer)

    def _keep(self, arrays: dict[str, NDArray[Any]]) -> tuple[str, ...]:
        self.arrays |= arrays
        return tuple(arrays)

    def _layer(self, group: Group, number: int) -> SourceLayer:
        feeds = [(self._names[link.source], link.weights) for link in group.links if link.values.size]
        # Zero weights give a group with no links a row for each point.
        feeds = feeds or [("x", np.zeros((self.inputs, group.size)))]
        terms = tuple(
            SourceTerm(source, self._matrix(f"{number}_{source}" if len(feeds) > 1 else str(number), weights))
            for source, weights in feeds
        )
        (bias,) = self._keep({f"b{number}": group.bias})
        self.trainable.update([bias], (term.arrays[-1] for term in terms))
        name = f"{'y' if group.role == 'output' else 'h'}{number}"
        curve = group.activation.curve
        return SourceLayer(
            name, group.size, group.activation, terms, bias, self._curve(curve) if curve else ()
        )

    def _matrix(self, tag: str, weights: Matrix) -> tuple[str, ...]:
        if isinstance(weights, np.ndarray):
            return self._keep({f"W{tag}": weights})
        # Each sparse weight takes three numbers.
        if weights.shape[0] * weights.shape[1] <= max(SMALL_MATRIX, 3 * weights.nnz):
            return self._keep({f"W{tag}": weights.toarray()})
        rows, columns = (each.astype(np.int64) for each in weights.tocoo(copy=False).coords)
        return self._keep({f"i{tag}": rows, f"j{tag}": columns, f"w{tag}": weights.data})

    def _curve(self, curve: ActivationCurve) -> tuple[str, ...]:
        if curve not in self._curves:
            columns = curve.columns
            if len(curve.knots) == 1:  # A constant, which the code expects as one flat piece.
                columns = (np.array([0.0, 1.0]), curve.values.repeat(2), np.zeros(2))[: len(columns)]
            names = (f"{name}{len(self._curves) + 1}" for name in ("knots", "values", "slopes"))
            self._curves[curve] = self._keep(dict(zip(names, columns, strict=False)))
        return self._curves[curve]


def _products(lifts: Group) -> tuple[str, ...]:
    """Each lift as an expression in x."""
    powers = dense(lifts.links[0].weights) if lifts.links else np.zeros((0, lifts.size))
    products = []
    for factor, column in zip(lifts.bias.tolist(), powers.T, strict=True):
        factors = [f"x[:, {i}] ** 2" if column[i] == 2 else f"x[:, {i}]" for i in np.flatnonzero(column)]
        product = " * ".join(factors) or "x[:, 0] ** 0"
        products.append(product if factor == 1 else f"{factor!r} * {product}")
    return tuple(products)
