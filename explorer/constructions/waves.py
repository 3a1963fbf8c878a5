"""Two steps of the argument for one hidden layer: a sum of plane waves, and the tail of crossed ridges."""

from functools import lru_cache
from itertools import product
from typing import Annotated, ClassVar

import numpy as np

from explorer.arrays import Domain, Floats, Function
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.constructions.ridges import spread_directions
from explorer.errors import InputError
from explorer.network.activations import SIGMOID
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.target import Continuum, Target

MOST_WAVES = 1000
SAMPLES = {1: 4096, 2: 128, 3: 32, 4: 16}
"""Along each axis, by the number of inputs."""
WALL_SLOPE, THRESHOLD_GAIN = 16.0, 100.0


class Waves(Construction, frozen=True, tag="waves"):
    """The strongest plane waves cos(w·x + φ) of the target's cosine series, with a sine unit for each."""

    title: ClassVar[str] = "Sum of plane waves"
    summary: ClassVar[str] = "approximate a formula or data by the strongest waves of its cosine series"

    waves: Annotated[int, Parameter("Waves", "How many waves are added up", 1, MOST_WAVES, True)] = 8

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum | Data) and inputs in SAMPLES

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        if not isinstance(target, Continuum | Data):
            raise InputError("A sum of waves needs a target. Type a formula.")
        if len(domain) not in SAMPLES:
            raise InputError(f"Waves are found for up to {max(SAMPLES)} inputs, and not for {len(domain)}.")
        level, orders, amplitudes = _strongest_waves(target, tuple(domain))
        low, high = np.array(domain, float).T
        weights = np.pi * orders[: self.waves].T / (high - low)[:, None]
        hidden = weights, np.pi / 2 - low @ weights, "sine"
        return Network.from_layers([hidden, (amplitudes[: self.waves], level, "identity")])


@lru_cache(maxsize=2)
def _strongest_waves(target: Function | Data, domain: Domain) -> tuple[Floats, Floats, Floats]:
    """The target's mean, and its waves from the strongest on: their half turns along each axis, and sizes.

    A term of the series is a product of cosines, and cos a·cos b = (cos(a + b) + cos(a − b))/2 makes it a sum
    of plane waves. The same holds for more factors.
    """
    from scipy.fft import dctn

    inputs, count = len(domain), SAMPLES[len(domain)]
    if isinstance(target, Data):
        values = cell_means(target, domain, count)
    else:
        values = target.on_grid(
            *(low + (high - low) * (np.arange(count) + 0.5) / count for low, high in domain)
        )
    series = dctn(values, axes=range(inputs), norm="forward").reshape(count**inputs, -1)
    terms = 1 + np.argsort(-abs(series[1:]).max(axis=1), kind="stable")[:MOST_WAVES]
    orders = np.column_stack(np.unravel_index(terms, (count,) * inputs))
    signed = (orders[:, None] * list(product((1, -1), repeat=inputs))).reshape(-1, inputs)
    # A wave and its opposite are the same, and an order of zero has no sign.
    upright = np.flatnonzero(signed[np.arange(len(signed)), (signed != 0).argmax(axis=1)] > 0)
    kept = upright[np.sort(np.unique(signed[upright], axis=0, return_index=True)[1])]
    return series[0], signed[kept].astype(float), 2 * series[terms[kept // 2**inputs]]


class RoundTower(Construction, frozen=True, tag="round-tower"):
    """The mean of ridges that cross at the origin. Each is 1 for |t| < 1, and 0 elsewhere."""

    title: ClassVar[str] = "Round tower of ridges"
    summary: ClassVar[str] = "cross ridges to make a round tower, which is left with a tail"
    follows_target: ClassVar[bool] = False
    own_target: ClassVar[Target | None] = Formula("x^2 + y^2 < 1")
    own_domain: ClassVar[Domain] = ((-4.0, 4.0), (-4.0, 4.0))
    lends_target: ClassVar[bool] = False

    directions: Annotated[int, Parameter("Directions", "How many ridges cross", 1, 128, True)] = 3
    threshold: Annotated[
        bool, Parameter("Cut the tail off", "Add a second hidden layer: one neuron that keeps only the top")
    ] = False

    def suits(self, target: Target | None, inputs: int) -> bool:
        return target == self.own_target and inputs == 2

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        if len(domain) != 2:
            raise InputError(f"A round tower takes two inputs, not {len(domain)}.")
        weights = WALL_SLOPE * spread_directions(self.directions, 2).repeat(2, axis=0).T
        biases = WALL_SLOPE * np.tile([1.0, -1.0], self.directions)
        shares = np.tile([[1.0], [-1.0]], (self.directions, 1)) / self.directions
        steps = weights, biases, "sigmoid"
        if not self.threshold:
            return Network.from_layers([steps, (shares, [0], "identity")])
        # The level that the mean has on the disc's edge puts the wall there.
        edge = SIGMOID(weights[0] + biases) @ shares
        top = THRESHOLD_GAIN * shares, -THRESHOLD_GAIN * edge, "sigmoid"
        return Network.from_layers([steps, top, ([[1.0]], [0], "identity")])


def tail_height(distances: Floats) -> Floats:
    """The mean of such ridges over all directions: the share of them that reach so far from the origin."""
    heights: Floats = 2 / np.pi * np.arcsin(1 / np.maximum(abs(distances), 1))
    return heights
