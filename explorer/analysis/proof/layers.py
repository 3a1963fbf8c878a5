"""Encloses any network, by carrying a strip for every unit from group to group."""

from collections.abc import Iterable

import numpy as np

from explorer.analysis.proof.curves import Outline
from explorer.analysis.proof.relaxations import activated
from explorer.analysis.proof.softmax import normalised
from explorer.analysis.proof.steps import DECIDED, Case, FirstSteps
from explorer.analysis.proof.strips import BoxBounds, Strip, frame, grid
from explorer.arrays import Domain, Floats, Ints
from explorer.network.envelopes import EPS
from explorer.network.groups import Group, Matrix, dense
from explorer.network.network import Network

EVEN = {1: 256, 2: 12, 3: 6, 4: 4}
MOST_WALLS = {1: 1_000_000, 2: 400, 3: 50, 4: 16}
"""Along an axis of the first boxes."""


class Layers:
    def __init__(self, network: Network, domain: Domain) -> None:
        self._groups, self._domain = network.groups, domain
        steps = {group.id for group in network.groups if group.activation.name == "step"}
        self._sums = {group.id: _Sum(group, steps) for group in network.weighted}
        self._first_steps = {
            g.id: FirstSteps(g) for g in network.weighted if g.id in steps and self._is_first(g)
        }
        self._outlines = {c: c and Outline(c) for c in {group.activation.curve for group in network.groups}}
        self._outputs = [group for group in network.groups if group.role == "output"]
        self._order = np.argsort(np.concatenate([group.neurons for group in self._outputs]))
        units = sum(1000 + group.size * group.activation.spec.proof_cost for group in network.groups)
        self.cost = units + network.parameter_count / 2

    def boxes(self) -> BoxBounds:
        """An even grid, which is also cut between the two floats where an upright step fires."""
        lows, highs = [], []
        for axis, (low, high) in enumerate(self._domain):
            walls = np.unique(
                np.concatenate([[], *(some.walls(axis) for some in self._first_steps.values())])
            )
            walls = walls[(low < walls) & (walls <= high)]
            walls = walls[:: 1 + len(walls) // MOST_WALLS[len(self._domain)]]
            starts = np.union1d(np.linspace(low, high, EVEN[len(self._domain)], endpoint=False), walls)
            ends = np.where(np.isin(starts, walls), np.nextafter(starts, -np.inf), starts)
            lows.append(starts)
            highs.append(np.append(ends[1:], high))
        return grid(lows, highs)

    def enclose(self, low: Floats, high: Floats) -> Strip:
        """Encloses the outputs.

        A step is 0 or 1, never between. So a box that straddles some is also enclosed case by case.
        """
        free = Case(len(low))
        whole = self._output(low, high, free)
        if not len(rows := np.flatnonzero(free.undecided)):
            return whole
        cases = [self._output(low[rows], high[rows], Case(len(rows), bits)) for bits in range(2**DECIDED)]
        least = np.fmax(whole.low[rows], np.min([case.low for case in cases], axis=0))
        most = np.fmin(whole.high[rows], np.max([case.high for case in cases], axis=0))
        whole.low[rows], whole.high[rows] = least, most
        return whole

    def through(
        self, groups: Iterable[Group], low: Floats, high: Floats, case: Case | None = None
    ) -> dict[int, Strip]:
        """The strips of these groups, by id. Each must follow its sources."""
        centre, radius = frame(low, high)
        inputs = Strip(centre, np.eye(low.shape[1])[:, None] * radius, np.zeros_like(low), low, high)
        strips = {self._groups[0].id: inputs}
        for group in groups:
            if group.role == "lift":
                strips[group.id] = _lifted(group, inputs)
                continue
            z = self._sums[group.id].enclose(strips, *low.shape)
            if first := self._first_steps.get(group.id):
                first.sharpen(z, low, high)
            if case and group.activation.name == "step":
                case.decide(z, first.twins if first else np.arange(group.size))
            strips[group.id] = self.activate(group, z)
        return strips

    def activate(self, group: Group, z: Strip) -> Strip:
        if group.activation.joint:
            return normalised(group.activation, z)
        return activated(group.activation, z, self._outlines[group.activation.curve])

    def _output(self, low: Floats, high: Floats, case: Case) -> Strip:
        strips = self.through(self._groups[1:], low, high, case)
        parts = zip(*(strips[group.id] for group in self._outputs), strict=True)
        return Strip(*(np.concatenate(part, axis=-1)[..., self._order] for part in parts))

    def _is_first(self, group: Group) -> bool:
        return [link.source for link in group.links] == [self._groups[0].id]


class _Sum:
    """A group's weighted sums. k terms, added in any order, err by less than k·EPS/2 of their total size."""

    def __init__(self, group: Group, steps: set[int]) -> None:
        self._bias = group.bias
        self._links = [(link.source, link.weights, abs(link.weights)) for link in group.links]
        terms = sum(int((link.weights != 0).sum(axis=0).max(initial=0)) for link in group.links)
        self._share = (terms + 8) * EPS
        # Small round multiples of 0 and 1 add up exactly, and a gate may rely on that to fire at z = 0.
        numbers = np.concatenate([group.bias, *(link.values.ravel() for link in group.links)])
        self._exact = (
            all(link.source in steps for link in group.links)
            and np.abs(numbers).max(initial=0) * (terms + 1) < 2**30
            and not (numbers * 2**20 % 1).any()
        )

    def enclose(self, strips: dict[int, Strip], n: int, inputs: int) -> Strip:
        # Centres and rises go through the weights, and radii through the weights' sizes.
        signed, radii = np.zeros((2 + inputs, n, len(self._bias))), np.zeros((2, n, len(self._bias)))
        for source, weights, sizes in self._links:
            a = strips[source]
            middle, half = (a.low + a.high) / 2, (a.high - a.low) / 2
            if not self._exact:
                half += self._share * (np.abs(middle) + half)
            slack = a.slack + self._share * (np.abs(a.value) + a.reach)
            signed += _times(np.concatenate([[a.value, middle], a.rise]), weights)
            radii += _times(np.array([slack, half]), sizes)
        signed[:2] += self._bias
        radii[: 1 if self._exact else 2] += self._share * np.abs(self._bias)
        (value, middle), (slack, half), rise = signed[:2], radii, signed[2:]
        reach = slack + np.abs(rise).sum(axis=0)
        low = np.fmax(np.fmax(middle - half, value - reach), -np.inf)
        return Strip(value, rise, slack, low, np.fmin(np.fmin(middle + half, value + reach), np.inf))


def lift_factors(group: Group, inputs: int) -> tuple[Ints, Ints]:
    """The two inputs that each lift multiplies. The number `inputs` stands for a factor of 1."""
    powers = sum((dense(link.weights) for link in group.links), np.zeros((inputs, group.size)))
    first, second = ((powers.cumsum(axis=0) < k).sum(axis=0) for k in (1, 2))
    return first, second


def _lifted(group: Group, inputs: Strip) -> Strip:
    """bias·u·v, where each of u and v is an input or 1."""
    first, second = lift_factors(group, len(inputs.rise))
    values = np.pad(inputs.value, [(0, 0), (0, 1)], constant_values=1)
    rises = np.pad(inputs.rise, [(0, 0), (0, 0), (0, 1)])
    u, v, du, dv = values[:, first], values[:, second], rises[..., first], rises[..., second]
    value, rise = group.bias * u * v, group.bias * (u * dv + v * du)
    slack = np.abs(group.bias) * du.sum(axis=0) * dv.sum(axis=0)
    reach = slack + np.abs(rise).sum(axis=0)
    doubt = 8 * EPS * (np.abs(value) + reach)
    return Strip(value, rise, slack + doubt, value - reach - doubt, value + reach + doubt)


def _times(stack: Floats, weights: Matrix) -> Floats:
    product: Floats = stack.reshape(-1, stack.shape[-1]) @ weights
    return product.reshape(*stack.shape[:-1], -1)
