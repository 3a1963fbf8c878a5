"""Branch and bound: the boxes on which the error might be greatest are halved until it cannot be."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from math import inf

import numpy as np

from explorer.analysis.peaks import highest
from explorer.analysis.proof.algebraic import algebraic_bound
from explorer.analysis.proof.borders import SharedJumps
from explorer.analysis.proof.covers import covers
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.planes import ErrorCover, Findings, Planes
from explorer.analysis.proof.taylor_networks import TaylorCover, suits
from explorer.analysis.proof.towers import TowerCover
from explorer.analysis.tally import Error, Tally
from explorer.arrays import Domain, Floats, Ints
from explorer.network.envelopes import EPS
from explorer.network.network import Network
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum

BUDGET = 5.0
"""Work is counted, not timed, so that a proof always ends the same way. A unit takes about a second."""
MOST_INPUTS = 4
TIGHT = 0.05, 0.2
"""How far above the true worst error a tight bound may be, for one input and for more."""
NOISE = 1e-9
"""And this share of the target's size."""
MOST_OPEN = 2_000_000
"""Boxes that wait to be split."""

_LINKS_PER_BUDGET, _MOST_BUDGETS = 1_000_000, 15
_AIM = 0.01, 0.1
_NARROWEST = 1e-60, EPS / 16
"""A box's share of a side. Floats crowd towards 0, where x^0.1 is still 0.01 at 1e-20."""
_SLICE = 5e6
"""Nanoseconds of work."""
_SAMPLED = 200_000
"""Boxes × parameters, in a slice."""
_FEW, _NEARLY_EXACT = 60, 1e-6
"""Parameters, and the worst error as a share of the target's size."""
_TRACED = 32
"""Open boxes in which a jump is sought at a time."""
_BESIDE = 1e-14
"""How far from a jump it is sampled, as a share of the domain: just clear of rounding."""
_ENOUGH = "It stopped once the bound was low enough."
_EXCEEDED = "It stopped once it met a greater error than was asked for."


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
    as_typed: bool = False,
) -> Iterator[Proof | None]:
    """Yield None between slices of work, and last the Proof.

    With `enough`, it stops as soon as the bound is at most that, tight or not, or it meets a greater error.
    `known` is what a search has found already. If `as_typed`, a step of the network and a jump of the target
    that only rounding parts are taken to be in one place.
    """
    check_inputs(domain, network.inputs)
    tally, (low, high) = Tally(network, target), np.array(domain, float).T
    jumps = SharedJumps(network, target, domain) if as_typed and len(domain) <= MOST_INPUTS else None
    search = _BoundSearch(
        tally, target, high - low, enough, budget, jumps if jumps and jumps.shared.any() else None
    )
    search.sample(
        np.array([low, high, (low + high) / 2, low + (high - low) * np.sin(1 + np.arange(len(low))) ** 2])
    )
    if known and known.worst > tally.worst and len(search.off_jumps(np.array([known.at]))):
        tally.worst, tally.at, tally.output = known.worst, known.at, known.output
    if len(domain) > MOST_INPUTS:
        yield search.proof(inf, f"Proofs are for up to {MOST_INPUTS} inputs.")
        return
    if search.exceeded:
        yield search.proof(inf, _EXCEEDED)
        return
    yield None
    if proof := (yield from _by_algebra(tally, target, domain, enough, search.sample)):
        yield proof
        return
    if suits(network, target, domain):
        with np.errstate(all="ignore"):
            planes = Planes(Layers(network, domain), target)
        yield (yield from search.run_in_turn(planes, TaylorCover(network, target, domain)))
        return
    first, cover = yield from covers(network, domain)
    if isinstance(cover, TowerCover):  # Each tower needs a few boxes, however many there are.
        search.left *= min(max(network.link_count / _LINKS_PER_BUDGET, 1), _MOST_BUDGETS)
    yield (yield from search.run(Planes(first, target), Planes(cover, target)))


def _by_algebra(
    tally: Tally, target: Continuum, domain: Domain, enough: float | None, sample: Callable[[Floats], None]
) -> Generator[None, None, Proof | None]:
    """Tried on the smallest networks, and on those that may be exact. It stops at the first cell in doubt."""
    values = np.abs(target.on_grid(*(np.linspace(*side, 10) for side in domain)))
    size = float(values.max(initial=0, where=np.isfinite(values)))
    if tally.network.parameter_count > _FEW and tally.worst > _NEARLY_EXACT * size:
        return None

    def is_tight(bound: float) -> bool:
        return bound <= tally.worst * (1 + _AIM[len(domain) > 1]) + NOISE / 2 * size

    def is_done(bound: float) -> bool:
        return is_tight(bound) if enough is None else bound <= enough

    def accept(bound: float, points: Floats) -> bool:
        if not is_tight(bound):
            sample(points)
        return is_done(bound)

    bound = max((yield from algebraic_bound(tally.network, target, domain, accept)), tally.worst)
    if not is_done(bound):
        return None
    tight = is_tight(bound)
    return Proof(bound, tally.worst, tally.at, tight, "" if tight else _ENOUGH, tally.output)


def _batch(cover: ErrorCover) -> int:
    return max(int(_SLICE / cover.cost), 8)


class _BoundSearch:
    def __init__(
        self,
        tally: Tally,
        target: Continuum,
        sides: Floats,
        enough: float | None,
        budget: float,
        jumps: SharedJumps | None,
    ) -> None:
        self.tally, self.target, self.sides, self.enough, self.jumps = tally, target, sides, enough, jumps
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
    def exceeded(self) -> bool:
        return self.enough is not None and self.tally.worst > self.enough

    @property
    def goal(self) -> float:
        """A box whose bound is no more than this needs no more work."""
        if self.enough is not None:
            return max(self.enough, self.stuck)
        return max(self.tally.worst * (1 + _AIM[len(self.sides) > 1]) + NOISE / 2 * self.size, self.stuck)

    def off_jumps(self, points: Floats) -> Floats:
        return points[~self.jumps.touches(points)] if self.jumps else points

    def sample(self, points: Floats) -> None:
        if len(points := self.off_jumps(points)):
            self.tally.on_points(points)

    def run_in_turn(self, cheap: ErrorCover, close: ErrorCover) -> Generator[None, None, Proof]:
        """Gives the cheap cover the work of the close one's first boxes, which settles most large errors."""
        trial = min(len(close.boxes()[0]) * close.cost, self.left / 4)
        rest, self.left = self.left - trial, trial
        first = yield from self.run(cheap, cheap)
        self.left, self.stuck = self.left + rest, 0.0
        if self.exceeded or first.bound <= self.goal:
            return first
        second = yield from self.run(close, close)
        return self.proof(min(first.bound, second.bound), second.why)

    def run(self, first: ErrorCover, cover: ErrorCover) -> Generator[None, None, Proof]:
        """`first` gives and bounds the first boxes, and `cover` their halves."""
        low, high = first.boxes()
        if len(low) * first.cost > 4 * self.left:
            return self.proof(inf, "The network is too large for the proof's budget.")
        bounds, axes = yield from self._bounds(first, low, high)
        closed, worst, batch, rounds = 0.0, (low[:1], high[:1]), _batch(cover), count(1)
        while True:
            top = int(bounds.argmax())
            if bounds[top] > closed:
                worst = low[top : top + 1], high[top : top + 1]
            may = np.flatnonzero(bounds > self.goal)
            if len(may) and next(rounds).bit_count() == 1:
                highest_open = may[highest(bounds[may], _TRACED)]
                self._trace_jumps(low[highest_open], high[highest_open])
            narrow = may[~self._splittable(low[may], high[may]).any(axis=1)]
            self.stuck = max(self.stuck, bounds[narrow].max(initial=0))
            still = bounds > self.goal
            closed = max(closed, bounds[~still].max(initial=0))
            low, high, bounds, axes = low[still], high[still], bounds[still], axes[still]
            if not len(bounds) or self.exceeded or self.left <= 0 or len(bounds) > MOST_OPEN:
                bound = max(closed, bounds.max(initial=0))
                return self.proof(bound, self._why(bound, *worst, spent=len(bounds) > 0))
            # The worst first, so that the bound is as low as it can be when the budget ends.
            taken = min(max(batch, len(bounds) // 4), len(bounds), 16 * batch)
            order = np.argpartition(-bounds, taken - 1)
            chosen, rest = order[:taken], order[taken:]
            self.left -= 100 * len(bounds)
            halves = yield from self._split(cover, low[chosen], high[chosen], bounds[chosen], axes[chosen])
            low, high = np.concatenate([low[rest], halves[0]]), np.concatenate([high[rest], halves[1]])
            bounds, axes = np.concatenate([bounds[rest], halves[2]]), np.concatenate([axes[rest], halves[3]])

    @np.errstate(all="ignore")
    def _trace_jumps(self, low: Floats, high: Floats) -> None:
        """Samples just either side of the target's jumps in these boxes, which it finds by bisection.

        A network that does not jump in the same place is off by half the jump on one side.
        """
        over = self.target.enclose(low, high)
        rough = ~np.isfinite(over.most_slope - over.least_slope).all(axis=(1, 2))
        if not rough.any():
            return
        self.left -= _SLICE
        low, high, inputs = low[rough], high[rough], low.shape[1]
        corners = np.where(np.indices([2] * inputs).reshape(inputs, -1).T[:, None], high, low)
        values = self.target(corners.reshape(-1, inputs)).reshape(len(corners), len(low), -1)
        start, end = (
            corners[0],
            corners[np.abs(values - values[0]).max(axis=2).argmax(axis=0), np.arange(len(low))],
        )
        length = (np.abs(end - start) / np.maximum(-low, high).clip(self.sides)).max(axis=1, keepdims=True)
        margin = np.nan_to_num((end - start) * _BESIDE / length)
        for _ in range(50):
            middle = (start + end) / 2
            before, there, after = np.split(self.target(np.concatenate([start, middle, end])), 3)
            early = (np.abs(there - before).max(axis=1) >= np.abs(after - there).max(axis=1))[:, None]
            start, end = np.where(early, start, middle), np.where(early, middle, end)
        beside = np.stack([start - margin, end + margin]).clip(low, high)
        self.sample(beside[:, : 2 * self.tried].reshape(-1, inputs))

    def _splittable(self, low: Floats, high: Floats) -> Floats:
        """Each side as a share of the domain's, or zero if it is down to rounding."""
        middle, share = (low + high) / 2, (high - low) / self.sides
        return share * ((low < middle) & (middle < high) & (share > _NARROWEST[len(self.sides) > 1]))

    def _split(
        self, cover: ErrorCover, low: Floats, high: Floats, bounds: Floats, axes: Ints
    ) -> Generator[None, None, tuple[Floats, Floats, Floats, Ints]]:
        """Halves each box across its axis."""
        if (axes < 0).any():
            return (yield from self._split_by_trial(cover, low, high, bounds))
        across, middle = axes[:, None] == np.arange(low.shape[1]), (low + high) / 2
        low, high = (
            np.vstack([low, np.where(across, middle, low)]),
            np.vstack([np.where(across, middle, high), high]),
        )
        found, axes = yield from self._bounds(cover, low, high)
        return low, high, np.minimum(found, np.tile(bounds, 2)), axes

    def _split_by_trial(
        self, cover: ErrorCover, low: Floats, high: Floats, bounds: Floats
    ) -> Generator[None, None, tuple[Floats, Floats, Floats, Ints]]:
        """Tries every axis, and keeps the halves across the longest unless others are clearly better."""
        n, inputs = low.shape
        lows, highs = (np.tile(ends, (inputs, 2, 1, 1)) for ends in (low, high))
        for axis in range(inputs):
            highs[axis, 0, :, axis] = lows[axis, 1, :, axis] = (low[:, axis] + high[:, axis]) / 2
        found, _ = yield from self._bounds(cover, lows.reshape(-1, inputs), highs.reshape(-1, inputs))
        found = np.minimum(found.reshape(inputs, 2, n), bounds)
        shares = self._splittable(low, high).T
        excess = (found - self.goal).clip(1e-300, 1e300).sum(axis=1)
        excess[shares.argmax(axis=0), np.arange(n)] *= 0.8
        best, box = np.where(shares > 0, excess, inf).argmin(axis=0), np.arange(n)
        low, high = (ends[best, :, box].reshape(-1, inputs) for ends in (lows, highs))
        return low, high, found[best, :, box].ravel(), np.full(2 * n, -1)

    def _bounds(
        self, cover: ErrorCover, low: Floats, high: Floats
    ) -> Generator[None, None, tuple[Floats, Ints]]:
        """A bound for each box, and the axis to halve it across, or −1 if the cover cannot tell."""
        bounds, axes, batch = np.empty(len(low)), np.full(len(low), -1), _batch(cover)
        for start in range(0, len(low), batch):
            part = slice(start, start + batch)
            with np.errstate(all="ignore"):
                found = self._examine(cover, low[part], high[part])
            bounds[part] = found.bounds
            if found.blame is not None:
                sides = self._splittable(low[part], high[part])
                axes[part] = np.where(sides > 0, found.blame + 1e-3 * sides, -1).argmax(axis=1)
            yield None
        return bounds, axes

    def _examine(self, cover: ErrorCover, low: Floats, high: Floats) -> Findings:
        """Bounds the boxes, and samples the most promising."""
        found = cover.examine(low, high)
        if self.jumps:
            found = self.jumps.tighten(found, low, high)
        self.size, self.left = max(self.size, found.size), self.left - found.work
        if next(self.turns) and found.likely.max() <= 1.01 * self.tally.worst:
            return found
        tried = np.union1d(highest(found.bounds, self.tried), highest(found.likely, self.tried))
        tried = tried[found.bounds[tried] > min(self.goal, 1.01 * self.tally.worst)]
        self.sample(np.concatenate([(low[tried] + high[tried]) / 2, found.peaks[tried]]))
        return found

    def _why(self, bound: float, low: Floats, high: Floats, spent: bool) -> str:
        """From the box with the greatest bound."""
        if self.enough is not None and bound <= self.enough:
            return _ENOUGH
        if self.exceeded:
            return _EXCEEDED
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

    def proof(self, bound: float, why: str) -> Proof:
        tally = self.tally
        # The fast paths of evaluation drop tails, so a sample can be a hair above the exact error.
        bound = float(max(bound, tally.worst))
        tight = bound <= tally.worst * (1 + TIGHT[len(self.sides) > 1]) + NOISE * self.size
        return Proof(bound, tally.worst, tally.at, tight, "" if tight else why, tally.output)
