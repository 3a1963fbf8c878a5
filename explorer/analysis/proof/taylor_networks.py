"""Bounds the error on boxes by subtracting the target's Taylor model from the network's."""

from math import factorial, prod

import numpy as np

from explorer.analysis.proof.layers import EVEN, lift_factors
from explorer.analysis.proof.planes import CALLS, Findings
from explorer.analysis.proof.relaxations import activated
from explorer.analysis.proof.series import SERIES
from explorer.analysis.proof.strips import BoxBounds, Strip, frame, grid
from explorer.analysis.proof.taylor import (
    ROUNDING,
    Expansion,
    Polynomial,
    TaylorModel,
    combination,
    composition,
    monomials,
    shares,
    stacked,
)
from explorer.analysis.proof.taylor_formulas import formula_models, run_program
from explorer.arrays import Domain, Floats
from explorer.network.activations import Activation
from explorer.network.envelopes import EPS
from explorer.network.groups import Group, dense
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.reading import read
from explorer.targets.target import Continuum

_RIDGE_ORDER = {1: 8, 2: 8, 3: 7, 4: 6}
"""By the number of inputs. It is high, since the first layer's units cancel the most and cost the least."""
_ORDER, _WIDE_ORDER = 4, 3
"""For the target and for narrow layers, and for wide ones, where every unit takes products of polynomials."""
_NARROW = 4
"""Units."""
_MOST_PARAMETERS = 200_000
_WALL, _STEEPEST = 150, 1e6
"""How far a unit's sum runs across the domain."""


def suits(network: Network, target: Continuum, domain: Domain) -> bool:
    """Whether Taylor models are likely to be quicker than planes, which serve steps, towers and curves."""
    activations = [group.activation for group in network.weighted]
    if not isinstance(target, Formula) or network.parameter_count > _MOST_PARAMETERS:
        return False
    if any(each.name == "step" or each.joint or each.curve for each in activations):
        return False
    if len(domain) <= 2 and not any(map(_is_smooth, activations)):
        return False
    inputs, sides = network.groups[0].id, np.ptp(domain, axis=1)[:, None]
    links = [link for group in network.weighted for link in group.links if link.source == inputs]
    with np.errstate(over="ignore"):
        runs = np.hstack([0 * sides[:, :0], *(np.abs(dense(link.weights)) * sides for link in links)])
    if np.abs(np.log10(sides)).max() > 20:
        return False  # High powers of the sides would leave the range of floats.
    walls = runs[0] > _WALL if len(domain) == 1 else (runs > 0).sum(axis=0) == 1
    return bool(runs.max(initial=0) < _STEEPEST and 2 * walls.sum() <= max(len(walls), 16))


def _is_smooth(activation: Activation) -> bool:
    return activation.name in SERIES or bool(
        activation.spec.formula and activation.spec.family != "rectifier"
    )


class TaylorCover:
    def __init__(self, network: Network, target: Continuum, domain: Domain) -> None:
        assert isinstance(target, Formula)
        self._network, self._domain = NetworkModel(network), domain
        self._program, self._order = read(target.text).program, _ORDER
        steps, terms = len(self._program.steps), len(monomials(len(domain), self._order))
        self.cost = self._network.cost + steps * (100 + 5 * terms)
        self._calls = CALLS + 1e5 * steps

    def boxes(self) -> BoxBounds:
        edges = [np.linspace(*side, EVEN[len(self._domain)] + 1) for side in self._domain]
        return grid([each[:-1] for each in edges], [each[1:] for each in edges])

    def examine(self, low: Floats, high: Floats) -> Findings:
        theirs = stacked(formula_models(self._program, low.T, high.T, self._order))
        ours = self._network.outputs(low, high)
        ranges = np.maximum(ours.high - theirs.low, theirs.high - ours.low)
        error = combination([ours, theirs], [1, -1])
        polynomial, slack, inputs = error.polynomial, error.slack.sum(axis=0), low.shape[1]
        most, likely, uphill = _extreme(polynomial)
        each = np.nan_to_num(np.fmin(most + slack, ranges) * (1 + 8 * EPS), nan=np.inf, posinf=np.inf)
        worst = np.arange(len(low)), each.argmax(axis=1)
        # A linear term is bounded exactly, so there is little to gain by halving it.
        blame = 2 * error.slack + polynomial.by_input(1 + inputs) + 0.02 * polynomial.by_input()
        centre, radius = frame(low, high)
        least = np.abs(theirs.value) - theirs.slack.sum(axis=0)
        return Findings(
            each[worst],
            np.nan_to_num(likely - slack, nan=-np.inf).max(axis=1),
            (centre + radius * np.nan_to_num(uphill[:, *worst].T)).clip(low, high),
            float(least.max(initial=0, where=np.isfinite(least))),
            self._calls + self.cost * len(low),
            shares(blame[:, *worst]).T,
        )


def _extreme(polynomial: Polynomial) -> tuple[Floats, Floats, Floats]:
    """A bound on its size; a size that it reaches; and where, with a row for each input.

    Along each axis the linear and square terms make a parabola, whose top is exact. The rest count in full.
    """
    terms, inputs = polynomial.terms, len(polynomial.terms[0])
    rows = [
        terms.index(term) if term in terms else -1
        for k in (1, 2)
        for term in map(tuple, k * np.eye(inputs, dtype=int))
    ]
    linear, square = np.split(np.array([polynomial.coefficients[row] * (row > 0) for row in rows]), 2)
    others = np.delete(polynomial.sizes, [0, *(row for row in rows if row > 0)], axis=0).sum(axis=0)
    signs = np.array([1, -1]).reshape(2, 1, 1, 1)
    slope, bend = signs * linear, signs * square
    at = np.where(np.abs(slope) < -2 * bend, slope / (-2 * bend), np.where(slope < 0, -1, 1))
    tops = signs[:, 0] * polynomial.coefficients[0] + (at * (slope + bend * at)).sum(axis=1)
    top = tops.max(axis=0)
    return (
        top + others + 4 * ROUNDING * polynomial.size,
        top - others,
        np.where(tops[0] > tops[1], at[0], at[1]),
    )


class NetworkModel:
    """Carries Taylor models from group to group. Their arrays end with the axes (boxes, units)."""

    def __init__(self, network: Network) -> None:
        self._groups, inputs = network.groups, network.inputs
        self._outputs = [group for group in network.groups if group.role == "output"]
        self._places = np.argsort(np.concatenate([group.neurons for group in self._outputs]))
        self._weights = {
            (g.id, link.source): dense(link.weights) for g in network.weighted for link in g.links
        }
        self._ridges: dict[int, _RidgeLayer] = {}
        self._orders: dict[int, int] = {}
        self.cost = 0.0
        for group in network.weighted:
            fed = {name: w for (name, source), w in self._weights.items() if source == group.id}
            smooth = _is_smooth(group.activation)
            each = 1500 if smooth and group.activation.name not in SERIES else 100
            if group.role == "hidden" and [link.source for link in group.links] == [self._groups[0].id]:
                narrow = sum(w.shape[1] for w in fed.values()) <= _NARROW
                order = (_RIDGE_ORDER[inputs] if narrow else _WIDE_ORDER) if smooth else 1
                self._ridges[group.id] = _RidgeLayer(group, fed, order)
                terms = len(monomials(inputs, order))
                self.cost += 10 * terms + group.size * (
                    each + terms * sum(w.shape[1] for w in fed.values()) / 10
                )
            else:
                order = self._orders[group.id] = _ORDER if group.size <= _NARROW else _WIDE_ORDER
                terms = len(monomials(inputs, order))
                self.cost += group.size * (each + terms * (10 + 10 * order * smooth))

    def outputs(self, low: Floats, high: Floats) -> TaylorModel:
        inputs = [TaylorModel.input(axis, low.T, high.T) for axis in range(low.shape[1])]
        models, sums = {self._groups[0].id: stacked(inputs)}, dict[int, dict[int, TaylorModel]]()
        for group in self._groups[1:]:
            if group.role == "lift":
                models[group.id] = _lifted(group, inputs)
            elif layer := self._ridges.get(group.id):
                sums[group.id] = layer.sums(low, high)
            else:
                parts = [
                    sums[link.source][group.id]
                    if link.source in sums
                    else _weighted(models[link.source], self._weights[group.id, link.source])
                    for link in group.links
                ] or [TaylorModel.flat((np.zeros((len(low), group.size)),) * 2, len(inputs))]
                z = combination(parts, [1] * len(parts), group.bias)
                models[group.id] = _activated(group.activation, z, self._orders[group.id])
        units = [_unit(models[group.id], k) for group in self._outputs for k in range(group.size)]
        return stacked([units[k] for k in self._places])


class _RidgeLayer:
    """Hidden units that read only the inputs. Each is a series in its own sum, w·x + b.

    The powers of w·x expand in the same way on every box, so the next layer's sums are one matrix product for
    each degree, and the units' own polynomials are never formed.
    """

    def __init__(self, group: Group, fed: dict[int, Floats], order: int) -> None:
        """`fed` has the weights to each group that it feeds."""
        self._group, self._order, self._w = group, order, dense(group.links[0].weights)
        self._terms = monomials(len(self._w), order)
        self._powers = np.array(self._terms)
        degrees = self._powers.sum(axis=1)
        counts = [factorial(sum(term)) / prod(map(factorial, term)) for term in self._terms]
        expanded = np.prod(self._w.T[:, None] ** self._powers, axis=2) * counts
        self._fed = {
            name: (
                np.abs(w),
                [
                    (expanded[:, degrees == k, None] * w[:, None]).reshape(len(w), -1)
                    for k in range(order + 1)
                ],
            )
            for name, w in fed.items()
        }

    def sums(self, low: Floats, high: Floats) -> dict[int, TaylorModel]:
        """What it adds to the sums of each group that it feeds."""
        (centre, radius), sizes, bias = frame(low, high), np.abs(self._w), self._group.bias
        z, reach = centre @ self._w + bias, radius @ sizes + 1e-100
        doubt = 8 * EPS * ((np.abs(centre) + radius) @ sizes + np.abs(bias))
        span = reach + doubt
        expansion = _expansion(self._group.activation, z, z - span - doubt, z + span + doubt, self._order)
        slope = expansion.steepest(span)
        size = np.abs(expansion.coefficients[0]) + slope * span
        slack = expansion.rest + slope * doubt + (ROUNDING + len(bias) * EPS) * size
        ladder = np.cumprod([np.ones_like(radius), *[radius] * self._order], axis=0)
        scales = prod(ladder[powers, :, axis] for axis, powers in enumerate(self._powers.T))
        found = {}
        for name, (weights, tables) in self._fed.items():
            rows = np.hstack([a @ table for a, table in zip(expansion.coefficients, tables, strict=True)])
            rows = np.moveaxis(rows.reshape(len(low), len(self._terms), -1), 1, 0)
            coefficients = np.multiply(rows, np.asarray(scales)[..., None], order="C")
            # Each unit's slack is due to the inputs by their shares in its reach.
            rate = slack / reach
            blame = np.array([rate @ (w[:, None] * weights) for w in sizes]) * radius.T[..., None]
            found[name] = TaylorModel.of(
                Polynomial(self._terms, coefficients), slack @ weights * shares(blame)
            )
        return found


def _activated(activation: Activation, z: TaylorModel, order: int) -> TaylorModel:
    if activation.name == "identity":
        return z
    low, high = np.minimum(z.low, z.value), np.maximum(z.high, z.value)
    return composition(
        _expansion(activation, z.value, low, high, order), z, max(order, _degree(activation, z))
    )


def _degree(activation: Activation, z: TaylorModel) -> int:
    """A kinked unit is linear in z but for its slack, so it can keep all of z's terms."""
    return 0 if _is_smooth(activation) else sum(z.polynomial.terms[-1])


def _expansion(activation: Activation, centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    """The activation's series, or its chord where that is closer, as it is for a kink or a steep unit."""
    if not _is_smooth(activation):
        return _chord(activation, centre, low, high)
    if series := SERIES.get(activation.name):
        found = series(centre, low, high, order)
    else:
        found = _from_formula(activation, centre, low, high, order)
    width = np.minimum(high - low, 1)
    if (poor := ~(found.rest < 1e-3 * width * width + 1e-12)).any():
        chord = _chord(activation, centre[poor], low[poor], high[poor])
        better = ~(found.rest[poor] < chord.rest)
        poor[poor] = better
        found.coefficients[:, poor] = 0
        found.coefficients[:2, poor], found.rest[poor] = chord.coefficients[:, better], chord.rest[better]
    return found


def _chord(activation: Activation, centre: Floats, low: Floats, high: Floats) -> Expansion:
    radius = np.maximum(high - centre, centre - low) * (1 + 2 * EPS) + 1e-100
    strip = activated(activation, Strip(centre, radius[None], np.zeros_like(centre), low, high), None)
    return Expansion(np.array([strip.value, strip.rise[0] / radius]), strip.slack)


def _from_formula(activation: Activation, centre: Floats, low: Floats, high: Floats, order: int) -> Expansion:
    """Runs the activation's definition on models with the sum as their one input."""
    radius = np.maximum(high - centre, centre - low).ravel() * (1 + 2 * EPS) + 1e-20
    line = Polynomial(monomials(1, 1), np.array([centre.ravel(), radius]))
    z = TaylorModel(line, np.zeros((1, centre.size)), low.ravel(), high.ravel())
    slope = TaylorModel.flat((np.array([activation.slope]),) * 2, 1)
    (model,) = run_program(read(activation.spec.formula).program, [z, slope], order)
    coefficients = np.zeros((order + 1, centre.size))
    for (degree,), row in zip(model.polynomial.terms, model.polynomial.coefficients, strict=True):
        coefficients[degree] = row / radius**degree
    return Expansion(coefficients.reshape(-1, *centre.shape), model.slack.reshape(centre.shape))


def _weighted(a: TaylorModel, weights: Floats) -> TaylorModel:
    def through(stack: Floats, matrix: Floats) -> Floats:
        return (stack.reshape(-1, len(matrix)) @ matrix).reshape(*stack.shape[:-1], -1)

    share = (len(weights) + 8) * EPS
    slack = through(a.slack * (1 + share) + share * a.polynomial.size, np.abs(weights))
    return TaylorModel.of(Polynomial(a.polynomial.terms, through(a.polynomial.coefficients, weights)), slack)


def _lifted(group: Group, inputs: list[TaylorModel]) -> TaylorModel:
    factors = [*inputs, TaylorModel.flat((np.ones(1),) * 2, len(inputs))]
    pairs = zip(*lift_factors(group, len(inputs)), strict=True)
    return combination([stacked([factors[u].times(factors[v], 2) for u, v in pairs])], [group.bias])


def _unit(a: TaylorModel, k: int) -> TaylorModel:
    polynomial = Polynomial(a.polynomial.terms, a.polynomial.coefficients[..., k])
    return TaylorModel(polynomial, a.slack[..., k], a.low[..., k], a.high[..., k])
