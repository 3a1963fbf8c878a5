"""Losses, summed over outputs and wanted values of shape (outputs, rows).

Each gives its value with its derivative by the outputs, and the `roots` of its second derivative: for each
row, vectors r whose products r·rᵀ add up to it. `unit` turns its mean into the figure that is reported.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.activations import SIGMOID
from explorer.network.network import Network

GAIN = 4.0
"""An output y that is no sigmoid stands for the logit 4(y − ½): near ½, it is then the probability itself."""


class Squared:
    """The mean squared error over all outputs, which are given in units of `spread`."""

    floor = 1e-26

    def __init__(self, spread: Floats) -> None:
        self.unit = float(np.mean(spread**2))
        self._weights = (2 * spread**2 / np.sum(spread**2))[:, None]

    def __call__(self, outputs: Floats, wanted: Floats) -> tuple[float, Floats]:
        errors = outputs - wanted
        slopes = errors * self._weights
        return float(np.vdot(errors, slopes)) / 2, slopes

    def roots(self, outputs: Floats) -> Iterator[Floats]:
        return _diagonal(np.sqrt(self._weights), outputs.shape)


class CrossEntropy:
    """The cross-entropy in nats: through a softmax for `exclusive` classes, and sigmoids for others."""

    unit = 1.0
    floor = 1e-6
    """Classes that can be told apart would otherwise drive the weights to infinity."""

    def __init__(self, logits: bool, exclusive: bool) -> None:
        self._gain, self._middle = (1.0, 0.0) if logits else (GAIN, 0.5)
        self._exclusive = exclusive

    def __call__(self, outputs: Floats, wanted: Floats) -> tuple[float, Floats]:
        z, p, normaliser = self._probabilities(outputs)
        return float(normaliser.sum() - np.vdot(z, wanted)), self._gain * (p - wanted)

    def roots(self, outputs: Floats) -> Iterator[Floats]:
        p = self._probabilities(outputs)[1]
        if not self._exclusive:
            return _diagonal(self._gain * np.sqrt(p * (1 - p)), p.shape)
        return (self._gain * np.sqrt(p[k]) * (own[:, None] - p) for k, own in enumerate(np.eye(len(p))))

    def _probabilities(self, outputs: Floats) -> tuple[Floats, Floats, Floats]:
        """The logits, the probabilities and the logarithm of their denominator."""
        z = self._gain * (outputs - self._middle)
        if not self._exclusive:
            return z, SIGMOID(z), np.maximum(z, 0) + np.log1p(np.exp(-abs(z)))
        z -= z.max(axis=0)
        powers = np.exp(z)
        total = powers.sum(axis=0)
        return z, powers / total, np.log(total)


Loss: TypeAlias = Squared | CrossEntropy


def cross_entropy(network: Network, y: Floats) -> tuple[CrossEntropy, bool]:
    """The form that suits the network, and whether it takes the outputs' sums: those are the logits."""
    if y.min() < 0 or y.max() > 1:
        raise InputError("Cross-entropy needs targets from 0 to 1. Use squared error for other values.")
    ends = [group.activation for group in network.groups if group.role == "output"]
    if any(activation.joint for activation in ends):
        if len(ends) > 1 or not np.allclose(y.sum(axis=1), 1):
            raise InputError(
                "Cross-entropy through a softmax needs it on all the outputs, and targets that add up to 1 "
                "in each row. Use sigmoid outputs, or squared error."
            )
        return CrossEntropy(True, True), True
    logits = all(activation.name == "sigmoid" for activation in ends)
    return CrossEntropy(logits, not logits and y.shape[1] > 1 and np.allclose(y.sum(axis=1), 1)), logits


def _diagonal(roots: Floats, shape: tuple[int, ...]) -> Iterator[Floats]:
    for k, root in enumerate(roots):
        vectors = np.zeros(shape)
        vectors[k] = root
        yield vectors
