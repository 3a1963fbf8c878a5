"""Where a network's neurons and links go in its diagram."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explorer.arrays import Floats, Ints
from explorer.network.groups import Group
from explorer.network.network import Network

NODE = 36
"""A neuron's side."""
ROW = 46
COLUMN = 112
GAP = 34
"""The room for an ellipsis."""
MOST_SHOWN = 10
"""A larger group is collapsed."""


@dataclass(frozen=True, eq=False)
class Layout:
    neurons: Ints
    """The ids of those shown."""
    groups: tuple[Group, ...]
    """Of each."""
    centres: Floats
    ends: Ints
    """Shape (links, 2): where in `neurons` each shown link starts and ends."""
    weights: Floats
    gaps: tuple[tuple[float, float, int], ...]
    """The x, y and number of each run of neurons left out."""
    columns: tuple[tuple[float, float, tuple[Group, ...]], ...]
    """The x, the top and the groups of each column."""


def lay_out(network: Network, lit: Collection[int] = ()) -> Layout:
    shown = _shown(network, lit)
    neurons: list[int] = []
    owners: list[Group] = []
    centres: list[tuple[float, float]] = []
    gaps: list[tuple[float, float, int]] = []
    columns, first = [], {}
    for depth, groups in enumerate(_columns(network)):
        skips = {g.id: np.diff(shown[g.id], append=g.size) - 1 for g in groups}
        x = depth * COLUMN
        y = -sum(ROW * len(skip) + GAP * np.count_nonzero(skip) for skip in skips.values()) / 2
        columns.append((float(x), float(y), tuple(groups)))
        for group in groups:
            first[group.id] = len(neurons)
            for index, skip in zip(shown[group.id], skips[group.id], strict=True):
                neurons.append(group.neurons[index])
                owners.append(group)
                centres.append((x, y + ROW / 2))
                y += ROW
                if skip:
                    gaps.append((x, y + GAP / 2, int(skip)))
                    y += GAP

    ends = [np.empty((0, 2), int)]
    weights: list[Floats] = [np.empty(0)]
    for group in network.groups:
        for link in group.links:
            rows, units, values = _entries(link.weights, shown[link.source], shown[group.id])
            ends.append(np.column_stack([first[link.source] + rows, first[group.id] + units]))
            weights.append(values)
    return Layout(
        np.array(neurons, int),
        tuple(owners),
        np.array(centres, float).reshape(-1, 2),
        np.concatenate(ends),
        np.concatenate(weights),
        tuple(gaps),
        tuple(columns),
    )


def _columns(network: Network) -> list[list[Group]]:
    """Each group one column after the last that feeds it, and the outputs at the end."""
    depths: dict[int, int] = {}
    for group in network.groups:
        depths[group.id] = max(
            (depths[link.source] + 1 for link in group.links), default=group.role != "input"
        )
    last = 1 + max(depths[group.id] for group in network.groups if group.role != "output")
    columns: dict[int, list[Group]] = {}
    for group in network.groups:
        depth = max(last, depths[group.id]) if group.role == "output" else depths[group.id]
        columns.setdefault(depth, []).append(group)
    return [columns[depth] for depth in sorted(columns)]


def _shown(network: Network, lit: Collection[int]) -> dict[int, Ints]:
    """Which of each group's neurons to show: the ends, the lit ones, and the few that feed those shown."""
    shown: dict[int, Ints] = {}
    feeding: dict[int, list[int]] = {group.id: [] for group in network.groups}
    for group in reversed(network.groups):
        if group.size <= MOST_SHOWN:
            chosen = list(range(group.size))
        else:
            places = np.searchsorted(group.neurons, list(lit)).clip(max=group.size - 1)
            chosen = places[group.neurons[places] == list(lit)].tolist()[:MOST_SHOWN]
            # The middle ones, since the outermost steps of towers stand outside the domain.
            middle = [] if chosen or feeding[group.id] else range(group.size // 2 - 2, group.size // 2 + 2)
            chosen += [0, *middle, group.size - 1]
            if len(chosen) <= 2:
                chosen += list(dict.fromkeys(feeding[group.id]))[: MOST_SHOWN - 2]
        shown[group.id] = np.unique(np.array(chosen, int))
        for link in group.links:
            if not isinstance(w := link.weights, np.ndarray):
                for unit in shown[group.id]:
                    feeding[link.source] += w.indices[w.indptr[unit] : w.indptr[unit + 1]][
                        :MOST_SHOWN
                    ].tolist()
    return shown


def _entries(weights: sparse.csc_array | Floats, rows: Ints, units: Ints) -> tuple[Ints, Ints, Floats]:
    """The links that exist between the chosen rows and units, as places in those two lists."""
    if isinstance(weights, np.ndarray):
        i, j = np.indices((len(rows), len(units))).reshape(2, -1)
        return i, j, weights[rows[i], units[j]]
    part = weights[:, units].tocoo()
    places = np.searchsorted(rows, part.row).clip(max=len(rows) - 1)
    kept = rows[places] == part.row
    return places[kept], part.col[kept], part.data[kept]
