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
POINTS, WALLS = 128, 16
"""The trial's points: at random, and on the network's steepest places."""
SMALLEST = float(np.finfo(np.float32).smallest_normal)
WIDEST = 16_384
"""Wider layers are not tried, since long sums gather rounding of their own."""


def precision(network: Network, domain: Domain) -> tuple[type[np.floating[Any]], bool]:
    """The graph's type, and whether its activations may run in float32."""
    if not _plain(network):
        return np.float64, False
    low, high = np.transpose(domain[: network.inputs])
    points = np.random.default_rng(0).uniform(low, high, (POINTS, network.inputs))
    points = np.concatenate([points, _steepest(network, points[:WALLS], points[-WALLS:])])
    if _bears_rounding(network, points, sums=True):
        return np.float32, True
    return np.float64, _bears_rounding(network, points, sums=False)


@np.errstate(all="ignore")
def _steepest(network: Network, start: Floats, end: Floats) -> Floats:
    """A point on each segment, found by always keeping the half over which the outputs change more."""
    first, last = network(start), network(end)
    for _ in range(24):
        middle = (start + end) / 2
        values = network(middle)
        left = (np.abs(values - first).max(axis=1) > np.abs(last - values).max(axis=1))[:, None]
        start, first = np.where(left, start, middle), np.where(left, first, values)
        end, last = np.where(left, middle, end), np.where(left, values, last)
    return middle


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
    A later layer's wall may be missed too, or lie round a narrow bump. So the noise's variance is carried
    beside it, through every unit as if that were at its steepest.
    """
    random, exact = np.random.default_rng(0), points
    noisy = points.astype(np.float32) if sums else points
    variance = np.square(noisy - exact)
    for group in network.groups[1:]:
        weights, activation = group.links[0].weights, group.activation
        exact, z = activation(exact @ weights + group.bias), noisy @ weights + group.bias
        # A gentle activation passes on only so much of a sum's rounding.
        noisy, slope = activation(z), min(activation.spec.steepest, 1)
        # About half of a layer's ReLUs are off at any point.
        variance = variance @ np.square(weights) * slope**2 / (2 if activation.name == "relu" else 1)
        if sums or activation.name in SPELLED_OUT:
            size = np.maximum(np.abs(z), np.abs(group.bias)) if sums else np.abs(noisy)
            # Runtimes approximate the curved activations, to about the last bit of 1.
            curved = activation.name != "identity" and activation.spec.family != "rectifier"
            noise = ROUNDING * (size * slope + 2 * curved).astype(np.float32).astype(float) + SMALLEST
            noisy, variance = noisy + noise * random.choice([-1, 1], z.shape), variance + noise**2
    error = np.maximum(np.abs(noisy - exact), np.sqrt(variance))
    return bool((error <= ALLOWED * np.ptp(exact, axis=0)).all())
