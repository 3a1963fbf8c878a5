"""Sets of neuron ids as runs, so that a layer of any size is two numbers."""

from typing import Annotated, TypeAlias

import numpy as np
from msgspec import Meta
from numpy.typing import ArrayLike

from explorer.arrays import Ints, distinct

RunNumber: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
"""An id or a number of things. JSON's integers have no bound, but NumPy's have."""
IdRuns: TypeAlias = tuple[tuple[RunNumber, RunNumber], ...]
"""Ascending half-open ranges of ids."""


def runs(ids: ArrayLike) -> IdRuns:
    flat = np.asarray(ids, int).ravel()
    return ascending_runs(flat if (flat[1:] > flat[:-1]).all() else distinct(flat))


def ascending_runs(ids: Ints) -> IdRuns:
    """Of ids that ascend, with none twice."""
    if not len(ids):
        return ()
    if ids[-1] - ids[0] < len(ids):
        return ((int(ids[0]), int(ids[-1]) + 1),)
    breaks = np.diff(ids) > 1
    starts, lasts = ids[np.append(True, breaks)], ids[np.append(breaks, True)]
    return tuple(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))


def among(chosen: IdRuns, ids: Ints) -> Ints:
    """Those of the ascending `ids` that are in the runs. It may be a view of them."""
    spans = np.searchsorted(ids, np.array(chosen, int).reshape(-1, 2))
    pieces = [ids[start:stop] for start, stop in spans.tolist()]
    return pieces[0] if len(pieces) == 1 else np.concatenate([np.empty(0, int), *pieces])
