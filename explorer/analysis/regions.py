"""The exact linear regions of a piecewise-linear network: one for each activation pattern."""

import math
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, final, overload

import numpy as np
from numpy.typing import ArrayLike

from explorer.analysis import affine
from explorer.analysis.cutting import ConvexCells, values
from explorer.analysis.subdivision import Subdivision
from explorer.analysis.subdivision import TooManyRegions as TooManyRegions
from explorer.arrays import Domain, Floats, Ints
from explorer.constructions.zigzags import layer_regions
from explorer.errors import InputError
from explorer.learning import blas
from explorer.network import checks
from explorer.network.network import Network
from explorer.targets.domain import check_inputs
from explorer.work import finish

MOST_REGIONS = 2_100_000


class Region(NamedTuple):
    """Within it, the network is `point @ slopes + offsets`, before any final softmax or sigmoid."""

    vertices: Floats
    slopes: Floats
    offsets: Floats


@final
@dataclass(frozen=True, eq=False, repr=False)
class Regions(Sequence[Region]):
    """Intervals from left to right, or convex polygons with their vertices anticlockwise."""

    network: Network
    domain: Domain
    cells: ConvexCells
    slopes: Floats
    """Shape (regions, inputs, outputs)."""
    offsets: Floats
    """Shape (regions, outputs)."""

    @property
    def of_logits(self) -> bool:
        """Whether slopes, offsets and heights are those before a final softmax or sigmoid."""
        return self.network.logits is not self.network

    @property
    def vertices(self) -> Floats:
        """Shape (all vertices, inputs). Region i has those from `starts[i]` to `starts[i + 1]`."""
        return self.cells.corners.T

    @property
    def starts(self) -> Ints:
        return self.cells.starts

    @property
    def layers(self) -> Ints:
        """The layer of ReLUs, from 1, that made each end, or the edge from each vertex. The rim has 0."""
        return self.cells.layers

    @cached_property
    def following(self) -> Ints:
        """The vertex at the other end of each one's edge."""
        return self.cells.following

    @cached_property
    def centres(self) -> Floats:
        """A point inside each region: shape (regions, inputs)."""
        return self.cells.centres.T

    @cached_property
    def heights(self) -> Floats:
        """The outputs at the vertices: shape (all vertices, outputs)."""
        slopes, offsets = (part.repeat(self.cells.sizes, axis=0) for part in (self.slopes, self.offsets))
        heights: Floats = np.einsum("vk,vko->vo", self.vertices, slopes) + offsets
        return heights

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<{len(self):,} linear regions>"

    @overload
    def __getitem__(self, index: int) -> Region: ...
    @overload
    def __getitem__(self, index: slice) -> list[Region]: ...
    def __getitem__(self, index: int | slice) -> Region | list[Region]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        i = range(len(self))[index]
        return Region(self.vertices[self.starts[i] : self.starts[i + 1]], self.slopes[i], self.offsets[i])

    def active(self, index: int) -> Ints:
        """The ids of the ReLUs whose sums are positive in this region."""
        centre, reach = self[index].vertices.mean(axis=0)[:, None], affine.reach(self.domain)
        known, found = affine.of_inputs(self.network, reach), [np.empty(0, int)]
        for group in self.network.groups[1:]:
            known[group.id], _ = affine.summed(group, known, 1, reach)
            if affine.bends(group):
                on = values(known[group.id][:-1], centre) > 0
                affine.activate(group, known[group.id], on)
                found.append(group.neurons[on[0]])
        return np.sort(np.concatenate(found))

    def at(self, point: ArrayLike) -> int:
        """The index of the region that holds the point, or outside the domain, its nearest point."""
        where = checks.points([np.ravel(point)], len(self.domain))[0].clip(*np.transpose(self.domain))
        if len(where) == 1:
            return int(self.vertices[2::2, 0].searchsorted(where[0], "right"))
        x, y = self.cells.corners - where[:, None]
        turns = x * y[self.following] - y * x[self.following]
        return int(np.minimum.reduceat(turns, self.starts[:-1]).argmax())

    @cached_property
    def pieces(self) -> int:
        """How many are left once neighbours with the same affine map are merged."""
        from scipy.sparse import coo_array, csgraph

        a, b = self._neighbours()
        # The network is continuous, so neighbours with the same slopes have the same offsets.
        rises = self.slopes * np.ptp(self.domain, axis=1)[:, None]
        size = np.abs(rises).sum(axis=1)
        allowed = 1e-10 * size[a] + 1e-14 * size.max(axis=0)
        same = (np.abs(rises[a] - rises[b]).sum(axis=1) <= allowed).all(axis=1)
        graph = coo_array((np.ones(same.sum()), (a[same], b[same])), shape=(len(self), len(self)))
        return int(csgraph.connected_components(graph, directed=False)[0])

    def _neighbours(self) -> tuple[Ints, Ints]:
        if len(self.domain) == 1:
            return np.arange(len(self) - 1), np.arange(1, len(self))
        # A unit that changes sign along an edge cuts both sides of it, so neighbours share whole edges.
        # Sorting the midpoints along an odd direction puts the two copies side by side.
        inner, corners = np.flatnonzero(self.layers), self.cells.corners
        middles = (corners[:, inner] + corners[:, self.following[inner]]) / affine.reach(self.domain)[
            :2, None
        ]
        order = np.argsort(middles[0] + 0.7548776662466927 * middles[1])
        middles, owners = middles[:, order], np.arange(len(self)).repeat(self.cells.sizes)[inner[order]]
        close = {gap: (np.abs(middles[:, gap:] - middles[:, :-gap]) < 1e-11).all(axis=0) for gap in (1, 2, 3)}
        a, b = np.hstack([[owners[:-gap][twins], owners[gap:][twins]] for gap, twins in close.items()])
        return a, b


def piecewise_linear(network: Network) -> str:
    """Why the network's linear regions cannot be found. Empty if they can.

    After ReLUs, a final softmax or sigmoid is left out: the regions are those of the logits.
    """
    for group in (network.logits if any(map(affine.bends, network.groups)) else network).groups[1:]:
        name, spec = group.activation.name, group.activation.spec
        if group.role == "lift":
            return "Products of the inputs, such as x² or xy, are curved, so there are no linear regions."
        if group.size and not spec.straight:
            cause = spec.not_straight
            return (
                f"Linear regions need ReLU, leaky ReLU or linear units. This network's {name} units {cause}."
            )
    if network.inputs not in (1, 2):
        return f"Linear regions are found for one or two inputs, and this network has {network.inputs}."
    return ""


def bound(network: Network) -> int:
    """The most regions that any weights could give: the product over the layers of Σⱼ₌₀..d C(D, j).

    Within a region of the layers before it, a layer's D units are D hyperplanes in the d inputs.
    """
    depths, widths = affine.depths(network), Counter[int]()
    for group in filter(affine.bends, network.groups):
        widths[depths[group.id]] += group.size
    return math.prod(layer_regions(network.inputs, width) for width in widths.values())


def regions(network: Network, domain: Domain, most: int = MOST_REGIONS) -> Regions:
    with blas.one_thread():
        return finish(iter_regions(network, domain, most))


def iter_regions(
    network: Network, domain: Domain, most: int = MOST_REGIONS
) -> Generator[None, None, Regions]:
    """Finds them in short slices. Raises TooManyRegions as soon as more than `most` are certain."""
    if reason := piecewise_linear(network):
        raise InputError(reason)
    check_inputs(domain, network.inputs)
    cells, maps = yield from Subdivision(network.logits, domain, most).run()
    return Regions(network, domain, cells, maps[:-1].transpose(1, 0, 2), maps[-1])
