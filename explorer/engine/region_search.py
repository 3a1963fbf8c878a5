"""The search for the linear regions that a scene's plots show."""

import time
from collections.abc import Iterator

import numpy as np

from explorer.analysis.regions import Regions, iter_regions, piecewise_linear
from explorer.arrays import Domain
from explorer.errors import InputError
from explorer.network.network import Network

WAIT_SECONDS = 0.15
"""Seconds for which a picture waits for its regions, before it is shown without them."""


class RegionSearch:
    """One search for linear regions, which each job that needs them moves on and all share."""

    def __init__(self, network: Network, window: Domain) -> None:
        self.regions: Regions | None = None
        self.smooth = piecewise_linear(network)
        """Why the network has no linear regions."""
        self.fault = self.smooth
        """Why none can be given, which may also be that they are too many."""
        self._steps = iter_regions(network, window)
        self._spent = 0.0

    @property
    def done(self) -> bool:
        return self.regions is not None or bool(self.fault)

    def search_briefly(self) -> bool:
        """Searches for as long as a picture can wait, and says whether that was enough."""
        while not self.done and self._spent < WAIT_SECONDS:
            self._advance()
        return self.done

    def finish(self) -> Iterator[None]:
        while not self.done:
            self._advance()
            yield None

    def _advance(self) -> None:
        start = time.perf_counter()
        try:
            with np.errstate(all="ignore"):
                next(self._steps)
        except StopIteration as end:
            self.regions = end.value
        except InputError as fault:
            self.fault = str(fault)
        self._spent += time.perf_counter() - start
