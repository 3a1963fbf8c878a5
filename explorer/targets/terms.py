"""A tree → the steps that compute it. Sums and defined functions are written out on the way."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial, reduce

import numpy as np

from explorer.enclosures import Bounds, outward
from explorer.errors import InputError
from explorer.targets.lexer import Lexer
from explorer.targets.names import CONSTANTS, DEFINITIONS
from explorer.targets.operations import OPERATIONS
from explorer.targets.parser import parse
from explorer.targets.program import Apply, Input, Instruction, Program
from explorer.targets.tree import MOST_SYMBOLS, Node, Recursion, located, run, too_long
from explorer.targets.triangle_waves import TriangleWave, triangle_wave

MOST_TERMS = 500
"""In all the sums and products of a formula."""
_RATIONAL = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COUNTING: dict[str, Callable[..., int]] = {
    "factorial": math.factorial,
    "binomial": math.comb,
    "!!": lambda n: math.prod(range(n, 0, -2)),
}
Scope = dict[str, int]
"""The step that each index or argument stands for."""


def compiled(outputs: list[Node], names: tuple[str, ...]) -> Program:
    terms = _Terms(names)
    places = tuple(run(terms.of(output, {})) for output in outputs)
    return Program(tuple(terms.steps), places, terms.spans)


@cache
def _definition(name: str) -> Node:
    return parse(Lexer(DEFINITIONS[name]))[0]


class _Terms:
    """Collects steps. Equal ones are shared, and those on constants are worked out at once."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.steps: list[Instruction] = []
        self.spans: dict[int, Bounds] = {}
        self._places: dict[tuple[Instruction, bool], int] = {}
        self._results: dict[tuple[str, tuple[int, ...]], int] = {}
        self._terms = self._symbols = 0

    def of(self, node: Node, scope: Scope, call: int | None = None) -> Recursion[int]:
        """`call` is the place of the function whose definition this is a part of."""
        name, place = node.name, node.place if call is None else call
        self._symbols += 1
        if self._symbols > MOST_SYMBOLS:
            raise too_long(place)
        match name:
            case "letter":
                return (
                    scope[node.text] if node.text in scope else self._add(Input(self.names.index(node.text)))
                )
            case "number":
                return self._number(node.text, place)
            case "constant":
                return self._rounded(CONSTANTS[node.text])
            case "true" | "false":
                return self._add(float(name == "true"))
            case "sum" | "prod":
                return (yield self._series(node, scope))
            case "if" | "cases":
                return (yield self._cases(node, scope, call))
        parts = []
        for part in node.parts:
            parts.append((yield self.of(part, scope, call)))
        if name == "chain":
            links = [self._apply(sign, place, *parts[k : k + 2]) for k, sign in enumerate(node.text.split())]
            return self._joined("and", place, links)
        if name in _COUNTING and (counted := self._counted(name, place, parts)) is not None:
            return counted
        if name in DEFINITIONS:
            return (yield self.of(_definition(name), dict(zip("xy", parts, strict=False)), place))
        return self._apply(name, place, *parts)

    def _series(self, node: Node, scope: Scope) -> Recursion[int]:
        term, *limits = node.parts
        ends = []
        for limit in limits:
            end = self.steps[(yield self.of(limit, scope))]
            if not isinstance(end, float) or not end.is_integer() or abs(end) > 1e15:
                raise located("A whole number is needed for the limit", limit.place)
            ends.append(int(end))
        first, last, step = (*ends, 1)[:3]
        if step < 1 or (last < first - 1 and not scope):
            raise located("The index must count upwards in the terms", node.place)
        indices = range(first, last + 1, step)
        self._terms += len(indices)
        if self._terms > MOST_TERMS:
            raise located(f"The sums and products pass the limit of {MOST_TERMS} terms", node.place)
        if self._symbols + len(indices) * term.size > MOST_SYMBOLS:
            raise too_long(node.place)
        terms = []
        for index in indices:
            terms.append((yield self.of(term, scope | {node.text: self._add(float(index))})))
        adding = node.name == "sum"
        return self._joined("+" if adding else "*", node.place, terms or [self._add(float(not adding))])

    def _cases(self, node: Node, scope: Scope, call: int | None) -> Recursion[int]:
        """In a sum, a case that the index rules out is skipped, since it may divide by 0."""
        parts, pairs, rest = list(node.parts), [], None
        while parts and rest is None:
            test = (yield self.of(parts.pop(0), scope, call)) if len(parts) > 1 else None
            case = parts.pop(0)
            known = self._exact(test) if scope and test is not None else None
            if test is None or known == 1.0:
                rest = yield self.of(case, scope, call)
            elif known != 0.0:
                pairs.append((test, (yield self.of(case, scope, call))))
        if rest is None and not pairs:
            raise located("The formula has no case that applies", node.place)
        value = self._apply("only", node.place, *pairs.pop()) if rest is None else rest
        for test, then in reversed(pairs):
            value = self._apply("if", node.place, test, then, value)
        return value

    def _counted(self, name: str, place: int, parts: list[int]) -> int | None:
        """Factorials and binomial coefficients of whole numbers, which gamma would round or miss."""
        steps = [self._exact(k) for k in parts]
        whole = [int(c) for c in steps if c is not None and c.is_integer()]
        if len(whole) == len(steps) and -(name == "!!") <= min(whole) <= max(whole) <= 1000:
            return self._ratio(Fraction(_COUNTING[name](*whole)), place)
        if name == "!!":
            raise located(
                "Only a whole number up to 300 takes the “!!”", place, "For a factorial of one, write (n!)!."
            )
        if name == "binomial" and whole and steps[1] == whole[-1] and 0 <= whole[-1] <= 20:
            factors = [self._apply("-", place, parts[0], self._add(float(k))) for k in range(whole[-1])]
            self._symbols += 4 * len(factors)
            return self._joined(
                "*", place, [self._ratio(Fraction(1, math.factorial(whole[-1])), place), *factors]
            )
        return None

    def _triangle_wave(self, wave: TriangleWave, place: int) -> int:
        turns = wave.argument
        if wave.period is not None and self._exact(wave.period) != 1:
            turns = self._apply("/", place, turns, wave.period)
        if wave.shift:  # Half a period on is the same as half a period back.
            turns = self._apply("-", place, turns, self._add(0.5))
        zigzag = self._apply("zigzag", place, turns)
        return (
            zigzag if wave.height == 1 else self._apply("*", place, self._ratio(wave.height, place), zigzag)
        )

    def _joined(self, name: str, place: int, parts: list[int]) -> int:
        return reduce(partial(self._apply, name, place), parts)

    def _apply(self, name: str, place: int, *arguments: int) -> int:
        if (name, arguments) not in self._results:
            self._results[name, arguments] = self._step(name, place, arguments)
        return self._results[name, arguments]

    def _add(self, step: Instruction, span: Bounds | None = None) -> int:
        """`span` holds the true value of a constant that is not exact."""
        place = self._places.setdefault((step, span is None), len(self.steps))
        if place == len(self.steps):
            self.steps.append(step)
        if span:
            low, high = self.spans.get(place, (np.array(step),) * 2)
            self.spans[place] = np.minimum(low, span[0]), np.maximum(high, span[1])
        return place

    def _exact(self, place: int) -> float | None:
        step = self.steps[place]
        return step if isinstance(step, float) and place not in self.spans else None

    def _number(self, text: str, place: int) -> int:
        if math.isinf(value := float(text)):
            raise _too_large(place)
        # Decimal limits its exponents, and a long number is safely taken as rounded.
        return (
            self._add(value) if len(text) < 18 and Decimal(text) == Decimal(value) else self._rounded(value)
        )

    def _ratio(self, exact: Fraction, place: int) -> int:
        try:
            return self._add(value) if (value := float(exact)) == exact else self._rounded(value)
        except OverflowError:
            raise _too_large(place) from None

    def _rounded(self, value: float) -> int:
        """A constant that is only the nearest float to what was meant."""
        with np.errstate(all="ignore"):
            return self._add(value, outward((np.array(value), np.array(value))))

    def _step(self, name: str, place: int, arguments: tuple[int, ...]) -> int:
        steps = [self.steps[k] for k in arguments]
        exact = [c for k in arguments if (c := self._exact(k)) is not None]
        if len(exact) == 2 and name in _RATIONAL and (exact[1] or name != "/"):
            return self._ratio(_RATIONAL[name](*map(Fraction, exact)), place)
        whole = len(exact) == 2 and name == "^" and exact[1] >= 0 and all(c.is_integer() for c in exact)
        if whole and exact[1] * math.log2(abs(exact[0]) or 1) < 53:
            return self._add(float(int(exact[0]) ** int(exact[1])))
        if name == "abs" and (wave := triangle_wave(self.steps, arguments[0])):
            return self._triangle_wave(wave, place)
        if name == "*" and arguments[0] == arguments[1]:  # As a square, its bounds are never negative.
            return self._step("^", place, (arguments[0], self._add(2.0)))
        if name == "^" and steps[0] == math.e:
            return self._step("exp", place, arguments[1:])
        if name == "^" and isinstance(steps[1], float):
            ratio = Fraction(steps[1]).limit_denominator(99)
            if ratio.denominator % 2 and math.isclose(ratio, steps[1], rel_tol=1e-15):
                name = "odd power" if ratio.numerator % 2 else "even power"
        if name in ("sqrt", "^") and isinstance(base := steps[0], Apply):
            size = (
                base.arguments[0] if base.operation in (OPERATIONS["+"], OPERATIONS["-"]) else self._add(0.0)
            )
            arguments = (self._add(Apply(OPERATIONS["settle"], (arguments[0], size))), *arguments[1:])
        operation = OPERATIONS[name]
        constants = [np.float64(step) for step in steps if isinstance(step, float)]
        if len(constants) < len(steps):
            return self._add(Apply(operation, arguments))
        with np.errstate(all="ignore"):
            value = float(operation.value(*constants))
            # The neighbouring floats count too, since tan(π/2) is finite in floating point.
            around = [(c - abs(c) * 4e-16, c + abs(c) * 4e-16) for c in constants]
            if math.isfinite(value) and (not operation.risk or np.isfinite(operation.bounds(*around)).all()):
                given = zip(arguments, constants, strict=True)
                span = operation.enclose(*(self.spans.get(k) or (np.array(c), np.array(c)) for k, c in given))
                return self._add(value, None if span[0] == value == span[1] else span)
            if operation.risk and operation.risk.margin(*around) <= 0:
                raise located(f"The formula {operation.risk.fault}", place)
        raise _too_large(place)


def _too_large(place: int) -> InputError:
    return located("A number is too large to compute", place)
