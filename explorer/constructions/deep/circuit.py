"""Arithmetic in ReLUs. Sums are free, kinks are exact, and a square takes two units for each factor of 4."""

from dataclasses import dataclass, replace
from math import ceil, floor, log

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.network.activations import IDENTITY, Activation
from explorer.network.envelopes import EPS
from explorer.network.graph import LINK, Graph, grouped, neuron_rows, table
from explorer.network.network import Network

MOST_UNITS = 50_000
MOST_FOLDS = 26
"""A further sawtooth would be lost in rounding."""
COARSEST = 0.02
"""The greatest error of a square inside a polynomial, where errors are multiplied by each other."""


@dataclass(frozen=True)
class Signal:
    """A weighted sum of neurons, which stands for some true value."""

    weights: dict[int, float]
    offset: float = 0.0
    error: float = 0.0
    """How far from the true value it can be."""
    size: float = 0.0
    """A bound on the sum of its terms' sizes, and so the scale of its rounding."""

    @property
    def exact(self) -> "Signal":
        """The same sum, standing for what it computes."""
        return replace(self, error=0.0)

    def widened(self, error: float) -> "Signal":
        return replace(self, error=self.error + error)


def combine(*terms: tuple[float, Signal], offset: float = 0.0) -> Signal:
    """A weighted sum of signals, which takes no neuron. Its error includes the rounding of its weights."""
    weights: dict[int, float] = {}
    error, size = 0.0, abs(offset)
    for factor, signal in terms:
        for neuron, weight in signal.weights.items():
            weights[neuron] = weights.get(neuron, 0.0) + factor * weight
        offset += factor * signal.offset
        error, size = error + abs(factor) * signal.error, size + abs(factor) * signal.size
    return Signal(weights, offset, error + (len(terms) + 1) * EPS * size, size)


class Circuit:
    """A network that is built one ReLU at a time. A unit may be fed by any before it."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.units: list[Signal] = []
        """The sum that each is fed."""

    @property
    def next_id(self) -> int:
        return self.inputs + len(self.units)

    def relu(self, z: Signal, most: float | None = None) -> Signal:
        """Adds a unit. `most` bounds its value, if that is known better than from the terms of z."""
        if len(self.units) >= MOST_UNITS:
            raise InputError(
                f"That would take more than the limit of {MOST_UNITS:,} neurons. Allow a larger error, or "
                "take a smaller domain."
            )
        self.units.append(z)
        return Signal({self.next_id - 1: 1.0}, 0.0, z.error, z.size if most is None else most)

    def maximum(self, a: Signal, b: Signal, sign: int = 1) -> Signal:
        """max(a, b) = a + relu(b − a), or with a `sign` of −1 the minimum."""
        excess = self.relu(combine((sign, b.exact), (-sign, a.exact)))
        return combine((1, a.exact), (sign, excess)).widened(max(a.error, b.error))

    def switch(self, margin: Signal, then: Signal, otherwise: Signal, slope: float) -> Signal:
        """`then`, clipped to within slope·relu(margin) of `otherwise`."""
        room = self.relu(margin)
        raised = self.maximum(then, combine((1, otherwise), (-slope, room)))
        return self.maximum(raised, combine((1, otherwise), (slope, room)), -1)

    def zigzag(self, u: Signal, low: float, high: float) -> Signal:
        """The distance from u to the nearest whole number. Each unit folds its interval in half."""
        start = floor(low - u.error)
        folded, half = combine((1, u), offset=-start), 2.0 ** ceil(log(high + u.error - start + 1e-9, 2))
        while (half := half / 2) >= 0.5:
            over = self.relu(combine((1, folded.exact), offset=-half), half)
            folded = combine((1, folded.exact), (-2, over)).widened(folded.error)
        return folded

    def square(self, v: Signal, reach: float, tolerance: float) -> tuple[Signal, Signal]:
        """For |v| ≤ reach: v as the new units give it back, and v² within `tolerance`.

        On [0, 1], u − Σ tentˢ(u)/4ˢ for s = 1…m is above u² by at most 4^(−m−1) (Yarotsky, 2017).
        """
        scale = 4 * reach**2
        folds = min(max(ceil(log(scale / 8 / max(tolerance, 1e-300), 4)), 1), MOST_FOLDS)
        u = tent = combine((0.5 / reach, v), offset=0.5)
        again, teeth, sag = Signal({self.next_id: 1.0}, 0, u.error, 1), [], 4.0 ** -(folds + 1)
        for fold in range(1, folds + 1):
            # From the second fold on the weights are exact, so they add no error.
            for knot in 0, 0.5:
                self.relu(Signal(tent.weights, tent.offset - knot))
            tent = Signal({self.next_id - 2: 2.0, self.next_id - 1: -4.0}, size=4)
            teeth.append((-scale / 4**fold, tent))
        # v² = scale·(u² − u + ¼), whose slope in u is at most `scale`.
        squared = combine(*teeth, offset=scale * (0.25 - sag / 2)).widened(scale * (sag / 2 + 2 * u.error))
        return combine((2 * reach, again), offset=-reach), squared

    def product(self, a: Signal, b: Signal, spans: Floats, tolerance: float) -> Signal:
        """a·b within `tolerance`, from ab = ((a + b)/2)² − ((a − b)/2)². `spans` holds a row for each."""
        (ca, cb), (ra, rb) = spans.mean(axis=1).tolist(), (np.ptp(spans, axis=1) / 2).tolist()
        # With both scaled to [−1, 1], neither wastes the other's digits.
        p, q = combine((1 / ra, a), offset=-ca / ra), combine((1 / rb, b), offset=-cb / rb)
        (plus, plus2), (minus, minus2) = (
            self.square(combine((0.5, p), (sign / 2, q)), 1, tolerance / (2 * ra * rb)) for sign in (1, -1)
        )
        sloped = (cb * ra + ca * rb, plus), (cb * ra - ca * rb, minus)
        return combine((ra * rb, plus2), (-ra * rb, minus2), *sloped, offset=ca * cb)

    def polynomial(self, t: Signal, series: Floats, tolerance: float) -> Signal:
        """Σ series[k]·Tₖ(t) for t in [−1, 1], within about `tolerance`.

        Chebyshev's polynomials take one square each: T₂ₖ = 2Tₖ² − 1, and T₂ₖ₊₁ = 2TₖTₖ₊₁ − t, where
        2ab = (a + b)² − a² − b².
        """
        # How much an error in each Tₖ, and in its square, can move the sum.
        effects, square_effects = abs(series), np.zeros(len(series))
        for k in range(len(series) - 1, 1, -1):
            for half in k // 2, k - k // 2:
                effects[half] += 2 * effects[k]
                square_effects[half] += effects[k]
        orders = [k for k in range(2, len(series)) if effects[k]]
        share = tolerance / max(int((square_effects > 0).sum()) + sum(k % 2 for k in orders), 1)
        chebyshev, squares = {1: t}, dict[int, Signal]()
        for k in orders:
            a, b = (chebyshev[half] for half in (k // 2, k - k // 2))
            for half, of in (k // 2, a), (k - k // 2, b):
                if half not in squares:
                    allowed = min(share / square_effects[half], COARSEST)
                    again, squares[half] = self.square(of.exact, 1 + of.error, allowed)
                    t = again.widened(of.error) if half == 1 else t
            if k % 2:
                both, allowed = combine((1, a.exact), (1, b.exact)), min(share / effects[k], COARSEST)
                total = self.square(both, 2 + a.error + b.error, allowed)[1]
                made = combine((1, total), (-1, squares[k // 2]), (-1, squares[k // 2 + 1]), (-1, t))
            else:
                made = combine((2, squares[k // 2]), offset=-1)
            chebyshev[k] = made.widened(2 * (a.error + b.error + a.error * b.error))
        chebyshev[1] = t
        terms = [(float(c), chebyshev[k]) for k, c in enumerate(series) if k and c]
        return combine(*terms, offset=float(series[0]))

    def network(self, outputs: list[Signal]) -> Network:
        sums, inputs = [*self.units, *outputs], np.arange(self.inputs)
        ids, biases, hidden = self.inputs + np.arange(len(sums)), [z.offset for z in sums], len(self.units)
        neurons = (
            neuron_rows(inputs, "input", IDENTITY, 0),
            neuron_rows(ids[:hidden], "hidden", Activation("relu"), biases[:hidden]),
            neuron_rows(ids[hidden:], "output", IDENTITY, biases[hidden:]),
        )
        sources = [neuron for z in sums for neuron in z.weights]
        weights = [weight for z in sums for weight in z.weights.values()]
        links = table(LINK, sources, ids.repeat([len(z.weights) for z in sums]), weights)
        return grouped(Graph.of(np.concatenate(neurons), links[links["weight"] != 0]))
