"""How far a network is from its target: the worst error with its place, and the averages.

Each axis is cut into cells, evenly and more finely around the network's walls. The cells' edges are where
the error is likely to peak. Cells are then cut again where they hold much of it, and one quasi-random point
in each, weighted by its size, gives averages without bias. Last, the search closes in on the highest peaks
of both grids, and on the target's sharpest features.

It is a search; `proof` gives a bound. With two inputs it visits at most 400 walls per axis, so it can miss
a sliver among thousands of freely placed towers.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import replace
from math import prod

import numpy as np

from explorer.analysis.grids import divided, jittered, merged, slice_size, staggered, strips
from explorer.analysis.peaks import best_of, close_in, highest, peaks
from explorer.analysis.proof import prove
from explorer.analysis.tally import Error, Tally
from explorer.analysis.walls import Walls, walls
from explorer.arrays import Domain, Floats, Function, Interval
from explorer.network.network import Network
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum

__all__ = ["Error", "measure", "search"]

# Points per axis, by the number of inputs.
_GLANCE = {1: 1024, 2: 64}
_EVEN = {1: 12_000, 2: 160}
_SCAN = {1: 120_000, 2: 480}
_AROUND_WALLS = {1: 12_000, 2: 160}
_WHERE_LARGE = {1: 30_000, 2: 200}
_MOST_WALLS = {1: 1_000_000, 2: 400}
_BRIEF = 0.5
_CLOUD = 64
_COORDINATES = 1 << 19
"""In a batch of scattered points, so that very many inputs get fewer clouds."""


def measure(network: Network, target: Function, domain: Domain) -> Error:
    """The final result of `search`, or a worse point that a brief proof meets, as on a narrow spike."""
    (error,) = deque(filter(None, search(network, target, domain)), maxlen=1)
    if not isinstance(target, Continuum):
        return error
    proof = prove(network, target, domain, budget=_BRIEF, known=error)
    return replace(error, worst=proof.seen, at=proof.at, output=proof.output)


def search(network: Network, target: Function, domain: Domain) -> Iterator[Error | None]:
    """Yield a quick estimate, then None between slices of work, and last the final Error."""
    check_inputs(domain, network.inputs)
    tally = Tally(network, target)
    return _on_grids(tally, domain) if len(domain) <= 2 else _scattered(tally, domain)


def _on_grids(tally: Tally, domain: Domain) -> Iterator[Error | None]:
    inputs = len(domain)
    seen = [walls(tally.network, axis).near(interval) for axis, interval in enumerate(domain)]
    yield _glance(tally, domain, seen)

    edges = [_cells(*pair, inputs) for pair in zip(seen, domain, strict=True)]
    tops: list[Floats] = []
    largest = [np.zeros(len(x)) for x in edges]
    for rows, errors in _sweep(tally, edges, tops):
        largest[0][rows] = errors.reshape(len(errors), -1).max(axis=1)
        if inputs == 2:
            largest[1] = np.maximum(largest[1], errors.max(axis=0).max(axis=-1))
        yield None

    edges = [_finer(*pair, _WHERE_LARGE[inputs]) for pair in zip(edges, largest, strict=True)]
    sizes = [np.diff(x) for x in edges]
    for rows, errors in _sweep(tally, [staggered(x, axis) for axis, x in enumerate(edges)], tops):
        tally.add(errors, [sizes[0][rows], *sizes[1:]])
        yield None

    features = yield from _features(tally, domain)
    yield from close_in(tally.on_grid, domain, np.concatenate([best_of(tops), best_of(features)]))
    yield tally.result(final=True)


def _sweep(tally: Tally, axes: list[Floats], tops: list[Floats]) -> Iterator[tuple[slice, Floats]]:
    """The errors on a grid, a strip of rows at a time. Their peaks are added to `tops`."""
    for rows in strips(len(axes[0]), prod(map(len, axes[1:])), slice_size(tally.network)):
        errors = tally.on_grid([axes[0][rows], *axes[1:]])
        tops.append(peaks(errors, axes, rows.start))
        yield rows, errors


def _finer(edges: Floats, errors: Floats, budget: int) -> Floats:
    """Share out more cuts by the squared error on the edges: at a jump, one cell can hold all of it."""
    share = np.diff(edges) * (np.maximum(errors[:-1], errors[1:]) / (errors.max() or 1)) ** 2
    # Rounding the running total spends the whole budget, however thinly it is spread.
    cuts = np.round(np.cumsum(share) / max(share.sum(), 1e-300) * budget)
    return divided(edges, 1 + np.diff(cuts, prepend=0))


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
    tally.add(tally.on_grid(axes), weights)
    estimate = tally.result(final=False)
    tally.restart_averages()
    return estimate


def _cells(some: Walls, interval: Interval, inputs: int) -> Floats:
    """The edges of the cells along one axis."""
    some = some.thinned(_MOST_WALLS[inputs])
    around = some.samples(max(_AROUND_WALLS[inputs], 3 * len(some) * (inputs > 1)))
    edges = merged(interval, around, some.position)
    return divided(edges, np.ceil(np.diff(edges) / (interval[1] - interval[0]) * _EVEN[inputs]))


def _scattered(tally: Tally, domain: Domain) -> Iterator[Error | None]:
    """For three inputs or more: quasi-random points, then shrinking clouds around the worst of them."""
    low, high = np.array(domain, dtype=float).T
    inputs, random = len(domain), np.random.default_rng(0)
    # Multiples of the square roots of primes fill a cube evenly (Richtmyer's sequence).
    primes = [n for n in range(2, 20 * inputs) if all(n % d for d in range(2, int(n**0.5) + 1))]
    kept = min(max(_COORDINATES // (_CLOUD * inputs), 2), 32)
    strides, batch = np.sqrt(primes[:inputs]) % 1, kept * _CLOUD
    best, heights = np.empty((0, inputs)), np.empty(0)
    for k in range(40):
        unit = np.arange(k * batch, (k + 1) * batch)[:, None] * strides + 0.5
        unit -= np.floor(unit)  # Several times as fast as % 1.
        averaged = k < 32
        if not averaged:  # errors gather on the faces and in the corners, which hold no volume
            unit = (0.5 + (unit - 0.5) * 2 ** (k - 31)).clip(0, 1)
        points = low + (high - low) * unit
        errors = tally.on_points(points.clip(low, high))
        if averaged:
            tally.add(errors, [np.ones(batch)])
        best, heights = np.concatenate([best, points]), np.concatenate([heights, errors.max(axis=1)])
        top = highest(heights, kept)
        best, heights = best[top], heights[top]
        yield None if k else tally.result(final=False)
    for radius in np.geomspace(0.25, 1e-4, 40):
        moves = random.normal(0, radius, (kept, _CLOUD, inputs)) * (high - low)
        moves[:, 0] = 0
        clouds = (best[:, None] + moves).clip(low, high)
        errors = tally.on_points(clouds.reshape(-1, inputs)).max(axis=1).reshape(kept, -1)
        best = clouds[np.arange(kept), errors.argmax(axis=1)]
        yield None
    yield tally.result(final=True)
