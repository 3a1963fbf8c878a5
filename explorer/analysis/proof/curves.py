"""The least and greatest values and slopes of a tabulated or spline curve, over many ranges at once."""

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.network.curves import ActivationCurve
from explorer.network.envelopes import EPS


class Extremes:
    """The least and the greatest in any run of a list, from a tree of pairs, pairs of pairs and so on."""

    def __init__(self, least: Floats, most: Floats) -> None:
        # With the greatest negated, one minimum serves both.
        self._levels = [np.stack([least, -most], axis=-1)]
        while len(level := self._levels[-1]) > 1:
            self._levels.append(np.minimum(level[:-1:2], level[1::2]))

    def over(self, start: Ints, stop: Ints) -> tuple[Floats, Floats]:
        """An empty run gives (inf, −inf)."""
        found, shape = np.full((start.size, 2), np.inf), start.shape
        rows, start, stop = np.arange(start.size), start.ravel(), stop.ravel()
        for level in self._levels:
            if not len(left := np.flatnonzero(start < stop)):
                break
            rows, start, stop = rows[left], start[left], stop[left]
            ends = np.minimum(level.take(start, axis=0), level.take(stop - 1, axis=0))
            found[rows] = np.minimum(found.take(rows, axis=0), ends)
            start, stop = (start + 1) >> 1, stop >> 1
        return found[:, 0].reshape(shape), -found[:, 1].reshape(shape)


class Outline:
    """Piece k ends at knot k. The first and the last are the constants beyond the ends."""

    def __init__(self, curve: ActivationCurve) -> None:
        self._curve = curve
        knots, values, widths = curve.knots, curve.values, np.diff(curve.knots)
        chords = np.diff(values) / widths
        first, last = (chords, chords) if curve.slopes is None else (curve.slopes[:-1], curve.slopes[1:])
        # A cubic lies within its Bézier control points, and so does its derivative.
        controls = np.array([values[:-1] + first * widths / 3, values[1:] - last * widths / 3])
        self._turns = np.pad([first, 3 * chords - first - last, last], [(0, 0), (1, 1)])
        self._slopes = Extremes(self._turns.min(axis=0), self._turns.max(axis=0))
        self._values = Extremes(values, values)
        if curve.slopes is not None:
            hull = np.concatenate([controls, [values[:-1], values[1:]]])
            self._values = Extremes(
                *(np.r_[values[0], f(hull, axis=0), values[-1]] for f in (np.min, np.max))
            )
        self._size = max(np.abs(values).max(), np.abs(controls).max(initial=0))
        self._far = np.abs(knots).max()

    def over(self, low: Floats, high: Floats, a: Floats, b: Floats) -> tuple[Floats, ...]:
        """The least and most value, the least and most slope, and the rounding error of a value.

        a and b are the values at the ends.
        """
        knots = self._curve.knots
        # Nearly even knots are evaluated as if they were even.
        shift = 16 * EPS * self._far
        first, last = knots.searchsorted(low - shift), knots.searchsorted(high + shift, "right")
        gentlest, steepest = self._slopes.over(first, last + 1)
        doubt = 64 * EPS * self._size + 2 * shift * np.maximum(-gentlest, steepest) + 1e-290
        if self._curve.slopes is None:
            least, most = self._values.over(first, last)
            least, most = np.minimum(least, np.minimum(a, b)), np.maximum(most, np.maximum(a, b))
            return least, most, gentlest, steepest, doubt
        # Within one piece, the control points of just that part of the derivative are closer.
        inside = (first == last) & (first > 0) & (first < len(knots))
        start, end = knots.take(first - 1, mode="clip"), knots.take(first, mode="clip")
        s, t = (low - start) / (end - start), (high - start) / (end - start)
        p, q, r = self._turns[:, first]
        part = [
            p * (1 - u) * (1 - v) + q * (u + v - 2 * u * v) + r * u * v for u, v in ((s, s), (s, t), (t, t))
        ]
        gentlest = np.where(inside, np.min(part, axis=0), gentlest)
        steepest = np.where(inside, np.max(part, axis=0), steepest)
        return *self._values.over(first, last + 1), gentlest, steepest, doubt
