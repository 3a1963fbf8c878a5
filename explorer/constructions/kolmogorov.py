"""Kolmogorov's form, f(x, y) ≈ the mean over q of g_q(ψ_q(x) + K·ψ_q(y)), with M cells and N patterns.

1. ψ is a staircase: flat at j on cell j, but for a gap of 1/N at the cell's end, where it climbs to j + 1.
2. So r = ψ(x) + K·ψ(y) is the constant i + K·j on the square (i, j). As K > i, no two squares share an r.
3. So one curve g can hold a value for every square: g(i + K·j) is f at the square's centre.
4. In the gaps, r passes the numbers of other squares, and g is wrong. But pattern q is shifted by q gaps,
   so x lies in a gap of one pattern at most, and so does y.
5. So in the mean, N − 2 terms are off by at most f's change within a square, and two by at most f's range,
   at a weight of 1/N each. For a continuous f, both parts vanish as M and N grow.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Domain, Floats, Function, Ints
from explorer.constructions import splines
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Continuum, Target

MOST_VALUES = 4_000_000
"""In all the outer curves together."""
MOST_CURVES = 1_000


class Kolmogorov(Construction, frozen=True, tag="kolmogorov"):
    title: ClassVar[str] = "Kolmogorov network"
    summary: ClassVar[str] = "approximate a formula or data of two inputs by sums and curves of one"
    kept_for_data: ClassVar[bool] = True

    cells: Annotated[int, Parameter("Cells", "How many squares lie along each axis", 1, 128, True)] = 10
    patterns: Annotated[
        int, Parameter("Patterns", "How many shifted grids of squares are averaged", 1, 64, True)
    ] = 5
    curves: Annotated[
        Literal["staircase", "splines"],
        Parameter("Curves", "The staircase ψ and the table g, or cubic splines in their place"),
    ] = "staircase"
    knots: Annotated[
        int, Parameter("Knots", "With splines for curves, how many knots each has", 2, 20_000, True)
    ] = 20_000
    fitted: Annotated[
        bool, Parameter("Fit the outer splines", "With splines for curves, adjust each g by least squares")
    ] = False

    @property
    def stride(self) -> int:
        """K. The shifts make ψ reach M, and a spare column keeps each row of g apart from the next."""
        return self.cells + 2

    @property
    def shifts(self) -> Floats:
        """Of each pattern, in cells: q gaps."""
        return np.arange(self.patterns) / self.patterns

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if target is None:
            raise InputError("A Kolmogorov network needs a target. Type a formula in x and y.")
        self._check(target, domain)
        inner = self.staircase()
        numbers = np.arange(self.stride**2, dtype=float)
        tables = np.stack([self.table(target, domain, shift) for shift in self.shifts])
        outer = [
            [ActivationCurve(numbers, values) for values in output] for output in tables.transpose(2, 0, 1)
        ]
        if self.curves == "splines":
            inner = splines.through(inner, self.knots)
            outer = [[splines.through(g, self.knots) for g in output] for output in outer]
            if self.fitted:
                outer = self._fit(inner, outer, target, domain)
        return self._wired(inner, outer, domain)

    def staircase(self) -> ActivationCurve:
        """ψ, of a place in cells. Between two flats, a cubic with level ends is the join 3s² − 2s³."""
        levels = np.arange(self.cells + 1.0)
        ends = np.unique([levels, levels + self.shifts[-1]])
        return ActivationCurve(ends, np.floor(ends), np.zeros_like(ends))

    def table(self, target: Function | Data, domain: Domain, shift: float) -> Floats:
        """One pattern's g: row i + K·j has f at the centre of square (i, j), or the data's mean around it."""
        centres = (np.arange(self.stride) - shift + self.shifts[-1] / 2) / self.cells
        if isinstance(target, Data):
            first, last = centres[0] - 0.5 / self.cells, centres[-1] + 0.5 / self.cells
            covered = tuple((low + (high - low) * first, low + (high - low) * last) for low, high in domain)
            f = cell_means(target, covered, self.stride)
        else:
            f = target.on_grid(*(np.interp(centres, (0, 1), interval) for interval in domain))
        return splines.finite(f).swapaxes(0, 1).reshape(self.stride**2, -1)

    def _places(self, low: float, high: float) -> tuple[float, Floats]:
        """The weight and the patterns' biases that turn an input into its place in cells."""
        weight = self.cells / (high - low)
        return weight, self.shifts - weight * low

    def _wired(self, inner: ActivationCurve, outer: list[list[ActivationCurve]], domain: Domain) -> Network:
        n, outputs = self.patterns, len(outer)
        groups = [Group(0, np.arange(2), np.zeros(2), role="input")]

        def add(bias: Floats, curve: ActivationCurve | None, *links: Link) -> None:
            ids = groups[-1].neurons[-1] + 1 + np.arange(len(bias))
            activation = Activation.of(curve) if curve else Activation("identity")
            groups.append(Group(len(groups), ids, bias, activation, links, "hidden" if curve else "output"))

        for axis, interval in enumerate(domain):
            weight, biases = self._places(*interval)
            add(biases, inner, _link(0, (2, n), [axis] * n, range(n), weight))
        for output in outer:
            for q, g in enumerate(output):
                add(np.zeros(1), g, _link(1, (n, 1), [q], [0], 1), _link(2, (n, 1), [q], [0], self.stride))
        means = (_link(3 + k, (1, outputs), [0], [k // n], 1 / n) for k in range(outputs * n))
        add(np.zeros(outputs), None, *means)
        return Network(groups)

    def _fit(
        self,
        inner: ActivationCurve,
        outer: list[list[ActivationCurve]],
        target: Function | Data,
        domain: Domain,
    ) -> list[list[ActivationCurve]]:
        """Fits the outer curves.

        With ψ fixed, each point's r is known, and the mean is linear in the curves g.
        """
        points, wanted = splines.examples(target, domain, self.patterns)
        (wx, bx), (wy, by) = (self._places(*interval) for interval in domain)
        r = inner(wx * points[:, :1] + bx) + self.stride * inner(wy * points[:, 1:] + by)
        return splines.fitted(outer, r, wanted)

    def suits(self, target: Target | None, inputs: int) -> bool:
        whole = isinstance(target, Continuum) or (isinstance(target, Data) and target.inputs == 2)
        return whole and inputs == 2

    def applies(self, name: str) -> bool:
        return self.curves == "splines" or name not in ("knots", "fitted")

    def note(self, name: str, domain: Domain) -> str:
        knots = f"g needs {self.stride**2:,}" if self.knots < self.stride**2 else ""
        return {"cells": f"K = {self.stride}", "knots": knots}.get(name, "")

    def _check(self, target: Function | Data, domain: Domain) -> None:
        if len(domain) != 2:
            raise InputError(f"A Kolmogorov network takes two inputs, and this domain has {len(domain)}.")
        check_declared(self)
        curves = self.patterns * (target.outputs if isinstance(target, Continuum | Data) else 1)
        values = curves * max(self.stride**2, self.knots if self.applies("knots") else 0)
        for count, most, what in (
            (curves, MOST_CURVES, "outer curves"),
            (values, MOST_VALUES, "values of g"),
        ):
            if count > most:
                raise InputError(
                    f"That would make {count:,} {what}; the limit is {most:,}. Take fewer patterns."
                )


class Parts(NamedTuple):
    """Neuron ids. Column q is pattern q."""

    inner: Ints
    """ψ_q(x) and ψ_q(y): shape (2, N)."""
    outer: Ints
    """g_q: shape (outputs, N)."""


def parts(network: Network) -> Parts:
    """Of a network that `Kolmogorov` built."""
    _, x, y, *outer, mean = network.groups
    ids = np.concatenate([group.neurons for group in outer])
    return Parts(np.stack([x.neurons, y.neurons]), ids.reshape(mean.size, -1))


def _link(
    source: int, shape: tuple[int, int], rows: Sequence[int], columns: Sequence[int], weight: float
) -> Link:
    """A sparse link. Only these links exist, all with one weight."""
    return Link(source, sparse.csc_array((np.full(len(rows), float(weight)), (rows, columns)), shape))
