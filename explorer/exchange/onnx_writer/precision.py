"""Whether a network can do with float32, which most tools expect."""

from itertools import pairwise
from typing import Any

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.exchange.onnx_writer.activations import SPELLED_OUT
from explorer.exchange.onnx_writer.sums import is_full
from explorer.network.network import Network

ROUNDING = 2.0**-24
ALLOWED = 5e-6
"""Of each output's range. It leaves a margin below the 1e-5 that is promised."""
SLOPES = {"sigmoid": 0.25, "softmax": 0.25}
"""These pass on only so much of a sum's rounding."""
POINTS = 128
WIDEST = 16_384
"""Wider layers are not tried, since long sums gather rounding of their own."""


def precision(network: Network, domain: Domain) -> tuple[type[np.floating[Any]], bool]:
    """The graph's type, and whether its activations may run in float32."""
    if not _plain(network):
        return np.float64, False
    low, high = np.transpose(domain[: network.inputs])
    points = np.random.default_rng(0).uniform(low, high, (POINTS, network.inputs))
    if _bears_rounding(network, points, sums=True):
        return np.float32, True
    return np.float64, _bears_rounding(network, points, sums=False)


def _plain(network: Network) -> bool:
    """A chain of dense layers, with no step or curve that could turn rounding into a jump."""
    return all(
        group.role == ("output" if group is network.groups[-1] else "hidden")
        and [link.source for link in group.links] == [before.id]
        and is_full(group.links[0].weights)
        and 0 < group.size <= WIDEST
        and group.activation.name != "step"
        and not group.activation.curve
        for before, group in pairwise(network.groups)
    )


@np.errstate(all="ignore")
def _bears_rounding(network: Network, points: Floats, sums: bool) -> bool:
    """Adds noise as large as float32's rounding: of everything, or only of activations that lack float64.

    A sum's noise is added after the activation, as if every point lay on a wall, since few would hit one.
    """
    random, exact = np.random.default_rng(0), points
    noisy = points.astype(np.float32) if sums else points
    for group in network.groups[1:]:
        weights, activation = group.links[0].weights, group.activation
        exact, z = activation(exact @ weights + group.bias), noisy @ weights + group.bias
        noisy = activation(z)
        if sums or activation.name in SPELLED_OUT:
            size = np.maximum(np.abs(z), np.abs(group.bias)) if sums else np.abs(noisy)
            # Runtimes approximate the curved activations, to about the last bit of 1.
            curved = activation.name not in ("identity", "relu", "relu6", "leaky_relu")
            size = size * SLOPES.get(activation.name, 1) + 2 * curved
            noisy = noisy + ROUNDING * size.astype(np.float32) * random.choice([-1, 1], z.shape)
    return bool((np.abs(noisy - exact) <= ALLOWED * np.ptp(exact, axis=0)).all())
