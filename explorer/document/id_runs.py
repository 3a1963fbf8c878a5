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
    ordered = distinct(np.asarray(ids, int))
    if not len(ordered):
        return ()
    breaks = np.diff(ordered) > 1
    starts, lasts = ordered[np.append(True, breaks)], ordered[np.append(breaks, True)]
    return tuple(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))


def among(chosen: IdRuns, ids: Ints) -> Ints:
    """Those of the ascending `ids` that are in the runs."""
    spans = np.searchsorted(ids, np.array(chosen, int).reshape(-1, 2))
    return np.concatenate([np.empty(0, int), *(ids[start:stop] for start, stop in spans.tolist())])
