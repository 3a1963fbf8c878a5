"""The one network type."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats, Ints, counting
from explorer.errors import InputError
from explorer.network import checks
from explorer.network.activations import IDENTITY, Activation
from explorer.network.evaluation import at_points, on_grid, point_cost
from explorer.network.groups import LIFTS_ARE_FIXED, Group, Role

MANY_IDS = 10_000
"""More than this in a row are worth sharing, rather than copying."""


@final
class Network:
    """An immutable, ordered tuple of groups.

    The first group is the inputs, and any later one may be fed by any before it. The outputs are the
    neurons of the groups whose role is "output", in the order of their ids.

    `frozen` lists the parameters that training leaves alone, by their ascending keys (see `graph.key`).
    """

    def __init__(self, groups: Iterable[Group], frozen: ArrayLike = ()) -> None:
        self.groups = tuple(groups)
        self.frozen: Ints = np.asarray(frozen, np.int64)
        self.frozen.flags.writeable = False
        sizes: dict[int, int] = {}
        joint = {group.id: group.activation.name for group in self.groups if group.activation.joint}
        if len(set(joint.values())) < len(joint):
            raise InputError("A network's softmax outputs must form one group.")
        for group in self.groups:
            for link in group.links:
                if link.source in joint:
                    raise InputError("A softmax output feeds nothing.")
                if link.weights.shape != (sizes.get(link.source), group.size):
                    raise InputError(f"The weights into layer {len(sizes)} do not fit the layer before it.")
                if group.role == "lift" and link.source != self.groups[0].id:
                    raise InputError(LIFTS_ARE_FIXED)
            sizes[group.id] = group.size

    @classmethod
    def from_layers(cls, layers: Iterable[tuple[Any, ArrayLike, str | Activation]]) -> "Network":
        """A chain of (W, b, activation) layers. W has shape (inputs, units), dense or SciPy sparse."""
        return cls(checks.chain(layers))

    @cached_property
    def neurons(self) -> Ints:
        """All ids, ascending."""
        count = sum(group.size for group in self.groups)
        if all(group.neurons[-1] < count for group in self.groups if group.size):
            return counting(count)
        return np.sort(np.concatenate([group.neurons for group in self.groups]), kind="stable")

    @property
    def inputs(self) -> int:
        return self.groups[0].size

    @property
    def outputs(self) -> int:
        return sum(group.size for group in self.groups if group.role == "output")

    @property
    def hidden_units(self) -> int:
        return sum(group.size for group in self.groups if group.role == "hidden")

    @property
    def hidden_layers(self) -> int:
        """The most hidden units on any path from an input to an output."""
        depths = {self.groups[0].id: np.zeros(self.inputs)}
        for group in self.groups[1:]:
            depth = np.full(group.size, -np.inf)
            for link in group.links:
                if isinstance(link.weights, np.ndarray):
                    depth = np.maximum(depth, depths[link.source].max(initial=-np.inf))
                else:
                    links = link.weights.tocoo()
                    np.maximum.at(depth, links.col, depths[link.source][links.row])
            depths[group.id] = depth + (group.role == "hidden")
        return int(max((depths[g.id].max(initial=0) for g in self.groups if g.role == "output"), default=0))

    @property
    def weighted(self) -> tuple[Group, ...]:
        """The groups that have parameters: all but the inputs and their lifts."""
        return tuple(group for group in self.groups[1:] if group.role != "lift")

    @property
    def needed(self) -> list[Group]:
        """The groups after the inputs on which an output depends."""
        wanted, needed = set[int](), []
        for group in reversed(self.groups[1:]):
            if group.size and (group.role == "output" or group.id in wanted):
                wanted |= {link.source for link in group.links if link.values.size}
                needed.append(group)
        return needed[::-1]

    @property
    def parameter_count(self) -> int:
        """The weights and biases that exist."""
        return sum(g.size + sum(link.values.size for link in g.links) for g in self.weighted)

    @cached_property
    def link_count(self) -> int:
        return sum(link.values.size for group in self.groups for link in group.links)

    @property
    def curve_values(self) -> int:
        """How many values its distinct tabulated and spline activations hold."""
        return sum(len(curve.values) for curve in {g.activation.curve for g in self.groups} if curve)

    @property
    def logits(self) -> "Network":
        """The same without its outputs' final softmax or sigmoid. Itself if it has none."""
        fed = {link.source for group in self.groups for link in group.links}
        ends = [g for g in self.groups if g.role == "output" and g.id not in fed]
        squashed = {g.id for g in ends if g.activation.joint or g.activation.name == "sigmoid"}
        groups = (replace(g, activation=IDENTITY) if g.id in squashed else g for g in self.groups)
        return Network(groups, self.frozen) if squashed else self

    @cached_property
    def point_cost(self) -> float:
        """About how many units' worth of work each of many scattered points takes, past two inputs."""
        return point_cost(self.groups, self.with_role("output"))

    def __call__(self, points: ArrayLike) -> Floats:
        """Shape (n, inputs) → (n, outputs), in float64."""
        return at_points(self.groups, self.with_role("output"), checks.points(points, self.inputs))

    def on_grid(self, *axes: ArrayLike) -> Floats:
        """One array of coordinates per input → shape (len(axes[0]), …, outputs)."""
        return on_grid(self.groups, self.with_role("output"), checks.axes(axes, self.inputs))

    def unit_values(self, neurons: ArrayLike, *axes: ArrayLike, activated: bool = True) -> Floats:
        """The neurons with these ids, after or before activation: shape (len(axes[0]), …, len(neurons)).

        Only their ancestors are evaluated.
        """
        return on_grid(self.groups, checks.ids(neurons), checks.axes(axes, self.inputs), activated)

    def units_at(self, neurons: ArrayLike, points: ArrayLike) -> Floats:
        """The neurons with these ids at scattered points: shape (n, inputs) → (n, len(neurons))."""
        return at_points(self.groups, checks.ids(neurons), checks.points(points, self.inputs))

    def with_role(self, role: Role) -> Ints:
        """The ids of those neurons, ascending."""
        ids = [group.neurons for group in self.groups if group.role == role and group.size]
        count = sum(map(len, ids))
        if count > MANY_IDS and max(own[-1] for own in ids) - (first := min(own[0] for own in ids)) < count:
            return self.neurons[self.neurons.searchsorted(first) :][:count]
        return np.sort(np.concatenate([np.empty(0, int), *ids]), kind="stable")
