"""The lines and conics along which a target may jump, and the error of a network that jumps with it.

No box across a jump is small enough to show that the two jump together. So it is bounded case by case: for
each side of the border, and for the border itself, the target's conditions and the network's steps are fixed.

A border is where a quadratic vᵀGv is zero, with v = (1, inputs), and it is held as the symmetric matrix G.
"""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.analysis.proof.layers import Layers, lift_factors
from explorer.analysis.proof.planes import CALLS, Findings, subtract
from explorer.analysis.proof.strips import Strip, frame
from explorer.arrays import Bools, Domain, Floats, Ints
from explorer.network.groups import Group, dense
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.operations import OPERATION_NAMES
from explorer.targets.program import Apply, Input, Program
from explorer.targets.reading import read
from explorer.targets.target import Continuum

ROUNDING = 1e-14
"""Borders that differ by less than this share of their terms are one, typed in two ways."""
_COMPARISONS = "<", "<=", ">", ">=", "==", "!="
_MOST_PIECES, _MOST_STAIRS, _MOST_CROSSED, _MOST_PARAMETERS = 16, 100, 4, 100_000
_FIXED = 1e200
"""A bias that decides a step, whatever it reads."""


class _Greatest(NamedTuple):
    """`sign` times the greatest of some quadratics, in fractions. If `root`, the square root of that."""

    pieces: list[NDArray[Any]]
    sign: int = 1
    root: bool = False

    @property
    def number(self) -> Fraction | None:
        (first, *rest) = self.pieces
        return None if rest or self.root or first.ravel()[1:].any() else self.sign * first[0, 0]

    def facing(self, sign: int) -> "_Greatest":
        """The same function with this `sign`, which a single piece can always have."""
        if self.root or (sign != self.sign and len(self.pieces) > 1):
            raise _NotQuadraticError
        return self if sign == self.sign else _Greatest([-self.pieces[0]], sign)

    def scaled(self, factor: Fraction | int) -> "_Greatest":
        own = self.facing(self.sign)
        return _Greatest([abs(factor) * piece for piece in own.pieces], own.sign * (-1 if factor < 0 else 1))


class _NotQuadraticError(Exception):
    pass


def _sum(a: _Greatest, b: _Greatest) -> _Greatest:
    sign = a.sign if len(a.pieces) > 1 else b.sign
    return _Greatest([p + q for p in a.facing(sign).pieces for q in b.facing(sign).pieces], sign)


def _product(a: _Greatest, b: _Greatest) -> _Greatest:
    for one, other in (a, b), (b, a):
        if one.number is not None:
            return other.scaled(one.number)
    (p, *more), (q, *others) = a.facing(1).pieces, b.facing(1).pieces
    if more or others or p[1:, 1:].any() or q[1:, 1:].any():
        raise _NotQuadraticError
    whole = np.outer(*(np.r_[each[0, :1], 2 * each[0, 1:]] for each in (p, q)))
    return _Greatest([(whole + whole.T) / 2])


def _extreme(sign: int, a: _Greatest, b: _Greatest) -> _Greatest:
    return _Greatest(a.facing(sign).pieces + b.facing(sign).pieces, sign)


def _quotient(a: _Greatest, b: _Greatest) -> _Greatest:
    if not b.number:
        raise _NotQuadraticError
    return a.scaled(1 / b.number)


def _square(a: _Greatest, exponent: _Greatest) -> _Greatest:
    if exponent.number != 2:
        raise _NotQuadraticError
    return _product(a, a)


def _difference(a: _Greatest, b: _Greatest) -> _Greatest:
    """Has the sign of a − b. A root is compared with a positive number by squaring both."""
    if a.root != b.root and (other := b if a.root else a).number and other.number > 0:
        a, b = (each._replace(root=False) if each.root else _product(each, each) for each in (a, b))
    return _sum(a, b.scaled(-1))


_RULES: dict[str, Callable[..., _Greatest]] = {
    "+": _sum,
    "-": lambda a, b: _sum(a, b.scaled(-1)),
    "negate": lambda a: a.scaled(-1),
    "*": _product,
    "/": _quotient,
    "even power": _square,
    "abs": lambda a: _extreme(1, a, a.scaled(-1)),
    "max": lambda a, b: _extreme(1, a, b),
    "min": lambda a, b: _extreme(-1, a, b),
    "sqrt": lambda a: a.facing(1)._replace(root=True),
    "hypot": lambda a, b: _sum(_product(a, a), _product(b, b))._replace(root=True),
}


class _Switch(NamedTuple):
    """A step of the target's program that jumps where its argument passes one of some levels."""

    place: int
    levels: list[float]
    borders: list[list[tuple[int, int]]]
    """For each level and each piece of the argument less that level: its border, and which way it faces."""
    sign: int


class Borders:
    """The borders of a target's conditions and stairs, as far as they are lines or conics."""

    def __init__(self, target: Continuum, domain: Domain) -> None:
        self._scale = np.r_[1, np.abs(domain).max(axis=1)]
        self.matrices: Floats = np.empty((0, len(self._scale), len(self._scale)))
        """Each is scaled so that its largest term on the domain is 1."""
        self._switches: list[_Switch] = []
        if isinstance(target, Formula):
            self._program = read(target.text).program
            self._read(self._program.ranges([(np.array(low), np.array(high)) for low, high in domain]))

    def signs(self, low: Floats, high: Floats, margin: float = 10 * ROUNDING) -> Ints:
        """Shape (boxes, borders): the side of each border on which each box lies, or 0 if it may cross."""
        centre, radius = frame(*(np.pad(end, [(0, 0), (1, 0)], constant_values=1) for end in (low, high)))
        slopes = np.einsum("gij,nj->ngi", self.matrices, centre)
        value = np.einsum("ngi,ni->ng", slopes, centre)
        reach = 2 * np.einsum("ngi,ni->ng", np.abs(slopes), radius)
        reach += np.einsum("gij,ni,nj->ng", np.abs(self.matrices), radius, radius)
        return np.where(
            np.abs(value) > reach * (1 + margin) + margin * len(self._scale), np.sign(value), 0
        ).astype(int)

    def find(self, matrices: Floats) -> tuple[Ints, Ints]:
        """Each quadratic's border, and which way it faces: 1 for the same, −1 for the other, 0 for none."""
        which, facing = np.zeros((2, len(matrices)), int)
        scaled = self._normalised(matrices)
        for (index, border), sign in product(enumerate(self.matrices), (1, -1)):
            apart = np.abs(scaled - sign * border) * np.outer(self._scale, self._scale)
            same = apart.max(axis=(1, 2)) <= ROUNDING
            which[same], facing[same] = index, sign
        return which, facing

    def program(self, signs: tuple[int, ...]) -> Program:
        """The target's program for points on these sides of the borders, with 0 for a point on one."""
        steps = list(self._program.steps)
        for place, levels, borders, sign in self._switches:
            sides = [sign * max(signs[index] * facing for index, facing in pieces) for pieces in borders]
            passed = sum(side > 0 for side in sides)
            # Any argument on the same side of every level gives the same value.
            argument = levels[passed - 1] + 0.5 if passed else levels[0] - 0.5
            argument = levels[sides.index(0)] if 0 in sides else argument
            step = steps[place]
            assert isinstance(step, Apply)
            steps[place] = float(step.operation.value(*np.array([argument, 0])[: len(step.arguments)]))
        return Program(tuple(steps), self._program.outputs, self._program.spans)

    def _read(self, ranges: list[tuple[Floats, Floats]]) -> None:
        values: dict[int, _Greatest] = {}
        for place, step in enumerate(self._program.steps):
            if not isinstance(step, Apply):
                values[place] = self._term(step)
            elif OPERATION_NAMES[step.operation] == "settle" and step.arguments[0] in values:
                values[place] = values[step.arguments[0]]  # It only keeps rounding from below a root.
            elif all(k in values for k in step.arguments):
                name, arguments = OPERATION_NAMES[step.operation], [values[k] for k in step.arguments]
                try:
                    if name in _RULES and len((found := _RULES[name](*arguments)).pieces) <= _MOST_PIECES:
                        values[place] = found
                    elif name in _COMPARISONS:
                        self._add(place, _difference(*arguments), [0])
                    elif levels := _levels(name, *map(float, ranges[step.arguments[0]])):
                        self._add(place, arguments[0], levels)
                except (_NotQuadraticError, OverflowError):
                    continue

    def _term(self, step: Input | float) -> _Greatest:
        matrix = np.full(self.matrices.shape[1:], Fraction())
        if isinstance(step, Input):
            matrix[0, 1 + step.axis] = matrix[1 + step.axis, 0] = Fraction(1, 2)
        else:
            matrix[0, 0] = Fraction(step)
        return _Greatest([matrix])

    def _add(self, place: int, argument: _Greatest, levels: list[float]) -> None:
        borders = []
        for level in levels:
            pieces = np.array(_sum(argument, self._term(-level)).facing(argument.sign).pieces, float)
            for piece in pieces[:, None]:
                if piece.any() and not self.find(piece)[1].any():
                    self.matrices = np.concatenate([self.matrices, self._normalised(piece)])
            borders.append(list(zip(*(each.tolist() for each in self.find(pieces)), strict=True)))
        if len(self.matrices):
            self._switches.append(_Switch(place, levels, borders, argument.sign))

    @np.errstate(all="ignore")
    def _normalised(self, matrices: Floats) -> Floats:
        terms = np.abs(matrices * np.outer(self._scale, self._scale))
        scaled: Floats = matrices / terms.max(axis=(1, 2), keepdims=True)
        return scaled


def _levels(name: str, low: float, high: float) -> list[float]:
    """Where a function of one argument jumps, with one more level beyond each end of the range."""
    if name in ("step", "sign"):
        return [0]
    if name in ("floor", "ceil", "round") and high - low <= _MOST_STAIRS:
        return [k + 0.5 * (name == "round") for k in range(floor(low) - 1, ceil(high) + 2)]
    return []


class SharedJumps:
    """Tightens a cover on the boxes that cross a border along which the network has a step."""

    def __init__(self, network: Network, target: Continuum, domain: Domain) -> None:
        self._network, self._domain, self._borders = network, domain, Borders(target, domain)
        self._steps: dict[int, tuple[Ints, Ints]] = {}
        if len(self._borders.matrices) and network.parameter_count <= _MOST_PARAMETERS:
            terms = _terms(network)
            for group in network.weighted:
                if group.activation.name == "step" and all(link.source in terms for link in group.links):
                    self._steps[group.id] = self._borders.find(_sums(group, terms))
        self.shared = np.zeros(len(self._borders.matrices), bool)
        """Which borders have a step along them."""
        for which, facing in self._steps.values():
            self.shared[which[facing != 0]] = True
        self._case = cache(self._build_case)

    def touches(self, points: Floats) -> Bools:
        """Which points lie on a shared border, where rounding alone may part the network from the target."""
        on: Bools = (self._borders.signs(points, points)[:, self.shared] == 0).any(axis=1)
        return on

    def tighten(self, found: Findings, low: Floats, high: Floats) -> Findings:
        signs, work = self._borders.signs(low, high), found.work
        crossed = (signs[:, self.shared] == 0).any(axis=1) & ((signs == 0).sum(axis=1) <= _MOST_CROSSED)
        for pattern in np.unique(signs[crossed], axis=0):
            rows = np.flatnonzero((signs == pattern).all(axis=1))
            centre, radius = frame(low[rows], high[rows])
            worst = np.zeros(len(rows))
            for case in product(*([sign] if sign else [-1, 0, 1] for sign in pattern.tolist())):
                layers, program = self._case(case)
                there = program.bounds(centre, centre)
                theirs = Strip.sloped(program.enclose(low[rows], high[rows]), there, radius)
                worst = np.maximum(worst, subtract(layers.enclose(low[rows], high[rows]), theirs)[0])
                work += CALLS + layers.cost * len(rows)
            found.bounds[rows] = np.minimum(found.bounds[rows], worst)
        return found._replace(work=work)

    def _build_case(self, signs: tuple[int, ...]) -> tuple[Layers, Program]:
        groups = []
        for group in self._network.groups:
            if group.id in self._steps:
                which, facing = self._steps[group.id]
                fixed = np.where(np.array(signs)[which] * facing >= 0, _FIXED, -_FIXED)
                groups.append(replace(group, bias=np.where(facing, fixed, group.bias)))
            else:
                groups.append(group)
        return Layers(Network(groups), self._domain), self._borders.program(signs)


def _terms(network: Network) -> dict[int, Floats]:
    """The quadratic of each input and each lift, by group."""
    basis = np.eye(network.inputs + 1)
    terms = {network.groups[0].id: np.einsum("i,uj->uij", basis[0], basis[1:])}
    for group in network.groups:
        if group.role == "lift":
            first, second = (basis[(k + 1) % len(basis)] for k in lift_factors(group, network.inputs))
            terms[group.id] = np.einsum("u,ui,uj->uij", group.bias, first, second)
    return {name: (each + each.swapaxes(1, 2)) / 2 for name, each in terms.items()}


def _sums(group: Group, terms: dict[int, Floats]) -> Floats:
    sums = np.zeros((group.size, *next(iter(terms.values())).shape[1:]))
    sums[:, 0, 0] = group.bias
    for link in group.links:
        sums += np.einsum("su,sij->uij", dense(link.weights), terms[link.source])
    return sums
