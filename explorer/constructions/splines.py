"""Cubic splines on evenly spaced knots: in place of a curve, or adjusted by least squares."""

import numpy as np
from scipy import sparse

from explorer.arrays import Domain, Floats, Function
from explorer.errors import InputError
from explorer.network.curves import ActivationCurve
from explorer.targets.data import Data

MOST_ROWS, MOST_TERMS = 20_000, 200_000
"""A fit takes this many points at most, and this many points times curves, so that a slider can drive it."""
STEPS = 15
RIDGE = 1.0
"""A coefficient is held back as if by one more point, which asks for no change in it."""
B_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
"""From 1, s, s² and s³ to the four cubic B-splines that are not zero between two knots."""


def through(curve: ActivationCurve, count: int) -> ActivationCurve:
    """The spline that meets the curve at `count` knots and never overshoots, so that flats stay flat.

    A knot's slope is the harmonic mean of the chords on its two sides, or zero at a turn (Fritsch, Butland).
    """
    knots = np.linspace(curve.knots[0], curve.knots[-1], count)
    values = curve(knots)
    chords = np.pad(np.diff(values) / (knots[1] - knots[0]), 1, "edge")
    left, right = chords[:-1], chords[1:]
    onward = np.sign(left) * np.sign(right) > 0
    return ActivationCurve(
        knots, values, 2 * left * np.divide(right, left + right, np.zeros(count), where=onward)
    )


def fitted(
    curves: list[list[ActivationCurve]], places: Floats, wanted: Floats
) -> list[list[ActivationCurve]]:
    """Splines whose mean, with curve q read at places[:, q], is close to a column of `wanted`.

    Each list of curves serves one column, and all share their knots. The unknowns are corrections, as sums of
    B-splines, with a ridge penalty: where no point falls, a curve stays as it was.
    """
    from scipy.sparse.linalg import aslinearoperator, gmres

    knots, count = curves[0][0].knots, places.shape[1]
    basis, result = _basis(knots, places), []
    squares = np.bincount(basis.indices, basis.data**2, basis.shape[1])
    reached = np.flatnonzero(squares)
    # Columns of equal length make the few steps count, however unevenly the points fall.
    scale = (squares[reached] + RIDGE) ** -0.5
    system = sparse.vstack(
        [basis[:, reached], RIDGE**0.5 * sparse.eye_array(len(scale), format="csr")], "csr"
    )
    system.data *= scale[system.indices]
    normal = aslinearoperator(system.T) @ aslinearoperator(system)
    for some, column in zip(curves, wanted.T, strict=True):
        lack = count * column - sum(g(r) for g, r in zip(some, places.T, strict=True))
        size = abs(lack).max(initial=0) or 1.0
        c = np.zeros((count, len(knots) + 2))
        pull = system.T @ np.pad(lack / size, (0, len(scale)))
        # Not LSQR, whose few steps magnify rounding until the curves depend on the computer.
        c.flat[reached] = size * scale * gmres(normal, pull, rtol=1e-12, restart=STEPS, maxiter=1)[0]
        values = (c[:, :-2] + 4 * c[:, 1:-1] + c[:, 2:]) / 6
        slopes = (c[:, 2:] - c[:, :-2]) / (2 * (knots[1] - knots[0]))
        result.append(
            [ActivationCurve(knots, g.values + values[q], g.slopes + slopes[q]) for q, g in enumerate(some)]
        )
    return result


def examples(target: Function | Data, domain: Domain, curves: int) -> tuple[Floats, Floats]:
    """Points to fit on, with the target there: the data's rows, or as many in each cell of a grid."""
    most, random = min(MOST_ROWS, MOST_TERMS // curves), np.random.default_rng(0)
    low, high = np.transpose(domain)
    if isinstance(target, Data):
        rows = np.flatnonzero(((low <= target.points) & (target.points <= high)).all(axis=1))
        rows = random.choice(rows, most, replace=False) if len(rows) > most else rows
        return target.points[rows], target.values[rows]
    side = int(most ** (1 / len(domain)) + 1e-9)
    cells = np.indices([side] * len(domain)).reshape(len(domain), -1).T
    cells = cells.repeat(most // len(cells), axis=0)  # With many inputs, the grid is coarse.
    points = low + (high - low) * (cells + random.random(cells.shape)) / side
    return points, finite(target(points))


def finite(values: Floats) -> Floats:
    if not np.isfinite(values).all():
        raise InputError(
            "The target has no value at a point that the curves need. Change the domain a little."
        )
    return values


def _basis(knots: Floats, places: Floats) -> sparse.csr_array:
    """A row for each point, and a column for each of the len(knots) + 2 B-splines of each curve."""
    (rows, count), width = places.shape, len(knots) + 2
    along = np.interp(places, knots[[0, -1]], (0, len(knots) - 1))
    first = np.minimum(along.astype(np.int32), len(knots) - 2)
    s = (along - first).ravel()
    heights = np.stack([np.ones_like(s), s, s * s, s * s * s], axis=1) @ B_SPLINE
    columns = np.add.outer(
        first + width * np.arange(count), np.arange(4), dtype=np.int32, casting="same_kind"
    )
    starts = 4 * count * np.arange(rows + 1, dtype=np.int32)
    return sparse.csr_array((heights.ravel(), columns.ravel(), starts), (rows, count * width))
