"""Branch and bound: the boxes on which the error might be greatest are halved until it cannot be."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import cycle
from math import inf

import numpy as np

from explorer.analysis.proof.algebraic import algebraic_bound
from explorer.analysis.proof.covers import covers
from explorer.analysis.proof.strips import NetworkCover, Strip, frame
from explorer.analysis.tally import Error, Tally
from explorer.arrays import Domain, Floats
from explorer.network.envelopes import EPS
from explorer.network.network import Network
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum

BUDGET = 5.0
"""Work is counted, not timed, so that a proof always ends the same way. A unit takes about a second."""
TIGHT = {1: 0.05, 2: 0.2}
"""By the number of inputs: how far above the true worst error a tight bound may be."""
NOISE = 1e-9
"""And this share of the target's size."""
MOST_OPEN = 2_000_000
"""Boxes that wait to be split."""

_AIM = {1: 0.01, 2: 0.1}
_NARROWEST = {1: 1e-60, 2: EPS / 16}
"""A box's share of a side. Floats crowd towards 0, where x^0.1 is still 0.01 at 1e-20."""
# In nanoseconds: a slice of work, the target's part in a box, and the calls that any slice needs.
_SLICE, _TARGET, _CALLS = 5e6, 1000, 1e6
_SAMPLED = 200_000
"""Boxes × parameters, in a slice."""
_FEW, _NEARLY_EXACT = 60, 1e-6
"""Parameters, and the worst error as a share of the target's size."""
_ENOUGH = "It stopped once the bound was low enough."


@dataclass(frozen=True)
class Proof:
    bound: float
    """No output is further than this from its target, anywhere on the domain. It may be infinite."""
    seen: float
    """The worst error met at a point."""
    at: tuple[float, ...]
    tight: bool
    why: str = ""
    """Why it is not tight, as a sentence."""
    output: int = 0
    """The one whose error was `seen`."""


def prove(
    network: Network,
    target: Continuum,
    domain: Domain,
    *,
    enough: float | None = None,
    budget: float = BUDGET,
    known: Error | None = None,
) -> Proof:
    """The result of `iter_proof`."""
    steps = iter_proof(network, target, domain, enough=enough, budget=budget, known=known)
    (proof,) = deque(filter(None, steps), maxlen=1)
    return proof


def iter_proof(
    network: Network,
    target: Continuum,
    domain: Domain,
    *,
    enough: float | None = None,
    budget: float = BUDGET,
    known: Error | None = None,
) -> Iterator[Proof | None]:
    """Yield None between slices of work, and last the Proof.

    With `enough`, it works until the bound is at most that, tight or not, unless it meets a greater error.
    `known` is what a search has found already.
    """
    check_inputs(domain, network.inputs)
    tally, (low, high) = Tally(network, target), np.array(domain, float).T
    tally.on_points(np.array([low, high, (low + high) / 2]))
    if known and known.worst > tally.worst:
        tally.worst, tally.at, tally.output = known.worst, known.at, known.output
    if len(domain) not in TIGHT:
        yield Proof(inf, tally.worst, tally.at, False, "Proofs are for one or two inputs.", tally.output)
        return
    yield None
    if proof := (yield from _by_algebra(tally, target, domain, enough)):
        yield proof
        return
    first, cover = yield from covers(network, domain)
    yield (yield from _BoundSearch(cover, target, high - low, tally, enough, budget).run(first))


def _by_algebra(
    tally: Tally, target: Continuum, domain: Domain, enough: float | None
) -> Generator[None, None, Proof | None]:
    """Tried on the smallest networks, and on those that may be exact. It stops at the first cell in doubt."""
    values = np.abs(target.on_grid(*(np.linspace(*side, 10) for side in domain)))
    size = float(values.max(initial=0, where=np.isfinite(values)))
    if tally.network.parameter_count > _FEW and tally.worst > _NEARLY_EXACT * size:
        return None

    def is_tight(bound: float) -> bool:
        return bound <= tally.worst * (1 + _AIM[len(domain)]) + NOISE / 2 * size

    def is_done(bound: float) -> bool:
        return bound <= enough if enough is not None and tally.worst <= enough else is_tight(bound)

    def accept(bound: float, points: Floats) -> bool:
        if not is_tight(bound):
            tally.on_points(points)
        return is_done(bound)

    bound = max((yield from algebraic_bound(tally.network, target, domain, accept)), tally.worst)
    if not is_done(bound):
        return None
    tight = is_tight(bound)
    return Proof(bound, tally.worst, tally.at, tight, "" if tight else _ENOUGH, tally.output)


def _batch(cover: NetworkCover) -> int:
    return max(int(_SLICE / (cover.cost + _TARGET)), 8)


class _BoundSearch:
    def __init__(
        self,
        cover: NetworkCover,
        target: Continuum,
        sides: Floats,
        tally: Tally,
        enough: float | None,
        budget: float,
    ) -> None:
        self.cover, self.target, self.sides, self.tally, self.enough = cover, target, sides, tally, enough
        self.left = budget * 1e9
        self.tried = min(max(_SAMPLED // (tally.network.parameter_count + 1), 1), 16)
        """How many of a slice's boxes are sampled, for each of two reasons."""
        self.turns = cycle(range(1 + 4 * tally.network.parameter_count // _SAMPLED))
        """One sample of a large network costs as much as a slice, so it waits for turn 0 or a sure gain."""
        self.size = 0.0
        """The greatest |target| met."""
        self.stuck = 0.0
        """The greatest bound of a box that is too narrow to split."""

    @property
    def goal(self) -> float:
        """A box whose bound is no more than this needs no more work."""
        if self.enough is not None and self.tally.worst <= self.enough:
            return max(self.enough, self.stuck)
        return max(self.tally.worst * (1 + _AIM[len(self.sides)]) + NOISE / 2 * self.size, self.stuck)

    def run(self, first: NetworkCover) -> Generator[None, None, Proof]:
        low, high = first.boxes()
        if len(low) * (first.cost + _TARGET) > 4 * self.left:
            return self._proof(inf, "The network is too large for the proof's budget.")
        bounds = yield from self._bounds(first, low, high)
        closed, worst, batch = 0.0, (low[:1], high[:1]), _batch(self.cover)
        while True:
            top = int(bounds.argmax())
            if bounds[top] > closed:
                worst = low[top : top + 1], high[top : top + 1]
            may = np.flatnonzero(bounds > self.goal)
            narrow = may[~self._splittable(low[may], high[may]).any(axis=1)]
            self.stuck = max(self.stuck, bounds[narrow].max(initial=0))
            still = bounds > self.goal
            closed = max(closed, bounds[~still].max(initial=0))
            low, high, bounds = low[still], high[still], bounds[still]
            if not len(bounds) or self.left <= 0 or len(bounds) > MOST_OPEN:
                bound = max(closed, bounds.max(initial=0))
                return self._proof(bound, self._why(bound, *worst, spent=len(bounds) > 0))
            # The worst first, so that the bound is as low as it can be when the budget ends.
            count = min(max(batch, len(bounds) // 4), len(bounds), 16 * batch)
            order = np.argpartition(-bounds, count - 1)
            chosen, rest = order[:count], order[count:]
            self.left -= 100 * len(bounds)
            halves = yield from self._split(low[chosen], high[chosen], bounds[chosen])
            low, high, bounds = (
                np.concatenate([old[rest], new]) for old, new in zip((low, high, bounds), halves, strict=True)
            )

    def _splittable(self, low: Floats, high: Floats) -> Floats:
        """Each side as a share of the domain's, or zero if it is down to rounding."""
        middle, share = (low + high) / 2, (high - low) / self.sides
        return share * ((low < middle) & (middle < high) & (share > _NARROWEST[len(self.sides)]))

    def _split(
        self, low: Floats, high: Floats, bounds: Floats
    ) -> Generator[None, None, tuple[Floats, Floats, Floats]]:
        """Tries every axis, and keeps the halves across the longest unless others are clearly better."""
        n, inputs = low.shape
        lows, highs = (np.tile(ends, (inputs, 2, 1, 1)) for ends in (low, high))
        for axis in range(inputs):
            highs[axis, 0, :, axis] = lows[axis, 1, :, axis] = (low[:, axis] + high[:, axis]) / 2
        found = yield from self._bounds(self.cover, lows.reshape(-1, inputs), highs.reshape(-1, inputs))
        found = np.minimum(found.reshape(inputs, 2, n), bounds)
        shares = self._splittable(low, high).T
        excess = (found - self.goal).clip(1e-300, 1e300).sum(axis=1)
        excess[shares.argmax(axis=0), np.arange(n)] *= 0.8
        best, box = np.where(shares > 0, excess, inf).argmin(axis=0), np.arange(n)
        low, high = (ends[best, :, box].reshape(-1, inputs) for ends in (lows, highs))
        return low, high, found[best, :, box].ravel()

    def _bounds(self, cover: NetworkCover, low: Floats, high: Floats) -> Generator[None, None, Floats]:
        bounds, batch = np.empty(len(low)), _batch(cover)
        for start in range(0, len(low), batch):
            part = slice(start, start + batch)
            with np.errstate(all="ignore"):
                bounds[part] = self._examine(cover, low[part], high[part])
            self.left -= _CALLS + (cover.cost + _TARGET) * len(bounds[part])
            yield None
        return bounds

    def _examine(self, cover: NetworkCover, low: Floats, high: Floats) -> Floats:
        """A bound for each box. The most promising are sampled too."""
        centre, radius = frame(low, high)
        there = self.target.bounds(centre, centre)
        ours = cover.enclose(low, high)
        theirs = Strip.sloped(self.target.enclose(low, high), there, radius)
        least = np.maximum(there[0], -there[1])
        self.size = max(self.size, float(least.max(initial=0, where=np.isfinite(least))))
        # The planes are subtracted before sizes are taken: what is left shrinks as the square of the box.
        gap, rise = ours.value - theirs.value, ours.rise - theirs.rise
        plane = np.abs(gap) + np.abs(rise).sum(axis=0)
        ranges = np.maximum(ours.high - theirs.low, theirs.high - ours.low)
        each = np.fmin(plane + ours.slack + theirs.slack, ranges) * (1 + 8 * EPS) + 1e-300
        each = np.where(np.isnan(each), inf, each)
        bounds: Floats = each.max(axis=1)

        likely = np.nan_to_num(plane - ours.slack - theirs.slack, nan=-inf).max(axis=1)
        if next(self.turns) and likely.max() <= 1.01 * self.tally.worst:
            return bounds
        tried = np.union1d(np.argsort(bounds)[-self.tried :], np.argsort(likely)[-self.tried :])
        if len(tried := tried[bounds[tried] > min(self.goal, 1.01 * self.tally.worst)]):
            output = each[tried].argmax(axis=1)
            uphill = (rise[:, tried, output] * gap[tried, output]).T > 0
            self.tally.on_points(np.concatenate([centre[tried], np.where(uphill, high[tried], low[tried])]))
        return bounds

    def _why(self, bound: float, low: Floats, high: Floats, spent: bool) -> str:
        """From the box with the greatest bound."""
        if self.enough is not None and bound <= self.enough:
            return _ENOUGH
        names = self.target.names(len(self.sides))
        place = ", ".join(f"{name} = {x:.4g}" for name, x in zip(names, (low + high)[0] / 2, strict=True))
        with np.errstate(all="ignore"):
            over = self.target.enclose(low, high)
        if not np.isfinite([over.low, over.high]).all():
            return f"No bound was found on the target near {place}."
        if not np.isfinite([over.least_slope, over.most_slope]).all():
            return f"The target may jump near {place}."
        if spent:
            return "The proof ran out of its budget."
        return f"The error stays in doubt near {place}."

    def _proof(self, bound: float, why: str) -> Proof:
        tally = self.tally
        # The fast paths of evaluation drop tails, so a sample can be a hair above the exact error.
        bound = float(max(bound, tally.worst))
        tight = bound <= tally.worst * (1 + TIGHT[len(self.sides)]) + NOISE * self.size
        return Proof(bound, tally.worst, tally.at, tight, "" if tight else why, tally.output)
