"""Heights for towers from rows of data, which give no value at a cell's centre."""

from functools import lru_cache

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs


@lru_cache(maxsize=2)
def cell_means(data: Data, domain: Domain, count: int) -> Floats:
    """The mean of the rows in each of `count` cells per axis: shape (count, …, outputs).

    An empty cell takes the mean of the nearest filled one, in cell widths, so that the towers never leave the
    range of the data. Rows outside the domain are not counted; with none inside, every height is 0.
    """
    from scipy.ndimage import distance_transform_edt

    check_inputs(domain, data.inputs, "The data have")
    places, values = _inside(data, domain)
    shape = (count,) * len(domain)
    cells = np.zeros(places.shape[1], np.intp)
    for along in places:
        cells *= count
        cells += (along * count).astype(np.intp)
    rows = np.bincount(cells, minlength=count ** len(domain))
    sums = np.column_stack([np.bincount(cells, column, len(rows)) for column in values])
    means = (sums / np.maximum(rows, 1)[:, None]).reshape(*shape, -1)
    if rows.any() and not rows.all():
        empty = rows.reshape(shape) == 0
        means = means[tuple(distance_transform_edt(empty, return_distances=False, return_indices=True))]
    means.flags.writeable = False
    return means


@lru_cache(maxsize=1)
def _inside(data: Data, domain: Domain) -> tuple[Floats, Floats]:
    """The rows in the domain, by column, with their inputs in [0, 1). A drag of the count reuses them."""
    low, high = np.array(domain).T[:, :, None]
    places = (np.ascontiguousarray(data.points.T) - low) / (high - low)
    inside = ((places >= 0) & (places <= 1)).all(axis=0)
    return np.minimum(places.compress(inside, axis=1), 1 - 1e-15), data.values.T.compress(inside, axis=1)
