"""Where a target is not continuous, so that the universal approximation theorem does not apply.

Only a box with an unbounded slope can hold a jump. Those are split down to a few floats, and a jump is a
difference between values that does not shrink on the way. It is a search: finding nothing proves nothing.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from explorer.arrays import Bools, Domain, Floats
from explorer.targets.domain import as_domain
from explorer.targets.faults import BEAM, Boxes, Fault
from explorer.targets.formula import Formula
from explorer.targets.polygons import PolygonSet
from explorer.targets.reading import read
from explorer.targets.spelling import shown
from explorer.targets.target import Continuum

NOISE = 1e-12
"""A difference below this share of the target's size is rounding."""
FARTHER = 256
"""A jump is as large from this much farther away, unlike the cusp of a root."""

BoxTest: TypeAlias = Callable[[Floats, Floats], Bools]
"""Picks some boxes, from their low and high corners of shape (boxes, inputs)."""


class Obstacle(NamedTuple):
    point: tuple[float, ...]
    kind: Literal["jump", "pole", "undefined"]
    size: float
    """The height of a jump; otherwise inf."""
    text: str


def obstacle(target: Continuum, domain: Domain, ignored: BoxTest | None = None) -> Obstacle | None:
    """A pole or an undefined point, or else the highest jump that is found.

    A formula's jumps do not count in boxes that are `ignored`.
    """
    if isinstance(target, PolygonSet):
        return _polygon_jump(target, as_domain(domain))
    return _obstacle(target, as_domain(domain), ignored) if isinstance(target, Formula) else None


@lru_cache(maxsize=64)
def _obstacle(formula: Formula, domain: Domain, ignored: BoxTest | None) -> Obstacle | None:
    if fault := formula.fault(domain):
        point = (*fault.point.tolist(), *(low for low, _ in domain[len(fault.point) :]))
        hole = fault.what == "is undefined at" and np.isnan(formula([point])).any()
        text = f"{formula.describe(fault, len(domain))}, and the theorem needs a finite value everywhere."
        return Obstacle(point, "undefined" if hole else "pole", np.inf, text)
    if not (found := _JumpDescent(formula, domain).run(ignored)):
        return None
    place, size = found
    return _jump(place, size, formula.describe(Fault(place, f"jumps by {shown(size, 3)} at"), len(domain)))


@lru_cache(maxsize=8)
def _polygon_jump(target: PolygonSet, domain: Domain) -> Obstacle | None:
    if (point := target.edge_point(domain)) is None:
        return None
    place = np.append(point, [low for low, _ in domain[2:]])
    return _jump(place, 1.0, "The target jumps by 1 at the edges of its polygons")


def _jump(place: Floats, size: float, where: str) -> Obstacle:
    text = (
        f"{where}, where the theorem does not apply: "
        f"a continuous network is off by at least {shown(size / 2, 3)} there."
    )
    return Obstacle(tuple(place.tolist()), "jump", size, text)


class _JumpDescent(Boxes):
    def __init__(self, formula: Formula, domain: Domain) -> None:
        super().__init__(read(formula.text).program, domain)
        self.formula = formula
        self.largest = 0.0
        """Of the values seen."""

    @np.errstate(all="ignore")
    def run(self, ignored: BoxTest | None) -> tuple[Floats, float] | None:
        centres, size = (self.low + self.high) / 2, self.width
        while True:
            box = self.program.enclose(*(end.T for end in self.ends(centres, size)))
            rough = np.isinf(box.most_slope - box.least_slope).any(axis=2)
            possible = np.where(rough, box.high - box.low, 0).max(axis=1)
            suspect = possible > NOISE * self.largest
            if not suspect.any():
                return None
            centres, possible = centres[:, suspect], possible[suspect]
            seen = self._spread(centres, size)
            skip = np.zeros(len(seen), bool)
            if ignored:  # As far as the samples around a box reach.
                skip = ignored(*(end.T for end in self.ends(centres, 2 * len(size) * size)))
            if (size <= 64 * self.finest)[self.program.axes].all():
                break
            # Samples miss a narrow pulse, and bounds exaggerate where pieces meet, so each picks some.
            chosen = np.union1d(*(np.lexsort((-rise, skip))[:BEAM] for rise in (seen, possible)))
            centres, size = self.split(centres[:, chosen], size)
        noise = np.maximum(NOISE * self.largest, self._rounding(centres, FARTHER * size))
        real = ~skip & (seen > noise) & (seen > 0.99 * self._spread(centres, FARTHER * size))
        if not real.any():
            return None
        best = np.where(real, seen, 0).argmax()
        return self.roundest(centres, self.width * 1e-12)[:, best], float(seen[best])

    def _star(self, centres: Floats, size: Floats) -> Floats:
        """Points around each box, (points, inputs, n), that reach across any plane through it."""
        axes = self.program.axes
        arms = (len(axes) * np.diag(size[:, 0]))[axes, :, None]
        points = np.concatenate([centres + arms, centres - arms, [self.roundest(centres, size)]])
        return np.clip(points, self.low, self.high)

    def _rounding(self, centres: Floats, size: Floats) -> Floats:
        """How uncertain values are beside each box. In floats, asin(sin x) has steps of 1e-8 at its peaks."""
        widths = [np.ptp(self.program.bounds(p.T, p.T), axis=0) for p in self._star(centres, size)]
        return np.min(widths, axis=0).max(axis=1)

    def _spread(self, centres: Floats, size: Floats) -> Floats:
        """How far values differ around each box."""
        points = self._star(centres, size)
        values = self.formula.evaluate(list(points.swapaxes(0, 1)), points[:, 0].shape)
        self.largest = max(self.largest, float(np.abs(values).max(initial=0, where=np.isfinite(values))))
        return np.nan_to_num(np.ptp(values, axis=0), posinf=0).max(axis=1)
