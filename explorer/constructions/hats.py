"""A surface of flat triangles as two layers of ReLUs: a plane, and a hat on each corner of the triangles.

A hat is the pyramid relu(1 − |a| − |b|), where a and b are zero on two lines through its corner. The lines
are the first layer, since |a| = 2·relu(a) − a, and all hats on a line share its unit. A corner that halves a
side has a hat on just the two triangles that it cuts, as high as the target is above the middle of that side.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.arrays import Domain, Floats, Ints
from explorer.constructions.towers import fed_by
from explorer.constructions.triangles import BITS, Triangulation, lattice, triangulate
from explorer.enclosures import EPSILON
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.jumps import obstacle
from explorer.targets.target import Continuum

DIRECTIONS = np.array([[1, 0], [0, 1], [1, 1], [1, -1]])
"""The normals of the lines, on the lattice."""
RELU = Activation("relu")


class FacetedSurface(NamedTuple):
    network: Network
    triangles: Floats
    """Shape (triangles, 3, 2 + outputs): each corner's inputs, and then its heights."""
    bound: float
    """Proven, on the network's error; infinite if the proof was given up."""


@lru_cache(maxsize=3)  # The plots draw the triangles that the network was built on.
def faceted_surface(target: Continuum, domain: Domain, error: float) -> FacetedSurface:
    """A ReLU network within `error` of a target of two inputs."""
    if (found := obstacle(target, domain)) and not found.size < error:
        advice = f" Triangles pass through the target's values, so allow an error above {found.size:.3g}."
        raise InputError(found.text + (advice if found.kind == "jump" else ""))
    size = float(abs(target.on_grid(*(np.linspace(*side, 33) for side in domain))).max())
    _check_rounding(error, 1e-12 * size)
    mesh = triangulate(target, domain, error)
    nodes, places = np.unique(mesh.corners, return_inverse=True)
    points = mesh.points(mesh.shares(nodes))
    heights = target(points)
    network, rounding = _network(mesh, nodes, heights)
    bound = mesh.bound + rounding
    if np.isfinite(mesh.bound):
        _check_rounding(error, bound)
    return FacetedSurface(network, np.hstack([points, heights])[places.reshape(-1, 3)], bound)


def _check_rounding(error: float, needed: float) -> None:
    if not needed <= error:
        raise InputError(
            f"An error of {error:g} is lost in rounding, beside the size of the target and of its inputs. "
            "Allow a larger error."
        )


def _network(mesh: Triangulation, nodes: Ints, heights: Floats) -> tuple[Network, float]:
    """The network through `heights` at the ascending `nodes`, and how far rounding may take it from that."""
    (low, high), at = np.array(mesh.domain).T, lattice(nodes)
    ends = mesh.pitch * np.array(mesh.cells)
    origin, *others = heights[nodes.searchsorted([0, ends[0] << BITS, ends[1]])]
    rises = np.array(others) - origin
    reach, square, tops = _hats(mesh, nodes, heights - origin - at / ends @ rises)
    far, size = 1 + (np.abs(mesh.domain).max(axis=1) / (high - low)).sum(), abs(heights).max()
    # Where the target is flat, a hat's height is only rounding.
    kept = abs(tops).max(axis=1) > (noise := 16 * EPSILON * size)
    # A hat's weights go as one over its reach, and at any point only a few hats of one reach are on.
    rounding = 256 * EPSILON * (size + far * abs(rises).max()) + sum(
        8 * noise + 256 * EPSILON * far * ends.max() / each * abs(tops[reach == each]).max()
        for each in np.unique(reach).tolist()
    )
    groups = [Group(0, np.arange(2), np.zeros(2), role="input")]
    slopes = rises / (high - low)[:, None]
    links = [Link(0, slopes)]
    if kept.any():
        groups += _hidden_layers(mesh, at[kept], reach[kept], square[kept])
        links.append(Link(2, tops[kept]))
    outputs = groups[-1].neurons[-1] + 1 + np.arange(len(origin))
    groups.append(Group(len(groups), outputs, origin - low @ slopes, links=tuple(links), role="output"))
    return Network(groups), float(rounding)


def _hats(mesh: Triangulation, nodes: Ints, heights: Floats) -> tuple[Ints, Ints, Floats]:
    """Each node's hat: its reach along the axes, 1 for a square base or 0 for a diamond, and its height."""
    i, j = lattice(nodes).T
    bits = i | j | mesh.pitch
    reach = bits & -bits
    odd_i, odd_j, first = i // reach % 2, j // reach % 2, reach == mesh.pitch
    # The side that a node halves runs along an axis, or else is the diagonal of the square around it.
    slant = np.where(odd_i & odd_j & ((i + j) // (2 * reach) % 2 == 0), -1, 1)
    half = np.where(first, 0, reach * ((odd_i << BITS) + slant * odd_j))
    below = sum(heights[nodes.searchsorted(nodes + way * half)] for way in (-1, 1)) / 2
    return reach, (odd_i == odd_j).astype(int), np.where(first[:, None], heights, heights - below)


def _hidden_layers(mesh: Triangulation, at: Ints, reach: Ints, square: Ints) -> list[Group]:
    """The lines, and the hats that they feed."""
    low, high = np.array(mesh.domain).T
    ways = 2 * square[:, None] + np.arange(2)
    offsets = (DIRECTIONS[ways] * at[:, None]).sum(axis=-1)
    lines, feeds = np.unique(4 * offsets + ways, return_inverse=True)
    # The first layer measures in cells.
    normals = DIRECTIONS[lines % 4] * np.array(mesh.cells) / (high - low)
    biases = -(lines // 4) / mesh.pitch - normals @ low
    feeds, gain = np.sort(feeds.reshape(-1, 2)), mesh.pitch / (reach * (1 + square))
    kinks = Link(1, fed_by(feeds, np.repeat(-2 * gain, 2), len(lines)))
    skips = Link(0, np.ascontiguousarray(gain * normals[feeds].sum(axis=1).T))
    ids = 2 + np.arange(len(lines) + len(at))
    return [
        Group(1, ids[: len(lines)], biases, RELU, (Link(0, np.ascontiguousarray(normals.T)),)),
        Group(2, ids[len(lines) :], 1 + gain * biases[feeds].sum(axis=1), RELU, (skips, kinks)),
    ]
