"""Which units must be evaluated for some chosen neurons, and which sums have a fast path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.crossings import read_crossings
from explorer.network.groups import Group, Matrix
from explorer.network.steps import CONSTANT, IRREGULAR, SHAPES, Plane, StepSum, read_steps, used

FEWEST_UNITS = 12
"""Below this many per sum, the plain way is as quick."""
MOST_SUMS = 64


class FastSum(Protocol):
    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """Two ascending axes → an array that broadcasts to (sums, len(x), len(y))."""


@dataclass
class Stage:
    """The needed units of one group: activation(Σ weights @ source + Σ fast sums + bias)."""

    id: int
    units: Ints
    activation: Activation
    bias: Floats
    feeds: list[tuple[int, Matrix]] = field(default_factory=list)
    """The source stage's id, and weights shaped (these units, its units)."""
    sums: list[FastSum] = field(default_factory=list)
    columns: Ints = field(default_factory=lambda: np.empty(0, int))
    """Where in the result the units at `rows` go."""
    rows: Ints = field(default_factory=lambda: np.empty(0, int))


def plan(groups: Sequence[Group], neurons: Ints, plane: Plane | None) -> list[Stage]:
    """The stages in order of evaluation. Without a plane, every unit goes the plain way."""
    by_id = {group.id: group for group in groups}
    needed = {group.id: np.zeros(group.size, bool) for group in groups}
    missing = np.ones(len(neurons), bool)
    # Rounding must not move a threshold unit off z = 0, so what feeds one is added up the plain way.
    exact = {group.id for group in groups if group.activation.name == "step"}
    stages: dict[int, Stage] = {}
    for group in reversed(groups):
        if not group.size:
            continue
        places = group.neurons.searchsorted(neurons)
        columns = np.flatnonzero(group.neurons.take(places, mode="clip") == neurons)
        missing[columns], needed[group.id][places[columns]] = False, True
        if not needed[group.id].any():
            continue
        units = np.flatnonzero(needed[group.id])
        stage = stages[group.id] = Stage(group.id, units, group.activation, group.bias[units])
        stage.columns, stage.rows = columns, units.searchsorted(places[columns])
        for link in group.links:
            weights = link.weights if len(units) == group.size else link.weights[:, units]
            sources = used(weights)
            if group.id in exact:
                exact.add(link.source)
            elif plane:
                sources &= ~_take_over(stage, by_id, by_id[link.source], weights, sources, plane)
            if sources.any():
                needed[link.source] |= sources
                stage.feeds.append((link.source, (weights, sources)))
    if missing.any():
        raise InputError(f"The network has no neuron with id {neurons[missing][0]}.")
    for stage in stages.values():
        stage.feeds = [(source, _rows(*feed, stages[source].units)) for source, feed in stage.feeds]
    return list(reversed(stages.values()))


def _rows(weights: Matrix, plain: Bools, units: Ints) -> Matrix:
    """The transposed weights from these units, with zeros for those that do not go the plain way."""
    if len(units) < len(plain):
        weights, plain = weights[units], plain[units]
    if sparse.issparse(weights) and weights.shape[0] * weights.shape[1] <= 8 * weights.nnz + 1000:
        weights = weights.toarray()
    return weights.T if plain.all() else weights.T * plain


def _take_over(
    stage: Stage, groups: dict[int, Group], source: Group, weights: Matrix, wanted: Bools, plane: Plane
) -> Bools:
    """Give the stage what can be had of one link without a pass over every unit and point; say which."""
    taken = np.zeros(source.size, bool)
    if source is plane.inputs:
        stage.bias = stage.bias + plane.origin @ weights
        taken[plane.varying] = True
        return ~taken
    sums, shape = len(stage.units), SHAPES.get(source.activation.name)
    if not shape or sums > MOST_SUMS or np.count_nonzero(wanted) < FEWEST_UNITS + 2 * sums:
        return taken
    weights = (weights.toarray() if sparse.issparse(weights) else weights).T
    heights = shape.scale * weights
    if any(link.source == plane.inputs.id for link in source.links):
        steps = read_steps(source, plane)
        taken = wanted & (steps.axis != IRREGULAR)
        for axis in 0, 1, CONSTANT:
            units = np.flatnonzero(wanted & (steps.axis == axis))
            if axis == CONSTANT:
                stage.bias = stage.bias + heights[:, units] @ shape.unit(steps.b[units])
            elif len(units):
                stage.sums.append(StepSum(axis, shape.unit, steps.w[units], steps.b[units], heights[:, units]))
    if any(link.source != plane.inputs.id for link in source.links):
        found, regular = read_crossings(groups, source, plane, heights, wanted & ~taken)
        stage.sums += found
        taken |= regular
    if shape.low:
        stage.bias = stage.bias + shape.low * (weights @ taken)
    return taken
