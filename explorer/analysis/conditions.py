"""Conditions on the 2ⁿ-unit network's output weights: wᵢ ≥ θ for a true row, wᵢ < θ for a false one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Floats, Ints, distinct
from explorer.network.groups import Group, dense
from explorer.network.network import Network
from explorer.targets.truth import TruthTable


class Condition(NamedTuple):
    row: int
    neuron: int
    weight: float
    wanted: bool
    holds: bool


@dataclass(frozen=True, eq=False)
class Conditions:
    """Each array has an entry for every row of the table."""

    neurons: Ints
    """The id of the hidden unit that fires on that row alone."""
    weights: Floats
    wanted: Bools
    """True where the weight must reach the threshold, false where it must stay below."""
    threshold: float
    output: int
    """The output neuron's id."""

    @property
    def holds(self) -> Bools:
        return (self.weights >= self.threshold) == self.wanted

    def __len__(self) -> int:
        return len(self.neurons)

    def __getitem__(self, row: int) -> Condition:
        weight, wanted = float(self.weights[row]), bool(self.wanted[row])
        return Condition(row, int(self.neurons[row]), weight, wanted, (weight >= self.threshold) == wanted)

    def __iter__(self) -> Iterator[Condition]:
        return map(self.__getitem__, range(len(self)))


def conditions(network: Network, table: TruthTable) -> Conditions | None:
    """None unless each row fires one hidden step unit of its own, and these alone feed a step output."""
    if (network.inputs, network.hidden_units, network.outputs) != (table.inputs, len(table.column), 1):
        return None
    inputs, *groups = (group for group in network.groups if group.size)
    hidden = [group for group in groups if group.role == "hidden"]
    (output,) = (group for group in groups if group.role == "output")
    for group in groups:
        sources = {each.id for each in (hidden if group is output else [inputs])}
        if group.activation.name != "step" or any(link.source not in sources for link in group.links):
            return None
    weights = np.hstack([_weights(inputs, group) for group in hidden])
    # A unit's sum is greatest on the row that matches its signs, and next where its lightest input differs.
    low = -1 if table.signed else 0
    best = np.maximum(weights, low * weights).sum(axis=0) + np.concatenate([group.bias for group in hidden])
    second = best - (1 - low) * abs(weights).min(axis=0)
    rows = 2 ** np.arange(table.inputs)[::-1] @ (weights > 0)
    if not ((best >= 0) & (second < 0)).all() or len(distinct(rows)) != len(rows):
        return None
    order = rows.argsort()
    return Conditions(
        np.concatenate([group.neurons for group in hidden])[order],
        np.concatenate([_weights(group, output)[:, 0] for group in hidden])[order],
        table.values[:, 0] == 1,
        0.0 - float(output.bias[0]),
        int(output.neurons[0]),
    )


def looked_up(network: Network, table: TruthTable) -> Floats | None:
    """`network(table.points)` with no pass over all units for each row; None where that might differ."""
    found = conditions(network, table)
    hidden = (group for group in network.groups if group.role == "hidden")
    numbers = (each for group in hidden for each in (group.bias, *(link.values for link in group.links)))
    # Small multiples of a power of two add up with no rounding, in whatever order.
    if found is None or not all(((abs(each) < 2**20) & (each % 2**-20 == 0)).all() for each in numbers):
        return None
    return (found.weights >= found.threshold)[:, None].astype(float)


def _weights(source: Group, fed: Group) -> Floats:
    for link in fed.links:
        if link.source == source.id:
            return dense(link.weights)
    return np.zeros((source.size, fed.size))
