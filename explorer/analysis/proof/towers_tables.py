"""Towers of several inputs. On a box, the p, q, … steps that change make (p + 1)·(q + 1)·… blocks.

The sum is Σ height·mass over them, as `network/fast/corners.py` explains.

- For corners of n inputs that stay where σ's n-th derivative is positive, a mass is never negative and grows
  with its block, and the masses have a known total. Their sums across all axes but one depend on that input
  alone, so the part of the heights that is a sum along the axes lies close to a plane.
- For hard corners, one block has all the mass.
- For textbook towers, a mass is the tower's own unit, σ(α(uₐ − uₐ₊₁) + β(vᵦ − vᵦ₊₁) + … + bias).
"""

from math import exp, prod

import numpy as np

from explorer.analysis.proof.strips import BoxBounds, Strip, frame
from explorer.arrays import Domain, Floats, Ints, members
from explorer.network.activations import SIGMOID
from explorer.network.envelopes import EPS
from explorer.network.fast.corner_tree import Leaves, leaves, merged
from explorer.network.fast.corners import REACH, TAIL, Gate, StepUnits, changing_steps

SETTLED = 22.0
"""So far past its wall, in z, a sealed step counts as on. At the usual steepness, that is within a tower."""
PIECES = 32
"""Into which a box's side is cut, to compare the steps along it with a line."""


class TableCover:
    """`gate` is None for hard corners. The steps along each axis have one positive weight."""

    def __init__(
        self, steps: list[StepUnits], found: Leaves, gate: Gate | None, sealed: bool, doubt: Floats
    ) -> None:
        self._steps, self._leaves, self._gate, self._sealed, self._doubt = steps, found, gate, sealed, doubt
        self._changing = [own.windows() for own in steps]
        gates = 2
        if gate and sealed:
            # The mass that this moves to a neighbouring block goes from one height to another.
            self._changing, gates = [own.windows(gate.onset, SETTLED) for own in steps], 2 ** len(steps)
            moved = sum(gate.gains) * exp(gate.on - SETTLED)
            self._doubt = doubt + moved * (np.ptp(found.table, axis=0) + 4 * found.doubt.max(axis=0))
        self.cost = 150 * len(steps) + 10 * gates * float(np.prod(1 + changing_steps(steps, self._changing)))

    def boxes(self) -> BoxBounds:
        """Each leaf is cut at its soft walls, and on both sides of its sharp ones."""
        found, count = self._leaves, len(self._leaves.low)
        owner, lows, highs = np.arange(count), list[Floats](), list[Floats]()
        for d, (start, stop) in enumerate(self._changing):
            leaf, step = np.divmod(found.keys[d], found.base)
            low, high, step = found.low[:, d], found.high[:, d], step - 1
            sharp = (stop - start)[step] < 0.1 * ((high - low) / (found.shapes[d] - 1).clip(1))[leaf]
            cuts = np.where(sharp, [start[step], stop[step]], self._steps[d].walls[step])
            cuts = np.concatenate([low, high, *cuts.clip(low[leaf], high[leaf])])
            leaf = np.concatenate([np.arange(count), np.arange(count), leaf, leaf])
            order = np.lexsort((cuts, leaf))
            cuts, leaf = cuts[order], leaf[order]
            real = np.flatnonzero((np.diff(leaf) == 0) & (np.diff(cuts) > 0))
            parts = np.bincount(leaf[real], minlength=count)
            box, part = members(parts[owner])
            owner = owner[box]
            side = real[(parts.cumsum() - parts)[owner] + part]
            lows = [*(own[box] for own in lows), cuts[side]]
            highs = [*(own[box] for own in highs), cuts[side + 1]]
        return np.stack(lows, axis=1), np.stack(highs, axis=1)

    def enclose(self, low: Floats, high: Floats) -> Strip:
        found, leaf, gate = self._leaves, self._leaves.find(low), self._gate
        shape = len(low), found.table.shape[1]
        value, slack, least, most = np.empty((4, *shape))
        rise = np.zeros((low.shape[1], *shape))
        for box, steps, heights in found.blocks(leaf, low, high, self._changing):
            flat = heights.reshape(-1, len(box), shape[1])
            if gate is None:
                own = Strip.flat(flat.min(axis=0), flat.max(axis=0), len(steps))
            elif self._sealed:
                own = self._enclose_sealed(gate, heights, steps, low[box], high[box])
            else:
                own = Strip.flat(*_textbook(gate, flat, self._sides(steps, low[box], high[box])), len(steps))
            value[box], rise[:, box], slack[box], least[box], most[box] = own
        doubt = self._doubt + 2 * found.doubt[leaf]
        return Strip(value, rise, slack + doubt, least - doubt, most + doubt)

    def _sides(self, steps: list[Ints], low: Floats, high: Floats) -> list[Floats]:
        """For each axis, the least and the most of u₀ … uₚ₊₁: shape (2, p + 2, boxes)."""
        sides: list[Floats] = [np.zeros((2, len(step) + 2, len(low))) for step in steps]
        for d, (u, step) in enumerate(zip(sides, steps, strict=True)):
            u[:, 0] = 1
            for end, (x, sign) in enumerate([(low, -1), (high, 1)]):
                z, off = self._steps[d].z(step, x[:, d])
                u[end, 1:-1] = z >= 0 if self._steps[d].hard else SIGMOID(z + sign * off)
        return sides

    def _enclose_sealed(
        self, gate: Gate, heights: Floats, steps: list[Ints], low: Floats, high: Floats
    ) -> Strip:
        n, (boxes, sums) = len(steps), heights.shape[-2:]
        total, flat = gate.masses([np.array([[1.0], [0.0]])] * n).item(), heights.reshape(-1, boxes, sums)
        size = 2 ** (n + 1) * gate.rounding * np.abs(flat).max(axis=0)
        if len(flat) == 1:
            return Strip.flat(total * flat[0] - size, total * flat[0] + size, n)
        masses = _mass_bounds(gate, self._sides(steps, low, high))
        least, most = _weighted(flat, *masses, total)
        plain = Strip.flat(least - size, most + size, n)
        widths = [own.w[0] * np.max(high[:, d] - low[:, d]) for d, own in enumerate(self._steps)]
        if any(own.hard for own in self._steps) or max(widths) > 1e4:
            return plain
        # The heights along each axis through the heaviest block, and what is left of all without those.
        centre = np.unravel_index(masses[0][..., 0].argmax(axis=0), heights.shape[:n])
        each, rest = np.arange(boxes), heights.copy()
        value, slack, rise = np.zeros((boxes, sums)), (1 + 4 * n) * size, np.zeros((n, boxes, sums))
        for d in (d for d in range(n) if len(steps[d])):
            line = heights[*centre[:d], np.arange(heights.shape[d])[:, None], *centre[d + 1 :], each]
            rest -= np.expand_dims(line - line[0], [k for k in range(n) if k != d])
            middle, rise[d], off = self._along(
                gate, d, steps[d], np.diff(line, axis=0), low[:, d], high[:, d]
            )
            value, slack = value + middle, slack + off
        middle, half = frame(*_weighted(rest.reshape(flat.shape), *masses, total))
        better = slack + half < plain.slack
        value, slack = np.where(better, [value + middle, slack + half], [plain.value, plain.slack])
        return plain._replace(value=value, rise=rise * better, slack=slack)

    def _along(
        self, gate: Gate, d: int, step: Ints, jumps: Floats, low: Floats, high: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """A line's value and rise, and the slack around it, for Σₐ jumps[a]·(the mass past step a of axis d).

        Each of those masses ascends, so on a piece of the side it lies between its values at the ends.
        """
        # Most boxes have their side in common with many others.
        sides, example, which = np.unique(low + 1j * high, return_index=True, return_inverse=True)
        centre, radius = frame(sides.real, sides.imag)
        shares = np.linspace(-1, 1, PIECES + 1)[:, None]
        x = (centre + shares * radius).clip(sides.real, sides.imag)
        x[0], x[-1] = sides.real, sides.imag
        if (step != step[:, example][:, which]).any():  # Their leaves differ in their steps.
            x, example, which = x[:, which], np.arange(len(low)), np.arange(len(low))
        z, off = self._steps[d].z(step[:, None, example], x)
        u = SIGMOID(np.array([z[:, :-1] - off[:, :-1], z[:, 1:] + off[:, 1:]]))
        past = SIGMOID(gate.on + gate.gains[d] * (u - 1))
        middle, half = (own[..., which] for own in frame(*past))
        middle, half = np.einsum("pkb,pbs->kbs", middle, jumps), np.einsum("pkb,pbs->kbs", half, abs(jumps))
        rise = (middle[-1] - middle[0]) * (PIECES / (PIECES - 1) / 2)
        middle -= (shares[1:] + shares[:-1])[..., None] / 2 * rise
        value, slack = frame((middle - half).min(axis=0), (middle + half).max(axis=0))
        # The cuts are rounded, and a mass also takes off the corners that have another step off.
        shift = 4 * EPS * np.maximum(-low, high) / np.maximum(high - low, 1e-300)
        slack += np.abs(rise) * (1 / PIECES + 2 * np.minimum(shift, 1)[:, None] + 16 * EPS)
        return (
            value,
            rise,
            slack + 2 ** len(gate.gains) * (exp(gate.off) + gate.rounding) * abs(jumps).sum(axis=0),
        )


def _mass_bounds(gate: Gate, sides: list[Floats]) -> tuple[Floats, Floats]:
    """The middle of each block's mass, and how far it may be from that: shape (blocks, boxes, 1)."""

    def masses(end: int) -> Floats:
        edges = [np.stack([s[end, :-1], np.minimum(s[1 - end, 1:], s[end, :-1])]) for s in sides]
        values = gate([own.reshape(-1, own.shape[-1]) for own in edges])
        for axis, own in enumerate(edges):
            upper, lower = np.split(values, [own.shape[1]], axis=axis)
            values = upper - lower
        return values.reshape(-1, values.shape[-1], 1)

    light, heavy = masses(0), masses(1)
    return (light + heavy) / 2, np.abs(heavy - light) / 2 + 2 ** (len(sides) + 1) * gate.rounding


def _weighted(heights: Floats, middle: Floats, half: Floats, total: float) -> BoxBounds:
    """Bounds on Σ height·mass, for masses that are not negative and have this total."""
    # As the total is known, any level may be taken off the heights. That of the unsure blocks is best.
    level = (heights * half).sum(axis=0) / half.sum(axis=0)
    above = heights - level
    value, slack = level * total + (above * middle).sum(axis=0), (np.abs(above) * half).sum(axis=0)
    bottom, top = heights.min(axis=0), heights.max(axis=0)
    doubt = 8 * EPS * len(heights) * (np.maximum(top, -bottom) + slack)
    return np.maximum(value - slack, bottom * total) - doubt, np.minimum(value + slack, top * total) + doubt


def _textbook(gate: Gate, heights: Floats, sides: list[Floats]) -> BoxBounds:
    light, heavy = (
        gate([(s[end, :-1] - s[1 - end, 1:]).clip(0) for s in sides]).reshape(len(heights), -1, 1) * heights
        for end in (0, 1)
    )
    doubt = (2 * gate.rounding + EPS * len(heights)) * np.abs(heights).sum(axis=0)
    return np.minimum(light, heavy).sum(axis=0) - doubt, np.maximum(light, heavy).sum(axis=0) + doubt


def corners(
    steps: list[StepUnits], ij: Ints, weights: Floats, gate: Gate | None, domain: Domain, split: bool
) -> TableCover | None:
    """Of corners on the steps `ij`, shape (axes, corners). Unless it may `split`, it takes any box."""
    found = leaves(
        ij + 1, weights, [own.windows(gate.onset if gate else REACH) for own in steps], domain, split
    )
    size = np.abs(weights).sum(axis=0)
    doubt = gate.leftover(ij, weights) + TAIL * sum(gate.gains) * size if gate else np.zeros_like(size)
    return found and TableCover(steps, found, gate, True, doubt)


def textbook(
    steps: list[StepUnits], ij: Ints, heights: Floats, gate: Gate, domain: Domain
) -> TableCover | None:
    """Of towers that reach from the steps `ij` to the next ones."""
    shape, (low, high) = [len(own.w) + 1 for own in steps], np.array(domain, float).T[:, None]
    if prod(size - 2 for size in shape) > 4 * len(heights) + 100:
        return None
    table, doubt = merged(np.ravel_multi_index(tuple(ij + 1), shape), heights)
    table = np.pad(table, [(0, prod(shape) - len(table)), (0, 0)])
    root, keys = (np.zeros(1, int), np.zeros(1), np.full(1, -1)), [np.arange(1, size) for size in shape]
    found = Leaves(
        root, low, high, keys, max(shape), np.array([shape]).T, np.zeros(1, int), table, doubt[None]
    )
    # A tower outside the box's blocks has a ridge down.
    far = 2 * exp(gate.off) + TAIL * sum(gate.gains)
    return TableCover(steps, found, gate, False, far * np.abs(heights).sum(axis=0))
