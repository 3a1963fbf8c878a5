"""The chain rule on intervals: how an operation's slopes follow from its arguments'. All round outwards."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias

import numpy as np

from explorer.arrays import Floats
from explorer.enclosures import LIBRARY, Bounds, meet, minus, outward, plus, times
from explorer.targets import intervals
from explorer.targets.intervals import ONE, ZERO, absolute, negate, unless

Slopes: TypeAlias = dict[int, Bounds]
"""Along each input that a step reads."""
SlopeRule: TypeAlias = Callable[[Bounds, Sequence[Bounds], Sequence[Slopes]], Slopes]
"""Given the bounds of the result, and the bounds and slopes of the arguments."""
Partial: TypeAlias = Callable[..., Bounds]
"""The bounds of the result, then of each argument → those of the derivative by one argument."""


def chain(*partials: Partial) -> SlopeRule:
    """Takes a partial derivative for each argument that the result follows."""

    def rule(value: Bounds, arguments: Sequence[Bounds], given: Sequence[Slopes]) -> Slopes:
        result: Slopes = {}
        for partial, slopes in zip(partials, given, strict=False):
            factor = partial(value, *arguments) if slopes else ZERO
            for axis, slope in slopes.items():
                term = factor if slope is ONE else slope if factor is ONE else times(factor, slope)
                result[axis] = plus(result[axis], term) if axis in result else term
        return result

    return rule


def linear(*signs: int) -> SlopeRule:
    def rule(value: Bounds, arguments: Sequence[Bounds], given: Sequence[Slopes]) -> Slopes:
        terms = list(zip(signs, given, strict=True))
        return {
            axis: reduce(plus, [s[axis] if sign > 0 else negate(s[axis]) for sign, s in terms if axis in s])
            for axis in _axes(given)
        }

    return rule


def stairs(value: Bounds, arguments: Sequence[Bounds], given: Sequence[Slopes]) -> Slopes:
    """For a function that is level but for its jumps."""
    return dict.fromkeys(_axes(given), unless(value[0] < value[1], ZERO))


def kink(first: intervals.IntervalRule) -> SlopeRule:
    """For a function that is one of its two arguments: the first, where this condition on them holds."""
    return lambda value, arguments, given: _either(first(*arguments), given)


def branch(value: Bounds, arguments: Sequence[Bounds], given: Sequence[Slopes]) -> Slopes:
    condition = arguments[0]
    slopes = _either(condition, given[1:])
    return slopes | {k: unless(condition[0] < condition[1], slopes.get(k, ZERO)) for k in given[0]}


def of(rule: intervals.IntervalRule) -> SlopeRule:
    """For a derivative whose interval rule, rounded to nearest, has only a small relative error."""
    return chain(lambda value, a: outward(rule(a), LIBRARY))


def one_over(rule: intervals.IntervalRule) -> SlopeRule:
    return chain(lambda value, a: over(ONE, outward(rule(a), LIBRARY)))


def over(a: Bounds, b: Bounds) -> Bounds:
    return outward(intervals.divide(a, b))


def square(a: Bounds) -> Bounds:
    low, high = absolute(a)
    return outward((low * low, high * high))


def between_poles(partial: Partial) -> Partial:
    """A derivative says nothing of two points with a pole between them."""
    return lambda value, *arguments: unless(np.isinf(value[1] - value[0]), partial(value, *arguments))


def power(lowered: intervals.IntervalRule) -> Partial:
    """b·a^(b−1), with this rule for the power."""

    def partial(value: Bounds, a: Bounds, b: Bounds) -> Bounds:
        if b[0] is b[1] and np.ndim(b[0]) == 0 and b[0] == 2 and lowered is intervals.odd_power:
            return plus(a, a)  # Squares are common, and powers slow.
        return times(b, outward(lowered(a, minus(b, ONE)), LIBRARY))

    return between_poles(partial)


def by_base(value: Bounds, a: Bounds, b: Bounds) -> Bounds:
    return unless(a[0] < 0, power(intervals.even_power)(value, a, b))


def by_exponent(value: Bounds, a: Bounds, b: Bounds) -> Bounds:
    return unless(a[0] <= 0, times(value, outward((np.log(a[0]), np.log(a[1])), LIBRARY)))


def settle(value: Bounds, a: Bounds, size: Bounds) -> Bounds:
    return unless(value[0] < 0, ((a[0] >= 0) * 1.0, ONE[1]))


def sinc(value: Bounds, a: Bounds) -> Bounds:
    """The quotient cancels near 0, where −a/3 is within |a|³/30 of it."""
    rest = absolute(a)[1] ** 3 / 29
    series = plus(outward((a[1] / -3, a[0] / -3)), (-rest, rest))
    quotient = over(minus(outward(intervals.cos(a), LIBRARY), value), a)
    return meet(meet(series, quotient), _within(0.44))


def erf(value: Bounds, a: Bounds) -> Bounds:
    low, high = square(a)
    return outward((np.exp(-high) * (2 / np.sqrt(np.pi)), np.exp(-low) * (2 / np.sqrt(np.pi))), LIBRARY)


def gamma(value: Bounds, a: Bounds) -> Bounds:
    """Γ′/Γ rises from each pole to the next."""
    return times(value, outward((intervals.digamma(a[0])[0], intervals.digamma(a[1])[1])))


def cosine(side: Bounds, length: Bounds) -> Bounds:
    return meet(over(side, length), _within(1))


def turning(y: Bounds, x: Bounds, side: Bounds) -> Bounds:
    """side/(x² + y²), for atan2."""
    return unless(intervals.on_cut(y, x), over(side, plus(square(x), square(y))))


def by_dividend(value: Bounds, a: Bounds, b: Bounds) -> Bounds:
    return unless(np.less(*intervals.quotients(a, b)), ONE)


def zigzag(value: Bounds, a: Bounds) -> Bounds:
    first, last = np.floor(2 * a[0]), np.floor(2 * a[1])
    slope = 1 - 2 * (first % 2)
    return unless(~(first == last), (slope, slope), 1)


def by_divisor(value: Bounds, a: Bounds, b: Bounds) -> Bounds:
    whole = intervals.quotients(a, b)
    return unless(np.less(*whole), negate(whole))


def _within(size: float) -> Bounds:
    end: Floats = np.array(size, float)
    return -end, end


def _either(condition: Bounds, given: Sequence[Slopes]) -> Slopes:
    return {k: intervals.where(condition, *(s.get(k, ZERO) for s in given)) for k in _axes(given)}


def _axes(given: Sequence[Slopes]) -> set[int]:
    return {axis for slopes in given for axis in slopes}
