"""Finding where a formula is undefined or unbounded, between samples too.

Interval arithmetic clears most of the domain at once. Boxes still in doubt are split, nearest to trouble
first. Intervals overestimate, so doubt alone condemns nothing: a fault needs a point where the value is not
finite, or one towards which it keeps growing.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints
from explorer.enclosures import EPSILON, Bounds
from explorer.targets.operations import FUNCTIONS, Risk
from explorer.targets.program import Apply, Program

LARGEST = 1e150
"""Errors are squared, so larger values would overflow."""
BUDGET = 1200
"""Steps run on a batch of boxes. Every formula also gets one full descent."""
BEAM = 16
"""Boxes split at a time."""
CUTS = 6
"""Halvings in one split, shared among the inputs."""


class Fault(NamedTuple):
    point: Floats
    what: str
    """Such as "is undefined at"."""
    why: str = ""


class Boxes:
    """Ever smaller boxes in a domain. Points and the centres of boxes have the shape (inputs, n)."""

    def __init__(self, program: Program, domain: Domain) -> None:
        self.program = program
        self.low, self.high = np.array(domain).T[:, :, None]
        self.width = self.high - self.low
        self.finest = EPSILON / 4 * np.maximum(-self.low, self.high)

    def split(self, centres: Floats, size: Floats) -> tuple[Floats, Floats]:
        size, axes = size.copy(), self.program.axes
        for _ in range(CUTS):
            share = np.where(size > self.finest, size / self.width, 0)
            if not share[axes].any():
                break
            axis = axes[share[axes].argmax()]
            size[axis] /= 2
            shift = np.zeros_like(size)
            shift[axis] = size[axis] / 2
            centres = np.hstack([centres - shift, centres + shift])
        return centres, size

    def ends(self, centres: Floats, size: Floats) -> Bounds:
        # The slack closes the gaps that rounding leaves between boxes, and takes in the true π/2.
        reach = size / 2 + 2 * EPSILON * np.abs(centres)
        low = np.maximum(centres - reach, self.low - 2 * EPSILON * np.abs(self.low))
        high = np.minimum(centres + reach, self.high + 2 * EPSILON * np.abs(self.high))
        return low, high

    def roundest(self, centres: Floats, size: Floats) -> Floats:
        """A point with few digits in each box, since people put their singularities at such points."""
        scale = 10.0 ** -np.floor(np.log10(size))
        return np.clip(np.rint(centres * scale) / scale, self.low, self.high)


class FaultSearch(Boxes):
    def __init__(self, program: Program, domain: Domain) -> None:
        super().__init__(program, domain)
        self.risky = [
            (step.operation.risk, step.arguments)
            for step in program.steps
            if isinstance(step, Apply) and step.operation.risk
        ]

    @np.errstate(all="ignore")
    def run(self) -> Fault | None:
        middle = (self.low + self.high) / 2
        if not self._doubts(middle, self.width).any():
            return None
        ends = [(self.low[k, 0], self.high[k, 0]) for k in range(len(middle))]
        corners = np.array(
            list(product(*(e if k in self.program.axes else e[:1] for k, e in enumerate(ends))))
        ).T
        if fault := self._at(np.hstack([np.clip(0, self.low, self.high), corners]))[0]:
            return fault

        stack, spent, descended = [(middle, self.width)], 0, False
        while stack and (spent < BUDGET or not descended):
            centres, size = stack.pop()
            if centres.shape[1] > BEAM:
                stack.append((centres[:, BEAM:], size))
            centres, size = self.split(centres[:, :BEAM], size)
            spent += len(self.program.steps)
            doubts = self._doubts(centres, size)
            suspect = doubts.any(axis=0)
            centres, doubts = centres[:, suspect], doubts[:, suspect]
            fault, margins = self._at(self.roundest(centres, size))
            if fault:
                return fault
            order = _fairly(doubts, margins)
            if (size <= self.finest)[self.program.axes].all() or not suspect.any():
                descended = True
                if fault := self._pole(centres[:, order[doubts[-1, order]][:BEAM]]):
                    return fault
            else:
                stack.append((centres[:, order], size))
        return None

    def _doubts(self, centres: Floats, size: Floats) -> Bools:
        """Which boxes each risky step may fail in, a row each. The last row is for an unbounded output."""
        bounds = self.program.ranges(list(zip(*self.ends(centres, size), strict=True)))
        doubts = np.zeros((len(self.risky) + 1, centres.shape[1]), bool)
        for row, (risk, arguments) in zip(doubts, self.risky, strict=False):
            row |= ~(risk.margin(*(bounds[k] for k in arguments)) > 0)
        for k in self.program.outputs:
            doubts[-1] |= (bounds[k][0] < -LARGEST) | (bounds[k][1] > LARGEST)
        return doubts

    def _at(self, points: Floats) -> tuple[Fault | None, Floats]:
        """The first fault among some points, and how near each comes to one, in the rows of `_doubts`."""
        values = self.program.values(list(points), keep=True)
        margins = np.zeros((len(self.risky) + 1, points.shape[1]))
        for row, (risk, arguments) in zip(margins, self.risky, strict=False):
            row[:] = _margin(risk, [values[k] for k in arguments])
        for k in self.program.outputs:
            margins[-1] = np.minimum(margins[-1], -np.abs(values[k]))
        failed = np.flatnonzero(~(margins[-1] >= -LARGEST))
        return self._explain(points[:, failed[0]]) if failed.size else None, margins

    def _explain(self, point: Floats) -> Fault:
        """Follow a bad value back to the step that made it."""
        values = self.program.values(list(point), keep=True)
        place = next(k for k in self.program.outputs if not abs(values[k]) <= LARGEST)
        while isinstance(step := self.program.steps[place], Apply):
            arguments = step.arguments
            if step.operation is FUNCTIONS["if"]:
                arguments = (arguments[0], arguments[1 if values[arguments[0]] else 2])
            if causes := [k for k in arguments if not np.isfinite(values[k])]:
                place = causes[0]
                continue
            given, risk = [values[k] for k in step.arguments], step.operation.risk
            if risk and _margin(risk, given) <= 0:
                return Fault(point, "is undefined at", "is 0/0" if given == [0, 0] else risk.fault)
            break
        return Fault(point, "is too large at", f"passes {LARGEST:g}".replace("+", ""))

    def _pole(self, centres: Floats) -> Fault | None:
        """At a pole, even a logarithmic one, the value gains as much with each tenfold approach as with the
        last. Beside a jump, whose interval can be just as unbounded, it settles.
        """
        distances = np.hstack([self.width * [1e-5, 1e-6, 1e-7], 64 * self.finest])
        for axis, side in product(self.program.axes if centres.size else [], (-1, 1)):
            path = np.repeat(centres[:, :, None], 4, axis=2)
            path[axis] += side * distances[axis]
            values = self.program.values(list(np.clip(path, self.low[..., None], self.high[..., None])))
            for k in self.program.outputs:
                gains = np.diff(np.broadcast_to(values[k], path.shape[1:]))
                ratios = gains[:, 1:] / gains[:, :-1]
                if (growing := ((ratios > 0.7) & np.isfinite(ratios)).all(axis=1)).any():
                    return Fault(
                        self.roundest(centres, self.width * 1e-12)[:, growing.argmax()], "is unbounded near"
                    )
        return None


def _margin(risk: Risk, values: list[Floats]) -> Floats:
    return risk.margin(*((value, value) for value in values))


def _fairly(doubts: Bools, margins: Floats) -> Ints:
    """Boxes in the order to try them: each step's most doubtful, then each one's second, and so on."""
    live = doubts.any(axis=1)
    ranks = np.where(doubts, np.nan_to_num(margins), np.inf)[live].argsort(axis=1).argsort(axis=1)
    return np.where(doubts[live], ranks, doubts.size).min(axis=0, initial=doubts.size).argsort()
