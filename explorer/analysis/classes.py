"""The exact parts of a plane that a piecewise-linear classifier gives to each class.

Within a linear region every class's score is affine, so the classes meet along straight lines.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from math import atanh

import numpy as np

from explorer.analysis import affine
from explorer.analysis.cutting import cut, values
from explorer.analysis.regions import iter_regions
from explorer.arrays import Domain, Floats, Ints
from explorer.errors import InputError
from explorer.network.activations import IDENTITY
from explorer.network.network import Network

MOST_REGIONS, MOST_UNITS, MOST_CLASSES = 20_000, 2_000, 100
LEVELS = {"identity": 0.5, "relu": 0.5, "leaky_relu": 0.5, "sigmoid": 0.0, "step": 0.0, "tanh": atanh(0.5)}
"""The sum at which a single output passes ½, by its activation."""
RISING = ("identity", "sigmoid", "tanh", "softmax", "log_softmax")
"""Of several outputs that share one of these activations, the one with the largest sum is the largest."""


@dataclass(frozen=True, eq=False)
class ExactClasses:
    outlines: list[list[Floats]]
    """For each class, closed loops of shape (corners, 2): anticlockwise, but clockwise around a hole."""
    boundary: Floats
    """The segments between two classes: shape (segments, 2 ends, 2 inputs)."""


def iter_classes(network: Network, window: Domain) -> Generator[None, None, ExactClasses]:
    """Cuts a window of two inputs by class. A network that is curved, or too large, is an InputError."""
    if network.hidden_units > MOST_UNITS or network.outputs > MOST_CLASSES:
        raise InputError("The network is too large for its classes to be found exactly.")
    scores, level = _scores(network)
    found = yield from iter_regions(scores, window, MOST_REGIONS)
    maps = np.concatenate([found.slopes.transpose(1, 0, 2), found.offsets[None]])
    if network.outputs == 1:  # The first class has the level as its score.
        maps = np.concatenate([np.broadcast_to([[[0]], [[0]], [[level]]], maps.shape), maps], axis=2)
    noise = affine.ROUNDING * np.tensordot(affine.reach(window), abs(maps), 1).max(axis=1)

    # Each class in turn takes from the best so far the side on which it scores higher.
    cells, region, best = found.cells, np.arange(len(found)), np.zeros(len(found), int)
    for rival in range(1, maps.shape[2]):
        lead = (maps[:, region, rival] - maps[:, region, best])[..., None]
        cells, parents = yield from cut(cells, lead, noise[region, None], 1, lambda _: None)
        region, margin = region[parents], values(lead[:, parents], cells.centres)[:, 0]
        best = np.where(_wins(network, margin, noise[region]), rival, best[parents])

    # The scores are continuous, so the class can change only across an edge on which two of them tie.
    owners, following = np.arange(len(cells)).repeat(cells.sizes), cells.following
    heights = values(maps[:, region[owners]], cells.corners)
    ties = np.take_along_axis(heights, best[owners, None], 1) - heights <= 100 * noise[region[owners], None]
    edges = np.flatnonzero(((ties & ties[following]).sum(axis=1) > 1) | (cells.layers == 0))
    segments = np.stack([cells.corners.T[edges], cells.corners.T[following[edges]]], axis=1)
    beyond = scores(_points_beyond(segments, window))
    # A zoomed window has a shorter step beyond an edge, and so a smaller lead must count.
    doubt = noise[region[owners[edges]]] * min(1, (np.ptp(window, axis=1) / affine.reach(window)[:2]).min())
    if network.outputs == 1:
        others = _wins(network, beyond[:, 0] - level, doubt)
    else:
        others = (beyond >= (beyond.max(axis=1) - doubt)[:, None]).argmax(axis=1)
    own, others = best[owners[edges]], np.where(cells.layers[edges] == 0, -1, others)
    outlines = []
    for k in range(maps.shape[2]):
        outlines.append(_loops(segments[(own == k) & (others != k)], window))
        yield None
    # Two cells share each segment of the boundary, and the one of the lower class gives it.
    return ExactClasses(outlines, segments[others > own])


def _loops(segments: Floats, window: Domain) -> list[Floats]:
    """Joins each segment to the one that starts nearest to its end. Rounding keeps them from being equal."""
    starts, ends = ((segments - np.mean(window, axis=1)) / np.ptp(window, axis=1) @ [1, 1j]).T
    following, free = [], starts.copy()
    for end in ends.tolist():
        following.append(nearest := int(abs(free - end).argmin()))
        free[nearest] = np.inf
    loops, left = [], set(range(len(segments)))
    while left:
        loop = [left.pop()]
        while (after := following[loop[-1]]) in left:
            loop.append(after)
            left.remove(after)
        loops.append(segments[loop, 0])
    return loops


def _scores(network: Network) -> tuple[Network, float]:
    """The network without an output activation that keeps the classes' order; and a single output's level."""
    kinds = {group.activation.name for group in network.groups if group.role == "output"}
    fed = {link.source for group in network.groups for link in group.links}
    feeds_on = any(group.role == "output" and group.id in fed for group in network.groups)
    if (
        len(kinds) > 1
        or feeds_on
        or (kind := kinds.pop()) not in (LEVELS if network.outputs == 1 else RISING)
    ):
        if network.logits is not network:
            raise InputError("Only some of the outputs are squashed, so their sums do not give the class.")
        return network, 0.5
    groups = (replace(g, activation=IDENTITY) if g.role == "output" else g for g in network.groups)
    return Network(groups), LEVELS.get(kind, 0)


def _wins(network: Network, margin: Floats, noise: Floats) -> Ints:
    """1 where a later class leads, and else 0. A tie goes to the earlier, but a step fires at 0."""
    fires = any(group.role == "output" and group.activation.name == "step" for group in network.groups)
    return (margin >= -noise if fires else margin > noise).astype(int)


def _points_beyond(segments: Floats, window: Domain) -> Floats:
    """A point just to the right of each segment's middle, which is outside an anticlockwise cell."""
    span = np.ptp(window, axis=1)
    dx, dy = ((segments[:, 1] - segments[:, 0]) / span).T
    outward = np.column_stack([dy, -dx]) / np.hypot(dx, dy).clip(1e-300)[:, None]
    step = np.clip(1e-12 * affine.reach(window)[:2], 1e-9 * span, 1e-4 * span)  # Well clear of rounding.
    beyond: Floats = segments.mean(axis=1) + step * outward
    return beyond
