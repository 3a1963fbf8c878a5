"""Rewrites a formula's steps in the few operations that a circuit has, and bounds each step's values."""

from collections import Counter

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.enclosures import Bounds, outward
from explorer.targets.operations import OPERATIONS
from explorer.targets.program import Apply, Instruction, Program

NAMES = {operation: name for name, operation in OPERATIONS.items()}
ASSOCIATIVE = "*", "min", "max"
FIRST_HALVINGS, MOST_HALVINGS, MOST_VALUES = 9, 200, 4_000_000
"""Of the domain, for the steps' ranges: all boxes at first, then those on which a step seems unbounded."""


def rewrite(program: Program) -> Program:
    """Takes out quotients and variable powers, and makes a chain of products or maxima a balanced tree."""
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

    places: list[int] = []
    chains: dict[int, tuple[str, list[int]]] = {}
    for place, step in enumerate(program.steps):
        if not isinstance(step, Apply):
            places.append(add(step, program.spans.get(place)))
            continue
        name, given = NAMES[step.operation], [places[k] for k in step.arguments]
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
            made = apply("sqrt", apply("+", *(apply("even power", k, add(2.0)) for k in given)))
        elif name in ("settle", "only"):  # They change no value where the formula is defined.
            made = given[name == "only"]
        else:
            made = apply(name, *given)
        places.append(made)
    outputs = tuple(places[k] for k in program.outputs)
    return Program(tuple(steps), outputs, spans)


def step_ranges(program: Program, domain: Domain) -> tuple[Floats, Floats]:
    """Proven bounds on each step, shape (steps, 2), and a point near which one is not finite, if any."""
    everything = Program(program.steps, tuple(range(len(program.steps))), program.spans)
    low, high = np.array(domain, float).T[:, None]
    ranges, axes = np.tile([np.inf, -np.inf], (len(program.steps), 1)), program.axes or [0]
    for halving in range(MOST_HALVINGS):
        axis = axes[halving % len(axes)]
        cut = np.where(np.arange(len(domain)) == axis, low / 2 + high / 2, np.nan)
        low, high = np.vstack([low, np.fmax(low, cut)]), np.vstack([np.fmin(high, cut), high])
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
