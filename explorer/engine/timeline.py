"""The moments of a run that one can go back to, in bounded memory."""

from bisect import insort
from collections.abc import Sequence
from math import isfinite, nan
from typing import TYPE_CHECKING

from explorer.document.training import Losses

if TYPE_CHECKING:
    from explorer.learning.training import Epoch

DIGITS = 7
"""An epoch is kept if its number has no more significant binary digits: all up to 128, then 64 an octave."""
MOST_BYTES = 2**27
BYTES = 32
"""That a parameter takes in a kept epoch, once its network has been built."""


class Timeline:
    """Keeps some epochs of a run, and always the latest. A large network keeps fewer, but as fine a curve."""

    def __init__(self, parameters: int, earlier: Sequence[tuple[int, float, float | None]] = ()) -> None:
        """The curve goes on from any `earlier` points."""
        self.moments: list[Epoch] = []
        self._points = list(earlier)
        self._digits = DIGITS
        self._kept: int | None = None
        self._most = max(MOST_BYTES // (BYTES * max(parameters, 1)), 3)

    def add(self, epoch: "Epoch") -> None:
        moments, points = self.moments, self._points
        if moments and epoch.number <= moments[-1].number:
            return self._go_back(epoch)
        # The curve keeps pairs of epochs, or a loss that swings to and fro would look steady.
        if points and not any(_fits_in_digits(points[-1][0] - back, DIGITS) for back in (0, 1)):
            points.pop()
        if moments and not _fits_in_digits(moments[-1].number, self._digits):
            moments.pop()
        # A file cannot hold a loss that has overflowed.
        if isfinite(epoch.loss):
            points.append(_point(epoch))
        moments.append(epoch)
        while len(moments) > self._most:
            if self._digits > 1:
                self._digits -= 1
                moments[:-1] = [each for each in moments[:-1] if _fits_in_digits(each.number, self._digits)]
            else:
                del moments[1]

    def losses(self, at: int | None = None) -> Losses:
        return Losses(tuple(self._points), self._kept if at is None else at)

    def _go_back(self, epoch: "Epoch") -> None:
        """Makes an earlier epoch, with which the run has ended, the last moment, and gives it a point."""
        if epoch.number < self.moments[-1].number:
            self._kept = epoch.number
            self.moments.append(epoch)
            if isfinite(epoch.loss) and all(number != epoch.number for number, _, _ in self._points):
                insort(self._points, _point(epoch))


def _point(epoch: "Epoch") -> tuple[int, float, float | None]:
    held = nan if epoch.held_out is None else epoch.held_out
    return epoch.number, float(epoch.loss), float(held) if isfinite(held) else None


def _fits_in_digits(number: int, digits: int) -> bool:
    return not number % (1 << max(number.bit_length() - digits, 0))
