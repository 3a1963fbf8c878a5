"""Proves that a target stays near a flat facet on each of many triangles.

Let f's slope along each axis vary by at most ±δ on a triangle that is w wide along it. Then f is within
Σ δ·w/2 of the plane through its values at the corners. That shrinks as w², so a few halvings settle it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Domain, Floats
from explorer.enclosures import EPSILON, Bounds
from explorer.targets.target import Continuum

CHUNK = 2048
MOST_OPEN = 100_000
"""Parts of a chunk's triangles that are still in doubt. Along a kink they are as small as the error."""
MOST_HALVINGS = 60
NEAR = 0.98
"""A triangle whose error passes this share of the limit is not worth the long proof."""


def halve(corners: NDArray[Any], middles: NDArray[Any]) -> NDArray[Any]:
    """Both halves of triangles of shape (n, 3, …). The longest sides' middles are their right angles."""
    return np.concatenate([np.stack([middles, corners[:, 0], corners[:, k]], axis=1) for k in (1, 2)])


def bound_facets(
    target: Continuum, domain: Domain, shares: Floats, heights: Floats, limit: float
) -> Floats | None:
    """For each triangle, a bound on |f − facet| within `limit`, or else infinity. None if it takes too long.

    The corners are at `shares` of the domain's sides, (n, 3, 2), and the facets have `heights` there.
    """
    bounds = np.zeros(len(shares))
    for start in range(0, len(shares), CHUNK):
        owner = np.arange(start, min(start + CHUNK, len(shares)))
        corners = _with_values(target, domain, np.concatenate([shares[owner], heights[owner]], axis=-1))
        for _ in range(MOST_HALVINGS):
            bound, seen = _distance(target, domain, corners)
            settled = bound <= limit
            np.maximum.at(bounds, owner[settled], bound[settled])
            bounds[owner[~settled & ~(seen <= NEAR * limit)]] = np.inf
            unsure = ~settled & np.isfinite(bounds[owner])
            corners, owner = corners[unsure], np.tile(owner[unsure], 2)
            if not len(owner):
                break
            if len(owner) > MOST_OPEN:
                return None
            middles = (corners[:, 1] + corners[:, 2])[:, : 2 + target.outputs] / 2
            corners = halve(corners, _with_values(target, domain, middles))
        bounds[owner] = np.inf
    return bounds


def _box(domain: Domain, first: Floats, last: Floats) -> Bounds:
    """The box between two shares of the domain, widened for the rounding of its corners."""
    low, high = np.array(domain).T
    pad = 64 * EPSILON * np.abs(domain).max(axis=1)
    return np.maximum(low + (high - low) * first - pad, low), np.minimum(
        low + (high - low) * last + pad, high
    )


def _with_values(target: Continuum, domain: Domain, corners: Floats) -> Floats:
    """To each corner's two shares and the facet's heights, adds the least and the most that f is there."""
    shares = corners[..., :2].reshape(-1, 2)
    ends = target.bounds(*_box(domain, shares, shares))
    return np.concatenate([corners, *(end.reshape(*corners.shape[:-1], -1) for end in ends)], axis=-1)


def _distance(target: Continuum, domain: Domain, corners: Floats) -> tuple[Floats, Floats]:
    """A bound on |f − facet| on each triangle, and the worst at its corners."""
    corners = np.ascontiguousarray(corners.transpose(1, 2, 0))
    facet, least, most = np.split(corners[:, 2:], 3, axis=1)
    first, last = corners[:, :2].min(axis=0).T, corners[:, :2].max(axis=0).T
    low, high = _box(domain, first, last)
    f = target.enclose(low, high)
    seen = np.maximum(most - facet, facet - least).max(axis=0)
    bulge = np.einsum("nka,na->kn", f.most_slope - f.least_slope, high - low) / 4
    # Where the slopes have no bound, as at the foot of a root, the range of the values may still do.
    ranges = np.maximum(f.high.T - facet.min(axis=0), facet.max(axis=0) - f.low.T)
    rounding = MOST_HALVINGS * EPSILON * (abs(facet).max(axis=0) + seen + np.fmin(bulge, ranges))
    return (np.fmin(seen + bulge, ranges) + rounding).max(axis=0), seen.max(axis=0)
