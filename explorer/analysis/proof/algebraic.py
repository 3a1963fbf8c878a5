"""A bound on the error by algebra, for networks that are their target or very nearly.

Boxes cannot show that an error is zero: along a slanting kink they would have to be as small as the bound,
and beside a jump no size will do. Here the target's formula is subtracted from the network's instead.
"""

from collections.abc import Callable, Generator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import inf, ulp
from typing import TypeAlias

import numpy as np

from explorer.analysis.proof.expressions import (
    ONE,
    UP,
    ZERO,
    Algebra,
    Cell,
    Expression,
    UndecidedError,
    total,
)
from explorer.arrays import Domain, Floats
from explorer.constructions.half_planes import is_exact
from explorer.network.activations import Activation
from explorer.network.groups import dense
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.operations import OPERATION_NAMES
from explorer.targets.outlines import convex_parts
from explorer.targets.polygons import PolygonSet
from explorer.targets.program import Apply, Input, Program
from explorer.targets.reading import read
from explorer.targets.target import Continuum

MOST_PARAMETERS = 2000
_BUDGET = 400_000
"""In operations on fractions: about two seconds."""
_HALF = Fraction(1, 2)

AlgebraicRule: TypeAlias = Callable[..., Expression]


def algebraic_bound(
    network: Network,
    target: Continuum,
    domain: Domain,
    accept: Callable[[float, Floats], bool],
    as_typed: bool = False,
) -> Generator[None, None, float]:
    """The bound, or infinity if it finds none that is accepted. Yields between slices of work.

    `accept` is asked of each cell's bound, with the points of that cell where the error may be greatest.
    """
    if isinstance(target, PolygonSet) and is_exact(network, target):
        return 0.0
    if not isinstance(target, Formula | PolygonSet) or network.parameter_count > MOST_PARAMETERS:
        return inf
    waiting, budget, bound = _faces(domain), float(_BUDGET), 0.0
    jumps = False
    while waiting:
        cell = waiting.pop()
        # A face comes after the cells that it bounds. If nothing jumped in those, their bounds hold on it.
        if not jumps and frozenset.intersection(*cell.values()):
            continue
        algebra = Algebra(cell, waiting, budget, as_typed)
        try:
            if isinstance(target, PolygonSet):
                wanted = [_polygons(algebra, target)]
            else:
                wanted = _formula(algebra, read(target.text).program, [*map(_input, range(len(domain)))])
            given = yield from _outputs(algebra, network)
            found = max(algebra.size(a - b) for a, b in zip(given, wanted, strict=True)) * UP
        except (UndecidedError, OverflowError, ZeroDivisionError):
            return inf
        if not accept(found, _points(algebra.cell).clip(*np.transpose(domain))):
            return inf
        budget, bound, jumps = algebra.budget, max(bound, found), jumps or algebra.jumps
    return bound


def _points(cell: Cell) -> Floats:
    """Its middle, its corners, and points on the way to each, of which some may round onto a line exactly."""
    corners = np.array(list(cell), float)
    middle = corners.mean(axis=0)
    return np.vstack([middle + share * (corners - middle) for share in (*np.arange(16) / 16, 0.999, 1)])


def _faces(domain: Domain) -> list[Cell]:
    """The domain's faces of every dimension, from its corners to its inside."""
    ends = [[(axis, Fraction(end)) for end in side] for axis, side in enumerate(domain)]
    faces = product(*([[low], [high], [low, high]] for low, high in ends))
    cells = [
        {tuple(x for _, x in corner): frozenset[object](corner) for corner in product(*face)}
        for face in faces
    ]
    return sorted(cells, key=len)


@lru_cache(maxsize=4 * MOST_PARAMETERS)
def _number(value: float) -> Expression:
    """Reads a float as the simple fraction that rounds to it, if any, so that three times 0.1 is 0.3."""
    simple = Fraction(value).limit_denominator(10**6)
    return Expression.of(simple, ulp(value)) if simple != value == float(simple) else Expression.of(value)


def _input(axis: int) -> Expression:
    return Expression({(axis,): Fraction(1)})


def _formula(algebra: Algebra, program: Program, inputs: list[Expression]) -> list[Expression]:
    values: list[Expression] = []
    for place, step in enumerate(program.steps):
        if isinstance(step, Apply):
            values.append(
                _apply(algebra, OPERATION_NAMES[step.operation], *(values[k] for k in step.arguments))
            )
        elif isinstance(step, Input):
            values.append(inputs[step.axis])
        else:
            low, high = program.spans.get(place, (step, step))
            values.append(_number(step).loosened(float(high - low)))
    return [values[k] for k in program.outputs]


def _polygons(algebra: Algebra, target: PolygonSet) -> Expression:
    """1 or 0, once the cell has been cut along the edges that decide it."""
    for part in (part for outline in target.polygons for part in convex_parts(outline)):
        corners = [[Expression(_number(x).terms) for x in corner] for corner in part.tolist()]
        sides = (
            algebra.times(bx - ax, _input(1) - ay) - algebra.times(by - ay, _input(0) - ax)
            for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True)
        )
        if all(algebra.step(z) == ONE for z in sides):
            return ONE
    return ZERO


def _outputs(algebra: Algebra, network: Network) -> Generator[None, None, list[Expression]]:
    values = {network.groups[0].id: [_input(axis) for axis in range(network.inputs)]}
    outputs: dict[int, Expression] = {}
    for group in network.groups[1:]:
        feeds = [(values[link.source], dense(link.weights).T.tolist()) for link in group.links]
        values[group.id] = []
        for unit, (neuron, bias) in enumerate(zip(group.neurons.tolist(), group.bias.tolist(), strict=True)):
            fed = [(a, w) for own, weights in feeds for a, w in zip(own, weights[unit], strict=True) if w]
            z = _number(bias)
            if group.role == "lift":
                for a, power in fed:
                    z = algebra.times(z, _power(algebra, a, _number(power)))
            else:
                z = total([z, *(algebra.times(a, _number(w)) for a, w in fed)])
            values[group.id].append(_activated(algebra, group.activation, z))
            if group.role == "output":
                outputs[neuron] = values[group.id][-1]
            if unit % 16 == 0:
                yield None
    return [outputs[neuron] for neuron in sorted(outputs)]


def _activated(algebra: Algebra, activation: Activation, z: Expression) -> Expression:
    if activation.name == "elu":
        tail = _choose(algebra, z, ZERO, algebra.exp(z) - ONE)
        return algebra.relu(z) + algebra.times(tail, _number(activation.slope))
    if activation.name not in _RULES and activation.spec.formula:
        return _formula(algebra, read(activation.spec.formula).program, [z, _number(activation.slope)])[0]
    return _apply(algebra, activation.name, z)


def _apply(algebra: Algebra, name: str, *arguments: Expression) -> Expression:
    if name not in _RULES:
        raise UndecidedError
    return _RULES[name](algebra, *arguments)


def _choose(algebra: Algebra, z: Expression, a: Expression, b: Expression) -> Expression:
    """a where z ≥ 0, and b elsewhere."""
    return b + algebra.times(algebra.step(z), a - b)


def _abs(algebra: Algebra, a: Expression) -> Expression:
    return algebra.relu(a).scaled(2) - a


def _power(algebra: Algebra, a: Expression, b: Expression) -> Expression:
    if b.slack or any(b.terms) or b.constant not in range(-12, 13):
        raise UndecidedError
    power = ONE
    for _ in range(abs(int(b.constant))):
        power = algebra.times(power, a)
    return power if b.constant >= 0 else algebra.over(ONE, power)


def _floor(algebra: Algebra, a: Expression) -> Expression:
    low, high = map(int, np.floor(algebra.range(a)))
    while low < high:
        middle = (low + high + 1) // 2
        if (reached := algebra.step(a - Expression.of(middle))) not in (ZERO, ONE):
            raise UndecidedError
        low, high = (middle, high) if reached == ONE else (low, middle - 1)
    return Expression.of(low)


def _gelu(algebra: Algebra, z: Expression) -> Expression:
    gate = ONE + algebra.erf(algebra.times(z, Expression.of(0.5**0.5, 2e-16)))
    return algebra.times(z, gate).scaled(_HALF)


# By name: the operations of formulas, and the activations that their own formulas serve less well.
# Any other operation is left to the boxes.
_RULES: dict[str, AlgebraicRule] = {
    "identity": lambda _, a: a,
    "+": lambda _, a, b: a + b,
    "-": lambda _, a, b: a - b,
    "negate": lambda _, a: -a,
    "*": Algebra.times,
    "/": Algebra.over,
    "even power": _power,
    "odd power": _power,
    "relu": Algebra.relu,
    "relu6": lambda on, a: on.relu(a) - on.relu(a - Expression.of(6)),
    "abs": _abs,
    "max": lambda on, a, b: b + on.relu(a - b),
    "min": lambda on, a, b: a - on.relu(a - b),
    "step": Algebra.step,
    "sign": lambda on, a: on.step(a) - on.step(-a),
    "floor": _floor,
    "ceil": lambda on, a: -_floor(on, -a),
    ">=": lambda on, a, b: on.step(a - b),
    "<=": lambda on, a, b: on.step(b - a),
    ">": lambda on, a, b: ONE - on.step(b - a),
    "<": lambda on, a, b: ONE - on.step(a - b),
    "and": Algebra.times,
    "or": lambda on, a, b: a + b - on.times(a, b),
    "xor": lambda on, a, b: a + b - on.times(a, b).scaled(2),
    "not": lambda _, a: ONE - a,
    "if": lambda on, c, a, b: b + on.times(c, a - b),
    "sigmoid": Algebra.sigmoid,
    "tanh": lambda on, a: on.sigmoid(a.scaled(2)).scaled(2) - ONE,
    "softplus": Algebra.softplus,
    "gelu": _gelu,
    "gaussian": lambda on, a: on.exp(-on.times(a, a), at_most=0),
    "exp": Algebra.exp,
    "ln": Algebra.log,
    "expm1": lambda on, a: on.exp(a) - ONE,
    "log1p": lambda on, a: on.log(ONE + a),
    "erf": Algebra.erf,
    "erfc": lambda on, a: ONE - on.erf(a),
    "only": lambda _, c, a: a,
    "sin": Algebra.sin,
    "sine": Algebra.sin,
    "cos": lambda on, a: on.sin(a, quarters=1),
}
