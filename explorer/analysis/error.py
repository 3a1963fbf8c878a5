"""How far a network is from its target: the worst error with its place, and the averages.

Each axis is cut into cells, evenly and more finely around the network's walls. The cells' edges are where
the error is likely to peak. One quasi-random point per cell, weighted by its size, gives averages without bias.
The search then closes in on the highest peaks of both grids, and on the target's sharpest features.
"""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from explorer.analysis.grids import jittered, merged, refined, slice_size, staggered, strips
from explorer.analysis.walls import Walls, walls
from explorer.arrays import Domain, Floats, Function, Interval, Ints
from explorer.errors import InputError
from explorer.network.network import Network

# Each by the number of inputs.
_GLANCE = {1: 1024, 2: 64}
_EVEN = {1: 12_000, 2: 160}
_SCAN = {1: 120_000, 2: 480}
_AROUND_WALLS = {1: 12_000, 2: 160}
_MOST_WALLS = {1: 1_000_000, 2: 400}
_PEAKS = {1: 32, 2: 8}


@dataclass(frozen=True)
class Error:
    worst: float
    """The greatest |network − target| found. It is attained at `at`, by the output numbered `output`."""
    at: tuple[float, ...]
    output: int
    rms: float
    mean: float
    """Of the absolute error. Both averages are over the domain and all outputs."""
    final: bool


def measure(network: Network, target: Function, domain: Domain) -> Error:
    """The final result of `search`."""
    (error,) = deque(filter(None, search(network, target, domain)), maxlen=1)
    return error


def search(network: Network, target: Function, domain: Domain) -> Iterator[Error | None]:
    """Yield a quick estimate, then None between slices of work, and last the final Error."""
    if len(domain) != network.inputs:
        raise InputError(f"The network has {network.inputs} inputs, but the domain has {len(domain)}.")
    tally = _Tally(network, target)
    return _on_grids(tally, domain) if len(domain) <= 2 else _scattered(tally, domain)


class _Tally:
    """Evaluates the error, and remembers the worst of it and its sums."""

    def __init__(self, network: Network, target: Function) -> None:
        self.network, self.target = network, target
        self.worst, self.output = -1.0, 0
        self.at: tuple[float, ...] = ()
        self.sums = np.zeros(3)

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """The absolute error, of shape (len(axes[0]), …, outputs)."""
        places = np.broadcast_arrays(*np.ix_(*axes))
        return self._compare(self.network.on_grid(*axes), self.target.on_grid(*axes), places)

    def on_points(self, points: Floats) -> Floats:
        return self._compare(self.network(points), self.target(points), list(points.T))

    def add(self, errors: Floats, weights: Sequence[Floats]) -> None:
        """Count errors towards the averages, with one array of weights per axis of them."""
        for k, values in enumerate((errors, errors * errors)):
            for weight in weights:
                values = np.tensordot(weight, values, 1)
            self.sums[k] += values.mean()
        self.sums[2] += prod(weight.sum() for weight in weights)

    def result(self, final: bool) -> Error:
        mean, square = self.sums[:2] / self.sums[2]
        return Error(self.worst, self.at, self.output, float(np.sqrt(square)), float(mean), final)

    def _compare(self, given: Floats, wanted: Floats, places: Sequence[Floats]) -> Floats:
        if given.shape != wanted.shape:
            raise InputError(
                f"The network has {given.shape[-1]} outputs, but the target has {wanted.shape[-1]}."
            )
        errors = np.abs(given - wanted)
        index = np.unravel_index(errors.argmax(), errors.shape)  # a NaN counts as the greatest
        at = tuple(float(place[index[:-1]]) for place in places)
        if not np.isfinite(errors[index]):
            which = "network's output" if np.isfinite(wanted[index]) else "target"
            what = "undefined" if np.isnan(errors[index]) else "infinite"
            raise InputError(f"The {which} is {what} at {_name(at)}. Choose a domain without that point.")
        if errors[index] > self.worst:
            self.worst, self.at, self.output = float(errors[index]), at, int(index[-1])
        return errors


def _name(at: tuple[float, ...]) -> str:
    names = "xy" if len(at) <= 2 else [f"x{i + 1}" for i in range(len(at))]
    return ", ".join(f"{name} = {value:.6g}" for name, value in zip(names, at, strict=False))


def _on_grids(tally: _Tally, domain: Domain) -> Iterator[Error | None]:
    inputs = len(domain)
    found = [walls(tally.network, axis).near(interval) for axis, interval in enumerate(domain)]
    yield _glance(tally, domain, found)

    edges = [_cells(*pair, inputs) for pair in zip(found, domain, strict=True)]
    sizes = [np.diff(x) for x in edges]
    peaks = []
    for axes, averaged in ((edges, False), ([staggered(x) for x in edges], True)):
        for rows in strips(len(axes[0]), prod(map(len, axes[1:])), slice_size(tally.network)):
            yield None
            errors = tally.on_grid([axes[0][rows], *axes[1:]])
            if averaged:
                tally.add(errors, [sizes[0][rows], *sizes[1:]])
            peaks.append(_peaks(errors, axes, rows.start))
    features = yield from _features(tally, domain)
    yield from _close_in(tally, domain, np.concatenate([_brackets(peaks), _brackets(features)]))
    yield tally.result(final=True)


def _features(tally: _Tally, domain: Domain) -> Generator[None, None, list[Floats]]:
    """The target's spikes and jumps, as peaks. A fourth difference sees the faintest skirt of a spike."""
    # A round number of cells lands on the places where formulas tend to break.
    axes = [np.linspace(*interval, _SCAN[len(domain)] + 1) for interval in domain]
    peaks = []
    for rows in strips(len(axes[0]) - 4, prod(map(len, axes[1:])), 1 << 16):
        yield None
        part = [axes[0][rows.start : rows.stop + 4], *axes[1:]]
        wanted = tally.target.on_grid(*part)
        if not np.isfinite(wanted).all():
            tally.on_grid(part)  # raises, naming the place
        rough = np.abs(np.diff(wanted, 4, axis=0))
        for axis in range(1, len(domain)):
            rough[:, 2:-2] += np.abs(np.diff(wanted[2:-2], 4, axis=axis))
        peaks.append(_peaks(rough, axes, rows.start + 2))
    return peaks


def _brackets(peaks: list[Floats]) -> Floats:
    every = np.concatenate(peaks)
    return every[_highest(every[:, 0, 0], _PEAKS[every.shape[1]]), :, 1:]


def _glance(tally: _Tally, domain: Domain, found: list[Walls]) -> Error:
    """An estimate from one small grid: random points, and the outlines of some of the walls."""
    count = _GLANCE[len(domain)]
    axes, weights = [], []
    for some, interval in zip(found, domain, strict=True):
        random = jittered(np.linspace(*interval, count + 1))
        axes.append(merged(interval, random, some.thinned(count // 5).outline()))
        weights.append(np.bincount(np.searchsorted(axes[-1], random), minlength=len(axes[-1])) / count)
    tally.add(tally.on_grid(axes), weights)
    estimate = tally.result(final=False)
    tally.sums[:] = 0
    return estimate


def _cells(some: Walls, interval: Interval, inputs: int) -> Floats:
    """The edges of the cells along one axis."""
    some = some.thinned(_MOST_WALLS[inputs])
    around = some.samples(max(_AROUND_WALLS[inputs], 3 * len(some) * (inputs > 1)))
    return refined(merged(interval, around), (interval[1] - interval[0]) / _EVEN[inputs])


def _peaks(values: Floats, axes: Sequence[Floats], first_row: int) -> Floats:
    """The highest local maxima of a strip. Shape (peaks, inputs, 4): height, and a bracket low, at, high."""
    values = values[..., 0] if values.shape[-1] == 1 else values.max(axis=-1)
    rows = values.reshape(len(values), -1)
    columns = rows.argmax(axis=1)
    ridge = np.concatenate([[-1], rows[np.arange(len(rows)), columns], [-1]])
    tops = np.flatnonzero((ridge[1:-1] >= ridge[:-2]) & (ridge[1:-1] > ridge[2:]))
    tops = tops[_highest(ridge[tops + 1], _PEAKS[len(axes)])]
    brackets = [
        np.column_stack([ridge[tops + 1], x.take(index[:, None] + [-2, 0, 2], mode="clip")])
        for x, index in zip(axes, (tops + first_row, columns[tops]), strict=False)
    ]
    return np.stack(brackets, axis=1)


def _highest(values: Floats, count: int) -> Ints:
    return np.argpartition(-values, min(count, len(values)) - 1)[:count]


def _close_in(tally: _Tally, domain: Domain, brackets: Floats) -> Iterator[None]:
    """Shrink boxes around their highest points. Shape (boxes, inputs, 3): low, best so far, high."""
    inputs = len(domain)
    steps = np.linspace(0, 1, 17 if inputs == 1 else 6)
    for _ in range(5):
        yield None
        low, at, high = (brackets[..., k, None] for k in range(3))
        x = np.concatenate([low + (at - low) * steps[:-1], at + (high - at) * steps], axis=-1)
        # All the boxes share one grid, since a grid is what a network evaluates quickly.
        axes = [merged(interval, x[:, axis]) for axis, interval in enumerate(domain)]
        errors = tally.on_grid(axes).max(axis=-1)
        index = [np.searchsorted(axes[k], x[:, k]).clip(0, len(axes[k]) - 1) for k in range(inputs)]
        boxes = errors[index[0]] if inputs == 1 else errors[index[0][:, :, None], index[1][:, None, :]]
        best = np.stack(np.unravel_index(boxes.reshape(len(x), -1).argmax(axis=1), boxes.shape[1:]), axis=1)
        brackets = np.take_along_axis(x, (best[..., None] + [-1, 0, 1]).clip(0, x.shape[-1] - 1), axis=-1)


def _scattered(tally: _Tally, domain: Domain) -> Iterator[Error | None]:
    """For three inputs or more: quasi-random points, then shrinking clouds around the worst of them."""
    low, high = np.array(domain, dtype=float).T
    inputs, random = len(domain), np.random.default_rng(0)
    # Multiples of the square roots of primes fill a cube evenly (Richtmyer's sequence).
    primes = [n for n in range(2, 20 * inputs) if all(n % d for d in range(2, int(n**0.5) + 1))]
    strides, batch, kept = np.sqrt(primes[:inputs]) % 1, 2048, 32
    best, heights = np.empty((0, inputs)), np.empty(0)
    for k in range(40):
        unit = (np.arange(k * batch, (k + 1) * batch)[:, None] * strides + 0.5) % 1
        averaged = k < 32
        if not averaged:  # errors gather on the faces and in the corners, which hold no volume
            unit = (0.5 + (unit - 0.5) * 2 ** (k - 31)).clip(0, 1)
        points = low + (high - low) * unit
        errors = tally.on_points(points.clip(low, high))
        if averaged:
            tally.add(errors, [np.ones(batch)])
        best, heights = np.concatenate([best, points]), np.concatenate([heights, errors.max(axis=1)])
        top = _highest(heights, kept)
        best, heights = best[top], heights[top]
        yield None if k else tally.result(final=False)
    for radius in np.geomspace(0.25, 1e-4, 40):
        moves = random.normal(0, radius, (kept, batch // kept, inputs)) * (high - low)
        moves[:, 0] = 0
        clouds = (best[:, None] + moves).clip(low, high)
        errors = tally.on_points(clouds.reshape(-1, inputs)).max(axis=1).reshape(kept, -1)
        best = clouds[np.arange(kept), errors.argmax(axis=1)]
        yield None
    yield tally.result(final=True)
