"""Shares ε out among a formula's steps, from the last back, and then builds each from the first on."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf, isfinite

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.constructions.deep.cases import gate_slope
from explorer.constructions.deep.circuit import Circuit, Signal, combine
from explorer.constructions.deep.functions import UnaryFunction
from explorer.constructions.deep.labels import describe_step
from explorer.constructions.deep.rewriting import NAMES, rewrite, step_ranges
from explorer.constructions.recipe import Subcircuit
from explorer.errors import InputError
from explorer.network.envelopes import EPS
from explorer.network.network import Network
from explorer.targets.faults import Fault
from explorer.targets.formula import Formula
from explorer.targets.jumps import obstacle
from explorer.targets.operations import OPERATIONS
from explorer.targets.program import Apply, Input, Program
from explorer.targets.reading import read
from explorer.targets.slopes import stairs

EXACT = "+", "-", "negate", "abs", "relu", "min", "max", "zigzag"
POWERS = "^", "odd power", "even power"
SHARES = 0.995, 0.8, 0.4, 0.1
"""Of ε, to aim for in turn. Errors of errors, and rounding, are known only once the units are built."""


@dataclass(frozen=True)
class Compiled:
    network: Network
    bound: float
    """Proven: no output is further than this from the formula."""
    subcircuits: dict[range, Subcircuit]
    """By the ids of their neurons."""


@lru_cache(maxsize=4)
def compile_formula(formula: Formula, domain: Domain, error: float) -> Compiled:
    """A ReLU network within `error` of the formula, or an InputError that says why there is none."""
    with np.errstate(all="ignore"):
        steps = _analysed(formula, domain)
        for share in SHARES:
            circuit, outputs, subcircuits = steps.build(share * float(min(error, 1e200)))
            if (bound := max(output.error for output in outputs) * (1 + 1e-6)) <= error:
                return Compiled(circuit.network(outputs), float(bound), subcircuits)
    raise InputError(
        f"An error of {error:g} is lost in the rounding of the network's weights. Allow a larger error."
    )


@lru_cache(maxsize=2)
def _analysed(formula: Formula, domain: Domain) -> "_Steps":
    """A drag of ε reuses the ranges."""
    return _Steps(formula, domain)


class _Steps:
    def __init__(self, formula: Formula, domain: Domain) -> None:
        formula.check(domain)
        self.formula, self.domain = formula, domain
        program, self.gates = rewrite(read(formula.text).program)
        self.program, self.slopes = program, dict[tuple[int, float], float]()
        self.ranges, self.doubtful = step_ranges(program, domain)
        self.names = [NAMES[step.operation] if isinstance(step, Apply) else "" for step in program.steps]
        self.arguments = [step.arguments if isinstance(step, Apply) else () for step in program.steps]
        self.inexact: list[float] = []
        """For each step, how many of the operations that it is made of are approximated."""
        self.labels: list[tuple[str, str]] = []
        for place, arguments in enumerate(self.arguments):
            fed = (self.gates[place][0], *arguments[1:]) if place in self.gates else arguments
            # A step that stands still on this domain is a constant, whatever it is made of.
            own = float(self._is_approximated(place)) + sum(self.inexact[k] for k in fed)
            self.inexact.append(0 if self._is_constant(place) else min(own, 1e100))
            texts = [self.labels[k][1] for k in arguments]
            self.labels.append(describe_step(program.steps[place], texts, formula.names(len(domain))))

    def build(self, error: float) -> tuple[Circuit, list[Signal], dict[range, Subcircuit]]:
        circuit, signals, subcircuits = Circuit(len(self.domain)), dict[int, Signal](), {}
        for place, tolerance in sorted(self._share_out(error).items()):
            first = circuit.next_id
            try:
                signal = signals[place] = self._build_step(circuit, place, tolerance, signals)
            except InputError as refusal:
                raise InputError(f"{self.labels[place][1]} cannot be compiled. {refusal}") from refusal
            if circuit.next_id > first:
                terms = tuple(signal.weights), tuple(signal.weights.values()), signal.offset
                label, text = self.labels[place]
                subcircuits[range(first, circuit.next_id)] = Subcircuit(label, text, *terms)
        return circuit, [signals[place] for place in self.program.outputs], subcircuits

    def _is_constant(self, place: int) -> bool:
        low, high = self.ranges[place]
        return not self._input(place) and bool(high - low <= 64 * EPS * max(-low, high) + 1e-280 < inf)

    def _input(self, place: int) -> Input | None:
        step = self.program.steps[place]
        return step if isinstance(step, Input) else None

    def _is_approximated(self, place: int) -> bool:
        name = self.names[place]
        scaled = name == "*" and any(map(self._is_constant, self.arguments[place]))
        return bool(name) and name not in EXACT and not scaled and self._chosen_case(place) is None

    def _chosen_case(self, place: int) -> int | None:
        """The step that an `if` always gives, if its condition never changes on the domain."""
        if self.names[place] != "if" or not self._is_constant(test := self.arguments[place][0]):
            return None
        return self.arguments[place][1 if self.ranges[test, 0] else 2]

    def _function(self, place: int) -> UnaryFunction:
        name, (argument, *rest) = self.names[place], self.arguments[place]
        if name not in POWERS and (rest or OPERATIONS[name].slopes is stairs):
            self._refuse_jump()
            raise InputError(
                f"{self.labels[place][1]} cannot be compiled, since such a step can jump. If the formula is "
                "continuous, write it with min, max or abs instead."
            )
        exponent = (self.ranges[rest[0], 0], self.ranges[rest[0], 1]) if rest else None
        return UnaryFunction.of(name, (self.ranges[argument, 0], self.ranges[argument, 1]), exponent)

    def _refuse_jump(self) -> None:
        if found := obstacle(self.formula, self.domain):
            raise InputError(found.text)

    def _gate_slope(self, place: int, tolerance: float) -> float:
        """How steeply an `if` must switch between its cases, to add no more than this error."""
        if (place, tolerance) not in self.slopes:
            self._refuse_jump()
            both = Program(self.program.steps[:place], self.gates[place], self.program.spans)
            if (slope := gate_slope(both, self.domain, tolerance)) is None:
                raise InputError(
                    f"{self.labels[place][1]} cannot be compiled, since its cases are not proven to meet "
                    "closely enough. Allow a larger error, or write it with min, max or abs."
                )
            self.slopes[place, tolerance] = slope
        return self.slopes[place, tolerance]

    def _share_out(self, error: float) -> dict[int, float | None]:
        """The error that each needed step may add of its own, or None if a constant is near enough."""
        allowed, own = dict.fromkeys(self.program.outputs, error), dict[int, float | None]()
        for place in reversed(range(len(self.names))):
            if place not in allowed:
                continue
            (low, high), name, arguments = self.ranges[place], self.names[place], self.arguments[place]
            if self._is_constant(place) or (self.inexact[place] and high - low <= 2 * allowed[place]):
                own[place] = None
                continue
            if not isfinite(high - low):
                self._refuse_jump()
                text = self.labels[int(np.isfinite(np.ptp(self.ranges, axis=1)).argmin())][1]
                where = self.formula.describe(
                    Fault(self.doubtful, "cannot be compiled near"), len(self.domain)
                )
                raise InputError(f"{where}, where no bound is found on {text}. Take a smaller domain.")
            # Each approximated operation gets the same share.
            share = own[place] = allowed[place] / max(self.inexact[place], 1)
            shares = [share * self.inexact[k] for k in arguments]
            if (case := self._chosen_case(place)) is not None:
                arguments, shares = (case,), [allowed[place]]
            elif place in self.gates:
                arguments = self.gates[place][0], *arguments[1:]
                shares[0] = share * self.inexact[arguments[0]] / (self._gate_slope(place, share) + 1e-300)
            elif name in ("min", "max"):
                shares = [allowed[place]] * 2
            elif name == "*":
                shares = list(shares / (abs(self.ranges[list(arguments[::-1])]).max(axis=1) + 1e-300))
            elif name and name not in EXACT:
                function = self._function(place)
                arguments, shares = arguments[:1], [shares[0] and function.allowed_error(shares[0])]
            for k, each in zip(arguments, shares, strict=True):
                allowed[k] = min(allowed.get(k, inf), each)
        return own

    def _build_step(
        self, circuit: Circuit, place: int, tolerance: float | None, signals: dict[int, Signal]
    ) -> Signal:
        low, high = self.ranges[place].tolist()
        if tolerance is None:
            return Signal({}, low / 2 + high / 2, (high - low) * (0.5 + EPS), max(-low, high))
        if given := self._input(place):
            return Signal({given.axis: 1.0}, size=max(-low, high))
        if (case := self._chosen_case(place)) is not None:
            return signals[case]
        name, arguments = self.names[place], self.arguments[place]
        if place in self.gates:
            margin, then, otherwise = (signals[k] for k in (self.gates[place][0], *arguments[1:]))
            return circuit.switch(margin, then, otherwise, self._gate_slope(place, tolerance)).widened(
                tolerance
            )
        if name not in (*EXACT, "*"):
            return self._function(place).build(circuit, signals[arguments[0]], tolerance)
        a, b, spans = signals[arguments[0]], signals[arguments[-1]], self.ranges[list(arguments)]
        match name:
            case "+" | "-":
                return combine((1, a), (1 if name == "+" else -1, b))
            case "negate":
                return combine((-1, a))
            case "*":
                return _multiply(circuit, a, b, spans, tolerance)
            case "zigzag":
                return circuit.zigzag(a, *spans[0].tolist())
            case "abs":
                b, spans = combine((-1, a)), np.array([spans[0], -spans[0, ::-1]])
            case "relu":
                a, spans = Signal({}), np.array([(0, 0), spans[0]])
        sign = -1 if name == "min" else 1
        for signal, (mine, other) in (a, sign * spans), (b, sign * spans[::-1]):
            if mine.min() >= other.max():  # It always wins.
                return signal
        return circuit.maximum(a, b, sign)


def _multiply(circuit: Circuit, a: Signal, b: Signal, spans: Floats, tolerance: float) -> Signal:
    errors = np.array([a.error, b.error])
    carried = float(abs(spans).max(axis=1) @ errors[::-1] + errors.prod())
    if a.weights and b.weights:
        made = circuit.product(a.exact, b.exact, spans + errors[:, None] * [-1, 1], tolerance)
    else:
        made = combine((b.offset, a.exact) if a.weights else (a.offset, b.exact))
    return made.widened(carried)
