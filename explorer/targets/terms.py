"""Building a formula from its parts: the steps that compute it and the LaTeX that shows it, side by side."""

import math
import operator
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from explorer.enclosures import Bounds, outward
from explorer.errors import InputError
from explorer.targets.lexer import located
from explorer.targets.operations import ATOM, CALL, OPERATIONS, Binding
from explorer.targets.program import Apply, Step

DEEPEST_LATEX = 6
"""Fractions, roots and growing brackets nest this deep. Around those, the LaTeX is written on one line."""
_RATIONAL = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Term(NamedTuple):
    step: int
    latex: str
    binds: Binding = ATOM
    depth: int = 0
    """How deep the groups in its LaTeX nest."""
    condition: bool = False
    negated: "Term | None" = None
    """The a of −a."""


class Terms:
    """Collects steps. Equal ones are shared, and those on constants are worked out at once."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.spans: dict[float, Bounds] = {}
        self._places: dict[Step, int] = {}

    def leaf(self, step: Step, latex: str, binds: Binding = ATOM) -> Term:
        return Term(self._add(step), latex, binds)

    def rounded(self, value: float, latex: str, binds: Binding = ATOM) -> Term:
        """A constant that is only the nearest float to what was meant."""
        with np.errstate(all="ignore"):
            self._widen(value, outward((np.array(value), np.array(value))))
        return self.leaf(value, latex, binds)

    def apply(self, name: str, place: int, *arguments: Term) -> Term:
        if name == "/" and (top := arguments[0].negated):  # The minus goes in front of the fraction.
            return self.apply("negate", place, self.apply("/", place, top, arguments[1]))
        operation = OPERATIONS[name]
        logic = name in ("and", "or", "xor", "not")
        if not all(term.condition for term in arguments[: 2 if logic else name == "if"]):
            raise located(f"A condition such as x > 0 is needed for the “{name}”", place)
        step = self._step(name, place, tuple(term.step for term in arguments))
        latex, depth = _written(name, operation.latex, arguments)
        negated = arguments[0]._replace(negated=None) if name == "negate" else None
        return Term(self._add(step), latex, operation.binds, depth, operation.binds < Binding.SUM, negated)

    def _add(self, step: Step) -> int:
        if step not in self._places:
            self._places[step] = len(self.steps)
            self.steps.append(step)
        return self._places[step]

    def _widen(self, value: float, span: Bounds) -> None:
        low, high = self.spans.get(value, (value, value))
        if span[0] < low or span[1] > high:
            self.spans[value] = np.minimum(low, span[0]), np.maximum(high, span[1])

    def _fold(self, name: str, constants: list[np.float64], value: float) -> float:
        """Note how far the true result may be from its value."""
        plain = name in _RATIONAL and not any(c in self.spans for c in constants)
        if not (plain and _RATIONAL[name](*map(Fraction, constants)) == value):
            spans = [self.spans.get(c) or (np.array(c), np.array(c)) for c in constants]
            self._widen(value, OPERATIONS[name].enclose(*spans))
        return value

    def _step(self, name: str, place: int, arguments: tuple[int, ...]) -> Step:
        steps = [self.steps[k] for k in arguments]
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
            return Apply(operation, arguments)
        with np.errstate(all="ignore"):
            value = float(operation.value(*constants))
            # The neighbouring floats count too, since tan(π/2) is finite in floating point.
            around = [(c - abs(c) * 4e-16, c + abs(c) * 4e-16) for c in constants]
            if math.isfinite(value) and (not operation.risk or np.isfinite(operation.bounds(*around)).all()):
                return self._fold(name, constants, value)
            if operation.risk and operation.risk.margin(*around) <= 0:
                raise located(f"The formula {operation.risk.fault}", place)
        raise too_large(place)


def too_large(place: int) -> InputError:
    return located("A number is too large to compute", place)


def _written(name: str, template: str, arguments: tuple[Term, ...]) -> tuple[str, int]:
    """The LaTeX of an operation, with brackets only where they are needed, and its depth."""
    needs = OPERATIONS[name].needs
    if max(term.depth for term in arguments) >= DEEPEST_LATEX:
        flat = {"/": r"#1\,/\,#2", "^": r"#1\,\hat{\ }\,#2", "sqrt": r"\mathrm{sqrt}(#1)"}
        template = (flat | {"cbrt": r"\mathrm{cbrt}(#1)"}).get(name, template)
        needs = (ATOM, ATOM) if name in ("/", "^") else needs
    parts = []
    for k, term in enumerate(arguments):
        second_sign = term.latex.startswith("-") and (name == "negate" or (k and name in ("+", "-", "*")))
        parts.append(bracketed(r"\left(#1\right)", [term]) if term.binds < needs[k] or second_sign else term)
    if name == "*":
        if re.match(r"[0-9]|\\frac", parts[1].latex):
            template = r"#1 \cdot #2"
        elif not (parts[1].latex.startswith("\\") and parts[1].binds == CALL) and parts[0].binds != CALL:
            template = "#1 #2"
    whole = bracketed(template, parts)
    if name in ("/", "^") and r"\," in template:
        whole = bracketed("(#1)", [whole])
    return whole.latex, whole.depth


def bracketed(template: str, parts: list[Term]) -> Term:
    """Put the parts into a template, whose brackets grow only around something tall."""
    depth = max(term.depth for term in parts)
    if depth >= DEEPEST_LATEX or not any(re.search(r"\\frac|\\sqrt|\\left", t.latex) for t in parts):
        template = re.sub(r"\\left|\\right", "", template)
    grouped = [term.depth + 1 for k, term in enumerate(parts) if f"{{#{k + 1}}}" in template]
    latex = re.sub("#([1-3])", lambda mark: parts[int(mark[1]) - 1].latex, template)
    if template.startswith(("|", r"\left|")):  # After a bar, a minus would be spaced as a subtraction.
        latex = re.sub(r"^(\\left)?\|-", r"\1|{-}", latex)
    return Term(-1, latex, ATOM, max([depth + (r"\left" in template), *grouped]))
