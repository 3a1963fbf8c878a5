"""Universal approximation by one hidden layer.

A ridge is a function of the one number t = u·x, so it is level at right angles to its direction u. Steps
along t approximate it, as they do any curve. They all read the inputs directly, and so are one layer.
"""

from dataclasses import replace
from functools import lru_cache
from itertools import combinations, islice
from math import prod
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from msgspec import structs

from explorer.arrays import Domain, Floats, Function, even_points
from explorer.constructions.least_squares import fit_output
from explorer.constructions.parameters import SEVERAL_INPUTS, TWO_INPUTS, Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.activations import JOINT, NAMES, Activation
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum, Target

MOST_DIRECTIONS, MOST_UNITS = 256, 4096
SLIDER_ENDS = {1: (1, 1024), 2: (48, 48), 3: (96, 24)}
"""Directions and steps, by the number of inputs. A fit of so many neurons takes a second."""
SLOPE = 1.5
"""A sigmoid's weight times the distance to the next. Gentle steps overlap, and add up to a smooth curve."""
POINTS, POINTS_PER_UNIT = 2000, 3
"""Of a formula, to which the output weights are fitted."""

if TYPE_CHECKING:
    Nonlinear = str
else:
    Nonlinear = Literal[tuple(name for name in NAMES if name not in ("identity", *JOINT))]


class RidgeFit(NamedTuple):
    """The units of all directions, one direction after another, in a domain that is scaled to [−1, 1]ⁿ."""

    directions: Floats
    """Shape (directions, inputs), each of length 1."""
    slopes: Floats
    """Shape (directions, steps). A unit's sum is slope·t + bias."""
    biases: Floats
    weights: Floats
    """To the outputs: shape (directions, steps, outputs)."""
    means: Floats
    """Of each unit over the domain or the rows. Each ridge is taken about its own mean."""
    level: Floats
    """The mean of each output."""


class Ridges(Construction, frozen=True, tag="ridges"):
    """The recipe for one hidden layer: the same number of steps along each of a few directions."""

    title: ClassVar[str] = "Ridges in one layer"
    summary: ClassVar[str] = (
        "approximate a formula or data by one hidden layer of steps along a few directions"
    )

    directions: Annotated[
        int,
        Parameter("Directions", "How many ridges there are", 1, MOST_DIRECTIONS, True, SEVERAL_INPUTS),
    ] = 8
    steps: Annotated[int, Parameter("Steps", "How many neurons make each ridge", 1, MOST_UNITS, True)] = 8
    added: Annotated[
        int,
        Parameter(
            "Ridges added", "How many of the ridges are in the sum", 1, MOST_DIRECTIONS, False, SEVERAL_INPUTS
        ),
    ] = MOST_DIRECTIONS
    angle: Annotated[
        float, Parameter("Angle", "The first ridge's direction, in degrees from x", 0, 180, inputs=TWO_INPUTS)
    ] = 0.0
    activation: Annotated[Nonlinear, Parameter("Activation", "The function that each neuron applies")] = (
        "sigmoid"
    )

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum | Data)

    def count(self, inputs: int) -> int:
        """How many ridges there are in all. One input has only one direction."""
        return self.directions if inputs > 1 else 1

    def parameter(self, name: str, inputs: int) -> Parameter:
        usual = super().parameter(name, inputs)
        directions, steps = SLIDER_ENDS[min(inputs, 3)]
        highs = {
            "directions": max(directions, self.directions, 2),
            "steps": max(steps, self.steps),
            "added": max(self.directions, 2),
        }
        return replace(usual, high=highs[name]) if name in highs else usual

    def applies(self, name: str) -> bool:
        return name != "added" or self.directions > 1

    def note(self, name: str, domain: Domain) -> str:
        if name == "steps" and len(domain) > 1:
            return f"{self.directions * self.steps:,} neurons"
        return f"of {self.directions}" if name == "added" else ""

    def value(self, name: str) -> Any:
        return min(self.added, self.directions) if name == "added" else super().value(name)

    def for_inputs(self, inputs: int) -> Self:
        return structs.replace(self, steps=min(self.steps, MOST_UNITS // self.count(inputs)))

    def with_value(self, name: str, value: object) -> Self:
        # Once all ridges are added, they stay so as their number grows.
        everything = name == "added" and value == self.directions
        return super().with_value(name, MOST_DIRECTIONS if everything else value)

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        fit, (low, high) = self.fit(target, domain), np.array(domain, float).T
        directions, slopes, biases, weights, means = (part[: self.added] for part in fit[:-1])
        first = (directions[:, None] * slopes[..., None]).reshape(-1, len(domain)).T
        first = first * (2 / (high - low))[:, None]
        hidden = first, biases.ravel() - (low / 2 + high / 2) @ first, self.activation
        weights = weights.reshape(slopes.size, -1)
        return Network.from_layers([hidden, (weights, fit.level - means.ravel() @ weights, "identity")])

    def fit(self, target: Function | Data | None, domain: Domain) -> RidgeFit:
        """Places the units, and finds their output weights."""
        if not isinstance(target, Continuum | Data):
            raise InputError("Ridges need a target. Type a formula.")
        self.check(len(domain))
        return _fit(structs.replace(self, added=MOST_DIRECTIONS), target, tuple(domain))

    def check(self, inputs: int) -> None:
        """Raises InputError unless the parameters make sense for so many inputs."""
        counts = self.count(inputs), self.steps
        if all(isinstance(n, Integral) and n > 0 for n in counts) and (units := prod(counts)) > MOST_UNITS:
            raise InputError(
                f"These ridges would take {units:,} neurons, and the limit is {MOST_UNITS:,}. "
                "Take fewer directions or fewer steps."
            )
        check_declared(self)


@lru_cache(maxsize=8)
def _fit(recipe: Ridges, target: Function | Data, domain: Domain) -> RidgeFit:
    activation = Activation(recipe.activation)
    directions = spread_directions(recipe.count(len(domain)), len(domain), recipe.angle)
    slopes, biases = _place_steps(activation, recipe.steps, abs(directions).sum(axis=1))
    first = (directions[:, None] * slopes[..., None]).reshape(-1, len(domain)).T
    x, y = _rows(target, domain, POINTS + POINTS_PER_UNIT * slopes.size)
    means, weights = fit_output(
        lambda rows: activation.overwrite(rows @ first + biases.ravel()), x, y, isinstance(target, Data)
    )
    shape = slopes.shape
    return RidgeFit(directions, slopes, biases, weights.reshape(*shape, -1), means.reshape(shape), y.mean(0))


def spread_directions(count: int, inputs: int, angle: float = 0) -> Floats:
    """Unit vectors that are far from each other and from each other's opposites: shape (count, inputs)."""
    if inputs <= 2:
        angles = np.radians(angle * (inputs - 1)) + np.pi * np.arange(count) / count
        return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)[:, :inputs]
    return _spread_in_space(inputs)[:count]


@lru_cache(maxsize=4)
def _spread_in_space(inputs: int) -> Floats:
    """The axes, then the diagonals between two, and then each time the direction furthest from all so far.

    Sums and products of the inputs are common in formulas, and those first directions are enough for them.
    """
    axes = np.eye(inputs)
    pairs = islice(combinations(axes, 2), MOST_DIRECTIONS // 2)
    chosen = [*axes, *((a + sign * b) / 2**0.5 for a, b in pairs for sign in (1, -1))]
    pool = np.random.default_rng(0).normal(size=(16 * MOST_DIRECTIONS, inputs))
    pool /= np.linalg.norm(pool, axis=1, keepdims=True)
    nearness = abs(pool @ np.array(chosen).T).max(axis=1)
    while len(chosen) < MOST_DIRECTIONS:
        chosen.append(pool[nearness.argmin()])
        nearness = np.maximum(nearness, abs(pool @ chosen[-1]))
    return np.array(chosen)


def _place_steps(activation: Activation, steps: int, reaches: Floats) -> tuple[Floats, Floats]:
    """The slopes and biases of units that are spread evenly over each direction's t, within ±reach."""
    spec, k, reach = activation.spec, np.arange(steps), reaches[:, None]
    if not spec.turns:
        # Copies of one wave add up to only that wave, so these differ in frequency, as in a Fourier series.
        return (k // 2 + 1) * np.pi / (2 * reach), np.tile(k % 2 * np.pi / 2, (len(reach), 1))
    if spec.width and steps > 1:
        # Of many steps, a few stand beyond the ends, or the error there would fall only as their spacing.
        beyond = np.clip((steps - 16) / 6, 0, 6)
        spacing, places = 2 * reach / (steps - 1 - beyond), k - (steps - 1) / 2
    elif spec.range:  # A jump at either end would do nothing.
        spacing, places = 2 * reach / (steps + 1), k - (steps - 1) / 2
    else:  # A kink at the near end gives the straight line that the others bend.
        spacing, places = 2 * reach / steps, k - steps / 2
    gain = SLOPE * spec.width or 1
    return np.tile(gain / spacing, steps), np.tile(-gain * places, (len(reach), 1))


def _rows(target: Function | Data, domain: Domain, count: int) -> tuple[Floats, Floats]:
    """A table's rows in the domain, or `count` points of a function. The inputs are scaled to [−1, 1]."""
    low, high = np.array(domain, float).T
    if isinstance(target, Data):
        check_inputs(domain, target.inputs, "The data have")
        inside = ((low <= target.points) & (target.points <= high)).all(axis=1)
        if not inside.any():
            return np.zeros((1, len(domain))), np.zeros((1, target.outputs))
        return (target.points[inside] - (low / 2 + high / 2)) / (high / 2 - low / 2), target.values[inside]
    # A fit is loosest at the edges, so some of the points are put right on them.
    shares = (1.08 * even_points(count, len(domain)) - 0.04).clip(0, 1)
    return 2 * shares - 1, target((low + (high - low) * shares).clip(low, high))
