"""The curves of a diagram's wires."""

from itertools import pairwise

import numpy as np

from explorer.arrays import Bools, Floats
from explorer.document.arrangement import CanvasPoint

_T = np.linspace(0, 1, 19)[:, None]
_BULGE = (4 * _T * (1 - _T)) ** 0.8 * [0, 1]
_DETOURS = np.outer(16 * 1.3 ** np.arange(16), [-1, 1]).ravel()
CORNER = 9
"""The point of a squared path at which it leaves its row."""


def splines(start: Floats, end: Floats) -> Floats:
    """Bézier curves that leave and arrive level: shape (wires, points, 2)."""
    a, d = start[:, None], end[:, None]
    pull = np.maximum(0.3 * (d - a)[..., :1], np.minimum(12 + 0.5 * (a - d)[..., :1], 90)) * [1, 0]
    return (1 - _T) ** 3 * a + 3 * _T * (1 - _T) * ((1 - _T) * (a + pull) + _T * (d - pull)) + _T**3 * d


def routes(start: Floats, end: Floats, boxes: Floats) -> Floats:
    """Curves that take the least detour to clear the boxes (left, top, right, bottom), if there is one."""
    paths = splines(start, end)
    own = _inside(start, boxes) | _inside(end, boxes)
    blocked = np.arange(len(paths))
    for detour in (0, *_DETOURS):
        if not len(blocked):
            break
        tried = paths[blocked] + detour * _BULGE
        clear = ~(_inside(tried, boxes).any(axis=1) & ~own[blocked]).any(axis=1)
        paths[blocked[clear]], blocked = tried[clear], blocked[~clear]
    return paths


def square_routes(start: Floats, end: Floats, lanes: Floats, boxes: Floats) -> tuple[Floats, Bools]:
    """Paths along the start's row and then up or down the lane, an x; and which of them clear the boxes."""
    corner, turn = np.column_stack([lanes, start[:, 1]]), np.column_stack([lanes, end[:, 1]])
    legs = np.linspace(start, corner, CORNER, endpoint=False), np.linspace(corner, turn, len(_T) - CORNER - 1)
    clear = (start[:, 0] < lanes) & (start[:, 1] != end[:, 1])
    for a, b in pairwise((start, corner, turn, end)):
        low, high = np.minimum(a, b)[:, None], np.maximum(a, b)[:, None]
        clear &= ~((high > boxes[:, :2]) & (low < boxes[:, 2:])).all(axis=-1).any(axis=1)
    return np.concatenate([*legs, end[None]]).swapaxes(0, 1), clear


def distances(paths: Floats, point: CanvasPoint) -> Floats:
    """The distance from the point to each path."""
    along, to = np.diff(paths, axis=1), point - paths[:, :-1]
    share = ((to * along).sum(axis=-1) / ((along * along).sum(axis=-1) + 1e-12)).clip(0, 1)
    return np.linalg.norm(to - share[..., None] * along, axis=-1).min(axis=1)


def _inside(points: Floats, boxes: Floats) -> Bools:
    """Which boxes hold each point: shape (…, 2) → (…, boxes)."""
    x, y, (left, top, right, bottom) = points[..., :1], points[..., 1:], boxes.T
    return (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
