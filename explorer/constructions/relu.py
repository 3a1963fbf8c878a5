"""ReLU networks of one input. Width buys one piece a unit; depth doubles the pieces with every two."""

from typing import Annotated, ClassVar

import numpy as np

from explorer.arrays import Domain, Floats, Function, Interval
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.target import Continuum, Target

TENT = np.array([[2.0], [-4.0]])
"""tent(u) = 2·relu(u) − 4·relu(u − ½), for u in [0, 1]."""


class Interpolant(Construction, frozen=True, tag="interpolant"):
    """Straight lines through the target at evenly spaced knots. Each unit changes the slope at one."""

    title: ClassVar[str] = "ReLU interpolant"
    summary: ClassVar[str] = "join points of a formula or data by straight lines, with one ReLU for each"

    pieces: Annotated[int, Parameter("Pieces", "How many straight pieces there are", 1, 10_000, True)] = 8

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum | Data) and inputs == 1

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        low, high = _interval(self, domain)
        if target is None:
            raise InputError("The ReLU interpolant needs a target. Type a formula.")
        knots = np.linspace(low, high, self.pieces + 1)
        if isinstance(target, Data):
            half = (high - low) / self.pieces / 2
            heights = cell_means(target, ((low - half, high + half),), len(knots))
        else:
            heights = target.on_grid(knots)
        if not (finite := np.isfinite(heights).all(axis=1)).all():
            raise InputError(
                f"The target has no value at the knot {knots[~finite][0]:.6g}. Change the domain a little."
            )
        return polyline(knots, heights)


class Tent(Construction, frozen=True, tag="tent"):
    """The tent map composed with itself: each layer of two units folds the domain in half."""

    title: ClassVar[str] = "Tent map"
    summary: ClassVar[str] = "compose the tent map k times, for 2^k pieces from 2k ReLUs"
    follows_target: ClassVar[bool] = False

    folds: Annotated[int, Parameter("Folds", "How many times the tent map is applied", 1, 20)] = 3

    def suits(self, target: Target | None, inputs: int) -> bool:
        return target is None and inputs == 1

    def note(self, name: str, domain: Domain) -> str:
        return f"{2**self.folds:,} pieces"

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        return Network.from_layers([*_folds(self.folds, *_interval(self, domain)), (TENT, [0], "identity")])


class Sawtooth(Construction, frozen=True, tag="sawtooth"):
    """u² ≈ u − Σ tentˢ(u)/4ˢ for s = 1…m, which misses by at most 2^(−2m−2) on [0, 1] (Yarotsky, 2017)."""

    title: ClassVar[str] = "x² by sawtooth sums"
    summary: ClassVar[str] = "approximate x² by a sum of ever finer sawteeth"
    follows_target: ClassVar[bool] = False
    own_target: ClassVar[Target | None] = Formula("x^2")

    terms: Annotated[int, Parameter("Terms", "How many sawteeth are subtracted", 1, 20)] = 2

    def suits(self, target: Target | None, inputs: int) -> bool:
        return target == self.own_target and inputs == 1

    def note(self, name: str, domain: Domain) -> str:
        return f"{2**self.terms:,} pieces"

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        low, high = _interval(self, domain)
        *body, last = Network.from_layers([*_folds(self.terms, low, high), (TENT, [0], "identity")]).groups
        # The chord of x² over the domain, less the teeth, which reach the output from every layer.
        chord = Link(body[0].id, np.array([[float(low + high)]]))
        teeth = [Link(layer.id, -TENT * (high - low) ** 2 / 4**s) for s, layer in enumerate(body[1:], 1)]
        bias = np.array([0.0 - low * high])
        return Network([*body, Group(last.id, last.neurons, bias, links=(chord, *teeth), role="output")])


def polyline(knots: Floats, heights: Floats) -> Network:
    """Straight between the heights, shape (knots, outputs). Each unit changes the slope at one knot."""
    slopes = np.diff(heights, axis=0) / np.diff(knots)[:, None]
    hinges = np.ones((1, len(slopes))), -knots[:-1], "relu"
    return Network.from_layers([hinges, (np.diff(slopes, axis=0, prepend=0), heights[0], "identity")])


def _folds(count: int, low: float, high: float) -> list[tuple[Floats, Floats, str]]:
    """Layer s holds the two units of the s-th tent. The first also maps the domain to [0, 1]."""
    bias, width = np.array([0, -0.5]), high - low
    first = np.full((1, 2), 1 / width), bias - low / width, "relu"
    return [first] + [(np.tile(TENT, 2), bias, "relu")] * (count - 1)


def _interval(recipe: Construction, domain: Domain) -> Interval:
    if len(domain) != 1:
        raise InputError(f"{recipe.title}: this takes one input, not {len(domain)}. Towers take more.")
    return domain[0]
