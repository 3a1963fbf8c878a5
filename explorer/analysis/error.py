"""How far a network is from its target: the worst error with its place, and the averages.

Each axis is cut into cells, evenly and more finely around the network's walls. The cells' edges are where
the error is likely to peak. Cells are then cut again where they hold much of it, and sampled for the
averages. The search closes in on the highest peaks of both grids, and on the target's sharpest features.
Last, `averages` samples again until it is sure enough.

It is a search; `proof` gives a bound. With two inputs it visits at most 400 walls per axis, so it can miss
a sliver among thousands of freely placed towers.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from explorer.analysis.averages import Mixture, Strata, finer
from explorer.analysis.grids import divided, jittered, merged, middles, richtmyer, slice_size, strips
from explorer.analysis.peaks import best_of, close_in, highest, peaks, spikes
from explorer.analysis.tally import Averages, Error, Tally
from explorer.analysis.walls import Walls, walls
from explorer.arrays import Domain, Floats, Function, Interval
from explorer.network.network import Network
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum

__all__ = ["Error", "measure", "search"]

UNCERTAINTY = 0.015
"""The share of each average that its uncertainty is brought under."""
SLICES = 400
"""Of work, after which no further round is begun. Work is counted, not timed, so it always ends the same."""

# Points per axis, by the number of inputs.
_GLANCE = {1: 1024, 2: 64}
_EVEN = {1: 12_000, 2: 160}
_SCAN = {1: 120_000, 2: 480}
_AROUND_WALLS = {1: 12_000, 2: 160}
_WHERE_LARGE = {1: 10_000, 2: 60}
_MOST_WALLS = {1: 1_000_000, 2: 400}
_MOST_SLOPES = 4000
_BRIEF = 0.5
_ROUNDING = 1e-14
"""An error below this share of the target's size has no average worth refining."""
_CLOUD = 64
_MANY_UNITS = 3000
_MOST_WALLED = 12
"""Inputs, up to which the cells between walls are visited."""
_COORDINATES = 1 << 19
"""In a batch of scattered points, so that very many inputs get fewer clouds."""
_BATCH_WORK = 2_000_000
"""Points times their cost, so that a network that is slow at each point gets fewer clouds too."""


def measure(network: Network, target: Function, domain: Domain) -> Error:
    """The worst error of `search`, or a worse one that a brief proof meets. The averages are left rough."""
    from explorer.analysis.proof import prove

    (error,) = deque(filter(None, search(network, target, domain, slices=0)), maxlen=1)
    if not isinstance(target, Continuum):
        return error
    proof = prove(network, target, domain, budget=_BRIEF, known=error)
    return replace(error, worst=proof.seen, at=proof.at, output=proof.output)


def search(
    network: Network, target: Function, domain: Domain, *, limit: float | None = None, slices: int = SLICES
) -> Iterator[Error | None]:
    """Yield a quick estimate, then None between slices of work, and last the final Error.

    Given a `limit`, it also goes on until the mean is clearly on one side of that. With no `slices`, the
    averages are what the search for the worst error gives in passing.
    """
    check_inputs(domain, network.inputs)
    return _search(Tally(network, target), domain, limit, slices)


def _search(tally: Tally, domain: Domain, limit: float | None, slices: int) -> Iterator[Error | None]:
    sampler: Strata | Mixture
    sampler, found, tops = yield from (
        _on_grids(tally, domain, slices > 0) if len(domain) <= 2 else _scattered(tally, domain)
    )
    if slices and tally.worst > _ROUNDING * np.abs(tally.target(tops)).max():
        stale = sampler.attend(tops, found)
        while slices > 0 and (stale or not _is_settled(found, limit)):
            if not stale:
                sampler.refine()
            found, spent = yield from _counted(sampler.sample())
            stale, slices = False, slices - spent
    yield tally.result(found, final=True)


def _is_settled(found: Averages, limit: float | None) -> bool:
    if found.rms_uncertainty > UNCERTAINTY * found.rms or found.mean_uncertainty > UNCERTAINTY * found.mean:
        return False
    # Twice the uncertainty, since it is looked at after every round and must hold at each.
    return limit is None or 2 * found.mean_uncertainty <= abs(found.mean - limit)


def _counted(work: Generator[None, None, Averages]) -> Generator[None, None, tuple[Averages, int]]:
    spent = 0
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value, spent
        spent += 1
        yield None


def _on_grids(
    tally: Tally, domain: Domain, averaged: bool
) -> Generator[Error | None, None, tuple[Strata, Averages, Floats]]:
    """Returns the sampler, its first averages, and the points at which the error peaks."""
    inputs = len(domain)
    seen = [walls(tally.network, axis).near(interval) for axis, interval in enumerate(domain)]
    yield _glance(tally, domain, seen)

    edges = [_cells(*pair, inputs) for pair in zip(seen, domain, strict=True)]
    tops: list[Floats] = []
    largest = [np.zeros(len(x)) for x in edges]
    for rows in strips(len(edges[0]), prod(map(len, edges[1:])), slice_size(tally.network)):
        errors = tally.on_grid([edges[0][rows], *edges[1:]])
        tops.append(peaks(errors, edges, rows.start))
        largest[0][rows] = errors.reshape(len(errors), -1).max(axis=1)
        if inputs == 2:
            largest[1] = np.maximum(largest[1], errors.max(axis=0).max(axis=-1))
        yield None

    edges = [_finer(*pair, _WHERE_LARGE[inputs]) for pair in zip(edges, largest, strict=True)]
    if averaged and inputs == 2:
        edges = [merged(*each) for each in zip(domain, edges, map(_slopes, seen), strict=True)]
    sharp = _spikes(tally, domain)
    yield None
    strata = Strata(tally, edges, bool(len(sharp)))
    found = yield from strata.sample()
    features = yield from _features(tally, domain)
    brackets = np.concatenate([best_of(tops + strata.tops), best_of(features)])
    points = yield from close_in(tally.on_grid, domain, brackets)
    return strata, found, np.concatenate([points, sharp])


def _finer(edges: Floats, errors: Floats, cuts: int) -> Floats:
    """Share out more cuts by the squared error on the edges: at a jump, one cell can hold all of it."""
    heights = np.maximum(errors[:-1], errors[1:]) / (errors.max() or 1)
    return finer(edges, np.diff(edges) * heights**2, cuts)


def _slopes(some: Walls) -> Floats:
    """Edges down both slopes of each steep wall, or its foot would lie unseen at the end of a wide cell."""
    some = some[np.flatnonzero(some.gap > 14 * some.width)].thinned(_MOST_SLOPES)
    hard = some.width < 1e-9 * some.gap
    return np.concatenate([some.position[hard], some.across(4)[~hard].ravel()])


def _spikes(tally: Tally, domain: Domain) -> Floats:
    if not isinstance(tally.target, Continuum):
        return np.empty((0, len(domain)))
    if len(points := spikes(tally.target, domain)):
        tally.on_points(points)
    return points


def _features(tally: Tally, domain: Domain) -> Generator[None, None, list[Floats]]:
    """The target's spikes and jumps, as peaks. A fourth difference sees the faintest skirt of a spike."""
    # A round number of cells lands on the places where formulas tend to break.
    axes = [np.linspace(*interval, _SCAN[len(domain)] + 1) for interval in domain]
    found = []
    for rows in strips(len(axes[0]) - 4, prod(map(len, axes[1:])), 1 << 16):
        yield None
        part = [axes[0][rows.start : rows.stop + 4], *axes[1:]]
        wanted = tally.target.on_grid(*part)
        if not np.isfinite(wanted).all():
            tally.on_grid(part)  # raises, naming the place
        rough = np.abs(np.diff(wanted, 4, axis=0))
        for axis in range(1, len(domain)):
            rough[:, 2:-2] += np.abs(np.diff(wanted[2:-2], 4, axis=axis))
        found.append(peaks(rough, axes, rows.start + 2))
    return found


def _glance(tally: Tally, domain: Domain, seen: list[Walls]) -> Error:
    """An estimate from one small grid: random points, and the outlines of some of the walls."""
    count = _GLANCE[len(domain)]
    axes, weights = [], []
    for some, interval in zip(seen, domain, strict=True):
        random = jittered(np.linspace(*interval, count + 1))
        axes.append(merged(interval, random, some.thinned(count // 5).outline()))
        weights.append(np.bincount(np.searchsorted(axes[-1], random), minlength=len(axes[-1])) / count)
    return tally.result(tally.averages(tally.on_grid(axes), weights), final=False)


def _cells(some: Walls, interval: Interval, inputs: int) -> Floats:
    """The edges of the cells along one axis."""
    some = some.thinned(_MOST_WALLS[inputs])
    around = some.samples(max(_AROUND_WALLS[inputs], 3 * len(some) * (inputs > 1)))
    edges = merged(interval, around, some.position)
    return divided(edges, np.ceil(np.diff(edges) / (interval[1] - interval[0]) * _EVEN[inputs]))


def _scattered(
    tally: Tally, domain: Domain
) -> Generator[Error | None, None, tuple[Mixture, Averages, Floats]]:
    """For three inputs or more: quasi-random points, then shrinking clouds around the worst of them."""
    low, high = np.array(domain, dtype=float).T
    inputs, random = len(domain), np.random.default_rng(0)
    points_at_once = min(_COORDINATES // inputs, int(_BATCH_WORK / (tally.network.point_cost + 1)))
    kept = min(max(points_at_once // _CLOUD, 2), 32)
    even = (np.arange(kept * _CLOUD)[:, None] * richtmyer(inputs) + 0.5) % 1
    # A drag waits for the first estimate.
    first = even[: len(even) // 4] if tally.network.hidden_units > _MANY_UNITS else even
    errors = tally.on_points((low + (high - low) * first).clip(low, high))
    yield tally.result(tally.averages(errors, [np.ones(len(first))]), final=False)

    mixture = Mixture(tally, domain, len(even))
    found = yield from mixture.sample()
    tops = [np.array(mixture.tops).clip(low, high), _spikes(tally, domain)]
    # Errors gather on the faces and in the corners, which hold no volume.
    for stretch in 2 ** np.arange(1, 9):
        points = (low + (high - low) * (0.5 + (random.random(even.shape) - 0.5) * stretch)).clip(low, high)
        tops.append(points[highest(tally.on_points(points).max(axis=1), kept)])
        yield None
    if inputs <= _MOST_WALLED:  # Every cell between walls gets the same chance, however narrow it is.
        cells = (merged(side, walls(tally.network, axis).position) for axis, side in enumerate(domain))
        points = np.column_stack([random.choice(middles(edges), len(even)) for edges in cells])
        tops.insert(0, points[highest(tally.on_points(points).max(axis=1), kept)])
    best = np.concatenate(tops)
    best = best[highest(tally.on_points(best).max(axis=1), kept)]
    for radius in np.geomspace(0.25, 1e-4, 40):
        moves = random.normal(0, radius, (kept, _CLOUD, inputs)) * (high - low)
        moves[:, 0] = 0
        clouds = (best[:, None] + moves).clip(low, high)
        errors = tally.on_points(clouds.reshape(-1, inputs)).max(axis=1).reshape(kept, -1)
        best = clouds[np.arange(kept), errors.argmax(axis=1)]
        yield None
    return mixture, found, np.concatenate([best, *tops[:3]])
