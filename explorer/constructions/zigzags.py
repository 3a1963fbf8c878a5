"""Dense ReLU networks with very many linear regions.

Every layer but the last folds each input into a zigzag, whose every piece covers the whole interval again.
The last layer cuts what is left with lines that all cross, so its regions are repeated in every fold.
"""

from math import comb, pi, sin

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.constructions.dense import MOST_LAYERS
from explorer.errors import InputError
from explorer.network.edits import check_size
from explorer.network.network import Network

FEWEST = 3
"""The units that a zigzag needs. With fewer, n units cannot make n + 1 pieces that go up and down."""


def layer_regions(inputs: int, width: int) -> int:
    """The most regions that one layer makes: Σⱼ₌₀..d C(D, j)."""
    return sum(comb(width, j) for j in range(inputs + 1))


def attainable_regions(inputs: int, depth: int, width: int) -> int:
    """The regions of `zigzag_network`: (⌊D/d⌋ + 1)^(d(K − 1)) times those of one layer."""
    _check_shape(inputs, depth, width)
    folds: int = (width // inputs + 1) ** (inputs * (depth - 1))
    return folds * layer_regions(inputs, width)


def zigzag_network(domain: Domain, depth: int, width: int) -> Network:
    """`depth` layers of `width` ReLUs on one or two inputs, with the attainable count of regions."""
    inputs, (low, high) = len(domain), np.array(domain).T
    _check_shape(inputs, depth, width)
    check_size(depth * width, (depth - 1) * width**2)
    # What a layer reads is `previous @ gain + shift`, which lies in the unit interval or square.
    gain, shift, layers = np.diag(1 / (high - low)), -low / (high - low), []
    for layer in range(depth):
        last = layer == depth - 1 and inputs == 2
        weights, biases, out, level = _crossing_lines(width) if last else _zigzags(inputs, width)
        layers.append((gain @ weights, shift @ weights + biases, "relu"))
        gain, shift = out, level
    return Network.from_layers([*layers, (gain, shift, "identity")])


def _check_shape(inputs: int, depth: int, width: int) -> None:
    if inputs not in (1, 2):
        raise InputError(f"Linear regions are counted for one or two inputs, not {inputs}.")
    least = FEWEST * inputs if depth > 1 else 1
    if not (1 <= depth < MOST_LAYERS and width >= least):
        raise InputError(f"The depth must be from 1 to {MOST_LAYERS - 1}, and the width at least {least}.")


def _zigzags(inputs: int, width: int) -> tuple[Floats, Floats, Floats, Floats]:
    """A layer's weights and biases, and the weights and biases that sum it to a zigzag of each input.

    The third unit points to the left, and so gives the first piece its slope. That slope is twice the
    others', so the first piece is half as long.
    """
    count = width // inputs
    slope, knots = count + 0.5, (np.arange(count) + 0.5) / (count + 0.5)
    turns = 2 * slope * (-1.0) ** np.arange(1, count + 1)
    turns[0] = -3 * slope
    ways = np.where(np.arange(count) == 2, -1.0, 1.0)
    spare, level = (0, width - inputs * count), -(turns * knots)[ways < 0].sum()
    weights = np.pad(np.kron(np.eye(inputs), ways), ((0, 0), spare))
    out = np.pad(np.kron(np.eye(inputs), turns[:, None]), (spare, (0, 0)))
    return weights, np.pad(np.tile(-ways * knots, inputs), spare), out, np.full(inputs, level)


def _crossing_lines(width: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The same for two inputs and one output: tangents to a circle so small that all cross in the square."""
    angles, radius = pi * (np.arange(width) + 0.25) / width, 0.45 * sin(pi / 2 / width)
    weights = np.array([np.cos(angles), np.sin(angles)])
    return weights, -weights.sum(axis=0) / 2 - radius, (-1.0) ** np.arange(width)[:, None], np.zeros(1)
