"""A smooth network on a fine grid, from its values at far fewer Chebyshev points.

Those crowd at the ends, where a network has no more detail than elsewhere. So they are spread out by the map
of Kosloff and Tal-Ezer, x = arcsin(αt)/arcsin(α), and the polynomial is in t.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import asin, cosh, log
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.network.fast.plan import Stage

TRIAL = 40
TOLERANCE = 5e-8
"""For the last coefficients, which stand for those left out, against the output's range."""
MAP_ERROR = 1e-9
"""By how much the coefficients that the map's own singularities cause have fallen at the last. It sets α."""
MARGIN = 1.25
"""On the forecast of how many nodes it takes, as a second try would cost more."""
LEAST_WORK = 500_000
"""Units times points."""


class _Nodes(NamedTuple):
    alpha: float
    t: Floats
    x: Floats
    """In [−1, 1]."""
    weights: Floats
    """Those of the barycentric formula."""
    tail: Floats
    """Takes the values at the nodes to the last Chebyshev coefficients, each scaled as if it came last."""


def interpolated(
    stages: list[Stage], axes: Sequence[Floats], evaluate: Callable[[list[Floats]], Floats]
) -> Floats | None:
    """What `evaluate(axes)` gives, shape (len(x), len(y), columns), or None if it must run."""
    if len(axes) != 2 or min(map(len, axes)) < TRIAL:
        return None
    work = sum(len(stage.units) for stage in stages) * len(axes[0]) * len(axes[1])
    if work < LEAST_WORK or any(stage.sums or not stage.activation.spec.analytic for stage in stages):
        return None
    if any(stage.lift for stage in stages):  # the bound on slopes below is for sums
        return None
    low, high = np.array([[axis.min(), axis.max()] for axis in axes]).T
    centres, radii = low / 2 + high / 2, high / 2 - low / 2
    # With this many, no unit's z moves by more than π between points, so no bump can hide there.
    fewest, counts = [_fewest(rise) for rise in _steepest(stages) * radii], [TRIAL, TRIAL]
    while min(radii) > 0 and _is_worth_it(np.maximum(counts, fewest), axes):
        across, along = nodes = [_nodes(count) for count in counts]
        values = evaluate([c + r * own.x for c, r, own in zip(centres, radii, nodes, strict=True)])
        values = values.transpose(2, 0, 1)
        least, most = values.min(axis=(1, 2)), values.max(axis=(1, 2))
        scale = most - least + 1e-4 * np.maximum(most, -least) + 1e-300
        series = across.tail @ values, along.tail @ values.mT
        tails = np.array([(np.abs(own).sum(axis=1) / scale[:, None]).max() for own in series])
        if not np.isfinite(tails).all():
            break
        # The coefficients fall geometrically, which tells how many it takes.
        growth = np.where(tails > TOLERANCE, MARGIN * log(TOLERANCE) / np.log(tails.clip(TOLERANCE, 0.5)), 1)
        needed = np.maximum(np.ceil(counts * growth), fewest).astype(int).tolist()
        if needed == counts:
            left, right = (_spread(counts[d], ((axes[d] - centres[d]) / radii[d]).tobytes()) for d in (0, 1))
            grid = left @ (values @ right.T) if counts[0] < counts[1] else left @ values @ right.T
            return grid.transpose(1, 2, 0)
        counts = needed
    return None


def _is_worth_it(counts: Floats, axes: Sequence[Floats]) -> bool:
    return counts.prod() < 0.4 * len(axes[0]) * len(axes[1]) and counts.max() <= 512


def _alpha(count: float) -> float:
    return 1 / cosh(log(MAP_ERROR) / count)


def _fewest(rise: float) -> float:
    """How many nodes lie at most π/rise apart. The widest gap is π/count · α/arcsin(α)."""
    alpha = _alpha(max(TRIAL, rise * 2 / np.pi))
    return np.ceil(rise * alpha / asin(alpha))


@lru_cache(4)
def _spread(count: int, axis: bytes) -> Floats:
    """The matrix that takes the values at the nodes to those on an axis, which a drag seldom changes."""
    nodes = _nodes(count)
    gaps = np.sin(np.frombuffer(axis) * asin(nodes.alpha))[:, None] / nodes.alpha - nodes.t
    gaps += 1e-200  # On a node, its own term outweighs all others.
    shares = np.divide(nodes.weights, gaps, out=gaps)
    return shares / shares.sum(axis=1, keepdims=True)


@lru_cache(64)
def _nodes(count: int) -> _Nodes:
    alpha, angles = _alpha(count), (np.arange(count) + 0.5) * (np.pi / count)
    t, last = np.cos(angles), np.arange(count - count // 5, count)
    x, weights = np.arcsin(alpha * t) / asin(alpha), np.sin(angles) * (-1.0) ** np.arange(count)
    # Detail near an end makes coefficients that pass slowly through zero, so a few would not show their size.
    fading = 2 / count * TOLERANCE ** (1 - (last + 1) / count)
    return _Nodes(alpha, t, x, weights, np.cos(np.outer(last, angles)) * fading[:, None])


def _steepest(stages: list[Stage]) -> float:
    """A bound on how fast any bent unit's z changes with an input."""
    slopes, steepest = dict[int, Floats](), 0.0
    for stage in stages:
        terms = (abs(weights) @ slopes[source] for source, weights in stage.feeds)
        z = sum(terms, np.zeros(len(stage.units))) if stage.feeds else np.ones(len(stage.units))
        slopes[stage.id] = z * stage.activation.spec.steepest
        if stage.activation.name != "identity":
            steepest = max(steepest, z.max())
    return steepest
