"""Measures towers and Barron's sampled steps on one bell, for more and more inputs."""

from functools import cache

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.constructions.barron import Barron, bell, is_bell
from explorer.constructions.towers import Towers
from explorer.document.dimensions import BellFamily, BellPoint, Dimensions
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.work import Work, held_at

PER_AXIS = 2, 3, 4, 6, 8, 11, 16, 32, 64, 128
TOWER_INPUTS, SAMPLED_INPUTS = (1, 2, 3, 4), (2, 4, 8, 12)
UNITS = [2**k for k in range(3, 13)]
SEEDS = 15
"""The error of one draw is a matter of luck, so the draw with the median error stands for its size."""
POINTS = 1024
WORK = 4_000_000
"""Neurons times points, in one slice of work."""

_measured: dict[tuple[BellFamily, int], list[BellPoint]] = {}
"""The rows that have been measured. They are always the same."""


def measure_dimensions() -> Work[Dimensions]:
    rows: list[tuple[BellFamily, int]] = [("towers", inputs) for inputs in TOWER_INPUTS]
    rows += [("barron", inputs) for inputs in SAMPLED_INPUTS]
    for done, (family, inputs) in enumerate(rows):
        if (family, inputs) not in _measured:
            work = _measure_towers(inputs) if family == "towers" else _measure_draws(inputs)
            _measured[family, inputs] = yield from held_at(done / len(rows), work)
    return Dimensions(tuple(point for row in rows for point in _measured[row]))


def _measure_towers(inputs: int) -> Work[list[BellPoint]]:
    row = []
    for recipe in (Towers(count) for count in PER_AXIS if count <= Towers.most(inputs)):
        network = recipe.build(*bell(inputs))
        row.append(BellPoint(recipe, inputs, network.hidden_units, (yield from ball_error(network))))
    return row


def _measure_draws(inputs: int) -> Work[list[BellPoint]]:
    errors = np.empty((SEEDS, len(UNITS)))
    for seed, index in np.ndindex(errors.shape):
        errors[seed, index] = yield from ball_error(Barron(inputs, UNITS[index], seed).build(*bell(inputs)))
    medians = errors.argsort(axis=0)[SEEDS // 2].tolist()
    return [
        BellPoint(Barron(inputs, units, seed), inputs, units, float(column[seed]))
        for units, seed, column in zip(UNITS, medians, errors.T, strict=True)
    ]


def ball_error(network: Network) -> Work[float]:
    """A network's RMS distance from the bell, inside the unit ball."""
    points, wanted = _ball_samples(network.inputs)
    total, rows = 0.0, max(WORK // max(network.hidden_units, 1), 1)
    for start in range(0, POINTS, rows):
        yield None
        total += np.square(network(points[start : start + rows]) - wanted[start : start + rows]).sum()
    return float(np.sqrt(total / POINTS))


@cache
def _ball_samples(inputs: int) -> tuple[Floats, Floats]:
    """Points that are spread evenly through the unit ball, and the bell's values there."""
    normal = np.random.default_rng(0).normal(size=(POINTS, inputs))
    radii = ((np.arange(POINTS) + 0.5) / POINTS) ** (1 / inputs)
    return normal * (radii / np.linalg.norm(normal, axis=1))[:, None], np.exp(-(radii[:, None] ** 2) / 2)


def has_dimensions(scene: Scene) -> bool:
    return bool(scene.training.dimensions) and is_bell(scene.target, len(scene.domain))


def with_bell_point(scene: Scene, point: BellPoint) -> Scene:
    """The scene with this point's network, and the bell of as many inputs."""
    scene = replace(scene, view=replace(scene.view, picked=None, axes=(0, 1))).with_model(Model(point.recipe))
    return replace(scene.with_target(*bell(point.inputs)), model=Model(point.recipe))


def with_dimensions(scene: Scene, found: Dimensions, family: BellFamily, inputs: int) -> Scene:
    """The scene with these results, and the family's smallest network that is within their tolerance."""
    rows = found.rows(family)
    if inputs not in rows:
        raise InputError(f"The family {family} is measured for {', '.join(map(str, rows))} inputs.")
    point = found.smallest(family).get(inputs, rows[inputs][-1])
    return with_bell_point(scene, point).with_training(dimensions=found)


def open_bell_point(scene: Scene) -> BellPoint | None:
    """The point whose network is the scene's."""
    points = found.points if (found := scene.training.dimensions) and has_dimensions(scene) else ()
    own = scene.model.recipe, scene.domain
    return next((point for point in points if (point.recipe, bell(point.inputs)[1]) == own), None)
