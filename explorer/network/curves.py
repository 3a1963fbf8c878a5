"""Curves: activations that are given by numbers, as a table or a cubic Hermite spline; and sums of steps."""

from functools import cached_property
from hashlib import blake2b
from typing import final

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats, Ints
from explorer.errors import InputError


@final
class ActivationCurve:
    """Straight lines between ascending knots, or with `slopes` cubics. It is constant beyond the ends.

    It is immutable, and equal to any curve of the same numbers.
    """

    def __init__(self, knots: ArrayLike, values: ArrayLike, slopes: ArrayLike | None = None) -> None:
        self.knots, self.values = _column(knots, "knots"), _column(values, "values")
        self.slopes = None if slopes is None else _column(slopes, "slopes")
        if any(len(column) != len(self.knots) for column in self.columns):
            raise InputError("A curve needs one value for each knot, and a spline one slope too.")
        if not (self.knots[1:] > self.knots[:-1]).all():
            raise InputError("A curve's knots must ascend, with none repeated.")

    @property
    def columns(self) -> tuple[Floats, ...]:
        """What it was made of."""
        return (self.knots, self.values) if self.slopes is None else (self.knots, self.values, self.slopes)

    @property
    def name(self) -> str:
        return "tabulated" if self.slopes is None else "spline"

    @cached_property
    def key(self) -> int:
        """A positive 63-bit digest of its numbers, by which tables of neurons refer to it."""
        digest = blake2b(self.name.encode(), digest_size=8)
        for column in self.columns:
            digest.update(column.data)
        return int.from_bytes(digest.digest(), "little") >> 1 or 1

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, ActivationCurve)
            and self.name == other.name
            and all(map(np.array_equal, self.columns, other.columns))
        )

    def __repr__(self) -> str:
        return f"<{self.name} curve of {len(self.knots)} knots>"

    def __call__(self, z: ArrayLike) -> Floats:
        return self.overwrite(np.array(z, float))

    def overwrite(self, z: Floats) -> Floats:
        """The same values, in the memory of z."""
        piece, s = self._locate(np.atleast_1d(z))
        constant, *others, highest = self._powers
        total = highest.take(piece, mode="clip")
        for power in reversed(others):
            total *= s
            total += power.take(piece, mode="clip")
        total *= s
        np.add(total, constant.take(piece, mode="clip"), out=np.atleast_1d(z))
        return z

    def derivative(self, z: Floats) -> Floats:
        """At a kink, the slope to its left."""
        piece = self.knots.searchsorted(z) - 1
        inside, piece = (piece >= 0) & (piece < len(self.knots) - 1), piece.clip(0)
        width = self._widths[piece]
        s = (z.clip(self.knots[0], self.knots[-1]) - self.knots[piece]) / width
        rate = sum(k * power[piece] * s ** (k - 1) for k, power in enumerate(self._powers[1:], 1))
        return np.where(inside, rate / width, 0).astype(z.dtype)

    @np.errstate(invalid="ignore", over="ignore")
    def _locate(self, z: Floats) -> tuple[Ints, Floats]:
        """The knot at or before each z, and the part of the way from there to the next."""
        knots = self.knots
        if self._spacing:
            numbered = knots[0] == 0 and self._spacing == 1
            s = z if numbered else np.subtract(z, knots[0], dtype=float) / self._spacing
            s = s.clip(0.0, len(knots) - 1.0)
            whole = np.floor(s)
            s -= whole
            return whole.astype(np.intp), s
        s = z.astype(float, copy=False).clip(knots[0], knots[-1])
        piece = knots[1:].searchsorted(s, "right")
        s -= knots.take(piece)
        s /= self._widths.take(piece)
        return piece, s

    @cached_property
    def _spacing(self) -> float:
        """Of knots that are even to within their rounding, and so need no search. Otherwise zero."""
        if len(self.knots) == self.knots[-1] + 1 and (self.knots == np.arange(len(self.knots))).all():
            return 1.0
        even, spacing = np.linspace(self.knots[0], self.knots[-1], len(self.knots), retstep=True)
        allowed = min(4 * np.spacing(np.abs(self.knots[[0, -1]]).max()), 1e-9 * spacing)
        return float(spacing) if len(even) > 1 and np.abs(even - self.knots).max() <= allowed else 0.0

    @cached_property
    def _widths(self) -> Floats:
        return np.append(np.diff(self.knots), 1.0)

    @cached_property
    def _powers(self) -> list[Floats]:
        """Each piece's coefficients of 1, s, …, for s from 0 to 1. A constant piece follows the last knot."""
        rise = np.diff(self.values)
        rest = [rise]
        if self.slopes is not None:
            first, last = self.slopes[:-1] * self._widths[:-1], self.slopes[1:] * self._widths[:-1]
            rest = [first, 3 * rise - 2 * first - last, first + last - 2 * rise]
        return [self.values, *(np.append(power, 0.0) for power in rest)]


class SigmoidSum:
    """The curve Σₖ heights[k]·σ(slope·(z − edges[k])), which neurons make when they all read the same z.

    The edges must ascend. Only the few steps that are near each z are evaluated.
    """

    REACH = 37
    """Beyond this, a sigmoid is 0 or 1 to within rounding."""

    def __init__(self, edges: Floats, heights: Floats, slope: float = 1) -> None:
        self.edges, self.heights, self.slope = edges, heights, slope
        self.values: Floats = np.append(0, heights.cumsum())
        """The level before each step, and after the last."""
        ends = edges.searchsorted(edges + 2 * self.REACH / slope, "right")
        self._near = int((ends - np.arange(len(edges))).max())
        self._padded = np.append(edges, [np.inf] * self._near), np.append(heights, [0] * self._near)

    def __call__(self, z: ArrayLike) -> Floats:
        return self.overwrite(np.array(z, float))

    def overwrite(self, z: Floats) -> Floats:
        """The same values, in the memory of z."""
        (edges, heights), first = self._padded, self.edges.searchsorted(z - self.REACH / self.slope)
        total = self.values.take(first)
        for k in range(self._near):
            fall = edges[k:].take(first)
            fall -= z
            fall *= self.slope
            np.exp(np.minimum(fall, 700, out=fall), out=fall)
            fall += 1
            total += np.divide(heights[k:].take(first), fall, out=fall)
        z[...] = total
        return z


def _column(values: ArrayLike, what: str) -> Floats:
    try:
        column: Floats = np.asarray(values).astype(float, casting="same_kind") + 0.0  # −0 and 0 hash alike
    except (TypeError, ValueError):
        raise InputError(f"A curve's {what} must be real numbers.") from None
    if column.ndim != 1 or not len(column) or not np.isfinite(column).all():
        raise InputError(f"A curve's {what} must be a flat list of finite numbers, at least one.")
    column.flags.writeable = False
    return column


Curve = ActivationCurve
"""Its name in the Python interface. Inside the app, a Curve is a mark of a figure."""
