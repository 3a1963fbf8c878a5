"""Dense networks, with random weights that put every unit's rise where its inputs are."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.errors import InputError
from explorer.network.activations import IDENTITY, SIGMOID, Activation
from explorer.network.edits import check_size
from explorer.network.network import Network
from explorer.targets.domain import MOST_INPUTS

MOST_LAYERS = 50
SAMPLES = 16
HIDDEN_SPREAD, OUTPUT_SPREAD = 3.0, 0.5
"""The standard deviation of a unit's weighted sum over the domain."""


def check_inputs(count: int) -> None:
    if count > MOST_INPUTS:
        raise InputError(f"That would make {count:,} inputs; the limit is {MOST_INPUTS:,}.")


def parse_sizes(text: str) -> list[int]:
    """Reads "2-8-8-1"."""
    words = re.split(r"\s*[-−–,x×\s]\s*", text.strip())
    if len(words) < 2 or not all(re.fullmatch(r"[1-9][0-9]{0,17}", word) for word in words):
        raise InputError("Give the size of each layer from the inputs to the outputs, such as 2-8-8-1.")
    if len(words) > MOST_LAYERS:
        raise InputError(f"That would make {len(words):,} layers; the limit is {MOST_LAYERS}.")
    sizes = [int(word) for word in words]
    check_inputs(sizes[0])
    check_size(sum(sizes), sum(a * b for a, b in pairwise(sizes)))
    return sizes


def scattered(domain: Domain, random: np.random.Generator) -> Floats:
    """Points of the domain: shape (SAMPLES, inputs)."""
    low, high = np.transpose(domain)
    return random.uniform(low, high, (SAMPLES, len(low)))


def seeded(samples: Floats, units: int, spread: float, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Weights and biases of units that are fed these values. Each unit's sum is zero at one of them."""
    drawn = random.normal(size=(samples.shape[1], units)) / deviations(samples)[:, None]
    weights = few_digits(drawn * gains(samples @ drawn, spread, random))
    return weights, centring(samples @ weights)


def gains(sums: Floats, spread: float, random: np.random.Generator) -> Floats:
    """The factors that give sums of shape (samples, units) about this standard deviation."""
    factors: Floats = spread * random.uniform(0.6, 1.4, sums.shape[1]) / deviations(sums)
    return factors


def deviations(samples: Floats) -> Floats:
    """Each column's standard deviation, or 1 if it is constant but for rounding."""
    spread = samples.std(axis=0)
    return np.where(spread > 1e-13 * abs(samples[0]), spread, 1.0)


def few_digits(weights: Floats) -> Floats:
    """Three significant digits, so that the diagram and the equations can show them all."""
    scale = 10.0 ** (2 - np.floor(np.log10(abs(weights))))
    rounded: Floats = np.round(weights * scale) / scale
    return rounded


def centring(sums: Floats) -> Floats:
    """The biases that make each unit's sum zero at one of the samples."""
    units = np.arange(sums.shape[1])
    return -sums[units % len(sums), units].round(2)


def dense(
    sizes: list[int],
    domain: Domain,
    seed: int = 0,
    hidden: Activation = SIGMOID,
    output: Activation = IDENTITY,
) -> Network:
    """Layers of these sizes, from the inputs to the outputs."""
    random = np.random.default_rng(seed)
    values, layers = scattered(domain[: sizes[0]], random), []
    for size in sizes[1:-1]:
        weights, biases = seeded(values, size, HIDDEN_SPREAD, random)
        layers.append((weights, biases, hidden))
        values = hidden(values @ weights + biases)
        if hidden != SIGMOID:  # A unit that is flat at nearly all samples would get huge weights.
            values += random.normal(0, 0.1, values.shape)
    return Network.from_layers([*layers, (*seeded(values, sizes[-1], OUTPUT_SPREAD, random), output)])


def blank_network(sizes: Sequence[int], hidden: str = "relu", output: str = "identity") -> Network:
    """Dense layers of these sizes and activations, whose weights are yet to be drawn."""
    kinds = [hidden] * (len(sizes) - 2) + [output]
    shapes = zip(pairwise(sizes), kinds, strict=True)
    return Network.from_layers((np.ones(shape), np.zeros(shape[1]), kind) for shape, kind in shapes)
