"""Small, seeded data sets of two classes.

`noise` is the standard deviation of each coordinate, in units of half the set's width. A seed fixes the
direction in which each point strays, so the points move smoothly as the noise grows.
"""

from collections.abc import Callable

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.errors import InputError
from explorer.targets.data import Data

RADII = (0.4, 1.0)
PAINTED = "painted points"
"""The title of data that began with no rows."""

PointSampler = Callable[[np.random.Generator, Ints], Floats]
"""Gives a point within about ±1 for each class label."""


class Synthetic(Data, frozen=True, eq=False, tag="synthetic", kw_only=True):
    """Remembers how it was drawn. Its title is its key in SETS."""

    noise: float
    seed: int


def oil_survey(noise: float = 0.01, seed: int = 0, count: int = 240) -> Synthetic:
    """Made-up wells. Oil lies in a tilted oval of salinity and pressure, with dry wells around it."""

    def shape(random: np.random.Generator, oil: Ints) -> Floats:
        sites = random.uniform(-1, 1, (40 * len(oil) + 400, 2))
        reach = np.hypot(*((sites - 0.16) @ [[1.1, -1.8], [1.1, 1.8]]).T)
        return np.where(oil[:, None], sites[reach < 0.8][: len(oil)], sites[reach > 1.25][: len(oil)])

    names, title = ("salinity (g/L)", "pressure (MPa)"), "oil survey, synthetic"
    return _drawn(title, ("dry", "oil"), shape, noise, seed, count, names, middle=(120, 30), half=(90, 18))


def xor_blobs(noise: float = 0.18, seed: int = 0, count: int = 200) -> Synthetic:
    def shape(_: np.random.Generator, differ: Ints) -> Floats:
        x = np.arange(len(differ)) // 2 % 2
        return 1.2 * np.column_stack([x, x ^ differ]) - 0.6

    return _drawn("XOR blobs", ("same sign", "opposite"), shape, noise, seed, count)


def rings(noise: float = 0.06, seed: int = 0, count: int = 200) -> Synthetic:
    def shape(random: np.random.Generator, outer: Ints) -> Floats:
        return np.take(RADII, outer)[:, None] * _circle(random.uniform(0, 2 * np.pi, len(outer)))

    return _drawn("rings", ("inner", "outer"), shape, noise, seed, count)


def moons(noise: float = 0.06, seed: int = 0, count: int = 200) -> Synthetic:
    def shape(random: np.random.Generator, lower: Ints) -> Floats:
        upper = _circle(random.uniform(0, np.pi, len(lower))) - [0.5, 0.25]
        return (1 - 2 * lower)[:, None] * upper / 1.5

    return _drawn("moons", ("upper", "lower"), shape, noise, seed, count)


def spirals(noise: float = 0.02, seed: int = 0, count: int = 300) -> Synthetic:
    """One and three quarter turns each."""

    def shape(_: np.random.Generator, second: Ints) -> Floats:
        radii = np.sqrt(np.linspace(0.01, 1, len(second)))
        return ((1 - 2 * second) * radii)[:, None] * _circle(3.5 * np.pi * radii)

    return _drawn("two spirals", ("first", "second"), shape, noise, seed, count)


def published_spirals(noise: float = 0.0, seed: int = 0, count: int = 194) -> Synthetic:
    """Three turns each: Lang and Witbrock's points, on which cascade-correlation was first shown."""

    def shape(_: np.random.Generator, second: Ints) -> Floats:
        i = np.linspace(0, 96, (len(second) + 1) // 2).repeat(2)[: len(second)]
        return ((2 * second - 1) * (104 - i) / 104)[:, None] * _circle(i * np.pi / 16)[:, ::-1]

    return _drawn("benchmark spirals", ("first", "second"), shape, noise, seed, count, half=(6.5, 6.5))


SETS: dict[str, Callable[..., Synthetic]] = {
    "oil survey, synthetic": oil_survey,
    "XOR blobs": xor_blobs,
    "rings": rings,
    "moons": moons,
    "two spirals": spirals,
    "benchmark spirals": published_spirals,
}


def no_points(names: tuple[str, ...]) -> Data:
    """To paint on: heights over one input, or two classes over two."""
    return Data(np.empty((0, len(names))), np.empty((0, 1)), names, ("A", "B") * (len(names) - 1), PAINTED)


def _circle(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _drawn(
    title: str,
    classes: tuple[str, str],
    shape: PointSampler,
    noise: float,
    seed: int,
    count: int,
    names: tuple[str, str] = ("x", "y"),
    middle: tuple[float, float] = (0, 0),
    half: tuple[float, float] = (1, 1),
) -> Synthetic:
    if not 0 <= noise < np.inf or seed < 0 or count < 2:
        raise InputError("A data set needs a noise and a seed of 0 or more, and at least 2 points.")
    random, labels = np.random.default_rng(seed), np.arange(count) % 2
    points = (shape(random, labels) + random.normal(0, noise, (count, 2))) * half + middle
    return Synthetic(points, labels[:, None].astype(float), names, classes, title, noise=noise, seed=seed)
