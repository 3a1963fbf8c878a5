"""Universal approximation by towers: cut the domain into cells, and raise a tower of f's height on each.

A step at s is σ(w(x − s)). With one input, a tower is one step minus another. With n inputs, a second hidden
layer turns steps along the n axes into towers, in one of two forms.
"""

from dataclasses import replace
from decimal import Decimal
from itertools import product
from math import isqrt, log
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from msgspec import structs
from scipy import sparse

from explorer.arrays import Domain, Floats, Function, Ints
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import SEVERAL_INPUTS, Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.edits import MOST_LINKS, MOST_NEURONS
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Continuum, Target
from explorer.words import SUPERSCRIPTS

MOST_TOWERS = 100_000
MOST_INPUTS = 16
"""With more, even two towers per axis are too many."""
SEALED_GAIN = 20
TEXTBOOK_GAIN = 50
PROBABILITY_CLIP = 1e-6
"""How close a sigmoid output is asked to come to 0 or 1, whose logits are infinite."""

TowerForm = Literal["sealed", "textbook"]
LayerTuple = tuple[Any, Floats, str]


class SealedCorner(NamedTuple):
    """Q = top·σ(gain·(u₁ + … + uₙ) + bias) is 1 where all n steps uᵢ are on, and 0 where any is off."""

    top: float
    bias: float
    shift: float
    """Added to each step's bias, so that the corner is half-way up on the cell's edge."""

    @classmethod
    def of(cls, inputs: int, hard: bool, gain: float = SEALED_GAIN) -> "SealedCorner":
        """A tower is an n-th difference of Q, so it is never negative if σ's n-th derivative is not.

        That holds below z = −ln k, with k = 2ⁿ − n − 1, so z ends there: Q = (1 + k)·σ(gain·(Σu − n) − ln k).
        Q is ½ where one step is short of 1 by ln(2 + 1/k)/gain.
        """
        if hard:
            return cls(1, -gain * inputs, 0)
        k = 2**inputs - inputs - 1
        return cls(1 + k, -gain * inputs - log(k), log(gain / log(2 + 1 / k) - 1))


class Towers(Construction, frozen=True, tag="towers"):
    """The recipe for equal towers on a regular grid."""

    title: ClassVar[str] = "Towers of steps"
    summary: ClassVar[str] = "approximate a formula or data by towers"

    count: Annotated[
        int, Parameter("Towers", "How many towers stand along each axis", 1, MOST_TOWERS, True)
    ] = 16
    steepness: Annotated[
        float,
        Parameter(
            "Steepness", "A step's weight times a tower's width: higher gives sharper walls", 1, 1000, True
        ),
    ] = 20.0
    form: Annotated[
        TowerForm,
        Parameter(
            "Form",
            "Sealed towers share their corners; textbook towers leak where their corners meet",
            inputs=SEVERAL_INPUTS,
        ),
    ] = "sealed"
    hard: Annotated[bool, Parameter("Hard steps", "Use threshold units in place of sigmoids")] = False
    sigmoid_output: Annotated[
        bool, Parameter("Sigmoid output", "End in a sigmoid unit, so that the towers fit logit(f)")
    ] = False

    def size(self, inputs: int, outputs: int = 1) -> tuple[int, int, int]:
        """How many towers, neurons and links the network has."""
        towers = self.count**inputs
        if inputs == 1:
            return towers, 2 * towers + 1 + outputs, 2 * towers * (1 + outputs)
        if self.form == "sealed":
            steps, tops, fan_in = inputs * (self.count + 1), (self.count + 1) ** inputs, inputs
        else:
            steps, tops, fan_in = 2 * inputs * towers, towers, 2 * inputs
        return towers, inputs + steps + tops + outputs, steps + tops * (fan_in + outputs)

    @staticmethod
    def most(inputs: int, form: TowerForm = "sealed", outputs: int = 1) -> int:
        """The greatest count per axis within the limits."""
        count = round(MOST_TOWERS ** (1 / inputs))
        while count > 1 and Towers(count, form=form)._excess(inputs, outputs):
            count -= 1
        return int(count)

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum | Data) and inputs <= MOST_INPUTS

    @property
    def has_towers(self) -> bool:
        return True

    def tower_count(self, network: Network) -> int:
        return int(self.count**network.inputs)

    def for_any_target(self) -> Self:
        return structs.replace(self, sigmoid_output=False)  # A sigmoid cannot leave [0, 1].

    def for_inputs(self, inputs: int) -> Self:
        """Going from one input to two keeps the total."""
        count = self.count
        while count > self.most(inputs, self.form):
            count = isqrt(count)
        return structs.replace(self, count=count)

    def parameter(self, name: str, inputs: int) -> Parameter:
        usual = super().parameter(name, inputs)
        return replace(usual, high=max(self.most(inputs, self.form), 2)) if name == "count" else usual

    def note(self, name: str, domain: Domain) -> str:
        if name != "count" or len(domain) == 1:
            return ""
        count, n = self.count, len(domain)
        power = f"{count}×{count}" if n == 2 else f"{count}{str(n).translate(SUPERSCRIPTS)}"
        return f"{power} = {_large(count**n)}"

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if target is None:
            raise InputError("Towers need a target. Type a formula.")
        self.check(len(domain))
        heights = self.heights(target, domain)
        self.check(len(domain), heights.shape[-1])
        if len(domain) == 1:
            hidden, weights = self._pairs_of_steps(domain, heights)
        elif self.form == "sealed":
            hidden, weights = self._sealed(domain, heights)
        else:
            hidden, weights = self._textbook(domain, heights)
        output = (weights, np.zeros(weights.shape[1]), "sigmoid" if self.sigmoid_output else "identity")
        return Network.from_layers([*hidden, output])

    def heights(self, target: Function | Data, domain: Domain) -> Floats:
        """f at each cell's centre (for data, the mean in it), or its logit: shape (count, …, outputs)."""
        if isinstance(target, Data):
            f = cell_means(target, tuple(domain), self.count)
        else:
            centres = (np.arange(self.count) + 0.5) / self.count
            f = target.on_grid(*(low + (high - low) * centres for low, high in domain))
        if not self.sigmoid_output:
            return f
        if f.min() < 0 or f.max() > 1:
            raise InputError(
                f"A sigmoid output stays between 0 and 1, but the towers would run from {f.min():.3g} to "
                f"{f.max():.3g}. Scale the target, or turn the sigmoid output off."
            )
        f = f.clip(PROBABILITY_CLIP, 1 - PROBABILITY_CLIP)
        return np.log(f / (1 - f))

    def cell(self, point: tuple[float, ...], domain: Domain) -> tuple[int, ...]:
        """The cell that holds a point, or the nearest one."""
        places = ((x - low) / (high - low) for x, (low, high) in zip(point, domain, strict=True))
        return tuple(int(min(max(place * self.count, 0), self.count - 1)) for place in places)

    def footprint(self, cell: tuple[int, ...], domain: Domain) -> Domain:
        n = self.count
        return tuple(
            (low + (high - low) * k / n, low + (high - low) * (k + 1) / n)
            for k, (low, high) in zip(cell, domain, strict=True)
        )

    def neurons(self, cell: tuple[int, ...]) -> list[int]:
        """The ids of the hidden neurons that make the tower on a cell."""
        n, count = len(cell), self.count
        if n == 1:
            return [1 + 2 * cell[0], 2 + 2 * cell[0]]
        if self.form == "textbook":
            tower = sum(k * count**power for power, k in enumerate(reversed(cell)))
            return [*range(n + 2 * n * tower, n + 2 * n * (tower + 1)), n + 2 * n * count**n + tower]
        walls, sides = count + 1, [(k, k + 1) for k in cell]
        steps = [n + axis * walls + k for axis, pair in enumerate(sides) for k in pair]
        corners = np.ravel_multi_index(tuple(np.transpose(list(product(*sides)))), (walls,) * n)
        return steps + [n + n * walls + int(corner) for corner in corners]

    def _pairs_of_steps(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """Tower k is h·(step at its left wall − step at its right wall)."""
        w, biases = self._walls(*domain[0])
        steps = (np.full((1, 2 * self.count), w), np.repeat(biases, 2)[1:-1], self._unit)
        return [steps], np.stack([heights, -heights], axis=1).reshape(2 * self.count, -1)

    def _textbook(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """n crossed ridges of two steps have levels 0, h, …, nh. A threshold at (n − ½)h keeps the top."""
        h, n = TEXTBOOK_GAIN, len(domain)
        total = self.count**n
        w, walls = zip(*(self._walls(*interval) for interval in domain), strict=True)
        cell = np.indices(heights.shape[:-1]).reshape(n, total)
        axes = np.tile(np.repeat(np.arange(n), 2), total)
        biases = np.stack([b[k + side] for b, k in zip(walls, cell, strict=True) for side in (0, 1)], axis=1)
        steps = fed_by(axes[:, None], np.take(w, axes), n)
        ridges = fed_by(np.arange(len(axes)).reshape(total, -1), np.tile([h, -h], n * total), len(axes))
        hidden = [(steps, biases.ravel(), self._unit), (ridges, np.full(total, (0.5 - n) * h), self._unit)]
        return hidden, heights.reshape(total, -1)

    def _sealed(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """A corner Q(a) is 1 where every xᵢ > aᵢ, and a tower is its 2ⁿ corners with alternating signs.

        With two inputs that is Q(a₀, b₀) − Q(a₁, b₀) − Q(a₀, b₁) + Q(a₁, b₁). Neighbours share their
        corners, so the towers sum to one.
        """
        n, walls = len(domain), self.count + 1
        corner, total = SealedCorner.of(n, self.hard), walls**n
        w, biases = zip(*(self._walls(*interval) for interval in domain), strict=True)
        steps = fed_by(np.repeat(np.arange(n), walls)[:, None], np.repeat(w, walls), n)
        own_steps = np.indices((walls,) * n, np.int32).reshape(n, -1).T + walls * np.arange(n, dtype=np.int32)
        corners = fed_by(own_steps, np.full(n * total, float(SEALED_GAIN)), n * walls)
        hidden = [
            (steps, np.concatenate(biases) + corner.shift, self._unit),
            (corners, np.full(total, corner.bias, float), self._unit),
        ]
        # A corner's weight gathers the signed heights of all the towers that share it.
        differences = np.pad(heights, [(1, 1)] * n + [(0, 0)])
        for axis in range(n):
            differences = np.diff(differences, axis=axis)
        return hidden, corner.top * differences.reshape(total, -1)

    def _walls(self, low: float, high: float) -> tuple[float, Floats]:
        """The weight w, and the bias −w·s of a step at each of the count + 1 walls along an axis."""
        width = (high - low) / self.count
        w = 1.0 if self.hard else self.steepness / width
        walls = np.linspace(low, high, self.count + 1)
        # The outer walls stand well outside, or the ends of the domain would get half their height.
        reach = width if self.hard else max(width, 30 / w)
        walls[[0, -1]] += -reach, reach
        return w, -w * walls

    @property
    def _unit(self) -> str:
        return "step" if self.hard else "sigmoid"

    def check(self, inputs: int, outputs: int = 1) -> None:
        """Raises InputError for a parameter out of its range, or for a network past the limits."""
        if inputs > MOST_INPUTS:
            needed = _large(2**inputs)
            raise InputError(
                f"With {inputs:,} inputs, even two per axis would take {needed} towers, and the limit is "
                f"{MOST_TOWERS:,}. Use fewer inputs, or train a dense network."
            )
        whole = isinstance(self.count, Integral) and self.count >= 1
        if whole and not self._excess(inputs, outputs):
            check_declared(self)
            return
        most, per_axis = self.most(inputs, self.form, outputs), " per axis" if inputs > 1 else ""
        advice = f"The tower count must be a whole number from 1 to {most:,}{per_axis}"
        if not whole or inputs == 1:
            raise InputError(f"{advice}, not {self.count}.")
        excess = self._excess(inputs, outputs)
        raise InputError(f"With {inputs} inputs, {self.count:,} per axis would take {excess}. {advice}.")

    def _excess(self, inputs: int, outputs: int) -> str:
        """The first of its sizes that is past its limit, in words; empty if none is."""
        limits = {"towers": MOST_TOWERS, "neurons": MOST_NEURONS, "links": MOST_LINKS}
        for size, (name, most) in zip(self.size(inputs, outputs), limits.items(), strict=True):
            if size > most:
                return f"{_large(size)} {name}, and the limit is {most:,}"
        return ""


def _large(number: int) -> str:
    """A number that may be too large for a float."""
    return f"{number:,}" if number < 10**15 else f"{Decimal(number):.1e}".replace("+", "")


def fed_by(sources: Ints, weights: Floats | Ints, inputs: int) -> Any:
    """The sparse matrix in which unit k is fed by the row sources[k]."""
    units, fan_in = sources.shape
    starts = np.arange(0, sources.size + 1, fan_in, dtype=np.int32)
    return sparse.csc_array(
        (np.asarray(weights, float), np.asarray(sources, np.int32).ravel(), starts), (inputs, units)
    )
