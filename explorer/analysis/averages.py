"""The RMS and the mean of a network's error over a domain, each with its uncertainty.

The points are random, so that nothing periodic can keep step with them and their scatter tells how good an
average is. They are seeded, so the same question always gets the same answer. Each round puts more of them
where the last one was least sure.
"""

from collections.abc import Generator
from math import prod

import numpy as np

from explorer.analysis.grids import divided, merged, richtmyer, slice_size, strips
from explorer.analysis.peaks import highest, peaks
from explorer.analysis.tally import Averages, Tally
from explorer.analysis.walls import only_steps
from explorer.arrays import Domain, Floats, Function, Ints
from explorer.targets.target import Continuum

_BLOCK = 1 << 16
"""The least number of points in a block of a large grid."""
_SLIVER = 20
"""With a worst error of so many times the RMS, a sliver that a whole grid misses could still matter."""
_MOST_UNITS = 3000
"""Larger networks are too slow at scattered points for their slivers to be followed."""
_NODES, _HALVINGS = 1024, 32
_BATCHES, _CENTRES, _SCALES = 32, 4, 2.0 ** np.arange(6)


class Strata:
    """Stratified sampling of one or two inputs: along each axis, two random points in every cell."""

    def __init__(self, tally: Tally, edges: list[Floats], sharp: bool) -> None:
        """`sharp` says that the target has spikes or jumps."""
        self.tally, self.edges, self._sharp = tally, edges, sharp
        self.tops: list[Floats] = []
        """The peaks of the error on the last grid."""
        self._random = np.random.default_rng(0)
        self._needs: list[Floats] = []
        """For each cell of each axis, its share of the next cuts."""
        self._by_lines = False

    def sample(self) -> Generator[None, None, Averages]:
        unit = self.tally.worst or 1.0
        axes = [self._pairs(edges) for edges in self.edges]
        weights: list[Floats] = [np.repeat(np.diff(edges) / np.ptp(edges) / 2, 2) for edges in self.edges]
        shares: list[Floats]
        between: Floats
        if self._by_lines:
            shares, between = [(yield from self._along_lines(axes[0], unit)) * weights[0]], np.zeros(2)
        else:
            shares, between = yield from self._on_grid(axes, weights, unit)
        gaps = [np.abs(share[:, ::2] - share[:, 1::2]) for share in shares]
        # Most cuts go where the pairs disagree, and some to all cells, in case a pair missed something.
        self._needs = [
            _shares(np.convolve(_shares(gap).sum(axis=0) ** (2 / 3), [1, 4, 1])[1:-1]) * 3
            + _shares(share[:, ::2] + share[:, 1::2]).mean(axis=0)
            + 1 / gap.shape[1]
            for gap, share in zip(gaps, shares, strict=True)
        ]
        variances = between + np.sum([(gap * gap).sum(axis=1) for gap in gaps], axis=0)
        return Averages.of(shares[0].sum(axis=1), variances, unit)

    def attend(self, points: Floats, found: Averages) -> bool:
        """Cuts the cells ever finer towards any of these points that may outweigh its cell's samples."""
        heights = self.tally.on_points(points).max(axis=1) / (self.tally.worst or 1)
        sides = []
        for edges, x in zip(self.edges, points.T, strict=True):
            cell = np.searchsorted(edges, x).clip(1, len(edges) - 1)
            sides.append(edges[np.minimum(cell + 1, len(edges) - 1)] - edges[np.maximum(cell - 2, 0)])
        area = np.prod([side / np.ptp(edges) for side, edges in zip(sides, self.edges, strict=True)], axis=0)
        rms, mean = np.array([found.rms, found.mean]) / (self.tally.worst or 1)
        heavy = np.flatnonzero((heights**2 * area > 0.03 * rms**2) | (heights * area > 0.03 * mean))
        if len(self.edges) == 2 and len(heavy):
            heavy = heavy[highest(heights[heavy], 12)]
        steps = np.outer([-1, 1], np.geomspace(1, 1e-7, 14)).ravel()
        self.edges = [
            merged((edges[0], edges[-1]), edges, x[heavy, None] + side[heavy, None] * steps)
            for edges, x, side in zip(self.edges, points.T, sides, strict=True)
        ]
        network = self.tally.network
        if len(self.edges) == 2 and rms * _SLIVER < 1 and network.hidden_units <= _MOST_UNITS:
            self._by_lines = self._sharp or not (only_steps(network, 0) and only_steps(network, 1))
        return self._by_lines or bool(len(heavy))

    def refine(self) -> None:
        for axis, needs in enumerate(self._needs):
            self.edges[axis] = finer(self.edges[axis], needs, len(needs))

    def _pairs(self, edges: Floats) -> Floats:
        phases = np.sort(self._random.random((len(edges) - 1, 2)), axis=1)
        return (edges[:-1, None] + np.diff(edges)[:, None] * phases).ravel().clip(edges[0], edges[-1])

    def _on_grid(
        self, axes: list[Floats], weights: list[Floats], unit: float
    ) -> Generator[None, None, tuple[list[Floats], Floats]]:
        """Every point's share of the two moments, (2, points) for each axis, and the blocks' own variance.

        Walls need many points along each axis, but not every pair of them. So each axis is dealt into hands,
        and a hand of x meets only one hand of y. The work then grows with the axes, not with their product.
        """
        size, lengths = slice_size(self.tally.network), [len(x) for x in axes]
        blocks = min(int((prod(lengths) / max(size, _BLOCK)) ** 0.5), min(lengths) // 64)
        blocks = max(blocks, 1) if len(axes) == 2 else 1
        shares, totals, self.tops = [np.zeros((2, n)) for n in lengths], [], []
        for hands in zip(*(self._dealt(n, blocks) for n in lengths), strict=True):
            part = [x[hand] for x, hand in zip(axes, hands, strict=True)]
            for rows in strips(len(part[0]), prod(map(len, part[1:])), size):
                errors = self.tally.on_grid([part[0][rows], *part[1:]])
                self.tops.append(peaks(errors, part, rows.start))
                for k, moment in enumerate(_moments(errors, unit)):
                    if len(axes) == 2:
                        shares[1][k, hands[1]] += blocks * weights[0][hands[0][rows]] @ moment
                        moment = moment @ (blocks * weights[1][hands[1]])
                    shares[0][k, hands[0][rows]] = moment
                yield None
            totals.append(shares[0][:, hands[0]] @ weights[0][hands[0]] * blocks)
        # A hand's error cancels against the other hands', but its product with its partner's does not.
        between = (np.var(totals, axis=0) / np.maximum(np.mean(totals, axis=0), 1e-300)) ** 2 / blocks
        return [share * weight for share, weight in zip(shares, weights, strict=True)], between

    def _dealt(self, count: int, hands: int) -> list[Ints]:
        """The numbers below `count`. Each run of as many as there are hands is shuffled and dealt."""
        runs = np.arange(-(-count // hands) * hands).reshape(-1, hands)
        return [hand[hand < count] for hand in (self._random.permuted(runs, axis=1) if hands > 1 else runs).T]

    def _along_lines(self, xs: Floats, unit: float) -> Generator[None, None, Floats]:
        """The two moments along y at each x. A grid cannot follow a slanting sliver, but each line can."""
        low, high = self.edges[1][[0, -1]]
        moments = np.zeros((2, len(xs)))
        for rows in strips(len(xs), _NODES + len(self.edges[1]), 4 * slice_size(self.tally.network)):
            y = merged((low, high), self.edges[1], self._pairs(np.linspace(low, high, _NODES // 2)))
            moments[:, rows] = yield from _integrate(self.tally, xs[rows], y, unit)
        return moments / (high - low)


def finer(edges: Floats, shares: Floats, cuts: int) -> Floats:
    """The same cells, with so many more cuts shared out among them."""
    # Rounding the running total spends all the cuts, however thinly they are spread.
    spent = np.round(np.cumsum(_shares(shares)) * cuts)
    return divided(edges, 1 + np.diff(spent, prepend=0))


def _shares(values: Floats) -> Floats:
    shares: Floats = values / np.maximum(values.sum(axis=-1, keepdims=True), 1e-300)
    return shares


def _moments(errors: Floats, unit: float) -> tuple[Floats, Floats]:
    """|error| and its square, over the outputs. In a unit near the worst, no square overflows."""
    first = np.minimum(errors, 1e50 * unit) / unit
    if first.shape[-1] == 1:
        return first[..., 0], first[..., 0] ** 2
    return first.mean(axis=-1), (first * first).mean(axis=-1)


def _integrate(tally: Tally, xs: Floats, y: Floats, unit: float) -> Generator[None, None, Floats]:
    """The trapezium rule along y, shape (2, len(xs)), with cells halved where network or target bends.

    Each is watched by itself, since between a jump of one and a jump of the other lies an error that neither
    end of the cell shows.
    """
    values = np.stack([tally.network.on_grid(xs, y), tally.target.on_grid(xs, y)], axis=2)
    errors = tally.compare(values[:, :, 0], values[:, :, 1], np.broadcast_arrays(xs[:, None], y))
    moments: Floats = np.asarray(np.trapezoid(_moments(errors, unit), y))
    rises, widths = np.diff(values, axis=1), np.diff(y)
    # The first cells to be halved are those whose slope differs most from their neighbours'.
    slopes = np.pad(rises / widths[:, None, None], [(0, 0), (1, 1), (0, 0), (0, 0)], "reflect")
    bends = np.abs(np.diff(slopes, axis=1)).sum(axis=(2, 3))
    doubts = (bends[:, 1:] + bends[:, :-1]) * widths * np.minimum(widths, np.median(widths))
    known = np.stack([values[:, :-1, 1], values[:, 1:, 1]])
    doubts += widths * _unseen(tally.target, xs[:, None], np.stack([y[:-1], y[1:]])[:, None], known)
    beam = 12 * len(xs)
    line, cell = np.unravel_index(highest(doubts.ravel(), 2 * beam), doubts.shape)
    ends, at = np.stack([y[cell], y[cell + 1]]), np.stack([values[line, cell], values[line, cell + 1]])
    for _ in range(_HALVINGS):
        yield None
        points, width = np.column_stack([xs[line], ends.mean(axis=0)]), ends[1] - ends[0]
        middle = np.stack([tally.network(points), tally.target(points)], axis=1)
        inner = _moments(tally.compare(middle[:, 0], middle[:, 1], list(points.T)), unit)
        outer = np.mean(_moments(np.abs(at[:, :, 0] - at[:, :, 1]), unit), axis=1)
        for k, gain in enumerate((inner - outer) * width / 2):
            moments[k] += np.bincount(line, gain, len(xs))
        bend = np.abs(middle - at.mean(axis=0)).sum(axis=(1, 2))
        bend = (bend + _unseen(tally.target, xs[line], ends, at[:, :, 1])).clip(max=1e50 * unit) / unit
        doubt = width * np.maximum(*(bend**k / max(moments[k - 1].mean(), 1e-100) for k in (1, 2)))
        kept = highest(doubt, beam)
        if not len(kept := kept[doubt[kept] > 1e-4]):
            break
        line = np.tile(line[kept], 2)
        ends, at = _halves(ends[:, kept], points[kept, 1]), _halves(at[:, kept], middle[kept])
    return moments


@np.errstate(all="ignore")
def _unseen(target: Function, x: Floats, ends: Floats, values: Floats) -> Floats:
    """How much further the target may range between the two `ends` in y than its `values` there show."""
    if not isinstance(target, Continuum):
        return np.zeros(values.shape[1:-1])
    low, high = (np.stack(np.broadcast_arrays(x, y), axis=-1).reshape(-1, 2) for y in ends)
    least, most = target.bounds(low, high)
    excess = (most - least).reshape(values.shape[1:]) - np.abs(values[1] - values[0])
    return np.nan_to_num(excess, posinf=0).clip(0).sum(axis=-1)


def _halves(ends: Floats, middle: Floats) -> Floats:
    return np.stack([np.concatenate([ends[0], middle]), np.concatenate([middle, ends[1]])])


class Mixture:
    """Importance sampling of any number of inputs: half of the points fill the domain, and the rest fill
    nested boxes around the places where the error is large."""

    def __init__(self, tally: Tally, domain: Domain, size: int) -> None:
        self.tally, self._size, self._parts = tally, size, 1
        """A batch has so many parts, each a slice of work with so many evenly spread points."""
        self._low, self._high = np.array(domain, float).T
        self._random = np.random.default_rng(0)
        self._strides, self._shift = richtmyer(len(domain)), np.zeros(len(domain))
        # Places and lengths are shares of the domain's sides.
        self._centres, self._radii = np.empty((2, 0, len(domain)))
        self._heaviest = self._centres
        self.tops: list[Floats] = []
        """The worst point of each batch of the last round."""

    def sample(self) -> Generator[None, None, Averages]:
        """Estimates the averages. The batches are independent, so their scatter is that of the method."""
        unit, self.tops = self.tally.worst or 1.0, []
        moments, heaviest, loads = np.zeros((_BATCHES, 2)), [], []
        for batch in range(_BATCHES * self._parts):
            points, density = self._draw(batch % self._parts)
            errors = self._errors(points)
            shares = np.array(_moments(errors, unit)) / density
            moments[batch // self._parts] += shares.mean(axis=1) / self._parts
            self.tops.append(self._low + self._sides * points[errors.max(axis=1).argmax()])
            heaviest.append(points[shares[1].argmax()])
            loads.append(shares[1].max())
            yield None
        self._heaviest = np.array(heaviest)[np.argsort(loads)[::-1]]
        return Averages.of(moments.mean(axis=0), moments.var(axis=0, ddof=1) / _BATCHES, unit)

    def attend(self, points: Floats, found: Averages) -> bool:
        """Adds boxes around those of these points at which the error is far above its RMS."""
        heights = self.tally.on_points(points).max(axis=1)
        order = np.argsort(-heights)
        return self._surround((points[order[heights[order] > 5 * found.rms]] - self._low) / self._sides)

    def refine(self) -> None:
        if len(self._centres):
            self._surround(self._heaviest)
        self._parts *= 2

    @property
    def _sides(self) -> Floats:
        return self._high - self._low

    def _errors(self, shares: Floats) -> Floats:
        return self.tally.on_points((self._low + self._sides * shares).clip(self._low, self._high))

    def _surround(self, points: Floats) -> bool:
        """Along each axis, a point's smallest box reaches as far as its error keeps half its height."""
        before, inputs, steps = len(self._centres), len(self._low), np.geomspace(1e-7, 1, 25)
        for point in points:
            if len(self._centres) == before + _CENTRES:
                break
            if (np.abs(point - self._centres) <= 2 * self._radii).all(axis=1).any():
                continue
            height, radii = self._errors(point[None]).max(), np.ones(inputs)
            for axis in range(inputs):
                probes = np.tile(point, (2, len(steps), 1))
                probes[..., axis] += np.outer([-1, 1], steps)
                high = self._errors(probes.reshape(-1, inputs)).max(axis=1).reshape(2, -1) > height / 2
                high &= np.abs(probes[..., axis] - 0.5) <= 0.5
                radii[axis] = steps[high.argmin(axis=1).max()]
            self._centres, self._radii = np.vstack([self._centres, point]), np.vstack([self._radii, radii])
        return len(self._centres) > before

    def _draw(self, part: int) -> tuple[Floats, Floats]:
        """Points, and the density that they are drawn with. A batch is one sequence, shifted at random."""
        if not part:
            self._shift = self._random.random(len(self._low))
        points = np.arange(part * self._size, (part + 1) * self._size)[:, None] * self._strides + self._shift
        points -= np.floor(points)  # Several times as fast as % 1.
        if not len(self._centres):
            return points, np.ones(len(points))
        reach = self._radii[:, None] * _SCALES[:, None]
        low, high = ((self._centres[:, None] + side * reach).clip(0, 1) for side in (-1, 1))
        boxes = low[..., 0].size
        turns = (np.arange(len(points)) * boxes // len(points) + self._random.integers(boxes)) % boxes
        box = np.divmod(turns, len(_SCALES))
        points = np.concatenate([points, low[box] + (high - low)[box] * points])
        # A point in one of a centre's boxes is in all the larger ones too.
        each = 1 / np.maximum((high - low).prod(axis=2), 1e-300) / boxes
        within = np.pad(each[:, ::-1].cumsum(axis=1)[:, ::-1], [(0, 0), (0, 1)])
        density = np.ones(len(points))
        for centre, radii, densities in zip(self._centres, self._radii, within, strict=True):
            density += densities[_SCALES.searchsorted(np.abs((points - centre) / radii).T.copy().max(axis=0))]
        return points, density / 2
