"""The fewest towers, or straight pieces, that stay inside a tube. Each gives None if there are too many."""

from collections import deque
from math import inf, nextafter
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.constructions.tube import Tube

Position = tuple[float, float]
Line = tuple[float, float, float]
"""A point on it, and its slope."""


class Placement(NamedTuple):
    x: Floats
    """The walls or the joints, with both ends of the domain."""
    heights: Floats
    """A row for each tower, or for each joint."""


def fewest_towers(tube: Tube, most: int) -> Placement | None:
    """Each tower goes on until no one height fits all of its stretch. No other choice gets further."""
    x, outputs = tube.x.tolist(), range(tube.floor.shape[1])
    floors, ceilings = tube.floor.T.tolist(), tube.ceiling.T.tolist()
    bottom, top = tube.floor[0].tolist(), tube.ceiling[0].tolist()
    walls, heights = [x[0]], []
    for i in range(1, len(x)):
        while True:
            part = 1.0
            for k in outputs:
                floor, ceiling = floors[k], ceilings[k]
                if floor[i] > top[k]:
                    part = min(part, (top[k] - floor[i - 1]) / (floor[i] - floor[i - 1]))
                if ceiling[i] < bottom[k]:
                    part = min(part, (bottom[k] - ceiling[i - 1]) / (ceiling[i] - ceiling[i - 1]))
            for k in outputs:
                low = floors[k][i - 1] + part * (floors[k][i] - floors[k][i - 1])
                high = ceilings[k][i - 1] + part * (ceilings[k][i] - ceilings[k][i - 1])
                bottom[k], top[k] = max(bottom[k], low), min(top[k], high)
                if part < 1:
                    heights.append((bottom[k] + top[k]) / 2)
                    bottom[k], top[k] = low, high
            if part == 1:
                break
            walls.append(x[i - 1] + part * (x[i] - x[i - 1]))
            if len(walls) > most:
                return None
    heights += [(bottom[k] + top[k]) / 2 for k in outputs]
    return Placement(np.array([*walls, x[-1]]), np.reshape(heights, (len(walls), -1)))


def fewest_pieces(tube: Tube, most: int) -> Placement | None:
    """Several outputs have either joints of their own or the same ones, whichever takes fewer units."""
    found = []
    paths = [_path(tube.x, *sides, most) for sides in zip(tube.floor.T, tube.ceiling.T, strict=True)]
    if all(paths):
        x = np.unique(np.concatenate([path.x for path in paths if path]))
        found.append(Placement(x, np.transpose([np.interp(x, *path) for path in paths if path])))
    if len(paths) > 1 and all(paths) and (shared := _shared_path(tube, most)):
        found.append(shared)
    return min(
        (each for each in found if len(each.x) <= most + 1), key=lambda each: len(each.x), default=None
    )


class _Side:
    """The floor as one piece sees it. The ceiling is the floor of the tube turned upside down."""

    def __init__(self, heights: list[float]) -> None:
        self.heights = heights
        self.hull: deque[Position] = deque()
        """The upper convex hull of the points that the piece must clear."""
        self.lowest: Line | None = None
        """Of the lines that fit so far, the one that goes on lowest."""
        self.rest = 0
        """The index of the point on which that line rests."""

    def push(self, x: float, y: float) -> None:
        hull = self.hull
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2], hull[-1]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            hull.pop()
        hull.append((x, y))

    def tangent(self, x: float, y: float) -> float:
        """The slope of the line that rests on the hull and goes through a point to its right."""
        hull = self.hull
        slope = (y - hull[0][1]) / (x - hull[0][0])
        while len(hull) > 1 and hull[1][0] < x and (later := (y - hull[1][1]) / (x - hull[1][0])) <= slope:
            slope = later
            hull.popleft()
        return slope


def _path(places: Floats, floor: Floats, ceiling: Floats, most: int) -> Placement | None:
    """The path of fewest links (Imai and Iri, 1986), in linear time.

    A piece goes on while any line fits. The last that does rests on one side and leaves by the other,
    and the next piece may start anywhere between those two points: its window.
    """
    xs: list[float] = places.tolist()
    below, above = _Side(floor.tolist()), _Side((-ceiling).tolist())
    below.push(xs[0], below.heights[0])
    above.push(xs[0], above.heights[0])
    turns = (below, above, 1), (above, below, -1)
    lines: list[Line] = []
    windows = [(xs[0], xs[0])]
    for i in range(1, len(xs)):
        x = xs[i]
        for side, other, sign in turns:
            if (line := side.lowest) and (over := _at(line, x) + other.heights[i]) > 0:
                under = max(-other.heights[i - 1] - _at(line, xs[i - 1]), 0)
                out = min(xs[i - 1] + (x - xs[i - 1]) * (under / (under + over)), nextafter(x, -inf))
                lines.append((line[0], sign * line[1], sign * line[2]))
                windows.append((line[0], out))
                side.hull.clear()
                for k in range(side.rest, i):
                    side.push(xs[k], side.heights[k])
                other.hull = deque([(out, -_at(line, out))])
                side.lowest, other.lowest = None, (out, other.hull[0][1], -line[2])
                if len(lines) >= most:
                    return None
                break
        for side, other, _ in turns:
            y, line = side.heights[i], side.lowest
            if not line or y >= line[1] + line[2] * (x - line[0]):
                side.lowest, side.rest = (x, y, -other.tangent(x, -y)), i
                side.push(x, y)
    low, high, end = below.lowest, above.lowest, xs[-1]
    assert low and high
    lines.append((end, (_at(low, end) - _at(high, end)) / 2, (low[2] - high[2]) / 2))
    return _joined(np.array(lines), np.array(windows[1:]).reshape(-1, 2), xs[0], end)


def _at(line: Line, x: float) -> float:
    return line[1] + line[2] * (x - line[0])


def _joined(lines: Floats, windows: Floats, start: float, end: float) -> Placement:
    """Each line meets the next within a window, which begins at its own point."""
    x, y, slope = lines.T
    gap = y[1:] + slope[1:] * (x[:-1] - x[1:]) - y[:-1]
    meets = np.fmax(windows[:, 0], np.fmin(x[:-1] + gap / (slope[:-1] - slope[1:]), windows[:, 1]))
    joints, line = np.concatenate([[start], meets, [end]]), np.arange(-1, len(lines)).clip(0)
    return Placement(joints, y[line] + slope[line] * (joints - x[line]))


def _shared_path(tube: Tube, most: int) -> Placement | None:
    """From each joint, as far as a straight piece fits for every output."""
    x, middle = tube.x, (tube.floor + tube.ceiling) / 2
    joints, heights, ahead = [0], [middle[0]], 64
    while (i := joints[-1]) < len(x) - 1:
        seen = slice(i + 1, i + 1 + ahead)
        run = x[seen, None] - x[i]
        least = np.maximum.accumulate((tube.floor[seen] - heights[-1]) / run)
        greatest = np.minimum.accumulate((tube.ceiling[seen] - heights[-1]) / run)
        fit = int((least <= greatest).all(axis=1).sum())
        if fit == ahead:
            ahead *= 2
            continue
        j, k, ahead = i + fit, i + (fit + 1) // 2, 2 * fit + 16
        # The next piece will bend much like this one, and does best to start half its sag outside the curve.
        t = (x[k] - x[i]) / (x[j] - x[i])
        sag = (middle[i] + t * (middle[j] - middle[i]) - middle[k]) / max(4 * t * (1 - t), 0.25)
        slope = ((middle[j] - sag / 2 - heights[-1]) / run[fit - 1]).clip(least[fit - 1], greatest[fit - 1])
        heights.append(heights[-1] + slope * run[fit - 1])
        joints.append(j)
        if len(joints) > most + 1:
            return None
    return Placement(x[joints], np.array(heights))
