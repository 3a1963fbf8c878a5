"""Polygons by threshold units: a convex part is an AND of half-planes, and the target an OR of the parts."""

from typing import Annotated, ClassVar

import numpy as np
from scipy import sparse

from explorer.arrays import Domain, Floats, Function
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.groups import Matrix, dense
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.polygons import MOST_CORNERS, PolygonSet
from explorer.targets.target import Target

ALL_EDGES = 3 * MOST_CORNERS
"""No fewer than any target has, with the cuts between its convex parts."""
EXAMPLE = PolygonSet(
    (
        ((-0.85, -0.7), (0.05, -0.8), (-0.3, -0.1), (0.1, 0.6), (-0.7, 0.75)),
        ((0.25, -0.45), (0.85, -0.2), (0.5, 0.45)),
    )
)


class EdgeByEdge(Construction, frozen=True, tag="polygons"):
    """The exact network of a target of polygons, or as much of it as its first edges make."""

    title: ClassVar[str] = "Polygons, edge by edge"
    summary: ClassVar[str] = "compute polygons exactly, with a threshold unit for each edge"
    own_target: ClassVar[Target | None] = EXAMPLE
    own_domain: ClassVar[Domain] = ((-1.0, 1.0),) * 2

    edges: Annotated[
        int, Parameter("Edges", "How many of the edges have their threshold unit so far", 0, ALL_EDGES)
    ] = ALL_EDGES

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, PolygonSet) and inputs == 2

    def most_for(self, name: str, target: Target | None) -> int | None:
        return max(len(target.half_planes.biases), 1) if isinstance(target, PolygonSet) else None

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        if not (isinstance(target, PolygonSet) and len(domain) == 2):
            raise InputError("This construction needs polygons over two inputs as its target.")
        return Network.from_layers(_layers(target, self.edges))


def is_exact(network: Network, target: PolygonSet) -> bool:
    """Whether the network has the very units of the construction, and so is the target everywhere."""
    layers, groups = _layers(target, ALL_EDGES), network.groups
    return len(groups) == len(layers) + 1 and all(
        [link.source for link in group.links] == [before.id]
        and (group.activation.name, group.role == "output") == (activation, group is groups[-1])
        and np.array_equal(group.bias, biases)
        and np.array_equal(dense(group.links[0].weights), dense(weights))
        for before, group, (weights, biases, activation) in zip(groups, groups[1:], layers, strict=False)
    )


def _layers(target: PolygonSet, edges: int) -> list[tuple[Matrix, Floats, str]]:
    """A part that has only some of its edges yet is the AND of those, and one that has none is left out."""
    planes = target.half_planes
    if not (count := min(edges, len(planes.biases))):
        return [(np.zeros((2, 1)), np.array([-0.5]), "step")]
    starts = np.append(planes.starts[planes.starts < count], count)
    feeds = sparse.csc_array((np.ones(count), np.arange(count), starts), (count, len(starts) - 1))
    layers: list[tuple[Matrix, Floats, str]] = [
        (planes.weights[:, :count], planes.biases[:count], "step"),
        (feeds, 0.5 - np.diff(starts), "step"),
    ]
    union = np.ones((len(starts) - 1, 1)), np.array([-0.5]), "step"
    return [*layers, union] if len(planes.starts) > 1 else layers
