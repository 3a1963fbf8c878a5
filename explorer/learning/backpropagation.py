"""The chain rule through a network's groups. Values have the shape (units, rows)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.learning.coordinates import given, shaped, spans
from explorer.network.activations import Activation
from explorer.network.groups import Matrix
from explorer.network.network import Network


@dataclass
class _Feed:
    source: int
    span: slice
    weights: Matrix
    """Shape (units, sources)."""
    back: Matrix | None
    """Its transpose, unless the source has no parameters."""
    pairs: tuple[Ints, Ints] | None
    """The unit and the source of each weight, if they are sparse."""


@dataclass
class _TrainedLayer:
    id: int
    span: slice
    bias: Floats
    feeds: list[_Feed]
    activation: Activation | None
    outputs: Ints | None
    """Which of the network's outputs its units are."""


class Backpropagation:
    """Computes with `parameters`, which is changed in place. With `logits`, outputs are not activated."""

    def __init__(self, network: Network, logits: bool, dtype: type = np.float64) -> None:
        self.logits = logits
        self.parameters: Floats = np.zeros(network.parameter_count, dtype)
        self.width = len(network.neurons)
        """About how many numbers a pass holds for each row."""
        self.remembered: tuple[object, object, Floats] | None = None
        """The caller's note of the rows and the point of the last pass, and its outputs. A pass clears it."""
        end, outputs = 0, network.with_role("output")
        self._given = {group.id: slice(end, end := end + group.size) for group in given(network)}
        self._outputs, self._layers = len(outputs), []
        self._values: dict[int, Floats] = {}
        self._slopes: dict[int, Floats] = {}
        for group, bias, places in spans(network):
            feeds, last = [], group.role == "output"
            for link, span in zip(group.links, places, strict=True):
                w, pairs = shaped(self.parameters[span], link.weights), None
                back = w.T
                if not isinstance(w, np.ndarray):
                    pairs, back.data = (np.arange(group.size).repeat(np.diff(w.indptr)), w.indices), w.data
                    self.width += w.nnz
                feeds.append(_Feed(link.source, span, w, None if link.source in self._given else back, pairs))
            rule = None if group.activation.name == "identity" or (last and logits) else group.activation
            columns = np.searchsorted(outputs, group.neurons) if last else None
            self._layers.append(
                _TrainedLayer(group.id, bias, self.parameters[bias, None], feeds, rule, columns)
            )

    def forward(self, features: Floats, remember: bool = True) -> Floats:
        """The outputs. If it is to `remember`, derivatives may be asked for next."""
        result, self.remembered = np.empty((self._outputs, features.shape[1])), None
        features = features.astype(self.parameters.dtype, copy=False)
        values = self._values = {group: features[span] for group, span in self._given.items()}
        for layer in self._layers:
            terms = (_product(feed.weights, values[feed.source]) for feed in layer.feeds)
            z: Floats = (
                next(terms) if layer.feeds else np.zeros((len(layer.bias), features.shape[1]), features.dtype)
            )
            for term in terms:
                z += term
            z += layer.bias
            if layer.activation and remember and not layer.activation.joint:
                z, self._slopes[layer.id] = layer.activation.with_derivative(z)
            elif layer.activation:
                z = layer.activation.overwrite(z)
            values[layer.id] = z
            if layer.outputs is not None:
                result[layer.outputs] = z
        return result

    def gradient(self, seed: Floats) -> Floats:
        """Of the sum of seed · outputs over all rows, by the parameters."""
        result, ones = np.zeros(len(self.parameters)), np.ones(seed.shape[1], self.parameters.dtype)
        for layer, delta in self._backward(seed):
            result[layer.span] = delta.dot(ones)
            for feed in layer.feeds:
                a = self._values[feed.source]
                if feed.pairs:
                    result[feed.span] = np.einsum("ij,ij->i", delta[feed.pairs[0]], a[feed.pairs[1]])
                else:
                    result[feed.span] = (delta @ a.T).ravel()
        return result

    def jacobian(self, seed: Floats, out: Floats) -> Floats:
        """The same for each row apart: shape (parameters, rows). Units that feed no output are skipped."""
        for layer, delta in self._backward(seed):
            out[layer.span] = delta
            for feed in layer.feeds:
                a = self._values[feed.source]
                if feed.pairs:
                    np.multiply(delta[feed.pairs[0]], a[feed.pairs[1]], out=out[feed.span])
                else:
                    np.multiply(delta[:, None], a, out=out[feed.span].reshape(len(delta), *a.shape))
        return out

    def _backward(self, seed: Floats) -> Iterator[tuple[_TrainedLayer, Floats]]:
        """Each layer that an output depends on, with the derivative by its units' sums."""
        seed = seed.astype(self.parameters.dtype, copy=False)
        owed = {layer.id: seed.take(layer.outputs, 0) for layer in self._layers if layer.outputs is not None}
        for layer in reversed(self._layers):
            if (delta := owed.pop(layer.id, None)) is None:
                continue
            if layer.activation and layer.activation.joint:
                delta = layer.activation.pulled_back(self._values[layer.id], delta)
            elif layer.activation:
                delta *= self._slopes[layer.id]
            yield layer, delta
            for feed in layer.feeds:
                if feed.back is not None:
                    share = _product(feed.back, delta)
                    owed[feed.source] = owed[feed.source] + share if feed.source in owed else share


def _product(weights: Matrix, values: Floats) -> Floats:
    # Where the inner size is 1, `@` passes BLAS by and is several times slower than `dot`.
    result: Floats = weights.dot(values)
    return result
