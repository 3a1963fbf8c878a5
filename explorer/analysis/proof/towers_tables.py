"""Towers of two inputs. On a box, the p and q steps that change make (p + 1)·(q + 1) blocks.

With the steps along x in order, 1 = u₀ ≥ u₁ ≥ … ≥ uₚ₊₁ = 0, and likewise v, the sum is Σ heightₐᵦ·massₐᵦ.

- For corners g(u, v) = σ(αu + βv + bias) on the convex half of σ, summation by parts makes the heights the
  weights' cumulative sums, and a mass g's mixed difference over [uₐ₊₁, uₐ] × [vᵦ₊₁, vᵦ]. That is never
  negative and grows with its rectangle, and the masses have a known total.
- For hard corners, one block has all the mass.
- For textbook towers, a mass is the tower's own unit, σ(α(uₐ − uₐ₊₁) + β(vᵦ − vᵦ₊₁) + bias).
"""

import numpy as np

from explorer.analysis.proof.strips import BoxBounds, Strip
from explorer.arrays import Domain, Floats, Ints
from explorer.network.activations import SIGMOID
from explorer.network.envelopes import EPS
from explorer.network.fast.corner_tree import Leaves, by_shape, leaves, merged
from explorer.network.fast.corners import TAIL, Gate, StepUnits

BLOCKS = 1 << 15
"""How many are worked on at once."""


class TableCover:
    """`gate` is None for hard corners. The steps along each axis have one positive weight."""

    def __init__(
        self, steps: list[StepUnits], found: Leaves, gate: Gate | None, sealed: bool, doubt: Floats
    ) -> None:
        self._steps, self._leaves, self._gate, self._sealed, self._doubt = steps, found, gate, sealed, doubt
        self._windows = [own.windows() for own in steps]
        self._firsts = [keys.searchsorted(np.arange(len(found.low) + 1) * found.base) for keys in found.keys]
        changing = [
            np.mean(start.searchsorted(own.walls) - stop.searchsorted(own.walls))
            for own, (start, stop) in zip(steps, self._windows, strict=True)
        ]
        self.cost = 300 + 40 * float((changing[0] + 1) * (changing[1] + 1))

    def boxes(self) -> BoxBounds:
        """Each leaf is cut at its soft walls, and on both sides of its sharp ones."""
        found, count, sides = self._leaves, len(self._leaves.low), []
        for d, (start, stop) in enumerate(self._windows):
            leaf, step = np.divmod(found.keys[d], found.base)
            low, high, step = found.low[:, d], found.high[:, d], step - 1
            sharp = (stop - start)[step] < 0.2 * ((high - low) / np.diff(self._firsts[d]).clip(1))[leaf]
            cuts = np.where(sharp, [start[step], stop[step]], self._steps[d].walls[step])
            cuts = np.concatenate([low, high, *cuts.clip(low[leaf], high[leaf])])
            leaf = np.concatenate([np.arange(count), np.arange(count), leaf, leaf])
            order = np.lexsort((cuts, leaf))
            cuts, leaf = cuts[order], leaf[order]
            real = np.flatnonzero((np.diff(leaf) == 0) & (np.diff(cuts) > 0))
            sides.append((cuts[real], cuts[real + 1], np.bincount(leaf[real], minlength=count)))
        (x0, x1, p), (y0, y1, q) = sides
        leaf = np.repeat(np.arange(count), p * q)
        i, j = np.divmod(np.arange(len(leaf)) - (np.cumsum(p * q) - p * q)[leaf], q[leaf])
        i, j = i + (p.cumsum() - p)[leaf], j + (q.cumsum() - q)[leaf]
        return np.stack([x0[i], y0[j]], axis=1), np.stack([x1[i], y1[j]], axis=1)

    def enclose(self, low: Floats, high: Floats) -> Strip:
        found, leaf = self._leaves, self._leaves.find(low)
        first, last = np.empty((2, 2, len(low)), int)
        for d, (start, stop) in enumerate(self._windows):
            passed, begun = stop.searchsorted(low[:, d], "right"), start.searchsorted(high[:, d])
            first[d], last[d] = found.keys[d].searchsorted(leaf * found.base + [passed, begun], "right")
        stride = np.diff(self._firsts[1])[leaf] + 1
        corner = found.origin[leaf] + (first[0] - self._firsts[0][leaf]) * stride
        corner += first[1] - self._firsts[1][leaf]
        least, most = np.empty((2, len(low), found.table.shape[1]))
        for (p, q), alike in by_shape(*(last - first).clip(0)):
            for box in np.array_split(alike, min(len(alike), 1 + len(alike) * (p + 1) * (q + 1) // BLOCKS)):
                entries = corner[box] + np.arange(p + 1)[:, None, None] * stride[box]
                heights = found.table[(entries + np.arange(q + 1)[:, None]).reshape(-1, len(box))]
                if self._gate is None:
                    least[box], most[box] = heights.min(axis=0), heights.max(axis=0)
                    continue
                u, v = (self._sides(d, first[d, box], k, low[box], high[box]) for d, k in enumerate((p, q)))
                least[box], most[box] = (_sealed if self._sealed else _textbook)(self._gate, heights, u, v)
        doubt = self._doubt + 2 * found.doubt[leaf]
        return Strip.flat(least - doubt, most + doubt, 2)

    def _sides(self, d: int, first: Ints, count: int, low: Floats, high: Floats) -> Floats:
        """The least and the most of u₀ … uₚ₊₁: shape (2, p + 2, boxes)."""
        step = self._leaves.keys[d][first + np.arange(count)[:, None]] % self._leaves.base - 1
        u = np.zeros((2, count + 2, len(first)))
        u[:, 0] = 1
        for end, (x, sign) in enumerate([(low, -1), (high, 1)]):
            z, off = self._steps[d].z(step, x[:, d])
            u[end, 1:-1] = z >= 0 if self._steps[d].hard else SIGMOID(z + sign * off)
        return u


def _sealed(gate: Gate, heights: Floats, u: Floats, v: Floats) -> BoxBounds:
    def masses(end: int) -> Floats:
        (u0, u1), (v0, v1) = ((s[end, :-1], np.minimum(s[1 - end, 1:], s[end, :-1])) for s in (u, v))
        return (gate(u0, v0) - gate(u1, v0) - gate(u0, v1) + gate(u1, v1)).reshape(len(heights), -1, 1)

    total, light, heavy = np.diff(np.diff(gate.levels), axis=0).item(), masses(0), masses(1)
    middle, half = (light + heavy) / 2, np.abs(heavy - light) / 2 + 8 * gate.rounding
    # As the total is known, any level may be taken off the heights. That of the unsure blocks is best.
    level = (heights * half).sum(axis=0) / half.sum(axis=0)
    above = heights - level
    value, slack = level * total + (above * middle).sum(axis=0), (np.abs(above) * half).sum(axis=0)
    bottom, top = heights.min(axis=0), heights.max(axis=0)
    doubt = (8 * gate.rounding + 8 * EPS * len(heights)) * (np.maximum(top, -bottom) + slack)
    return np.maximum(value - slack, bottom * total) - doubt, np.minimum(value + slack, top * total) + doubt


def _textbook(gate: Gate, heights: Floats, u: Floats, v: Floats) -> BoxBounds:
    light, heavy = (
        gate(*((s[end, :-1] - s[1 - end, 1:]).clip(0) for s in (u, v))).reshape(len(heights), -1, 1) * heights
        for end in (0, 1)
    )
    doubt = (2 * gate.rounding + EPS * len(heights)) * np.abs(heights).sum(axis=0)
    return np.minimum(light, heavy).sum(axis=0) - doubt, np.maximum(light, heavy).sum(axis=0) + doubt


def corners(
    steps: list[StepUnits], ij: Ints, weights: Floats, gate: Gate | None, domain: Domain, split: bool
) -> TableCover | None:
    """Of corners on the steps `ij`, shape (2, corners). Unless it may `split`, it takes any box."""
    found = leaves(ij + 1, weights, [own.windows() for own in steps], domain, split)
    size = np.abs(weights).sum(axis=0)
    doubt = np.zeros_like(size)
    if gate:
        # Summation by parts leaves g(u, 0) + g(0, v) − g(0, 0), which cancels along a sealed wall.
        edges = [merged(own, weights) for own in ij]
        along = sum(np.abs(sums).sum(axis=0) + rounding for sums, rounding in edges)
        doubt = 2 * max(gate.levels[0, 1], gate.levels[1, 0]) * along
        doubt += TAIL * (gate.alpha + gate.beta) * size
    return found and TableCover(steps, found, gate, True, doubt)


def textbook(
    steps: list[StepUnits], ij: Ints, heights: Floats, gate: Gate, domain: Domain
) -> TableCover | None:
    """Of towers that reach from the steps `ij` to the next ones."""
    (p, q), (low, high) = (len(own.w) + 1 for own in steps), np.array(domain, float).T[:, None]
    if p * q > 4 * len(heights) + 100:
        return None
    table, doubt = merged((ij[0] + 1) * q + ij[1] + 1, heights)
    table = np.pad(table, [(0, p * q - len(table)), (0, 0)])
    root, keys = (np.zeros(1, int), np.zeros(1), np.full(1, -1)), (np.arange(1, p), np.arange(1, q))
    found = Leaves(root, low, high, keys, max(p, q), np.zeros(1, int), table, doubt[None])
    # A tower outside the box's blocks has at most one ridge up.
    far = 2 * max(gate.levels[0, 1], gate.levels[1, 0]) + TAIL * (gate.alpha + gate.beta)
    return TableCover(steps, found, gate, False, far * np.abs(heights).sum(axis=0))
