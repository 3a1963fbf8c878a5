"""Finds the range that values have without a stray few: outlying rows of a table, or those near a pole."""

from functools import lru_cache

import numpy as np

from explorer.arrays import Floats, Interval
from explorer.targets.target import Samples

FEWEST_ROWS = 12
MOST_STRAYS = 20
GAP = 3
"""A stray value lies further from all the others than this many times their whole range."""


@lru_cache(maxsize=4)
def range_without_outliers(samples: Samples, output: int) -> Interval | None:
    """The range of a table's values without its outliers, or None if it has none.

    An outlier stands alone. Where two neighbouring rows both leave the rest they show a narrow peak, and
    where the rest are nearly level the peak is all that there is to see.
    """
    values, points = samples.values[:, output], samples.points
    if len(values) < FEWEST_ROWS:
        return None
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    if not (stray := abs(values - np.clip(values, low, high)) > GAP * (high - low)).any():
        return None
    if low == high or stray.sum() > min(max(len(values) // 50, 1), MOST_STRAYS):
        return None
    low, high = values[~stray].min(), values[~stray].max()
    if (abs(values - np.clip(values, low, high))[stray] <= GAP * (high - low)).any():
        return None  # A long tail, or the flank of a peak.
    scaled = points / np.maximum(np.ptp(points, axis=0), 1e-300)
    for row in np.flatnonzero(stray):
        nearest = np.argpartition(((scaled - scaled[row]) ** 2).sum(axis=1), 2)[:3]
        if stray[nearest].sum() > 1:
            return None
    return float(low), float(high)


def range_without_tails(*arrays: Floats) -> Interval | None:
    """The range of all but the furthest values, or None if those would not flatten the rest."""
    values = np.concatenate([array[np.isfinite(array)] for array in arrays])
    if len(values) < FEWEST_ROWS:
        return None
    low, high = np.quantile(values, [0.04, 0.96], method="nearest").tolist()
    span, least, most = high - low, float(values.min()), float(values.max())
    if not 0 < GAP * span < most - least:
        return None
    return max(least, low - span / 2), min(most, high + span / 2)
