"""Triangles that adapt to a target of two inputs, so that flat facets through its values are within ε of it.

The domain starts as a grid of cells with alternating diagonals. A triangle that is too far from the target is
cut from its right angle to the middle of its longest side (newest-vertex bisection). So is one that has
another's corner on a side, which keeps the surface free of cracks.
"""

from dataclasses import dataclass, replace
from math import ceil, inf, sqrt

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints
from explorer.constructions.triangle_bounds import bound_facets, halve
from explorer.errors import InputError
from explorer.targets.target import Continuum

MOST_NODES = 100_000
BITS = 31
"""A node is one whole number, i·2^BITS + j, so the mean of two is the node halfway between them."""
SAMPLED, PROVEN = 0.95, 0.999
"""The shares of ε that samples, and that the proof, may reach. The rest is for rounding."""
WASTE = 1.5
"""The nodes that halving takes, against triangles that each use the whole of ε."""
SETTLED = 4000
"""Triangles, from which their errors may tell how many there will be."""
_SAMPLES = np.array([[0, 0.5, 0.5], [0.5, 0.5, 0], [0.5, 0, 0.5], [0.29, 0.32, 0.39]])
"""Weights of the corners. The last point is on no lattice that a wave could hide behind."""


class TooManyNodesError(InputError):
    def __init__(self, error: float, expected: float, sure: bool) -> None:
        self.expected, self.sure = expected, sure
        count = f"{float(f'{min(max(expected, MOST_NODES), 1e15):.2g}'):,.0f}"
        about = "about" if sure and expected < 1e15 else "more than"
        super().__init__(
            f"An error of {error:g} would take {about} {count} ReLUs, one for each corner of the triangles, "
            f"and the limit is {MOST_NODES:,}. Allow a larger error, or take a smaller domain."
        )


@dataclass(frozen=True, eq=False)
class Triangulation:
    domain: Domain
    cells: tuple[int, int]
    """Of the grid that it started as."""
    corners: Ints
    """Nodes, of shape (triangles, 3). The right angle comes first."""
    bound: float = inf
    """On the distance of the facets from the target. It is infinite if the proof was given up."""

    @property
    def pitch(self) -> int:
        """The lattice's steps along a side of a cell. A spare bit lets two nodes be added."""
        return 1 << (BITS - 1 - max(self.cells).bit_length())

    def shares(self, nodes: Ints) -> Floats:
        """Where nodes are, from 0 to 1 along each side of the domain: shape (…, 2)."""
        return lattice(nodes) / (self.pitch * np.array(self.cells))

    def points(self, shares: Floats) -> Floats:
        low, high = np.array(self.domain).T
        points: Floats = np.minimum(low + (high - low) * shares, high)
        return points


def lattice(nodes: Ints) -> Ints:
    """The i and j of nodes: shape (…, 2)."""
    return np.stack([nodes >> BITS, nodes & ((1 << BITS) - 1)], axis=-1)


@np.errstate(all="ignore")
def triangulate(target: Continuum, domain: Domain, error: float) -> Triangulation:
    """Refines by samples, and then wherever the proof finds that they missed something, such as a spike."""
    mesh = _best_start(target, domain, error)
    proven, bound = np.empty(0, np.int64), 0.0
    while len(new := np.flatnonzero(~_among(_names(mesh.corners), proven))):
        shares = mesh.shares(mesh.corners[new])
        heights = _heights(target, mesh.points(shares))
        bounds = bound_facets(target, domain, shares, heights, PROVEN * error)
        if bounds is None:
            return mesh
        good = bounds <= PROVEN * error
        bound = max(bound, bounds[good].max(initial=0))
        proven = np.sort(np.append(proven, _names(mesh.corners[new[good]])))
        errors = np.zeros(len(mesh.corners))
        errors[new[~good]] = error
        mesh = _refine(target, mesh, errors, error, MOST_NODES)
    return replace(mesh, bound=float(bound))


def _best_start(target: Continuum, domain: Domain, error: float) -> Triangulation:
    """Of a few grids, the one that the samples refine least."""
    best, refusals = None, []
    for cells in _grids(target, domain, error):
        start = _grid(domain, cells)
        most = int(0.45 * len(best.corners)) if best else MOST_NODES
        try:
            best = _refine(target, start, _errors(target, start, start.corners), error, most)
        except TooManyNodesError as refusal:
            refusals.append(refusal)
    if not best:
        raise min(refusals, key=lambda each: (not each.sure, each.expected))
    return best


def _grids(target: Continuum, domain: Domain, error: float) -> list[tuple[int, int]]:
    """Cells that the target bends about equally along and across, in two sizes; strips; and a single cell."""
    f = target.on_grid(*(np.linspace(*side, 130) for side in domain))
    bends = [np.nan_to_num(abs(np.diff(f, 2, axis=axis)), posinf=0).max(axis=-1) for axis in (0, 1)]
    way = 1 if bends[0].mean() >= bends[1].mean() else -1
    along, across = bends[::way]
    strips = ceil(min(max(129 * sqrt(along.max() / (8 * SAMPLED * error)), 1), MOST_NODES / 4))
    ratio = min(sqrt((along.mean() + 1e-300) / (across.mean() + 1e-300)), strips)
    grids = [(round(ratio), 1), (min(round(5 * ratio), strips), 5), (1, 1)]
    return [(m, n) if way > 0 else (n, m) for m, n in dict.fromkeys(grids + [(strips, 1)] * (ratio > 4))]


def _grid(domain: Domain, cells: tuple[int, int]) -> Triangulation:
    """Each cell's diagonal joins the two nodes whose i + j is even."""
    empty = Triangulation(domain, cells, np.empty((0, 3), np.int64))
    i, j = np.indices(cells, np.int64).reshape(2, -1)
    odd = (i + j) % 2
    a, b, c, d = ((x << BITS | y) * empty.pitch for x in (i + odd, i + 1 - odd) for y in (j, j + 1))
    return replace(empty, corners=np.concatenate([np.column_stack([apex, a, d]) for apex in (b, c)]))


def _refine(target: Continuum, mesh: Triangulation, errors: Floats, error: float, most: int) -> Triangulation:
    """Halves triangles until all their sampled `errors` are small, and no corner lies on another's side."""
    corners, nodes, expected = mesh.corners, np.unique(mesh.corners), [0.0, 0.0]
    while True:
        doubled = corners + np.roll(corners, 1, axis=1)
        cut = (errors > SAMPLED * error) | _among(doubled, 2 * nodes).any(axis=1)
        if len(nodes) <= most and not cut.any():
            return replace(mesh, corners=corners)
        # Where the target is smooth, and along a kink too, the triangles go as their error.
        expected.append(float(np.maximum(WASTE * errors / error, 1).sum()) / 2)
        sure = len(corners) > SETTLED and expected[-1] < 1.25 * expected[-3]
        if len(nodes) > most or (sure and expected[-1] > 1.3 * most):
            raise TooManyNodesError(error, expected[-1], sure)
        parents = corners[cut]
        if (fine := (lattice(parents[:, 1:]).sum(axis=1) % 4).any(axis=1)).any():
            raise _too_abrupt(target, mesh.points(mesh.shares(parents[fine][0, 0])), error)
        middles = (parents[:, 1] + parents[:, 2]) // 2
        halves = halve(parents, middles)
        corners = np.concatenate([corners[~cut], halves])
        errors = np.concatenate([errors[~cut], _errors(target, mesh, halves)])
        nodes = np.sort(np.append(nodes, middles), kind="stable")
        nodes = nodes[np.diff(nodes, prepend=-1) > 0]


def _errors(target: Continuum, mesh: Triangulation, corners: Ints) -> Floats:
    """The worst that samples show on each of these triangles."""
    shares = mesh.shares(corners.T)
    f = _heights(target, mesh.points(np.concatenate([shares, np.tensordot(_SAMPLES, shares, 1)])))
    errors: Floats = abs(f[3:] - np.tensordot(_SAMPLES, f[:3], 1)).max(axis=(0, 2))
    return errors


def _heights(target: Continuum, points: Floats) -> Floats:
    f = target(points.reshape(-1, 2))
    if (bad := ~np.isfinite(f).all(axis=1)).any():
        raise InputError(f"The target has no value near {_place(target, points.reshape(-1, 2)[bad][0])}.")
    return f.reshape(*points.shape[:-1], target.outputs)


def _names(corners: Ints) -> Ints:
    """A number for each triangle: the sum of its right angle and the middle of its longest side."""
    names: Ints = corners[:, 0] + (corners[:, 1] + corners[:, 2]) // 2
    return names


def _among(values: Ints, ascending: Ints) -> Bools:
    if not len(ascending):
        return np.zeros(values.shape, bool)
    found: Bools = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def _place(target: Continuum, point: Floats) -> str:
    return ", ".join(f"{name} = {x:.6g}" for name, x in zip(target.names(2), point, strict=True))


def _too_abrupt(target: Continuum, point: Floats, error: float) -> InputError:
    return InputError(
        f"Near {_place(target, point)} the target changes too quickly, or is rounded too coarsely, for "
        f"triangles to follow it within {error:g}. Allow a larger error, or change the domain."
    )
