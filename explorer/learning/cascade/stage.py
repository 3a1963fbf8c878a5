"""A cascade at one moment, and the ordinary network that it stands for."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.learning.cascade.problem import Problem, class_of
from explorer.network.activations import IDENTITY, SIGMOID, Activation
from explorer.network.graph import key
from explorer.network.groups import Group, Link, Role
from explorer.network.network import Network


class UnitKind(NamedTuple):
    """The paper's unit is height·activation(steepness·z). Weights are kept with the steepness in them."""

    activation: Activation
    steepness: float
    height: float


KINDS = {
    "sine": UnitKind(Activation("sine"), 1, 0.5),
    "gaussian": UnitKind(Activation("gaussian"), 0.5**0.5, 1),
    # σ(z) − ½ = ½·tanh(z/2)
    "sigmoid": UnitKind(Activation("tanh"), 0.5, 0.5),
}


class CascadeUnit(NamedTuple):
    kind: UnitKind
    weights: Floats
    """From the bias, the inputs and every earlier unit."""

    def added_to(self, basis: Floats) -> Floats:
        """The cache of activations, with a row for this unit."""
        return np.vstack([basis, self.kind.height * self.kind.activation.overwrite(self.weights @ basis)])


@dataclass(eq=False)
class CascadeStage:
    problem: Problem
    units: tuple[CascadeUnit, ...]
    basis: Floats
    """The problem's, then each unit's values."""
    weights: Floats
    """The outputs': shape (outputs, len(basis))."""
    outputs: Floats
    """Shape (outputs, rows): the weighted sum z, or σ(z) − ½ for classes."""

    def on(self, problem: Problem) -> "CascadeStage":
        """The same weights, at the points of another problem in the same units."""
        basis = problem.basis
        for unit in self.units:
            basis = unit.added_to(basis)
        sums = self.weights @ basis
        outputs = np.tanh(sums / 2) / 2 if problem.classes else sums
        return CascadeStage(problem, self.units, basis, self.weights, outputs)

    @cached_property
    def residual(self) -> Floats:
        """Output minus Y, in Y's units: shape (rows, outputs)."""
        problem = self.problem
        return self.outputs.T[: problem.rows] * problem.size + problem.level - problem.given.T

    @cached_property
    def error(self) -> float:
        return float(np.mean(self.residual**2))

    @cached_property
    def wrong(self) -> int | None:
        if not self.problem.classes:
            return None
        found = class_of(self.outputs[:, : self.problem.rows])
        return int(np.count_nonzero(found != class_of(self.problem.given - 0.5)))

    @cached_property
    def network(self) -> Network:
        problem, inputs = self.problem, len(self.problem.gain)
        groups = [Group(0, np.arange(inputs), np.zeros(inputs), role="input")]
        # Each row of the basis, after the first, is scale·(the neuron's value − shift).
        scale, shift = list(problem.gain), list(problem.middle)

        def add(weights: Floats, activation: Activation, role: Role, level: Floats | float = 0) -> None:
            raw = (weights[:, 1:] * scale).T
            links = tuple(Link(group.id, raw[group.neurons]) for group in groups)
            bias = weights[:, 0] - np.array(shift) @ raw + level
            groups.append(Group(len(groups), len(raw) + np.arange(len(bias)), bias, activation, links, role))

        for kind, weights in self.units:
            sigmoid = kind is KINDS["sigmoid"]
            add(weights[None] * (2 if sigmoid else 1), SIGMOID if sigmoid else kind.activation, "hidden")
            scale.append(1 if sigmoid else kind.height)
            shift.append(0.5 if sigmoid else 0)
        if problem.classes:
            add(self.weights, SIGMOID, "output")
        else:
            add(self.weights * problem.size[:, None], IDENTITY, "output", problem.level)
        targets, sources = np.tril_indices(len(scale))
        return Network(groups, key(sources, targets)[targets >= inputs])
