"""Kolmogorov's form, f(x, y) ≈ the mean over q of g_q(ψ_q(x) + K·ψ_q(y)), with M cells and N patterns.

1. ψ is a staircase: flat at j on cell j, but for a gap of 1/N at the cell's end, where it climbs to j + 1.
2. So r = ψ(x) + K·ψ(y) is the constant i + K·j on the square (i, j). As K > i, no two squares share an r.
3. So one curve g can hold a value for every square: g(i + K·j) is f at the square's centre.
4. In the gaps, r passes the numbers of other squares, and g is wrong. But pattern q is shifted by q gaps,
   so x lies in a gap of one pattern at most, and so does y.
5. So in the mean, N − 2 terms are off by at most f's change within a square, and two by at most f's range,
   at a weight of 1/N each. For a continuous f, both parts vanish as M and N grow.

With d inputs, r = Σ Kⁱ·ψ_q(xᵢ) numbers cubes, and a point lies in the gaps of d patterns at most.
Last, each curve is a sum of steps. With a sigmoid for each, this is a plain network of two hidden layers.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import log
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from msgspec import structs
from scipy import sparse

from explorer.arrays import Domain, Floats, Function, Ints
from explorer.constructions import splines
from explorer.constructions.cells import cell_means
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve, SigmoidSum
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs
from explorer.targets.target import Continuum, Target
from explorer.words import counted

MOST_VALUES = 4_000_000
"""In all the outer curves together."""
MOST_CURVES = 1_000
MOST_NEURONS, MOST_LINKS = 50_000, 2_000_000
"""With ordinary neurons for curves."""
OUTER_SLOPE = 20.0
"""Of a sigmoid in g. Its step is over well within the distance 1 between two squares' numbers."""
DRIFT = 0.05
"""How far the tails of the sigmoids in ψ may take r from a square's number."""


class Kolmogorov(Construction, frozen=True, tag="kolmogorov"):
    title: ClassVar[str] = "Kolmogorov network"
    summary: ClassVar[str] = "approximate a formula or data by sums and curves of one input"
    kept_for_data: ClassVar[bool] = True

    cells: Annotated[int, Parameter("Cells", "How many squares lie along each axis", 1, 128, True)] = 10
    patterns: Annotated[
        int, Parameter("Patterns", "How many shifted grids of squares are averaged", 1, 64, True)
    ] = 5
    curves: Annotated[
        Literal["staircase", "splines", "neurons"],
        Parameter(
            "Curves", "The staircase ψ and the table g, or cubic splines or sigmoid neurons in their place"
        ),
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
        return int(self.cells) + 2

    @property
    def shifts(self) -> Floats:
        """Of each pattern, in cells: q gaps."""
        return np.arange(self.patterns) / self.patterns

    def strides(self, inputs: int) -> Floats:
        """1, K, K², …: the weight of each input's ψ in r."""
        return float(self.stride) ** np.arange(inputs)

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        if target is None:
            raise InputError("A Kolmogorov network needs a target. Type a formula.")
        self._check(target, domain)
        tables = np.stack([self.table(target, domain, shift) for shift in self.shifts])
        if self.curves == "neurons":
            return self._of_neurons(tables, domain)
        inner, numbers = self.staircase(), np.arange(tables.shape[1], dtype=float)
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
        return splines.finite(f).reshape(-1, f.shape[-1], order="F")

    def places(self, low: float, high: float) -> tuple[float, Floats]:
        """The weight and the patterns' biases that turn an input into its place in cells."""
        weight = self.cells / (high - low)
        return weight, self.shifts - weight * low

    def _wired(self, inner: ActivationCurve, outer: list[list[ActivationCurve]], domain: Domain) -> Network:
        n, inputs, outputs = self.patterns, len(domain), len(outer)
        groups = [Group(0, np.arange(inputs), np.zeros(inputs), role="input")]

        def add(bias: Floats, curve: ActivationCurve | None, *links: Link) -> None:
            ids = groups[-1].neurons[-1] + 1 + np.arange(len(bias))
            activation = Activation.of(curve) if curve else Activation("identity")
            groups.append(Group(len(groups), ids, bias, activation, links, "hidden" if curve else "output"))

        for axis, interval in enumerate(domain):
            weight, biases = self.places(*interval)
            add(biases, inner, _link(0, (inputs, n), [axis] * n, range(n), weight))
        for output in outer:
            for q, g in enumerate(output):
                add(np.zeros(1), g, *(_link(1 + i, (n, 1), [q], [0], self.stride**i) for i in range(inputs)))
        means = (_link(1 + inputs + k, (1, outputs), [0], [k // n], 1 / n) for k in range(outputs * n))
        add(np.zeros(outputs), None, *means)
        return Network(groups)

    def _of_neurons(self, tables: Floats, domain: Domain) -> Network:
        """ψ is a step of 1 in each gap, and g a step from each entry of its table to the next.

        No neuron computes r. Each step of g adds up the steps of the ψ itself, so there are two layers.
        """
        m, n, inputs = self.cells, self.patterns, len(domain)
        strides, entries = self.strides(inputs), self._entries(inputs)
        slope = 2 * n * log(strides.sum() / DRIFT)
        gaps = np.arange(1, m + 1) - 0.5 / n
        weights, offsets = map(np.array, zip(*(self.places(*interval) for interval in domain), strict=True))
        first = sparse.kron(np.ones((1, n)), sparse.kron(np.diag(slope * weights), np.ones((1, m))), "csc")
        first.eliminate_zeros()
        inner = first, slope * (offsets.T[..., None] - gaps).ravel(), "sigmoid"
        # The first step of g stands so far to the left that it is always up: it holds the first entry.
        edges = np.append(-2, np.arange(1, entries) - 0.5)
        sources = np.arange(n * inputs * m, dtype=np.int32).reshape(n, -1).repeat(entries, axis=0)
        starts = np.arange(0, sources.size + 1, inputs * m, dtype=np.int32)
        second = sparse.csc_array(
            (np.tile(OUTER_SLOPE * strides.repeat(m), n * entries), sources.ravel(), starts)
        )
        outer = second, np.tile(-OUTER_SLOPE * edges, n), "sigmoid"
        rises = np.diff(tables[:, :entries], axis=1, prepend=0).reshape(n * entries, -1)
        return Network.from_layers([inner, outer, (rises / n, np.zeros(rises.shape[1]), "identity")])

    def _entries(self, inputs: int) -> int:
        """How many entries of g can be reached, as no ψ passes M."""
        return int(1 + self.cells * (self.stride**inputs - 1) // (self.stride - 1))

    def inner_units(self, inputs: int) -> Ints:
        """The ids of the neurons that add up to each ψ: shape (inputs, N, 1 or M)."""
        if self.curves != "neurons":
            return inputs + np.arange(inputs * self.patterns).reshape(inputs, -1, 1)
        ids = inputs + np.arange(self.patterns * inputs * self.cells)
        return ids.reshape(self.patterns, inputs, -1).swapaxes(0, 1)

    def outer_curve(self, network: Network, output: int, pattern: int) -> ActivationCurve | SigmoidSum:
        """One g, as it stands in a network of this recipe."""
        if self.curves != "neurons":
            curve = network.groups[1 + network.inputs + output * self.patterns + pattern].activation.curve
            assert curve
            return curve
        *_, steps, mean = network.groups
        biases, weights = (
            each.reshape(self.patterns, -1)[pattern]
            for each in (steps.bias, mean.links[0].weights[:, output])
        )
        return SigmoidSum(-biases / OUTER_SLOPE, self.patterns * weights, OUTER_SLOPE)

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
        r = np.zeros((len(points), self.patterns))
        for axis, interval in enumerate(domain):
            weight, biases = self.places(*interval)
            r += self.stride**axis * inner(weight * points[:, [axis]] + biases)
        return splines.fitted(outer, r, wanted)

    def suits(self, target: Target | None, inputs: int) -> bool:
        whole = isinstance(target, Continuum) or (isinstance(target, Data) and target.inputs == inputs)
        return whole and not structs.replace(self, cells=1, patterns=1)._excess(inputs)

    def applies(self, name: str) -> bool:
        return self.curves == "splines" or name not in ("knots", "fitted")

    def note(self, name: str, domain: Domain) -> str:
        return {
            "cells": f"K = {self.stride}",
            "patterns": f"{self._neurons(len(domain)):,} neurons" if self.curves == "neurons" else "",
        }.get(name, "")

    def parameter(self, name: str, inputs: int) -> Parameter:
        usual = super().parameter(name, inputs)
        if name not in ("cells", "patterns"):
            return usual
        return replace(usual, high=max(self._most(name, inputs), self.value(name), 2))

    def for_inputs(self, inputs: int) -> Self:
        fewer = structs.replace(self, cells=min(self.cells, max(self._most("cells", inputs), 1)))
        return structs.replace(fewer, patterns=min(self.patterns, max(fewer._most("patterns", inputs), 1)))

    def _most(self, name: str, inputs: int, outputs: int = 1) -> int:
        """The most cells or patterns that are within the limits as the rest stands, or 0 if none are."""
        counts = range(1, int(super().parameter(name, inputs).high) + 1)
        return bisect_left(
            counts, True, key=lambda n: bool(self.with_value(name, n)._excess(inputs, outputs))
        )

    def _neurons(self, inputs: int) -> int:
        return self.patterns * (inputs * self.cells + self._entries(inputs))

    def _excess(self, inputs: int, outputs: int = 1) -> str:
        """The size that is past its limit, in words, or "" if none is."""
        curves = self.patterns * outputs
        values = curves * max(self.stride**inputs, self.knots if self.applies("knots") else 0)
        sizes = [(curves, MOST_CURVES, "outer curves"), (values, MOST_VALUES, "values of g")]
        if self.curves == "neurons":
            links = self.patterns * self._entries(inputs) * (inputs * self.cells + outputs)
            sizes[:0] = (self._neurons(inputs), MOST_NEURONS, "neurons"), (links, MOST_LINKS, "weights")
        for count, most, what in sizes:
            if count > most:
                size = f"{count:,}" if count < 10**15 else f"about {Decimal(count):.1e}"
                return f"{size} {what}; the limit is {most:,}"
        return ""

    def _check(self, target: Function | Data, domain: Domain) -> None:
        check_declared(self)
        if isinstance(target, Data):
            check_inputs(domain, target.inputs, "The data have")
        inputs, outputs = len(domain), target.outputs if isinstance(target, Continuum | Data) else 1
        if excess := self._excess(inputs, outputs):
            advice = "Take fewer inputs or outputs."
            if most := self._most("cells", inputs, outputs):
                advice = f"Take at most {counted(most, 'cell')}, or fewer patterns."
            elif not structs.replace(self, cells=1, patterns=1)._excess(inputs, outputs):
                advice = "Take fewer patterns."
            raise InputError(f"That would make {excess}. {advice}")


def _link(
    source: int, shape: tuple[int, int], rows: Sequence[int], columns: Sequence[int], weight: float
) -> Link:
    """A sparse link. Only these links exist, all with one weight."""
    return Link(source, sparse.csc_array((np.full(len(rows), float(weight)), (rows, columns)), shape))
