"""Recognises a triangle wave that is written with jumps, such as abs(mod(x, 1) − ½) or abs(x − round(x)).

Intervals cannot see that the two sides of each jump have the same size, so no error would be proven.
"""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from explorer.targets.operations import OPERATION_NAMES
from explorer.targets.program import Apply, Instruction

DEPTH = 6
"""How many steps deep a sum is opened."""
CONSTANT = -1
"""Stands for the number 1 among the places of a sum's terms."""
SHIFTS = {"floor": Fraction(-1, 2), "round": Fraction(0), "ceil": Fraction(1, 2)}
"""Each of these is the whole number nearest to its argument plus this shift."""


class TriangleWave(NamedTuple):
    """`height` times the distance from argument/period + shift to the nearest whole number."""

    height: Fraction
    argument: int
    period: int | None
    shift: Fraction


def triangle_wave(steps: list[Instruction], place: int) -> TriangleWave | None:
    """The wave that the size of this step is, if it is one."""
    terms = _terms(steps, [(place, Fraction(1))])
    for k, factor in terms.items():
        name, arguments = _parts(steps, k)
        if name in SHIFTS:
            middle = [(k, factor), (arguments[0], -factor), (CONSTANT, -factor * SHIFTS[name])]
            if terms == _terms(steps, middle):
                return TriangleWave(abs(factor), arguments[0], None, SHIFTS[name])
        elif name == "mod" and isinstance(period := steps[arguments[1]], float):
            height = factor * Fraction(period)
            if terms == {k: factor, CONSTANT: -height / 2}:
                return TriangleWave(abs(height), arguments[0], arguments[1], SHIFTS["floor"])
    return None


def _parts(steps: list[Instruction], place: int) -> tuple[str, tuple[int, ...]]:
    step = None if place == CONSTANT else steps[place]
    return (OPERATION_NAMES[step.operation], step.arguments) if isinstance(step, Apply) else ("", ())


def _terms(steps: list[Instruction], weighted: list[tuple[int, Fraction]]) -> dict[int, Fraction]:
    """A weighted sum of steps, with its own sums and constant factors multiplied out."""
    found: dict[int, Fraction] = defaultdict(Fraction)
    waiting = [(place, factor, DEPTH) for place, factor in weighted]
    while waiting:
        place, factor, depth = waiting.pop()
        name, given = _parts(steps, place) if depth else ("", ())
        numbers = [Fraction(step) if isinstance(step := steps[k], float) else 0 for k in given]
        if name in ("+", "-", "negate"):
            signs = {"+": (1, 1), "-": (1, -1), "negate": (-1,)}[name]
            waiting += [(k, sign * factor, depth - 1) for k, sign in zip(given, signs, strict=True)]
        elif name == "*" and any(numbers):
            waiting.append((given[bool(numbers[0])], factor * sum(numbers), depth - 1))
        elif name == "/" and numbers[1]:
            waiting.append((given[0], factor / numbers[1], depth - 1))
        elif place != CONSTANT and isinstance(number := steps[place], float):
            found[CONSTANT] += factor * Fraction(number)
        else:
            found[place] += factor
    return {place: factor for place, factor in found.items() if factor}
