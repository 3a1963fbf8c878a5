"""Runs a formula's program on Taylor models."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from explorer.analysis.proof.series import SERIES
from explorer.analysis.proof.strips import frame
from explorer.analysis.proof.taylor import TaylorModel, combination, composition, shares
from explorer.arrays import Floats
from explorer.enclosures import Bounds, meet
from explorer.network.envelopes import EPS
from explorer.targets.intervals import ONE, ZERO
from explorer.targets.operations import OPERATION_NAMES, OPERATIONS, Operation
from explorer.targets.program import Program

_MOST_FACTORS = 12
_POOR = 0.02
"""A series whose slack is more than this share of the range is compared with the tangent."""


def formula_models(program: Program, low: Floats, high: Floats, order: int) -> list[TaylorModel]:
    """A model of each output, on boxes whose corners have a row for each input."""
    inputs = [TaylorModel.input(axis, low, high) for axis in range(len(low))]
    return run_program(program, inputs, order)


def run_program(program: Program, inputs: list[TaylorModel], order: int) -> list[TaylorModel]:
    arithmetic = _Arithmetic(len(inputs[0].slack), order)
    results = program.run(
        inputs, lambda place: arithmetic.number(program.span(place)), arithmetic.apply, False
    )
    # Adding nothing gives a constant output the shape of the rest.
    return [combination([results[k], inputs[0]], [1, 0], bounds=_range(results[k])) for k in program.outputs]


def _range(a: TaylorModel) -> Bounds:
    return a.low, a.high


def _is_number(a: TaylorModel) -> bool:
    return len(a.polynomial.terms) == 1 and a.low.size == 1


class _Arithmetic:
    def __init__(self, inputs: int, order: int) -> None:
        self._inputs, self._order = inputs, order

    def number(self, bounds: Bounds) -> TaylorModel:
        return TaylorModel.flat((np.reshape(bounds[0], 1), np.reshape(bounds[1], 1)), self._inputs)

    def apply(self, operation: Operation, *arguments: TaylorModel) -> TaylorModel:
        bounds = operation.enclose(*map(_range, arguments))
        if all(map(_is_number, arguments)):
            return self.number(bounds)
        name = OPERATION_NAMES[operation]
        if name in _SIGNS:
            return combination(arguments, _SIGNS[name], bounds=bounds)
        if name == "*":
            return arguments[0].times(arguments[1], self._order, bounds)
        if not (smooth := self._by_series(name, *arguments)):
            return _tangent(operation, arguments, bounds)
        smooth = TaylorModel.of(smooth.polynomial, smooth.slack, meet(bounds, _range(smooth)))
        slack = smooth.slack.sum(axis=0)
        if (slack <= _POOR * (smooth.high - smooth.low)).all():
            return smooth
        tangent = _tangent(operation, arguments, _range(smooth))
        better = (slack < tangent.slack.sum(axis=0)) * 1.0
        return combination([smooth, tangent], [better, 1 - better], bounds=_range(tangent))

    def call(self, name: str, *arguments: TaylorModel | float) -> TaylorModel:
        """Applies an operation by its name. Numbers must be exact."""
        models = (
            a if isinstance(a, TaylorModel) else self.number((np.array(a), np.array(a))) for a in arguments
        )
        return self.apply(OPERATIONS[name], *models)

    def series(self, name: str, z: TaylorModel) -> TaylorModel:
        low, high = np.minimum(z.low, z.value), np.maximum(z.high, z.value)
        return composition(SERIES[name](z.value, low, high, self._order), z, self._order)

    def _by_series(self, name: str, *arguments: TaylorModel) -> TaylorModel | None:
        if name in SERIES:
            return self.series(name, arguments[0])
        if name in _DEFINITIONS:
            return _DEFINITIONS[name](self.call, *arguments)
        if name == "/":
            a, b = arguments
            return a.times(
                self.call("/", 1, b) if _is_number(b) else self.series("reciprocal", b), self._order
            )
        return self._power(*arguments) if name in ("^", "even power", "odd power") else None

    def _power(self, a: TaylorModel, b: TaylorModel) -> TaylorModel:
        if _is_number(b) and b.low == b.high and (count := abs(b.low.item())) in range(1, _MOST_FACTORS + 1):
            whole = reduce(lambda p, q: p.times(q, self._order), [a] * int(count))
            return whole if b.low > 0 else self.series("reciprocal", whole)
        # Where the base may not be positive, the logarithm's series says nothing, and so does the result.
        return self.series("exp", self.series("ln", a).times(b, self._order))


def _tangent(operation: Operation, arguments: tuple[TaylorModel, ...], bounds: Bounds) -> TaylorModel:
    """The mean-value form in the arguments. Where a kink or a jump is not crossed, it loses nothing."""
    moving = {k: a.value.clip(a.low, a.high) for k, a in enumerate(arguments) if not _is_number(a)}
    given = [{k: ONE} if k in moving else {} for k in range(len(arguments))]
    ranges = [_range(a) for a in arguments]
    slopes = operation.slopes(operation.enclose(*ranges), ranges, given)
    there = operation.enclose(*((moving[k],) * 2 if k in moving else each for k, each in enumerate(ranges)))
    constant, doubt = frame(*there)
    factors, slack = [], doubt / len(arguments[0].slack)
    for k, centre in moving.items():
        a, (slope, doubt) = arguments[k], frame(*slopes.get(k, ZERO))
        loose = np.where(doubt == 0, 0, doubt * np.maximum(a.high - centre, centre - a.low))
        shift = np.where(slope == 0, 0, slope * centre)
        slack = slack + (loose + 4 * EPS * (np.abs(constant) + np.abs(shift))) * shares(a.spread)
        constant = constant - shift
        factors.append(slope)
    found = combination([arguments[k] for k in moving], factors, constant, slack, bounds)
    if np.isfinite(slack).all():
        return found
    # A jump is due to the inputs that its arguments read.
    blame = shares(reduce(np.add, (arguments[k].spread for k in moving)))
    return found._replace(
        slack=np.where(np.isfinite(slack), found.slack, found.slack.sum(axis=0) * blame * (1 + 8 * EPS))
    )


_SIGNS = {"+": (1, 1), "-": (1, -1), "negate": (-1,)}
_DEFINITIONS: dict[str, Callable[..., TaylorModel]] = {
    "sqrt": lambda call, a: call("exp", call("*", 0.5, call("ln", a))),
    "hypot": lambda call, a, b: call("sqrt", call("+", call("even power", a, 2), call("even power", b, 2))),
    "expm1": lambda call, a: call("-", call("exp", a), 1),
    "log1p": lambda call, a: call("ln", call("+", a, 1)),
    "log2": lambda call, a: call("/", call("ln", a), call("ln", 2)),
    "log10": lambda call, a: call("/", call("ln", a), call("ln", 10)),
    "sinh": lambda call, a: call("*", 0.5, call("-", call("exp", a), call("exp", call("negate", a)))),
    "cosh": lambda call, a: call("*", 0.5, call("+", call("exp", a), call("exp", call("negate", a)))),
    "sech": lambda call, a: call("/", 1, call("cosh", a)),
    "tan": lambda call, a: call("/", call("sin", a), call("cos", a)),
    "erfc": lambda call, a: call("-", 1, call("erf", a)),
}
"""Functions that have no series of their own, in terms of those that do."""
