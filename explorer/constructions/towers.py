"""Universal approximation by towers: cut the domain into cells, and raise a tower of f's height on each.

A step at s is σ(w(x − s)). With one input, a tower is one step minus another. With two, a second hidden
layer turns steps along x and y into towers, in one of two forms.
"""

from dataclasses import replace
from math import isqrt, log
from numbers import Integral
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from msgspec import structs
from scipy import sparse

from explorer.arrays import Domain, Floats, Function, Ints
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import SEVERAL_INPUTS, Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Continuum, Target

MOST_TOWERS = 100_000
SEALED_GAIN = 20
TEXTBOOK_GAIN = 50
PROBABILITY_CLIP = 1e-6
"""How close a sigmoid output is asked to come to 0 or 1, whose logits are infinite."""

LayerTuple = tuple[Any, Floats, str]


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
        Literal["sealed", "textbook"],
        Parameter(
            "Form",
            "Sealed towers share their corners; textbook towers leak where four meet",
            inputs=SEVERAL_INPUTS,
        ),
    ] = "sealed"
    hard: Annotated[bool, Parameter("Hard steps", "Use threshold units in place of sigmoids")] = False
    sigmoid_output: Annotated[
        bool, Parameter("Sigmoid output", "End in a sigmoid unit, so that the towers fit logit(f)")
    ] = False

    @staticmethod
    def most(inputs: int) -> int:
        """The greatest count per axis."""
        return MOST_TOWERS if inputs == 1 else isqrt(MOST_TOWERS)

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum | Data) and inputs <= 2

    @property
    def has_towers(self) -> bool:
        return True

    def tower_count(self, network: Network) -> int:
        return int(self.count**network.inputs)

    def for_any_target(self) -> Self:
        return structs.replace(self, sigmoid_output=False)  # A sigmoid cannot leave [0, 1].

    def for_inputs(self, inputs: int) -> Self:
        """Going from one input to two keeps the total."""
        return structs.replace(self, count=isqrt(self.count)) if self.count > self.most(inputs) else self

    def parameter(self, name: str, inputs: int) -> Parameter:
        usual = super().parameter(name, inputs)
        return replace(usual, high=self.most(inputs)) if name == "count" else usual

    def note(self, name: str, domain: Domain) -> str:
        n = self.count
        return f"{n}×{n} = {n**2:,}" if name == "count" and len(domain) == 2 else ""

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if target is None:
            raise InputError("Towers need a target. Type a formula.")
        self._check(len(domain))
        heights = self.heights(target, domain)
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
        n = self.count
        if len(cell) == 1:
            return [1 + 2 * cell[0], 2 + 2 * cell[0]]
        i, j = cell
        if self.form == "textbook":
            tower = i * n + j
            return [*range(2 + 4 * tower, 6 + 4 * tower), 2 + 4 * n * n + tower]
        steps = [2 + i, 3 + i, 3 + n + j, 4 + n + j]
        return steps + [2 + 2 * (n + 1) + a * (n + 1) + b for a in (i, i + 1) for b in (j, j + 1)]

    def _pairs_of_steps(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """Tower k is h·(step at its left wall − step at its right wall)."""
        w, biases = self._walls(*domain[0])
        steps = (np.full((1, 2 * self.count), w), np.repeat(biases, 2)[1:-1], self._unit)
        return [steps], np.stack([heights, -heights], axis=1).reshape(2 * self.count, -1)

    def _textbook(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """Two crossed ridges, two steps each, have levels 0, h and 2h. A threshold at 3h/2 keeps the top."""
        h, total = TEXTBOOK_GAIN, self.count**2
        (wx, bx), (wy, by) = (self._walls(*interval) for interval in domain)
        i, j = np.divmod(np.arange(total), self.count)
        steps = _fed_by(np.tile([0, 0, 1, 1], total)[:, None], np.tile([wx, wx, wy, wy], total), 2)
        biases = np.stack([bx[i], bx[i + 1], by[j], by[j + 1]], axis=1).ravel()
        ridges = _fed_by(np.arange(4 * total).reshape(-1, 4), np.tile([h, -h, h, -h], total), 4 * total)
        hidden = [(steps, biases, self._unit), (ridges, np.full(total, -1.5 * h), self._unit)]
        return hidden, heights.reshape(total, -1)

    def _sealed(self, domain: Domain, heights: Floats) -> tuple[list[LayerTuple], Floats]:
        """A corner Q(a, b) = 2σ(h(u + v − 2)) is 1 where x > a and y > b, and a tower is four corners:
        Q(a₀, b₀) − Q(a₁, b₀) − Q(a₀, b₁) + Q(a₁, b₁). Neighbours share them, so the towers sum to one.
        """
        h, walls = SEALED_GAIN, self.count + 1
        # A corner is half-way up where its step u is 1 − ln(3)/h; the shift puts that on the cell's edge.
        shift, top = (0, 1) if self.hard else (log(h / log(3) - 1), 2)
        (wx, bx), (wy, by) = (self._walls(*interval) for interval in domain)
        steps = _fed_by(np.repeat([0, 1], walls)[:, None], np.repeat([wx, wy], walls), 2)
        i, j = np.divmod(np.arange(walls**2), walls)
        corners = _fed_by(np.stack([i, walls + j], axis=1), np.full(2 * walls**2, h), 2 * walls)
        hidden = [
            (steps, np.concatenate([bx, by]) + shift, self._unit),
            (corners, np.full(walls**2, -2.0 * h), self._unit),
        ]
        mixed_differences = np.diff(np.diff(np.pad(heights, ((1, 1), (1, 1), (0, 0))), axis=0), axis=1)
        return hidden, top * mixed_differences.reshape(walls**2, -1)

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

    def _check(self, inputs: int) -> None:
        if inputs > 2:
            raise InputError(f"Towers are built for one or two inputs, and this target has {inputs}.")
        most = self.most(inputs)
        if not (isinstance(self.count, Integral) and 1 <= self.count <= most):
            per_axis = " per axis" if inputs > 1 else ""
            raise InputError(
                f"The tower count must be a whole number from 1 to {most:,}{per_axis}, not {self.count}."
            )
        check_declared(self)


def _fed_by(sources: Ints, weights: Floats | Ints, inputs: int) -> Any:
    """The sparse matrix in which unit k is fed by the row sources[k]."""
    units, fan_in = sources.shape
    starts = np.arange(0, sources.size + 1, fan_in, dtype=np.int32)
    return sparse.csc_array(
        (weights.astype(float), sources.ravel().astype(np.int32), starts), (inputs, units)
    )
