"""Training to the end, with nobody watching."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from numbers import Real

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.learning import blas
from explorer.learning.settings import Settings
from explorer.learning.starts import reinitialised
from explorer.learning.training import DIVERGED, STALLED, Epoch, EpochRun, training
from explorer.network.network import Network

SECONDS = 30.0
RESTARTS = 6
"""So many fresh starts in a row that are no better end the search."""
PATIENCE = {"Levenberg-Marquardt": 40, "L-BFGS": 300, "Adam": 1000, "SGD": 1000}
"""An attempt has stalled when so many epochs take less than a fiftieth off its loss."""


@dataclass(frozen=True)
class FitOutcome:
    best: Epoch
    epochs: int
    """Of all attempts."""
    reason: str
    failed: bool
    """Whether it diverged, or missed the loss that was asked for."""


def fitted(
    network: Network,
    x: Floats,
    y: Floats,
    settings: Settings,
    classes: bool = False,
    until: float | None = None,
    seconds: float = SECONDS,
    noisy: bool = False,
    watch: Callable[[int, Epoch], object] = lambda *_: None,
) -> FitOutcome:
    """One run; or, while the loss stalls above `until`, further ones from fresh weights.

    Rows that may be `noisy` get a smooth fit, unless `until` says how close the fit is to be.
    After each epoch, `watch` is given their number so far, and the best.
    """
    for name, value in (("until", 0 if until is None else until), ("seconds", seconds)):
        if not (isinstance(value, Real) and float(value) >= 0):
            raise InputError(f"{name} must be a number, zero or more, not {value!r}.")
    search = _FitSearch(-inf if until is None else until, time.monotonic() + seconds, watch)
    with blas.one_thread():
        run = training(network, x, y, settings, classes, noisy and until is None)
        reason = search.follow(run, until is not None)
        attempt = fruitless = 0
        while until is not None and not search.over and reason.startswith(STALLED):
            if fruitless == RESTARTS or not network.hidden_units:
                assert search.best
                search.follow(training(search.best.network, x, y, settings, classes), True, 5)
                reason = STALLED
                break
            before, attempt = search.score, attempt + 1
            fresh = reinitialised(network, x, y, settings.seed + attempt)
            search.note = "Training stalled from the given weights, and began again from new ones."
            reason = search.follow(training(fresh, x, y, settings, classes), True)
            fruitless = 0 if search.score < 0.95 * before else fruitless + 1
    assert search.best
    missed = until is not None and not search.best.loss <= until
    if until is not None and not missed:
        reason = f"Reached a loss of {until:g}."
    elif search.over:
        reason = f"Reached the limit of {seconds:g} seconds."
    return FitOutcome(search.best, search.epochs, reason, missed or reason == DIVERGED)


class _FitSearch:
    """Keeps the best epoch of all the runs that it follows."""

    def __init__(self, until: float, deadline: float, watch: Callable[[int, Epoch], object]) -> None:
        self._until, self._deadline, self._watch = until, deadline, watch
        self.best: Epoch | None = None
        self.score, self.epochs, self.over, self.note = inf, 0, False, ""

    def follow(self, run: EpochRun, impatient: bool, patience: int = 1) -> str:
        lows: deque[float] = deque()
        rival, number = self.score, 0
        while not self.over:
            try:
                epoch = next(run)
            except StopIteration as end:
                return str(end.value)
            if epoch:
                self.epochs, number = self.epochs + (epoch.number > number), epoch.number
                # The margin covers rounding, in float32 and in going back to the data's units.
                reached = epoch.loss <= self._until * (1 - 1e-3)
                score = epoch.total if epoch.held_out is None else epoch.held_out
                if not self.best or reached or (epoch.best and not score >= rival):
                    self.best = replace(epoch, note=self.note) if self.note else epoch
                    self.score = score
                self.over = reached
                self._watch(self.epochs, self.best)
                lows.append(min(epoch.total, lows[-1]) if lows else epoch.total)
                if (
                    impatient
                    and len(lows) > patience * PATIENCE[epoch.method]
                    and lows[-1] > 0.98 * lows.popleft()
                ):
                    break
            self.over |= bool(self.best) and time.monotonic() > self._deadline
        return STALLED
