"""The rows that a cascade learns, in the units that it works in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Floats, Ints
from explorer.errors import InputError
from explorer.learning.cascade.options import CascadeOptions
from explorer.learning.evidence import is_noiseless
from explorer.learning.examples import real_table
from explorer.learning.gaussian_process import Process, gaussian_process
from explorer.targets.domain import FARTHEST

MOST_CLASSES = 100
FEW_ROWS = 1000
"""More rows than this outline their classes well enough without a halo."""
HALO = 0.27
"""Its radius, as a share of the distance to another class. Below a half, no two classes' halos meet."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The standardised rows.

    Arrays have a column for each row of the data, so that one unit's values lie together.
    In `basis` and `wanted`, the columns of a halo, or of points between the rows, may follow.
    """

    classes: bool
    basis: Floats
    """A row of ones, then each input as (x − middle)·gain."""
    middle: Floats
    gain: Floats
    given: Floats
    """Y, which is level + size·(output), where an output for classes lies within ±½."""
    level: Floats
    size: Floats
    wanted: Floats
    """The outputs to aim for. Equal points all take their commonest class."""
    overruled: Ints
    """The rows whose class is not that one."""
    noisy: bool
    """Whether the rows may have noise, which is to be smoothed over."""

    @classmethod
    def of(cls, inputs: ArrayLike, outputs: ArrayLike, options: CascadeOptions) -> "Problem":
        x = _table(inputs, "X")
        y = _one_hot(outputs) if options.classes else _table(outputs, "Y")
        if len(x) != len(y):
            raise InputError(f"X has {len(x):,} rows, but Y has {len(y):,}.")
        spread, size = _spread(x), _spread(y)
        if not spread.any():
            raise InputError(
                "The inputs are constant: every row has the same point, so nothing can be learnt."
            )
        if not size.any():
            what = "class" if options.classes else "value"
            raise InputError(
                f"The target is constant: every row has the same {what}, so nothing can be learnt."
            )
        middle, gain = x.mean(axis=0), options.spread / np.where(spread, spread, np.inf)
        basis = np.vstack([np.ones(len(x)), ((x - middle) * gain).T])
        if options.classes:
            level, size, aim = np.full(len(size), 0.5), np.ones(len(size)), _commonest(x, y)
        else:
            level, size, aim = y.mean(axis=0), np.where(size, size, size.max()), y
        wanted, overruled = ((aim - level) / size).T.copy(), np.flatnonzero((aim != y).any(axis=1))
        noisy = not (options.overfit or is_noiseless(x, aim))
        if options.classes and options.retrain and not noisy and len(x) <= FEW_ROWS:
            basis, wanted = _with_halo(basis, wanted, options.seed)
        return cls(options.classes, basis, middle, gain, y.T, level, size, wanted, overruled, noisy)

    @property
    def rows(self) -> int:
        return self.given.shape[1]

    def process(self) -> Iterator[Process | None]:
        return gaussian_process(self.basis[1:].T, self.wanted.T + self.classes / 2, self.classes)

    def aimed_at(self, process: Process) -> "Problem":
        """With the process's mean as the outputs to aim for. Errors are still measured from Y."""
        basis = np.vstack([np.ones(len(process.points)), process.points.T])
        return replace(self, basis=basis, wanted=process.mean.T - self.classes / 2)


def class_of(outputs: Floats) -> Ints:
    """From shape (outputs, rows), within ±½."""
    classes: Ints = (outputs[0] > 0).astype(int) if len(outputs) == 1 else outputs.argmax(axis=0)
    return classes


def _with_halo(basis: Floats, wanted: Floats, seed: int) -> tuple[Floats, Floats]:
    """Adds a cross of copies around each point, turned at random, which pushes the boundary away from it.

    A few supple units could otherwise thread between the points and be wrong everywhere else.
    """
    from scipy.spatial.distance import cdist

    points = basis[1:].T
    distances = cdist(points, points)
    room = np.where(cdist(wanted.T, wanted.T), distances, distances.max()).min(axis=1)
    arms = np.linalg.qr(np.random.default_rng(seed).normal(size=(*points.shape, 2))).Q.T * HALO * room
    arms = np.pad(arms, ((0, 0), (1, 0), (0, 0)))
    return np.hstack([basis, *(basis + arms), *(basis - arms)]), np.tile(wanted, 1 + 2 * len(arms))


def _spread(table: Floats) -> Floats:
    """Standard deviations: exactly zero for a constant column, and with no underflow for a tiny one."""
    width = np.ptp(table, axis=0)
    width[width < 1 / FARTHEST**2] = 0
    spread: Floats = width * (table / np.where(width, width, 1)).std(axis=0)
    return spread


def _table(values: ArrayLike, name: str) -> Floats:
    """Checks a table, and gives a copy of it. A flat array is a column."""
    table = real_table(values, name).copy()
    if table.ndim not in (1, 2) or not table.size:
        raise InputError(f"{name} needs shape (rows, columns), with at least one of each, not {table.shape}.")
    if not (abs(table) <= FARTHEST).all():
        raise InputError(f"{name} must hold finite numbers within ±1e100, not NaN or infinity.")
    return table.reshape(len(table), -1)


def _one_hot(labels: ArrayLike) -> Floats:
    """Labels in ascending order are the classes: one output for two of them, or else one for each."""
    y = _table(labels, "The labels")
    if y.shape[1] > 1:
        if not np.isin(y, (0, 1)).all():
            raise InputError("Labels in several columns must all be 0 or 1.")
        return y
    names, places = np.unique(y[:, 0], return_inverse=True)
    if len(names) > MOST_CLASSES or (len(names) > 2 and (names % 1).any()):
        raise InputError(
            f"The labels have {len(names):,} different values. Give up to {MOST_CLASSES} classes as whole "
            "numbers, or ask for regression."
        )
    return (places[:, None] == (np.arange(len(names)) if len(names) > 2 else 1)).astype(float)


def _commonest(x: Floats, y: Floats) -> Floats:
    """For each row, the commonest row of y among those at the same point."""
    point = _numbered(x)
    if point.max() == len(x) - 1:
        return y
    pair = _numbered(np.column_stack([point, y]))
    order = np.lexsort((pair, -np.bincount(pair)[pair], point))
    return y[order[np.searchsorted(point[order], point)]]


def _numbered(table: Floats) -> Ints:
    """Equal rows get equal numbers."""
    return np.unique(table, axis=0, return_inverse=True)[1].ravel()
