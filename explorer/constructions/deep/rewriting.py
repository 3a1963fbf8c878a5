"""Rewrites a formula's steps in the few operations that a circuit has, and bounds each step's values."""

from collections import Counter
from math import isfinite

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.constructions.deep.functions import DEFINED_ON
from explorer.enclosures import Bounds, outward
from explorer.targets.operations import OPERATIONS
from explorer.targets.program import Apply, Instruction, Program

NAMES = {operation: name for name, operation in OPERATIONS.items()}
ASSOCIATIVE = "*", "min", "max"
CONNECTIVES = {"and": "min", "or": "max", "not": "negate"}
"""What each does to the margins of its conditions."""
FIRST_HALVINGS, MOST_HALVINGS, MOST_VALUES = 9, 200, 4_000_000
"""Of the domain, for the steps' ranges: all boxes at first, then those on which a step seems unbounded."""


def rewrite(program: Program) -> tuple[Program, dict[int, tuple[int, int]]]:
    """Takes out quotients and variable powers, and makes a chain of products or maxima a balanced tree.

    Also gives, for each `if` on inequalities, the places of its margin and of the gap between its cases.
    """
    steps: list[Instruction] = []
    spans: dict[int, Bounds] = {}
    uses = Counter(k for step in program.steps if isinstance(step, Apply) for k in step.arguments)
    uses.update(program.outputs)

    def add(step: Instruction, span: Bounds | None = None) -> int:
        spans.update({len(steps): span} if span else {})
        steps.append(step)
        return len(steps) - 1

    def apply(name: str, *arguments: int) -> int:
        return add(Apply(OPERATIONS[name], arguments))

    def is_constant(place: int) -> bool:
        return isinstance(steps[place], float)

    def join(name: str, parts: list[int]) -> int:
        """Constant factors are applied last, where they cost nothing."""
        fixed, free = [k for k in parts if is_constant(k)], [k for k in parts if not is_constant(k)]
        while len(free) > 1:
            pairs = [apply(name, a, b) for a, b in zip(free[::2], free[1::2], strict=False)]
            free = pairs + free[2 * len(pairs) :]
        for k in fixed:
            free = [apply(name, *((k, free[0]) if name == "*" else (free[0], k)))] if free else [k]
        return free[0]

    def hypot(parts: list[int]) -> int:
        return apply("sqrt", apply("+", *(apply("even power", k, add(2.0)) for k in parts)))

    def margin(test: int) -> int | None:
        """A step that is at least 0 where the test holds, and at most 0 elsewhere."""
        step = steps[test]
        name, parts = (NAMES[step.operation], step.arguments) if isinstance(step, Apply) else ("", ())
        if name in ("<", "<=", ">", ">="):
            return apply("-", *(parts if name[0] == ">" else parts[::-1]))
        inner = [margins[k] for k in parts if k in margins]
        return apply(CONNECTIVES[name], *inner) if name in CONNECTIVES and len(inner) == len(parts) else None

    margins: dict[int, int] = {}
    gates: dict[int, tuple[int, int]] = {}
    has_cases = any(isinstance(step, Apply) and NAMES[step.operation] == "if" for step in program.steps)
    places: list[int] = []
    chains: dict[int, tuple[str, list[int]]] = {}
    for place, step in enumerate(program.steps):
        if not isinstance(step, Apply):
            places.append(add(step, program.spans.get(place)))
            continue
        name, given = NAMES[step.operation], [places[k] for k in step.arguments]
        if has_cases and name in DEFINED_ON:  # A case is computed even where it does not apply.
            for clip, end in zip(("max", "min"), DEFINED_ON[name], strict=True):
                given[0] = apply(clip, given[0], add(float(end))) if isfinite(end) else given[0]
        if name in ASSOCIATIVE:
            parts = []
            for k in step.arguments:
                inner, own = chains.get(k, ("", []))
                parts += own if inner == name and uses[k] == 1 and len(own) < 64 else [places[k]]
            chains[place] = name, parts
            made = join(name, parts)
        elif name == "/" and isinstance(divisor := steps[given[1]], float):
            ends = np.sort(1 / np.ravel(spans.get(given[1], (divisor, divisor))))
            made = apply("*", given[0], add(1 / divisor, outward((ends[0], ends[1]))))
        elif name == "/":
            made = apply("*", given[0], apply("odd power", given[1], add(-1.0)))
        elif name == "^" and not is_constant(given[1]):
            made = apply("exp", apply("*", given[1], apply("ln", given[0])))
        elif name == "hypot":
            made = hypot(given)
        elif name == "atan2":  # By the half angle, which fails only where the angle jumps.
            over = apply("odd power", apply("+", hypot(given), given[1]), add(-1.0))
            made = apply("*", apply("atan", apply("*", given[0], over)), add(2.0))
        elif name in ("settle", "only"):  # They change no value where the formula is defined.
            made = given[name == "only"]
        elif name == "if" and given[0] in margins:
            gap = apply("-", *given[1:])
            gates[made := apply(name, *given)] = margins[given[0]], gap
        else:
            made = apply(name, *given)
            if (found := margin(made)) is not None:
                margins[made] = found
        places.append(made)
    outputs = tuple(places[k] for k in program.outputs)
    return Program(tuple(steps), outputs, spans), gates


def halve_boxes(low: Floats, high: Floats, axis: int) -> tuple[Floats, Floats]:
    cut = np.where(np.arange(low.shape[1]) == axis, low / 2 + high / 2, np.nan)
    return np.vstack([low, np.fmax(low, cut)]), np.vstack([np.fmin(high, cut), high])


def step_ranges(program: Program, domain: Domain) -> tuple[Floats, Floats]:
    """Proven bounds on each step, shape (steps, 2), and a point near which one is not finite, if any."""
    everything = Program(program.steps, tuple(range(len(program.steps))), program.spans)
    low, high = np.array(domain, float).T[:, None]
    ranges, axes = np.tile([np.inf, -np.inf], (len(program.steps), 1)), program.axes or [0]
    for halving in range(MOST_HALVINGS):
        low, high = halve_boxes(low, high, axes[halving % len(axes)])
        if halving < FIRST_HALVINGS:
            continue
        least, most = everything.bounds(low, high)
        again = ~np.isfinite(most - least).all(axis=1)
        again &= halving < MOST_HALVINGS - 1 and 2 * least[again].size <= MOST_VALUES
        ranges[:, 0] = np.minimum(ranges[:, 0], least[~again].min(axis=0, initial=np.inf))
        ranges[:, 1] = np.maximum(ranges[:, 1], most[~again].max(axis=0, initial=-np.inf))
        if not again.any():
            break
        low, high = low[again], high[again]
    worst = int(np.isfinite(most - least).all(axis=1).argmin())
    return ranges, (low[worst] + high[worst]) / 2
