"""Lays a compiled formula out as its blocks."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from explorer.constructions.recipe import Subcircuit
from explorer.document.model import Part
from explorer.network.graph import graph
from explorer.network.network import Network

ACROSS, DOWN = 130.0, 104.0
"""The distances between the blocks' columns, and between their rows."""


def block_parts(network: Network, subcircuits: dict[range, Subcircuit]) -> tuple[Part, ...]:
    """Puts each block in the column after the last that feeds it, and level with those that do."""
    inputs, outputs = (network.with_role(role).tolist() for role in ("input", "output"))
    owners = [*(range(k, k + 1) for k in inputs), *subcircuits, *(range(k, k + 1) for k in outputs)]
    links, starts = graph(network).links, [own.start for own in owners]
    pairs = np.searchsorted(starts, [links["source"], links["target"]], "right").T - 1
    feeders = defaultdict(list)
    for source, target in np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0).tolist():
        feeders[target].append(source)
    depths: list[int] = []
    for k in range(len(owners) - len(outputs)):
        depths.append(max((depths[source] + 1 for source in feeders[k]), default=int(k >= len(inputs))))
    depths += [max(depths) + 1] * len(outputs)
    heights: dict[int, float] = {}
    for depth in sorted(set(depths)):
        wanted = {
            k: fmean(heights[source] for source in feeders[k]) if feeders[k] else 0.0
            for k in np.flatnonzero(np.equal(depths, depth)).tolist()
        }
        order = sorted(wanted, key=wanted.__getitem__)
        # Those that would overlap move apart, about their common middle.
        rows = DOWN * np.arange(len(order))
        spread = np.maximum.accumulate([wanted[k] for k in order] - rows) + rows
        heights |= zip(order, (spread - spread.mean() + fmean(wanted.values())).tolist(), strict=True)
    return tuple(
        Part(((own.start, own.stop),), (ACROSS * depths[k], heights[k]), subcircuit=subcircuits.get(own))
        for k, own in enumerate(owners)
    )
