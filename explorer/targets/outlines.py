"""The geometry of one outline: whether it crosses itself, and how its inside is cut into convex parts."""

from functools import lru_cache

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.enclosures import EPSILON
from explorer.errors import InputError

Corner = tuple[float, float]
Outline = tuple[Corner, ...]


def turns(a: Floats, b: Floats, c: Floats) -> Floats:
    """1 where the way from a over b to c turns left, −1 for right, and 0 for straight but for rounding."""
    u, v, size = b - a, c - a, np.maximum(np.maximum(abs(a), abs(b)), abs(c))
    cross, length = u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0], abs(u) + abs(v)
    doubt = 2 * EPSILON * (length[..., 0] * size[..., 1] + length[..., 1] * size[..., 0])
    signs: Floats = np.sign(cross) * (abs(cross) > doubt)
    return signs


def check_uncrossed(outline: Outline, closed: bool) -> None:
    """Raises InputError if two of its edges have more in common than the corner between neighbours."""
    corners = _without_repeats(outline, closed)
    count = len(corners) - (not closed)
    a, b = corners[:count], np.roll(corners, -1, axis=0)[:count]
    low, high = np.minimum(a, b), np.maximum(a, b)
    i, j = np.nonzero(np.triu(((low[:, None] <= high) & (low <= high[:, None])).all(axis=2), 1))
    sides = [turns(a[p], b[p], end[q]) for p, q in ((i, j), (j, i)) for end in (a, b)]
    meet = (sides[0] * sides[1] <= 0) & (sides[2] * sides[3] <= 0)
    doubles_back = (sides[0] == 0) & (sides[1] == 0) & (((b - a)[i] * (b - a)[j]).sum(axis=1) < 0)
    neighbours = (j - i == 1) | (closed & (j - i == count - 1))
    if (bad := np.where(neighbours, doubles_back, meet)).any():
        edges = [f"from {_written(a[k])} to {_written(b[k])}" for k in (i[bad][0], j[bad][0])]
        raise InputError(
            f"An outline may not cross or touch itself, but its edge {edges[0]} meets the one {edges[1]}. "
            "Move a corner, or make two polygons of it."
        )


@lru_cache(maxsize=256)  # A drag changes one polygon, and the others keep their parts.
def convex_parts(outline: Outline) -> tuple[Floats, ...]:
    """The corners of each part, anticlockwise. Raises InputError unless the outline bounds an area.

    Triangles are clipped off it, and joined again wherever the result is convex (Hertel and Mehlhorn).
    """
    corners = _without_repeats(outline, closed=True)
    if len(corners) < 3 or not _bends(corners).any():
        raise InputError("A polygon needs at least three corners that are not on one line.")
    check_uncrossed(outline, closed=True)
    corners = corners[_bends(corners) != 0]
    if _bends(corners)[np.lexsort(corners.T)[0]] < 0:
        corners = np.roll(corners[::-1], 1, axis=0)
    if (_bends(corners) > 0).all():
        return (corners,)
    parts = (corners[part] for part in sorted(_joined(corners, _triangles(corners)), key=sorted))
    return tuple(part[_bends(part) > 0] for part in parts)


def _without_repeats(outline: Outline, closed: bool) -> Floats:
    """Its corners, without those that are the same as the next, as a last one that repeats the first is."""
    corners = np.array(outline, float).reshape(-1, 2)
    differs: Bools = (corners != np.roll(corners, -1, axis=0)).any(axis=1)
    differs[-1:] |= not closed
    return corners[differs]


def _bends(corners: Floats) -> Floats:
    return turns(np.roll(corners, 1, axis=0), corners, np.roll(corners, -1, axis=0))


def _triangles(corners: Floats) -> list[list[int]]:
    """Clips ears: triangles of three corners in a row that hold no other. The fattest go first."""
    ring, found, scaled = list(range(len(corners))), [], corners / np.ptp(corners, axis=0)

    def ear(place: int) -> list[int]:
        return [ring[(place + step) % len(ring)] for step in (-1, 0, 1)]

    def fatness(place: int) -> float:
        """Its area against its longest side; or −1 if it is no ear."""
        three = ear(place)
        starts, ends = corners[three], corners[three[1:] + three[:1]]
        sides = turns(starts[:, None], ends[:, None], corners[ring])
        if sides[0, (place + 1) % len(ring)] <= 0 or (sides >= 0).all(axis=0).sum() > 3:
            return -1
        (ux, uy), (vx, vy), _ = edges = scaled[three[1:] + three[:1]] - scaled[three]
        return float(abs(ux * vy - uy * vx) / (edges**2).sum(axis=1).max())

    scores = [fatness(place) for place in range(len(ring))]
    while len(ring) > 3:
        if scores[best := int(np.argmax(scores))] < 0:
            raise InputError("A polygon is too thin to tell its inside from its outside. Move a corner.")
        found.append(ear(best))
        del ring[best], scores[best]
        for place in (best - 1, best % len(ring)):
            scores[place] = fatness(place)
    return [*found, ring]


def _joined(corners: Floats, triangles: list[list[int]]) -> list[list[int]]:
    """Takes away each cut, the longest first, whose two sides make a convex part together."""
    left_of = {(part[k - 1], part[k]): part for part in triangles for k in range(3)}
    cuts = [(a, b) for a, b in left_of if a < b and (b, a) in left_of]
    for a, b in sorted(cuts, key=lambda cut: -float(np.hypot(*(corners[cut[0]] - corners[cut[1]])))):
        one, other = _starting(left_of[a, b], b), _starting(left_of[b, a], a)
        if (turns(*corners[[[one[-2], other[-2]], [a, b], [other[1], one[1]]]]) >= 0).all():
            whole = one[:-1] + other[:-1]
            del left_of[a, b], left_of[b, a]
            left_of |= {(whole[k - 1], whole[k]): whole for k in range(len(whole))}
    return [_starting(part, min(part)) for part in {id(part): part for part in left_of.values()}.values()]


def _starting(ring: list[int], first: int) -> list[int]:
    return ring[ring.index(first) :] + ring[: ring.index(first)]


def _written(corner: Floats) -> str:
    return f"({corner[0]:.6g}, {corner[1]:.6g})".replace("-", "−")
