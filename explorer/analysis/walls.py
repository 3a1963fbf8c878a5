"""Where a network changes quickly along one input, read from its weights."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Floats, Interval, Ints
from explorer.network.groups import dense
from explorer.network.network import Network
from explorer.network.steps import IRREGULAR, MANY_UNITS, distinct_units, read_steps

_MOST_KNOTS = {1: 200_000, 2: 400}
"""By the number of inputs: up to so many in a group, each knot of a curve is a wall, as a ReLU's joint is."""
_ROUNDING = 1e-13
"""Relative to a position: more than the rounding in −b/w, so that a point this far off is on a known side."""


@dataclass(frozen=True)
class Walls:
    """The distinct places s at which a unit σ(w(x − s)) turns, ascending."""

    position: Floats
    width: Floats
    """1/|w|, or a rounding error for a threshold or a joint."""
    gap: Floats
    """The distance to the nearest other wall."""

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, which: slice | Ints) -> "Walls":
        return Walls(self.position[which], self.width[which], self.gap[which])

    def inside(self, interval: Interval) -> "Walls":
        return self[slice(*np.searchsorted(self.position, interval))]

    def near(self, interval: Interval) -> "Walls":
        """Those inside, and the next one on each side, whose slope may reach in."""
        first, last = np.searchsorted(self.position, interval)
        return self[max(first - 1, 0) : last + 1]

    def nearest(self, x: Floats) -> Ints:
        """The index of the wall closest to each x."""
        after = np.searchsorted(self.position, x).clip(0, len(self) - 1)
        before = np.maximum(after - 1, 0)
        return np.where(x - self.position[before] < self.position[after] - x, before, after)

    def thinned(self, count: int) -> "Walls":
        """At most `count` of them."""
        return self[:: max(1, -(-len(self) // count))]

    def shoulder(self, gain: float = 1) -> Floats:
        """How far from each wall its slope has fallen to the staircase's mean slope, over `gain`.

        With gain 1, a smooth target's error peaks there: gap·σ′(z)/width = 1, so z ≈ ln(gap/width).
        """
        z = np.log(np.maximum(gain * self.gap / self.width, 3))
        return np.minimum(z * self.width, self.gap / 4 if gain == 1 else self.gap * 0.4)

    def shoulders(self) -> Floats:
        """Shape (walls, 2): the two points at which the error is likely to peak."""
        reach = self.shoulder()
        return np.stack([self.position - reach, self.position + reach], axis=1)

    def outline(self) -> Floats:
        """Shape (walls, 5): the middle, where towers leak, and two points on each side.

        The outer two are for a later layer, which may shift the wall by a few widths.
        """
        near, far = np.minimum(3 * self.width, self.gap / 5), self.shoulder(15)
        return self.position[:, None] + np.stack([-far, -near, 0 * far, near, far], axis=1)

    def across(self, half: int) -> Floats:
        """Shape (walls, 2·half + 1): closest in the middle, out to where a sigmoid is flat."""
        z = np.sinh(np.arange(-half, half + 1) * (np.arcsinh(14) / half))
        return self.position[:, None] + self.width[:, None] * z

    def samples(self, budget: int) -> Floats:
        """As many points around each wall as the budget allows, but at least two if it is sharp."""
        each = budget // max(1, len(self))
        if each < 5:
            points = self.shoulders() if each < 3 else self.outline()[:, ::2]
            # Walls that overlap their neighbours make one smooth slope.
            soft = self.gap < 2.5 * self.width
            return (
                np.concatenate([points[~soft].ravel(), self.position[soft]]) if soft.any() else points.ravel()
            )
        if each < 13:
            return self.outline().ravel()
        return self.across(min((each - 1) // 2, 32)).ravel()


_known: WeakKeyDictionary[Network, dict[int, tuple[Walls, bool]]] = WeakKeyDictionary()
"""What `_read` found along each axis, for as long as the network lives."""


def walls(network: Network, axis: int) -> Walls:
    """The walls of the units that the inputs feed, where those stand square to the axis."""
    return _recall(network, axis)[0]


def tower_walls(network: Network, axis: int) -> Walls:
    """The walls that a map heeds. ReLUs alone have none, since their error peaks between their joints."""
    straight = all(group.activation.spec.straight for group in network.groups if group.role == "hidden")
    return walls(network, axis)[: 0 if straight and network.hidden_units else None]


def only_steps(network: Network, axis: int) -> bool:
    """Whether the input is read by nothing but steps square to it, so that all is flat between its walls."""
    return _recall(network, axis)[1]


def _recall(network: Network, axis: int) -> tuple[Walls, bool]:
    known = _known.setdefault(network, {})
    if axis not in known:
        known[axis] = _read(network, axis)
    return known[axis]


def _read(network: Network, axis: int) -> tuple[Walls, bool]:
    """The walls along an axis, and whether all between them is flat."""
    positions, widths, flat = list[Floats](), list[Floats](), True
    fed = ((g, link) for g in network.groups for link in g.links if link.source == network.groups[0].id)
    for group, link in fed:
        if group.size > MANY_UNITS and network.inputs > 1 and (found := distinct_units(group)):
            group, link = found.group, found.group.links[0]
        weights, inputs = link.weights, [axis, 1 - axis][: network.inputs]
        if network.inputs > 2:  # All the other inputs count as one.
            rows = dense(weights)
            weights, inputs = np.array([rows[axis], np.delete(rows, axis, 0).any(axis=0)]), [0, 1]
        along, w, b = read_steps(weights, group.bias, inputs)
        curve, spec = group.activation.curve, group.activation.spec
        flat &= bool((along == 1 if spec.reach is None else along != IRREGULAR).all())
        least, most = w.min(initial=np.inf), w.max(initial=-np.inf)
        if (along.any() or least <= 1e-100) and not (square := (along == 0) & (np.abs(w) > 1e-100)).all():
            w, b = w[square], b[square]
        few = curve and group.size * len(curve.knots) <= _MOST_KNOTS[min(network.inputs, 2)]
        turns = curve.knots if curve and few else np.array(spec.turns)
        if alike := least == most:  # as in any built network, whose neighbouring towers share a wall
            b, w = b.take(np.flatnonzero(np.append(True, b[1:] != b[:-1])[: len(b)])), w[:1]
        position = turns[:, None] - b
        position /= w
        width = spec.width / np.abs(w)
        positions.append(position.ravel())
        widths.append(np.broadcast_to(width, position.size) if alike else np.tile(width, len(turns)))
    if len(positions) == 1:
        return _distinct(positions[0], widths[0]), flat
    return _distinct(np.concatenate([[], *positions]), np.concatenate([[], *widths])), flat


def _distinct(position: Floats, width: Floats) -> Walls:
    """Merges equal walls. Neighbouring towers each bring a step to the wall between them: count it once."""
    if (position[1:] < position[:-1]).any():
        order = np.argsort(position)
        position, width = position[order], width[order]
    spaces = _spaces(position)
    # Most often no two walls are close and none is sharp, which their extremes tell without a slow pass.
    coarsest = _ROUNDING * (np.abs(position[[0, -1]]).max() + 1e-30) if len(position) else 0
    if width.min(initial=np.inf) < coarsest or spaces.min() <= 100 * coarsest + 1e-6 * width.max(initial=0):
        rounding = _ROUNDING * (np.abs(position) + 1e-30)
        if len(first := np.flatnonzero(spaces[:-1] > 100 * rounding + 1e-6 * width)) < len(position):
            position, width, rounding = position[first], np.minimum.reduceat(width, first), rounding[first]
            spaces = _spaces(position)
        width = np.maximum(width, rounding)
    gap = np.minimum(spaces[:-1], spaces[1:])
    return Walls(position, width, gap if np.isfinite(gap).all() else np.where(gap < np.inf, gap, 100 * width))


def _spaces(position: Floats) -> Floats:
    """Before, between and after the walls."""
    spaces = np.empty(len(position) + 1)
    spaces[[0, -1]] = np.inf
    np.subtract(position[1:], position[:-1], out=spaces[1:-1])
    return spaces
