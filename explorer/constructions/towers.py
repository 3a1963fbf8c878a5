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
from weakref import WeakValueDictionary

import numpy as np
from msgspec import structs
from scipy import sparse

from explorer.arrays import Domain, Floats, Function, Ints, counting
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import SEVERAL_INPUTS, Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link, Matrix, with_values
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Continuum, Target
from explorer.words import SUPERSCRIPTS

MOST_TOWERS = 1_000_000
MOST_NEURONS, MOST_LINKS = 7_500_000, 13_000_000
"""Enough for a million textbook towers of three inputs."""
MOST_INPUTS = 16
"""With more, even two towers per axis take too many links."""
SEALED_GAIN = 20
TEXTBOOK_GAIN = 50
PROBABILITY_CLIP = 1e-6
"""How close a sigmoid output is asked to come to 0 or 1, whose logits are infinite."""

TowerForm = Literal["sealed", "textbook"]
Layer = tuple[Matrix, float]
"""The weights into a hidden layer, and the bias that all its units have."""

_built: WeakValueDictionary[object, Network] = WeakValueDictionary()
"""The latest towers of each kind, for as long as they are in use."""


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
        # A longer product would not fit beside the slider.
        power = f"{count}×{count}" if n == 2 and count <= 316 else f"{count}{str(n).translate(SUPERSCRIPTS)}"
        return f"{power} = {_large(count**n)}"

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if target is None:
            raise InputError("Towers need a target. Type a formula.")
        self.check(len(domain))
        # Steepness changes the steps alone, so all else is shared with a network that differs only in that.
        # A Python function is never taken to be the same twice.
        same = target if isinstance(target, Continuum | Data) else object()
        key = structs.replace(self, steepness=1), same, tuple(map(tuple, domain))
        before = _built.get(key)
        inputs, steps, *later = before.groups if before else self._groups(target, domain)
        w, biases = self._steps(domain)
        link = Link(inputs.id, with_values(steps.links[0].weights, w))
        network = _built[key] = Network([inputs, replace(steps, bias=biases, links=(link,)), *later])
        return network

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

    def _groups(self, target: Function | Data, domain: Domain) -> list[Group]:
        """The whole network, but for the weights and the biases of the steps, which are left at zero."""
        n, heights = len(domain), self.heights(target, domain)
        self.check(n, heights.shape[-1])
        form = self._pairs_of_steps if n == 1 else self._sealed if self.form == "sealed" else self._textbook
        hidden, weights = form(heights)
        output = Activation("sigmoid" if self.sigmoid_output else "identity")
        ids = counting(self.size(n, heights.shape[-1])[1])
        groups, first = [Group(0, ids[:n], np.zeros(n), role="input")], n
        for k, (feed, bias) in enumerate([*hidden, (weights, 0)]):
            size, last = feed.shape[1], k == len(hidden)
            unit, link = output if last else Activation("step" if self.hard else "sigmoid"), Link(k, feed)
            own, biases = ids[first : first + size], np.full(size, bias, float) if bias else np.zeros(size)
            groups.append(Group(k + 1, own, biases, unit, (link,), "output" if last else "hidden"))
            first += size
        return groups

    def _pairs_of_steps(self, heights: Floats) -> tuple[list[Layer], Floats]:
        """Tower k is h·(step at its left wall − step at its right wall)."""
        steps = np.zeros((1, 2 * self.count))
        return [(steps, 0)], np.stack([heights, -heights], axis=1).reshape(2 * self.count, -1)

    def _textbook(self, heights: Floats) -> tuple[list[Layer], Floats]:
        """n crossed ridges of two steps have levels 0, h, …, nh. A threshold at (n − ½)h keeps the top."""
        h, n = float(TEXTBOOK_GAIN), heights.ndim - 1
        total = self.count**n
        axes = np.tile(np.arange(n, dtype=np.int32).repeat(2), total)
        steps = fed_by(axes[:, None], np.zeros(len(axes)), n)
        own_steps = steps.indptr[:-1].reshape(total, -1)  # It counts 0, 1, 2, …, so that is held only once.
        ridges = fed_by(own_steps, np.tile([h, -h], n * total), len(axes))
        return [(steps, 0), (ridges, (0.5 - n) * h)], heights.reshape(total, -1).copy()

    def _sealed(self, heights: Floats) -> tuple[list[Layer], Floats]:
        """A corner Q(a) is 1 where every xᵢ > aᵢ, and a tower is its 2ⁿ corners with alternating signs.

        With two inputs that is Q(a₀, b₀) − Q(a₁, b₀) − Q(a₀, b₁) + Q(a₁, b₁). Neighbours share their
        corners, so the towers sum to one.
        """
        n, walls = heights.ndim - 1, self.count + 1
        corner, total = SealedCorner.of(n, self.hard), walls**n
        steps = fed_by(np.repeat(np.arange(n), walls)[:, None], np.zeros(n * walls), n)
        own_steps = _every_choice([np.arange(walls, dtype=np.int32)[:, None] + k * walls for k in range(n)])
        corners = fed_by(own_steps, np.full(n * total, float(SEALED_GAIN)), n * walls)
        # A corner's weight gathers the signed heights of all the towers that share it.
        differences = np.pad(heights, [(1, 1)] * n + [(0, 0)])
        for axis in range(n):
            differences = np.diff(differences, axis=axis)
        return [(steps, 0), (corners, corner.bias)], corner.top * differences.reshape(total, -1)

    def _steps(self, domain: Domain) -> tuple[Floats, Floats]:
        """Each step's weight and bias. Sealed towers share their steps, and any other has two per axis."""
        n = len(domain)
        w, biases = zip(*(self._walls(*interval) for interval in domain), strict=True)
        if n > 1 and self.form == "sealed":
            return np.repeat(w, self.count + 1), np.concatenate(biases) + SealedCorner.of(n, self.hard).shift
        pairs = [np.stack([b[:-1], b[1:]], axis=1) for b in biases]
        weights = np.full(2 * self.count, w[0]) if n == 1 else np.tile(np.repeat(w, 2), self.count**n)
        return weights, _every_choice(pairs).ravel()

    def _walls(self, low: float, high: float) -> tuple[float, Floats]:
        """The weight w, and the bias −w·s of a step at each of the count + 1 walls along an axis."""
        width = (high - low) / self.count
        w = 1.0 if self.hard else self.steepness / width
        walls = np.linspace(low, high, self.count + 1)
        # The outer walls stand well outside, or the ends of the domain would get half their height.
        reach = width if self.hard else max(width, 30 / w)
        walls[[0, -1]] += -reach, reach
        walls *= -w
        return w, walls

    def check(self, inputs: int, outputs: int = 1) -> None:
        """Raises InputError for a parameter out of its range, or for a network past the limits."""
        if inputs > MOST_INPUTS:
            raise InputError(
                f"With {inputs:,} inputs, even two per axis would take {_large(2**inputs)} towers. Towers "
                f"are built for up to {MOST_INPUTS} inputs. Use fewer, or train a dense network."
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


def _every_choice(tables: list[Any]) -> Any:
    """A row for each way to choose a row from every table, side by side. The last varies fastest."""
    *others, rows = tables
    for table in reversed(others):
        slab = np.hstack([np.zeros((len(rows), table.shape[1]), table.dtype), rows])
        rows = np.tile(slab, (len(table), 1, 1))
        for k, column in enumerate(table.T):
            rows[..., k] = column[:, None]
        rows = rows.reshape(-1, slab.shape[1])
    return rows


def fed_by(sources: Ints, weights: Floats | Ints, inputs: int) -> Any:
    """The sparse matrix in which unit k is fed by the row sources[k]."""
    units, fan_in = sources.shape
    starts = np.arange(0, sources.size + 1, fan_in, dtype=np.int32)
    return sparse.csc_array(
        (np.asarray(weights, float), np.asarray(sources, np.int32).ravel(), starts), (inputs, units)
    )
