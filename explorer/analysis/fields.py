"""A network and its target over two inputs, as images."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explorer.analysis.grids import defined, merged, middles, slice_size, strips
from explorer.analysis.walls import Walls, tower_walls
from explorer.arrays import Bools, Domain, Floats, Function, Interval, Ints
from explorer.network.network import Network

_FINEST, _FINEST_IN_PREVIEW = 6, 4
"""In pixels: narrower towers are taken whole, since a part of one would beat against the pixels."""
_MOST_WALLS = 400


@dataclass(frozen=True)
class Field:
    """Arrays [i along x, j along y] over the window's pixels. Without a target, the last two are None."""

    network: Floats
    target: Floats | None
    residual: Floats | None
    """Network − target where it is largest in the pixel; positive if it goes about as far both ways."""


def field(
    network: Network,
    target: Function | None,
    window: Domain,
    shape: tuple[int, int],
    exact: bool,
    output: int = 0,
) -> Iterator[Field | None]:
    """A generator: it yields None between slices of work, and last the Field.

    A preview is one slice, with one sample per pixel. The `exact` one gives each pixel's mean of the
    network. The target is taken at the centres. Where it is undefined, it and the residual are NaN.
    """

    def evaluate(function: Function, xs: Floats, ys: Floats) -> Floats:
        return defined(function.on_grid(xs, ys)[..., output])

    finest = _FINEST if exact else _FINEST_IN_PREVIEW
    pixels = [
        _PixelAxis(tower_walls(network, axis).near(interval), interval, count, finest)
        for axis, (interval, count) in enumerate(zip(window, shape, strict=True))
    ]
    if exact:
        yield from _exact(evaluate, network, target, *pixels)
    else:
        yield _preview(evaluate, network, target, *pixels)


_Evaluate = Callable[[Function, Floats, Floats], Floats]


class _PixelAxis:
    """The pixels along one axis, and the walls among them."""

    def __init__(self, seen: Walls, interval: Interval, count: int, finest: int) -> None:
        self.walls, self.interval, self.count = seen, interval, count
        self.edges = np.linspace(*interval, count + 1)
        self.centres = middles(self.edges)
        self.size = self.edges[1] - self.edges[0]
        self.after: Ints = np.searchsorted(seen.position, self.centres).clip(1, max(1, len(seen) - 1))
        """The wall that ends the tower under each pixel."""
        self.crowded: Bools = np.zeros(count, bool)
        if len(seen) > 3:
            # An outer tower reaches past the domain, so it goes by its neighbour's width.
            width = np.diff(seen.position)[(self.after - 1).clip(1, len(seen) - 3)]
            # Unless more than that is in sight, as it may be among towers of many widths.
            width = np.maximum(width, np.diff(seen.position.clip(*interval))[self.after - 1])
            within = (seen.position[0] < self.centres) & (self.centres < seen.position[-1])
            self.crowded = within & (width < finest * self.size * 0.999)

    def glance(self) -> Floats:
        """Shape (2, pixels): a sample that does not depend on how pixels fall on towers, and a spare.

        The spare is the same, but among crowded towers it is on a wall, where they may leak.
        """
        x, seen = self.centres.copy(), self.walls
        inside = seen.inside(self.interval)
        sharp = inside.position[inside.width < self.size]
        x[(np.searchsorted(self.edges, sharp) - 1).clip(0)] = sharp
        spare = x
        if self.crowded.any():
            # By turns the two ends of the tower's top, between which lies the whole range of its error.
            left, right = seen[self.after - 1].outline()[:, 4], seen[self.after].outline()[:, 1]
            x = np.where(self.crowded, np.where(np.arange(self.count) % 2, right, left), x)
            shared = self.after[np.arange(self.count) // 2 * 2].clip(max=len(seen) - 2)
            spare = np.where(self.crowded, seen.position[shared], x)
        return np.stack([x, spare]).clip(*self.interval)

    def bins(self) -> "_Bins":
        """Each pixel gathers from itself, or where they are crowded, from the whole towers under it."""
        low, high = self.edges[:-1], self.edges[1:]
        around = self.walls.thinned(_MOST_WALLS)
        free = ~self.crowded
        if self.crowded.any():
            position = self.walls.position
            first = np.minimum(self.walls.nearest(low), self.after - 1)
            last = np.maximum(self.walls.nearest(high), self.after)
            low = np.where(free, low, position[first]).clip(*self.interval)
            high = np.where(free, high, position[last]).clip(*self.interval)
        even = np.linspace(low[free], high[free], 3 if self.count < 200 else 2)
        around_walls = around.samples(max(400, 3 * len(around)))
        return _Bins(merged(self.interval, even, low, high, around_walls), low, high)


class _Bins:
    """Samples x along one axis, and the stretch of them from low to high that each pixel gathers."""

    def __init__(self, x: Floats, low: Floats, high: Floats) -> None:
        self.x = x
        first, last = np.searchsorted(x, low), np.searchsorted(x, high)
        self.members = np.minimum(first + np.arange((last - first).max() + 1)[:, None], last)
        """Shape (most samples, pixels). A pixel with fewer repeats its last."""
        at = x[self.members]
        weights = np.diff(at, axis=0, prepend=at[:1]) + np.diff(at, axis=0, append=at[-1:]) + 1e-300
        pixel = np.broadcast_to(np.arange(len(low)), at.shape)
        self.mean = sparse.csr_array(
            ((weights / weights.sum(axis=0)).ravel(), (pixel.ravel(), self.members.ravel())),
            (len(low), len(x)),
        )
        """The trapezoid rule."""

    def extreme(self, which: np.ufunc, values: Floats) -> Floats:
        result = values[self.members[0]]
        for rows in self.members[1:]:
            which(result, values[rows], out=result)
        return result


def _preview(evaluate: _Evaluate, network: Network, target: Function | None, *pixels: _PixelAxis) -> Field:
    (xs, i), (ys, j) = (np.unique(axis.glance(), return_inverse=True) for axis in pixels)
    values = evaluate(network, xs, ys)
    given = values[i[0]][:, j[0]]
    if target is None:
        return Field(given, None, None)
    residual = values - evaluate(target, xs, ys)
    own, spare = residual[i[0]][:, j[0]], residual[i[1]][:, j[1]]
    low, high = np.fmin(own, spare), np.fmax(own, spare)
    for k, axis in enumerate(pixels):
        if axis.crowded.any():
            index = np.arange(axis.count)
            partner = np.where(axis.crowded, np.abs(index - 1), index).clip(0, axis.count - 1)
            low, high = np.minimum(low, low.take(partner, k)), np.maximum(high, high.take(partner, k))
    wanted = evaluate(target, pixels[0].centres, pixels[1].centres)
    return Field(given, wanted, _larger(low, high, pixels))


def _exact(
    evaluate: _Evaluate, network: Network, target: Function | None, *pixels: _PixelAxis
) -> Iterator[Field | None]:
    across, up = (axis.bins() for axis in pixels)
    # Each strip is reduced along y at once, so that no array holds all the samples.
    mean, low, high = np.empty((3, len(across.x), pixels[1].count))
    for rows in strips(len(across.x), len(up.x), slice_size(network)):
        yield None
        given = np.ascontiguousarray(evaluate(network, across.x[rows], up.x).T)
        mean[rows] = (up.mean @ given).T
        if target is not None:
            residual = given - evaluate(target, across.x[rows], up.x).T
            low[rows], high[rows] = up.extreme(np.fmin, residual).T, up.extreme(np.fmax, residual).T
    yield None
    if target is None:
        yield Field(across.mean @ mean, None, None)
        return
    larger = _larger(across.extreme(np.fmin, low), across.extreme(np.fmax, high), pixels)
    yield None
    wanted = evaluate(target, pixels[0].centres, pixels[1].centres)
    yield Field(across.mean @ mean, wanted, larger)


def _larger(low: Floats, high: Floats, pixels: tuple[_PixelAxis, ...]) -> Floats:
    """The size of the larger, with its sign. Across whole towers the two nearly tie, and must not flicker."""
    margin = 3 if any(axis.crowded.any() for axis in pixels) else 1
    size = np.maximum(high, -low)
    return np.where(-low > margin * high, -size, size)
