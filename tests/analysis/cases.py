"""Targets and networks that several tests share."""

from itertools import pairwise

import numpy as np

from explorer.constructions.towers import Towers
from explorer.network.network import Network
from explorer.targets.formula import Formula

CURVE, LINE = "sin(2x) + cos(x) + x", ((-3.0, 3.0),)
SURFACE, SQUARE = "sin(2x)sin(2y) + cos(x)cos(y) + x + y", LINE * 2


def towers(text, domain, count, **options):
    target = Formula(text)
    return Towers(count, **options).build(target, domain), target


def fitted(text, domain, sizes, activation):
    """Random hidden layers and a least-squares output: its error has many like peaks, as after training."""
    target, random = Formula(text), np.random.default_rng(0)
    layers = [
        (random.normal(0, m**-0.5, (m, n)), random.normal(0, 1, n), activation) for m, n in pairwise(sizes)
    ]
    points = random.uniform(*np.transpose(domain), (2000, len(domain)))
    features = np.column_stack([Network.from_layers(layers)(points), np.ones(len(points))])
    weights = np.linalg.lstsq(features, target(points), rcond=1e-6)[0]
    return Network.from_layers([*layers, (weights[:-1], weights[-1], "identity")]), target
