"""Small, seeded data sets."""

import numpy as np

from explorer.errors import InputError
from explorer.targets.data import Data

RADII = (0.4, 1.0)


def rings(noise: float = 0.06, seed: int = 0, count: int = 200) -> Data:
    """Two concentric classes. `noise` is the standard deviation of each coordinate about its circle."""
    if not 0 <= noise < np.inf or seed < 0 or count < 2:
        raise InputError("Rings need a noise and a seed of 0 or more, and at least 2 points.")
    random, outer = np.random.default_rng(seed), np.arange(count) % 2
    angles = random.uniform(0, 2 * np.pi, count)
    points = np.take(RADII, outer)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points += random.normal(0, noise, points.shape)
    return Data(points, outer[:, None].astype(float), ("x", "y"), ("inner", "outer"), "rings")
