"""Takes the domain through a piecewise-linear network, cutting it at each group of ReLUs."""

from collections.abc import Generator
from typing import TypeAlias

import numpy as np

from explorer.analysis import affine
from explorer.analysis.affine import Known
from explorer.analysis.cutting import ConvexCells, cut, values
from explorer.arrays import Domain, Floats, Ints
from explorer.errors import InputError
from explorer.network.groups import Group
from explorer.network.network import Network
from explorer.threads import slices

BATCH = 1 << 17
"""Cells times units."""
MOST_WORK = 200_000_000_000
"""Cells times weights, summed over the layers."""
WIDE, NARROW = 128, 16
"""A group is a funnel if it has more units than the first, and feeds no more than the second."""

NestedSteps: TypeAlias = Generator["NestedSteps | None", None, "NestedSteps | None"]
"""Yields None to pause, or the steps to take before it goes on. Returns those that take its place."""


class TooManyRegions(InputError):
    """There are too many regions. They cannot all be found, and some of them would pass for all."""


class Subdivision:
    """Depth first, so that only one batch of cells per group holds its units' maps."""

    def __init__(self, network: Network, domain: Domain, most: int) -> None:
        self.network, self.domain, self.most = network, domain, most
        self.groups, self.depths, self.reach = network.groups, affine.depths(network), affine.reach(domain)
        self.outputs = [group for group in self.groups if group.role == "output"]
        self.columns = np.argsort(np.concatenate([np.empty(0, int), *(g.neurons for g in self.outputs)]))
        self.last_use: dict[affine.SourceKey, int] = {}
        self.fed: dict[int, list[Group]] = {group.id: [] for group in self.groups}
        for at, group in enumerate(self.groups):
            for link in group.links:
                self.last_use[link.source] = self.last_use[link.source, group.id] = at
                self.fed[link.source].append(group)
        self.last_use |= {group.id: len(self.groups) for group in self.outputs}
        self.count, self.work = 1, 0
        self.cells: list[ConvexCells] = []
        self.maps: list[Floats] = []

    def run(self) -> Generator[None, None, tuple[ConvexCells, Floats]]:
        """The regions, and the outputs' maps in them."""
        stack = [self._step(1, ConvexCells.whole(self.domain), affine.of_inputs(self.network, self.reach))]
        while stack:
            try:
                with np.errstate(over="ignore", invalid="ignore"):
                    steps = next(stack[-1])
            except StopIteration as end:
                stack.pop()
                steps = end.value
            if steps:
                stack.append(steps)
            yield
        return ConvexCells.joined(self.cells), np.concatenate(self.maps, axis=1)

    def _step(self, at: int, cells: ConvexCells, known: Known) -> NestedSteps:
        if at == len(self.groups):
            outputs = [np.empty((len(self.reach) + 1, len(cells), 0)), *(known[g.id] for g in self.outputs)]
            self.cells.append(cells)
            self.maps.append(np.concatenate(outputs, axis=2)[:-1].take(self.columns, axis=2))
            return None
        group = self.groups[at]
        sums, noise = affine.summed(group, known, len(cells), self.reach)
        if not noise.max(initial=0) < np.inf:
            raise InputError("The network's values overflow on this domain, so its regions cannot be found.")
        known = {key: maps for key, maps in known.items() if self.last_use.get(key, 0) > at}
        bends, fed = affine.bends(group), self.fed[group.id]
        outlets = sum(g.size for g in fed)
        funnel = group.size > WIDE and outlets <= NARROW
        # On a plane, shares also beat maps while their terms are few. On a line they are less exact.
        few = len(self.domain) == 2 and group.size * outlets <= BATCH // 8
        shared = bends and len(cells) == 1 and group.role == "hidden" and (funnel or few)
        parents: Ints = np.arange(len(cells))
        if bends:
            cells, parents = yield from cut(cells, sums[:-1], noise, self.depths[group.id], self._add)
        width = sum(g.size for g in self.groups[at + 1 : at + 2]) + sum(m.shape[2] for m in known.values())
        width += outlets + (len(self.domain) - 1) * group.size // 4 if shared else group.size
        if not (shared and funnel):
            self._spend(len(cells) * sum(k.values.size for g in fed for k in g.links if k.source == group.id))

        def onwards(batch: ConvexCells, origins: Ints) -> NestedSteps:
            maps = {key: held.take(origins, axis=1) for key, held in known.items()}
            if shared:
                maps |= affine.shares(group, fed, sums[:, 0], batch.inner)
            else:
                maps[group.id] = own = sums.take(origins, axis=1)
                if bends:
                    z = values(own[:-1], batch.inner)
                    sample = slice(None, None, len(z) // 64 | 1)
                    _check_resolution(z[sample], noise.take(origins[sample], axis=0))
                    affine.activate(group, own, z > 0)
            return self._step(at + 1, batch, maps)

        batches = slices(len(cells), BATCH // (width + int(cells.sizes.max())))
        if len(batches) == 1:  # This step ends first, so that a deep network reuses its memory.
            return onwards(cells, parents)
        for rows in batches:
            yield onwards(cells.take(np.arange(rows.start, rows.stop)), parents[rows])
        return None

    def _add(self, cells: int) -> None:
        self.count += cells
        if self.count > self.most:
            raise TooManyRegions(
                f"There are more than {self.most:,} linear regions: too many to find exactly."
            )

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_WORK:
            raise TooManyRegions(
                f"There are at least {self.count:,} linear regions: too many for layers this wide."
            )


def _check_resolution(z: Floats, noise: Floats) -> None:
    """A few slivers arise by chance. Where most cells are slivers, finer ones are being lost."""
    blurred = np.abs(z) < 2 * noise
    if np.count_nonzero(blurred) > len(z) // 2 > 8 and (blurred & (z != 0)).any(axis=1).mean() > 0.5:
        raise TooManyRegions("The linear regions are too many and too fine for floating point to tell apart.")
